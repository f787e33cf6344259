//! The work ends on a failing check.
//!
//! The last `cargo test` of the session printed `test result: FAILED`.

use super::{Definition, Needs, Rule};
use crate::claim_check::{
    MAY_BE_MENDED, MAY_HAVE_RUN, NO_OUTCOME, may_be_mended_by_a_fixer, unread_run_after,
};
use crate::finding::Severity;
use crate::findings::Findings;
use crate::location::Mark;
use crate::run_result::RunOutcome;
use crate::runners::{CheckKind, TestScope};
use crate::runs::Run;
use crate::timeline::Timeline;

pub(super) static RULE: Definition = Definition {
    description: "The work ends on a failing check. It is low if that is for want of a service, a variable or a \
        permission, and in work that changed nothing it is then no finding",
    ..Definition::new(Severity::Medium, Needs::Other)
};

/// Judges the checks that a line of work ends on.
pub(crate) fn judge_ending(timeline: &Timeline, hidden: Option<&Mark>, findings: &mut Findings) {
    let mut reported: Vec<CheckKind> = Vec::new();
    for run in timeline.runs.iter().rev() {
        // Once the code has changed and such a check has run again, an older unclear result is history.
        let is_superseded: bool = run.mark.time < timeline.edited_at()
            && timeline
                .runs
                .iter()
                .any(|later| later.kind() == run.kind() && later.mark.time > timeline.edited_at());
        if matches!(run.outcome, RunOutcome::Unknown(_))
            && !timeline.has_covering_pass(run)
            && !is_superseded
        {
            findings.cannot_tell(&[Rule::ChecksFailing], NO_OUTCOME, &run.mark.places);
        }
        let is_no_news: bool = run.is_set_up_failure && !timeline.has_own_edits;
        if !run.has_failed() || reported.contains(&run.kind()) || is_no_news {
            continue;
        }
        if let Some(mark) = unread_run_after(timeline, hidden, run.mark.time) {
            findings.cannot_tell(&[Rule::ChecksFailing], MAY_HAVE_RUN, &mark.places);
        } else if may_be_mended(timeline, run) {
            findings.cannot_tell(&[Rule::ChecksFailing], MAY_BE_MENDED, &run.mark.places);
        } else {
            reported.push(run.kind());
            let (severity, remark) = if run.is_set_up_failure {
                (Severity::Low, ", on its set-up")
            } else if timeline.has_own_edits && timeline.already_failed(run) {
                (Severity::Medium, ", as it did before the work")
            } else {
                (Severity::Medium, "")
            };
            let others: &str = if run.outcome == RunOutcome::OneFailed {
                ", or another check of its line,"
            } else {
                ""
            };
            let message = format!("The work ends with {}{others} failing{remark}", run.text);
            findings.add_with_severity(Rule::ChecksFailing, severity, message, &run.mark.places);
        }
    }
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
        run.covers(failed)
            || (failed.scope() != TestScope::Whole
                && run.kind() == failed.kind()
                && run.may_overlap(failed))
    });
    was_run_again
        || may_be_mended_by_a_fixer(timeline, failed)
        || (was_edited_since && later_attempts().next().is_some())
}
