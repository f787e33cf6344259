//! Whether the evidence accounts for everything that changed from a base to HEAD.

use std::collections::{HashMap, HashSet};

use perito_encoding::text::plural;

use super::content::{BranchContent, Differences, Mismatch};
use super::host::{Repository, RepositoryError};
use super::merges;
use super::range::ReachQuery;
use super::recorded::{EvidenceFolder, RecordedCommit};
use crate::crosscheck::work_tree::FileChange;
use crate::report::{Check, CheckCode};

/// The changes since the base that some evidence accounts for. Several pieces of evidence can each
/// account for a part, so their coverage is merged before it is judged.
#[derive(Clone, Debug, Default)]
pub struct Coverage {
    /// Of the evidence that records contents, how the nearest differs from the branch.
    nearest_content: Option<Differences>,
    /// The position in the range of the newest recorded commit.
    newest_commit: Option<usize>,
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

/// Why the recorded commits do not account for a branch.
pub(crate) struct Gap {
    pub message: String,
    #[cfg_attr(not(feature = "gate"), expect(dead_code))]
    pub paths: Vec<String>,
}

impl Coverage {
    pub(super) fn add_content(&mut self, differences: Differences) {
        let nearest = self.nearest_content.as_ref();
        if nearest.is_none_or(|nearest| differences.count() < nearest.count()) {
            self.nearest_content = Some(differences);
        }
    }

    #[cfg(feature = "gate")]
    pub(crate) fn newest_commit(&self) -> Option<usize> {
        self.newest_commit
    }

    /// After this, a file that the work left uncommitted accounts for no further commit.
    #[cfg(feature = "gate")]
    pub(crate) fn forget_left_over(&mut self) {
        for file in self.files.values_mut() {
            file.left_over = 0;
        }
    }

    fn note_commit(&mut self, position: usize) {
        self.newest_commit = Some(
            self.newest_commit
                .map_or(position, |newest| newest.min(position)),
        );
    }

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
        self.note_commit(position);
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
        if let Some(differences) = other.nearest_content {
            self.add_content(differences);
        }
        if let Some(position) = other.newest_commit {
            self.note_commit(position);
        }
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
    pub fn check(&self, repository: &dyn Repository) -> Result<Option<Check>, RepositoryError> {
        let Some(range) = repository.range() else {
            return Ok(None);
        };
        let branch = BranchContent {
            repository,
            range,
            is_exempt: &|_| false,
        };
        let gap = match &self.nearest_content {
            Some(differences) if differences.is_empty() => None,
            _ => self.gap_in_commits(&branch)?,
        };
        let Some(gap) = gap else {
            let count = plural(range.changes().len(), "changed file");
            let message = format!("The evidence accounts for the {count} since the base.");
            return Ok(Some(Check::pass(CheckCode::Base, message)));
        };
        let message = match &self.nearest_content {
            Some(differences) if self.newest_commit.is_none() => {
                let sentences: Vec<_> = differences
                    .iter()
                    .map(|(mismatch, paths)| mismatch.describe(paths))
                    .collect();
                sentences.join(" ")
            }
            _ => gap.message,
        };
        Ok(Some(Check::fail(CheckCode::Base, message)))
    }

    /// What the recorded commits leave unaccounted for, if anything.
    pub(crate) fn gap_in_commits(
        &self,
        branch: &BranchContent<'_>,
    ) -> Result<Option<Gap>, RepositoryError> {
        let mut gap = Gap {
            message: "The evidence records no commit between the base and HEAD.".to_owned(),
            paths: Vec::new(),
        };
        if self.newest_commit.is_some() {
            let paths = self.unaccounted_paths(branch)?;
            if paths.is_empty() {
                return Ok(None);
            }
            gap = Gap {
                message: Mismatch::Unrecorded.describe(&paths),
                paths,
            };
        }
        if self.has_abbreviated_id {
            gap.message.push_str(" A commit that is recorded by an abbreviated id does not count: only a whole id identifies it.");
        }
        Ok(Some(gap))
    }

    /// The changed paths that no evidence names, or that more commits change than it accounts for.
    fn unaccounted_paths(
        &self,
        branch: &BranchContent<'_>,
    ) -> Result<Vec<String>, RepositoryError> {
        let range = branch.range;
        let mut edits_in_merges: HashMap<String, Vec<usize>> = HashMap::new();
        for merge in range.merges() {
            let matters =
                |path: &str| self.files.contains_key(path) && range.change(path).is_some();
            for path in merges::edited_paths(merge, branch.repository, matters)? {
                edits_in_merges
                    .entry(path)
                    .or_default()
                    .extend(range.position(&merge.id));
            }
        }

        let mut missing = Vec::new();
        let mut named = Vec::new();
        for change in range.changes() {
            let path = &change.path;
            if self.is_evidence(change) || (branch.is_exempt)(path) {
                continue;
            }
            let Some(file) = self.files.get(path) else {
                missing.push(path.clone());
                continue;
            };
            let mut commits = edits_in_merges.remove(path).unwrap_or_default();
            commits.extend(range.commits_changing(path));
            named.push((path, file, commits));
        }
        let queries: Vec<_> = named
            .iter()
            .map(|(_, file, commits)| ReachQuery {
                tips: &file.commits,
                targets: commits,
            })
            .collect();
        for ((path, file, _), later_commits) in named.iter().zip(range.count_unreached(&queries)) {
            if later_commits > file.left_over {
                missing.push((*path).clone());
            }
        }
        missing.sort();
        Ok(missing)
    }

    fn is_evidence(&self, change: &FileChange) -> bool {
        let mut folders = self.evidence_folders.iter();
        change.is_regular_file() && folders.any(|folder| folder.has_file(&change.path))
    }
}
