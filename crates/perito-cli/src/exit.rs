//! Exit codes, and the one mapping from a result to its code.

use std::process::ExitCode;

use perito_core::{Report, Verdict};

pub const EXIT_CODES: &str = "\
Exit codes (where several apply, the first of 2, 1, 4, 3):
  0  verified: intact, and signed by a key that you named
  1  invalid, untrusted or unchecked
  2  wrong usage, an unreadable path, or nothing to check
  3  unconfirmed: intact, but you named no signer
  4  intact, but the work does not pass";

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
    /// The code for the evidence and its work together.
    pub fn of(report: &Report, allow_unconfirmed: bool) -> Self {
        let of_verdict = if report.has_damaged_lines() {
            Self::Refused
        } else if report.reviewed {
            Self::Success
        } else {
            Self::of_verdict(report.verdict, allow_unconfirmed)
        };
        if report.gate.met {
            of_verdict
        } else {
            of_verdict.max(Self::WorkFails)
        }
    }

    /// The code for the evidence alone.
    pub fn of_verdict(verdict: Verdict, allow_unconfirmed: bool) -> Self {
        match verdict {
            Verdict::Verified => Self::Success,
            Verdict::Unconfirmed if allow_unconfirmed => Self::Success,
            Verdict::Unconfirmed => Self::Unconfirmed,
            Verdict::Untrusted | Verdict::Invalid | Verdict::Unchecked => Self::Refused,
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
