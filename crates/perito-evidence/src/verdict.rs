//! The verdict on the evidence, and the evidence's own outcome for the work.

use serde::{Deserialize, Serialize};

/// Whether the evidence is intact and who signed it, from the worst to the best.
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
pub enum Verdict {
    /// Altered, malformed, or not evidence.
    Invalid,
    /// Intact, but unsigned or signed by none of the named keys.
    Untrusted,
    /// Needs a key, or uses a version, algorithm or size that Perito does not handle.
    Unchecked,
    /// Intact, but no signer was named, so anyone could have made it.
    Unconfirmed,
    /// Intact, and signed by a named key.
    Verified,
}

impl Verdict {
    /// Its name in JSON.
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// The evidence's own verdict on the work, recomputed.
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
pub enum Outcome {
    /// The work passes.
    Pass,
    /// The work fails.
    Fail,
    /// The evidence cannot settle it.
    Unverifiable,
}
