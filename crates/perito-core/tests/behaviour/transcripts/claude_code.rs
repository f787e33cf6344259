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
    ] {
        let events = events(ClaudeCode::started().bash("git push").error(message));
        assert_eq!(
            events.outcomes("tool_result"),
            json!([{ "excerpt": message, "refused": by }])
        );
    }
}

#[test]
fn an_unfamiliar_error_leaves_it_open_whether_the_command_ran() {
    let message = "Something new went wrong.";
    let events = events(ClaudeCode::started().bash("git push").error(message));
    assert_eq!(
        events.outcomes("tool_result"),
        json!([{ "excerpt": message, "failed": true, "mayNotHaveRun": true }])
    );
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
            "prompt agent_message tool_call tool_result",
            json!([]),
        ),
        (
            "a new prompt in mid-turn",
            answered().bash("ls").prompt("Stop."),
            "prompt agent_message tool_call turn_end prompt",
            json!([{}]),
        ),
        (
            "an interruption",
            answered().prompt("[Request interrupted by user]"),
            "prompt agent_message turn_end",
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
            "approval_decision tool_result",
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

#[test]
fn a_command_that_was_sent_off_stopped_or_cut_is_not_shown_as_whole() {
    let call = || ClaudeCode::started().bash("pytest");
    let cut = "3 passed\n... [12 lines truncated] ...";
    let cases = [
        (
            "in the background, with no task named",
            ClaudeCode::started()
                .call(
                    "Bash",
                    json!({ "command": "pytest", "run_in_background": true }),
                )
                .exited(0, ""),
            json!({ "excerpt": "", "backgroundTaskId": "unknown" }),
        ),
        (
            "timed out, with no code",
            call().error("Command timed out"),
            json!({ "excerpt": "Command timed out", "failed": true, "interrupted": true }),
        ),
        (
            "failed, with no code",
            call().error("Command failed"),
            json!({ "excerpt": "Command failed", "failed": true }),
        ),
        (
            "failed, with saved output",
            call().error("<persisted-output>\nPreview (first 2KB):\nstart"),
            json!({ "excerpt": "start", "truncated": true, "failed": true }),
        ),
        (
            "stopped by the user",
            call().exited(1, "[Request interrupted by user]"),
            json!({ "excerpt": "[Request interrupted by user]", "exitCode": 1, "failed": true, "interrupted": true }),
        ),
        (
            "cut at its end",
            call().exited(0, cut),
            json!({ "excerpt": cut, "truncated": true, "exitCode": 0 }),
        ),
        (
            "cut at its end, with no details",
            call().result(cut, Value::Null),
            json!({ "excerpt": cut, "truncated": true, "exitCode": 0 }),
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
fn a_call_that_succeeded_is_not_refused_whatever_it_prints() {
    let words = "The user doesn't want to proceed with this tool use.";
    let session = ClaudeCode::started()
        .call("mcp__files__write", json!({}))
        .result(words, Value::Null);
    assert_eq!(
        events(session).outcomes("tool_result"),
        json!([{ "excerpt": words }])
    );
}

#[test]
fn calls_that_run_together_keep_their_own_results() {
    let block = |id: &str, content: &str| json!({ "type": "tool_result", "tool_use_id": id, "content": content });
    let content = [block("toolu_1", "3 passed"), block("toolu_2", "1 failed")];
    let both = || {
        ClaudeCode::started()
            .bash("pytest a")
            .bash("pytest b | cat")
    };
    let in_one_line = both().line(
        "user",
        json!({ "message": { "content": content }, "toolUseResult": { "stdout": "3 passed" } }),
    );
    let masked = both()
        .exited(0, "3 passed")
        .exited(0, "1 failed")
        .text()
        .replace("toolu_1", "toolu_2");
    for (name, text) in [
        ("in one line", in_one_line.text()),
        ("with equal ids", masked),
    ] {
        assert_eq!(
            Events::of(text).outcomes("tool_result"),
            json!([{ "excerpt": "3 passed", "exitCode": 0 }, { "excerpt": "1 failed", "exitCode": 0 }]),
            "{name}"
        );
    }
}

#[test]
fn a_background_commands_end_is_taken_only_from_news_of_it() {
    let running = || ClaudeCode::started().bash("pytest").in_background("b1");
    let news = |status, summary| ClaudeCode::notification("b1", status, summary);
    let failed = news("failed", "Command failed with exit code 1");
    let passed = news("completed", "Command completed (exit code 0)");
    let attached = |kind: &str, text: &str| {
        running().line(
            "attachment",
            json!({ "attachment": { "type": kind, "prompt": text } }),
        )
    };
    let asked_after = |notification: &str, task: Value| {
        running()
            .prompt(notification)
            .call("TaskOutput", json!({ "task_id": "b1" }))
            .result("", json!({ "task": task }))
    };
    let asked = ClaudeCode::started().call("Agent", json!({}));
    let subagent = asked
        .subagent("a1")
        .bash("pytest")
        .in_background("b1")
        .prompt(&failed);
    let cases = [
        (
            "news during a turn",
            attached("queued_command", &failed),
            json!([{ "exitCode": 1 }]),
        ),
        (
            "news for a subagent",
            asked.progress(&subagent),
            json!([{ "exitCode": 1 }]),
        ),
        (
            "another kind of attachment",
            attached("file", &passed),
            json!([]),
        ),
        (
            "news that a prompt quotes",
            running().line(
                "queue-operation",
                json!({ "content": format!("Wait for {passed}") }),
            ),
            json!([]),
        ),
        (
            "a code that comes later",
            asked_after(
                &news("completed", "It ended"),
                json!({ "status": "failed", "exitCode": 1 }),
            ),
            json!([{}, { "exitCode": 1, "excerpt": "" }]),
        ),
        (
            "a later status with no code",
            asked_after(&failed, json!({ "status": "completed" })),
            json!([{ "exitCode": 1 }, { "exitCode": 1, "excerpt": "" }]),
        ),
        (
            "a success after it was killed",
            asked_after(
                &news("killed", "It was stopped"),
                json!({ "status": "completed", "exitCode": 0 }),
            ),
            json!([{ "killed": true }, { "killed": true, "excerpt": "" }]),
        ),
    ];
    for (name, session, expected) in cases {
        assert_eq!(
            events(session).outcomes("background_result"),
            expected,
            "{name}"
        );
    }
}

#[test]
fn a_background_commands_output_is_only_what_was_read_of_its_file() {
    let ended = || {
        ClaudeCode::started()
            .bash("pytest")
            .in_background("b1")
            .prompt(&ClaudeCode::notification("b1", "completed", "It ended"))
    };
    let read_line = |line: u32| {
        let file =
            json!({ "content": "3 passed", "startLine": line, "numLines": 1, "totalLines": 2 });
        ended()
            .call("Read", json!({ "file_path": "/tmp/b1.output" }))
            .result("", json!({ "file": file }))
    };
    let cases = [
        (
            "its start",
            read_line(1),
            json!([{}, { "excerpt": "3 passed", "truncated": true }]),
        ),
        (
            "its end",
            read_line(2),
            json!([{}, { "excerpt": "", "excerptTail": "3 passed", "truncated": true }]),
        ),
        (
            "a read that failed",
            ended().bash("cat /tmp/b1.output").exited(1, "No such file"),
            json!([{}]),
        ),
        (
            "a read that was saved elsewhere",
            ended()
                .bash("cat /tmp/b1.output")
                .exited(0, "<persisted-output>\n3 passed"),
            json!([{}]),
        ),
        (
            "a path that is computed",
            ended().bash("cat $OLD/b1.output").exited(0, "3 passed"),
            json!([{}]),
        ),
    ];
    for (name, session, expected) in cases {
        assert_eq!(
            events(session).outcomes("background_result"),
            expected,
            "{name}"
        );
    }
}

#[test]
fn a_subagent_that_may_have_worked_unseen_leaves_a_gap() {
    let asked = || ClaudeCode::started().call("Agent", json!({}));
    let hook = json!({ "data": { "type": "hook_progress" }, "parentToolUseID": "toolu_1" });
    let cases = [
        (
            "in the background at the end",
            asked().result("", json!({ "agentId": "a1", "status": "async_launched" })),
            "tool_result gap gap",
        ),
        (
            "with only a hook's progress",
            asked().line("progress", hook),
            "gap",
        ),
        ("failed", asked().error("API Error: 500"), "tool_result gap"),
        (
            "answering like a refusal",
            asked().result("Agent types are now checked.", Value::Null),
            "tool_result gap",
        ),
        (
            "started by a skill",
            ClaudeCode::started()
                .call("Skill", json!({}))
                .result("", json!({ "agentId": "a1" })),
            "tool_result gap",
        ),
    ];
    for (name, session, kinds) in cases {
        assert_eq!(
            events(session).kinds(),
            format!("prompt tool_call {kinds}"),
            "{name}"
        );
    }
}

#[test]
fn a_subagents_calls_are_kept_and_its_words_count_only_in_its_own_file() {
    let asked = || ClaudeCode::started().call("Skill", json!({}));
    let subagent = asked()
        .subagent("a1")
        .bash("pytest")
        .exited(1, "")
        .says("All tests pass.");
    let nested = asked()
        .progress(&subagent)
        .text()
        .replace("agent_progress", "skill_progress");
    let cases = [
        (
            "under a skill",
            nested,
            "prompt tool_call tool_call tool_result",
        ),
        (
            "among the session's lines",
            asked().text() + &subagent.text(),
            "prompt tool_call tool_call tool_result",
        ),
        (
            "in its own file",
            subagent.text(),
            "prompt tool_call tool_result turn_end",
        ),
    ];
    for (name, text, kinds) in cases {
        assert_eq!(Events::of(text).kinds(), kinds, "{name}");
    }
}

#[test]
fn words_that_lead_to_a_call_do_not_close_a_turn() {
    let content = json!([{ "type": "text", "text": "All tests pass." }]);
    let message = json!({ "message": { "content": content, "stop_reason": "tool_use" } });
    assert_eq!(
        events(ClaudeCode::started().line("assistant", message)).kinds(),
        "prompt agent_message"
    );
}

#[test]
fn a_result_that_is_written_before_its_call_is_still_its_result() {
    let in_order: String = ClaudeCode::started()
        .bash("pytest")
        .error("Exit code 1")
        .text();
    let mut lines: Vec<&str> = in_order.lines().collect();
    let count: usize = lines.len();
    lines.swap(count - 1, count - 2);
    let events = Events::of(lines.join("\n") + "\n");
    assert_eq!(events.outcomes("tool_result")[0]["exitCode"], 1);
    assert_eq!(events.outcomes("gap"), json!([]));
}
