//! Sorts the files of a mixed bundle by what each is for.

use super::dispatch::DetectedFormat;
use crate::crypto::sshsig;
use crate::crypto::timestamp::Certificate;
use crate::encoding::json::Document;
use crate::encoding::text;
use crate::limits;
use crate::trust::{Signer, SignerList};

/// What a file is for, going by its content.
#[derive(Clone)]
pub enum FileKind {
    /// Evidence, or what may be damaged evidence.
    Evidence,
    /// A Testigo ledger: evidence in itself, and something to hold a packet against.
    Ledger,
    /// A detached SSH signature.
    Signature,
    /// A key or a signer list.
    Signers,
    /// Certificates for timestamps.
    Certificates(Vec<Certificate>),
    /// Anything else, such as a transcript, a report or an artifact.
    Other,
}

impl FileKind {
    /// How much of a file [`FileKind::of`] needs.
    pub const HEAD_BYTES: u64 = limits::TRUST_FILE_BYTES;

    /// `head` is the file's first [`FileKind::HEAD_BYTES`] bytes, or all of a smaller one.
    pub fn of(name: &str, head: &[u8]) -> Self {
        let text = text::decode(head);
        let (start, is_whole) = (text.trim_start(), (head.len() as u64) < Self::HEAD_BYTES);
        if start.starts_with(['{', '[']) {
            return Self::of_json(name, start, is_whole);
        }
        let has_signers = || {
            Signer::from_key(&text).is_ok()
                || SignerList::parse(&text).is_ok_and(|list| !list.signers.is_empty())
        };
        if start.starts_with(&format!("-----BEGIN {}-----", sshsig::PEM_LABEL)) {
            Self::Signature
        } else if is_named_like_evidence(name) {
            Self::Evidence
        } else if !is_whole {
            Self::Other
        } else if let Ok(certificates) = Certificate::read_all(head) {
            Self::Certificates(certificates)
        } else {
            if has_signers() {
                Self::Signers
            } else {
                Self::Other
            }
        }
    }

    /// What to tell someone who gave such a file as evidence.
    pub(crate) fn mistaken_for_evidence(&self) -> Option<&'static str> {
        match self {
            Self::Signature => {
                Some("This is a detached signature, not evidence. Check the record that it signs.")
            }
            Self::Signers => {
                Some("This is a key or a signer list, not evidence. Give it as a signer to trust.")
            }
            Self::Certificates(_) => {
                Some("This is a certificate, not evidence. Give it as one for timestamps.")
            }
            Self::Evidence | Self::Ledger | Self::Other => None,
        }
    }

    fn of_json(name: &str, text: &str, is_whole: bool) -> Self {
        let whole = is_whole
            .then(|| Document::parse(text).ok())
            .flatten()
            .map(|document| DetectedFormat::of(document.root()));
        let is_well_formed = || {
            whole.is_some()
                || text
                    .lines()
                    .next()
                    .is_some_and(|line| Document::parse(line).is_ok())
        };
        match whole.unwrap_or_else(|| DetectedFormat::of_lines(text)) {
            Some(DetectedFormat::LedgerEvent) => Self::Ledger,
            None if !is_named_like_evidence(name)
                && (text.starts_with('[') || is_well_formed()) =>
            {
                Self::Other
            }
            _ => Self::Evidence,
        }
    }
}

/// A file with such a name is never passed over, so damage cannot hide it.
pub(crate) fn is_named_like_evidence(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    [".proofpack.json", ".receipt.json", ".intoto.jsonl"]
        .iter()
        .any(|ending| name.ends_with(ending))
}
