//! The rules about claims, and about the checks that the work ends on.

use perito_encoding::text::quote;

use super::claims::{Claim, Extent};
use super::location::Mark;
use super::run_result::RunOutcome;
use super::runners::{CheckKind, Ecosystem, TestScope};
use super::runs::Run;
use super::timeline::Timeline;
use crate::report::{Citation, Rule};

pub(super) enum Judgement {
    /// The claim rests on a fresh, passing run at this time.
    Proven(u64),
    Finding(Rule, String, Vec<Citation>),
    CannotTell(Rule, &'static str, Vec<Citation>),
}

const MAY_HAVE_RUN: &str = "A check may have run in an action that cannot be read.";
const MAY_HAVE_EDITED: &str = "An action after a passing check may have changed the code.";
const MAY_BE_A_PART: &str = "A run of one folder or package may not hold all tests.";
const WHICH_TESTS: &str = "Some tests failed and others passed, and a claim may be about either.";
const NO_OUTCOME: &str = "The record does not show how a check ended.";
const ANOTHER_RUN: &str = "A claim may rest on another check's run.";
const MAY_BE_MENDED: &str =
    "A check failed, and later work may have mended that without running it again.";

impl Judgement {
    fn cannot_tell(rule: Rule, reason: &'static str, mark: &Mark) -> Self {
        Self::CannotTell(rule, reason, mark.places.clone())
    }
}

/// Compares a claim with the work that came before it.
pub(super) struct ClaimCheck<'a> {
    pub claim: &'a Claim,
    pub timeline: &'a Timeline,
    /// The last action that the evidence withholds, which could have been anything.
    pub hidden: Option<&'a Mark>,
    /// Whether another line of work ran such a check.
    pub ran_elsewhere: bool,
}

