//! Compares a chain with other ledgers, with the files that it refers to, and with git.

pub(super) mod commits;
pub(super) mod files;
pub(super) mod head;
pub(super) mod ledger;
