//! Gives working files the modes and object ids that `git add` would, and remembers those so that a
//! file is hashed only once for each change.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

use etcetera::base_strategy::{BaseStrategy, Xdg};
use perito_core::Digest;
use perito_git::fields;
use serde::{Deserialize, Serialize};

use super::{Entries, Entry, index_entry, side_by_side};
use crate::error::{AtPath, Result};
use crate::files;
use crate::project::Project;
use crate::stamp::Stamp;

/// Hashing this many bytes takes longer than starting git once more.
const LARGE_FILE_BYTES: u64 = 1024 * 1024;
/// Each large file is named on a command line, whose length is limited.
const MOST_LARGE_FILES: usize = 200;
/// The settings that bear on a file's mode or object id.
const SETTINGS: &str =
    r"^(core\.(autocrlf|eol|filemode|symlinks|attributesfile)|filter\..*|attr\..*)$";

/// The files that the last snapshot had to hash, by path.
#[derive(Default, PartialEq, Serialize, Deserialize)]
pub(super) struct KnownFiles(BTreeMap<String, KnownFile>);

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct KnownFile {
    stamp: Stamp,
    /// The digest of all that its entry depends on, apart from the file itself.
    rules: Digest,
    entry: OwnedEntry,
    /// Whether the index has another content for it.
    is_modified: bool,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct OwnedEntry {
    mode: String,
    oid: String,
}

/// By path. A file that is gone is left out.
pub(super) type Hashed = HashMap<Vec<u8>, OwnedEntry>;

impl OwnedEntry {
    pub fn borrowed(&self) -> Entry<'_> {
        Entry {
            mode: &self.mode,
            oid: &self.oid,
        }
    }
}

impl KnownFiles {
    pub fn load(project: &Project) -> Self {
        files::load(&stored_path(project)).unwrap_or_default()
    }

    /// `git status` hashes a modified file each time if its length is as before, so it is not asked
    /// about these.
    pub fn large_modified(&self) -> Vec<&str> {
        self.0
            .iter()
            .filter(|(_, file)| file.is_modified && file.stamp.length >= LARGE_FILE_BYTES)
            .map(|(path, _)| path.as_str())
            .take(MOST_LARGE_FILES)
            .collect()
    }

    /// The present entries of these paths. It stores what it learns for the next snapshot.
    pub fn hash(&self, project: &Project, paths: &[&[u8]], index: &Entries<'_>) -> Result<Hashed> {
        // Each stamp is taken before its file is read, so an edit in between shows next time.
        let mut stamps: Vec<(&str, Stamp)> = Vec::new();
        let mut changed: Vec<&[u8]> = Vec::new();
        for &path in paths {
            let stamped: Option<(&str, Stamp)> = stamp_of(project, path);
            stamps.extend(stamped);
            if stamped.is_none_or(|(name, stamp)| self.with_stamp(name, stamp).is_none()) {
                changed.push(path);
            }
        }
        let (hashed, rules) = side_by_side(
            || hash_with_git(project, &changed, index),
            || digests_of_rules(project, &stamps, index),
        );
        let (mut hashed, rules): (Hashed, Vec<Digest>) = (hashed?, rules?);

        let mut under_new_rules: Vec<&[u8]> = Vec::new();
        for (&(name, stamp), rules) in stamps.iter().zip(&rules) {
            match self.with_stamp(name, stamp) {
                Some(file) if file.rules == *rules => {
                    hashed.insert(name.into(), file.entry.clone());
                }
                Some(_) => under_new_rules.push(name.as_bytes()),
                None => {}
            }
        }
        hashed.extend(hash_with_git(project, &under_new_rules, index)?);

        let mut known = Self::default();
        for ((name, stamp), rules) in stamps.into_iter().zip(rules) {
            if let Some(entry) = hashed.get(name.as_bytes()) {
                let in_index: Option<&Entry<'_>> = index.get(name.as_bytes());
                let file = KnownFile {
                    stamp,
                    rules,
                    entry: entry.clone(),
                    is_modified: in_index.is_some_and(|old| old.oid != entry.oid),
                };
                known.0.insert(name.to_owned(), file);
            }
        }
        // A clean work tree, as after `git stash -u`, has nothing to replace the old list with.
        if known != *self && (!known.0.is_empty() || !self.large_modified().is_empty()) {
            files::store(&stored_path(project), &known)?;
        }
        Ok(hashed)
    }

    fn with_stamp(&self, name: &str, stamp: Stamp) -> Option<&KnownFile> {
        self.0.get(name).filter(|file| file.stamp == stamp)
    }
}

fn stored_path(project: &Project) -> PathBuf {
    project.stored("trees").join("hashes")
}

