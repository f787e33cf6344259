//! Bun.

use super::{JAVASCRIPT, JAVASCRIPT_TESTS};
use crate::runners::CheckKind::{Build, Test};
use crate::runners::lines::{OutputLine, after_last, leading_count};
use crate::runners::runner::Meaning::{Directory, Setting, Watches};
use crate::runners::runner::{Operands, Runner, Summary};
use crate::runners::tally::Tally;

pub(super) static TEST: Runner = Runner {
    commands: &["bun test"],
    operands: Operands::Patterns,
    options: &[
        (Directory, "--cwd="),
        (
            Setting,
            "--bun --only-failures --dots --rerun-each= --env-file=",
        ),
    ],
    shared_options: JAVASCRIPT_TESTS,
    summary: Summary::Distinctive(bun),
    ..Runner::new(&JAVASCRIPT, Test)
};

pub(super) static BUILD: Runner = Runner {
    commands: &["bun build"],
    options: &[
        (Watches, "--watch"),
        (Setting, "--outdir= --outfile= --target="),
    ],
    ..Runner::new(&JAVASCRIPT, Build)
};

fn bun(lines: &[OutputLine<'_>], tally: &mut Tally) {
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
