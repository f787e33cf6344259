//! JavaScript and TypeScript.

mod ava;
mod bun;
mod compilers;
mod deno;
mod jest;
mod linters;
mod mocha;
mod node;
mod playwright;
mod scripts;

use perito_encoding::js_regex::pattern;

use super::Language;
use crate::edits::title_after;
use crate::runners::runner::Meaning::{
    Checks, Filter, HidesFailure, MaySelect, Part, Rewrites, RunsNothing, Setting, Threshold,
    Watches,
};
use crate::runners::runner::Options;
use crate::runners::variables::{launches_nothing, starts_with_listed};
use crate::shell::invocation::Launcher;
use crate::test_files::SourcePath;

pub(crate) static JAVASCRIPT: Language = Language {
    name: "JavaScript",
    extensions: &["js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts"],
    is_test_file,
    test_name: |line| title_after(without_operator(line), &["it", "test", "xit", "xtest"]),
    is_skip,
    only_markers: &[
        "it.only",
        "test.only",
        "describe.only",
        "suite.only",
        "test.describe.only",
        "fit(",
        "fdescribe(",
    ],
    assertions: &["assert", "expect(", "t.is(", "t.deepEqual("],
    suppressions: &[
        "eslint-disable",
        "biome-ignore",
        "@ts-ignore",
        "@ts-nocheck",
    ],
    waits: &[
        "sleep(",
        "Bun.sleep(",
        "page.waitForTimeout(",
        "jest.retryTimes(",
        "this.retries(",
    ],
    configuration_files: &[
        "package.json",
        "jest.config.",
        "vitest.config.",
        "vite.config.",
        "playwright.config.",
        ".mocharc",
        "bunfig.toml",
        ".nycrc",
    ],
    leaving_out: &["testPathIgnorePatterns", "testIgnore", "--testNamePattern"],
    search_settings: &["testMatch"],
    ignoring_failures: &["dangerouslyIgnoreUnhandledErrors"],
    thresholds: &[
        "coverageThreshold",
        "lines",
        "branches",
        "functions",
        "statements",
    ],
    test_commands: &["jest", "vitest", "mocha", "npm test", "bun test"],
    linters: &["eslint", "prettier", "nodemon"],
    start_failures: &[
        "Missing script",
        "This project is configured to use",
        "Script not found",
        "npm not being able to find a file",
        "No package.json",
        "Couldn't find a package.json",
    ],
    variable_selects_tests,
    empty_run_exit_code: Some(1),
    prints_one_summary: true,
    runners_stand_in_for_scripts: true,
    queries: &[("npm pnpm yarn", "ls list view info show why outdated")],
    launchers: &[
        Launcher {
            commands: &[
                "npx",
                "bunx",
                "pnpx",
                "bun x",
                "npm exec",
                "npm x",
                "pnpm exec",
                "pnpm dlx",
                "yarn exec",
                "yarn dlx",
            ],
            with_value: "-p --package",
            directory_options: "-C --dir --cwd --prefix",
            ..Launcher::PLAIN
        },
        Launcher {
            commands: &["c8", "nyc"],
            with_value: "-r --reporter",
            ..Launcher::PLAIN
        },
        Launcher {
            commands: &["corepack", "cross-env"],
            ..Launcher::PLAIN
        },
    ],
    runners: &[
        &jest::JEST,
        &jest::VITEST,
        &mocha::MOCHA,
        &ava::AVA,
        &node::NODE,
        &bun::TEST,
        &bun::BUILD,
        &deno::TEST,
        &deno::LINT,
        &deno::CHECK,
        &deno::FORMAT,
        &playwright::PLAYWRIGHT,
        &playwright::CYPRESS,
        &mocha::JASMINE,
        &mocha::ANGULAR,
        &linters::ESLINT,
        &linters::STYLELINT,
        &linters::BIOME,
        &linters::BIOME_FORMAT,
        &linters::OXLINT,
        &linters::MARKDOWNLINT,
        &linters::PRETTIER,
        &compilers::TSC,
        &compilers::VITE,
        &compilers::NEXT,
        &compilers::ANGULAR,
        &scripts::NPM,
        &scripts::OTHER_PACKAGE_MANAGERS,
        &scripts::TURBO,
        &scripts::NX,
        &scripts::QUERIES,
        &scripts::INSTALLS,
    ],
    ..Language::PLAIN
};

/// The options of JavaScript's test runners, which a package's script hands on to one of them.
const JAVASCRIPT_TESTS: Options = &[
    (
        Filter,
        "-t= -g= --grep= --grep-invert= --fgrep= --testNamePattern= --testPathPattern= \
             --testPathPatterns= --testPathIgnorePatterns= --test-name-pattern= \
             --test-skip-pattern= --test-only --match= --exclude= --onlyChanged --onlyFailures \
             --only --only-changed --last-failed --lastCommit --changed --changedSince= \
             --findRelatedTests --shard= --test-shard=",
    ),
    (Part, "--project= --selectProjects="),
    (
        RunsNothing,
        "--listTests --showConfig --clearCache --init --list",
    ),
    (Watches, "--watch --watchAll --ui"),
    (
        Setting,
        "--test-reporter= --test-reporter-destination= --test-concurrency= --test-timeout= \
             --test-force-exit",
    ),
    (
        HidesFailure,
        "--passWithNoTests --pass-with-no-tests --pass-on-failing-test-suite \
             --dangerouslyIgnoreUnhandledErrors --testFailureExitCode=",
    ),
    (
        Threshold,
        "--coverageThreshold= --coverage.thresholds* --max-warnings=",
    ),
    (
        Rewrites,
        "-u --update --updateSnapshot --update-snapshots --fix --write",
    ),
    (Checks, "--check"),
    (MaySelect, "-c= --config="),
    (
        Setting,
        "-i -b --bail --run --ci --coverage* --no-coverage --runInBand --runTestsByPath \
             --forceExit --exit --detectOpenHandles --no-cache --no-watch --no-colors --colors \
             --json --noEmit --require= --import= --loader= --preload= --reporter= --reporters= \
             --outputFile= --env= --environment= --timeout= --testTimeout= --maxWorkers= \
             --workers= --pool= --retries= --retry= --no-file-parallelism",
    ),
];

fn is_test_file(path: &SourcePath<'_>) -> bool {
    [".test", ".spec", ".cy"]
        .iter()
        .any(|suffix| path.stem.ends_with(suffix))
        || (path.is_in_test_folder() && !path.is_support())
}

fn is_skip(line: &str) -> bool {
    pattern!(
            r#"^(?:(?:it|test|describe|suite|context|this|t)(?:\.\w+)?\.(?:skip|skipIf|todo|todoIf|if|runIf|fixme|failing|fails)\b|x(?:it|test|describe)\(|(?:it|test|describe)\(.*\{ *(?:skip|todo): *(?:true|["']))"#
        ).is_in(without_operator(line))
}

/// Node's `test()` returns a promise, so linters have it written as `void test(…)` or `await test(…)`.
fn without_operator(line: &str) -> &str {
    line.trim_start_matches("void ")
        .trim_start_matches("await ")
}

fn variable_selects_tests(name: &str, value: &str) -> bool {
    const OPTIONS: &str = "--test-only --test-name-pattern --test-skip-pattern --test-shard";
    (name == "NODE_OPTIONS"
        && value
            .split_whitespace()
            .any(|word| starts_with_listed(word, OPTIONS)))
        || (name.eq_ignore_ascii_case("npm_config_script_shell") && launches_nothing(value))
}
