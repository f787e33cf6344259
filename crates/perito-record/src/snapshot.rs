//! A work tree's content at one moment: a commit, and each change from it after git's filters.

use std::collections::BTreeMap;
use std::path::PathBuf;

use perito_core::repository::path_from_bytes;
use perito_core::work_tree::{ChangeSet, DELETED_MODE, FileChange};
use perito_core::{Digest, ProjectPolicy};
use perito_git::{Git, fields};
use perito_review::{TreeDifference, folder_of_all_tests};
use perito_session::TreeState;
use serde::{Deserialize, Serialize};

use crate::error::{AtPath, Result};
use crate::project::Project;
use crate::{EVIDENCE_FOLDER, files};

const SUBMODULE_MODE: &str = "160000";

/// The ledger holds only a snapshot's digests. Its list of changes is stored beside the ledger, and
/// `seal` publishes the few lists that matter.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Snapshot {
    pub state: TreeState,
    /// The changes from the commit that was checked out.
    pub from_head: ChangeSet,
}

/// A path's mode and object id.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Entry<'a> {
    mode: &'a str,
    oid: &'a str,
}

const ABSENT: Entry<'static> = Entry {
    mode: DELETED_MODE,
    oid: "",
};

type Entries<'a> = BTreeMap<&'a [u8], Entry<'a>>;

/// What `git status` says.
#[derive(Default)]
struct Status<'a> {
    head: &'a str,
    /// For each path that may differ from `HEAD`, what `HEAD` holds.
    in_head: Entries<'a>,
    /// The paths whose working files must be hashed.
    to_hash: Vec<&'a [u8]>,
    /// Submodules with uncommitted changes. No object id names their content.
    dirty_submodules: Vec<&'a [u8]>,
}

impl Snapshot {
    /// Looks at the work tree, and stores the result.
    pub fn take(project: &Project) -> Result<Self> {
        let git = project.git();
        let (status, index) = std::thread::scope(|scope| {
            let index = scope.spawn(|| git.run_for_bytes("ls-files", &["--stage", "-v", "-z"]));
            let options = [
                "--porcelain=v2",
                "-z",
                "--branch",
                "--no-ahead-behind",
                "--untracked-files=all",
                "--no-renames",
                "--ignore-submodules=none",
            ];
            (git.run_for_bytes("status", &options), index.join())
        });
        let status_output = status?;
        let index_output = index.unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        let mut status = read_status(project, &status_output);
        let mut entries = read_index(project, &index_output, &mut status);

        let hashed_output = hash_working_files(project, &status.to_hash, &entries)?;
        for path in &status.to_hash {
            entries.remove(path);
        }
        entries.extend(
            fields(&hashed_output)
                .filter_map(index_entry)
                .map(|(_, path, entry)| (path, entry)),
        );
        for path in &status.dirty_submodules {
            entries.insert(
                path,
                Entry {
                    mode: SUBMODULE_MODE,
                    oid: "uncommitted",
                },
            );
        }

        let snapshot = Self::of(&status, &entries)?;
        let path = stored_path(project, snapshot.state.id);
        if !path.exists() {
            files::store(&path, &snapshot)?;
        }
        Ok(snapshot)
    }

    /// One that was taken earlier.
    pub fn load(project: &Project, id: Digest) -> Option<Self> {
        files::load(&stored_path(project, id))
    }

    /// The commit that was checked out. It is empty before the first commit.
    pub fn head(&self) -> &str {
        &self.from_head.base
    }

    /// The changes from another commit to this state.
    pub fn changes_from(&self, git: &Git, base: &str) -> Result<ChangeSet> {
        let mut changes: BTreeMap<String, FileChange> = BTreeMap::new();
        for change in git.changes(base, self.head())? {
            changes.insert(change.path.clone(), change);
        }
        for uncommitted in &self.from_head.changes {
            let mut change = uncommitted.clone();
            if let Some(committed) = changes.remove(&change.path) {
                change.base_oid = committed.base_oid;
                // The work tree takes back what a commit did.
                let is_as_in_base = change.oid == change.base_oid
                    && (change.oid.is_empty() || change.mode == mode_in(git, base, &change.path));
                if is_as_in_base {
                    continue;
                }
            }
            changes.insert(change.path.clone(), change);
        }
        Ok(ChangeSet {
            base: base.to_owned(),
            changes: changes.into_values().collect(),
        })
    }

