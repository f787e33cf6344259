//! Measures the command line and the page. Runs that are compared take turns, so that a busy moment
//! slows both; each figure is a median.

mod command_line;
mod inputs;
mod page;

use std::path::PathBuf;

use anyhow::Result;

use crate::shell::{self, Run, command};

#[derive(clap::Args)]
pub struct Options {
    /// A checkout of github.com/cyl-castillo/testigo
    #[arg(long, value_name = "DIR")]
    testigo: Option<PathBuf>,
    /// How many runs each figure is the median of
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u8).range(1..))]
    runs: u8,
    /// Measure only this part
    #[arg(long, value_enum)]
    only: Option<Part>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Part {
    Cli,
    Scaling,
    Page,
}

pub fn run(options: &Options) -> Result<()> {
    let testigo = options
        .testigo
        .as_ref()
        .map(|path| path.canonicalize())
        .transpose()?;
    let wanted = |part| options.only.is_none_or(|only| only == part);
    if wanted(Part::Cli) || wanted(Part::Scaling) {
        command("cargo build --locked --release --package perito-cli").run()?;
    }
    let perito =
        shell::target_folder()?.join(format!("release/perito{}", std::env::consts::EXE_SUFFIX));
    if wanted(Part::Cli) {
        command_line::against_upstream(&perito, testigo.as_deref(), options.runs)?;
    }
    if wanted(Part::Scaling) {
        command_line::scaling(&perito, options.runs)?;
    }
    if wanted(Part::Page) {
        page::against_upstream(testigo.as_deref(), options.runs)?;
    }
    Ok(())
}

/// One thing to measure: it gives milliseconds, and mebibytes of peak memory.
type Subject<'a> = Box<dyn Fn() -> Result<[f64; 2]> + 'a>;

/// The median time and memory of each subject.
fn take_turns(subjects: &[Subject<'_>], runs: u8) -> Result<Vec<[f64; 2]>> {
    let rounds = (0..runs)
        .map(|_| subjects.iter().map(|subject| subject()).collect())
        .collect::<Result<Vec<Vec<_>>>>()?;
    let median = |subject: usize, figure: usize| {
        let mut values: Vec<_> = rounds.iter().map(|round| round[subject][figure]).collect();
        values.sort_by(f64::total_cmp);
        values[values.len() / 2]
    };
    Ok((0..subjects.len())
        .map(|subject| [0, 1].map(|figure| median(subject, figure)))
        .collect())
}

/// Upstream's cells of a table's row, if it was measured.
fn upstream_cells(ours: f64, upstream: Option<&[f64; 2]>) -> String {
    upstream.map_or("– | – | –".into(), |[time, memory]| {
        format!("{time:.0} ms | {memory:.0} MiB | {:.1}", time / ours)
    })
}

fn heading(columns: &[&str]) {
    println!(
        "\n| {} |\n|{}",
        columns.join(" | "),
        "---|".repeat(columns.len())
    );
}
