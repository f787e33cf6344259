//! Sends results to standard output and diagnostics to standard error, and keeps the exit code.

use std::collections::{HashMap, HashSet};
use std::io::{self, Write};

use anyhow::{Context, Result, bail};
use indicatif::{ProgressBar, ProgressStyle};
use perito_core::file_set::{CheckedPiece, FileResult, FileSet, Files, GivenFile};
use perito_core::render::{self, Length, Markdown, Tally};
use perito_core::report::{
    Batch, FileStatus, NotChecked, SessionLine, Settings, tally_of_sessions,
};
use perito_core::story::{Excerpt, SHORT_STORY_ROWS, Story};
use perito_core::text::visible;
use perito_core::{Receiver, Report, Timestamp};

use crate::args::{OutputArgs, OutputFormat};
use crate::exit::Exit;
use crate::terminal::{self, Terminal};

/// A batch with fewer files than this is over before a progress bar could be read.
const FILES_WORTH_A_BAR: usize = 200;

/// When the story of the work is printed after a report, and which part of it if not all.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum StoryMode {
    Never,
    IfIntact(Option<Excerpt>),
    Always(Option<Excerpt>),
}

/// Writes a line to standard error.
pub fn remark(message: &str) {
    // If standard error is closed, there is no other place to report that.
    let _ = writeln!(io::stderr(), "perito: {}", visible(message));
}

/// Asks a question. Only "y" and "yes" are a yes.
pub fn confirm(question: &str) -> Result<bool> {
    let mut stderr = io::stderr();
    write!(stderr, "\n{} [y/N] ", visible(question))?;
    stderr.flush()?;
    let mut answer = String::new();
    if io::stdin().read_line(&mut answer)? == 0 {
        writeln!(stderr)?;
    }
    Ok(matches!(
        answer.trim().to_ascii_lowercase().as_str(),
        "y" | "yes"
    ))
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
    /// For a list of a project's sessions: those that ended before this time are left out.
    sessions_since: Option<Timestamp>,
    terminal: Terminal,
    progress: ProgressBar,
    settings: Settings,
    /// The reports that are printed at the end, when the totals are known.
    reports: Vec<Report>,
    not_checked: Vec<NotChecked>,
    /// Files that are not evidence by themselves. Whether one served some evidence is known only at the end.
    other_files: Vec<GivenFile>,
    /// By the id of a signature or a compared file: the name of the first evidence that it served.
    served: HashMap<usize, String>,
    has_result: bool,
    exit: Exit,
}

impl Output {
    pub fn new(
        args: &OutputArgs,
        is_batch: bool,
        file_count: usize,
        story_mode: StoryMode,
        allow_unconfirmed: bool,
        settings: Settings,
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
        Self {
            format,
            is_batch,
            is_verbose: args.verbose,
            allow_unconfirmed,
            story_mode,
            sessions_since: None,
            terminal: Terminal::new(format == Some(OutputFormat::Text), progress.clone()),
            progress,
            settings,
            reports: Vec::new(),
            not_checked: Vec::new(),
            other_files: Vec::new(),
            served: HashMap::new(),
            has_result: false,
            exit: Exit::Success,
        }
    }

    /// For a list of a project's sessions. Even a few can take long, so it always shows progress.
    pub fn for_sessions(
        args: &OutputArgs,
        count: usize,
        since: Timestamp,
        settings: Settings,
    ) -> Self {
        let mut output = Self::new(args, true, 0, StoryMode::Never, false, settings);
        output.sessions_since = Some(since);
        if !args.quiet {
            output.progress = progress_bar(count);
            output.progress.tick();
            output.terminal =
                Terminal::new(args.format() == OutputFormat::Text, output.progress.clone());
        }
        output
    }

    /// Checks the files, prints the results and returns the exit code.
    pub fn run(mut self, set: FileSet<'_>, files: &dyn Files, receiver: &Receiver) -> Result<Exit> {
        let progress = self.progress.clone();
        let on_progress = move |count: usize| progress.inc(count as u64);
        let set = FileSet {
            on_progress: Some(&on_progress),
            ..set
        };
        if self.is_batch {
            self.other_files = set.supporting_files().into_iter().cloned().collect();
        }
        if let Err(error) = set.check(files, receiver, &mut |result| self.file_result(result)) {
            let reason = error.to_string();
            self.could_not_run(&reason);
            self.account_for("(the run)", FileStatus::Unreadable, reason);
        }
        self.finish()
    }

