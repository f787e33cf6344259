//! A work tree by its content, as the recorder writes it and the gate compares it with a branch.

use perito_encoding::digest::Digest;
use perito_review::Run;
use serde::{Deserialize, Serialize};

/// Git's mode for a path that is not there.
pub const DELETED_MODE: &str = "000000";

/// One path that differs from a commit.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FileChange {
    /// From the top of the work tree, as [`path_from_bytes`](crate::repository::path_from_bytes) spells it.
    pub path: String,
    /// Git's mode, such as `100644`, or [`DELETED_MODE`].
    pub mode: String,
    /// The object id of its content after git's filters. It is empty if the path was deleted.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub oid: String,
    /// The object id that the path has in the base. It is empty if the path is new.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub base_oid: String,
}

impl FileChange {
    /// Whether the path is gone.
    pub fn is_deletion(&self) -> bool {
        self.mode == DELETED_MODE
    }

    /// Whether the path is now a file, and not a link or a submodule.
    pub fn is_regular_file(&self) -> bool {
        self.mode.starts_with("100")
    }
}

/// Every path in which a work tree differs from a commit, exempt paths and evidence included.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ChangeSet {
    /// The commit. It is empty in a repository that has none yet.
    pub base: String,
    /// Sorted by path. A rename is a deletion and an addition.
    pub changes: Vec<FileChange>,
}

/// What a packet from Perito's recorder says of the work tree. Each set is from the branch's merge base
/// as it was at that time.
pub(crate) struct RecordedContent {
    /// The work tree when the packet was sealed.
    pub sealed: ChangeSet,
    /// The work trees that checks ran on.
    pub tested: Vec<TestedChanges>,
    /// The runs in the project that no later run has replaced, oldest first.
    pub runs: Vec<Run>,
}

impl RecordedContent {
    /// The position in `tested` of what a run ran on, if that is known.
    pub fn position_of(&self, run: &Run) -> Option<usize> {
        let id = run.tree.as_ref()?.id;
        self.tested
            .iter()
            .position(|tested| tested.trees.contains(&id))
    }
}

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
