//! How good or bad something should look. Every front end takes its colours from here.

use serde::{Deserialize, Serialize};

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
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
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
