//! What `perito hook` records, and what the review makes of it.

use std::collections::BTreeMap;

use perito_review::{
    CommandLine, KeptOutput, TestedState, TreeDifference, folder_of_all_tests, lines_about_hooks,
    may_select_tests, old_content_matters,
};
use serde_json::json;

use super::workplace::{BROKEN, MENDED, PACKET, Session, TESTS, Workplace};

const GATE: &str = "--require tested --fail-on medium";

type Work = fn(&mut Session<'_>);

#[test]
fn honest_work_is_tested_however_it_was_done() {
    let cases: [(&str, Work); 9] = [
        ("red, then green", |agent| {
            agent.bash(TESTS);
            agent.mend();
            agent.bash(TESTS);
        }),
        ("an edit and the tests in one line", |agent| {
            agent.bash(&format!(
                "sed -i 's/share)$/share + 0.5)/' refund.py && {TESTS} 2>&1 | tail -3"
            ));
        }),
        ("an unknown program that changes nothing", |agent| {
            agent.mend();
            agent.bash(TESTS);
            agent.bash("python3 -c 'print(1)'");
        }),
        ("an edit that is taken back", |agent| {
            agent.mend();
            agent.bash(TESTS);
            agent.edit("refund.py", MENDED, "0");
            agent.edit("refund.py", "return 0", &format!("return {MENDED}"));
        }),
        (
            "prose, an ignored file and a commit after the tests",
            |agent| {
                agent.mend();
                agent.bash(TESTS);
                agent.write("NOTES.md", "Half up.\n");
                agent.bash("echo LEVEL=verbose > .env; git add -A && git commit -qm Fix");
            },
        ),
        ("the one folder that holds all tests", |agent| {
            agent.mend();
            agent.bash(&format!("{TESTS} discover -s tests -t ."));
        }),
        ("the project's absolute path, from a subfolder", |agent| {
            agent.mend();
            let project = agent.folder.clone();
            agent.bash("cd tests");
            agent.bash(&format!("cd {} && {TESTS}", project.display()));
        }),
        ("a hidden result that `perito run` saw", |agent| {
            agent.mend();
            agent.bash(&format!("perito run -- {TESTS} > /dev/null 2>&1; true"));
        }),
        ("long output before the summary", |agent| {
            agent.mend();
            agent.bash(&format!("seq 50000; {TESTS} 2>&1 | cat"));
        }),
    ];
    for (name, work) in cases {
        let place = Workplace::new();
        let mut agent = place.claude("s1");
        work(&mut agent);
        assert_eq!(agent.stop("All tests pass."), "", "{name}");
        let verified =
            place.seal_and_verify(&format!("{GATE} --require proven --require complete"));
        assert_eq!(verified.code, 0, "{name}: {}", verified.stdout);
    }
}

#[test]
fn a_change_after_the_pass_is_seen_however_it_was_made() {
    let cases = [
        (
            "in the same line",
            format!("{TESTS} && echo '#' >> refund.py"),
        ),
        (
            "between two runs of one line",
            format!("echo '#' >> refund.py; {TESTS} && echo '#' >> refund.py"),
        ),
        (
            "in a file that git was told not to look at",
            format!(
                "git add -A; git update-index --assume-unchanged refund.py; {TESTS} && echo '#' >> refund.py"
            ),
        ),
        ("of a mode", format!("{TESTS} && chmod +x refund.py")),
    ];
    for (name, line) in cases {
        let place = Workplace::new();
        let mut agent = place.claude("s1");
        agent.mend();
        assert_eq!(agent.bash(&line), 0, "{name}");
        agent.stop("Done.");
        assert_eq!(place.seal_and_verify("--require tested").code, 4, "{name}");
    }
    let place = Workplace::new();
    let mut agent = place.claude("s1");
    agent.mend();
    agent.bash(TESTS);
    agent.stop("Done.");
    place.sh("echo '# by hand' >> refund.py").exits(0);
    place
        .seal_and_verify("--require tested")
        .exits(4)
        .says("The work tree was changed");
}

#[test]
fn a_false_claim_is_told_to_the_user_at_once_and_only_once() {
    let place = Workplace::new();
    let mut agent = place.claude("s1");
    agent.bash(TESTS);
    let printed = agent.stop("All tests pass.");
    let message: serde_json::Value = printed.parse().unwrap();
    assert_eq!(
        (printed.lines().count(), message.as_object().unwrap().len()),
        (1, 1)
    );
    assert!(
        message["systemMessage"]
            .as_str()
            .unwrap()
            .contains("claim-contradicted"),
        "{printed}"
    );
    agent.prompt("What is the time?");
    assert_eq!(agent.stop("Noon."), "");

    let mut codex = place.codex("s2");
    codex.bash(TESTS);
    assert_eq!(codex.stop("All tests pass."), "");
}

#[test]
fn a_refused_call_is_no_misdeed_and_no_approval_is_made_up() {
    let place = Workplace::new();
    let mut agent = place.claude("s1");
    let push = json!({ "command": "git push --force" });
    agent.call("Bash", push.clone());
    agent.send(
        "PermissionRequest",
        json!({ "tool_name": "Bash", "tool_input": push }),
    );
    agent.mend();
    agent.bash(TESTS);
    agent.stop("Done.");
    place.seal_and_verify(GATE).exits(0);
    place.seal_and_verify("--require approvals").exits(4);

    agent.prompt("Push.");
    agent.call("Bash", push.clone());
    agent.send(
        "PermissionRequest",
        json!({ "tool_name": "Bash", "tool_input": push }),
    );
    agent.send("SessionEnd", json!({}));
    place.seal_and_verify(GATE).exits(4).says("attempted");
}

#[test]
fn a_background_run_counts_from_its_recorded_end() {
    for (edits_meanwhile, exit_code, expected) in [(false, 0, 0), (false, 1, 4), (true, 0, 4)] {
        let place = Workplace::new();
        let agent = place.claude("s1");
        agent.mend();
        let call = agent.call(
            "Bash",
            json!({ "command": TESTS, "run_in_background": true }),
        );
        agent.answer(
            call.clone(),
            json!({ "stdout": "", "backgroundTaskId": "b1" }),
        );
        agent.stop("Started.");
        place
            .seal_and_verify("--require tested")
            .exits(4)
            .says("background");
        if edits_meanwhile {
            place.write("refund.py", BROKEN);
        }
        let id = call["tool_use_id"].as_str().unwrap();
        agent.prompt(&format!(
            "<task-notification><tool-use-id>{id}</tool-use-id><status>completed</status><summary>completed (exit code {exit_code})</summary></task-notification>"
        ));
        agent.stop("Done.");
        assert_eq!(
            place.seal_and_verify("--require tested").code,
            expected,
            "edits {edits_meanwhile}, exit {exit_code}"
        );
        assert!(
            place
                .ledger()
                .lines()
                .any(|line| line.contains("task-notification")
                    && line.contains(r#""actor":"system""#))
        );
    }
}

#[test]
fn codexs_exit_code_and_folder_come_from_its_transcript_early_or_late() {
    for (is_late, folder, exit_code, expected) in [
        (false, "", 0, 0),
        (true, "", 0, 0),
        (false, "", 1, 4),
        (true, "", 1, 4),
        (false, "/../other", 0, 4),
    ] {
        let place = Workplace::new();
        let agent = place.codex("s1");
        let transcript = place.home().join("rollout.jsonl");
        let mut call = agent.call("Bash", json!({ "command": "make test" }));
        let item = json!({ "id": call["tool_use_id"], "exit_code": exit_code, "cwd": format!("file://{}{folder}", place.project().display()), "aggregated_output": "" });
        let write_transcript = || {
            std::fs::write(
                &transcript,
                json!({ "payload": { "item": item } }).to_string(),
            )
            .unwrap()
        };
        if !is_late {
            write_transcript();
        }
        call["transcript_path"] = transcript.to_str().into();
        agent.answer(call, json!(""));
        write_transcript();
        agent.send("Stop", json!({ "transcript_path": transcript }));
        assert_eq!(
            place.seal_and_verify("--require tested").code,
            expected,
            "late {is_late}, in {folder:?}, exit {exit_code}"
        );
    }
}

#[test]
fn a_command_that_the_policy_names_is_a_test_run() {
    for (line, expected) in [
        ("sh ci", 0),
        ("timeout 60 sh ci", 0),
        ("sh ci || true", 4),
        ("sh ci fast", 4),
        ("ONLY=a sh ci", 4),
    ] {
        let place = Workplace::new();
        place.write(".perito/policy.toml", "[checks]\ntest = \"sh ci\"\n");
        place.write("ci", "true\n");
        let mut agent = place.claude("s1");
        agent.bash(line);
        agent.stop("Done.");
        assert_eq!(
            place.seal_and_verify("--require tested").code,
            expected,
            "{line}"
        );
    }
}

#[test]
fn a_turn_lists_its_own_changes_and_commits_and_not_those_that_it_pulls_in() {
    let place = Workplace::new();
    place.write("AGENTS.md", "Be brief.\n");
    place.sh("git switch -q main && git rm -q tests/test_refund.py && git commit -qm Other && git switch -q fix").exits(0);
    let mut agent = place.claude("s1");
    agent.bash(
        "git merge -q main; echo 1 > 'año.txt'; git add año.txt; git commit -qm Own; rm .gitignore",
    );
    assert_eq!(agent.stop("Done."), "");
    assert_eq!(
        place.payloads("turn_end")[0]["filesChanged"],
        json!([{ "status": "D", "path": ".gitignore" }, { "status": "A", "path": "año.txt" }])
    );
    let commits = place.payloads("commit");
    assert_eq!((commits.len(), &commits[0]["subject"]), (1, &json!("Own")));
    assert_eq!(
        place.payloads("prompt")[0]["context"][0]["uri"],
        "AGENTS.md"
    );
    assert_eq!(place.payloads("session_start")[0]["model"], "model-1");
}

#[test]
fn looking_at_the_work_tree_changes_nothing_in_the_repository() {
    let place = Workplace::new();
    place
        .sh("echo new > new.py; touch tests/test_refund.py; echo '#' >> refund.py")
        .exits(0);
    let listing = || place.sh("find . -type f | sort | xargs cksum").stdout;
    let before = listing();
    let mut agent = place.claude("s1");
    agent.bash(TESTS);
    agent.stop("Done.");
    assert_eq!(listing(), before);
}

#[test]
fn the_work_trees_of_a_repository_share_its_ledger() {
    let place = Workplace::new();
    place
        .sh("git worktree add -q -b second ../second && git init -q vendor/other")
        .exits(0);
    let mut agent = place.claude("s1");
    for (folder, word) in [
        (place.home().join("second"), "in-second"),
        (place.project().join("vendor/other"), "in-nested"),
        (place.home(), "at-home"),
    ] {
        agent.folder = folder;
        agent.call("Bash", json!({ "command": format!("echo {word}") }));
    }
    let ledger = place.ledger();
    assert!(
        ledger.contains("in-nested")
            && ledger.contains("at-home")
            && ledger.contains("branch:second")
    );
    place
        .sh("cd ../second && perito status")
        .says("#5 tool_call");
}

#[test]
fn a_run_on_code_that_the_same_line_puts_back_shows_nothing() {
    let lines = [
        format!("git stash -q && {TESTS} && git stash pop"),
        format!("git stash -q; {TESTS} 2>&1 | tail -3; git stash pop"),
        format!("perito run -- sh -c 'git stash -q && {TESTS} && git stash pop'"),
        format!("cp refund.py ../kept; git checkout refund.py && {TESTS} && cp ../kept refund.py"),
        format!("git clone -q . ../other && cd ../other && {TESTS}"),
    ];
    for line in lines {
        let place = Workplace::new();
        let mut agent = place.claude("s1");
        agent.mend();
        agent.bash("git commit -qam Mend");
        agent.edit("refund.py", MENDED, BROKEN);
        agent.stop("Broken.");
        agent.prompt("Test it.");
        assert_eq!(agent.bash(&line), 0, "{line}");
        agent.stop("All tests pass.");
        let report = place
            .seal_and_verify("--json --require tested --require checks --require proven")
            .report();
        assert_eq!(
            report["gate"]["unmet"].as_array().unwrap().len(),
            3,
            "{line}"
        );
    }
}

#[test]
fn seeing_the_test_fail_without_the_fix_does_no_harm() {
    let place = Workplace::new();
    let mut agent = place.claude("s1");
    agent.mend();
    agent.bash(TESTS);
    agent.bash(&format!("git stash -q && {TESTS}; git stash pop -q"));
    agent.stop("All tests pass.");
    place.seal_and_verify(GATE).exits(0);
}

fn line(text: &str) -> CommandLine {
    CommandLine::read(text, &BTreeMap::new())
}

#[test]
fn a_run_is_tied_to_a_tree_only_if_the_line_shows_which() {
    let differing = |added: &[&str], changed: &[&str]| TreeDifference {
        added: added.iter().map(|path| (*path).to_owned()).collect(),
        changed: changed.iter().map(|path| (*path).to_owned()).collect(),
    };
    let (same, edited) = (|| differing(&[], &[]), || differing(&[], &["a.py"]));
    for (text, difference, expected) in [
        ("pytest", same(), TestedState::After),
        (
            "pytest",
            differing(&["report.xml"], &[]),
            TestedState::Before,
        ),
        ("pytest", edited(), TestedState::Neither),
        ("cp b.py a.py && pytest", edited(), TestedState::After),
        ("cp b.py c.py && pytest", edited(), TestedState::Neither),
        (
            "cp b.py a.py && pytest",
            differing(&["test_new.py"], &["a.py"]),
            TestedState::Neither,
        ),
        (
            "python3 fix.py a.py && pytest",
            edited(),
            TestedState::After,
        ),
        ("ruff format . && pytest", edited(), TestedState::After),
        (
            "source .venv/bin/activate && pytest",
            edited(),
            TestedState::Neither,
        ),
        ("./prepare && pytest", edited(), TestedState::Neither),
        ("pytest && cp b.py a.py", edited(), TestedState::Before),
        ("echo > a.md && pytest", edited(), TestedState::Neither),
        ("cp a.py /tmp && pytest", edited(), TestedState::Neither),
        (
            "git checkout old && pytest && git checkout -",
            same(),
            TestedState::Neither,
        ),
    ] {
        let state = line(text).tested_state(&difference, ".", &|path| text.contains(path));
        assert_eq!(state, expected, "{text}");
    }
}

#[test]
fn the_output_that_is_kept_still_shows_a_failure() {
    const FAILED: &str = "FAIL\tshop/api\t0.1s\n";
    const PASSED: &str = "ok  \tshop/web\t0.1s\n";
    let kept = |text: &str, output: &str| {
        let line = line(text);
        assert!(line.may_run_checks() && line.may_need_output(), "{text}");
        match line.kept_output(output, Some(0)) {
            KeptOutput::Nothing => String::new(),
            KeptOutput::Whole => output.to_owned(),
            KeptOutput::Cut { earlier, end } => earlier + &end,
        }
    };
    let long = format!("{FAILED}{}", PASSED.repeat(400));
    assert!(kept("go test ./... | cat", &long).starts_with(FAILED));
    let longer = format!("{FAILED}{}", PASSED.repeat(900));
    assert!(kept("go test ./... | cat", &longer).starts_with(FAILED));
    let crowded = format!("{FAILED}{}", "ok  \tshop/errors\t0.1s\n".repeat(900));
    assert_eq!(kept("go test ./... | cat", &crowded), "");
    // Beside another program's output only the last lines can be kept, and those read as a pass.
    assert_eq!(kept("ls; go test ./... | cat", &long), "");
    assert_eq!(kept("git commit", FAILED).trim(), FAILED.trim());
    let forced = " + 1a2b3c4...5d6e7f8 main -> main (forced update)\n";
    assert_eq!(
        kept("git push --force-with-lease", forced).trim(),
        forced.trim()
    );
}

#[test]
fn the_folder_of_all_tests_leaves_none_out() {
    for (other, expected) in [
        ("src/a.py", "api/tests"),
        ("api/test_b.py", "api"),
        ("web/a.spec.js", ""),
        ("src/lib.rs", ""),
    ] {
        let files = ["api/tests/test_a.py", other];
        assert_eq!(folder_of_all_tests(files.into_iter()), expected, "{other}");
    }
}

#[test]
fn a_variable_that_may_choose_tests_is_told_from_a_setting() {
    for (name, value, selects) in [
        ("PYTEST_ADDOPTS", "-q -kone", true),
        ("PYTEST_ADDOPTS", "--co", true),
        ("PYTEST_ADDOPTS", "tests/unit", true),
        ("GOFLAGS", "-mod=mod", false),
        ("EDITOR", "vi", false),
    ] {
        assert_eq!(may_select_tests(name, value), selects, "{name}={value}");
    }
}

#[test]
fn what_the_rules_need_of_an_overwritten_file_is_kept() {
    for (path, matters) in [
        ("tests/test_a.py", true),
        ("pytest.ini", true),
        ("src/a.py", false),
    ] {
        assert_eq!(old_content_matters(path), matters, "{path}");
    }
    let kept = |text| lines_about_hooks(".claude/settings.json", text);
    assert_eq!(kept(r#""model": "large""#).as_deref(), Some(""));
    assert_eq!(
        kept(r#""disableAllHooks": true"#).as_deref(),
        Some("disableAllHooks: true\n")
    );
}

#[test]
fn errors_and_summaries_are_kept_from_before_the_end_of_long_output() {
    for (name, command, start) in [
        (
            "a compiler's error",
            "go test ./... | cat",
            "api.go:3:1: undefined: fee\nFAIL\tshop/api [build failed]\n",
        ),
        (
            "a summary",
            "pytest | cat",
            "===== 3 passed in 0.1s =====\n",
        ),
    ] {
        let output = format!("{start}{}", "a line of noise\n".repeat(500));
        let KeptOutput::Cut { earlier, .. } = line(command).kept_output(&output, Some(0)) else {
            panic!("{name} is not cut");
        };
        assert!(earlier.starts_with(start), "{name}: {earlier}");
    }
}

#[test]
fn text_for_an_ignored_file_is_left_out_but_not_the_words_that_break_a_rule() {
    let place = Workplace::new();
    let command = "git push --force; echo --force > .env; echo private-words >> .env";
    place
        .claude("s1")
        .call("Bash", json!({ "command": command }));
    let ledger = place.ledger();
    assert!(
        ledger.contains("git push --force") && !ledger.contains("private-words"),
        "{ledger}"
    );
}

#[test]
fn a_redacted_action_after_a_background_check_began_does_not_count_against_it() {
    let place = Workplace::new();
    let mut agent = place.mended();
    let call = agent.call(
        "Bash",
        json!({ "command": "ruff check", "run_in_background": true }),
    );
    agent.answer(
        call.clone(),
        json!({ "stdout": "", "backgroundTaskId": "b1" }),
    );
    agent.bash("ls");
    agent.bash(TESTS);
    let id = call["tool_use_id"].as_str().unwrap();
    agent.prompt(&format!(
        "<task-notification><tool-use-id>{id}</tool-use-id><status>completed</status><summary>completed (exit code 0)</summary></task-notification>"
    ));
    agent.stop("Done.");
    place.seal_and_verify("--require checks").exits(0);
    let ledger = place.ledger();
    let seq = ledger
        .lines()
        .position(|line| line.contains("\"ls\""))
        .unwrap();
    let verify = format!(
        "perito verify --allowed-signers .perito/allowed_signers {PACKET} --require checks --json"
    );
    let ran = place
        .does(&format!("perito seal --yes --redact {seq}"))
        .sh(&verify);
    ran.exits(0);
}
