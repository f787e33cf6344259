//! Lists commits with their parents, authors and changes, in two processes however many there are.

use perito_core::Timestamp;
use perito_core::repository::{LoggedCommit, RepositoryError};

use crate::process::Git;

impl Git {
    /// The commits that some tips have and the base has not, each before its parents. An empty base has
    /// none. Their changes are left empty.
    pub(crate) fn list_commits(
        &self,
        base: &str,
        tips: &[&str],
    ) -> Result<Vec<LoggedCommit>, RepositoryError> {
        let not_base: String = format!("^{base}");
        let mut arguments: Vec<&str> = vec![
            "--ignore-missing",
            "--topo-order",
            "--parents",
            "--encoding=UTF-8",
            "--format=%ct%x00%at%x00%ae%x00%s",
        ];
        arguments.extend(tips);
        if !base.is_empty() {
            arguments.push(&not_base);
        }
        arguments.push("--");
        let listing: String = self.run("rev-list", &arguments)?;
        let lines: Vec<&str> = listing.split_terminator('\n').collect();
        let commits: Option<Vec<LoggedCommit>> = lines.chunks(2).map(read_commit).collect();
        commits.ok_or_else(|| RepositoryError::Failed {
            command: "rev-list",
            reason: "its answer cannot be read".to_owned(),
        })
    }

    /// Fills in what each commit changes from its first parent.
    pub(crate) fn add_changes(&self, commits: &mut [LoggedCommit]) -> Result<(), RepositoryError> {
        if commits.is_empty() {
            return Ok(());
        }
        let pairs: Vec<(&str, Option<&str>)> = commits
            .iter()
            .map(|commit| {
                (
                    commit.id.as_str(),
                    commit.parents.first().map(String::as_str),
                )
            })
            .collect();
        let all_changes = self.changes_of_each(&pairs)?;
        for (commit, changes) in commits.iter_mut().zip(all_changes) {
            commit.changes = changes;
        }
        Ok(())
    }

    /// The commits that some tips have and the base has not, each before its parents. An empty base has none.
    pub fn commits_since(
        &self,
        base: &str,
        tips: &[&str],
    ) -> Result<Vec<LoggedCommit>, RepositoryError> {
        let mut commits: Vec<LoggedCommit> = self.list_commits(base, tips)?;
        self.add_changes(&mut commits)?;
        Ok(commits)
    }
}

/// Git puts a line `commit ID PARENT…` before each line in the format that was asked for.
fn read_commit(lines: &[&str]) -> Option<LoggedCommit> {
    let mut ids = lines
        .first()?
        .strip_prefix("commit ")?
        .split_whitespace()
        .map(str::to_owned);
    let mut fields = lines.get(1)?.splitn(4, '\0');
    Some(LoggedCommit {
        id: ids.next()?,
        parents: ids.collect(),
        time: read_time(fields.next()?).unwrap_or_default(),
        author_time: read_time(fields.next()?).unwrap_or_default(),
        author: fields.next()?.to_owned(),
        subject: fields.next()?.to_owned(),
        changes: Vec::new(),
    })
}

fn read_time(seconds: &str) -> Option<Timestamp> {
    Timestamp::from_second(seconds.parse().ok()?).ok()
}
