//! The summaries of Python's tools.

use super::lines::{
    Counts, Line, after_last, before, count_after, count_of, diagnostic, first_word, is_duration,
    is_rule_code, leading_count,
};
use super::tally::{Format, Tally};
use crate::review::runners::check::{CheckKind, Ecosystem::Python};

pub(crate) const PYTEST: Format = Format::new(CheckKind::Test, Python, pytest);
pub(crate) const UNITTEST: Format = Format::new(CheckKind::Test, Python, unittest);
pub(crate) const RUFF: Format = Format::new(CheckKind::Lint, Python, ruff);
pub(crate) const FLAKE8: Format = Format::new(CheckKind::Lint, Python, flake8);
pub(crate) const PYLINT: Format = Format::new(CheckKind::Lint, Python, pylint);
pub(crate) const MYPY: Format = Format::new(CheckKind::Typecheck, Python, mypy);
pub(crate) const PYRIGHT: Format = Format::new(CheckKind::Typecheck, Python, pyright);
/// Black and `ruff format` word their results alike.
pub(crate) const FORMATTER: Format = Format::new(CheckKind::Format, Python, formatter);

fn pytest(lines: &[Line<'_>], tally: &mut Tally) {
    const LABELS: &str = "passed failed error errors skipped deselected xfailed xpassed warning warnings rerun subtests";
    let mut shows_coverage = false;
    // With `-q` the summary has no banner, so a test could print its like. The banner of a run that had
    // already started outranks it.
    let mut has_bare_failure = false;
    let mut has_started = false;
    for (index, line) in lines.iter().enumerate() {
        let text = line.text;
        let is_last_line = index + 1 == lines.len();
        if let Some(test) = text.strip_prefix("FAILED ").or(text.strip_prefix("ERROR ")) {
            let id = before(test, " - ");
            if id.contains(".py::") {
                tally.suspect_test(after_last(before(id, "["), "::"));
            } else if id.ends_with(".py") && !id.contains(' ') {
                tally.suspect();
            }
        } else if text.starts_with("ERROR: Coverage failure")
            || text.starts_with("FAIL Required test coverage")
        {
            tally.fail();
        } else if text.starts_with("Required test coverage of") {
            shows_coverage = true;
        } else if text.starts_with("!!!")
            && (text.contains(" Interrupted: ")
                || text.contains(" KeyboardInterrupt ")
                || text.contains(" _pytest.outcomes.Exit"))
        {
            tally.fail();
        } else if text.starts_with("ImportError while loading conftest")
            || text.starts_with("INTERNALERROR>")
        {
            tally.suspect();
        }
        let has_banner = text.starts_with("= ") || text.starts_with("==");
        let inner = if has_banner {
            text.trim_matches(['=', ' '])
        } else {
            text
        };
        if inner.starts_with("no tests ran in ") {
            tally.ran_nothing();
        } else if has_banner && matches!(inner, "FAILURES" | "ERRORS") {
            tally.suspect();
        } else if has_banner && inner == "test session starts" {
            has_started = true;
            if has_bare_failure {
                tally.fail();
            }
        } else if leading_count(inner).is_some()
            && let Some(list) = counts_before_time(inner, is_last_line && tally.is_expected())
            && let Some(counts) = Counts::read(list)
            && counts.has_only(LABELS)
        {
            let failed = counts.of("failed error errors");
            if failed > 0 && !has_banner && !tally.is_suspected() {
                has_bare_failure = true;
                tally.count_passed(counts.of("passed"));
                continue;
            }
            has_bare_failure &= !(has_banner && has_started);
            tally.tests(counts.of("passed"), failed);
            if tally.has_threshold && !shows_coverage && counts.of("passed") > 0 {
                tally.pass_in_part();
            }
        }
    }
    if has_bare_failure {
        tally.fail();
    }
    if tally.is_expected() {
        progress_only(lines, tally);
    }
}

/// The part of pytest's summary before ` in 0.12s`. Agents sometimes cut the time off, with `grep -o`.
fn counts_before_time(summary: &str, may_lack_time: bool) -> Option<&str> {
    match summary.split_once(" in ") {
        Some((counts, time)) if is_duration(time) => Some(counts),
        None if may_lack_time => Some(summary),
        _ => None,
    }
}

/// With `-qq`, a passing run ends at its row of dots. A failing one goes on to list the failures.
fn progress_only(lines: &[Line<'_>], tally: &mut Tally) {
    if !lines
        .last()
        .is_some_and(|last| last.text.ends_with("[100%]"))
    {
        return;
    }
    let rows = lines.iter().filter(|line| line.text.ends_with("%]"));
    let marks: String = rows.map(|row| before(row.text, "[").trim_end()).collect();
    if !marks.chars().all(|mark| ".sxXFE".contains(mark)) {
        return;
    }
    if marks.contains(['F', 'E']) {
        tally.fail();
    } else if !marks.contains('.') {
        tally.ran_nothing();
    } else if tally.has_threshold {
        tally.pass_in_part();
    } else {
        tally.pass();
    }
}

fn unittest(lines: &[Line<'_>], tally: &mut Tally) {
    let mut ran = None;
    for (index, line) in lines.iter().enumerate() {
        let text = line.text;
        if let Some((count, rest)) = count_after(text, "Ran ", "test")
            && rest.starts_with(" in ")
        {
            ran = Some(count);
            if count == 0 {
                tally.ran_nothing();
            }
        } else if text.starts_with("FAILED (") && text.contains('=') {
            tally.fail();
        } else if text.starts_with("NO TESTS RAN") {
            tally.ran_nothing();
        } else if text == "OK" || text.starts_with("OK (") {
            let details = text
                .trim_start_matches("OK (")
                .trim_end_matches(')')
                .split(", ");
            let not_run = details
                .filter_map(|detail| detail.split_once('=')?.1.parse().ok())
                .fold(0, u64::saturating_add);
            match ran.take() {
                Some(count) => tally.tests(count.saturating_sub(not_run), 0),
                // The count was cut off, and it may have been 0.
                None if tally.is_certain() && index == 0 => tally.pass_in_part(),
                None => {}
            }
        } else if let Some(test) = text.strip_prefix("FAIL: ").or(text.strip_prefix("ERROR: "))
            && let Some((name, place)) = test.split_once(" (")
            && name.starts_with("test")
            && !name.contains(' ')
            && place.contains('.')
        {
            tally.suspect_test(name);
        }
    }
}

/// Whether tox or nox says that it has run all of its environments.
pub(crate) fn ends_environments(lines: &[Line<'_>]) -> bool {
    lines
        .last()
        .is_some_and(|last| last.text.starts_with("nox > ") && last.text.contains("success"))
        || lines
            .iter()
            .any(|line| line.text.starts_with("congratulations :)"))
}

fn ruff(lines: &[Line<'_>], tally: &mut Tally) {
    // Biome and TypeScript also print "Found 2 errors."
    let is_from_another_tool = || {
        lines
            .iter()
            .any(|line| line.text.starts_with("Checked ") || line.text.contains("error TS"))
    };
    let mut errors = None;
    for line in lines {
        let text = line.text;
        if text == "All checks passed!" {
            tally.pass();
        } else if text.starts_with("warning: No Python files found") {
            tally.ran_nothing();
            return;
        } else if let Some((count, rest)) = count_after(text, "Found ", "error") {
            if rest == "." {
                errors = errors.max(Some(count));
            } else if let Some(counts) = rest
                .strip_prefix(" (")
                .and_then(|rest| Counts::read(rest.strip_suffix(").")?))
            {
                tally.errors(counts.of("remaining"));
            }
        } else if line.label == "*" && text.contains(" fixable with ") {
            tally.fail();
        }
    }
    if let Some(count) = errors
        && (tally.is_certain() || (tally.is_expected() && !is_from_another_tool()))
    {
        tally.errors(count);
    }
}

fn flake8(lines: &[Line<'_>], tally: &mut Tally) {
    let is_problem = |line| {
        diagnostic(line, ".py").is_some_and(|(_, message)| is_rule_code(first_word(message)))
    };
    if tally.is_expected() && lines.iter().any(is_problem) {
        tally.fail();
    }
}

fn pylint(lines: &[Line<'_>], tally: &mut Tally) {
    for line in lines {
        if let Some(score) = line.text.strip_prefix("Your code has been rated at ") {
            // Any message fails the run, and lowers the score.
            tally.errors(u64::from(!score.starts_with("10.00/")));
        } else if tally.is_expected()
            && let Some((_, message)) = diagnostic(line, ".py")
            && first_word(message)
                .strip_suffix(':')
                .is_some_and(is_rule_code)
            && !message.starts_with('I')
        {
            tally.fail();
        }
    }
}

fn mypy(lines: &[Line<'_>], tally: &mut Tally) {
    for line in lines {
        let text = line.text;
        if text.starts_with("Success: no issues found in ") {
            tally.pass();
        } else if let Some((count, rest)) = count_after(text, "Found ", "error")
            && (rest.contains(" (checked ") || rest.contains(" (errors prevented "))
        {
            tally.errors(count);
        } else if tally.is_expected()
            && first_word(text).contains(".py:")
            && text.contains(": error: ")
        {
            tally.suspect();
        }
    }
}

fn pyright(lines: &[Line<'_>], tally: &mut Tally) {
    for line in lines {
        if let Some(counts) = Counts::read(line.text)
            && line.text.contains(" warning")
            && (line.text.contains(" information") || line.text.contains(" note"))
        {
            tally.errors(counts.of("error errors"));
        } else if tally.is_certain() && line.text.contains(" - error: ") {
            tally.suspect();
        }
    }
}

fn formatter(lines: &[Line<'_>], tally: &mut Tally) {
    for line in lines {
        if line.text.starts_with("would reformat ") || line.text.starts_with("Would reformat: ") {
            tally.fail();
        } else if let Some((_, rest)) = count_of(line.text, "file") {
            if rest.contains(" would be reformatted") || rest.contains(" would fail to reformat") {
                tally.fail();
            } else if matches!(rest, " would be left unchanged." | " already formatted") {
                tally.pass();
            }
        }
    }
}
