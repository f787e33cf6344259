//! Answers the core's questions about a repository by asking git.
//!
//! Only plumbing commands that write nothing and fetch nothing are run. The number of processes does
//! not grow with the number of commits: `cat-file` and `diff-tree` stay open and take one question
//! after another. Only a file that both sides of a merge changed takes a process of its own, and only
//! for evidence that is tied to commits.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Bound;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock, PoisonError};

use perito_core::repository::{
    Commit, LoggedCommit, Paths, Range, RangeCommit, Repository, RepositoryError, TreeFile,
    first_parent_line,
};
use perito_core::work_tree::{ChangeSet, FileChange};
use perito_core::{Timestamp, limits};

use crate::diffs::Diffs;
use crate::error::Error;
use crate::objects::Objects;
use crate::process::Git;
use crate::{base, trees};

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
    history: OnceLock<Result<BTreeMap<String, Ancestor>, RepositoryError>>,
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

struct Ancestor {
    /// It is lower than those of its parents.
    position: usize,
    parents: Vec<String>,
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

        let commits: Vec<LoggedCommit> = self.git.commits_since(&base, &[head])?;
        self.refuse_cut_history(&commits)?;
        let commits: Vec<RangeCommit> = commits.iter().map(RangeCommit::from).collect();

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

    /// Opens the commits of `BASE..TIP`, or all up to `TIP`, and returns them each before its parents.
    /// `since` leaves out those on the tip's first-parent line that come before the oldest of that time or
    /// later. The merge base is then the commit that the line starts from.
    pub fn open_history(
        directory: &Path,
        range: &str,
        since: Option<Timestamp>,
    ) -> Result<(Self, Vec<LoggedCommit>), Error> {
        let mut repository = Self::open(directory)?;
        let git: &Git = &repository.git;
        let resolve = |name: &str| match name {
            "" => Ok(repository.head.clone()),
            name => git.base_commit(name)?.ok_or(Error::UnknownBase),
        };
        let (base, tip): (String, String) = match range.split_once("..") {
            Some((base, tip)) => (resolve(base)?, resolve(tip)?),
            None => (String::new(), resolve(range)?),
        };
        let mut commits: Vec<LoggedCommit> = git.list_commits(&base, &[&tip])?;
        let mut line: Vec<&LoggedCommit> = first_parent_line(&commits);
        let is_too_old =
            |commit: &mut &LoggedCommit| since.is_some_and(|since| commit.time < since);
        while line.pop_if(is_too_old).is_some() {}
        let start: String = match line.last() {
            Some(oldest) => oldest.parents.first().cloned().unwrap_or_default(),
            None => tip.clone(),
        };
        if since.is_some() {
            commits = git.list_commits(&start, &[&tip])?;
        }
        repository.refuse_cut_history(&commits)?;
        git.add_changes(&mut commits)?;
        let change = ChangeSet {
            base: start.clone(),
            changes: Vec::new(),
        };
        repository.range = Some(Range::new(&[], change));
        (repository.base, repository.head) = (start, tip);
        Ok((repository, commits))
    }

    /// Whether the base has this path, or any commit before it had.
    pub fn base_ever_had(&self, path: &str) -> Result<bool, RepositoryError> {
        if self.base.is_empty() {
            return Ok(false);
        }
        let from_the_top: String = format!(":(top,literal){path}");
        let last_change: String = self.git.line(
            "rev-list",
            &[
                "--max-count=1",
                "--first-parent",
                &self.base,
                "--",
                &from_the_top,
            ],
        )?;
        Ok(!last_change.is_empty())
    }

    /// Takes HEAD to have one more file, which a commit of its own adds.
    pub fn assume_added(&mut self, path: String, bytes: Vec<u8>) {
        let Some(range) = self.range.take() else {
            return;
        };
        // No object has an id that is not hex digits.
        let oid = "in memory".to_owned();
        self.uncommitted
            .insert(oid.clone(), Uncommitted::InMemory(bytes));
        let mut changes: Vec<FileChange> = range
            .changes()
            .filter(|file| file.path != path)
            .cloned()
            .collect();
        changes.push(FileChange {
            path,
            mode: "100644".to_owned(),
            oid,
            base_oid: String::new(),
        });
        let base: String = range.merge_base().to_owned();
        self.range = Some(Range::new(range.commits(), ChangeSet { base, changes }));
    }

    /// Takes a work tree's change in place of HEAD's.
    pub fn assume_committed(&mut self, root: &Path, change: ChangeSet) {
        let Some(range) = self.range.take() else {
            return;
        };
        for file in change
            .changes
            .iter()
            .filter(|file| range.change(&file.path) != Some(file))
        {
            self.uncommitted.insert(
                file.oid.clone(),
                Uncommitted::InWorkTree(root.join(&file.path)),
            );
        }
        self.range = Some(Range::new(range.commits(), change));
    }

