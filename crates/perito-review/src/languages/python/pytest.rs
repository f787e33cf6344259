//! pytest.

use super::PYTHON;
use crate::runners::CheckKind::Test;
use crate::runners::lines::{Counts, OutputLine, after_last, before, is_duration, leading_count};
use crate::runners::runner::Meaning::{
    Filter, HidesFailure, MaySelect, Rewrites, RunsNothing, Setting, Threshold, Watches,
};
use crate::runners::runner::{Runner, Summary};
use crate::runners::tally::Tally;

pub(super) static PYTEST: Runner = Runner {
    commands: &["pytest", "py.test", "hatch test"],
    options: &[
        (
            Filter,
            "-k= -m= --deselect= --ignore= --ignore-glob= --lf --last-failed --sw --stepwise \
             --testmon --picked",
        ),
        (
            RunsNothing,
            "-V --collect-only --collectonly --co --fixtures --fixtures-per-test --markers \
             --setup-plan --setup-only --cache-show",
        ),
        (Watches, "-f --looponfail"),
        (
            HidesFailure,
            "--suppress-no-test-exit-code --suppress-tests-failed-exit-code",
        ),
        (Threshold, "--cov-fail-under="),
        (Rewrites, "--snapshot-update"),
        (MaySelect, "-c= -o= --override-ini="),
        (
            Setting,
            "-q -v -x -s -l -p= -n= -r= -W= --ds= --reuse-db --create-db --no-migrations \
             --exitfirst --showlocals --ff --failed-first --nf --no-header --no-summary --no-cov \
             --cov= --cov-branch --cov-append --cov-report= --cov-config= --tb= --color= \
             --capture= --maxfail= --junitxml= --junit-xml= --timeout= --durations= --rootdir= \
             --basetemp= --dist= --import-mode= --log-level= --log-cli-level= --asyncio-mode= \
             --disable-warnings --strict* --cache-clear --doctest-modules",
        ),
    ],
    summary: Summary::Distinctive(pytest),
    runs_tests_of: &["unittest", "manage.py test"],
    ..Runner::new(&PYTHON, Test)
};

fn pytest(lines: &[OutputLine<'_>], tally: &mut Tally) {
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
                tally.count_failed(failed);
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
fn progress_only(lines: &[OutputLine<'_>], tally: &mut Tally) {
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
