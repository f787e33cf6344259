//! Takes measurements, and prints them as Markdown tables.

use std::ffi::{OsStr, OsString};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use crate::tools;

/// A figure for a very short run takes this many times the usual number of runs.
pub const MORE_RUNS: u8 = 5;

#[derive(Clone, Copy)]
pub struct Figures {
    pub millis: f64,
    /// Peak resident memory. For a program that starts others, it is that of the largest process.
    pub mebibytes: f64,
}

impl Figures {
    /// For a run so short that starting GNU time, to learn its memory, would add a good part to it.
    pub fn time_only(time: Duration) -> Self {
        Self {
            millis: time.as_secs_f64() * 1000.0,
            mebibytes: 0.0,
        }
    }
}

/// One thing to measure. Each call runs it once.
pub type Subject<'a> = Box<dyn Fn() -> Result<Figures> + 'a>;

/// Runs a program under GNU time, which reports its peak memory. It must exit with one of `codes`,
/// or else the figures could be those of an early refusal.
pub fn program<'a>(
    program: impl AsRef<OsStr> + 'a,
    arguments: Vec<OsString>,
    codes: &'a [i32],
) -> Subject<'a> {
    Box::new(move || {
        let mut command = Command::new(tools::gnu_time()?);
        command
            .args(["--format", "%M"])
            .arg(&program)
            .args(&arguments);
        let start = Instant::now();
        let output = command.stdout(Stdio::null()).output()?;
        let millis = start.elapsed().as_secs_f64() * 1000.0;
        let report = String::from_utf8_lossy(&output.stderr);
        ensure!(
            output
                .status
                .code()
                .is_some_and(|code| codes.contains(&code)),
            "{arguments:?} did not exit with one of {codes:?}: {report}"
        );
        let kibibytes: f64 = report
            .lines()
            .last()
            .context("no report from time")?
            .parse()?;
        Ok(Figures {
            millis,
            mebibytes: kibibytes / 1024.0,
        })
    })
}

/// The median time and memory of each subject. The subjects take turns, so that a busy moment on the
/// machine slows all of them alike.
pub fn take_turns(subjects: &[Subject<'_>], runs: u8) -> Result<Vec<Figures>> {
    let mut samples = vec![Vec::new(); subjects.len()];
    for _ in 0..runs {
        for (subject, samples) in subjects.iter().zip(&mut samples) {
            samples.push(subject()?);
        }
    }
    let medians = samples.iter().map(|samples| Figures {
        millis: median(samples.iter().map(|sample| sample.millis)),
        mebibytes: median(samples.iter().map(|sample| sample.mebibytes)),
    });
    Ok(medians.collect())
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// The last three cells of a row: upstream's time, its memory, and its time divided by ours.
pub fn upstream_cells(ours: Figures, upstream: Option<&Figures>) -> String {
    match upstream {
        Some(Figures { millis, mebibytes }) => {
            format!(
                "{millis:.0} ms | {mebibytes:.0} MiB | {:.1}",
                millis / ours.millis
            )
        }
        None => "– | – | –".into(),
    }
}

pub fn heading(columns: &[&str]) {
    println!(
        "\n| {} |\n|{}",
        columns.join(" | "),
        "---|".repeat(columns.len())
    );
}
