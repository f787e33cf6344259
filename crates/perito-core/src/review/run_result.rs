//! Whether a check passed, from its status and from what it printed.

use super::old_runners::{CheckCommand, CheckKind};
use crate::encoding::js_regex::pattern;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RunOutcome {
    Passed,
    Failed,
    /// One of several checks in a command line failed, and the record does not say which.
    OneFailed,
    /// It ended well, but found no test or skipped them all.
    RanNothing,
    Unknown,
}

/// How a whole command line ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Exit {
    Zero,
    /// The tool call did not fail, which is all that older producers mean by `passed`.
    NoError,
    Failure,
    /// The producer says that no test ran.
    Empty,
    #[default]
    Unknown,
}

/// What the record says of one run of a command line.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct RunResult {
    pub exit: Exit,
    pub printed: Option<RunnerSummary>,
}

/// What test runners' summaries say.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RunnerSummary {
    Passes,
    Failure,
    NoTest,
}

/// What test runners' summaries in this output say. Any failure outweighs any pass, and any pass an empty run.
pub(crate) fn printed_summary(output: &str) -> Option<RunnerSummary> {
    // A test's name, as in "locks after 3 failed logins", is no summary.
    let failure = pattern!(
        r"(?m)\b[1-9]\d* (?:(?:failed|failing)(?:$|[^ a-z]| [^a-z]| (?:in|of|out|and|with|tests?|specs?)\b)|targets? failed|errors? in \d)|^ *(?:Errors +[1-9]\d* errors?|[1-9]\d* fail)\r?$|^ERROR: Coverage failure|^test result: FAILED|^(?:--- )?FAIL\b|^FAILED \(|^(?:#|\xe2\x84\xb9) fail [1-9]|Tests run: .*(?:Failures|Errors): [1-9]|^(?:\[\w+\] )?BUILD FAIL|examples?, [1-9]\d* failure"
    );
    let success = pattern!(
        r"(?m)\b[1-9]\d* (?:passed|passing)\b|^ *[1-9]\d* pass\r?$|^ok[ \t]+\S+[ \t]+(?:[\d.]+s|\(cached\))(?:\r?$|[ \t]+coverage)|^(?:#|\xe2\x84\xb9) pass [1-9]|Tests run: [1-9]|[1-9]\d* examples?, 0 failures"
    );
    // Runners print these after running nothing, too.
    let no_complaint = pattern!(r"(?m)^(?:OK|PASS)\r?$|^OK \(|^(?:\[\w+\] )?BUILD SUCCESS");
    let nothing = pattern!(
        r"(?m)\b0 (?:passed|passing|examples)\b|\bno tests ran\b|^No tests? (?:files )?found|^Ran 0 tests|\d (?:skipped|deselected)(?:, \d+ \w+)*(?: in \d|, \d+ total)|^(?:#|\xe2\x84\xb9) pass 0|\[no test(?: files|s to run)\]|Tests run: 0|Tests are skipped"
    );
    let summaries = [
        (failure, RunnerSummary::Failure),
        (success, RunnerSummary::Passes),
        (nothing, RunnerSummary::NoTest),
        (no_complaint, RunnerSummary::Passes),
    ];
    summaries
        .into_iter()
        .find_map(|(summary, printed)| summary.is_in(output).then_some(printed))
}

impl RunResult {
    /// Keeps only what admits a failure, for a record that cannot prove anything else.
    pub fn only_failures(self) -> Self {
        let exit = Some(self.exit)
            .filter(|exit| *exit == Exit::Failure)
            .unwrap_or_default();
        Self {
            exit,
            printed: self
                .printed
                .filter(|printed| *printed == RunnerSummary::Failure),
        }
    }

    /// The outcome of one of the `checks` in a command line, of which `tests` are test runs.
    pub(super) fn outcome_of(
        self,
        check: &CheckCommand,
        checks: usize,
        tests: usize,
    ) -> RunOutcome {
        let printed = self.printed.filter(|_| check.kind == CheckKind::Test);
        let failed = |among| {
            if among == 1 {
                RunOutcome::Failed
            } else {
                RunOutcome::OneFailed
            }
        };
        match (self.exit, printed) {
            (Exit::Empty, _) => RunOutcome::RanNothing,
            // After a pipe, it may be only the last of several summaries.
            (Exit::Zero | Exit::NoError, Some(RunnerSummary::NoTest)) if check.success_shows => {
                RunOutcome::RanNothing
            }
            (Exit::Zero, _) if check.success_shows => RunOutcome::Passed,
            (_, Some(RunnerSummary::Failure)) => failed(tests),
            // A runner can print only passes and still fail, as for too little coverage.
            (Exit::Failure, Some(_)) if check.failure_shows => failed(tests),
            (Exit::Failure, None)
                if check.failure_shows && self.printed != Some(RunnerSummary::Failure) =>
            {
                failed(checks)
            }
            (Exit::NoError, _) if check.success_shows => RunOutcome::Passed,
            (_, Some(RunnerSummary::Passes)) if tests == 1 && check.summaries_show => {
                RunOutcome::Passed
            }
            _ => RunOutcome::Unknown,
        }
    }
}
