//! Whether the evidence accounts for everything that changed from a base to HEAD.

use std::collections::{HashMap, HashSet};

use super::host::Repository;
use super::range::{Range, ReachQuery};
use super::recorded::{EvidenceFolder, RecordedCommit};
use crate::encoding::text::{list_some, plural};
use crate::report::{Check, CheckCode};

/// The changes since the base that some evidence accounts for. Several pieces of evidence can each
/// account for a part, so their coverage is merged before it is judged.
#[derive(Clone, Debug, Default)]
pub struct Coverage {
    has_commit_in_range: bool,
    /// Whether a commit in the range was left out because the evidence abbreviates its id.
    has_abbreviated_id: bool,
    evidence_folders: HashSet<EvidenceFolder>,
    files: HashMap<String, FileCoverage>,
}

/// What the evidence says of one file.
#[derive(Clone, Debug, Default)]
struct FileCoverage {
    /// The positions in the range of the recorded commits that name the file. Its changes in those
    /// commits, and in their ancestors, are accounted for.
    commits: Vec<usize>,
    /// How many recorded changes to the file were left for a person to commit. Each accounts for one
    /// more commit.
    left_over: usize,
}

impl Coverage {
    pub(super) fn add_evidence_folder(&mut self, folder: EvidenceFolder) {
        self.evidence_folders.insert(folder);
    }

    pub(super) fn note_abbreviated_id(&mut self) {
        self.has_abbreviated_id = true;
    }

    /// Adds the files that the evidence names for the commit at `position` in the range.
    /// `old_names` are the earlier names of files that the commit renames.
    pub(super) fn add_commit(
        &mut self,
        position: usize,
        commit: &RecordedCommit,
        old_names: &[String],
    ) {
        self.has_commit_in_range = true;
        let listed = commit.files.iter().flatten().chain(old_names);
        for path in listed
            .chain(&commit.changed_before)
            .chain(&commit.left_over)
        {
            self.files
                .entry(path.clone())
                .or_default()
                .commits
                .push(position);
        }
        for path in &commit.left_over {
            self.files.entry(path.clone()).or_default().left_over += 1;
        }
    }

    /// Adds what another piece of evidence accounts for.
    pub fn merge(&mut self, other: Self) {
        self.has_commit_in_range |= other.has_commit_in_range;
        self.has_abbreviated_id |= other.has_abbreviated_id;
        self.evidence_folders.extend(other.evidence_folders);
        for (path, theirs) in other.files {
            let ours = self.files.entry(path).or_default();
            ours.commits.extend(theirs.commits);
            // The two pieces may be exports of the same turns, so their counts are not added up.
            ours.left_over = ours.left_over.max(theirs.left_over);
        }
    }

    /// Judges this coverage against the repository that it came from. There is no check if the
    /// receiver gave no base.
    pub fn check(&self, repository: &dyn Repository) -> Option<Check> {
        let range = repository.range()?;
        let missing = self.unaccounted_paths(range);
        let mut problem = if !self.has_commit_in_range {
            "The evidence records no commit between the base and HEAD.".to_owned()
        } else if !missing.is_empty() {
            format!(
                "No evidence accounts for a change to {}.",
                list_some(missing)
            )
        } else {
            let count = plural(range.changed().len(), "changed file");
            let message = format!("The evidence accounts for the {count} since the base.");
            return Some(Check::pass(CheckCode::Base, message));
        };
        if self.has_abbreviated_id {
            problem.push_str(" A commit that is recorded by an abbreviated id does not count: only a whole id identifies it.");
        }
        Some(Check::fail(CheckCode::Base, problem))
    }

    /// The changed paths that no evidence names, or that more commits change than it accounts for.
    fn unaccounted_paths<'a>(&self, range: &'a Range) -> Vec<&'a String> {
        let mut missing = Vec::new();
        let mut named = Vec::new();
        let mut queries = Vec::new();
        for path in range.changed() {
            if self.is_evidence_file(path) && !range.is_deleted(path) {
                continue;
            }
            let Some(file) = self.files.get(path) else {
                missing.push(path);
                continue;
            };
            named.push((path, file));
            queries.push(ReachQuery {
                tips: &file.commits,
                targets: range.commits_changing(path),
            });
        }
        for ((path, file), later_commits) in named.into_iter().zip(range.count_unreached(&queries))
        {
            if later_commits > file.left_over {
                missing.push(path);
            }
        }
        missing.sort();
        missing
    }

    fn is_evidence_file(&self, path: &str) -> bool {
        self.evidence_folders
            .iter()
            .any(|folder| folder.has_file(path))
    }
}
