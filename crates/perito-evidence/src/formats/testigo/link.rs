//! The hashes that join events into a chain.

use std::fmt;

use perito_encoding::digest::Digest;
use perito_encoding::json::Json;

/// What an event points back to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Link {
    /// The start of the ledger.
    Genesis,
    Event(Digest),
}

impl Link {
    pub fn read(value: Json<'_>) -> Option<Self> {
        let text = value.as_str()?;
        if text == "genesis" {
            Some(Self::Genesis)
        } else {
            Digest::parse(&text).map(Self::Event)
        }
    }
}

impl fmt::Display for Link {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Genesis => f.write_str("genesis"),
            Self::Event(hash) => f.write_str(&hash.short()),
        }
    }
}

/// An event's `prevHash` and `hash`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Links {
    pub previous: Link,
    pub hash: Digest,
}
