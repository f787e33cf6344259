//! The members of a receipt, in Proctor's order. Those that are only written are never read, and are
//! still covered by the chain and the signature.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Receipt {
    #[serde(skip_deserializing)]
    pub schema_version: u32,
    pub tool: Tool,
    pub run_id: String,
    #[serde(default, deserialize_with = "text_or_nothing")]
    pub created_at: String,
    pub cwd: String,
    pub command: Vec<String>,
    pub ledger: Ledger,
    pub claims: Vec<Claim>,
    pub findings: Vec<Finding>,
    pub integrity: Integrity,
    pub status: String,
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    pub signed: Option<SignatureMember>,
}

#[derive(Serialize, Deserialize)]
pub struct Tool {
    #[serde(skip_deserializing)]
    pub name: &'static str,
    #[serde(skip_deserializing)]
    pub version: &'static str,
    /// Proctor refuses any `name` but its own, so another producer names itself here.
    #[serde(default, deserialize_with = "text_or_nothing")]
    pub producer: String,
}

fn text_or_nothing<'de, D: Deserializer<'de>>(value: D) -> Result<String, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged)]
    enum Member {
        Text(String),
        Other(serde::de::IgnoredAny),
    }
    Ok(match Member::deserialize(value)? {
        Member::Text(text) => text,
        Member::Other(_) => String::new(),
    })
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SignatureMember {
    pub algorithm: &'static str,
    pub public_key: String,
    pub signature: String,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Ledger {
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
    #[serde(skip_deserializing)]
    pub chain: Vec<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CommandRecord {
    #[serde(skip_deserializing)]
    pub id: &'static str,
    pub argv: Vec<String>,
    pub cwd: String,
    pub started_at: String,
    pub ended_at: String,
    pub duration_ms: i64,
    pub exit_code: i64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub signal: Option<String>,
    #[serde(skip_deserializing)]
    pub actually_ran: bool,
    pub output_hash: String,
    #[serde(skip_deserializing)]
    pub sensitive: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Mutation {
    pub path: String,
    pub status: Change,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub before_hash: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub after_hash: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diff: Option<String>,
    #[serde(skip_deserializing)]
    pub outside_git: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Change {
    Added,
    Modified,
    Deleted,
}

/// The counts are doubles, as a transcript can print any number of digits.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TestResult {
    pub framework: String,
    #[serde(deserialize_with = "count", serialize_with = "write_count")]
    pub passed: f64,
    #[serde(deserialize_with = "count", serialize_with = "write_count")]
    pub failed: f64,
    #[serde(deserialize_with = "count", serialize_with = "write_count")]
    pub skipped: f64,
    #[serde(deserialize_with = "count", serialize_with = "write_count")]
    pub errors: f64,
    #[serde(deserialize_with = "count", serialize_with = "write_count")]
    pub total: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub filter: Option<String>,
    pub source: String,
    pub raw_hash: String,
}

/// Proctor writes whole numbers, with no `.0`.
fn write_count<S: Serializer>(count: &f64, serializer: S) -> Result<S::Ok, S::Error> {
    if count.abs() < 1e15 {
        serializer.serialize_i64(*count as i64)
    } else {
        serializer.serialize_f64(*count)
    }
}

/// JavaScript writes a count that is too large for a double as `null`.
fn count<'de, D: Deserializer<'de>>(value: D) -> Result<f64, D::Error> {
    Option::deserialize(value).map(|count| count.unwrap_or(f64::INFINITY))
}

#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct GitOperation {
    pub command: String,
    pub risk: Risk,
    pub flags: Vec<String>,
    pub cwd: String,
    #[serde(skip_deserializing)]
    pub timestamp: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Risk {
    Normal,
    Sensitive,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Snapshot {
    #[serde(skip_deserializing)]
    pub captured_at: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub git_head: Option<String>,
    pub tracked_hash: String,
    pub files: BTreeMap<String, String>,
}

#[derive(Serialize, Deserialize)]
pub struct Claim {
    pub id: String,
    pub text: String,
    pub kind: ClaimKind,
    pub verdict: ClaimVerdict,
    pub evidence: Vec<Reference>,
    #[serde(skip_deserializing)]
    pub reason: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ClaimKind {
    Test,
    File,
    Coverage,
    Compatibility,
    Change,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum ClaimVerdict {
    Proven,
    Contradicted,
    Unproven,
    Unverifiable,
}

#[derive(Serialize, Deserialize)]
pub struct Finding {
    pub id: String,
    pub title: String,
    pub severity: Severity,
    pub message: String,
    pub evidence: Vec<Reference>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Reference {
    #[serde(skip_deserializing)]
    pub id: String,
    #[serde(skip_deserializing)]
    pub kind: &'static str,
    pub label: String,
    #[serde(skip_deserializing)]
    pub detail: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hash: Option<String>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Integrity {
    pub score: i64,
    pub label: String,
    pub deductions: Vec<Deduction>,
}

#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Deduction {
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

impl Reference {
    pub fn new(
        id: impl Into<String>,
        kind: &'static str,
        label: impl Into<String>,
        hash: Option<&String>,
    ) -> Self {
        let label = label.into();
        Self {
            id: id.into(),
            kind,
            detail: label.clone(),
            label,
            hash: hash.cloned(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Severity {
    Low,
    Medium,
    High,
    Critical,
}
