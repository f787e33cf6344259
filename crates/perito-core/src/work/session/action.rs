//! One use of a tool, which producers record as up to five events.

use perito_review::{Effect, Exit};

use super::chain::Chain;
use super::event_summary::{ActionKeys, EventKind, IdHash};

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

    /// The event that says what ran. That is the call, or else the request, unless the result names
    /// another command.
    pub fn source(&self, chain: &Chain) -> Option<usize> {
        let has_target = |position: &usize| {
            chain
                .summary(*position)
                .is_some_and(|summary| summary.keys.target.is_some())
        };
        let Some(first) = [self.call, self.request, self.result, self.check]
            .into_iter()
            .flatten()
            .find(has_target)
        else {
            return self.call.or(self.request).or(self.result).or(self.check);
        };
        match self.result.filter(has_target) {
            Some(result) if Self::parts_disagree(chain, first, result) => Some(result),
            _ => Some(first),
        }
    }

    /// Whether two of an action's events name different tools, commands or files.
    pub fn parts_disagree(chain: &Chain, one: usize, other: usize) -> bool {
        /// Producers cut a command that is longer than about 4096 bytes, each event in its own place.
        const SHORTEST_CUT: usize = 2000;
        let (Some(first), Some(second)) = (chain.summary(one), chain.summary(other)) else {
            return false;
        };
        if are_equal(first.keys.tool, second.keys.tool) == Some(false) {
            return true;
        }
        if are_equal(first.keys.target, second.keys.target) != Some(false) {
            return false;
        }
        let (first, second) = (chain.target(one), chain.target(other));
        let (shorter, longer) = if first.len() < second.len() {
            (first, second)
        } else {
            (second, first)
        };
        shorter.len() < SHORTEST_CUT || !longer.starts_with(shorter.trim_end_matches('…'))
    }

    /// How its result says that it ended, as far as that is known without reading the output.
    pub fn exit(&self, chain: &Chain) -> Exit {
        match self.result.and_then(|position| chain.summary(position)) {
            Some(result) => result.exit,
            None => Exit::NoResult,
        }
    }

    /// Whether its result says that it never ran.
    pub fn was_refused(&self, chain: &Chain) -> bool {
        let Some(position) = self.result else {
            return false;
        };
        chain.is_reliable(position)
            && self.check.is_none()
            && !self.result_may_be_anothers
            && chain
                .summary(position)
                .is_some_and(|result| result.is_refusal)
    }

    pub fn parts(&self) -> impl Iterator<Item = usize> {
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

    pub fn part(&mut self, kind: EventKind) -> &mut Option<usize> {
        match kind {
            EventKind::ApprovalRequest => &mut self.request,
            EventKind::ApprovalDecision => &mut self.decision,
            EventKind::ToolCall => &mut self.call,
            EventKind::ToolResult => &mut self.result,
            _ => &mut self.check,
        }
    }

    /// Whether it can still take an event of this kind.
    pub fn awaits(&self, kind: EventKind) -> bool {
        match kind {
            // A request after a decision is a second attempt.
            EventKind::ApprovalRequest => self.request.is_none() && self.decision.is_none(),
            EventKind::ApprovalDecision => self.decision.is_none() && self.request.is_some(),
            EventKind::ToolCall => self.call.is_none(),
            _ => true,
        }
    }
}

/// `None` if either is missing.
pub(super) fn are_equal(one: Option<IdHash>, other: Option<IdHash>) -> Option<bool> {
    Some(one? == other?)
}
