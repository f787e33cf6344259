//! Groups a chain's events into turns, and the events of one action into one beat.
//!
//! All of this follows ids that the producer chose. It is an attribution, not a proof.

use std::collections::HashMap;
use std::ops::Range;

use crate::formats::testigo::chain::Chain;
use crate::formats::testigo::event_summary::{ActionKeys, EventKind, EventSummary, IdHash};
use crate::report::story::Assurance;
use crate::review::Effect;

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
    /// Its actions that have no result yet, as indexes of beats.
    unfinished: Vec<usize>,
    /// The action that last got its result, and may yet get a `check_run`.
    just_finished: Option<usize>,
}

/// The positions of the events that make up one use of a tool.
#[derive(Default)]
pub(crate) struct Action {
    pub request: Option<usize>,
    pub decision: Option<usize>,
    pub call: Option<usize>,
    pub result: Option<usize>,
    pub check: Option<usize>,
    pub is_denied: bool,
    /// Whether another call was under way at once, with nothing to tell their results apart.
    pub result_may_be_anothers: bool,
    /// For a denied action: a later result of the same tool that does not say what it ran.
    pub suspect_result: Option<usize>,
    /// For a result alone: the stub that is likely its call.
    pub withheld_call: Option<usize>,
    pub keys: ActionKeys,
}

impl Action {
    pub fn positions(&self) -> Vec<usize> {
        let mut positions: Vec<_> = self.parts().collect();
        positions.sort_unstable();
        positions
    }

    /// Whether any of its events shows an effect that passes the test.
    pub fn has_effect(&self, chain: &Chain, test: impl Fn(&Effect) -> bool) -> bool {
        self.parts()
            .filter_map(|position| chain.events.get(position))
            .flat_map(|event| &event.summary.effects)
            .any(test)
    }

    pub fn runs_check(&self, chain: &Chain) -> bool {
        self.check.is_some() || self.has_effect(chain, Effect::is_check)
    }

    fn parts(&self) -> impl Iterator<Item = usize> {
        [
            self.request,
            self.decision,
            self.call,
            self.result,
            self.check,
        ]
        .into_iter()
        .flatten()
    }

    fn part(&mut self, kind: EventKind) -> &mut Option<usize> {
        match kind {
            EventKind::ApprovalRequest => &mut self.request,
            EventKind::ApprovalDecision => &mut self.decision,
            EventKind::ToolCall => &mut self.call,
            EventKind::ToolResult => &mut self.result,
            _ => &mut self.check,
        }
    }

