//! Lists a block's rows in the order that Dunstan writes them.

use super::context::ClaimContext;
use super::result::{Decided, Failure};
use super::row::{Claim, ClaimRow};
use super::{check_runs, files, references, test_counts, times};
use crate::formats::dunstan::record::Block;

pub fn compute(block: &Block, context: ClaimContext<'_>) -> Vec<ClaimRow> {
    let evidence = context.evidence;
    let head = Decided::compare(
        &block.head_commit,
        &evidence.pull_request.head_sha,
        Failure::HeadMismatch,
    );
    let mut rows = vec![ClaimRow::new(
        Claim::HeadCommit,
        &block.head_commit,
        Ok(head),
    )];
    files::add_rows(&mut rows, &block.files_changed, evidence);
    for (index, reference) in block.references.iter().enumerate() {
        let result = references::judge(reference, context);
        rows.push(ClaimRow::new(Claim::Reference(index), reference, result));
    }
    for (index, test) in block.tests.iter().enumerate() {
        let result = test_counts::judge(test, test.count, |run| run.executed, context);
        rows.push(ClaimRow::new(Claim::TestCount(index), test.count, result));
        if let Some(failures) = test.failures {
            let result = test_counts::judge(test, failures, |run| run.failed, context);
            rows.push(ClaimRow::new(Claim::TestFailures(index), failures, result));
        }
    }
    if let Some(checks) = &block.checks {
        if let Some(declared) = checks.total {
            let result = check_runs::total(declared, context);
            rows.push(ClaimRow::new(Claim::TotalChecks, declared, result));
        }
        if let Some(declared) = checks.all_succeeded {
            let result = check_runs::all_succeeded(declared, context);
            rows.push(ClaimRow::new(Claim::AllSucceeded, declared, result));
        }
        if let Some(declared) = checks.none_failed {
            let result = check_runs::none_failed(declared, context);
            rows.push(ClaimRow::new(Claim::NoneFailed, declared, result));
        }
    }
    if let Some(declared) = &block.merged_at {
        let result = times::merged_at(declared, evidence);
        rows.push(ClaimRow::new(Claim::MergedAt, declared, result));
    }
    if let Some(declared) = &block.deployed_at {
        let result = times::deployed_at(declared, evidence);
        rows.push(ClaimRow::new(Claim::DeployedAt, declared, result));
    }
    rows
}
