//! Lists everything under a folder.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

pub enum Found {
    File {
        path: PathBuf,
        size: u64,
    },
    /// A dead link, a pipe or a device.
    NotAFile(PathBuf),
    Unreadable {
        path: PathBuf,
        reason: String,
    },
}

/// Lists a folder in the order of the names, without `.git`. Links are followed, but each folder is
/// entered only once, however many links lead to it.
pub fn list(folder: &Path) -> Vec<Found> {
    let mut entered: HashSet<PathBuf> = HashSet::new();
    let is_wanted = |entry: &DirEntry| {
        if entry.file_name() == ".git" && entry.depth() > 0 {
            return false;
        }
        if !entry.file_type().is_dir() {
            return true;
        }
        // A folder that cannot be resolved is kept, so that the attempt to read it reports the error.
        entry
            .path()
            .canonicalize()
            .map_or(true, |real_path| entered.insert(real_path))
    };

    let mut found = Vec::new();
    for entry in WalkDir::new(folder)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(is_wanted)
    {
        match entry.and_then(describe) {
            Ok(entry) => found.extend(entry),
            // A link to one of its own parent folders leads only to files that are listed anyway.
            Err(error) if error.loop_ancestor().is_some() => {}
            Err(error) => found.push(describe_error(&error, folder)),
        }
    }
    found
}

fn describe(entry: DirEntry) -> walkdir::Result<Option<Found>> {
    Ok(if entry.file_type().is_dir() {
        None
    } else if entry.file_type().is_file() {
        Some(Found::File {
            size: entry.metadata()?.len(),
            path: entry.into_path(),
        })
    } else {
        Some(Found::NotAFile(entry.into_path()))
    })
}

/// Only a link that is known to lead nowhere is harmless. Any other error, such as a folder that
/// cannot be entered, could be hiding evidence.
fn describe_error(error: &walkdir::Error, folder: &Path) -> Found {
    let path = error.path().unwrap_or(folder).to_owned();
    let leads_nowhere = path
        .metadata()
        .is_err_and(|error| error.kind() != io::ErrorKind::PermissionDenied);
    if path.is_symlink() && leads_nowhere {
        return Found::NotAFile(path);
    }
    let reason = error
        .io_error()
        .map_or_else(|| error.to_string(), ToString::to_string);
    Found::Unreadable { path, reason }
}
