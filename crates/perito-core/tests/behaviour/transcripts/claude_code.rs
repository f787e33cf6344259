use perito_testkit::transcript::ClaudeCode;
use perito_testkit::{json, replace};
use serde_json::Value;

use super::events::Events;

fn events(session: ClaudeCode) -> Events {
    Events::of(session.text())
}

#[test]
fn a_commands_result_has_an_exit_code_only_where_one_is_known() {
    let call = || ClaudeCode::started().bash("pytest");
    let cases = [
        (
            "success, with both streams",
            call().result("shown", json!({ "stdout": "out\n", "stderr": "err" })),
            json!({ "excerpt": "out\nerr", "exitCode": 0 }),
        ),
        ("failure", call().exited(2, "boom"), json!({ "excerpt": "boom", "exitCode": 2, "failed": true })),
        (
            "a success that prints an exit code",
            call().exited(0, "Exit code 1"),
            json!({ "excerpt": "Exit code 1", "exitCode": 0 }),
        ),
        (
            "a harmless code other than 0",
            call().result("", json!({ "stdout": "", "returnCodeInterpretation": "No matches found" })),
            json!({ "excerpt": "" }),
        ),
        (
            "interrupted",
            call().result("..", json!({ "stdout": "..", "interrupted": true })),
            json!({ "excerpt": "..", "interrupted": true }),
        ),
        (
            "timed out",
            call().exited(143, "Command timed out after 2m"),
            json!({ "excerpt": "Command timed out after 2m", "exitCode": 143, "failed": true, "interrupted": true }),
        ),
        ("in the background", call().in_background("b1"), json!({ "excerpt": "", "backgroundTaskId": "b1" })),
        (
            "in the background, with no details",
            call().result("Command running in background with ID: b2.", Value::Null),
            json!({ "excerpt": "Command running in background with ID: b2.", "backgroundTaskId": "b2" }),
        ),
        (
            "no output, with no details",
            call().result("(Bash completed with no output)", Value::Null),
            json!({ "excerpt": "", "exitCode": 0 }),
        ),
        (
            "saved output that is not at hand",
            call().result(
                "<persisted-output>",
                json!({ "stdout": "start", "persistedOutputPath": "/x/a.txt", "persistedOutputSize": 90_000 }),
            ),
            json!({ "excerpt": "start", "truncated": true, "exitCode": 0 }),
        ),
    ];
    for (name, session, expected) in cases {
        assert_eq!(
            events(session).outcomes("tool_result"),
            json!([expected]),
            "{name}"
        );
    }
}

#[test]
fn a_call_that_never_ran_says_who_refused_it() {
    for (message, by) in [
        (
            "The user doesn't want to proceed with this tool use.",
            "user",
        ),
        ("[Request interrupted by user for tool use]", "user"),
        (
            "Permission to use Bash with command git push has been denied.",
            "rule",
        ),
        (
            "<tool_use_error>Sibling tool call errored</tool_use_error>",
            "program",
        ),
        ("Something new went wrong.", "program"),
    ] {
        let events = events(ClaudeCode::started().bash("git push").error(message));
        assert_eq!(
            events.outcomes("tool_result"),
            json!([{ "excerpt": message, "refused": by }])
        );
    }
}

#[test]
fn long_output_keeps_whole_lines_of_its_start_and_its_end() {
    let output = format!("first\n{}1 failed", "a line of año\n".repeat(5000));
    let events = events(
        ClaudeCode::started()
            .bash("pytest")
            .exited(0, &output)
            .read("a.py", &output),
    );
    let [command, read] = &events.payloads("tool_result")[..] else {
        panic!("two results");
    };
    let [start, tail] = ["excerpt", "excerptTail"].map(|name| command[name].as_str().unwrap());
    assert!(start.starts_with("first\n") && start.ends_with("año") && start.len() <= 4096);
    assert!(tail.starts_with("a line") && tail.ends_with("1 failed") && tail.len() > 12_000);
    assert_eq!(command["truncated"], true);
    assert!(read["excerpt"].as_str().unwrap().len() <= 300 && read["excerptTail"].is_null());
}

