//! How far one part of a piece of evidence can be relied on.

use serde::{Deserialize, Serialize};

/// How far an item can be relied on, from the most to the least.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Assurance {
    /// Perito recomputed it.
    Recomputed,
    /// The evidence withheld it, and another file supplied the original, which fits its hash.
    Disclosed,
    /// It is the sender's word, and cannot be recomputed from the evidence.
    Stated,
    /// It was read from a transcript, which nobody signed.
    Transcript,
    /// It comes from a file that did not pass its checks.
    Unverified,
    /// Only its place in the chain is given.
    Stub,
    /// It was edited for export, so all of it is the signer's word.
    Redacted,
    /// It fails its own checks.
    Broken,
}

impl Assurance {
    /// Its name in JSON.
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// What it means, in a few words.
    pub fn explanation(self) -> &'static str {
        match self {
            Self::Recomputed => "checked by Perito",
            Self::Disclosed => "disclosed by another file",
            Self::Stated => "the sender's word",
            Self::Transcript => "the transcript's word",
            Self::Unverified => "unverified",
            Self::Stub => "withheld",
            Self::Redacted => "redacted: edited, so it cannot be checked",
            Self::Broken => "broken",
        }
    }
}
