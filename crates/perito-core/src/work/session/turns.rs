//! Groups a chain's events into turns, and the events of one action into one entry.
//!
//! All of this follows ids that the producer chose. It is an attribution, not a proof.

use std::collections::HashMap;
use std::ops::Range;

use super::action::{Action, are_equal};
use super::chain::Chain;
use super::event_summary::{ActionKeys, EventKind, EventSummary, IdHash};
use crate::report::story::Assurance;

/// How many unfinished actions of a turn are searched for an event's partner, to keep the work linear.
const PAIRING_WINDOW: usize = 256;

pub(crate) struct Turn {
    /// The position of its first event.
    pub first: usize,
    pub case: Option<IdHash>,
    /// Cases that one terminal passed through are one line of work.
    pub thread: usize,
    /// False for events that lie between turns.
    pub is_turn: bool,
    last: usize,
    /// Its actions that have no result yet, as indexes of entries.
    unfinished: Vec<usize>,
    /// The action that last got its result, and may yet get a `check_run`.
    just_finished: Option<usize>,
}

pub(crate) enum EntryKind {
    Action(Action),
    /// Any other event, by its position.
    Single(usize),
    Stubs(Range<usize>),
}

pub(crate) struct TimelineEntry {
    pub turn: usize,
    pub kind: EntryKind,
}

/// How well two events' keys show them to be of one action.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum MatchQuality {
    /// Nothing speaks against it.
    Loose,
    Target,
    Id,
}

/// `None` if the keys show them to be of different actions.
fn match_quality(one: &ActionKeys, other: &ActionKeys) -> Option<MatchQuality> {
    match are_equal(one.approval, other.approval).or(are_equal(one.tool_use, other.tool_use)) {
        Some(true) => return Some(MatchQuality::Id),
        Some(false) => return None,
        None => {}
    }
    // Some producers use the call's id as the approval's.
    if are_equal(one.approval, other.tool_use) == Some(true)
        || are_equal(one.tool_use, other.approval) == Some(true)
    {
        return Some(MatchQuality::Id);
    }
    match (
        are_equal(one.tool, other.tool),
        are_equal(one.target, other.target),
    ) {
        (Some(false), _) | (_, Some(false)) => None,
        (_, Some(true)) => Some(MatchQuality::Target),
        (_, None) => Some(MatchQuality::Loose),
    }
}

/// An action that an event could belong to.
#[derive(Clone, Copy)]
struct Candidate<'a> {
    entry: usize,
    action: &'a Action,
    quality: MatchQuality,
}

impl Candidate<'_> {
    /// Only a clear match may show a denied action as carried out.
    fn is_acceptable(&self) -> bool {
        !self.action.is_denied || self.quality > MatchQuality::Loose
    }
}

#[derive(Default)]
pub(crate) struct Turns {
    pub turns: Vec<Turn>,
    /// In the order of their first events.
    pub entries: Vec<TimelineEntry>,
}

/// What is needed only while grouping.
#[derive(Default)]
struct Indexes {
    /// The current turn for each case and turn id.
    turns: HashMap<(Option<IdHash>, Option<IdHash>), usize>,
    /// The last turn of each case.
    last_turns: HashMap<Option<IdHash>, usize>,
    threads_of_cases: HashMap<Option<IdHash>, usize>,
    threads_of_terminals: HashMap<IdHash, usize>,
    last_call_stub: Option<usize>,
    is_one_case: bool,
}

impl Turns {
    pub fn of(chain: &Chain) -> Self {
        Self::group(chain, &|_| true, Indexes::default())
    }

    /// The events at the positions that are wanted, as one line of work. A change may be made under
    /// several branch names and in several sessions, and each bears on the others.
    pub fn of_change(chain: &Chain, is_wanted: &dyn Fn(usize) -> bool) -> Self {
        Self::group(
            chain,
            is_wanted,
            Indexes {
                is_one_case: true,
                ..Indexes::default()
            },
        )
    }

