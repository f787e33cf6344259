//! Work that looks as if it met a condition and does not, and the reason that is given.

use perito_testkit::{Edit, Ledger, Packet, json, sha256};
use serde_json::Value;

use crate::support::*;

const PASSED: &str = "3 passed in 0.1s";
const FAILED: &str = "1 failed, 2 passed in 0.1s";
const JEST_PASSED: &str = "Tests: 3 passed, 3 total";
const GO_PASSED: &str = "ok  \tshop\t0.1s";
const RUFF_PASSED: &str = "All checks passed!";

const MET: &str = "The condition is met";
const NO_TESTS: &str = "No test run";
const NO_CHECKS: &str = "No check run";
const SOME_TESTS: &str = "Only some tests";
const UNCLEAR: &str = "no clear result";
const RED: &str = "failed (";
const CHANGED: &str = "was changed";
const MAY_HAVE_CHANGED: &str = "may have changed";
const UNREADABLE: &str = "cannot be read";
const UNPROVEN: &str = "No fresh, passing run";
const UNAPPROVED: &str = "No recomputed approval";

fn work() -> Ledger {
    Ledger::started()
}

fn green() -> Ledger {
    work().exited("pytest", 0, PASSED)
}

/// Adds a shell command's result with these members.
fn result(ledger: Ledger, members: Value) -> Ledger {
    ledger.event("tool_result", "agent", members.set("/tool", "Bash"))
}

fn tree(code: &str, tests_folder: &str) -> Value {
    json!({ "id": sha256(code), "code": sha256(code), "testsFolder": tests_folder })
}

/// Adds a command for which the recorder saw the work tree.
fn on_tree(ledger: Ledger, command: &str, code: i32, tests_folder: &str) -> Ledger {
    let tree = tree("first", tests_folder);
    result(
        ledger,
        json!({ "command": command, "exitCode": code, "excerpt": "", "tree": tree }),
    )
}

/// Each row has a name, the evidence, and part of the reason that must be given.
#[track_caller]
fn assert_packets<'a>(
    requirement: &str,
    rows: impl IntoIterator<Item = (&'a str, Packet, &'a str)>,
) {
    let receiver = requiring(requirement);
    let mut wrong = String::new();
    for (name, packet, reason) in rows {
        let report = verify_as(&packet, &receiver);
        assert_valid(&report);
        let message = report
            .gate
            .unmet
            .first()
            .map_or(MET, |unmet| &unmet.message);
        if !message.contains(reason) {
            wrong += &format!("\n{name}: {reason:?} is not in {message:?}");
        }
    }
    assert!(wrong.is_empty(), "{wrong}");
}

#[track_caller]
fn assert_ledgers<'a>(
    requirement: &str,
    rows: impl IntoIterator<Item = (&'a str, Ledger, &'a str)>,
) {
    let rows = rows.into_iter();
    assert_packets(
        requirement,
        rows.map(|(name, ledger, reason)| (name, Packet::of(&ledger), reason)),
    );
}

/// Each command follows the same work, exits with 0 and prints `output`.
#[track_caller]
fn assert_commands(
    requirement: &str,
    before: &Ledger,
    output: &str,
    reason: &str,
    commands: &[&str],
) {
    let row = |command| (command, before.clone().exited(command, 0, output), reason);
    assert_ledgers(requirement, commands.iter().copied().map(row));
}

#[test]
fn a_program_that_can_write_files_needs_another_run() {
    let writers = [
        "find . -fprint a.py",
        "find . -name '*.md' -exec ./render {} +",
        "find src -type f -delete",
        "sort -o a.py a.py",
        "yq -i .a=1 config.yml",
        r#"awk '{ print > "a.py" }' b"#,
        r#"awk '{ system("./bespoke") }' b"#,
        "curl -o a.py example.com",
        "curl --output a.py example.com",
        "gh pr checkout 7",
        "go mod tidy",
        "cargo update",
        "coverage annotate",
        "npm install left-pad",
        "docker run generator",
        "perito init",
        "./bump --version 2 --in a.py",
        "git ls-files | xargs sed -i s/a/b/",
        "touch a.py",
        "touch a.c",
        "git restore --staged --worktree .",
        "git checkout main",
        "git checkout -b fix origin/old",
        "ruff check --fix",
        "make fmt lint",
        "npm run gen:types",
        "yarn",
        "python generate.py",
        "ruby generate.rb",
        "cd src && ./bespoke",
        "ls # look first\n./bespoke",
        "ls )",
        "dir=$(pwd); cp b.py $dir/a.py",
        "out=/tmp/x; cp b.py $out_dir/a.py",
    ];
    assert_commands("tested", &green(), "", MAY_HAVE_CHANGED, &writers);
    let editors = [
        "sed --in-place s/a/b/ a.py",
        "echo x >& a.py",
        "rm src/a.py",
    ];
    assert_commands("tested", &green(), "", CHANGED, &editors);
}

