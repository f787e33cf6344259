//! The head of a Testigo chain, which a receiver may have noted earlier.

use std::fmt;
use std::str::FromStr;

use perito_encoding::digest::Digest;
use serde::{Deserialize, Serialize};

/// An event of a Testigo chain, named by its number and hash.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Head {
    /// Its number.
    pub seq: u64,
    /// Its hash.
    pub hash: Digest,
}

impl FromStr for Head {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let read = |(seq, hash): (&str, _)| {
            Some(Self {
                seq: seq.parse().ok()?,
                hash: Digest::parse_typed(hash)?,
            })
        };
        text.trim()
            .split_once(':')
            .and_then(read)
            .ok_or("expected SEQ:HASH, with all 64 hex digits of the hash")
    }
}

impl fmt::Display for Head {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.seq, self.hash)
    }
}
