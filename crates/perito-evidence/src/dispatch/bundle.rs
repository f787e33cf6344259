//! Checks a Sigstore bundle, and hands what it signs to the checks of that format.

use std::io::Write;

use perito_encoding::json::Document;

use super::{CheckOptions, Contents, envelope};
use crate::check::Check;
use crate::check_code::CheckCode;
use crate::checklist::Checked;
use crate::compared_file::{ComparedFile, Comparison, FileHasher};
use crate::formats::dsse::OpaqueStatement;
use crate::formats::sigstore::{self, Bundle, BundleError, Content};
use crate::formats::testigo::Summary;

/// The ending that makes `X.sigstore.json` the bundle of the file `X`.
pub const ENDING: &str = ".sigstore.json";

/// `file` is the file that a message signature should cover, where that is known.
pub(super) fn check<S: Summary>(
    bundle: Result<Bundle, BundleError>,
    file: Option<&[u8]>,
    options: CheckOptions<'_>,
) -> Checked<Contents<S>> {
    let Bundle { content, material } = match bundle {
        Ok(bundle) => bundle,
        Err(error) => return sigstore::refuse(&error),
    };
    let CheckOptions { trust, now, .. } = options;
    match content {
        Content::Envelope(payload) => {
            let (checklist, signed) = sigstore::check_envelope(payload, &material, trust, now);
            envelope::check_payload(checklist, signed, options)
        }
        Content::Message(digest) => sigstore::check_message(digest, file, &material, trust, now)
            .map(OpaqueStatement::of_signed_file)
            .boxed(Contents::Dsse),
    }
}

/// Reads a text that is one well-formed bundle with a message signature, as `cosign sign-blob` writes.
pub fn read_message_signature(text: &str) -> Option<Bundle> {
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
pub(super) fn require_subject<S: Summary>(
    checked: Checked<Contents<S>>,
    file: &ComparedFile,
) -> Checked<Contents<S>> {
    let comparison = match checked.unverified_work() {
        Some(Contents::Dsse(statement)) => statement.compare(file),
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
