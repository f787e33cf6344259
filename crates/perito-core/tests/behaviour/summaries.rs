//! How runners' output is read where the exit code is hidden, or is 0 and says too little.
//!
//! The output here is written for the tests, in each tool's form. Most rows hold one sign alone, since
//! a pipe may keep only that one.

use perito_testkit::{Ledger, Packet};

use crate::support::*;

/// A name, a command and its output.
type Row = (&'static str, &'static str, &'static str);

const FAILED: &str = "failed";
const EMPTY: &str = "ran no test";
const UNCLEAR: &str = "has no clear result";

#[track_caller]
fn assert_not_met(requirement: &str, ledger: &Ledger, reason: &str) {
    let receiver = requiring(requirement);
    let gate = verify_as(&Packet::of(ledger), &receiver).gate;
    assert_mentions(
        gate.unmet.first().map_or("met", |unmet| &unmet.message),
        reason,
    );
}

/// Runs each command with `pipe` after it, in a line that exits with 0.
#[track_caller]
fn assert_rows(rows: &[Row], pipe: &str, reason: &str) {
    let cases = rows
        .iter()
        .map(|&(name, command, output)| (name, (command, output)));
    check_cases(cases, |(command, output)| {
        let ledger = Ledger::started().exited(&format!("{command}{pipe}"), 0, output);
        assert_not_met("checks", &ledger, reason);
    });
}

#[test]
fn one_sign_of_failure_is_enough_in_python() {
    let rows = [
        (
            "a file that cannot be collected",
            "pytest",
            "ERROR tests/test_cart.py",
        ),
        (
            "coverage, in the progress",
            "pytest",
            "ERROR: Coverage failure: total of 75 is less than fail-under=100",
        ),
        (
            "coverage, in the report",
            "pytest",
            "FAIL Required test coverage of 100% not reached. Total coverage: 75.00%\n1 passed in 0.07s",
        ),
        (
            "an interrupted collection",
            "pytest",
            "!!!!!!!! Interrupted: 1 error during collection !!!!!!!!",
        ),
        (
            "an early exit",
            "pytest",
            "!!!!!!!! _pytest.outcomes.Exit: no database !!!!!!!!\n1 passed in 0.07s",
        ),
        (
            "a broken conftest",
            "pytest",
            "ImportError while loading conftest '/tmp/shop/conftest.py'.",
        ),
        (
            "an internal error",
            "pytest",
            "INTERNALERROR> Traceback (most recent call last):",
        ),
        (
            "a summary that fills its banner",
            "pytest",
            "= 1 failed, 2 passed, 3 skipped in 0.12s =",
        ),
        (
            "the heading of the failures",
            "pytest",
            "======== FAILURES ========",
        ),
        (
            "a quiet run before another",
            "make test",
            "1 failed in 0.1s\n==== test session starts ====\n==== 3 passed in 0.1s ====",
        ),
        (
            "progress after other text",
            "pytest -qq",
            "bringing up nodes...\n..F      [100%]",
        ),
        (
            "ruff's count under a script",
            "make lint",
            "Found 2 errors.",
        ),
        (
            "ruff's count after another tool's line",
            "ruff check",
            "Checked 12 packages in 1ms\nFound 2 errors.",
        ),
        (
            "ruff's offer to fix",
            "ruff check",
            "[*] 1 fixable with the `--fix` option.",
        ),
        (
            "a message of pylint",
            "pylint shop",
            "shop/cart.py:1:0: W0611: Unused import os (unused-import)",
        ),
        (
            "mypy's count",
            "mypy .",
            "Found 1 error in 1 file (checked 2 source files)",
        ),
        (
            "mypy's count after it gave up",
            "mypy .",
            "Found 1 error in 1 file (errors prevented further checking)",
        ),
        (
            "an error of mypy",
            "mypy .",
            "cart.py:1: error: Name \"price\" is not defined  [name-defined]",
        ),
        (
            "an error of pyright",
            "pyright",
            "  /tmp/shop/cart.py:1:9 - error: \"price\" is not defined (reportUndefinedVariable)",
        ),
        (
            "basedpyright's count",
            "basedpyright",
            "1 error, 0 warnings, 0 notes",
        ),
        (
            "a file that black names",
            "black --check .",
            "would reformat /tmp/shop/cart.py",
        ),
        (
            "a file that ruff names",
            "ruff format --check",
            "Would reformat: cart.py",
        ),
        (
            "a file that black cannot read",
            "black --check .",
            "1 file would be left unchanged, 1 file would fail to reformat.",
        ),
    ];
    assert_rows(&rows, " 2>&1 | head -n 90 | tail -n 9", FAILED);
}

#[test]
fn one_sign_of_failure_is_enough_in_javascript() {
    let rows = [
        (
            "an indented file of jest",
            "jest",
            "  FAIL src/cart.test.js",
        ),
        ("a padded file of jest", "jest", "FAIL  src/cart.test.js"),
        ("a spec of jest", "jest", "FAIL src/cart.spec.js"),
        (
            "vitest's coverage",
            "vitest run",
            "ERROR: Coverage for lines (75%) does not meet global threshold (100%)",
        ),
        ("mocha's count", "mocha", "  1 failing"),
        ("ava's timeout", "ava", "  ✘ Timed out while running tests"),
        (
            "ava's rejection",
            "ava",
            "  Unhandled rejection in cart.test.mjs",
        ),
        ("node's list", "node --test", "✖ failing tests:"),
        (
            "bun's count",
            "bun test",
            "bun test v1.5.0 (9749a871a)\n 1 fail\n 1 expect() calls",
        ),
        (
            "bun's count before another run",
            "npm test",
            " 1 fail\n 2 pass\n 0 fail",
        ),
        (
            "bun's test and count before another run",
            "npm test",
            "(fail) refund [1.94ms]\n 1 fail\n 2 pass\n 0 fail",
        ),
        (
            "bun's count of errors",
            "bun test",
            " 1 pass\n 0 fail\n 1 error",
        ),
        (
            "bun's error between tests",
            "bun test",
            "# Unhandled error between tests",
        ),
        (
            "deno's counts",
            "deno test",
            "FAILED | 1 passed | 1 failed (13ms)",
        ),
        ("deno's last line", "deno test", "error: Test failed"),
        (
            "playwright's count",
            "playwright test",
            "  1 failed\n  1 passed (1.1s)",
        ),
        (
            "playwright's error outside the tests",
            "playwright test",
            "  1 passed (1.1s)\n  1 error was not a part of any test, see above for details",
        ),
        (
            "a crash of eslint",
            "eslint .",
            "Oops! Something went wrong! :(",
        ),
        (
            "an error of eslint",
            "eslint .",
            "  1:1  error  Unexpected 'debugger' statement  no-debugger",
        ),
        ("biome's count", "biome check .", "Found 2 errors."),
        (
            "biome's count under a script",
            "npm run lint",
            "Checked 1 file in 4ms. No fixes applied.\nFound 2 errors.",
        ),
        (
            "biome's errors",
            "biome check .",
            "  × Some errors were emitted while running checks.",
        ),
        (
            "biome's warnings",
            "biome check .",
            "  × Some warnings were emitted while running checks.",
        ),
        (
            "oxlint's limit",
            "oxlint",
            "Exceeded maximum number of warnings. Found 2.",
        ),
        (
            "markdownlint's count",
            "markdownlint-cli2",
            "Summary: 2 issues in 1 file",
        ),
        (
            "an issue of markdownlint",
            "markdownlint .",
            "README.md:1:1 MD018/no-missing-space-atx No space after hash on atx style heading",
        ),
        (
            "prettier's count",
            "npm run format:check",
            "[warn] Code style issues found in 2 files. Run Prettier with --write to fix.",
        ),
        (
            "prettier's last error",
            "prettier --check .",
            "Error occurred when checking code style in the above file.",
        ),
        (
            "an error of prettier",
            "prettier --check .",
            "[error] cart.js: SyntaxError: Unexpected token (1:7)",
        ),
        (
            "a file that prettier names",
            "prettier --check .",
            "[warn] cart.js",
        ),
        (
            "an error of tsc with no place",
            "tsc",
            "error TS5058: The specified path does not exist: 'shop'.",
        ),
        (
            "a pretty error of tsc",
            "tsc",
            "cart.ts:1:7 - error TS2322: Type 'string' is not assignable to type 'number'.",
        ),
        ("tsc's count", "tsc", "Found 2 errors in 2 files."),
        ("vite's error", "vite build", "error during build:"),
        ("vite's last line", "vite build", "✗ Build failed in 12ms"),
    ];
    assert_rows(&rows, " 2>&1 | head -n 90 | tail -n 9", FAILED);
}

#[test]
fn one_sign_of_failure_is_enough_in_go_and_rust() {
    let rows = [
        (
            "a test before another package's pass",
            "go test ./...",
            "--- FAIL: TestRefund (0.00s)\nok  \tshop/tax\t0.01s",
        ),
        (
            "a timeout",
            "go test ./...",
            "panic: test timed out after 10m0s",
        ),
        ("the last line", "go test ./...", "exit status 1\nFAIL"),
        (
            "the last line under a script",
            "make test",
            "ok  \tshop/tax\t0.01s\nFAIL",
        ),
        (
            "a package's event",
            "go test -json ./...",
            "{\"Time\":\"2026-01-01T00:00:00Z\",\"Action\":\"fail\",\"Package\":\"shop/cart\",\"Elapsed\":0.01}",
        ),
        (
            "an error that ends in brackets",
            "go build ./...",
            "./cart.go:7:4: c.total undefined (type Cart has no field or method total)",
        ),
        (
            "an error of golangci-lint",
            "golangci-lint run",
            "level=error msg=\"Running error: context loading failed\"",
        ),
        (
            "a crash of golangci-lint",
            "golangci-lint run",
            "The command is terminated due to an error: can't load config",
        ),
        (
            "an issue of golangci-lint",
            "golangci-lint run",
            "cart/cart.go:5:6: func total is unused (unused)",
        ),
        (
            "a linter with a version",
            "golangci-lint run",
            "cart/cart.go:5:2: missing whitespace above this line (wsl_v5)",
        ),
        ("a linter's count", "golangci-lint run", "* unused: 1"),
        (
            "code that staticcheck cannot compile",
            "staticcheck ./...",
            "cart.go:5:2: undefined: price (compile)",
        ),
        ("gofmt's diff", "gofmt -d .", "diff cart.go.orig cart.go"),
        (
            "a target's tests",
            "cargo test",
            "error: test failed, to rerun pass `--lib`",
        ),
        (
            "doctests",
            "cargo test",
            "error: doctest failed, to rerun pass `--doc`",
        ),
        ("several targets", "cargo test", "error: 2 targets failed:"),
        (
            "nextest's last line",
            "cargo nextest run",
            "error: test run failed",
        ),
        (
            "a crate under nextest",
            "cargo nextest run",
            "error: could not compile `shop` (lib test) due to 1 previous error",
        ),
        (
            "an error of the compiler",
            "cargo build",
            "error[E0425]: cannot find value `price` in this scope",
        ),
        (
            "a crate before another build",
            "make build",
            "error: could not compile `shop` (lib) due to 1 previous error\n    Finished `dev` profile [unoptimized + debuginfo] target(s) in 0.10s",
        ),
    ];
    assert_rows(&rows, " 2>&1 | head -n 90 | tail -n 9", FAILED);
}

#[test]
fn one_sign_of_failure_is_enough_in_java_and_ruby() {
    let rows = [
        (
            "maven's counts",
            "mvn test",
            "[ERROR] Tests run: 2, Failures: 1, Errors: 0, Skipped: 0",
        ),
        ("maven's verdict", "mvn test", "[INFO] BUILD FAILURE"),
        (
            "maven's goal",
            "mvn test",
            "[ERROR] Failed to execute goal org.apache.maven.plugins:maven-surefire-plugin:2.22.3:test (default-test) on project shop",
        ),
        (
            "maven's last line",
            "mvn test",
            "[ERROR] [Help 1] http://cwiki.apache.org/confluence/display/MAVEN/MojoFailureException",
        ),
        (
            "a test that throws under maven",
            "mvn test",
            "[ERROR] refund(CartTest)  Time elapsed: 0.01 s  <<< ERROR!",
        ),
        (
            "gradle's heading",
            "gradle test",
            "FAILURE: Build failed with an exception.",
        ),
        (
            "gradle's counts",
            "gradle test",
            "2 tests completed, 1 failed",
        ),
        (
            "an example of rspec",
            "rspec",
            "rspec ./spec/cart_spec.rb:3 # Cart refunds",
        ),
        (
            "simplecov's limit",
            "rspec",
            "2 examples, 0 failures\nSimpleCov failed with exit 2 due to a coverage related error",
        ),
        (
            "a test that raises under minitest",
            "rails test",
            "Error:\nCartTest#test_refund:",
        ),
    ];
    assert_rows(&rows, " 2>&1 | head -n 90 | tail -n 9", FAILED);
}

#[test]
fn a_step_that_fails_outweighs_a_pass_before_it() {
    let rows = [
        (
            "a script that pnpm named at its start",
            "pnpm test",
            "> shop@1.0.0 test /tmp/shop\n> pytest -q && exit 1\n3 passed in 0.1s\n ELIFECYCLE  Command failed with exit code 1.",
        ),
        (
            "pnpm's test script",
            "pnpm test",
            "3 passed in 0.1s\n ELIFECYCLE  Test failed. See above for more details.",
        ),
        (
            "a package of pnpm",
            "pnpm -r lint",
            "All checks passed!\n[ERR_PNPM_RECURSIVE_RUN_FIRST_FAIL] cart@1.0.0 lint: `exit 1`",
        ),
        (
            "a package with a scope",
            "bun run test",
            "tax test: 3 passed in 0.1s\n@shop/cart test: Exited with code 1",
        ),
        (
            "the root package",
            "pnpm -r test",
            "tax test: 3 passed in 0.1s\n. test: 1 failed in 0.1s",
        ),
        (
            "a target of gmake",
            "make test",
            "3 passed in 0.1s\ngmake: *** [Makefile:2: test] Error 1",
        ),
        (
            "a target of nx",
            "npm run lint",
            "All checks passed!\n NX   Running target lint for project cart failed",
        ),
        (
            "rake under make",
            "make test",
            "2 runs, 2 assertions, 0 failures, 0 errors, 0 skips\nrake aborted!",
        ),
        (
            "tox's last line",
            "tox",
            "1 passed in 0.01s\n  evaluation failed :( (1.25 seconds)",
        ),
        (
            "a hook for some tests",
            "pre-commit run --all-files",
            "ruff.........Passed\napi tests....Failed",
        ),
        (
            "lefthook's summary",
            "lefthook run pre-commit",
            "All checks passed!\n✗ 1 failed · 266ms\n  ✗ test  · 258ms",
        ),
        (
            "lefthook's older summary",
            "lefthook run pre-commit",
            "All checks passed!\nsummary: (done in 0.27 seconds)\n🥊 test (0.26 seconds)",
        ),
    ];
    assert_rows(&rows, " 2>&1 | tail -n 9", FAILED);
}

#[test]
fn a_run_of_no_test_is_no_pass_although_it_exits_with_zero() {
    let rows = [
        (
            "pytest with a floor for coverage",
            "pytest --cov-fail-under=80",
            "3 skipped in 0.1s",
        ),
        ("pytest's progress", "pytest -qq", "sss      [100%]"),
        ("unittest's count", "make test", "Ran 0 tests in 0.000s"),
        ("unittest's verdict", "make test", "NO TESTS RAN"),
        (
            "unittest and a stray word",
            "python -m unittest",
            "Ran 0 tests in 0.000s\n\nOK\nOK",
        ),
        (
            "jest with no changed file",
            "npm test",
            "No tests found related to files changed since last commit.",
        ),
        (
            "vitest with an empty file",
            "vitest run",
            " Test Files  1 passed (1)\n      Tests  no tests",
        ),
        (
            "vitest's skipped files",
            "npm test",
            "No test files found, exiting with code 0\n Test Files  1 skipped (1)",
        ),
        (
            "ava with an empty file",
            "npm test",
            "  ✘ No tests found in cart.test.mjs",
        ),
        ("bun's count", "npm test", " 0 pass\n 2 skip"),
        (
            "bun with an assertion outside the tests",
            "bun test",
            " 0 pass\n 2 skip\n 0 fail\n 1 expect() calls",
        ),
        (
            "bun's filter",
            "npm test",
            "The following filters did not match any test files:",
        ),
        (
            "bun's pattern",
            "npm test",
            "error: 0 test files matching **{.test,.spec,_test_,_spec_}.{js,ts,jsx,tsx} in --cwd=\"/tmp/shop\"",
        ),
        ("playwright", "playwright test", "  1 skipped"),
        (
            "playwright under a script",
            "npm test",
            "Running 1 test using 1 worker\n\n  1 skipped\nDone.",
        ),
        (
            "a test program of Go",
            "make test",
            "testing: warning: no tests to run\nPASS",
        ),
        (
            "maven's counts",
            "make test",
            "[WARNING] Tests run: 1, Failures: 0, Errors: 0, Skipped: 1",
        ),
        (
            "gradle's other test task",
            "make test",
            "> Task :integrationTest NO-SOURCE\n\nBUILD SUCCESSFUL in 1s",
        ),
        (
            "gradle after cleaning",
            "gradle test",
            "> Task :cleanTest\n> Task :test NO-SOURCE\n\nBUILD SUCCESSFUL in 1s",
        ),
        (
            "an older gradle",
            "gradle test",
            ":test NO-SOURCE\n\nBUILD SUCCESSFUL in 1s",
        ),
    ];
    assert_rows(&rows, "", EMPTY);
}

#[test]
fn a_pass_that_lacks_its_deciding_line_is_unclear() {
    let rows = [
        (
            "pytest's progress with a floor for coverage",
            "pytest -qq --cov-fail-under=80",
            "...      [100%]",
        ),
        (
            "nox at its next session",
            "nox",
            "3 passed in 0.1s\nnox > Running session docs",
        ),
        (
            "nox with another program's last word",
            "nox",
            "3 passed in 0.1s\nThe upload was a success",
        ),
        (
            "jest's files after another run",
            "npm test",
            "Test Suites: 1 passed, 1 total\nTests:       3 passed, 3 total\nTest Suites: 2 passed, 2 total",
        ),
        (
            "jest's tests without their total",
            "jest",
            "Test Suites: 1 passed, 1 total\nTests:       3 passed",
        ),
        (
            "mocha before its failures",
            "mocha",
            "  1) refunds\n\n  2 passing (5ms)\n  1 pending",
        ),
        (
            "node without its failures",
            "node --test",
            "# pass 2\n# cancelled 0",
        ),
        (
            "bun after another run",
            "npm test",
            "3 passed in 0.1s\n 0 fail",
        ),
        (
            "go's tests after another run",
            "make test",
            "3 passed in 0.1s\n--- PASS: TestTotal (0.00s)",
        ),
        (
            "go's events after another run",
            "make test",
            "3 passed in 0.1s\n{\"Time\":\"2026-01-01T00:00:00Z\",\"Action\":\"pass\",\"Package\":\"shop/cart\",\"Elapsed\":0.01}",
        ),
        (
            "maven's counts after another run",
            "make test",
            "3 passed in 0.1s\n[INFO] Tests run: 2, Failures: 0, Errors: 0, Skipped: 0",
        ),
        (
            "maven's verdict after another run",
            "make test",
            "3 passed in 0.1s\n[INFO] BUILD SUCCESS",
        ),
        (
            "biome with no file",
            "biome check .",
            "Checked 0 files in 1ms. No fixes applied.",
        ),
        (
            "biome's warnings alone",
            "biome check .",
            "Found 2 warnings.",
        ),
        (
            "biome's warnings with a limit",
            "biome check --error-on-warnings .",
            "Checked 1 file in 4ms. No fixes applied.\nFound 1 warning.",
        ),
        (
            "rubocop with no file",
            "rubocop",
            "0 files inspected, no offenses detected",
        ),
        ("tsc that watches", "bun run typecheck", "$ tsc -w"),
        (
            "tsc that watches, in full",
            "bun run typecheck",
            "$ tsc --watch",
        ),
        (
            "some of turbo's tasks",
            "turbo run lint",
            " Tasks:    1 successful, 2 total",
        ),
    ];
    assert_rows(&rows, " 2>&1 | tail -n 9", UNCLEAR);
}

#[test]
fn text_that_only_looks_like_a_pass_is_unclear() {
    let rows = [
        (
            "a place in place of a time",
            "pytest",
            "3 passed in staging",
        ),
        (
            "a count in place of a time",
            "pytest",
            "3 passed in 2 files",
        ),
        (
            "another task's line",
            "npm test",
            "db:seed: 3 passed in 0.1s",
        ),
        (
            "unittest's count without a time",
            "make test",
            "Ran 3 tests against the schema\nOK",
        ),
        (
            "a count of errors and warnings",
            "make typecheck",
            "0 errors, 2 warnings",
        ),
        (
            "a count of errors and notes",
            "make typecheck",
            "0 errors, 2 notes",
        ),
        ("a count of files", "make format-check", "3 files changed"),
        ("mocha's count without a time", "npm test", "3 passing"),
        (
            "playwright's count after other words",
            "npm test",
            "Running 3 tests again\n  1 passed (1.1s)",
        ),
        (
            "playwright's count with no indent",
            "npm test",
            "Starting\n\n1 passed (1.1s)",
        ),
        (
            "checked files without a time",
            "npm run lint",
            "Checked 3 files for secrets",
        ),
        (
            "issues that were fixed",
            "npm run lint",
            "Summary: 0 issues fixed",
        ),
        ("one test's line", "npm test", "ok 1 - adds totals"),
        (
            "a package's result that a test logged",
            "go test ./...",
            "    ok  \tshop/cart\t0.01s",
        ),
        (
            "gotestsum's count without a time",
            "gotestsum",
            "DONE 3 tests in the queue",
        ),
        ("a count of examples", "rspec", "3 examples"),
        (
            "a build of the tests",
            "make build",
            "    Finished `test` profile [unoptimized + debuginfo] target(s) in 0.10s",
        ),
        (
            "other words about targets",
            "make build",
            "Found 3 target(s) in the workspace",
        ),
        (
            "an exit code with no task",
            "npm run lint",
            "Exited with code 0",
        ),
        ("a time with no task", "npm run lint", "Finished in 0.2s"),
        (
            "ticks outside lefthook's summary",
            "npm test",
            "✓ adds totals\n2 passed · 5ms\n✓ 2 passed · 1 left\n✓ test",
        ),
    ];
    assert_rows(&rows, " 2>&1 | tail -n 9", UNCLEAR);
}

#[test]
fn plain_words_from_a_git_hook_are_no_check() {
    let rows = [
        ("a count without a time", "git commit -m Refund", "3 passed"),
        ("a row of dots", "git commit -m Refund", "...      [100%]"),
        (
            "a skipped package",
            "git commit -m Refund",
            "{\"Time\":\"2026-01-01T00:00:00Z\",\"Action\":\"skip\",\"Package\":\"shop/cart\",\"Elapsed\":0}",
        ),
        (
            "another program's JSON",
            "git commit -m Refund",
            "{\"Action\":\"pass\"}",
        ),
        ("one word", "git commit -m Refund", "OK"),
        ("no failures", "git commit -m Refund", " 0 fail"),
        ("no errors", "git commit -m Refund", "Found 0 errors."),
        ("an echo of eslint", "git commit -m Refund", "$ eslint ."),
        ("an echo of tsc", "git commit -m Refund", "$ tsc"),
    ];
    assert_rows(&rows, "", "No check");
}

#[test]
fn maven_in_a_git_hook_is_a_test_run_only_if_it_shows_tests() {
    for (code, output) in [(0, "[INFO] BUILD SUCCESS"), (1, "[INFO] BUILD FAILURE")] {
        let built = Ledger::started().exited("git commit -m Refund", code, output);
        assert_not_met("tested", &built, "No test run");
    }

    let output = "[ERROR] Tests run: 2, Failures: 1, Errors: 0, Skipped: 0\n[INFO] BUILD FAILURE";
    let failed = Ledger::started()
        .exited("pytest", 0, "3 passed in 0.1s")
        .exited("git commit -m Refund", 1, output);
    assert_not_met("tested", &failed, FAILED);
}

#[test]
fn a_run_that_was_stopped_or_follows_a_failure_is_no_pass() {
    let rows = [
        (
            "a quiet run, then another",
            "make test",
            "1 failed, 2 passed in 0.1s\n==== 3 passed in 0.1s ====",
        ),
        (
            "rspec",
            "rspec",
            "RSpec is shutting down and will print the summary report...\n2 examples, 0 failures",
        ),
        (
            "nextest",
            "cargo nextest run",
            "Summary [   1.002s] 2/5 tests run: 2 passed, 0 skipped",
        ),
        (
            "Playwright",
            "playwright test",
            "\n  3 did not run\n  2 passed (3.0s)",
        ),
    ];
    assert_rows(&rows, " | tail -n 5", FAILED);
}

#[test]
fn go_events_show_a_pass_only_for_a_package_with_tests() {
    let event = |members: &str| format!("{{\"Time\":\"2026-11-03T09:12:00Z\",{members}}}\n");
    let skipped = event(r#""Action":"skip","Package":"shop""#);
    let passed = event(r#""Action":"pass","Package":"shop/cart""#);
    let empty = event(r#""Action":"output","Output":"ok  \tshop/cart\t0.1s [no tests to run]\n""#);
    for (output, reason) in [
        (skipped.clone(), EMPTY),
        (format!("{empty}{passed}"), EMPTY),
        (format!("{passed}{skipped}"), "met"),
    ] {
        let ledger = Ledger::started().exited("go test -json ./...", 0, &output);
        assert_not_met("tested", &ledger, reason);
    }
}
