//! Mix's compiler and formatter, and Credo.

use super::ELIXIR;
use crate::runners::CheckKind::{Build, Format, Lint, Other};
use crate::runners::lines::{OutputLine, leading_count};
use crate::runners::runner::Meaning::{Checks, HidesFailure, RunsNothing, Setting, Watches};
use crate::runners::runner::{DefaultUse, Runner, Summary};
use crate::runners::tally::Tally;

pub(super) static COMPILE: Runner = Runner {
    commands: &["mix compile"],
    options: &[
        (RunsNothing, "--list --no-compile"),
        (
            Setting,
            "--force --warnings-as-errors --all-warnings --no-deps-check --no-optional-deps",
        ),
    ],
    summary: Summary::Distinctive(compile),
    // It prints nothing when no file has changed.
    is_silent_on_success: true,
    ..Runner::new(&ELIXIR, Build)
};

pub(super) static CREDO: Runner = Runner {
    commands: &["mix credo", "mix credo suggest", "mix credo list"],
    options: &[
        (RunsNothing, "-v"),
        (Watches, "--watch"),
        (HidesFailure, "--mute-exit-status"),
        (Setting, "-a -A --all --all-priorities --strict --format="),
    ],
    summary: Summary::Distinctive(credo),
    ..Runner::new(&ELIXIR, Lint)
};

pub(super) static FORMAT: Runner = Runner {
    commands: &["mix format"],
    default_use: DefaultUse::Rewrites,
    options: &[
        (Checks, "--check-formatted"),
        (HidesFailure, "--no-exit"),
        (Setting, "--dry-run --force --dot-formatter="),
    ],
    summary: Summary::Distinctive(format),
    is_silent_on_success: true,
    ..Runner::new(&ELIXIR, Format)
};

/// Subcommands that check nothing.
pub(super) static QUERIES: Runner = Runner {
    commands: &[
        "mix credo explain",
        "mix credo info",
        "mix credo categories",
        "mix credo version",
        "mix credo help",
    ],
    default_use: DefaultUse::Queries,
    ..Runner::new(&ELIXIR, Other)
};

pub(super) fn is_compile_error(text: &str) -> bool {
    text.starts_with("== Compilation error in file ")
        || text.starts_with("Compilation failed due to warnings ")
}

fn compile(lines: &[OutputLine<'_>], tally: &mut Tally) {
    // Each dependency prints this line too, so only the last line counts.
    let is_done =
        |line: &OutputLine<'_>| line.text.starts_with("Generated ") && line.text.ends_with(" app");
    if lines.iter().any(|line| is_compile_error(line.text)) {
        tally.fail();
    } else if tally.is_certain() && lines.last().is_some_and(is_done) {
        tally.pass();
    }
}

fn credo(lines: &[OutputLine<'_>], tally: &mut Tally) {
    for line in lines {
        if let Some((checked, rest)) = leading_count(line.text)
            && let Some(found) = rest.strip_prefix("mods/funs, found ")
        {
            match (checked, found) {
                (0, "no issues.") => tally.ran_nothing(),
                (_, "no issues.") => tally.pass(),
                _ => tally.fail(),
            }
        }
    }
}

fn format(lines: &[OutputLine<'_>], tally: &mut Tally) {
    if lines.iter().any(|line| {
        let message = line.text.trim_start_matches("** (Mix) ");
        message.starts_with("mix format failed ")
    }) {
        tally.fail();
    }
}
