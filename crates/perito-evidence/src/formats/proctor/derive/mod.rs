//! Derives each of a receipt's conclusions again, by Proctor's own rules.

pub mod claims;
pub mod compare;
pub mod consistency;
pub mod findings;
pub mod git_operations;
pub mod score;
pub mod tests_run;
