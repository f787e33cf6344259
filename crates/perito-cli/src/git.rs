//! Asks git about a repository. Only plumbing commands that write nothing and fetch nothing are run.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};
use perito_core::repository::{ANCHOR_REF, Changes, CommitFacts, RepositoryFacts};

pub struct Repository {
    directory: PathBuf,
    /// HEAD and all its ancestors.
    history: HashSet<String>,
    base: Option<String>,
    /// What changed from the base to HEAD, if a base was given.
    pub changed: Option<Changes>,
}

impl Repository {
    pub fn open(directory: &Path, base: Option<&str>) -> Result<Self> {
        let mut repository = Self {
            directory: directory.to_owned(),
            history: HashSet::new(),
            base: None,
            changed: None,
        };
        repository.history = repository
            .commits(&["HEAD"])
            .with_context(|| format!("--repo {}", directory.display()))?;
        if let Some(base) = base {
            let advice = || {
                format!(
                    "--base {base}: It is no commit that shares history with HEAD. Is the clone shallow?"
                )
            };
            let base = repository.resolve(base).ok().with_context(advice)?;
            let fork = repository
                .ask(&["merge-base", &base, "HEAD"])
                .ok()
                .with_context(advice)?;
            repository.changed = Some(repository.changes_since(&base, fork.trim())?);
            repository.base = Some(base);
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
            let Some(commit) = self
                .resolve(&id)
                .ok()
                .filter(|commit| commit.starts_with(&id))
            else {
                continue;
            };
            let paths = match self.resolve(&format!("{commit}^")) {
                Ok(parent) => self.paths(&["--no-renames", &parent, &commit])?,
                Err(_) => self.paths(&["--root", &commit])?,
            };
            let object = self.ask(&["cat-file", "commit", &commit])?;
            let is_ancestor = self.history.contains(&commit);
            let base = self.base.as_ref().filter(|_| is_ancestor);
            let history = base
                .map(|base| self.commits(&[&commit, &format!("^{base}")]))
                .transpose()?;
            let commit = CommitFacts {
                is_ancestor,
                history_in_range: history.unwrap_or_default(),
                paths,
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

    fn changes_since(&self, base: &str, fork: &str) -> Result<Changes> {
        let mut changes = Changes {
            paths: self.paths(&["--no-renames", fork, "HEAD"])?,
            deleted: self.paths(&["--no-renames", "--diff-filter=D", fork, "HEAD"])?,
            ..Changes::default()
        };
        for commit in self.commits(&["--no-merges", "HEAD", &format!("^{base}")])? {
            for path in self.paths(&["--root", "--no-renames", &commit])? {
                changes
                    .commits
                    .entry(path)
                    .or_default()
                    .push(commit.clone());
            }
        }
        Ok(changes)
    }

    fn commits(&self, arguments: &[&str]) -> Result<HashSet<String>> {
        Ok(self
            .ask(&[&["rev-list"], arguments, &["--"]].concat())?
            .lines()
            .map(Into::into)
            .collect())
    }

    fn resolve(&self, revision: &str) -> Result<String> {
        Ok(self
            .ask(&[
                "rev-parse",
                "--verify",
                "--end-of-options",
                &format!("{revision}^{{commit}}"),
            ])?
            .trim()
            .to_owned())
    }

    fn paths(&self, arguments: &[&str]) -> Result<BTreeSet<String>> {
        let listing = [
            "diff-tree",
            "-r",
            "-z",
            "--name-only",
            "--no-commit-id",
            "--ignore-submodules=none",
        ];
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
            bail!(
                "git says: {}",
                String::from_utf8_lossy(&output.stderr)
                    .lines()
                    .next()
                    .unwrap_or_default()
            );
        }
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }
}
