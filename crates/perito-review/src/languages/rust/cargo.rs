//! Cargo and its plugins.

use super::{CARGO, RUST};
use crate::runners::CheckKind::{Build, Format, Lint, Other, Test, Typecheck};
use crate::runners::lines::{Counts, OutputLine, after_last, before};
use crate::runners::runner::Meaning::{HidesFailure, Setting};
use crate::runners::runner::{DefaultUse, Operands, Runner, Summary};
use crate::runners::tally::Tally;

pub(super) static TEST: Runner = Runner {
    commands: &["cargo test", "cargo t", "cargo llvm-cov"],
    operands: Operands::TestNames,
    shared_options: CARGO,
    summary: Summary::Distinctive(test),
    ..Runner::new(&RUST, Test)
};

pub(super) static NEXTEST: Runner = Runner {
    commands: &["cargo nextest", "cargo nextest run", "cargo nextest r"],
    operands: Operands::TestNames,
    options: &[(HidesFailure, "--no-tests="), (Setting, "-P= --retries=")],
    shared_options: CARGO,
    summary: Summary::Distinctive(nextest),
    ..Runner::new(&RUST, Test)
};

pub(super) static CLIPPY: Runner = Runner {
    commands: &["cargo clippy"],
    shared_options: CARGO,
    summary: Summary::Plain(compiler),
    ..Runner::new(&RUST, Lint)
};

pub(super) static CHECK: Runner = Runner {
    commands: &["cargo check", "cargo c"],
    shared_options: CARGO,
    summary: Summary::Plain(compiler),
    ..Runner::new(&RUST, Typecheck)
};

pub(super) static BUILD: Runner = Runner {
    commands: &["cargo build", "cargo b"],
    shared_options: CARGO,
    summary: Summary::Distinctive(compiler),
    ..Runner::new(&RUST, Build)
};

pub(super) static FORMAT: Runner = Runner {
    commands: &["cargo fmt", "rustfmt"],
    default_use: DefaultUse::Rewrites,
    shared_options: CARGO,
    summary: Summary::Distinctive(rustfmt),
    is_silent_on_success: true,
    ..Runner::new(&RUST, Format)
};

/// It only lists the tests.
pub(super) static LIST: Runner = Runner {
    commands: &["cargo nextest list"],
    default_use: DefaultUse::Queries,
    ..Runner::new(&RUST, Other)
};

/// It only rewrites files.
pub(super) static FIX: Runner = Runner {
    commands: &["cargo fix"],
    default_use: DefaultUse::Rewrites,
    ..Runner::new(&RUST, Format)
};

fn is_compile_error(text: &str) -> bool {
    text.starts_with("error: could not compile `") || text.starts_with("error[E")
}

fn test(lines: &[OutputLine<'_>], tally: &mut Tally) {
    for line in lines {
        let text = line.text;
        if let Some((status, list)) = text
            .strip_prefix("test result: ")
            .and_then(|rest| rest.split_once(". "))
            && let Some(counts) = Counts::read(before(list, "; finished"))
        {
            tally.tests(counts.of("passed"), u64::from(status != "ok"));
        } else if let Some(name) = text
            .strip_prefix("test ")
            .and_then(|rest| rest.strip_suffix(" ... FAILED"))
        {
            tally.suspect_test(after_last(name, "::"));
        } else if text.starts_with("error: test failed, to rerun")
            || text.starts_with("error: doctest failed")
            || (text.starts_with("error: ")
                && (text.ends_with(" target failed:") || text.ends_with(" targets failed:")))
            || (tally.is_certain() && text.starts_with("error: could not compile `"))
        {
            tally.fail();
        }
    }
}

fn nextest(lines: &[OutputLine<'_>], tally: &mut Tally) {
    for line in lines {
        let text = line.text;
        if text.starts_with("Summary [")
            && let Some((total, list)) = text.split_once(" run: ")
        {
            let count = |label| {
                list.split(", ")
                    .filter_map(Counts::read)
                    .map(|counts| counts.of(label))
                    .fold(0, u64::saturating_add)
            };
            tally.tests(count("passed"), count("failed timed exec"));
            // A run that was stopped says `2/5 tests run`.
            if total.contains('/') {
                tally.fail();
            }
        } else if text.starts_with("FAIL [") {
            tally.suspect_test(after_last(after_last(text, " "), "::"));
        } else if text == "error: test run failed" || (tally.is_certain() && is_compile_error(text))
        {
            tally.fail();
        }
    }
}

fn compiler(lines: &[OutputLine<'_>], tally: &mut Tally) {
    for line in lines {
        let text = line.text;
        if text.starts_with("error: could not compile `") {
            tally.fail();
        } else if is_compile_error(text) {
            tally.suspect();
        } else if text.starts_with("Finished ")
            && text.contains(" target(s) in ")
            && !text.starts_with("Finished `test`")
        {
            tally.pass();
        }
    }
}

fn rustfmt(lines: &[OutputLine<'_>], tally: &mut Tally) {
    if lines
        .iter()
        .any(|line| line.text.starts_with("Diff in ") && line.text.contains(".rs"))
    {
        tally.fail();
    }
}