    pub fn difference_to(&self, git: &Git, later: &Self) -> Result<TreeDifference> {
        if self.state.code == later.state.code {
            return Ok(TreeDifference::None);
        }
        let mut after: BTreeMap<String, FileChange> = BTreeMap::new();
        for change in later.changes_from(git, self.head())?.changes {
            after.insert(change.path.clone(), change);
        }
        let kept_all_changes = self
            .from_head
            .changes
            .iter()
            .all(|change| after.remove(&change.path).as_ref() == Some(change));
        let rest_is_new = after.values().all(|change| change.base_oid.is_empty());
        Ok(if kept_all_changes && rest_is_new {
            TreeDifference::OnlyNewFiles
        } else {
            TreeDifference::Other
        })
    }

    fn of(status: &Status<'_>, entries: &Entries<'_>) -> Result<Self> {
        let mut changes = Vec::new();
        for (path, before) in &status.in_head {
            let now = entries.get(path).copied().unwrap_or(ABSENT);
            if now.mode != before.mode || (now != ABSENT && now.oid != before.oid) {
                changes.push(FileChange {
                    path: path_from_bytes(path),
                    mode: now.mode.to_owned(),
                    oid: now.oid.to_owned(),
                    // Git writes zeros for the id of a path that is not there.
                    base_oid: match before.mode {
                        DELETED_MODE => String::new(),
                        _ => before.oid.to_owned(),
                    },
                });
            }
        }
        changes.sort_by(|one, other| one.path.cmp(&other.path));
        let from_head = ChangeSet {
            base: status.head.to_owned(),
            changes,
        };
        let state = TreeState {
            id: Digest::of(serde_json::to_vec(&from_head)?),
            code: code_digest(entries),
            tests_folder: folder_of_all_tests(
                entries.keys().filter_map(|path| str::from_utf8(path).ok()),
            ),
        };
        Ok(Self { state, from_head })
    }
}

fn stored_path(project: &Project, id: Digest) -> PathBuf {
    project.stored("trees").join(id.to_string())
}

fn mode_in(git: &Git, commit: &str, path: &str) -> String {
    let listed = git
        .line("ls-tree", &[commit, "--", path])
        .unwrap_or_default();
    listed.split(' ').next().unwrap_or_default().to_owned()
}

fn code_digest(entries: &Entries<'_>) -> Digest {
    let policy = ProjectPolicy::default();
    let mut listing: Vec<u8> = Vec::new();
    for (path, entry) in entries {
        let is_left_out = str::from_utf8(path).is_ok_and(|path| {
            (path.starts_with(EVIDENCE_FOLDER) || path.starts_with(".proctor/"))
                || policy.is_exempt(path)
        });
        if !is_left_out {
            for part in [entry.mode.as_bytes(), entry.oid.as_bytes(), path] {
                listing.extend(part);
                listing.push(0);
            }
        }
    }
    Digest::of(listing)
}

fn read_status<'a>(project: &Project, output: &'a [u8]) -> Status<'a> {
    let text = |field: &'a [u8]| str::from_utf8(field).unwrap_or_default();
    let mut status = Status::default();
    for record in fields(output) {
        let columns = |count: usize| {
            record
                .splitn(count, |byte| *byte == b' ')
                .collect::<Vec<&[u8]>>()
        };
        match record.first() {
            Some(b'#') => {
                if let [_, b"branch.oid", commit] = *columns(3)
                    && commit != b"(initial)"
                {
                    status.head = text(commit);
                }
            }
            Some(b'1') => {
                if let [_, states, submodule, mode, _, _, oid, _, path] = *columns(9) {
                    status.in_head.insert(
                        path,
                        Entry {
                            mode: text(mode),
                            oid: text(oid),
                        },
                    );
                    if submodule.starts_with(b"S") && !submodule.ends_with(b"..") {
                        status.dirty_submodules.push(path);
                    } else if !states.ends_with(b".") {
                        status.to_hash.push(path);
                    }
                }
            }
            // In a conflict, the second stage is that of `HEAD`.
            Some(b'u') => {
                if let [_, _, _, _, mode, _, _, _, oid, _, path] = *columns(11) {
                    status.in_head.insert(
                        path,
                        Entry {
                            mode: text(mode),
                            oid: text(oid),
                        },
                    );
                    status.to_hash.push(path);
                }
            }
            Some(b'?') => status.add_untracked(project, record.get(2..).unwrap_or_default()),
            _ => {}
        }
    }
    status
}

