//! An agent's report as a record describes it, and the claims for which evidence must be read.

use perito_encoding::digest::Digest;
use perito_encoding::json::Document;
use perito_encoding::{limits, text};
use perito_evidence::formats::dunstan::canonical::STRICT_JSON;
use perito_evidence::formats::dunstan::claims::references::{full_issue_name, same_issue};
use perito_evidence::formats::dunstan::handback::{BlockError, BlockStatus};
use perito_evidence::formats::dunstan::record::{Block, DeclaredReference, Relation};
use perito_evidence::formats::dunstan::revision::Rules;
use perito_evidence::formats::dunstan::{Handback, schema};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::error::RecordError;

/// Where a report came from. Each case holds a locator, for people to find it by.
#[derive(Serialize)]
#[serde(tag = "kind", content = "locator", rename_all = "kebab-case")]
pub enum ReportSource {
    /// A pull request's description.
    PrBody(String),
    /// A comment on it.
    PrComment(String),
    /// A file.
    File(String),
    /// Standard input.
    Stdin(String),
}

/// What a record holds of a report: its digest and its block, never its text.
#[derive(Clone)]
pub struct AgentReport {
    /// The record's `report`.
    pub(super) origin: Value,
    /// The record's `block`.
    pub(super) block: Value,
    pub(super) problem: Option<String>,
}

/// The claims of a block that decide what is read. Each is listed once, in the block's order.
pub struct BlockClaims {
    /// The declared head, at which check runs and test results are read.
    pub head_commit: String,
    /// Issues and commits.
    pub references: Vec<ClaimedReference>,
    /// Whether it says anything about check runs.
    pub has_checks: bool,
    /// The JUnit files that its test counts name.
    pub junit_records: Vec<JunitRecord>,
    /// A deployment.
    pub deployment: Option<ClaimedDeployment>,
}

/// Something that a block refers to.
#[derive(PartialEq, Eq)]
pub enum ClaimedReference {
    /// An issue or a pull request.
    Issue {
        /// `owner/name#number`.
        name: String,
        /// Whether the block cites it.
        is_cited: bool,
        /// Whether the block says that the pull request closes it.
        is_closed: bool,
    },
    /// A commit, by its id.
    Commit(String),
}

/// Where to find a JUnit file among the artifacts of a workflow.
#[derive(Clone, PartialEq, Eq, Deserialize, Serialize)]
#[serde(tag = "kind", rename = "junit")]
pub struct JunitRecord {
    /// The workflow's path in the repository.
    pub workflow: String,
    /// The job that uploads the artifact.
    pub job: String,
    /// The artifact's name.
    pub artifact: String,
    /// The file's path in the artifact.
    pub path: String,
}

/// The claim that the work had been deployed.
pub struct ClaimedDeployment {
    /// By when.
    pub at: String,
    /// Where to.
    pub environment: String,
}

impl AgentReport {
    /// Finds the block in a report's bytes. A report without a valid block can still be recorded.
    pub fn read(bytes: &[u8], source: ReportSource) -> Result<Self, RecordError> {
        let handback = Handback::find(&text::decode(bytes));
        let content = handback.content().unwrap_or_default();
        let document = Document::parse_as(content, STRICT_JSON);
        let status = handback.status(Rules::WRITTEN);
        let mut problem = format!("The report has {status}.");
        let (name, details) = match (status, &document) {
            (BlockStatus::Found(sha256), Ok(document)) => {
                let [references, tests] = document.root().pick(["references", "tests"]);
                if references.items().count().max(tests.items().count()) > limits::RECORD_LIST {
                    return Err(RecordError::OverlongList);
                }
                let value: Value = document.root().read()?;
                ("found", json!({ "sha256": sha256, "value": value }))
            }
            (BlockStatus::Invalid(code), _) => {
                if code == BlockError::SchemaViolation
                    && let Ok(document) = &document
                    && let Err(error) = schema::check_block(document.root(), Rules::WRITTEN)
                {
                    problem = format!("{problem} {} {}", error.member, error.reason);
                }
                (
                    "invalid",
                    json!({ "errors": [{ "code": code.to_string() }] }),
                )
            }
            (BlockStatus::Ambiguous(count), _) => ("ambiguous", json!({ "count": count })),
            _ => ("missing", json!({})),
        };
        let is_found = name == "found";
        let mut block = details.as_object().cloned().unwrap_or_default();
        block.insert("status".into(), name.into());
        if !is_found {
            block.insert("reason".into(), format!("block_{name}").into());
            block.insert("sha256".into(), Value::Null);
            block.insert("value".into(), Value::Null);
        }
        Ok(Self {
            origin: json!({ "sha256": Digest::of(bytes), "source": source }),
            block: block.into(),
            problem: (!is_found).then_some(problem),
        })
    }

    /// Why the report has no block to check, if it has none.
    pub fn problem(&self) -> Option<&str> {
        self.problem.as_deref()
    }

    /// The claims of its block, if it has one. `repository` is the pull request's.
    pub fn claims(&self, repository: &str) -> Option<BlockClaims> {
        let block = Block::deserialize(self.block.get("value")?).ok()?;
        let mut references = Vec::new();
        for declared in block.references {
            add_reference(&mut references, declared, repository);
        }
        let mut junit_records = Vec::new();
        for test in &block.tests {
            if test.record.get("kind").is_some_and(|kind| kind == "junit")
                && let Ok(record) = JunitRecord::deserialize(&test.record)
                && !junit_records.contains(&record)
            {
                junit_records.push(record);
            }
        }
        Some(BlockClaims {
            head_commit: block.head_commit,
            references,
            has_checks: block.checks.is_some(),
            junit_records,
            deployment: block.deployed_at.map(|declared| ClaimedDeployment {
                at: declared.at,
                environment: declared.environment,
            }),
        })
    }
}

fn add_reference(
    references: &mut Vec<ClaimedReference>,
    declared: DeclaredReference,
    repository: &str,
) {
    match declared {
        DeclaredReference::Commit { commit, .. } => {
            let commit = ClaimedReference::Commit(commit);
            if !references.contains(&commit) {
                references.push(commit);
            }
        }
        DeclaredReference::Issue { issue, relation } => {
            let issue = full_issue_name(&issue, repository);
            let closes = matches!(relation, Relation::Closes);
            for reference in references.iter_mut() {
                if let ClaimedReference::Issue {
                    name,
                    is_cited,
                    is_closed,
                } = reference
                    && same_issue(name, &issue)
                {
                    *is_cited |= !closes;
                    *is_closed |= closes;
                    return;
                }
            }
            references.push(ClaimedReference::Issue {
                name: issue,
                is_cited: !closes,
                is_closed: closes,
            });
        }
    }
}
