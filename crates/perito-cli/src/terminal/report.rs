//! A report on one screen, or on a line or two in a batch.

use std::collections::BTreeSet;

use anstyle::Style;
use perito_core::report::Tests;
use perito_core::report::{Check, CheckCode, Fact, Line, ReportSection, Status, Tone};
use perito_core::text::{clip, plural};
use perito_core::{Report, TimestampReport, TimestampStatus};

use super::writer::{BOLD, DIM, PLAIN, Terminal, style_of, symbol_of};

/// How many lines a list gets where the report must fit on a screen.
const FEW: usize = 4;

/// How much of a report is printed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Detail {
    /// A few lines of each list.
    Screen,
    /// Every line of each list.
    WholeLists,
    /// Every line, and every check.
    Everything,
}

impl Detail {
    fn most_lines(self) -> usize {
        if self == Self::Screen {
            FEW
        } else {
            usize::MAX
        }
    }
}

pub fn report(terminal: &mut Terminal, report: &Report, is_verbose: bool) {
    details(
        terminal,
        report,
        if is_verbose {
            Detail::Everything
        } else {
            Detail::Screen
        },
    );
}

pub(super) fn details(terminal: &mut Terminal, report: &Report, detail: Detail) {
    let most = detail.most_lines();
    // For signed evidence, whether it can be relied on at all comes before anything that it says.
    match &report.tests {
        Some(answer) if report.reviewed => {
            let tone: Tone = answer.state.tone();
            let style = style_of_trouble(tone).bold();
            terminal.line(
                (style, &format!("{} ", symbol_of(tone))),
                (style, &answer.message),
            );
            headline(terminal, report);
        }
        Some(answer) => {
            headline(terminal, report);
            tests(terminal, answer);
        }
        None => headline(terminal, report),
    }
    terminal.line((PLAIN, "  "), (PLAIN, &report.title().text));
    let format = report
        .format
        .map(|format| format!(" ({})", format.title()))
        .unwrap_or_default();
    terminal.line((PLAIN, "  "), (DIM, &format!("{}{format}", report.place())));
    terminal.blank();

    let sections = report.sections();
    facts(terminal, report.request_facts(), detail);
    for each in sections.iter().filter(|it| it.kind.is_leading()) {
        section(terminal, each, most);
    }
    if report.is_judged() {
        facts(terminal, report.result_facts(), detail);
        terminal.field("Work", PLAIN, &report.answers.work.text);
        // On one screen, the other facts get only the room that the main ones leave.
        let main_facts = report.request_facts().chain(report.result_facts()).count();
        let room = (most.saturating_add(1)).saturating_sub(main_facts);
        if !report.reviewed || detail != Detail::Screen {
            facts(terminal, report.other_facts().take(room), detail);
        }
    }
    if !report.reviewed {
        evidence(terminal, report);
    }
    if detail == Detail::Everything {
        list(
            terminal,
            "Integrity",
            most,
            report.checks.iter().map(check_line),
        );
        list(
            terminal,
            "Not proven",
            most,
            report
                .answers
                .not_proven
                .iter()
                .map(|text| (PLAIN, text.clone())),
        );
    } else if report.format.is_some() && report.valid == Some(false) {
        failed_checks(terminal, report, most);
    }
    for each in sections.iter().filter(|it| !it.kind.is_leading()) {
        section(terminal, each, most);
    }
    if let Some(note) = report.gate_note() {
        terminal.field("Gate", PLAIN, note);
    }
    next_step(terminal, report);
    if detail == Detail::Everything {
        terminal.blank();
    }
}

pub(super) fn tests(terminal: &mut Terminal, tests: &Tests) {
    terminal.line(
        (PLAIN, "  "),
        (style_of_trouble(tests.state.tone()).bold(), &tests.message),
    );
}

