//! The gate's report on a branch.

use perito_core::report::{BranchReport, Tone};
use perito_core::text::clip;

use super::report::{list, style_of_trouble};
use super::writer::{BOLD, DIM, PLAIN, Terminal, style_of, symbol_of};

/// How many findings are listed without `--verbose`.
const MOST_LINES: usize = 20;

pub fn branch(terminal: &mut Terminal, report: &BranchReport, is_verbose: bool) {
    let (tone, headline) = report.headline();
    let style = style_of(tone).bold();
    terminal.line((style, &format!("{} ", symbol_of(tone))), (style, headline));
    super::report::tests(terminal, &report.tests);
    terminal.line((PLAIN, "  "), (PLAIN, &report.message));
    terminal.blank();
    reasons(terminal, report);
    if !report.gate.met {
        terminal.blank();
    }

    let (most, length) = if is_verbose {
        (usize::MAX, usize::MAX)
    } else {
        (MOST_LINES, 300)
    };
    for (title, lines) in report.lists() {
        let lines = lines.iter().map(|line| {
            (
                style_of_trouble(line.tone),
                format!("{}: {}", line.tag, line.text),
            )
        });
        list(terminal, title, most, lines);
    }
    for fact in report.facts() {
        terminal.field(&fact.label, PLAIN, &clip(&fact.value, length));
    }
    terminal.field(
        "Base",
        DIM,
        &format!("{} (from {:.12})", report.base, report.merge_base),
    );
    if is_verbose {
        for evidence in &report.evidence {
            terminal.blank();
            super::report::report(terminal, evidence, true);
        }
    }
}

/// Each reason why the gate fails, with its remedy.
pub fn reasons(terminal: &mut Terminal, report: &BranchReport) {
    for reason in &report.gate.unmet {
        terminal.field(
            "Not met",
            style_of(Tone::Bad),
            &format!("{}: {}", reason.code, reason.message),
        );
        terminal.field("To mend it", BOLD, &reason.remedy);
    }
}

/// What a new waiver accepts. `report` is the gate's, with the waiver at `path` added.
pub fn waiver_preview(terminal: &mut Terminal, report: &BranchReport, path: &str) {
    terminal.line(
        (PLAIN, ""),
        (BOLD, "The waiver accepts this change as it is committed"),
    );
    for (title, lines) in report
        .lists()
        .into_iter()
        .filter(|(title, _)| matches!(*title, "Waived" | "Changed"))
    {
        let lines = lines.iter().map(|line| {
            (
                style_of_trouble(line.tone),
                format!("{}: {}", line.tag, line.text),
            )
        });
        list(terminal, title, usize::MAX, lines);
    }
    terminal.field("File", DIM, path);
    reasons(terminal, report);
}
