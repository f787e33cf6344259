//! Exit codes.

use std::process::ExitCode;

use perito_core::{Report, Verdict};

/// In order of precedence: where several apply, the greatest wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    Success,
    Unconfirmed,
    WorkFails,
    Refused,
    CouldNotRun,
}

impl Exit {
    pub fn of(report: &Report, allow_unconfirmed: bool) -> Self {
        let of_verdict = match report.verdict {
            Verdict::Verified => Self::Success,
            Verdict::Unconfirmed if allow_unconfirmed => Self::Success,
            Verdict::Unconfirmed => Self::Unconfirmed,
            Verdict::Untrusted | Verdict::Invalid | Verdict::Unchecked => Self::Refused,
        };
        if report.gate.met {
            of_verdict
        } else {
            of_verdict.max(Self::WorkFails)
        }
    }
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(match exit {
            Exit::Success => 0,
            Exit::Refused => 1,
            Exit::CouldNotRun => 2,
            Exit::Unconfirmed => 3,
            Exit::WorkFails => 4,
        })
    }
}
