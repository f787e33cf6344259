//! SHA-256 digests.

use std::{fmt, io};

use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};

use crate::json::{Json, MemberOrder};

/// How many bytes are hashed in one call. A browser switches to optimised WebAssembly only between
/// calls, so one call over a large file would run far slower.
pub const HASH_PIECE: usize = 64 * 1024;

/// A SHA-256 digest, written as 64 lower-case hex digits.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
#[cfg_attr(feature = "schema", schemars(with = "String"), ts(type = "string"))]
#[serde(into = "String", try_from = "String")]
pub struct Digest([u8; 32]);

impl Digest {
    /// The digest of these bytes.
    pub fn of(bytes: impl AsRef<[u8]>) -> Self {
        let mut hasher = Hasher::default();
        hasher.update_in_pieces(bytes.as_ref());
        hasher.finish()
    }

    /// The digest of a value as it is serialised. That text is never held in memory whole.
    pub fn of_json(value: Json<'_>, order: MemberOrder) -> Self {
        let mut hasher = Hasher::default();
        value.stringify_into(order, &mut |piece| hasher.update(piece));
        hasher.finish()
    }

    /// Reads exactly 64 lower-case hex digits, the only spelling that the formats allow.
    pub fn parse(text: &str) -> Option<Self> {
        if !is_lower_hex(text) {
            return None;
        }
        let mut bytes = [0; 32];
        hex::decode_to_slice(text, &mut bytes).ok()?;
        Some(Self(bytes))
    }

    /// Reads a digest as people type or paste it: in either case, with space round it.
    pub fn parse_typed(text: &str) -> Option<Self> {
        Self::parse(&text.trim().to_ascii_lowercase())
    }

    /// The first eight bytes, which are enough to look a digest up by.
    pub fn prefix(&self) -> u64 {
        self.0.first_chunk().copied().map_or(0, u64::from_be_bytes)
    }

    /// Enough of the digest to tell it from others in a message.
    pub fn short(&self) -> String {
        format!("{:.12}…", self.to_string())
    }
}

pub fn is_lower_hex(text: &str) -> bool {
    // Unlike `all`, `fold` has no early exit, which lets the compiler check many bytes at once.
    text.bytes().fold(true, |valid, byte| {
        valid & matches!(byte, b'0'..=b'9' | b'a'..=b'f')
    })
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&hex::encode(self.0))
    }
}

impl fmt::Debug for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl From<Digest> for String {
    fn from(digest: Digest) -> Self {
        digest.to_string()
    }
}

impl TryFrom<String> for Digest {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        Self::parse(&text).ok_or("not 64 lower-case hex digits")
    }
}

/// Computes a [`Digest`] from pieces: write them into it.
#[derive(Clone, Default)]
pub struct Hasher(Sha256);

impl io::Write for Hasher {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.update_in_pieces(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Hasher {
    pub fn update(&mut self, piece: impl AsRef<[u8]>) {
        self.0.update(piece);
    }

    fn update_in_pieces(&mut self, bytes: &[u8]) {
        for piece in bytes.chunks(HASH_PIECE) {
            self.update(piece);
        }
    }

    /// The digest of all that was written.
    pub fn finish(self) -> Digest {
        Digest(self.0.finalize().into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::json::Document;

    #[test]
    fn json_is_hashed_as_javascript_would_write_it() {
        let document = Document::parse(r#"{ "b": [1.0, "\u0061"], "1": null }"#).unwrap();
        assert_eq!(
            Digest::of_json(document.root(), MemberOrder::JavaScript),
            Digest::of(r#"{"1":null,"b":[1,"a"]}"#)
        );
    }
}
