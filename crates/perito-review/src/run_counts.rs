//! Counts the check runs, for the summary.

use perito_encoding::text::plural;

use crate::run_result::RunOutcome;
use crate::runs::Run;

#[derive(Default)]
pub(super) struct RunCounts {
    total: usize,
    failed: usize,
    without_result: usize,
    /// The last run's command and outcome.
    last: Option<(String, RunOutcome)>,
}

impl RunCounts {
    pub fn add(&mut self, run: &Run) {
        self.total += 1;
        self.failed += usize::from(run.has_failed());
        self.without_result += usize::from(matches!(run.outcome, RunOutcome::Unknown(_)));
        self.last = Some((run.text.clone(), run.outcome));
    }

    /// Takes back a run that was counted when it started in the background, and has now ended.
    pub fn remove_unfinished(&mut self) {
        self.total = self.total.saturating_sub(1);
        self.without_result = self.without_result.saturating_sub(1);
    }

    pub fn describe(&self) -> String {
        let Some((command, outcome)) = &self.last else {
            return String::new();
        };
        let ending: &str = outcome.in_words();
        let mut counts = format!("{}, {} failed", plural(self.total, "run"), self.failed);
        if self.without_result > 0 {
            counts += &format!(", {} with no result", self.without_result);
        }
        format!("{counts}; the last, {command}, {ending}")
    }
}
