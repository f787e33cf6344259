//! Jest and Vitest.

use super::{JAVASCRIPT, JAVASCRIPT_TESTS};
use crate::runners::CheckKind::Test;
use crate::runners::lines::{Counts, OutputLine, after_last, before};
use crate::runners::runner::Meaning::{Directory, Filter, Part, RunsNothing, Setting, Watches};
use crate::runners::runner::{Operands, Runner, Summary};
use crate::runners::tally::Tally;

pub(super) static JEST: Runner = Runner {
    commands: &["jest", "react-scripts test"],
    operands: Operands::Patterns,
    options: &[(Filter, "-o -f"), (RunsNothing, "-v"), (Setting, "-w=")],
    shared_options: JAVASCRIPT_TESTS,
    summary: Summary::Distinctive(jest),
    ..Runner::new(&JAVASCRIPT, Test)
};

pub(super) static VITEST: Runner = Runner {
    commands: &["vitest", "vitest run", "vitest related"],
    operands: Operands::Patterns,
    options: &[
        (Directory, "-r= --root="),
        (Part, "--dir="),
        (RunsNothing, "-v"),
        (Watches, "-w"),
    ],
    shared_options: JAVASCRIPT_TESTS,
    summary: Summary::Distinctive(vitest),
    ..Runner::new(&JAVASCRIPT, Test)
};

/// The counts after a heading, without the total that Vitest puts in brackets.
fn counts_after<'a>(text: &'a str, heading: &str) -> Option<Counts<'a>> {
    Counts::read(before(text.strip_prefix(heading)?.trim_start(), " ("))
}

/// Jest and Vitest count files and then tests. A file that cannot be loaded fails only the first count.
fn files_then_tests(
    text: &str,
    [files, tests]: [&str; 2],
    shows_files: &mut bool,
    tally: &mut Tally,
) {
    if let Some(counts) = counts_after(text, files) {
        *shows_files = true;
        if counts.of("failed") > 0 {
            tally.fail();
        } else if counts.of("passed") > 0 {
            tally.pass_in_part();
        }
    } else if let Some(counts) = counts_after(text, tests)
        && !text.contains(" assertion")
        && (text.ends_with(" total") || text.ends_with(')') || counts.of("failed") > 0)
    {
        tally.tests(counts.of("passed"), counts.of("failed"));
        if !std::mem::take(shows_files) && counts.of("passed") > 0 {
            tally.pass_in_part();
        }
    }
}

fn jest(lines: &[OutputLine<'_>], tally: &mut Tally) {
    let (mut shows_files, mut shows_coverage) = (false, false);
    let is_vitest = |line: &OutputLine<'_>| line.text.starts_with("FAIL  ") && line.is_indented;
    for line in lines {
        let text = line.text;
        files_then_tests(text, ["Test Suites:", "Tests:"], &mut shows_files, tally);
        if text.starts_with("No tests found, exiting") || text.starts_with("No tests found related")
        {
            tally.ran_nothing();
        } else if text.starts_with("Jest: ") && text.contains("threshold") {
            tally.fail();
        } else if text.starts_with("All files") {
            shows_coverage = true;
        } else if text.starts_with("FAIL ")
            && !is_vitest(line)
            && (text.contains(".test.") || text.contains(".spec."))
        {
            tally.suspect();
        } else if let Some(name) = text.strip_prefix("● ")
            && tally.is_suspected()
            && !matches!(name, "Console" | "Test suite failed to run")
        {
            tally.name_failed_test(after_last(name, " › "));
        } else if text.starts_with("Tests:") && tally.has_threshold && !shows_coverage {
            tally.pass_in_part();
        }
    }
}

fn vitest(lines: &[OutputLine<'_>], tally: &mut Tally) {
    let mut shows_files = false;
    for line in lines {
        let text = line.text;
        files_then_tests(text, ["Test Files  ", "Tests  "], &mut shows_files, tally);
        if text.starts_with("No test files found") || text == "Tests  no tests" {
            tally.ran_nothing();
        } else if counts_after(text, "Errors  ").is_some_and(|counts| counts.of("error errors") > 0)
            || (text.starts_with("Vitest caught ") && text.contains(" unhandled error"))
            || (text.starts_with("ERROR: Coverage for ") && text.contains("threshold"))
        {
            tally.fail();
        } else if text.starts_with("FAIL  ") && text.contains(" > ") {
            tally.suspect_test(after_last(text, " > "));
        }
    }
}
