//! Starts git, either for one answer or as a batch process that answers many requests.

use std::collections::HashSet;
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Output, Stdio};
use std::sync::{Mutex, PoisonError};

use perito_core::repository::RepositoryError;

/// The first release in which every command and option that Perito uses works.
const OLDEST_VERSION: (u32, u32) = (2, 20);
/// Git exits with this code when it does not know an option.
const USAGE_ERROR: i32 = 129;

/// The git program, to be run in one repository. No command changes its index, a ref or a working file.
#[derive(Clone)]
pub struct Git {
    directory: PathBuf,
    /// An index to use in place of the work tree's own.
    index: Option<PathBuf>,
}

impl Git {
    /// For the repository that holds this folder.
    pub fn new(directory: &Path) -> Self {
        Self {
            directory: directory.to_owned(),
            index: None,
        }
    }

    /// The same, with an index of the caller's own, which commands may change.
    pub fn with_index(&self, index: &Path) -> Self {
        Self {
            directory: self.directory.clone(),
            index: Some(index.to_owned()),
        }
    }

    /// Runs a command that must succeed, and returns what it printed.
    pub fn run(&self, name: &'static str, arguments: &[&str]) -> Result<String, RepositoryError> {
        Ok(String::from_utf8_lossy(&self.run_for_bytes(name, arguments)?).into_owned())
    }

    /// As [`run`](Self::run), for a command that prints one line.
    pub fn line(&self, name: &'static str, arguments: &[&str]) -> Result<String, RepositoryError> {
        Ok(self.run(name, arguments)?.trim().to_owned())
    }

    /// As [`run`](Self::run), for output that need not be text.
    pub fn run_for_bytes(
        &self,
        name: &'static str,
        arguments: &[&str],
    ) -> Result<Vec<u8>, RepositoryError> {
        let output = self.command(name, arguments).output().map_err(cannot_run)?;
        self.printed_on_success(name, output)
    }

    /// Runs a command that must succeed, gives it `input`, and returns what it printed.
    pub fn run_with_input(
        &self,
        name: &'static str,
        arguments: &[&str],
        input: &[u8],
    ) -> Result<Vec<u8>, RepositoryError> {
        self.printed_on_success(name, self.output_for(name, arguments, input)?)
    }

    fn output_for(
        &self,
        name: &str,
        arguments: &[&str],
        input: &[u8],
    ) -> Result<Output, RepositoryError> {
        let mut command = self.command(name, arguments);
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.stderr(Stdio::piped()).spawn().map_err(cannot_run)?;
        let stdin = child.stdin.take();
        // The input is written while any warnings are read, since either pipe could fill up.
        let output = std::thread::scope(|scope| {
            if let Some(mut stdin) = stdin {
                scope.spawn(move || stdin.write_all(input));
            }
            child.wait_with_output()
        });
        output.map_err(cannot_run)
    }

    /// The commit that a revision names, if it names one.
    pub fn commit(&self, revision: &str) -> Result<Option<String>, RepositoryError> {
        self.object(&format!("{revision}^{{commit}}"))
    }

    pub(crate) fn object(&self, revision: &str) -> Result<Option<String>, RepositoryError> {
        let arguments = ["--verify", "--quiet", "--end-of-options", revision];
        self.look_up("rev-parse", &arguments)
    }

    /// Whether git ignores this path, or cannot tell.
    pub fn ignores(&self, path: &str) -> bool {
        let answer = self.look_up("check-ignore", &["--quiet", "--", path]);
        !matches!(answer, Ok(None))
    }

    /// Those of the paths that git ignores. One process answers for them all.
    pub fn ignored_among(&self, paths: &[&str]) -> Result<HashSet<String>, RepositoryError> {
        // The `./` keeps a name that starts with a colon from being read as a pattern.
        let input: String = paths.iter().map(|path| format!("./{path}\0")).collect();
        let output = self.output_for("check-ignore", &["--stdin", "-z"], input.as_bytes())?;
        if output.status.code() == Some(1) {
            return Ok(HashSet::new());
        }
        let listed = self.printed_on_success("check-ignore", output)?;
        let as_given = |path: &[u8]| {
            String::from_utf8_lossy(path.strip_prefix(b"./").unwrap_or(path)).into_owned()
        };
        Ok(fields(&listed).map(as_given).collect())
    }

    /// Those of the paths whose content goes through a filter, such as one that encrypts it.
    pub fn filtered_among(&self, paths: &[&str]) -> Result<HashSet<String>, RepositoryError> {
        let input: String = paths.iter().map(|path| format!("{path}\0")).collect();
        let output =
            self.output_for("check-attr", &["--stdin", "-z", "filter"], input.as_bytes())?;
        let listed = self.printed_on_success("check-attr", output)?;
        let answers: Vec<&[u8]> = listed.split(|byte| *byte == 0).collect();
        let mut filtered = HashSet::new();
        for [path, _, filter] in answers.as_chunks().0 {
            if !matches!(*filter, b"unspecified" | b"unset") {
                filtered.insert(String::from_utf8_lossy(path).into_owned());
            }
        }
        Ok(filtered)
    }

