//! Whether evidence accounts for all that changed from a base to HEAD.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::{RecordedChanges, RepositoryFacts};
use crate::encoding::text::{list_some, plural};
use crate::report::{Check, CheckCode};

const CODE: CheckCode = CheckCode::Base;

/// What git says changed from a base to HEAD.
#[derive(Clone, Debug, Default)]
pub struct Changes {
    /// Every path that differs.
    pub paths: BTreeSet<String>,
    /// Those of them that HEAD no longer has.
    pub deleted: BTreeSet<String>,
    /// By path, the full ids of the commits in the range that change it. Merges do not count, as they bring in
    /// the base's own changes.
    pub commits: HashMap<String, Vec<String>>,
}

/// What evidence accounts for of the changes from a base to HEAD. Several pieces can share the load.
#[derive(Clone, Debug, Default)]
pub struct Coverage {
    has_commit_in_range: bool,
    by_path: HashMap<String, Account>,
}

/// What evidence says of one file.
#[derive(Clone, Debug, Default)]
struct Account {
    /// The commits whose changes to it are accounted for.
    commits: HashSet<String>,
    /// How many changes to it were recorded, and left for a person to commit.
    left_over: usize,
}

impl Coverage {
    /// Only work towards a commit in the range counts, and only up to that commit, so good evidence of an older
    /// change adds nothing.
    pub(crate) fn of(changes: &RecordedChanges, repository: &RepositoryFacts) -> Self {
        let mut coverage = Self::default();
        for commit in &changes.commits {
            let Some(facts) = commit
                .facts(repository)
                .filter(|facts| !facts.history_in_range.is_empty())
            else {
                continue;
            };
            coverage.has_commit_in_range = true;
            // A whole list stands for the old names of renamed files too. A merge's list says nothing of the rest.
            let is_whole = commit.files.is_some()
                && !commit.files_are_cut_short
                && !facts.listed_paths.is_empty();
            let named = commit
                .files
                .iter()
                .flatten()
                .chain(&commit.changed_before)
                .chain(&commit.left_over);
            for path in named
                .chain(facts.paths.iter().filter(|_| is_whole))
                .collect::<HashSet<_>>()
            {
                coverage
                    .account(path)
                    .commits
                    .extend(facts.history_in_range.iter().cloned());
            }
            commit
                .left_over
                .iter()
                .for_each(|path| coverage.account(path).left_over += 1);
        }
        coverage
    }

    /// Adds what another piece of evidence accounts for.
    pub fn merge(&mut self, other: Self) {
        self.has_commit_in_range |= other.has_commit_in_range;
        for (path, Account { commits, left_over }) in other.by_path {
            let account = self.account(&path);
            account.commits.extend(commits);
            // The two may be exports of the same turns.
            account.left_over = account.left_over.max(left_over);
        }
    }

    /// Judges it against what changed from the base to HEAD.
    pub fn check(&self, changes: &Changes) -> Check {
        // A packet that is committed to the branch cannot list itself.
        let is_committed_packet = |path: &str| {
            path.starts_with(".testigo/proofs/")
                && path.ends_with(".proofpack.json")
                && !changes.deleted.contains(path)
        };
        let is_accounted_for = |path: &str| {
            self.by_path.get(path).is_some_and(|account| {
                let commits = changes.commits.get(path).into_iter().flatten();
                commits
                    .filter(|commit| !account.commits.contains(*commit))
                    .count()
                    <= account.left_over
            })
        };
        let missing = list_some(
            changes
                .paths
                .iter()
                .filter(|path| !is_accounted_for(path) && !is_committed_packet(path)),
        );
        if !self.has_commit_in_range {
            Check::fail(
                CODE,
                "The evidence records no commit between the base and HEAD.",
            )
        } else if missing.is_empty() {
            let count = plural(changes.paths.len(), "changed file");
            Check::pass(
                CODE,
                format!("The evidence accounts for the {count} since the base."),
            )
        } else {
            Check::fail(
                CODE,
                format!("No evidence accounts for a change to {missing}."),
            )
        }
    }

    fn account(&mut self, path: &str) -> &mut Account {
        self.by_path.entry(path.to_owned()).or_default()
    }
}
