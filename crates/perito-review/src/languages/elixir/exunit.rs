//! `mix test`, which runs ExUnit.

use super::ELIXIR;
use super::linters::is_compile_error;
use crate::runners::CheckKind::Test;
use crate::runners::lines::{Counts, OutputLine, before, first_word};
use crate::runners::runner::Meaning::{Filter, HidesFailure, Setting, Threshold, Watches, Widens};
use crate::runners::runner::{Runner, Summary};
use crate::runners::tally::Tally;

pub(super) static TEST: Runner = Runner {
    commands: &["mix test"],
    options: &[
        (
            Filter,
            "-n= --name-pattern= --only= --exclude= --failed --stale --partitions=",
        ),
        (Widens, "--include="),
        (Watches, "--listen-on-stdin"),
        (HidesFailure, "--exit-status="),
        (Threshold, "--cover --warnings-as-errors"),
        (
            Setting,
            "--trace --force --no-compile --no-start --no-deps-check --raise --seed= --timeout= \
             --max-cases= --max-failures= --slowest= --repeat-until-failure=",
        ),
    ],
    summary: Summary::Distinctive(exunit),
    ..Runner::new(&ELIXIR, Test)
};

fn exunit(lines: &[OutputLine<'_>], tally: &mut Tally) {
    // Other tools print totals like these, so under a script ExUnit's time must come first.
    let mut is_exunit = tally.is_certain();
    for line in lines {
        let text = line.text;
        if text.starts_with("Finished in ") && text.ends_with(" sync)") {
            is_exunit = true;
        } else if is_exunit && let Some((passed, failed)) = result(text).or_else(|| totals(text)) {
            tally.tests(passed, failed);
        } else if let Some((number, test)) = text.split_once(") test ")
            && number.parse::<u32>().is_ok()
            && text.ends_with("Test)")
        {
            tally.suspect_test(test.rsplit_once(" (").map_or(test, |(name, _)| name));
        } else if text == "There are no tests to run" {
            tally.ran_nothing();
        } else if text.starts_with("Coverage test failed, threshold not met")
            || text.starts_with("ERROR! Test suite aborted ")
            || (tally.is_certain() && is_compile_error(text))
        {
            tally.fail();
        }
    }
}

/// How many passed and failed in `1 doctest, 3 tests, 1 failure, 1 skipped`. The totals include the
/// other counts, except one in brackets.
fn totals(text: &str) -> Option<(u64, u64)> {
    let counts = Counts::read(before(text, " (")).filter(|_| text.contains(" failure"))?;
    let all = counts.of("test tests doctest doctests property properties feature features");
    let others = counts.of("failure failures invalid skipped excluded");
    Some((
        all.saturating_sub(others),
        counts.of("failure failures invalid"),
    ))
}

/// The same since Elixir 1.20: `Result: 3 passed`, `Result: 2/3 passed` or `Result: 0 tests, 1 skipped`.
fn result(text: &str) -> Option<(u64, u64)> {
    let text = text.strip_prefix("Result: ")?;
    let count = first_word(text);
    let (passed, all) = count.split_once('/').unwrap_or((count, count));
    let (passed, all): (u64, u64) = (passed.parse().ok()?, all.parse().ok()?);
    let has_failed = passed < all || text.contains(" invalid");
    (all == 0 || text.contains(" passed")).then_some((passed, u64::from(has_failed)))
}
