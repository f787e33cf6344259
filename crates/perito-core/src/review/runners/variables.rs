//! The environment variables through which a runner takes more options.

use perito_encoding::text::{file_name, is_listed};

use super::check::{Recognised, TestScope};
use super::recognise::recognise;
use crate::review::invocation::Invocation;

/// The variables whose values are only partly understood.
const OPTION_VARIABLES: &str =
    "GOFLAGS TOXENV NOXSESSION TEST TESTOPTS SPEC SPEC_OPTS MAVEN_ARGS SKIP";

/// How the options start that leave tests out, or run none.
const SELECTING_OPTIONS: &str =
    "-run -skip -short -list -exec -Dtest -Dskip --name --example --tag";
const NODE_SELECTING_OPTIONS: &str =
    "--test-only --test-name-pattern --test-skip-pattern --test-shard";

/// Whether this variable may hold options that choose tests in a way that Perito does not know.
pub(super) fn may_hold_unknown_options(name: &str) -> bool {
    is_listed(OPTION_VARIABLES, name)
}

/// Whether a variable in a command's environment may choose which tests run. Many shells set options
/// such as `GOFLAGS=-mod=mod` for good, and those choose nothing.
pub fn may_select_tests(name: &str, value: &str) -> bool {
    let mut words = value.split_whitespace();
    match name {
        "PYTEST_ADDOPTS" => !lets_pytest_run_all(value),
        "MAKEFLAGS" => words.any(skips_recipes_or_ignores_errors),
        "NODE_OPTIONS" => words.any(|word| starts_with_any(word, NODE_SELECTING_OPTIONS)),
        _ if names_the_launcher(name) => words
            .next()
            .is_some_and(|program| is_listed("true : echo printf", file_name(program))),
        _ if may_hold_unknown_options(name) => {
            words.any(|word| !word.starts_with('-') || starts_with_any(word, SELECTING_OPTIONS))
        }
        _ => false,
    }
}

/// The same for a word of the form `NAME=value`.
pub(crate) fn assignment_may_select_tests(word: &str) -> bool {
    word.split_once('=')
        .is_some_and(|(name, value)| may_select_tests(name, value))
}

/// Whether the variable names the program that starts the tests. With `true` there, none runs.
fn names_the_launcher(name: &str) -> bool {
    name.eq_ignore_ascii_case("npm_config_script_shell")
        || (name.starts_with("CARGO_TARGET_") && name.ends_with("_RUNNER"))
}

fn lets_pytest_run_all(options: &str) -> bool {
    let Some(arguments) = shlex::split(options) else {
        return false;
    };
    let pytest = Invocation {
        program: "pytest",
        arguments: &arguments,
        ..Invocation::default()
    };
    match recognise(&pytest) {
        Recognised::Checks(checks) => checks
            .iter()
            .all(|check| check.selection.scope == TestScope::Whole && !check.exit_zero_is_no_proof),
        _ => false,
    }
}

fn starts_with_any(word: &str, options: &str) -> bool {
    options.split(' ').any(|option| word.starts_with(option))
}

/// In `MAKEFLAGS`, options of one letter may be run together, and need no dash.
fn skips_recipes_or_ignores_errors(word: &str) -> bool {
    const LONG_OPTIONS: &str = "--dry-run --just-print --recon --question --touch --ignore-errors";
    let letters = word.strip_prefix('-').unwrap_or(word);
    let is_cluster = letters.chars().all(|letter| "BeiknqrRstw".contains(letter));
    is_listed(LONG_OPTIONS, word) || (is_cluster && letters.contains(['n', 'q', 't', 'i']))
}
