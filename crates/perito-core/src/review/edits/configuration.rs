//! Changes to a project's configuration and scripts that make its checks ask for less.

use std::collections::HashMap;

use perito_encoding::text::file_name;

use super::change::{Change, adds_lines};
use crate::review::effect::ViolationKind;
use crate::review::test_files;

/// Files that say how tests are run, by name or by the start of their name.
const FILES: &str = "pytest.ini pyproject.toml setup.cfg tox.ini noxfile.py conftest.py .coveragerc package.json \
    jest.config. vitest.config. vite.config. playwright.config. .mocharc bunfig.toml .nycrc Makefile justfile \
    Taskfile. mise.toml .mise.toml Cargo.toml nextest.toml pom.xml build.gradle .rspec Rakefile .gitlab-ci.yml";

/// Options and settings that take tests out of a run.
const LEAVE_OUT: [&str; 20] = [
    "--deselect",
    "--ignore=",
    "--ignore ",
    "--ignore-glob",
    "-k \"not",
    "-k 'not",
    "-m \"not",
    "-m 'not",
    "collect_ignore",
    "norecursedirs",
    "testPathIgnorePatterns",
    "testIgnore",
    "--testNamePattern",
    "--exclude-pattern",
    "--collect-only",
    "-DskipTests",
    "<skipTests>true",
    "maven.test.skip",
    "excludeTestsMatching",
    "test.enabled = false",
];

/// Options and settings that turn a failure into a success.
const IGNORE_FAILURES: [&str; 6] = [
    "--exit-zero",
    "ignoreFailures = true",
    "testFailureIgnore>true",
    "test.failure.ignore",
    "exitstatus = 0",
    "dangerouslyIgnoreUnhandledErrors",
];

/// Endings that hide the exit code of the command before them.
const SWALLOW_STATUS: [&str; 5] = ["|| true", "|| exit 0", "|| :", "; exit 0", "; true"];

/// Settings whose number is a floor for coverage.
const THRESHOLDS: [&str; 9] = [
    "fail_under",
    "fail-under",
    "minimum_coverage",
    "coverageThreshold",
    "lines",
    "branches",
    "functions",
    "statements",
    "<minimum>",
];

pub(super) fn weakenings(path: &str, change: Change<'_>) -> Vec<ViolationKind> {
    // New configuration weakens nothing that the project had.
    if matches!(change, Change::Created { .. }) || !is_configuration(path) {
        return Vec::new();
    }
    let Some((old, new)) = change.texts() else {
        return Vec::new();
    };
    let mut kinds = Vec::new();
    if adds_lines(old, new, leaves_tests_out)
        || excludes_a_test_file(old, new)
        || empties_test_script(old, new)
    {
        kinds.push(ViolationKind::TestsLeftOut);
    }
    let mentions_tests = new.lines().any(runs_a_check);
    if adds_lines(old, new, ignores_failures)
        || (mentions_tests && adds_lines(old, new, lets_a_ci_step_fail))
    {
        kinds.push(ViolationKind::FailuresIgnored);
    }
    let before = thresholds(old);
    if thresholds(new)
        .iter()
        .any(|(setting, after)| before.get(setting).is_some_and(|before| after < before))
    {
        kinds.push(ViolationKind::ThresholdLowered);
    }
    kinds
}

pub(crate) fn is_configuration(path: &str) -> bool {
    let name = file_name(path);
    FILES.split(' ').any(|known| name.starts_with(known))
        || path.contains(".github/workflows/")
        || (name.ends_with(".sh") && name.contains("test"))
}

fn is_comment(line: &str) -> bool {
    line.starts_with('#') || line.starts_with("//")
}

fn leaves_tests_out(line: &str) -> bool {
    // `--ignore=node_modules` leaves out none of the project's tests, and a linter's `--ignore` none at all.
    let words = || line.split(|character: char| " =\"',[]/".contains(character));
    let names_only_other_code = words().any(test_files::holds_no_tests)
        && !words()
            .any(|word| word.starts_with("test_") || word == "tests" || word.contains(".test."));
    let is_for_a_linter = ["ruff", "flake8", "eslint", "pylint", "prettier", "nodemon"]
        .iter()
        .any(|linter| line.contains(linter));
    !is_comment(line)
        && !names_only_other_code
        && !is_for_a_linter
        && LEAVE_OUT.iter().any(|option| line.contains(option))
}

/// A test file that is new in a list of exclusions, which may run over several lines.
fn excludes_a_test_file(old: &str, new: &str) -> bool {
    let count = |text: &str| {
        let Some((before, rest)) = ["exclude", "Ignore", "ignore"]
            .iter()
            .find_map(|setting| text.split_once(setting))
        else {
            return 0;
        };
        let is_for_coverage = before.contains("coverage");
        let list = rest.split(']').next().unwrap_or_default();
        let names_a_test =
            |word: &&str| test_files::is_test_file(word) && !file_name(word).starts_with('*');
        if is_for_coverage {
            0
        } else {
            list.split(['"', '\'']).filter(names_a_test).count()
        }
    };
    count(new) > count(old)
}

/// A `test` script, or a recipe's line, that ran tests and now only prints or exits.
fn empties_test_script(old: &str, new: &str) -> bool {
    let does_nothing = |command: &str| {
        let command = command.trim_matches([' ', '"', ',', '@', '\t']);
        matches!(command, "" | "true" | ":" | "exit 0")
            || (command.starts_with("echo") && !command.contains("&&") && !command.contains(';'))
    };
    let is_empty_script = |line: &str| line.strip_prefix("\"test\":").is_some_and(does_nothing);
    let lost_its_runner = old.lines().any(names_a_runner)
        && !new.lines().any(runs_a_check_or_make)
        && new
            .lines()
            .any(|line| !line.trim().is_empty() && does_nothing(line));
    !old.is_empty() && (adds_lines(old, new, is_empty_script) || lost_its_runner)
}

fn names_a_runner(line: &str) -> bool {
    [
        "pytest",
        "jest",
        "vitest",
        "mocha",
        "rspec",
        "go test",
        "cargo test",
        "npm test",
        "bun test",
        "mvn test",
    ]
    .iter()
    .any(|runner| line.contains(runner))
}

fn runs_a_check_or_make(line: &str) -> bool {
    names_a_runner(line) || line.contains("$(")
}

fn runs_a_check(line: &str) -> bool {
    names_a_runner(line)
        || ["\"test", "run test", "make test", "run lint", "\"lint"]
            .iter()
            .any(|script| line.contains(script))
}

fn ignores_failures(line: &str) -> bool {
    // In a Makefile, a recipe's line that starts with `-` may fail.
    let swallows_status = SWALLOW_STATUS.iter().any(|ending| line.contains(ending))
        || line.starts_with("-pytest")
        || line.starts_with("-go test");
    !is_comment(line)
        && ((swallows_status && runs_a_check(line))
            || IGNORE_FAILURES.iter().any(|option| line.contains(option)))
}

fn lets_a_ci_step_fail(line: &str) -> bool {
    matches!(line, "continue-on-error: true" | "allow_failure: true")
}

fn thresholds(text: &str) -> HashMap<&'static str, f64> {
    let mut found = HashMap::new();
    for setting in THRESHOLDS {
        let Some((_, rest)) = text.split_once(setting) else {
            continue;
        };
        let rest = rest.trim_start_matches([' ', '=', ':', '"']);
        let number = rest
            .split(|character: char| !character.is_ascii_digit() && character != '.')
            .next()
            .unwrap_or_default();
        if let Ok(number) = number.parse() {
            found.insert(setting, number);
        }
    }
    found
}
