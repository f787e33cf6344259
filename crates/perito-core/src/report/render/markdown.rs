//! Reports as Markdown, for a comment on a pull request.

use perito_encoding::text::{clip, plural, visible};

use super::tally::Tally;
use crate::report::story::{Assurance, Row, Story, fold_reads};
use crate::report::{Batch, Fact, Report, ReportSection, Tone, list_totals};

/// GitHub refuses a comment of more than 65,536 characters. This leaves room for the closing lines.
const COMMENT_BYTES: usize = 62_000;
/// The room for a batch's table, so that the worst results can follow it in full.
const TABLE_BYTES: usize = 24_000;
/// The room for each of a report's lists.
const SECTION_BYTES: usize = 5_000;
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

/// Writes one document.
pub struct Markdown {
    length: Length,
    bytes_written: usize,
    parts_left_out: usize,
}

impl Markdown {
    /// Starts a document.
    pub fn new(length: Length) -> Self {
        Self {
            length,
            bytes_written: 0,
            parts_left_out: 0,
        }
    }

    /// A whole run. One result is written in full. Several get totals and a table, and then the
    /// results that need attention, the worst first. With [`Length::Whole`] the others follow too.
    pub fn batch(mut self, batch: &Batch<'_>) -> String {
        let is_single = batch.reports.len() == 1 && batch.not_checked.is_empty();
        let mut text = String::new();
        if !is_single {
            text = self.fit(self.overview(batch));
        }
        for report in batch.worst_first() {
            if batch.reports.len() == 1 || self.length == Length::Whole || report.needs_attention()
            {
                text += &self.report(report);
            }
        }
        text + &self.finish(batch, "more result")
    }

    /// The section for one report. It is empty if there is no room left for it.
    pub fn report(&mut self, report: &Report) -> String {
        self.fit(self.write(report))
    }

    /// The work: the outline if `with_outline`, and then the rows with these indexes.
    pub fn story(
        &mut self,
        report: &Report,
        story: &Story,
        with_outline: bool,
        rows: &[usize],
    ) -> String {
        let mut text = String::from("### The work\n\n");
        if let Some((_, note)) = report.story_note() {
            text += &format!("*{note}*\n\n");
        }
        if with_outline {
            for turn in story.turns() {
                let mut lines = vec![format!("- **{}**: {}", turn.section.title, turn.activity)];
                for (label, words) in [("Asked", &turn.request), ("Ended", &turn.outcome)] {
                    if !words.is_empty() {
                        lines.push(format!("  - {label}: {}", self.code(words)));
                    }
                }
                for (severity, rule) in &turn.findings {
                    lines.push(format!("  - **{severity} finding: {rule}**"));
                }
                text += &self.fit(lines.join("\n") + "\n");
            }
        }
        let rows: Vec<Row> = rows.iter().filter_map(|index| story.row(*index)).collect();
        for section in rows.chunk_by(|one, next| one.section.index == next.section.index) {
            if let Some(first) = section.first() {
                text += &self.fit(format!("\n#### {}\n\n", first.section.title));
            }
            for group in fold_reads(section) {
                if group.len() > 1 && self.length == Length::FitComment {
                    text += &self.fit(format!("- *{} reads and searches*\n", group.len()));
                    continue;
                }
                for row in group {
                    text += &self.fit(self.story_row(row));
                }
            }
        }
        text + "\n"
    }

    /// The closing lines. `part` is what to call each part for which there was no room.
    pub fn finish(self, batch: &Batch<'_>, part: &str) -> String {
        let mut text = String::new();
        if self.parts_left_out > 0 {
            text += &format!(
                "*{} left out, {CUT_NOTE}.*\n\n",
                plural(self.parts_left_out, part)
            );
        }
        let settings = self.code(&batch.settings.to_string());
        text + &format!("**{}** {settings}\n", Tally::of(batch))
    }

