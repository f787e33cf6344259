//! The content of a folder's files at one moment. No link is followed.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use perito_core::Digest;
use perito_core::repository::path_from_bytes;
use perito_git::{Git, fields};
use rayon::prelude::*;

use super::rules::IgnoreRules;
use crate::error::{AtPath, Result};
use crate::project::Project;
use crate::stamp::Stamp;
use crate::{files, ignored_code};

/// Proctor reads no longer file as text.
const LONGEST_TEXT: u64 = 1_000_000;
/// How much text is held for the diffs. Further files are only hashed.
const MOST_TEXT: u64 = 256 * 1024 * 1024;

#[derive(Clone)]
pub(super) struct FileContent {
    pub sha256: Digest,
    /// Empty if the file is binary or too large.
    pub text: Arc<str>,
    /// `None` if it cannot show that the file is unchanged.
    stamp: Option<Stamp>,
}

pub(super) struct FolderContent {
    pub files: HashMap<String, FileContent>,
    /// The paths in git's index.
    pub tracked: BTreeSet<String>,
    /// Those of them whose changes git is told not to see, as people do with local settings.
    pub hidden_from_git: BTreeSet<String>,
    pub git_head: Option<String>,
}

impl FolderContent {
    /// The first reading also takes in each folder's `.gitignore`. A later one reads only changed files.
    pub fn read(root: &Path, rules: &mut IgnoreRules, earlier: Option<&Self>) -> Result<Self> {
        let git = Git::new(root);
        let mut paths: BTreeMap<String, PathBuf> = BTreeMap::new();
        let ((listed, git_head), walked) = rayon::join(
            // Both fail outside a repository, where nothing is tracked.
            || {
                (
                    git.run_for_bytes("ls-files", &["-z", "-v"])
                        .unwrap_or_default(),
                    git.commit("HEAD").unwrap_or_default(),
                )
            },
            || list_files(root, "", rules, earlier.is_none(), &mut paths),
        );
        walked?;
        let (mut tracked, mut hidden_from_git) = (BTreeSet::new(), BTreeSet::new());
        for entry in fields(&listed) {
            let [tag, b' ', path @ ..] = entry else {
                continue;
            };
            // `S` is skip-worktree, and a small letter is assume-unchanged.
            if *tag == b'S' || tag.is_ascii_lowercase() {
                hidden_from_git.insert(path_from_bytes(path));
            }
            tracked.insert(path_from_bytes(path));
        }
        // The gate can then see that a test needed a file which the branch lacks. Looking stores a
        // snapshot, so it is done only in a project that is set up for the gate.
        let ignored_code: Vec<String> = match Project::containing(root) {
            Ok(project) if project.root() == root && root.join(".perito").is_dir() => {
                ignored_code::in_use(&project)?
            }
            _ => Vec::new(),
        };
        paths.extend(
            ignored_code
                .into_iter()
                .map(|name| (name.clone(), root.join(name))),
        );
        // A file that was covered before stays covered, even if the command takes it out of the index.
        for name in tracked
            .iter()
            .chain(earlier.into_iter().flat_map(|earlier| &earlier.tracked))
        {
            if !paths.contains_key(name) && is_inside_without_links(root, name) {
                paths.insert(name.clone(), root.join(name));
            }
        }
        paths.retain(|name, path| !rules.excludes(path, name));

        let text_held = AtomicU64::new(0);
        let read = |(name, path): (String, PathBuf)| {
            let known = earlier.and_then(|earlier| earlier.files.get(&name));
            read_file(&path, known, &text_held)
                .map(|content| Some((name, content?)))
                .transpose()
        };
        let files = paths
            .into_par_iter()
            .filter_map(read)
            .collect::<Result<HashMap<String, FileContent>>>()?;
        Ok(Self {
            files,
            tracked,
            hidden_from_git,
            git_head,
        })
    }

    pub fn hashes(&self) -> BTreeMap<String, String> {
        self.files
            .iter()
            .map(|(name, file)| (name.clone(), file.sha256.to_string()))
            .collect()
    }
}

fn list_files(
    folder: &Path,
    prefix: &str,
    rules: &mut IgnoreRules,
    reads_rules: bool,
    paths: &mut BTreeMap<String, PathBuf>,
) -> Result<()> {
    if reads_rules {
        rules.read_gitignore(folder);
    }
    for entry in fs::read_dir(folder).at(folder)? {
        let entry = entry.at(folder)?;
        let path = entry.path();
        let is_folder = entry.file_type().at(&path)?.is_dir();
        if rules.ignores_untracked(&path, is_folder) {
            continue;
        }
        let name = format!(
            "{prefix}{}",
            path_from_bytes(entry.file_name().as_encoded_bytes())
        );
        if is_folder {
            list_files(&path, &format!("{name}/"), rules, reads_rules, paths)?;
        } else {
            paths.insert(name, path);
        }
    }
    Ok(())
}

/// A tracked file's folder may have been replaced by a link out of the tree.
fn is_inside_without_links(root: &Path, name: &str) -> bool {
    Path::new(name)
        .ancestors()
        .skip(1)
        .all(|folder| !root.join(folder).is_symlink() || folder.as_os_str().is_empty())
}

/// `None` for what is gone, or is no file. A link counts as its own text, as it does for git.
fn read_file(
    path: &Path,
    known: Option<&FileContent>,
    text_held: &AtomicU64,
) -> Result<Option<FileContent>> {
    let Ok(metadata) = path.symlink_metadata() else {
        return Ok(None);
    };
    let stamp = Stamp::of(&metadata);
    if let Some(known) = known
        && stamp.is_some()
        && known.stamp == stamp
    {
        return Ok(Some(known.clone()));
    }
    let (sha256, text) = if metadata.is_symlink() {
        (
            Digest::of(fs::read_link(path).at(path)?.as_os_str().as_encoded_bytes()),
            None,
        )
    } else if !metadata.is_file() {
        return Ok(None);
    } else if metadata.len() < LONGEST_TEXT
        && text_held.fetch_add(metadata.len(), Ordering::Relaxed) < MOST_TEXT
    {
        let bytes = fs::read(path).at(path)?;
        (
            Digest::of(&bytes),
            String::from_utf8(bytes)
                .ok()
                .filter(|text| !text.contains('\0')),
        )
    } else {
        (files::digest(path).at(path)?.0, None)
    };
    Ok(Some(FileContent {
        sha256,
        text: text.unwrap_or_default().into(),
        stamp,
    }))
}
