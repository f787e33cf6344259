//! Turns the comparisons of one evidence file into checks.

use std::collections::{BTreeMap, BTreeSet};

use perito_encoding::text::plural;
use perito_evidence::compared_file::Comparison;

use super::entry::{ChainState, Entry, Role};
use crate::report::{Check, CheckCode, Status};
use crate::verify::evidence::Evidence;

/// By number, the compared files that bear on one piece of evidence.
pub(super) type Comparisons = BTreeMap<usize, Comparison>;

/// Adds checks to each piece of one evidence file, and returns the numbers of the compared files that
/// bear on any of them. The envelopes of one file count together: a compared file needs to match only one.
pub(super) fn add_checks(
    pieces: &mut [Evidence],
    all_comparisons: Vec<Comparisons>,
    named: &[usize],
    entries: &[Entry],
) -> BTreeSet<usize> {
    let mut related: BTreeSet<usize> = BTreeSet::new();
    let mut matching_a_namesake: BTreeSet<usize> = BTreeSet::new();
    for (number, comparison) in all_comparisons.iter().flatten() {
        related.insert(*number);
        if matches!(comparison, Comparison::MatchesNamesake(_)) {
            matching_a_namesake.insert(*number);
        }
    }

    for (piece, mut comparisons) in pieces.iter_mut().zip(all_comparisons) {
        if piece.checked().intact_work().is_none() {
            continue;
        }
        for number in named.iter().filter(|number| !related.contains(number)) {
            comparisons.insert(*number, Comparison::Unrelated);
        }
        let mut in_order: Vec<(usize, &Entry, Comparison)> = comparisons
            .into_iter()
            .filter_map(|(number, comparison)| Some((number, entries.get(number)?, comparison)))
            .collect();
        // Ledgers and packets come first, in the order in which they were compared.
        in_order.sort_by_key(|(_, entry, _)| entry.chain == ChainState::None);

        // Optional files come last. They merely came along, so one that matches nothing leaves no mark.
        let mut unrelated = entries.partition_point(|entry| entry.role != Role::Optional);
        for (number, entry, comparison) in in_order {
            let (status, message) = match comparison {
                Comparison::DiffersFromNamesake(_) if matching_a_namesake.contains(&number) => {
                    continue;
                }
                Comparison::Agrees(message) | Comparison::MatchesNamesake(message) => {
                    (Status::Pass, message)
                }
                Comparison::Contradicts(message) | Comparison::DiffersFromNamesake(message) => {
                    (Status::Fail, message)
                }
                Comparison::Unrelated => (Status::Fail, entry.mismatch_message()),
            };
            if entry.role != Role::Optional {
                unrelated -= 1;
            }
            piece.add_cross_check(Check::new(
                CheckCode::With,
                status,
                format!("{}: {message}", entry.file.name),
            ));
        }
        if unrelated > 0 {
            let message = format!(
                "{} matched nothing in the evidence.",
                plural(unrelated, "other file")
            );
            piece.add_cross_check(Check::new(CheckCode::With, Status::Skipped, message));
        }
    }
    related
}
