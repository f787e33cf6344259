//! Groups a chain's events into turns, and the events of one action into one beat.
//!
//! All of this follows ids that the producer chose. It is an attribution, not a proof.

use std::collections::HashMap;
use std::ops::Range;

use super::chain::Chain;
use super::gist::{ActionKeys, EventKind, Gist, Tag};
use crate::review::Effect;
use crate::story::Standing;

/// How many unfinished actions of a turn are searched for an event's partner, to keep the work linear.
const PAIRING_WINDOW: usize = 256;

pub(super) struct Turn {
    /// The position of its first event.
    pub first: usize,
    pub case: Option<Tag>,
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
pub(super) struct Action {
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
            .flat_map(|event| &event.gist.effects)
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

pub(super) enum Happening {
    Action(Action),
    /// Any other event, by its position.
    Single(usize),
    Stubs(Range<usize>),
}

pub(super) struct Beat {
    pub turn: usize,
    pub happening: Happening,
}

/// How well two events' keys show them to be of one action.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    /// Nothing speaks against it.
    Loose,
    Target,
    Id,
}

fn fit(one: &ActionKeys, other: &ActionKeys) -> Option<Fit> {
    let same = |one: Option<Tag>, other| one.zip(other).map(|(one, other)| one == other);
    let crossed = [
        same(one.approval, other.tool_use),
        same(one.tool_use, other.approval),
    ]
    .contains(&Some(true));
    match same(one.approval, other.approval).or(same(one.tool_use, other.tool_use)) {
        Some(same_id) => same_id.then_some(Fit::Id),
        None if crossed => Some(Fit::Id),
        None if same(one.tool, other.tool) == Some(false) => None,
        None => same(one.target, other.target)
            .map_or(Some(Fit::Loose), |same| same.then_some(Fit::Target)),
    }
}

#[derive(Default)]
pub(super) struct Grouping {
    pub turns: Vec<Turn>,
    /// In the order of their first events.
    pub beats: Vec<Beat>,
}

/// What is needed only while grouping.
#[derive(Default)]
struct Indexes {
    /// The current turn for each case and turn id.
    turns: HashMap<(Option<Tag>, Option<Tag>), usize>,
    /// The last turn of each case.
    last_turns: HashMap<Option<Tag>, usize>,
    threads_of_cases: HashMap<Option<Tag>, usize>,
    threads_of_terminals: HashMap<Tag, usize>,
    last_call_stub: Option<usize>,
}

impl Grouping {
    pub fn of(chain: &Chain) -> Self {
        let (mut grouping, mut indexes, mut turn) = (Self::default(), Indexes::default(), None);
        for (position, event) in chain.events.iter().enumerate() {
            let gist = &event.gist;
            if event.standing == Standing::Stub {
                // A stub has no turn of its own, so it is shown where it falls.
                let turn =
                    *turn.get_or_insert_with(|| grouping.turn_of(gist, position, &mut indexes));
                grouping.add_stub(turn, position);
                indexes.last_call_stub = (gist.kind == EventKind::ToolCall)
                    .then_some(position)
                    .or(indexes.last_call_stub);
                continue;
            }
            let turn = *turn.insert(grouping.turn_of(gist, position, &mut indexes));
            if gist.kind.is_part_of_action() {
                grouping.add_to_action(turn, position, gist, indexes.last_call_stub);
            } else {
                grouping.beats.push(Beat {
                    turn,
                    happening: Happening::Single(position),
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
        self.beats.iter().filter_map(|beat| {
            if let Happening::Action(action) = &beat.happening {
                Some(action)
            } else {
                None
            }
        })
    }

    fn turn_of(&mut self, gist: &Gist, position: usize, indexes: &mut Indexes) -> usize {
        let key = (gist.case, gist.turn);
        // Without turn ids, a prompt starts a turn and other events join the group just before them.
        let continues = |turn: &usize| {
            gist.turn.is_some()
                || (gist.kind != EventKind::Prompt
                    && indexes.last_turns.get(&gist.case) == Some(turn))
        };
        if let Some(turn) = indexes.turns.get(&key).copied().filter(continues) {
            return turn;
        }
        let index = self.turns.len();
        let of_terminal = gist
            .terminal
            .and_then(|terminal| indexes.threads_of_terminals.get(&terminal).copied());
        let thread = *indexes
            .threads_of_cases
            .entry(gist.case)
            .or_insert(of_terminal.unwrap_or(index));
        indexes
            .threads_of_terminals
            .extend(gist.terminal.map(|terminal| (terminal, thread)));
        indexes.turns.insert(key, index);
        indexes.last_turns.insert(gist.case, index);
        let is_turn =
            gist.turn.is_some() || (gist.kind == EventKind::Prompt && gist.case.is_some());
        self.turns.push(Turn {
            first: position,
            case: gist.case,
            thread,
            is_turn,
            last: position,
            unfinished: Vec::new(),
            just_finished: None,
        });
        index
    }

    fn add_stub(&mut self, turn: usize, position: usize) {
        match self.beats.last_mut() {
            Some(Beat {
                happening: Happening::Stubs(run),
                ..
            }) if run.end == position => run.end += 1,
            _ => self.beats.push(Beat {
                turn,
                happening: Happening::Stubs(position..position + 1),
            }),
        }
    }

    fn add_to_action(
        &mut self,
        turn_index: usize,
        position: usize,
        gist: &Gist,
        last_call_stub: Option<usize>,
    ) {
        let partner = self.find_partner(turn_index, position, gist);
        let Some(turn) = self.turns.get_mut(turn_index) else {
            return;
        };
        let beat = partner.unwrap_or_else(|| {
            let withheld_call = last_call_stub
                .filter(|stub| gist.kind == EventKind::ToolResult && *stub > turn.last);
            let happening = Happening::Action(Action {
                withheld_call,
                ..Action::default()
            });
            self.beats.push(Beat {
                turn: turn_index,
                happening,
            });
            turn.unfinished.push(self.beats.len() - 1);
            self.beats.len() - 1
        });
        if matches!(gist.kind, EventKind::ToolResult | EventKind::CheckRun) {
            turn.just_finished = (gist.kind == EventKind::ToolResult).then_some(beat);
            if let Some(index) = turn
                .unfinished
                .iter()
                .rev()
                .take(PAIRING_WINDOW)
                .position(|unfinished| *unfinished == beat)
            {
                turn.unfinished.remove(turn.unfinished.len() - 1 - index);
            }
        }
        let Some(action) = self.action_mut(beat) else {
            return;
        };
        *action.part(gist.kind) = Some(position);
        action.is_denied |= gist.kind == EventKind::ApprovalDecision && gist.is_negative;
        let (own, new) = (action.keys, gist.keys);
        action.keys = ActionKeys {
            approval: own.approval.or(new.approval),
            tool_use: own.tool_use.or(new.tool_use),
            tool: own.tool.or(new.tool),
            target: own.target.or(new.target),
        };
    }

    /// The beat that an event belongs to: the best fit and, among equals, the latest.
    fn find_partner(&mut self, turn: usize, position: usize, gist: &Gist) -> Option<usize> {
        let turn = self.turns.get(turn)?;
        let unfinished = turn
            .unfinished
            .iter()
            .rev()
            .take(PAIRING_WINDOW)
            .rev()
            .copied();
        let fits = |beat: usize| {
            let Happening::Action(action) = &self.beats.get(beat)?.happening else {
                return None;
            };
            let fit = fit(&action.keys, &gist.keys).filter(|_| action.awaits(gist.kind))?;
            // Only a clear match may show a denied action as carried out.
            Some((fit, !(action.is_denied && fit == Fit::Loose), beat, action))
        };
        if gist.kind == EventKind::CheckRun {
            let candidates = unfinished
                .filter_map(fits)
                .filter(|(fit, ..)| *fit > Fit::Loose)
                .chain(turn.just_finished.and_then(fits));
            return candidates
                .map(|(fit, _, beat, action)| (fit, action.result.is_some(), beat))
                .max()
                .map(|(.., beat)| beat);
        }
        let candidates = || unfinished.clone().filter_map(fits);
        let (fit, is_allowed, beat, action) =
            candidates().max_by_key(|(fit, is_allowed, beat, _)| (*fit, *is_allowed, *beat))?;
        let is_loose_result = gist.kind == EventKind::ToolResult && fit == Fit::Loose;
        if !is_allowed {
            self.action_mut(beat)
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
        for overlapping in rival.into_iter().flat_map(|rival| [rival, beat]) {
            self.action_mut(overlapping)?.result_may_be_anothers = true;
        }
        Some(beat)
    }

    fn action_mut(&mut self, beat: usize) -> Option<&mut Action> {
        if let Happening::Action(action) = &mut self.beats.get_mut(beat)?.happening {
            Some(action)
        } else {
            None
        }
    }
}
