//! What every format hands back: the outcome of its checks, and the work that it records.

use crate::crosscheck::file::{ComparedFile, Comparison, PrefixDigests};
use crate::crosscheck::head::Head;
use crate::crosscheck::repository::RecordedChanges;
use crate::crypto::dsse::Payload;
use crate::crypto::key::SignedBy;
use crate::crypto::timestamp::TimestampReport;
use crate::encoding::json::JsonError;
use crate::report::story::Outline;
use crate::report::{Check, CheckCode, Counts, Disclosed, Fact, Format, Outcome, Status};
use crate::review::Review;

/// The outcome of a format's own checks. The evidence is intact if none failed, nothing is left
/// open, and they got as far as reading its work.
#[derive(Default)]
pub(crate) struct Examined {
    pub format: Option<Format>,
    pub checks: Vec<Check>,
    pub left_open: Option<Inconclusive>,
    /// Every key under which a signature holds.
    pub signatures: Vec<SignedBy>,
    /// Who the signed content says that the signer is.
    pub issuer: Option<String>,
    pub stamp: Option<CheckedToken>,
    /// An envelope's payload, where the work does not keep it.
    pub payload: Option<Payload>,
    /// What could be read of the work. Unless the evidence is intact, nothing in it is verified.
    pub work: Option<Box<dyn Work>>,
}

/// Why validity could not be settled.
pub(crate) enum Inconclusive {
    /// It needs a key, or is of a version, algorithm or size that Perito does not handle.
    Unsupported(String),
    /// Without a key of its own, a changed envelope looks the same as a stranger's.
    NoNamedKeyVerifies,
}

/// A timestamp on the signature.
pub(crate) struct CheckedToken {
    pub outcome: TimestampReport,
    pub token: Vec<u8>,
    pub stamped: Vec<u8>,
}

impl Examined {
    pub fn new(format: Format, checks: Vec<Check>) -> Self {
        Self {
            format: Some(format),
            checks,
            ..Self::default()
        }
    }

    pub fn invalid(format: Option<Format>, failure: Check) -> Self {
        Self {
            format,
            checks: vec![failure],
            ..Self::default()
        }
    }

    pub fn unchecked(format: Option<Format>, code: CheckCode, reason: String) -> Self {
        let mut examined = Self {
            format,
            ..Self::default()
        };
        examined.leave_open(code, reason);
        examined
    }

    pub fn over_limit(format: Option<Format>, error: &JsonError) -> Self {
        Self::unchecked(
            format,
            CheckCode::Limit,
            format!("The JSON is refused because {error}."),
        )
    }

    pub fn leave_open(&mut self, code: CheckCode, reason: String) {
        self.checks.push(Check::new(code, Status::Skipped, &reason));
        self.left_open
            .get_or_insert(Inconclusive::Unsupported(reason));
    }

    pub fn first_failure(&self) -> Option<&Check> {
        self.checks
            .iter()
            .find(|check| check.status == Status::Fail)
    }

    pub fn is_intact(&self) -> bool {
        self.first_failure().is_none() && self.left_open.is_none() && self.work.is_some()
    }
}

/// The work that a piece of evidence records.
pub(crate) trait Work: Send + Sync {
    /// Sums it up. Called only on intact evidence.
    fn read(&self) -> WorkSummary;

    fn into_outline(self: Box<Self>) -> Outline;

    /// The commits and files that it records.
    fn changes(&self) -> RecordedChanges;

    /// Compares it with another file, and takes in whatever that discloses.
    fn hold_against(
        &mut self,
        _companion: &ComparedFile,
        _prefixes: PrefixDigests<'_>,
    ) -> Comparison {
        Comparison::Unrelated
    }

    /// Says what holding this event proves, or why it does not hold it.
    fn hold_to_head(&self, _head: Head) -> Result<String, String> {
        Err("This evidence has no chain of events to look for a head in.".to_owned())
    }

    /// The exact bytes of its in-toto statement or other payload.
    fn statement(&self) -> Option<&[u8]> {
        None
    }

    /// The Testigo chain inside, for comparison with another.
    fn into_chain(self: Box<Self>) -> Option<crate::formats::testigo::Chain> {
        None
    }

    /// The lines of the ledger inside.
    fn ledger(&self) -> Option<String> {
        None
    }
}

/// What intact evidence shows.
#[derive(Default)]
pub(crate) struct WorkSummary {
    /// What being intact means for this evidence, in a sentence.
    pub integrity_note: String,
    /// What it shows, in a sentence.
    pub synopsis: String,
    pub summary: Vec<Fact>,
    pub warnings: Vec<Check>,
    pub counts: Option<Counts>,
    pub disclosed: Option<Disclosed>,
    pub outcome: Option<Outcome>,
    pub review: Review,
    pub requirements: RequirementResults,
}

impl WorkSummary {
    /// Adds a line to the summary, unless there is nothing to say.
    pub fn note(&mut self, label: &str, value: impl Into<String>) {
        let value = value.into();
        if !value.is_empty() {
            self.summary.push(Fact {
                label: label.to_owned(),
                value,
            });
        }
    }
}

/// For each requirement about the work, why it is not met.
pub(crate) struct RequirementResults {
    pub proven: Result<(), String>,
    pub checks: Result<(), String>,
    pub approvals: Result<(), String>,
    pub complete: Result<(), String>,
}

impl Default for RequirementResults {
    /// A question that a format cannot answer is not met.
    fn default() -> Self {
        let silent = |about| Err(format!("This kind of evidence does not record {about}."));
        Self {
            proven: silent("claims"),
            checks: silent("check runs"),
            approvals: silent("approvals"),
            complete: silent("what was withheld"),
        }
    }
}
