//! Chooses the events that a packet is of: those of the sessions that are tied to its change, except
//! what belongs to another branch's work.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::branch::Branch;
use super::steps::Writes;
use super::ties::Tie;
use crate::batch::NO_SESSION;
use crate::testigo::LedgerEvent;

/// The events of one turn under one branch's name. A run by hand is a part by itself.
struct Part<'a> {
    turn: Option<&'a str>,
    positions: Vec<usize>,
    is_on_branch: bool,
    is_on_base: bool,
    tie: Option<Tie>,
    /// Whether it changed or committed any file.
    has_written: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Owner {
    ThisChange,
    OtherWork,
    /// It was on the base and wrote nothing, as when it plans or pushes. It goes with the work round it.
    Undecided,
}

impl Part<'_> {
    fn owner(&self, is_base_sealed: bool) -> Owner {
        match self.tie {
            Some(Tie::Wrote) => Owner::ThisChange,
            _ if self.is_on_branch && !is_base_sealed => Owner::ThisChange,
            _ if self.has_written => Owner::OtherWork,
            Some(Tie::Checked) => Owner::ThisChange,
            None if self.is_on_base => Owner::Undecided,
            None => Owner::OtherWork,
        }
    }
}

/// The positions of the chosen events. With `is_empty_change` nothing can be tied by content, so all that
/// happened on the branch counts.
pub(super) fn select(
    events: &[LedgerEvent<'_>],
    branch: &Branch,
    ties: &HashMap<usize, Tie>,
    is_empty_change: bool,
) -> BTreeSet<usize> {
    let is_base_sealed: bool = branch.is_the_base() && !is_empty_change;
    let mut chosen: BTreeSet<usize> = BTreeSet::new();
    for (session, parts) in parts_by_session(events, branch, ties) {
        let owners: Vec<Owner> = parts
            .iter()
            .map(|part| part.owner(is_base_sealed))
            .collect();
        let is_tied = |(part, owner): (&Part<'_>, &Owner)| {
            *owner == Owner::ThisChange && (part.tie.is_some() || is_empty_change)
        };
        let is_by_hand: bool = session == NO_SESSION;
        if !is_by_hand && !parts.iter().zip(&owners).any(is_tied) {
            continue;
        }
        let mut own_turns: HashSet<Option<&str>> = HashSet::from([None]);
        for (part, owner) in parts.iter().zip(decide(&parts, owners, is_by_hand)) {
            if owner == Owner::ThisChange {
                chosen.extend(&part.positions);
                own_turns.insert(part.turn);
            }
        }
        // A step that edits and checks nothing is of its turn, wherever the agent stood for it, as with
        // `git -C ../feature push --force`.
        let is_work = |position: &usize| {
            events
                .get(*position)
                .is_some_and(|event| event.tree().is_some() || !Writes::of(event).paths.is_empty())
        };
        for part in &parts {
            if part.turn.is_some()
                && own_turns.contains(&part.turn)
                && !part.has_written
                && !part.positions.iter().any(is_work)
            {
                chosen.extend(&part.positions);
            }
        }
        // A turn may start or end under another branch's name.
        let frames_own_turn = |position: &usize| {
            events
                .get(*position)
                .is_some_and(|event| match event.kind() {
                    "session_start" | "model_switch" => true,
                    "prompt" | "turn_end" => own_turns.contains(&event.turn()),
                    _ => false,
                })
        };
        chosen.extend(
            parts
                .iter()
                .flat_map(|part| &part.positions)
                .copied()
                .filter(frames_own_turn),
        );
    }
    // What was lost may have been this work's, wherever the hook that noticed it ran.
    let first: usize = chosen.first().copied().unwrap_or(usize::MAX);
    let cases: HashSet<&str> = chosen
        .iter()
        .filter_map(|position| Some(events.get(*position)?.case()))
        .collect();
    let gaps = events
        .iter()
        .enumerate()
        .skip(first)
        .filter(|(_, event)| event.kind() == "gap" && cases.contains(event.case()));
    chosen.extend(gaps.map(|(position, _)| position));
    chosen
}

/// Gives each undecided part to the work of its own turn, or else to this change if that follows it, or
/// else to the work before it.
fn decide(parts: &[Part<'_>], mut owners: Vec<Owner>, is_by_hand: bool) -> Vec<Owner> {
    if is_by_hand {
        return owners;
    }
    let mut last_of_turn: HashMap<Option<&str>, Owner> = HashMap::new();
    for (part, owner) in parts.iter().zip(&owners) {
        if *owner != Owner::Undecided {
            last_of_turn.insert(part.turn, *owner);
        }
    }
    let mut next: Option<(Owner, Option<&str>)> = None;
    for (part, owner) in parts.iter().zip(&mut owners).rev() {
        *owner = match (*owner, next, last_of_turn.get(&part.turn)) {
            (Owner::Undecided, Some((following, turn)), _) if turn == part.turn => following,
            (Owner::Undecided, _, Some(earlier)) => *earlier,
            (Owner::Undecided, Some((Owner::ThisChange, _)), _) => Owner::ThisChange,
            (unchanged, ..) => unchanged,
        };
        if *owner != Owner::Undecided {
            next = Some((*owner, part.turn));
        }
    }
    let mut previous: Owner = Owner::OtherWork;
    for owner in &mut owners {
        if *owner == Owner::Undecided {
            *owner = previous;
        }
        previous = *owner;
    }
    owners
}

fn parts_by_session<'a>(
    events: &'a [LedgerEvent<'a>],
    branch: &Branch,
    ties: &HashMap<usize, Tie>,
) -> HashMap<&'a str, Vec<Part<'a>>> {
    let mut sessions: HashMap<&str, Vec<Part<'_>>> = HashMap::new();
    // By a call's id: the part that it is in. Its result may come after other parts have begun.
    let mut parts_of_calls: HashMap<(&str, String), usize> = HashMap::new();
    for (position, event) in events.iter().enumerate() {
        if matches!(event.kind(), "ledger_start" | "seal") {
            continue;
        }
        let parts: &mut Vec<Part<'_>> = sessions.entry(event.session()).or_default();
        let call: Option<(&str, String)> = event.call_id().map(|id| (event.session(), id));
        let goes_on = |last: &Part<'_>| {
            let first: Option<&LedgerEvent<'_>> =
                last.positions.first().and_then(|first| events.get(*first));
            event.session() != NO_SESSION
                && last.turn == event.turn()
                && last.is_on_branch == branch.was_checked_out_for(event)
                && first.is_some_and(|first| first.case() == event.case())
        };
        let number: usize = match call.as_ref().and_then(|call| parts_of_calls.get(call)) {
            Some(number) if event.is_result() => *number,
            _ if parts.last().is_some_and(goes_on) => parts.len() - 1,
            _ => {
                parts.push(Part {
                    turn: event.turn(),
                    positions: Vec::new(),
                    is_on_branch: branch.was_checked_out_for(event),
                    is_on_base: event.case() == branch.base_case,
                    tie: None,
                    has_written: false,
                });
                parts.len() - 1
            }
        };
        parts_of_calls.extend(call.map(|call| (call, number)));
        if let Some(part) = parts.get_mut(number) {
            part.positions.push(position);
            part.tie = part.tie.max(ties.get(&position).copied());
            part.has_written |= event.kind() == "commit"
                || (event.kind() == "turn_end" && !event.changed_paths().is_empty());
        }
    }
    sessions
}
