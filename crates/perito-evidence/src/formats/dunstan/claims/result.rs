//! How one claim turns out. The reasons display as the codes that Dunstan writes in a row.

use serde::Serialize;
use serde_json::{Value, json};

use crate::formats::dunstan::record::Unread;

pub type ClaimResult = Result<Decided, Unverifiable>;

/// A claim that the snapshot settles. The `Value` is what the snapshot shows.
pub enum Decided {
    Pass(Value),
    Fail(Failure, Value),
}

impl Decided {
    /// Passes if the two values are equal, and fails with `mismatch` otherwise.
    pub fn compare<T: PartialEq + Serialize>(declared: T, observed: T, mismatch: Failure) -> Self {
        if declared == observed {
            Self::Pass(json!(observed))
        } else {
            Self::Fail(mismatch, json!(observed))
        }
    }
}

/// How the snapshot contradicts a claim.
#[derive(Clone, Copy, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub enum Failure {
    HeadMismatch,
    DeclaredNotChanged,
    UndeclaredFile,
    NotFound,
    NotReachable,
    NotClosing,
    CountMismatch,
    AllSucceededMismatch,
    NoneFailedMismatch,
    NotMerged,
    Premature,
    NoDeployment,
}

/// Why the snapshot cannot settle a claim.
#[derive(Clone, Debug, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub enum Unverifiable {
    #[strum(to_string = "{0}")]
    Unread(Unread),
    FileListTruncated,
    ClosingLinkUnsettled,
    ClosingBaseNotDefault,
    ClosingEventUnsettled,
    LocalRunNotInRecord,
    NoComparableRecordField,
    RecordProducerChangedByPr,
    RecordNotFound,
    RecordAmbiguous,
    NoCheckRuns,
    NoSucceededCheckRuns,
    ChecksIncomplete,
    CheckRunsNotAtHead,
}

impl From<Unread> for Unverifiable {
    fn from(unread: Unread) -> Self {
        Self::Unread(unread)
    }
}
