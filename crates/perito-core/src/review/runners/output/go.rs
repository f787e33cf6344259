//! The summaries of Go's tools.

use super::lines::{
    Counts, Line, before, diagnostic, first_word, is_duration, is_rule_code, leading_count,
};
use super::tally::{Format, Tally};
use crate::review::runners::check::{CheckKind, Ecosystem::Go};

pub(crate) const TEST: Format = Format::new(CheckKind::Test, Go, test);
pub(crate) const GOTESTSUM: Format = Format::new(CheckKind::Test, Go, gotestsum);
pub(crate) const VET: Format = Format::new(CheckKind::Lint, Go, vet);
pub(crate) const BUILD: Format = Format::new(CheckKind::Build, Go, build);
pub(crate) const GOLANGCI_LINT: Format = Format::new(CheckKind::Lint, Go, golangci_lint);
pub(crate) const STATICCHECK: Format = Format::new(CheckKind::Lint, Go, staticcheck);
pub(crate) const GOFMT: Format = Format::new(CheckKind::Format, Go, gofmt);

fn test(lines: &[Line<'_>], tally: &mut Tally) {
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
fn json_events(lines: &[Line<'_>], tally: &mut Tally) {
    let mut package_is_empty = false;
    let mut has_pass = false;
    for Line { text, .. } in lines {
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

fn gotestsum(lines: &[Line<'_>], tally: &mut Tally) {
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

/// The linter or the rule that a message names at its end, as in `(errcheck)`.
fn named_linter(message: &str) -> Option<&str> {
    let (_, name) = message.strip_suffix(')')?.rsplit_once(" (")?;
    name.bytes()
        .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        .then_some(name)
}

/// The file in which the compiler or `go vet` reports a problem on this line.
fn file_at_fault<'a>(line: &Line<'a>) -> Option<&'a str> {
    let text = line
        .text
        .strip_prefix("vet: ")
        .or(line.text.strip_prefix("vet.exe: "))
        .unwrap_or(line.text);
    let (file, message) = diagnostic(&Line { text, ..*line }, ".go")?;
    named_linter(message).is_none().then_some(file)
}

fn vet(lines: &[Line<'_>], tally: &mut Tally) {
    if lines.iter().any(|line| file_at_fault(line).is_some()) {
        tally.fail();
    }
}

fn build(lines: &[Line<'_>], tally: &mut Tally) {
    // A build leaves test files out, so an error in one is from another command.
    if lines
        .iter()
        .filter_map(file_at_fault)
        .any(|file| !file.ends_with("_test.go"))
    {
        tally.fail();
    }
}

fn golangci_lint(lines: &[Line<'_>], tally: &mut Tally) {
    for line in lines {
        match leading_count(line.text) {
            Some((0, "issues.")) => tally.pass(),
            Some((1.., "issues:")) => tally.fail(),
            _ if !tally.is_expected() => {}
            _ if line.text.starts_with("level=error msg=")
                || line
                    .text
                    .starts_with("The command is terminated due to an error") =>
            {
                tally.fail()
            }
            _ => {
                let is_issue = diagnostic(line, ".go")
                    .is_some_and(|(_, message)| named_linter(message).is_some());
                let count = line
                    .text
                    .strip_prefix("* ")
                    .and_then(|rest| rest.split_once(": "));
                let is_count = count.is_some_and(|(linter, count)| {
                    !linter.contains(' ') && count.parse::<u32>().is_ok()
                });
                if is_issue || is_count {
                    tally.suspect();
                }
            }
        }
    }
}

fn staticcheck(lines: &[Line<'_>], tally: &mut Tally) {
    let mut rules = lines
        .iter()
        .filter_map(|line| named_linter(diagnostic(line, ".go")?.1));
    if rules.any(|rule| is_rule_code(rule) || rule == "compile") {
        tally.fail();
    }
}

fn gofmt(lines: &[Line<'_>], tally: &mut Tally) {
    let names_file = |line: &Line<'_>| {
        !line.is_indented
            && line.text.ends_with(".go")
            && (!line.text.contains([' ', '\t']) || line.text.contains(".go.orig "))
    };
    if lines.iter().any(names_file) {
        tally.fail();
    }
}
