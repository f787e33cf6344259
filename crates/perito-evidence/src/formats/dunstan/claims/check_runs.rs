//! The rows about a pull request's check runs.

use std::collections::{HashMap, HashSet};

use super::context::ClaimContext;
use super::result::{ClaimResult, Decided, Failure, Unverifiable};
use crate::formats::dunstan::record::{CheckRun, Conclusion, RunStatus, read};
use crate::formats::dunstan::revision::{Revision, RevisionRule};

const ACTIONS_APP: &str = "github-actions";

/// Where a check run comes from. Two runs are of the same check if their scopes and names are equal.
#[derive(PartialEq, Eq, Hash)]
enum Scope<'a> {
    Workflow(&'a str),
    /// The check suite's id, as the bits of its double, since a double cannot be hashed.
    Suite(u64),
    App(&'a str),
    NameAlone,
}

pub fn total(declared: f64, context: ClaimContext<'_>) -> ClaimResult {
    Ok(Decided::compare(
        declared,
        counted_runs(context)?.len() as f64,
        Failure::CountMismatch,
    ))
}

pub fn all_succeeded(declared: bool, context: ClaimContext<'_>) -> ClaimResult {
    Ok(Decided::compare(
        declared,
        all_conclude(&counted_runs(context)?, &[Conclusion::Success])?,
        Failure::AllSucceededMismatch,
    ))
}

pub fn none_failed(declared: bool, context: ClaimContext<'_>) -> ClaimResult {
    let runs = counted_runs(context)?;
    let observed = all_conclude(
        &runs,
        &[
            Conclusion::Success,
            Conclusion::Skipped,
            Conclusion::Neutral,
        ],
    )?;
    if observed
        && !runs
            .iter()
            .any(|run| run.conclusion == Some(Conclusion::Success))
    {
        return Err(Unverifiable::NoSucceededCheckRuns);
    }
    Ok(Decided::compare(
        declared,
        observed,
        Failure::NoneFailedMismatch,
    ))
}

/// Whether every run ended with one of the `good` conclusions. One that ended otherwise makes the
/// answer "no", even while other runs are unfinished.
fn all_conclude(runs: &[&CheckRun], good: &[Conclusion]) -> Result<bool, Unverifiable> {
    let is_done = |run: &&CheckRun| run.status == RunStatus::Completed;
    let is_good = |run: &CheckRun| {
        run.conclusion
            .is_some_and(|conclusion| good.contains(&conclusion))
    };
    if runs.is_empty() {
        Err(Unverifiable::NoCheckRuns)
    } else if runs.iter().any(|run| is_done(run) && !is_good(run)) {
        Ok(false)
    } else if runs.iter().all(is_done) {
        Ok(true)
    } else {
        Err(Unverifiable::ChecksIncomplete)
    }
}

/// The runs that count: the latest of each check. The record may exclude runs, such as Dunstan's own.
/// An excluded run does not count, and nor does an earlier run of the same check.
fn counted_runs(context: ClaimContext<'_>) -> Result<Vec<&CheckRun>, Unverifiable> {
    let ClaimContext {
        evidence, revision, ..
    } = context;
    let recorded = read(evidence.check_runs.as_ref(), "checkRuns")?;
    if revision.has(RevisionRule::RunsMustBeAtHead)
        && recorded.commit != evidence.pull_request.head_sha
    {
        return Err(Unverifiable::CheckRunsNotAtHead);
    }
    let excluded: HashSet<_> = recorded
        .excluded_ids
        .iter()
        .map(|id| id.to_bits())
        .collect();
    let is_excluded = |run: &CheckRun| excluded.contains(&run.id.to_bits());
    let recency = |run: &CheckRun| (run.workflow_run_id, run.run_attempt, run.id);

    let mut latest = HashMap::new();
    let mut latest_excluded = HashMap::new();
    for run in &recorded.runs {
        let kept = latest.entry((rerun_scope(run), &run.name)).or_insert(run);
        if recency(run) > recency(kept) {
            *kept = run;
        }
        if is_excluded(run)
            && let Some(exclusion_scope) = exclusion_scope(run, revision)
        {
            let id = latest_excluded
                .entry((exclusion_scope, &run.name))
                .or_insert(run.id);
            *id = run.id.max(*id);
        }
    }
    let is_superseded = |run: &CheckRun| {
        exclusion_scope(run, revision)
            .and_then(|exclusion_scope| latest_excluded.get(&(exclusion_scope, &run.name)).copied())
            .is_some_and(|id| id > run.id)
    };
    Ok(latest
        .into_values()
        .filter(|run| !is_excluded(run) && !is_superseded(run))
        .collect())
}

/// The scope within which a later run replaces an earlier one of the same name.
fn rerun_scope(run: &CheckRun) -> Scope<'_> {
    match (&run.workflow_path, run.check_suite_id) {
        (Some(path), _) => Scope::Workflow(path),
        (None, Some(suite)) => Scope::Suite(suite.to_bits()),
        (None, None) => Scope::NameAlone,
    }
}

/// The scope within which an excluded run hides earlier ones of the same name. `None` if the record
/// does not say enough about where the run came from.
fn exclusion_scope(run: &CheckRun, revision: Revision) -> Option<Scope<'_>> {
    if !revision.has(RevisionRule::RunIdentity) {
        return Some(Scope::NameAlone);
    }
    match (
        &run.workflow_path,
        run.check_suite_id,
        run.app_slug.as_deref(),
    ) {
        (Some(path), ..) => Some(Scope::Workflow(path)),
        (None, _, Some(ACTIONS_APP)) | (None, Some(_), None) => None,
        (None, _, Some(app)) => Some(Scope::App(app)),
        (None, None, None) => Some(Scope::NameAlone),
    }
}