    fn file_result(&mut self, result: FileResult) {
        match result {
            FileResult::Checked {
                file,
                pieces,
                related,
            } => {
                for id in related {
                    self.served.entry(id).or_insert_with(|| file.name.clone());
                }
                self.is_batch |= pieces.len() > 1;
                for piece in pieces {
                    self.piece(piece);
                }
            }
            FileResult::Skipped { name, reason } => {
                let is_listed = self.format == Some(OutputFormat::Text) && self.is_batch;
                if self.format.is_some() && !is_listed {
                    self.progress
                        .suspend(|| remark(&format!("skipped {name}: it is {reason}")));
                }
                self.account_for(&name, FileStatus::Skipped, reason.to_string());
            }
            FileResult::Ignored(file) => self.other_files.push(file),
            FileResult::Unreadable(error) => {
                self.could_not_run(&error.to_string());
                self.account_for(&error.name, FileStatus::Unreadable, error.reason);
            }
            FileResult::NothingToCheck(folder) => {
                self.could_not_run(&format!("nothing to check in {folder}"));
                self.account_for(&folder, FileStatus::Unreadable, "nothing to check".into());
            }
        }
    }

    fn account_for(&mut self, file: &str, status: FileStatus, reason: String) {
        self.not_checked.push(NotChecked {
            file: file.to_owned(),
            status,
            reason,
        });
    }

    fn account_for_other_files(&mut self) {
        // A folder may be given both as evidence and to compare with.
        let mut listed: HashSet<String> = HashSet::new();
        listed.extend(self.reports.iter().map(|report| report.file.clone()));
        listed.extend(self.not_checked.iter().map(|other| other.file.clone()));
        for file in std::mem::take(&mut self.other_files) {
            if !listed.insert(file.name.clone()) {
                continue;
            }
            let (status, reason) = match self.served.get(&file.id) {
                Some(evidence) => (FileStatus::Supporting, format!("goes with {evidence}")),
                None => (FileStatus::Skipped, "not evidence by itself".into()),
            };
            self.account_for(&file.name, status, reason);
        }
    }

    fn could_not_run(&mut self, reason: &str) {
        self.exit = Exit::CouldNotRun;
        self.terminal.flush();
        self.progress.suspend(|| remark(reason));
    }

