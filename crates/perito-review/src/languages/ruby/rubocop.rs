//! RuboCop and Standard.

use super::RUBY;
use crate::runners::CheckKind::Lint;
use crate::runners::lines::{OutputLine, count_of};
use crate::runners::options::LINTER;
use crate::runners::runner::Meaning::{Rewrites, RunsNothing, Setting};
use crate::runners::runner::{Runner, Summary};
use crate::runners::tally::Tally;

pub(super) static RUBOCOP: Runner = Runner {
    commands: &["rubocop", "standardrb"],
    options: &[
        (
            Rewrites,
            "-a -A -x --autocorrect --autocorrect-all --auto-correct",
        ),
        (RunsNothing, "-v -L --show-cops"),
        (Setting, "--only= --except="),
    ],
    shared_options: LINTER,
    summary: Summary::Distinctive(rubocop),
    ..Runner::new(&RUBY, Lint)
};

fn rubocop(lines: &[OutputLine<'_>], tally: &mut Tally) {
    for line in lines {
        let Some((files, rest)) = count_of(line.text, "file") else {
            continue;
        };
        let Some(result) = rest.strip_prefix(" inspected, ") else {
            continue;
        };
        let count = |ending| {
            result
                .split(", ")
                .filter(|item| item.ends_with(ending))
                .find_map(|item| count_of(item, "offense"))
                .map_or(0, |(count, _)| count)
        };
        if files == 0 {
            tally.ran_nothing();
        } else {
            tally.errors(count(" detected").saturating_sub(count(" corrected")));
        }
    }
}
