//! The strict JSON that Dunstan reads, and the canonical JSON (RFC 8785) that it hashes and signs.

use perito_encoding::digest::Digest;
use perito_encoding::json::{Dialect, Document, Json, MemberOrder};
use serde::Serialize;

/// The dialect of both blocks and records.
pub const STRICT_JSON: Dialect = Dialect::Interoperable { max_depth: 32 };

pub fn canonical(value: Json<'_>) -> String {
    value.stringify_in(MemberOrder::Canonical)
}

/// Whether the value is written in its canonical form, as it is in a record that nobody has re-indented.
pub fn is_canonical(value: Json<'_>) -> bool {
    let mut rest = Some(value.raw());
    value.stringify_into(MemberOrder::Canonical, &mut |piece| {
        rest = rest.and_then(|rest| rest.strip_prefix(piece));
    });
    rest == Some("")
}

pub fn digest(value: Json<'_>) -> Digest {
    Digest::of_json(value, MemberOrder::Canonical)
}

/// The canonical JSON of a value that Perito has computed. It is empty for a value that is not JSON,
/// which no value that was parsed as [`STRICT_JSON`] can lead to.
pub fn to_canonical(value: &impl Serialize) -> String {
    let text = serde_json::to_string(value).unwrap_or_default();
    match Document::parse(&text) {
        Ok(document) => canonical(document.root()),
        Err(_) => String::new(),
    }
}
