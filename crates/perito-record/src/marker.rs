//! The empty file that gives every work tree the folder without which Codex runs no hooks there.

use std::fs;
use std::path::Path;

use perito_session::Agent;
use perito_session::agents::MainCheckout;

use crate::error::{AtPath, Result};
use crate::project::Project;
use crate::text_file::TextFile;

/// Makes the folder in each work tree that is there now, and stages a file in it for those to come.
/// Returns that file's path if it is new.
pub(crate) fn add(project: &Project, agent: Agent) -> Result<Option<String>> {
    let MainCheckout::OnlyWith(folder) = agent.definition().hooks.main_checkout else {
        return Ok(None);
    };
    let git = project.git();
    let work_trees: String = git.run("worktree", &["list", "--porcelain"])?;
    for root in work_trees
        .lines()
        .filter_map(|line| line.strip_prefix("worktree "))
    {
        if Path::new(root).join(".git").is_file() {
            // `status` says so if the folder is still missing.
            let _ = fs::create_dir(Path::new(root).join(folder));
        }
    }
    let path = format!("{folder}/.gitkeep");
    let file = TextFile::in_project(project, &path)?;
    if file.exists() || git.tracks(folder)? || git.ignores(&path) {
        return Ok(None);
    }
    file.write("")?;
    // An untracked file would be part of what is tested, and be missing from the commit.
    if git.run("add", &["--", &path]).is_err() {
        fs::remove_file(&file.path).at(&file.path)?;
        return Ok(None);
    }
    Ok(Some(path))
}

/// Takes the file away again, unless it has been committed.
pub(crate) fn remove(project: &Project, agent: Agent) -> Result<()> {
    let MainCheckout::OnlyWith(folder) = agent.definition().hooks.main_checkout else {
        return Ok(());
    };
    let (git, path) = (project.git(), format!("{folder}/.gitkeep"));
    let is_empty: bool = project
        .root()
        .join(&path)
        .metadata()
        .is_ok_and(|it| it.len() == 0);
    if is_empty
        && git.tracks(&path)?
        && git
            .run("cat-file", &["-e", &format!("HEAD:{path}")])
            .is_err()
    {
        git.run("rm", &["--quiet", "--force", "--", &path])?;
    }
    Ok(())
}
