//! A maintainer's signed word that one change may be merged, although something stops it. It is the only
//! event of a Testigo packet.

use serde::{Deserialize, Serialize};

use crate::crosscheck::work_tree::SealedChanges;
use crate::report::{Finding, Reason, UnmetCode};

/// The payload of a `waiver` event.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Waiver {
    /// Why, in its signer's words.
    pub reason: String,
    /// The address with which its signer commits. It need not be the one in the signer list.
    pub email: String,
    /// The change that it is for.
    pub change: SealedChanges,
    /// What stopped that change.
    pub accepts: Vec<Accepted>,
}

/// One thing that a waiver accepts.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Accepted {
    /// The reason's code. It is `fail-on` for a finding.
    pub code: UnmetCode,
    /// The reason in words, or a finding's rule and message.
    pub message: String,
}

impl Accepted {
    /// For a reason that is no finding.
    pub fn reason(reason: &Reason) -> Self {
        Self {
            code: reason.code,
            message: reason.message.clone(),
        }
    }

    /// For a finding.
    pub fn finding(finding: &Finding) -> Self {
        Self {
            code: UnmetCode::FailOn,
            message: format!("{}: {}", finding.rule, finding.message),
        }
    }
}

impl Waiver {
    /// Whether it accepts this, given that it is for the change at hand. A reason about the change as a
    /// whole is matched by its code alone, since its words vary with the base.
    pub fn accepts(&self, asked: &Accepted) -> bool {
        use UnmetCode::{Base, Checks, Evidence, Repo, Tested};
        self.accepts.iter().any(|own| match (own.code, asked.code) {
            (Evidence | Base | Repo, Evidence | Base | Repo)
            | (Tested, Tested)
            | (Checks, Checks) => true,
            _ => own == asked,
        })
    }
}
