//! The strict JSON that Dunstan reads, and the canonical JSON that it hashes and signs.

use serde::Serialize;

use crate::crypto::digest::Digest;
use crate::encoding::json::Dialect;

/// The dialect of both blocks and records.
pub(super) const STRICT_JSON: Dialect = Dialect::Interoperable { max_depth: 32 };

/// The canonical JSON of RFC 8785. Writing it cannot fail for a value that was parsed as [`STRICT_JSON`].
pub(super) fn canonical(value: &impl Serialize) -> Vec<u8> {
    serde_json_canonicalizer::to_vec(value).unwrap_or_default()
}

pub(super) fn digest(value: &impl Serialize) -> Digest {
    Digest::of(canonical(value))
}
