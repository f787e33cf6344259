//! Browsers compile a WebAssembly function when it is first called, and optimise it once it has been
//! called often. Checking a sample gets both done while the user is still choosing a file. The window
//! gains too, since it shares the workers' compiled code.

use std::collections::VecDeque;
use std::sync::mpsc::{Sender, channel};

use super::host::Host;
use super::requests::Worker;
use crate::protocol::{FileRef, Origin, Reply, Request, Ticketed};
use crate::samples::TYPICAL_PACKET;
use crate::state::{Action, Effect, State};

const ROUNDS: usize = 20;

pub fn warm_up() {
    for _ in 0..ROUNDS {
        check_sample();
    }
}

/// Takes a sample through every step that a user's file takes, on this thread. Returns each state
/// that the page would be in on the way.
pub fn check_sample() -> Vec<State> {
    let file = FileRef {
        id: 0,
        name: "sample".into(),
        size: TYPICAL_PACKET.len() as u64,
        origin: Origin::Loose,
    };
    let (sender, replies) = channel::<String>();
    let mut worker = Worker::default();
    let mut state = State::default();
    let mut states: Vec<State> = vec![state.clone()];
    let mut effects: VecDeque<Effect> = state.apply(Action::Received(vec![file])).into();
    states.push(state.clone());
    while let Some(effect) = effects.pop_front() {
        // Each message goes through JSON, as it does between the window and a worker.
        if let Effect::Send(request) = effect
            && let Ok(json) = serde_json::to_string(&request)
            && let Ok(Ticketed::<Request> { ticket, message }) = serde_json::from_str(&json)
        {
            let replies: &Sender<String> = &sender;
            worker.handle(message, &SampleHost { ticket, replies });
        }
        for json in replies.try_iter() {
            if let Ok(reply) = serde_json::from_str(&json) {
                effects.extend(state.apply(Action::Replied(reply)));
                states.push(state.clone());
            }
        }
    }
    states
}

/// The host for one request. Its only file is the sample.
struct SampleHost<'a> {
    ticket: usize,
    replies: &'a Sender<String>,
}

impl Host for SampleHost<'_> {
    fn read(&self, _: usize, offset: u64, buffer: &mut [u8]) -> Option<()> {
        let rest = TYPICAL_PACKET.get(usize::try_from(offset).ok()?..)?;
        buffer.copy_from_slice(rest.get(..buffer.len())?);
        Some(())
    }

    fn now_millis(&self) -> i64 {
        0
    }

    fn reply(&self, message: Reply) {
        let ticket: usize = self.ticket;
        if let Ok(json) = serde_json::to_string(&Ticketed { ticket, message }) {
            // The receiver outlives every request.
            let _ = self.replies.send(json);
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_sample_is_taken_as_far_as_an_open_result() {
        assert!(super::check_sample().last().unwrap().reader.is_some());
    }
}
