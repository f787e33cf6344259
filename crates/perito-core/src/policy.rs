//! What the receiver asks of the work, beyond its being intact.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::digest::Digest;
use crate::report::{Format, Outcome, Report, Severity};
use crate::text::plural;
use crate::timestamp::TimestampStatus;
use crate::work::Assurances;

/// The receiver's conditions. What the evidence cannot answer is not met.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Policy {
    /// Each must be met.
    pub require: Vec<Requirement>,
    /// No finding may be this severe, or more.
    pub fail_on: Option<Severity>,
    /// An event that the evidence must hold.
    pub head: Option<Head>,
}

/// One thing that a receiver can require.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Requirement {
    /// A verified timestamp.
    Timestamp,
    /// Every claim is backed by the evidence, and there is at least one.
    Proven,
    /// The last run of each check passed, and there is at least one.
    Checks,
    /// A human allowed every recorded action, and there is at least one.
    Approvals,
    /// No stub or redaction is left undisclosed.
    Complete,
    /// The evidence is of this format.
    Format(Format),
}

impl Requirement {
    /// Those that take no value.
    pub const PLAIN: [Self; 5] = [
        Self::Timestamp,
        Self::Proven,
        Self::Checks,
        Self::Approvals,
        Self::Complete,
    ];

    /// Its name in flags, and its code in the report.
    pub fn code(self) -> &'static str {
        match self {
            Self::Timestamp => "timestamp",
            Self::Proven => "proven",
            Self::Checks => "checks",
            Self::Approvals => "approvals",
            Self::Complete => "complete",
            Self::Format(_) => "format",
        }
    }

    /// What it asks for, in words.
    pub fn description(self) -> String {
        match self {
            Self::Timestamp => "A verified timestamp".into(),
            Self::Proven => "Every claim is proven".into(),
            Self::Checks => "The last run of each check passed".into(),
            Self::Approvals => "A human allowed every action".into(),
            Self::Complete => "Nothing is withheld".into(),
            Self::Format(format) => format!("It is a {}", format.title()),
        }
    }

    fn judge(self, report: &Report, assurances: &Assurances) -> Result<(), String> {
        match self {
            Self::Timestamp if report.timestamp.status == TimestampStatus::Verified => Ok(()),
            Self::Timestamp => Err(report.timestamp.message.clone()),
            Self::Proven => assurances.proven.clone(),
            Self::Checks => assurances.checks.clone(),
            Self::Approvals => assurances.approvals.clone(),
            Self::Complete => assurances.complete.clone(),
            Self::Format(format) if report.format == Some(format) => Ok(()),
            Self::Format(format) => Err(format!("This is not a {}.", format.title())),
        }
    }
}

impl FromStr for Requirement {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if let Some(format) = text.strip_prefix("format=") {
            return format.parse().map(Self::Format);
        }
        let found = Self::PLAIN
            .into_iter()
            .find(|requirement| requirement.code() == text);
        found.ok_or_else(|| {
            format!(
                "expected one of: {}, format=NAME",
                Self::PLAIN.map(Self::code).join(", ")
            )
        })
    }
}

/// An event of a Testigo chain, named by its number and hash.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Head {
    /// Its number.
    pub seq: u64,
    /// Its hash.
    pub hash: Digest,
}

impl FromStr for Head {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let read = |(seq, hash): (&str, _)| {
            Some(Self {
                seq: seq.parse().ok()?,
                hash: Digest::parse_typed(hash)?,
            })
        };
        text.trim()
            .split_once(':')
            .and_then(read)
            .ok_or("expected SEQ:HASH, with all 64 hex digits of the hash")
    }
}

impl fmt::Display for Head {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.seq, self.hash)
    }
}

impl Policy {
    /// Closes the gate of an intact piece of evidence for each condition that it does not meet.
    pub(crate) fn apply(&self, report: &mut Report, assurances: &Assurances) {
        if let Some(outcome) = report.outcome.filter(|outcome| *outcome != Outcome::Pass) {
            report.add_unmet(
                "outcome",
                format!("The evidence's own verdict on the work is {outcome}."),
            );
        }
        for requirement in &self.require {
            if let Err(reason) = requirement.judge(report, assurances) {
                report.add_unmet(requirement.code(), reason);
            }
        }
        if let Some(floor) = self.fail_on {
            let count = report
                .findings
                .iter()
                .filter(|finding| finding.severity >= floor)
                .count();
            if count > 0 {
                report.add_unmet(
                    "fail-on",
                    format!("{} of severity {floor} or above.", plural(count, "finding")),
                );
            }
        }
    }
}
