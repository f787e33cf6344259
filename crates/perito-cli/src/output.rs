//! Sends results to standard output and diagnostics to standard error, and keeps the exit code.

use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressStyle};
use perito_core::Report;
use perito_core::render::{self, Tally};
use perito_core::story::Row;
use perito_core::text::visible;
use serde::Serialize;

use crate::args::{Display, OutputFormat};
use crate::exit::Exit;
use crate::terminal::{self, Page};
use crate::verifier::Checked;

/// A batch shorter than this is over before a bar could be read.
const FILES_WORTH_A_BAR: usize = 200;

pub fn remark(message: &str) {
    // With standard error closed there is nobody left to tell.
    let _ = writeln!(io::stderr(), "perito: {}", visible(message));
}

pub fn complain(error: &anyhow::Error) -> Exit {
    remark(&format!("{error:#}"));
    Exit::CouldNotRun
}

pub fn write_bytes(bytes: &[u8]) -> Result<()> {
    let mut stdout = io::stdout().lock();
    unless_closed(stdout.write_all(bytes).and_then(|()| stdout.flush()))
}

/// A reader who has seen enough does not change the result. A full disk does.
fn unless_closed(written: io::Result<()>) -> Result<()> {
    written
        .or_else(|error| {
            if error.kind() == io::ErrorKind::BrokenPipe {
                Ok(())
            } else {
                Err(error)
            }
        })
        .context("cannot write the output")
}

#[derive(Serialize)]
struct ReportWithStory<'a> {
    #[serde(flatten)]
    report: &'a Report,
    story: Vec<Row>,
}

pub struct Output {
    /// `None` with `--quiet`.
    format: Option<OutputFormat>,
    is_batch: bool,
    is_verbose: bool,
    allow_unconfirmed: bool,
    page: Page,
    progress: ProgressBar,
    tally: Tally,
    /// The advice of the last report that had any, which a batch gives once.
    next_step: Option<Report>,
    exit: Exit,
}

impl Output {
    pub fn new(display: &Display, is_batch: bool, files: usize, allow_unconfirmed: bool) -> Self {
        let format = Some(display.format()).filter(|_| !display.quiet);
        // The bar draws itself only on a terminal.
        let progress = if format.is_some() && files >= FILES_WORTH_A_BAR {
            ProgressBar::new(files as u64)
        } else {
            ProgressBar::hidden()
        };
        progress.set_style(
            ProgressStyle::with_template("Checking {wide_bar} {pos}/{len}")
                .unwrap_or_else(|_| ProgressStyle::default_bar()),
        );
        let mut page = Page::new(format == Some(OutputFormat::Text), progress.clone());
        if format == Some(OutputFormat::Csv) {
            page.raw(&render::csv_header());
        }
        let (tally, is_verbose) = (Tally::default(), display.verbose);
        Self {
            format,
            is_batch,
            is_verbose,
            allow_unconfirmed,
            page,
            progress,
            tally,
            next_step: None,
            exit: Exit::Success,
        }
    }

    pub fn progress(&self) -> ProgressBar {
        self.progress.clone()
    }

    /// The results of one file.
    pub fn results(&mut self, results: &[Checked]) {
        self.is_batch |= results.len() > 1;
        for Checked { report, story, .. } in results {
            self.tally.add(report);
            self.exit = self.exit.max(Exit::of(report, self.allow_unconfirmed));
            match (self.format, story) {
                (Some(OutputFormat::Text), Some(story)) => {
                    terminal::story(&mut self.page, report, story, self.is_verbose)
                }
                (Some(OutputFormat::Text), None) if self.is_batch && !self.is_verbose => {
                    terminal::brief(&mut self.page, report);
                    if self.next_step.is_none()
                        && report.answers.next_step.is_some()
                        && !self.allow_unconfirmed
                    {
                        self.next_step = Some(report.clone());
                    }
                }
                (Some(OutputFormat::Text), None) => {
                    terminal::report(&mut self.page, report, self.is_verbose)
                }
                (Some(OutputFormat::Json), None) => self.page.raw(&(render::json(report) + "\n")),
                (Some(OutputFormat::Json), Some(story)) => {
                    self.page.raw(
                        &(render::json(&ReportWithStory {
                            report,
                            story: story.rows().collect(),
                        }) + "\n"),
                    );
                }
                (Some(OutputFormat::Markdown), _) => self.page.raw(&render::markdown(report)),
                (Some(OutputFormat::Csv), _) => self.page.raw(&render::csv_row(report)),
                (Some(OutputFormat::Badge) | None, _) => {}
            }
        }
    }

    pub fn skipped(&mut self, path: &Path) {
        self.tally.skipped += 1;
        match self.format {
            Some(OutputFormat::Text) => terminal::skipped(&mut self.page, path),
            Some(_) => self.progress.suspend(|| {
                remark(&format!(
                    "skipped {}: it is JSON, but not evidence",
                    path.display()
                ))
            }),
            None => {}
        }
    }

    pub fn unreadable(&mut self, error: &anyhow::Error) {
        self.tally.unreadable += 1;
        self.page.flush();
        self.exit = self.progress.suspend(|| complain(error));
    }

    pub fn finish(mut self) -> Result<Exit> {
        self.progress.finish_and_clear();
        match self.format {
            Some(OutputFormat::Text) if self.is_batch => {
                terminal::summary(&mut self.page, &self.tally, self.next_step.as_ref())
            }
            Some(OutputFormat::Markdown) => self.page.raw(&render::markdown_summary(&self.tally)),
            Some(OutputFormat::Badge) => self.page.raw(&render::badge(&self.tally)),
            _ => {}
        }
        unless_closed(self.page.finish()).map(|()| self.exit)
    }
}

/// Prints one short result.
pub fn print(is_text: bool, draw: impl FnOnce(&mut Page)) -> Result<()> {
    let mut page = Page::new(is_text, ProgressBar::hidden());
    draw(&mut page);
    unless_closed(page.finish())
}
