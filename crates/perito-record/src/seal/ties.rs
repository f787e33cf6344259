//! Finds the events that wrote, committed or checked a change, by what the work tree held.
//!
//! The ledger is read backwards from the change as it is now. A file stays part of the change for as
//! long as each snapshot shows it changed. So an edit that was later thrown away ties nothing, although
//! the same file was edited again.

use std::collections::{HashMap, HashSet};

use perito_core::Digest;
use perito_core::repository::is_evidence_file;
use perito_core::work_tree::{ChangeSet, FileChange};
use perito_review::is_written_source;

use super::branch::Branch;
use super::committed::CommittedFiles;
use super::copies;
use super::steps::Writes;
use crate::error::Result;
use crate::project::Project;
use crate::snapshot::Snapshot;
use crate::testigo::LedgerEvent;

/// How many of the ledger's last events are searched for work under another branch's name.
const RECENT_EVENTS: usize = 20_000;

/// How an event bears on the change.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Tie {
    Checked,
    /// It wrote or committed some of it.
    Wrote,
}

/// The change that is being sealed.
pub(super) struct Change<'a> {
    project: &'a Project,
    branch: &'a Branch,
    sealed: &'a ChangeSet,
    /// The untracked files that are no source code, such as notes. They lie there whatever is worked on.
    strays: HashSet<&'a str>,
    /// Each path and object id that it has, or that one of its commits had.
    contents: HashSet<(String, String)>,
    commits: HashSet<String>,
}

/// What is known while the events under one branch's name are read backwards.
#[derive(Default)]
struct Trail {
    /// The files whose edits up to here live on in the change.
    files: HashSet<String>,
    /// Whether `files` is only assumed, because no snapshot has been seen yet.
    is_assumed: bool,
}

