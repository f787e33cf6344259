//! Splits a branch's change into the changes that several pieces of evidence record, as when a release
//! branch with many pull requests is merged forward.
//!
//! The pieces are taken out of the branch's files one by one, the newest first, until only the base is
//! left. Only contents are compared, so the result is the same however the pull requests were merged.

use std::collections::{BTreeMap, HashMap, HashSet};

use itertools::Itertools;

use super::content::{BranchContent, Differences};
use super::host::{RepositoryError, TreeFile};
use super::hunks::blob_id;
use super::range::Range;
use super::view::{OtherFiles, View};
use crate::crosscheck::work_tree::{ChangeSet, FileChange, SealedChanges, UntrackedFiles};

/// How often the pieces are gone through. One round is enough unless their signers' clocks disagree.
const MOST_ROUNDS: usize = 4;
/// How many further sets of files are tried as the untracked files of one piece.
const MOST_OTHER_SETS: usize = 1000;

/// Compares the piece at a position with a part of the branch.
type Compare<'a> =
    &'a dyn Fn(usize, &BranchContent<'_>) -> Result<Option<Differences>, RepositoryError>;

pub(crate) struct Parts<'a> {
    whole: &'a BranchContent<'a>,
    /// The position of each piece that was taken out, and the change that it makes on this branch.
    pub found: Vec<(usize, Range)>,
    /// What no piece accounts for. A change here has no mode once a piece has been taken out of its file.
    left: BTreeMap<String, FileChange>,
    /// The versions of files between two parts, which no commit need have.
    blobs: HashMap<String, Vec<u8>>,
}

impl<'a> Parts<'a> {
    /// `pieces` are newest first. Each counts whole or not at all.
    pub fn of(
        whole: &'a BranchContent<'a>,
        pieces: &[&SealedChanges],
        compare: Compare<'_>,
    ) -> Result<Self, RepositoryError> {
        let changes = whole
            .range
            .changes()
            .filter(|change| whole.needs_evidence(change));
        let mut parts = Self {
            whole,
            found: Vec::new(),
            left: changes
                .map(|change| (change.path.clone(), change.clone()))
                .collect(),
            blobs: HashMap::new(),
        };
        let named: HashSet<&str> = pieces
            .iter()
            .flat_map(|piece| &piece.changes)
            .map(|change| change.path.as_str())
            .collect();
        let mut waiting: Vec<(usize, &SealedChanges)> =
            pieces.iter().copied().enumerate().collect();
        for _ in 0..MOST_ROUNDS {
            let found_before: usize = parts.found.len();
            for (position, piece) in std::mem::take(&mut waiting) {
                let part: Range = parts.part_for(piece, &named)?;
                if part.changes().len() > 0
                    && parts
                        .look_at(&part, |branch| compare(position, branch))?
                        .is_some_and(|differences| differences.is_empty())
                {
                    parts.take_out(&part);
                    parts.found.push((position, part));
                } else {
                    waiting.push((position, piece));
                }
            }
            if parts.left.is_empty() || parts.found.len() == found_before {
                break;
            }
        }
        Ok(parts)
    }

    /// The paths with a change that no piece accounts for.
    pub fn left_over(&self) -> Vec<String> {
        self.left.keys().cloned().collect()
    }

    /// Treats one part as if it were the whole branch. The other parts' files are then the base's.
    pub fn look_at<T>(&self, part: &Range, look: impl FnOnce(&BranchContent<'_>) -> T) -> T {
        let view = View {
            host: self.whole.repository,
            range: part,
            base: self.whole.range,
            blobs: &self.blobs,
        };
        look(&BranchContent {
            repository: &view,
            range: part,
            is_exempt: self.whole.is_exempt,
        })
    }

    /// As much of a piece as is still left. `named` are the paths that any piece names.
    fn part_for(
        &mut self,
        piece: &SealedChanges,
        named: &HashSet<&str>,
    ) -> Result<Range, RepositoryError> {
        let mut changes: Vec<FileChange> = Vec::new();
        for recorded in &piece.changes {
            let Some(left) = self.left.get(&recorded.path) else {
                continue;
            };
            let mut change: FileChange = left.clone();
            if change.mode.is_empty() {
                change.mode.clone_from(&recorded.mode);
            }
            let rest = if recorded.oid == left.oid && recorded.base_oid == left.base_oid {
                None
            } else {
                self.look_at(self.whole.range, |branch| {
                    branch.without(recorded, left, true)
                })?
            };
            match rest {
                Some(rest) => {
                    change.base_oid = blob_id(&rest.bytes, &recorded.base_oid);
                    self.blobs.insert(change.base_oid.clone(), rest.bytes);
                }
                None if recorded.oid == left.oid => change.base_oid.clone_from(&recorded.base_oid),
                None => continue,
            }
            changes.push(change);
        }
        if let Some(untracked) = &piece.untracked {
            let is_unnamed = |file: &&FileChange| {
                file.base_oid.is_empty() && !named.contains(file.path.as_str())
            };
            let files: Vec<&FileChange> = self.left.values().filter(is_unnamed).collect();
            changes.extend(self.untracked_among(files, untracked).into_iter().cloned());
        }
        let base: String = self.whole.range.merge_base().to_owned();
        Ok(Range::new(&[], ChangeSet { base, changes }))
    }

    /// A piece names its untracked files only by their count and one digest, and other pieces may have some
    /// too. One pull request's files were added by neighbouring commits, so such sets are tried first.
    fn untracked_among<'f>(
        &self,
        mut files: Vec<&'f FileChange>,
        untracked: &UntrackedFiles,
    ) -> Vec<&'f FileChange> {
        if untracked.are(&files) {
            return files;
        }
        if untracked.count == 0 || untracked.count >= files.len() {
            return Vec::new();
        }
        let commits = self.whole.range.commits().iter().enumerate();
        let added_by: HashMap<&String, usize> = commits
            .flat_map(|(position, commit)| commit.paths.iter().map(move |path| (path, position)))
            .collect();
        files.sort_by_key(|file| added_by.get(&file.path).copied());
        let neighbours = files.windows(untracked.count).map(<[_]>::to_vec);
        let others = files
            .iter()
            .copied()
            .combinations(untracked.count)
            .take(MOST_OTHER_SETS);
        let mut sets = neighbours
            .chain(others)
            .update(|set| set.sort_by_key(|file| &file.path));
        sets.find(|set| untracked.are(set)).unwrap_or_default()
    }

    fn take_out(&mut self, part: &Range) {
        for change in part.changes() {
            match self.left.get_mut(&change.path) {
                Some(left) if left.base_oid != change.base_oid => {
                    left.oid.clone_from(&change.base_oid);
                    left.mode.clear();
                }
                _ => drop(self.left.remove(&change.path)),
            }
        }
    }
}

impl OtherFiles for Range {
    fn get(&self, path: &str) -> Option<Option<TreeFile>> {
        self.change(path).map(TreeFile::after)
    }

    fn paths(&self) -> Box<dyn Iterator<Item = &str> + '_> {
        Box::new(self.changes().map(|change| change.path.as_str()))
    }
}
