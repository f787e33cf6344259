//! Source code that the change deletes from git and leaves on the disk, as `git rm --cached conf.py` does
//! once the file is ignored. Tests can pass thanks to it, and no clone will have it.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::SystemTime;

use perito_core::work_tree::FileChange;
use perito_review::is_source;
use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::files;
use crate::project::Project;
use crate::snapshot::Snapshot;

/// What the last look at a work tree found. It spares git the same questions before each check.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Deletions {
    head: String,
    /// The source files that the commits up to `head` delete from the base.
    committed: Vec<String>,
    /// Each deleted file's modification time when Perito first saw the deletion. `None` if it was off the disk.
    first_seen: BTreeMap<String, Option<SystemTime>>,
}

/// The deleted source files that are still on the disk, sorted by path. A file that a build has written
/// again since its deletion is left out.
pub(crate) fn left_on_disk(project: &Project, snapshot: &Snapshot) -> Result<Vec<String>> {
    let store: PathBuf = project.stored_for_work_tree("deletions");
    let earlier: Deletions = files::load(&store).unwrap_or_default();
    let mut now = Deletions {
        first_seen: BTreeMap::new(),
        ..earlier.clone()
    };
    if now.head != snapshot.head() {
        snapshot.head().clone_into(&mut now.head);
        now.committed = match start_of_change(project, snapshot) {
            Some(start) => deleted_sources(&project.git().changes(&start, &now.head)?),
            None => Vec::new(),
        };
    }
    let uncommitted: &[FileChange] = &snapshot.from_head.changes;
    let mut deleted: Vec<String> = deleted_sources(uncommitted);
    // A file that is back, and that git does not ignore, is in the snapshot.
    let is_in_snapshot = |path: &String| {
        uncommitted
            .binary_search_by(|file| file.path.cmp(path))
            .is_ok()
    };
    deleted.extend(
        now.committed
            .iter()
            .filter(|path| !is_in_snapshot(path))
            .cloned(),
    );

    let mut left: Vec<String> = Vec::new();
    for path in deleted {
        let modified: Option<SystemTime> = project
            .root()
            .join(&path)
            .metadata()
            .and_then(|file| file.modified())
            .ok();
        let first_seen: Option<SystemTime> = *earlier.first_seen.get(&path).unwrap_or(&modified);
        if modified.is_some() && modified == first_seen {
            left.push(path.clone());
        }
        now.first_seen.insert(path, first_seen);
    }
    if now != earlier {
        files::store(&store, &now)?;
    }
    left.sort();
    Ok(left)
}

/// The commit of the base from which the work tree's change starts.
pub(crate) fn start_of_change(project: &Project, snapshot: &Snapshot) -> Option<String> {
    let base: String = project.default_base_commit()?;
    project
        .git()
        .line("merge-base", &[&base, snapshot.head()])
        .ok()
}

fn deleted_sources(changes: &[FileChange]) -> Vec<String> {
    let deleted = changes
        .iter()
        .filter(|file| file.oid.is_empty() && is_source(&file.path));
    deleted.map(|file| file.path.clone()).collect()
}
