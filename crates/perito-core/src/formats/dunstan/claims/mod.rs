//! Recomputes a record's rows: one verdict for each claim in its block.

pub(super) mod check_runs;
mod references;

use std::collections::{HashMap, HashSet};

use serde::Serialize;
use serde_json::{Value, json};

use super::record::{Block, DeclaredDeployment, DeclaredTest, File, Snapshot, TestRun, read};
use super::revision::{Revision, RevisionRule};
use crate::report::Outcome;

#[derive(Serialize)]
pub(crate) struct ClaimRow {
    pub id: String,
    pub check: &'static str,
    pub field: String,
    pub declared: Value,
    pub observed: Value,
    pub verdict: Outcome,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

/// A claim that the evidence settles.
pub(crate) enum Decided {
    Pass(Value),
    Fail(&'static str, Value),
}

/// The error is the reason why a claim is unverifiable.
pub(crate) type ClaimResult = Result<Decided, String>;

impl Decided {
    pub fn compare<T: PartialEq + Serialize>(
        declared: T,
        observed: T,
        reason: &'static str,
    ) -> Self {
        if declared == observed {
            Self::Pass(json!(observed))
        } else {
            Self::Fail(reason, json!(observed))
        }
    }
}

impl ClaimRow {
    fn new(
        check: &'static str,
        field: impl Into<String>,
        declared: impl Serialize,
        ruling: ClaimResult,
    ) -> Self {
        let (verdict, observed, reason) = match ruling {
            Ok(Decided::Pass(observed)) => (Outcome::Pass, observed, None),
            Ok(Decided::Fail(reason, observed)) => {
                (Outcome::Fail, observed, Some(reason.to_owned()))
            }
            Err(reason) => (Outcome::Unverifiable, Value::Null, Some(reason)),
        };
        let field = field.into();
        Self {
            id: format!("{check}:{field}"),
            check,
            field,
            declared: json!(declared),
            observed,
            verdict,
            reason,
        }
    }

    /// What the claim is about, for people.
    pub fn topic(&self) -> &'static str {
        match (
            self.check,
            self.field.rsplit('/').next().unwrap_or_default(),
        ) {
            ("head", _) => "Head commit",
            ("scope", "filesChanged") => "No other file changed",
            ("scope", _) => "Changed file",
            ("reference", _) => "Reference",
            (_, "count") => "Tests run",
            (_, "failures") => "Tests failed",
            (_, "total") => "Check runs",
            (_, "allSucceeded") => "All checks succeeded",
            (_, "noneFailed") => "No check failed",
            (_, "mergedAt") => "Merged at",
            _ => "Deployed at",
        }
    }
}

/// All that the rows depend on besides the block.
#[derive(Clone, Copy)]
pub(crate) struct ClaimContext<'a> {
    pub evidence: &'a Snapshot,
    pub repository: &'a str,
    pub revision: Revision,
}

pub(crate) fn roll_up(rows: &[ClaimRow]) -> Outcome {
    let has = |verdict| rows.iter().any(|row| row.verdict == verdict);
    if has(Outcome::Fail) {
        Outcome::Fail
    } else if rows.is_empty() || has(Outcome::Unverifiable) {
        Outcome::Unverifiable
    } else {
        Outcome::Pass
    }
}

pub(crate) fn compute(block: &Block, context: ClaimContext<'_>) -> Vec<ClaimRow> {
    let head = Decided::compare(
        &block.head_commit,
        &context.evidence.pull_request.head_sha,
        "head_mismatch",
    );
    let mut rows = vec![ClaimRow::new(
        "head",
        "/headCommit",
        &block.head_commit,
        Ok(head),
    )];
    rows.extend(scope(&block.files_changed, context.evidence));
    for (index, reference) in block.references.iter().enumerate() {
        rows.push(ClaimRow::new(
            "reference",
            format!("/references/{index}"),
            reference,
            references::rule(reference, context),
        ));
    }
    for (index, test) in block.tests.iter().enumerate() {
        let row = |name, declared, observe| {
            ClaimRow::new(
                "count",
                format!("/tests/{index}/{name}"),
                declared,
                test_count(test, declared, observe, context),
            )
        };
        rows.push(row("count", test.count, |run| run.executed));
        rows.extend(
            test.failures
                .map(|failures| row("failures", failures, |run| run.failed)),
        );
    }
    if let Some(checks) = &block.checks {
        rows.extend(checks.total.map(|total| {
            ClaimRow::new(
                "count",
                "/checks/total",
                total,
                check_runs::total(total, context),
            )
        }));
        rows.extend(checks.all_succeeded.map(|all| {
            ClaimRow::new(
                "count",
                "/checks/allSucceeded",
                all,
                check_runs::all_succeeded(all, context),
            )
        }));
        rows.extend(checks.none_failed.map(|none| {
            ClaimRow::new(
                "count",
                "/checks/noneFailed",
                none,
                check_runs::none_failed(none, context),
            )
        }));
    }
    rows.extend(
        block
            .merged_at
            .as_ref()
            .map(|at| ClaimRow::new("time", "/mergedAt", at, merged_at(at, context.evidence))),
    );
    rows.extend(
        block
            .deployed_at
            .as_ref()
            .map(|at| ClaimRow::new("time", "/deployedAt", at, deployed_at(at, context.evidence))),
    );
    rows
}