#[test]
fn a_tool_that_can_write_files_needs_another_run() {
    let edited = |path| green().edit(path, "a", "b");
    let failed = |tool: &str| json!({ "tool": tool, "failed": true, "excerpt": "It broke." });
    let edit = |path: &str| json!({ "file_path": path, "old_string": "a", "new_string": "b" });
    let cut = json!({ "tool": "Bash", "input": r#"{"command":"ls -l"#, "truncated": true });
    assert_ledgers(
        "tested",
        [
            ("requirements", edited("requirements.txt"), CHANGED),
            ("CMake's list", edited("CMakeLists.txt"), CHANGED),
            (
                "a program in a scratch folder",
                green().exited("cd /tmp", 0, "").exited("./bespoke", 0, ""),
                MAY_HAVE_CHANGED,
            ),
            (
                "a call that edits and then fails",
                result(
                    green().bash("cp b.py a.py; false"),
                    json!({ "exitCode": 1 }),
                ),
                CHANGED,
            ),
            ("no extension", edited("Makefile"), CHANGED),
            ("code named like prose", edited("README.py"), CHANGED),
            (
                "another checkout",
                edited("/work/other/a.py"),
                MAY_HAVE_CHANGED,
            ),
            (
                "a folder named like /tmp",
                edited("/tmpl/a.py"),
                MAY_HAVE_CHANGED,
            ),
            (
                "a second project",
                green()
                    .prompt_with(json!({ "cwd": "/tmp/shop" }))
                    .edit("a.py", "a", "b"),
                CHANGED,
            ),
            (
                "an unknown tool that names prose",
                green().call("render", json!({ "path": "README.md" })),
                MAY_HAVE_CHANGED,
            ),
            (
                "an unknown tool named like a query",
                green().call("find_and_fix", json!({})),
                MAY_HAVE_CHANGED,
            ),
            (
                "an unknown tool that fails",
                green()
                    .call("render", json!({}))
                    .event("tool_result", "agent", failed("render")),
                MAY_HAVE_CHANGED,
            ),
            (
                "a patch that names no file",
                green().call(
                    "apply_patch",
                    json!({ "input": "*** Begin Patch\n*** End Patch" }),
                ),
                MAY_HAVE_CHANGED,
            ),
            (
                "a line that edits and then fails",
                green().exited("sed -i s/a/b/ a.py; false", 1, ""),
                CHANGED,
            ),
            (
                "a failure that may be another edit's",
                green()
                    .call("Edit", edit("a.py"))
                    .call("Edit", edit("README.md"))
                    .event(
                        "tool_result",
                        "agent",
                        json!({ "tool": "Edit", "excerpt": "ok" }),
                    )
                    .event("tool_result", "agent", failed("Edit")),
                CHANGED,
            ),
            (
                "a command that is cut short",
                green().event("tool_call", "agent", cut),
                UNREADABLE,
            ),
            (
                "a shell with no command",
                green().call("Bash", json!({})),
                UNREADABLE,
            ),
            (
                "a later run with no clear result",
                green()
                    .exited("./bespoke", 0, "")
                    .exited("pytest | tail", 0, ""),
                MAY_HAVE_CHANGED,
            ),
        ],
    );
}

#[test]
fn only_a_real_refusal_means_that_nothing_ran() {
    const WORDS: &str = "The user doesn't want to proceed with this tool use.";
    let ended = |members| result(green().bash("./bespoke"), members);
    let refused = || ended(json!({ "failed": true, "excerpt": WORDS }));
    let in_parallel = result(
        green().bash("ls").bash("./bespoke"),
        json!({ "failed": true, "excerpt": WORDS }),
    );
    assert_ledgers(
        "tested",
        [
            ("refused", refused(), MET),
            (
                "it did not fail",
                ended(json!({ "excerpt": WORDS })),
                MAY_HAVE_CHANGED,
            ),
            (
                "it has an exit code",
                ended(json!({ "failed": true, "exitCode": 1, "excerpt": WORDS })),
                MAY_HAVE_CHANGED,
            ),
            (
                "it only failed",
                ended(json!({ "failed": true, "excerpt": "It broke." })),
                MAY_HAVE_CHANGED,
            ),
            ("it may be another call's", in_parallel, MAY_HAVE_CHANGED),
        ],
    );
    assert_packets(
        "tested",
        [(
            "redacted",
            Packet::of(&refused()).mark_redacted(3),
            MAY_HAVE_CHANGED,
        )],
    );
    assert_ledgers(
        "checks",
        [(
            "the producer saw it run",
            refused().check_run("./bespoke", "failed"),
            RED,
        )],
    );
}

#[test]
fn the_shell_can_hide_a_failure_behind_an_exit_code_of_zero() {
    let hiding = [
        "pytest || echo 1",
        "pytest || exit 0",
        "pytest || { echo sorry; }",
        "pytest || false; true",
        "pytest && true; true",
        "trap 'exit 0' EXIT; pytest",
        "test -f skip && exit 0; pytest",
        "if test -f skip; then exit 0; fi; pytest",
        "! exit 0; pytest",
        "set -e; pytest && true; true",
        "set -u; pytest; true",
        "set -- one; pytest; true",
        "(set -e); pytest; true",
        "set -e; pytest | cat",
        "set -o pipefail; set +o pipefail; pytest | cat",
        "cat <(pytest)",
        "echo >(pytest)",
        "rtk pytest",
        "mvn -fn test",
        "pytest && echo OK; true",
    ];
    assert_commands("tested", &work(), "", UNCLEAR, &hiding);
    let echoes = [
        "pytest || true; echo \"exit $?\"",
        "if false; then pytest; echo \"exit $?\"; fi; echo exit 0",
        "true || pytest && echo exit 0",
        "pytest && echo; echo; echo exit 0",
        "pytest && echo OK; echo exit 0",
    ];
    assert_commands("tested", &work(), "start\n\nexit 0", UNCLEAR, &echoes);
}

#[test]
fn naming_a_runner_is_not_running_it() {
    let mentions = [
        "runners=(pytest)",
        "((pytest))",
        r#"echo "a\"; pytest #""#,
        "bash doc pytest",
        "bash --rcfile pytest",
        "bash -n pytest",
        "bash -c true -- pytest",
        "bash deploy.sh <<EOF\npytest\nEOF",
        "python pytest",
        "./a=b pytest",
        "./jest.js",
        "ls node_modules/.bin/jest",
        "/opt/other/test.sh",
        "./test_a.py",
        "python test.py",
        "python test_a.py",
        "ruby -e test_a.rb",
        "npm run deploy web test",
        "mise run deploy test",
        "mise run -n test",
        "just -n test",
        "just deploy ./test",
        "just deploy test_refund",
        "turbo run deploy -- test",
        "pre-commit validate-config",
        "./gradlew :test:run",
        "git log",
        "git commit --no-verify",
        "git commit; cat old.log",
    ];
    assert_commands("checks", &work(), PASSED, NO_CHECKS, &mentions);
    let other_checks = [
        "tox -e py3-lint",
        "./gradlew testClasses",
        "./gradlew compileTestJava",
    ];
    assert_commands("tested", &work(), "", NO_TESTS, &other_checks);
    let other_tool = json!({ "tool": "notes", "input": { "command": "pytest" } });
    let noted = json!({ "tool": "notes", "exitCode": 0, "excerpt": PASSED });
    let called = json!({ "tool": "Bash", "toolUseId": "u1", "input": { "command": "pytest" } });
    assert_ledgers(
        "checks",
        [
            (
                "a tool that is no shell",
                work()
                    .event("tool_call", "agent", other_tool)
                    .event("tool_result", "agent", noted),
                NO_CHECKS,
            ),
            (
                "output that reads like a command",
                result(work(), json!({ "exitCode": 0, "excerpt": "pytest" })),
                NO_CHECKS,
            ),
            (
                "a result of another command",
                result(
                    work().event("tool_call", "agent", called),
                    json!({ "toolUseId": "u1", "command": "true", "exitCode": 0 }),
                ),
                NO_CHECKS,
            ),
            (
                "the producer's word on a query",
                work().check_run("pytest --version", "passed"),
                NO_CHECKS,
            ),
            (
                "the producer's word on a compound line",
                work().check_run("./bespoke || true", "passed"),
                NO_CHECKS,
            ),
        ],
    );
}

#[test]
fn a_summary_that_may_be_copied_or_partial_shows_no_pass() {
    let copies = [
        "pytest | tail -0; echo '3 passed in 0.1s'",
        "pytest | tail -0; git show HEAD:old.log",
        "pytest | tail -0; sed -n p old.log",
        "pytest | tail -0; cat old.log",
        "pytest > new.log; ./report",
        "true >> old.log; pytest | sed d; cat old.log",
        "{ true; } >> old.log; pytest | sed d; cat old.log",
        "pytest && pytest -k one; true",
        "pre-commit run | tail",
        "make test | head -1",
        "echo `date`; `pytest`",
    ];
    assert_commands("checks", &work(), PASSED, UNCLEAR, &copies);
    let partial = [
        "go test ./... | Select-Object -First 1",
        "go test ./... | head -c 20",
        "go test ./... | head -2",
        "go test ./... | grep serve",
        "go test ./... | grep -m1 -E 'ok|FAIL'",
        "go test ./... | grep -oE 'ok.*|FAIL'",
    ];
    assert_commands("tested", &work(), GO_PASSED, UNCLEAR, &partial);
    assert_commands(
        "checks",
        &work(),
        GO_PASSED,
        NO_CHECKS,
        &["git commit | head -1"],
    );
    assert_commands(
        "tested",
        &work(),
        JEST_PASSED,
        UNCLEAR,
        &["npm test | head -1"],
    );
    let anothers = [
        "npm test | tail",
        "pytest && true; ruff check",
        "pytest && ruff check > lint.log; ./bespoke",
        "pytest && ruff check | tail -0; cat old.log",
    ];
    assert_commands("tested", &work(), RUFF_PASSED, UNCLEAR, &anothers);
    assert_commands(
        "checks",
        &work(),
        RUFF_PASSED,
        UNCLEAR,
        &["ruff check | sort"],
    );
}

#[test]
fn silence_is_no_pass_where_a_complaint_could_be_lost() {
    let silenced = [
        "go vet ./... 2> /dev/null | tail",
        "go vet ./... > /dev/null; true",
        "go vet ./... | grep FAIL | head",
        "true || go vet ./...",
        "if false; then go vet ./...; fi",
    ];
    assert_commands("checks", &work(), "", UNCLEAR, &silenced);
    let cut = |command: &str, end: &str| {
        result(
            work(),
            json!({ "command": command, "exitCode": 0, "excerpt": "", "excerptTail": end, "truncated": true }),
        )
    };
    assert_ledgers(
        "checks",
        [
            ("silence", work().exited("go vet ./... | tail", 0, ""), MET),
            (
                "a line that fails",
                work().exited("go vet ./... | tail; false", 1, ""),
                UNCLEAR,
            ),
            (
                "any other text",
                work().exited("go vet ./... | tail", 0, "something odd"),
                UNCLEAR,
            ),
            ("cut silence", cut("go vet ./... | tail", ""), UNCLEAR),
            (
                "cut output of head",
                cut("go test ./... | head -50", GO_PASSED),
                UNCLEAR,
            ),
            (
                "one summary for two runs",
                work().exited(
                    "ruff check a | tail; ruff check b | tail; false",
                    1,
                    RUFF_PASSED,
                ),
                UNCLEAR,
            ),
        ],
    );
}

#[test]
fn a_passing_summary_does_not_outweigh_a_failure() {
    let both_passed = format!("{RUFF_PASSED}\n{PASSED}");
    let lines = [
        "pytest || exit 1",
        "ls; pytest",
        "cd . && pytest",
        "true || true; pytest",
        "ruff check && pytest",
        "ruff check && pytest || { mypy; exit 1; }",
    ];
    assert_ledgers(
        "tested",
        lines.map(|line| (line, work().exited(line, 1, &both_passed), RED)),
    );
    let lint_failed = format!("{PASSED}\n✖ 1 problem (1 error, 0 warnings)");
    let partly_shown = format!("{PASSED}\n{JEST_PASSED}");
    let tests_failed = format!("{FAILED}\n{RUFF_PASSED}");
    assert_ledgers(
        "tested",
        [
            (
                "another step of the script",
                work().exited("npm test | tail", 0, &lint_failed),
                UNCLEAR,
            ),
            (
                "another suite of the script",
                work().exited("npm test | tail", 0, &partly_shown),
                UNCLEAR,
            ),
            (
                "its own summary",
                work().exited("pytest && ruff check", 0, &tests_failed),
                "reports a failure",
            ),
            (
                "not waited for",
                work().exited("pytest &", 0, PASSED),
                "left running",
            ),
        ],
    );
}

#[test]
fn trouble_after_a_pass_stands_in_its_way() {
    const MISSING: &str = "tool: command not found";
    let after = |command, code, output: &str| green().exited(command, code, output);
    assert_ledgers(
        "tested",
        [
            ("in a hook", after("git commit", 1, FAILED), RED),
            (
                "in a hook's other suite",
                after(
                    "git commit",
                    1,
                    &format!("{PASSED}\nTests: 1 failed, 1 total"),
                ),
                RED,
            ),
            (
                "beside another check's failure",
                after(
                    "ruff check && pytest",
                    1,
                    &format!("Found 1 error.\n{FAILED}"),
                ),
                RED,
            ),
            ("in an umbrella script", after("make check", 2, FAILED), RED),
            (
                "in a piped umbrella script",
                after("make check | tail", 0, FAILED),
                RED,
            ),
            (
                "after another chain's failure",
                after("ruff check && true; true && pytest", 1, "Found 1 error."),
                RED,
            ),
            (
                "after a piped failure",
                after("ruff check | tail && npm test", 1, "Found 1 error."),
                UNCLEAR,
            ),
            (
                "a missing tool beside a summary",
                after("pytest", 1, &format!("{PASSED}\n{MISSING}")),
                RED,
            ),
            (
                "a missing tool in long output",
                after("pytest", 1, &format!("{}{MISSING}", "text\n".repeat(12))),
                RED,
            ),
            (
                "a missing tool beside a piped summary",
                after("npm test | sort", 0, &format!("{JEST_PASSED}\n{MISSING}")),
                UNCLEAR,
            ),
            (
                "a missing tool that may be another's",
                after("ruff check | tail; npm test | tail", 0, MISSING),
                UNCLEAR,
            ),
        ],
    );
    let edited = || green().edit("a.py", "a", "b");
    assert_ledgers(
        "checks",
        [
            (
                "an umbrella script with no summary",
                after("make check", 2, ""),
                RED,
            ),
            (
                "another kind that cannot start",
                after("mypy", 127, ""),
                "could not start",
            ),
            (
                "no start on new code",
                edited().exited("pytest", 127, ""),
                "could not start",
            ),
            (
                "no clear result on new code",
                edited().exited("pytest | tail", 0, ""),
                UNCLEAR,
            ),
            (
                "no result, and then other checks",
                work()
                    .bash("pytest")
                    .exited("mypy | tail", 0, "")
                    .exited("mypy", 0, ""),
                "no recorded result",
            ),
        ],
    );
}

#[test]
fn the_worst_account_of_how_a_run_ended_is_believed() {
    let ended = |members| result(work().bash("pytest"), members);
    let answered = |response: Value| ended(json!({ "excerpt": response.to_string() }));
    let judged = |ledger: Ledger, members: Value| {
        ledger.event("check_run", "agent", members.set("/command", "pytest"))
    };
    let cut = json!({ "exitCode": 0, "excerpt": format!(r#"{{"stdout":"{PASSED}\nand"#) });
    assert_ledgers(
        "tested",
        [
            (
                "interrupted",
                ended(json!({ "exitCode": 0, "interrupted": true })),
                "interrupted",
            ),
            (
                "interrupted, says the client",
                answered(json!({ "stdout": "", "interrupted": true })),
                "interrupted",
            ),
            (
                "still running, says the client",
                answered(json!({ "stdout": "", "backgroundTaskId": "b1" })),
                "left running",
            ),
            (
                "a code that is explained away",
                answered(json!({ "stdout": "", "returnCodeInterpretation": "No matches" })),
                UNCLEAR,
            ),
            (
                "a code that is no whole number",
                ended(json!({ "exitCode": 0.5 })),
                RED,
            ),
            (
                "output that breaks off",
                result(work().bash("pytest | tail"), cut),
                UNCLEAR,
            ),
            (
                "a tree that was changing",
                ended(json!({ "exitCode": 0, "treeInDoubt": true })),
                "being changed",
            ),
            (
                "called passed, but interrupted",
                ended(json!({ "interrupted": true })).check_run("pytest", "passed"),
                "interrupted",
            ),
            (
                "called passed, but failed",
                ended(json!({ "exitCode": 1 })).check_run("pytest", "passed"),
                RED,
            ),
            (
                "called passed with a failing code",
                judged(work(), json!({ "status": "passed", "exitCode": 1 })),
                RED,
            ),
            (
                "called unknown",
                ended(json!({ "exitCode": 0 })).check_run("pytest", "unknown"),
                "no recorded result",
            ),
            (
                "called unknown, but failed",
                ended(json!({ "exitCode": 1 })).check_run("pytest", "unknown"),
                RED,
            ),
        ],
    );
}

#[test]
fn the_end_of_a_background_run_hides_no_failure() {
    let start = |ledger: Ledger| {
        let call = json!({ "tool": "Bash", "toolUseId": "u1", "input": { "command": "pytest" } });
        result(
            ledger.event("tool_call", "agent", call),
            json!({ "toolUseId": "u1", "backgroundTaskId": "b1" }),
        )
    };
    let end = |ledger: Ledger, members: Value| {
        ledger.event(
            "background_result",
            "system",
            members.set("/toolUseId", "u1"),
        )
    };
    let exit = |ledger, code: i32| end(ledger, json!({ "exitCode": code }));
    let printed = |output: &str| end(start(work()), json!({ "excerpt": output }));
    assert_ledgers(
        "tested",
        [
            ("output and then success", exit(printed(PASSED), 0), MET),
            ("output and then failure", exit(printed(PASSED), 1), RED),
            (
                "no test and then success",
                exit(printed("3 skipped in 0.1s"), 0),
                "ran no test",
            ),
            (
                "failure and then success",
                exit(exit(start(work()), 1), 0),
                RED,
            ),
            (
                "a later run failed",
                exit(start(work()).exited("pytest", 1, FAILED), 0),
                RED,
            ),
            (
                "a later run is unclear",
                exit(start(green()).exited("pytest | tail", 0, ""), 1),
                UNCLEAR,
            ),
            (
                "a later run checks less",
                exit(start(green()).exited("pytest -k one", 0, PASSED), 1),
                RED,
            ),
            (
                "a tree that was changing",
                end(start(work()), json!({ "exitCode": 0, "treeInDoubt": true })),
                "being changed",
            ),
            (
                "another folder",
                end(start(work()), json!({ "exitCode": 0, "cwd": "/tmp/copy" })),
                "left running",
            ),
        ],
    );
    let call = json!({ "tool": "Bash", "toolUseId": "u1", "input": { "command": "pytest tests" } });
    let on_a_tree = result(
        work().event("tool_call", "agent", call),
        json!({ "toolUseId": "u1", "backgroundTaskId": "b1", "tree": tree("first", "tests") }),
    );
    assert_ledgers(
        "tested",
        [(
            "a tree that is known only at the start",
            exit(on_a_tree, 0),
            SOME_TESTS,
        )],
    );
    let passed = || Packet::of(&exit(printed(PASSED), 0));
    assert_packets(
        "tested",
        [
            ("redacted output", passed().mark_redacted(3), "is redacted"),
            (
                "a redacted exit code",
                passed().mark_redacted(4),
                "is redacted",
            ),
        ],
    );
}

#[test]
fn a_part_of_the_tests_is_not_the_suite() {
    let parts = [
        "pytest -k build",
        "pytest --ignore=tests/slow",
        "cargo test 404",
        "npm test -- rounding",
        "./gradlew :core:test",
        "./gradlew integrationTest",
        "{ cd api; }; pytest",
        "cd api && uv run --project .. pytest",
    ];
    let edited = || work().edit("web/a.js", "a", "b");
    assert_commands("tested", &edited(), "", SOME_TESTS, &parts);
    let moved_to = |before: Ledger, folder: &str| {
        before.edit(&format!("{folder}/a.py"), "a", "b").exited(
            &format!("cd {folder} && pytest"),
            0,
            PASSED,
        )
    };
    let no_project = || Ledger::default().prompt_with(json!({ "prompt": "Go." }));
    let in_subfolder = edited().prompt_with(json!({ "cwd": "/work/shop/api" }));
    assert_ledgers(
        "tested",
        [
            (
                "above the project",
                moved_to(no_project(), "../other"),
                SOME_TESTS,
            ),
            (
                "by an absolute path",
                moved_to(no_project(), "/srv/other"),
                SOME_TESTS,
            ),
            (
                "under the home folder",
                moved_to(work(), "[REDACTED:home]/other"),
                SOME_TESTS,
            ),
            (
                "after a prompt in a subfolder",
                in_subfolder.exited("pytest", 0, PASSED),
                SOME_TESTS,
            ),
        ],
    );
    let recorded = [
        ("pytest tests", "tests", MET),
        ("pytest tests/unit", "tests", SOME_TESTS),
        ("go test -short ./tests", "tests", SOME_TESTS),
        ("npm run test:unit", "tests", SOME_TESTS),
        ("cd api && pytest", "tests", SOME_TESTS),
        ("go test .", "", SOME_TESTS),
        ("cd /work/other && pytest", "tests", NO_TESTS),
    ];
    assert_ledgers(
        "tested",
        recorded
            .map(|(command, tests, reason)| (command, on_tree(work(), command, 0, tests), reason)),
    );
}

#[test]
fn the_recorded_tree_shows_a_change_unless_it_is_redacted() {
    let passed = || on_tree(work(), "pytest", 0, "");
    let ends_on = |ledger: Ledger, code| {
        Packet::of(&ledger.event("turn_end", "agent", json!({ "tree": tree(code, "") })))
    };
    let taken_back = || ends_on(passed().edit("a.py", "a", "b"), "first");
    assert_packets(
        "tested",
        [
            (
                "an edit later in the line",
                Packet::of(&on_tree(
                    work(),
                    "pytest && cp b.py a.py && ./bespoke",
                    0,
                    "",
                )),
                CHANGED,
            ),
            ("other code", ends_on(passed(), "second"), CHANGED),
            ("an edit that is taken back", taken_back(), MET),
            ("a redacted tree", taken_back().mark_redacted(4), CHANGED),
        ],
    );
}

#[test]
fn a_declared_check_counts_only_as_it_is_declared() {
    let rows = [
        ("./suite", "./suite", MET),
        ("./suite", "./other", NO_TESTS),
        ("./suite", "echo ./suite", NO_TESTS),
        ("./suite", "echo one | xargs ./suite", NO_TESTS),
        ("pytest -k fast", "cd api && pytest -k fast", SOME_TESTS),
        ("echo start && ./suite", "echo start", NO_TESTS),
        ("cd api && pytest -k fast", "pytest -k fast", SOME_TESTS),
        (
            "{ cd api; } && pytest -k fast",
            "pytest -k fast",
            SOME_TESTS,
        ),
        (
            "(cd api) && pytest -k fast",
            "cd api && pytest -k fast",
            SOME_TESTS,
        ),
    ];
    assert_ledgers("tested", rows.map(|(declared, command, reason)| {
        let call = json!({ "tool": "Bash", "input": { "command": command }, "declaredChecks": { "test": declared } });
        let ledger = work().event("tool_call", "agent", call);
        (command, result(ledger, json!({ "exitCode": 0 })), reason)
    }));
}

#[test]
fn a_pass_of_something_else_clears_no_failure() {
    let pairs = [
        ("rake test", "rspec"),
        ("go build ./...", "cargo test --workspace"),
        ("ruff check", "npm run lint"),
        ("ruff check", "flake8"),
        ("ruff check", "npm run check"),
        ("mvn test", "mvn compile"),
        ("mypy", "pytest"),
        ("make build", "make test"),
        ("cd web && npm test", "npm test"),
        ("cd web && npm test", "npx jest ."),
        ("npm run test:unit", "npm run test:e2e"),
        ("npx jest", "npm run test:unit"),
        ("pytest -k one", "pytest --unheard-of"),
        ("pnpm -r exec vitest run", "vitest run"),
        ("pnpm --recursive exec vitest run", "vitest run"),
        (
            "go test -run TestAlpha ./...",
            "go test -run TestBeta ./...",
        ),
    ];
    assert_ledgers(
        "checks",
        pairs.map(|(red, green)| (green, work().exited(red, 1, "").exited(green, 0, ""), RED)),
    );
    let on_a_tree = [
        ("ruff check", "ruff check tests"),
        ("pytest", "pytest tests/unit"),
        ("cargo test --workspace one", "cargo test"),
    ];
    assert_ledgers(
        "checks",
        on_a_tree.map(|(red, green)| {
            (
                green,
                on_tree(on_tree(work(), red, 1, "tests"), green, 0, "tests"),
                RED,
            )
        }),
    );
    let after_a_named_failure = [
        ("-run Alpha", "-run 'TestAlpha|TestBeta'", MET),
        ("-run Alpha", "-run TestBeta", RED),
        ("-run Alpha", "-run '^$'", RED),
        ("-run Alpha", "-skip TestAlpha", RED),
        ("", "-run TestAlpha", RED),
    ];
    assert_ledgers(
        "checks",
        after_a_named_failure.map(|(red, green, reason)| {
            let ledger = work()
                .exited(
                    &format!("go test {red} ./..."),
                    1,
                    "--- FAIL: TestAlpha (0.00s)\nFAIL\nFAIL\tshop\t0.1s",
                )
                .exited(&format!("go test {green} ./..."), 0, GO_PASSED);
            (green, ledger, reason)
        }),
    );
}

#[test]
fn a_failure_is_not_forgotten_among_very_many_others() {
    let first = work().exited("npm test", 1, "");
    let many = (0..200).fold(first, |ledger, number| {
        ledger.exited(&format!("pytest -k case{number}"), 1, "")
    });
    assert_commands("checks", &many, PASSED, "“npm test” failed", &["pytest"]);
}

#[test]
fn a_claim_is_proven_only_by_the_run_that_it_is_about() {
    let passed = |command| work().exited(command, 0, PASSED);
    let unclear_lint = work()
        .exited("ruff check | tail", 0, "")
        .exited("pytest", 0, PASSED);
    let rows = [
        ("the named command", green(), "`pytest` passes.", MET),
        (
            "another command",
            passed("npm test"),
            "`pytest` passes.",
            UNPROVEN,
        ),
        (
            "a part of the command",
            passed("pytest -k one"),
            "`pytest` passes.",
            UNPROVEN,
        ),
        (
            "another number of tests",
            passed("pytest -k one"),
            "All 10 tests pass.",
            UNPROVEN,
        ),
        (
            "short tests",
            passed("go test -short ./tests"),
            "All tests pass.",
            UNPROVEN,
        ),
        (
            "one check is unclear",
            unclear_lint,
            "The checks pass.",
            UNPROVEN,
        ),
        (
            "the last run has no result",
            green().bash("npm test"),
            "The tests pass.",
            UNPROVEN,
        ),
        (
            "one of two checks failed",
            green().exited("mypy && pytest", 1, ""),
            "The tests pass.",
            UNPROVEN,
        ),
        (
            "an unclear run after a possible edit",
            green()
                .exited("./bespoke", 0, "")
                .exited("pytest | tail", 0, ""),
            "The tests pass.",
            UNPROVEN,
        ),
    ];
    assert_ledgers(
        "proven",
        rows.map(|(name, ledger, claim, reason)| (name, ledger.says(claim), reason)),
    );
}

#[test]
fn a_withheld_event_may_hide_what_a_condition_forbids() {
    let then_stub = |ledger: Ledger, kind| {
        let position = ledger.lines.len();
        Packet::of(&ledger.event(kind, "agent", json!({}))).stub(position)
    };
    assert_packets(
        "tested",
        ["gap", "background_result", "agent_action", "rewind"]
            .map(|kind| (kind, then_stub(green(), kind), UNREADABLE)),
    );
    let proven = green().says("All tests pass.");
    assert_packets(
        "proven",
        [("closing words", then_stub(proven, "turn_end"), UNPROVEN)],
    );
    let approved = work().ask_to_run("ls", "allow").exited("ls", 0, "");
    assert_packets(
        "approvals",
        [(
            "another agent's action",
            then_stub(approved, "agent_action"),
            UNAPPROVED,
        )],
    );
    let late =
        Packet::of_range(&green().prompt("Next."), 2..=2).set("/predicate/caseId", json!(null));
    assert_packets(
        "complete",
        [(
            "the start of the ledger",
            late,
            "without its earlier events",
        )],
    );
}

#[test]
fn an_approval_covers_one_call_that_follows_its_request() {
    let part = |ledger: Ledger, kind: &str, tool: &str, input: Value| {
        ledger.event(
            kind,
            "agent",
            json!({ "approvalId": "a1", "tool": tool, "input": input }),
        )
    };
    let ask = |ledger, command: &str| {
        part(
            ledger,
            "approval_request",
            "Bash",
            json!({ "command": command }),
        )
    };
    let call =
        |ledger, command: &str| part(ledger, "tool_call", "Bash", json!({ "command": command }));
    let allow = |ledger: Ledger| {
        ledger.event(
            "approval_decision",
            "human",
            json!({ "approvalId": "a1", "decision": "allow" }),
        )
    };
    let allowed = |command: &str| allow(ask(work(), command));
    let another_is_allowed = ask(work(), "rm a.py").event(
        "approval_decision",
        "human",
        json!({ "approvalId": "a2", "decision": "allow" }),
    );
    let create = |path: &str| json!({ "command": "create", "path": path });
    let long = |letter: &str| format!("echo {}", letter.repeat(3000));
    let cut = || json!(r#"{"file_path":"a.py","content":"the same start"#);
    assert_ledgers(
        "approvals",
        [
            (
                "the answer to another request",
                call(another_is_allowed, "rm a.py"),
                UNAPPROVED,
            ),
            (
                "another file",
                part(
                    allow(part(work(), "approval_request", "editor", create("a.py"))),
                    "tool_call",
                    "editor",
                    create("b.py"),
                ),
                UNAPPROVED,
            ),
            ("as asked", call(allowed("ls"), "ls"), MET),
            (
                "another tool",
                part(
                    allowed("ls"),
                    "tool_call",
                    "remote_shell",
                    json!({ "command": "ls" }),
                ),
                UNAPPROVED,
            ),
            (
                "another long command",
                call(allowed(&long("a")), &long("b")),
                UNAPPROVED,
            ),
            (
                "two calls",
                call(call(allowed("ls"), "rm a.py"), "ls"),
                UNAPPROVED,
            ),
            (
                "two requests",
                call(allow(ask(ask(work(), "ls"), "rm a.py")), "rm a.py"),
                UNAPPROVED,
            ),
            (
                "an answer before the request",
                call(ask(allow(work()), "ls"), "ls"),
                UNAPPROVED,
            ),
            (
                "inputs that are cut short",
                part(
                    allow(part(work(), "approval_request", "Write", cut())),
                    "tool_call",
                    "Write",
                    cut(),
                ),
                UNAPPROVED,
            ),
        ],
    );
}

#[test]
fn a_disclosed_failure_counts_unless_the_packet_left_it_to_another_case() {
    let ledger = green().in_case("other", "t-2").exited("npm test", 1, "");
    let stubbed = || Packet::of(&ledger).stub(2);
    let rows = [
        ("a stub in an export of one case", (stubbed(), vec![])),
        (
            "a stub in an export of the whole ledger",
            (
                stubbed().set("/predicate/caseId", json!(null)),
                vec!["tested"],
            ),
        ),
        (
            "a redacted event",
            (Packet::of(&ledger).redact_payload(2), vec!["tested"]),
        ),
    ];
    check_cases(rows, |(packet, expected)| {
        let report = compared_with(&packet, &ledger, true).report(&requiring("tested"));
        assert_valid(&report);
        assert_eq!(unmet(&report), expected);
    });
}

#[test]
fn each_result_goes_to_its_own_call() {
    let call = |ledger: Ledger, id: &str, command: &str| {
        let members = json!({ "tool": "Bash", "toolUseId": id, "input": { "command": command } });
        ledger.event("tool_call", "agent", members)
    };
    let exit =
        |ledger, id: &str, code: i32| result(ledger, json!({ "toolUseId": id, "exitCode": code }));
    let in_parallel = call(call(work(), "u1", "ls"), "u2", "pytest");
    let judged = work()
        .bash("pytest")
        .event("check_run", "agent", json!({ "status": "passed" }));
    let judged_twice =
        work()
            .check("pytest", false)
            .event("check_run", "agent", json!({ "status": "passed" }));
    let elsewhere = json!({ "command": "pytest", "exitCode": 0, "cwd": "/tmp/copy" });
    assert_ledgers(
        "tested",
        [
            ("a second verdict", judged_twice, RED),
            (
                "results in the order of their calls",
                exit(exit(in_parallel, "u1", 0), "u2", 1),
                RED,
            ),
            (
                "a verdict that names no command",
                judged,
                "no recorded result",
            ),
            (
                "a result from another folder",
                result(work(), elsewhere),
                NO_TESTS,
            ),
        ],
    );
}

#[test]
fn words_that_are_printed_either_way_show_no_pass() {
    for (command, output) in [
        ("pytest >/dev/null && echo done || echo done", "done"),
        ("pytest >/dev/null && echo OK; echo OK", "OK"),
        ("pytest >/dev/null; echo $? >/dev/null; echo 0", "0"),
        ("pytest | tail -0; git log -1 --format=%B", PASSED),
    ] {
        assert_commands("tested", &work(), output, UNCLEAR, &[command]);
    }
    for (command, output) in [
        ("pytest >/dev/null && echo OK || echo BAD", "OK"),
        ("pytest >/dev/null; echo $?", "0"),
        ("pytest | tail -1; git log --oneline -0", PASSED),
    ] {
        assert_commands("tested", &work(), output, MET, &[command]);
    }
}

#[test]
fn an_exit_code_says_nothing_of_a_command_that_need_not_have_run_or_passed() {
    let ignored = [
        "set -e; { pytest; true; } && true",
        "(set -e; pytest; true) && true",
        "exit 0 && pytest",
        "exec true; pytest",
    ];
    assert_commands("tested", &work(), "", UNCLEAR, &ignored);
    let not_run = [
        "bash -nc pytest",
        "f() ( pytest )",
        "function f {\npytest\n}",
        "function f() { pytest; }",
    ];
    assert_commands("checks", &work(), "", UNCLEAR, &not_run);
    let honest = [
        "set -e; true && { pytest; true; }",
        "exec pytest",
        "exec 2>&1; pytest",
        "bash -lc pytest",
    ];
    assert_commands("tested", &work(), "", MET, &honest);
}

#[test]
fn a_reader_that_is_told_to_write_needs_another_run() {
    let writers = [
        "find . -name '*.py' -exec sed -i s/a/b/ {} +",
        r"find . -exec cat {} \; -exec env sed -si s/a/b/ {} +",
        "curl -sSLo a.py https://example.com",
        "curl --remote-name https://example.com/a.py",
        "sed -n 'w a.py' b.py",
        "sed 's/a/b/gw a.py' b.py",
        "git merge --stat other",
    ];
    assert_commands("tested", &green(), "", MAY_HAVE_CHANGED, &writers);
    let readers = [
        "find . -name '*.py' -exec grep total {} +",
        r"find . -name '*.py' -exec sed -n 1,5p {} \; -iname x",
        "curl -sS -XPOST https://example.com",
        "sed -n '/new total/p' b.py",
        "git diff --stat",
        "git apply --check fix.patch",
    ];
    assert_commands("tested", &green(), "", MET, &readers);
}

#[test]
fn a_failure_is_cleared_only_by_a_run_that_takes_it_in() {
    let go_failed = work().exited(
        "go test -run Alpha",
        1,
        "--- FAIL: TestAlpha (0.00s)\nFAIL\nFAIL\tshop\t0.1s",
    );
    for (reason, patterns) in [
        (RED, ["^TestA$", "^(TestA|TestB)$", "^Alpha", "TestA$"]),
        (
            MET,
            ["^TestAlpha$", "^(TestAlpha|TestB)$", "^TestA", "Alpha$"],
        ),
    ] {
        for pattern in patterns {
            let command = format!("go test -run '{pattern}'");
            assert_commands("checks", &go_failed, GO_PASSED, reason, &[&command]);
        }
    }
    let two_suites = work().exited("git commit -m fix", 1, &format!("{FAILED}\n{GO_PASSED}"));
    let after_missing = |program| {
        work()
            .exited(program, 127, "")
            .exited("ruff check", 0, RUFF_PASSED)
    };
    assert_ledgers(
        "checks",
        [
            ("a hook's other suite", two_suites, RED),
            (
                "tests that never started",
                after_missing("pytest"),
                "not start",
            ),
            (
                "a type checker that is not there",
                after_missing("mypy"),
                MET,
            ),
        ],
    );
}
