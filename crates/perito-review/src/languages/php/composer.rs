//! Composer, which runs a package's scripts. What a script checks is told from its name.

use super::{PHP, PHP_TESTS};
use crate::runners::CheckKind;
use crate::runners::lines::OutputLine;
use crate::runners::runner::Meaning::{Directory, RunsNothing, Setting};
use crate::runners::runner::{DefaultUse, Operands, Runner, Summary};
use crate::runners::tally::Tally;

pub(super) static COMPOSER: Runner = Runner {
    commands: &["composer", "composer run", "composer run-script"],
    operands: Operands::Script,
    options: &[
        (Directory, "-d= --working-dir="),
        (RunsNothing, "-V -l --list"),
        (Setting, "-q -n --no-interaction --timeout="),
    ],
    shared_options: PHP_TESTS,
    summary: Summary::Distinctive(failed_script),
    ..Runner::new(&PHP, CheckKind::Other)
};

/// Subcommands that check no code, though they read like a script or a path.
pub(super) static OTHER_COMMANDS: Runner = Runner {
    commands: &[
        "composer validate",
        "composer check-platform-reqs",
        "phpstan clear-result-cache",
        "phpstan diagnose",
        "phpstan dump-parameters",
        "phpstan help",
        "phpstan list",
    ],
    default_use: DefaultUse::Other,
    ..Runner::new(&PHP, CheckKind::Other)
};

/// Reads `Script phpunit handling the test event returned with error code 1`.
fn failed_script(lines: &[OutputLine<'_>], tally: &mut Tally) {
    for line in lines {
        if let Some(message) = line.text.strip_prefix("Script ")
            && let Some((start, _)) = message.split_once(" event returned with error code ")
            && let Some((_, script)) = start.rsplit_once(" handling the ")
            && let Some(kind) = CheckKind::from_name(script)
        {
            tally.kind = kind;
            tally.fail();
        }
    }
}
