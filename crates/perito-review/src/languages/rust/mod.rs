//! Rust.

mod cargo;

use perito_encoding::js_regex::pattern;

use super::Language;
use crate::edits::identifier_after;
use crate::runners::runner::Meaning::{
    Checks, Directory, Filter, Part, Rewrites, RunsNothing, Setting, Subset, Widens,
};
use crate::runners::runner::Options;
use crate::runners::variables::launches_nothing;
use crate::shell::invocation::{Launcher, Start};
use crate::test_files::SourcePath;

pub(crate) static RUST: Language = Language {
    name: "Rust",
    extensions: &["rs"],
    is_test_file,
    has_tests_in_any_file: true,
    is_compiled: true,
    test_attributes: &["#[test]", "#[tokio::test", "#[rstest"],
    test_name: |line| identifier_after(line.get(line.find("fn ")?..)?, "fn "),
    is_skip,
    assertions: &["assert"],
    suppressions: &["#[allow("],
    waits: &["thread::sleep(", "std::thread::sleep("],
    configuration_files: &["Cargo.toml", "nextest.toml"],
    leaving_out: &["autotests = false"],
    test_commands: &["cargo test"],
    start_failures: &["could not find `Cargo.toml`"],
    variable_selects_tests,
    reports_empty_targets: true,
    queries: &[("cargo", "tree metadata search info")],
    launchers: &[Launcher {
        commands: &["rustup run"],
        start: Start::AfterOperand,
        ..Launcher::PLAIN
    }],
    runners: &[
        &cargo::TEST,
        &cargo::NEXTEST,
        &cargo::CLIPPY,
        &cargo::CHECK,
        &cargo::BUILD,
        &cargo::FORMAT,
        &cargo::LIST,
        &cargo::FIX,
    ],
    ..Language::PLAIN
};

const CARGO: Options = &[
    (
        Filter,
        "--test= --skip= --doc --ignored --example= --bench= -E= --filterset= --partition=",
    ),
    (Part, "-p= --package="),
    (Subset, "--exclude= --lib --bins --bin="),
    (Directory, "--manifest-path= -C="),
    (Widens, "--workspace --all --include-ignored"),
    (RunsNothing, "-V --list --no-run"),
    (Rewrites, "--fix"),
    (Checks, "--check"),
    (
        Setting,
        "-q -v -r --release --locked --offline --frozen --all-features --all-targets --tests \
             --no-deps --no-default-features --no-fail-fast --nocapture --no-capture \
             --show-output --exact --allow-dirty --features= -F= -D= -W= -A= -j= --jobs= \
             --target= --target-dir= --profile= --color= --message-format= --test-threads=",
    ),
];

fn is_test_file(path: &SourcePath<'_>) -> bool {
    path.stem == "tests"
        || (path.is_under(&["tests"], 2) && path.stem != "mod" && !path.is_support())
}

fn is_skip(line: &str) -> bool {
    pattern!(r"^(?:#\[[\w:]+\] *)?#\[ignore\b").is_in(line)
}

fn variable_selects_tests(name: &str, value: &str) -> bool {
    name.starts_with("CARGO_TARGET_") && name.ends_with("_RUNNER") && launches_nothing(value)
}
