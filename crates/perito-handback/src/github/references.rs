//! The issues and commits that a block cites, and the issues that it says the pull request closes.

use std::collections::{BTreeSet, HashMap};
use std::num::NonZeroU64;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use super::client::{Client, Query, WRONG_SHAPE, parse};
use super::paging::{Connected, Connection};
use super::pull_request::PullRequest;
use super::section::{Kind, Section, Unread};
use super::transport::{Answer, Target};
use super::values::{CommitId, Repository, Time};
use crate::writer::{ClaimedReference, same_issue};

const CLOSING_ISSUES: &str =
    "query($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) {
    pullRequest(number: $number) {
      closingIssuesReferences(first: 100, after: $after) {
        nodes { number repository { nameWithOwner } }
        pageInfo { hasNextPage endCursor }
      }
    }
  }
}";

const COMMITS: &str = "query($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) {
    defaultBranchRef { name }
    pullRequest(number: $number) {
      baseRefName
      commits(first: 100, after: $after) {
        totalCount
        nodes { commit { oid } }
        pageInfo { hasNextPage endCursor }
      }
    }
  }
}";

/// The two `state` fields have different types, so GraphQL requires different names for them.
const CLOSE_EVENTS: &str = "query($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) {
    issueOrPullRequest(number: $number) {
      __typename
      ... on Issue {
        issueState: state
        timelineItems(itemTypes: [CLOSED_EVENT], first: 100, after: $after) {
          nodes { ...closed }
          pageInfo { hasNextPage endCursor }
        }
      }
      ... on PullRequest {
        pullRequestState: state
        timelineItems(itemTypes: [CLOSED_EVENT], first: 100, after: $after) {
          nodes { ...closed }
          pageInfo { hasNextPage endCursor }
        }
      }
    }
  }
}
fragment closed on ClosedEvent {
  createdAt
  closer {
    __typename
    ... on PullRequest { number repository { nameWithOwner } }
    ... on Commit { oid }
  }
}";

/// The three members of the evidence that are about references.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct References {
    #[serde(skip_serializing_if = "Option::is_none")]
    closing_references: Option<Section<ClosingIssues>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    references: Vec<Reference>,
    #[serde(skip_serializing_if = "Option::is_none")]
    close_events: Option<CloseEvents>,
}

