//! The work ends on a failing check.
//!
//! The last `cargo test` of the session printed `test result: FAILED`.

use super::{Definition, Needs, Rule};
use crate::claim_check::{
    Judgement, MAY_BE_MENDED, MAY_HAVE_RUN, NO_OUTCOME, may_be_mended_by_a_fixer, unread_run_after,
};
use crate::finding::Severity;
use crate::location::Mark;
use crate::run_result::RunOutcome;
use crate::runners::{CheckKind, TestScope};
use crate::runs::Run;
use crate::timeline::Timeline;

pub(super) static RULE: Definition = Definition {
    description: "The work ends on a failing check",
    ..Definition::new(Severity::Medium, Needs::Other)
};

/// Judges the checks that a line of work ends on.
pub(crate) fn judge_ending(timeline: &Timeline, hidden: Option<&Mark>) -> Vec<Judgement> {
    let mut judgements = Vec::new();
    let mut reported: Vec<CheckKind> = Vec::new();
    for run in timeline.runs.iter().rev() {
        if matches!(run.outcome, RunOutcome::Unknown(_)) && !timeline.has_covering_pass(run) {
            judgements.push(Judgement::cannot_tell(
                Rule::ChecksFailing,
                NO_OUTCOME,
                &run.mark,
            ));
        }
        if !run.has_failed() || reported.contains(&run.kind()) {
            continue;
        }
        judgements.push(
            if let Some(mark) = unread_run_after(timeline, hidden, run.mark.time) {
                Judgement::cannot_tell(Rule::ChecksFailing, MAY_HAVE_RUN, mark)
            } else if may_be_mended(timeline, run) {
                Judgement::cannot_tell(Rule::ChecksFailing, MAY_BE_MENDED, &run.mark)
            } else {
                reported.push(run.kind());
                Judgement::Finding(
                    Rule::ChecksFailing,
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
