//! The work that a piece of evidence records, and its summary.

use perito_review::{ChangedPath, Condition, JudgedClaim, NotMet, Review, Tests};

use crate::crosscheck::repository::RecordedChanges;
use crate::crosscheck::work_tree::RecordedContent;
use crate::report::story::Outline;
use crate::report::{Check, Counts, Disclosed, Fact, Outcome, Recorded, ReportedWaiver};

/// What every format can say about the work that it records.
pub(crate) trait Work {
    /// Reviews the work and sums it up. It is called only on intact evidence.
    fn summarise(&self) -> WorkSummary;

    /// Lays the work out as the rows of a story.
    fn into_outline(self) -> Outline;

    /// The commits and files that the work records.
    fn changes(&self) -> RecordedChanges;
}

/// What intact evidence shows.
#[derive(Default)]
pub(crate) struct WorkSummary {
    /// One sentence on what "intact" means for this evidence.
    pub integrity_note: String,
    /// One sentence on what the evidence shows.
    pub synopsis: String,
    pub summary: Vec<Fact>,
    pub recorded: Option<Recorded>,
    pub warnings: Vec<Check>,
    pub counts: Option<Counts>,
    pub disclosed: Option<Disclosed>,
    pub outcome: Option<Outcome>,
    pub waiver: Option<ReportedWaiver>,
    pub steps_private: bool,
    pub review: Review,
    pub tests: Option<Tests>,
    pub claims: Vec<JudgedClaim>,
    pub changes: Vec<ChangedPath>,
    pub requirements: RequirementResults,
    /// For a packet from Perito's recorder: what was sealed and what was tested, by content.
    pub content: Option<RecordedContent>,
    /// For other evidence: the runs that no later run has replaced, oldest first.
    pub runs: Vec<perito_review::Run>,
}

impl WorkSummary {
    /// Sets a line of the summary, unless the value is empty.
    pub fn note(&mut self, label: &str, value: impl Into<String>) {
        let value = value.into();
        match self.summary.iter_mut().find(|fact| fact.label == label) {
            _ if value.is_empty() => {}
            Some(fact) => fact.value = value,
            None => self.summary.push(Fact {
                label: label.to_owned(),
                value,
            }),
        }
    }
}

/// For each `--require` that is about the work: whether it is met, and if not, why.
pub(crate) struct RequirementResults {
    pub proven: Condition,
    pub checks: Condition,
    pub tested: Condition,
    pub approvals: Condition,
    pub complete: Condition,
    /// Whether it could join other packets. Gaps between them are found when a set of files is checked.
    pub continuous: Condition,
}

impl Default for RequirementResults {
    /// A requirement that a format cannot answer is not met.
    fn default() -> Self {
        Self {
            proven: Err(NotMet::NotRecorded("claims")),
            checks: Err(NotMet::NotRecorded("check runs")),
            tested: Err(NotMet::NotRecorded("which tests ran on which code")),
            approvals: Err(NotMet::NotRecorded("approvals")),
            complete: Err(NotMet::NotRecorded("what was withheld")),
            continuous: Ok(()),
        }
    }
}
