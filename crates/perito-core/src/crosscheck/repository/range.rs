//! The commits from a base to HEAD, and which of them are ancestors of which.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use jiff::Timestamp;

use crate::crosscheck::work_tree::{ChangeSet, FileChange};

/// One commit that HEAD has and the base does not.
#[derive(Clone, Debug)]
pub struct RangeCommit {
    /// Its whole id.
    pub id: String,
    /// The ids of its parents, whether or not they are in the range.
    pub parents: Vec<String>,
    /// Its author's e-mail address.
    pub author: String,
    /// The paths that it changes. This is empty for a merge, which brings in other commits' changes.
    pub paths: Arc<BTreeSet<String>>,
}

/// One commit, as git's log has it.
#[derive(Clone, Debug)]
pub struct LoggedCommit {
    /// Its whole id.
    pub id: String,
    /// The ids of its parents.
    pub parents: Vec<String>,
    /// When it was committed, by its committer's word.
    pub time: Timestamp,
    /// When it was first written, by its author's word. A rebase and a cherry-pick keep this.
    pub author_time: Timestamp,
    /// Its author's e-mail address.
    pub author: String,
    /// The first line of its message.
    pub subject: String,
    /// What it changes from its first parent.
    pub changes: Vec<FileChange>,
}

impl LoggedCommit {
    /// Whether it has more than one parent.
    pub fn is_merge(&self) -> bool {
        self.parents.len() > 1
    }

    /// Its changes, unless it is a merge, which brings in other commits' changes.
    pub fn own_changes(&self) -> &[FileChange] {
        if self.is_merge() { &[] } else { &self.changes }
    }
}

/// The first of the commits, its first parent, and so on. `commits` must have each before its parents.
pub fn first_parent_line(commits: &[LoggedCommit]) -> Vec<&LoggedCommit> {
    let mut line: Vec<&LoggedCommit> = Vec::new();
    for commit in commits {
        if line
            .last()
            .is_none_or(|child| child.parents.first() == Some(&commit.id))
        {
            line.push(commit);
        }
    }
    line
}

impl From<&LoggedCommit> for RangeCommit {
    fn from(commit: &LoggedCommit) -> Self {
        let paths = commit
            .own_changes()
            .iter()
            .map(|change| change.path.clone());
        Self {
            id: commit.id.clone(),
            parents: commit.parents.clone(),
            author: commit.author.clone(),
            paths: Arc::new(paths.collect()),
        }
    }
}

/// What git says changed from a base to HEAD.
///
/// Inside the crate a commit is known by its position: HEAD is 0, and a commit's parents have higher
/// positions than it has.
#[derive(Clone, Debug)]
pub struct Range {
    merge_base: String,
    changes: BTreeMap<String, FileChange>,
    commits: Vec<RangeCommit>,
    positions: HashMap<String, usize>,
    /// For each commit, those of its parents that are in the range.
    parents: Vec<Vec<usize>>,
    /// For each commit, the position at which its run starts. A run is a stretch of positions in which
    /// each commit is a parent of the one before. A history without merges is a single run.
    run_starts: Vec<usize>,
    /// For each path, the commits that change it.
    commits_by_path: HashMap<String, Vec<usize>>,
}

/// A question for [`Range::count_unreached`].
pub(super) struct ReachQuery<'a> {
    /// The commits to start from.
    pub tips: &'a [usize],
    /// The commits to look for among the tips and their ancestors.
    pub targets: &'a [usize],
}

impl Range {
    /// `commits` must have every commit before its parents, as `git rev-list --topo-order` gives them.
    /// `change` is from the commit where HEAD parted from the base, to HEAD.
    pub fn new(commits: &[RangeCommit], change: ChangeSet) -> Self {
        let ids = commits.iter().map(|commit| commit.id.clone());
        let by_path = change
            .changes
            .into_iter()
            .map(|file| (file.path.clone(), file));
        let mut range = Self {
            merge_base: change.base,
            changes: by_path.collect(),
            commits: commits.to_vec(),
            positions: ids.zip(0..).collect(),
            parents: Vec::new(),
            run_starts: Vec::new(),
            commits_by_path: HashMap::new(),
        };
        let mut run_start = 0;
        for (position, commit) in commits.iter().enumerate() {
            let continues_run = range
                .parents
                .last()
                .is_some_and(|parents| parents.contains(&position));
            if !continues_run {
                run_start = position;
            }
            range.run_starts.push(run_start);
            let parents = commit.parents.iter().filter_map(|id| range.position(id));
            range.parents.push(parents.collect());
            for path in commit.paths.iter() {
                range
                    .commits_by_path
                    .entry(path.clone())
                    .or_default()
                    .push(position);
            }
        }
        range
    }

    pub(crate) fn position(&self, id: &str) -> Option<usize> {
        self.positions.get(id).copied()
    }

    /// The commit where HEAD parted from the base.
    pub fn merge_base(&self) -> &str {
        &self.merge_base
    }

    /// Every path that differs from the merge base, in order.
    pub fn changes(&self) -> impl ExactSizeIterator<Item = &FileChange> {
        self.changes.values()
    }

    /// The change to one path.
    pub fn change(&self, path: &str) -> Option<&FileChange> {
        self.changes.get(path)
    }