#[derive(Serialize)]
struct ClosingIssues {
    issues: Vec<String>,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum Reference {
    Issue(Entry<IssueState>),
    Commit(Entry<CommitState>),
}

#[derive(Serialize)]
struct Entry<T> {
    #[serde(rename = "ref")]
    name: String,
    #[serde(flatten)]
    section: Section<T>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct IssueState {
    exists: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    resolved_as: Option<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct CommitState {
    exists: bool,
    reachable_from_head: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct CloseEvents {
    pull_request: Section<Branch>,
    targets: Vec<Entry<ClosingTarget>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Branch {
    base_ref: String,
    default_branch: Option<String>,
    commits: BTreeSet<CommitId>,
}

#[derive(Serialize)]
struct ClosingTarget {
    #[serde(flatten)]
    item: Item,
    events: Vec<CloseEvent>,
}

#[derive(Deserialize, Serialize)]
struct Item {
    #[serde(rename(deserialize = "__typename", serialize = "type"))]
    kind: ItemKind,
    #[serde(alias = "issueState", alias = "pullRequestState")]
    state: ItemState,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all(serialize = "snake_case"))]
enum ItemKind {
    Issue,
    PullRequest,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all(deserialize = "UPPERCASE", serialize = "lowercase"))]
enum ItemState {
    Open,
    Closed,
    Merged,
}

#[derive(Deserialize, Serialize)]
struct CloseEvent {
    #[serde(rename(deserialize = "createdAt"))]
    at: Time,
    closer: Option<Closer>,
}

#[derive(Deserialize, Serialize)]
#[serde(from = "CloserNode", tag = "kind", rename_all = "snake_case")]
enum Closer {
    PullRequest {
        #[serde(rename = "ref")]
        name: String,
    },
    Commit {
        oid: CommitId,
    },
    Other,
}

#[derive(Deserialize)]
#[serde(tag = "__typename")]
enum CloserNode {
    PullRequest(IssueNode),
    Commit(CommitNode),
    #[serde(other)]
    Other,
}

impl From<CloserNode> for Closer {
    fn from(node: CloserNode) -> Self {
        match node {
            CloserNode::PullRequest(node) => Self::PullRequest { name: node.name() },
            CloserNode::Commit(CommitNode { oid }) => Self::Commit { oid },
            CloserNode::Other => Self::Other,
        }
    }
}

#[derive(Deserialize)]
struct IssueNode {
    number: NonZeroU64,
    repository: RepositoryNode,
}

impl IssueNode {
    fn name(&self) -> String {
        format!("{}#{}", self.repository.name_with_owner, self.number)
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct RepositoryNode {
    name_with_owner: Repository,
}

#[derive(Deserialize)]
struct CommitNode {
    oid: CommitId,
}

pub(super) fn read(
    client: &mut Client,
    pull: &PullRequest,
    claimed: &[ClaimedReference],
) -> References {
    let mut found = References::default();
    let is_closing_claim = |claim: &_| {
        matches!(
            claim,
            &ClaimedReference::Issue {
                is_closed: true,
                ..
            }
        )
    };
    if claimed.iter().any(is_closing_claim) {
        found.closing_references = Some(closing_issues(client, pull).into());
    }
    // If the list itself is unread, so is every claim to close an issue, whatever else is read.
    let is_unlinked = |issue: &str| match &found.closing_references {
        Some(Section::Ok(closing)) => !closing
            .issues
            .iter()
            .any(|linked| same_issue(linked, issue)),
        _ => false,
    };

    let mut repositories = HashMap::from([(pull.repository.as_str().to_ascii_lowercase(), Ok(()))]);
    let mut targets: Vec<Entry<ClosingTarget>> = Vec::new();
    for claim in claimed {
        match claim {
            ClaimedReference::Commit(id) => found.references.push(Reference::Commit(Entry {
                name: id.clone(),
                section: commit_state(client, pull, id).into(),
            })),
            ClaimedReference::Issue {
                name,
                is_cited,
                is_closed,
            } => {
                let needs_events = *is_closed && is_unlinked(name);
                if !is_cited && !needs_events {
                    continue;
                }
                let state = issue_state(client, name, &mut repositories);
                if needs_events
                    && let Ok(IssueState {
                        exists: true,
                        resolved_as,
                    }) = &state
                {
                    let name = resolved_as.as_ref().unwrap_or(name);
                    if is_unlinked(name)
                        && !targets.iter().any(|target| same_issue(&target.name, name))
                    {
                        targets.push(Entry {
                            name: name.clone(),
                            section: closing_target(client, name).into(),
                        });
                    }
                }
                found.references.push(Reference::Issue(Entry {
                    name: name.clone(),
                    section: state.into(),
                }));
            }
        }
    }
    if !targets.is_empty() {
        found.close_events = Some(CloseEvents {
            pull_request: branch(client, pull).into(),
            targets,
        });
    }
    found
}

fn closing_issues(client: &mut Client, pull: &PullRequest) -> Result<ClosingIssues, Unread> {
    let answer: Connected<IgnoredAny, IssueNode> = client.connection(&Connection {
        kind: Kind::ClosingReferences,
        text: CLOSING_ISSUES,
        repository: &pull.repository,
        number: pull.facts.number,
        item: "pullRequest",
        field: "closingIssuesReferences",
    })?;
    let mut issues: Vec<String> = answer.nodes.iter().map(IssueNode::name).collect();
    issues.sort();
    Ok(ClosingIssues { issues })
}

fn commit_state(client: &mut Client, pull: &PullRequest, id: &str) -> Result<CommitState, Unread> {
    #[derive(Deserialize)]
    struct Commit {
        sha: CommitId,
    }

    // The other endpoint for commits answers 422, not 404, for one that does not exist.
    let path = format!("/repos/{}/git/commits/{id}", pull.repository);
    let commit: Option<Commit> = client.find(&Query {
        not_found: &[404, 410],
        ..Query::get(Kind::Commit, &path)
    })?;
    let head = &pull.facts.head_sha;
    let reachable_from_head = match &commit {
        Some(commit) => commit.sha == *head || pull.is_ancestor(client, id, head)?,
        None => false,
    };
    Ok(CommitState {
        exists: commit.is_some(),
        reachable_from_head,
    })
}

/// Splits `owner/name#number`.
fn parts(issue: &str) -> Result<(Repository, u64), Unread> {
    let (repository, number) = issue.split_once('#').unwrap_or_default();
    match (repository.to_owned().try_into(), number.parse()) {
        (Ok(repository), Ok(number)) => Ok((repository, number)),
        _ => Err(Unread::Source(Kind::Repository)),
    }
}

/// GitHub answers 404 for all that is in a repository which the token cannot see. So an issue is
/// missing only if its repository could be read, which `repositories` remembers.
fn issue_state(
    client: &mut Client,
    issue: &str,
    repositories: &mut HashMap<String, Result<(), Unread>>,
) -> Result<IssueState, Unread> {
    let (repository, number) = parts(issue)?;
    let path = format!("/repos/{repository}");
    let access = repositories
        .entry(repository.as_str().to_ascii_lowercase())
        .or_insert_with(|| {
            client
                .get(Kind::Repository, &path)
                .map(|_: HashMap<String, IgnoredAny>| ())
        });
    (*access)?;
    let path = format!("{path}/issues/{number}");
    let query = Query {
        target: Target::Issue,
        not_found: &[404, 410],
        ..Query::get(Kind::Issue, &path)
    };
    let current_name = client.read(&query, name_in_answer)?;
    Ok(IssueState {
        exists: current_name.is_some(),
        resolved_as: current_name.filter(|name| !same_issue(name, issue)),
    })
}

/// The name that an issue has now, which differs from the one asked for if it was transferred.
fn name_in_answer(answer: &Answer) -> Result<String, String> {
    #[derive(Deserialize)]
    struct Issue {
        repository_url: String,
        number: NonZeroU64,
    }

    let issue: Issue = parse(&answer.body)?;
    let (_, repository) = issue
        .repository_url
        .split_once("/repos/")
        .ok_or(WRONG_SHAPE)?;
    let repository = Repository::try_from(repository.to_owned()).map_err(|_| WRONG_SHAPE)?;
    Ok(format!("{repository}#{}", issue.number))
}

fn closing_target(client: &mut Client, issue: &str) -> Result<ClosingTarget, Unread> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Holder {
        issue_or_pull_request: Item,
    }

    let (repository, number) = parts(issue)?;
    let answer: Connected<Holder, CloseEvent> = client.connection(&Connection {
        kind: Kind::Issue,
        text: CLOSE_EVENTS,
        repository: &repository,
        number,
        item: "issueOrPullRequest",
        field: "timelineItems",
    })?;
    Ok(ClosingTarget {
        item: answer.repository.issue_or_pull_request,
        events: answer.nodes,
    })
}

fn branch(client: &mut Client, pull: &PullRequest) -> Result<Branch, Unread> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Branches {
        default_branch_ref: Option<Named>,
        pull_request: Base,
    }
    #[derive(Deserialize)]
    struct Named {
        name: String,
    }
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Base {
        base_ref_name: String,
    }
    #[derive(Deserialize)]
    struct Node {
        commit: CommitNode,
    }

    let answer: Connected<Branches, Node> = client.connection(&Connection {
        kind: Kind::PullRequestCommits,
        text: COMMITS,
        repository: &pull.repository,
        number: pull.facts.number,
        item: "pullRequest",
        field: "commits",
    })?;
    Ok(Branch {
        base_ref: answer.repository.pull_request.base_ref_name,
        default_branch: answer
            .repository
            .default_branch_ref
            .map(|branch| branch.name),
        commits: answer
            .nodes
            .into_iter()
            .map(|node| node.commit.oid)
            .collect(),
    })
}
