//! Finds the summaries that runners printed in a command's output.

use super::check::{CheckCommand, CheckKind, RunnerSummary, SummaryOutcome};
use super::output::lines::{Line, lines_of};
use super::output::tally::{Expected, Format, Tally};
use super::output::{FORMATS, python, steps};
use super::table::RUNNERS;

/// At most one summary for each runner that printed its own.
///
/// Go, Cargo and scripts print a summary for each package or step. The start of such output, or what
/// `grep` keeps of it, reads like a whole run, so the caller must know how the output was cut.
pub(crate) fn summaries(check: Option<&CheckCommand>, output: &str) -> Vec<RunnerSummary> {
    let lines = lines_of(output);
    let Some(check) = check else {
        return of_any_runner(None, &lines);
    };
    if !check.is_script {
        let runner = RUNNERS.iter().find(|runner| runner.name() == check.runner);
        if let Some(runner) = runner
            && !is_environment_runner(check)
        {
            let read = |format| read(format, Some(check), Expected::Certainly, &lines);
            return runner.formats.iter().filter_map(read).collect();
        }
    }
    let mut found = of_any_runner(Some(check), &lines);
    // These go on to other environments or hooks after one fails, so one pass says little.
    let goes_on =
        matches!(program_of(check), "pre-commit" | "lefthook") || is_environment_runner(check);
    if goes_on && !python::ends_environments(&lines) {
        for summary in &mut found {
            if summary.outcome == SummaryOutcome::Passed {
                summary.outcome = SummaryOutcome::PassedInPart;
            }
        }
    }
    found
}

fn program_of(check: &CheckCommand) -> &str {
    check.runner.split(' ').next().unwrap_or_default()
}

fn is_environment_runner(check: &CheckCommand) -> bool {
    matches!(program_of(check), "tox" | "nox")
}

fn of_any_runner(check: Option<&CheckCommand>, lines: &[Line<'_>]) -> Vec<RunnerSummary> {
    let mut found = Vec::new();
    for format in FORMATS {
        let expected = match check {
            Some(check) if check.kind == format.kind || check.kind == CheckKind::Other => {
                Expected::Perhaps
            }
            _ => Expected::No,
        };
        found.extend(read(format, check, expected, lines));
    }
    let has_passed = found.iter().any(|summary| {
        summary.outcome == SummaryOutcome::Passed
            && check.is_some_and(|check| check.kind == summary.kind)
    });
    found.extend(steps::summaries(check, lines, has_passed));
    found
}

fn read(
    format: &Format,
    check: Option<&CheckCommand>,
    expected: Expected,
    lines: &[Line<'_>],
) -> Option<RunnerSummary> {
    let kind = match check {
        Some(check) if expected == Expected::Certainly => check.kind,
        _ => format.kind,
    };
    let mut tally = Tally::new(kind, expected);
    tally.has_threshold = check.is_some_and(|check| check.has_threshold);
    (format.read)(lines, &mut tally);
    tally.into_summary(format.ecosystem)
}