    /// Its commits, each before its parents.
    pub fn commits(&self) -> &[RangeCommit] {
        &self.commits
    }

    pub(super) fn merges(&self) -> impl Iterator<Item = &RangeCommit> {
        self.commits
            .iter()
            .filter(|commit| commit.parents.len() > 1)
    }

    /// Those of the other paths that were last changed in an ancestor of the last commit to change `path`.
    #[cfg(feature = "gate")]
    pub(crate) fn changed_before<'a>(
        &self,
        path: &str,
        others: impl Iterator<Item = &'a str>,
    ) -> Vec<&'a str> {
        let last_change = |path: &str| self.commits_changing(path).first().copied();
        let parents: Option<&Vec<usize>> =
            last_change(path).and_then(|commit| self.parents.get(commit));
        let reached: Vec<u128> = self.reached_from(parents.map(Vec::as_slice).into_iter());
        others
            .filter(|other| last_change(other).and_then(|commit| reached.get(commit)) == Some(&1))
            .collect()
    }

    pub(super) fn commits_changing(&self, path: &str) -> &[usize] {
        self.commits_by_path.get(path).map_or(&[], Vec::as_slice)
    }

    /// For each query, counts the targets that are neither one of its tips nor an ancestor of one.
    ///
    /// Keeping every commit's set of ancestors would take memory quadratic in the number of commits.
    /// Instead most targets are found in the same run as a tip, and the queries that are left share
    /// one pass over the range for each 128 of them.
    pub(super) fn count_unreached(&self, queries: &[ReachQuery<'_>]) -> Vec<usize> {
        let mut counts = vec![0; queries.len()];
        let mut open: Vec<_> = queries
            .iter()
            .zip(&mut counts)
            .filter(|(query, _)| !self.is_reached_within_runs(query))
            .collect();
        for batch in open.chunks_mut(u128::BITS as usize) {
            let reached = self.reached_from(batch.iter().map(|(query, _)| query.tips));
            for (bit, (query, count)) in batch.iter_mut().enumerate() {
                let is_reached = |target: usize| {
                    reached
                        .get(target)
                        .is_some_and(|bits| bits & (1 << bit) != 0)
                };
                **count = query
                    .targets
                    .iter()
                    .filter(|target| !is_reached(**target))
                    .count();
            }
        }
        counts
    }

    /// Whether each target has a tip at or above it in its own run.
    fn is_reached_within_runs(&self, query: &ReachQuery<'_>) -> bool {
        let tips: BTreeSet<usize> = query.tips.iter().copied().collect();
        query.targets.iter().all(|&target| {
            let run_start = self.run_starts.get(target).copied().unwrap_or(target);
            tips.range(run_start..=target).next().is_some()
        })
    }

    /// For each commit, a bit for each of up to 128 sets of tips, set if that set reaches the commit.
    fn reached_from<'a>(&self, sets_of_tips: impl Iterator<Item = &'a [usize]>) -> Vec<u128> {
        let mut reached = vec![0; self.parents.len()];
        for (bit, tips) in sets_of_tips.enumerate() {
            for &tip in tips {
                if let Some(bits) = reached.get_mut(tip) {
                    *bits |= 1 << bit;
                }
            }
        }
        // Children come first, so a commit's bits are final by the time that it passes them on.
        for (position, parents) in self.parents.iter().enumerate() {
            let own = reached.get(position).copied().unwrap_or(0);
            for &parent in parents {
                if let Some(bits) = reached.get_mut(parent) {
                    *bits |= own;
                }
            }
        }
        reached
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counting_agrees_with_walking_the_history() {
        const COMMITS: usize = 40;
        for seed in 0..30 {
            let mut random = fastrand::Rng::with_seed(seed);
            // A position past the end stands for a commit of the base.
            let parents: Vec<Vec<usize>> = (0..COMMITS)
                .map(|own| {
                    (0..random.usize(1..=2))
                        .map(|_| own + random.usize(1..5))
                        .collect()
                })
                .collect();
            let commits: Vec<_> = (0..COMMITS)
                .map(|own| RangeCommit {
                    id: own.to_string(),
                    parents: parents[own].iter().map(usize::to_string).collect(),
                    author: String::new(),
                    paths: Arc::default(),
                })
                .collect();
            let range = Range::new(&commits, ChangeSet::default());

            let mut some_commits = || -> Vec<usize> {
                (0..random.usize(..4))
                    .map(|_| random.usize(..COMMITS))
                    .collect()
            };
            let pairs: Vec<_> = (0..400).map(|_| (some_commits(), some_commits())).collect();
            let queries: Vec<_> = pairs
                .iter()
                .map(|(tips, targets)| ReachQuery { tips, targets })
                .collect();
            for (query, count) in queries.iter().zip(range.count_unreached(&queries)) {
                let mut reached = BTreeSet::new();
                let mut to_visit = query.tips.to_vec();
                while let Some(commit) = to_visit.pop() {
                    if commit < COMMITS && reached.insert(commit) {
                        to_visit.extend(&parents[commit]);
                    }
                }
                let unreached = query
                    .targets
                    .iter()
                    .filter(|target| !reached.contains(target));
                assert_eq!(
                    count,
                    unreached.count(),
                    "seed {seed}: {:?} to {:?}",
                    query.tips,
                    query.targets
                );
            }
        }
    }
}
