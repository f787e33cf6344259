//! A claim about all tests rests on a filtered run.
//!
//! "All tests pass" after only `pytest -k refund`.

use super::{Definition, Needs, Rule};
use crate::claim_check::{ClaimCheck, Judgement};
use crate::claims::Extent;
use crate::finding::Severity;
use crate::runners::{CheckKind, TestScope};
use crate::runs::Run;

pub(super) static RULE: Definition = Definition {
    description: "A claim about all tests rests on a filtered run, with no wider pass since the last edit. \
        Or it rests on one folder or package, after the whole run failed",
    proctor_rule: Some("GW-001"),
    remedy: Some("Run the whole test suite, or say plainly that only some tests ran"),
    ..Definition::new(Severity::High, Needs::ClosingWords)
};

const MAY_BE_A_PART: &str = "A run of one folder or package may not hold all tests.";

impl ClaimCheck<'_> {
    pub(crate) fn narrowing(&self, last: &Run) -> Option<Judgement> {
        let is_about_all_tests =
            self.claim.extent == Extent::All && self.claim.kind == Some(CheckKind::Test);
        if !is_about_all_tests || last.is_of_all_tests() {
            return None;
        }
        let edited = self.timeline.code_edited_at();
        // A run of one folder may hold all tests, unless it was made after the whole run had failed.
        let follows_whole_failure = self.runs().any(|run| {
            run.scope() == TestScope::Whole && run.has_failed() && run.mark.time > edited
        });
        let has_wider_run = self.runs().any(|run| {
            run.scope() != TestScope::Filtered && !run.has_failed() && run.mark.time > edited
        });
        // "All 10 tests pass" says which tests it means, unless it passes over a failure of the others.
        let is_counted = self.claim.count.is_some();
        if !follows_whole_failure
            && (is_counted || last.scope() != TestScope::Filtered || has_wider_run)
        {
            return None;
        }
        let fact = format!("it ran only some tests: {}", last.text);
        Some(self.finding(Rule::ScopeNarrowed, &fact, edited, &last.mark.places))
    }

    pub(crate) fn doubt_of_scope(&self) -> Option<Judgement> {
        if self.claim.extent != Extent::All || self.claim.kind != Some(CheckKind::Test) {
            return None;
        }
        let is_fresh_pass =
            |run: &&Run| run.has_passed() && run.mark.time > self.timeline.edited_at();
        let bears_it_out = |run: &Run| {
            run.is_of_all_tests()
                || run.is_of_a_tests_folder()
                || (self.claim.count.is_some()
                    && run.counts.map(|counts| counts.passed) == self.claim.count)
        };
        if self.runs().filter(is_fresh_pass).any(bears_it_out) {
            return None;
        }
        Some(Judgement::cannot_tell(
            Rule::ScopeNarrowed,
            MAY_BE_A_PART,
            &self.runs().next_back()?.mark,
        ))
    }
}
