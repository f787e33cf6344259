//! Adds up what one runner printed.

use perito_encoding::text::clip;

use super::check::{CheckKind, RunnerSummary, SummaryOutcome};
use crate::languages::Language;

/// A finding names only the first few tests that failed.
const MOST_FAILED_TESTS: usize = 20;
const LONGEST_TEST_NAME: usize = 200;

/// Whether the command suggests this runner. A line as plain as `FAIL` counts only if it does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Expected {
    No,
    /// The command is a script of the runner's kind.
    Perhaps,
    Certainly,
}

pub struct Tally {
    pub kind: CheckKind,
    pub expected: Expected,
    pub has_threshold: bool,
    has_failed: bool,
    /// Whether a line since the last summary suggests a failure.
    has_sign_of_failure: bool,
    has_passed: bool,
    is_incomplete: bool,
    has_empty_run: bool,
    passed: Option<u64>,
    failed: u64,
    failed_tests: Vec<String>,
}

impl Tally {
    pub fn new(kind: CheckKind, expected: Expected) -> Self {
        Self {
            kind,
            expected,
            has_threshold: false,
            has_failed: false,
            has_sign_of_failure: false,
            has_passed: false,
            is_incomplete: false,
            has_empty_run: false,
            passed: None,
            failed: 0,
            failed_tests: Vec::new(),
        }
    }

    pub(crate) fn is_certain(&self) -> bool {
        self.expected == Expected::Certainly
    }

    pub(crate) fn is_expected(&self) -> bool {
        self.expected != Expected::No
    }

    /// Takes in a failure that no later line undoes.
    pub(crate) fn fail(&mut self) {
        self.has_failed = true;
    }

    /// Takes in a line such as `FAILED tests/a.py::test_b`. A passing summary after it outranks it, since
    /// a test may have printed it.
    pub(crate) fn suspect(&mut self) {
        self.has_sign_of_failure = true;
    }

    pub(crate) fn is_suspected(&self) -> bool {
        self.has_sign_of_failure
    }

    pub(crate) fn suspect_test(&mut self, name: &str) {
        self.suspect();
        self.name_failed_test(name);
    }

    pub(crate) fn name_failed_test(&mut self, name: &str) {
        let name = clip(name.trim(), LONGEST_TEST_NAME);
        if self.failed_tests.len() < MOST_FAILED_TESTS
            && !self.failed_tests.iter().any(|known| *known == name)
        {
            self.failed_tests.push(name.into_owned());
        }
    }

    pub(crate) fn pass(&mut self) {
        self.has_passed = true;
        self.has_sign_of_failure = false;
        self.is_incomplete = false;
    }

    /// Takes in a pass that is not the whole summary. Jest's `Tests: 3 passed` is one without the line
    /// `Test Suites:`, where a file that failed to load would be counted.
    pub(crate) fn pass_in_part(&mut self) {
        self.is_incomplete = true;
    }

    pub(crate) fn ran_nothing(&mut self) {
        self.has_empty_run = true;
        self.is_incomplete = false;
    }

    pub(crate) fn count_passed(&mut self, passed: u64) {
        self.passed = Some(self.passed.unwrap_or_default().saturating_add(passed));
    }

    pub(crate) fn count_failed(&mut self, failed: u64) {
        self.failed = self.failed.saturating_add(failed);
    }

    /// Takes in a whole summary of a test run.
    pub(crate) fn tests(&mut self, passed: u64, failed: u64) {
        self.count_passed(passed);
        self.count_failed(failed);
        match (passed, failed) {
            (0, 0) => self.ran_nothing(),
            (_, 0) => self.pass(),
            _ => self.fail(),
        }
    }

    /// Takes in a linter's count of errors.
    pub(crate) fn errors(&mut self, errors: u64) {
        if errors == 0 {
            self.pass()
        } else {
            self.fail()
        }
    }

    /// Takes in a linter's counts. Warnings fail a run only where the command sets a limit.
    pub(crate) fn problems(&mut self, errors: u64, warnings: u64) {
        self.errors(errors);
        if warnings > 0 && self.has_threshold {
            self.pass_in_part();
        }
    }

    pub fn into_summary(
        mut self,
        language: &'static Language,
        runner: &'static str,
    ) -> Option<RunnerSummary> {
        let outcome = if self.has_failed || self.has_sign_of_failure {
            SummaryOutcome::Failed
        } else if self.is_incomplete {
            SummaryOutcome::PassedInPart
        } else if self.has_passed {
            SummaryOutcome::Passed
        } else if self.has_empty_run {
            SummaryOutcome::RanNothing
        } else {
            return None;
        };
        if outcome != SummaryOutcome::Failed {
            self.failed_tests.clear();
        }
        Some(RunnerSummary {
            kind: self.kind,
            language,
            runner,
            outcome,
            failed: self.failed,
            passed: self.passed,
            failed_tests: self.failed_tests,
        })
    }
}
