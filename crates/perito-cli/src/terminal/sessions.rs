//! `perito review --all`: a line for each session, and then the tally.

use anstyle::Style;
use perito_core::report::{SessionLine, Tone, tally_of_sessions};

use super::writer::{BOLD, DIM, PLAIN, Terminal, style_of};

const HEADINGS: [&str; 5] = ["Date", "Agent", "Tests", "Open findings", "Request"];

type Row = [(Style, String); 5];

/// `sessions` are in the order of their times, so that the newest stay on the screen.
pub fn sessions(terminal: &mut Terminal, sessions: &[SessionLine<'_>], is_verbose: bool) {
    let headings: Row = HEADINGS.map(|heading| (DIM, heading.to_owned()));
    let rows: Vec<Row> = sessions.iter().map(row_of).collect();
    let widths: [usize; 5] = std::array::from_fn(|column| {
        let cells = rows
            .iter()
            .chain([&headings])
            .filter_map(|row| row.get(column));
        cells.map(|(_, text)| text.len()).max().unwrap_or(0)
    });
    terminal.row(&headings, &widths);
    for (session, row) in sessions.iter().zip(&rows) {
        terminal.row(row, &widths);
        if is_verbose {
            terminal.line((DIM, "  "), (DIM, &session.report.file));
        }
    }
    terminal.blank();
    for (label, text) in tally_of_sessions(sessions) {
        terminal.field(
            label,
            if label == "Tests pass" { BOLD } else { PLAIN },
            &text,
        );
    }
    if !is_verbose {
        terminal.blank();
        terminal.line(
            (DIM, ""),
            (
                DIM,
                "--verbose adds each session's path, and `perito show PATH` tells its story.",
            ),
        );
    }
}

fn row_of(session: &SessionLine<'_>) -> Row {
    let date: String = session
        .time
        .map_or("-".to_owned(), |time| time.strftime("%Y-%m-%d").to_string());
    let tests = match &session.report.tests {
        _ if session.report.has_damaged_lines() => (style_of(Tone::Bad), "damaged".to_owned()),
        Some(tests) => (style_of(tests.state.tone()), tests.state.to_string()),
        None => (style_of(Tone::Bad), "not read".to_owned()),
    };
    let findings = match session.open_findings.as_slice() {
        [] if session.report.gate.cannot_tell.is_empty() => (DIM, "none".to_owned()),
        [] => (DIM, "none seen".to_owned()),
        [only] => (style_of(only.severity.tone()), only.rule.to_string()),
        [worst, others @ ..] => (
            style_of(worst.severity.tone()),
            format!("{} +{}", worst.rule, others.len()),
        ),
    };
    [
        (PLAIN, date),
        (PLAIN, session.agent.to_owned()),
        tests,
        findings,
        (PLAIN, session.request.to_owned()),
    ]
}
