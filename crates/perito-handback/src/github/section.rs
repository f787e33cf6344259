//! A part of a record's evidence, and the reasons why it may have no contents.

use serde::Serialize;

/// The kinds of source, in the order of their names, which is their order in a record.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Kind {
    Artifact,
    CheckRuns,
    ClosingReferences,
    Commit,
    Compare,
    Deployments,
    Issue,
    PullRequest,
    PullRequestCommits,
    PullRequestFiles,
    Repository,
    WorkflowRuns,
}

#[derive(Clone, Copy)]
pub(super) enum Unread {
    /// A request for this kind of source failed.
    Source(Kind),
    /// A sound answer lacked this field.
    Field(&'static str),
}

#[derive(Serialize)]
#[serde(tag = "status", rename_all = "lowercase")]
pub(super) enum Section<T> {
    Ok(T),
    Unreadable { source: Kind },
    Unpopulated { field: &'static str },
}

impl<T> From<Result<T, Unread>> for Section<T> {
    fn from(result: Result<T, Unread>) -> Self {
        match result {
            Ok(contents) => Self::Ok(contents),
            Err(Unread::Source(source)) => Self::Unreadable { source },
            Err(Unread::Field(field)) => Self::Unpopulated { field },
        }
    }
}
