//! One piece of evidence that a branch adds.

use perito_review::{Condition, NotMet, Review, Run};

use crate::crosscheck::repository::RecordedChanges;
use crate::crosscheck::work_tree::RecordedContent;
use crate::report::{Reason, Report, UnmetCode, Verdict};
use crate::verify::evidence::Evidence;
use crate::verify::ledgers::EventHashes;
use crate::verify::options::Receiver;
use crate::work::any::AnyWork;
use crate::work::summary::Work;

pub(super) struct BranchEvidence {
    pub report: Report,
    pub changes: RecordedChanges,
    pub content: Option<RecordedContent>,
    /// Whether its tests passed, going by the order of its events alone.
    pub tested: Condition,
    /// The runs that this rests on, unless `content` has them.
    pub runs: Vec<Run>,
    /// Its findings, with what the diff needs to judge them again.
    pub review: Review,
    pub event_hashes: Option<EventHashes>,
}

impl BranchEvidence {
    pub fn new(evidence: &Evidence, receiver: &Receiver) -> Self {
        let mut summary = evidence.summarise();
        let mut tested = Err(NotMet::NoTestRun);
        let mut content = None;
        let mut runs = Vec::new();
        let mut review = Review::default();
        if let Some(summary) = &mut summary {
            tested = summary.requirements.tested.clone();
            content = summary.content.take();
            runs = std::mem::take(&mut summary.runs);
            review.failures = std::mem::take(&mut summary.review.failures);
            review.cited_lines = std::mem::take(&mut summary.review.cited_lines);
            review.findings.clone_from(&summary.review.findings);
        }
        let work = evidence.checked().intact_work();
        Self {
            report: evidence.report_with(summary, receiver),
            changes: work.map(Work::changes).unwrap_or_default(),
            content,
            tested,
            runs,
            review,
            event_hashes: match work {
                Some(AnyWork::Testigo(session)) => session.event_hashes(),
                _ => None,
            },
        }
    }

    /// Whether it is intact, and is not from a signer whom the receiver does not trust.
    pub fn counts(&self) -> bool {
        self.report.verdict >= Verdict::Unconfirmed
    }

    /// What stands against the evidence itself, whatever work it records.
    pub fn objection(&self, allow_unconfirmed: bool) -> Option<Reason> {
        let Report { file, answers, .. } = &self.report;
        let (code, message, remedy) = match self.report.verdict {
            Verdict::Verified => return None,
            Verdict::Unconfirmed if allow_unconfirmed => return None,
            Verdict::Unconfirmed => (
                UnmetCode::Signer,
                format!("The base has no signer list, so anyone could have made {file}."),
                "Run `perito init`, and commit .perito/allowed_signers to the base branch first.",
            ),
            Verdict::Untrusted => (
                UnmetCode::Signer,
                format!(
                    "{file} is not from a signer whom the base trusts. {}",
                    answers.signer.text
                ),
                "Add the signer's key to .perito/allowed_signers in a pull request of its own, which a maintainer accepts with `--waive policy-changed`. Or remove this file, and have a trusted signer seal the work.",
            ),
            Verdict::Invalid | Verdict::Unchecked => (
                UnmetCode::Intact,
                format!("{file} is {}. {}", self.report.verdict, answers.intact.text),
                "Remove this file, run `perito seal` again, and commit what it writes unchanged.",
            ),
        };
        Some(Reason::new(code, message, remedy).about(std::slice::from_ref(file)))
    }
}
