//! The first-parent line of a history, with the files and the commits that each of its commits had.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use super::host::{Repository, RepositoryError, TreeFile};
use super::range::{LoggedCommit, Range, RangeCommit, first_parent_line};
use super::view::{OtherFiles, View};
use crate::crosscheck::work_tree::ChangeSet;

/// A commit is known by its position on the line. The oldest is 0.
pub(crate) struct Line<'a> {
    repository: &'a dyn Repository,
    pub commits: Vec<&'a LoggedCommit>,
    /// For each, itself and the commits that it merged, each before its parents.
    brought_in: Vec<Vec<&'a LoggedCommit>>,
    /// For each path that the line changes: the positions that do, with the file that each leaves.
    files: HashMap<&'a str, Vec<(usize, Option<TreeFile>)>>,
}

/// The files just before a commit of the line.
struct Before<'a> {
    line: &'a Line<'a>,
    position: usize,
}

impl<'a> Line<'a> {
    /// `all` has each commit before its parents. The repository's merge base is where the line starts.
    pub fn new(repository: &'a dyn Repository, all: &'a [LoggedCommit]) -> Self {
        let mut commits: Vec<&LoggedCommit> = first_parent_line(all);
        commits.reverse();
        let mut files: HashMap<&str, Vec<(usize, Option<TreeFile>)>> = HashMap::new();
        // By a commit's id: the oldest position that has it.
        let mut owners: HashMap<&str, usize> = HashMap::new();
        for (position, commit) in commits.iter().enumerate() {
            owners.insert(&commit.id, position);
            for change in &commit.changes {
                files
                    .entry(&change.path)
                    .or_default()
                    .push((position, TreeFile::after(change)));
            }
        }
        let mut brought_in: Vec<Vec<&LoggedCommit>> = vec![Vec::new(); commits.len()];
        for commit in all {
            let owner: usize = owners.get(commit.id.as_str()).copied().unwrap_or_default();
            if let Some(own) = brought_in.get_mut(owner) {
                own.push(commit);
            }
            for parent in &commit.parents {
                let oldest: &mut usize = owners.entry(parent).or_insert(owner);
                *oldest = owner.min(*oldest);
            }
        }
        Self {
            repository,
            commits,
            brought_in,
            files,
        }
    }

    pub fn file_before(
        &self,
        position: usize,
        path: &str,
    ) -> Result<Option<TreeFile>, RepositoryError> {
        match (Before {
            line: self,
            position,
        })
        .get(path)
        {
            Some(file) => Ok(file),
            None => self.repository.file_in_merge_base(path),
        }
    }

    /// The id of the commit before a position. It is empty before a repository's first commit.
    pub fn parent_of(&self, position: usize) -> &'a str {
        let parent: Option<&String> = self
            .commits
            .get(position)
            .and_then(|commit| commit.parents.first());
        parent.map_or("", String::as_str)
    }

    /// Shows `look` the repository as a gate saw it, with these commits as the branch.
    pub fn look_at<T>(
        &self,
        positions: RangeInclusive<usize>,
        look: impl FnOnce(&dyn Repository, &Range) -> Result<T, RepositoryError>,
    ) -> Result<T, RepositoryError> {
        let position: usize = *positions.start();
        let base: &str = self.parent_of(position);
        let changes = match self.commits.get(positions.clone()).unwrap_or_default() {
            [] => Vec::new(),
            [only] => only.changes.clone(),
            [.., last] => self.repository.changes_between(base, &last.id)?,
        };
        let brought_in = self
            .brought_in
            .get(positions)
            .unwrap_or_default()
            .iter()
            .rev()
            .flatten();
        let commits: Vec<RangeCommit> = brought_in
            .map(|commit| RangeCommit::from(*commit))
            .collect();
        let range = Range::new(
            &commits,
            ChangeSet {
                base: base.to_owned(),
                changes,
            },
        );
        let view = View {
            host: self.repository,
            range: &range,
            base: &Before {
                line: self,
                position,
            },
            blobs: &HashMap::new(),
        };
        look(&view, &range)
    }
}

impl OtherFiles for Before<'_> {
    fn get(&self, path: &str) -> Option<Option<TreeFile>> {
        let versions: &[(usize, Option<TreeFile>)] = self.line.files.get(path)?;
        let count: usize = versions.partition_point(|(position, _)| *position < self.position);
        Some(versions.get(count.checked_sub(1)?)?.1.clone())
    }

    fn paths(&self) -> Box<dyn Iterator<Item = &str> + '_> {
        Box::new(self.line.files.keys().copied())
    }
}
