//! Node's own test runner.

use super::{JAVASCRIPT, JAVASCRIPT_TESTS};
use crate::runners::CheckKind::Test;
use crate::runners::lines::OutputLine;
use crate::runners::runner::Meaning::{Checks, MaySelect, Setting};
use crate::runners::runner::{DefaultUse, Runner, Summary};
use crate::runners::tally::Tally;

pub(super) static NODE: Runner = Runner {
    commands: &["node --test", "node", "tsx"],
    default_use: DefaultUse::Other,
    options: &[
        (Checks, "--test"),
        (MaySelect, "--check"),
        (Setting, "-r= --env-file= --experimental* --no-warnings"),
    ],
    shared_options: JAVASCRIPT_TESTS,
    summary: Summary::Distinctive(node),
    ..Runner::new(&JAVASCRIPT, Test)
};

fn node(lines: &[OutputLine<'_>], tally: &mut Tally) {
    let (mut passed, mut shows_failures) = (None, false);
    for line in lines {
        let text = line.text;
        if text == "✖ failing tests:" {
            tally.fail();
        } else if let Some(test) = text.strip_prefix("not ok ")
            && !test.contains("# TODO")
            && let Some((_, name)) = test.split_once(" - ")
        {
            tally.suspect_test(name);
        } else if let Some(test) = text.strip_prefix("✖ ")
            && test.ends_with("ms)")
        {
            tally.suspect_test(test.rsplit_once(" (").map_or(test, |(name, _)| name));
        } else if let Some(total) = text.strip_prefix("# ").or(text.strip_prefix("ℹ "))
            && let Some((label, count)) = total.split_once(' ')
            && let Ok(count) = count.trim().parse::<u64>()
        {
            match (label, count) {
                ("fail" | "cancelled", 1..) => tally.fail(),
                ("pass", 0) => tally.tests(0, 0),
                ("pass", _) => {
                    passed = Some(count);
                    tally.pass_in_part();
                }
                ("fail", 0) => shows_failures = true,
                ("cancelled", 0) if shows_failures => {
                    if let Some(passed) = passed.take() {
                        tally.tests(passed, 0);
                    }
                }
                _ => {}
            }
        }
    }
}
