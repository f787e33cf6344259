//! A work tree by its content, as the recorder writes it and the gate compares it with a branch.

use serde::{Deserialize, Serialize};

use crate::report::Citation;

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
#[derive(Clone, Debug)]
pub(crate) struct RecordedContent {
    /// The work tree when the packet was sealed.
    pub sealed: ChangeSet,
    /// The work trees that checks ran on.
    pub tested: Vec<ChangeSet>,
    /// The runs that no later run has replaced, oldest first.
    pub runs: Vec<RecordedCheck>,
}

/// One run of a check.
#[derive(Clone, Debug)]
pub(crate) struct RecordedCheck {
    /// One simple command, in quotes for a message.
    pub text: String,
    /// If the policy in the work tree named it under `[checks]`: that simple command.
    pub declared_as: Option<String>,
    /// Where it ran. It is empty for the top of the work tree.
    pub folder: String,
    pub is_test: bool,
    /// Whether it takes in all tests under `folder`, whatever the policy declares.
    pub is_unfiltered: bool,
    /// Whether the recorder saw that the project has no tests outside `folder`.
    pub folder_holds_all_tests: bool,
    pub result: CheckEnding,
    /// The position in [`RecordedContent::tested`] of what it ran on, if that is known.
    pub tested: Option<usize>,
    pub places: Vec<Citation>,
}

/// Each message says why the run is no pass, and what to do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum CheckEnding {
    Passed,
    /// It failed, or may have. It stands against a pass on the same code.
    Open(String),
    /// It shows nothing, as when a pipe hid its result and another run on the same code passed.
    Harmless(String),
}
