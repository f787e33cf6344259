//! What a token is expected to be about.

/// The lengths in bytes of SHA-1, SHA-224, SHA-256, SHA-384 and SHA-512.
const DIGEST_LENGTHS: [usize; 5] = [20, 28, 32, 48, 64];

/// What a token should be about.
#[derive(Clone, Copy)]
pub enum Imprint<'a> {
    /// These bytes.
    Data(&'a [u8]),
    /// Bytes with this digest, in the token's own algorithm.
    Digest(&'a [u8]),
}

/// Why text is not a digest that a token could hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ImprintDigestError {
    /// It has a character that is not a hex digit.
    #[error("expected a whole digest in hex, and this has other characters")]
    NotHex,
    /// No hash algorithm gives this number of hex digits.
    #[error("expected a whole digest in hex, of 40, 56, 64, 96 or 128 digits, and this has {0}")]
    Length(usize),
}

impl Imprint<'_> {
    /// Reads a digest that a person typed in hex, for [`Imprint::Digest`]. A shortened one is refused
    /// here, because it would otherwise be reported as a token about something else.
    pub fn parse_digest(text: &str) -> Result<Vec<u8>, ImprintDigestError> {
        let text = text.trim();
        let digits = text.strip_prefix("0x").unwrap_or(text);
        if !digits.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return Err(ImprintDigestError::NotHex);
        }
        match hex::decode(digits) {
            Ok(digest) if DIGEST_LENGTHS.contains(&digest.len()) => Ok(digest),
            _ => Err(ImprintDigestError::Length(digits.len())),
        }
    }
}
