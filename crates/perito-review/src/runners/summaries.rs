//! Finds the summaries that runners printed in a command's output.

use super::check::{CheckCommand, CheckKind, RunnerSummary, SummaryOutcome};
use super::lines::{OutputLine, first_word, lines_of};
use super::runner::{self, Operands, Runner, Summary};
use super::steps;
use super::tally::{Expected, Tally};

/// At most one summary for each runner that printed its own.
///
/// Go, Cargo and scripts print a summary for each package or step. The start of such output, or what
/// `grep` keeps of it, reads like a whole run, so the caller must know how the output was cut.
pub(crate) fn summaries(check: Option<&CheckCommand>, output: &str) -> Vec<RunnerSummary> {
    let lines = lines_of(output);
    let Some(check) = check else {
        return of_any_runner(None, &lines);
    };
    if !check.is_script
        && let Some(runner) = runner::named(&check.runner)
        && runner.operands != Operands::Environments
    {
        return Vec::from_iter(read(runner, Some(check), Expected::Certainly, &lines));
    }
    let mut found = of_any_runner(Some(check), &lines);
    // tox and pre-commit go on to other environments or hooks after one fails, so one pass says little.
    let goes_on = runner::named(first_word(&check.runner))
        .is_some_and(|runner| matches!(runner.operands, Operands::Environments | Operands::Hook));
    if goes_on && !steps::ends_environments(&lines) {
        for summary in &mut found {
            if summary.outcome == SummaryOutcome::Passed {
                summary.outcome = SummaryOutcome::PassedInPart;
            }
        }
    }
    found
}

fn of_any_runner(check: Option<&CheckCommand>, lines: &[OutputLine<'_>]) -> Vec<RunnerSummary> {
    let mut found = Vec::new();
    for runner in runner::all().filter(|runner| matches!(runner.summary, Summary::Distinctive(_))) {
        let expected = match check {
            Some(check) if check.kind == runner.kind || check.kind == CheckKind::Other => {
                Expected::Perhaps
            }
            _ => Expected::No,
        };
        found.extend(read(runner, check, expected, lines));
    }
    let has_passed = found.iter().any(|summary| {
        summary.outcome == SummaryOutcome::Passed
            && check.is_some_and(|check| check.kind == summary.kind)
    });
    found.extend(steps::summaries(check, lines, has_passed));
    found
}

fn read(
    runner: &Runner,
    check: Option<&CheckCommand>,
    expected: Expected,
    lines: &[OutputLine<'_>],
) -> Option<RunnerSummary> {
    let (Summary::Plain(read) | Summary::Distinctive(read)) = runner.summary else {
        return None;
    };
    let kind = match check {
        Some(check) if expected == Expected::Certainly => check.kind,
        _ => runner.kind,
    };
    let mut tally = Tally::new(kind, expected);
    tally.has_threshold = check.is_some_and(|check| check.has_threshold);
    read(lines, &mut tally);
    tally.into_summary(runner.language, runner.name())
}