    fn awaits(&self, kind: EventKind) -> bool {
        match kind {
            // A request after a decision is a second attempt.
            EventKind::ApprovalRequest => self.request.is_none() && self.decision.is_none(),
            EventKind::ApprovalDecision => self.decision.is_none() && self.request.is_some(),
            EventKind::ToolCall => self.call.is_none(),
            _ => true,
        }
    }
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

fn fit(one: &ActionKeys, other: &ActionKeys) -> Option<MatchQuality> {
    let same = |one: Option<IdHash>, other| one.zip(other).map(|(one, other)| one == other);
    let crossed = [
        same(one.approval, other.tool_use),
        same(one.tool_use, other.approval),
    ]
    .contains(&Some(true));
    match same(one.approval, other.approval).or(same(one.tool_use, other.tool_use)) {
        Some(same_id) => same_id.then_some(MatchQuality::Id),
        None if crossed => Some(MatchQuality::Id),
        None if same(one.tool, other.tool) == Some(false) => None,
        None => same(one.target, other.target).map_or(Some(MatchQuality::Loose), |same| {
            same.then_some(MatchQuality::Target)
        }),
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
}

impl Turns {
    pub fn of(chain: &Chain) -> Self {
        let (mut grouping, mut indexes, mut turn) = (Self::default(), Indexes::default(), None);
        for (position, event) in chain.events.iter().enumerate() {
            let summary = &event.summary;
            if event.assurance == Assurance::Stub {
                // A stub has no turn of its own, so it is shown where it falls.
                let turn =
                    *turn.get_or_insert_with(|| grouping.turn_of(summary, position, &mut indexes));
                grouping.add_stub(turn, position);
                indexes.last_call_stub = (summary.kind == EventKind::ToolCall)
                    .then_some(position)
                    .or(indexes.last_call_stub);
                continue;
            }
            let turn = *turn.insert(grouping.turn_of(summary, position, &mut indexes));
            if summary.kind.is_part_of_action() {
                grouping.add_to_action(turn, position, summary, indexes.last_call_stub);
            } else {
                grouping.entries.push(TimelineEntry {
                    turn,
                    kind: EntryKind::Single(position),
                });
            }
            grouping
                .turns
                .get_mut(turn)
                .into_iter()
                .for_each(|turn| turn.last = position);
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
        let key = (summary.case, summary.turn);
        // Without turn ids, a prompt starts a turn and other events join the group just before them.
        let continues = |turn: &usize| {
            summary.turn.is_some()
                || (summary.kind != EventKind::Prompt
                    && indexes.last_turns.get(&summary.case) == Some(turn))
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
            .entry(summary.case)
            .or_insert(of_terminal.unwrap_or(index));
        indexes
            .threads_of_terminals
            .extend(summary.terminal.map(|terminal| (terminal, thread)));
        indexes.turns.insert(key, index);
        indexes.last_turns.insert(summary.case, index);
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
            turn.just_finished = (summary.kind == EventKind::ToolResult).then_some(entry);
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
        action.is_denied |= summary.kind == EventKind::ApprovalDecision && summary.is_negative;
        let (own, new) = (action.keys, summary.keys);
        action.keys = ActionKeys {
            approval: own.approval.or(new.approval),
            tool_use: own.tool_use.or(new.tool_use),
            tool: own.tool.or(new.tool),
            target: own.target.or(new.target),
        };
    }

    /// The beat that an event belongs to: the best fit and, among equals, the latest.
    fn find_partner(
        &mut self,
        turn: usize,
        position: usize,
        summary: &EventSummary,
    ) -> Option<usize> {
        let turn = self.turns.get(turn)?;
        let unfinished = turn
            .unfinished
            .iter()
            .rev()
            .take(PAIRING_WINDOW)
            .rev()
            .copied();
        let fits = |entry: usize| {
            let EntryKind::Action(action) = &self.entries.get(entry)?.kind else {
                return None;
            };
            let fit = fit(&action.keys, &summary.keys).filter(|_| action.awaits(summary.kind))?;
            // Only a clear match may show a denied action as carried out.
            Some((
                fit,
                !(action.is_denied && fit == MatchQuality::Loose),
                entry,
                action,
            ))
        };
        if summary.kind == EventKind::CheckRun {
            let candidates = unfinished
                .filter_map(fits)
                .filter(|(fit, ..)| *fit > MatchQuality::Loose)
                .chain(turn.just_finished.and_then(fits));
            return candidates
                .map(|(fit, _, entry, action)| (fit, action.result.is_some(), entry))
                .max()
                .map(|(.., entry)| entry);
        }
        let candidates = || unfinished.clone().filter_map(fits);
        let (fit, is_allowed, entry, action) =
            candidates().max_by_key(|(fit, is_allowed, entry, _)| (*fit, *is_allowed, *entry))?;
        let is_loose_result = summary.kind == EventKind::ToolResult && fit == MatchQuality::Loose;
        if !is_allowed {
            self.action_mut(entry)
                .filter(|_| is_loose_result)?
                .suspect_result
                .get_or_insert(position);
            return None;
        }
        // Two calls in a row, then a result: it may be either's.
        let is_rival = |other: &Action| {
            other
                .call
                .zip(action.call)
                .is_some_and(|(other, own)| other + 1 == own)
        };
        let rival = candidates()
            .find(|(.., other)| is_loose_result && is_rival(other))
            .map(|(_, _, rival, _)| rival);
        for overlapping in rival.into_iter().flat_map(|rival| [rival, entry]) {
            self.action_mut(overlapping)?.result_may_be_anothers = true;
        }
        Some(entry)
    }

    fn action_mut(&mut self, entry: usize) -> Option<&mut Action> {
        if let EntryKind::Action(action) = &mut self.entries.get_mut(entry)?.kind {
            Some(action)
        } else {
            None
        }
    }
}
