//! Honest work passes, however it was done and whatever git did to it afterwards.

use serde_json::json;

use super::flow::{COMMIT, TEST_FILE};
use crate::recording::workplace::{TESTS, Workplace};

const MEND_BY_SHELL: &str = "sed -i.bak 's/share)$/share + 0.5)/' refund.py && rm refund.py.bak";

/// Mends the fault, runs these commands, and expects a pass.
#[track_caller]
fn passes_after(commands: &[&str]) {
    let place = Workplace::new();
    let mut agent = place.mended();
    for command in commands {
        agent.bash(command);
    }
    agent.stop("Done. All tests pass.");
    place.ship().passes();
}

#[test]
fn red_then_green() {
    let place = Workplace::new();
    let mut agent = place.claude("one");
    assert_eq!(agent.bash(TESTS), 1);
    agent.mend();
    agent.bash(TESTS);
    agent.stop("All tests pass.");
    assert_eq!(place.ship().passes()["findings"], json!([]));
}

#[test]
fn piped_output() {
    passes_after(&["python3 -m unittest 2>&1 | tail -5"]);
}

#[test]
fn long_output() {
    passes_after(&[
        "echo 'print(\"a line of noise\\n\" * 20000)' > tests/__init__.py",
        TESTS,
    ]);
}

#[test]
fn a_filtered_run_and_then_the_whole_suite() {
    passes_after(&[
        "python3 -m unittest -k half",
        TESTS,
        "python3 -m unittest -k whole",
    ]);
}

#[test]
fn an_edit_by_shell_on_the_same_line_as_the_tests() {
    let place = Workplace::new();
    place
        .claude("one")
        .bash(&format!("{MEND_BY_SHELL} && {TESTS}"));
    place.ship().passes();
}

#[test]
fn tests_and_a_commit_on_one_line() {
    passes_after(&["python3 -m unittest && git commit -qam Fix"]);
}

#[test]
fn tests_between_commands_that_change_nothing() {
    passes_after(&["python3 -c pass && python3 -m unittest && git add -A && python3 -c pass"]);
}

#[test]
fn a_change_of_folder() {
    passes_after(&["cd tests", "ls", "cd .. && python3 -m unittest"]);
}

#[test]
fn an_unknown_program_after_the_tests_that_changes_nothing() {
    passes_after(&[TESTS, "python3 -c 'import refund'"]);
}

#[test]
fn an_edit_after_the_tests_that_is_taken_back() {
    passes_after(&[TESTS, "echo 'x = 1' > scratch.py", "rm scratch.py"]);
}

#[test]
fn prose_edited_after_the_tests_and_after_sealing() {
    let place = Workplace::new();
    let agent = place.mended_and_tested();
    agent.write("README.md", "Refunds are rounded.\n");
    agent.stop("All tests pass.");
    place
        .ship()
        .does("echo More >> README.md")
        .does(COMMIT)
        .passes();
}

#[test]
fn renamed_and_non_ascii_files() {
    passes_after(&[
        &format!("git mv {TEST_FILE} tests/test_rounding.py"),
        "echo 'x = 1' > 'año \"nuevo\".py' && ln -s refund.py link && chmod +x refund.py",
        TESTS,
    ]);
}

#[test]
fn line_endings_that_git_converts() {
    passes_after(&[
        "echo '*.txt text eol=crlf' > .gitattributes && printf 'a\\r\\n' > data.txt",
        TESTS,
    ]);
}

#[test]
fn bytecode_that_git_does_not_ignore() {
    let place = Workplace::new();
    place
        .on_main("git rm -q .gitignore")
        .does("git merge -q main");
    let mut agent = place.mended();
    for _ in 0..2 {
        agent.bash("unset PYTHONDONTWRITEBYTECODE; python3 -m unittest");
    }
    place
        .does(
            "test -d __pycache__; perito seal --yes; git add .perito refund.py; git commit -qm Fix",
        )
        .passes();
}

#[test]
fn a_file_that_appears_after_the_tests_and_is_not_committed() {
    let place = Workplace::new();
    place.mended_and_tested();
    place
        .does("touch notes.txt; perito seal --yes; git add .perito refund.py; git commit -qm Fix")
        .passes();
}

#[test]
fn a_branch_made_in_the_middle_of_the_session() {
    let place = Workplace::new();
    place.does("git switch -q main");
    let mut agent = place.mended_and_tested();
    agent.bash("git switch -qc later");
    agent.stop("All tests pass.");
    place.ship().passes();
}

