//! The commit at the tip of the current branch, and the files that the branch changes.

use std::path::Path;

use anyhow::{Context, Result, bail};

use super::base::default_base;
use super::process::Git;

pub struct BranchChange {
    pub head: String,
    /// A renamed file is listed under both its names.
    pub paths: Vec<String>,
    pub has_uncommitted_work: bool,
}

impl BranchChange {
    /// Compares HEAD with the commit at which it left `base`, or else the default base.
    pub fn read(base: Option<&str>) -> Result<Self> {
        // In a subfolder, git would list only that folder's files.
        let root = Git::new(Path::new(".")).run("rev-parse", &["--show-toplevel"])?;
        let git = Git::new(Path::new(root.trim_end_matches(['\r', '\n'])));
        let commit = |revision: &str| {
            let revision = format!("{revision}^{{commit}}");
            git.look_up(
                "rev-parse",
                &["--verify", "--quiet", "--end-of-options", &revision],
            )
        };
        if git.look_up("symbolic-ref", &["--quiet", "HEAD"])?.is_none() {
            bail!(
                "HEAD is detached, so it may not be the pull request's head. Check out the branch."
            );
        }
        let head = commit("HEAD")?.context("The branch has no commit yet.")?;
        let base = match base {
            Some(base) => base.to_owned(),
            None => default_base(&git)?,
        };
        let base_id = commit(&base)?.with_context(|| {
            format!("There is no commit {base}. Name the pull request's base with --base.")
        })?;
        let fork = git.look_up("merge-base", &[&base_id, &head])?.with_context(|| {
            format!("HEAD shares no history with {base}. If the clone is shallow, run `git fetch --unshallow`.")
        })?;
        let arguments = [
            "-r",
            "-z",
            "--name-only",
            "--no-renames",
            "--ignore-submodules=none",
            &fork,
            &head,
            "--",
        ];
        let paths = git.run("diff-tree", &arguments)?;
        if paths.contains(char::REPLACEMENT_CHARACTER) {
            bail!("The name of a changed file is not UTF-8, so a block cannot hold it.");
        }
        Ok(Self {
            head,
            paths: paths.split_terminator('\0').map(str::to_owned).collect(),
            has_uncommitted_work: !git.run("status", &["--porcelain"])?.is_empty(),
        })
    }
}
