//! A scratch home folder with one project in it, so that no run touches the user's own key or settings.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use super::measure::{self, Subject};

const GIT_SETTINGS: &str = "[user]\nname = Bench\nemail = bench@example.com\n[gc]\nauto = 0\n[maintenance]\nauto = false\n";

pub fn project(home: &Path) -> PathBuf {
    home.join("shop")
}

/// Makes the project's folder, and gives git a user.
pub fn create(home: &Path) -> Result<()> {
    fs::create_dir_all(project(home))?;
    Ok(fs::write(home.join(".gitconfig"), GIT_SETTINGS)?)
}

fn variables(home: &Path) -> [(&'static str, OsString); 2] {
    let path = std::env::var_os("PATH").unwrap_or_default();
    [("HOME", home.into()), ("PATH", path)]
}

/// A command that runs in the project, with an emptied environment.
pub fn command(home: &Path, program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    command
        .current_dir(project(home))
        .env_clear()
        .envs(variables(home));
    command
}

/// Measures a program that runs in the project, with an emptied environment. It must exit with 0.
pub fn program(home: &Path, words: Vec<OsString>) -> Subject<'static> {
    program_with_exits(home, words, &[0])
}

pub fn program_with_exits(
    home: &Path,
    words: Vec<OsString>,
    exits: &'static [i32],
) -> Subject<'static> {
    let mut arguments: Vec<OsString> = vec!["-i".into(), "-C".into(), project(home).into()];
    for (name, value) in variables(home) {
        let mut variable = OsString::from(format!("{name}="));
        variable.push(value);
        arguments.push(variable);
    }
    arguments.extend(words);
    measure::program("env", arguments, exits)
}
