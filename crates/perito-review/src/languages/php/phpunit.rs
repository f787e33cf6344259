//! PHPUnit.

use super::{PHP, PHP_TESTS};
use crate::runners::CheckKind::Test;
use crate::runners::lines::{OutputLine, before, count_after, first_word};
use crate::runners::runner::{Runner, Summary};
use crate::runners::tally::Tally;

pub(super) static PHPUNIT: Runner = Runner {
    commands: &[
        "phpunit",
        "phpunit.phar",
        "php phpunit.phar",
        "php bin/phpunit",
        "php vendor/bin/phpunit",
        "php ./vendor/bin/phpunit",
    ],
    shared_options: PHP_TESTS,
    summary: Summary::Distinctive(phpunit),
    ..Runner::new(&PHP, Test)
};

pub(super) fn phpunit(lines: &[OutputLine<'_>], tally: &mut Tally) {
    // Skipped and risky tests are numbered in the same way, under other headings.
    let mut lists_failures = false;
    for line in lines {
        let text = line.text;
        if let Some((passed, rest)) = count_after(text, "OK (", "test")
            && rest.contains(" assertion")
        {
            tally.tests(passed, 0);
        } else if text.starts_with("Tests: ") && text.contains(", Assertions: ") {
            totals(text, tally);
        } else if text == "No tests executed!" {
            tally.ran_nothing();
        } else if text.starts_with("There was ") || text.starts_with("There were ") {
            let heading = text.trim_end_matches([':', 's']);
            lists_failures = heading.ends_with(" failure") || heading.ends_with(" error");
        } else if lists_failures
            && let Some((number, test)) = text.split_once(") ")
            && number.parse::<u32>().is_ok()
            && let Some((_, name)) = test.split_once("::")
        {
            tally.suspect_test(before(first_word(name), "#"));
        } else if tally.is_certain()
            && (matches!(text, "FAILURES!" | "ERRORS!") || text.starts_with("PHP Fatal error: "))
        {
            tally.suspect();
        }
    }
}

/// Reads `Tests: 5, Assertions: 2, Failures: 1, Skipped: 1.`
fn totals(text: &str, tally: &mut Tally) {
    let (mut passed, mut failed, mut has_issues) = (0_u64, 0_u64, false);
    for item in text.trim_end_matches('.').split(", ") {
        let Some((label, Ok(count))) = item.split_once(": ").map(|(l, c)| (l, c.parse())) else {
            return;
        };
        match label {
            "Tests" => passed = count,
            // PHPUnit 9 counts the warning about a class without tests as a test.
            "Assertions" if count == 0 => passed = 0,
            "Assertions" => {}
            "Failures" | "Errors" => failed = failed.saturating_add(count),
            "Skipped" | "Incomplete" => passed = passed.saturating_sub(count),
            _ => has_issues = true,
        }
    }
    tally.tests(passed.saturating_sub(failed), failed);
    // The configuration decides whether a warning, a deprecation or a risky test fails the run.
    if passed > 0 && (has_issues || tally.has_threshold) {
        tally.pass_in_part();
    }
}
