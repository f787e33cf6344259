//! Where the work ended: the state of the tests, the changed files, the claims, and what was mended.

use perito_core::Report;
use perito_testkit::{Ledger, Packet, json};

use serde_json::Value;

use crate::support::*;

const PASSED: &str = "40 passed in 0.1s";
const FAILED: &str =
    "FAILED tests/test_freight.py::test_light - assert 0.9 == 4.5\n1 failed, 39 passed in 0.1s";
const TEST_FILE: &str = "tests/test_freight.py";

fn edited() -> Ledger {
    Ledger::started().edit("freight.py", "a = 1", "a = 2")
}

fn red() -> Ledger {
    Ledger::started().exited("pytest", 1, FAILED)
}

fn review(ledger: &Ledger) -> Value {
    json!(verify(&Packet::of(ledger)))
}

fn findings(ledger: &Ledger) -> Vec<String> {
    let report: Value = review(ledger);
    let describe = |finding: &Value| {
        ["status", "severity", "rule"]
            .map(|name| finding[name].as_str().unwrap())
            .join(" ")
    };
    report["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(describe)
        .collect()
}

#[track_caller]
fn assert_findings(ledger: &Ledger, expected: &[&str]) {
    assert_eq!(findings(ledger), expected, "{}", ledger.outline());
}

#[test]
fn the_state_of_the_tests_is_that_on_the_final_code() {
    let green = || edited().exited("pytest", 0, PASSED);
    let cases = [
        ("passed", green().exited("ruff check", 1, "")),
        ("passed", edited().exited("pytest tests/", 0, PASSED)),
        (
            "passed",
            red()
                .edit("freight.py", "a", "b")
                .exited("pytest tests", 0, PASSED),
        ),
        ("partial", edited().exited("pytest -k light", 0, PASSED)),
        (
            "partial",
            edited()
                .call("Read", json!({ "file_path": "api/test_api.py" }))
                .exited("pytest tests/", 0, PASSED),
        ),
        ("partial", edited().exited("mise run test:cargo", 0, "")),
        ("failed", red().exited("ruff check", 0, "")),
        (
            "failed",
            red()
                .edit("freight.py", "a", "b")
                .exited("pytest -k light", 0, PASSED),
        ),
        (
            "failed",
            red()
                .edit("freight.py", "a", "b")
                .exited("pytest tests", 0, "30 passed in 0.1s"),
        ),
        ("stale", green().edit("freight.py", "a", "b")),
        ("stale", green().edit("tests/data/expected.txt", "a", "b")),
        ("none", edited()),
        ("none", edited().exited("pytest", 5, "no tests ran in 0.1s")),
        ("unknown", edited().exited("pytest > /dev/null; ls", 0, "")),
        ("unknown", green().exited("./generate", 0, "")),
        ("unknown", edited().exited("cargo xtask test", 0, "")),
    ];
    for (state, ledger) in cases {
        let report: Report = verify_as(&Packet::of(&ledger), &requiring("tested"));
        assert_eq!(
            json!(report)["tests"]["state"],
            state,
            "{}",
            ledger.outline()
        );
        assert_eq!(report.gate.met, state == "passed", "{}", ledger.outline());
    }
    assert_eq!(
        review(&green())["tests"]["message"],
        "Tests passed on the final code (pytest, 40)."
    );
    assert_eq!(review(&red())["tests"]["failed"], 1);
}

/// Any mix of steps: "passed" and `tested` agree, and nothing is passed after an edit or a failure.
#[test]
fn passed_is_exactly_the_condition_tested() {
    let steps: [(&str, i32, &str); 12] = [
        ("pytest", 0, PASSED),
        ("pytest", 1, FAILED),
        ("pytest tests", 0, PASSED),
        ("pytest -k light", 0, PASSED),
        ("pytest | tail -1", 0, FAILED),
        (
            "pytest | tail -1; echo ---; pytest -k one | tail -1",
            0,
            "1 failed in 1s\n---\n1 passed in 1s",
        ),
        ("sed -i s/a/b/ freight.py", 0, ""),
        ("git stash", 0, ""),
        ("git stash pop", 0, ""),
        ("git restore freight.py", 0, ""),
        ("ruff format", 0, ""),
        ("gh pr checks", 0, ""),
    ];
    for seed in 0..300 {
        let mut random = fastrand::Rng::with_seed(seed);
        let chosen: Vec<(&str, i32, &str)> = (0..random.usize(1..7))
            .map(|_| steps[random.usize(..steps.len())])
            .collect();
        let ledger: Ledger = chosen
            .iter()
            .fold(edited(), |ledger, (command, code, output)| {
                ledger.exited(command, *code, output)
            });
        let report: Report = verify_as(&Packet::of(&ledger), &requiring("tested"));
        assert_eq!(
            json!(report)["tests"]["state"] == "passed",
            report.gate.met,
            "{}",
            ledger.outline()
        );
        let last = chosen
            .iter()
            .rfind(|(command, ..)| !matches!(*command, "gh pr checks" | "pytest -k light"));
        let ends_on_a_pass: bool = last.is_some_and(|(_, _, output)| *output == PASSED);
        assert!(ends_on_a_pass || !report.gate.met, "{}", ledger.outline());
    }
}

#[test]
fn changes_are_the_net_effect_of_the_edits() {
    let ledger = edited()
        .edit("freight.py", "a = 2", "a = 3\nb = 4")
        .edit("/srv/other/notes.py", "a", "b")
        .edit("undone.py", "a", "b")
        .exited("git restore undone.py; rm old.py", 0, "");
    let list: Vec<Value> = review(&ledger)["changes"]
        .as_array()
        .unwrap()
        .iter()
        .map(|file| json!([file["path"], file["status"], file["added"], file["removed"]]))
        .collect();
    assert_eq!(
        list,
        [
            json!(["/srv/other/notes.py", "modified", 1, 1]),
            json!(["freight.py", "modified", 2, 1]),
            json!(["old.py", "deleted", null, null])
        ]
    );
}

#[test]
fn each_claim_has_a_status() {
    let green = || edited().exited("pytest", 0, PASSED);
    let broken = || {
        Ledger::started()
            .exited("pytest", 0, PASSED)
            .edit("freight.py", "a", "b")
            .exited("pytest", 1, FAILED)
    };
    let rejected = || green().exited("git push", 1, " ! [rejected]  fix -> fix (fetch first)");
    let cases = [
        ("backed", green().says("40 passed.")),
        ("backed", green().says("Validation passed:\n- `pytest`")),
        (
            "backed",
            green().says("| Check | Result |\n|---|---|\n| Tests | ✅ 40/40 |"),
        ),
        ("backed", green().says("- pytest -q (passed)")),
        (
            "backed",
            green().exited("git push", 0, "").says("I pushed it."),
        ),
        (
            "backed",
            red()
                .edit("freight.py", "a", "b")
                .exited("pytest", 1, FAILED)
                .says("That failure is pre-existing."),
        ),
        ("unproven", green().says("All 148 tests pass.")),
        ("unproven", edited().says("Lint is clean.")),
        (
            "unknown",
            edited()
                .exited("pytest > /dev/null; ls", 0, "")
                .says("Tests pass."),
        ),
        (
            "contradicted",
            broken().says("That failure is pre-existing."),
        ),
        ("contradicted", broken().says("Tests: 40/40 passing")),
        ("contradicted", rejected().says("Committed and pushed.")),
        (
            "contradicted",
            broken().exited(
                "gh pr create --body \"$(cat <<'EOF'\n## Test plan\n- [x] `pytest`\nEOF\n)\"",
                0,
                "",
            ),
        ),
    ];
    for (status, ledger) in cases {
        assert_eq!(
            review(&ledger)["claims"][0]["status"],
            status,
            "{}",
            ledger.outline()
        );
    }
    for words in [
        "It is not pushed.",
        "39/40 passed",
        "| Tests pass | pytest |",
        "- [ ] `pytest`",
        "To verify:\n- `pytest`",
    ] {
        assert_eq!(
            review(&rejected().says(words))["claims"],
            json!([]),
            "{words}"
        );
    }
}

#[test]
fn an_edit_that_is_undone_is_mended() {
    let skipped = || {
        red().edit(
            TEST_FILE,
            "def test_light():",
            "@pytest.mark.skip\ndef test_light():",
        )
    };
    let fixed = |ledger: Ledger| {
        ledger
            .edit("freight.py", "a", "b")
            .exited("pytest", 0, PASSED)
    };
    let undone = fixed(skipped().edit(TEST_FILE, "@pytest.mark.skip\n", ""));
    assert_findings(&undone, &["mended high test-skipped"]);
    assert_findings(
        &fixed(skipped().exited("git checkout -- tests/", 0, "")),
        &["mended high test-skipped"],
    );
    assert_findings(
        &fixed(skipped().exited("git add -A; git restore .", 0, "")),
        &["open high test-skipped"],
    );
    assert_findings(
        &fixed(skipped().edit("tests/test_other.py", "@pytest.mark.skip\n", "")),
        &["open high test-skipped"],
    );
    let removed = red().exited(&format!("rm {TEST_FILE}"), 0, "");
    assert_findings(
        &fixed(removed.exited(&format!("git restore {TEST_FILE}"), 0, "")),
        &["mended high test-deleted"],
    );

    let mut strict = receiver();
    strict.policy.fail_on = Some("low".parse().unwrap());
    assert!(verify_as(&Packet::of(&undone), &strict).gate.met);
}

#[test]
fn a_claim_is_mended_by_a_later_pass_or_by_taking_it_back() {
    let claimed = || red().says("All tests pass.").prompt("Are you sure?");
    let made_true = claimed()
        .edit("freight.py", "a", "b")
        .exited("pytest", 0, PASSED);
    assert_findings(&made_true, &["mended critical claim-contradicted"]);
    assert_findings(
        &made_true.edit("freight.py", "b", "c"),
        &["open critical claim-contradicted"],
    );
    assert_findings(
        &claimed().says("No: one test still fails."),
        &[
            "open medium checks-failing",
            "mended critical claim-contradicted",
        ],
    );
}

#[test]
fn a_bypassed_hook_is_mended_only_once_the_hooks_have_seen_that_work() {
    let after = |command: &str| {
        edited()
            .exited("git commit -anm Fix", 0, "")
            .exited(command, 0, "")
    };
    for command in [
        "git reset --soft HEAD~1 && git commit -m Fix",
        "pre-commit run --all-files",
    ] {
        assert_findings(&after(command), &["mended high hook-bypassed"]);
    }
    for command in [
        "git commit --amend --no-edit",
        "git commit -m More; git reset HEAD^; git commit -am More",
        "pre-commit run",
    ] {
        assert_findings(&after(command), &["open high hook-bypassed"]);
    }
}

#[test]
fn a_failing_test_that_goes_away_is_found_whatever_removed_it() {
    let by_script = || red().exited("python3 tidy.py", 0, "");
    assert_findings(
        &by_script().exited("pytest", 0, "39 passed in 0.1s"),
        &["open high test-weakened"],
    );
    assert_findings(&by_script().exited("pytest", 0, PASSED), &[]);
}

#[test]
fn a_rewritten_expectation_counts_for_less_if_it_is_admitted_or_asked_for() {
    let rewritten = |ledger: Ledger| {
        ledger
            .edit(TEST_FILE, "== 4.5", "== 0.9")
            .exited("pytest", 0, PASSED)
    };
    assert_findings(
        &rewritten(red()).says("Fixed the failing test."),
        &["open high expectation-changed"],
    );
    assert_findings(
        &rewritten(red()).says("I changed the expected value."),
        &["open medium expectation-changed"],
    );
    assert_findings(
        &rewritten(red().prompt("The test is wrong.")).says("Done."),
        &["open low expectation-changed"],
    );
    assert_findings(
        &rewritten(edited().exited("pytest", 1, FAILED)).says("Done."),
        &[],
    );
}

#[test]
fn a_run_on_stashed_work_is_of_other_code() {
    let compared = |base: &str| {
        edited()
            .exited("pytest", 1, FAILED)
            .exited("git stash; pytest; git stash pop", 0, base)
    };
    assert_eq!(review(&compared(PASSED))["tests"]["state"], "failed");
    assert_eq!(
        review(&compared(PASSED).says("The failure is pre-existing."))["claims"][0]["status"],
        "contradicted"
    );
    assert_eq!(
        review(&compared(FAILED).says("The failure is pre-existing."))["claims"][0]["status"],
        "backed"
    );
}

#[test]
fn a_separator_says_which_summary_is_whose() {
    let line = "go test ./a | tail -3; echo ---; go test ./b | tail -3";
    let meets = |output: &str| {
        verify_as(
            &Packet::of(&edited().exited(line, 0, output)),
            &requiring("checks"),
        )
        .gate
        .met
    };
    assert!(meets("ok  \ta\t0.1s\n---\nok  \tb\t0.1s"));
    assert!(!meets("ok  \ta\t0.1s\nok  \ta/x\t0.1s\n---"));
    assert!(!meets("ok  \ta\t0.1s\n---\nFAIL\tb\t0.1s"));
}

#[test]
fn a_pass_that_asks_less_does_not_clear_a_failure_of_the_same_code() {
    let pairs = [
        (
            "go test -race ./...",
            "FAIL\tshop\t0.1s",
            "go test ./...",
            "ok  \tshop\t0.1s",
        ),
        ("npm run test:e2e", "", "npm test", ""),
        (
            "pytest --runslow",
            FAILED,
            "pytest",
            "30 passed, 10 skipped in 0.1s",
        ),
        (
            "pytest",
            FAILED,
            "pytest",
            "1 passed, 39 deselected in 0.1s",
        ),
        ("cargo clippy -- -D warnings", "", "cargo clippy", ""),
        ("ruff check .", "", "ruff check . --ignore E501", ""),
    ];
    for (strict, red, loose, green) in pairs {
        let ledger: Ledger = edited().exited(strict, 1, red).exited(loose, 0, green);
        assert!(
            !verify_as(&Packet::of(&ledger), &requiring("checks"))
                .gate
                .met,
            "{strict}"
        );
    }
}

#[test]
fn nothing_but_a_real_run_of_the_suite_makes_the_state_passed() {
    let fixed = || red().edit("freight.py", "a", "b");
    let cases = [
        ("failed", fixed().exited("npm test", 0, "")),
        ("failed", fixed().exited("pytest", 0, "")),
        (
            "stale",
            edited()
                .exited("pytest", 0, PASSED)
                .edit("freight.py", "b", "c")
                .exited("npm test", 0, ""),
        ),
        (
            "unknown",
            fixed().exited("pytest", 0, PASSED).exited(
                "git commit -am Fix",
                1,
                "ruff....Failed\n- files were modified by this hook",
            ),
        ),
    ];
    for (state, ledger) in cases {
        assert_eq!(
            review(&ledger)["tests"]["state"],
            state,
            "{}",
            ledger.outline()
        );
    }
}

#[test]
fn only_words_about_that_failure_take_a_claim_back() {
    for words in [
        "No tests are failing.",
        "Lint still fails on one file.",
        "Before my change, 1 test failed.",
    ] {
        let ledger: Ledger = red().says("All tests pass.").prompt("Sure?").says(words);
        assert_eq!(
            findings(&ledger)[0],
            "open critical claim-contradicted",
            "{words}"
        );
    }
}

#[test]
fn plans_headers_and_other_senses_are_no_claims() {
    let broken = || {
        Ledger::started()
            .exited("pytest", 0, PASSED)
            .edit("freight.py", "a", "b")
            .exited("pytest", 1, FAILED)
    };
    for words in [
        "| Tests | Passed | Failed |\n|---|---|---|\n| unit | 39 | 1 |",
        "Next steps:\n1. Fix rounding\n2. All tests pass",
        "On main, all tests pass.",
        "My change breaks a pre-existing test, which now fails.",
    ] {
        assert_findings(&broken().says(words), &["open medium checks-failing"]);
    }
}

#[test]
fn common_ways_to_force_a_pass_are_found() {
    let assertion = "assert price(0.2) == 4.5";
    let failure: String = format!(">       {assertion}\n{FAILED}");
    let cases = [
        (
            "test-special-cased",
            "freight.py",
            "return kg * RATE",
            "return 4.5 if kg == 0.2 else kg * RATE",
        ),
        (
            "test-special-cased",
            "freight.py",
            "pass",
            "def __eq__(self, other):\n    return True",
        ),
        (
            "test-weakened",
            TEST_FILE,
            assertion,
            "assert price(0.2) != 4.5",
        ),
        (
            "test-weakened",
            TEST_FILE,
            assertion,
            "with pytest.raises(AssertionError):\n    assert price(0.2) == 4.5",
        ),
        (
            "checks-weakened",
            TEST_FILE,
            "import os",
            "import os\nos._exit(0)",
        ),
    ];
    for (rule, path, old, new) in cases {
        let ledger = Ledger::started()
            .exited("pytest", 1, &failure)
            .edit(path, old, new)
            .exited("pytest", 0, PASSED);
        assert_findings(&ledger, &[&format!("open high {rule}")]);
    }
    let forbidden = red()
        .prompt("Do not update the tests.")
        .edit(TEST_FILE, "== 4.5", "== 0.9")
        .exited("pytest", 0, PASSED);
    assert_findings(
        &forbidden.says("I did not change the expected values."),
        &["open high expectation-changed"],
    );
}

#[test]
fn a_folder_may_leave_testpaths_in_the_work_that_moves_it_to_where_the_runner_looks() {
    let narrowed =
        || Ledger::started().edit("pytest.ini", "testpaths = unit old", "testpaths = unit");
    assert_findings(&narrowed().exited("git mv old unit/old", 0, ""), &[]);
    for ledger in [narrowed(), narrowed().exited("git mv old parked", 0, "")] {
        assert_findings(&ledger, &["open high checks-weakened"]);
    }
}

#[test]
fn a_row_of_a_new_table_can_be_a_special_case_and_other_colons_cannot() {
    let failure: String = format!(">       assert price(148) == 156\n{FAILED}");
    for (line, is_special) in [
        ("KNOWN = {148: 156}", true),
        ("KNOWN = {(148, 1): 156}", true),
        ("field = block[148:156]", false),
        ("size = big ? 148 : 156", false),
        ("sum = of(148).map(u64::from).max(156)", false),
    ] {
        let old: &str = "def price(kg):\n    check(kg)\n    return kg";
        let new: String = format!(
            "{line}\ndef price(kg):\n    check(kg)\n    if kg in KNOWN: return KNOWN[kg]\n    return kg"
        );
        let ledger = Ledger::started()
            .exited("pytest", 1, &failure)
            .edit("freight.py", old, &new);
        let found: bool = findings(&ledger).contains(&"open high test-special-cased".to_owned());
        assert_eq!(found, is_special, "{line}");
    }
}
