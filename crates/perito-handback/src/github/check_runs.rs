//! The check runs of a commit, each with the workflow run that it belongs to.

use std::collections::{BTreeSet, HashMap};
use std::num::NonZeroU64;

use serde::{Deserialize, Serialize};

use super::client::Client;
use super::paging::Listing;
use super::section::{Kind, Unread};
use super::values::Repository;

/// GitHub lists the check runs of only this many suites, and only this many workflow runs of a commit.
/// A list that reaches the number may be missing a failure.
pub(super) const LISTING_CAP: usize = 1000;
pub(super) const AT_THE_CAP: &str = "the list has reached GitHub's cap, so it may not be whole";

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct CheckRuns {
    commit: String,
    excluded_ids: BTreeSet<u64>,
    runs: Vec<Run>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Run {
    id: NonZeroU64,
    name: String,
    status: String,
    conclusion: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    check_suite_id: Option<NonZeroU64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    app_slug: Option<String>,
    #[serde(flatten)]
    workflow: Option<Workflow>,
}

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
struct Workflow {
    workflow_path: String,
    workflow_run_id: NonZeroU64,
    run_attempt: NonZeroU64,
    #[serde(skip_serializing_if = "Option::is_none")]
    workflow_name: Option<String>,
}

#[derive(Deserialize)]
struct RunAnswer {
    id: NonZeroU64,
    name: String,
    status: String,
    conclusion: Option<String>,
    check_suite: Option<Suite>,
    app: Option<App>,
}

#[derive(Deserialize)]
struct Suite {
    id: NonZeroU64,
}

#[derive(Deserialize)]
struct App {
    slug: Option<String>,
}

#[derive(Deserialize)]
struct WorkflowRunAnswer {
    id: NonZeroU64,
    check_suite_id: Option<NonZeroU64>,
    path: String,
    run_attempt: NonZeroU64,
    name: Option<String>,
}

pub(super) fn read(
    client: &mut Client,
    repository: &Repository,
    commit: &str,
    excluded_ids: &[u64],
) -> Result<CheckRuns, Unread> {
    let path = format!("/repos/{repository}/commits/{commit}/check-runs?filter=latest");
    let mut answers: Vec<RunAnswer> =
        client.list(&Listing::new(Kind::CheckRuns, &path, Some("check_runs")))?;
    let listed = answers.len();
    answers.sort_by_key(|run| run.id);
    answers.dedup_by_key(|run| run.id);
    if answers.len() < listed {
        let reason = "the list changed between its pages";
        return Err(client.give_up(Kind::CheckRuns, &path, reason));
    }
    let suite_of = |run: &RunAnswer| run.check_suite.as_ref().map(|suite| suite.id);
    let suites: BTreeSet<_> = answers.iter().filter_map(suite_of).collect();
    if suites.len() >= LISTING_CAP {
        return Err(client.give_up(Kind::CheckRuns, &path, AT_THE_CAP));
    }
    let mut workflows = HashMap::new();
    if !suites.is_empty() {
        workflows = workflows_by_suite(client, repository, commit)?;
    }
    let mut runs = Vec::new();
    for answer in answers {
        let suite = suite_of(&answer);
        runs.push(Run {
            id: answer.id,
            name: answer.name,
            status: answer.status,
            conclusion: answer.conclusion,
            check_suite_id: suite,
            app_slug: answer
                .app
                .and_then(|app| app.slug)
                .filter(|slug| !slug.is_empty()),
            workflow: suite.and_then(|suite| workflows.get(&suite)).cloned(),
        });
    }
    Ok(CheckRuns {
        commit: commit.to_owned(),
        excluded_ids: excluded_ids.iter().copied().collect(),
        runs,
    })
}

fn workflows_by_suite(
    client: &mut Client,
    repository: &Repository,
    commit: &str,
) -> Result<HashMap<NonZeroU64, Workflow>, Unread> {
    let path = format!("/repos/{repository}/actions/runs?head_sha={commit}");
    let runs: Vec<WorkflowRunAnswer> = client.list(&Listing::new(
        Kind::WorkflowRuns,
        &path,
        Some("workflow_runs"),
    ))?;
    if runs.len() >= LISTING_CAP {
        return Err(client.give_up(Kind::WorkflowRuns, &path, AT_THE_CAP));
    }
    let mut workflows = HashMap::new();
    for run in runs {
        let Some(suite) = run.check_suite_id else {
            continue;
        };
        let workflow = Workflow {
            workflow_path: run.path.split('@').next().unwrap_or_default().to_owned(),
            workflow_run_id: run.id,
            run_attempt: run.run_attempt,
            workflow_name: run.name.filter(|name| !name.is_empty()),
        };
        if workflows.insert(suite, workflow).is_some() {
            let reason = "two workflow runs name one check suite";
            return Err(client.give_up(Kind::WorkflowRuns, &path, reason));
        }
    }
    Ok(workflows)
}
