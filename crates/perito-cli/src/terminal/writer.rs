//! Standard output, with layout. Control characters in the text are escaped here.

use std::io::{self, IsTerminal, Write};

use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};
use indicatif::ProgressBar;
use perito_core::report::Tone;
use perito_core::text::{is_workflow_command, visible};

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();

const BUFFER_BYTES: usize = 16 * 1024;

pub fn style_of(tone: Tone) -> Style {
    match tone {
        Tone::Good => AnsiColor::Green.on_default(),
        Tone::Caution => AnsiColor::Yellow.on_default(),
        Tone::Bad => AnsiColor::Red.on_default(),
        Tone::Neutral => PLAIN,
    }
}

pub fn symbol_of(tone: Tone) -> char {
    match tone {
        Tone::Good => '✓',
        Tone::Caution => '!',
        Tone::Bad => '✗',
        Tone::Neutral => '·',
    }
}

pub struct Terminal {
    stdout: AutoStream<io::Stdout>,
    has_colour: bool,
    /// `None` where lines should not be wrapped, as in a pipe.
    width: Option<usize>,
    progress: ProgressBar,
    buffer: String,
    written: io::Result<()>,
}

impl Terminal {
    pub fn new(is_for_people: bool, progress: ProgressBar) -> Self {
        let is_terminal = is_for_people && io::stdout().is_terminal();
        let has_colour = is_terminal && AutoStream::choice(&io::stdout()) != ColorChoice::Never;
        let stdout = if has_colour {
            AutoStream::always(io::stdout())
        } else {
            AutoStream::always_ansi(io::stdout())
        };
        let size = if is_terminal {
            terminal_size::terminal_size()
        } else {
            None
        };
        let width = size.map(|(width, _)| usize::from(width.0).min(120));
        Self {
            stdout,
            has_colour,
            width,
            progress,
            buffer: String::new(),
            written: Ok(()),
        }
    }

    /// Prints text as it is. Use it only for text that the core has already escaped.
    pub fn raw(&mut self, text: &str) {
        self.buffer.push_str(text);
        if self.buffer.len() >= BUFFER_BYTES {
            self.flush();
        }
    }

    pub fn blank(&mut self) {
        self.raw("\n");
    }

    /// Prints a label and then one line of text. Wrapped lines are indented under the text, so that
    /// text from evidence can never start a line and pass for Perito's own. A line that a
    /// workflow would take for a command gets a backslash in front.
    pub fn line(&mut self, (lead_style, lead): (Style, &str), (style, text): (Style, &str)) {
        let lead = visible(lead);
        let text = visible(text);
        let indent = textwrap::core::display_width(&lead);
        let lines = match self.width {
            Some(width) => textwrap::wrap(
                &text,
                textwrap::Options::new(width.saturating_sub(indent).max(20))
                    .word_splitter(textwrap::WordSplitter::NoHyphenation),
            ),
            None => vec![text.as_ref().into()],
        };
        let [lead_style, style] =
            [lead_style, style].map(|style| if self.has_colour { style } else { PLAIN });
        for (index, line) in lines.iter().enumerate() {
            let lead = if index == 0 { &*lead } else { "" };
            let padding = if index == 0 { 0 } else { indent };
            let start = if lead.trim().is_empty() { line } else { lead };
            let guard = if is_workflow_command(start) { "\\" } else { "" };
            self.raw(&format!(
                "{guard}{lead_style}{lead}{lead_style:#}{:padding$}{style}{line}{style:#}\n",
                ""
            ));
        }
    }

    /// Prints one line of a table. Only the last cell may hold text from evidence, and it is cut to fit.
    pub fn row(&mut self, cells: &[(Style, String)], widths: &[usize]) {
        let Some(((last_style, last), cells)) = cells.split_last() else {
            return;
        };
        let mut room: usize = self.width.unwrap_or(usize::MAX);
        for ((style, text), width) in cells.iter().zip(widths) {
            let style: Style = if self.has_colour { *style } else { PLAIN };
            self.raw(&format!("{style}{text:width$}{style:#}  "));
            room = room.saturating_sub(width + 2);
        }
        let mut text: String = visible(last).into_owned();
        if textwrap::core::display_width(&text) > room.max(20) {
            while textwrap::core::display_width(&text) >= room.max(20) {
                text.pop();
            }
            text.push('…');
        }
        let style: Style = if self.has_colour { *last_style } else { PLAIN };
        self.raw(&format!("{style}{text}{style:#}\n"));
    }

    /// A labelled line of a report.
    pub fn field(&mut self, label: &str, style: Style, text: &str) {
        self.line((DIM, &format!("  {label:<13} ")), (style, text));
    }

    pub fn flush(&mut self) {
        if self.written.is_ok() {
            self.written = self.progress.suspend(|| {
                self.stdout
                    .write_all(self.buffer.as_bytes())
                    .and_then(|()| self.stdout.flush())
            });
        }
        self.buffer.clear();
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.flush();
        self.written
    }
}
