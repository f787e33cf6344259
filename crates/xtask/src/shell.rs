//! Runs other programs, with the tools that we installed ahead of the rest on the path.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

pub fn root() -> PathBuf {
    let mut root = PathBuf::from(env!("CARGO_MANIFEST_DIR"));
    root.pop();
    root.pop();
    root
}

/// Where tools are installed, so that nothing outside the checkout changes.
pub fn tools_folder() -> PathBuf {
    root().join("target/tools")
}

/// Where cargo puts what it builds, which the user may have moved.
pub fn target_folder() -> Result<PathBuf> {
    let metadata: serde_json::Value = command("cargo metadata --no-deps --format-version 1")
        .read()?
        .parse()?;
    Ok(metadata["target_directory"]
        .as_str()
        .context("cargo names no target folder")?
        .into())
}

fn search_path() -> OsString {
    let inherited = std::env::var_os("PATH").unwrap_or_default();
    let folders = [tools_folder().join("bin")]
        .into_iter()
        .chain(std::env::split_paths(&inherited));
    std::env::join_paths(folders).unwrap_or(inherited.clone())
}

pub fn find(program: &str) -> Option<PathBuf> {
    which::which_in(program, Some(search_path()), root()).ok()
}

/// Builds a command by splitting `line` at spaces. Add an argument that may contain a space with `arg`.
pub fn command(line: &str) -> Command {
    let mut words = line.split_whitespace();
    let program = words.next().unwrap_or_default();
    let mut command = Command::new(find(program).as_deref().unwrap_or(Path::new(program)));
    command.args(words).env("PATH", search_path());
    // Cargo sets these variables when it runs xtask. If a nested cargo inherited them, the build
    // scripts that watch them would run again.
    for (name, _) in std::env::vars_os() {
        if name.to_str().is_some_and(|name| {
            name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_")
        }) {
            command.env_remove(name);
        }
    }
    command
}

pub trait Run {
    fn line(&self) -> String;
    /// Prints the command and runs it. It is an error if the command fails.
    fn run(&mut self) -> Result<()>;
    /// Runs the command, and returns what it printed.
    fn read(&mut self) -> Result<String>;
}

impl Run for Command {
    fn line(&self) -> String {
        let program = Path::new(self.get_program())
            .file_name()
            .unwrap_or_default();
        [program]
            .into_iter()
            .chain(self.get_args())
            .map(OsStr::to_string_lossy)
            .collect::<Vec<_>>()
            .join(" ")
    }

    fn run(&mut self) -> Result<()> {
        eprintln!("$ {}", self.line());
        let status = self
            .status()
            .with_context(|| format!("cannot start `{}`", self.line()))?;
        ensure!(status.success(), "`{}` failed", self.line());
        Ok(())
    }

    fn read(&mut self) -> Result<String> {
        let output = self
            .stdin(Stdio::null())
            .output()
            .with_context(|| format!("cannot start `{}`", self.line()))?;
        ensure!(
            output.status.success(),
            "`{}` failed: {}",
            self.line(),
            String::from_utf8_lossy(&output.stderr)
        );
        Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
    }
}
