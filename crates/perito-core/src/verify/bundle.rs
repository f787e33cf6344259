//! Checks a Sigstore bundle, and hands what it signs to the checks of that format.

use std::io::Write;

use super::envelope;
use super::options::Receiver;
use super::work::AnyWork;
use crate::crosscheck::file::{ComparedFile, Comparison, FileHasher};
use crate::encoding::json::Document;
use crate::formats::dsse::OpaqueStatement;
use crate::formats::result::Checked;
use crate::formats::sigstore::{self, Bundle, BundleError, Content};
use crate::report::{Check, CheckCode};

/// The ending that makes `X.sigstore.json` the bundle of the file `X`.
pub(super) const ENDING: &str = ".sigstore.json";

/// `file` is the file that a message signature should cover, where that is known.
pub(super) fn check(
    bundle: Result<Bundle, BundleError>,
    file: Option<&[u8]>,
    receiver: &Receiver,
) -> Checked<AnyWork> {
    let Bundle { content, material } = match bundle {
        Ok(bundle) => bundle,
        Err(error) => return sigstore::refuse(&error),
    };
    let Receiver { trust, now, .. } = receiver;
    match content {
        Content::Envelope(payload) => {
            let (checklist, signed) = sigstore::check_envelope(payload, &material, trust, *now);
            envelope::check_payload(checklist, signed, receiver)
        }
        Content::Message(digest) => sigstore::check_message(digest, file, &material, trust, *now)
            .map(|file| OpaqueStatement::of_signed_file(file).into()),
    }
}

/// Reads a text that is one well-formed bundle with a message signature, as `cosign sign-blob` writes.
pub(super) fn read_message_signature(text: &str) -> Option<Bundle> {
    let document = Document::parse(text).ok()?;
    if document.repeated_name().is_some() {
        return None;
    }
    let bundle = Bundle::read(document.root()).ok()?;
    matches!(bundle.content, Content::Message(_)).then_some(bundle)
}

/// The digests of a file, to look for among the subjects of the attestations that came with it.
pub(super) fn as_artifact(name: &str, bytes: &[u8]) -> ComparedFile {
    let mut hasher = FileHasher::default();
    // Writing to a hasher cannot fail.
    let _ = hasher.write_all(bytes);
    hasher.finish(name, None)
}

/// An attestation that was given as a file's signature must have that file as a subject.
pub(super) fn require_subject(checked: Checked<AnyWork>, file: &ComparedFile) -> Checked<AnyWork> {
    let comparison = match checked.unverified_work() {
        Some(AnyWork::Dsse(statement)) => statement.compare(file),
        Some(_) => Comparison::Unrelated,
        None => return checked,
    };
    checked.and_check(match comparison {
        Comparison::Agrees(message) | Comparison::MatchesNamesake(message) => {
            Check::pass(CheckCode::Artifact, message)
        }
        Comparison::Contradicts(message) | Comparison::DiffersFromNamesake(message) => {
            Check::fail(CheckCode::Artifact, message)
        }
        Comparison::Unrelated => Check::fail(
            CheckCode::Artifact,
            "The file is not a subject of its bundle.",
        ),
    })
}
