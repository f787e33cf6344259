//! `swift test` and `xcodebuild test`. Each runs XCTest and then Swift Testing, which print their own
//! totals, so the end of the output can show a pass after a failure.

use super::builds::is_compile_error;
use super::{PACKAGE_OPTIONS, SWIFT, XCODE_OPTIONS};
use crate::runners::CheckKind::{Other, Test};
use crate::runners::lines::{OutputLine, before, count_after};
use crate::runners::runner::{DefaultUse, Runner, Summary};
use crate::runners::tally::Tally;

pub(super) static SWIFT_TEST: Runner = Runner {
    commands: &["swift test"],
    options: PACKAGE_OPTIONS,
    summary: Summary::Distinctive(|lines, tally| read(lines, tally, false)),
    ..Runner::new(&SWIFT, Test)
};

pub(super) static XCODEBUILD_TEST: Runner = Runner {
    commands: &[
        "xcodebuild test",
        "xcodebuild clean test",
        "xcodebuild build test",
        "xcodebuild clean build test",
        "xcodebuild test-without-building",
    ],
    options: XCODE_OPTIONS,
    summary: Summary::Plain(|lines, tally| read(lines, tally, true)),
    ..Runner::new(&SWIFT, Test)
};

pub(super) static QUERIES: Runner = Runner {
    commands: &["swift test list", "swift test last"],
    default_use: DefaultUse::Queries,
    ..Runner::new(&SWIFT, Other)
};

/// What the output has shown so far, apart from failures.
#[derive(Default)]
struct Run {
    /// XCTest's totals, or the end of the build before them.
    shows_xctest: bool,
    has_totals: bool,
    /// Whether tests have started that no totals count yet.
    is_unfinished: bool,
    /// Whether tests ran of which none is shown to have passed or been skipped.
    has_unseen_tests: bool,
    xcode_succeeded: bool,
    passed: u64,
    skipped: u64,
}

fn read(lines: &[OutputLine<'_>], tally: &mut Tally, is_xcode: bool) {
    let mut run = Run::default();
    let mut previous = "";
    for line in lines {
        let text = line.text;
        xctest(text, previous, &mut run, tally);
        swift_testing(text, &mut run, tally);
        if text.starts_with("** TEST ") && !text.starts_with("** TEST BUILD SUCCEEDED") {
            run.xcode_succeeded = text.contains(" SUCCEEDED **");
            if !run.xcode_succeeded {
                tally.fail();
            }
        } else if text.starts_with("Build complete! (") {
            run.shows_xctest = true;
        } else if text.starts_with("Testing ") && line.label.contains('/') {
            // With `--parallel`, XCTest prints `[1/2] Testing …` and no totals.
            run.has_unseen_tests = true;
        } else if text.starts_with("error: no tests found")
            || text == "warning: No matching test cases were run"
        {
            tally.ran_nothing();
        } else if text.starts_with("error: Exited with unexpected signal ")
            || text.starts_with("*** Program crashed: ")
            || (tally.is_certain() && is_compile_error(line))
        {
            tally.fail();
        }
        previous = text;
    }
    if !run.has_totals && !run.xcode_succeeded {
        return;
    }
    let shows_all = !is_xcode && run.shows_xctest && !run.is_unfinished && !run.has_unseen_tests;
    let is_empty = run.shows_xctest && !run.has_unseen_tests && (run.has_totals || run.skipped > 0);
    if shows_all || (run.xcode_succeeded && (run.passed > 0 || is_empty)) {
        tally.tests(run.passed, 0);
    } else {
        tally.pass_in_part();
    }
}

fn xctest(text: &str, previous: &str, run: &mut Run, tally: &mut Tally) {
    if let Some((executed, rest)) = count_after(text, "Executed ", "test")
        && rest.starts_with(", with ")
    {
        if !rest.contains(" 0 failures ") {
            tally.fail();
        }
        // Each class and each bundle has such a line too.
        if previous.starts_with("Test Suite 'All tests' ")
            || previous.starts_with("Test Suite 'Selected tests' ")
        {
            let skipped = count_after(rest, ", with ", "test").map_or(0, |(count, _)| count);
            run.passed = run.passed.saturating_add(executed.saturating_sub(skipped));
            (run.shows_xctest, run.has_totals, run.is_unfinished) = (true, true, false);
        }
    } else if let Some((name, result)) = text
        .strip_prefix("Test Case '")
        .or(text.strip_prefix("Test case '"))
        .and_then(|rest| rest.split_once("' "))
    {
        if result.starts_with("failed ") {
            let name = name.trim_end_matches([']', '(', ')']);
            tally.fail();
            tally.name_failed_test(name.rsplit([' ', '.', '/']).next().unwrap_or(name));
        } else if result.starts_with("passed on ") {
            // Xcode prints no totals for tests that it runs in parallel.
            run.passed = run.passed.saturating_add(1);
        } else if result.starts_with("skipped on ") {
            run.shows_xctest = true;
            run.skipped += 1;
        } else {
            run.is_unfinished = true;
        }
    }
}

/// Swift Testing's total includes the skipped tests, so those that passed are counted one by one.
fn swift_testing(text: &str, run: &mut Run, tally: &mut Tally) {
    // Each line starts with a symbol, which differs between systems.
    let message = text.trim_start_matches(|c: char| !c.is_ascii() || c == ' ');
    let Some(message) = message.strip_prefix("Test ") else {
        return;
    };
    if let Some((total, rest)) = count_after(message, "run with ", "test") {
        if rest.contains(" passed after ") {
            run.has_unseen_tests |= run.passed == 0 && total > run.skipped;
            (run.has_totals, run.is_unfinished) = (true, false);
        } else if rest.contains(" failed after ") {
            tally.fail();
        }
    } else if message == "run started." {
        // Swift Testing also runs after XCTest has crashed.
        run.has_unseen_tests |= run.is_unfinished;
        run.is_unfinished = true;
    } else if let Some((name, time)) = message.rsplit_once(" failed after ")
        && time.contains(" seconds with ")
    {
        tally.fail();
        tally.name_failed_test(before(name, "(").trim_matches('"'));
    } else if message.contains(" passed after ") && message.contains(" seconds") {
        run.passed = run.passed.saturating_add(1);
    } else if message.ends_with(" skipped.") || message.contains(" skipped: ") {
        run.skipped += 1;
    }
}
