//! The members of a receipt that Perito reads. Others are still covered by the chain and the signature.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Receipt {
    pub run_id: String,
    pub cwd: String,
    pub command: Vec<String>,
    pub ledger: Ledger,
    pub claims: Vec<Claim>,
    pub findings: Vec<Finding>,
    pub integrity: Integrity,
    pub status: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Ledger {
    pub run_id: String,
    pub started_at: String,
    pub ended_at: String,
    pub cwd: String,
    pub command: Vec<String>,
    pub exit_code: i64,
    pub transcript: String,
    pub transcript_hash: String,
    pub commands: Vec<CommandRecord>,
    pub mutations: Vec<Mutation>,
    pub tests: Vec<TestResult>,
    pub git_operations: Vec<GitOperation>,
    pub before: Snapshot,
    pub after: Snapshot,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct CommandRecord {
    pub argv: Vec<String>,
    pub cwd: String,
    pub started_at: String,
    pub ended_at: String,
    pub duration_ms: i64,
    pub exit_code: i64,
    pub signal: Option<String>,
    pub output_hash: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Mutation {
    pub path: String,
    pub status: Change,
    pub before_hash: Option<String>,
    pub after_hash: Option<String>,
    pub diff: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Change {
    Added,
    Modified,
    Deleted,
}

/// The counts are doubles, as a transcript can print any number of digits.
#[derive(Debug, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct TestResult {
    pub framework: String,
    #[serde(deserialize_with = "count")]
    pub passed: f64,
    #[serde(deserialize_with = "count")]
    pub failed: f64,
    #[serde(deserialize_with = "count")]
    pub skipped: f64,
    #[serde(deserialize_with = "count")]
    pub errors: f64,
    #[serde(deserialize_with = "count")]
    pub total: f64,
    pub filter: Option<String>,
    pub source: String,
    pub raw_hash: String,
}

/// JavaScript writes a count that is too large for a double as `null`.
fn count<'de, D: Deserializer<'de>>(value: D) -> Result<f64, D::Error> {
    Option::deserialize(value).map(|count| count.unwrap_or(f64::INFINITY))
}

#[derive(Debug, PartialEq, Eq, Deserialize)]
pub(crate) struct GitOperation {
    pub command: String,
    pub risk: Risk,
    pub flags: Vec<String>,
    pub cwd: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Risk {
    Normal,
    Sensitive,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Snapshot {
    pub git_head: Option<String>,
    pub tracked_hash: String,
    pub files: BTreeMap<String, String>,
}

#[derive(Deserialize)]
pub(crate) struct Claim {
    pub id: String,
    pub text: String,
    pub kind: ClaimKind,
    pub verdict: ClaimVerdict,
    pub evidence: Vec<Reference>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum ClaimKind {
    Test,
    File,
    Coverage,
    Compatibility,
    Change,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub(crate) enum ClaimVerdict {
    Proven,
    Contradicted,
    Unproven,
    Unverifiable,
}

#[derive(Deserialize)]
pub(crate) struct Finding {
    pub id: String,
    pub title: String,
    pub severity: crate::report::Severity,
    pub message: String,
    pub evidence: Vec<Reference>,
    pub path: Option<String>,
}

#[derive(Deserialize)]
pub(crate) struct Reference {
    pub label: String,
    pub hash: Option<String>,
}

#[derive(Deserialize)]
pub(crate) struct Integrity {
    pub score: i64,
    pub label: String,
    pub deductions: Vec<Deduction>,
}

#[derive(Debug, PartialEq, Eq, Deserialize)]
pub(crate) struct Deduction {
    pub reason: String,
    pub points: i64,
}

impl Receipt {
    pub fn claims_with(&self, verdict: ClaimVerdict) -> usize {
        self.claims
            .iter()
            .filter(|claim| claim.verdict == verdict)
            .count()
    }
}

impl TestResult {
    /// Proctor may write an empty filter, and then treats the run as unfiltered.
    pub fn is_filtered(&self) -> bool {
        self.filter
            .as_ref()
            .is_some_and(|filter| !filter.is_empty())
    }
}
