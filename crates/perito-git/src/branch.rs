//! The commit at the tip of the current branch, and the files that the branch changes.

use std::path::Path;

use crate::error::Error;
use crate::process::Git;

/// What the current branch changes.
pub struct BranchChange {
    /// The commit at its tip.
    pub head: String,
    /// A renamed file is listed under both its names.
    pub paths: Vec<String>,
    /// Whether the work tree differs from the tip.
    pub has_uncommitted_work: bool,
}

impl BranchChange {
    /// Compares HEAD with the commit at which it left `base`, or else the default base.
    pub fn read(base: Option<&str>) -> Result<Self, Error> {
        // In a subfolder, git would list only that folder's files.
        let root = Git::new(Path::new(".")).run("rev-parse", &["--show-toplevel"])?;
        let git = Git::new(Path::new(root.trim_end_matches(['\r', '\n'])));
        if git.look_up("symbolic-ref", &["--quiet", "HEAD"])?.is_none() {
            return Err(Error::Detached);
        }
        let head = git.commit("HEAD")?.ok_or(Error::NoCommit)?;
        let base = match base {
            Some(base) => base.to_owned(),
            None => git.default_base()?,
        };
        let base = git.base_commit(&base)?.ok_or(Error::UnknownBase)?;
        let fork = git.fork_point(&base, &head)?;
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
            return Err(Error::PathNotText);
        }
        Ok(Self {
            head,
            paths: paths.split_terminator('\0').map(str::to_owned).collect(),
            has_uncommitted_work: !git.run("status", &["--porcelain"])?.is_empty(),
        })
    }
}