    /// Whether the index has this path, in either case: on macOS, `.Perito` is the same file as `.perito`.
    pub fn tracks(&self, path: &str) -> Result<bool, RepositoryError> {
        let pattern = format!(":(literal,icase){path}");
        Ok(!self.line("ls-files", &["--", &pattern])?.is_empty())
    }

    /// Whether the index has this path, and a sparse checkout leaves it off the disk.
    pub fn leaves_off_the_disk(&self, path: &str) -> Result<bool, RepositoryError> {
        if self.directory.join(path).symlink_metadata().is_ok() {
            return Ok(false);
        }
        let listed = self.line("ls-files", &["-t", "--", &format!(":(literal){path}")])?;
        Ok(listed.starts_with('S'))
    }

    /// Merges two texts that have a common ancestor. `None` if they conflict or are not text.
    pub(crate) fn merge_texts(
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
        self.printed_on_success("merge-file", output).map(Some)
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
        let printed = self.printed_on_success(name, output)?;
        Ok(Some(String::from_utf8_lossy(&printed).trim().to_owned()))
    }

    fn command(&self, name: &str, arguments: &[&str]) -> Command {
        let mut command = Command::new("git");
        command.arg("-C").arg(&self.directory);
        // The repository may be the sender's, so its settings must not swap objects, start programs
        // or use the network. A file-system monitor can also miss an edit. And `git status` must not
        // take the index's lock, which would make the agent's own git fail.
        command
            .args(["--no-replace-objects", "--no-optional-locks"])
            .args(["-c", "core.fsmonitor=false", "-c", "protocol.allow=never"])
            .envs([("GIT_NO_LAZY_FETCH", "1"), ("GIT_ALLOW_PROTOCOL", "none")]);
        // Without the time of a file's last change, git misses an edit that keeps its size and its
        // time of modification.
        command.args(["-c", "core.trustctime=true"]);
        // A walk through the history fills git's cache of trees, 96 MiB by default, but needs only
        // the latest few.
        command.args(["-c", "core.deltaBaseCacheLimit=16m"]);
        // Inside a git hook, these variables would point at another repository.
        for variable in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"] {
            command.env_remove(variable);
        }
        if let Some(index) = &self.index {
            command.env("GIT_INDEX_FILE", index);
            for setting in [
                "core.splitIndex=false",
                "core.sparseCheckout=false",
                "core.safecrlf=false",
                "core.ignoreStat=false",
                "core.hooksPath=/dev/null",
            ] {
                command.args(["-c", setting]);
            }
        }
        command.arg(name).args(arguments).stdin(Stdio::null());
        command
    }

    fn printed_on_success(
        &self,
        command: &'static str,
        output: Output,
    ) -> Result<Vec<u8>, RepositoryError> {
        if output.status.success() {
            return Ok(output.stdout);
        }
        if output.status.code() == Some(USAGE_ERROR)
            && let Some(found) = installed_version().filter(|found| *found < OLDEST_VERSION)
        {
            let needed = OLDEST_VERSION;
            return Err(RepositoryError::OldGit { found, needed });
        }
        let errors = String::from_utf8_lossy(&output.stderr);
        if errors.contains("promisor") || errors.contains("lazy fetching") {
            return Err(RepositoryError::PartialClone);
        }
        let reason = match errors.lines().next() {
            Some(line) => line.to_owned(),
            None => output.status.to_string(),
        };
        Err(RepositoryError::Failed { command, reason })
    }

    fn is_partial_clone(&self) -> bool {
        let settings = r"^(remote\..*\.promisor|extensions\.partialclone)$";
        matches!(
            self.look_up("config", &["--get-regexp", settings]),
            Ok(Some(_))
        )
    }
}

fn cannot_run(error: io::Error) -> RepositoryError {
    RepositoryError::CannotRun {
        reason: error.to_string(),
    }
}

/// The first two numbers of `git version 2.39.5 (Apple Git-154)`.
fn installed_version() -> Option<(u32, u32)> {
    let output = Command::new("git").arg("--version").output().ok()?;
    let line = String::from_utf8_lossy(&output.stdout);
    let mut numbers = line.split_whitespace().nth(2)?.split('.');
    Some((numbers.next()?.parse().ok()?, numbers.next()?.parse().ok()?))
}

/// The fields of output that was asked for with `-z`.
pub fn fields(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output
        .split(|byte| *byte == 0)
        .filter(|field| !field.is_empty())
}

/// A git command that reads requests from its standard input. It starts on first use, and threads
/// take turns with it.
pub(crate) struct Batch {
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
        let reply = reply.map_err(|error| {
            if self.git.is_partial_clone() {
                return RepositoryError::PartialClone;
            }
            RepositoryError::Failed {
                command: self.name,
                reason: format!("{error}. The repository may be damaged."),
            }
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
pub(crate) fn read_field(reply: &mut dyn BufRead, terminator: u8) -> io::Result<Vec<u8>> {
    let mut field = Vec::new();
    reply.read_until(terminator, &mut field)?;
    if field.pop() != Some(terminator) {
        return Err(io::Error::other("it stopped before it had answered"));
    }
    Ok(field)
}
