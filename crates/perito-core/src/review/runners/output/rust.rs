//! The summaries of Rust's tools.

use super::lines::{Counts, Line, after_last, before};
use super::tally::{Format, Tally};
use crate::review::runners::check::{CheckKind, Ecosystem::Rust};

pub(crate) const TEST: Format = Format::new(CheckKind::Test, Rust, test);
pub(crate) const NEXTEST: Format = Format::new(CheckKind::Test, Rust, nextest);
pub(crate) const COMPILER: Format = Format::new(CheckKind::Build, Rust, compiler);
pub(crate) const RUSTFMT: Format = Format::new(CheckKind::Format, Rust, rustfmt);

fn is_compile_error(text: &str) -> bool {
    text.starts_with("error: could not compile `") || text.starts_with("error[E")
}

fn test(lines: &[Line<'_>], tally: &mut Tally) {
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

fn nextest(lines: &[Line<'_>], tally: &mut Tally) {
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

fn compiler(lines: &[Line<'_>], tally: &mut Tally) {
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

fn rustfmt(lines: &[Line<'_>], tally: &mut Tally) {
    if lines
        .iter()
        .any(|line| line.text.starts_with("Diff in ") && line.text.contains(".rs"))
    {
        tally.fail();
    }
}
