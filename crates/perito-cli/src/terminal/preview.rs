//! What `perito seal` is about to publish, on one screen for ordinary work.

use anstyle::Style;
use perito_core::Report;
use perito_core::report::{SectionKind, Tone};
use perito_core::seal::SealedWork;
use perito_core::text::{list_some, plural};
use perito_record::seal::{Draft, Share};

use super::report::{list, section_line, tests};
use super::writer::{BOLD, DIM, PLAIN, Terminal, style_of};

pub fn preview(terminal: &mut Terminal, draft: &Draft, report: &Report, share: Share) {
    let Some(work) = &draft.seal.work else { return };
    let (title, private): (&str, &str) = match share {
        Share::Facts => (
            "The packet publishes these facts",
            "The prompts, the agent's other words and commands, the checks' output and the edits",
        ),
        Share::All => (
            "The packet publishes the whole story of this work",
            "Other work, and the text of files that are not committed in the clear",
        ),
    };
    terminal.line((PLAIN, ""), (BOLD, title));
    if let Some(answer) = &report.tests {
        tests(terminal, answer);
    }
    terminal.blank();
    match work.purpose().as_str() {
        "" => terminal.field(
            "Intent",
            DIM,
            "None. Commit the work first, or add --intent.",
        ),
        intent => terminal.field("Intent", PLAIN, intent),
    }
    terminal.field("Work", PLAIN, &describe_process(work, report));
    let paths = draft.seal.sealed.changes.iter().map(|file| &file.path);
    if paths.len() > 0 {
        terminal.field("Changed", PLAIN, &list_some(paths));
    }
    list(
        terminal,
        "Checks",
        usize::MAX,
        check_lines(work).into_iter(),
    );
    for section in report.sections() {
        if matches!(
            section.kind,
            SectionKind::Claims | SectionKind::Findings | SectionKind::Mended
        ) {
            list(
                terminal,
                section.kind.title(),
                usize::MAX,
                section.lines.iter().map(section_line),
            );
        }
    }
    if !work.record.redacted.is_empty() {
        terminal.field(
            "Redacted",
            PLAIN,
            &list_some(work.record.redacted.iter().map(|seq| format!("#{seq}"))),
        );
    }
    terminal.field("Kept private", DIM, private);
    untracked(terminal, draft);
}

/// Names the files that the packet only counts.
pub fn untracked(terminal: &mut Terminal, draft: &Draft) {
    if !draft.untracked.is_empty() {
        let text = format!(
            "{}. No packet names these, but they count as tested. Commit those that belong to the work. Remove or ignore the rest, and test again.",
            list_some(&draft.untracked)
        );
        terminal.field("Untracked", style_of(Tone::Caution), &text);
    }
}

fn describe_process(work: &SealedWork, report: &Report) -> String {
    let process = &work.process;
    let mut text: String = report.answers.work.text.clone();
    if !process.agents.is_empty() {
        text += &format!(
            " By {}.",
            list_some(process.agents.iter().chain(&process.models))
        );
    }
    if !process.instructions.is_empty() {
        text += &format!(
            " With the digests of {}.",
            list_some(process.instructions.iter().map(|file| &file.name))
        );
    }
    text
}

/// One line for each command, with its last run and every test that failed in any.
fn check_lines(work: &SealedWork) -> Vec<(Style, String)> {
    let checks = &work.facts.checks;
    let mut lines: Vec<(Style, String)> = Vec::new();
    for (position, check) in checks.iter().enumerate() {
        let same = || {
            checks
                .iter()
                .enumerate()
                .filter(|(_, other)| other.command == check.command)
        };
        if same().any(|(other, _)| other > position) {
            continue;
        }
        let mut text = format!(
            "{}: {} ({}",
            check.command,
            check.ending(),
            list_some(&check.at)
        );
        if same().count() > 1 {
            text += &format!("; the last of {}", plural(same().count(), "run"));
        }
        text.push(')');
        let mut failed: Vec<&String> = same().flat_map(|(_, run)| &run.failed_tests).collect();
        failed.sort();
        failed.dedup();
        if !failed.is_empty() {
            text += &format!(". Failed at some time: {}", list_some(failed));
        }
        lines.push((PLAIN, text));
    }
    lines
}
