//! How good or bad something should look. Every front end takes its colours from here.

use serde::{Deserialize, Serialize};

use super::check::Status;
use super::finding::Severity;
use crate::crypto::timestamp::TimestampStatus;

/// How something should look, from the worst to the best.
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
pub enum Tone {
    /// Do not rely on it.
    Bad,
    /// Look closer.
    Caution,
    /// Neither good nor bad.
    Neutral,
    /// As it should be.
    Good,
}

impl Tone {
    /// Its name in JSON.
    pub fn name(self) -> &'static str {
        self.into()
    }
}

impl Severity {
    /// How a finding of this severity should look.
    pub fn tone(self) -> Tone {
        match self {
            Self::Low | Self::Medium => Tone::Caution,
            Self::High | Self::Critical => Tone::Bad,
        }
    }
}

impl Status {
    /// How a check with this status should look.
    pub fn tone(self) -> Tone {
        match self {
            Self::Pass => Tone::Good,
            Self::Fail => Tone::Bad,
            Self::Warn => Tone::Caution,
            Self::Skipped => Tone::Neutral,
        }
    }
}

impl TimestampStatus {
    /// How a timestamp with this status should look.
    pub fn tone(self) -> Tone {
        match self {
            Self::None => Tone::Neutral,
            Self::Verified => Tone::Good,
            Self::Declared => Tone::Caution,
            Self::Mismatch | Self::Invalid => Tone::Bad,
        }
    }
}
