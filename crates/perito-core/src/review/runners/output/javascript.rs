//! The summaries of JavaScript's tools.

use super::lines::{
    Counts, Line, after_last, before, count_after, ends_with_echo_of, first_word, is_duration,
    leading_count,
};
use super::tally::{Format, Tally};
use crate::review::runners::check::{CheckKind, Ecosystem::JavaScript};

pub(crate) const JEST: Format = Format::new(CheckKind::Test, JavaScript, jest);
pub(crate) const VITEST: Format = Format::new(CheckKind::Test, JavaScript, vitest);
pub(crate) const MOCHA: Format = Format::new(CheckKind::Test, JavaScript, mocha);
pub(crate) const AVA: Format = Format::new(CheckKind::Test, JavaScript, ava);
pub(crate) const NODE: Format = Format::new(CheckKind::Test, JavaScript, node);
pub(crate) const BUN: Format = Format::new(CheckKind::Test, JavaScript, bun);
pub(crate) const DENO: Format = Format::new(CheckKind::Test, JavaScript, deno);
pub(crate) const PLAYWRIGHT: Format = Format::new(CheckKind::Test, JavaScript, playwright);
pub(crate) const ESLINT: Format = Format::new(CheckKind::Lint, JavaScript, eslint);
pub(crate) const BIOME: Format = Format::new(CheckKind::Lint, JavaScript, biome);
pub(crate) const OXLINT: Format = Format::new(CheckKind::Lint, JavaScript, oxlint);
pub(crate) const MARKDOWNLINT: Format = Format::new(CheckKind::Lint, JavaScript, markdownlint);
pub(crate) const PRETTIER: Format = Format::new(CheckKind::Format, JavaScript, prettier);
pub(crate) const TSC: Format = Format::new(CheckKind::Typecheck, JavaScript, tsc);
pub(crate) const VITE: Format = Format::new(CheckKind::Build, JavaScript, vite);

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
        && (text.ends_with(" total") || text.ends_with(')') || counts.of("failed") > 0)
    {
        tally.tests(counts.of("passed"), counts.of("failed"));
        if !std::mem::take(shows_files) && counts.of("passed") > 0 {
            tally.pass_in_part();
        }
    }
}