fn scope(declared: &[String], evidence: &Snapshot) -> Vec<ClaimRow> {
    let row = |index, path: &String, ruling| {
        ClaimRow::new("scope", format!("/filesChanged/{index}"), path, ruling)
    };
    let omission = |id, ruling| ClaimRow {
        id,
        ..ClaimRow::new("scope", "/filesChanged", Value::Null, ruling)
    };
    let files = read(evidence.files.as_ref(), "files").and_then(|files| {
        if files.complete {
            Ok(&files.entries)
        } else {
            Err("file_list_truncated".into())
        }
    });
    let files = match files {
        Ok(files) => files,
        Err(reason) => {
            let rows = declared
                .iter()
                .enumerate()
                .map(|(index, path)| row(index, path, Err(reason.clone())));
            return rows
                .chain([omission("scope:undeclared".into(), Err(reason.clone()))])
                .collect();
        }
    };
    // Later insertions win: a current name beats an old one, and the first rename beats the second.
    let renamed = files
        .iter()
        .rev()
        .filter_map(|file| Some((file.previous_path.as_ref()?, &file.path)));
    let current: HashMap<_, _> = renamed
        .chain(files.iter().map(|file| (&file.path, &file.path)))
        .collect();
    let ruling = |path| {
        current
            .get(path)
            .map_or(Decided::Fail("declared_not_changed", Value::Null), |now| {
                Decided::Pass(json!(now))
            })
    };

    let named: HashSet<_> = declared.iter().map(String::as_str).collect();
    let mut undeclared: Vec<_> = files
        .iter()
        .filter(|file| !file.names().any(|name| named.contains(name)))
        .map(|file| &file.path)
        .collect();
    undeclared.sort_by(|one, other| one.encode_utf16().cmp(other.encode_utf16()));
    let omissions = undeclared.into_iter().map(|path| {
        omission(
            format!("scope:undeclared:{path}"),
            Ok(Decided::Fail("undeclared_file", json!(path))),
        )
    });
    declared
        .iter()
        .enumerate()
        .map(|(index, path)| row(index, path, Ok(ruling(path))))
        .chain(omissions)
        .collect()
}

fn test_count(
    test: &DeclaredTest,
    declared: f64,
    observe: fn(&TestRun) -> f64,
    context: ClaimContext<'_>,
) -> ClaimResult {
    let member = |name| test.record.get(name).and_then(Value::as_str);
    match member("kind") {
        Some("junit") => {}
        Some("local") if context.revision.has(RevisionRule::LocalTestKind) => {
            return Err("local_run_not_in_record".into());
        }
        _ => return Err("no_comparable_record_field".into()),
    }
    if context.revision.has(RevisionRule::DistrustsEditedWorkflow) {
        let files = read(context.evidence.files.as_ref(), "files")?;
        if files
            .entries
            .iter()
            .flat_map(File::names)
            .any(|name| Some(name) == member("workflow"))
        {
            return Err("record_producer_changed_by_pr".into());
        }
        if !files.complete {
            return Err("file_list_truncated".into());
        }
    }
    let entry = context
        .evidence
        .test_records
        .iter()
        .find(|entry| entry.record == test.record);
    let mut numbers = read(entry.map(|entry| &entry.part), "testRecords")?
        .runs
        .iter()
        .map(observe);
    let number = numbers.next().ok_or("record_not_found")?;
    if numbers.any(|other| other != number) {
        return Err("record_ambiguous".into());
    }
    Ok(Decided::compare(declared, number, "count_mismatch"))
}

/// Times are compared as text, with any fraction of a second cut off.
fn to_the_second(time: &str) -> &str {
    time.get(..19).unwrap_or(time)
}

fn merged_at(declared: &str, Snapshot { pull_request, .. }: &Snapshot) -> ClaimResult {
    if !pull_request.merged {
        return Ok(Decided::Fail("not_merged", json!(pull_request.merged_at)));
    }
    let merged_at = pull_request
        .merged_at
        .as_ref()
        .ok_or("evidence_field_unpopulated:merged_at")?;
    let is_premature = to_the_second(declared) < to_the_second(merged_at);
    Ok(if is_premature {
        Decided::Fail("premature", json!(merged_at))
    } else {
        Decided::Pass(json!(merged_at))
    })
}

fn deployed_at(declared: &DeclaredDeployment, evidence: &Snapshot) -> ClaimResult {
    let entry = evidence
        .deployments
        .iter()
        .find(|entry| entry.environment == declared.environment);
    let deployments = &read(entry.map(|entry| &entry.part), "deployments")?.deployments;
    let succeeded = deployments
        .iter()
        .filter_map(|it| Some((it.relation.as_str(), it.success_at.as_ref()?)));
    let mut timely = succeeded.filter(|(_, at)| to_the_second(at) <= to_the_second(&declared.at));
    let is_merged = evidence.pull_request.merged;
    let holds_the_work =
        |relation| relation == "head" || (is_merged && matches!(relation, "merge" | "descendant"));
    match timely
        .clone()
        .filter(|(relation, _)| holds_the_work(*relation))
        .map(|(_, at)| at)
        .min()
    {
        Some(at) => Ok(Decided::Pass(json!(at))),
        None if is_merged && timely.any(|(relation, _)| relation == "unknown") => {
            Err("source_unreadable:compare".into())
        }
        None => Ok(Decided::Fail("no_deployment", Value::Null)),
    }
}
