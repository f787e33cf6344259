//! Ruby.

mod minitest;
mod rake;
mod rspec;
mod rubocop;

use perito_encoding::js_regex::pattern;

use super::Language;
use crate::edits::{identifier_after, title_after};
use crate::runners::runner::Runner;
use crate::shell::invocation::Launcher;
use crate::test_files::SourcePath;

pub(crate) static RUBY: Language = Language {
    name: "Ruby",
    extensions: &["rb"],
    is_test_file,
    test_name,
    is_skip,
    only_markers: &["fit ", "fdescribe ", "fcontext "],
    assertions: &["assert", "expect(", "expect {", "refute"],
    suppressions: &["rubocop:disable"],
    waits: &["sleep(", "sleep "],
    configuration_files: &[".rspec", "Rakefile"],
    leaving_out: &["--exclude-pattern"],
    thresholds: &["minimum_coverage"],
    test_commands: &["rspec"],
    start_failures: &["No Rakefile found", "Could not locate Gemfile"],
    option_variables: &["TEST", "TESTOPTS", "SPEC", "SPEC_OPTS"],
    is_interpreter: |program| program == "ruby",
    runner_in_file,
    launchers: &[Launcher {
        commands: &["bundle exec", "rbenv exec"],
        ..Launcher::PLAIN
    }],
    runners: &[
        &rspec::RSPEC,
        &minitest::MINITEST,
        &rubocop::RUBOCOP,
        &rake::RAKE,
    ],
    ..Language::PLAIN
};

fn is_test_file(path: &SourcePath<'_>) -> bool {
    path.stem.ends_with("_spec")
        || path.stem.ends_with("_test")
        || (path.stem.starts_with("test_") && !path.is_support())
}

fn test_name(line: &str) -> Option<&str> {
    title_after(line, &["it", "test", "specify", "xit"])
        .or(identifier_after(line, "def ").filter(|name| name.starts_with("test_")))
}

fn is_skip(line: &str) -> bool {
    pattern!(r#"^(?:x(?:it|describe|context) |(?:skip|pending)(?:$|[ (]["']))"#).is_in(line)
}

/// A file of Minitest's runs its own tests.
fn runner_in_file(file: &str) -> Option<&'static Runner> {
    (file.ends_with("_test.rb") || file.starts_with("test_")).then_some(&minitest::MINITEST)
}
