//! What the review takes from the earlier outputs of a long transcript, which are not kept.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::sync::Arc;

use perito_review::{CallFacts, CallResult, Effect, effects_of_action};
use perito_session::transcript::OldOutputs;
use perito_session::{Event, ToolCall};
use rayon::prelude::*;

use super::event_summary::IdHash;
use super::review::may_show_tests;

/// How much is kept of the text that the rules compare later edits with: the output of failures, and of
/// commands that print a test file. Past that, a rule may miss a finding but makes up none.
const COMPARED_BYTES: usize = 8 << 20;

pub(crate) struct EarlyFacts {
    is_for_story: bool,
    compared_bytes: Cell<usize>,
    /// By the id of each call.
    facts: RefCell<HashMap<IdHash, Arc<CallFacts>>>,
}

/// What becomes of one output.
enum Fate {
    Keep,
    KeepIfThereIsRoom(usize),
    Drop(Option<CallFacts>),
}

impl EarlyFacts {
    pub fn new(is_for_story: bool) -> Self {
        Self {
            is_for_story,
            compared_bytes: Cell::new(0),
            facts: RefCell::default(),
        }
    }

    pub fn take_all(&self) -> HashMap<IdHash, Arc<CallFacts>> {
        self.facts.take()
    }

    /// Counts these bytes, if there is room for them.
    fn make_room(&self, bytes: usize) -> bool {
        let total: usize = self.compared_bytes.get() + bytes;
        if total <= COMPARED_BYTES {
            self.compared_bytes.set(total);
        }
        total <= COMPARED_BYTES
    }
}

impl OldOutputs for EarlyFacts {
    fn is_for_story(&self) -> bool {
        self.is_for_story
    }

    fn take(&self, ended: &[(&ToolCall, &Event)]) -> Vec<bool> {
        let fates: Vec<Fate> = ended
            .par_iter()
            .map(|(call, end)| fate_of(call, end))
            .collect();
        let mut may_drop: Vec<bool> = Vec::new();
        for ((call, _), fate) in ended.iter().zip(fates) {
            may_drop.push(match fate {
                Fate::Keep => false,
                Fate::KeepIfThereIsRoom(bytes) => !self.make_room(bytes),
                Fate::Drop(facts) => {
                    if let (Some(mut facts), Some(id)) = (facts, IdHash::of_text(&call.id)) {
                        if !self.make_room(facts.failure.len()) {
                            facts.failure = String::new();
                        }
                        facts.checks.shrink_to_fit();
                        self.facts.borrow_mut().insert(id, Arc::new(facts));
                    }
                    true
                }
            });
        }
        may_drop
    }
}

fn fate_of(call: &ToolCall, end: &Event) -> Fate {
    if !call.action.is_command() {
        return Fate::Keep;
    }
    let effects: Vec<Effect> = effects_of_action(&call.tool, &call.action, &[]);
    let needs_output: bool = effects.iter().any(Effect::needs_output);
    match end {
        Event::Result { result, .. } if needs_output => Fate::Drop(Some(CallFacts::read(
            &effects,
            &CallResult::of(&result.ending, &result.output),
        ))),
        Event::Result { result, .. } if may_show_tests(call.action.target()) => {
            let output = &result.output;
            Fate::KeepIfThereIsRoom(
                output.start.len() + output.tail.as_ref().map_or(0, String::len),
            )
        }
        // The exit code of a command in the background may come in another event than its output.
        _ if needs_output => Fate::Keep,
        _ => Fate::Drop(None),
    }
}