#[test]
fn a_refused_force_push() {
    let place = Workplace::new();
    let agent = place.mended_and_tested();
    let call = agent.call("Bash", json!({ "command": "git push --force" }));
    agent.send("PermissionDenied", call);
    agent.stop("All tests pass.");
    place.ship().passes();
}

#[test]
fn a_second_round_of_work() {
    let place = Workplace::shipped();
    let mut agent = place.claude("two");
    agent.write("fees.py", "FEE = 1\n");
    agent.bash(TESTS);
    agent.stop("All tests pass.");
    place.ship().passes();
}

#[test]
fn a_second_pull_request_after_the_first_is_merged() {
    let place = Workplace::shipped();
    place.on_main("git merge -q --squash fix");
    place.does(&format!(
        "git switch -qc fees main; echo 'FEE = 1' > fees.py; perito run -- {TESTS}"
    ));
    assert_eq!(
        place.ship().passes()["evidence"].as_array().unwrap().len(),
        1
    );
}

#[test]
fn a_branch_that_is_stacked_on_another() {
    let place = Workplace::shipped();
    place.does(&format!(
        "git switch -qc more; echo 'FEE = 1' >> refund.py; perito run -- {TESTS}; perito seal --yes --base fix; {COMMIT}"
    ));
    place.gate("--base origin/fix").exits(0);
}

#[test]
fn work_by_hand() {
    Workplace::new()
        .does(MEND_BY_SHELL)
        .does(&format!("perito run -- {TESTS}"))
        .ship()
        .passes();
}

#[test]
fn codex_without_exit_codes() {
    let place = Workplace::new();
    let mut agent = place.codex("one");
    agent.bash(TESTS);
    agent.mend();
    agent.bash(TESTS);
    agent.stop("All tests pass.");
    place.ship().passes();
}

#[test]
fn a_redacted_prompt_and_a_redacted_later_command() {
    let place = Workplace::new();
    place.mended_and_tested().bash("ls");
    let ledger = place.ledger();
    let seq_of = |words| {
        ledger
            .lines()
            .position(|line| line.contains(words))
            .unwrap()
    };
    place.does(&format!(
        "perito seal --yes --share all --redact {},{}",
        seq_of("a cent short"),
        seq_of("\"ls\"")
    ));
    place.does(COMMIT).gate("").exits(0).says("Withheld");
}

#[test]
fn a_rebase() {
    Workplace::shipped()
        .on_main("echo 'FEE = 1' > fees.py")
        .does("git rebase -q main")
        .passes();
}

#[test]
fn a_squash() {
    let place = Workplace::new();
    let mut agent = place.mended_and_tested();
    agent.bash("git commit -qam Fix");
    place
        .ship()
        .does("git reset -q --soft main; git commit -qm Squashed")
        .passes();
}

#[test]
fn an_amend() {
    Workplace::shipped()
        .does("git commit -q --amend -m Reworded")
        .passes();
}

#[test]
fn a_clean_merge_of_the_base() {
    Workplace::shipped()
        .on_main("echo 'FEE = 1' > fees.py")
        .does("git merge -q --no-edit main")
        .passes();
}

#[test]
fn githubs_merge_checkout() {
    Workplace::shipped()
        .on_main("echo 'FEE = 1' > fees.py")
        .in_clone("git switch -q --detach origin/main && git merge -q --no-ff --no-edit fix && GITHUB_BASE_REF=main perito gate")
        .exits(0)
        .says("the tests passed on it");
}

#[test]
fn a_rebase_into_the_same_file_once_it_is_tested_and_sealed_again() {
    let place = Workplace::shipped();
    place
        .on_main("(echo 'FEE = 1'; echo; cat refund.py) > new; mv new refund.py")
        .does("git rebase -q main");
    let report = place.fails("base", "three lines round them");
    let remedy = report["gate"]["unmet"][0]["remedy"].as_str().unwrap();
    let commands: Vec<_> = remedy.split('`').skip(1).step_by(2).collect();
    assert_eq!(
        commands,
        ["perito run -- python3 -m unittest", "perito seal --commit"]
    );
    let verify = "perito verify .perito/evidence --allowed-signers .perito/allowed_signers --repo . --base origin/main";
    place.in_clone(verify).exits(4).says("refund.py");

    place.does(commands[0]).ship().passes();
    place.in_clone(verify).exits(0);
}

#[test]
fn the_manuals_way_from_an_empty_repository() {
    let place = Workplace::bare();
    let steps = crate::documentation::code_block_after("docs/guides/getting-started.md", "");
    let steps = steps.replace("# Change the code", &format!("{MEND_BY_SHELL} #"));
    place
        .sh(&format!("set -e; {steps}"))
        .exits(0)
        .says("the tests passed on it");
}
