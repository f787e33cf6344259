//! Chooses the events that are a branch's work.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::branch::Branch;
use crate::batch::NO_SESSION;
use crate::testigo::LedgerEvent;

/// The numbers of the branch's own events, and of what its sessions did on the base before it was made.
///
/// `is_part_of_branch` says whether the work tree recorded with an event on the base held changes that
/// the branch has now. Then that session is the branch's too, although it never ran on the branch.
pub(super) fn select(
    events: &[LedgerEvent<'_>],
    branch: &Branch,
    mut is_part_of_branch: impl FnMut(&LedgerEvent<'_>) -> bool,
) -> BTreeSet<u64> {
    let mut selected = BTreeSet::new();
    // For each session, its events since it was last on any branch but the base.
    let mut on_base: HashMap<&str, Vec<&LedgerEvent<'_>>> = HashMap::new();
    let mut sessions_on_branch: HashSet<&str> = HashSet::new();
    for event in events.iter().filter(|event| event.seq() > 0) {
        let session = event.session();
        let is_own =
            event.time() >= branch.created && branch.cases.iter().any(|case| case == event.case());
        if is_own {
            selected.insert(event.seq());
            // Runs by hand have no session of their own, so nothing ties the earlier ones to the branch.
            if session != NO_SESSION && sessions_on_branch.insert(session) {
                selected.extend(
                    on_base
                        .remove(session)
                        .into_iter()
                        .flatten()
                        .map(LedgerEvent::seq),
                );
            }
        } else if event.case() == branch.base_case && !sessions_on_branch.contains(session) {
            on_base.entry(session).or_default().push(event);
        } else {
            on_base.remove(session);
        }
    }
    for (session, earlier) in on_base {
        let Some(first_match) = earlier.iter().position(|event| is_part_of_branch(event)) else {
            continue;
        };
        // A run by hand is a call and then its result.
        let start = if session == NO_SESSION {
            first_match.saturating_sub(1)
        } else {
            0
        };
        selected.extend(earlier.iter().skip(start).map(|event| event.seq()));
    }
    selected
}
