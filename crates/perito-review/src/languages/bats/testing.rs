//! The `bats` command, with its TAP and its pretty output.

use super::BATS;
use crate::runners::CheckKind::Test;
use crate::runners::lines::{Counts, OutputLine, before, count_of, leading_count};
use crate::runners::runner::Meaning::{Filter, HidesFailure, RunsNothing, Setting, Widens};
use crate::runners::runner::{Runner, Summary};
use crate::runners::tally::Tally;

pub(super) static BATS_RUNNER: Runner = Runner {
    commands: &["bats"],
    options: &[
        (
            Filter,
            "-f= --filter= --negative-filter= --filter-tags= --filter-status=",
        ),
        (RunsNothing, "-c -v --count"),
        (Widens, "-r --recursive"),
        (HidesFailure, "--allow-empty-suite"),
        (
            Setting,
            "-p -t -T -x -F= -j= -o= --pretty --tap --timing --trace --formatter= --jobs= \
             --output= --report-formatter= --print-output-on-failure --verbose-run \
             --show-output-of-passing-tests",
        ),
    ],
    summary: Summary::Distinctive(|lines, tally| {
        tap(lines, tally);
        pretty(lines, tally);
    }),
    ..Runner::new(&BATS, Test)
};

/// TAP has no totals, so a pass needs the plan, as in `1..3`, and every result that it announces.
fn tap(lines: &[OutputLine<'_>], tally: &mut Tally) {
    // Node's runner prints TAP too, and has its own reader.
    let is_from_node = |line: &OutputLine<'_>| {
        line.text.starts_with("TAP version ") || line.text.starts_with("# duration_ms ")
    };
    if !tally.is_certain() && lines.iter().any(is_from_node) {
        return;
    }
    let (mut awaited, mut passed) = (0_u64, 0_u64);
    let mut lacks_results = false;
    for line in lines {
        let result = |start| line.text.strip_prefix(start).and_then(leading_count);
        if let Some(Ok(planned)) = line.text.strip_prefix("1..").map(str::parse) {
            lacks_results |= awaited > 0;
            (awaited, passed) = (planned, 0);
            if planned == 0 {
                tally.ran_nothing();
            }
        } else if let Some((_, name)) = result("not ok ")
            && (awaited > 0 || tally.is_certain())
        {
            tally.fail();
            tally.name_failed_test(before(name, " # "));
        } else if let Some((_, name)) = result("ok ")
            && awaited > 0
        {
            awaited -= 1;
            passed += u64::from(!name.to_ascii_lowercase().contains(" # skip"));
            if awaited == 0 {
                tally.tests(passed, 0);
            }
        }
    }
    if passed > 0 && (lacks_results || awaited > 0) {
        tally.pass_in_part();
    }
}

fn pretty(lines: &[OutputLine<'_>], tally: &mut Tally) {
    // ExUnit's totals look the same, so under a script the heading of a file must come first. An
    // empty run has none.
    let mut is_bats = tally.is_certain();
    for line in lines {
        let text = line.text;
        is_bats |= text.ends_with(".bats") || text == "0 tests, 0 failures";
        if !is_bats {
            continue;
        }
        if let Some((_, name)) = text.split_once("✗ ") {
            tally.suspect_test(name);
        } else if count_of(text, "test").is_some()
            && text.contains(" failure")
            && let Some(counts) = Counts::read(text)
        {
            let failed = counts.of("failure failures timed not");
            let others = failed.saturating_add(counts.of("skipped"));
            tally.tests(counts.of("test tests").saturating_sub(others), failed);
        }
    }
}
