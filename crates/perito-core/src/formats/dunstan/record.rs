//! The members of a record that its rows are computed from, read once its shape is checked.
//!
//! Numbers are doubles, as in the reference checker.

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// The agent's claims.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Block {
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
pub(crate) struct DeclaredTest {
    pub count: f64,
    pub failures: Option<f64>,
    /// Its members depend on its kind.
    pub record: Value,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct DeclaredChecks {
    pub total: Option<f64>,
    pub all_succeeded: Option<bool>,
    pub none_failed: Option<bool>,
}

#[derive(Deserialize, Serialize)]
pub(crate) struct DeclaredReference {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub issue: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
    pub relation: String,
}

#[derive(Deserialize, Serialize)]
pub(crate) struct DeclaredDeployment {
    pub at: String,
    pub environment: String,
}

/// A part of the evidence, unless the checker could not read it.
#[derive(Deserialize)]
#[serde(tag = "status", rename_all = "lowercase")]
pub(crate) enum Section<T> {
    Ok(T),
    Unreadable { source: String },
    Unpopulated { field: String },
}

/// A part's contents, or the reason code for its lack. `name` is what an absent part is called.
pub(super) fn read<'a, T>(part: Option<&'a Section<T>>, name: &str) -> Result<&'a T, String> {
    match part {
        Some(Section::Ok(contents)) => Ok(contents),
        Some(Section::Unreadable { source }) => Err(format!("source_unreadable:{source}")),
        Some(Section::Unpopulated { field }) => Err(format!("evidence_field_unpopulated:{field}")),
        None => Err(format!("evidence_field_unpopulated:{name}")),
    }
}

/// The snapshot of the forge.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Snapshot {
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
pub(crate) struct PullRequest {
    pub number: f64,
    pub state: String,
    pub merged: bool,
    pub merged_at: Option<String>,
    pub head_sha: String,
    pub merge_sha: Option<String>,
    pub changed_files: f64,
}

#[derive(Deserialize)]
pub(crate) struct Files {
    pub complete: bool,
    pub entries: Vec<File>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct File {
    pub path: String,
    pub previous_path: Option<String>,
}

impl File {
    pub fn names(&self) -> impl Iterator<Item = &str> {
        [&self.path]
            .into_iter()
            .chain(&self.previous_path)
            .map(String::as_str)
    }
}

#[derive(Deserialize)]
pub(crate) struct ClosingReferences {
    pub issues: Vec<String>,
}

#[derive(Deserialize)]
pub(crate) struct ReferenceEntry {
    pub kind: String,
    #[serde(rename = "ref")]
    pub name: String,
    #[serde(flatten)]
    pub part: Section<ReferenceState>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ReferenceState {
    pub exists: bool,
    pub resolved_as: Option<String>,
    pub reachable_from_head: Option<bool>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct CloseEvents {
    pub pull_request: Section<Branch>,
    pub targets: Vec<TargetEntry>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Branch {
    pub base_ref: String,
    pub default_branch: Option<String>,
    pub commits: std::collections::HashSet<String>,
}

#[derive(Deserialize)]
pub(crate) struct TargetEntry {
    #[serde(rename = "ref")]
    pub name: String,
    #[serde(flatten)]
    pub part: Section<Target>,
}

#[derive(Deserialize)]
pub(crate) struct Target {
    pub state: String,
    pub events: Vec<CloseEvent>,
}

#[derive(Deserialize, Serialize)]
pub(crate) struct CloseEvent {
    pub at: String,
    pub closer: Option<Closer>,
}

#[derive(Deserialize, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(crate) enum Closer {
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
pub(crate) struct CheckRuns {
    pub commit: String,
    pub excluded_ids: Vec<f64>,
    pub runs: Vec<CheckRun>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct CheckRun {
    pub id: f64,
    pub name: String,
    pub status: String,
    pub conclusion: Option<String>,
    pub check_suite_id: Option<f64>,
    pub app_slug: Option<String>,
    pub workflow_path: Option<String>,
    #[serde(default)]
    pub workflow_run_id: f64,
    #[serde(default)]
    pub run_attempt: f64,
}

#[derive(Deserialize)]
pub(crate) struct TestRecordEntry {
    pub record: Value,
    #[serde(flatten)]
    pub part: Section<TestRuns>,
}

#[derive(Deserialize)]
pub(crate) struct TestRuns {
    pub runs: Vec<TestRun>,
}

#[derive(Deserialize)]
pub(crate) struct TestRun {
    pub executed: f64,
    pub failed: f64,
}

#[derive(Deserialize)]
pub(crate) struct EnvironmentEntry {
    pub environment: String,
    #[serde(flatten)]
    pub part: Section<Deployments>,
}

#[derive(Deserialize)]
pub(crate) struct Deployments {
    pub deployments: Vec<Deployment>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Deployment {
    pub relation: String,
    pub success_at: Option<String>,
}
