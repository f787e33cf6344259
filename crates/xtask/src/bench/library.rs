//! The JavaScript library in Node, against Testigo's verifier. Starting Node counts for both.

use std::path::{Path, PathBuf};

use anyhow::Result;
use perito_e2e::file_url;

use super::command_line::upstream;
use super::inputs::{self, MB};
use super::measure::{self, Subject, heading, take_turns, upstream_cells};

const LOOP: &str = "
    const [library, path] = process.argv.slice(1);
    import(library).then(async ({ verify }) => {
        const files = fs.statSync(path).isDirectory() ? fs.readdirSync(path).map(name => `${path}/${name}`) : [path];
        for (const file of files) if (!(await verify(fs.readFileSync(file)))[0].valid) process.exit(1);
    })";

pub fn against_upstream(testigo: Option<&Path>, runs: u8) -> Result<()> {
    let library: String = file_url(&crate::library::build()?.join("node.js"));
    heading(&[
        "Input",
        "The library",
        "Upstream",
        "Its memory",
        "Upstream / Perito",
    ]);
    let rows: [(&str, PathBuf); 3] = [
        ("10 KB", inputs::packet(10_000)?),
        ("100 MB", inputs::packet(100 * MB)?),
        ("1,000 × 10 KB", inputs::folder(1000)?),
    ];
    for (name, input) in rows {
        let arguments = vec![
            "-e".into(),
            LOOP.into(),
            library.clone().into(),
            input.clone().into(),
        ];
        let mut subjects: Vec<Subject<'_>> = vec![measure::program("node", arguments, &[0])];
        subjects.extend(testigo.map(|testigo| upstream(testigo, input)));
        let figures = take_turns(&subjects, runs)?;
        println!(
            "| {name} | {:.0} ms | {} |",
            figures[0].millis,
            upstream_cells(figures[0], figures.get(1))
        );
    }
    Ok(())
}