#[test]
fn a_write_says_what_it_replaced() {
    let input = json!({ "file_path": "a.py", "content": "new" });
    let session = ClaudeCode::started()
        .call("Write", input.clone())
        .result("", json!({ "type": "update", "originalFile": "old" }))
        .call("Write", input)
        .result("", json!({ "type": "create", "originalFile": null }));
    let calls = events(session).payloads("tool_call");
    assert_eq!(
        calls[0]["input"],
        json!({ "file_path": "a.py", "content": "new", "previousContent": "old" })
    );
    assert_eq!(
        calls[1]["input"],
        json!({ "file_path": "a.py", "content": "new", "isNewFile": true })
    );
}

#[test]
fn turns_start_at_prompts_and_end_at_the_last_words() {
    let answered = || ClaudeCode::started().says("Done.");
    let slash = "<command-name>/fix</command-name><command-args>now</command-args>";
    let synthetic = json!({ "message": { "model": "<synthetic>", "content": [{ "type": "text", "text": "API Error" }] } });
    let cases = [
        (
            "words before a call",
            answered().bash("ls").exited(0, ""),
            "prompt tool_call tool_result",
            json!([]),
        ),
        (
            "a new prompt in mid-turn",
            answered().bash("ls").prompt("Stop."),
            "prompt tool_call turn_end prompt",
            json!([{}]),
        ),
        (
            "an interruption",
            answered().prompt("[Request interrupted by user]"),
            "prompt turn_end",
            json!([{ "interrupted": true }]),
        ),
        (
            "an unanswered slash command",
            answered().prompt(slash),
            "prompt turn_end",
            json!([{ "summary": "Done." }]),
        ),
        (
            "an answered slash command",
            answered().prompt(slash).says("Fixed."),
            "prompt turn_end prompt turn_end",
            json!([{ "summary": "Done." }, { "summary": "Fixed." }]),
        ),
        (
            "injected text, the program's words and an unknown line",
            answered()
                .line(
                    "user",
                    json!({ "isMeta": true, "message": { "content": "A skill" } }),
                )
                .prompt("<bash-input>ls</bash-input>")
                .line("assistant", synthetic)
                .raw(r#"{"type":"something-new"}"#),
            "prompt turn_end",
            json!([{ "summary": "Done." }]),
        ),
    ];
    for (name, session, kinds, ends) in cases {
        let events = events(session);
        assert_eq!(events.kinds(), kinds, "{name}");
        assert_eq!(events.outcomes("turn_end"), ends, "{name}");
    }
}

#[test]
fn a_programs_prompt_is_not_a_humans_and_starts_its_own_turn() {
    let notification = ClaudeCode::notification("b1", "completed", "It ended");
    let events = events(ClaudeCode::started().prompt(&notification));
    let prompts = events.0.iter().filter(|event| event["kind"] == "prompt");
    let prompts: Value = prompts
        .map(|event| json!([event["actor"], event["turnId"]]))
        .collect();
    assert_eq!(prompts, json!([["human", "turn-1"], ["system", "turn-2"]]));
}

#[test]
fn a_background_command_ends_only_where_its_end_is_recorded() {
    let running = || ClaudeCode::started().bash("pytest").in_background("b1");
    let failed = ClaudeCode::notification(
        "b1",
        "failed",
        "Command \"expect exit code 0\" failed with exit code 1",
    );
    let ask = |task: Value| {
        running()
            .call("TaskOutput", json!({ "task_id": "b1" }))
            .result("", json!({ "task": task }))
    };
    let cases = [
        (
            "a notification",
            running().prompt(&failed),
            json!([{ "exitCode": 1 }]),
        ),
        (
            "a notification that was queued first",
            running()
                .line("queue-operation", json!({ "content": failed }))
                .prompt(&failed),
            json!([{ "exitCode": 1 }]),
        ),
        (
            "another task's end",
            running().prompt(&replace(&failed, "b1", "b2")),
            json!([]),
        ),
        (
            "a notification in a file that was read",
            running().read("a.txt", &failed),
            json!([]),
        ),
        (
            "asked while it runs",
            ask(json!({ "status": "running", "output": "3 passed" })),
            json!([]),
        ),
        (
            "asked after its end",
            ask(json!({ "status": "completed", "exitCode": 0, "output": "3 passed" })),
            json!([{ "exitCode": 0, "excerpt": "3 passed" }]),
        ),
        (
            "stopped",
            running()
                .call("TaskStop", json!({ "task_id": "b1" }))
                .result("Stopped", json!({})),
            json!([{ "killed": true }]),
        ),
        (
            "its file read while it runs",
            running().read("/tmp/b1.output", "3 passed"),
            json!([]),
        ),
        (
            "its file read after its end",
            running().prompt(&failed).read("/tmp/b1.output", "1 failed"),
            json!([{ "exitCode": 1 }, { "exitCode": 1, "excerpt": "1 failed" }]),
        ),
        (
            "its file's tail",
            running()
                .prompt(&failed)
                .bash("tail -n 5 /tmp/b1.output")
                .exited(0, "1 failed"),
            json!([{ "exitCode": 1 }, { "exitCode": 1, "excerpt": "", "excerptTail": "1 failed", "truncated": true }]),
        ),
        (
            "its file filtered",
            running()
                .prompt(&failed)
                .bash("cat /tmp/b1.output | grep passed")
                .exited(0, "3 passed"),
            json!([{ "exitCode": 1 }]),
        ),
    ];
    for (name, session, expected) in cases {
        let events = events(session);
        assert_eq!(events.outcomes("background_result"), expected, "{name}");
        for end in events.payloads("background_result") {
            assert_eq!(end["toolUseId"], "toolu_1", "{name}");
        }
    }
}

#[test]
fn a_subagents_work_is_inline_or_else_a_gap() {
    let asked = |kind: &str| {
        ClaudeCode::started().call("Agent", json!({ "subagent_type": kind, "prompt": "Go." }))
    };
    let general = || asked("general-purpose");
    let subagent = general()
        .subagent("a1")
        .bash("pytest")
        .exited(0, "3 passed")
        .says("All pass.");
    let done =
        |calls: u32| json!({ "agentId": "a1", "status": "completed", "totalToolUseCount": calls });
    let launched = json!({ "agentId": "a1", "status": "async_launched" });
    let ended = ClaudeCode::notification("a1", "completed", "Agent completed");
    let cases = [
        (
            "recorded",
            general().progress(&subagent).result("", done(1)),
            "tool_call tool_result tool_result",
        ),
        (
            "partly recorded",
            general().progress(&subagent).result("", done(2)),
            "tool_call tool_result tool_result gap",
        ),
        (
            "not recorded",
            general().result("", done(1)),
            "tool_result gap",
        ),
        ("made no call", general().result("", done(0)), "tool_result"),
        (
            "refused",
            general().error("The user doesn't want to proceed"),
            "tool_result",
        ),
        (
            "interrupted",
            general().error("[Request interrupted by user for tool use]"),
            "tool_result gap",
        ),
        ("still at work", general(), "gap"),
        (
            "in the background",
            general().result("", launched.clone()).prompt(&ended),
            "tool_result gap turn_end prompt gap",
        ),
        (
            "only exploring, in the background",
            asked("Explore").result("", launched).prompt(&ended),
            "tool_result gap turn_end prompt",
        ),
    ];
    for (name, session, kinds) in cases {
        assert_eq!(
            events(session).kinds(),
            format!("prompt tool_call {kinds}"),
            "{name}"
        );
    }
    let calls = events(general().progress(&subagent)).payloads("tool_call");
    assert_eq!(
        calls[0]["input"],
        json!({ "subagent_type": "general-purpose" })
    );
    assert_eq!(calls[1]["agentId"], "a1");
}

#[test]
fn calls_whose_ids_were_masked_keep_their_own_results() {
    let session = ClaudeCode::started()
        .bash("pytest")
        .exited(1, "")
        .bash("ls")
        .exited(0, "");
    let events = Events::of(
        session
            .text()
            .replace("toolu_1", "MASKED")
            .replace("toolu_2", "MASKED"),
    );
    let ids = |kind| {
        Vec::from_iter(
            events
                .payloads(kind)
                .iter()
                .map(|payload| payload["toolUseId"].clone()),
        )
    };
    assert_eq!(ids("tool_call"), ids("tool_result"));
    assert_ne!(ids("tool_call")[0], ids("tool_call")[1]);
}

#[test]
fn the_model_and_its_changes_are_recorded() {
    let session = ClaudeCode::started().says("One.").says("Two.");
    let events = Events::of(replace(&session.text(), "model-a", "model-z"));
    assert_eq!(
        events.outcomes("session_start"),
        json!([{ "engine": "claude-code", "model": "model-z" }])
    );
    assert_eq!(
        events.outcomes("model_switch"),
        json!([{ "from": "model-z", "to": "model-a" }])
    );
}
