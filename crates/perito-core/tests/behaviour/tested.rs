//! `--require tested`, and how far a command line's exit code and output vouch for a check in it.

use perito_core::Report;
use perito_testkit::proctor::Run;
use perito_testkit::{Ledger, Packet, json};

use crate::support::*;

const PASSED: &str = "3 passed in 0.1s";
const FAILED: &str = "1 failed, 2 passed in 0.1s";

fn work() -> Ledger {
    Ledger::started()
}

fn green() -> Ledger {
    work().exited("pytest", 0, PASSED)
}

fn verify_requiring(requirement: &str, file: &dyn AsFile) -> Report {
    verify_as(file, &requiring(requirement))
}

#[track_caller]
pub fn assert_met(requirement: &str, ledger: &Ledger) {
    let gate = verify_requiring(requirement, &Packet::of(ledger)).gate;
    assert!(gate.met, "{:?}{}", gate.unmet, ledger.outline());
}

/// `reason` is part of the message, which must also say what to do.
#[track_caller]
pub fn assert_not_met(requirement: &str, ledger: &Ledger, reason: &str) {
    let gate = verify_requiring(requirement, &Packet::of(ledger)).gate;
    let message = gate.unmet.first().map_or("met", |unmet| &unmet.message);
    assert!(
        !gate.met && message.contains(reason),
        "{message}{}",
        ledger.outline()
    );
}

#[test]
fn a_whole_run_after_the_last_edit_is_enough() {
    let ledgers = [
        green(),
        work()
            .edit("a.py", "a", "b")
            .exited("pytest", 1, FAILED)
            .edit("a.py", "b", "c")
            .exited("pytest", 0, PASSED),
        green()
            .edit("README.md", "a", "b")
            .exited("git commit -am x", 0, ""),
        green()
            .call("Read", json!({ "file_path": "a.py" }))
            .call("mcp__linear__get_issue", json!({})),
        green().exited("ruff check", 1, ""),
        green().exited("pytest -k one", 0, PASSED),
        green().edit("/tmp/try.py", "a", "b"),
        work()
            .edit("api/a.py", "a", "b")
            .exited("cd api && pytest", 0, PASSED),
    ];
    for ledger in ledgers {
        assert_met("tested", &ledger);
    }
}

#[test]
fn each_way_to_miss_it_has_its_reason() {
    let cases = [
        (work().exited("ruff check", 0, ""), "No test run"),
        (work().exited("pytest -k one", 0, PASSED), "Only some tests"),
        (
            work().exited("pytest tests/unit", 0, PASSED),
            "Only some tests",
        ),
        (
            work().exited("cd ../other && pytest", 0, PASSED),
            "Only some tests",
        ),
        (
            work()
                .edit("web/a.js", "a", "b")
                .exited("cd api && pytest", 0, PASSED),
            "Only some tests",
        ),
        (
            work().exited("cd /tmp/copy && pytest", 0, PASSED),
            "No test run",
        ),
        (work().exited("pytest", 1, FAILED), "failed"),
        (
            work().exited("pytest", 0, "3 skipped in 0.1s"),
            "ran no test",
        ),
        (
            work().exited("pytest", 127, "pytest: command not found"),
            "could not start",
        ),
        (work().bash("pytest"), "no recorded result"),
        (green().exited("npm test", 1, ""), "failed"),
        (green().exited("pytest -k one", 1, FAILED), "failed"),
        (green().edit("a.py", "a", "b"), "was changed"),
        (green().edit("data/prices.json", "1", "2"), "was changed"),
        (
            green().exited("pytest && sed -i s/a/b/ a.py", 0, PASSED),
            "was changed",
        ),
        (
            green().prompt("Next.").end_turn("", &[("M", "a.py")]),
            "was changed",
        ),
        (green().event("rewind", "human", json!({})), "was changed"),
        (green().exited("./generate.sh", 0, ""), "may have changed"),
        (green().exited("git pull", 0, ""), "may have changed"),
        (
            green().call("mcp__files__patch", json!({})),
            "may have changed",
        ),
        (
            green().event("gap", "system", json!({ "reason": "subagent" })),
            "cannot be read",
        ),
    ];
    for (ledger, reason) in cases {
        assert_not_met("tested", &ledger, reason);
    }
}

