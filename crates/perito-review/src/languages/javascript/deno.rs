//! Deno.

use super::{JAVASCRIPT, JAVASCRIPT_TESTS};
use crate::runners::CheckKind::{Format, Lint, Test, Typecheck};
use crate::runners::lines::{Counts, OutputLine};
use crate::runners::options::{FORMATTER, LINTER};
use crate::runners::runner::Meaning::{Filter, HidesFailure, RunsNothing, Setting};
use crate::runners::runner::{DefaultUse, Runner, Summary};
use crate::runners::tally::Tally;

pub(super) static TEST: Runner = Runner {
    commands: &["deno test"],
    options: &[
        (Filter, "--filter= --ignore="),
        (RunsNothing, "--no-run"),
        (HidesFailure, "--permit-no-files"),
        (Setting, "-A -q --allow-* --unstable* --no-check --parallel"),
    ],
    shared_options: JAVASCRIPT_TESTS,
    summary: Summary::Distinctive(deno),
    ..Runner::new(&JAVASCRIPT, Test)
};

pub(super) static LINT: Runner = Runner {
    commands: &["deno lint"],
    shared_options: LINTER,
    ..Runner::new(&JAVASCRIPT, Lint)
};

pub(super) static CHECK: Runner = Runner {
    commands: &["deno check"],
    shared_options: LINTER,
    ..Runner::new(&JAVASCRIPT, Typecheck)
};

pub(super) static FORMAT: Runner = Runner {
    commands: &["deno fmt"],
    default_use: DefaultUse::Rewrites,
    shared_options: FORMATTER,
    ..Runner::new(&JAVASCRIPT, Format)
};

fn deno(lines: &[OutputLine<'_>], tally: &mut Tally) {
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
