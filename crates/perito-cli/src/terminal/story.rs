//! The work, turn by turn.

use anstyle::Style;
use perito_core::Report;
use perito_core::report::{Citation, SectionKind, Tone};
use perito_core::story::{
    Assurance, Excerpt, Item, Row, SHORT_STORY_ROWS, Section, Story, fold_reads,
};
use perito_core::text::clip;

use super::report::{Detail, details, headline, section_line};
use super::writer::{BOLD, DIM, PLAIN, Terminal, style_of};

/// How much of an output is shown without `--verbose`. Prompts, claims and commands are always whole.
const OUTPUT_LINES: usize = 6;
const OUTPUT_LINE_LENGTH: usize = 160;

const ROWS_AT_ONCE: usize = 256;

/// The margin that holds an event's number.
const GUTTER: &str = "          ";

/// How much of a request or of closing words the outline shows.
const OUTLINE_LENGTH: usize = 200;

/// Prints the report, the outline unless an excerpt was asked for, and the rows with these indexes.
pub fn story(
    terminal: &mut Terminal,
    report: &Report,
    story: &Story,
    excerpt: Option<Excerpt>,
    rows: &[usize],
    is_verbose: bool,
) {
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
    if excerpt.is_none() && story.turns().any(|turn| !turn.request.is_empty()) {
        outline(terminal, story);
    }
    if rows.is_empty() {
        let advice = match excerpt {
            Some(_) => "No finding cites a step.",
            None => {
                "For the steps, add --findings, --turn N or --event N. --verbose prints them all."
            }
        };
        terminal.blank();
        terminal.line((PLAIN, ""), (DIM, advice));
        return;
    }
    let is_folded = !is_verbose && !matches!(excerpt, Some(Excerpt::Event { .. }));
    let mut current: Option<Section> = None;
    // Rows are written a few at a time, since all of them are several times the size of the evidence.
    for indexes in rows.chunks(ROWS_AT_ONCE) {
        let rows: Vec<Row> = indexes.iter().filter_map(|it| story.row(*it)).collect();
        for group in fold_reads(&rows) {
            if let Some(Row { section, .. }) = group.first()
                && current.as_ref().is_none_or(|it| it.index != section.index)
            {
                heading(terminal, section, current.as_ref());
                current = Some(section.clone());
            }
            if is_folded && group.len() > 1 {
                folded_reads(terminal, group);
                continue;
            }
            for row in group {
                for item in &row.items {
                    draw_item(terminal, item, is_verbose);
                }
                for badge in story.badges(row.index) {
                    marked_line(terminal, "=", style_of(badge.tone), &badge.text);
                }
            }
        }
    }
    if excerpt.is_some() && rows.len() <= SHORT_STORY_ROWS {
        return;
    }
    // A long story scrolls the report off the screen, so the headline and the findings are repeated.
    terminal.blank();
    headline(terminal, report);
    for section in report
        .sections()
        .iter()
        .filter(|section| matches!(section.kind, SectionKind::Findings | SectionKind::Mended))
    {
        for (style, text) in section.lines.iter().map(section_line) {
            terminal.line((PLAIN, "  "), (style, &text));
        }
    }
}

fn outline(terminal: &mut Terminal, story: &Story) {
    let mut case = None;
    terminal.blank();
    for turn in story.turns() {
        if turn.section.case != case {
            case = turn.section.case;
            terminal.line((BOLD, "Case "), (BOLD, case.as_deref().unwrap_or("(none)")));
        }
        let start = turn.place.map(|place| format!(", from {place}"));
        terminal.line(
            (BOLD, &format!("  {:<13} ", turn.section.title)),
            (DIM, &(turn.activity + &start.unwrap_or_default())),
        );
        for (label, words) in [("    Asked", turn.request), ("    Ended", turn.outcome)] {
            let start = clip(&words, OUTLINE_LENGTH);
            let words: Vec<&str> = start.split_whitespace().collect();
            if !words.is_empty() {
                terminal.field(label, PLAIN, &words.join(" "));
            }
        }
        for (severity, rule) in turn.findings {
            let style = style_of(severity.tone());
            terminal.field("    Finding", style, &format!("{severity} {rule}"));
        }
    }
}

fn folded_reads(terminal: &mut Terminal, rows: &[Row]) {
    let calls = || rows.iter().filter_map(|row| row.items.first());
    let place = calls().find_map(|call| call.place.as_ref());
    let place = place.map(Citation::to_string).unwrap_or_default();
    let targets: Vec<&str> = calls().map(|call| call.code.as_str()).collect();
    let text = format!("{} reads and searches: {}", rows.len(), targets.join(", "));
    terminal.line(
        (DIM, &format!("{place:>9} ")),
        (DIM, &clip(&text, OUTPUT_LINE_LENGTH)),
    );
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
