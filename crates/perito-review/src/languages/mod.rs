//! What differs between programming languages. Each has one folder here, with its conventions and its tools.

mod any;
mod bats;
mod dart;
mod dotnet;
mod elixir;
mod go;
mod java;
mod javascript;
mod php;
mod python;
mod ruby;
mod rust;
mod swift;

use std::fmt;

pub(crate) use self::any::ANY;
use crate::runners::runner::Runner;
use crate::shell::invocation::Launcher;
use crate::test_files::SourcePath;

/// The registry.
pub(crate) static LANGUAGES: &[&Language] = &[
    &python::PYTHON,
    &javascript::JAVASCRIPT,
    &go::GO,
    &rust::RUST,
    &java::JAVA,
    &ruby::RUBY,
    &dart::DART,
    &swift::SWIFT,
    &dotnet::DOTNET,
    &php::PHP,
    &elixir::ELIXIR,
    &bats::BATS,
    &ANY,
];

type Texts = &'static [&'static str];

/// Every function here that takes a line gets one of code, without its indentation.
pub struct Language {
    pub name: &'static str,

    // Files
    pub extensions: Texts,
    /// Whether a file is named and placed as the language's tests are.
    pub is_test_file: fn(&SourcePath<'_>) -> bool,
    pub has_tests_in_any_file: bool,
    /// Whether a source file under `build/` or `dist/` is a copy. In Go it is an ordinary package.
    pub is_copied_by_builds: bool,
    pub indentation_is_code: bool,

    // Test code
    /// How the lines start that make the next function a test, such as `#[test]`.
    pub test_attributes: Texts,
    /// The name of the test that a line defines.
    pub test_name: fn(line: &str) -> Option<&str>,
    pub is_skip: fn(line: &str) -> bool,
    /// How the lines start that make a test the only one to run, such as `it.only`.
    pub only_markers: Texts,
    /// How assertions start.
    pub assertions: Texts,

    /// How sleeps and retries start.
    pub waits: Texts,
    /// Comments and attributes that silence a linter or a type checker.
    pub suppressions: Texts,

    // Configuration
    /// How the names of the files start that say how tests are run.
    pub configuration_files: Texts,
    /// Options and settings in them that take tests out of a run.
    pub leaving_out: Texts,
    /// Options without which a runner leaves some tests out.
    pub taking_in: Texts,
    /// Settings that list where a runner looks for tests.
    pub search_settings: Texts,
    /// Those that turn a failure into a success.
    pub ignoring_failures: Texts,
    /// Those whose number is a floor for coverage.
    pub thresholds: Texts,
    /// The words by which a line of configuration is seen to run tests, or a linter.
    pub test_commands: Texts,
    pub linters: Texts,

    // Tools
    pub runners: &'static [&'static Runner],
    pub launchers: &'static [Launcher],
    /// Programs, each with those of its subcommands that change no file.
    pub queries: &'static [(&'static str, &'static str)],
    pub is_interpreter: fn(program: &str) -> bool,
    /// Source files that by custom run the whole suite, such as `runtests.py`.
    pub test_scripts: Texts,
    /// The runner that starts when the interpreter is given this file.
    pub runner_in_file: fn(file: &str) -> Option<&'static Runner>,
    /// Environment variables that hold options for a runner, which may choose tests.
    pub option_variables: Texts,
    /// Whether another variable with this value keeps tests from running.
    pub variable_selects_tests: fn(name: &str, value: &str) -> bool,
    /// What its tools print when the runner never starts.
    pub start_failures: Texts,
    /// The exit code with which its runners say that they found no test.
    pub empty_run_exit_code: Option<i64>,
    /// Whether a run ends in one summary, as `1 failed, 2 passed`, and not in one for each package.
    pub prints_one_summary: bool,
    /// Whether a run that has tests also prints `0 passed` for its targets that have none.
    pub reports_empty_targets: bool,
    /// Whether a run of a tool, such as `npx jest`, repeats a script, such as `npm test`.
    pub runners_stand_in_for_scripts: bool,
    /// Whether any check that passes has also built the code.
    pub is_compiled: bool,
}

impl Language {
    /// What a language leaves unsaid.
    const PLAIN: Self = Self {
        name: "",
        extensions: &[],
        is_test_file: |_| false,
        has_tests_in_any_file: false,
        is_copied_by_builds: true,
        indentation_is_code: false,
        test_attributes: &[],
        test_name: |_| None,
        is_skip: |_| false,
        only_markers: &[],
        assertions: &[],

        waits: &[],
        suppressions: &[],
        configuration_files: &[],
        leaving_out: &[],
        taking_in: &[],
        search_settings: &[],
        ignoring_failures: &[],
        thresholds: &[],
        test_commands: &[],
        linters: &[],
        runners: &[],
        launchers: &[],
        queries: &[],
        is_interpreter: |_| false,
        test_scripts: &[],
        runner_in_file: |_| None,
        option_variables: &[],
        variable_selects_tests: |_, _| false,
        start_failures: &[],
        empty_run_exit_code: None,
        prints_one_summary: false,
        reports_empty_targets: false,
        runners_stand_in_for_scripts: false,
        is_compiled: false,
    };

    pub(crate) fn is_any(&self) -> bool {
        *self == ANY
    }
}

/// One list's texts, from every language.
pub(crate) fn of_all(list: fn(&Language) -> Texts) -> impl Iterator<Item = &'static str> {
    LANGUAGES
        .iter()
        .flat_map(move |language| list(language))
        .copied()
}

impl PartialEq for Language {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Language {}

impl fmt::Debug for Language {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}
