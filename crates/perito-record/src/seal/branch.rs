//! The branch that is sealed: its base, its names and its commits.

use std::collections::HashSet;

use perito_core::ProjectPolicy;
use perito_core::repository::{LoggedCommit, is_evidence_file};
use perito_git::Git;

use crate::error::{Error, Result};
use crate::project::{Project, case_of_branch};
use crate::testigo::LedgerEvent;

/// How many entries of the branch's reflog are read.
const MOST_ENTRIES: &str = "--max-count=200";
/// How many resets are looked behind.
const MOST_RESETS: usize = 8;
/// How many commits' subjects stand for the intent.
const MOST_SUBJECTS: usize = 10;

pub(super) struct Branch {
    pub name: String,
    /// Its case, and those of the names that it had before.
    cases: Vec<String>,
    /// When it was made, in milliseconds since 1970. Earlier events of its case belong to another branch
    /// that had the same name.
    created: i64,
    /// The case of the work that was done on the base.
    pub base_case: String,
    /// Whether the base is another branch than the one that the gate would choose.
    pub has_other_base: bool,
    /// The base's commit. It is empty in a repository that has none.
    pub base_commit: String,
    /// Its commits since the base, newest first.
    commits: Vec<LoggedCommit>,
    /// The commits that it pointed to, newest first. Each reset starts a new list.
    earlier_tips: Vec<Vec<String>>,
}

impl Branch {
    pub fn current(project: &Project, base: Option<&str>) -> Result<Self> {
        let git = project.git();
        // Where the gate would have no base, as before the first commit, the work is a change to HEAD.
        let default_base = || git.default_base().unwrap_or_else(|_| "HEAD".to_owned());
        let has_other_base: bool =
            base.is_some_and(|base| local_name(git, base) != local_name(git, &default_base()));
        let base = &base.map_or_else(default_base, str::to_owned);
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
            has_other_base,
            base_case: case_of_branch(&local_name(git, base)),
            commits: git.commits_since(&base_commit, &["HEAD"])?,
            base_commit,
            earlier_tips: vec![Vec::new()],
        };
        branch.read_reflog(git);
        Ok(branch)
    }

    /// Whether an event happened on this very branch.
    pub fn was_checked_out_for(&self, event: &LedgerEvent<'_>) -> bool {
        event.time() >= self.created && self.cases.iter().any(|case| case == event.case())
    }

    pub fn is_the_base(&self) -> bool {
        self.cases.contains(&self.base_case)
    }

    /// The commit of the base from which a commit of the branch starts.
    pub fn start_of(&self, git: &Git, commit: &str) -> Result<String> {
        if commit.is_empty() || self.base_commit.is_empty() {
            return Ok(String::new());
        }
        git.line("merge-base", &[&self.base_commit, commit])
            .map_err(|_| Error::UnknownBase(self.base_commit.clone()))
    }

    /// The policy that the gate will apply. One that cannot be read is the gate's to report.
    pub fn base_policy(&self, project: &Project) -> ProjectPolicy {
        project.policy_in(&self.base_commit).unwrap_or_default()
    }

    /// The subjects of its commits that do more than merge or add evidence, oldest first.
    pub fn subjects(&self) -> Vec<&str> {
        let is_work = |commit: &&LoggedCommit| {
            commit
                .own_changes()
                .iter()
                .any(|file| !is_evidence_file(&file.path))
        };
        let oldest_first = self.commits.iter().rev().filter(is_work);
        oldest_first
            .take(MOST_SUBJECTS)
            .map(|commit| commit.subject.as_str())
            .collect()
    }

    /// Its commits, with those that they replaced in a rebase, an amend or a squash. Commits that a reset
    /// threw away have none of the `contents`, which are paths with object ids.
    pub fn commits_with_earlier_forms(
        &self,
        git: &Git,
        contents: &mut HashSet<(String, String)>,
    ) -> Result<HashSet<String>> {
        let mut ids: HashSet<String> = HashSet::new();
        let mut take = |commits: &[LoggedCommit], contents: &mut HashSet<(String, String)>| {
            for commit in commits {
                ids.insert(commit.id.clone());
                contents.extend(contents_of(commit));
            }
        };
        take(&self.commits, contents);
        for (resets, tips) in self.earlier_tips.iter().take(MOST_RESETS).enumerate() {
            let is_known = |tip: &&String| {
                self.commits.iter().any(|commit| commit.id == **tip) || **tip == self.base_commit
            };
            let tips: Vec<&str> = tips
                .iter()
                .filter(|tip| !is_known(tip))
                .map(String::as_str)
                .collect();
            if tips.is_empty() {
                continue;
            }
            let commits: Vec<LoggedCommit> = git.commits_since(&self.base_commit, &tips)?;
            if resets == 0
                || commits
                    .iter()
                    .flat_map(contents_of)
                    .any(|file| contents.contains(&file))
            {
                take(&commits, contents);
            }
        }
        Ok(ids)
    }

    /// Its commits since the base, newest first.
    pub fn commits(&self) -> &[LoggedCommit] {
        &self.commits
    }

    fn read_reflog(&mut self, git: &Git) {
        let reference: String = match self.name.as_str() {
            "HEAD" => "HEAD".to_owned(),
            name => format!("refs/heads/{name}"),
        };
        let arguments = [
            "--walk-reflogs",
            "--no-show-signature",
            MOST_ENTRIES,
            "--date=unix",
            "--format=%H %gd %gs",
            &reference,
            "--",
        ];
        for entry in git.line("log", &arguments).unwrap_or_default().lines() {
            let Some((commit, seconds, reason)) = read_entry(entry) else {
                continue;
            };
            if let Some(tips) = self.earlier_tips.last_mut() {
                tips.push(commit.to_owned());
            }
            if let Some((old_name, _)) = reason
                .strip_prefix("Branch: renamed refs/heads/")
                .and_then(|names| names.split_once(' '))
            {
                self.cases.push(case_of_branch(old_name));
            }
            if reason.starts_with("reset: ") {
                self.earlier_tips.push(Vec::new());
            }
            // A branch that was fetched again, or checked out from its remote, goes on with its earlier work.
            let starts_anew: bool = [
                "branch: Created from",
                "branch: Reset to",
                "checkout: moving from",
            ]
            .iter()
            .any(|words| reason.starts_with(words));
            if starts_anew && !reason.ends_with(&format!("/{}", self.name)) {
                self.created = seconds.saturating_mul(1000);
                return;
            }
        }
    }
}

pub(super) fn contents_of(commit: &LoggedCommit) -> impl Iterator<Item = (String, String)> {
    let files = commit
        .own_changes()
        .iter()
        .filter(|file| !is_evidence_file(&file.path));
    files.map(|file| (file.path.clone(), file.oid.clone()))
}

/// Reads `ID NAME@{SECONDS} REASON`.
fn read_entry(entry: &str) -> Option<(&str, i64, &str)> {
    let (commit, rest) = entry.split_once(' ')?;
    let (selector, reason) = rest.split_once("} ")?;
    Some((commit, selector.rsplit('{').next()?.parse().ok()?, reason))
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
