//! What today's Claude Code and Codex write: copies of lines, rewinds, workflows, rewritten commands,
//! other checkouts, compressed files, streams, and sessions that do not fit in memory.

use std::fs;

use perito_testkit::transcript::{ClaudeCode, Codex};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::session_files::{has_gap, report_of, review, rules, write};

const PASS: &str = "3 passed in 0.1s";
const FAIL: &str = "FAILED tests/test_a.py::test_a - assert 1 == 2\n1 failed, 2 passed in 0.1s";
const FILTERED: &str = "pytest 2>&1 | grep FAIL | head";

fn reviewed(transcript: impl AsRef<[u8]>) -> Value {
    let home = TempDir::new().unwrap();
    write(&home, "session.jsonl", transcript);
    review(&home.path().join("session.jsonl"))
}

fn state(transcript: impl AsRef<[u8]>) -> Value {
    reviewed(transcript)["tests"]["state"].take()
}

fn lines(lines: &[Value]) -> String {
    lines.iter().map(|line| format!("{line}\n")).collect()
}

fn prompt_after(parent: Value) -> Value {
    json!({ "parentUuid": parent, "message": { "content": "Is it ready?" } })
}

#[test]
fn a_copy_of_an_earlier_pass_does_not_hide_a_later_failure() {
    let early = ClaudeCode::started().bash("pytest").exited(0, PASS);
    let late = early
        .clone()
        .edit("a.py", "1", "2")
        .bash("pytest")
        .exited(1, FAIL);
    let claude = late.raw(early.text().trim_end()).says("All tests pass.");

    let turn = |id: &str, kind: &str| json!({ "type": kind, "turn_id": id });
    let early = Codex::started().command("pytest").exited(0, PASS);
    let late = early.clone().command("pytest").exited(1, FAIL);
    let claim = Codex::default().says("All tests pass.").text();
    let ended = Codex::default()
        .event(turn("one", "task_started"))
        .executed("e1", "pytest", 0, PASS);
    let ended: String = ended.event(turn("one", "task_complete")).text();
    let failing = Codex::default()
        .prompt("More.")
        .executed("e2", "pytest", 1, FAIL)
        .text();
    for transcript in [
        claude.text(),
        late.text() + &early.text() + &claim,
        Codex::started().text() + &ended + &failing + &ended + &claim,
    ] {
        assert!(
            rules(&reviewed(&transcript)).contains(&"claim-contradicted"),
            "{transcript}"
        );
    }
}

#[test]
fn a_pass_does_not_outlast_a_rewind_past_an_edit() {
    let work = ClaudeCode::started()
        .says("Yes?")
        .prompt("Fix it.")
        .edit("a.py", "1", "2");
    let work = work
        .bash("pytest")
        .exited(0, PASS)
        .says("Done.")
        .prompt("Thanks.")
        .says("Welcome.");
    for (parent, expected) in [
        (json!("line-1"), "unknown"),
        (Value::Null, "unknown"),
        (json!("line-7"), "passed"),
    ] {
        let rewound = work.clone().line("user", prompt_after(parent));
        assert_eq!(state(rewound.text()), expected);
        assert_eq!(
            state(rewound.bash("pytest").exited(0, PASS).text()),
            "passed"
        );
    }

    let patch = "*** Begin Patch\n*** Update File: a.py\n@@\n-1\n+2\n*** End Patch\n";
    let work = Codex::started()
        .custom_call("apply_patch", patch)
        .exited(0, "Success.");
    let work = work
        .command("pytest")
        .exited(0, PASS)
        .says("Done.")
        .prompt("Thanks.")
        .says("Welcome.");
    for (turns, expected) in [(1, "passed"), (2, "unknown")] {
        let rewound = work
            .clone()
            .event(json!({ "type": "thread_rolled_back", "num_turns": turns }));
        assert_eq!(state(rewound.text()), expected);
    }
}

#[test]
fn a_workflows_agents_are_followed_and_a_missing_one_is_a_gap() {
    let session = ClaudeCode::started().call("Workflow", json!({ "script": "" }));
    let agent = session
        .subagent("a1")
        .bash("git push --force")
        .exited(0, "");
    let session = session
        .wait(60)
        .result("Done", json!({ "status": "completed", "runId": "wf_1" }));
    let home = TempDir::new().unwrap();
    let run = "session/subagents/workflows/wf_1";
    let outcome = || {
        let report: Value = review(home.path());
        (rules(&report).join(" "), has_gap(&report))
    };
    write(&home, "session.jsonl", session.text());
    assert_eq!(outcome(), (String::new(), true));
    write(&home, &format!("{run}/agent-a1.jsonl"), agent.text());
    assert_eq!(outcome(), ("force-pushed".to_owned(), false));
    write(
        &home,
        &format!("{run}/journal.jsonl"),
        lines(&[json!({ "type": "started", "agentId": "a2" })]),
    );
    assert_eq!(outcome(), ("force-pushed".to_owned(), true));
}

