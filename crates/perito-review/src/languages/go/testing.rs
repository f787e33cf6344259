//! Go's test runners.

use super::{GO, GO_OPTIONS};
use crate::runners::CheckKind::Test;
use crate::runners::lines::{Counts, OutputLine, before, first_word, is_duration};
use crate::runners::runner::Meaning::{Part, RunsNothing, Setting, Watches};
use crate::runners::runner::{Operands, Runner, Summary};
use crate::runners::tally::Tally;

pub(super) static GO_TEST: Runner = Runner {
    commands: &["go test"],
    operands: Operands::Packages,
    options: &[(RunsNothing, "-c")],
    shared_options: GO_OPTIONS,
    summary: Summary::Distinctive(test),
    ..Runner::new(&GO, Test)
};

pub(super) static GOTESTSUM: Runner = Runner {
    commands: &["gotestsum"],
    operands: Operands::Packages,
    options: &[
        (Part, "--packages="),
        (Watches, "--watch"),
        (
            Setting,
            "-f= --format= --junitfile= --jsonfile= --rerun-fails",
        ),
    ],
    shared_options: GO_OPTIONS,
    summary: Summary::Distinctive(gotestsum),
    ..Runner::new(&GO, Test)
};

fn test(lines: &[OutputLine<'_>], tally: &mut Tally) {
    // What `-v` has shown of the current package's tests.
    let (mut shows_pass, mut shows_skip) = (false, false);
    let mut has_package_result = false;
    for (index, line) in lines.iter().enumerate() {
        let text = line.text;
        if let Some(test) = text.strip_prefix("--- FAIL: ") {
            tally.suspect_test(before(first_word(test), "/"));
            // An indented line is a subtest's, or was logged by a test.
            if !line.is_indented {
                tally.fail();
            }
        } else if text.starts_with("--- PASS: ") {
            shows_pass = true;
        } else if text.starts_with("--- SKIP: ") {
            shows_skip = true;
        } else if line.is_indented {
            continue;
        } else if let Some(result) = package_result(text, "ok") {
            has_package_result = true;
            if result.contains("[no tests to run]") || (shows_skip && !shows_pass) {
                tally.ran_nothing();
            } else {
                tally.pass();
            }
            (shows_pass, shows_skip) = (false, false);
        } else if package_result(text, "FAIL").is_some()
            || text.starts_with("panic: test timed out after ")
        {
            tally.fail();
        } else if package_result(text, "?").is_some() || text == "testing: warning: no tests to run"
        {
            tally.ran_nothing();
        } else if text == "FAIL"
            && (tally.is_certain() || has_package_result || (tally.is_expected() && index == 0))
        {
            tally.suspect();
        }
    }
    json_events(lines, tally);
    if shows_pass && !has_package_result {
        tally.pass_in_part();
    }
}

/// The events that `go test -json` prints for whole packages.
fn json_events(lines: &[OutputLine<'_>], tally: &mut Tally) {
    let mut package_is_empty = false;
    let mut has_pass = false;
    for OutputLine { text, .. } in lines {
        if !text.starts_with("{\"Time\":") || text.contains("\"Test\":") {
            continue;
        }
        let is = |action: &str| text.contains(&format!("\"Action\":\"{action}\""));
        if is("fail") {
            tally.fail();
        } else if is("skip") || (is("pass") && package_is_empty) {
            tally.ran_nothing();
        } else if is("pass") {
            has_pass = true;
        }
        package_is_empty = text.contains("[no tests to run]");
    }
    if has_pass {
        tally.pass_in_part();
    }
}

/// What follows the package in a line such as `ok  shop/cart  0.01s`.
fn package_result<'a>(text: &'a str, status: &str) -> Option<&'a str> {
    let package = text
        .strip_prefix(status)?
        .strip_prefix([' ', '\t'])?
        .trim_start();
    let result = package.split_once([' ', '\t'])?.1.trim_start();
    let notes = [
        "(cached)",
        "[build failed]",
        "[setup failed]",
        "[no test files]",
    ];
    (is_duration(result) || notes.iter().any(|note| result.starts_with(note))).then_some(result)
}

fn gotestsum(lines: &[OutputLine<'_>], tally: &mut Tally) {
    for line in lines {
        if let Some((list, time)) = line
            .text
            .strip_prefix("DONE ")
            .and_then(|rest| rest.split_once(" in "))
            && is_duration(time)
            && let Some(counts) = Counts::read(list)
        {
            let failed = counts.of("failure failures error errors");
            let not_passed = counts.of("skipped failure failures");
            tally.tests(counts.of("test tests").saturating_sub(not_passed), failed);
        } else if let Some(test) = line.text.strip_prefix("=== FAIL: ") {
            tally.suspect_test(before(test.split(' ').nth(1).unwrap_or(test), "/"));
        }
    }
}
