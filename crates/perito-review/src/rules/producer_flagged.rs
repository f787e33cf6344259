//! The producer's own verdict on the work is adverse, and stands.
//!
//! agent-console's own reviewer says `block`, and nobody takes that back. Only Testigo's producers
//! record this, so `perito-core` applies the rule.

use super::{Definition, Needs};
use crate::finding::Severity;

pub(super) static RULE: Definition = Definition {
    description: "The producer's own verdict is adverse, such as agent-console's `block` or \
        `claim_contradicted`. A later favourable verdict, or a human who accepts the work, takes \
        it back",
    ..Definition::new(Severity::High, Needs::Other)
};
