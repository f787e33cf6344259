//! The pieces of evidence that a branch adds.

use std::cmp::Reverse;

use jiff::Timestamp;
use perito_encoding::{limits, text};
use perito_evidence::dispatch::bundle;
use perito_review::{Condition, NotMet, Review, Run};

use crate::crosscheck::repository::{
    BranchContent, RecordedChanges, RepositoryError, is_evidence_file,
};
use crate::crosscheck::work_tree::{FileChange, RecordedContent, SealedChanges};
use crate::report::{Reason, Report, UnmetCode, Verdict};
use crate::seal::PrivateRecord;
use crate::verify::evidence::{Evidence, examine};
use crate::verify::ledgers::{self, EventHashes};
use crate::verify::options::{Input, Receiver};
use crate::waiver::Waiver;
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
    /// If it is a waiver, and so records no work.
    pub waiver: Option<Waiver>,
    /// Whether it was sealed for another branch than the default one.
    pub is_for_other_branch: bool,
    /// When its work ended, by its signer's clock.
    ended_at: Option<Timestamp>,
    record: Option<PrivateRecord>,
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
        let session = match work {
            Some(AnyWork::Testigo(session)) => Some(session),
            _ => None,
        };
        let sealed = session.and_then(|session| session.seal()?.work.as_ref());
        let report: Report = evidence.report_with(summary, receiver);
        let ended_at: Option<&String> = match sealed {
            Some(work) => work.process.ended_at.as_ref(),
            None => report
                .recorded
                .as_ref()
                .and_then(|recorded| recorded.ended_at.as_ref()),
        };
        Self {
            ended_at: ended_at.and_then(|text| text.parse().ok()),
            record: sealed.map(|work| work.record.clone()),
            is_for_other_branch: sealed.is_some_and(|work| work.for_other_branch),
            waiver: session.and_then(|session| session.waiver()),
            report,
            changes: work.map(Work::changes).unwrap_or_default(),
            content,
            tested,
            runs,
            review,
            event_hashes: session.and_then(|session| session.event_hashes()),
        }
    }

    /// The change that it was signed for, if it records that by content.
    pub fn signed_change(&self) -> Option<&SealedChanges> {
        match (&self.content, &self.waiver) {
            (Some(content), _) => Some(&content.sealed),
            (_, waiver) => Some(&waiver.as_ref()?.change),
        }
    }

    /// Whether the same person signed both, with the same key or another.
    pub fn has_signer_of(&self, other: &Self) -> bool {
        match (&self.report.signer, &other.report.signer) {
            (Some(own), Some(other)) => {
                own.key_id == other.key_id || (own.name.is_some() && own.name == other.name)
            }
            _ => false,
        }
    }

    /// Whether it is the same signer's later seal of all of the other's work, as on a stacked branch.
    fn replaces(&self, other: &Self) -> bool {
        let (Some(own), Some(others)) = (&self.record, &other.record) else {
            return false;
        };
        let has_same_base: bool = self.signed_change().map(|change| &change.base)
            == other.signed_change().map(|change| &change.base);
        self.has_signer_of(other) && has_same_base && own.includes(others) && !others.includes(own)
    }

    /// A reason for each of the policy's conditions that it does not meet.
    pub fn unmet_conditions(&self) -> impl Iterator<Item = Reason> {
        self.report.gate.unmet.iter().map(|condition| {
            let remedy: &str = match condition.code {
                UnmetCode::Complete | UnmetCode::Continuous if self.content.is_some() => {
                    "Run `perito seal --share all --commit`."
                }
                _ => "Mend that, and commit new evidence in place of this file.",
            };
            Reason::new(
                condition.code,
                format!("{}: {}", self.report.file, condition.message),
                remedy,
            )
        })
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
                "Add the signer's key to .perito/allowed_signers in a pull request of its own, which a maintainer accepts with `perito waive`. Or remove this file, and have a trusted signer run the tests with `perito run`, and then `perito seal --commit`.",
            ),
            Verdict::Invalid | Verdict::Unchecked => (
                UnmetCode::Intact,
                format!("{file} is {}. {}", self.report.verdict, answers.intact.text),
                "Remove this file, and run `perito seal --commit` again. No formatter may change what it signs.",
            ),
        };
        Some(Reason::new(code, message, remedy).about(std::slice::from_ref(file)))
    }
}

/// The pieces that count, the newest first.
pub(super) fn newest_first(pieces: &[BranchEvidence]) -> Vec<&BranchEvidence> {
    let counted = || pieces.iter().filter(|piece| piece.counts());
    let mut kept: Vec<&BranchEvidence> = counted()
        .filter(|piece| !counted().any(|other| other.replaces(piece)))
        .collect();
    kept.sort_by_key(|piece| Reverse((piece.ended_at, &piece.report.file)));
    kept
}

/// Verifies each piece of evidence that the branch adds or changes.
pub(super) fn read_all(
    branch: &BranchContent<'_>,
    receiver: &Receiver,
    must_be_continuous: bool,
) -> Result<Vec<BranchEvidence>, RepositoryError> {
    let mut pieces = Vec::new();
    for change in branch.range.changes() {
        if !is_evidence_file(&change.path) || !change.is_regular_file() {
            continue;
        }
        // Such a bundle is reported with the file that it signs.
        if let Some(signed) = change.path.strip_suffix(bundle::ENDING)
            && branch
                .range
                .change(signed)
                .is_some_and(FileChange::is_regular_file)
            && message_signature_for(signed, branch)?.is_some()
        {
            continue;
        }
        let all = match branch
            .repository
            .read_blob(&change.oid, limits::FILE_BYTES)?
        {
            Some(bytes) => {
                let input = Input {
                    bundle: message_signature_for(&change.path, branch)?,
                    ..Input::new(&change.path, bytes)
                };
                examine(input, receiver)
            }
            None => vec![Evidence::too_large(&change.path)],
        };
        pieces.extend(
            all.iter()
                .map(|evidence| BranchEvidence::new(evidence, receiver)),
        );
    }
    let packets = pieces
        .iter_mut()
        // The stubs in a branch's packet are other branches' work, which this one need not show.
        .filter_map(|piece| Some((&mut piece.report, piece.event_hashes.take()?, Vec::new())));
    ledgers::link(packets.collect(), must_be_continuous);
    Ok(pieces)
}

/// The bundle from `cosign sign-blob` that the branch adds beside a file. A bundle of any other kind is
/// a piece of evidence by itself.
fn message_signature_for(
    path: &str,
    branch: &BranchContent<'_>,
) -> Result<Option<String>, RepositoryError> {
    let bundle_path = format!("{path}{}", bundle::ENDING);
    let Some(change) = branch.range.change(&bundle_path) else {
        return Ok(None);
    };
    if !is_evidence_file(&bundle_path) || !change.is_regular_file() {
        return Ok(None);
    }
    let bytes = branch
        .repository
        .read_blob(&change.oid, limits::TRUST_FILE_BYTES)?;
    let text = bytes.map(|bytes| text::decode(&bytes).into_owned());
    Ok(text.filter(|text| bundle::read_message_signature(text).is_some()))
}
