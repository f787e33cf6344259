//! Compares evidence with a git repository.
//!
//! The host answers questions about the repository by implementing [`Repository`]. The rules are
//! here: each piece of evidence is checked on its own, and then the [`Coverage`] of all of them is
//! merged and judged against the changes since the base.

mod check;
mod content;
mod coverage;
mod host;
mod hunks;
#[cfg(feature = "gate")]
mod line;
mod merges;
#[cfg(feature = "gate")]
mod parts;
mod range;
mod recorded;
#[cfg(feature = "gate")]
mod view;

pub use self::coverage::Coverage;
pub use self::host::{Commit, Paths, Repository, RepositoryError, TreeFile};
pub use self::range::{LoggedCommit, Range, RangeCommit, first_parent_line};
pub(crate) use self::recorded::{
    EvidenceFolder, RecordedChain, RecordedChanges, RecordedCommit, RecordedSnapshot,
};
#[cfg(feature = "gate")]
pub(crate) use self::{
    content::{BranchContent, Differences, Mismatch, SIGNERS_PATH},
    line::Line,
    parts::Parts,
};
pub use perito_encoding::git_path::path_from_bytes;

pub use self::recorded::is_evidence_file;
