//! Who allowed the recorded actions.

use crate::report::Citation;
use crate::text::{list_some, plural};

#[derive(Default)]
pub(super) struct Approvals {
    pub allowed: usize,
    pub denied: usize,
    /// Actions that no person is shown to have allowed, and events that could hide one.
    pub not_allowed: Vec<Citation>,
}

impl Approvals {
    pub fn all_by_a_human(&self) -> Result<(), String> {
        match (self.allowed, self.not_allowed.len()) {
            (0, 0) => Err("No allowed action is recorded.".into()),
            (_, 0) => Ok(()),
            (_, count) => Err(format!(
                "No recomputed approval by a human is shown for {}: {}.",
                plural(count, "action"),
                list_some(&self.not_allowed)
            )),
        }
    }
}
