//! What the review needs beyond the events' gists. It takes reading their lines again, so it is gathered
//! for all beats side by side, ahead of the review's walk through them.

use std::collections::HashSet;

use rayon::prelude::*;

use super::turns::{Action, EntryKind, TimelineEntry};
use crate::encoding::json::Json;
use crate::formats::testigo::chain::Chain;
use crate::formats::testigo::event::EVENTS_PER_TASK;
use crate::formats::testigo::event_summary::EventKind;
use crate::formats::testigo::payload;
use crate::report::story::Assurance;
use crate::review::{Claim, Effect, Exit, RunResult, claims_in, effects, file_name, is_code};

#[derive(Default)]
pub(crate) struct EntryResults {
    /// How an action that ran a check ended.
    pub signals: RunResult,
    /// What the changed files at a turn's end give away.
    pub changes: Box<[Effect]>,
    /// What its closing words claim.
    pub claims: Box<[Claim]>,
}

impl EntryResults {
    pub fn of_each(chain: &Chain, entries: &[TimelineEntry]) -> Vec<Self> {
        let of_entry = |entry: &TimelineEntry| match &entry.kind {
            EntryKind::Action(action) if action.runs_check(chain) => Self {
                signals: signals(chain, action),
                ..Self::default()
            },
            EntryKind::Single(position)
                if chain
                    .summary(*position)
                    .is_some_and(|summary| summary.kind == EventKind::TurnEnd) =>
            {
                chain.read_payload(*position, Self::of_turn_end)
            }
            _ => Self::default(),
        };
        entries
            .par_iter()
            .with_min_len(EVENTS_PER_TASK)
            .map(of_entry)
            .collect()
    }

    fn of_turn_end(turn_end: Json<'_>) -> Self {
        let (deleted, kept): (Vec<_>, Vec<_>) = payload::changed_files(turn_end)
            .partition(|(status, _)| status.starts_with(['D', 'd']));
        // A file that is gone from one place and new in another was moved.
        let added: HashSet<_> = kept
            .iter()
            .filter(|(status, _)| status != "M")
            .map(|(_, path)| file_name(path))
            .collect();
        let removals = deleted
            .iter()
            .filter(|(_, path)| !added.contains(file_name(path)))
            .flat_map(|(_, path)| effects::of_removal(path));
        let edit = kept
            .iter()
            .any(|(_, path)| is_code(path))
            .then_some(Effect::Edit);
        Self {
            changes: removals.chain(edit).collect(),
            claims: claims_in(&turn_end.get("summary").text()).into(),
            ..Self::default()
        }
    }
}

fn signals(chain: &Chain, action: &Action) -> RunResult {
    let readable = |position: &usize| {
        chain
            .events
            .get(*position)
            .is_some_and(|event| event.assurance != Assurance::Broken && !event.summary.is_blank)
    };
    let mut signals = action
        .result
        .filter(readable)
        .map(|at| chain.read_payload(at, payload::signals_of_result))
        .unwrap_or_default();
    if action.result_may_be_anothers {
        signals.exit = Exit::Unknown;
    }
    action.check.filter(readable).map_or(signals, |at| {
        chain.read_payload(at, |check| payload::signals_of_check(check, signals))
    })
}