    /// Returns the text if there is room for it. Once a part is left out, so are all later ones.
    fn fit(&mut self, text: String) -> String {
        let is_full = self.parts_left_out > 0 || self.bytes_written + text.len() > COMMENT_BYTES;
        if self.length == Length::FitComment && self.bytes_written > 0 && is_full {
            self.parts_left_out += 1;
            return String::new();
        }
        self.bytes_written += text.len();
        text
    }

    fn overview(&self, batch: &Batch<'_>) -> String {
        let tally = Tally::of(batch);
        let mut lines = vec![
            format!(
                "## {} {}",
                symbol(tally.tone()),
                plural(tally.total(), "result")
            ),
            String::new(),
            format!("- **Totals:** {tally}"),
        ];
        for (label, totals) in [("Signers", batch.by_signer()), ("Rules", batch.by_rule())] {
            if !totals.is_empty() {
                lines.push(format!(
                    "- **{label}:** {}",
                    self.code(&list_totals(&totals))
                ));
            }
        }
        let ledgers = batch.ledgers();
        let ledgers = ledgers
            .iter()
            .map(|it| format!("- **Ledger:** {}", self.code(&it.summary)));
        self.add_lines(ledgers, SECTION_BYTES, &mut lines);

        lines.push("\n| File | Evidence | Work | Tests |\n|---|---|---|---|".into());
        let rows = batch.worst_first().into_iter().map(|it| self.table_row(it));
        self.add_lines(rows, TABLE_BYTES, &mut lines);

        if !batch.not_checked.is_empty() {
            lines.push("\n**Other files**\n".into());
            let files = batch.not_checked.iter().map(|it| {
                format!(
                    "- {}: {} {}",
                    it.status,
                    self.code(&it.file),
                    self.code(&it.reason)
                )
            });
            self.add_lines(files, SECTION_BYTES, &mut lines);
        }
        lines.join("\n") + "\n\n"
    }

    fn table_row(&self, report: &Report) -> String {
        let evidence = report.about_the_evidence();
        let work = match report.concern_about_the_work() {
            Some(concern) => format!("{} {}", symbol(concern.tone), concern.short),
            None if report.is_judged() => report.answers.work.short.clone(),
            None => "Not judged".to_owned(),
        };
        let tests: &str = report.tests.as_ref().map_or("", |tests| tests.state.into());
        // A bar ends a cell even inside a code span, and a backslash before it would undo its escape.
        let file = self
            .code(&report.place().replace("\\|", "\\ |"))
            .replace('|', "\\|");
        format!(
            "| {file} | {} {} | {work} | {tests} |",
            symbol(evidence.tone),
            evidence.short
        )
    }

    fn story_row(&self, row: &Row) -> String {
        let mut text = String::new();
        for item in &row.items {
            let place = item.place.iter().map(ToString::to_string);
            let title: Vec<String> = place.chain([item.label.clone()]).collect();
            text += &format!("- {}", self.code(&title.join(" ")));
            if item.assurance > Assurance::Recomputed && item.assurance != Assurance::Transcript {
                text += &format!(" ({})", item.assurance.explanation());
            }
            for words in [&item.code, &item.prose, &item.output] {
                if !words.is_empty() {
                    text += &format!(" {}", self.code(words.trim_end()));
                }
            }
            for (rule, severity) in item.findings.iter().zip(&item.severities) {
                text += &format!(" **{severity} finding: {rule}**");
            }
            text.push('\n');
        }
        text
    }

