//! Dart's analyser and formatter.

use super::DART;
use crate::runners::CheckKind::{Format, Lint};
use crate::runners::lines::{OutputLine, count_after, count_of, leading_count};
use crate::runners::runner::Meaning::{Checks, RunsNothing, Setting, Threshold, Watches};
use crate::runners::runner::{DefaultUse, Runner, Summary};
use crate::runners::tally::Tally;

pub(super) static DART_ANALYZE: Runner = Runner {
    commands: &["dart analyze"],
    options: &[
        (Watches, "--watch"),
        (RunsNothing, "--suggestions"),
        (Threshold, "--fatal-infos"),
        (
            Setting,
            "-v --pub --no-pub --fatal-warnings --no-fatal-warnings --no-fatal-infos --format=",
        ),
    ],
    summary: Summary::Distinctive(analyze),
    ..Runner::new(&DART, Lint)
};

pub(super) static FLUTTER_ANALYZE: Runner = Runner {
    commands: &["flutter analyze"],
    summary: Summary::Plain(analyze),
    ..DART_ANALYZE
};

pub(super) static FORMAT: Runner = Runner {
    commands: &["dart format"],
    default_use: DefaultUse::Rewrites,
    options: &[
        (Checks, "--set-exit-if-changed"),
        (Setting, "-o= -l= --output= --line-length= --page-width="),
    ],
    // Under a script, `1 changed` may be the report of a rewrite.
    summary: Summary::Plain(format),
    ..Runner::new(&DART, Format)
};

fn analyze(lines: &[OutputLine<'_>], tally: &mut Tally) {
    let mut is_analyzer = tally.is_certain();
    for line in lines {
        let text = line.text;
        is_analyzer |= text.starts_with("Analyzing ") && text.ends_with("...");
        if (text.starts_with("error - ") || text.starts_with("error • ")) && text.contains(".dart:")
        {
            tally.fail();
        } else if is_analyzer && text.starts_with("No issues found!") {
            tally.pass();
        } else if is_analyzer
            && count_of(text, "issue").is_some_and(|(_, rest)| rest.starts_with(" found."))
        {
            // Whether a warning or a hint fails the run depends on the tool and its options.
            tally.pass_in_part();
        }
    }
}

fn format(lines: &[OutputLine<'_>], tally: &mut Tally) {
    for line in lines {
        let text = line.text;
        if let Some((_, rest)) = count_after(text, "Formatted ", "file")
            && let Some((changed, _)) = rest.strip_prefix(" (").and_then(leading_count)
        {
            tally.errors(changed);
        } else if text.starts_with("Formatted no files") {
            tally.ran_nothing();
        } else if text.starts_with("Could not format because ") || text == "╵" {
            // The totals follow the box around a syntax error, and do not count it.
            tally.fail();
        }
    }
}
