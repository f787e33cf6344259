//! Reads all that a block needs, and makes sure that the pull request stood still meanwhile.

use std::mem;

use serde::Serialize;

use super::check_runs::{self, CheckRuns};
use super::client::{Client, Source};
use super::deployments::{self, Environment};
use super::pull_request::{Facts, Files, PullRequest};
use super::references::{self, References};
use super::section::Section;
use super::test_records::{self, TestRecord};
use super::values::Repository;
use crate::writer::{AgentReport, RecordError, ReportSource};

/// Dunstan's claim format allows one fresh start if the pull request moves.
const READS: usize = 2;

/// The pull request to read, and the report to hold to it.
pub struct Request<'a> {
    /// Its repository, as `owner/name`.
    pub repository: &'a str,
    /// Its number.
    pub number: u64,
    /// Where the report is.
    pub report: ReportLocation<'a>,
    /// The ids of the check runs in which the checker itself runs.
    pub excluded_check_runs: &'a [u64],
}

/// Where the agent's report is.
pub enum ReportLocation<'a> {
    /// In the pull request's description.
    Body,
    /// In the latest comment by this login.
    CommentBy(&'a str),
    /// It has been read already.
    Given(&'a AgentReport),
}

/// What was read.
pub struct Reading {
    /// The repository's name, as GitHub spells it.
    pub repository: String,
    /// The report.
    pub report: AgentReport,
    /// Why sources could not be read, in words for people.
    pub problems: Vec<String>,
    evidence: Evidence,
}

impl Reading {
    /// The record's `evidence`.
    pub fn evidence(&self) -> &impl Serialize {
        &self.evidence
    }
}

/// Why there is nothing to make a record of.
#[derive(Debug, thiserror::Error)]
pub enum GitHubError {
    /// The repository's name is malformed.
    #[error("the repository must be given as OWNER/REPO")]
    RepositoryName,
    /// The pull request could not be read, for this reason.
    #[error("the pull request could not be read: {0}")]
    PullRequest(String),
    /// The comments could not be read, for this reason.
    #[error("the pull request's comments could not be read: {0}")]
    Comments(String),
    /// This login wrote no comment.
    #[error("the pull request has no comment by {0}")]
    NoComment(String),
    /// The pull request changed during both reads.
    #[error(
        "the pull request changed twice while it was being read (pull_request_moved). Try again"
    )]
    Moved,
    /// The report cannot be recorded.
    #[error(transparent)]
    Report(#[from] RecordError),
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Evidence {
    pull_request: Section<Facts>,
    #[serde(flatten)]
    sections: Option<Sections>,
    sources: Vec<Source>,
}

/// The parts that are read only for a valid block.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Sections {
    files: Section<Files>,
    #[serde(flatten)]
    references: References,
    #[serde(skip_serializing_if = "Option::is_none")]
    check_runs: Option<Section<CheckRuns>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    test_records: Vec<TestRecord>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    deployments: Vec<Environment>,
}

/// Reads the report and the evidence for its claims.
pub fn read(client: &mut Client, request: &Request<'_>) -> Result<Reading, GitHubError> {
    let repository = Repository::try_from(request.repository.to_owned())
        .map_err(|_| GitHubError::RepositoryName)?;
    for _ in 0..READS {
        client.sources.clear();
        let pull = read_pull_request(client, &repository, request.number)?;
        let report = read_report(client, &pull, &request.report)?;
        let sections = read_sections(client, &pull, &report, request.excluded_check_runs);
        let sources = mem::take(&mut client.sources).into_values().collect();
        let problems = mem::take(&mut client.problems);

        // No record may be written without this read, so it is worth one request past a rate limit.
        client.transport.allow_last_request();
        let now = read_pull_request(client, &repository, request.number)?;
        if now.facts == pull.facts && now.base_branch == pull.base_branch {
            return Ok(Reading {
                repository: pull.repository.to_string(),
                report,
                problems,
                evidence: Evidence {
                    pull_request: Section::Ok(pull.facts),
                    sections,
                    sources,
                },
            });
        }
    }
    Err(GitHubError::Moved)
}

fn read_pull_request(
    client: &mut Client,
    repository: &Repository,
    number: u64,
) -> Result<PullRequest, GitHubError> {
    PullRequest::read(client, repository, number)
        .map_err(|_| GitHubError::PullRequest(client.problems.pop().unwrap_or_default()))
}

fn read_report(
    client: &mut Client,
    pull: &PullRequest,
    location: &ReportLocation<'_>,
) -> Result<AgentReport, GitHubError> {
    let repository = &pull.repository;
    match *location {
        ReportLocation::Given(report) => Ok(report.clone()),
        ReportLocation::Body => {
            let locator = format!("GET /repos/{repository}/pulls/{}#body", pull.facts.number);
            Ok(AgentReport::read(
                pull.body.as_bytes(),
                ReportSource::PrBody(locator),
            )?)
        }
        ReportLocation::CommentBy(login) => {
            // The comments are where the report is, and are no source of evidence.
            let sources = mem::take(&mut client.sources);
            let comment = pull.latest_comment_by(client, login);
            client.sources = sources;
            let comment = comment
                .map_err(|_| GitHubError::Comments(client.problems.pop().unwrap_or_default()))?
                .ok_or_else(|| GitHubError::NoComment(login.to_owned()))?;
            let locator = format!(
                "GET /repos/{repository}/issues/comments/{}#body",
                comment.id
            );
            let body = comment.body.unwrap_or_default();
            Ok(AgentReport::read(
                body.as_bytes(),
                ReportSource::PrComment(locator),
            )?)
        }
    }
}

fn read_sections(
    client: &mut Client,
    pull: &PullRequest,
    report: &AgentReport,
    excluded_check_runs: &[u64],
) -> Option<Sections> {
    let repository = &pull.repository;
    let claims = report.claims(repository.as_str())?;
    let head = &claims.head_commit;
    let mut sections = Sections {
        files: pull.files(client).into(),
        references: references::read(client, pull, &claims.references),
        check_runs: None,
        test_records: Vec::new(),
        deployments: Vec::new(),
    };
    if claims.has_checks {
        sections.check_runs =
            Some(check_runs::read(client, repository, head, excluded_check_runs).into());
    }
    for record in &claims.junit_records {
        sections
            .test_records
            .push(test_records::read(client, repository, head, record));
    }
    if let Some(claimed) = &claims.deployment {
        sections
            .deployments
            .push(deployments::read(client, pull, claimed));
    }
    Some(sections)
}