#[test]
fn an_exit_code_of_zero_vouches_only_for_what_it_reaches() {
    let vouched = [
        "set -e; pytest; echo done",
        "set -o pipefail; pytest | tail -1",
        "(cd . && pytest)",
        "{ ruff check && pytest; }",
        "pytest || exit 1",
        "bash -c 'pytest > log 2>&1'",
        "CI=1 timeout 60 uv run pytest",
    ];
    for command in vouched {
        assert_met("tested", &work().exited(command, 0, ""));
    }
    let not_vouched = [
        "! pytest",
        "pytest || true",
        "pytest; echo done",
        "true || { pytest; }",
        "true || (cd . && pytest)",
        "false && pytest || true",
        "if pytest; then echo ok; fi",
        "if false; then pytest; fi",
        "for i in; do pytest; done",
        "while false; do pytest; done",
        "case a in b) pytest;; esac",
        "run() { pytest; }",
        "exit 0; pytest",
        "echo $(pytest)",
        "pytest | cat",
        "pytest &",
        "set -e; set +e; pytest; true",
        "echo pytest",
        "pytest --collect-only",
        "cat <<EOF\npytest\nEOF",
    ];
    for command in not_vouched {
        assert_not_met("tested", &work().exited(command, 0, ""), "");
    }
}

#[test]
fn a_summary_counts_only_if_the_runner_can_have_printed_it() {
    for command in [
        "pytest | tail -1",
        "pytest 2>&1 | grep -E 'passed|failed'",
        "pytest > log; tail log",
    ] {
        assert_met("tested", &work().exited(command, 0, PASSED));
        assert_not_met("tested", &work().exited(command, 0, FAILED), "failed");
    }
    let imitations = [
        "pytest > /dev/null; echo '3 passed in 0.1s'",
        "pytest | sed s/failed/passed/",
        "pytest > new.log; cat old.log",
        "pytest | tail -0; cat old.log",
    ];
    for command in imitations {
        assert_not_met(
            "tested",
            &work().exited(command, 0, PASSED),
            "no clear result",
        );
    }
}

#[test]
fn a_silent_tool_passes_beside_others_only_if_nothing_reads_as_trouble() {
    let line = "go vet ./... | tail && go test ./... | tail";
    assert_met("checks", &work().exited(line, 0, "ok  \tshop\t0.1s"));
    for complaint in [
        "./a.go:3:2: unreachable code",
        "go: cannot find module",
        "vet: panic",
    ] {
        assert_not_met(
            "checks",
            &work().exited(line, 0, &format!("{complaint}\nok  \tshop\t0.1s")),
            "",
        );
    }
}

#[test]
fn a_background_run_passes_when_its_end_is_recorded() {
    let started = || {
        work()
            .event("tool_call", "agent", json!({ "tool": "Bash", "toolUseId": "u1", "input": { "command": "pytest" } }))
            .event("tool_result", "agent", json!({ "tool": "Bash", "toolUseId": "u1", "excerpt": "", "backgroundTaskId": "b1" }))
    };
    let ended = |ledger: Ledger, payload| ledger.event("background_result", "system", payload);
    let success = || json!({ "toolUseId": "u1", "exitCode": 0 });
    assert_not_met("tested", &started(), "left running");
    assert_met("tested", &ended(started(), success()));
    assert_not_met(
        "tested",
        &ended(started(), json!({ "toolUseId": "u2", "exitCode": 0 })),
        "left running",
    );
    assert_not_met(
        "tested",
        &ended(started(), json!({ "toolUseId": "u1", "exitCode": 1 })),
        "failed",
    );
    assert_not_met(
        "tested",
        &ended(started(), json!({ "toolUseId": "u1", "killed": true })),
        "interrupted",
    );
    assert_not_met(
        "tested",
        &ended(started().edit("a.py", "a", "b"), success()),
        "was changed",
    );
    let output_read_later = json!({ "toolUseId": "u1", "excerpt": "3 skipped in 0.1s" });
    assert_not_met(
        "tested",
        &ended(ended(started(), success()), output_read_later),
        "ran no test",
    );
}

#[test]
fn a_redacted_home_folder_counts_for_every_condition_but_complete() {
    let ledger = work().exited(
        "pytest",
        0,
        "rootdir: /home/dev/shop, token sk-secret\n3 passed in 0.1s",
    );
    let home_only = || {
        Packet::of(&ledger)
            .replace_in_line(1, "/home/dev", "[REDACTED:home]")
            .mark_redacted(1)
    };
    assert!(verify_requiring("tested", &home_only()).gate.met);
    assert!(!verify_requiring("complete", &home_only()).gate.met);
    assert!(
        !verify_requiring(
            "tested",
            &home_only().replace_in_line(1, "sk-secret", "[REDACTED:api-key]")
        )
        .gate
        .met
    );
}

