//! One step of verification, and how it ended.

use std::fmt;

use perito_encoding::text::clip;
use perito_encoding::tone::Tone;
use serde::{Deserialize, Serialize};

use crate::check_code::CheckCode;

/// How one check ended.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Status {
    /// It ran and passed.
    Pass,
    /// It ran and failed.
    Fail,
    /// Something the receiver should know, which does not change validity.
    Warn,
    /// It did not run to its end.
    Skipped,
}

/// One check, or one comparison with something outside the evidence.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
pub struct Check {
    /// A stable name for scripts.
    pub code: CheckCode,
    /// How it ended.
    pub status: Status,
    /// What was found, with the values compared. It may quote evidence.
    pub message: String,
    /// The event at fault.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seq: Option<u64>,
    /// The member at fault, as in `/ledger/exitCode`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub member: Option<String>,
}

impl Check {
    pub fn new(code: CheckCode, status: Status, message: impl Into<String>) -> Self {
        Self {
            code,
            status,
            message: message.into(),
            seq: None,
            member: None,
        }
    }

    pub fn pass(code: CheckCode, message: impl Into<String>) -> Self {
        Self::new(code, Status::Pass, message)
    }

    pub fn fail(code: CheckCode, message: impl Into<String>) -> Self {
        Self::new(code, Status::Fail, message)
    }

    pub fn warn(code: CheckCode, message: impl Into<String>) -> Self {
        Self::new(code, Status::Warn, message)
    }

    /// A check that did not run. `claim` is what passing would have shown.
    pub(crate) fn skipped(code: CheckCode, claim: &str) -> Self {
        Self::new(code, Status::Skipped, format!("Not checked: {claim}"))
    }

    /// A failure that names the member at fault.
    pub(crate) fn fail_at(code: CheckCode, member: &str, problem: impl fmt::Display) -> Self {
        Self::fail(code, format!("The member {} {problem}", clip(member, 150))).at(member)
    }

    pub(crate) fn at(self, member: &str) -> Self {
        Self {
            member: Some(member.to_owned()),
            ..self
        }
    }
}

impl Status {
    /// How a check with this status should look.
    pub fn tone(self) -> Tone {
        match self {
            Self::Pass => Tone::Good,
            Self::Fail => Tone::Bad,
            Self::Warn => Tone::Caution,
            Self::Skipped => Tone::Neutral,
        }
    }
}
