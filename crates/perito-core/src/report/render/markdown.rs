//! Reports as Markdown, for a comment on a pull request.

use super::tally::Tally;
use crate::encoding::text::{clip, plural, visible};
use crate::report::{Report, ReportSection, Tone};

/// GitHub refuses a comment of more than 65,536 characters. This leaves room for the closing lines.
const COMMENT_BYTES: usize = 64_000;
/// Good results may take up only this much of a comment, so that there is room for a bad result that
/// comes after them.
const GOOD_RESULTS_BYTES: usize = 24_000;
/// The room for each of a report's lists.
const SECTION_BYTES: usize = 6_000;
/// The most characters of one message.
const MESSAGE_LENGTH: usize = 500;

/// How long the Markdown may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Length {
    /// It is cut to fit a comment on GitHub, and says where.
    FitComment,
    /// Nothing is left out.
    Whole,
}

/// Writes the reports of one run, one after another.
pub struct Markdown {
    length: Length,
    bytes_written: usize,
    reports_left_out: usize,
}

impl Markdown {
    /// Starts a run.
    pub fn new(length: Length) -> Self {
        Self {
            length,
            bytes_written: 0,
            reports_left_out: 0,
        }
    }

    /// The section for one report. It is empty if there is no room left for it.
    pub fn report(&mut self, report: &Report) -> String {
        let text = self.write(report);
        let room = if report.answers.headline.tone == Tone::Good {
            GOOD_RESULTS_BYTES
        } else {
            COMMENT_BYTES
        };
        if self.length == Length::FitComment
            && self.bytes_written > 0
            && self.bytes_written + text.len() > room
        {
            self.reports_left_out += 1;
            return String::new();
        }
        self.bytes_written += text.len();
        text
    }

    /// The closing lines of the run.
    pub fn finish(self, tally: &Tally) -> String {
        let mut text = String::new();
        if self.reports_left_out > 0 {
            text += &format!(
                "*{} left out, {CUT_NOTE}.*\n\n",
                plural(self.reports_left_out, "more result")
            );
        }
        text + &format!(
            "{} **{tally}** Checked by Perito {}.\n",
            symbol(tally.tone()),
            env!("CARGO_PKG_VERSION")
        )
    }

    fn write(&self, report: &Report) -> String {
        let answers = &report.answers;
        let format = report
            .format
            .map_or("unknown format", |format| format.title());
        let mut lines = vec![
            format!(
                "### {} {}",
                symbol(answers.headline.tone),
                answers.headline.short
            ),
            String::new(),
            format!("{} ({format})", self.code(&report.place())),
            String::new(),
            format!(
                "- **Intact?** {}: {}",
                answers.intact.short,
                self.code(&answers.intact.text)
            ),
        ];
        if let Some(signer) = &report.signer {
            lines.push(format!(
                "- **Signer:** {}, key id `{}`",
                self.code(&answers.signer.short),
                signer.key_id
            ));
        }
        if report.is_intact() {
            if answers.signer.tone != Tone::Good {
                lines.push(format!("- **Trust:** {}", self.code(&answers.signer.text)));
            }
            lines.push(format!(
                "- **Time:** {}",
                self.code(&report.timestamp.message)
            ));
        }
        if report.is_judged() {
            lines.push(format!("- **Work:** {}", self.code(&answers.work.text)));
            for fact in &report.summary {
                lines.push(format!("  - {}: {}", fact.label, self.code(&fact.value)));
            }
        }
        if let Some(digest) = report.sha256 {
            lines.push(format!("- **File SHA-256:** `{digest}`"));
        }
        for section in report.sections() {
            self.write_section(&section, &mut lines);
        }
        if let Some(step) = &answers.next_step {
            lines.extend([String::new(), format!("**Next:** {step}")]);
        }
        lines.join("\n") + "\n\n"
    }

    fn write_section(&self, section: &ReportSection<'_>, lines: &mut Vec<String>) {
        lines.extend([
            String::new(),
            format!("**{}**", section.kind.title()),
            String::new(),
        ]);
        let mut bytes = 0;
        for (written, line) in section.lines.iter().enumerate() {
            let tag = line
                .tag
                .as_ref()
                .map(|tag| format!("**{tag}**: "))
                .unwrap_or_default();
            let item = format!("- {tag}{}", self.code(&line.text()));
            bytes += item.len();
            if self.length == Length::FitComment && bytes > SECTION_BYTES {
                lines.push(format!(
                    "- *and {} more, {CUT_NOTE}*",
                    section.lines.len() - written
                ));
                return;
            }
            lines.push(item);
        }
    }

    /// Anything that may quote evidence goes in a code span. Backslash escapes would not do, because
    /// forges still make links of addresses, mentions and issue numbers in escaped text.
    fn code(&self, text: &str) -> String {
        let text = visible(text);
        let text = match self.length {
            Length::FitComment => clip(&text, MESSAGE_LENGTH),
            Length::Whole => text.as_ref().into(),
        };
        let longest_run = text
            .split(|character| character != '`')
            .map(str::len)
            .max()
            .unwrap_or(0);
        let fence = "`".repeat(longest_run + 1);
        let gap = if longest_run > 0 || text.is_empty() {
            " "
        } else {
            ""
        };
        format!("{fence}{gap}{text}{gap}{fence}")
    }
}

const CUT_NOTE: &str = "cut to fit a comment on GitHub; `--verbose` writes everything";

fn symbol(tone: Tone) -> &'static str {
    match tone {
        Tone::Good => "✅",
        Tone::Caution | Tone::Neutral => "⚠️",
        Tone::Bad => "❌",
    }
}
