//! Asks git about a work tree. No command here changes the index, a ref or a working file.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use perito_core::repository::path_from_bytes;
use perito_core::work_tree::{DELETED_MODE, FileChange};

use crate::error::{Error, Result};

#[derive(Clone, Copy)]
pub(crate) struct Git<'a> {
    root: &'a Path,
    /// An index to use in place of the work tree's own.
    index: Option<&'a Path>,
}

impl<'a> Git<'a> {
    pub fn new(root: &'a Path) -> Self {
        Self { root, index: None }
    }

    pub fn with_index(self, index: &'a Path) -> Self {
        Self {
            index: Some(index),
            ..self
        }
    }

    /// The output of a command that prints one line.
    pub fn line(self, arguments: &[&str]) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.output(arguments, b"")?)
            .trim()
            .to_owned())
    }

    pub fn output(self, arguments: &[&str], input: &[u8]) -> Result<Vec<u8>> {
        let failed = |reason: String| Error::Git {
            command: arguments.first().copied().unwrap_or_default().to_owned(),
            reason,
        };
        let mut child = self
            .command(arguments)
            .spawn()
            .map_err(|error| failed(error.to_string()))?;
        let stdin = child.stdin.take();
        // The input is written while the output is read, since either pipe could fill up.
        let output = std::thread::scope(|scope| {
            if let (Some(mut stdin), false) = (stdin, input.is_empty()) {
                scope.spawn(move || stdin.write_all(input));
            }
            child.wait_with_output()
        });
        let output = output.map_err(|error| failed(error.to_string()))?;
        if !output.status.success() {
            return Err(failed(
                String::from_utf8_lossy(&output.stderr).trim().to_owned(),
            ));
        }
        Ok(output.stdout)
    }

    /// The commit that a revision names, if it names one.
    pub fn commit(self, revision: &str) -> Option<String> {
        self.line(&[
            "rev-parse",
            "--quiet",
            "--verify",
            "--end-of-options",
            &format!("{revision}^{{commit}}"),
        ])
        .ok()
    }

    /// The changes from one commit to another. An empty `from` stands for no commit at all.
    pub fn changes(self, from: &str, to: &str) -> Result<Vec<FileChange>> {
        if from == to {
            return Ok(Vec::new());
        }
        let empty_tree = || self.line(&["hash-object", "-t", "tree", "--stdin"]);
        let from = if from.is_empty() {
            empty_tree()?
        } else {
            from.to_owned()
        };
        let to = if to.is_empty() {
            empty_tree()?
        } else {
            to.to_owned()
        };
        self.raw_diff(&[&from, &to])
    }

    /// The changes that a commit makes. A merge has none.
    pub fn changes_of_commit(self, commit: &str) -> Result<Vec<FileChange>> {
        self.raw_diff(&["--root", "--no-commit-id", commit])
    }

    /// Whether git ignores this path, or cannot tell.
    pub fn ignores(self, path: &str) -> bool {
        let mut command = self.command(&["check-ignore", "--quiet", "--", path]);
        command
            .stdin(Stdio::null())
            .output()
            .map_or(true, |output| output.status.code() != Some(1))
    }

    fn raw_diff(self, arguments: &[&str]) -> Result<Vec<FileChange>> {
        let options = [
            "diff-tree",
            "-r",
            "-z",
            "--raw",
            "--no-renames",
            "--no-abbrev",
            "--ignore-submodules=none",
        ];
        let output = self.output(&[&options, arguments].concat(), b"")?;
        let mut fields = fields(&output);
        let mut changes = Vec::new();
        while let (Some(header), Some(path)) = (fields.next(), fields.next()) {
            let header = String::from_utf8_lossy(header);
            if let [old_mode, mode, old_oid, oid, _] = *header
                .trim_start_matches(':')
                .split(' ')
                .collect::<Vec<&str>>()
            {
                changes.push(FileChange {
                    path: path_from_bytes(path),
                    mode: mode.to_owned(),
                    oid: oid_if_there(mode, oid),
                    base_oid: oid_if_there(old_mode, old_oid),
                });
            }
        }
        Ok(changes)
    }

    fn command(self, arguments: &[&str]) -> Command {
        let mut command = Command::new("git");
        // Without this, `git status` refreshes the index, and could make the agent's own git fail on its lock.
        command
            .current_dir(self.root)
            .env("GIT_OPTIONAL_LOCKS", "0");
        // A git hook that runs `perito run` inherits these.
        command
            .env_remove("GIT_DIR")
            .env_remove("GIT_WORK_TREE")
            .env_remove("GIT_INDEX_FILE");
        if let Some(index) = self.index {
            command.env("GIT_INDEX_FILE", index);
            for setting in [
                "core.splitIndex=false",
                "core.sparseCheckout=false",
                "core.fsmonitor=false",
                "core.safecrlf=false",
                "core.ignoreStat=false",
                "core.hooksPath=/dev/null",
            ] {
                command.args(["-c", setting]);
            }
        }
        command
            .args(arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }
}

/// The fields of output that was asked for with `-z`.
pub(crate) fn fields(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output
        .split(|byte| *byte == 0)
        .filter(|field| !field.is_empty())
}

/// Git writes zeros for the id of a path that is not there.
pub(crate) fn oid_if_there(mode: &str, oid: &str) -> String {
    if mode == DELETED_MODE {
        String::new()
    } else {
        oid.to_owned()
    }
}
