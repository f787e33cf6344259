//! Tells what a file is for, where the user has not said.

use super::detect::{DetectedFormat, is_named_like_evidence, transcript_header};
use super::unhandled::{self, Strings};
use crate::crypto::sshsig;
use crate::encoding::json::Document;
use crate::encoding::{text, wrong_file};
use crate::limits;
use crate::trust::{TrustError, TrustFile};

/// What a file is for, going by its content.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    /// Evidence, or what may be damaged or wrapped evidence.
    Evidence,
    /// A Testigo ledger: evidence in itself, and something to compare a packet with.
    Ledger,
    /// A detached SSH signature.
    Signature,
    /// A public key or a signer list. [`TrustFile::read`] reads it.
    Signers,
    /// Certificates for timestamps. [`TrustFile::read`] reads them.
    Certificates,
    /// A Sigstore trusted root. [`TrustFile::read`] reads it.
    SigstoreRoot,
    /// A private key, which Perito has no use for.
    PrivateKey,
    /// An agent's transcript: something to review, or to compare evidence with.
    Transcript,
    /// Anything else, such as a report or an artifact.
    Other,
}

impl FileKind {
    /// How much of a file [`FileKind::of`] looks at.
    pub const HEAD_BYTES: u64 = limits::TRUST_FILE_BYTES;

    /// `head` is the start of the file: at least [`FileKind::HEAD_BYTES`] bytes, or all of a smaller one.
    pub fn of(name: &str, head: &[u8]) -> Self {
        let is_whole = (head.len() as u64) < Self::HEAD_BYTES;
        let head = head.get(..Self::HEAD_BYTES as usize).unwrap_or(head);
        let text = text::decode(head);
        let text = text.trim_start();
        if text.starts_with(&format!("-----BEGIN {}-----", sshsig::PEM_LABEL)) {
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
        match self {
            Self::Signature => {
                Some("This is a detached signature, not evidence. Check the record that it signs.")
            }
            Self::Signers => {
                Some("This is a key or a signer list, not evidence. Give it as a signer to trust.")
            }
            Self::Certificates => {
                Some("This is a certificate, not evidence. Give it as one for timestamps.")
            }
            Self::SigstoreRoot => Some("This is a Sigstore trusted root, not evidence."),
            Self::PrivateKey => Some("This is a private key, not evidence. Keep it secret."),
            Self::Evidence | Self::Ledger | Self::Transcript | Self::Other => None,
        }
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

    /// What to say of a key or a certificate in DER, whose bytes do not survive being read as text.
    pub(super) fn binary_mistaken_for_evidence(bytes: &[u8]) -> Option<&'static str> {
        const DER_SEQUENCE: u8 = 0x30;
        if bytes.first() != Some(&DER_SEQUENCE) {
            return None;
        }
        Self::of("", bytes).mistaken_for_evidence()
    }

    fn of_trust_file(bytes: &[u8]) -> Self {
        match TrustFile::read(bytes) {
            Ok(TrustFile::Key(_) | TrustFile::List(_)) => Self::Signers,
            Ok(TrustFile::Certificates(_)) => Self::Certificates,
            Ok(TrustFile::SigstoreRoots(_)) => Self::SigstoreRoot,
            Err(TrustError::PrivateKey) => Self::PrivateKey,
            Err(_) => Self::Other,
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
