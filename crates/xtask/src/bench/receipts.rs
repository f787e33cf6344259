//! `perito run --receipt`, against Proctor's `run`.

use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use tempfile::TempDir;

use super::measure::{Subject, heading, take_turns, upstream_cells};
use super::scratch;

const FILES: usize = 5_000;
const FILES_PER_FOLDER: usize = 100;
const LINES_PER_FILE: usize = 40;

/// Each row's name, and the shell script that is wrapped.
const SCRIPTS: [(&str, &str); 2] = [
    ("No change", "true"),
    (
        "200 files changed",
        r#"for file in src/part_0/* src/part_1/*; do echo pass >> "$file"; done"#,
    ),
];

pub fn against_upstream(perito: &Path, proctor: Option<&Path>, runs: u8) -> Result<()> {
    let home = TempDir::new()?;
    write_project(&scratch::project(home.path()))?;
    // Perito reads a file twice if it is under two seconds old, which a whole project seldom is.
    std::thread::sleep(Duration::from_secs(3));
    heading(&[
        "Receipt on 5,000 files",
        "Perito",
        "Peak memory",
        "Proctor",
        "Its memory",
        "Times faster",
    ]);
    for (name, script) in SCRIPTS {
        let ours = vec![
            perito.into(),
            "run".into(),
            "--receipt".into(),
            home.path().join("perito.receipt.json").into(),
        ];
        let mut subjects = vec![wrap(home.path(), ours, script)];
        if let Some(checkout) = proctor {
            let theirs = vec![
                "node".into(),
                checkout.join("dist/cli.js").into(),
                "run".into(),
            ];
            subjects.push(wrap(home.path(), theirs, script));
        }
        let figures = take_turns(&subjects, runs)?;
        let ours = figures[0];
        println!(
            "| {name} | {:.0} ms | {:.0} MiB | {} |",
            ours.millis,
            ours.mebibytes,
            upstream_cells(ours, figures.get(1))
        );
    }
    Ok(())
}

fn wrap(home: &Path, mut wrapper: Vec<OsString>, script: &str) -> Subject<'static> {
    wrapper.extend(["--", "sh", "-c", script].map(OsString::from));
    scratch::program(home, wrapper)
}

fn write_project(project: &Path) -> Result<()> {
    for file in 0..FILES {
        let folder = project.join(format!("src/part_{}", file / FILES_PER_FOLDER));
        fs::create_dir_all(&folder)?;
        let text: String = (0..LINES_PER_FILE)
            .map(|line| format!("TOTAL_{line} = total({file}, {line})\n"))
            .collect();
        fs::write(folder.join(format!("module_{file}.py")), text)?;
    }
    Ok(())
}
