//! Answers the core's questions about a repository by asking git.
//!
//! Only plumbing commands that write nothing and fetch nothing are run. The number of processes does
//! not grow with the number of commits: `cat-file` and `diff-tree` stay open and take one question
//! after another. Only a merge commit since the base takes processes of its own.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Bound;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock, PoisonError};

use perito_core::limits;
use perito_core::repository::{
    Commit, Paths, Range, RangeCommit, Repository, RepositoryError, TreeFile,
};
use perito_core::work_tree::{ChangeSet, FileChange};

use crate::diffs::Diffs;
use crate::error::Error;
use crate::objects::Objects;
use crate::process::Git;
use crate::trees;

/// A repository on disk, as of the HEAD that it had when it was opened.
pub struct GitRepository {
    git: Git,
    objects: Objects,
    diffs: Diffs,
    /// Finding renames reads the files' contents, so it is done only for the commits that need it.
    diffs_with_renames: Diffs,
    is_shallow: bool,
    /// Questions use this id, so that a commit made during the run changes no answer.
    head: String,
    /// The ids of HEAD and all its ancestors, sorted so that an abbreviated id can be looked up.
    history: OnceLock<Result<BTreeSet<String>, RepositoryError>>,
    /// The base's own commit, which may be newer than the one where HEAD parted from it.
    base: String,
    files_in_merge_base: OnceLock<Result<BTreeMap<String, TreeFile>, RepositoryError>>,
    range: Option<Range>,
    /// Contents that git may not have, by their ids.
    uncommitted: HashMap<String, Uncommitted>,
    changed_paths: Cache<Paths>,
    rename_sources: Cache<Paths>,
    refs: Cache<Option<String>>,
}

enum Uncommitted {
    InWorkTree(PathBuf),
    InMemory(Vec<u8>),
}

impl GitRepository {
    /// Opens the repository that holds this folder.
    pub fn open(directory: &Path) -> Result<Self, Error> {
        let git = Git::new(directory);
        let arguments = ["--is-shallow-repository", "--verify", "--quiet", "HEAD"];
        let answers = git.look_up("rev-parse", &arguments)?.unwrap_or_default();
        let (is_shallow, head) = answers.split_once('\n').ok_or(Error::NoCommit)?;
        Ok(Self {
            objects: Objects::new(&git),
            diffs: Diffs::new(&git),
            diffs_with_renames: Diffs::with_renames(&git),
            git,
            is_shallow: is_shallow.trim() == "true",
            head: head.to_owned(),
            history: OnceLock::new(),
            base: String::new(),
            files_in_merge_base: OnceLock::new(),
            range: None,
            uncommitted: HashMap::new(),
            changed_paths: Cache::default(),
            rename_sources: Cache::default(),
            refs: Cache::default(),
        })
    }

    /// See [`Git::default_base`].
    pub fn default_base(&self) -> Result<String, Error> {
        self.git.default_base()
    }

    /// Those of these files that the base has now.
    pub fn files_in_base(
        &self,
        paths: &[&str],
    ) -> Result<HashMap<String, TreeFile>, RepositoryError> {
        trees::list(&self.git, &self.base, paths)
    }

    /// Reads what changed from the base to HEAD.
    pub fn set_base(&mut self, base: &str) -> Result<(), Error> {
        let head = self.head.as_str();
        let base = self.git.base_commit(base)?.ok_or(Error::UnknownBase)?;
        let fork = self.git.fork_point(&base, head)?;

        let not_base = format!("^{base}");
        let arguments = ["--topo-order", "--parents", head, &not_base, "--"];
        let mut commits = Vec::new();
        for line in self.git.run("rev-list", &arguments)?.lines() {
            commits.push(self.read_range_commit(line)?);
        }

        let changes = self.changes_between(&fork, head)?;
        self.range = Some(Range::new(
            &commits,
            ChangeSet {
                base: fork,
                changes,
            },
        ));
        self.base = base;
        Ok(())
    }

