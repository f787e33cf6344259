//! A row of a record's `claims`: one claim, what the snapshot shows, and the verdict.

use serde::Serialize;
use serde_json::{Value, json};

use super::result::{ClaimResult, Decided};
use crate::report::Outcome;

/// It serialises exactly as Dunstan writes a row, so that their digests can be compared.
#[derive(Serialize)]
pub(crate) struct ClaimRow {
    pub id: String,
    check: CheckKind,
    /// The claim's place in the block, as a JSON pointer.
    field: String,
    pub declared: Value,
    pub observed: Value,
    pub verdict: Outcome,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// What the claim is about, in words for people.
    #[serde(skip)]
    topic: &'static str,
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
pub(super) enum Claim {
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
    pub(super) fn new(claim: Claim, declared: impl Serialize, result: ClaimResult) -> Self {
        let (verdict, observed, reason) = match result {
            Ok(Decided::Pass(observed)) => (Outcome::Pass, observed, None),
            Ok(Decided::Fail(failure, observed)) => {
                (Outcome::Fail, observed, Some(failure.to_string()))
            }
            Err(reason) => (Outcome::Unverifiable, Value::Null, Some(reason.to_string())),
        };
        let check = claim.check();
        let field = claim.pointer();
        Self {
            id: format!("{check}:{field}"),
            check,
            field,
            declared: json!(declared),
            observed,
            verdict,
            reason,
            topic: claim.topic(),
        }
    }

    pub fn topic(&self) -> &'static str {
        self.topic
    }
}

/// The verdict of a whole record: that of its worst row.
pub(crate) fn roll_up(rows: &[ClaimRow]) -> Outcome {
    let has = |verdict| rows.iter().any(|row| row.verdict == verdict);
    if has(Outcome::Fail) {
        Outcome::Fail
    } else if rows.is_empty() || has(Outcome::Unverifiable) {
        Outcome::Unverifiable
    } else {
        Outcome::Pass
    }
}
