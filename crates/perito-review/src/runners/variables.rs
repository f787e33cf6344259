//! The environment variables through which a runner takes more options.

use perito_encoding::text::{file_name, is_listed};

use crate::languages::{self, LANGUAGES};

/// How the options start that leave tests out, or run none.
const SELECTING_OPTIONS: &str =
    "-run -skip -short -list -count=0 -exec -Dtest -Dskip --name --example --tag";

/// Whether this variable may hold options that choose tests in a way that Perito does not know.
pub(super) fn may_hold_unknown_options(name: &str) -> bool {
    languages::of_all(|language| language.option_variables).any(|known| known == name)
}

/// Whether a variable in a command's environment may choose which tests run. Many shells set options
/// such as `GOFLAGS=-mod=mod` for good, and those choose nothing.
pub fn may_select_tests(name: &str, value: &str) -> bool {
    if may_hold_unknown_options(name) {
        return value
            .split_whitespace()
            .any(|word| !word.starts_with('-') || starts_with_listed(word, SELECTING_OPTIONS));
    }
    LANGUAGES
        .iter()
        .any(|language| (language.variable_selects_tests)(name, value))
}

/// The same for a word of the form `NAME=value`.
pub(crate) fn assignment_may_select_tests(word: &str) -> bool {
    word.split_once('=')
        .is_some_and(|(name, value)| may_select_tests(name, value))
}

/// For a variable that names the program which starts the tests: whether it is one such as `true`.
pub(crate) fn launches_nothing(command: &str) -> bool {
    command
        .split_whitespace()
        .next()
        .is_some_and(|program| is_listed("true : echo printf", file_name(program)))
}

pub(crate) fn starts_with_listed(word: &str, options: &str) -> bool {
    options.split(' ').any(|option| word.starts_with(option))
}
