//! Python's formatters. Black and `ruff format` word their results alike.

use super::PYTHON;
use crate::runners::CheckKind::Format;
use crate::runners::lines::{OutputLine, count_of};
use crate::runners::options::FORMATTER;
use crate::runners::runner::Meaning::{Checks, Setting};
use crate::runners::runner::{DefaultUse, Runner, Summary};
use crate::runners::tally::Tally;

pub(super) static BLACK: Runner = Runner {
    commands: &["black"],
    default_use: DefaultUse::Rewrites,
    options: &[(Setting, "-l=")],
    shared_options: FORMATTER,
    summary: Summary::Distinctive(formatter),
    ..Runner::new(&PYTHON, Format)
};

pub(super) static RUFF: Runner = Runner {
    commands: &["ruff format"],
    default_use: DefaultUse::Rewrites,
    options: &[(Checks, "--diff")],
    shared_options: FORMATTER,
    summary: Summary::Plain(formatter),
    ..Runner::new(&PYTHON, Format)
};

pub(super) static ISORT: Runner = Runner {
    commands: &["isort"],
    default_use: DefaultUse::Rewrites,
    options: &[(Checks, "-c")],
    shared_options: FORMATTER,
    is_silent_on_success: true,
    ..Runner::new(&PYTHON, Format)
};

fn formatter(lines: &[OutputLine<'_>], tally: &mut Tally) {
    for line in lines {
        if line.text.starts_with("would reformat ") || line.text.starts_with("Would reformat: ") {
            tally.fail();
        } else if let Some((_, rest)) = count_of(line.text, "file") {
            if rest.contains(" would be reformatted") || rest.contains(" would fail to reformat") {
                tally.fail();
            } else if matches!(rest, " would be left unchanged." | " already formatted") {
                tally.pass();
            }
        }
    }
}
