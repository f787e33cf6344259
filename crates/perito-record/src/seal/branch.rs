//! The branch that is sealed, and its base.

use crate::error::{Error, Result};
use crate::project::{Project, case_of_branch};
use perito_git::Git;

pub(super) struct Branch {
    pub name: String,
    /// Its case, and those of the names that it had before.
    pub cases: Vec<String>,
    /// When it was made, in milliseconds since 1970. Earlier events of its case belong to another branch
    /// that had the same name.
    pub created: i64,
    /// The case of the work that was done on the base.
    pub base_case: String,
    /// The base's commit. It is empty in a repository that has none.
    base_commit: String,
}

impl Branch {
    pub fn current(project: &Project, base: Option<&str>) -> Result<Self> {
        let git = project.git();
        // Where the gate would have no base, as before the first commit, the work is a change to HEAD.
        let base = &match base {
            Some(base) => base.to_owned(),
            None => git.default_base().unwrap_or_else(|_| "HEAD".to_owned()),
        };
        let base_commit = match git.base_commit(base)? {
            Some(commit) => commit,
            None if git.commit("HEAD")?.is_none() => String::new(),
            None => return Err(Error::UnknownBase(base.to_owned())),
        };
        let name = project.branch();
        let mut branch = Self {
            cases: vec![case_of_branch(&name)],
            name,
            created: 0,
            base_case: case_of_branch(&local_name(git, base)),
            base_commit,
        };
        branch.read_reflog(git);
        Ok(branch)
    }

    /// The commit of the base from which a commit of the branch starts.
    pub fn start_of(&self, git: &Git, commit: &str) -> Result<String> {
        if commit.is_empty() || self.base_commit.is_empty() {
            return Ok(String::new());
        }
        git.line("merge-base", &[&self.base_commit, commit])
            .map_err(|_| Error::UnknownBase(self.base_commit.clone()))
    }

    fn read_reflog(&mut self, git: &Git) {
        let reference = format!("refs/heads/{}", self.name);
        let reflog = git
            .line(
                "log",
                &[
                    "--walk-reflogs",
                    "--no-show-signature",
                    "--date=unix",
                    "--format=%gd %gs",
                    &reference,
                    "--",
                ],
            )
            .unwrap_or_default();
        for entry in reflog.lines() {
            let Some((selector, reason)) = entry.split_once("} ") else {
                continue;
            };
            if let Some((old_name, _)) = reason
                .strip_prefix("Branch: renamed refs/heads/")
                .and_then(|names| names.split_once(' '))
            {
                self.cases.push(case_of_branch(old_name));
            }
            // A branch that was fetched again, or checked out from its remote, goes on with its earlier work.
            let is_new = reason.starts_with("branch: Created from")
                && !reason.ends_with(&format!("/{}", self.name));
            if is_new
                && let Some(seconds) = selector
                    .rsplit('{')
                    .next()
                    .and_then(|seconds| seconds.parse::<i64>().ok())
            {
                self.created = seconds.saturating_mul(1000);
            }
        }
    }
}

/// `main` for `origin/main`.
fn local_name(git: &Git, revision: &str) -> String {
    let full = git
        .line(
            "rev-parse",
            &[
                "--verify",
                "--quiet",
                "--symbolic-full-name",
                "--end-of-options",
                revision,
            ],
        )
        .unwrap_or_default();
    match full
        .strip_prefix("refs/remotes/")
        .and_then(|name| name.split_once('/'))
    {
        Some((_, name)) => name.to_owned(),
        None => full.trim_start_matches("refs/heads/").to_owned(),
    }
}