    /// How many turns there are, without the stretches between them.
    pub fn count(&self) -> usize {
        self.turns.iter().filter(|turn| turn.is_turn).count()
    }

    fn group(chain: &Chain, is_wanted: &dyn Fn(usize) -> bool, mut indexes: Indexes) -> Self {
        let mut grouping = Self::default();
        let mut current_turn: Option<usize> = None;
        for (position, event) in chain.events.iter().enumerate() {
            if !is_wanted(position) {
                continue;
            }
            let summary = &event.summary;
            let is_stub = event.assurance == Assurance::Stub;
            let turn = match current_turn {
                // A stub has no turn of its own, so it is shown where it falls.
                Some(turn) if is_stub => turn,
                _ => grouping.turn_of(summary, position, &mut indexes),
            };
            current_turn = Some(turn);
            if is_stub {
                grouping.add_stub(turn, position);
                if summary.kind == EventKind::ToolCall {
                    indexes.last_call_stub = Some(position);
                }
                continue;
            }
            if summary.kind.is_part_of_action() {
                grouping.add_to_action(turn, position, summary, indexes.last_call_stub);
            } else {
                grouping.entries.push(TimelineEntry {
                    turn,
                    kind: EntryKind::Single(position),
                });
            }
            if let Some(turn) = grouping.turns.get_mut(turn) {
                turn.last = position;
            }
        }
        grouping
    }

    pub fn actions(&self) -> impl Iterator<Item = &Action> {
        self.entries.iter().filter_map(|entry| {
            if let EntryKind::Action(action) = &entry.kind {
                Some(action)
            } else {
                None
            }
        })
    }

    fn turn_of(&mut self, summary: &EventSummary, position: usize, indexes: &mut Indexes) -> usize {
        let case: Option<IdHash> = summary.case.filter(|_| !indexes.is_one_case);
        let key = (case, summary.turn);
        // Without turn ids, a prompt starts a turn and other events join the group just before them.
        let continues = |turn: &usize| {
            summary.turn.is_some()
                || (summary.kind != EventKind::Prompt
                    && indexes.last_turns.get(&case) == Some(turn))
        };
        if let Some(turn) = indexes.turns.get(&key).copied().filter(continues) {
            return turn;
        }
        let index = self.turns.len();
        let of_terminal = summary
            .terminal
            .and_then(|terminal| indexes.threads_of_terminals.get(&terminal).copied());
        let thread = *indexes
            .threads_of_cases
            .entry(case)
            .or_insert(of_terminal.unwrap_or(index));
        if let Some(terminal) = summary.terminal {
            indexes.threads_of_terminals.insert(terminal, thread);
        }
        indexes.turns.insert(key, index);
        indexes.last_turns.insert(case, index);
        let is_turn =
            summary.turn.is_some() || (summary.kind == EventKind::Prompt && summary.case.is_some());
        self.turns.push(Turn {
            first: position,
            case: summary.case,
            thread,
            is_turn,
            last: position,
            unfinished: Vec::new(),
            just_finished: None,
        });
        index
    }

    fn add_stub(&mut self, turn: usize, position: usize) {
        match self.entries.last_mut() {
            Some(TimelineEntry {
                kind: EntryKind::Stubs(run),
                ..
            }) if run.end == position => run.end += 1,
            _ => self.entries.push(TimelineEntry {
                turn,
                kind: EntryKind::Stubs(position..position + 1),
            }),
        }
    }

