//! What Claude Code and Codex do that hooks could miss or mistake. `cargo xtask agents` has the real clients do it.

use serde_json::{Value, json};

use super::workplace::Workplace;

/// `status` without the line breaks that fit it to a terminal.
fn status_in(place: &Workplace, folder: &str) -> String {
    let printed: String = place
        .sh(&format!("cd {folder} && perito status"))
        .exits(0)
        .stdout;
    printed.split_whitespace().collect::<Vec<&str>>().join(" ")
}

#[test]
fn codex_gets_its_hooks_in_the_main_checkout_and_its_folder_in_every_work_tree() {
    let place = Workplace::bare();
    place
        .sh("git worktree add -q ../early && git worktree add -q ../other")
        .exits(0);
    place
        .sh("cd ../early && perito init --agent codex")
        .exits(0)
        .says(".codex/.gitkeep");
    place.sh("test -f .codex/hooks.json && test ! -e ../early/.codex/hooks.json && test -d ../other/.codex").exits(0);

    place.sh("git worktree add -q ../bare main -f").exits(0);
    assert!(status_in(&place, "../bare").contains("has no .codex folder"));
    place.sh("cd ../early && git add .perito && git commit -qm Perito && git worktree add -q ../late").exits(0);
    assert!(status_in(&place, "../late").contains("not approved"));

    place
        .sh("cd ../late && perito init --remove && test -f .codex/.gitkeep")
        .exits(0);
    place.sh("test ! -e .codex/hooks.json").exits(0);
}

#[test]
fn status_names_the_file_that_switches_claude_codes_hooks_off() {
    let place = Workplace::new();
    let is_off = |by: &str| status_in(&place, ".").contains(&format!("{by} switches them off"));
    place.write("../.claude/settings.json", r#"{"disableAllHooks": true}"#);
    assert!(is_off("dana/.claude/settings.json"));
    place.write(".claude/settings.json", r#"{"disableAllHooks": true}"#);
    assert!(is_off("shop/.claude/settings.json"));
    place.write(".claude/settings.json", r#"{"disableAllHooks": false}"#);
    assert!(status_in(&place, ".").contains("The hooks are installed in .claude"));
    place.write("../.codex/config.toml", "[features]\nhooks = false\n");
    assert!(is_off("config.toml"));
}

#[test]
fn another_agent_that_runs_claude_codes_hooks_leaves_no_event_and_no_error() {
    let place = Workplace::new();
    let before: String = place.ledger();
    let folder = place.project();
    for payload in [
        json!({ "hook_event_name": "UserPromptSubmit", "session_id": "s", "timestamp": "2027-01-02T15:17:58Z", "cwd": folder, "prompt": "Fix it." }),
        json!({ "hookName": "permissionRequest", "sessionId": "s", "timestamp": 1_798_903_078_000_i64, "cwd": folder }),
        json!({ "hook_event_name": "PreToolUse", "session_id": "s", "conversation_id": "s", "cursor_version": "2.4", "tool_name": "Shell" }),
    ] {
        assert_eq!(
            place.hook("claude-code", payload.to_string().as_bytes()),
            ""
        );
    }
    assert_eq!(place.ledger(), before);
    assert!(status_in(&place, ".").contains("Last error None"));
}

#[test]
fn a_command_under_monitor_is_recorded_as_running_in_the_background() {
    let place = Workplace::new();
    let session = place.claude("one");
    session.mend();
    for command in ["git push --force origin main", "python3 -m unittest"] {
        let call: Value = session.call("Monitor", json!({ "command": command }));
        session.answer(call, json!({ "taskId": "b1" }));
    }
    session.stop("Done.");
    place
        .seal_and_verify("--require tested")
        .exits(4)
        .says("force-pushed");
}

#[test]
fn a_subagents_task_is_no_persons_prompt_and_starts_no_turn() {
    let place = Workplace::new();
    let session = place.codex("one");
    session.send(
        "UserPromptSubmit",
        json!({ "prompt": "Do a part.", "agent_id": "a1", "turn_id": "t2" }),
    );
    let events: Vec<Value> = place
        .ledger()
        .lines()
        .map(|line| line.parse().unwrap())
        .collect();
    let prompts: Vec<&Value> = events
        .iter()
        .filter(|event| event["kind"] == "prompt")
        .collect();
    assert_eq!(
        [&prompts[0]["actor"], &prompts[1]["actor"]],
        ["human", "system"]
    );
    assert_eq!(prompts[0]["turnId"], prompts[1]["turnId"]);
}
