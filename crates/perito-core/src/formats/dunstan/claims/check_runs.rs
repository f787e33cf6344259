//! The rows about a pull request's check runs.

use std::collections::{HashMap, HashSet};

use super::{ClaimContext, ClaimResult, Decided};
use crate::formats::dunstan::record::{CheckRun, read};
use crate::formats::dunstan::revision::{Revision, RevisionRule};

const ACTIONS_APP: &str = "github-actions";

/// What, with its name, tells one check from another.
#[derive(PartialEq, Eq, Hash)]
enum Scope<'a> {
    Workflow(&'a str),
    /// The bits of the id.
    Suite(u64),
    App(&'a str),
    NameAlone,
}

pub(crate) fn total(declared: f64, context: ClaimContext<'_>) -> ClaimResult {
    Ok(Decided::compare(
        declared,
        counted(context)?.len() as f64,
        "count_mismatch",
    ))
}

pub(crate) fn all_succeeded(declared: bool, context: ClaimContext<'_>) -> ClaimResult {
    Ok(Decided::compare(
        declared,
        all_conclude(&counted(context)?, &["success"])?,
        "all_succeeded_mismatch",
    ))
}

pub(crate) fn none_failed(declared: bool, context: ClaimContext<'_>) -> ClaimResult {
    let runs = counted(context)?;
    let observed = all_conclude(&runs, &["success", "skipped", "neutral"])?;
    if observed
        && !runs
            .iter()
            .any(|run| run.conclusion.as_deref() == Some("success"))
    {
        return Err("no_succeeded_check_runs".into());
    }
    Ok(Decided::compare(declared, observed, "none_failed_mismatch"))
}

/// One bad run settles it, even while others are still going.
fn all_conclude(runs: &[&CheckRun], good: &[&str]) -> Result<bool, String> {
    let is_done = |run: &&CheckRun| run.status == "completed";
    let is_good = |run: &CheckRun| {
        run.conclusion
            .as_deref()
            .is_some_and(|conclusion| good.contains(&conclusion))
    };
    if runs.is_empty() {
        Err("no_check_runs".into())
    } else if runs.iter().any(|run| is_done(run) && !is_good(run)) {
        Ok(false)
    } else if runs.iter().all(is_done) {
        Ok(true)
    } else {
        Err("checks_incomplete".into())
    }
}

/// The latest run of each check, less those that are excluded or that an excluded run supersedes.
fn counted(
    ClaimContext {
        evidence, revision, ..
    }: ClaimContext<'_>,
) -> Result<Vec<&CheckRun>, String> {
    let recorded = read(evidence.check_runs.as_ref(), "checkRuns")?;
    if revision.has(RevisionRule::RunsMustBeAtHead)
        && recorded.commit != evidence.pull_request.head_sha
    {
        return Err("check_runs_not_at_head".into());
    }
    let excluded: HashSet<_> = recorded
        .excluded_ids
        .iter()
        .map(|id| id.to_bits())
        .collect();
    let is_excluded = |run: &CheckRun| excluded.contains(&run.id.to_bits());
    let recency = |run: &CheckRun| (run.workflow_run_id, run.run_attempt, run.id);

    let (mut latest, mut latest_excluded) = (HashMap::new(), HashMap::new());
    for run in &recorded.runs {
        let kept = latest.entry((key(run), &run.name)).or_insert(run);
        if recency(run) > recency(kept) {
            *kept = run;
        }
        if let Some(identity) = identity(run, revision).filter(|_| is_excluded(run)) {
            let id = latest_excluded
                .entry((identity, &run.name))
                .or_insert(run.id);
            *id = run.id.max(*id);
        }
    }
    let is_superseded = |run: &CheckRun| {
        identity(run, revision)
            .and_then(|identity| latest_excluded.get(&(identity, &run.name)).copied())
            .is_some_and(|id| id > run.id)
    };
    Ok(latest
        .into_values()
        .filter(|run| !is_excluded(run) && !is_superseded(run))
        .collect())
}

fn key(run: &CheckRun) -> Scope<'_> {
    match (&run.workflow_path, run.check_suite_id) {
        (Some(path), _) => Scope::Workflow(path),
        (None, Some(suite)) => Scope::Suite(suite.to_bits()),
        (None, None) => Scope::NameAlone,
    }
}

fn identity(run: &CheckRun, revision: Revision) -> Option<Scope<'_>> {
    match (
        &run.workflow_path,
        run.check_suite_id,
        run.app_slug.as_deref(),
    ) {
        _ if !revision.has(RevisionRule::RunIdentity) => Some(Scope::NameAlone),
        (Some(path), ..) => Some(Scope::Workflow(path)),
        (None, _, Some(ACTIONS_APP)) | (None, Some(_), None) => None,
        (None, _, Some(app)) => Some(Scope::App(app)),
        (None, None, None) => Some(Scope::NameAlone),
    }
}
