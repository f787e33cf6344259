//! The test runs of evidence that Perito's recorder did not write. Its own review knows nothing of the
//! repository, so what that shows is added here.

use std::collections::BTreeMap;

use perito_encoding::digest::Digest;
use perito_encoding::limits;
use perito_encoding::text::list_some;
use perito_review::{
    Run, folder_of_all_tests, instructs_an_agent, is_among_tests, is_bytecode_cache,
    is_test_source, is_written_source,
};
use perito_session::TreeState;

use super::piece::BranchEvidence;
use super::project_policy::ProjectPolicy;
use super::test_runs::TestRuns;
use crate::crosscheck::repository::{
    BranchContent, RecordedSnapshot, RepositoryError, TreeFile, is_evidence_file,
};
use crate::report::{Reason, Tests, TestsState, UnmetCode};

/// How the blobs start that stand for other content, with Git LFS and with git-crypt.
const FILTERED_STARTS: [&[u8]; 2] = [b"version https://git-lfs", b"\0GITCRYPT"];

/// Why `tested` is not met, if it is not, and how the tests stand.
pub(super) fn judge_tests(
    piece: &BranchEvidence,
    branch: &BranchContent<'_>,
    changed: &[&str],
    policy: &ProjectPolicy,
    test_again: &str,
) -> Result<(Option<Reason>, Option<Tests>), RepositoryError> {
    if let Err(not_met) = &piece.tested {
        let reason = Reason::new(UnmetCode::Tested, not_met.to_string(), test_again);
        return Ok((Some(reason), piece.report.tests.clone()));
    }
    if let Some(snapshot) = &piece.changes.snapshot
        && let paths = unlike_the_base(snapshot, branch)?
        && !paths.is_empty()
    {
        let message = format!(
            "The tests of {} ran with a change to {}, which is not committed on the branch.",
            piece.report.file,
            list_some(&paths)
        );
        let remedy = format!("Commit it, or else undo it. {test_again}");
        let tests = Tests::new(
            TestsState::Stale,
            "Tests passed, but on other files than the branch has.",
        );
        return Ok((
            Some(Reason::new(UnmetCode::Tested, message, remedy).about(&paths)),
            Some(tests),
        ));
    }
    let on_base = branch.repository.files_in_merge_base()?;
    let paths = on_base.iter().map(|(path, _)| path.as_str());
    let tree = TreeState {
        id: Digest::of(""),
        code: Digest::of(""),
        tests_folder: folder_of_all_tests(paths.chain(changed.iter().copied())),
        tests_off_disk: Vec::new(),
        uses_ignored_code: false,
    };
    let mut passes: Vec<Run> = piece.runs.clone();
    passes.retain(Run::has_passed);
    for run in &mut passes {
        run.is_whole_by_custom = false;
        run.tree = Some(tree.clone());
    }
    let runs = TestRuns::on_final_code(&passes, branch, changed, policy)?;
    Ok((runs.objection_to_tests(), Some(runs.tests())))
}

/// The paths that the branch does not change, and that a snapshot has otherwise than the base had them.
fn unlike_the_base(
    snapshot: &RecordedSnapshot,
    branch: &BranchContent<'_>,
) -> Result<Vec<String>, RepositoryError> {
    let repository = branch.repository;
    let mut files: BTreeMap<String, TreeFile> =
        repository.files_in_merge_base()?.into_iter().collect();
    let start = match &snapshot.started_at {
        Some(id) if (7..=64).contains(&id.len()) && perito_encoding::digest::is_lower_hex(id) => {
            repository.find_commit(id)?
        }
        _ => None,
    };
    let older_base: Option<String> = match &start {
        Some(commit) => repository.merge_base(&commit.id, branch.range.merge_base())?,
        None => None,
    };
    // What the base has changed since the run is no fault of the run's.
    if let Some(older_base) = &older_base {
        for change in repository.changes_between(branch.range.merge_base(), older_base)? {
            if change.is_deletion() {
                files.remove(&change.path);
            } else {
                files.insert(
                    change.path,
                    TreeFile {
                        mode: change.mode,
                        oid: change.oid,
                    },
                );
            }
        }
    }
    let counts = |path: &str| {
        branch.range.change(path).is_none() && !is_evidence_file(path) && !(branch.is_exempt)(path)
    };
    let mut paths: Vec<String> = Vec::new();
    for (path, digest) in snapshot.files.iter().filter(|(path, _)| counts(path)) {
        let differs: bool = match files.get(path) {
            Some(file) => {
                file.mode.starts_with("100") && !may_have_digest(branch, &file.oid, *digest)?
            }
            None => must_be_committed(path, snapshot, &files),
        };
        if differs {
            paths.push(path.clone());
        }
    }
    // Without the commit that the run began on, a missing test may be one that the base has added since.
    if older_base.is_some() {
        let is_missing = |path: &&String| {
            is_test_source(path) && counts(path) && !snapshot.files.contains_key(*path)
        };
        paths.extend(files.keys().filter(is_missing).cloned());
    }
    paths.sort();
    Ok(paths)
}

/// For a file that git does not have. Proctor's own snapshots also hold what git ignores.
fn must_be_committed(
    path: &str,
    snapshot: &RecordedSnapshot,
    files: &BTreeMap<String, TreeFile>,
) -> bool {
    let mut folders = path
        .match_indices('/')
        .filter_map(|(end, _)| path.get(..end));
    let is_in_submodule: bool = folders.any(|folder| files.contains_key(folder));
    let is_made_by_the_run: bool = snapshot.changed_from.get(path) == Some(&None);
    let is_used_by_tests: bool = !is_bytecode_cache(path)
        && !is_made_by_the_run
        && !instructs_an_agent(path)
        && (snapshot.leaves_out_ignored || is_among_tests(path));
    !is_in_submodule && (is_written_source(path) || is_used_by_tests)
}

fn may_have_digest(
    branch: &BranchContent<'_>,
    oid: &str,
    digest: Digest,
) -> Result<bool, RepositoryError> {
    let Some(bytes) = branch
        .repository
        .read_blob(oid, limits::DIFFED_FILE_BYTES)?
    else {
        return Ok(true);
    };
    Ok(Digest::of(&bytes) == digest
        || FILTERED_STARTS.iter().any(|start| bytes.starts_with(start))
        || branch.has_digest(oid, Some(digest))?)
}
