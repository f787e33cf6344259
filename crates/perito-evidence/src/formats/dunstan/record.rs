//! The members of a record from which its rows are computed. They are read after the record has
//! passed its schema.
//!
//! Numbers are doubles, as they are in Dunstan's own checker, which is written in JavaScript.

use std::collections::HashSet;
use std::iter;

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// The handback block: the claims that the agent made in its report.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Block {
    pub head_commit: String,
    pub files_changed: Vec<String>,
    #[serde(default)]
    pub tests: Vec<DeclaredTest>,
    pub checks: Option<DeclaredChecks>,
    #[serde(default)]
    pub references: Vec<DeclaredReference>,
    pub merged_at: Option<String>,
    pub deployed_at: Option<DeclaredDeployment>,
}

#[derive(Deserialize)]
pub struct DeclaredTest {
    pub count: f64,
    pub failures: Option<f64>,
    /// Where the results can be found. The members of this object depend on its `kind`.
    pub record: Value,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DeclaredChecks {
    pub total: Option<f64>,
    pub all_succeeded: Option<bool>,
    pub none_failed: Option<bool>,
}

#[derive(Deserialize, Serialize)]
#[serde(untagged)]
pub enum DeclaredReference {
    Issue { issue: String, relation: Relation },
    Commit { commit: String, relation: Relation },
}

/// What the agent says that its pull request does to an issue or a commit.
#[derive(Clone, Copy, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Relation {
    Closes,
    Cites,
}

#[derive(Deserialize, Serialize)]
pub struct DeclaredDeployment {
    pub at: String,
    pub environment: String,
}

/// A part of the evidence, unless the checker could not read it.
#[derive(Deserialize)]
#[serde(tag = "status", rename_all = "lowercase")]
pub enum Section<T> {
    Ok(T),
    Unreadable { source: String },
    Unpopulated { field: String },
}

/// Why a part of the evidence has no contents. It displays as Dunstan's reason code.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Unread {
    /// The checker's request for this kind of source failed.
    #[error("source_unreadable:{0}")]
    Source(String),
    /// The forge left this field out, or the record has no such part.
    #[error("evidence_field_unpopulated:{0}")]
    Field(String),
}

/// The contents of a part of the evidence. `name` is the field to blame if the part is absent.
pub fn read<'a, T>(part: Option<&'a Section<T>>, name: &str) -> Result<&'a T, Unread> {
    match part {
        Some(Section::Ok(contents)) => Ok(contents),
        Some(Section::Unreadable { source }) => Err(Unread::Source(source.clone())),
        Some(Section::Unpopulated { field }) => Err(Unread::Field(field.clone())),
        None => Err(Unread::Field(name.to_owned())),
    }
}

/// What the forge (GitHub or GitLab) showed when the record was made.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Snapshot {
    pub pull_request: PullRequest,
    pub files: Option<Section<Files>>,
    pub closing_references: Option<Section<ClosingReferences>>,
    #[serde(default)]
    pub references: Vec<ReferenceEntry>,
    pub close_events: Option<CloseEvents>,
    pub check_runs: Option<Section<CheckRuns>>,
    #[serde(default)]
    pub test_records: Vec<TestRecordEntry>,
    #[serde(default)]
    pub deployments: Vec<EnvironmentEntry>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PullRequest {
    pub number: f64,
    pub state: State,
    pub merged: bool,
    pub merged_at: Option<String>,
    pub head_sha: String,
    pub merge_sha: Option<String>,
    pub changed_files: f64,
}

/// The state of an issue or a pull request.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    Open,
    Closed,
    Merged,
}

#[derive(Deserialize)]
pub struct Files {
    pub complete: bool,
    pub entries: Vec<File>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct File {
    pub path: String,
    pub previous_path: Option<String>,
}

impl File {
    /// The file's path, and its old path if it was renamed.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        iter::once(self.path.as_str()).chain(self.previous_path.as_deref())
    }
}

#[derive(Deserialize)]
pub struct ClosingReferences {
    pub issues: Vec<String>,
}

#[derive(Deserialize)]
pub struct ReferenceEntry {
    pub kind: ReferenceKind,
    #[serde(rename = "ref")]
    pub name: String,
    #[serde(flatten)]
    pub part: Section<ReferenceState>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ReferenceKind {
    Issue,
    Commit,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ReferenceState {
    pub exists: bool,
    pub resolved_as: Option<String>,
    pub reachable_from_head: Option<bool>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CloseEvents {
    pub pull_request: Section<Branch>,
    pub targets: Vec<TargetEntry>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Branch {
    pub base_ref: String,
    pub default_branch: Option<String>,
    pub commits: HashSet<String>,
}

#[derive(Deserialize)]
pub struct TargetEntry {
    #[serde(rename = "ref")]
    pub name: String,
    #[serde(flatten)]
    pub part: Section<Target>,
}

#[derive(Deserialize)]
pub struct Target {
    pub state: State,
    pub events: Vec<CloseEvent>,
}

#[derive(Deserialize, Serialize)]
pub struct CloseEvent {
    pub at: String,
    pub closer: Option<Closer>,
}

#[derive(Deserialize, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Closer {
    PullRequest {
        #[serde(rename = "ref")]
        name: String,
    },
    Commit {
        oid: String,
    },
    Other,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CheckRuns {
    pub commit: String,
    pub excluded_ids: Vec<f64>,
    pub runs: Vec<CheckRun>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CheckRun {
    pub id: f64,
    pub name: String,
    pub status: RunStatus,
    pub conclusion: Option<Conclusion>,
    pub check_suite_id: Option<f64>,
    pub app_slug: Option<String>,
    pub workflow_path: Option<String>,
    #[serde(default)]
    pub workflow_run_id: f64,
    #[serde(default)]
    pub run_attempt: f64,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum RunStatus {
    Completed,
    /// Any other status, such as `queued` or `in_progress`.
    #[serde(other)]
    Unfinished,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Conclusion {
    Success,
    Skipped,
    Neutral,
    /// Any other conclusion, such as `failure`, `cancelled` or `timed_out`.
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
pub struct TestRecordEntry {
    pub record: Value,
    #[serde(flatten)]
    pub part: Section<TestRuns>,
}

#[derive(Deserialize)]
pub struct TestRuns {
    pub runs: Vec<TestRun>,
}

#[derive(Deserialize)]
pub struct TestRun {
    pub executed: f64,
    pub failed: f64,
}

#[derive(Deserialize)]
pub struct EnvironmentEntry {
    pub environment: String,
    #[serde(flatten)]
    pub part: Section<Deployments>,
}

#[derive(Deserialize)]
pub struct Deployments {
    pub deployments: Vec<Deployment>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Deployment {
    pub relation: DeployedCommit,
    pub success_at: Option<String>,
}

/// How the commit that was deployed relates to the pull request.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DeployedCommit {
    Head,
    Merge,
    /// A descendant of the merge commit.
    Descendant,
    Unrelated,
    /// The checker could not compare the two commits.
    Unknown,
}