impl<'a> Status<'a> {
    fn add_untracked(&mut self, project: &Project, path: &'a [u8]) {
        match path.strip_suffix(b"/") {
            // Agents keep their other work trees inside the project, and those are no part of it.
            Some(folder)
                if project
                    .root()
                    .join(&*String::from_utf8_lossy(folder))
                    .join(".git")
                    .is_file() => {}
            // Git lists a nested repository as one folder.
            Some(folder) => {
                self.in_head.entry(folder).or_insert(ABSENT);
                self.dirty_submodules.push(folder);
            }
            None => {
                self.in_head.entry(path).or_insert(ABSENT);
                self.to_hash.push(path);
            }
        }
    }
}

/// `git status` does not look at a file that is marked as unchanged, so those are added to `status`.
fn read_index<'a>(project: &Project, output: &'a [u8], status: &mut Status<'a>) -> Entries<'a> {
    let mut entries = Vec::new();
    for (tag, path, entry) in fields(output).filter_map(index_entry) {
        let is_outside_sparse_checkout = || {
            matches!(tag, "S" | "s")
                && project
                    .root()
                    .join(&*String::from_utf8_lossy(path))
                    .symlink_metadata()
                    .is_err()
        };
        if !matches!(tag, "H" | "M") && !is_outside_sparse_checkout() {
            status.in_head.entry(path).or_insert(entry);
            status.to_hash.push(path);
        }
        entries.push((path, entry));
    }
    entries.into_iter().collect()
}

/// Reads `TAG MODE OID STAGE<tab>PATH`.
fn index_entry(record: &[u8]) -> Option<(&str, &[u8], Entry<'_>)> {
    let (header, path) = record.split_at_checked(record.iter().position(|byte| *byte == b'\t')?)?;
    let mut columns = str::from_utf8(header).ok()?.split(' ');
    let tag = columns.next()?;
    Some((
        tag,
        path.get(1..)?,
        Entry {
            mode: columns.next()?,
            oid: columns.next()?,
        },
    ))
}

/// Lists these paths as `git add` would store them, by adding them to an index of our own. That index
/// starts with their present entries, since git's choice of mode and of line endings depends on those.
fn hash_working_files(project: &Project, paths: &[&[u8]], index: &Entries<'_>) -> Result<Vec<u8>> {
    if paths.is_empty() {
        return Ok(Vec::new());
    }
    let parent = project.stored("trees");
    files::create_private_folder(&parent)?;
    let folder = tempfile::tempdir_in(&parent).at(&parent)?;
    let own_index = folder.path().join("index");
    let git = project.git().with_index(&own_index);

    let mut present_entries: Vec<u8> = Vec::new();
    let mut path_list: Vec<u8> = Vec::new();
    for path in paths {
        if let Some(Entry { mode, oid }) = index.get(path) {
            present_entries
                .extend([mode.as_bytes(), b" ", oid.as_bytes(), b"\t", path, b"\0"].concat());
        }
        path_list.extend([path, &b"\0"[..]].concat());
    }
    if !present_entries.is_empty() {
        git.run_with_input("update-index", &["-z", "--index-info"], &present_entries)?;
    }
    git.run_with_input(
        "update-index",
        &[
            "--add",
            "--remove",
            "--replace",
            "--info-only",
            "-z",
            "--stdin",
        ],
        &path_list,
    )?;
    Ok(git.run_for_bytes("ls-files", &["--stage", "-v", "-z"])?)
}
