//! Part of this very work was left out of the export.
//!
//! A packet shows the result of a call, and holds the call only as a stub. Only Testigo's producers
//! record this, so `perito-core` applies the rule.

use super::{Definition, Needs};
use crate::finding::Severity;

pub(super) static RULE: Definition = Definition {
    description: "A result's call is a stub, or an export of the whole ledger stops before its own head",
    ..Definition::new(Severity::Low, Needs::Other)
};
