//! Whether the work meets the receiver's conditions.

use perito_review::CannotTell;
use serde::{Deserialize, Serialize};

/// Whether the work passes: its own outcome, and all that the receiver asked for.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Gate {
    /// Whether nothing is unmet.
    pub met: bool,
    /// The conditions that the receiver set, as flags.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub conditions: Vec<String>,
    /// The reasons why not.
    pub unmet: Vec<Unmet>,
    /// Rules that could not be applied, because the evidence hides what they need.
    pub cannot_tell: Vec<CannotTell>,
}

/// One reason why the gate is not met.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
pub struct Unmet {
    /// A stable name for scripts.
    pub code: UnmetCode,
    /// The reason in words.
    pub message: String,
}

/// Which condition is not met. Scripts depend on these names.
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
    strum::IntoStaticStr,
)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum UnmetCode {
    /// The evidence is not known to be intact, so nothing else was judged.
    Intact,
    /// The evidence's own outcome for the work is not a pass.
    Outcome,
    /// A finding reaches the severity of `--fail-on`.
    FailOn,
    /// `--require timestamp` is not met.
    Timestamp,
    /// `--require proven` is not met.
    Proven,
    /// `--require checks` is not met.
    Checks,
    /// `--require tested` is not met.
    Tested,
    /// `--require approvals` is not met.
    Approvals,
    /// `--require complete` is not met.
    Complete,
    /// `--require format` is not met.
    Format,
    /// The comparison that `--with` asks for failed.
    With,
    /// The comparison that `--head` asks for failed.
    Head,
    /// The comparison that `--repo` asks for failed.
    Repo,
    /// The evidence is not of the change since the base.
    Base,
    /// `--require continuous` is not met.
    Continuous,
    /// Another packet of the run shares a history with this one, and then differs.
    Fork,
    /// The branch adds no evidence.
    Evidence,
    /// The branch's evidence is not from a signer whom the base trusts.
    Signer,
    /// The branch's own policy file cannot be read.
    Policy,
}