fn jest(lines: &[Line<'_>], tally: &mut Tally) {
    let (mut shows_files, mut shows_coverage) = (false, false);
    let is_vitest = |line: &Line<'_>| line.text.starts_with("FAIL  ") && line.is_indented;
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

fn vitest(lines: &[Line<'_>], tally: &mut Tally) {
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

fn mocha(lines: &[Line<'_>], tally: &mut Tally) {
    // The count of failures follows the count of passes, but each failed test was numbered before.
    let mut numbered = Vec::new();
    let mut follows_counts = false;
    for (index, line) in lines.iter().enumerate() {
        match leading_count(line.text) {
            Some((count, rest))
                if rest.strip_prefix("passing (").is_some_and(is_duration)
                    || (rest == "passing" && tally.is_certain()) =>
            {
                tally.tests(count, 0);
                follows_counts = true;
                if !numbered.is_empty() && index + 2 >= lines.len() {
                    tally.pass_in_part();
                }
            }
            Some((_, "pending")) => {}
            Some((1.., "failing")) if follows_counts || (index == 0 && tally.is_expected()) => {
                tally.fail();
                for name in numbered.drain(..) {
                    tally.name_failed_test(name);
                }
            }
            _ => {
                follows_counts = false;
                if line.is_indented
                    && line.text.starts_with(|c: char| c.is_ascii_digit())
                    && let Some((number, name)) = line.text.split_once(") ")
                    && number.parse::<u32>().is_ok()
                {
                    numbered.push(name);
                } else if line.text.starts_with("Exception during run: ") {
                    tally.fail();
                } else if line.text.starts_with("Error: No test files found") {
                    tally.ran_nothing();
                }
            }
        }
    }
}

fn ava(lines: &[Line<'_>], tally: &mut Tally) {
    // Its counts are indented, and follow a rule unless that was cut off.
    let mut is_in_summary = tally.is_expected();
    for line in lines {
        let text = line.text;
        if let Some(name) = text.strip_prefix("✘ [fail]: ") {
            tally.fail();
            // The reason follows the name, with nothing between them.
            let reasons = [
                " Error thrown in test",
                " Test failed via ",
                " Rejected promise returned by test",
            ];
            let name = reasons.into_iter().fold(name, before);
            tally.name_failed_test(after_last(name, " › "));
        } else if text.starts_with("✘ Couldn’t find any files to test")
            || text.starts_with("✘ No tests found in ")
        {
            tally.ran_nothing();
        } else if text.starts_with("✘ Timed out while running tests")
            || text.starts_with("Uncaught exception in ")
            || text.starts_with("Unhandled rejection in ")
        {
            tally.fail();
        }
        match leading_count(text) {
            Some(_) if !is_in_summary => {}
            Some((count, "test passed" | "tests passed")) => tally.tests(count, 0),
            Some((
                _,
                "test skipped" | "tests skipped" | "test todo" | "tests todo" | "known failure"
                | "known failures",
            )) => tally.ran_nothing(),
            Some((1.., label))
                if matches!(
                    label.trim_end_matches('s'),
                    "test failed"
                        | "tests failed"
                        | "hook failed"
                        | "hooks failed"
                        | "uncaught exception"
                        | "unhandled rejection"
                        | "test remained pending after a timeout"
                        | "tests remained pending after a timeout"
                ) =>
            {
                tally.fail()
            }
            _ => is_in_summary = text == "─",
        }
    }
}

fn node(lines: &[Line<'_>], tally: &mut Tally) {
    let (mut passed, mut shows_failures) = (None, false);
    for line in lines {
        let text = line.text;
        if text == "✖ failing tests:" {
            tally.fail();
        } else if let Some(test) = text.strip_prefix("not ok ")
            && !test.contains("# TODO")
            && let Some((_, name)) = test.split_once(" - ")
        {
            tally.suspect_test(name);
        } else if let Some(test) = text.strip_prefix("✖ ")
            && test.ends_with("ms)")
        {
            tally.suspect_test(test.rsplit_once(" (").map_or(test, |(name, _)| name));
        } else if let Some(total) = text.strip_prefix("# ").or(text.strip_prefix("ℹ "))
            && let Some((label, count)) = total.split_once(' ')
            && let Ok(count) = count.trim().parse::<u64>()
        {
            match (label, count) {
                ("fail" | "cancelled", 1..) => tally.fail(),
                ("pass", 0) => tally.tests(0, 0),
                ("pass", _) => {
                    passed = Some(count);
                    tally.pass_in_part();
                }
                ("fail", 0) => shows_failures = true,
                ("cancelled", 0) if shows_failures => {
                    if let Some(passed) = passed.take() {
                        tally.tests(passed, 0);
                    }
                }
                _ => {}
            }
        }
    }
}

fn bun(lines: &[Line<'_>], tally: &mut Tally) {
    let mut passed = None;
    let mut previous = "";
    for (index, line) in lines.iter().enumerate() {
        let text = line.text;
        let (count, label) = leading_count(text).unwrap_or_default();
        let follows_counts = matches!(previous, "pass" | "skip" | "todo" | "filtered out");
        match (count, label) {
            (_, "pass") => {
                passed = Some(count);
                if count == 0 {
                    tally.ran_nothing()
                } else {
                    tally.pass_in_part()
                }
            }
            (0, "fail") => match passed {
                Some(passed) => tally.tests(passed, 0),
                None if tally.is_expected() => tally.pass_in_part(),
                None => {}
            },
            (_, "fail") if follows_counts || index == 0 || tally.is_suspected() => {
                tally.tests(passed.take().unwrap_or_default(), count);
            }
            (_, "fail") if tally.is_expected() => tally.suspect(),
            (1.., "error" | "errors") if previous == "fail" => tally.fail(),
            // The count of passes was cut off, but assertions ran and none failed.
            (1.., "expect() calls")
                if previous == "fail" && passed.is_none() && !tally.is_suspected() =>
            {
                tally.pass()
            }
            _ => {
                if let Some(test) = text.strip_prefix("(fail) ") {
                    tally.suspect_test(after_last(
                        test.rsplit_once(" [").map_or(test, |(name, _)| name),
                        " > ",
                    ));
                } else if text == "# Unhandled error between tests" {
                    tally.fail();
                } else if text == "No tests found!"
                    || text.starts_with("The following filters did not match any test files")
                    || text.starts_with("error: 0 test files matching")
                    || (text.starts_with("error: regex ") && text.contains(" matched 0 tests"))
                {
                    tally.ran_nothing();
                }
            }
        }
        previous = label;
    }
}

fn deno(lines: &[Line<'_>], tally: &mut Tally) {
    for line in lines {
        let text = line.text;
        if let Some(counts) = text.strip_prefix("ok | ").and_then(Counts::read) {
            tally.tests(counts.of("passed"), 0);
        } else if text
            .strip_prefix("FAILED | ")
            .and_then(Counts::read)
            .is_some()
            || (text == "error: Test failed" && tally.is_expected())
        {
            tally.fail();
        } else if text == "error: No test modules found" {
            tally.ran_nothing();
        } else if text.ends_with("s)")
            && let Some((name, _)) = text.split_once(" ... FAILED (")
        {
            tally.suspect_test(name);
        }
    }
}

fn playwright(lines: &[Line<'_>], tally: &mut Tally) {
    // Failures are listed above the count of passes, so a pass needs the start of the list.
    let mut shows_start = false;
    let mut has_started = false;
    let mut lists_failures = false;
    for (index, line) in lines.iter().enumerate() {
        let text = line.text;
        has_started |= count_after(text, "Running ", "test")
            .is_some_and(|(_, rest)| rest.starts_with(" using "));
        let Some((count, label)) = leading_count(text) else {
            if lists_failures && text.contains(" › ") {
                tally.name_failed_test(after_last(text, " › ").trim_end_matches(['─', ' ']));
            } else if index == 0
                && tally.is_certain()
                && text.starts_with("Error: ")
                && text != "Error: No tests found"
            {
                // A file that cannot be loaded ends the run before any test starts.
                tally.suspect();
            } else if text == "Error: No tests found" {
                tally.ran_nothing();
            }
            continue;
        };
        shows_start |= has_started || (line.follows_blank && line.is_indented);
        let lists_tests = lines
            .get(index + 1)
            .is_some_and(|next| next.text.contains(" › "));
        lists_failures = matches!(label, "failed" | "interrupted")
            && (lists_tests || (tally.is_certain() && line.is_indented));
        let was_stopped = label == "did not run" && (has_started || tally.is_certain());
        if lists_failures
            || was_stopped
            || label.ends_with(" not a part of any test, see above for details")
        {
            tally.fail();
        } else if label == "skipped" && (has_started || tally.is_certain()) {
            tally.ran_nothing();
        } else if label.strip_prefix("passed (").is_some_and(is_duration) {
            tally.tests(count, 0);
            if !shows_start {
                tally.pass_in_part();
            }
        }
    }
}

fn eslint(lines: &[Line<'_>], tally: &mut Tally) {
    if tally.is_expected() && ends_with_echo_of(lines, "eslint") {
        tally.pass();
    }
    for line in lines {
        let text = line.text;
        if let Some((_, rest)) = count_after(text, "✖ ", "problem")
            && let Some(counts) = rest
                .strip_prefix(" (")
                .and_then(|rest| Counts::read(rest.strip_suffix(')')?))
        {
            tally.problems(counts.of("error errors"), counts.of("warning warnings"));
        } else if text.starts_with("ESLint found too many warnings")
            || text.starts_with("Oops! Something went wrong!")
        {
            tally.fail();
        } else if line.is_indented
            && text.starts_with(|c: char| c.is_ascii_digit())
            && let Some((place, rest)) = text.split_once("  ")
            && place.contains(':')
            && rest.trim_start().starts_with("error  ")
        {
            tally.suspect();
        }
    }
}

fn biome(lines: &[Line<'_>], tally: &mut Tally) {
    let mut has_checked = false;
    let mut shows_error = false;
    for line in lines {
        let text = line.text;
        if let Some((files, rest)) =
            count_after(text, "Checked ", "file").or(count_after(text, "Formatted ", "file"))
            && rest.starts_with(" in ")
        {
            has_checked = true;
            if files == 0 {
                tally.ran_nothing();
            } else if shows_error {
                // The count of errors follows this line.
                tally.pass_in_part();
            } else {
                tally.pass();
            }
        } else if let Some((count, ".")) = count_after(text, "Found ", "error")
            && (has_checked || tally.is_certain())
        {
            tally.errors(count);
        } else if let Some((count, ".")) = count_after(text, "Found ", "warning")
            && has_checked
        {
            tally.problems(0, count);
        } else if let Some(message) = text.strip_prefix("× ").or(text.strip_prefix("✖ ")) {
            shows_error = true;
            if message.starts_with("Some errors were emitted while ")
                || message.starts_with("Some warnings were emitted while ")
            {
                tally.fail();
            }
        }
    }
}

fn oxlint(lines: &[Line<'_>], tally: &mut Tally) {
    for line in lines {
        if let Some((warnings, rest)) = count_after(line.text, "Found ", "warning")
            && let Some((errors, _)) = count_after(rest, " and ", "error")
        {
            tally.problems(errors, warnings);
        } else if line.text.starts_with("Exceeded maximum number of warnings") {
            tally.fail();
        }
    }
}

fn markdownlint(lines: &[Line<'_>], tally: &mut Tally) {
    for line in lines {
        if let Some((errors, "(s)")) = count_after(line.text, "Summary: ", "error") {
            tally.errors(errors);
        } else if let Some((issues, rest)) = count_after(line.text, "Summary: ", "issue")
            && rest.starts_with(" in ")
        {
            tally.errors(issues);
        } else if tally.is_certain()
            && first_word(line.text).contains(".md")
            && line.text.contains(" MD0")
        {
            tally.fail();
        }
    }
}

fn prettier(lines: &[Line<'_>], tally: &mut Tally) {
    for line in lines {
        if line.text == "All matched files use Prettier code style!" {
            tally.pass();
        } else if line.text.starts_with("Code style issues found in ")
            || line
                .text
                .starts_with("Error occurred when checking code style")
            || (tally.is_certain() && line.label == "error")
        {
            tally.fail();
        } else if tally.is_certain() && line.label == "warn" {
            tally.suspect();
        }
    }
}

fn tsc(lines: &[Line<'_>], tally: &mut Tally) {
    if tally.is_expected() && ends_with_echo_of(lines, "tsc") {
        tally.pass();
    }
    let marker = memchr::memmem::Finder::new("error TS");
    for line in lines {
        let text = line.text;
        if let Some(at) = marker.find(text.as_bytes())
            && let Some((place, code)) = text.split_at_checked(at)
            && (place.is_empty() || place.ends_with("): ") || place.ends_with(" - "))
            && code
                .trim_start_matches("error TS")
                .starts_with(|c: char| c.is_ascii_digit())
        {
            tally.fail();
        } else if let Some((1.., rest)) = count_after(text, "Found ", "error")
            && rest.starts_with(" in ")
            && !rest.ends_with(')')
        {
            tally.fail();
        }
    }
}

fn vite(lines: &[Line<'_>], tally: &mut Tally) {
    for line in lines {
        if line
            .text
            .strip_prefix("✓ built in ")
            .is_some_and(is_duration)
        {
            tally.pass();
        } else if line.text == "error during build:" || line.text.starts_with("✗ Build failed in ")
        {
            tally.fail();
        }
    }
}
