//! The work, turn by turn.

use anstyle::Style;
use perito_core::Report;
use perito_core::report::{Citation, SectionKind, Tone};
use perito_core::story::{Assurance, Item, Section, Story};
use perito_core::text::clip;

use super::report::{Detail, details, headline, section_line};
use super::writer::{BOLD, DIM, PLAIN, Terminal, style_of};

/// How much of an output is shown without `--verbose`. Prompts, claims and commands are always whole.
const OUTPUT_LINES: usize = 6;
const OUTPUT_LINE_LENGTH: usize = 160;

/// The margin that holds an event's number.
const GUTTER: &str = "          ";

pub fn story(terminal: &mut Terminal, report: &Report, story: &Story, is_verbose: bool) {
    details(
        terminal,
        report,
        if is_verbose {
            Detail::Everything
        } else {
            Detail::WholeLists
        },
    );
    terminal.blank();
    if let Some((tone, note)) = report.story_note() {
        let style = if tone == Tone::Bad {
            style_of(tone).bold()
        } else {
            DIM
        };
        terminal.line((PLAIN, ""), (style, note));
    }
    let mut current: Option<Section> = None;
    for row in story.rows() {
        if current
            .as_ref()
            .is_none_or(|section| section.index != row.section.index)
        {
            heading(terminal, &row.section, current.as_ref());
            current = Some(row.section);
        }
        for item in &row.items {
            draw_item(terminal, item, is_verbose);
        }
    }
    // A long story scrolls the report off the screen, so the headline and the findings are repeated.
    terminal.blank();
    headline(terminal, report);
    for section in report
        .sections()
        .iter()
        .filter(|section| section.kind == SectionKind::Findings)
    {
        for (style, text) in section.lines.iter().map(section_line) {
            terminal.line((PLAIN, "  "), (style, &text));
        }
    }
}

fn heading(terminal: &mut Terminal, section: &Section, previous: Option<&Section>) {
    terminal.blank();
    if let Some(case) = &section.case
        && previous.is_none_or(|previous| previous.case != section.case)
    {
        terminal.line((BOLD, "══ Case "), (BOLD, case));
    }
    terminal.line((BOLD, "── "), (BOLD, &section.title));
}

fn draw_item(terminal: &mut Terminal, item: &Item, is_verbose: bool) {
    let place = match &item.place {
        Some(place @ (Citation::Seq(_) | Citation::Line(_))) => place.to_string(),
        _ => String::new(),
    };
    let mut code = item.code.lines();
    let mut title = item.label.clone();
    if let Some(first_line) = code.next() {
        title += &format!(": {first_line}");
    }
    // The note above the story covers these two cases, so they are not repeated on every item.
    if !matches!(
        item.assurance,
        Assurance::Recomputed | Assurance::Transcript
    ) {
        title += &format!(" [{}]", item.assurance.explanation());
    }
    let style = if item.assurance == Assurance::Stub {
        DIM
    } else {
        style_of(item.tone)
    };
    terminal.line((DIM, &format!("{place:>9} ")), (style, &title));

    for line in code {
        marked_line(terminal, " ", PLAIN, line);
    }
    for line in item.prose.lines() {
        marked_line(terminal, "›", BOLD, line);
    }
    draw_output(terminal, &item.output, is_verbose);
    draw_notes(terminal, item, is_verbose);
    for (rule, severity) in item.findings.iter().zip(&item.severities) {
        marked_line(
            terminal,
            "!",
            style_of(Tone::Bad).bold(),
            &format!("{severity} finding: {rule}"),
        );
    }
}

fn draw_output(terminal: &mut Terminal, output: &str, is_verbose: bool) {
    let (most, length) = if is_verbose {
        (usize::MAX, usize::MAX)
    } else {
        (OUTPUT_LINES, OUTPUT_LINE_LENGTH)
    };
    let mut lines = output.lines();
    for line in lines.by_ref().take(most) {
        marked_line(terminal, "│", DIM, &clip(line, length));
    }
    let left_out = lines.count();
    if left_out > 0 {
        marked_line(
            terminal,
            "…",
            DIM,
            &format!("{left_out} more lines; see --verbose"),
        );
    }
}

/// The actor and the time are shown for prompts, claims and people's decisions. Showing them
/// for every tool call as well would make the story hard to read.
fn draw_notes(terminal: &mut Terminal, item: &Item, is_verbose: bool) {
    let is_by_a_person = item
        .actor
        .as_deref()
        .is_some_and(|actor| !matches!(actor, "agent" | "system"));
    let mut notes: Vec<&str> = Vec::new();
    if is_verbose || is_by_a_person || !item.prose.is_empty() {
        notes.extend(item.actor.as_deref());
        notes.extend(item.time.as_deref());
    }
    notes.extend(item.notes.iter().map(String::as_str));
    if !notes.is_empty() {
        marked_line(terminal, "·", DIM, &notes.join(" · "));
    }
}

fn marked_line(terminal: &mut Terminal, mark: &str, style: Style, line: &str) {
    terminal.line(
        (DIM, &format!("{GUTTER}{mark} ")),
        (style, &line.replace('\t', "    ")),
    );
}
