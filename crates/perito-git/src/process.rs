//! Starts git, either for one answer or as a batch process that answers many requests.

use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Output, Stdio};
use std::sync::{Mutex, PoisonError};

use perito_core::repository::RepositoryError;

/// The git program, to be run in one repository.
#[derive(Clone)]
pub struct Git {
    directory: PathBuf,
}

impl Git {
    pub fn new(directory: &Path) -> Self {
        Self {
            directory: directory.to_owned(),
        }
    }

    /// Runs a command that must succeed, and returns what it printed.
    pub fn run(&self, name: &'static str, arguments: &[&str]) -> Result<String, RepositoryError> {
        Ok(String::from_utf8_lossy(&self.run_for_bytes(name, arguments)?).into_owned())
    }

    pub fn run_for_bytes(
        &self,
        name: &'static str,
        arguments: &[&str],
    ) -> Result<Vec<u8>, RepositoryError> {
        let output = self.command(name, arguments).output().map_err(cannot_run)?;
        printed_on_success(name, output)
    }

    /// Merges two texts that have a common ancestor. `None` if they conflict or are not text.
    pub fn merge_texts(
        &self,
        ancestor: &[u8],
        [ours, theirs]: [&[u8]; 2],
    ) -> Result<Option<Vec<u8>>, RepositoryError> {
        // Unlike `merge-tree`, `merge-file` writes no object and starts no merge driver.
        let folder = tempfile::tempdir().map_err(cannot_run)?;
        let mut command = self.command("merge-file", &["--stdout", "--quiet"]);
        for (name, text) in [("ours", ours), ("ancestor", ancestor), ("theirs", theirs)] {
            let path = folder.path().join(name);
            std::fs::write(&path, text).map_err(cannot_run)?;
            command.arg(path);
        }
        let output = command.output().map_err(cannot_run)?;
        // The exit code is the number of conflicts, or 255 for a binary file.
        if matches!(output.status.code(), Some(1..=127 | 255)) {
            return Ok(None);
        }
        printed_on_success("merge-file", output).map(Some)
    }

    /// Runs a command that prints one line, or else exits with 1 in silence to say that there is no
    /// such thing.
    pub fn look_up(
        &self,
        name: &'static str,
        arguments: &[&str],
    ) -> Result<Option<String>, RepositoryError> {
        let output = self.command(name, arguments).output().map_err(cannot_run)?;
        if output.status.code() == Some(1) && output.stderr.is_empty() {
            return Ok(None);
        }
        let printed = printed_on_success(name, output)?;
        Ok(Some(String::from_utf8_lossy(&printed).trim().to_owned()))
    }

    fn command(&self, name: &str, arguments: &[&str]) -> Command {
        let mut command = Command::new("git");
        command.arg("-C").arg(&self.directory);
        // The repository may be the sender's, so its settings must not swap objects, start programs
        // or use the network.
        command
            .args(["--no-replace-objects", "--no-optional-locks"])
            .args(["-c", "core.fsmonitor=false", "-c", "protocol.allow=never"])
            .envs([("GIT_NO_LAZY_FETCH", "1"), ("GIT_ALLOW_PROTOCOL", "none")]);
        // A walk through the history fills git's cache of trees, 96 MiB by default, but needs only
        // the latest few.
        command.args(["-c", "core.deltaBaseCacheLimit=16m"]);
        // Inside a git hook, these variables would point at another repository.
        command.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE");
        command.arg(name).args(arguments).stdin(Stdio::null());
        command
    }
}

fn cannot_run(error: io::Error) -> RepositoryError {
    RepositoryError::CannotRun {
        reason: error.to_string(),
    }
}

fn printed_on_success(command: &'static str, output: Output) -> Result<Vec<u8>, RepositoryError> {
    if output.status.success() {
        return Ok(output.stdout);
    }
    let reason = match String::from_utf8_lossy(&output.stderr).lines().next() {
        Some(line) => line.to_owned(),
        None => output.status.to_string(),
    };
    Err(RepositoryError::Failed { command, reason })
}

/// A git command that reads requests from its standard input. It starts on first use, and threads
/// take turns with it.
pub struct Batch {
    git: Git,
    name: &'static str,
    arguments: Vec<&'static str>,
    process: Mutex<Option<Process>>,
}

struct Process {
    child: Child,
    replies: BufReader<ChildStdout>,
}

impl Batch {
    pub fn new(git: &Git, name: &'static str, arguments: Vec<&'static str>) -> Self {
        Self {
            git: git.clone(),
            name,
            arguments,
            process: Mutex::new(None),
        }
    }

    /// Sends `request`, which must be short enough to fit in a pipe. `read_reply` must read the whole
    /// reply and no more.
    pub fn ask<T>(
        &self,
        request: &str,
        read_reply: impl FnOnce(&mut dyn BufRead) -> io::Result<T>,
    ) -> Result<T, RepositoryError> {
        let mut idle = self.process.lock().unwrap_or_else(PoisonError::into_inner);
        // The process is put back only after a whole reply. Otherwise the rest of this reply could be
        // taken for the next one.
        let mut process = match idle.take() {
            Some(process) => process,
            None => self.start().map_err(cannot_run)?,
        };
        let reply = process
            .send(request)
            .and_then(|()| read_reply(&mut process.replies));
        let reply = reply.map_err(|error| RepositoryError::Failed {
            command: self.name,
            reason: format!("{error}. The repository may be damaged, or be a partial clone."),
        })?;
        *idle = Some(process);
        Ok(reply)
    }

    fn start(&self) -> io::Result<Process> {
        let mut child = self
            .git
            .command(self.name, &self.arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            // Nothing would read a pipe here, and git would hang once its warnings had filled it.
            .stderr(Stdio::null())
            .spawn()?;
        let stdout = child.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?;
        Ok(Process {
            child,
            replies: BufReader::new(stdout),
        })
    }
}

impl Process {
    fn send(&mut self, request: &str) -> io::Result<()> {
        let stdin = self.child.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?;
        stdin.write_all(request.as_bytes())
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // These commands only read, so stopping one loses nothing. It may have ended already.
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

/// Reads the bytes before the next `terminator`. Output that ends without one is an error.
pub fn read_field(reply: &mut dyn BufRead, terminator: u8) -> io::Result<Vec<u8>> {
    let mut field = Vec::new();
    reply.read_until(terminator, &mut field)?;
    if field.pop() != Some(terminator) {
        return Err(io::Error::other("it stopped before it had answered"));
    }
    Ok(field)
}
