//! A row of a record's `claims`: one claim, what the snapshot shows, and the verdict.

use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::result::{ClaimResult, Decided};
use crate::verdict::Outcome;

pub struct ClaimRow {
    claim: Claim,
    pub declared: Value,
    pub observed: Value,
    pub verdict: Outcome,
    pub reason: Option<String>,
}

/// A row exactly as Dunstan writes it, so that their digests can be compared.
#[derive(Serialize)]
struct WrittenRow<'a> {
    check: CheckKind,
    declared: &'a Value,
    /// The claim's place in the block, as a JSON pointer.
    field: String,
    id: String,
    observed: &'a Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'a str>,
    verdict: Outcome,
}

impl Serialize for ClaimRow {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let written = WrittenRow {
            check: self.claim.check(),
            declared: &self.declared,
            field: self.claim.pointer(),
            id: self.id(),
            observed: &self.observed,
            reason: self.reason.as_deref(),
            verdict: self.verdict,
        };
        written.serialize(serializer)
    }
}

#[derive(Clone, Copy, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
enum CheckKind {
    Head,
    Scope,
    Reference,
    Count,
    Time,
}

/// Which claim of the block a row is about. A number is a position in one of the block's lists.
#[derive(Clone, Copy)]
pub enum Claim {
    HeadCommit,
    FileChanged(usize),
    NoOtherFileChanged,
    Reference(usize),
    TestCount(usize),
    TestFailures(usize),
    TotalChecks,
    AllSucceeded,
    NoneFailed,
    MergedAt,
    DeployedAt,
}

impl Claim {
    fn check(self) -> CheckKind {
        match self {
            Self::HeadCommit => CheckKind::Head,
            Self::FileChanged(_) | Self::NoOtherFileChanged => CheckKind::Scope,
            Self::Reference(_) => CheckKind::Reference,
            Self::TestCount(_)
            | Self::TestFailures(_)
            | Self::TotalChecks
            | Self::AllSucceeded
            | Self::NoneFailed => CheckKind::Count,
            Self::MergedAt | Self::DeployedAt => CheckKind::Time,
        }
    }

    fn pointer(self) -> String {
        match self {
            Self::HeadCommit => "/headCommit".into(),
            Self::FileChanged(index) => format!("/filesChanged/{index}"),
            Self::NoOtherFileChanged => "/filesChanged".into(),
            Self::Reference(index) => format!("/references/{index}"),
            Self::TestCount(index) => format!("/tests/{index}/count"),
            Self::TestFailures(index) => format!("/tests/{index}/failures"),
            Self::TotalChecks => "/checks/total".into(),
            Self::AllSucceeded => "/checks/allSucceeded".into(),
            Self::NoneFailed => "/checks/noneFailed".into(),
            Self::MergedAt => "/mergedAt".into(),
            Self::DeployedAt => "/deployedAt".into(),
        }
    }

    fn topic(self) -> &'static str {
        match self {
            Self::HeadCommit => "Head commit",
            Self::FileChanged(_) => "Changed file",
            Self::NoOtherFileChanged => "No other file changed",
            Self::Reference(_) => "Reference",
            Self::TestCount(_) => "Tests run",
            Self::TestFailures(_) => "Tests failed",
            Self::TotalChecks => "Check runs",
            Self::AllSucceeded => "All checks succeeded",
            Self::NoneFailed => "No check failed",
            Self::MergedAt => "Merged at",
            Self::DeployedAt => "Deployed at",
        }
    }
}

impl ClaimRow {
    pub fn new(claim: Claim, declared: impl Serialize, result: ClaimResult) -> Self {
        let (verdict, observed, reason) = match result {
            Ok(Decided::Pass(observed)) => (Outcome::Pass, observed, None),
            Ok(Decided::Fail(failure, observed)) => {
                (Outcome::Fail, observed, Some(failure.to_string()))
            }
            Err(reason) => (Outcome::Unverifiable, Value::Null, Some(reason.to_string())),
        };
        Self {
            claim,
            declared: json!(declared),
            observed,
            verdict,
            reason,
        }
    }

    pub fn id(&self) -> String {
        match (self.claim, &self.observed) {
            (Claim::NoOtherFileChanged, Value::String(path)) => format!("scope:undeclared:{path}"),
            (Claim::NoOtherFileChanged, _) => "scope:undeclared".into(),
            (claim, _) => format!("{}:{}", claim.check(), claim.pointer()),
        }
    }

    /// What the claim is about, in words for people.
    pub fn topic(&self) -> &'static str {
        self.claim.topic()
    }
}

/// The verdict of a whole record: that of its worst row.
pub fn roll_up(rows: &[ClaimRow]) -> Outcome {
    let has = |verdict| rows.iter().any(|row| row.verdict == verdict);
    if has(Outcome::Fail) {
        Outcome::Fail
    } else if rows.is_empty() || has(Outcome::Unverifiable) {
        Outcome::Unverifiable
    } else {
        Outcome::Pass
    }
}