fn facts<'a>(terminal: &mut Terminal, facts: impl Iterator<Item = &'a Fact>, detail: Detail) {
    let length = if detail == Detail::Screen { 300 } else { 1000 };
    for fact in facts {
        terminal.field(&fact.label, PLAIN, &clip(&fact.value, length));
    }
}

fn section(terminal: &mut Terminal, section: &ReportSection<'_>, most: usize) {
    let lines = section.lines.iter().map(section_line);
    list(terminal, section.kind.title(), most, lines);
}

fn evidence(terminal: &mut Terminal, report: &Report) {
    let answers = &report.answers;
    terminal.field(
        "Intact?",
        style_of_trouble(answers.intact.tone),
        &format!("{}. {}", answers.intact.short, answers.intact.text),
    );
    if report.signer.is_some() || report.is_intact() {
        let reason = if answers.signer.tone == Tone::Bad || report.has_identity() {
            answers.signer.text.as_str()
        } else {
            ""
        };
        let text = format!("{}. {reason}", answers.signer.short);
        terminal.field(
            "Signer",
            style_of_trouble(answers.signer.tone),
            text.trim_end(),
        );
    }
    if let Some(signer) = &report.signer {
        terminal.field("Key id", DIM, &signer.key_id.to_string());
    }
    if !report.is_intact() {
        return;
    }
    if report.timestamp.status != TimestampStatus::None {
        terminal.field(
            "Time",
            style_of_trouble(report.timestamp.status.tone()),
            &report.timestamp.message,
        );
    }
}

pub(super) fn headline(terminal: &mut Terminal, report: &Report) {
    let headline = report.title();
    let style = style_of(headline.tone).bold();
    terminal.line(
        (style, &format!("{} ", symbol_of(headline.tone))),
        (style, &headline.short),
    );
}

/// One result of a batch: its verdict, and below that only what needs attention.
pub(super) fn brief(terminal: &mut Terminal, report: &Report) {
    let concern = report.concern_about_the_work();
    let mut tone = report.about_the_evidence().tone;
    if report.reviewed {
        tone = report.answers.headline.tone;
    } else if concern.is_some() {
        // Good evidence of bad work gets neither a tick nor a cross.
        tone = tone.min(Tone::Neutral);
    }
    let label = if report.reviewed {
        "reviewed"
    } else {
        report.verdict.name()
    };
    let mut title = report.place();
    if let Some(name) = report
        .signer
        .as_ref()
        .and_then(|signer| signer.name.as_ref())
    {
        title += &format!(" ({name})");
    }
    terminal.line(
        (
            style_of(tone).bold(),
            &format!("{} {:<11} ", symbol_of(tone), label),
        ),
        (PLAIN, &title),
    );
    if let Some(concern) = concern {
        let style = style_of(concern.tone);
        let lead = format!("{:14}{} ", "", symbol_of(concern.tone));
        terminal.line((style, &lead), (style, &concern.short));
    }
    for remark in brief_remarks(report) {
        terminal.line((PLAIN, &" ".repeat(14)), (DIM, &remark));
    }
}

fn brief_remarks(report: &Report) -> Vec<String> {
    let answers = &report.answers;
    if !report.is_judged() {
        return vec![answers.intact.text.clone()];
    }
    let mut remarks = Vec::new();
    if answers.signer.tone == Tone::Bad {
        remarks.push(answers.signer.text.clone());
    }
    for unmet in report.gate.unmet.iter().take(FEW) {
        remarks.push(format!("Not met ({}): {}", unmet.code, unmet.message));
    }

    let mut about_the_work: Vec<String> =
        Vec::from_iter(report.tests.as_ref().map(|tests| tests.message.clone()));
    if report
        .counts
        .is_some_and(|counts| counts.recomputed < counts.entries)
    {
        about_the_work.push(answers.intact.text.clone());
    }
    let rules: BTreeSet<&str> = report
        .open_findings()
        .map(|finding| finding.rule.name())
        .collect();
    if !rules.is_empty() {
        about_the_work.push(format!("Findings: {}.", Vec::from_iter(rules).join(", ")));
    }
    if let Some(unknown) = report.gate.cannot_tell.first() {
        about_the_work.push(format!(
            "Not everything could be judged. {}",
            unknown.message
        ));
    }
    if !about_the_work.is_empty() {
        remarks.push(about_the_work.join(" "));
    }

    // The counts above cover withheld events, and the verdict covers a missing signature.
    let warnings = report
        .checks_with(Status::Warn)
        .filter(|check| !matches!(check.code, CheckCode::Withheld | CheckCode::Unsigned));
    let among_packets = report
        .cross_checks
        .iter()
        .filter(|check| check.status == Status::Warn && check.code == CheckCode::Duplicate);
    remarks.extend(among_packets.map(|check| check.message.clone()));
    remarks.extend(warnings.map(|check| check.message.clone()));
    remarks
}

