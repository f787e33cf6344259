//! The runners of browser tests.

use super::{JAVASCRIPT, JAVASCRIPT_TESTS};
use crate::runners::CheckKind::Test;
use crate::runners::lines::{OutputLine, after_last, count_after, is_duration, leading_count};
use crate::runners::runner::Meaning::{Filter, Setting};
use crate::runners::runner::{Operands, Runner, Summary};
use crate::runners::tally::Tally;

pub(super) static PLAYWRIGHT: Runner = Runner {
    commands: &["playwright test"],
    operands: Operands::Patterns,
    options: &[(Setting, "-x -j= --headed --trace=")],
    shared_options: JAVASCRIPT_TESTS,
    summary: Summary::Distinctive(playwright),
    ..Runner::new(&JAVASCRIPT, Test)
};

pub(super) static CYPRESS: Runner = Runner {
    commands: &["cypress run"],
    options: &[(Filter, "--spec= -s=")],
    ..Runner::new(&JAVASCRIPT, Test)
};

fn playwright(lines: &[OutputLine<'_>], tally: &mut Tally) {
    // Failures are listed above the count of passes, so a pass needs the start of the list.
    let mut shows_start = false;
    let mut has_started = false;
    let mut lists_failures = false;
    for (index, line) in lines.iter().enumerate() {
        let text = line.text;
        has_started |= count_after(text, "Running ", "test")
            .is_some_and(|(_, rest)| rest.starts_with(" using "));
        let Some((count, label)) = leading_count(text) else {
            if lists_failures && text.contains(" › ") {
                tally.name_failed_test(after_last(text, " › ").trim_end_matches(['─', ' ']));
            } else if index == 0
                && tally.is_certain()
                && text.starts_with("Error: ")
                && text != "Error: No tests found"
            {
                // A file that cannot be loaded ends the run before any test starts.
                tally.suspect();
            } else if text == "Error: No tests found" {
                tally.ran_nothing();
            }
            continue;
        };
        shows_start |= has_started || (line.follows_blank && line.is_indented);
        let lists_tests = lines
            .get(index + 1)
            .is_some_and(|next| next.text.contains(" › "));
        lists_failures = matches!(label, "failed" | "interrupted")
            && (lists_tests || (tally.is_certain() && line.is_indented));
        let was_stopped = label == "did not run" && (has_started || tally.is_certain());
        if lists_failures
            || was_stopped
            || label.ends_with(" not a part of any test, see above for details")
        {
            tally.fail();
        } else if label == "skipped" && (has_started || tally.is_certain()) {
            tally.ran_nothing();
        } else if label.strip_prefix("passed (").is_some_and(is_duration) {
            tally.tests(count, 0);
            if !shows_start {
                tally.pass_in_part();
            }
        }
    }
}
