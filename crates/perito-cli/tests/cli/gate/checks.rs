//! The policy's `[checks]`: their paths, which runs meet them, and `perito run` with no command.

use super::flow::COMMIT;
use crate::recording::workplace::{TESTS, Workplace};

/// Three packages with a check each. A package's tests fail if it has the file `broken`.
fn monorepo() -> Workplace {
    let place = Workplace::new();
    let mut policy: String = "[checks]\n".to_owned();
    for name in ["a", "b", "c"] {
        let test = "import os, unittest\nclass T(unittest.TestCase):\n    def test(self):\n        assert not os.path.exists('broken')\n";
        place.write(&format!("{name}/test_it.py"), test);
        policy +=
            &format!("test-{name} = {{ run = 'cd {name} && {TESTS}', paths = ['{name}'] }}\n");
    }
    place.write(".perito/policy.toml", &policy);
    place.does(COMMIT).does("git branch -f main");
    place
}

#[test]
fn the_checks_that_passed_must_cover_all_of_the_change() {
    let place = monorepo();
    place.does("touch a/x.py b/x.py c/README.md").does(COMMIT);
    place
        .does(&format!("cd a; perito run -- {TESTS} -v"))
        .ship();
    place.fails("checks", "test-b");
    assert_eq!(
        place.fails("tested", "do not cover b/x.py")["tests"]["state"],
        "partial"
    );
    assert_eq!(
        place.follows_the_remedy("").passes()["tests"]["state"],
        "passed"
    );

    place.mended();
    place
        .does(COMMIT)
        .sh("perito run")
        .exits(0)
        .says("no check has tests for refund.py");
    place.ship().fails("tested", "do not cover refund.py");
    place.follows_the_remedy(TESTS).passes();
}

#[test]
fn run_runs_only_what_is_due_and_ends_as_the_first_failure_did() {
    let place = monorepo();
    let names_run = |code: i32| -> Vec<String> {
        let ran = place.sh("cd c; perito run").exits(code);
        let lines = ran
            .stderr
            .lines()
            .filter_map(|line| line.strip_prefix("perito: running "));
        lines
            .map(|line| line.split(':').next().unwrap().to_owned())
            .collect()
    };
    assert!(names_run(0).is_empty());
    place.does("touch a/broken b/x.py").does(COMMIT);
    assert_eq!(names_run(1), ["test-a", "test-b"]);
    assert_eq!(names_run(1), ["test-a"]);
    place.does("git mv a/broken a/mended").does(COMMIT);
    assert_eq!(names_run(0), ["test-a", "test-b"]);
    assert!(names_run(0).is_empty());
    place.does("perito seal --commit --yes").passes();
}

#[test]
fn run_with_no_checks_shows_the_lines_to_add() {
    let place = Workplace::new();
    place.sh("perito run").exits(2).says("[checks]\ntest = ");
    place.write(".perito/policy.toml", "[checks]\ntest = 'python3 -V'");
    place.sh("perito run").exits(0).says("running test");
}

#[test]
fn the_remedy_meets_a_check_of_any_form_that_only_the_base_has() {
    for line in [
        "FEE=half sh suite",
        "sh suite one; sh suite two",
        "sh suite one\nsh suite two",
        "source suite && sh suite tests/*.py",
        "cd tests && sh ../suite",
    ] {
        let place = Workplace::new();
        place.does("echo true > suite").does(COMMIT);
        place.write("../policy.toml", &format!("[checks]\ntest = {line:?}"));
        place
            .on_main("cp ../policy.toml .perito/")
            .fails("evidence", "suite");
        place.follows_the_remedy("").passes();
    }
}

#[test]
fn a_sparse_checkout_needs_only_the_tests_of_its_own_checks() {
    let place = monorepo();
    place
        .does("git sparse-checkout set a .perito; touch a/x.py")
        .does(COMMIT);
    place
        .does("perito run; perito seal --commit --yes")
        .passes();
}

#[test]
fn a_check_is_met_by_a_run_that_checks_at_least_as_much() {
    for (check, command, is_met) in [
        ("pytest", "python3 -m pytest -q -x", true),
        ("pytest -q", "env NO_COLOR=yes pytest", true),
        ("pytest", "pytest tests", true),
        ("pytest tests/test_refund.py", "pytest", true),
        ("pytest -k whole", "pytest", true),
        ("pytest", "pytest -k whole", false),
        ("pytest", "pytest tests/test_refund.py", false),
        ("pytest", "env SKIP_SLOW=yes pytest", false),
        ("pytest -W error", "pytest", false),
        (
            "pytest --cov --cov-fail-under=90",
            "pytest --cov --cov-fail-under=10",
            false,
        ),
        ("ruff check tests", "ruff check .", true),
        ("ruff check .", "ruff check tests", false),
        ("ruff check .", "ruff check --select E1 .", false),
        ("ruff check .", "ruff check --exit-zero .", false),
        (
            "cargo clippy",
            "cargo clippy --all-targets -- -D warnings",
            true,
        ),
        ("cargo clippy -- -D warnings", "cargo clippy", false),
        ("cargo test --workspace", "cargo test", false),
        ("go test -race ./...", "go test ./...", false),
        ("go test ./...", "go test -race -v ./...", true),
        ("npm test", "npm run test", true),
        ("npm test -w a", "npm test -w b", false),
    ] {
        let place = Workplace::with_policy(&format!("require = []\n[checks]\nneeded = '{check}'"));
        // Each stand-in only exits with 0.
        place.does("mkdir ../bin; for name in pytest python3 ruff cargo go npm; do ln -s /bin/true ../bin/$name; done");
        place.does(&format!(
            "touch fees.py; PATH=~/bin:$PATH perito run -- {command}"
        ));
        for share in ["all", "facts"] {
            let ran = place
                .does(&format!("perito seal --yes --share {share}; {COMMIT}"))
                .sh("perito gate");
            assert_eq!(ran.code == 0, is_met, "{check} by {command} {ran}");
        }
    }
}

#[test]
fn a_wider_run_that_fails_elsewhere_does_not_fail_a_check() {
    let place = Workplace::with_policy("require = []\n[checks]\nlint = 'ruff check tests'");
    place.write("../bin/ruff", "#!/bin/sh\ntest \"$2\" = tests\n");
    place.does("chmod +x ../bin/ruff; touch fees.py; export PATH=~/bin:$PATH; ! perito run -- ruff check .; perito run");
    place.ship().passes();
}

#[test]
fn the_remedy_seals_what_the_policy_requires() {
    let place = Workplace::with_policy("require = ['tested', 'complete']");
    place.mended();
    place.does(COMMIT).follows_the_remedy(TESTS).passes();
}
