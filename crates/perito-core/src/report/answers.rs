//! The result in plain words. The wording is in the core, so that no two front ends can disagree.

use perito_encoding::tone::Tone;
use perito_evidence::integrity::Answer;
use serde::{Deserialize, Serialize};

/// What a receiver wants to know.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Answers {
    /// The whole result in one line. Its tone is good only if a named key signed the evidence and
    /// nothing was found against the work.
    pub headline: Answer,
    /// Is it intact?
    pub intact: Answer,
    /// Who signed it?
    pub signer: Answer,
    /// What does it show?
    pub work: Answer,
    /// What the receiver can do next to settle an open question, such as naming a key.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub next_step: Option<String>,
    /// What even a good result leaves open.
    pub not_proven: Vec<String>,
}

impl Default for Answers {
    fn default() -> Self {
        let unknown = Answer::new(
            Tone::Neutral,
            "Unknown",
            "Nothing in this file can be relied on as it stands.",
        );
        let [headline, intact, signer, work] = std::array::from_fn(|_| unknown.clone());
        Self {
            headline,
            intact,
            signer,
            work,
            next_step: None,
            not_proven: Vec::new(),
        }
    }
}
