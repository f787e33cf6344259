//! The changes from the base that a packet publishes.

use std::collections::{HashMap, HashSet};

use perito_core::Digest;
use perito_core::work_tree::TestedChanges;
use perito_core::work_tree::{ChangeSet, FileChange};

use super::branch::Branch;
use crate::EVIDENCE_FOLDER;
use crate::error::Result;
use crate::project::Project;
use crate::snapshot::Snapshot;
use crate::testigo::LedgerEvent;

/// How many different work trees of the last checks are published. A gate needs the last run of each
/// check, and a run on older code could not pass it anyway.
const MOST_TESTED_SETS: usize = 6;
/// How many recorded states are looked at to find those.
const MOST_STATES: usize = 40;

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
        // The packet that this one replaces is no part of the work.
        set.changes.retain(|change| {
            !(change.path.starts_with(EVIDENCE_FOLDER)
                && change.path.ends_with(".proofpack.json")
                && change.base_oid.is_empty())
        });
        Ok(set)
    }

    /// The work trees that the last checks among these events ran on.
    pub fn tested_in<'e>(
        &mut self,
        events: impl DoubleEndedIterator<Item = &'e LedgerEvent<'e>>,
    ) -> Vec<TestedChanges> {
        let mut seen: HashSet<Digest> = HashSet::new();
        let states = events
            .rev()
            .filter(|event| event.is_result())
            .filter_map(LedgerEvent::tree)
            .filter(|state| seen.insert(state.id));
        let mut tested: Vec<TestedChanges> = Vec::new();
        for state in states.take(MOST_STATES) {
            // If git has since dropped the commit, what the run tested is no longer known.
            let Some(Ok(set)) =
                Snapshot::load(self.project, state.id).map(|snapshot| self.of(&snapshot))
            else {
                continue;
            };
            if let Some(same) = tested.iter_mut().find(|known| known.set == set) {
                same.trees.push(state.id);
            } else if tested.len() < MOST_TESTED_SETS {
                tested.push(TestedChanges {
                    trees: vec![state.id],
                    set,
                });
            } else {
                break;
            }
        }
        tested
    }
}

/// Whether the work tree of an event held any of these changes, uncommitted or in a commit that the
/// event's turn made.
pub(super) fn holds_any_of(project: &Project, event: &LedgerEvent<'_>, sealed: &ChangeSet) -> bool {
    if let Some(commit) = event.commit() {
        let git = project.git();
        let is_ancestor = |of: &str| {
            git.line("merge-base", &["--is-ancestor", &commit, of])
                .is_ok()
        };
        return is_ancestor("HEAD") && !is_ancestor(&sealed.base);
    }
    let Some(snapshot) = event
        .tree()
        .and_then(|state| Snapshot::load(project, state.id))
    else {
        return false;
    };
    let is_sealed = |change: &FileChange| {
        let position = sealed
            .changes
            .binary_search_by(|other| other.path.cmp(&change.path));
        position.is_ok_and(|position| sealed.changes.get(position) == Some(change))
    };
    // A file that lay there all along, such as the policy before its first commit, ties nothing to the branch.
    let changed_paths: HashSet<String> = event.changed_paths().into_iter().collect();
    snapshot.from_head.changes.iter().any(|change| {
        is_sealed(change) && (event.is_result() || changed_paths.contains(&change.path))
    })
}
