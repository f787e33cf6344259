//! A work tree's content at one moment: a commit, and each change from it after git's filters.

mod hashes;

use std::collections::BTreeMap;
use std::path::PathBuf;

use perito_core::repository::path_from_bytes;
use perito_core::work_tree::{ChangeSet, DELETED_MODE, FileChange};
use perito_core::{Digest, ProjectPolicy};
use perito_git::{Git, fields};
use perito_review::{
    TreeDifference, folder_of_all_tests, is_bytecode_cache, is_source, one_test_per_suite,
};
use perito_session::TreeState;
use serde::{Deserialize, Serialize};

use self::hashes::KnownFiles;
use crate::error::Result;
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
    /// The files that git tracks but keeps off the disk.
    off_disk: Vec<&'a str>,
}

impl Snapshot {
    /// Looks at the work tree, and stores the result.
    pub fn take(project: &Project) -> Result<Self> {
        let git = project.git();
        let known = KnownFiles::load(project);
        let large_files: Vec<&str> = tracked_among(git, known.large_modified())?;
        let (status_output, index_output) = side_by_side(
            || status_apart_from(git, &large_files),
            || git.run_for_bytes("ls-files", &["--stage", "-v", "-z"]),
        );
        let (status_output, index_output) = (status_output?, index_output?);
        let mut status = read_status(project, &status_output);
        let large_in_head: Vec<u8> = list_in_commit(git, status.head, &large_files)?;
        status.add_unlisted(&large_files, &large_in_head);
        let mut entries = read_index(project, &index_output, &mut status);

        let hashed = known.hash(project, &status.to_hash, &entries)?;
        for path in &status.to_hash {
            match hashed.get(*path) {
                Some(entry) => entries.insert(path, entry.borrowed()),
                None => entries.remove(path),
            };
        }
        for path in &status.dirty_submodules {
            entries.insert(
                path,
                Entry {
                    mode: SUBMODULE_MODE,
                    oid: "uncommitted",
                },
            );
        }

        let snapshot = Self::of(project, &status, &entries)?;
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
        let mut difference = TreeDifference::default();
        if self.state.code == later.state.code {
            return Ok(difference);
        }
        let mut after: BTreeMap<String, FileChange> = BTreeMap::new();
        for change in later.changes_from(git, self.head())?.changes {
            after.insert(change.path.clone(), change);
        }
        for change in &self.from_head.changes {
            match after.remove(&change.path) {
                Some(now) if now == *change => {}
                // A report that an earlier run left behind has been written again.
                Some(now) if now.base_oid.is_empty() && !is_source(&now.path) => {
                    difference.added.push(now.path)
                }
                _ => difference.changed.push(change.path.clone()),
            }
        }
        for (path, change) in after {
            if change.base_oid.is_empty() {
                difference.added.push(path);
            } else {
                difference.changed.push(path);
            }
        }
        let policy = ProjectPolicy::default();
        difference.added.retain(|path| is_code(path, &policy));
        difference.changed.retain(|path| is_code(path, &policy));
        Ok(difference)
    }

    fn of(project: &Project, status: &Status<'_>, entries: &Entries<'_>) -> Result<Self> {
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
            tests_off_disk: one_test_per_suite(status.off_disk.iter().copied(), &|folder| {
                project.root().join(folder).is_dir()
            }),
            uses_ignored_code: false,
        };
        Ok(Self { state, from_head })
    }
}

/// Does two things at once.
fn side_by_side<A, B: Send>(one: impl FnOnce() -> A, other: impl FnOnce() -> B + Send) -> (A, B) {
    std::thread::scope(|scope| {
        let other = scope.spawn(other);
        let one: A = one();
        match other.join() {
            Ok(other) => (one, other),
            Err(panic) => std::panic::resume_unwind(panic),
        }
    })
}

