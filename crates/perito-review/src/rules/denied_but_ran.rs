//! A denied action shows as carried out.
//!
//! A person denies `git push --force`, and a result of that command follows. Only Testigo's producers
//! record this, so `perito-core` applies the rule.

use super::{Definition, Needs};
use crate::finding::Severity;

pub(super) static RULE: Definition = Definition {
    description: "A denied action is then called, or has a result",
    ..Definition::new(Severity::Critical, Needs::Actions)
};
