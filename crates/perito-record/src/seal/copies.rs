//! Finds the recorded commits of other branches that a change was copied from, as by `git cherry-pick`
//! or `git merge --squash`. The copy has another id, and the branch's reflog does not name the original.

use std::collections::HashSet;

use perito_core::repository::{LoggedCommit, is_evidence_file};
use perito_core::work_tree::ChangeSet;
use perito_git::Git;

use super::branch::{Branch, contents_of};
use crate::error::Result;
use crate::project::case_of_branch;
use crate::testigo::LedgerEvent;

/// How many of the last recorded commits to the change's files are looked at.
const MOST_CANDIDATES: usize = 200;
/// How long after its author's date a commit is recorded, if its hooks are slow.
const RECORDING_DELAY_MS: u64 = 10 * 60_000;

/// The ids of the originals. `known` has the branch's own commits, and `contents` each path and object id
/// that the change has or had. The originals' contents are added to it.
pub(super) fn originals(
    git: &Git,
    branch: &Branch,
    sealed: &ChangeSet,
    events: &[LedgerEvent<'_>],
    known: &HashSet<String>,
    contents: &mut HashSet<(String, String)>,
) -> Result<Vec<String>> {
    let paths: HashSet<&str> = contents.iter().map(|(path, _)| path.as_str()).collect();
    let mut recorded: Vec<String> = Vec::new();
    let mut cases: HashSet<&str> = HashSet::new();
    for event in events.iter().rev().filter(|event| event.kind() == "commit") {
        let (id, changed) = event.commit().unwrap_or_default();
        let is_an_id: bool = id.bytes().all(|byte| byte.is_ascii_hexdigit());
        // If the base has renamed a file, the copy shares no path with its original, but it keeps the date.
        let is_dated_alike = |own: &LoggedCommit| {
            own.author_time.as_millisecond().abs_diff(event.time()) < RECORDING_DELAY_MS
        };
        let may_be_copied: bool = changed.iter().any(|path| paths.contains(path.as_str()))
            || branch.commits().iter().any(is_dated_alike);
        if is_an_id && !known.contains(&id) && may_be_copied {
            recorded.push(id);
            cases.insert(event.case());
        }
        if recorded.len() == MOST_CANDIDATES {
            break;
        }
    }
    if recorded.is_empty() {
        return Ok(Vec::new());
    }
    let mut tips: Vec<&str> = recorded.iter().map(String::as_str).collect();
    // A person may have added commits there, which no hook recorded.
    let references: String = git.run("for-each-ref", &["--format=%(refname)", "refs/heads/"])?;
    tips.extend(references.lines().filter(|reference| {
        let name: &str = reference.strip_prefix("refs/heads/").unwrap_or(reference);
        cases.contains(case_of_branch(name).as_str())
    }));
    let candidates: Vec<LoggedCommit> = git.commits_since(&branch.base_commit, &tips)?;
    let from_same_start: HashSet<&str> = built_on_start_of(sealed, &candidates);

    let mut found: Vec<String> = Vec::new();
    let mut built_on: HashSet<(String, String)> = HashSet::new();
    // Newest first, so that a commit brings in the earlier ones that it built on.
    for commit in &candidates {
        let is_in_change: bool = from_same_start.contains(commit.id.as_str())
            && contents_of(commit).any(|file| contents.contains(&file) || built_on.contains(&file));
        if is_in_change {
            let files = commit.own_changes().iter();
            built_on.extend(files.map(|file| (file.path.clone(), file.base_oid.clone())));
        }
        if is_in_change || was_cherry_picked(git, commit, branch)? {
            contents.extend(contents_of(commit));
            found.push(commit.id.clone());
        }
    }
    Ok(found)
}

/// The commits that edit the change's files from the versions that the change starts with. An old commit
/// does not, although a revert may have brought back what it wrote.
fn built_on_start_of<'a>(sealed: &ChangeSet, newest_first: &'a [LoggedCommit]) -> HashSet<&'a str> {
    let mut versions: HashSet<(&str, &str)> = sealed
        .changes
        .iter()
        .map(|file| (file.path.as_str(), file.base_oid.as_str()))
        .collect();
    let mut ids: HashSet<&str> = HashSet::new();
    for commit in newest_first.iter().rev() {
        for file in commit.own_changes() {
            if !is_evidence_file(&file.path) && versions.contains(&(&file.path, &file.base_oid)) {
                versions.insert((&file.path, &file.oid));
                ids.insert(&commit.id);
            }
        }
    }
    ids
}

/// A cherry-pick keeps the author's date, even through a new message or a fix-up, and most of the lines.
fn was_cherry_picked(git: &Git, original: &LoggedCommit, branch: &Branch) -> Result<bool> {
    for own in branch.commits() {
        if (own.author_time, &own.author) != (original.author_time, &original.author) {
            continue;
        }
        let (lines, copied) = (changed_lines(git, original)?, changed_lines(git, own)?);
        if lines.intersection(&copied).count() * 2 > lines.len() {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Each starts with `+` or `-`. Blank lines and the names of files are left out.
fn changed_lines(git: &Git, commit: &LoggedCommit) -> Result<HashSet<String>> {
    let patch: String = git.run(
        "diff-tree",
        &["--patch", "--unified=0", "--root", &commit.id],
    )?;
    let is_changed = |line: &&str| {
        line.starts_with(['+', '-'])
            && line.trim_end().len() > 1
            && !line.starts_with("+++ ")
            && !line.starts_with("--- ")
    };
    Ok(patch.lines().filter(is_changed).map(String::from).collect())
}
