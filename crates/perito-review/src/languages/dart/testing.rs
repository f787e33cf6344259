//! `dart test` and `flutter test`, which share their reporters.

use super::DART;
use crate::runners::CheckKind::Test;
use crate::runners::lines::{OutputLine, after_last};
use crate::runners::runner::Meaning::{Filter, Rewrites, RunsNothing, Setting, Subset};
use crate::runners::runner::{Runner, Summary};
use crate::runners::tally::Tally;

pub(super) static DART_TEST: Runner = Runner {
    commands: &["dart test", "dart run test", "dart pub run test"],
    options: &[
        (
            Filter,
            "-n= -N= -t= -x= --name= --plain-name= --tags= --exclude-tags= --shard-index= \
             --total-shards=",
        ),
        (Subset, "-p= --platform="),
        (RunsNothing, "--start-paused --pause-after-load"),
        (Rewrites, "--update-goldens"),
        (
            Setting,
            "-v -r= -j= --reporter= --file-reporter= --concurrency= --timeout= --coverage \
             --coverage-path= --branch-coverage --pub --no-pub --fail-fast --run-skipped \
             --chain-stack-traces --test-randomize-ordering-seed=",
        ),
    ],
    summary: Summary::Distinctive(test),
    ..Runner::new(&DART, Test)
};

pub(super) static FLUTTER_TEST: Runner = Runner {
    commands: &["flutter test"],
    summary: Summary::Plain(test),
    ..DART_TEST
};

fn test(lines: &[OutputLine<'_>], tally: &mut Tally) {
    for line in lines {
        if let Some((passed, has_failed, message)) = progress(line.text) {
            if let Some(test) = message.strip_suffix(" [E]") {
                tally.suspect_test(after_last(test, ".dart: "));
            }
            match message {
                _ if has_failed => tally.fail(),
                "Some tests failed." => tally.fail(),
                "All tests passed!" | "All other tests passed!" => tally.tests(passed, 0),
                "All tests skipped." => tally.ran_nothing(),
                _ => {}
            }
        } else if tally.is_expected()
            && matches!(line.text, "No tests ran." | "No tests were found.")
        {
            tally.ran_nothing();
        }
    }
}

/// Reads `00:03 +24 ~1 -2: message`: how many tests passed, whether any failed, and the message. One
/// reporter prints no clock.
fn progress(text: &str) -> Option<(u64, bool, &str)> {
    let counts = text
        .trim_start_matches(|c: char| c.is_ascii_digit() || c == ':' || c == ' ')
        .strip_prefix('+')?;
    let (counts, message) = counts.split_once(": ")?;
    let mut counts = counts.split(' ');
    let passed = counts.next()?.parse().ok()?;
    let mut has_failed = false;
    for count in counts {
        count.strip_prefix(['~', '-'])?.parse::<u64>().ok()?;
        has_failed |= count.starts_with('-');
    }
    Some((passed, has_failed, message))
}
