//! `perito review` on large transcripts, against `jq empty`, which only parses them.

use std::path::Path;

use anyhow::Result;
use perito_testkit::bulk;

use super::inputs::{self, MB};
use super::measure::{self, heading, take_turns, upstream_cells};

pub fn against_jq(perito: &Path, runs: u8) -> Result<()> {
    let files = [
        (
            "Claude Code, 100 MB",
            inputs::cached("claude-code.jsonl", || {
                bulk::claude_code(100 * MB).text().into()
            })?,
        ),
        (
            "Codex, 100 MB",
            inputs::cached("codex.jsonl", || bulk::codex(100 * MB).text().into())?,
        ),
    ];
    heading(&[
        "Transcript",
        "Perito",
        "Peak memory",
        "Memory / input",
        "jq",
        "Its memory",
        "jq / Perito",
    ]);
    for (name, path) in files {
        let subjects = [
            measure::program(perito, vec!["review".into(), path.clone().into()], &[0]),
            measure::program("jq", vec!["empty".into(), path.clone().into()], &[0]),
        ];
        let figures = take_turns(&subjects, runs)?;
        let ours = figures[0];
        let size = path.metadata()?.len() as f64 / 1_048_576.0;
        println!(
            "| {name} | {:.0} ms | {:.0} MiB | {:.2} | {} |",
            ours.millis,
            ours.mebibytes,
            ours.mebibytes / size,
            upstream_cells(ours, figures.get(1))
        );
    }
    Ok(())
}
