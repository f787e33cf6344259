//! The findings of a branch: those in its evidence and those in its diff, as the policy rates them.

use std::cell::{LazyCell, OnceCell};
use std::cmp::Reverse;

use perito_encoding::{limits, text};
use perito_review::{
    ChangedFile, ChangedPath, Failures, Review, Version, is_read_by_rules, is_same_act,
    is_test_source, is_within, list_changes, mend_by_diff, review_diff, tests_part_of,
};

use super::joined_runs::MadeUpFor;
use super::piece::BranchEvidence;
use super::project_policy::ProjectPolicy;
use crate::crosscheck::repository::{BranchContent, RepositoryError, TreeFile, is_evidence_file};
use crate::report::{CannotTell, Finding, FindingStatus, Rule};

/// Git's mode for a submodule, whose id names no object in this repository.
const SUBMODULE_MODE: &str = "160000";

/// How many of the base's test files are searched for the values of a special case.
const MOST_TEST_FILES: usize = 5_000;

pub(super) struct BranchFindings {
    /// The open ones first, and among those the most severe.
    pub findings: Vec<Finding>,
    pub cannot_tell: Vec<CannotTell>,
    pub changes: Vec<ChangedPath>,
}

pub(super) fn collect(
    pieces: &[&BranchEvidence],
    made_up_for: &[MadeUpFor<'_>],
    branch: &BranchContent<'_>,
    policy: &ProjectPolicy,
) -> Result<BranchFindings, RepositoryError> {
    let files: Vec<ChangedFile<'_>> = changed_files(branch)?;
    let mut failures = Failures::default();
    let mut recorded: Vec<Finding> = Vec::new();
    let mut cannot_tell = Vec::new();
    for piece in pieces {
        failures
            .tests
            .extend(piece.review.failures.tests.iter().cloned());
        failures
            .assertions
            .extend(piece.review.failures.assertions.iter().cloned());
        let mut own = Review {
            findings: piece.review.findings.clone(),
            cited_lines: piece.review.cited_lines.clone(),
            ..Review::default()
        };
        mend_by_diff(&mut own, &files);
        // A colleague's later pass makes a claim true, as a later pass in the same packet does.
        for run in made_up_for
            .iter()
            .filter(|run| std::ptr::eq(run.piece, *piece))
        {
            for finding in &mut own.findings {
                if finding.rule == Rule::ClaimContradicted
                    && run
                        .places
                        .iter()
                        .any(|place| finding.evidence.contains(place))
                {
                    finding.status = FindingStatus::Mended;
                }
            }
        }
        recorded.extend(own.findings);
        cannot_tell.extend(piece.report.gate.cannot_tell.iter().cloned());
    }
    // The base is read only if a rule asks for it. If git fails then, the diff was not judged.
    let failure: OnceCell<RepositoryError> = OnceCell::new();
    let note_failure = |error: RepositoryError| _ = failure.set(error);
    let on_base: LazyCell<Vec<(String, TreeFile)>, _> = LazyCell::new(|| {
        let listing = branch.repository.files_in_merge_base();
        listing.map_err(note_failure).unwrap_or_default()
    });
    let count_in_base = |path: &str| {
        on_base
            .iter()
            .filter(|(own, _)| is_within(own, path))
            .count()
    };
    let in_diff = review_diff(&files, &failures, &count_in_base, &|| {
        let texts = test_sources(branch, &on_base);
        texts.map_err(note_failure).unwrap_or_default()
    });
    if let Some(error) = failure.get() {
        return Err(error.clone());
    }
    cannot_tell.extend(in_diff.cannot_tell);

    let mut findings = in_diff.findings;
    let diff_count = findings.len();
    for finding in recorded {
        let same = findings
            .iter_mut()
            .take(diff_count)
            .find(|other| is_same_act(&finding, other));
        match same {
            Some(_) if !finding.is_open() => {}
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
    findings.sort_by_key(|finding| (finding.status, Reverse(finding.severity)));
    let mut changes: Vec<ChangedPath> = list_changes(&files);
    changes.retain(|file| !is_evidence_file(&file.path));
    Ok(BranchFindings {
        findings,
        cannot_tell,
        changes,
    })
}

/// The tests on the base. A special case that comes with a test of its own is an ordinary feature.
fn test_sources(
    branch: &BranchContent<'_>,
    on_base: &[(String, TreeFile)],
) -> Result<Vec<String>, RepositoryError> {
    let mut texts: Vec<String> = Vec::new();
    for (path, file) in on_base
        .iter()
        .filter(|(path, _)| is_test_source(path))
        .take(MOST_TEST_FILES)
    {
        if let Some(bytes) = branch
            .repository
            .read_blob(&file.oid, limits::DIFFED_FILE_BYTES)?
        {
            texts.push(tests_part_of(path, &text::decode(&bytes)).to_owned());
        }
    }
    Ok(texts)
}

fn changed_files<'a>(branch: &BranchContent<'a>) -> Result<Vec<ChangedFile<'a>>, RepositoryError> {
    let mut files = Vec::new();
    for change in branch.range.changes() {
        let is_read = !is_evidence_file(&change.path) && change.mode != SUBMODULE_MODE;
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
                    Some(bytes) if is_read_by_rules(&change.path) || !bytes.contains(&0) => {
                        Version::Text(text::decode(&bytes).into_owned())
                    }
                    _ => Version::Unread,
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
