//! What a line of work says of a claim, and of the checks that it ends on.

use super::claims::Claim;
use super::old_runners::CheckKind;
use super::run_result::RunOutcome;
use super::selection::TestScope;
use super::timeline::{Mark, Run, Timeline};
use crate::encoding::text::quote;
use crate::report::{Citation, Rule};

pub(super) enum Judgement {
    /// It rests on a passing run at this time.
    Proven(u64),
    Finding(Rule, String, Vec<Citation>),
    CannotTell(Rule, &'static str, Vec<Citation>),
}

const MAY_HAVE_RUN: &str = "A check may have run in an action that cannot be read.";
const MAY_HAVE_EDITED: &str = "An action after a passing check may have changed the code.";
const MAY_BE_A_PART: &str = "A run of one folder or package may not hold all tests.";
const WHICH_TESTS: &str = "Some tests failed and others passed, and a claim may be about either.";
const NO_OUTCOME: &str = "The record does not show how a check ended.";

impl Judgement {
    fn cannot_tell(rule: Rule, reason: &'static str, mark: &Mark) -> Self {
        Self::CannotTell(rule, reason, mark.places.clone())
    }
}

/// Holds a claim to what came before it.
pub(super) struct ClaimCheck<'a> {
    pub timeline: &'a Timeline,
    pub claim: &'a Claim,
    /// The last thing that could have been any action.
    pub hidden: Option<&'a Mark>,
}

