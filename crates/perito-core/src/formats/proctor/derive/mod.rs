//! Derives each of a receipt's conclusions again, by Proctor's own rules.

pub(super) mod claims;
pub(super) mod compare;
pub(super) mod consistency;
pub(super) mod findings;
pub(super) mod git_operations;
pub(super) mod score;
pub(super) mod tests_run;
