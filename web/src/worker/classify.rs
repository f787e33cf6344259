//! Finds out what each new file is: evidence, something that goes with it, or something to trust.

use perito_core::file_set::Files;
use perito_core::text::file_name;
use perito_core::{FileKind, ProjectPolicy, TrustError, TrustFile, limits};

use crate::protocol::{Classified, FileRef, Origin, PolicyOffer, Purpose, WorkerError};
use crate::trusted::TrustContents;

pub fn classify(reader: &dyn Files, files: Vec<FileRef>) -> Classified {
    let mut classified = Classified::default();
    for file in files {
        match file.origin {
            Origin::Trust => match read_trust_file(reader, &file) {
                Ok(contents) => classified.trust_files.push((file, contents)),
                Err(refusal) => classified.refused.push((file, refusal.to_string())),
            },
            Origin::Comparison(_) => classified.files.push((file, Purpose::Compared)),
            Origin::Loose | Origin::Folder | Origin::Sample => {
                add_by_content(&mut classified, reader, file);
            }
        }
    }
    classified
}

fn add_by_content(classified: &mut Classified, reader: &dyn Files, file: FileRef) {
    let Ok(head) = reader.read_start(&(&file).into(), FileKind::HEAD_BYTES as usize) else {
        // Passing the file on as evidence ensures that the failure to read it is reported.
        classified.files.push((file, Purpose::Evidence));
        return;
    };
    if file_name(&file.name) == file_name(ProjectPolicy::PATH) {
        return add_policy(classified, file, &head);
    }
    let purpose = match FileKind::of(&file.name, &head) {
        FileKind::Evidence => Purpose::Evidence,
        FileKind::Ledger => Purpose::Ledger,
        FileKind::Transcript => Purpose::Transcript,
        FileKind::Signature => Purpose::Signature,
        FileKind::Signers | FileKind::Certificates | FileKind::SigstoreRoot => Purpose::Trust,
        // The command takes any file of this name as the signature, and says what is wrong with it.
        FileKind::Other if file.name.ends_with(".sig") => Purpose::Signature,
        FileKind::PrivateKey | FileKind::Other => Purpose::Other,
    };
    if purpose == Purpose::Trust
        && let Ok(trust_file) = TrustFile::read(&head)
    {
        classified
            .trust_files
            .push((file.clone(), trust_file.into()));
        if file.origin == Origin::Sample {
            return;
        }
    }
    classified.files.push((file, purpose));
}

fn add_policy(classified: &mut Classified, file: FileRef, bytes: &[u8]) {
    match ProjectPolicy::conditions(bytes) {
        Ok(policy) => {
            classified.policies.push(PolicyOffer {
                file: file.clone(),
                policy,
            });
            classified.files.push((file, Purpose::Policy));
        }
        Err(error) => {
            classified.refused.push((
                file.clone(),
                format!("It is not a policy of Perito's: {error}."),
            ));
            classified.files.push((file, Purpose::Other));
        }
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

fn read_trust_file(reader: &dyn Files, file: &FileRef) -> Result<TrustContents, Refusal> {
    let bytes = reader
        .read(&file.into(), limits::TRUST_FILE_BYTES)
        .map_err(WorkerError::from)?
        .ok_or(Refusal::TooLarge)?;
    Ok(TrustFile::read(&bytes)?.into())
}
