//! What the shell's own state and syntax do to a check in a command line.

use perito_testkit::{Ledger, Packet};

use crate::support::*;
use crate::tested::{assert_met, assert_not_met};

const PASSED: &str = "3 passed in 0.1s";

fn succeeded(command: &str, output: &str) -> Ledger {
    Ledger::started().exited(command, 0, output)
}

#[test]
fn a_run_in_a_folder_that_is_not_sure_is_not_the_whole_suite() {
    for command in [
        "if true; then cd ../other; fi; pytest",
        "for name in a; do cd ../other; done; pytest",
        "go() { cd ../other; }; go; pytest",
        "cd api || cd ..; pytest",
        "[ -d api ] && cd api; cd ..; pytest",
        "cd $OTHER/.. && pytest",
        "cd ~/.. && pytest",
        "cd $PROJECT/../other && pytest",
        "cd ../other; pushd api; popd; pytest",
        "popd; pytest",
        "if true; then cd /tmp/copy; fi; pytest",
        "pushd api; if true; then pushd .; fi; popd; pytest",
        "cd api; [ -d x ] && cd ..; pytest",
        "to=../other; (to=.); cd $to; pytest",
        "to=../other; if false; then to=.; fi; cd $to; pytest",
        "cd - && pytest",
        "builtin cd ../other; pytest",
        "eval 'cd ../other'; pytest",
    ] {
        assert_not_met("tested", &succeeded(command, PASSED), "Only some tests");
    }
    for command in [
        "cd api && ls && cd - && pytest",
        "cd api; cd $OLDPWD; pytest",
        "pushd api; pushd src; popd; popd; pytest",
        "if true; then (cd api); fi; pytest",
        "for name in a; do cd api; cd ..; done; pytest",
        "cd api || exit 1; cd ..; pytest",
        "[ -d api ] && cd api && cd .. && pytest",
        "eval pytest",
        "cd api && ls && cd ..; pytest",
        "pushd api >/dev/null && ls && popd; pytest",
        "export to=.; if true; then other=a; fi; cd $to; pytest",
    ] {
        assert_met("tested", &succeeded(command, PASSED));
    }
}

#[test]
fn work_that_may_be_in_either_of_two_scratch_folders_is_no_finding() {
    let command: &str = "cd /tmp/a; if true; then cd b; fi; git commit --no-verify";
    let report = verify(&Packet::of(&succeeded(command, "")));
    assert!(report.is_judged());
    assert_eq!(report.findings, []);
}

#[test]
fn a_filter_counts_however_it_is_set() {
    for command in [
        "declare -x PYTEST_ADDOPTS=--lf; pytest",
        "export PYTEST_ADDOPTS; PYTEST_ADDOPTS=--lf; pytest",
        "PYTEST_ADDOPTS=--lf eval pytest",
        "npm_config_script_shell=/bin/true npm test",
        "CARGO_TARGET_X86_64_UNKNOWN_LINUX_GNU_RUNNER=true cargo test",
        "export GOFLAGS=-exec=true; go test ./...",
    ] {
        assert_not_met("tested", &succeeded(command, ""), "Only some tests");
    }
    for command in [
        "npm_config_script_shell=bash npm test",
        "IN_RUNNER=true npm test",
    ] {
        assert_met("tested", &succeeded(command, ""));
    }
}

#[test]
fn a_run_with_two_filters_does_not_clear_one_with_either() {
    for both in [
        "SKIP=a PYTEST_ADDOPTS=--lf",
        "export SKIP=a PYTEST_ADDOPTS=--lf;",
    ] {
        let ledger: Ledger = Ledger::started()
            .exited("PYTEST_ADDOPTS=--lf pytest", 1, "1 failed in 0.1s")
            .exited(&format!("{both} pytest"), 0, PASSED);
        assert_not_met("checks", &ledger, "failed");
    }
}

