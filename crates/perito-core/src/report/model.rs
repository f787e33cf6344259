//! The report on one piece of evidence.

use perito_encoding::digest::Digest;
use perito_encoding::format::Format;
use perito_evidence::check::{Check, Status};
use perito_evidence::check_code::CheckCode;
use perito_evidence::crypto::timestamp::TimestampReport;
use perito_evidence::integrity::ReportedSigner;
use perito_evidence::verdict::{Outcome, Verdict};
use perito_review::{ChangedPath, Finding, JudgedClaim, Tests};
use serde::{Deserialize, Serialize};

use super::answers::Answers;
use super::gate::Gate;
use super::recorded::{LedgerPlace, Recorded, ReportedWaiver};

/// How much of a Testigo chain could be recomputed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
pub struct Counts {
    /// All entries.
    pub entries: usize,
    /// Those whose content hash was recomputed.
    pub recomputed: usize,
    /// Those that were edited for export, so that their content no longer matches their hash.
    pub redacted: usize,
    /// Those whose content was left out, so that only their hashes remain.
    pub stubs: usize,
}

/// How many withheld entries another file disclosed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
pub struct Disclosed {
    /// Redacted entries whose original is now known.
    pub redacted: usize,
    /// Stubs whose original is now known.
    pub stubs: usize,
}

/// One line of the summary.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
pub struct Fact {
    /// Perito's name for the fact, such as `Changed`.
    pub label: String,
    /// What the evidence says.
    pub value: String,
}

/// Everything known about one piece of evidence. Strings may hold text from it: pass them through
/// [`text::visible`](crate::text::visible) before showing them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Report {
    /// Changes only when a member changes its meaning.
    pub report_version: u32,
    /// The file's name, as given.
    pub file: String,
    /// The line, in a file of envelopes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    /// SHA-256 of the file, if the calling program supplied it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sha256: Option<Digest>,
    /// Whether it is intact and who signed it.
    pub verdict: Verdict,
    /// What it was recognised as.
    pub format: Option<Format>,
    /// Whether the format's own checks pass, whoever signed. `None` where that could not be settled.
    pub valid: Option<bool>,
    /// Whether this is a review of unsigned work, which is about the work and not about who vouches
    /// for it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub reviewed: bool,
    /// The code of the first failing check.
    pub first_failure: Option<CheckCode>,
    /// The format's checks in order, then any warnings.
    pub checks: Vec<Check>,
    /// How many events were recomputed or withheld. Only an intact Testigo chain has this.
    pub counts: Option<Counts>,
    /// How many withheld events another file supplied the originals of, if any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub disclosed: Option<Disclosed>,
    /// `None` unless a signature holds.
    pub signer: Option<ReportedSigner>,
    /// What its timestamp proves.
    pub timestamp: TimestampReport,
    /// The evidence's own verdict on the work. Only intact Proctor and Dunstan evidence has one.
    pub outcome: Option<Outcome>,
    /// For a signature or a statement about files: whether any file was compared with it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file_compared: Option<bool>,
    /// Comparisons with other files, a head or a repository.
    pub cross_checks: Vec<Check>,
    /// Whether the work passes.
    pub gate: Gate,
    /// How the tests stand on the final code. `None` unless this is a record of work, and it was judged.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tests: Option<Tests>,
    /// What the agent says of its checks, in order, and whether the record bears that out.
    #[serde(default)]
    pub claims: Vec<JudgedClaim>,
    /// Every file that the work changed.
    #[serde(default)]
    pub changes: Vec<ChangedPath>,
    /// What Perito found in the work: the open findings, the most severe first, and then the mended ones.
    pub findings: Vec<Finding>,
    /// The work in a few lines.
    pub summary: Vec<Fact>,
    /// Typed facts about the work. `None` unless it was judged and its format has any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub recorded: Option<Recorded>,
    /// Where a packet stands among the run's other packets of the same ledger, if there are any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ledger: Option<LedgerPlace>,
    /// Only an intact waiver has this.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub waiver: Option<ReportedWaiver>,
    /// Whether it is a packet of facts whose steps no other file has disclosed.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub steps_private: bool,
    /// The result in plain words.
    pub answers: Answers,
}

impl Report {
    /// The file's name, with the line where it holds several envelopes.
    pub fn place(&self) -> String {
        match self.line {
            Some(line) => format!("{}:{line}", self.file),
            None => self.file.clone(),
        }
    }

    /// Whether every check of the evidence's format ran and passed.
    pub fn is_intact(&self) -> bool {
        self.valid == Some(true)
    }

    /// Whether the work was judged: the evidence is intact, or this is a review of a transcript.
    pub fn is_judged(&self) -> bool {
        self.is_intact() || self.reviewed
    }

    /// Whether some lines of a transcript could not be read.
    pub fn has_damaged_lines(&self) -> bool {
        self.checks_with(Status::Warn)
            .any(|check| check.code == CheckCode::DamagedLines)
    }

    /// Whether a Sigstore certificate says who signed. The answer about the signer then tells who that is.
    pub fn has_identity(&self) -> bool {
        self.signer
            .as_ref()
            .is_some_and(|signer| signer.identity.is_some())
    }

    /// The findings that still stand.
    pub fn open_findings(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.is_open())
    }

    /// Whether any finding still stands.
    pub fn has_open_findings(&self) -> bool {
        self.open_findings().next().is_some()
    }

    /// Whether the work was judged and does not pass.
    pub fn work_fails(&self) -> bool {
        self.is_judged() && !self.gate.met
    }

    /// Whether another packet of the run has the same history, and then differs from this one.
    pub fn is_forked(&self) -> bool {
        self.ledger
            .as_ref()
            .is_some_and(|place| place.fork_at.is_some())
    }

    /// The checks that ended in this way.
    pub fn checks_with(&self, status: Status) -> impl Iterator<Item = &Check> {
        self.checks
            .iter()
            .filter(move |check| check.status == status)
    }
}
