//! Makes the one commit that Perito ever makes.

use std::path::Path;
use std::process::Command;

use crate::error::Error;
use crate::process::Git;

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