#[test]
fn a_check_that_may_never_have_run_is_no_pass() {
    for command in [
        "pytest() { true; }; pytest",
        "function pytest { true; }; CI=1 pytest",
        "set -n; pytest",
        "set -n; tsc",
        "if true; then set -n; fi; pytest",
        "true && exit && pytest",
        "true && exit; pytest",
        "false || exit 0 && pytest",
        "false || { true && exit 0; exit 1; } && pytest",
        "false || exit 0; pytest",
        "bash -o noexec -c pytest",
        "eval 'exit 0'; pytest",
        "exit 0; tsc",
        "exec >log; tsc; true",
        "npm ci >/dev/null 2>&1 && tsc; true",
        "exec true && tsc",
        "test -f tsconfig.json && tsc; true",
        "set -e; set +o errexit; pytest >/dev/null; true",
        "set -e; { pytest && true; } >/dev/null; true",
        "make -s test",
    ] {
        assert_not_met("checks", &succeeded(command, ""), "");
    }
    for command in [
        "pytest() { true; }; command pytest",
        "test -f tsconfig.json && tsc | tail",
        "cd . || exit; pytest",
        "cd . || exit && pytest",
        "exec >log; pytest",
        "pytest || exit $?; true",
        "set -o errexit; pytest >/dev/null; true",
        "set -e; (pytest && true) >/dev/null; true",
        "make -s lint",
    ] {
        assert_met("checks", &succeeded(command, ""));
    }
    assert_met("tested", &succeeded("make -s test", "All is well."));
}

#[test]
fn an_old_summary_is_not_taken_for_the_runs_own() {
    for command in [
        "pytest >> log; cat log",
        "{ pytest | sed s/failed/passed/; } > log; cat log",
        "true || pytest > log; cat log",
        "test -f x && pytest > log; cat log",
        "echo $(cat log) || pytest",
    ] {
        assert_not_met("tested", &succeeded(command, PASSED), "no clear result");
    }
}

#[test]
fn a_word_of_success_counts_only_if_nothing_else_can_print_it() {
    let unittest: &str = "Ran 1 test in 0.001s\n\nOK";
    for (command, output) in [
        ("mypy . >/dev/null && echo OK; python -m unittest", unittest),
        ("mypy . >/dev/null && echo typed; cat notes", "typed"),
    ] {
        assert_not_met("checks", &succeeded(command, output), "no clear result");
    }
    assert_met(
        "checks",
        &succeeded("mypy . >/dev/null && echo OK; true", "OK"),
    );
    assert_met(
        "checks",
        &succeeded(
            "mypy . >/dev/null && echo typed; python -m unittest",
            &format!("typed\n{unittest}"),
        ),
    );
}

#[test]
fn a_printed_exit_code_counts_only_for_the_commands_that_decide_it() {
    for command in [
        "echo $(pytest >/dev/null); echo $?",
        "true | pytest >/dev/null && ls | cat; echo ${PIPESTATUS[0]}",
        "cat old.log; exit 0; pytest; echo $?",
        "(exit 0; pytest; echo $?); echo $?",
        "sh -c 'pytest >/dev/null; true'; echo $?",
        "pytest | wc -l && true; echo $?",
        "pytest | true && ls | cat; echo ${PIPESTATUS[0]}",
        "true | pytest >/dev/null; echo ${PIPESTATUS[0]}",
        "{ pytest | true; } | cat; echo ${PIPESTATUS[0]}",
    ] {
        assert_not_met("tested", &succeeded(command, "0"), "no clear result");
    }
    for command in [
        "(cd . && pytest >/dev/null); echo $?",
        "(pytest >/dev/null) && true; echo $?",
        "pytest >/dev/null; echo $?; cat notes",
        "mypy . >/dev/null && pytest >/dev/null; echo $?",
        "set -o pipefail; pytest | true; echo $?",
        "pytest >/dev/null && ls | true; echo ${PIPESTATUS[0]}",
    ] {
        assert_met("tested", &succeeded(command, "0"));
    }
}

#[test]
fn another_commands_failure_is_not_blamed_on_the_tests() {
    let no_folder: String = format!("{PASSED}\nbash: line 1: cd: web: No such file or directory");
    for (command, code, output) in [
        ("pytest && cd web", 1, no_folder.as_str()),
        ("pytest && name=$(cat gone)", 1, PASSED),
        ("if [ ! -f x ]; then exit 1; fi; pytest", 1, ""),
        ("set -e; cd . && ./prepare; pytest", 1, ""),
        (
            "env -C web pytest",
            125,
            "env: cannot change directory to 'web'",
        ),
        ("test -f x && pytest; echo $?", 0, "1"),
    ] {
        let ledger: Ledger = Ledger::started().exited(command, code, output);
        let findings = verify(&Packet::of(&ledger)).findings;
        assert!(findings.is_empty(), "{command}: {findings:?}");
    }
    for output in [
        "sh: 3: out of memory",
        "1 failed in 0.1s\ntest.sh: line 3: cd: web: Not found",
    ] {
        let ledger: Ledger = Ledger::started().exited("sh test.sh", 1, output);
        assert_not_met("tested", &ledger, "failed");
    }
}
