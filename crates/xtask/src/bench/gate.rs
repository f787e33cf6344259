//! The commands that read a repository, on a large one, against `git diff` of the same range.

use std::ffi::OsString;
use std::fs;
use std::path::Path;

use anyhow::Result;
use tempfile::TempDir;

use super::measure::{heading, take_turns};
use super::scratch;
use crate::shell::Run;

const FILES: usize = 20_000;
const FILES_PER_FOLDER: usize = 100;
const CHANGED: usize = 500;
/// One changed file in this many holds tests, which cost the rules most.
const TESTS_EVERY: usize = 5;
const FUNCTIONS_PER_FILE: usize = 20;

const COMMANDS: [&str; 4] = [
    "gate",
    "status",
    "seal --yes --out ../sealed.json",
    "handback template",
];

pub fn against_git_diff(perito: &Path, runs: u8) -> Result<()> {
    let home = TempDir::new()?;
    seal_a_branch(perito, home.path(), FILES, CHANGED)?;
    let run = |program: &Path, arguments: &str| {
        let mut words = vec![OsString::from(program)];
        words.extend(arguments.split(' ').map(OsString::from));
        scratch::program(home.path(), words)
    };
    let mut subjects = vec![run(Path::new("git"), "diff main...HEAD")];
    subjects.extend(COMMANDS.map(|arguments| run(perito, arguments)));
    let figures = take_turns(&subjects, runs)?;
    let git = figures[0].millis;
    heading(&[
        "20,000 files, 500 changed",
        "Perito",
        "Peak memory",
        "git diff",
        "Perito / git diff",
    ]);
    for (arguments, ours) in COMMANDS.iter().zip(&figures[1..]) {
        println!(
            "| `{arguments}` | {:.0} ms | {:.0} MiB | {git:.0} ms | {:.1} |",
            ours.millis,
            ours.mebibytes,
            ours.millis / git
        );
    }
    Ok(())
}

/// Makes a project of this many files, and a branch that changes some of them and passes the gate.
pub fn seal_a_branch(perito: &Path, home: &Path, files: usize, changed: usize) -> Result<()> {
    scratch::create(home)?;
    let project = scratch::project(home);
    let run = |script: &str| {
        scratch::command(home, "sh")
            .args(["-ec", script])
            .env("PERITO", perito)
            .read()
    };
    for file in 0..files {
        write_file(&project, file, FUNCTIONS_PER_FILE)?;
    }
    run(
        r#"git init -q -b main; "$PERITO" init; echo 'exit 0' > suite
        printf "[checks]\ntest = 'sh suite'\n" > .perito/policy.toml
        git add -A; git commit -qm Start; git switch -qc work"#,
    )?;
    for file in (0..files).step_by(files / changed) {
        write_file(&project, file, FUNCTIONS_PER_FILE + 1)?;
    }
    run(
        r#""$PERITO" run -- sh suite; "$PERITO" seal --yes; git add -A; git commit -qm Work; git gc -q"#,
    )?;
    Ok(())
}

fn write_file(project: &Path, file: usize, functions: usize) -> Result<()> {
    let is_test = (file / (FILES / CHANGED)).is_multiple_of(TESTS_EVERY);
    let (prefix, verb) = if is_test {
        ("test", "assert")
    } else {
        ("module", "return")
    };
    let text: String = (0..functions)
        .map(|number| {
            format!("def {prefix}_{number}():\n    {verb} total({file}) == {number}\n\n\n")
        })
        .collect();
    let folder = project.join(format!("src/part_{}", file / FILES_PER_FOLDER));
    fs::create_dir_all(&folder)?;
    Ok(fs::write(folder.join(format!("{prefix}_{file}.py")), text)?)
}