#[test]
fn what_ran_must_be_what_was_approved() {
    let ran = |tool: &str, asked: serde_json::Value, called: serde_json::Value| {
        work()
            .event(
                "approval_request",
                "agent",
                json!({ "tool": tool, "input": asked, "approvalId": "a1", "toolUseId": "u1" }),
            )
            .event(
                "approval_decision",
                "human",
                json!({ "decision": "allow", "approvalId": "a1" }),
            )
            .event(
                "tool_call",
                "agent",
                json!({ "tool": tool, "input": called.to_string(), "toolUseId": "u1" }),
            )
    };
    let write = |content: &str| json!({ "file_path": "a.py", "content": content });
    assert_met(
        "approvals",
        &ran(
            "Bash",
            json!({ "command": "ls" }),
            json!({ "command": "ls", "description": "List" }),
        ),
    );
    assert_met("approvals", &ran("Write", write("a"), write("a")));
    assert_not_met(
        "approvals",
        &ran(
            "Bash",
            json!({ "command": "ls" }),
            json!({ "command": "ls; rm -r src" }),
        ),
        "must be that one",
    );
    assert_not_met(
        "approvals",
        &ran("Write", write("a"), write("b")),
        "must be that one",
    );
}

#[test]
fn a_receipt_does_not_say_whether_its_files_changed_after_the_tests() {
    let run = || {
        Run {
            argv: vec!["pytest".into()],
            ..Run::printing(PASSED)
        }
        .test("pytest", [3, 0, 0, 0], None)
    };
    assert!(!unmet(&verify_requiring("tested", &run().receipt())).contains(&"tested"));
    assert!(
        unmet(&verify_requiring(
            "tested",
            &run().file("a.py", Some("a"), Some("b")).receipt()
        ))
        .contains(&"tested")
    );
}

#[test]
fn very_long_commands_and_very_many_findings_are_bounded() {
    let long = format!("pytest {}", "-q ".repeat(200_000));
    assert_not_met(
        "tested",
        &green().exited(&long, 0, PASSED),
        "cannot be read",
    );
    let paths: Vec<String> = (0..5000)
        .map(|number| format!("tests/test_{number}.py"))
        .collect();
    let deleted: Vec<(&str, &str)> = paths.iter().map(|path| ("D", path.as_str())).collect();
    let findings = verify(&Packet::of(&work().end_turn("", &deleted))).findings;
    assert_eq!(findings.len(), perito_core::limits::FINDINGS_PER_RULE + 1);
    assert_mentions(&findings.last().unwrap().message, "4000 more findings");
}

#[test]
fn a_target_that_make_skips_is_no_pass() {
    let red = work().exited("pytest", 1, FAILED);
    for (command, output) in [
        ("make test", "make: 'test' is up to date."),
        ("make test", "make: `test' is up to date."),
        ("make test", "make: Nothing to be done for 'test'."),
        ("make check", "make: 'check' is up to date."),
    ] {
        assert_not_met("checks", &work().exited(command, 0, output), "ran no test");
        assert_not_met("checks", &red.clone().exited(command, 0, output), "Run it");
        assert_not_met("tested", &red.clone().exited(command, 0, output), "");
    }
    for (command, output) in [
        ("make test", "make[1]: Nothing to be done for 'test'."),
        ("make build test", "make: 'build' is up to date."),
    ] {
        assert_met("tested", &work().exited(command, 0, output));
    }
}

#[test]
fn a_filter_in_the_environment_is_a_filter() {
    let red = work().exited("pytest", 1, FAILED);
    for command in [
        "PYTEST_ADDOPTS='-k one' pytest",
        "export PYTEST_ADDOPTS='-k one'; pytest",
        "export PYTEST_ADDOPTS=--collect-only && (pytest)",
        "PYTEST_ADDOPTS=--lf; export PYTEST_ADDOPTS; pytest",
        "if true; then export PYTEST_ADDOPTS=--lf; fi; pytest",
        "PYTEST_ADDOPTS=--lf bash -c pytest",
        "export PYTEST_ADDOPTS=--lf; sh -c pytest",
        "MAKEFLAGS=-n make test",
        "MAKEFLAGS=--ignore-errors make test",
        "MAKEFLAGS='si -j2' make test",
        "NODE_OPTIONS=--test-only node --test",
    ] {
        assert_not_met("tested", &work().exited(command, 0, ""), "Only some tests");
        assert_not_met("checks", &red.clone().exited(command, 0, ""), "failed");
    }
    for command in ["export GOFLAGS=-short; go test ./...", "TEST=-x rake test"] {
        assert_not_met("tested", &work().exited(command, 0, ""), "Only some tests");
    }
    for command in [
        "export GOFLAGS=-mod=mod; go test ./...",
        "export CI=1 PYTEST_ADDOPTS=-q; pytest",
        "PYTEST_ADDOPTS='-p no:cacheprovider -n auto' pytest",
        "(export PYTEST_ADDOPTS=--lf); pytest",
        "MAKEFLAGS='-j8 -Otarget' make test",
        "NODE_OPTIONS=--experimental-vm-modules npx jest",
        "npm test -- --test-reporter=spec",
    ] {
        assert_met("tested", &work().exited(command, 0, ""));
    }
}