pub fn timestamp(terminal: &mut Terminal, timestamp: &TimestampReport) {
    let tone = timestamp.status.tone();
    terminal.line(
        (
            style_of(tone).bold(),
            &format!("{} {} ", symbol_of(tone), timestamp.status),
        ),
        (PLAIN, &timestamp.message),
    );
    if timestamp.needs_certificate {
        terminal.field("Next", PLAIN, "If you trust its authority, give that root certificate, and any missing one, with --tsa-certs.");
    }
}

/// Colours only warnings and failures, so that a green detail never distracts from a red headline.
pub(super) fn style_of_trouble(tone: Tone) -> Style {
    style_of(tone.min(Tone::Neutral))
}

fn failed_checks(terminal: &mut Terminal, report: &Report, most: usize) {
    let failures = report.checks_with(Status::Fail);
    let codes: Vec<&str> = failures.map(|check| check.code.name()).collect();
    terminal.field("Failed", style_of(Tone::Bad), &codes.join(", "));
    // The first failure has already been printed, as the answer to "Intact?".
    for check in report.checks_with(Status::Fail).skip(1).take(most) {
        terminal.field("Also", PLAIN, &check.message);
    }
    let skipped = report.checks_with(Status::Skipped).count();
    if skipped > 0 {
        let steps = plural(skipped, "later step");
        terminal.field("Skipped", DIM, &format!("{steps}; see --verbose"));
    }
}

pub(super) fn next_step(terminal: &mut Terminal, report: &Report) {
    let Some(step) = &report.answers.next_step else {
        return;
    };
    let how = if report.has_identity() {
        " Pass them with --certificate-identity and --certificate-oidc-issuer."
    } else if report.signer.is_some() {
        " Pass it with --key or --allowed-signers."
    } else {
        ""
    };
    terminal.blank();
    terminal.line((BOLD, "  Next: "), (PLAIN, &format!("{step}{how}")));
}

pub(super) fn section_line(line: &Line<'_>) -> (Style, String) {
    let text = match &line.tag {
        Some(tag) => format!("{tag}: {}", line.text()),
        None => line.text(),
    };
    (style_of_trouble(line.tone), text)
}

fn check_line(check: &Check) -> (Style, String) {
    let style = if check.status == Status::Skipped {
        DIM
    } else {
        style_of_trouble(check.status.tone())
    };
    (
        style,
        format!("{:<7} {}: {}", check.status, check.code, check.message),
    )
}

/// Prints at most `most` lines, with the label beside the first.
pub(super) fn list(
    terminal: &mut Terminal,
    label: &str,
    most: usize,
    lines: impl ExactSizeIterator<Item = (Style, String)>,
) {
    let left_out = lines.len().saturating_sub(most);
    for (index, (style, text)) in lines.take(most).enumerate() {
        terminal.field(if index == 0 { label } else { "" }, style, &text);
    }
    if left_out > 0 {
        terminal.field("", DIM, &format!("and {left_out} more; see --verbose"));
    }
}
