//! The counts in a JUnit file that a workflow uploaded as an artifact.

use std::io::{Cursor, Read};
use std::num::NonZeroU64;

use serde::{Deserialize, Serialize};
use zip::ZipArchive;
use zip::result::ZipError;

use super::check_runs::{AT_THE_CAP, LISTING_CAP};
use super::client::{Client, Query};
use super::paging::Listing;
use super::section::{Kind, Section, Unread};
use super::transport::Target;
use super::values::{Repository, Time, escaped};
use crate::junit::{self, Counts};
use crate::writer::JunitRecord;

#[derive(Serialize)]
pub(super) struct TestRecord {
    record: JunitRecord,
    #[serde(flatten)]
    section: Section<Runs>,
}

#[derive(Serialize)]
struct Runs {
    runs: Vec<Run>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Run {
    run_id: NonZeroU64,
    run_attempt: NonZeroU64,
    #[serde(flatten)]
    counts: Counts,
}

#[derive(Deserialize)]
struct WorkflowRun {
    id: NonZeroU64,
    run_attempt: NonZeroU64,
    path: Option<String>,
}

#[derive(Deserialize)]
struct Job {
    name: String,
    run_attempt: Option<NonZeroU64>,
    started_at: Option<Time>,
    completed_at: Option<Time>,
}

#[derive(Deserialize)]
struct Artifact {
    id: NonZeroU64,
    name: String,
    expired: bool,
    created_at: Option<Time>,
}

pub(super) fn read(
    client: &mut Client,
    repository: &Repository,
    commit: &str,
    record: &JunitRecord,
) -> TestRecord {
    TestRecord {
        record: record.clone(),
        section: runs(
            client,
            &format!("/repos/{repository}/actions"),
            commit,
            record,
        )
        .into(),
    }
}

fn runs(
    client: &mut Client,
    actions: &str,
    commit: &str,
    record: &JunitRecord,
) -> Result<Runs, Unread> {
    let file = escaped(record.workflow.rsplit('/').next().unwrap_or_default());
    let path = format!("{actions}/workflows/{file}/runs?head_sha={commit}");
    let mut listed: Vec<WorkflowRun> = client.list(&Listing {
        may_be_absent: true,
        ..Listing::new(Kind::WorkflowRuns, &path, Some("workflow_runs"))
    })?;
    if listed.len() >= LISTING_CAP {
        return Err(client.give_up(Kind::WorkflowRuns, &path, AT_THE_CAP));
    }
    // GitHub finds a workflow by its file's name alone, or by its id. If the rest of the declared
    // path were ignored, a pull request could edit the workflow and hide that by misnaming its folder.
    listed.retain(|run| {
        let path = run.path.as_deref().and_then(|path| path.split('@').next());
        match path {
            Some(path) => path == record.workflow,
            None => record
                .workflow
                .rsplit_once('/')
                .is_some_and(|(folder, _)| folder == ".github/workflows"),
        }
    });
    listed.sort_by_key(|run| run.id);

    let mut runs = Vec::new();
    for run in listed {
        let Some(artifact) = find_artifact(client, actions, &run, record)? else {
            continue;
        };
        let path = format!("{actions}/artifacts/{artifact}/zip");
        let query = Query {
            locator: format!("GET {path}#{}", record.path),
            target: Target::Download,
            ..Query::get(Kind::Artifact, &path)
        };
        let counts = client.read(&query, |answer| count_in_artifact(&answer.body, record))?;
        if let Some(counts) = counts.flatten() {
            runs.push(Run {
                run_id: run.id,
                run_attempt: run.run_attempt,
                counts,
            });
        }
    }
    Ok(Runs { runs })
}

/// The id of the artifact that the named job uploaded in its latest attempt. `None` if the run has
/// no such job, or no artifact of that name.
fn find_artifact(
    client: &mut Client,
    actions: &str,
    run: &WorkflowRun,
    record: &JunitRecord,
) -> Result<Option<NonZeroU64>, Unread> {
    let path = format!("{actions}/runs/{}/jobs?filter=latest", run.id);
    let mut jobs: Vec<Job> = client.list(&Listing::new(Kind::WorkflowRuns, &path, Some("jobs")))?;
    jobs.retain(|job| job.name == record.job);
    if jobs.is_empty() {
        return Ok(None);
    }
    let path = format!(
        "{actions}/runs/{}/artifacts?name={}",
        run.id,
        escaped(&record.artifact)
    );
    let mut artifacts: Vec<Artifact> =
        client.list(&Listing::new(Kind::WorkflowRuns, &path, Some("artifacts")))?;
    artifacts.retain(|artifact| artifact.name == record.artifact);
    if artifacts.is_empty() {
        return Ok(None);
    }
    let lacks_time = artifacts
        .iter()
        .any(|artifact| artifact.created_at.is_none());
    artifacts.retain(|artifact| jobs.iter().any(|job| job.was_running_for(artifact, run)));
    let reason = match artifacts.as_slice() {
        _ if lacks_time => "an artifact has no time of creation",
        [artifact] if artifact.expired => "the artifact has expired",
        [artifact] => return Ok(Some(artifact.id)),
        [] => "no artifact was made during a finished, latest attempt of the job",
        _ => "the job made several artifacts of that name",
    };
    Err(client.give_up(Kind::Artifact, &path, reason))
}

impl Job {
    /// The listing of artifacts covers every attempt of a run, so only the times tell whose one is.
    fn was_running_for(&self, artifact: &Artifact, run: &WorkflowRun) -> bool {
        let (Some(start), Some(end), Some(created)) =
            (&self.started_at, &self.completed_at, &artifact.created_at)
        else {
            return false;
        };
        self.run_attempt
            .is_none_or(|attempt| attempt <= run.run_attempt)
            && (start.second()..=end.second()).contains(&created.second())
    }
}

/// `None` if the artifact has no file at the record's path.
fn count_in_artifact(body: &[u8], record: &JunitRecord) -> Result<Option<Counts>, String> {
    // With `archive: false`, upload-artifact stores one bare file, and names the artifact after it.
    let is_bare_file = !body.starts_with(b"PK") && record.path == record.artifact;
    if is_bare_file {
        count(body).map(Some)
    } else {
        count_in_archive(body, &record.path)
    }
}

/// `None` if the archive has no file at `path`.
fn count_in_archive(archive: &[u8], path: &str) -> Result<Option<Counts>, String> {
    const DAMAGED: &str = "the artifact is not a readable ZIP archive";
    let mut archive = ZipArchive::new(Cursor::new(archive)).map_err(|_| DAMAGED)?;
    let file = match archive.by_name(path) {
        Ok(file) => file,
        Err(ZipError::FileNotFound) => return Ok(None),
        Err(_) => return Err(DAMAGED.into()),
    };
    let mut xml = Vec::new();
    file.take(junit::MAX_BYTES + 1)
        .read_to_end(&mut xml)
        .map_err(|_| DAMAGED)?;
    count(&xml).map(Some)
}

fn count(xml: &[u8]) -> Result<Counts, String> {
    if xml.len() as u64 > junit::MAX_BYTES {
        return Err(format!(
            "the file is larger than {} MiB",
            junit::MAX_BYTES >> 20
        ));
    }
    junit::count(xml).map_err(|error| error.to_string())
}
