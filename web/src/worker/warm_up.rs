//! Browsers compile a WebAssembly function when it is first called, and optimise it once it has been
//! called often. Checking a sample gets both done while the user is still choosing a file. The window
//! gains too, since it shares the workers' compiled code.

use std::collections::{HashMap, VecDeque};

use super::in_memory::InMemory;
use crate::protocol::{FileRef, Origin};
use crate::samples::TYPICAL_PACKET;
use crate::state::{Action, Effect, State};

const ROUNDS: usize = 20;

pub fn warm_up() {
    for _ in 0..ROUNDS {
        check_sample();
    }
}

/// Takes a sample through every step that a user's file takes, on this thread. Returns the state of the
/// page with its result.
pub fn check_sample() -> State {
    let file = FileRef {
        id: 0,
        name: "sample".into(),
        size: TYPICAL_PACKET.len() as u64,
        origin: Origin::Loose,
    };
    let mut worker = InMemory::new(HashMap::from([(0, TYPICAL_PACKET.to_vec())]));
    let mut state = State::default();
    let mut effects: VecDeque<Effect> = state.apply(Action::Received(vec![file])).into();
    while let Some(effect) = effects.pop_front() {
        if let Effect::Send(request) = effect {
            for reply in worker.replies_to(request, 0) {
                effects.extend(state.apply(Action::Replied(reply)));
            }
        }
    }
    state
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_sample_is_taken_as_far_as_an_open_result() {
        assert!(super::check_sample().reader.unwrap().details.is_some());
    }
}
