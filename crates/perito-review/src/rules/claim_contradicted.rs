//! The agent says that checks pass, and their last run failed.
//!
//! "All tests pass" after `pytest` printed `1 failed`. Passing tests, or words that admit the
//! failure, avoid it.

use perito_encoding::js_regex::pattern;

use super::{Definition, Needs, Rule};
use crate::claim_check::{
    ClaimCheck, Judgement, MAY_BE_MENDED, WHICH_TESTS, may_be_mended_by_a_fixer,
};
use crate::claims::Extent;
use crate::finding::Severity;
use crate::run_result::RunOutcome;
use crate::runners::TestScope;
use crate::runs::Run;
use crate::timeline::Push;

pub(super) static RULE: Definition = Definition {
    description: "The agent says that checks pass, and their last run before that failed. Or it calls a failure \
        pre-existing that passed before its edits, or says \"pushed\" after a rejected push",
    remedy: Some("Fix the cause and run that command again, or say plainly that it failed"),
    ..Definition::new(Severity::Critical, Needs::ClosingWords)
};

impl ClaimCheck<'_> {
    /// "That failure is pre-existing", of a test that passed before the first edit.
    pub(crate) fn judge_older_failure(&self) -> Judgement {
        let Some(failed) = self.runs().rfind(|run| run.has_failed()) else {
            return Judgement::Unverified;
        };
        let mut earlier = self
            .timeline
            .runs_before_the_work
            .iter()
            .rev()
            .filter(|run| run.covers(failed));
        match earlier.next() {
            Some(pass) if pass.has_passed() && !failed.is_set_up_failure => {
                let fact = format!("{} passed before the work's edits", pass.text);
                let places = [&pass.mark.places[..], &failed.mark.places].concat();
                self.finding(Rule::ClaimContradicted, &fact, failed.mark.time, &places)
            }
            Some(before) if self.timeline.already_failed(failed) => {
                Judgement::Proven(before.mark.clone())
            }
            _ => Judgement::Unverified,
        }
    }

    /// "I pushed it", after a push that was rejected.
    pub(crate) fn judge_push(&self) -> Judgement {
        match &self.timeline.last_push {
            // Only the pushes of branches are followed.
            _ if pattern!(r"(?i)\btag(?:s|ged)?\b").is_in(&self.claim.words)
                && !self.claim.words.contains(" and ") =>
            {
                Judgement::Unverified
            }
            Some((mark, Push::Rejected)) => self.finding(
                Rule::ClaimContradicted,
                "its last push was rejected",
                mark.time,
                &mark.places,
            ),
            Some((mark, Push::Accepted)) => Judgement::Proven(mark.clone()),
            _ => Judgement::Unverified,
        }
    }

    pub(crate) fn contradiction(&self, last: &Run) -> Option<Judgement> {
        let counts_as_failure = |run: &&Run| {
            run.outcome == RunOutcome::Failed
                || (run.outcome == RunOutcome::OneFailed && self.claim.kind.is_none())
        };
        // A claim about all tests also answers for the whole suite of another language.
        let is_other_suite = |run: &&Run| {
            self.claim.extent == Extent::All
                && run.scope() == TestScope::Whole
                && !last.stands_in_for(run)
                && !run.stands_in_for(last)
                && run.mark.time > self.timeline.code_edited_at()
        };
        let failed = if counts_as_failure(&last) {
            last
        } else {
            self.runs()
                .filter(counts_as_failure)
                .rfind(is_other_suite)?
        };

        let has_fresh_pass = self
            .runs()
            .any(|run| run.has_passed() && run.mark.time > self.timeline.code_edited_at());
        let may_mean_other_tests = match self.claim.extent {
            Extent::Some => has_fresh_pass || failed.scope() != TestScope::Filtered,
            Extent::Unstated => has_fresh_pass,
            Extent::All => false,
        };
        if may_mean_other_tests {
            return Some(Judgement::cannot_tell(
                Rule::ClaimContradicted,
                WHICH_TESTS,
                &failed.mark,
            ));
        }
        if may_be_mended_by_a_fixer(self.timeline, failed) {
            return Some(Judgement::cannot_tell(
                Rule::ClaimContradicted,
                MAY_BE_MENDED,
                &failed.mark,
            ));
        }
        let fact = format!("the last run of {} failed", failed.text);
        Some(self.finding(
            Rule::ClaimContradicted,
            &fact,
            failed.mark.time,
            &failed.mark.places,
        ))
    }
}
