//! Whether a check passed, from its status and from what it printed.

use super::runners::{CheckCommand, CheckKind};
use crate::pattern::pattern;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RunOutcome {
    Passed,
    Failed,
    /// One of several checks in a command line failed, and the record does not say which.
    OneFailed,
    Unknown,
}

/// How a whole command line ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Exit {
    Zero,
    /// The tool call did not fail, which is all that older producers mean by `passed`.
    NoError,
    Failure,
    #[default]
    Unknown,
}

/// What the record says of one run of a command line.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Signals {
    pub exit: Exit,
    /// Whether a test runner's summary in the output says that all passed.
    pub printed: Option<bool>,
}

/// What test runners' summaries in this output say. Any failure outweighs any pass.
pub(crate) fn printed_summary(output: &str) -> Option<bool> {
    let failure = pattern!(
        r"(?m)\b[1-9]\d* (?:failed|failing|targets? failed|errors? in \d)|^test result: FAILED|^(?:--- )?FAIL\b|^FAILED \(|^(?:#|\xe2\x84\xb9) fail [1-9]|Tests run: .*(?:Failures|Errors): [1-9]|^(?:\[\w+\] )?BUILD FAIL|examples?, [1-9]\d* failure"
    );
    let success = pattern!(
        r"(?m)\b[1-9]\d* (?:passed|passing)\b|^ok[ \t]+\S+[ \t]+(?:\d|\(cached\))|^(?:OK|PASS)\r?$|^OK \(|^(?:#|\xe2\x84\xb9) pass [1-9]|^(?:\[\w+\] )?BUILD SUCCESS|[1-9]\d* examples?, 0 failures"
    );
    if failure.is_in(output) { Some(false) } else { success.is_in(output).then_some(true) }
}

impl Signals {
    /// The outcome of one of the `checks` in a command line, of which `tests` are test runs.
    pub(super) fn outcome_of(self, check: &CheckCommand, checks: usize, tests: usize) -> RunOutcome {
        let printed = self.printed.filter(|_| check.kind == CheckKind::Test);
        let failed = |among| if among == 1 { RunOutcome::Failed } else { RunOutcome::OneFailed };
        match (self.exit, printed) {
            (Exit::Zero, _) if check.success_shows => RunOutcome::Passed,
            (_, Some(false)) => failed(tests),
            // A runner can print only passes and still fail, as for too little coverage.
            (Exit::Failure, Some(true)) if check.failure_shows => failed(tests),
            (Exit::Failure, None) if check.failure_shows && self.printed != Some(false) => failed(checks),
            (Exit::NoError, _) if check.success_shows => RunOutcome::Passed,
            (_, Some(true)) if tests == 1 => RunOutcome::Passed,
            _ => RunOutcome::Unknown,
        }
    }
}
