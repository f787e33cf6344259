//! Answers the core's questions about a repository by asking git.
//!
//! Only plumbing commands that write nothing and fetch nothing are run. The number of processes does
//! not grow with the number of commits: `cat-file` and `diff-tree` stay open and take one question
//! after another.

mod diffs;
mod objects;
mod process;

use std::collections::{BTreeSet, HashMap};
use std::ops::Bound;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result, bail};
use perito_core::repository::{Commit, Paths, Range, RangeCommit, Repository, RepositoryError};

use self::diffs::{Change, Diffs};
use self::objects::Objects;
use self::process::Git;

pub struct GitRepository {
    git: Git,
    objects: Objects,
    diffs: Diffs,
    /// Finding renames reads the files' contents, so it is done only for the commits that need it.
    diffs_with_renames: Diffs,
    is_shallow: bool,
    /// The ids of HEAD and all its ancestors, sorted so that an abbreviated id can be looked up.
    history: BTreeSet<String>,
    range: Option<Range>,
    changed_paths: Cache<Paths>,
    rename_sources: Cache<Paths>,
    refs: Cache<Option<String>>,
}

impl GitRepository {
    pub fn open(directory: &Path, base: Option<&str>) -> Result<Self> {
        let git = Git::new(directory);
        let flag = || format!("--repo {}", directory.display());
        let is_shallow = git
            .run("rev-parse", &["--is-shallow-repository"])
            .with_context(flag)?;
        let history = git.run("rev-list", &["HEAD", "--"]).with_context(flag)?;
        // Later questions use this id, so that a commit made during the run changes no answer.
        let head = history.lines().next().with_context(flag)?;
        let mut repository = Self {
            objects: Objects::new(&git),
            diffs: Diffs::new(&git),
            diffs_with_renames: Diffs::with_renames(&git),
            git,
            is_shallow: is_shallow.trim() == "true",
            history: history.lines().map(str::to_owned).collect(),
            range: None,
            changed_paths: Cache::default(),
            rename_sources: Cache::default(),
            refs: Cache::default(),
        };
        if let Some(base) = base {
            let range = repository.read_range(base, head);
            repository.range = Some(range.with_context(|| format!("--base {base}"))?);
        }
        Ok(repository)
    }

    fn read_range(&self, base: &str, head: &str) -> Result<Range> {
        let Some(base) = self.resolve(&format!("{base}^{{commit}}"))? else {
            bail!(
                "The repository has no such commit. If the clone is shallow or has only one branch, fetch the base \
                 with `git fetch --unshallow`, or with `fetch-depth: 0` in actions/checkout."
            );
        };
        let Some(fork) = self.git.look_up("merge-base", &[&base, head])? else {
            if self.is_shallow {
                return Err(RepositoryError::TooShallowForBase.into());
            }
            bail!("It shares no history with HEAD.");
        };

        let not_base = format!("^{base}");
        let arguments = ["--topo-order", "--parents", head, &not_base, "--"];
        let mut commits = Vec::new();
        for line in self.git.run("rev-list", &arguments)?.lines() {
            commits.push(self.read_range_commit(line)?);
        }

        let mut changed = BTreeSet::new();
        let mut deleted = BTreeSet::new();
        for change in self.diffs.between(Some(&fork), head)? {
            if let Change::Deleted(path) = &change {
                deleted.insert(path.clone());
            }
            changed.extend(change.into_paths());
        }
        Ok(Range::new(&commits, changed, deleted))
    }

    /// `line` is a commit's id followed by the ids of its parents.
    fn read_range_commit(&self, line: &str) -> Result<RangeCommit, RepositoryError> {
        let mut ids = line.split_whitespace().map(str::to_owned);
        let id = ids.next().unwrap_or_default();
        let parents: Vec<String> = ids.collect();
        let paths = match parents.as_slice() {
            // Git lists the oldest commits of a shallow clone as if they had no parents.
            [] if self.is_shallow => return Err(RepositoryError::TooShallowForBase),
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
                changes.into_iter().flat_map(Change::into_paths).collect(),
            ))
        })
    }

    fn resolve(&self, revision: &str) -> Result<Option<String>, RepositoryError> {
        let arguments = ["--verify", "--quiet", "--end-of-options", revision];
        self.git.look_up("rev-parse", &arguments)
    }

    /// The whole id of the one commit in the history that starts with `prefix`.
    fn find_in_history(&self, prefix: &str) -> Option<&str> {
        let from_prefix = (Bound::Included(prefix), Bound::Unbounded);
        let candidates = self.history.range::<str, _>(from_prefix);
        let mut matches = candidates.take_while(|id| id.starts_with(prefix));
        match (matches.next(), matches.next()) {
            (Some(id), None) => Some(id),
            _ => None,
        }
    }

    /// The commit to compare `commit` with, or `None` for the repository's first commit.
    fn first_parent<'a>(&self, commit: &'a Commit) -> Result<Option<&'a str>, RepositoryError> {
        match commit.parents.first() {
            Some(parent) if self.is_shallow && !self.history.contains(parent) => {
                let commit = commit.id.clone();
                Err(RepositoryError::TooShallowForCommit { commit })
            }
            parent => Ok(parent.map(String::as_str)),
        }
    }
}

impl Repository for GitRepository {
    fn find_commit(&self, id: &str) -> Result<Option<Commit>, RepositoryError> {
        if let Some(whole_id) = self.find_in_history(id) {
            return Ok(Some(self.objects.read(whole_id)?.to_commit(true)));
        }
        match self.objects.find(id)? {
            // Git would also take `id` for the name of a branch or a tag, so the result is compared.
            Some(object) if object.is_commit() && object.id.starts_with(id) => {
                let is_in_history = self.history.contains(&object.id);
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
                if let Change::Renamed { old, .. } = change {
                    sources.insert(old);
                }
            }
            Ok(Paths::new(sources))
        })
    }

    fn read_ref(&self, name: &str) -> Result<Option<String>, RepositoryError> {
        self.refs.get_or_ask(name, || match self.resolve(name)? {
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
