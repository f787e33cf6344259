//! The questions that the host answers by asking git.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::range::Range;
use crate::crosscheck::work_tree::FileChange;

/// Paths from the repository's root, as [`path_from_bytes`](super::path_from_bytes) gives them. The
/// set is shared, so that a host can remember an answer without copying it.
pub type Paths = Arc<BTreeSet<String>>;

/// A git repository, as of one HEAD. Several threads may ask at once.
pub trait Repository: Sync {
    /// The commit whose id is, or starts with, `id`, which is 7 to 64 lower-case hex digits.
    fn find_commit(&self, id: &str) -> Result<Option<Commit>, RepositoryError>;

    /// Every path that differs between a commit and its first parent. A renamed file has both of
    /// its names here.
    fn changed_paths(&self, commit: &Commit) -> Result<Paths, RepositoryError>;

    /// Those of a commit's changed paths that git takes for the old names of renamed files.
    fn rename_sources(&self, commit: &Commit) -> Result<Paths, RepositoryError>;

    /// The content of the object that a ref points to, or `None` if there is no such ref.
    fn read_ref(&self, name: &str) -> Result<Option<String>, RepositoryError>;

    /// Whether this is a shallow clone, which lacks the older part of the history.
    fn is_shallow(&self) -> bool;

    /// What changed from the base to HEAD, if the receiver gave a base.
    fn range(&self) -> Option<&Range>;

    /// A file as it is in the commit that the range starts from.
    fn file_in_merge_base(&self, path: &str) -> Result<Option<TreeFile>, RepositoryError>;

    /// Every file in the merge base, by its path. Without them, the gate sees only the tests that a
    /// branch changes.
    fn files_in_merge_base(&self) -> Result<Vec<(String, TreeFile)>, RepositoryError> {
        Ok(Vec::new())
    }

    /// The content of a blob whose id git gave. `None` if it is longer than `limit` bytes.
    fn read_blob(&self, oid: &str, limit: u64) -> Result<Option<Vec<u8>>, RepositoryError>;

    /// The same for an id that evidence gave, which the repository need not have.
    fn find_blob(&self, oid: &str, limit: u64) -> Result<Option<Vec<u8>>, RepositoryError> {
        Ok(self.read_blob(oid, limit).ok().flatten())
    }

    /// Every path that differs between two commits. A rename is a deletion and an addition.
    fn changes_between(&self, old: &str, new: &str) -> Result<Vec<FileChange>, RepositoryError>;

    /// The best common ancestor of two commits, if they have one.
    fn merge_base(&self, one: &str, other: &str) -> Result<Option<String>, RepositoryError>;

    /// Whether git, given two blobs and their ancestor, merges them into `merged` with no conflict.
    fn is_clean_merge(
        &self,
        ancestor: &str,
        sides: [&str; 2],
        merged: &str,
    ) -> Result<bool, RepositoryError>;
}

/// One file in a commit.
#[derive(Clone, Debug)]
pub struct TreeFile {
    /// Git's mode, such as `100644`.
    pub mode: String,
    /// The id of its content.
    pub oid: String,
}

/// What git says of one commit.
#[derive(Clone, Debug)]
pub struct Commit {
    /// Its whole id.
    pub id: String,
    /// The ids of its parents, as written in the commit. A shallow clone may not have them.
    pub parents: Vec<String>,
    /// Whether it is HEAD or an ancestor of HEAD.
    pub is_in_history: bool,
    /// Its whole message.
    pub message: String,
}

/// Why git could not answer. This is never a statement about the evidence.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum RepositoryError {
    /// Git is not installed, or the system would not start it.
    #[error("git could not be run: {reason}")]
    CannotRun {
        /// The operating system's error.
        reason: String,
    },
    /// Git started, but did not give an answer.
    #[error("git could not be run to the end (git {command}): {reason}")]
    Failed {
        /// The git command, such as `rev-list`.
        command: &'static str,
        /// What git printed, or what was wrong with its output.
        reason: String,
    },
    /// A shallow clone lacks the history that would show where a commit stands, or what it changed.
    #[error(
        "The clone is too shallow to check the commit {commit}. Deepen it with `git fetch --unshallow`, with `fetch-depth: 0` in actions/checkout, or with `GIT_DEPTH: 0` in GitLab."
    )]
    TooShallowForCommit {
        /// The commit's id.
        commit: String,
    },
    /// Git does not know an option that Perito needs.
    #[error("Perito needs git {}.{} or later, and this is {}.{}.", needed.0, needed.1, found.0, found.1)]
    OldGit {
        /// The first two numbers of the installed version.
        found: (u32, u32),
        /// Those of the oldest version that works.
        needed: (u32, u32),
    },
    /// The clone was made with a filter, such as `blob:none`, and lacks an object that is needed.
    #[error(
        "This is a partial clone, which lacks some files' contents, and Perito fetches nothing. Clone it without \
         `--filter`, or complete it with `git fetch --refetch --no-filter`."
    )]
    PartialClone,
}