    /// Takes a work tree's change in place of HEAD's, with one more file that is given by its path and
    /// content. The range then has no commits.
    pub fn assume_committed(
        &mut self,
        root: &Path,
        mut change: ChangeSet,
        added: Option<(String, Vec<u8>)>,
    ) {
        for file in &change.changes {
            self.uncommitted.insert(
                file.oid.clone(),
                Uncommitted::InWorkTree(root.join(&file.path)),
            );
        }
        if let Some((path, bytes)) = added {
            // No object has an id that is not hex digits.
            let oid = "in memory".to_owned();
            self.uncommitted
                .insert(oid.clone(), Uncommitted::InMemory(bytes));
            change.changes.retain(|file| file.path != path);
            change.changes.push(FileChange {
                path,
                mode: "100644".to_owned(),
                oid,
                base_oid: String::new(),
            });
        }
        self.range = Some(Range::new(&[], change));
    }

    fn merge_base_listing(&self) -> Result<&BTreeMap<String, TreeFile>, RepositoryError> {
        let files = self.files_in_merge_base.get_or_init(|| match &self.range {
            Some(range) => Ok(trees::list(&self.git, range.merge_base(), &[])?
                .into_iter()
                .collect()),
            None => Ok(BTreeMap::new()),
        });
        files.as_ref().map_err(Clone::clone)
    }

    fn history(&self) -> Result<&BTreeSet<String>, RepositoryError> {
        let history = self.history.get_or_init(|| {
            let ids = self.git.run("rev-list", &[&self.head, "--"])?;
            Ok(ids.lines().map(str::to_owned).collect())
        });
        history.as_ref().map_err(Clone::clone)
    }

    /// `line` is a commit's id followed by the ids of its parents.
    fn read_range_commit(&self, line: &str) -> Result<RangeCommit, Error> {
        let mut ids = line.split_whitespace().map(str::to_owned);
        let id = ids.next().unwrap_or_default();
        let parents: Vec<String> = ids.collect();
        let paths = match parents.as_slice() {
            // Git lists the oldest commits of a shallow clone as if they had no parents.
            [] if self.is_shallow => return Err(Error::TooShallow),
            [] => self.paths_changed_by(&id, None)?,
            [parent] => self.paths_changed_by(&id, Some(parent))?,
            _ => Paths::default(),
        };
        Ok(RangeCommit { id, parents, paths })
    }

    fn paths_changed_by(
        &self,
        commit: &str,
        parent: Option<&str>,
    ) -> Result<Paths, RepositoryError> {
        self.changed_paths.get_or_ask(commit, || {
            let changes = self.diffs.between(parent, commit)?;
            Ok(Paths::new(
                changes.into_iter().map(|change| change.file.path).collect(),
            ))
        })
    }

    /// The whole id of the one commit in the history that starts with `prefix`.
    fn find_in_history(&self, prefix: &str) -> Result<Option<&str>, RepositoryError> {
        let from_prefix = (Bound::Included(prefix), Bound::Unbounded);
        let candidates = self.history()?.range::<str, _>(from_prefix);
        let mut matches = candidates.take_while(|id| id.starts_with(prefix));
        match (matches.next(), matches.next()) {
            (Some(id), None) => Ok(Some(id)),
            _ => Ok(None),
        }
    }

    /// The commit to compare `commit` with, or `None` for the repository's first commit.
    fn first_parent<'a>(&self, commit: &'a Commit) -> Result<Option<&'a str>, RepositoryError> {
        match commit.parents.first() {
            Some(parent) if self.is_shallow && !self.history()?.contains(parent) => {
                let commit = commit.id.clone();
                Err(RepositoryError::TooShallowForCommit { commit })
            }
            parent => Ok(parent.map(String::as_str)),
        }
    }
}

impl Repository for GitRepository {
    fn find_commit(&self, id: &str) -> Result<Option<Commit>, RepositoryError> {
        if let Some(whole_id) = self.find_in_history(id)? {
            return Ok(Some(self.objects.read(whole_id)?.to_commit(true)));
        }
        match self.objects.find(id)? {
            // Git would also take `id` for the name of a branch or a tag, so the result is compared.
            Some(object) if object.is_commit() && object.id.starts_with(id) => {
                let is_in_history = self.history()?.contains(&object.id);
                Ok(Some(object.to_commit(is_in_history)))
            }
            _ => Ok(None),
        }
    }

