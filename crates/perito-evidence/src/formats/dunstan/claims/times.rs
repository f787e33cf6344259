//! The rows about when a pull request was merged and deployed.

use serde_json::{Value, json};

use super::result::{ClaimResult, Decided, Failure};
use crate::formats::dunstan::record::{DeclaredDeployment, DeployedCommit, Snapshot, Unread, read};

pub fn merged_at(declared: &str, Snapshot { pull_request, .. }: &Snapshot) -> ClaimResult {
    if !pull_request.merged {
        return Ok(Decided::Fail(
            Failure::NotMerged,
            json!(pull_request.merged_at),
        ));
    }
    let Some(merged_at) = &pull_request.merged_at else {
        return Err(Unread::Field("merged_at".into()).into());
    };
    if to_the_second(declared) < to_the_second(merged_at) {
        return Ok(Decided::Fail(Failure::Premature, json!(merged_at)));
    }
    Ok(Decided::Pass(json!(merged_at)))
}

/// Passes if a commit with the pull request's work in it had been deployed by the declared time.
pub fn deployed_at(declared: &DeclaredDeployment, evidence: &Snapshot) -> ClaimResult {
    let entry = evidence
        .deployments
        .iter()
        .find(|entry| entry.environment == declared.environment);
    let deployments = &read(entry.map(|entry| &entry.part), "deployments")?.deployments;
    let is_merged = evidence.pull_request.merged;

    let mut times = Vec::new();
    let mut has_unknown_commit = false;
    for deployment in deployments {
        let Some(time) = &deployment.success_at else {
            continue;
        };
        if to_the_second(time) > to_the_second(&declared.at) {
            continue;
        }
        match deployment.relation {
            DeployedCommit::Head => times.push(time),
            DeployedCommit::Merge | DeployedCommit::Descendant if is_merged => times.push(time),
            DeployedCommit::Unknown if is_merged => has_unknown_commit = true,
            _ => {}
        }
    }
    match times.into_iter().min() {
        Some(earliest) => Ok(Decided::Pass(json!(earliest))),
        None if has_unknown_commit => Err(Unread::Source("compare".into()).into()),
        None => Ok(Decided::Fail(Failure::NoDeployment, Value::Null)),
    }
}

/// Cuts off any fraction of a second. Dunstan compares times in this form, as text.
pub fn to_the_second(time: &str) -> &str {
    time.get(..19).unwrap_or(time)
}
