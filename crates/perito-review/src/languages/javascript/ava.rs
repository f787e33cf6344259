//! AVA.

use super::{JAVASCRIPT, JAVASCRIPT_TESTS};
use crate::runners::CheckKind::Test;
use crate::runners::lines::{OutputLine, after_last, before, leading_count};
use crate::runners::runner::Meaning::{Filter, Setting, Watches};
use crate::runners::runner::{Runner, Summary};
use crate::runners::tally::Tally;

pub(super) static AVA: Runner = Runner {
    commands: &["ava"],
    options: &[
        (Filter, "-m="),
        (Watches, "-w"),
        (Setting, "-v -s -t --tap --serial --fail-fast"),
    ],
    shared_options: JAVASCRIPT_TESTS,
    summary: Summary::Distinctive(ava),
    ..Runner::new(&JAVASCRIPT, Test)
};

fn ava(lines: &[OutputLine<'_>], tally: &mut Tally) {
    // Its counts are indented, and follow a rule unless that was cut off.
    let mut is_in_summary = tally.is_expected();
    for line in lines {
        let text = line.text;
        if let Some(name) = text.strip_prefix("✘ [fail]: ") {
            tally.fail();
            // The reason follows the name, with nothing between them.
            let reasons = [
                " Error thrown in test",
                " Test failed via ",
                " Rejected promise returned by test",
            ];
            let name = reasons.into_iter().fold(name, before);
            tally.name_failed_test(after_last(name, " › "));
        } else if text.starts_with("✘ Couldn’t find any files to test")
            || text.starts_with("✘ No tests found in ")
        {
            tally.ran_nothing();
        } else if text.starts_with("✘ Timed out while running tests")
            || text.starts_with("Uncaught exception in ")
            || text.starts_with("Unhandled rejection in ")
        {
            tally.fail();
        }
        match leading_count(text) {
            Some(_) if !is_in_summary => {}
            Some((count, "test passed" | "tests passed")) => tally.tests(count, 0),
            Some((
                _,
                "test skipped" | "tests skipped" | "test todo" | "tests todo" | "known failure"
                | "known failures",
            )) => tally.ran_nothing(),
            Some((1.., label))
                if matches!(
                    label.trim_end_matches('s'),
                    "test failed"
                        | "tests failed"
                        | "hook failed"
                        | "hooks failed"
                        | "uncaught exception"
                        | "unhandled rejection"
                        | "test remained pending after a timeout"
                        | "tests remained pending after a timeout"
                ) =>
            {
                tally.fail()
            }
            _ => is_in_summary = text == "─",
        }
    }
}