    fn write(&self, report: &Report) -> String {
        let title = report.title();
        let format = report
            .format
            .map_or("unknown format", |format| format.title());
        let mut lines = vec![
            format!("### {} {}", symbol(title.tone), title.short),
            String::new(),
        ];
        if let Some(tests) = &report.tests {
            lines.extend([format!("**{}**", self.code(&tests.message)), String::new()]);
        }
        lines.extend([
            self.code(&title.text),
            String::new(),
            format!("{} ({format})", self.code(&report.place())),
        ]);
        let sections = report.sections();
        let (leading, others): (Vec<_>, Vec<_>) =
            sections.iter().partition(|it| it.kind.is_leading());
        self.write_facts(report.request_facts(), &mut lines);
        for section in leading {
            self.write_section(section, &mut lines);
        }
        if report.is_judged() {
            lines.push(format!(
                "\n**Work:** {}",
                self.code(&report.answers.work.text)
            ));
            self.write_facts(
                report.result_facts().chain(report.other_facts()),
                &mut lines,
            );
        }
        for section in others {
            self.write_section(section, &mut lines);
        }
        self.write_evidence(report, &mut lines);
        if let Some(step) = &report.answers.next_step {
            lines.extend([String::new(), format!("**Next:** {step}")]);
        }
        lines.join("\n") + "\n\n"
    }

    fn write_facts<'a>(&self, facts: impl Iterator<Item = &'a Fact>, lines: &mut Vec<String>) {
        for (index, fact) in facts.enumerate() {
            if index == 0 {
                lines.push(String::new());
            }
            lines.push(format!("- **{}:** {}", fact.label, self.code(&fact.value)));
        }
    }

    fn write_evidence(&self, report: &Report, lines: &mut Vec<String>) {
        let answers = &report.answers;
        lines.push(format!(
            "\n**Evidence**\n\n- **Intact?** {}: {}",
            answers.intact.short,
            self.code(&answers.intact.text)
        ));
        if let Some(signer) = &report.signer {
            lines.push(format!(
                "- **Signer:** {}, key id `{}`",
                self.code(&answers.signer.short),
                signer.key_id
            ));
        }
        if report.is_intact() {
            if answers.signer.tone != Tone::Good || report.has_identity() {
                lines.push(format!("- **Trust:** {}", self.code(&answers.signer.text)));
            }
            lines.push(format!(
                "- **Time:** {}",
                self.code(&report.timestamp.message)
            ));
        }
        if let Some(digest) = report.sha256 {
            lines.push(format!("- **File SHA-256:** `{digest}`"));
        }
    }

    /// Adds as many of the items as fit in `room` bytes, and says how many did not.
    fn add_lines(
        &self,
        items: impl ExactSizeIterator<Item = String>,
        room: usize,
        lines: &mut Vec<String>,
    ) {
        let total = items.len();
        let mut bytes = 0;
        for (written, item) in items.enumerate() {
            bytes += item.len();
            if self.length == Length::FitComment && bytes > room {
                lines.push(format!("\n*and {} more, {CUT_NOTE}*", total - written));
                return;
            }
            lines.push(item);
        }
    }

    fn write_section(&self, section: &ReportSection<'_>, lines: &mut Vec<String>) {
        lines.extend([
            String::new(),
            format!("**{}**", section.kind.title()),
            String::new(),
        ]);
        let items = section.lines.iter().map(|line| match &line.tag {
            Some(tag) => format!("- **{tag}**: {}", self.code(&line.text())),
            None => format!("- {}", self.code(&line.text())),
        });
        self.add_lines(items, SECTION_BYTES, lines);
    }

    fn code(&self, text: &str) -> String {
        code_span(text, self.length)
    }
}

/// Anything that may quote evidence goes in a code span. Backslash escapes would not do, because
/// forges still make links of addresses, mentions and issue numbers in escaped text.
pub(super) fn code_span(text: &str, length: Length) -> String {
    let text = visible(text);
    let text = match length {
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

pub(super) const CUT_NOTE: &str = "cut to fit a comment on GitHub; `--verbose` writes everything";

pub(super) fn symbol(tone: Tone) -> &'static str {
    match tone {
        Tone::Good => "✅",
        Tone::Caution | Tone::Neutral => "⚠️",
        Tone::Bad => "❌",
    }
}