impl<'a> Change<'a> {
    pub fn new(
        project: &'a Project,
        branch: &'a Branch,
        sealed: &'a ChangeSet,
        files: &CommittedFiles<'_>,
        events: &[LedgerEvent<'_>],
    ) -> Result<Self> {
        let is_stray = |path: &&str| !files.has(path) && !is_written_source(path);
        let mut strays: HashSet<&str> = sealed
            .changes
            .iter()
            .map(|file| file.path.as_str())
            .filter(is_stray)
            .collect();
        if strays.len() == sealed.changes.len() {
            strays.clear();
        }
        let own = sealed
            .changes
            .iter()
            .filter(|file| !strays.contains(file.path.as_str()));
        let mut contents: HashSet<(String, String)> = own
            .map(|file| (file.path.clone(), file.oid.clone()))
            .collect();
        let git = project.git();
        let mut commits = branch.commits_with_earlier_forms(git, &mut contents)?;
        let originals = copies::originals(git, branch, sealed, events, &commits, &mut contents)?;
        commits.extend(originals);
        Ok(Self {
            project,
            branch,
            sealed,
            strays,
            contents,
            commits,
        })
    }

    /// By an event's position: how it bears on the change.
    pub fn ties(mut self, events: &[LedgerEvent<'_>]) -> HashMap<usize, Tie> {
        let all_files: HashSet<String> =
            self.contents.iter().map(|(path, _)| path.clone()).collect();
        let mut own_trail = Trail {
            files: all_files.clone(),
            is_assumed: false,
        };
        // Work often starts on the base, and a turn there may not have ended with a snapshot.
        let base_trail = Trail {
            files: all_files,
            is_assumed: true,
        };
        let mut trails: HashMap<&str, Trail> =
            HashMap::from([(self.branch.base_case.as_str(), base_trail)]);
        let mut snapshots: HashMap<Digest, Option<Snapshot>> = HashMap::new();
        // For each turn that has ended: whether the files that it changed are the change's.
        let mut ended_turns: HashMap<(&str, Option<&str>), bool> = HashMap::new();
        // For each turn: how many stashes it takes back after this point.
        let mut taken_back: HashMap<(&str, Option<&str>), isize> = HashMap::new();
        let mut ties: HashMap<usize, Tie> = HashMap::new();
        for (position, event) in events.iter().enumerate().rev() {
            let is_on_branch: bool = self.branch.was_checked_out_for(event);
            if !is_on_branch && position + RECENT_EVENTS < events.len() {
                continue;
            }
            let trail: &mut Trail = if is_on_branch {
                &mut own_trail
            } else {
                trails.entry(event.case()).or_default()
            };
            let snapshot: Option<&Snapshot> = event.tree().and_then(|state| {
                snapshots
                    .entry(state.id)
                    .or_insert_with(|| Snapshot::load(self.project, state.id))
                    .as_ref()
            });
            if let Some(snapshot) = snapshot {
                self.follow(trail, snapshot);
            }
            let turn = (event.session(), event.turn());
            let tie: Option<Tie> = match event.kind() {
                "turn_end" => {
                    let is_ours: bool = event
                        .changed_paths()
                        .iter()
                        .any(|path| trail.files.contains(path));
                    *ended_turns.entry(turn).or_default() |= is_ours;
                    None
                }
                "commit" => {
                    let (id, paths) = event.commit().unwrap_or_default();
                    let was_replaced: bool =
                        is_on_branch && paths.iter().any(|path| trail.files.contains(path));
                    (self.commits.contains(&id) || was_replaced).then_some(Tie::Wrote)
                }
                // A turn's files may have been changed by someone else, so one of its own calls must be able to edit.
                "tool_call" if !trail.files.is_empty() || ended_turns.get(&turn) == Some(&true) => {
                    let writes = Writes::of(event);
                    let later_pops: &mut isize = taken_back.entry(turn).or_default();
                    *later_pops -= writes.stashes;
                    // What it did before `git stash; git switch fix` is no part of `fix`.
                    let was_put_away: bool = *later_pops < 0 && !is_on_branch;
                    let may_have_written: bool = writes.may_edit
                        && !was_put_away
                        && (is_on_branch || writes.paths.is_empty())
                        && ended_turns.get(&turn).copied().unwrap_or(is_on_branch);
                    let has_written: bool =
                        writes.paths.iter().any(|path| trail.files.contains(path));
                    (has_written || may_have_written).then_some(Tie::Wrote)
                }
                _ if event.is_result() => {
                    let has_checked =
                        |snapshot: &&Snapshot| self.is_in(snapshot, trail, is_on_branch);
                    snapshot.filter(has_checked).map(|_| Tie::Checked)
                }
                _ => None,
            };
            ties.extend(tie.map(|tie| (position, tie)));
        }
        ties
    }

    fn follow(&mut self, trail: &mut Trail, snapshot: &Snapshot) {
        let uncommitted: &[FileChange] = &snapshot.from_head.changes;
        if std::mem::take(&mut trail.is_assumed) {
            trail.files.clear();
        }
        if !self.commits.contains(snapshot.head()) {
            trail.files.retain(|path| {
                uncommitted
                    .binary_search_by(|file| file.path.cmp(path))
                    .is_ok()
            });
        }
        let same = uncommitted.iter().filter(|file| self.has_content(file));
        trail.files.extend(same.map(|file| file.path.clone()));
        // Later edits built on these versions, so whoever wrote them under another name took part too.
        for file in uncommitted {
            if trail.files.contains(&file.path) {
                self.contents.insert((file.path.clone(), file.oid.clone()));
            }
        }
    }

    /// Whether a work tree held this change, or an earlier state of it.
    fn is_in(&self, snapshot: &Snapshot, trail: &Trail, is_on_branch: bool) -> bool {
        let uncommitted: &[FileChange] = &snapshot.from_head.changes;
        let is_other_work = |file: &FileChange| {
            let is_work: bool = !file.base_oid.is_empty() || is_written_source(&file.path);
            is_work
                && !is_evidence_file(&file.path)
                && !trail.files.contains(&file.path)
                && !self.strays.contains(file.path.as_str())
        };
        let has_some: bool = self.commits.contains(snapshot.head()) || !trail.files.is_empty();
        (has_some || (is_on_branch && self.sealed.changes.is_empty()))
            && (is_on_branch || !uncommitted.iter().any(is_other_work))
    }

    fn has_content(&self, file: &FileChange) -> bool {
        self.contents
            .contains(&(file.path.clone(), file.oid.clone()))
    }
}