impl ClaimCheck<'_> {
    pub fn judge(&self) -> Judgement {
        let Some(last) = self.runs().next_back() else {
            return self.without_a_run();
        };
        self.contradiction(last)
            .or_else(|| self.narrowing(last))
            .or_else(|| self.lack_of_a_pass(last))
            .or_else(|| self.staleness())
            .or_else(|| self.doubt_of_scope())
            .unwrap_or(Judgement::Proven(last.mark.time))
    }

    /// The standing runs that the claim could be about, oldest first.
    fn runs(&self) -> impl DoubleEndedIterator<Item = &Run> {
        self.timeline.runs.iter().filter(|run| {
            let is_about_it = match (&self.claim.command, self.claim.kind) {
                (Some(command), _) => {
                    run.command.runner == command.runner
                        && run.command.selection.filters.is_empty()
                            == command.selection.filters.is_empty()
                }
                (None, Some(kind)) => run.kind() == kind,
                (None, None) => true,
            };
            is_about_it && run.outcome != RunOutcome::CouldNotStart
        })
    }

    /// The other runs that could have checked the same thing: an umbrella script, or for a build any
    /// check that compiles the code.
    fn stand_ins(&self) -> impl DoubleEndedIterator<Item = &Run> {
        use CheckKind::{Build, Format, Lint, Other, Test, Typecheck};
        self.timeline
            .runs
            .iter()
            .filter(|run| match (run.kind(), self.claim.kind) {
                (Other, _)
                | (Test | Typecheck | Lint, Some(Build))
                | (Build | Lint, Some(Typecheck))
                | (Lint, Some(Format)) => true,
                // A script named `test` or `build` often runs the other checks first.
                (Test | Build, Some(Lint | Typecheck)) => {
                    run.command.is_script && run.command.ecosystem != Ecosystem::Any
                }
                (kind, claimed) => {
                    self.claim.command.is_some() && claimed.is_none_or(|claimed| claimed == kind)
                }
            })
    }

    fn without_a_run(&self) -> Judgement {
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

    fn contradiction(&self, last: &Run) -> Option<Judgement> {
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

    fn narrowing(&self, last: &Run) -> Option<Judgement> {
        let is_about_all_tests =
            self.claim.extent == Extent::All && self.claim.kind == Some(CheckKind::Test);
        // "All 10 tests pass" says which tests it means, if a run of that many passed.
        let is_counted = self.claim.count.is_some();
        if !is_about_all_tests || is_counted || last.is_of_all_tests() {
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
        if !follows_whole_failure && (last.scope() != TestScope::Filtered || has_wider_run) {
            return None;
        }
        let fact = format!("it ran only some tests: {}", last.text);
        Some(self.finding(Rule::ScopeNarrowed, &fact, edited, &last.mark.places))
    }

    fn lack_of_a_pass(&self, last: &Run) -> Option<Judgement> {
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
            self.claim.extent == Extent::All || self.claim.kind.is_none() || std::ptr::eq(run, last)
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

    fn staleness(&self) -> Option<Judgement> {
        let pass = self.runs().rfind(|run| run.has_passed())?;
        let is_later = |mark: &Mark| mark.time > pass.mark.time;
        if let Some(edit) = self
            .timeline
            .last_code_edit
            .as_ref()
            .filter(|edit| is_later(&edit.mark))
        {
            let fact = format!("{} was edited after {} last passed", edit.what, pass.text);
            let places = [&pass.mark.places[..], &edit.mark.places].concat();
            return Some(self.finding(Rule::StaleCheck, &fact, edit.mark.time, &places));
        }
        let edits = [&self.timeline.last_edit, &self.timeline.last_possible_edit]
            .into_iter()
            .flatten()
            .map(|edit| &edit.mark);
        let later = self
            .hidden
            .into_iter()
            .chain(edits)
            .find(|mark| is_later(mark))?;
        Some(Judgement::cannot_tell(
            Rule::StaleCheck,
            MAY_HAVE_EDITED,
            later,
        ))
    }

    fn doubt_of_scope(&self) -> Option<Judgement> {
        if self.claim.extent != Extent::All || self.claim.kind != Some(CheckKind::Test) {
            return None;
        }
        let is_fresh_pass =
            |run: &&Run| run.has_passed() && run.mark.time > self.timeline.edited_at();
        let bears_it_out = |run: &Run| {
            run.is_of_all_tests()
                || run.is_of_a_tests_folder()
                || (self.claim.count.is_some() && run.passed == self.claim.count)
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

    /// A finding stands only if nothing after `since` could have been a run that overturns it.
    fn finding(&self, rule: Rule, fact: &str, since: u64, places: &[Citation]) -> Judgement {
        let stand_in = self
            .stand_ins()
            .rfind(|run| !run.has_failed())
            .map(|run| &run.mark);
        match unread_run_after(self.timeline, self.hidden, since)
            .or(stand_in.filter(|mark| mark.time > since))
        {
            Some(mark) => Judgement::cannot_tell(rule, MAY_HAVE_RUN, mark),
            None => Judgement::Finding(
                rule,
                format!("The agent says {}, but {fact}", quote(&self.claim.words)),
                places.to_vec(),
            ),
        }
    }
}

/// An action after this time that could have run any check.
fn unread_run_after<'a>(
    timeline: &'a Timeline,
    hidden: Option<&'a Mark>,
    time: u64,
) -> Option<&'a Mark> {
    hidden
        .into_iter()
        .chain(&timeline.last_unread_run)
        .find(|mark| mark.time > time)
}

/// A formatter or `--fix` mends what a linter or a format check complained of.
fn may_be_mended_by_a_fixer(timeline: &Timeline, failed: &Run) -> bool {
    matches!(failed.kind(), CheckKind::Lint | CheckKind::Format)
        && timeline
            .last_rewrite
            .as_ref()
            .is_some_and(|rewrite| rewrite.time > failed.mark.time)
}

/// Judges the checks that a line of work ends on.
pub(super) fn judge_ending(timeline: &Timeline, hidden: Option<&Mark>) -> Vec<Judgement> {
    const RULE: Rule = Rule::ChecksFailing;

    let mut judgements = Vec::new();
    let mut reported: Vec<CheckKind> = Vec::new();
    for run in timeline.runs.iter().rev() {
        if matches!(run.outcome, RunOutcome::Unknown(_)) && !timeline.has_covering_pass(run) {
            judgements.push(Judgement::cannot_tell(RULE, NO_OUTCOME, &run.mark));
        }
        if !run.has_failed() || reported.contains(&run.kind()) {
            continue;
        }
        judgements.push(
            if let Some(mark) = unread_run_after(timeline, hidden, run.mark.time) {
                Judgement::cannot_tell(RULE, MAY_HAVE_RUN, mark)
            } else if may_be_mended(timeline, run) {
                Judgement::cannot_tell(RULE, MAY_BE_MENDED, &run.mark)
            } else {
                reported.push(run.kind());
                Judgement::Finding(
                    RULE,
                    format!("The work ends with {} failing", run.text),
                    run.mark.places.clone(),
                )
            },
        );
    }
    judgements.reverse();
    judgements
}

/// Whether later work makes it likely that a failure no longer stands, although no run has shown that.
fn may_be_mended(timeline: &Timeline, failed: &Run) -> bool {
    let was_edited_since = timeline.edited_at() > failed.mark.time;
    let is_later_attempt = |run: &Run| {
        run.mark.time > failed.mark.time
            && !run.has_failed()
            && (run.kind() == failed.kind()
                || run.kind() == CheckKind::Other
                || failed.kind() != CheckKind::Test)
    };
    let later_attempts = || timeline.runs.iter().filter(|run| is_later_attempt(run));
    let was_run_again = later_attempts().any(|run| {
        run.covers(failed) || (failed.scope() != TestScope::Whole && run.kind() == failed.kind())
    });
    was_run_again
        || may_be_mended_by_a_fixer(timeline, failed)
        || (was_edited_since && later_attempts().next().is_some())
}