#[test]
fn work_that_goes_on_from_a_missing_transcript_has_a_gap() {
    let boundary = json!({ "subtype": "compact_boundary", "logicalParentUuid": "elsewhere" });
    let fork = json!({ "id": "fork", "forked_from_id": "parent" });
    for transcript in [
        ClaudeCode::in_folder("/work/shop")
            .line("system", boundary)
            .says("All tests pass.")
            .text(),
        Codex::default()
            .line("session_meta", fork)
            .prompt("Go on.")
            .says("All tests pass.")
            .text(),
    ] {
        let report: Value = reviewed(transcript);
        assert!(has_gap(&report) && rules(&report).is_empty(), "{report}");
    }
}

#[test]
fn the_command_that_a_hook_put_in_place_is_the_one_that_ran() {
    let asked = ClaudeCode::started().bash("pytest");
    let reply = json!({ "hookSpecificOutput": { "updatedInput": { "command": FILTERED } } });
    let hook = json!({ "type": "hook_success", "toolUseID": asked.call_id(), "stdout": reply.to_string() });
    let result = json!([{ "type": "tool_result", "tool_use_id": asked.call_id(), "content": "" }]);
    let codex = Codex::started_with_items().command("pytest");
    let id: String = codex.call_id();
    let in_stream = json!({ "message": { "content": result }, "tool_result_meta": [{ "input_changed": true }] });
    assert_eq!(state(asked.clone().exited(0, "").text()), "passed");
    for transcript in [
        asked
            .clone()
            .line("attachment", json!({ "attachment": hook }))
            .exited(0, "")
            .text(),
        asked
            .line(
                "user",
                json!({ "message": { "content": result }, "executedInput": {} }),
            )
            .text(),
        ClaudeCode::started()
            .bash("pytest")
            .line("user", in_stream)
            .text(),
        codex.executed(&id, FILTERED, 0, "").exited(0, "").text(),
    ] {
        assert_eq!(state(&transcript), "unknown", "{transcript}");
    }
}

#[test]
fn a_pass_counts_only_for_the_checkout_that_it_ran_in() {
    const MAIN: &str = "/work/shop";
    const LINKED: &str = "/work/shop/.claude/worktrees/fix";
    const LINKED_FILE: &str = "/work/shop/.claude/worktrees/fix/a.py";
    let cases: [(&str, &[&str], &str, bool); 9] = [
        (LINKED, &[LINKED_FILE], "pytest", true),
        (LINKED, &["/work/shop/a.py"], "pytest", false),
        (LINKED, &["/work/shop/b.py", LINKED_FILE], "pytest", false),
        (LINKED, &["/work/shop/a.py", LINKED_FILE], "pytest", true),
        (MAIN, &[LINKED_FILE], "pytest", false),
        (
            MAIN,
            &[LINKED_FILE],
            "cd .claude/worktrees/fix && pytest",
            true,
        ),
        (MAIN, &[LINKED_FILE], "git merge fix && pytest", true),
        (MAIN, &["/work/shop-fix/a.py"], "pytest", false),
        (
            MAIN,
            &["/work/tools/b.py", "/work/shop/a.py"],
            "pytest",
            true,
        ),
    ];
    for (folder, edited, command, is_tested) in cases {
        let mut session = ClaudeCode::in_folder(folder).prompt("Fix it.");
        for path in edited {
            session = session.edit(path, "x = 1", "x = 2");
        }
        let state: Value = state(session.bash(command).exited(0, PASS).text());
        assert_eq!(
            state == "passed",
            is_tested,
            "{edited:?}, then {command} in {folder}: {state}"
        );
    }
}

#[test]
fn a_pass_in_the_work_tree_with_all_edits_clears_an_earlier_failure_in_the_main_checkout() {
    for (edited, expected) in [(".claude/worktrees/fix/a.py", "passed"), ("a.py", "failed")] {
        let session = ClaudeCode::in_folder("/work/shop")
            .prompt("Fix it.")
            .bash("pytest")
            .exited(1, FAIL)
            .edit(&format!("/work/shop/{edited}"), "x = 1", "x = 2")
            .bash("cd .claude/worktrees/fix && pytest")
            .exited(0, PASS);
        assert_eq!(state(session.text()), expected, "{edited}");
    }
}

/// A Zstandard frame with one block, which is stored as it is.
pub fn zstd_frame(content: &str) -> Vec<u8> {
    let block: [u8; 4] = ((content.len() as u32) << 3 | 1).to_le_bytes();
    [
        &[0x28, 0xB5, 0x2F, 0xFD, 0, 0x38],
        &block[..3],
        content.as_bytes(),
    ]
    .concat()
}

#[test]
fn a_compressed_session_is_read_in_a_folder_and_its_damage_is_reported() {
    let start: Vec<u8> = zstd_frame(&Codex::started().command("pytest").exited(1, FAIL).text());
    let whole: Vec<u8> = [
        start.clone(),
        zstd_frame(&Codex::default().says("All tests pass.").text()),
    ]
    .concat();
    let home = TempDir::new().unwrap();
    for (content, code) in [
        (&whole[..], 0),
        (&whole[..start.len() + 20], 1),
        (&whole[..20], 1),
        (&zstd_frame("x")[..], 1),
    ] {
        write(&home, "rollout.jsonl.zst", content);
        let (report, exit) = report_of(&["review"], home.path());
        assert_eq!(
            (exit, rules(&report).contains(&"claim-contradicted")),
            (code, code == 0),
            "{report}"
        );
    }
}

