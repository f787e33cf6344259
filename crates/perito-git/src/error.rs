//! Why a repository cannot be compared with its base.

use perito_core::repository::RepositoryError;

use crate::base::how_to_fetch;

/// Each message says what is wrong and what to do.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its case")]
pub enum Error {
    #[error(transparent)]
    Git(#[from] RepositoryError),
    #[error("The branch has no commit yet. Make one, and try again.")]
    NoCommit,
    #[error("HEAD is detached, so it may not be the pull request's head. Check out the branch.")]
    Detached,
    #[error(
        "The repository has no default branch to compare with. Name the base with --base. If the clone is \
         shallow or has only one branch, fetch the base first, {}.",
        how_to_fetch()
    )]
    NoDefaultBranch,
    #[error(
        "The repository has no such commit. Check the name. If the clone is shallow or has only one branch, \
         fetch the base, {}.",
        how_to_fetch()
    )]
    UnknownBase,
    #[error("The base shares no history with HEAD.")]
    UnrelatedBase,
    #[error(
        "The clone is too shallow to show what changed since the base. Deepen it, {}.",
        how_to_fetch()
    )]
    TooShallow,
    #[error(
        "The merge queue's event cannot be read, so its base is not known. Name it with --base."
    )]
    UnreadableMergeGroup,
    #[error(
        "The pull request's event cannot be read, so it is not known whether the checkout holds the pull request."
    )]
    UnreadablePullRequest,
    #[error(
        "The checkout does not hold the pull request, whose head is {0}. In actions/checkout, set \
         `ref: ${{{{ github.event.pull_request.head.sha }}}}` and `fetch-depth: 0`."
    )]
    WrongCheckout(String),
    #[error("The name of a changed file is not UTF-8, so a block cannot hold it.")]
    PathNotText,
    #[error(
        "The file is written, but git did not commit it. Mend what git says, and commit it yourself."
    )]
    NotCommitted,
    #[error(
        "A commit hook added other files to the commit, so it was undone. Commit your work first, and try again."
    )]
    HookAddedFiles,
}
