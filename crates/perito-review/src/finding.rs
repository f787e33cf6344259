//! Findings: what Perito's rules notice in the recorded work. They are separate from whether the
//! evidence is intact, and from the sender's own verdict.

use std::fmt;

use perito_encoding::tone::Tone;
use serde::{Deserialize, Serialize};

use crate::rules::Rule;

/// How much a finding matters, from least to most.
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
pub enum Severity {
    /// Worth knowing.
    Low,
    /// Worth a question.
    Medium,
    /// Needs an explanation.
    High,
    /// Words and evidence disagree.
    Critical,
}

impl Severity {
    /// Its name in flags and in JSON.
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// How many places a finding cites. The first few are enough to find the rest.
pub const MOST_CITATIONS: usize = 20;

/// A place in the evidence.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Citation {
    /// A Testigo event.
    Seq(u64),
    /// A line of a transcript, from 1.
    Line(usize),
    /// A changed file.
    File(String),
    /// A claim, by its id.
    Claim(String),
}

impl fmt::Display for Citation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Seq(seq) => write!(f, "#{seq}"),
            Self::Line(line) => write!(f, "line {line}"),
            Self::File(name) | Self::Claim(name) => f.write_str(name),
        }
    }
}

/// One thing in the work that needs attention.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Finding {
    /// The rule that fired.
    pub rule: Rule,
    /// How much it matters.
    pub severity: Severity,
    /// Whether it still stands.
    #[serde(default)]
    pub status: FindingStatus,
    /// What happened. It may quote evidence.
    pub message: String,
    /// Where to look.
    pub evidence: Vec<Citation>,
    /// In a Proctor receipt, the id of Proctor's rule for the same thing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub proctor_rule: Option<String>,
}

/// Whether a finding still stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum FindingStatus {
    /// Nothing has put it right.
    #[default]
    Open,
    /// Later work put it right, and its last citations show where. It stops nothing.
    Mended,
}

impl Finding {
    /// Whether it still stands.
    pub fn is_open(&self) -> bool {
        self.status == FindingStatus::Open
    }
}

/// Rules that could not be applied, and why.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct CannotTell {
    /// The rules that could not be applied.
    pub rules: Vec<Rule>,
    /// What hides the answer.
    pub message: String,
    /// The first few places.
    pub evidence: Vec<Citation>,
    /// How many places there are in all.
    pub evidence_count: usize,
}

impl Severity {
    /// How a finding of this severity should look.
    pub fn tone(self) -> Tone {
        match self {
            Self::Low | Self::Medium => Tone::Caution,
            Self::High | Self::Critical => Tone::Bad,
        }
    }
}
