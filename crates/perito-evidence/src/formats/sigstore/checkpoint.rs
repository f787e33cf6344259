//! A log's signed statement of the size and root of its tree (c2sp.org/tlog-checkpoint).

use perito_encoding::{base64, limits};

use super::error::BundleError;
use crate::crypto::key::PublicKey;

/// Checks that the log with this id and key signed this size and root. Witnesses may have signed the
/// checkpoint too, and their lines are passed over.
pub(super) fn verify(
    checkpoint: &str,
    size: u64,
    root: &[u8],
    log_id: &[u8],
    log_key: &PublicKey,
) -> Result<(), BundleError> {
    let Some((note, signature_lines)) = checkpoint.split_once("\n\n") else {
        return Err(BundleError::Checkpoint("has no signatures"));
    };
    let mut lines = note.split('\n');
    let (Some(_origin), Some(stated_size), Some(stated_root)) =
        (lines.next(), lines.next(), lines.next())
    else {
        return Err(BundleError::Checkpoint("lacks an origin, a size or a root"));
    };
    if stated_size != size.to_string() || base64::decode(stated_root).as_deref() != Some(root) {
        return Err(BundleError::Checkpoint(
            "is for another tree than the inclusion proof",
        ));
    }
    let limit = limits::CHECKPOINT_SIGNATURES;
    if signature_lines.lines().nth(limit).is_some() {
        return Err(BundleError::Limit {
            what: "signatures on a checkpoint",
            limit,
        });
    }
    for bytes in signature_lines.lines().filter_map(read_signature_line) {
        if let Some((key_hint, signature)) = bytes.split_first_chunk::<4>()
            && log_id.starts_with(key_hint)
            && log_key.verify(&[note.as_bytes(), b"\n"], signature).is_ok()
        {
            return Ok(());
        }
    }
    Err(BundleError::Checkpoint(
        "has no signature by the log that holds",
    ))
}

/// A line is an em dash, the signer's name, and base64.
fn read_signature_line(line: &str) -> Option<Vec<u8>> {
    let (_name, bytes) = line.strip_prefix("\u{2014} ")?.split_once(' ')?;
    base64::decode(bytes)
}
