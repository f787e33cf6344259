//! Lists the files of a commit, through `git ls-tree`.

use std::collections::HashMap;

use perito_core::repository::{RepositoryError, TreeFile, path_from_bytes};

use crate::process::{Git, fields};

/// The files at or under `paths`, or all files if there are none.
pub fn list(
    git: &Git,
    commit: &str,
    paths: &[&str],
) -> Result<HashMap<String, TreeFile>, RepositoryError> {
    let mut arguments = vec!["-r", "-z", "--full-tree", commit, "--"];
    arguments.extend(paths);
    let listing = git.run_for_bytes("ls-tree", &arguments)?;
    let files: Option<HashMap<_, _>> = fields(&listing).map(read_entry).collect();
    files.ok_or_else(|| RepositoryError::Failed {
        command: "ls-tree",
        reason: "its answer cannot be read".to_owned(),
    })
}

/// An entry is `MODE TYPE ID`, a tab and the path.
fn read_entry(entry: &[u8]) -> Option<(String, TreeFile)> {
    let mut parts = entry.splitn(2, |byte| *byte == b'\t');
    let mut fields = str::from_utf8(parts.next()?).ok()?.split(' ');
    let file = TreeFile {
        mode: fields.next()?.to_owned(),
        oid: fields.nth(1)?.to_owned(),
    };
    Some((path_from_bytes(parts.next()?), file))
}
