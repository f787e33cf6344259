//! Which files the repository shows to whoever can read it.

use std::collections::{BTreeSet, HashSet};
use std::fs;

use perito_core::repository::path_from_bytes;
use perito_core::work_tree::{ChangeSet, FileChange};
use perito_core::{limits, text};
use perito_git::fields;
use perito_review::is_read_by_rules;

use crate::error::Result;
use crate::project::Project;

/// The files that git tracks or that the base has, and the new ones that the work made.
pub(super) struct CommittedFiles<'a> {
    project: &'a Project,
    paths: BTreeSet<String>,
    /// Those whose changes git is told to overlook, as with `update-index --skip-worktree`.
    overlooked: HashSet<String>,
}

impl<'a> CommittedFiles<'a> {
    pub fn list(project: &'a Project, sealed: &ChangeSet) -> Result<Self> {
        let mut files = Self {
            project,
            paths: BTreeSet::new(),
            overlooked: HashSet::new(),
        };
        for entry in fields(&project.git().run_for_bytes("ls-files", &["-v", "-z"])?) {
            if let [tag, b' ', path @ ..] = entry {
                if !matches!(tag, b'H' | b'M') {
                    files.overlooked.insert(path_from_bytes(path));
                }
                files.paths.insert(path_from_bytes(path));
            }
        }
        let in_base = sealed
            .changes
            .iter()
            .filter(|file| !file.base_oid.is_empty());
        files.paths.extend(in_base.map(|file| file.path.clone()));
        Ok(files)
    }

    /// Takes in the files that the work wrote. Those that are part of the change will be committed with it.
    pub fn add_written(&mut self, written: &HashSet<String>, sealed: &ChangeSet) {
        let made = sealed
            .changes
            .iter()
            .filter(|file| written.contains(&file.path));
        self.paths.extend(made.map(|file| file.path.clone()));
    }

    /// Whether a path is one of the files, or a folder with one.
    pub fn has(&self, path: &str) -> bool {
        let folder: String = format!("{path}/");
        let first_after: Option<&String> = self.paths.range(folder.clone()..).next();
        self.paths.contains(path) || first_after.is_some_and(|other| other.starts_with(&folder))
    }

    /// Those of the paths whose text git stores as it is on the disk. A filter may encrypt a file, and
    /// what is written through a link lands in another.
    pub fn in_the_clear<'p>(
        &self,
        paths: impl Iterator<Item = &'p str>,
    ) -> Result<HashSet<&'p str>> {
        let is_plain_file = |path: &&str| {
            let on_disk = self.project.root().join(path);
            self.paths.contains(*path)
                && !self.overlooked.contains(*path)
                && fs::canonicalize(&on_disk).is_ok_and(|real| real == on_disk)
        };
        let mut clear: HashSet<&str> = paths.collect();
        clear.retain(is_plain_file);
        let filtered: HashSet<String> = self
            .project
            .git()
            .filtered_among(&Vec::from_iter(clear.iter().copied()))?;
        clear.retain(|path| !filtered.contains(*path));
        Ok(clear)
    }

    /// The texts of the changed tests and configuration, before and after. One that cannot be read is left out.
    pub fn texts_of(&self, sealed: &ChangeSet) -> Vec<String> {
        let files: Vec<&FileChange> = sealed
            .changes
            .iter()
            .filter(|file| is_read_by_rules(&file.path))
            .collect();
        let clear: HashSet<&str> = self
            .in_the_clear(files.iter().map(|file| file.path.as_str()))
            .unwrap_or_default();
        let old_ids = files
            .iter()
            .map(|file| file.base_oid.as_str())
            .filter(|oid| !oid.is_empty());
        let mut contents: Vec<Vec<u8>> =
            self.project.git().blobs(old_ids, limits::DIFFED_FILE_BYTES);
        for path in clear {
            let path = self.project.root().join(path);
            if path
                .metadata()
                .is_ok_and(|file| file.len() <= limits::DIFFED_FILE_BYTES)
            {
                contents.extend(fs::read(path));
            }
        }
        contents
            .iter()
            .map(|bytes| text::decode(bytes).into_owned())
            .collect()
    }
}