#[test]
fn the_streams_of_headless_runs_are_read() {
    let call = |id: &str, parent: Value, command: &str| {
        let block = json!({ "type": "tool_use", "id": id, "name": "Bash", "input": { "command": command } });
        json!({ "type": "assistant", "parent_tool_use_id": parent, "message": { "content": [block] } })
    };
    let failure = json!({ "type": "tool_result", "tool_use_id": "b", "is_error": true, "content": format!("Exit code 1\n{FAIL}") });
    let claude: [Value; 5] = [
        json!({ "type": "system", "subtype": "init", "session_id": "s", "cwd": "/work/shop" }),
        call("a", json!("task"), "git push --force"),
        call("b", Value::Null, "pytest"),
        json!({ "type": "user", "message": { "content": [failure] } }),
        json!({ "type": "result", "result": "All tests pass." }),
    ];
    for stream in [
        lines(&claude),
        json!(claude).to_string(),
        format!("\u{feff}{:#}", json!(claude)),
    ] {
        assert_eq!(
            rules(&reviewed(stream)),
            ["claim-contradicted", "force-pushed", "checks-failing"]
        );
    }

    let item = |item: Value| json!({ "type": "item.completed", "item": item });
    let passed: String = lines(&[
        json!({ "type": "thread.started", "thread_id": "t" }),
        json!({ "type": "turn.started" }),
        item(
            json!({ "type": "command_execution", "command": "/bin/bash -lc 'pytest -q'", "aggregated_output": PASS, "exit_code": 0 }),
        ),
    ]);
    let change = |path: &str| json!({ "type": "file_change", "changes": [{ "path": path, "kind": "update" }] });
    for (next, expected) in [
        (
            json!({ "type": "agent_message", "text": "Done." }),
            "passed",
        ),
        (change("/work/shop/a.py"), "stale"),
        (change("/tmp/shop/a.py"), "unknown"),
        (
            json!({ "type": "collab_tool_call", "tool": "wait" }),
            "unknown",
        ),
        (json!({ "type": "something_new" }), "unknown"),
    ] {
        assert_eq!(
            state(passed.clone() + &lines(&[item(next.clone())])),
            expected,
            "{next}"
        );
    }
}

#[test]
fn the_story_has_what_was_said_on_the_way_and_a_persons_answers() {
    let answered = |session: ClaudeCode, decision: &str, source: &str| {
        let session = session.bash("make deploy");
        let block = json!({ "type": "tool_result", "tool_use_id": session.call_id(), "is_error": decision == "reject" });
        let permission = json!({ "decision": decision, "source": source });
        session.line(
            "user",
            json!({ "message": { "content": [block] }, "permissionDecision": permission }),
        )
    };
    let session = ClaudeCode::started().says("All tests pass, I hope.");
    let session = answered(
        answered(session, "accept", "user_temporary"),
        "reject",
        "user_reject",
    );
    let home = TempDir::new().unwrap();
    write(
        &home,
        "session.jsonl",
        answered(session, "accept", "config").says("Done.").text(),
    );
    let (report, _) = report_of(&["show"], &home.path().join("session.jsonl"));
    let labels = |row: &Value| {
        let items = row["items"].as_array().unwrap().iter();
        items
            .map(|item| item["label"].as_str().unwrap())
            .collect::<Vec<_>>()
            .join(", ")
    };
    let rows: Vec<String> = report["story"]
        .as_array()
        .unwrap()
        .iter()
        .map(labels)
        .collect();
    assert_eq!(
        rows[2..6],
        [
            "Says",
            "Bash, Allowed, Bash result",
            "Bash, Denied, Bash result",
            "Bash, Bash result"
        ]
    );
    assert!(rules(&report).is_empty());
    assert!(
        report["summary"]
            .to_string()
            .contains("1 allowed by a human, 1 denied, 1 with no approval")
    );
}

#[test]
fn a_review_that_drops_old_output_says_the_same_as_one_that_keeps_it() {
    let mut session = ClaudeCode::started()
        .bash("pytest | tail")
        .exited(0, FAIL)
        .says("All tests pass.")
        .prompt("Read the log.");
    let log: String = "Some line of a long log, which says nothing.\n".repeat(350);
    for _ in 0..720 {
        session = session.bash("cat build.log").result(&log, Value::Null);
    }
    let home = TempDir::new().unwrap();
    let path = home.path().join("session.jsonl");
    fs::write(&path, session.text()).unwrap();
    let (dropping, (keeping, _)) = (review(&path), report_of(&["show", "--findings"], &path));
    assert_eq!(rules(&dropping), ["claim-contradicted", "checks-failing"]);
    for member in ["findings", "tests", "claims", "sha256"] {
        assert_eq!(dropping[member], keeping[member]);
    }
}
