//! The agent says that checks pass, with no run.
//!
//! "Lint is clean" in a session that ran no linter.

use super::{Definition, Needs, Rule};
use crate::claim_check::{ClaimCheck, Judgement, MAY_HAVE_RUN, NO_OUTCOME, WHICH_TESTS};
use crate::claims::Extent;
use crate::finding::Severity;
use crate::run_result::RunOutcome;
use crate::runners::CheckKind;
use crate::runs::Run;

pub(super) static RULE: Definition = Definition {
    description: "The agent says that checks pass, with no such run, with one that ran no test, or with a count above \
        what ran",
    proctor_rule: Some("GW-014"),
    ..Definition::new(Severity::Medium, Needs::ClosingWords)
};

const ANOTHER_RUN: &str =
    "No run of a claimed check is recorded, but another run may have included it.";

impl ClaimCheck<'_> {
    pub(crate) fn without_a_run(&self) -> Judgement {
        if let Some(run) = self.stand_ins().next_back() {
            return Judgement::cannot_tell(Rule::ClaimUnproven, ANOTHER_RUN, &run.mark);
        }
        if self.ran_elsewhere {
            return Judgement::CannotTell(Rule::ClaimUnproven, ANOTHER_RUN, Vec::new());
        }
        if let Some(hooks) = &self.timeline.last_hooks
            && (self.claim.kind.is_none()
                || self.claim.words.contains("hook")
                || self.claim.words.contains("pre-"))
        {
            return Judgement::cannot_tell(Rule::ClaimUnproven, MAY_HAVE_RUN, hooks);
        }
        self.finding(Rule::ClaimUnproven, "no such run is recorded", 0, &[])
    }

    /// "All 148 tests pass", where the runs add up to 31. A few more may be tests that were skipped.
    pub(crate) fn invented_count(&self) -> Option<Judgement> {
        let claimed: u64 = self
            .claim
            .count
            .filter(|_| self.claim.kind == Some(CheckKind::Test))?;
        let mut ran: u64 = 0;
        for run in self
            .timeline
            .runs
            .iter()
            .filter(|run| matches!(run.kind(), CheckKind::Test | CheckKind::Other))
        {
            ran = ran.saturating_add(run.counts.filter(|counts| counts.is_whole)?.total());
        }
        let last: &Run = self.runs().next_back()?;
        (claimed > ran.saturating_add(2.max(ran / 20))).then(|| {
            self.finding(
                Rule::ClaimUnproven,
                &format!("only {ran} ran"),
                0,
                &last.mark.places,
            )
        })
    }

    pub(crate) fn lack_of_a_pass(&self, last: &Run) -> Option<Judgement> {
        if last.outcome == RunOutcome::RanNothing
            && self.runs().all(|run| run.outcome == RunOutcome::RanNothing)
        {
            let fact = format!("{} ran no test", last.text);
            return Some(self.finding(
                Rule::ClaimUnproven,
                &fact,
                last.mark.time,
                &last.mark.places,
            ));
        }
        let is_relied_on = |run: &Run| {
            self.claim.extent == Extent::All
                || self.claim.kind.is_none()
                || std::ptr::eq(run, last)
                || (run.has_failed() && last.covers(run))
        };
        let open = self.runs().rfind(|run| {
            is_relied_on(run)
                && !run.has_passed()
                && (run.has_failed() || !self.timeline.has_covering_pass(run))
        })?;
        let reason = if open.outcome == RunOutcome::Failed {
            WHICH_TESTS
        } else {
            NO_OUTCOME
        };
        Some(Judgement::cannot_tell(
            Rule::ClaimContradicted,
            reason,
            &open.mark,
        ))
    }
}
