//! What the work did with commits, pushes and pull requests, as far as the rules need it.

use crate::findings::Findings;
use crate::location::Mark;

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
    /// `gh pr checks` or `gh run view`.
    LookAtCi,
}

#[derive(Default)]
pub(crate) struct GitHistory {
    /// For each commit of the work: the findings about hooks that it bypassed.
    commits: Vec<Vec<usize>>,
    /// The finding about the git command that is being read.
    bypass_in_progress: Option<usize>,
    /// The findings about commits that were undone, and not yet made again.
    undone: Vec<usize>,
    all_bypasses: Vec<usize>,
    pub ci_is_failing: bool,
}

impl GitHistory {
    pub fn hooks_bypassed(&mut self, finding: Option<usize>) {
        self.bypass_in_progress = finding;
        self.all_bypasses.extend(finding);
    }

    /// Takes in a step of a call that succeeded.
    pub fn step(&mut self, step: &GitStep, mark: &Mark, findings: &mut Findings) {
        let bypass: Option<usize> = self.bypass_in_progress.take();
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
                let still_committed: Vec<usize> = self
                    .commits
                    .iter()
                    .rev()
                    .take(64)
                    .flatten()
                    .copied()
                    .collect();
                for finding in self
                    .undone
                    .drain(..)
                    .filter(|finding| !still_committed.contains(finding))
                {
                    findings.mend(Some(finding), &mark.places);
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

    pub fn call_ended(&mut self) {
        self.bypass_in_progress = None;
    }

    /// Takes in a pass of `pre-commit run --all-files`.
    pub fn hooks_passed_on_all_files(&mut self, mark: &Mark, findings: &mut Findings) {
        for finding in self.all_bypasses.drain(..) {
            findings.mend(Some(finding), &mark.places);
        }
    }
}
