//! Mocha, and the runners like it of which only the exit code is read.

use super::{JAVASCRIPT, JAVASCRIPT_TESTS};
use crate::runners::CheckKind::Test;
use crate::runners::lines::{OutputLine, is_duration, leading_count};
use crate::runners::runner::Meaning::{Filter, RunsNothing, Setting, Watches};
use crate::runners::runner::{Runner, Summary};
use crate::runners::tally::Tally;

pub(super) static MOCHA: Runner = Runner {
    commands: &["mocha"],
    options: &[
        (Filter, "-f= --ignore="),
        (RunsNothing, "-V --dry-run --list-reporters"),
        (Watches, "-w"),
        (Setting, "-t= -r= -R= -u= --ui= --recursive --parallel"),
    ],
    shared_options: JAVASCRIPT_TESTS,
    summary: Summary::Distinctive(mocha),
    ..Runner::new(&JAVASCRIPT, Test)
};

pub(super) static JASMINE: Runner = Runner {
    commands: &["jasmine"],
    shared_options: JAVASCRIPT_TESTS,
    ..Runner::new(&JAVASCRIPT, Test)
};

pub(super) static ANGULAR: Runner = Runner {
    commands: &["ng test"],
    shared_options: JAVASCRIPT_TESTS,
    ..Runner::new(&JAVASCRIPT, Test)
};

fn mocha(lines: &[OutputLine<'_>], tally: &mut Tally) {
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
