//! Tells what a file is for, where the user has not said.

use perito_encoding::json::Document;
use perito_encoding::{limits, text, wrong_file};
use perito_evidence::dispatch::detect::{DetectedFormat, is_named_like_evidence};
use perito_evidence::dispatch::mistake::{Mistake, is_signature};
use perito_evidence::dispatch::unhandled::{self, Strings};
use perito_session::transcript::without_results;

use super::dispatch::transcript_header;
use super::streaming::is_compressed_transcript;

/// What a file is for, going by its content.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    /// Evidence, or what may be damaged or wrapped evidence.
    Evidence,
    /// A Testigo ledger: evidence in itself, and something to compare a packet with.
    Ledger,
    /// A detached SSH signature.
    Signature,
    /// A public key or a signer list. [`TrustFile::read`](crate::TrustFile::read) reads it.
    Signers,
    /// Certificates for timestamps. [`TrustFile::read`](crate::TrustFile::read) reads them.
    Certificates,
    /// A Sigstore trusted root. [`TrustFile::read`](crate::TrustFile::read) reads it.
    SigstoreRoot,
    /// A private key, which Perito has no use for.
    PrivateKey,
    /// An agent's transcript: something to review, or to compare evidence with.
    Transcript,
    /// Anything else, such as a report or an artifact.
    Other,
}

const MISTAKES: [(FileKind, Mistake); 5] = [
    (FileKind::Signature, Mistake::Signature),
    (FileKind::Signers, Mistake::Signers),
    (FileKind::Certificates, Mistake::Certificates),
    (FileKind::SigstoreRoot, Mistake::SigstoreRoot),
    (FileKind::PrivateKey, Mistake::PrivateKey),
];

impl FileKind {
    /// How much of a file [`FileKind::of`] looks at.
    pub const HEAD_BYTES: u64 = limits::TRUST_FILE_BYTES;

    /// `head` is the start of the file: at least [`FileKind::HEAD_BYTES`] bytes, or all of a smaller one.
    pub fn of(name: &str, head: &[u8]) -> Self {
        let is_whole = (head.len() as u64) < Self::HEAD_BYTES;
        let head = head.get(..Self::HEAD_BYTES as usize).unwrap_or(head);
        if is_compressed_transcript(head) {
            return Self::Transcript;
        }
        let text = text::decode(head);
        let text = text.trim_start();
        if is_signature(text) {
            return Self::Signature;
        }
        let as_json = if text.starts_with(['{', '[']) {
            Self::of_json(text, is_whole)
        } else {
            Self::Other
        };
        if as_json == Self::Transcript && is_named_like_evidence(name) {
            Self::Evidence
        } else if as_json != Self::Other {
            as_json
        } else if is_named_like_evidence(name) {
            Self::Evidence
        } else if is_whole {
            Self::of_trust_file(head)
        } else {
            Self::Other
        }
    }

    /// What to tell someone who gave a file of this kind as evidence.
    pub fn mistaken_for_evidence(self) -> Option<&'static str> {
        let (_, mistake) = MISTAKES.into_iter().find(|(kind, _)| *kind == self)?;
        Some(mistake.message())
    }

    /// What to tell someone who gave a file beside evidence, where it is not evidence and nothing
    /// speaks of it. If it is plainly a wrong file, such as a picture or a private key, that is said too.
    pub fn describe_unused(name: &str, head: &[u8]) -> String {
        const UNUSED: &str = "It matches nothing in the evidence.";
        let cause = Self::of(name, head)
            .mistaken_for_evidence()
            .or_else(|| wrong_file::likely_cause(&text::decode(head)))
            .or_else(|| wrong_file::is_json_in_base64(head).then_some(wrong_file::IN_BASE64));
        match cause {
            Some(cause) => format!("{UNUSED} {cause}"),
            None => UNUSED.to_owned(),
        }
    }

    fn of_trust_file(bytes: &[u8]) -> Self {
        let found = Mistake::of(bytes);
        match MISTAKES
            .into_iter()
            .find(|(_, mistake)| Some(*mistake) == found)
        {
            Some((kind, _)) => kind,
            None => Self::Other,
        }
    }

    fn of_json(text: &str, is_whole: bool) -> Self {
        let document = if is_whole {
            Document::parse(text).ok()
        } else {
            None
        };
        let format = match &document {
            Some(document) => DetectedFormat::of(document.root()),
            None => DetectedFormat::of_lines(text),
        };
        match (format, &document) {
            (Some(DetectedFormat::LedgerEvent), _) => Self::Ledger,
            (Some(_), _) => Self::Evidence,
            (None, Some(document))
                if unhandled::find(document.root(), Strings::Search).is_some() =>
            {
                Self::Evidence
            }
            (None, _) if transcript_header(text).is_some() => Self::Transcript,
            (None, _) if without_results::describe(text).is_some() => Self::Transcript,
            (None, Some(_)) => Self::Other,
            (None, None) if text.starts_with('[') => Self::Other,
            (None, None)
                if text
                    .lines()
                    .next()
                    .is_some_and(|line| Document::parse(line).is_ok()) =>
            {
                Self::Other
            }
            // An object that is cut short or damaged, or too large to parse here.
            (None, None) => Self::Evidence,
        }
    }
}
