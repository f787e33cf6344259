//! Compares evidence with things from outside it: other files, a chain's head and a git repository.

pub mod repository;
// Only the gate reads all that is recorded of a check run.
#[cfg_attr(not(feature = "gate"), allow(dead_code))]
pub mod work_tree;