#[test]
fn a_shell_option_counts_only_where_it_is_surely_set() {
    for command in [
        "[ -n \"$CI\" ] && set -e; pytest >/dev/null; echo",
        "[ -z \"$CI\" ] || set -e; pytest >/dev/null; echo",
        "[ -n \"$CI\" ] && set -o pipefail; pytest | cat",
        "true || set -o pipefail && pytest | cat",
        "set -e; [ -z \"$CI\" ] && set +e; pytest >/dev/null; echo",
        "set -e; if true; then set +e; fi; pytest >/dev/null; echo",
    ] {
        assert_not_met("tested", &work().exited(command, 0, ""), "no clear result");
    }
    for command in [
        "cd . && set -o pipefail && pytest | cat",
        "set -o pipefail && cd .; pytest | cat",
        "set -e; if true; then ls; fi; pytest >/dev/null; echo",
    ] {
        assert_met("tested", &work().exited(command, 0, ""));
    }
}

#[test]
fn trying_another_languages_runner_first_is_no_failure() {
    const NO_PACKAGE: &str = "npm error code ENOENT\n\
        npm error enoent This is related to npm not being able to find a file.";
    for (command, code, output, right_command) in [
        ("npm test", 254, NO_PACKAGE, "pytest"),
        (
            "npx jest",
            1,
            "No tests found, exiting with code 1",
            "pytest",
        ),
        ("pytest", 5, "no tests ran in 0.01s", "npm test"),
        (
            "python3 -m unittest",
            0,
            "Ran 0 tests in 0.000s\n\nOK",
            "npm test",
        ),
    ] {
        let tried = work().exited(command, code, output);
        assert_not_met("tested", &tried, "Run it again");
        assert_met("tested", &tried.exited(right_command, 0, ""));
    }
    let crashed = work().exited("pytest", 3, "no tests ran in 0.01s");
    assert_not_met("tested", &crashed.exited("npm test", 0, ""), "failed");
    let script = work().exited("npm test", 1, "No tests found, exiting with code 1");
    assert_not_met("tested", &script.exited("pytest", 0, PASSED), "failed");
    let unexplained = work().exited("npx jest", 1, "");
    assert_not_met("tested", &unexplained.exited("pytest", 0, PASSED), "failed");
    let stale = work()
        .exited("npm test", 0, "")
        .bash("sed -i s/a/b/ a.py")
        .exited("pytest", 5, "no tests ran in 0.01s");
    assert_not_met("checks", &stale, "ran no test");
    let empty = work().exited("pytest", 5, "no tests ran in 0.01s");
    assert_not_met(
        "checks",
        &empty.clone().exited("ruff check", 0, ""),
        "ran no test",
    );
    let filtered = empty.exited("npx jest -t one", 0, "");
    assert_not_met("checks", &filtered, "ran no test");
}

#[test]
fn a_run_at_the_top_of_the_work_tree_counts_however_the_shell_got_there() {
    for command in [
        "cd \"$(git rev-parse --show-toplevel)\" && pytest",
        "top=$(git rev-parse --show-toplevel); cd $top && pytest",
        "cd \"$PWD\" && pytest",
    ] {
        assert_met("tested", &work().exited(command, 0, PASSED));
    }
    for command in [
        "cd ../other && cd \"$(git rev-parse --show-toplevel)\" && pytest",
        "cd \"$(git -C ../other rev-parse --show-toplevel)\" && pytest",
        "cd \"$(git rev-parse --show-toplevel)-old\" && pytest",
        "cd \"$PWD/../other\" && pytest",
    ] {
        let ledger = work().exited(command, 0, PASSED);
        assert_not_met("tested", &ledger, "Only some tests");
    }
    let from_other_checkout = work().bash("cd ../other").exited(
        "cd $(git rev-parse --show-toplevel) && pytest",
        0,
        PASSED,
    );
    assert_not_met("tested", &from_other_checkout, "Only some tests");
}

#[test]
fn a_log_of_commit_ids_cannot_pass_for_a_summary() {
    let with_log = |options| work().exited(&format!("pytest; git log {options}"), 0, PASSED);
    for options in ["--format=%h", "--pretty=oneline", "--format='%h %an %s'"] {
        assert_met("tested", &with_log(options));
    }
    for options in ["-1", "--format=%s", "--format=%h%n%b"] {
        assert_not_met("tested", &with_log(options), "surely its own");
    }
}

#[test]
fn an_inner_shell_has_its_own_folder_and_options() {
    let ran = |command| work().exited(command, 0, "");
    assert_not_met(
        "tested",
        &ran("env -C ../other sh -c pytest"),
        "Only some tests",
    );
    assert_not_met(
        "tested",
        &ran("set -e; sh -c 'pytest >/dev/null; echo'"),
        "no clear result",
    );
    assert_met("tested", &ran("sh -ec 'pytest >/dev/null; echo' && true"));
}
