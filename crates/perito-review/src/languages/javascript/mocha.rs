//! Mocha and Jasmine, and Angular's runner, of which only the exit code is read.

use super::{JAVASCRIPT, JAVASCRIPT_TESTS};
use crate::runners::CheckKind::Test;
use crate::runners::lines::{Counts, OutputLine, count_of, is_duration, leading_count};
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
    options: &[
        (Filter, "--filter="),
        (RunsNothing, "-v"),
        (Setting, "--random= --seed= --parallel= --fail-fast"),
    ],
    shared_options: JAVASCRIPT_TESTS,
    summary: Summary::Distinctive(jasmine),
    ..Runner::new(&JAVASCRIPT, Test)
};

pub(super) static ANGULAR: Runner = Runner {
    commands: &["ng test"],
    shared_options: JAVASCRIPT_TESTS,
    ..Runner::new(&JAVASCRIPT, Test)
};

fn jasmine(lines: &[OutputLine<'_>], tally: &mut Tally) {
    let mut previous = "";
    for line in lines {
        let text = line.text;
        if count_of(text, "spec").is_some()
            && text.contains(" failure")
            && let Some(counts) = Counts::read(text)
        {
            let others = counts.of("failure failures pending not");
            let passed = counts.of("spec specs").saturating_sub(others);
            tally.tests(passed, counts.of("failure failures"));
        } else if text == "Message:"
            && let Some((number, name)) = previous.split_once(") ")
            && number.parse::<u32>().is_ok()
        {
            tally.name_failed_test(name);
        } else if text == "No specs found" {
            tally.ran_nothing();
        } else if text.starts_with("Incomplete: fit() or fdescribe() ") {
            tally.fail();
        }
        previous = text;
    }
}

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