    /// Refuses a checkout that lacks the pull request which the CI job is for. Under GitHub's
    /// `pull_request_target`, the checkout is the base's own, and would pass with no change.
    pub fn check_holds_pull_request(&self) -> Result<(), Error> {
        match base::head_of_pull_request()? {
            Some(head) if head != self.head && !self.history()?.contains_key(&head) => {
                Err(Error::WrongCheckout(head))
            }
            _ => Ok(()),
        }
    }

    /// Git lists the oldest commits of a shallow clone as if they had no parents.
    fn refuse_cut_history(&self, commits: &[LoggedCommit]) -> Result<(), Error> {
        if self.is_shallow && commits.iter().any(|commit| commit.parents.is_empty()) {
            return Err(Error::TooShallow);
        }
        Ok(())
    }

    fn merge_base_listing(&self) -> Result<&BTreeMap<String, TreeFile>, RepositoryError> {
        let files = self.files_in_merge_base.get_or_init(|| match &self.range {
            Some(range) if !range.merge_base().is_empty() => {
                Ok(trees::list(&self.git, range.merge_base(), &[])?
                    .into_iter()
                    .collect())
            }
            _ => Ok(BTreeMap::new()),
        });
        files.as_ref().map_err(Clone::clone)
    }

    fn history(&self) -> Result<&BTreeMap<String, Ancestor>, RepositoryError> {
        let history = self.history.get_or_init(|| {
            let listing: String = self
                .git
                .run("rev-list", &["--topo-order", "--parents", &self.head, "--"])?;
            let read = |(position, line): (usize, &str)| {
                let mut ids = line.split_whitespace().map(str::to_owned);
                Some((
                    ids.next()?,
                    Ancestor {
                        position,
                        parents: ids.collect(),
                    },
                ))
            };
            Ok(listing.lines().enumerate().filter_map(read).collect())
        });
        history.as_ref().map_err(Clone::clone)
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
        let candidates = self
            .history()?
            .range::<str, _>(from_prefix)
            .map(|(id, _)| id);
        let mut matches = candidates.take_while(|id| id.starts_with(prefix));
        match (matches.next(), matches.next()) {
            (Some(id), None) => Ok(Some(id)),
            _ => Ok(None),
        }
    }

    /// The commit to compare `commit` with, or `None` for the repository's first commit.
    fn first_parent<'a>(&self, commit: &'a Commit) -> Result<Option<&'a str>, RepositoryError> {
        match commit.parents.first() {
            Some(parent) if self.is_shallow && !self.history()?.contains_key(parent) => {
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
                let is_in_history = self.history()?.contains_key(&object.id);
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

    fn find_blob(&self, oid: &str, limit: u64) -> Result<Option<Vec<u8>>, RepositoryError> {
        if self.uncommitted.contains_key(oid) {
            return self.read_blob(oid, limit);
        }
        self.objects.find_blob(oid, limit)
    }

    fn changes_between(&self, old: &str, new: &str) -> Result<Vec<FileChange>, RepositoryError> {
        let changes = self.diffs.between(Some(old), new)?;
        Ok(changes.into_iter().map(|change| change.file).collect())
    }

    fn merge_base(&self, one: &str, other: &str) -> Result<Option<String>, RepositoryError> {
        let history = self.history()?;
        if !history.contains_key(one) || !history.contains_key(other) {
            return self.git.look_up("merge-base", &[one, other]);
        }
        // By position: a commit, and whether each of the two reaches it. Children come up before their parents.
        let mut reached: BTreeMap<usize, (&str, [bool; 2])> = BTreeMap::new();
        let mut next: Vec<(&str, [bool; 2])> = vec![(one, [true, false]), (other, [false, true])];
        loop {
            for (id, [by_one, by_other]) in next {
                if let Some(commit) = history.get(id) {
                    let (_, by) = reached.entry(commit.position).or_insert((id, [false; 2]));
                    *by = [by[0] || by_one, by[1] || by_other];
                }
            }
            match reached.pop_first() {
                None => return Ok(None),
                Some((_, (id, [true, true]))) => return Ok(Some(id.to_owned())),
                Some((_, (id, by))) => {
                    let parents = history
                        .get(id)
                        .into_iter()
                        .flat_map(|commit| &commit.parents);
                    next = parents.map(|parent| (parent.as_str(), by)).collect();
                }
            }
        }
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
