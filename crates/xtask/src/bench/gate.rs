//! `perito gate`, against `git diff` of the same range.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;

use super::inputs::cached_folder;
use super::measure::{self, heading, take_turns};
use crate::shell::Run;

const FILES: usize = 20_000;
const FILES_PER_FOLDER: usize = 100;
const CHANGED: usize = 500;
/// One changed file in this many holds tests, which cost the rules most.
const TESTS_EVERY: usize = 5;
const FUNCTIONS_PER_FILE: usize = 20;

pub fn against_git_diff(perito: &Path, runs: u8) -> Result<()> {
    let project = cached_folder("gate", |home| seal_a_branch(perito, home))?.join("shop");
    let subjects = [
        measure::program(
            perito,
            vec!["gate".into(), "--repo".into(), project.clone().into()],
            &[0],
        ),
        measure::program(
            "git",
            vec![
                "-C".into(),
                project.into(),
                "diff".into(),
                "main...HEAD".into(),
            ],
            &[0],
        ),
    ];
    let figures = take_turns(&subjects, runs)?;
    let (ours, git) = (figures[0], figures[1]);
    heading(&[
        "Gate",
        "Perito",
        "Peak memory",
        "git diff",
        "Perito / git diff",
    ]);
    println!(
        "| 20,000 files, 500 changed | {:.0} ms | {:.0} MiB | {:.0} ms | {:.1} |",
        ours.millis,
        ours.mebibytes,
        git.millis,
        ours.millis / git.millis
    );
    Ok(())
}

fn seal_a_branch(perito: &Path, home: &Path) -> Result<()> {
    let project = home.join("shop");
    let run = |script: &str| {
        Command::new("sh")
            .args(["-ec", script])
            .current_dir(&project)
            .env_clear()
            .env("PATH", std::env::var_os("PATH").unwrap_or_default())
            .env("HOME", home)
            .env("PERITO", perito)
            .read()
    };
    let settings = "[user]\nname = Bench\nemail = bench@example.com\n[gc]\nauto = 0\n[maintenance]\nauto = false\n";
    fs::write(home.join(".gitconfig"), settings)?;
    for file in 0..FILES {
        write_file(&project, file, FUNCTIONS_PER_FILE)?;
    }
    run(
        r#"git init -q -b main; "$PERITO" init; echo 'exit 0' > suite
        printf "[checks]\ntest = 'sh suite'\n" > .perito/policy.toml
        git add -A; git commit -qm Start; git switch -qc work"#,
    )?;
    for file in (0..FILES).step_by(FILES / CHANGED) {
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
