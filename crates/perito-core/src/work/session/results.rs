//! What the review needs beyond the events' summaries. That means reading their lines again, so it is
//! done for all entries in parallel, before the review goes through them in order.

use std::sync::Arc;

use perito_evidence::formats::testigo::event::EVENTS_PER_TASK;
use perito_review::{
    CallFacts, CallResult, CheckKind, ClosingWords, Effect, Exit, effects_of_listed_change,
    effects_of_move, effects_of_recorded_action, effects_of_removal, shows_a_summary,
};
use perito_session::testigo::payload::{ActionPart, CheckRun, ToolResult, TurnEnd};
use rayon::prelude::*;

use super::action::Action;
use super::chain::Chain;
use super::event_summary::EventKind;
use super::turns::{EntryKind, TimelineEntry};
use crate::report::story::Assurance;

pub(super) enum EntryDetails {
    None,
    Action(Box<ActionDetails>),
    /// A prompt in which a person pasted the output of a check.
    PastedRun,
    TurnEnd {
        /// What the list of changed files shows.
        changes: Vec<Effect>,
        words: ClosingWords,
    },
}

pub(super) struct ActionDetails {
    /// Its effects, where they are not those in the summary of the event that says what ran.
    pub effects: Option<Vec<Effect>>,
    pub facts: Arc<CallFacts>,
}

impl EntryDetails {
    pub fn of_each(chain: &Chain, entries: &[TimelineEntry]) -> Vec<Self> {
        entries
            .par_iter()
            .with_min_len(EVENTS_PER_TASK)
            .map(|entry| Self::of(chain, entry))
            .collect()
    }

    fn of(chain: &Chain, entry: &TimelineEntry) -> Self {
        match &entry.kind {
            EntryKind::Action(action) => Self::of_action(chain, action),
            EntryKind::Single(position) => {
                match chain.summary(*position).map(|summary| summary.kind) {
                    Some(EventKind::TurnEnd) => chain.read_payload(*position, |payload| {
                        Self::of_turn_end(TurnEnd(payload), &chain.words(*position))
                    }),
                    Some(EventKind::Prompt) => Self::of_prompt(&chain.words(*position)),
                    _ => Self::None,
                }
            }
            EntryKind::Stubs(_) => Self::None,
        }
    }

    fn of_prompt(text: &str) -> Self {
        if text.contains('\n') && shows_a_summary(text) {
            Self::PastedRun
        } else {
            Self::None
        }
    }

    fn of_action(chain: &Chain, action: &Action) -> Self {
        let Some(source) = action.source(chain) else {
            return Self::None;
        };
        let recorded = chain
            .summary(source)
            .map_or(&[][..], |summary| &summary.effects);
        let corrected = corrected_effects(chain, action, source);
        let effects = corrected.as_deref().unwrap_or(recorded);
        let facts = if effects.iter().any(Effect::needs_output) {
            match action
                .keys
                .tool_use
                .and_then(|id| chain.early_facts.get(&id))
            {
                Some(facts) => Arc::clone(facts),
                None => Arc::new(CallFacts::read(effects, &result_of(chain, action))),
            }
        } else if corrected.is_none() {
            return Self::None;
        } else {
            Arc::default()
        };
        Self::Action(Box::new(ActionDetails {
            effects: corrected,
            facts,
        }))
    }

    fn of_turn_end(turn_end: TurnEnd<'_>, closing_words: &str) -> Self {
        let mut changes = Vec::new();
        for file in turn_end.changed_files() {
            match file.paths().as_slice() {
                [old, new] => changes.extend(effects_of_move(old, new)),
                [path] if file.is_deleted() => changes.extend(effects_of_removal(path)),
                [path] => changes.extend(effects_of_listed_change(path, !file.is_modified())),
                _ => {}
            }
        }
        Self::TurnEnd {
            changes,
            words: ClosingWords::read(closing_words),
        }
    }
}

/// An action's effects, if its other events add to what the event at `source` says.
fn corrected_effects(chain: &Chain, action: &Action, source: usize) -> Option<Vec<Effect>> {
    let summary = chain.summary(source)?;
    if summary.is_blank {
        return Some(vec![Effect::Unseen]);
    }
    let is_result_alone = summary.keys.target.is_none() && Some(source) == action.result;
    if is_result_alone && action.check.is_none() {
        // agent-console records no call for what needed no approval, but the result names the file.
        return Some(chain.read_payload(source, |payload| {
            let tool = ActionPart::of(payload).tool;
            let (action, is_cut) = ToolResult(payload).action(&tool);
            effects_of_recorded_action(&tool, &action, is_cut, &[])
        }));
    }
    if let Some(check) = action.check {
        if summary.effects.iter().any(Effect::is_check) {
            return None;
        }
        let kind = chain.read_payload(check, |payload| {
            CheckKind::from_name(&CheckRun(payload).kind())
        });
        return Effect::with_producers_check(
            &summary.effects,
            kind.unwrap_or(CheckKind::Other),
            &chain.target(source),
        );
    }
    // An editing tool that fails has changed nothing. An unknown tool may have.
    let has_failed = action.exit(chain).is_failure() && !action.result_may_be_anothers;
    if has_failed && !summary.is_command && summary.effects.iter().any(Effect::is_edit) {
        return Some(Vec::new());
    }
    None
}

/// What an action's result and check run say together.
fn result_of(chain: &Chain, action: &Action) -> CallResult {
    let is_readable = |position: &usize| {
        let event = chain.events.get(*position);
        event.is_some_and(|event| event.assurance != Assurance::Broken && !event.summary.is_blank)
    };
    let mut result = CallResult::default();
    if let Some(position) = action.result.filter(is_readable) {
        result = chain.result(position);
    }
    if action.result_may_be_anothers && result.exit != Exit::NoResult {
        result.exit = Exit::Unknown;
    }
    if let Some(position) = action.check.filter(is_readable) {
        result.exit = chain.read_payload(position, |payload| {
            exit_of_check(CheckRun(payload), result.exit)
        });
    }
    result.is_unverified = !action.parts().all(|position| chain.is_reliable(position));
    result
}

/// How the command of a producer's check run ended, given what its result says. The worse of the two is believed.
pub(super) fn exit_of_check(check: CheckRun<'_>, of_result: Exit) -> Exit {
    if matches!(of_result, Exit::Interrupted | Exit::StillRunning) {
        return of_result;
    }
    let code = check.ending().as_ref().map(Exit::of);
    match (&*check.status(), code) {
        ("passed" | "failed", Some(code)) if code.is_failure() => code,
        ("passed" | "failed", _) if of_result.is_failure() => of_result,
        ("failed", _) => Exit::Error,
        ("passed", Some(code)) => code,
        ("passed", None) if of_result == Exit::Code(0) => of_result,
        ("passed", None) => Exit::NoError,
        ("empty", _) => Exit::Empty,
        ("interrupted", _) => Exit::Interrupted,
        _ if of_result.is_failure() => of_result,
        // The producer could not tell, so whatever the command printed, it is not shown to have passed.
        _ => Exit::NoResult,
    }
}
