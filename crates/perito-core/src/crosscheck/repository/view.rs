//! A repository, seen from another change than the one that its host was asked about.

use std::collections::HashMap;

use super::host::{Commit, Paths, Repository, RepositoryError, TreeFile};
use super::range::Range;
use crate::crosscheck::work_tree::FileChange;

/// The paths in which a view's base differs from the host's. `None` stands for a file that it lacks.
pub(crate) trait OtherFiles: Sync {
    /// The outer `None` is for a path that does not differ.
    fn get(&self, path: &str) -> Option<Option<TreeFile>>;

    /// Every path for which [`get`](Self::get) may have an answer.
    fn paths(&self) -> Box<dyn Iterator<Item = &str> + '_>;
}

pub(crate) struct View<'a> {
    pub host: &'a dyn Repository,
    pub range: &'a Range,
    pub base: &'a dyn OtherFiles,
    /// Contents that git may not have, by their ids.
    pub blobs: &'a HashMap<String, Vec<u8>>,
}

impl TreeFile {
    /// The file that a change ends in.
    pub(crate) fn after(change: &FileChange) -> Option<Self> {
        (!change.is_deletion()).then(|| Self {
            mode: change.mode.clone(),
            oid: change.oid.clone(),
        })
    }
}

impl Repository for View<'_> {
    fn range(&self) -> Option<&Range> {
        Some(self.range)
    }

    fn file_in_merge_base(&self, path: &str) -> Result<Option<TreeFile>, RepositoryError> {
        match self.base.get(path) {
            Some(file) => Ok(file),
            None => self.host.file_in_merge_base(path),
        }
    }

    fn files_in_merge_base(&self) -> Result<Vec<(String, TreeFile)>, RepositoryError> {
        let mut files: Vec<(String, TreeFile)> = self.host.files_in_merge_base()?;
        files.retain(|(path, _)| self.base.get(path).is_none());
        let with_file = |path: &str| Some((path.to_owned(), self.base.get(path)??));
        files.extend(self.base.paths().filter_map(with_file));
        files.sort_by(|(one, _), (other, _)| one.cmp(other));
        Ok(files)
    }

    fn read_blob(&self, oid: &str, limit: u64) -> Result<Option<Vec<u8>>, RepositoryError> {
        match self.blobs.get(oid) {
            Some(bytes) => Ok(Some(bytes.clone())),
            None => self.host.read_blob(oid, limit),
        }
    }

    fn find_blob(&self, oid: &str, limit: u64) -> Result<Option<Vec<u8>>, RepositoryError> {
        match self.blobs.get(oid) {
            Some(bytes) => Ok(Some(bytes.clone())),
            None => self.host.find_blob(oid, limit),
        }
    }

    fn find_commit(&self, id: &str) -> Result<Option<Commit>, RepositoryError> {
        self.host.find_commit(id)
    }

    fn changed_paths(&self, commit: &Commit) -> Result<Paths, RepositoryError> {
        self.host.changed_paths(commit)
    }

    fn rename_sources(&self, commit: &Commit) -> Result<Paths, RepositoryError> {
        self.host.rename_sources(commit)
    }

    fn read_ref(&self, name: &str) -> Result<Option<String>, RepositoryError> {
        self.host.read_ref(name)
    }

    fn is_shallow(&self) -> bool {
        self.host.is_shallow()
    }

    fn changes_between(&self, old: &str, new: &str) -> Result<Vec<FileChange>, RepositoryError> {
        self.host.changes_between(old, new)
    }

    fn merge_base(&self, one: &str, other: &str) -> Result<Option<String>, RepositoryError> {
        self.host.merge_base(one, other)
    }

    fn is_clean_merge(
        &self,
        ancestor: &str,
        sides: [&str; 2],
        merged: &str,
    ) -> Result<bool, RepositoryError> {
        self.host.is_clean_merge(ancestor, sides, merged)
    }
}