/// A submodule has none, since its commit changes without its folder.
fn stamp_of<'a>(project: &Project, path: &'a [u8]) -> Option<(&'a str, Stamp)> {
    let name: &str = str::from_utf8(path).ok()?;
    let metadata = project.root().join(name).symlink_metadata().ok()?;
    let stamp: Stamp = Stamp::of(&metadata).filter(|_| !metadata.is_dir())?;
    Some((name, stamp))
}

/// For each file, a digest of git's settings, the attributes above it, and its entry in the index.
fn digests_of_rules(
    project: &Project,
    files: &[(&str, Stamp)],
    index: &Entries<'_>,
) -> Result<Vec<Digest>> {
    if files.is_empty() {
        return Ok(Vec::new());
    }
    let shared: Digest = digest_of_settings(project)?;
    let mut by_folder: HashMap<&Path, Digest> = HashMap::new();
    let mut digests: Vec<Digest> = Vec::new();
    for (name, _) in files {
        let folder: &Path = Path::new(name).parent().unwrap_or(Path::new(""));
        let attributes: &Digest = by_folder.entry(folder).or_insert_with(|| {
            let in_folder = |folder: &Path| project.root().join(folder).join(".gitattributes");
            digest_of_files(folder.ancestors().map(in_folder))
        });
        let Entry { mode, oid } = index.get(name.as_bytes()).unwrap_or(&super::ABSENT);
        digests.push(Digest::of(format!("{shared} {attributes} {mode} {oid}")));
    }
    Ok(digests)
}

/// The settings, and the attributes that hold for the whole work tree.
fn digest_of_settings(project: &Project) -> Result<Digest> {
    let settings: String = project
        .git()
        .look_up("config", &["--get-regexp", SETTINGS])?
        .unwrap_or_default();
    let mut paths: Vec<PathBuf> = vec![
        project.common_git_folder().join("info/attributes"),
        "/etc/gitattributes".into(),
    ];
    if let Ok(folders) = Xdg::new() {
        paths.push(folders.config_dir().join("git/attributes"));
        for line in settings.lines() {
            if let Some(path) = line.strip_prefix("core.attributesfile ") {
                paths.push(match path.strip_prefix("~/") {
                    Some(in_home) => folders.home_dir().join(in_home),
                    None => project.root().join(path),
                });
            }
        }
    }
    let attributes: Digest = digest_of_files(paths.into_iter());
    Ok(Digest::of(format!("{settings} {attributes}")))
}

fn digest_of_files(paths: impl Iterator<Item = PathBuf>) -> Digest {
    let mut listing = String::new();
    for path in paths {
        if let Ok((digest, _)) = files::digest(&path) {
            listing.push_str(&digest.to_string());
        }
        listing.push('\n');
    }
    Digest::of(listing)
}

/// Adds these paths to an index of our own. That index starts with their present entries, since git's
/// choice of mode and of line endings depends on those.
fn hash_with_git(project: &Project, paths: &[&[u8]], index: &Entries<'_>) -> Result<Hashed> {
    let mut present_entries: Vec<u8> = Vec::new();
    let mut path_list: Vec<u8> = Vec::new();
    for path in paths.iter().filter(|path| !is_gone(project, path)) {
        if let Some(Entry { mode, oid }) = index.get(path) {
            present_entries
                .extend([mode.as_bytes(), b" ", oid.as_bytes(), b"\t", path, b"\0"].concat());
        }
        path_list.extend([path, &b"\0"[..]].concat());
    }
    if path_list.is_empty() {
        return Ok(Hashed::new());
    }
    let parent = project.stored("trees");
    files::create_private_folder(&parent)?;
    let folder = tempfile::tempdir_in(&parent).at(&parent)?;
    let git = project.git().with_index(&folder.path().join("index"));
    if !present_entries.is_empty() {
        git.run_with_input("update-index", &["-z", "--index-info"], &present_entries)?;
    }
    let options = [
        "--add",
        "--remove",
        "--replace",
        "--info-only",
        "-z",
        "--stdin",
    ];
    git.run_with_input("update-index", &options, &path_list)?;

    let listing: Vec<u8> = git.run_for_bytes("ls-files", &["--stage", "-v", "-z"])?;
    let mut hashed = Hashed::new();
    for (_, path, Entry { mode, oid }) in fields(&listing).filter_map(index_entry) {
        let (mode, oid) = (mode.to_owned(), oid.to_owned());
        hashed.insert(path.to_owned(), OwnedEntry { mode, oid });
    }
    Ok(hashed)
}

fn is_gone(project: &Project, path: &[u8]) -> bool {
    str::from_utf8(path).is_ok_and(|name| {
        fs::symlink_metadata(project.root().join(name))
            .is_err_and(|error| error.kind() == std::io::ErrorKind::NotFound)
    })
}
