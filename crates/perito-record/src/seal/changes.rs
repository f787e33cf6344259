//! The changes from the base that a packet publishes.

use std::collections::{HashMap, HashSet};

use perito_core::repository::is_evidence_file;
use perito_core::work_tree::{ChangeSet, FileChange, SealedChanges, TestedChanges, UntrackedFiles};
use perito_core::{Digest, ProjectPolicy};

use super::branch::Branch;
use super::committed::CommittedFiles;
use crate::error::Result;
use crate::project::Project;
use crate::snapshot::Snapshot;

/// How many different work trees of the last checks are published. A gate needs the last run of each
/// check, and a run on older code could not pass it anyway.
const MOST_TESTED_SETS: usize = 6;

/// Every path in which the work tree now differs from a commit.
pub fn work_tree_changes(project: &Project, commit: &str) -> Result<ChangeSet> {
    Snapshot::take(project)?.changes_from(project.git(), commit)
}

/// Turns snapshots into changes from the branch's base.
pub(super) struct BranchChanges<'a> {
    project: &'a Project,
    branch: &'a Branch,
    /// For each commit that was checked out, where the branch then started.
    starts: HashMap<String, String>,
}

impl<'a> BranchChanges<'a> {
    pub fn new(project: &'a Project, branch: &'a Branch) -> Self {
        Self {
            project,
            branch,
            starts: HashMap::new(),
        }
    }

    pub fn of(&mut self, snapshot: &Snapshot) -> Result<ChangeSet> {
        let git = self.project.git();
        let start = match self.starts.get(snapshot.head()) {
            Some(start) => start.clone(),
            None => self.branch.start_of(git, snapshot.head())?,
        };
        self.starts
            .insert(snapshot.head().to_owned(), start.clone());
        let mut set = snapshot.changes_from(git, &start)?;
        // New evidence is no part of the work.
        set.changes
            .retain(|change| !(is_evidence_file(&change.path) && change.base_oid.is_empty()));
        Ok(set)
    }

    /// The work trees with these ids, which are given newest first.
    pub fn tested(
        &mut self,
        ids: impl Iterator<Item = Digest>,
        naming: &Naming<'_>,
    ) -> Vec<TestedChanges> {
        let mut seen: HashSet<Digest> = HashSet::new();
        let mut tested: Vec<TestedChanges> = Vec::new();
        for id in ids.filter(|id| seen.insert(*id)) {
            // If git has since dropped the commit, what the run tested is no longer known.
            let Some(Ok(set)) = Snapshot::load(self.project, id).map(|snapshot| self.of(&snapshot))
            else {
                continue;
            };
            let set: SealedChanges = naming.publish(&set);
            if let Some(same) = tested.iter_mut().find(|known| known.set == set) {
                same.trees.push(id);
            } else if tested.len() < MOST_TESTED_SETS {
                tested.push(TestedChanges {
                    trees: vec![id],
                    set,
                });
            }
        }
        tested
    }
}

/// Decides which files of a work tree a packet names.
pub(super) struct Naming<'a> {
    pub files: &'a CommittedFiles<'a>,
    pub policy: &'a ProjectPolicy,
    pub salt: String,
}

impl Naming<'_> {
    pub fn publish(&self, set: &ChangeSet) -> SealedChanges {
        let named = set.changes.iter().filter(|file| self.is_named(file));
        SealedChanges {
            base: set.base.clone(),
            changes: named.cloned().collect(),
            untracked: UntrackedFiles::of(
                &self.untracked_in(set),
                |path| self.policy.is_exempt(path),
                &self.salt,
            ),
        }
    }

    /// The files that count as part of a work tree, and are not named.
    pub fn untracked_in(&self, set: &ChangeSet) -> Vec<FileChange> {
        let unnamed = set.changes.iter().filter(|file| !self.is_named(file));
        unnamed
            .filter(|file| !file.is_new_cache_file())
            .cloned()
            .collect()
    }

    fn is_named(&self, file: &FileChange) -> bool {
        // The name of `a/__pycache__/b.cpython-312.pyc` tells only that there is an `a/b.py`.
        let source = || {
            let (folder, name) = file.path.rsplit_once("__pycache__/")?;
            Some(format!("{folder}{}.py", name.split('.').next()?))
        };
        !file.base_oid.is_empty()
            || self.files.has(&file.path)
            || (file.is_new_cache_file() && source().is_some_and(|source| self.files.has(&source)))
    }
}