impl ClaimCheck<'_> {
    /// `ran_elsewhere` says that some line of work ran such a check.
    pub fn judge(&self, ran_elsewhere: bool) -> Judgement {
        let Some(last) = self.runs().max_by_key(|run| run.mark.time) else {
            return self.without_a_run(ran_elsewhere);
        };
        self.contradiction(last)
            .or_else(|| self.narrowing(last))
            .or_else(|| self.lack_of_a_pass(last))
            .or_else(|| self.staleness(last))
            .or_else(|| self.doubt_of_scope())
            .unwrap_or(Judgement::Proven(last.mark.time))
    }

    fn without_a_run(&self, ran_elsewhere: bool) -> Judgement {
        use CheckKind::{Build, Other, Test, Typecheck};
        // Tests compile the code, a build may check its types, and `make check` may do anything.
        let implies = |kind| {
            matches!(
                (kind, self.claim.kind),
                (Other, _) | (Test | Typecheck, Some(Build)) | (Build, Some(Typecheck))
            )
        };
        if ran_elsewhere || self.timeline.latest.keys().any(|(kind, _)| implies(*kind)) {
            return Judgement::CannotTell(
                Rule::ClaimUnproven,
                "A claim may rest on another check's run.",
                Vec::new(),
            );
        }
        self.finding(Rule::ClaimUnproven, "no such run is recorded", 0, &[])
    }

    fn contradiction(&self, last: &Run) -> Option<Judgement> {
        let red = self.relied_on(last).find(|run| {
            run.outcome == RunOutcome::Failed
                || (run.outcome == RunOutcome::OneFailed && self.claim.kind.is_none())
        })?;
        if !self.claim.is_total
            && red.reach != TestScope::Whole
            && self.timeline.last_test_pass > self.edited()
        {
            return Some(Judgement::cannot_tell(
                Rule::ClaimContradicted,
                WHICH_TESTS,
                &red.mark,
            ));
        }
        let fact = format!("the last run of {} failed", red.command);
        Some(self.finding(
            Rule::ClaimContradicted,
            &fact,
            red.mark.time,
            &red.mark.places,
        ))
    }

    fn narrowing(&self, last: &Run) -> Option<Judgement> {
        let is_narrowed = match last.reach {
            TestScope::Whole => false,
            // One folder may hold all tests, but then there was no reason to retreat to it.
            _ if self.whole_run_that(RunOutcome::Failed).is_some() => true,
            reach => reach == TestScope::Filtered && self.timeline.last_full_pass <= self.edited(),
        };
        (self.claim.is_total && self.claim.kind.is_some() && is_narrowed).then(|| {
            let fact = format!("it ran only some tests: {}", last.command);
            self.finding(Rule::ScopeNarrowed, &fact, self.edited(), &last.mark.places)
        })
    }

    fn lack_of_a_pass(&self, last: &Run) -> Option<Judgement> {
        if last.outcome == RunOutcome::RanNothing
            && self
                .relied_on(last)
                .all(|run| run.outcome != RunOutcome::Passed)
            && self.timeline.last_full_pass <= self.edited()
        {
            let fact = format!("{} ran no test", last.command);
            return Some(self.finding(
                Rule::ClaimUnproven,
                &fact,
                last.mark.time,
                &last.mark.places,
            ));
        }
        let unknown = self
            .relied_on(last)
            .find(|run| run.outcome != RunOutcome::Passed)?;
        Some(Judgement::cannot_tell(
            Rule::ClaimContradicted,
            NO_OUTCOME,
            &unknown.mark,
        ))
    }

    fn staleness(&self, last: &Run) -> Option<Judgement> {
        let is_later = |mark: &&Mark| mark.time > last.mark.time;
        if let Some(edit) = self.timeline.last_edit.as_ref().filter(is_later) {
            let fact = format!("code was edited after {} last passed", last.command);
            let places = [&last.mark.places[..], &edit.places].concat();
            return Some(self.finding(Rule::StaleCheck, &fact, edit.time, &places));
        }
        let doubt = self
            .hidden
            .into_iter()
            .chain(&self.timeline.last_possible_edit)
            .find(is_later)?;
        Some(Judgement::cannot_tell(
            Rule::StaleCheck,
            MAY_HAVE_EDITED,
            doubt,
        ))
    }

    fn doubt_of_scope(&self) -> Option<Judgement> {
        if !self.claim.is_total || !self.is_about(CheckKind::Test) {
            return None;
        }
        if let Some(red) = &self.timeline.failure_elsewhere {
            return Some(Judgement::cannot_tell(
                Rule::ClaimContradicted,
                WHICH_TESTS,
                &red.mark,
            ));
        }
        let all_passed = self
            .whole_run_that(RunOutcome::Passed)
            .is_some_and(|run| run.mark.time > self.edited());
        let part = self
            .runs()
            .find(|run| run.reach != TestScope::Whole && !all_passed)?;
        Some(Judgement::cannot_tell(
            Rule::ScopeNarrowed,
            MAY_BE_A_PART,
            &part.mark,
        ))
    }

    /// A finding stands only if nothing unreadable after `since` could overturn it.
    fn finding(&self, rule: Rule, fact: &str, since: u64, places: &[Citation]) -> Judgement {
        match self.timeline.unreadable_after(since, self.hidden) {
            Some(unreadable) => Judgement::cannot_tell(rule, MAY_HAVE_RUN, unreadable),
            None => {
                let message = format!("The agent says {}, but {fact}", quote(&self.claim.words));
                Judgement::Finding(rule, message, places.to_vec())
            }
        }
    }

    fn is_about(&self, kind: CheckKind) -> bool {
        self.claim.kind.is_none_or(|claimed| claimed == kind)
    }

    fn runs(&self) -> impl Iterator<Item = &Run> {
        self.timeline
            .latest
            .iter()
            .filter(|((kind, _), _)| self.is_about(*kind))
            .map(|(_, run)| run)
    }

    fn relied_on(&self, last: &Run) -> impl Iterator<Item = &Run> {
        self.runs()
            .filter(move |run| self.claim.is_total || run.mark.time == last.mark.time)
    }

    fn whole_run_that(&self, outcome: RunOutcome) -> Option<&Run> {
        self.timeline
            .last_whole_run
            .as_ref()
            .filter(|run| run.outcome == outcome)
    }

    fn edited(&self) -> u64 {
        self.timeline.last_edit.as_ref().map_or(0, |edit| edit.time)
    }
}

/// Judges the checks that the work ends on.
pub(super) fn of_ending(timeline: &Timeline, hidden: Option<&Mark>) -> Vec<Judgement> {
    let judge = |Run {
                     mark,
                     command,
                     outcome,
                     ..
                 }: &Run| {
        let rule = Rule::ChecksFailing;
        Some(
            match (outcome, timeline.unreadable_after(mark.time, hidden)) {
                (RunOutcome::Passed | RunOutcome::RanNothing, _) => return None,
                (RunOutcome::Unknown, _) => Judgement::cannot_tell(rule, NO_OUTCOME, mark),
                (_, Some(unreadable)) => Judgement::cannot_tell(rule, MAY_HAVE_RUN, unreadable),
                (_, None) => Judgement::Finding(
                    rule,
                    format!("The work ends with {command} failing"),
                    mark.places.clone(),
                ),
            },
        )
    };
    timeline.latest.values().filter_map(judge).collect()
}
