//! Sums up a packet from Perito's recorder, which says in its last event what it is of.

use std::collections::HashMap;

use perito_encoding::text::{list_some, plural};
use perito_encoding::time;
use perito_review::{ChangeStatus, ChangedPath, Conclusions, NotMet, Reviewer, Run};

use super::chain::Chain;
use super::event_summary::EventKind;
use super::review::review_change;
use super::turns::Turns;
use crate::crosscheck::work_tree::RecordedContent;
use crate::report::story::Assurance;
use crate::report::{Citation, Counts, EventRange, Recorded};
use crate::seal::{Seal, SealedWork};
use crate::verify::evidence::Evidence;
use crate::work::any::AnyWork;
use crate::work::summary::WorkSummary;

/// The seal of an intact packet from Perito's recorder.
pub fn seal_in(evidence: &Evidence) -> Option<&Seal> {
    match evidence.intact_work()? {
        AnyWork::Testigo(session) => session.seal(),
        _ => None,
    }
}

/// `None` unless the chain ends in a `seal` event whose content is proven.
pub(super) fn read_seal(chain: &Chain) -> Option<Seal> {
    let last = chain.events.len().checked_sub(1)?;
    if chain.summary(last)?.kind != EventKind::Seal || !chain.is_proven(last) {
        return None;
    }
    chain
        .read_payload(last, |payload| serde_json::from_str(payload.raw()))
        .ok()
}

/// Whether a chain has every event of the work in full.
pub(super) fn shows_all_of(chain: &Chain, work: &SealedWork) -> bool {
    let is_shown = |seq: u64| {
        chain
            .position(seq)
            .is_some_and(|position| chain.is_proven(position))
    };
    let mut numbers = work.record.numbers().take(chain.events.len() + 1);
    chain.events.len() > 1 && numbers.all(is_shown)
}

/// Reviews the work's events. Where some are withheld, the signer's own review stands in for that,
/// with any further rule that the rest are seen to break.
pub(super) fn review(chain: &Chain, work: &SealedWork) -> (Conclusions, Turns) {
    let last: usize = chain.events.len().saturating_sub(1);
    // The signer says which withheld events are other work, but cannot disown one that the packet shows.
    let is_own = |position: usize| {
        let is_shown: bool = chain.events.get(position).is_some_and(|event| {
            event.assurance == Assurance::Recomputed && event.summary.kind != EventKind::Seal
        });
        is_shown || position == last || work.record.contains(chain.seq(position))
    };
    let turns = Turns::of_change(chain, &is_own);
    let of_events: Conclusions = review_change(chain, &turns, Reviewer::default());
    if shows_all_of(chain, work) {
        return (of_events, turns);
    }
    let mut sealed: Conclusions = work.facts.clone().into_conclusions();
    let findings = &mut sealed.review.findings;
    for finding in of_events.review.findings {
        let is_plain_fact: bool = finding.rule.is_about_one_action();
        if is_plain_fact
            && finding.is_open()
            && findings.iter().all(|other| other.rule != finding.rule)
        {
            findings.insert(0, finding);
        }
    }
    (sealed, turns)
}

pub(crate) fn recorded_content(seal: &Seal, mut runs: Vec<Run>) -> RecordedContent {
    runs.retain(Run::is_in_project);
    RecordedContent {
        sealed: seal.sealed.clone(),
        tested: seal.tested.clone(),
        runs,
    }
}

/// The files that were sealed. `known` has the line counts and places of those whose edits were seen.
pub(super) fn changes(seal: &Seal, known: Vec<ChangedPath>) -> Vec<ChangedPath> {
    let mut known: HashMap<String, ChangedPath> = known
        .into_iter()
        .map(|file| (file.path.clone(), file))
        .collect();
    let mut changes: Vec<ChangedPath> = Vec::new();
    for file in &seal.sealed.changes {
        let status: ChangeStatus = match (file.is_deletion(), file.base_oid.is_empty()) {
            (true, _) => ChangeStatus::Deleted,
            (false, true) => ChangeStatus::Added,
            (false, false) => ChangeStatus::Modified,
        };
        let place = Citation::File(file.path.clone());
        let mut changed: ChangedPath = known
            .remove(&file.path)
            .unwrap_or_else(|| ChangedPath::new(file.path.clone(), status, vec![place]));
        changed.status = status;
        changes.push(changed);
    }
    changes
}

/// Corrects the summary of a packet of facts, whose own chain is one event. `record` is what another
/// file has disclosed.
pub(super) fn describe_private_work(
    summary: &mut WorkSummary,
    work: &SealedWork,
    record: Option<&Chain>,
) {
    let process = &work.process;
    let is_disclosed: bool = record.is_some_and(|chain| shows_all_of(chain, work));
    summary.synopsis = format!(
        "{} in {}.",
        plural(process.actions, "action"),
        plural(process.turns, "turn")
    );
    summary.integrity_note = match record {
        None => "The facts match their hash. The steps behind them are private, and their signer can disclose them.",
        Some(_) if is_disclosed => "The facts match their hash, and all the steps behind them are disclosed.",
        Some(_) => "The facts match their hash, and some of the steps behind them are disclosed.",
    }.to_owned();
    summary.counts = Some(Counts {
        entries: 1,
        recomputed: 1,
        ..Counts::default()
    });
    summary.warnings.clear();
    summary.steps_private = record.is_none();
    summary.requirements.complete = if is_disclosed {
        Ok(())
    } else {
        Err(NotMet::OnlyFacts)
    };
    summary.requirements.continuous = Err(NotMet::OnlyFacts);
    let [start, end] =
        [&process.started_at, &process.ended_at].map(|text| text.as_ref()?.parse().ok());
    if let Some((start, end)) = start.zip(end) {
        summary.note(
            "Recorded",
            format!(
                "{} to {}, by the producer's clock",
                time::readable(start),
                time::readable(end)
            ),
        );
    }
    summary.note("Agents", list_some(&process.agents));
    summary.note("Models", list_some(&process.models));
    summary.recorded = summary.recorded.take().map(|recorded| Recorded {
        range: Some(EventRange {
            from_seq: 0,
            to_seq: 0,
        }),
        started_at: process.started_at.clone(),
        ended_at: process.ended_at.clone(),
        models: process.models.iter().cloned().collect(),
        ..recorded
    });
}
