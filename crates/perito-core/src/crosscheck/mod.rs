//! Compares evidence with things from outside it: other files, a chain's head and a git repository.

pub(crate) mod file;
pub(crate) mod head;
pub mod repository;
#[allow(dead_code)]
pub mod work_tree;
