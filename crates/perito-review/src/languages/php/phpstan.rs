//! PHPStan.

use super::PHP;
use crate::runners::CheckKind::Typecheck;
use crate::runners::lines::{OutputLine, count_after};
use crate::runners::runner::Meaning::{HidesFailure, Setting};
use crate::runners::runner::{Runner, Summary};
use crate::runners::tally::Tally;

pub(super) static PHPSTAN: Runner = Runner {
    commands: &[
        "phpstan",
        "phpstan analyse",
        "phpstan analyze",
        "php vendor/bin/phpstan analyse",
        "php vendor/bin/phpstan analyze",
        "php ./vendor/bin/phpstan analyse",
    ],
    options: &[
        (HidesFailure, "-b --generate-baseline"),
        (
            Setting,
            "-v -c= -d= -l= --configuration= --level= --memory-limit= --error-format= \
             --no-progress --no-interaction --ansi --no-ansi --debug",
        ),
    ],
    summary: Summary::Distinctive(phpstan),
    ..Runner::new(&PHP, Typecheck)
};

fn phpstan(lines: &[OutputLine<'_>], tally: &mut Tally) {
    for line in lines {
        // Without the space before it, `[OK]` is taken for a label.
        let (status, message) = line
            .text
            .strip_prefix('[')
            .and_then(|rest| rest.split_once("] "))
            .unwrap_or((line.label, line.text));
        match (status, message) {
            ("OK", "No errors") => tally.pass(),
            (_, "No files found to analyse.") => tally.ran_nothing(),
            ("ERROR", _) if count_after(message, "Found ", "error").is_some() => tally.fail(),
            _ => {}
        }
    }
}
