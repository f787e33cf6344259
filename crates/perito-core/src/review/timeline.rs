//! One line of work: its latest check runs and edits.

use std::collections::BTreeMap;

use super::old_runners::{CheckCommand, CheckKind, Ecosystem};
use super::run_result::RunOutcome;
use super::selection::TestScope;
use crate::report::Citation;

#[derive(Clone)]
pub(super) struct Mark {
    pub time: u64,
    pub places: Vec<Citation>,
}

#[derive(Clone)]
pub(super) struct Run {
    pub mark: Mark,
    /// Already quoted for a message.
    pub command: String,
    /// Where it ran; empty for the project's own folder.
    pub directory: String,
    pub outcome: RunOutcome,
    pub reach: TestScope,
}

#[derive(Default)]
pub(super) struct Timeline {
    /// A later run replaces an earlier one of its kind in the same ecosystem.
    pub latest: BTreeMap<(CheckKind, Ecosystem), Run>,
    /// When a run that may have held all tests last passed.
    pub last_full_pass: u64,
    /// The last run of tests that left none out.
    pub last_whole_run: Option<Run>,
    /// The turn of the last run of any check.
    pub turn_of_last_run: Option<usize>,
    /// A failed run of tests that a run in another folder has replaced.
    pub failure_elsewhere: Option<Run>,
    /// When any run of tests last passed.
    pub last_test_pass: u64,
    /// The folder in which the last prompt was given.
    pub project: String,
    /// Where the last `cd` that stood alone went. Only a shell that keeps its folder is given one.
    pub entered: String,
    pub last_edit: Option<Mark>,
    pub last_possible_edit: Option<Mark>,
    pub last_script: Option<Mark>,
}

impl Timeline {
    /// Where a check runs; empty for the project's own folder.
    pub fn directory_of(&self, check: &CheckCommand) -> String {
        let entered = if check.directory.is_empty() {
            &self.entered
        } else {
            &check.directory
        };
        let within_project = |path: &str| {
            let relative = path
                .strip_prefix(&self.project)
                .filter(|rest| rest.is_empty() || rest.starts_with('/'));
            let parts = relative
                .unwrap_or(path)
                .split('/')
                .filter(|part| !matches!(*part, "" | "." | ".."));
            parts.map(|part| format!("{part}/")).collect::<String>()
        };
        within_project(entered) + &within_project(&check.selection.directory)
    }

    pub fn record(&mut self, check: &CheckCommand, run: Run) {
        if check.kind == CheckKind::Test && run.outcome == RunOutcome::Passed {
            self.last_test_pass = run.mark.time;
        }
        if check.kind == CheckKind::Test && run.reach != TestScope::Filtered {
            self.last_full_pass = if run.outcome == RunOutcome::Passed {
                run.mark.time
            } else {
                0
            };
            if run.reach == TestScope::Whole {
                self.last_whole_run = Some(run.clone());
            }
        }
        let stands_in_for =
            |other: Ecosystem| check.ecosystem == Ecosystem::Any || other == Ecosystem::Any;
        self.latest
            .retain(|(kind, ecosystem), _| *kind != check.kind || !stands_in_for(*ecosystem));
        let is_elsewhere =
            |other: &Run| !run.directory.is_empty() && other.directory != run.directory;
        let replaced = self
            .latest
            .insert((check.kind, check.ecosystem), run.clone());
        if check.kind == CheckKind::Test {
            // Without the project's folder, a run in the same place can look like one elsewhere.
            let failed = replaced
                .filter(|old| old.outcome == RunOutcome::Failed && !old.directory.is_empty());
            self.failure_elsewhere = failed
                .or(self.failure_elsewhere.take())
                .filter(is_elsewhere);
        }
    }

    /// An action after this time that could have run any check.
    pub fn unreadable_after<'a>(&'a self, time: u64, hidden: Option<&'a Mark>) -> Option<&'a Mark> {
        hidden
            .into_iter()
            .chain(&self.last_script)
            .find(|mark| mark.time > time)
    }
}
