//! A pull request, with its files and its comments.

use std::num::NonZeroU64;

use perito_core::text::compare_utf16;
use serde::{Deserialize, Serialize};

use super::client::Client;
use super::paging::Listing;
use super::section::{Kind, Unread};
use super::values::{CommitId, Repository, Time};

/// GitHub lists no more of a pull request's files than this.
const MAX_LISTED_FILES: usize = 3000;

pub(super) struct PullRequest {
    /// The name that GitHub gives it now, which may not be the one that was asked for.
    pub repository: Repository,
    pub base_branch: String,
    pub body: String,
    pub facts: Facts,
}

/// What a record holds as `evidence.pullRequest`.
#[derive(Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Facts {
    pub number: u64,
    state: State,
    merged: bool,
    pub merged_at: Option<Time>,
    pub head_sha: CommitId,
    pub merge_sha: Option<CommitId>,
    changed_files: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
enum State {
    Open,
    Closed,
}

#[derive(Deserialize)]
struct PullAnswer {
    number: u64,
    state: State,
    merged: bool,
    merged_at: Option<Time>,
    merge_commit_sha: Option<CommitId>,
    changed_files: usize,
    body: Option<String>,
    head: Head,
    base: Base,
}

#[derive(Deserialize)]
struct Head {
    sha: CommitId,
}

#[derive(Deserialize)]
struct Base {
    #[serde(rename = "ref")]
    branch: String,
    repo: BaseRepository,
}

#[derive(Deserialize)]
struct BaseRepository {
    full_name: Repository,
}

#[derive(Serialize)]
pub(super) struct Files {
    complete: bool,
    entries: Vec<File>,
}

#[derive(Deserialize, Serialize)]
struct File {
    #[serde(rename(deserialize = "filename"))]
    path: String,
    status: FileStatus,
    #[serde(
        rename(deserialize = "previous_filename", serialize = "previousPath"),
        skip_serializing_if = "Option::is_none"
    )]
    previous_path: Option<String>,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
enum FileStatus {
    Added,
    Removed,
    Modified,
    Renamed,
    Copied,
    Changed,
    Unchanged,
}

#[derive(Deserialize)]
pub(super) struct Comment {
    pub id: NonZeroU64,
    pub body: Option<String>,
    created_at: Time,
    user: Option<User>,
}

#[derive(Deserialize)]
struct User {
    login: String,
}

#[derive(Deserialize)]
struct Comparison {
    behind_by: u64,
}

impl PullRequest {
    pub fn read(client: &mut Client, repository: &Repository, number: u64) -> Result<Self, Unread> {
        let path = format!("/repos/{repository}/pulls/{number}");
        let answer: PullAnswer = client.get(Kind::PullRequest, &path)?;
        if answer.number != number {
            let reason = "the answer is about another pull request";
            return Err(client.give_up(Kind::PullRequest, &path, reason));
        }
        // Until the pull request is merged, this is the id of a trial merge.
        let merge_sha = if answer.merged {
            answer.merge_commit_sha
        } else {
            None
        };
        Ok(Self {
            repository: answer.base.repo.full_name,
            base_branch: answer.base.branch,
            body: answer.body.unwrap_or_default(),
            facts: Facts {
                number,
                state: answer.state,
                merged: answer.merged,
                merged_at: answer.merged_at,
                head_sha: answer.head.sha,
                merge_sha,
                changed_files: answer.changed_files,
            },
        })
    }

    pub fn files(&self, client: &mut Client) -> Result<Files, Unread> {
        let path = format!(
            "/repos/{}/pulls/{}/files",
            self.repository, self.facts.number
        );
        let mut entries: Vec<File> =
            client.list(&Listing::new(Kind::PullRequestFiles, &path, None))?;
        entries.sort_by(|one, other| compare_utf16(&one.path, &other.path));
        Ok(Files {
            complete: (self.facts.changed_files..MAX_LISTED_FILES).contains(&entries.len()),
            entries,
        })
    }

    pub fn latest_comment_by(
        &self,
        client: &mut Client,
        login: &str,
    ) -> Result<Option<Comment>, Unread> {
        let path = format!(
            "/repos/{}/issues/{}/comments",
            self.repository, self.facts.number
        );
        let mut comments: Vec<Comment> = client.list(&Listing::new(Kind::Issue, &path, None))?;
        comments.retain(|comment| match &comment.user {
            Some(user) => user.login.eq_ignore_ascii_case(login),
            None => false,
        });
        comments.sort_by_key(|comment| (comment.created_at.second().to_owned(), comment.id));
        Ok(comments.pop())
    }

    /// Whether the history of `descendant` holds `ancestor`, in this pull request's repository.
    pub fn is_ancestor(
        &self,
        client: &mut Client,
        ancestor: &str,
        descendant: &CommitId,
    ) -> Result<bool, Unread> {
        let path = format!(
            "/repos/{}/compare/{ancestor}...{descendant}",
            self.repository
        );
        let comparison: Comparison = client.get(Kind::Compare, &path)?;
        Ok(comparison.behind_by == 0)
    }
}
