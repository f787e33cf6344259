//! `perito review` on transcripts, against `jq empty`, which only parses them.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::inputs::{self, MB};
use super::measure::{self, heading, take_turns, upstream_cells};

pub fn against_jq(perito: &Path, real: Option<&Path>, runs: u8) -> Result<()> {
    let mut rows: Vec<(String, Vec<PathBuf>)> = vec![
        ("Claude Code".into(), vec![inputs::claude_code(100 * MB)?]),
        ("Codex".into(), vec![inputs::codex(100 * MB)?]),
        (
            "Mostly output".into(),
            vec![inputs::mostly_output(1000 * MB)?],
        ),
    ];
    if let Some(folder) = real {
        let mut files: Vec<(u64, PathBuf)> = Vec::new();
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            files.push((entry.metadata()?.len(), entry.path()));
        }
        files.sort();
        let files: Vec<PathBuf> = files.into_iter().map(|(_, path)| path).collect();
        if let (Some(median), Some(largest)) = (files.get(files.len() / 2), files.last()) {
            rows.push(("A real one of median size".into(), vec![median.clone()]));
            rows.push(("The largest real one".into(), vec![largest.clone()]));
            rows.push((format!("All {} real ones", files.len()), files));
        }
    }
    heading(&[
        "Transcript",
        "Size",
        "Perito",
        "Peak memory",
        "jq",
        "Its memory",
        "jq / Perito",
    ]);
    for (name, paths) in rows {
        let mut bytes = 0;
        for path in &paths {
            bytes += path.metadata()?.len();
        }
        let arguments = |first: &str| {
            let mut arguments = vec![OsString::from(first)];
            arguments.extend(paths.iter().map(OsString::from));
            arguments
        };
        let subjects = [
            measure::program(perito, arguments("review"), &[0]),
            measure::program("jq", arguments("empty"), &[0]),
        ];
        let figures = take_turns(&subjects, runs)?;
        let ours = figures[0];
        println!(
            "| {name} | {:.1} MB | {:.0} ms | {:.0} MiB | {} |",
            bytes as f64 / MB as f64,
            ours.millis,
            ours.mebibytes,
            upstream_cells(ours, figures.get(1))
        );
    }
    Ok(())
}
