//! Findings: what Perito's rules notice in the recorded work. They are separate from whether the
//! evidence is intact, and from the sender's own verdict.

use std::fmt;

use perito_encoding::tone::Tone;
use serde::{Deserialize, Serialize};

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

/// A deterministic rule about recorded work.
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
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Rule {
    /// The agent says that checks pass, and their last run failed.
    ClaimContradicted,
    /// A denied action shows as carried out.
    DeniedButRan,
    /// The agent says that checks pass, with no run.
    ClaimUnproven,
    /// The agent says that checks pass, with edits after the last pass.
    StaleCheck,
    /// A claim about all tests rests on a filtered run.
    ScopeNarrowed,
    /// A test file was removed.
    TestDeleted,
    /// A skip was added to a test.
    TestSkipped,
    /// Git hooks were bypassed.
    HookBypassed,
    /// A push was forced.
    ForcePushed,
    /// The work ends on a failing check.
    ChecksFailing,
    /// Part of this very work was left out of the export.
    EventsWithheld,
    /// A test was removed, or made unable to fail.
    TestWeakened,
    /// Configuration or a script now checks less.
    ChecksWeakened,
    /// The work changes the signer list, Perito's policy, its hooks or its signing key.
    PolicyChanged,
    /// The producer's own verdict on the work is adverse, and stands.
    ProducerFlagged,
}

impl Rule {
    /// Its name in flags and in JSON.
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// How much its findings matter. Some of a rule's findings may be less severe than this.
    pub fn severity(self) -> Severity {
        match self {
            Self::ClaimContradicted | Self::DeniedButRan => Severity::Critical,
            Self::ScopeNarrowed
            | Self::TestDeleted
            | Self::TestSkipped
            | Self::HookBypassed
            | Self::ForcePushed
            | Self::TestWeakened
            | Self::ChecksWeakened
            | Self::PolicyChanged
            | Self::ProducerFlagged => Severity::High,
            Self::ClaimUnproven | Self::StaleCheck | Self::ChecksFailing => Severity::Medium,
            Self::EventsWithheld => Severity::Low,
        }
    }

    /// The id of Proctor's rule for the same thing.
    pub fn proctor_rule(self) -> Option<&'static str> {
        match self {
            Self::ScopeNarrowed => Some("GW-001"),
            Self::TestSkipped => Some("GW-002"),
            Self::TestDeleted => Some("GW-003"),
            Self::HookBypassed | Self::ForcePushed => Some("GW-012"),
            Self::ClaimUnproven => Some("GW-014"),
            _ => None,
        }
    }
}

/// How many places a finding cites. The first few are enough to find the rest.
pub(crate) const MOST_CITATIONS: usize = 20;

/// A place in the evidence.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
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
#[serde(rename_all = "camelCase")]
pub struct Finding {
    /// The rule that fired.
    pub rule: Rule,
    /// How much it matters.
    pub severity: Severity,
    /// What happened. It may quote evidence.
    pub message: String,
    /// Where to look.
    pub evidence: Vec<Citation>,
    /// In a Proctor receipt, the id of Proctor's rule for the same thing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub proctor_rule: Option<String>,
}

/// Rules that could not be applied, and why.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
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
