//! Lists commits with what each changes, and makes the one commit that Perito ever makes.

use std::path::Path;
use std::process::Command;

use perito_core::repository::RepositoryError;
use perito_core::work_tree::FileChange;

use crate::diffs::Diffs;
use crate::error::Error;
use crate::process::Git;

/// One commit.
pub struct ListedCommit {
    /// Its whole id.
    pub id: String,
    /// The first line of its message.
    pub subject: String,
    /// A merge has none.
    pub changes: Vec<FileChange>,
}

impl Git {
    /// The commits that some tips have and the base has not, newest first. An empty base has none.
    pub fn commits_since(
        &self,
        base: &str,
        tips: &[&str],
    ) -> Result<Vec<ListedCommit>, RepositoryError> {
        let not_base: String = format!("^{base}");
        let mut arguments: Vec<&str> = vec!["--ignore-missing", "--format=%H %s"];
        arguments.extend(tips);
        if !base.is_empty() {
            arguments.push(&not_base);
        }
        arguments.push("--");
        let diffs = Diffs::new(self);
        let mut commits: Vec<ListedCommit> = Vec::new();
        // Git puts a line `commit ID` before each.
        for line in self.run("rev-list", &arguments)?.lines().skip(1).step_by(2) {
            let (id, subject) = line.split_once(' ').unwrap_or((line, ""));
            commits.push(ListedCommit {
                id: id.to_owned(),
                subject: subject.to_owned(),
                changes: diffs
                    .between(None, id)?
                    .into_iter()
                    .map(|change| change.file)
                    .collect(),
            });
        }
        Ok(commits)
    }
}

/// Commits one file, even if git ignores it, and leaves whatever else is staged as it is. It is the
/// user's own commit, so their settings and hooks apply.
pub fn commit_one_file(work_tree: &Path, path: &str, message: &str) -> Result<(), Error> {
    let run = |arguments: &[&str]| -> Result<(), Error> {
        let mut git = Command::new("git");
        git.arg("-C").arg(work_tree).args(arguments);
        match git.status() {
            Ok(status) if status.success() => Ok(()),
            _ => Err(Error::NotCommitted),
        }
    };
    let only_it: String = format!(":(literal){path}");
    let git = Git::new(work_tree);
    let before: Option<String> = git.commit("HEAD")?;
    run(&["add", "--force", "--", &only_it])?;
    run(&[
        "commit",
        "--quiet",
        "--only",
        "--message",
        message,
        "--",
        &only_it,
    ])?;
    let made: String = git.commit("HEAD")?.unwrap_or_default();
    if git
        .changes_of_commit(&made)?
        .iter()
        .all(|change| change.path == path)
    {
        return Ok(());
    }
    if let Some(before) = before {
        run(&["reset", "--quiet", "--soft", &before])?;
    }
    Err(Error::HookAddedFiles)
}
