//! A work tree by its content, as the recorder writes it and the gate compares it with a branch.

use perito_encoding::digest::{Digest, Hasher};
use perito_review::{Run, is_bytecode_cache};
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

    /// Whether it is a cache that Python writes whenever it runs. That adds nothing to the sources
    /// beside it, and not every project has git ignore it.
    pub fn is_new_cache_file(&self) -> bool {
        is_bytecode_cache(&self.path) && self.base_oid.is_empty()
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

/// A work tree as a packet publishes it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SealedChanges {
    /// The commit that it is compared with: the branch's merge base at that time.
    pub base: String,
    /// Sorted by path.
    pub changes: Vec<FileChange>,
    /// The further new files, which the work did not make and git did not track.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub untracked: Option<UntrackedFiles>,
}

/// Files that were part of a work tree, and whose names are not published.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct UntrackedFiles {
    /// How many of them need evidence.
    pub count: usize,
    salt: String,
    /// The digest of those.
    sha256: Digest,
    /// The digest of those and the exempt ones, for a receiver who exempts nothing.
    sha256_with_exempt: Digest,
}

impl UntrackedFiles {
    /// `files` are sorted by path. `None` if there are none.
    pub fn of(files: &[FileChange], is_exempt: impl Fn(&str) -> bool, salt: &str) -> Option<Self> {
        let counted = || files.iter().filter(|file| !is_exempt(&file.path));
        (!files.is_empty()).then(|| Self {
            count: counted().count(),
            salt: salt.to_owned(),
            sha256: salted_digest(salt, counted()),
            sha256_with_exempt: salted_digest(salt, files.iter()),
        })
    }

    /// Whether they are exactly these files, which are sorted by path.
    pub(crate) fn are(&self, files: &[&FileChange]) -> bool {
        let digest: Digest = salted_digest(&self.salt, files.iter().copied());
        digest == self.sha256 || digest == self.sha256_with_exempt
    }
}

fn salted_digest<'a>(salt: &str, files: impl Iterator<Item = &'a FileChange>) -> Digest {
    let mut hasher = Hasher::default();
    hasher.update(salt);
    for file in files {
        hasher.update(format!("\0{}\0{}\0{}", file.mode, file.oid, file.path));
    }
    hasher.finish()
}

/// What a packet from Perito's recorder says of the work tree.
#[derive(Clone)]
pub(crate) struct RecordedContent {
    /// The work tree when the packet was sealed.
    pub sealed: SealedChanges,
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

/// The changes from the base that some checks ran on.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TestedChanges {
    /// The ids of the states that had these changes, as the checks' results give them.
    pub trees: Vec<Digest>,
    /// The changes.
    #[serde(flatten)]
    pub set: SealedChanges,
}
