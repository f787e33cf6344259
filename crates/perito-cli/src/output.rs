//! Sends results to standard output and diagnostics to standard error, and keeps the exit code.

use std::io::{self, Write};

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressStyle};
use perito_core::Report;
use perito_core::file_set::{CheckedPiece, FileResult, SkipReason};
use perito_core::render::{self, Length, Markdown, Tally};
use perito_core::story::Story;
use perito_core::text::visible;

use crate::args::{OutputArgs, OutputFormat};
use crate::exit::Exit;
use crate::terminal::{self, Terminal};

/// A batch with fewer files than this is over before a progress bar could be read.
const FILES_WORTH_A_BAR: usize = 200;

/// When the story of the work is printed after a report.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum StoryMode {
    Never,
    IfIntact,
    Always,
}

/// Writes a line to standard error.
pub fn remark(message: &str) {
    // If standard error is closed, there is no other place to report that.
    let _ = writeln!(io::stderr(), "perito: {}", visible(message));
}

pub fn write_bytes(bytes: &[u8]) -> Result<()> {
    let mut stdout = io::stdout().lock();
    ignore_closed_pipe(stdout.write_all(bytes).and_then(|()| stdout.flush()))
}

/// Prints one short result for people.
pub fn print(draw: impl FnOnce(&mut Terminal)) -> Result<()> {
    let mut terminal = Terminal::new(true, ProgressBar::hidden());
    draw(&mut terminal);
    ignore_closed_pipe(terminal.finish())
}

/// A reader such as `head` that closes the pipe must not change the exit code. A full disk must.
fn ignore_closed_pipe(written: io::Result<()>) -> Result<()> {
    match written {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write the output"),
    }
}

/// The output of one run over evidence.
pub struct Output {
    /// `None` with `--quiet`.
    format: Option<OutputFormat>,
    is_batch: bool,
    is_verbose: bool,
    allow_unconfirmed: bool,
    story_mode: StoryMode,
    terminal: Terminal,
    progress: ProgressBar,
    markdown: Markdown,
    tally: Tally,
    /// The first report that has a next step. A batch gives that advice once, at its end.
    report_with_advice: Option<Report>,
    exit: Exit,
}

impl Output {
    pub fn new(
        args: &OutputArgs,
        is_batch: bool,
        file_count: usize,
        story_mode: StoryMode,
        allow_unconfirmed: bool,
    ) -> Self {
        let format = if args.quiet {
            None
        } else {
            Some(args.format())
        };
        let progress = if args.quiet || file_count < FILES_WORTH_A_BAR {
            ProgressBar::hidden()
        } else {
            progress_bar(file_count)
        };
        let mut terminal = Terminal::new(format == Some(OutputFormat::Text), progress.clone());
        if format == Some(OutputFormat::Csv) {
            terminal.raw(&render::csv_header());
        }
        Self {
            format,
            is_batch,
            is_verbose: args.verbose,
            allow_unconfirmed,
            story_mode,
            terminal,
            progress,
            markdown: Markdown::new(if args.verbose {
                Length::Whole
            } else {
                Length::FitComment
            }),
            tally: Tally::default(),
            report_with_advice: None,
            exit: Exit::Success,
        }
    }

    pub fn file_result(&mut self, result: FileResult) {
        self.progress.inc(1);
        match result {
            FileResult::Checked { pieces, .. } => {
                self.is_batch |= pieces.len() > 1;
                for piece in pieces {
                    self.piece(piece);
                }
            }
            FileResult::Skipped { name, reason } => self.skipped(&name, reason),
            FileResult::Unreadable(error) => self.could_not_run(&error.to_string()),
            FileResult::NothingToCheck(folder) => {
                self.could_not_run(&format!("nothing to check in {folder}"))
            }
        }
    }

    pub fn could_not_run(&mut self, reason: &str) {
        self.tally.unreadable += 1;
        self.exit = Exit::CouldNotRun;
        self.terminal.flush();
        self.progress.suspend(|| remark(reason));
    }

    pub fn finish(mut self) -> Result<Exit> {
        self.progress.finish_and_clear();
        match self.format {
            Some(OutputFormat::Text) if self.is_batch => {
                terminal::summary(
                    &mut self.terminal,
                    &self.tally,
                    self.report_with_advice.as_ref(),
                );
            }
            Some(OutputFormat::Markdown) => self.terminal.raw(&self.markdown.finish(&self.tally)),
            Some(OutputFormat::Badge) => self.terminal.raw(&render::badge(&self.tally)),
            _ => {}
        }
        ignore_closed_pipe(self.terminal.finish())?;
        Ok(self.exit)
    }

    fn piece(&mut self, CheckedPiece { report, evidence }: CheckedPiece) {
        self.tally.add(&report);
        self.exit = self.exit.max(Exit::of(&report, self.allow_unconfirmed));
        let story = match self.story_mode {
            StoryMode::Never => None,
            StoryMode::IfIntact => evidence.and_then(|evidence| evidence.into_story(&report)),
            StoryMode::Always => {
                evidence.and_then(|evidence| evidence.into_unverified_story(&report))
            }
        };
        match (self.format, story) {
            (Some(OutputFormat::Text), Some(story)) => {
                terminal::story(&mut self.terminal, &report, &story, self.is_verbose)
            }
            (Some(OutputFormat::Text), None) if self.is_batch && !self.is_verbose => {
                terminal::brief(&mut self.terminal, &report);
                if report.answers.next_step.is_some() && !self.allow_unconfirmed {
                    self.report_with_advice.get_or_insert(report);
                }
            }
            (Some(OutputFormat::Text), None) => {
                terminal::report(&mut self.terminal, &report, self.is_verbose)
            }
            (Some(OutputFormat::Json), None) => self.terminal.raw(&(render::json(&report) + "\n")),
            (Some(OutputFormat::Json), Some(story)) => self.json_with_story(&report, &story),
            (Some(OutputFormat::Markdown), _) => self.terminal.raw(&self.markdown.report(&report)),
            (Some(OutputFormat::Csv), _) => self.terminal.raw(&render::csv_row(&report)),
            (Some(OutputFormat::Badge) | None, _) => {}
        }
    }

    /// Adds `story` as the report's last member. It is written row by row, since all of its JSON is
    /// several times the size of the evidence.
    fn json_with_story(&mut self, report: &Report, story: &Story) {
        let report = render::json(report);
        self.terminal
            .raw(report.strip_suffix('}').unwrap_or(&report));
        self.terminal.raw(",\"story\":[");
        for row in story.rows() {
            if row.index > 0 {
                self.terminal.raw(",");
            }
            self.terminal.raw(&render::json(&row));
        }
        self.terminal.raw("]}\n");
    }

    fn skipped(&mut self, name: &str, reason: SkipReason) {
        self.tally.skipped += 1;
        match self.format {
            Some(OutputFormat::Text) => terminal::skipped(&mut self.terminal, name, reason),
            Some(_) => self
                .progress
                .suspend(|| remark(&format!("skipped {name}: it is {reason}"))),
            None => {}
        }
    }
}

/// The bar draws itself only on a terminal.
fn progress_bar(file_count: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("Checking {wide_bar} {pos}/{len}");
    ProgressBar::new(file_count as u64)
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
}