    fn finish(mut self) -> Result<Exit> {
        self.progress.finish_and_clear();
        if let Some(since) = self.sessions_since
            && !self.has_result
            && self.exit == Exit::Success
        {
            bail!("no session of this project ended at {since} or later");
        }
        self.account_for_other_files();
        let batch = Batch {
            reports: self.reports.iter().collect(),
            not_checked: &self.not_checked,
            settings: &self.settings,
        };
        // Each story has already been printed, with its report.
        let has_only_stories = self.story_mode != StoryMode::Never
            && self.reports.is_empty()
            && self.not_checked.is_empty();
        let markdown = Markdown::new(self.length());
        let terminal = &mut self.terminal;
        let sessions: Option<Vec<SessionLine<'_>>> = self.sessions_since.map(|_| {
            let mut sessions: Vec<SessionLine<'_>> =
                self.reports.iter().map(SessionLine::of).collect();
            sessions.sort_by_key(|session| session.time);
            sessions
        });
        match self.format {
            Some(OutputFormat::Json) | None => {}
            Some(OutputFormat::Text) if let Some(sessions) = &sessions => {
                terminal::sessions(terminal, sessions, self.is_verbose);
            }
            Some(OutputFormat::Markdown) if let Some(sessions) = &sessions => {
                terminal.raw(&(markdown.batch(&batch) + "\n"));
                for (label, text) in tally_of_sessions(sessions) {
                    terminal.raw(&format!("- **{label}.** {text}\n"));
                }
            }
            _ if has_only_stories => {}
            Some(OutputFormat::Text) if self.is_batch => {
                terminal::batch(terminal, &batch, self.is_verbose, !self.allow_unconfirmed);
            }
            Some(OutputFormat::Text) => {
                for report in &self.reports {
                    terminal::report(terminal, report, self.is_verbose);
                }
            }
            Some(OutputFormat::Markdown) => terminal.raw(&markdown.batch(&batch)),
            Some(OutputFormat::Csv) => terminal.raw(&render::csv(&batch)),
            Some(OutputFormat::Badge) => terminal.raw(&render::badge(&Tally::of(&batch))),
        }
        ignore_closed_pipe(self.terminal.finish())?;
        // The process is about to end, and freeing a batch's reports would take a tenth of its time.
        std::mem::forget(self.reports);
        Ok(self.exit)
    }

    fn length(&self) -> Length {
        if self.is_verbose {
            Length::Whole
        } else {
            Length::FitComment
        }
    }

    fn piece(
        &mut self,
        CheckedPiece {
            report, evidence, ..
        }: CheckedPiece,
    ) {
        if let Some(since) = self.sessions_since
            && SessionLine::of(&report)
                .time
                .is_some_and(|time| time < since)
        {
            return;
        }
        self.has_result = true;
        self.exit = self.exit.max(Exit::of(&report, self.allow_unconfirmed));
        let (story, excerpt) = match (self.story_mode, evidence) {
            (StoryMode::IfIntact(part), Some(evidence)) => (evidence.into_story(&report), part),
            (StoryMode::Always(part), Some(evidence)) => {
                (evidence.into_unverified_story(&report), part)
            }
            _ => (None, None),
        };
        match (self.format, story) {
            (None, _) => {}
            (Some(OutputFormat::Json), None) => {
                let line = render::json_report(&report, &self.settings);
                self.terminal.raw(&(line + "\n"));
            }
            (Some(OutputFormat::Csv | OutputFormat::Badge), _) | (_, None) => {
                self.reports.push(report);
            }
            (Some(format), Some(story)) => self.story(format, &report, &story, excerpt),
        }
    }

    fn story(
        &mut self,
        format: OutputFormat,
        report: &Report,
        story: &Story,
        excerpt: Option<Excerpt>,
    ) {
        let is_shown_whole = self.is_verbose
            || format == OutputFormat::Json
            || story.row_count() <= SHORT_STORY_ROWS
            || story.turns().all(|turn| turn.request.is_empty());
        let rows = match excerpt {
            Some(excerpt) => story.excerpt(excerpt),
            None if is_shown_whole || format == OutputFormat::Markdown => {
                (0..story.row_count()).collect()
            }
            None => Vec::new(),
        };
        match excerpt {
            Some(Excerpt::Turn(number)) if rows.is_empty() => {
                return self.could_not_run(&format!("{} has no turn {number}", report.place()));
            }
            Some(Excerpt::Event { number, .. }) if rows.is_empty() => {
                return self.could_not_run(&format!("{} has no event #{number}", report.place()));
            }
            _ => {}
        }
        match format {
            OutputFormat::Json => self.json_with_story(report, story, &rows),
            OutputFormat::Markdown => {
                let batch = Batch {
                    reports: vec![report],
                    not_checked: &[],
                    settings: &self.settings,
                };
                let mut markdown = Markdown::new(self.length());
                self.terminal.raw(&markdown.report(report));
                self.terminal
                    .raw(&markdown.story(report, story, excerpt.is_none(), &rows));
                self.terminal.raw(&markdown.finish(&batch, "more step"));
            }
            _ => terminal::story(
                &mut self.terminal,
                report,
                story,
                excerpt,
                &rows,
                self.is_verbose,
            ),
        }
    }

    /// Adds `story` as the report's last member. It is written row by row, since all of its JSON is
    /// several times the size of the evidence.
    fn json_with_story(&mut self, report: &Report, story: &Story, rows: &[usize]) {
        let report = render::json_report(report, &self.settings);
        self.terminal
            .raw(report.strip_suffix('}').unwrap_or(&report));
        self.terminal.raw(",\"story\":[");
        for (count, row) in rows
            .iter()
            .filter_map(|index| story.row(*index))
            .enumerate()
        {
            if count > 0 {
                self.terminal.raw(",");
            }
            self.terminal.raw(&render::json(&row));
        }
        self.terminal.raw("]}\n");
    }
}

/// The bar draws itself only on a terminal.
pub fn progress_bar(file_count: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("Checking {wide_bar} {pos}/{len}");
    ProgressBar::new(file_count as u64)
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
}
