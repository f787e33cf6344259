//! Asks git about a repository. Only plumbing commands that write nothing and fetch nothing are run.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};
use perito_core::repository::{ANCHOR_REF, Changes, CommitFacts, RepositoryFacts};

pub struct Repository {
    directory: PathBuf,
    /// HEAD and all its ancestors.
    history: HashSet<String>,
    /// Those of them that the base does not have, each with the paths that it changes. A merge lists none.
    range: HashMap<String, BTreeSet<String>>,
    /// Where HEAD parted from the base.
    fork: Option<String>,
    /// What changed from the base to HEAD, if a base was given.
    pub changed: Option<Changes>,
}

impl Repository {
    pub fn open(directory: &Path, base: Option<&str>) -> Result<Self> {
        let mut repository = Self {
            directory: directory.to_owned(),
            history: HashSet::new(),
            range: HashMap::new(),
            fork: None,
            changed: None,
        };
        let history = repository
            .ask(&["rev-list", "HEAD", "--"])
            .with_context(|| format!("--repo {}", directory.display()))?;
        repository.history = history.lines().map(Into::into).collect();
        if let Some(base) = base {
            let advice = || {
                format!("--base {base}: It is no commit that shares history with HEAD. Is the clone shallow?")
            };
            let base = repository.resolve(base).ok().with_context(advice)?;
            let fork = repository.ask(&["merge-base", &base, "HEAD"]).ok().with_context(advice)?;
            repository.range = repository
                .ask(&["rev-list", "HEAD", &format!("^{base}"), "--"])?
                .lines()
                .map(|commit| Ok((commit.to_owned(), repository.paths(&["--no-renames", commit])?)))
                .collect::<Result<_>>()?;
            repository.changed = Some(Changes {
                paths: repository.paths(&["--no-renames", fork.trim(), "HEAD"])?,
                deleted: repository.paths(&["--no-renames", "--diff-filter=D", fork.trim(), "HEAD"])?,
            });
            repository.fork = Some(fork.trim().to_owned());
        }
        Ok(repository)
    }

    pub fn facts(&self, commit_ids: Vec<String>) -> Result<RepositoryFacts> {
        let mut facts = RepositoryFacts {
            anchor: self.ask(&["cat-file", "blob", ANCHOR_REF]).ok(),
            ..Default::default()
        };
        for id in commit_ids {
            // A branch could be named like a short id.
            let Some(commit) = self.resolve(&id).ok().filter(|commit| commit.starts_with(&id)) else {
                continue;
            };
            let paths = match self.resolve(&format!("{commit}^")) {
                Ok(parent) => self.paths(&["--no-renames", &parent, &commit])?,
                Err(_) => self.paths(&["--root", &commit])?,
            };
            let object = self.ask(&["cat-file", "commit", &commit])?;
            let commit = CommitFacts {
                is_ancestor: self.history.contains(&commit),
                is_in_range: self.range.contains_key(&commit),
                paths,
                changed_again: self.changed_again(&commit)?,
                listed_paths: self.paths(&["--root", "--find-renames", &commit])?,
                message: object
                    .split_once("\n\n")
                    .map(|(_headers, message)| message.to_owned())
                    .unwrap_or_default(),
            };
            facts.commits.insert(id, commit);
        }
        Ok(facts)
    }

    fn changed_again(&self, commit: &str) -> Result<BTreeSet<String>> {
        let Some(fork) = self.fork.as_ref().filter(|_| self.range.contains_key(commit)) else {
            return Ok(BTreeSet::new());
        };
        let descendants = self.ask(&["rev-list", "--ancestry-path", &format!("{commit}..HEAD"), "--"])?;
        let so_far = self.paths(&["--no-renames", fork, commit])?;
        let later = descendants.lines().filter_map(|descendant| self.range.get(descendant)).flatten();
        Ok(later.filter(|path| so_far.contains(*path)).cloned().collect())
    }

    fn resolve(&self, revision: &str) -> Result<String> {
        Ok(self
            .ask(&["rev-parse", "--verify", "--end-of-options", &format!("{revision}^{{commit}}")])?
            .trim()
            .to_owned())
    }

    fn paths(&self, arguments: &[&str]) -> Result<BTreeSet<String>> {
        let listing = ["diff-tree", "-r", "-z", "--name-only", "--no-commit-id", "--ignore-submodules=none"];
        Ok(self
            .ask(&[&listing, arguments, &["--"]].concat())?
            .split_terminator('\0')
            .map(Into::into)
            .collect())
    }

    fn ask(&self, arguments: &[&str]) -> Result<String> {
        let output = Command::new("git")
            .arg("-C")
            .arg(&self.directory)
            // The repository may be the sender's: it may not swap objects, start programs or go online.
            .args([
                "--no-replace-objects",
                "--no-optional-locks",
                "-c",
                "core.fsmonitor=false",
                "-c",
                "protocol.allow=never",
            ])
            .args(arguments)
            .envs([("GIT_NO_LAZY_FETCH", "1"), ("GIT_ALLOW_PROTOCOL", "none")])
            // Inside a git hook these would point at another repository.
            .env_remove("GIT_DIR")
            .env_remove("GIT_WORK_TREE")
            .stdin(Stdio::null())
            .output()
            .context("cannot run git")?;
        if !output.status.success() {
            bail!("git says: {}", String::from_utf8_lossy(&output.stderr).lines().next().unwrap_or_default());
        }
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }
}
