//! Pest and Laravel's `artisan test`, which print alike. With some options they print as PHPUnit does.

use super::phpunit::phpunit;
use super::{PHP, PHP_TESTS};
use crate::runners::CheckKind::Test;
use crate::runners::lines::{Counts, OutputLine, after_last, before};
use crate::runners::runner::{Runner, Summary};
use crate::runners::tally::Tally;

pub(super) static PEST: Runner = Runner {
    commands: &["pest", "php vendor/bin/pest", "php ./vendor/bin/pest"],
    shared_options: PHP_TESTS,
    summary: Summary::Distinctive(pest),
    runs_tests_of: &["phpunit"],
    ..Runner::new(&PHP, Test)
};

pub(super) static ARTISAN: Runner = Runner {
    commands: &[
        "php artisan test",
        "artisan test",
        "sail test",
        "sail artisan test",
    ],
    summary: Summary::Plain(pest),
    ..PEST
};

fn pest(lines: &[OutputLine<'_>], tally: &mut Tally) {
    if tally.is_certain() {
        phpunit(lines, tally);
    }
    for line in lines {
        let text = line.text;
        if let Some(list) = text.strip_prefix("Tests:  ")
            && (list.contains(" assertion") || tally.is_certain())
            && let Some(counts) = Counts::read(before(list.trim_start(), " ("))
        {
            // A test with a deprecation or a warning has passed, but the configuration may fail the run.
            let with_issues = counts.of("deprecated warning warnings notice notices risky");
            let passed = counts.of("passed").saturating_add(with_issues);
            tally.tests(passed, counts.of("failed"));
            if passed > 0 && (with_issues > 0 || tally.has_threshold) {
                tally.pass_in_part();
            }
        } else if let Some(test) = text.strip_prefix("FAILED  ")
            && test.contains(" > ")
        {
            let name = before(after_last(test, " > "), "  ");
            tally.suspect_test(name.strip_prefix("it ").unwrap_or(name));
        } else if text.starts_with("FAIL  Code coverage below expected") {
            tally.fail();
        } else if text == "INFO  No tests found." {
            tally.ran_nothing();
        }
    }
}
