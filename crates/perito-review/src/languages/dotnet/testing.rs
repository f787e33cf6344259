//! `dotnet test`, with VSTest or with Microsoft.Testing.Platform.

use super::builds::is_build_error;
use super::{DOTNET, MSBUILD_OPTIONS};
use crate::runners::CheckKind::Test;
use crate::runners::lines::{OutputLine, after_last, before};
use crate::runners::runner::Meaning::{Filter, MaySelect, RunsNothing, Setting};
use crate::runners::runner::{Runner, Summary};
use crate::runners::tally::Tally;

pub(super) static TEST: Runner = Runner {
    commands: &["dotnet test"],
    options: &[
        (
            Filter,
            "--filter= --filter-class= --filter-method= --filter-trait= --treenode-filter=",
        ),
        (RunsNothing, "-t --list-tests"),
        (MaySelect, "-s= --settings= --ignore-exit-code="),
        (
            Setting,
            "-l= --logger= --no-build --collect= --collect:* --results-directory= --blame* \
             --test-adapter-path=",
        ),
    ],
    shared_options: MSBUILD_OPTIONS,
    summary: Summary::Distinctive(|lines, tally| {
        failures(lines, tally);
        projects(lines, tally);
        totals(lines, tally);
    }),
    ..Runner::new(&DOTNET, Test)
};

/// The number after a label, as in `Passed:     2, Skipped: 0`.
fn count(text: &str, label: &str) -> Option<u64> {
    before(text.split_once(label)?.1, ",").trim().parse().ok()
}

fn failures(lines: &[OutputLine<'_>], tally: &mut Tally) {
    for line in lines {
        let text = line.text;
        if matches!(text, "Test Run Failed." | "Test Run Aborted.")
            || text.starts_with("Failed!  - ")
            || text.starts_with("The active test run was aborted")
            || text.starts_with("Test run summary: Failed!")
            || (tally.is_certain() && is_build_error(text))
        {
            tally.fail();
        } else if let Some(test) = text.strip_prefix("Failed ")
            && line.is_indented
            && (text.ends_with(" ms]") || text.ends_with(" s]"))
        {
            tally.suspect_test(after_last(before(before(test, " ["), "("), "."));
        }
    }
}

/// VSTest reports on each project, and nothing at the end says that an earlier one failed. So a pass
/// needs the start of the output, and a report from every project that began.
fn projects(lines: &[OutputLine<'_>], tally: &mut Tally) {
    let (mut started, mut ended, mut passed) = (0, 0, 0_u64);
    let mut shows_start = false;
    let mut is_in_totals = false;
    for line in lines {
        let text = line.text;
        let mut passes = None;
        if text == "Determining projects to restore..." {
            shows_start = true;
        } else if text.starts_with("Test run for ") {
            started += 1;
        } else if text.starts_with("Passed!  - ") || text.starts_with("Skipped! - ") {
            ended += 1;
            passes = count(text, "Passed:");
        } else if text == "Test Run Successful."
            || text.starts_with("No test is available in ")
            || text.starts_with("No test matches the given testcase filter ")
        {
            ended += 1;
        } else if is_in_totals {
            passes = count(text, "Passed:");
        }
        is_in_totals = text.starts_with("Total tests: ");
        passed = passed.saturating_add(passes.unwrap_or_default());
    }
    // Where no project has tests, the command restores, prints no more and exits with 0.
    let only_restored = tally.is_expected()
        && shows_start
        && lines.last().is_some_and(|last| {
            last.text.starts_with("Restored ") || last.text.starts_with("All projects are up")
        });
    if ended == 0 && !only_restored {
        return;
    }
    if ended >= started && (shows_start || (passed == 0 && started > 0)) {
        tally.tests(passed, 0);
    } else {
        tally.pass_in_part();
    }
}

/// The totals of the whole run, which the terminal logger and Microsoft.Testing.Platform print.
fn totals(lines: &[OutputLine<'_>], tally: &mut Tally) {
    let mut has_passed = false;
    for line in lines {
        let text = line.text;
        if text.starts_with("Test summary: total: ")
            && let (Some(passed), Some(failed)) =
                (count(text, "succeeded:"), count(text, "failed:"))
        {
            tally.tests(passed, failed);
        } else if text.starts_with("Test run summary: Zero tests ran") {
            tally.ran_nothing();
        } else if text.starts_with("Test run summary: ") {
            has_passed = text.contains(": Passed!");
        } else if has_passed && let Some(passed) = count(text, "succeeded:") {
            has_passed = false;
            tally.tests(passed, 0);
        }
    }
}