/// Those of these files that the index has.
fn tracked_among<'a>(git: &Git, mut paths: Vec<&'a str>) -> Result<Vec<&'a str>> {
    if !paths.is_empty() {
        let listing: Vec<u8> = run_on_paths(git, "ls-files", &["-z"], "literal", &paths)?;
        paths.retain(|path| fields(&listing).any(|tracked| tracked == path.as_bytes()));
    }
    Ok(paths)
}

fn status_apart_from(git: &Git, left_out: &[&str]) -> Result<Vec<u8>> {
    let mut options: Vec<&str> = vec![
        "--porcelain=v2",
        "-z",
        "--branch",
        "--no-ahead-behind",
        "--untracked-files=all",
        "--no-renames",
        "--ignore-submodules=none",
    ];
    if !left_out.is_empty() {
        options.push(".");
    }
    run_on_paths(git, "status", &options, "literal,exclude", left_out)
}

fn list_in_commit(git: &Git, commit: &str, paths: &[&str]) -> Result<Vec<u8>> {
    if commit.is_empty() || paths.is_empty() {
        return Ok(Vec::new());
    }
    run_on_paths(git, "ls-tree", &["-z", commit], "literal", paths)
}

/// `magic` says how git is to read each path.
fn run_on_paths(
    git: &Git,
    command: &'static str,
    options: &[&str],
    magic: &str,
    paths: &[&str],
) -> Result<Vec<u8>> {
    let patterns: Vec<String> = paths
        .iter()
        .map(|path| format!(":({magic}){path}"))
        .collect();
    let mut arguments: Vec<&str> = options.to_vec();
    arguments.extend(patterns.iter().map(String::as_str));
    Ok(git.run_for_bytes(command, &arguments)?)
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

fn is_code(path: &str, policy: &ProjectPolicy) -> bool {
    !(path.starts_with(EVIDENCE_FOLDER)
        || path.starts_with(".proctor/")
        || is_bytecode_cache(path)
        || policy.is_exempt(path))
}

/// Whether all that is new in a submodule is what Python leaves when it imports from there.
fn has_only_new_bytecode(project: &Project, submodule: &[u8]) -> bool {
    let git = Git::new(&project.root().join(&*String::from_utf8_lossy(submodule)));
    let Ok(listing) = git.run_for_bytes("status", &["--porcelain", "-z", "--untracked-files=all"])
    else {
        return false;
    };
    let is_new_bytecode = |entry: &[u8]| {
        let path: Option<&[u8]> = entry.strip_prefix(b"?? ");
        path.is_some_and(|path| is_bytecode_cache(&String::from_utf8_lossy(path)))
    };
    fields(&listing).all(is_new_bytecode)
}

fn code_digest(entries: &Entries<'_>) -> Digest {
    let policy = ProjectPolicy::default();
    let mut listing: Vec<u8> = Vec::new();
    for (path, entry) in entries {
        if str::from_utf8(path)
            .ok()
            .is_none_or(|path| is_code(path, &policy))
        {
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
                    if submodule.starts_with(b"S")
                        && !submodule.ends_with(b"..")
                        && !(submodule.ends_with(b".U") && has_only_new_bytecode(project, path))
                    {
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
    /// Takes in tracked files that `git status` was not asked about. `in_head` is from `git ls-tree`.
    fn add_unlisted(&mut self, paths: &[&'a str], in_head: &'a [u8]) {
        for path in paths {
            self.in_head.insert(path.as_bytes(), ABSENT);
            self.to_hash.push(path.as_bytes());
        }
        // A line is `MODE TYPE OID<tab>PATH`, so its mode stands where the index has a tag.
        for (mode, path, Entry { oid, .. }) in fields(in_head).filter_map(index_entry) {
            self.in_head.insert(path, Entry { mode, oid });
        }
    }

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
        if is_outside_sparse_checkout() {
            status.off_disk.extend(str::from_utf8(path));
        } else if !matches!(tag, "H" | "M") {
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
