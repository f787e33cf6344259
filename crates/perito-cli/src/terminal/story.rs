//! The work, turn by turn.

use perito_core::Report;
use perito_core::report::Tone;
use perito_core::story::{Assurance, Item, Section, Story};
use perito_core::text::clip;

use super::page::{BOLD, DIM, PLAIN, Page, style_of};
use super::report::{details, finding_line, headline};

/// How much of an output is shown without `--verbose`. Prompts, claims and commands are always whole.
const OUTPUT_LINES: usize = 6;
const OUTPUT_LINE_LENGTH: usize = 160;

const GUTTER: &str = "          ";

pub fn story(page: &mut Page, report: &Report, story: &Story, is_verbose: bool) {
    details(page, report, usize::MAX, is_verbose);
    page.blank();
    if !report.is_intact() {
        page.line(
            (PLAIN, ""),
            (
                style_of(Tone::Bad).bold(),
                "Everything below is unverified.",
            ),
        );
    } else if report.counts.is_some() {
        page.line(
            (PLAIN, ""),
            (DIM, "Events are recomputed unless marked. Cases and turns are the producer's attribution."),
        );
    }
    let mut current: Option<Section> = None;
    for row in story.rows() {
        if current
            .as_ref()
            .is_none_or(|section| section.index != row.section.index)
        {
            heading(page, &row.section, current.as_ref());
            current = Some(row.section);
        }
        row.items
            .iter()
            .for_each(|item| draw(page, item, is_verbose));
    }
    // A long story scrolls the top away, so the end says again what matters.
    page.blank();
    headline(page, report);
    for (style, text) in report.findings.iter().map(finding_line) {
        page.line((PLAIN, "  "), (style, &text));
    }
}

fn heading(page: &mut Page, section: &Section, previous: Option<&Section>) {
    page.blank();
    if let Some(case) = section
        .case
        .as_ref()
        .filter(|_| previous.is_none_or(|previous| previous.case != section.case))
    {
        page.line((BOLD, "══ Case "), (BOLD, case));
    }
    page.line((BOLD, "── "), (BOLD, &section.title));
}

fn draw(page: &mut Page, item: &Item, is_verbose: bool) {
    let place = item
        .place
        .as_ref()
        .map(ToString::to_string)
        .filter(|place| place.len() < GUTTER.len() && place.starts_with(['#', 'l']));
    let assurance = (item.assurance != Assurance::Recomputed)
        .then(|| format!("[{}]", item.assurance.explanation()));
    let mut code = item.code.lines();
    let title = format!(
        "{}{}",
        item.label,
        code.next()
            .map(|first| format!(": {first}"))
            .unwrap_or_default()
    );
    let title = [Some(title), assurance]
        .into_iter()
        .flatten()
        .collect::<Vec<_>>()
        .join(" ");
    let style = if item.assurance == Assurance::Stub {
        DIM
    } else {
        style_of(item.tone)
    };
    page.line(
        (DIM, &format!("{:>9} ", place.unwrap_or_default())),
        (style, &title),
    );

    let mut block = |mark: &str, style, line: &str| {
        page.line(
            (DIM, &format!("{GUTTER}{mark} ")),
            (style, &line.replace('\t', "    ")),
        )
    };
    code.for_each(|line| block(" ", PLAIN, line));
    item.prose.lines().for_each(|line| block("›", BOLD, line));
    let (most, length) = if is_verbose {
        (usize::MAX, usize::MAX)
    } else {
        (OUTPUT_LINES, OUTPUT_LINE_LENGTH)
    };
    let mut output = item.output.lines();
    output
        .by_ref()
        .take(most)
        .for_each(|line| block("│", DIM, &clip(line, length)));
    match output.count() {
        0 => {}
        more => block("…", DIM, &format!("{more} more lines; see --verbose")),
    }
    // Who decided and when a turn began matter to a reader; the rest would drown the story.
    let is_notable = is_verbose
        || !item.prose.is_empty()
        || item
            .actor
            .as_deref()
            .is_some_and(|actor| !matches!(actor, "agent" | "system"));
    let context = item.actor.iter().chain(&item.time).filter(|_| is_notable);
    let notes: Vec<_> = context.chain(&item.notes).map(String::as_str).collect();
    if !notes.is_empty() {
        block("·", DIM, &notes.join(" · "));
    }
    for rule in &item.findings {
        block(
            "!",
            style_of(Tone::Bad).bold(),
            &format!("{} finding: {rule}", rule.severity()),
        );
    }
}