    fn changed_paths(&self, commit: &Commit) -> Result<Paths, RepositoryError> {
        self.paths_changed_by(&commit.id, self.first_parent(commit)?)
    }

    fn rename_sources(&self, commit: &Commit) -> Result<Paths, RepositoryError> {
        let parent = self.first_parent(commit)?;
        self.rename_sources.get_or_ask(&commit.id, || {
            let mut sources = BTreeSet::new();
            for change in self.diffs_with_renames.between(parent, &commit.id)? {
                sources.extend(change.renamed_from);
            }
            Ok(Paths::new(sources))
        })
    }

    fn read_ref(&self, name: &str) -> Result<Option<String>, RepositoryError> {
        self.refs.get_or_ask(name, || match self.git.object(name)? {
            Some(id) => Ok(Some(self.objects.read(&id)?.content)),
            None => Ok(None),
        })
    }

    fn is_shallow(&self) -> bool {
        self.is_shallow
    }

    fn range(&self) -> Option<&Range> {
        self.range.as_ref()
    }

    fn file_in_merge_base(&self, path: &str) -> Result<Option<TreeFile>, RepositoryError> {
        Ok(self.merge_base_listing()?.get(path).cloned())
    }

    fn files_in_merge_base(&self) -> Result<Vec<(String, TreeFile)>, RepositoryError> {
        let files = self.merge_base_listing()?.iter();
        Ok(files
            .map(|(path, file)| (path.clone(), file.clone()))
            .collect())
    }

    fn read_blob(&self, oid: &str, limit: u64) -> Result<Option<Vec<u8>>, RepositoryError> {
        match self.uncommitted.get(oid) {
            Some(Uncommitted::InMemory(bytes)) => Ok(Some(bytes.clone())),
            // A link is not followed, and a file that cannot be read counts as too large to read.
            Some(Uncommitted::InWorkTree(path)) => Ok(match path.symlink_metadata() {
                Ok(file) if file.is_file() && file.len() <= limit => std::fs::read(path).ok(),
                _ => None,
            }),
            None => self.objects.read_up_to(oid, limit),
        }
    }

    fn changes_between(&self, old: &str, new: &str) -> Result<Vec<FileChange>, RepositoryError> {
        let changes = self.diffs.between(Some(old), new)?;
        Ok(changes.into_iter().map(|change| change.file).collect())
    }

    fn merge_base(&self, one: &str, other: &str) -> Result<Option<String>, RepositoryError> {
        self.git.look_up("merge-base", &[one, other])
    }

    fn is_clean_merge(
        &self,
        ancestor: &str,
        [ours, theirs]: [&str; 2],
        merged: &str,
    ) -> Result<bool, RepositoryError> {
        let read = |oid| self.read_blob(oid, limits::DIFFED_FILE_BYTES);
        let (Some(ancestor), Some(ours), Some(theirs), Some(merged)) =
            (read(ancestor)?, read(ours)?, read(theirs)?, read(merged)?)
        else {
            return Ok(false);
        };
        Ok(self.git.merge_texts(&ancestor, [&ours, &theirs])? == Some(merged))
    }
}

/// Remembers git's answers, since many pieces of evidence can be about the same commit.
#[derive(Default)]
struct Cache<T>(Mutex<HashMap<String, T>>);

impl<T: Clone> Cache<T> {
    fn get_or_ask(
        &self,
        key: &str,
        ask: impl FnOnce() -> Result<T, RepositoryError>,
    ) -> Result<T, RepositoryError> {
        let mut answers = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(answer) = answers.get(key) {
            return Ok(answer.clone());
        }
        let answer = ask()?;
        answers.insert(key.to_owned(), answer.clone());
        Ok(answer)
    }
}
