//! What the receiver asks of the work, beyond its being intact.

use std::str::FromStr;

use perito_encoding::text::plural;
use perito_evidence::crypto::timestamp::TimestampStatus;
use perito_evidence::formats::testigo::head::Head;
use perito_review::{Condition, NotMet};
use serde::{Deserialize, Serialize};

use crate::report::{Format, Outcome, Report, Severity, UnmetCode};
use crate::work::summary::RequirementResults;

/// The receiver's conditions. A condition is not met if the evidence cannot show whether it is.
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
#[non_exhaustive]
pub enum Requirement {
    /// A verified timestamp.
    Timestamp,
    /// Every claim is backed by the evidence, and there is at least one.
    Proven,
    /// The last run of each check passed, and there is at least one.
    Checks,
    /// An unfiltered test run passed, no code changed after it, and no test run is left failing.
    Tested,
    /// A human allowed every recorded action, and there is at least one.
    Approvals,
    /// No stub or redaction is left undisclosed.
    Complete,
    /// The run's packets of one signer and project join into one chain, with no gap.
    Continuous,
    /// The evidence is of this format.
    Format(Format),
}

impl Requirement {
    /// Those that take no value.
    pub const PLAIN: [Self; 7] = [
        Self::Timestamp,
        Self::Proven,
        Self::Checks,
        Self::Tested,
        Self::Approvals,
        Self::Complete,
        Self::Continuous,
    ];

    /// Its name in flags.
    pub fn name(self) -> &'static str {
        self.code().into()
    }

    /// Its code in a report, when it is not met.
    pub fn code(self) -> UnmetCode {
        match self {
            Self::Timestamp => UnmetCode::Timestamp,
            Self::Proven => UnmetCode::Proven,
            Self::Checks => UnmetCode::Checks,
            Self::Tested => UnmetCode::Tested,
            Self::Approvals => UnmetCode::Approvals,
            Self::Complete => UnmetCode::Complete,
            Self::Continuous => UnmetCode::Continuous,
            Self::Format(_) => UnmetCode::Format,
        }
    }

    /// What it asks for, in words.
    pub fn description(self) -> String {
        match self {
            Self::Timestamp => "A verified timestamp".into(),
            Self::Proven => "Every claim is proven".into(),
            Self::Checks => "The last run of each check passed".into(),
            Self::Tested => "All tests passed on the final code".into(),
            Self::Approvals => "A human allowed every action".into(),
            Self::Complete => "Nothing is withheld".into(),
            Self::Continuous => "Packets join with no gap".into(),
            Self::Format(format) => format!("It is {}", format.with_article()),
        }
    }

    fn judge(self, report: &Report, requirements: &RequirementResults) -> Condition {
        match self {
            Self::Timestamp if report.timestamp.status == TimestampStatus::Verified => Ok(()),
            Self::Timestamp => Err(NotMet::NoVerifiedTimestamp(
                report.timestamp.message.clone(),
            )),
            Self::Proven => requirements.proven.clone(),
            Self::Checks => requirements.checks.clone(),
            Self::Tested => requirements.tested.clone(),
            Self::Approvals => requirements.approvals.clone(),
            Self::Complete => requirements.complete.clone(),
            Self::Continuous if report.reviewed => Err(NotMet::NotRecorded("signed packets")),
            Self::Continuous => requirements.continuous.clone(),
            Self::Format(format) if report.format == Some(format) => Ok(()),
            Self::Format(format) => Err(NotMet::OtherFormat(format.title())),
        }
    }
}

/// A text that names no [`Requirement`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected one of: {}, format=NAME", Requirement::PLAIN.map(Requirement::name).join(", "))]
pub struct UnknownRequirement;

impl FromStr for Requirement {
    type Err = UnknownRequirement;

    fn from_str(text: &str) -> Result<Self, UnknownRequirement> {
        if let Some(format) = text.strip_prefix("format=") {
            return format
                .parse()
                .map(Self::Format)
                .map_err(|_| UnknownRequirement);
        }
        Self::PLAIN
            .into_iter()
            .find(|requirement| requirement.name() == text)
            .ok_or(UnknownRequirement)
    }
}

impl Policy {
    /// The conditions, as the flags that would set them.
    pub fn flags(&self) -> Vec<String> {
        let mut flags = Vec::new();
        for requirement in &self.require {
            flags.push(match requirement {
                Requirement::Format(format) => format!("--require format={format}"),
                plain => format!("--require {}", plain.name()),
            });
        }
        flags.extend(self.fail_on.map(|floor| format!("--fail-on {floor}")));
        flags.extend(
            self.head
                .map(|head| format!("--head {}:{}", head.seq, head.hash)),
        );
        flags
    }

    /// Adds each condition that the work does not meet to the report's gate.
    pub(crate) fn apply(&self, report: &mut Report, requirements: &RequirementResults) {
        report.gate.conditions = self.flags();
        if let Some(outcome) = report.outcome
            && outcome != Outcome::Pass
        {
            report.add_unmet(
                UnmetCode::Outcome,
                format!("The evidence's own verdict on the work is {outcome}."),
            );
        }
        for requirement in &self.require {
            if let Err(reason) = requirement.judge(report, requirements) {
                report.add_unmet(requirement.code(), reason.to_string());
            }
        }
        if let Some(floor) = self.fail_on {
            let count = report
                .open_findings()
                .filter(|finding| finding.severity >= floor)
                .count();
            if count > 0 {
                report.add_unmet(
                    UnmetCode::FailOn,
                    format!("{} of severity {floor} or above. Mend what each one names, and record the work again.", plural(count, "finding")),
                );
            }
        }
    }
}
