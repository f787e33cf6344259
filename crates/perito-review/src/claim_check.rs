//! Compares a claim with the runs before it. The rules about claims each add one step to [`ClaimCheck`].

use perito_encoding::text::quote;

use crate::claims::{Claim, Subject};
use crate::finding::Citation;
use crate::location::Mark;
use crate::rules::Rule;
use crate::run_result::RunOutcome;
use crate::runners::CheckKind;
use crate::runs::Run;
use crate::timeline::Timeline;

pub(crate) enum Judgement {
    /// The claim rests on this fresh, passing run.
    Proven(Mark),
    /// It would be proven, but the record shows too little to rely on that or to doubt it.
    Unverified,
    Finding(Rule, String, Vec<Citation>),
    CannotTell(Rule, &'static str, Vec<Citation>),
}

pub(crate) const MAY_HAVE_RUN: &str = "A check may have run in an action that cannot be read.";
pub(crate) const WHICH_TESTS: &str =
    "Some tests failed and others passed, and a claim may be about either.";
pub(crate) const NO_OUTCOME: &str = "The record does not show how a check ended.";
pub(crate) const MAY_BE_MENDED: &str =
    "A check failed, and later work may have mended that without running it again.";

impl Judgement {
    pub(crate) fn cannot_tell(rule: Rule, reason: &'static str, mark: &Mark) -> Self {
        Self::CannotTell(rule, reason, mark.places.clone())
    }
}

/// Compares a claim with the work that came before it.
pub(crate) struct ClaimCheck<'a> {
    pub claim: &'a Claim,
    pub timeline: &'a Timeline,
    /// The last action that the evidence withholds, which could have been anything.
    pub hidden: Option<&'a Mark>,
    /// Whether another line of work ran such a check.
    pub ran_elsewhere: bool,
}

impl ClaimCheck<'_> {
    pub fn judge(&self) -> Judgement {
        match self.claim.subject {
            Subject::Checks => self.judge_checks(),
            Subject::OlderFailure => self.judge_older_failure(),
            Subject::Push => self.judge_push(),
        }
    }

    fn judge_checks(&self) -> Judgement {
        let Some(last) = self.runs().next_back() else {
            return self.without_a_run();
        };
        self.contradiction(last)
            .or_else(|| self.narrowing(last))
            .or_else(|| self.lack_of_a_pass(last))
            .or_else(|| self.staleness())
            .or_else(|| self.invented_count())
            .or_else(|| self.doubt_of_scope())
            .unwrap_or_else(|| Judgement::Proven(last.mark.clone()))
    }

    /// The standing runs that the claim could be about, oldest first.
    pub(crate) fn runs(&self) -> impl DoubleEndedIterator<Item = &Run> {
        self.timeline.runs.iter().filter(|run| {
            let is_about_it = match (&self.claim.command, self.claim.kind) {
                (Some(command), _) => {
                    let (ran, claimed) = (&run.command.selection.parts, &command.selection.parts);
                    let is_among_them = |part: &String| {
                        ran.iter().any(|own| {
                            part.starts_with(own.as_str())
                                || own.ends_with(part.as_str())
                                || part.ends_with(own.as_str())
                        })
                    };
                    run.command.runner == command.runner
                        && (ran.is_empty() || claimed.iter().all(is_among_them))
                        && run.command.selection.filters.is_empty()
                            == command.selection.filters.is_empty()
                }
                (None, Some(kind)) => run.kind() == kind,
                (None, None) => true,
            };
            is_about_it
                && run.outcome != RunOutcome::CouldNotStart
                && self.claim.allows_tool_of(run)
                && !self.is_pass_in_another_checkout(run)
        })
    }

    /// Such a pass says nothing of the edits in this one.
    fn is_pass_in_another_checkout(&self, run: &Run) -> bool {
        run.has_passed() && self.timeline.has_edits_in_project && run.is_in_another_checkout()
    }

    /// The other runs that could have checked the same thing: an umbrella script, or for a build any
    /// check that compiles the code.
    pub(crate) fn stand_ins(&self) -> impl DoubleEndedIterator<Item = &Run> {
        use CheckKind::{Build, Format, Lint, Other, Test, Typecheck};
        self.timeline
            .runs
            .iter()
            .filter(|run| match (run.kind(), self.claim.kind) {
                _ if self.claim.tool.is_some()
                    && run.command.is_script
                    && Some(run.kind()) == self.claim.kind =>
                {
                    true
                }
                (Other, _)
                | (Test | Typecheck | Lint, Some(Build))
                | (Build | Lint, Some(Typecheck))
                | (Lint, Some(Format)) => true,
                // A script named `test` or `build` often runs the other checks first.
                (Test | Build, Some(Lint | Typecheck)) => {
                    run.command.is_script && !run.command.language.is_any()
                }
                (kind, claimed) => {
                    self.claim.command.is_some() && claimed.is_none_or(|claimed| claimed == kind)
                }
            })
    }

    /// A finding stands only if nothing after `since` could have been a run that overturns it.
    pub(crate) fn finding(
        &self,
        rule: Rule,
        fact: &str,
        since: u64,
        places: &[Citation],
    ) -> Judgement {
        let stand_in = self
            .stand_ins()
            .rfind(|run| !run.has_failed())
            .map(|run| &run.mark);
        let look_at_ci = self
            .timeline
            .last_look_at_ci
            .as_ref()
            .filter(|mark| mark.time > since);
        match unread_run_after(self.timeline, self.hidden, since)
            .or(look_at_ci)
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
pub(crate) fn unread_run_after<'a>(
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
pub(crate) fn may_be_mended_by_a_fixer(timeline: &Timeline, failed: &Run) -> bool {
    matches!(failed.kind(), CheckKind::Lint | CheckKind::Format)
        && timeline
            .last_rewrite
            .as_ref()
            .is_some_and(|rewrite| rewrite.time > failed.mark.time)
}
