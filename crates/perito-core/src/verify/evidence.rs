//! One piece of evidence, from its format's checks to its report and its story.

use perito_encoding::digest::Digest;
use perito_evidence::checklist::Checked;
use perito_evidence::crypto::timestamp;
use perito_evidence::dispatch::{Content, detect};
use perito_evidence::integrity;
use perito_session::transcript::{NoSideFiles, SideFiles};

use super::dispatch::{self, Piece};
use super::new_report;
use super::options::{Input, Purpose, Receiver};
use crate::crosscheck::repository::{Coverage, Repository, RepositoryError};
use crate::report::story::Story;
use crate::report::{Check, CheckCode, Format, Report, UnmetCode, Verdict};
use crate::work::any::AnyWork;
use crate::work::summary::{Work, WorkSummary};

/// A part of a piece of evidence that other tools can read.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantArray,
)]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Part {
    /// The signed statement or other payload.
    Statement,
    /// The event lines, each followed by a line feed. A stub has no line. For a transcript, these are
    /// the events that Perito read from it, which have no hashes.
    Ledger,
    /// The key under which the signature holds: the 32 bytes of an Ed25519 key, or the
    /// `SubjectPublicKeyInfo` of any other.
    Key,
    /// The RFC 3161 token, in DER.
    Timestamp,
}

/// Checks a file and reports on each piece of evidence in it. Only a file of envelopes has several.
pub fn verify(input: Input, receiver: &Receiver) -> Vec<Report> {
    examine(input, receiver)
        .iter()
        .map(|evidence| evidence.report(receiver))
        .collect()
}

/// Runs the format's checks on each piece of evidence in a file. There is always at least one.
pub fn examine(input: Input, receiver: &Receiver) -> Vec<Evidence> {
    examine_with(input, receiver, &NoSideFiles)
}

/// As [`examine`], with the files that lie beside this one, in case it is a transcript.
pub(super) fn examine_with(
    input: Input,
    receiver: &Receiver,
    side_files: &dyn SideFiles,
) -> Vec<Evidence> {
    let name = input.name.clone();
    let has_signature = input.signature.is_some();
    let sha256 = input.with_sha256.then(|| Digest::of(&input.bytes));
    let mut all = Vec::new();
    for mut piece in dispatch::check_file(input, receiver, side_files) {
        if has_signature
            && piece
                .checked
                .format
                .is_some_and(|format| format != Format::DunstanRecord)
        {
            piece.checked.warn(
                CheckCode::DetachedSignature,
                "The detached signature was not checked: only Dunstan records have one.",
            );
        }
        if detect::is_named_like_evidence(&name)
            || (has_signature && detect::is_named_like_json(&name))
        {
            piece.content = Content::Evidence;
        }
        all.push(Evidence::with_digest(&name, piece, sha256));
    }
    all
}

/// One piece of evidence whose format's checks have run.
pub struct Evidence {
    name: String,
    line: Option<usize>,
    sha256: Option<Digest>,
    checked: Checked<AnyWork>,
    content: Content,
    cross_checks: Vec<Check>,
}

impl std::fmt::Debug for Evidence {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Evidence")
            .field("name", &self.name)
            .field("format", &self.checked.format)
            .finish_non_exhaustive()
    }
}

impl Evidence {
    pub(super) fn with_digest(name: &str, piece: Piece, sha256: Option<Digest>) -> Self {
        let Piece {
            line,
            checked,
            content,
        } = piece;
        Self {
            name: name.to_owned(),
            line,
            sha256,
            checked,
            content,
            cross_checks: Vec::new(),
        }
    }

    /// Stands for a file over [`limits::FILE_BYTES`](perito_encoding::limits::FILE_BYTES), which is not read.
    pub(super) fn too_large(name: &str) -> Self {
        Self::with_digest(name, Piece::too_large(), None)
    }

    /// Judges the signer, reviews the work and applies the receiver's policy. Give the receiver that
    /// [`examine`] had, with any other policy: an envelope's signature was checked with that one's keys.
    pub fn report(&self, receiver: &Receiver) -> Report {
        self.report_with(self.summarise(), receiver)
    }

    /// Reviews the work, if it is to be judged.
    pub(super) fn summarise(&self) -> Option<WorkSummary> {
        self.judged_work().map(Work::summarise)
    }

    pub(super) fn report_with(&self, summary: Option<WorkSummary>, receiver: &Receiver) -> Report {
        let mut report = new_report::new_report(&self.checked, receiver);
        report.file.clone_from(&self.name);
        report.line = self.line;
        report.sha256 = self.sha256;
        let (Some(work), Some(summary)) = (self.judged_work(), summary) else {
            report.add_unmet(
                UnmetCode::Intact,
                "The evidence is not known to be intact, so its work was not judged.".into(),
            );
            report.conclude();
            return report;
        };
        if receiver.purpose == Purpose::Review || matches!(work, AnyWork::Transcript(_)) {
            report.reviewed = true;
            report.answers.next_step = None;
        }
        if let AnyWork::Dsse(statement) = work
            && statement.names_files()
        {
            let has_artifact = |check: &Check| check.code == CheckCode::Artifact;
            report.file_compared = Some(report.checks.iter().any(has_artifact));
        }
        report.answers.intact.text = summary.integrity_note;
        report.answers.work.text = summary.synopsis;
        report.counts = summary.counts;
        report.disclosed = summary.disclosed;
        report.outcome = summary.outcome;
        report.waiver = summary.waiver;
        report.steps_private = summary.steps_private;
        report.tests = summary.tests;
        report.claims = summary.claims;
        report.changes = summary.changes;
        report.findings = summary.review.findings;
        report.gate.cannot_tell = summary.review.cannot_tell;
        report.summary = summary.summary;
        report.recorded = summary.recorded;
        report.checks.extend(summary.warnings);
        receiver.policy.apply(&mut report, &summary.requirements);

        let head_check = receiver.policy.head.map(|head| match work {
            AnyWork::Testigo(session) => session.check_head(head),
            _ => Check::fail(
                CheckCode::Head,
                "This evidence has no chain of events to look for a head in.",
            ),
        });
        report.add_cross_checks(self.cross_checks.iter().cloned().chain(head_check));
        if let AnyWork::Transcript(_) = work {
            report.mask_secrets(&receiver.known_secrets);
        }
        report
    }

