//! Finds out what each new file is: evidence, something that goes with it, or something to trust.

use perito_core::{FileKind, TrustError, TrustFile, limits};

use super::host::{self, Host};
use crate::protocol::{Classified, FileRef, Origin, Purpose, WorkerError};
use crate::trusted::TrustContents;

pub fn classify(host: &impl Host, files: Vec<FileRef>) -> Classified {
    let mut classified = Classified::default();
    for file in files {
        if file.origin == Origin::Trust {
            match read_trust_file(host, &file) {
                Ok(contents) => classified.trust_files.push((file, contents)),
                Err(refusal) => classified.refused.push((file, refusal.to_string())),
            }
            continue;
        }
        let Ok(head) = host::read(host, &file, FileKind::HEAD_BYTES, |_| {}) else {
            // Passing the file on as evidence ensures that the failure to read it is reported.
            classified.files.push((file, Purpose::Evidence));
            continue;
        };
        let kind = FileKind::of(&file.name, &head);
        if file.origin != Origin::Comparison
            && matches!(kind, FileKind::Signers | FileKind::Certificates(_))
            && let Ok(trust_file) = TrustFile::read(&head)
        {
            classified.trust_files.push((file, trust_file.into()));
            continue;
        }
        let purpose = purpose(&kind, file.origin);
        classified.files.push((file, purpose));
    }
    classified
}

fn purpose(kind: &FileKind, origin: Origin) -> Purpose {
    match (kind, origin) {
        (FileKind::Evidence | FileKind::Ledger, Origin::Comparison) => Purpose::Ledger,
        (_, Origin::Comparison) => Purpose::Other,
        (FileKind::Evidence, _) => Purpose::Evidence,
        (FileKind::Ledger, _) => Purpose::Ledger,
        (FileKind::Signature, _) => Purpose::Signature,
        _ => Purpose::Other,
    }
}

/// Why a file that was picked with the trust controls cannot be trusted.
#[derive(Debug, thiserror::Error)]
enum Refusal {
    #[error(
        "It is larger than {} MiB, the limit for keys, signer lists and certificates.",
        limits::TRUST_FILE_BYTES >> 20
    )]
    TooLarge,
    #[error(transparent)]
    Unreadable(#[from] WorkerError),
    #[error(transparent)]
    Content(#[from] TrustError),
}

fn read_trust_file(host: &impl Host, file: &FileRef) -> Result<TrustContents, Refusal> {
    // A list is never read in part, since the rest of its signers would silently be left out.
    if file.size > limits::TRUST_FILE_BYTES {
        return Err(Refusal::TooLarge);
    }
    let bytes = host::read(host, file, limits::TRUST_FILE_BYTES, |_| {})?;
    Ok(TrustFile::read(&bytes)?.into())
}
