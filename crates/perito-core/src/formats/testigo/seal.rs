//! The payload of a `seal` event: what a branch's work tree held, in terms that survive a rebase.

use perito_encoding::digest::Digest;
use serde::{Deserialize, Serialize};

use crate::crosscheck::work_tree::ChangeSet;

/// What `perito seal` adds to the ledger before it signs.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Seal {
    /// The work tree when it was sealed.
    pub sealed: ChangeSet,
    /// The work trees that the last checks ran on.
    pub tested: Vec<TestedChanges>,
}

/// The changes from the base that some checks ran on.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TestedChanges {
    /// The ids of the states that had these changes, as the checks' results give them.
    pub trees: Vec<Digest>,
    /// The changes.
    #[serde(flatten)]
    pub set: ChangeSet,
}
