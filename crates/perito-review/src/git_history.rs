//! What the work did with commits, pushes and pull requests, as far as the rules need it.

use std::collections::{HashMap, VecDeque};

use crate::finding::Citation;
use crate::findings::Findings;
use crate::location::Mark;

/// Each commit is compared with this many that bypassed the hooks, which keeps the work linear.
const MOST_RECORDED: usize = 256;

/// A step in git or on a forge.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum GitStep {
    /// `git add`.
    Stage,
    Commit {
        amends: bool,
    },
    /// `git reset HEAD~2` undoes two commits.
    Undo(usize),
    /// `git restore` or `git checkout --` of this file or folder.
    Restore(String),
    Stash,
    Unstash,
    Push,
    /// `gh pr create`.
    OpenPullRequest,
    /// `gh pr merge`.
    MergePullRequest,
    /// `gh pr checks` or `gh run view`.
    LookAtCi,
}

/// A commit that a call made.
struct MadeCommit {
    /// The finding about it, if it bypassed the hooks.
    bypass: Option<usize>,
    amends: bool,
    places: Vec<Citation>,
}

/// Finds the commits that bypassed the hooks, and were then undone and made again with them.
///
/// Perito's recorder says which commits each new one takes the place of. Without it they are counted, as
/// in `git reset HEAD~2`, which goes wrong where a person made one of them.
#[derive(Default)]
pub(crate) struct GitHistory {
    /// For each commit of the work: the findings about hooks that it bypassed.
    commits: Vec<Vec<usize>>,
    /// The finding about the git command that is being read.
    bypass_in_progress: Option<usize>,
    /// The findings about commits that were undone, and not yet made again.
    undone: Vec<usize>,
    all_bypasses: Vec<usize>,
    /// The commits of the last call that the recorder has not described yet.
    last_commits: VecDeque<MadeCommit>,
    /// What that call mended, going by the count.
    mended_by_count: Vec<(usize, Vec<Citation>)>,
    /// By the origin of each recorded commit that is still there: its findings.
    recorded: HashMap<String, Vec<usize>>,
    /// The same for those that were undone. A cherry-pick brings one back, and runs no hook.
    replaced: HashMap<String, Vec<usize>>,
    pub ci_is_failing: bool,
}

impl GitHistory {
    pub fn hooks_bypassed(&mut self, finding: Option<usize>) {
        self.bypass_in_progress = finding;
        self.all_bypasses.extend(finding);
    }

    /// Takes in a step of a call that succeeded.
    pub fn step(&mut self, step: &GitStep, mark: &Mark) {
        let bypass: Option<usize> = self.bypass_in_progress.take();
        if let GitStep::Commit { amends } = step {
            self.last_commits.push_back(MadeCommit {
                bypass,
                amends: *amends,
                places: mark.places.clone(),
            });
        }
        match step {
            // An amend's hooks see only what was added since, so it mends nothing.
            GitStep::Commit { amends: true } => match self.commits.last_mut() {
                Some(commit) => commit.extend(bypass),
                None => self.commits.push(Vec::from_iter(bypass)),
            },
            GitStep::Commit { amends: false } if bypass.is_some() => {
                let mut commit: Vec<usize> = std::mem::take(&mut self.undone);
                commit.extend(bypass);
                self.commits.push(commit);
            }
            GitStep::Commit { amends: false } => {
                let recent = self.commits.iter().rev().take(64);
                let still_committed: Vec<usize> = recent.flatten().copied().collect();
                for finding in self.undone.drain(..) {
                    if !still_committed.contains(&finding) {
                        self.mended_by_count.push((finding, mark.places.clone()));
                    }
                }
                self.commits.push(Vec::new());
            }
            GitStep::Undo(count) => {
                let kept: usize = self.commits.len().saturating_sub(*count);
                self.undone.extend(self.commits.drain(kept..).flatten());
            }
            _ => {}
        }
    }

    /// Takes in the recorder's word on a commit. `replaced` has the origins of those that were undone for it.
    pub fn recorded_commit(&mut self, origin: &str, replaced: &[String], findings: &mut Findings) {
        let mut carried: Vec<usize> = Vec::new();
        for origin in replaced {
            if let Some(bypasses) = self.recorded.remove(origin) {
                carried.extend(&bypasses);
                self.replaced.insert(origin.clone(), bypasses);
            }
        }
        if self.last_commits.is_empty() {
            for finding in self.replaced.remove(origin).unwrap_or_default() {
                findings.reopen(finding);
                carried.push(finding);
            }
        }
        let is_recorded =
            |finding: &usize| self.recorded.values().flatten().any(|it| it == finding);
        self.mended_by_count
            .retain(|(finding, _)| !is_recorded(finding) && !carried.contains(finding));
        match self.last_commits.pop_front() {
            Some(MadeCommit {
                bypass: None,
                amends: false,
                places,
            }) => {
                for finding in carried.drain(..).filter(|finding| !is_recorded(finding)) {
                    findings.mend(Some(finding), &places);
                }
            }
            commit => carried.extend(commit.and_then(|commit| commit.bypass)),
        }
        if !carried.is_empty() && self.recorded.len() < MOST_RECORDED {
            carried.sort_unstable();
            carried.dedup();
            self.recorded
                .entry(origin.to_owned())
                .or_default()
                .extend(carried);
        }
    }

    /// The recorder describes a call's commits before the next call, so what it has not corrected now holds.
    pub fn settle(&mut self, findings: &mut Findings) {
        self.last_commits.clear();
        for (finding, places) in self.mended_by_count.drain(..) {
            findings.mend(Some(finding), &places);
        }
    }

    pub fn call_ended(&mut self) {
        self.bypass_in_progress = None;
    }

    /// Takes in a pass of `pre-commit run --all-files`.
    pub fn hooks_passed_on_all_files(&mut self, mark: &Mark, findings: &mut Findings) {
        self.replaced.clear();
        for finding in self.all_bypasses.drain(..) {
            findings.mend(Some(finding), &mark.places);
        }
    }
}