    /// The recorded work, with the findings of this evidence's report. `None` unless it is intact,
    /// or is a transcript that was reviewed.
    pub fn into_story(self, report: &Report) -> Option<Story> {
        self.judged_work()?;
        self.into_unverified_story(report)
    }

    /// Whatever can be read of the work. Unless the evidence is intact, every item is marked unverified.
    pub fn into_unverified_story(self, report: &Report) -> Option<Story> {
        let is_judged = self.judged_work().is_some();
        let outline = self.checked.into_unverified_work()?.into_outline();
        Some(Story::new(outline, is_judged, report))
    }

    /// The exact bytes of a part, whether or not the evidence is intact. Of several signatures, the
    /// key and the token are those of the one that the receiver's report describes.
    pub fn unverified_part(&self, part: Part, receiver: &Receiver) -> Option<Vec<u8>> {
        match (part, self.checked.unverified_work()) {
            (Part::Statement, Some(AnyWork::Testigo(session))) => {
                session.statement().map(<[u8]>::to_vec)
            }
            (Part::Statement, Some(AnyWork::Dsse(statement))) => {
                statement.payload().map(<[u8]>::to_vec)
            }
            (Part::Statement, _) => self
                .checked
                .payload
                .as_ref()
                .map(|payload| payload.bytes().to_vec()),
            (Part::Ledger, Some(AnyWork::Testigo(session) | AnyWork::Transcript(session))) => {
                Some(session.ledger().into_bytes())
            }
            (Part::Ledger, _) => None,
            (Part::Key, _) => Some(
                integrity::reported_signature(&self.checked, receiver.check_options())?
                    .key()
                    .as_bytes()
                    .to_vec(),
            ),
            (Part::Timestamp, _) => {
                let token = integrity::reported_token(&self.checked, receiver.check_options())?;
                (!token.der.is_empty()).then(|| token.der.clone())
            }
        }
    }

    /// The OpenSSL command that gives a second opinion on the token, once that is saved as
    /// `token_file`. `ROOT.pem` in the command stands for the authority's root certificate.
    pub fn openssl_command(&self, token_file: &str, receiver: &Receiver) -> Option<String> {
        let token = integrity::reported_token(&self.checked, receiver.check_options())?;
        timestamp::openssl_command(&token.der, &token.signature, token_file)
    }

    /// The work of intact evidence, or of a transcript, which has nothing that could be checked.
    fn judged_work(&self) -> Option<&AnyWork> {
        match self.checked.unverified_work() {
            Some(work @ AnyWork::Transcript(_)) => Some(work),
            _ => self.checked.intact_work(),
        }
    }

    pub(super) fn is_transcript(&self) -> bool {
        self.checked.format.is_some_and(Format::is_transcript)
    }

    pub(super) fn content(&self) -> Content {
        self.content
    }

    pub(super) fn checked(&self) -> &Checked<AnyWork> {
        &self.checked
    }

    pub(super) fn into_cross_checks(self) -> Vec<Check> {
        self.cross_checks
    }

    pub(super) fn into_checked(self) -> Checked<AnyWork> {
        self.checked
    }

    pub(crate) fn intact_work(&self) -> Option<&AnyWork> {
        self.checked.intact_work()
    }

    pub(super) fn intact_work_mut(&mut self) -> Option<&mut AnyWork> {
        self.checked.intact_work_mut()
    }

    pub(super) fn add_cross_check(&mut self, check: Check) {
        self.cross_checks.push(check);
    }

    /// Compares intact evidence with a repository, and returns the changes since the base that it
    /// accounts for. Evidence from a signer whom the receiver does not trust accounts for nothing.
    pub(super) fn check_repository(
        &mut self,
        summary: Option<&WorkSummary>,
        repository: &dyn Repository,
        receiver: &Receiver,
    ) -> Result<Coverage, RepositoryError> {
        let Some(work) = self.checked.intact_work() else {
            return Ok(Coverage::default());
        };
        let content = summary.and_then(|summary| summary.content.as_ref());
        let (checks, coverage) = work.changes().check_with_content(content, repository)?;
        self.cross_checks.extend(checks);
        if integrity::judge(&self.checked, receiver.check_options()).verdict < Verdict::Unconfirmed
        {
            return Ok(Coverage::default());
        }
        Ok(coverage)
    }
}