    fn add_to_action(
        &mut self,
        turn_index: usize,
        position: usize,
        summary: &EventSummary,
        last_call_stub: Option<usize>,
    ) {
        let partner = self.find_partner(turn_index, position, summary);
        let Some(turn) = self.turns.get_mut(turn_index) else {
            return;
        };
        let entry = partner.unwrap_or_else(|| {
            let withheld_call = last_call_stub
                .filter(|stub| summary.kind == EventKind::ToolResult && *stub > turn.last);
            let kind = EntryKind::Action(Action {
                withheld_call,
                ..Action::default()
            });
            self.entries.push(TimelineEntry {
                turn: turn_index,
                kind,
            });
            turn.unfinished.push(self.entries.len() - 1);
            self.entries.len() - 1
        });
        if matches!(summary.kind, EventKind::ToolResult | EventKind::CheckRun) {
            turn.just_finished = if summary.kind == EventKind::ToolResult {
                Some(entry)
            } else {
                None
            };
            if let Some(index) = turn
                .unfinished
                .iter()
                .rev()
                .take(PAIRING_WINDOW)
                .position(|unfinished| *unfinished == entry)
            {
                turn.unfinished.remove(turn.unfinished.len() - 1 - index);
            }
        }
        let Some(action) = self.action_mut(entry) else {
            return;
        };
        *action.part(summary.kind) = Some(position);
        action.is_denied |= summary.kind == EventKind::ApprovalDecision && summary.is_refusal;
        let (own, new) = (action.keys, summary.keys);
        action.keys = ActionKeys {
            approval: own.approval.or(new.approval),
            tool_use: own.tool_use.or(new.tool_use),
            tool: own.tool.or(new.tool),
            target: own.target.or(new.target),
        };
    }

    /// The entry that an event belongs to: the best match and, among equals, the latest.
    fn find_partner(
        &mut self,
        turn: usize,
        position: usize,
        summary: &EventSummary,
    ) -> Option<usize> {
        let turn = self.turns.get(turn)?;
        let recent = turn.unfinished.iter().rev().take(PAIRING_WINDOW);
        let candidates = recent.filter_map(|entry| self.candidate(*entry, summary));
        if summary.kind == EventKind::CheckRun {
            let just_finished = turn
                .just_finished
                .and_then(|entry| self.candidate(entry, summary));
            let best = candidates
                .filter(|candidate| candidate.quality > MatchQuality::Loose)
                .chain(just_finished)
                .max_by_key(|candidate| {
                    (
                        candidate.quality,
                        candidate.action.result.is_some(),
                        candidate.entry,
                    )
                })?;
            return Some(best.entry);
        }
        let best = candidates.clone().max_by_key(|candidate| {
            (
                candidate.quality,
                candidate.is_acceptable(),
                candidate.entry,
            )
        })?;
        let entry = best.entry;
        let is_loose_result =
            summary.kind == EventKind::ToolResult && best.quality == MatchQuality::Loose;
        if !best.is_acceptable() {
            if is_loose_result {
                self.action_mut(entry)?
                    .suspect_result
                    .get_or_insert(position);
            }
            return None;
        }
        // After two calls in a row, a result with no id may be either's.
        let call_before = best.action.call.and_then(|call| call.checked_sub(1));
        if is_loose_result
            && call_before.is_some()
            && let Some(rival) = candidates
                .clone()
                .find(|candidate| candidate.action.call == call_before)
        {
            let rival = rival.entry;
            self.action_mut(rival)?.result_may_be_anothers = true;
            self.action_mut(entry)?.result_may_be_anothers = true;
        }
        Some(entry)
    }

    fn candidate(&self, entry: usize, summary: &EventSummary) -> Option<Candidate<'_>> {
        let EntryKind::Action(action) = &self.entries.get(entry)?.kind else {
            return None;
        };
        if !action.awaits(summary.kind) && !summary.is_answer_to_call {
            return None;
        }
        Some(Candidate {
            entry,
            action,
            quality: match_quality(&action.keys, &summary.keys)?,
        })
    }

    fn action_mut(&mut self, entry: usize) -> Option<&mut Action> {
        if let EntryKind::Action(action) = &mut self.entries.get_mut(entry)?.kind {
            Some(action)
        } else {
            None
        }
    }
}
