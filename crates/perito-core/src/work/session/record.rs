//! The private record of a change: its review when it is sealed, and its disclosure later.

use perito_encoding::digest::Digest;
use perito_encoding::text::plural;
use perito_evidence::compared_file::Comparison;
use perito_review::{Facts, Publicity, Reviewer};
use perito_session::testigo::payload;

use super::chain::Chain;
use super::crosscheck::commits::recorded_changes;
use super::crosscheck::files::ReferencedFiles;
use super::event_summary::EventKind;
use super::review::review_change;
use super::summary;
use super::turns::Turns;
use crate::report::story::Assurance;
use crate::seal::{PrivateRecord, Process};

/// The review that a seal publishes.
pub struct RecordReview {
    /// Who did the work, and when.
    pub process: Process,
    /// What the review concluded.
    pub facts: Facts,
}

impl RecordReview {
    /// `lines` are a ledger's, with their numbers and in order. The last is a `seal` event that has
    /// the state of the work tree.
    pub fn of(lines: &[(u64, &str)], publicity: &Publicity<'_>) -> Self {
        let lines = lines
            .iter()
            .map(|(seq, line)| (*seq, *line, Assurance::Recomputed));
        let chain = Chain::of_record(lines.collect());
        let turns = Turns::of_change(&chain, &|position| chain.is_proven(position));
        let conclusions = review_change(&chain, &turns, Reviewer::for_publishing());
        let recorded =
            summary::recorded(&chain, None, &ReferencedFiles::of(&chain, None, None).all);
        let agent_at = |position: usize| {
            chain.read_payload(position, |it| payload::engine(it).map(String::from))
        };
        Self {
            process: Process {
                agents: chain
                    .readable(EventKind::Model)
                    .filter_map(agent_at)
                    .collect(),
                models: recorded.models.into_iter().collect(),
                instructions: recorded.instructions,
                started_at: recorded.started_at,
                ended_at: recorded.ended_at,
                commits: recorded_changes(&chain, None)
                    .commits
                    .into_iter()
                    .map(|commit| commit.id)
                    .collect(),
                actions: turns.actions().count(),
                turns: turns.count(),
            },
            facts: Facts::of(conclusions, publicity),
        }
    }
}

/// The positions of a record's events in a chain, if it has them all and they fit the record's digest.
pub(super) fn positions_in(chain: &Chain, record: &PrivateRecord) -> Option<Vec<usize>> {
    let mut positions: Vec<usize> = Vec::new();
    let mut hashes: Vec<(u64, Digest)> = Vec::new();
    for seq in record.numbers() {
        let position: usize = chain.position(seq)?;
        if positions.last().is_some_and(|last| *last >= position) {
            return None;
        }
        hashes.push((seq, chain.events.get(position)?.links?.hash));
        positions.push(position);
    }
    record.is_of(&hashes).then_some(positions)
}

/// Takes a packet's record out of a ledger or a fuller packet. `seal` is the packet's own line.
pub(super) fn disclose(
    record: &PrivateRecord,
    seal: &str,
    other: &Chain,
) -> (Comparison, Option<Chain>) {
    let Some(positions) = positions_in(other, record) else {
        let has_last_event: bool = other
            .hash_prefixes()
            .any(|hash| hash == record.last_hash.prefix());
        let is_whole_ledger: bool = other.first_seq == 0;
        let comparison = if has_last_event && is_whole_ledger {
            Comparison::Contradicts(
                "Its events are not those that the packet was sealed from.".to_owned(),
            )
        } else {
            Comparison::Unrelated
        };
        return (comparison, None);
    };
    // A withheld event can state any hash, so only the others are disclosed.
    let shown: Vec<(u64, String)> = positions
        .iter()
        .filter(|position| other.is_proven(**position))
        .map(|position| (other.seq(*position), other.line(*position).into_owned()))
        .collect();
    let Some(after_last) = positions
        .last()
        .map(|last| other.seq(*last).saturating_add(1))
        .filter(|_| !shown.is_empty())
    else {
        return (Comparison::Unrelated, None);
    };
    let message = format!(
        "It is the record that was sealed, and discloses {} of its {}.",
        shown.len(),
        plural(positions.len(), "event")
    );
    let mut lines: Vec<(u64, &str, Assurance)> = shown
        .iter()
        .map(|(seq, line)| (*seq, line.as_str(), Assurance::Disclosed))
        .collect();
    lines.push((after_last, seal, Assurance::Recomputed));
    (Comparison::Agrees(message), Some(Chain::of_record(lines)))
}
