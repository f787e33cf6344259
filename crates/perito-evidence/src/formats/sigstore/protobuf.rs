//! Protobuf's JSON: bytes are base64, 64-bit integers are strings, and a zero or an empty list may be
//! left out. Each function takes the name that an error should give the value.

use perito_encoding::base64;
use perito_encoding::json::Json;

use super::error::BundleError;
use crate::crypto::x509::algorithm::Hash;

pub(super) fn bytes(value: Json<'_>, name: &'static str) -> Result<Vec<u8>, BundleError> {
    match base64::decode(&value.text()) {
        Some(bytes) if !bytes.is_empty() => Ok(bytes),
        _ => Err(BundleError::Malformed(name)),
    }
}

/// An integer that is not negative.
pub(super) fn count(value: Json<'_>, name: &'static str) -> Result<u64, BundleError> {
    if value.is_absent_or_null() {
        return Ok(0);
    }
    let count = match value.as_str() {
        Some(digits) => digits.parse().ok(),
        None => value.as_count(),
    };
    count.ok_or(BundleError::Malformed(name))
}

pub(super) fn list<'a>(
    value: Json<'a>,
    what: &'static str,
    limit: usize,
) -> Result<impl Iterator<Item = Json<'a>>, BundleError> {
    if !value.is_array() && !value.is_absent_or_null() {
        return Err(BundleError::Malformed(what));
    }
    if value.items().nth(limit).is_some() {
        return Err(BundleError::Limit { what, limit });
    }
    Ok(value.items())
}

/// A hash by protobuf's name for it, or by that of Rekor v1.
pub(super) fn hash(name: Json<'_>) -> Option<Hash> {
    match &*name.text() {
        "SHA2_256" | "sha256" => Some(Hash::Sha256),
        "SHA2_384" | "sha384" => Some(Hash::Sha384),
        "SHA2_512" | "sha512" => Some(Hash::Sha512),
        _ => None,
    }
}
