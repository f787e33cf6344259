//! The findings of a branch: those in its evidence and those in its diff, as the policy rates them.

use std::cmp::Reverse;

use perito_encoding::{limits, text};
use perito_review::{ChangedFile, Failures, Version, is_read_by_rules, is_same_act, review_diff};

use super::piece::BranchEvidence;
use super::project_policy::ProjectPolicy;
use crate::crosscheck::repository::{BranchContent, RepositoryError};
use crate::report::{CannotTell, Finding};

/// Git's mode for a submodule, whose id names no object in this repository.
const SUBMODULE_MODE: &str = "160000";

/// The findings, the most severe first, and the rules that could not be applied.
pub(super) fn collect(
    pieces: &[&BranchEvidence],
    branch: &BranchContent<'_>,
    policy: &ProjectPolicy,
) -> Result<(Vec<Finding>, Vec<CannotTell>), RepositoryError> {
    let mut failures = Failures::default();
    let mut recorded: Vec<Finding> = Vec::new();
    let mut cannot_tell = Vec::new();
    for piece in pieces {
        failures.tests.extend(piece.failures.tests.iter().cloned());
        failures
            .assertions
            .extend(piece.failures.assertions.iter().cloned());
        recorded.extend(piece.report.findings.iter().cloned());
        cannot_tell.extend(piece.report.gate.cannot_tell.iter().cloned());
    }
    let in_diff = review_diff(&changed_files(branch)?, &failures);
    cannot_tell.extend(in_diff.cannot_tell);

    let mut findings = in_diff.findings;
    let diff_count = findings.len();
    for finding in recorded {
        let same = findings
            .iter_mut()
            .take(diff_count)
            .find(|other| is_same_act(&finding, other));
        match same {
            Some(same) => {
                same.severity = same.severity.max(finding.severity);
                same.evidence.extend(finding.evidence);
                same.evidence.sort();
                same.evidence.dedup();
            }
            None => findings.push(finding),
        }
    }
    findings.retain_mut(|finding| match policy.rules.get(&finding.rule) {
        Some(None) => false,
        Some(Some(severity)) => {
            finding.severity = *severity;
            true
        }
        None => true,
    });
    findings.sort_by_key(|finding| Reverse(finding.severity));
    Ok((findings, cannot_tell))
}

fn changed_files<'a>(branch: &BranchContent<'a>) -> Result<Vec<ChangedFile<'a>>, RepositoryError> {
    let mut files = Vec::new();
    for change in branch.range.changes() {
        let is_read = is_read_by_rules(&change.path) && change.mode != SUBMODULE_MODE;
        let version = |oid: &str| -> Result<Version, RepositoryError> {
            if oid.is_empty() {
                return Ok(Version::Absent);
            }
            if !is_read {
                return Ok(Version::Unread);
            }
            Ok(
                match branch
                    .repository
                    .read_blob(oid, limits::DIFFED_FILE_BYTES)?
                {
                    Some(bytes) => Version::Text(text::decode(&bytes).into_owned()),
                    None => Version::Unread,
                },
            )
        };
        files.push(ChangedFile {
            path: &change.path,
            old: version(&change.base_oid)?,
            new: version(&change.oid)?,
        });
    }
    Ok(files)
}
