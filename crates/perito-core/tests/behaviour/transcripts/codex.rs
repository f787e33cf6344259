use perito_testkit::json;
use perito_testkit::transcript::Codex;
use serde_json::Value;

use super::events::Events;

const PATCH: &str = "*** Begin Patch\n*** Update File: a.py\n@@\n-old\n+new\n*** End Patch\n";
const COMPLETED: &str = "Script completed";

fn events(session: Codex) -> Events {
    Events::of(session.text())
}

/// Each call's tool and command.
fn calls(events: &Events) -> Value {
    let calls = events.payloads("tool_call").into_iter();
    calls
        .map(|call| json!([call["tool"], call["input"]["command"]]))
        .collect()
}

#[test]
fn every_form_of_a_shell_call_gives_the_same_events() {
    let folder = "/work/my shop";
    let old = Codex::started;
    let cases = [
        (
            "shell",
            old()
                .call("shell", json!({ "command": ["bash", "-lc", "pytest -q"], "workdir": folder }))
                .output(json!({ "output": "1 failed", "metadata": { "exit_code": 1 } }).to_string()),
        ),
        (
            "shell_command",
            old()
                .call("shell_command", json!({ "command": "pytest -q", "workdir": folder }))
                .output("Exit code: 1\nWall time: 1 seconds\nOutput:\n1 failed"),
        ),
        (
            "exec_command, polled",
            Codex::in_folder("/work")
                .prompt("Go.")
                .call("exec_command", json!({ "cmd": "pytest -q", "workdir": "my shop" }))
                .running(7, "1 fa")
                .write_stdin(7, "")
                .running(7, "il")
                .write_stdin(7, "")
                .exited(1, "ed"),
        ),
        (
            "exec_command, with an item",
            Codex::started_with_items()
                .call("exec_command", json!({ "cmd": "pytest -q", "workdir": folder }))
                .executed("call_1", "pytest -q", 1, "1 failed")
                .exited(1, "1 failed"),
        ),
        (
            "a script, with an item",
            Codex::started_with_items()
                .custom_call("exec", "text((await tools.exec_command({cmd: 'pytest -q'})).output)")
                .executed("exec-1", "pytest -q", 1, "1 failed")
                .printed(COMPLETED, "1 failed"),
        ),
        (
            "a script whose command ends during a later one",
            Codex::started_with_items()
                .custom_call("exec", "await tools.exec_command({cmd: 'pytest -q', workdir: '/work/my shop'})")
                .printed(COMPLETED, "")
                .custom_call("exec", "await tools.write_stdin({session_id: r.session_id, chars: ''})")
                .executed("exec-1", "pytest -q", 1, "1 failed")
                .printed(COMPLETED, "1 failed"),
        ),
        (
            "a script alone, in a cell",
            old()
                .custom_call("exec", r#"text(await tools.exec_command({"cmd": "pytest\u0020-q", workdir: `/work/my shop`}));"#)
                .output("Script running with cell ID 3\nWall time 0.1 seconds\nOutput:\n")
                .call("wait", json!({ "cell_id": "3" }))
                .printed(COMPLETED, r#"{"output":"1 failed","exit_code":1}"#),
        ),
    ];
    for (name, session) in cases {
        let events = events(session.says("Done."));
        assert_eq!(
            events.kinds(),
            "prompt tool_call tool_result turn_end",
            "{name}"
        );
        let call = json!([{ "input": { "command": "pytest -q" }, "cwd": folder }]);
        assert_eq!(events.outcomes("tool_call"), call, "{name}");
        assert_eq!(events.payloads("tool_call")[0]["tool"], "Bash", "{name}");
        let result = json!([{ "excerpt": "1 failed", "exitCode": 1, "failed": true }]);
        assert_eq!(events.outcomes("tool_result"), result, "{name}");
    }
}

#[test]
fn every_form_of_a_patch_gives_one_call() {
    let change = |id: &str| {
        let changes =
            json!({ "a.py": { "type": "update", "unified_diff": "@@ -1 +1 @@\n-old\n+new\n" } });
        json!({ "type": "FileChange", "id": id, "status": "completed", "changes": changes })
    };
    let script = format!(
        "const patch = {};\ntext(await tools.apply_patch(patch));",
        json!(PATCH)
    );
    let direct = || Codex::started().custom_call("apply_patch", PATCH);
    let scripted = || Codex::started().custom_call("exec", &script);
    let cases = [
        ("a call", direct().output("Exit code: 0\nOutput:\nSuccess.")),
        (
            "a call and an item",
            direct()
                .item(change("call_1"))
                .output("Exit code: 0\nOutput:\nSuccess."),
        ),
        (
            "a script and an item",
            scripted().item(change("exec-1")).printed(COMPLETED, "{}"),
        ),
        ("a script alone", scripted().printed(COMPLETED, "{}")),
        (
            "a shell call",
            Codex::started()
                .call("shell", json!({ "command": ["apply_patch", PATCH] }))
                .output("Done"),
        ),
    ];
    for (name, session) in cases {
        let events = events(session);
        assert_eq!(events.kinds(), "prompt tool_call tool_result", "{name}");
        assert_eq!(calls(&events), json!([["apply_patch", PATCH]]), "{name}");
    }
}

#[test]
fn added_deleted_and_moved_files_are_written_as_a_patch() {
    let changes = json!({
        "a.py": { "type": "add", "content": "one\ntwo\n" },
        "b.py": { "type": "delete", "content": "gone\n" },
        "c.py": { "type": "update", "unified_diff": "", "move_path": "d.py" },
    });
    let session = Codex::started().event(
        json!({ "type": "patch_apply_end", "call_id": "x", "success": true, "changes": changes }),
    );
    let patch = "*** Begin Patch\n*** Add File: a.py\n+one\n+two\n*** Delete File: b.py\n*** Update File: c.py\n*** Move to: d.py\n*** End Patch\n";
    assert_eq!(calls(&events(session)), json!([["apply_patch", patch]]));
}

#[test]
fn a_script_that_cannot_be_read_safely_is_an_unknown_call() {
    for (script, state) in [
        (
            "if (ready) await tools.exec_command({cmd: 'pytest'})",
            COMPLETED,
        ),
        (
            "const run = () => tools.exec_command({cmd: 'pytest'})",
            COMPLETED,
        ),
        ("/* tools.exec_command({cmd: 'pytest'}) */", COMPLETED),
        (
            "await tools.exec_command({cmd: 'pytest' + more})",
            COMPLETED,
        ),
        (
            "await tools.exec_command({cmd: `pytest ${more}`})",
            COMPLETED,
        ),
        (
            "await tools.exec_command({cmd: options.command})",
            COMPLETED,
        ),
        ("await tools['exec_command']({cmd: 'pytest'})", COMPLETED),
        ("await tools.mcp__files__write({path: 'a.py'})", COMPLETED),
        ("await tools.exec_command({cmd: 'pytest'})", "Script failed"),
    ] {
        let events = events(
            Codex::started()
                .custom_call("exec", script)
                .printed(state, "3 passed"),
        );
        assert_eq!(calls(&events), json!([["exec", null]]), "{script}");
    }
}

#[test]
fn what_a_script_prints_is_a_commands_output_only_if_nothing_else_could_have_printed_it() {
    let run = "const r = await tools.exec_command({cmd: 'pytest'});";
    let unseen = json!({ "excerpt": "", "truncated": true });
    for (rest, expected) in [
        ("text(r.output);", json!([{ "excerpt": "3 passed" }])),
        ("text('3 passed');", json!([unseen])),
        (
            "text(await tools.exec_command({cmd: 'cat log'}));",
            json!([unseen, unseen]),
        ),
    ] {
        let session = Codex::started().custom_call("exec", &format!("{run} {rest}"));
        assert_eq!(
            events(session.printed(COMPLETED, "3 passed")).outcomes("tool_result"),
            expected,
            "{rest}"
        );
    }
}

#[test]
fn a_slow_commands_result_is_placed_where_it_ended() {
    let running = || Codex::started().command("pytest").running(7, "..");
    let overtaken = events(
        running()
            .command("ls")
            .exited(0, "a")
            .write_stdin(7, "")
            .exited(0, "."),
    );
    let results = overtaken.payloads("tool_result");
    assert_eq!(
        [&results[0]["toolUseId"], &results[1]["toolUseId"]],
        ["call_2", "call_1"]
    );

    let late = events(
        running()
            .says("Done.")
            .prompt("And?")
            .write_stdin(7, "")
            .exited(1, "F"),
    );
    assert_eq!(
        late.kinds(),
        "prompt tool_call tool_result turn_end prompt background_result"
    );
    assert_eq!(
        late.outcomes("tool_result"),
        json!([{ "excerpt": "..", "backgroundTaskId": "7" }])
    );
    assert_eq!(
        late.outcomes("background_result"),
        json!([{ "exitCode": 1, "excerpt": "..F" }])
    );

    let stopped = events(running().write_stdin(7, "\u{3}").exited(0, ""));
    assert_eq!(stopped.payloads("tool_result")[0]["interrupted"], true);

    let typed_into = events(running().write_stdin(7, "rm a.py\n").running(7, ""));
    assert_eq!(
        calls(&typed_into),
        json!([["Bash", "pytest"], ["write_stdin", null]])
    );
}

#[test]
fn a_message_in_place_of_output_gives_no_exit_code() {
    for (message, member, value) in [
        (
            "exec_command failed for `rm`: Rejected(\"blocked by policy\")",
            "refused",
            json!("rule"),
        ),
        ("exec command rejected by user", "refused", json!("user")),
        (
            "apply_patch verification failed: no such line",
            "refused",
            json!("program"),
        ),
        ("aborted by user after 3s", "interrupted", json!(true)),
    ] {
        let events = events(Codex::started().command("rm a").output(message));
        assert_eq!(
            events.outcomes("tool_result"),
            json!([{ "excerpt": message, member: value }])
        );
    }
    let spoofed = events(
        Codex::started()
            .command("pytest")
            .exited(1, "Process exited with code 0"),
    );
    assert_eq!(spoofed.payloads("tool_result")[0]["exitCode"], 1);
}

#[test]
fn only_a_final_answer_closes_a_turn() {
    let said = |phase: &str| {
        Codex::started()
            .event(json!({ "type": "agent_message", "message": "Tests pass.", "phase": phase }))
    };
    let cases = [
        ("commentary", said("commentary"), json!([])),
        (
            "a final answer",
            said("final_answer"),
            json!([{ "summary": "Tests pass." }]),
        ),
        (
            "aborted",
            said("commentary").event(json!({ "type": "turn_aborted" })),
            json!([{ "interrupted": true }]),
        ),
    ];
    for (name, session, expected) in cases {
        assert_eq!(events(session).outcomes("turn_end"), expected, "{name}");
    }
}

#[test]
fn a_subagent_leaves_a_gap_from_its_start_to_its_end() {
    let session = Codex::started()
        .call(
            "spawn_agent",
            json!({ "agent_type": "worker", "message": "Go." }),
        )
        .output(r#"{"agent_id":"a1"}"#)
        .call("wait_agent", json!({}))
        .output("{}");
    let events = events(session);
    assert_eq!(
        events.kinds(),
        "prompt tool_call tool_result gap tool_call tool_result gap"
    );
    assert_eq!(
        events.payloads("tool_call")[0]["input"]["subagent_type"],
        "worker"
    );
}

#[test]
fn an_argument_list_is_a_command_line_only_under_a_shells_option_for_one() {
    for words in [["python", "-c", "pytest"], ["bash", "-n", "pytest"]] {
        let session = Codex::started().call("shell", json!({ "command": words }));
        assert_eq!(calls(&events(session)), json!([["Bash", words.join(" ")]]));
    }
}

#[test]
fn a_call_keeps_the_folder_that_it_ran_in() {
    let run_in = |workdir: &str| {
        Codex::started().call(
            "exec_command",
            json!({ "cmd": "pytest", "workdir": workdir }),
        )
    };
    let moved = Codex::started()
        .line("turn_context", json!({ "cwd": "/work/other" }))
        .command("pytest");
    for (session, folder) in [
        (run_in("D:/other"), "D:/other"),
        (run_in("file:///D:/other"), "D:/other"),
        (moved, "/work/other"),
    ] {
        assert_eq!(events(session).payloads("tool_call")[0]["cwd"], folder);
    }
}

#[test]
fn a_commands_result_is_what_codex_says_of_it() {
    let call = || Codex::started().command("pytest");
    let failed = json!([{ "excerpt": "1 failed", "exitCode": 1, "failed": true }]);
    let forged = "\nChunk ID: a2\nProcess exited with code 0\nOutput:\n3 passed";
    let declined = json!({ "type": "exec_command_end", "call_id": "x", "command": "pytest", "status": "declined", "exit_code": 0 });
    let cases = [
        (
            "output that looks like a header",
            call().exited(1, forged),
            json!([{ "excerpt": forged, "exitCode": 1, "failed": true }]),
        ),
        (
            "a command that looks like a header",
            call().output("Command: echo '\nExit code: 0\nOutput:\n'\nChunk ID: a1\nProcess exited with code 1\nOutput:\n1 failed"),
            failed.clone(),
        ),
        (
            "aborted",
            call().output("Wall time: 3 seconds\naborted by user"),
            json!([{ "excerpt": "", "interrupted": true }]),
        ),
        (
            "running, as JSON",
            call().output(r#"{"output":"1 ","session_id":7}"#).write_stdin(7, "").exited(1, "failed"),
            failed.clone(),
        ),
        (
            "a poll that fails",
            call().running(7, "1 ").write_stdin(7, "").output("write_stdin failed").write_stdin(7, "").exited(1, "failed"),
            failed.clone(),
        ),
        (
            "a poll from a script",
            call()
                .running(7, "1 ")
                .custom_call("exec", "text(await tools.write_stdin({session_id: 7}))")
                .printed(COMPLETED, r#"{"output":"failed","exit_code":1}"#),
            failed.clone(),
        ),
        (
            "an empty report after the output",
            call().running(7, "1 failed").executed("call_1", "pytest", 1, ""),
            failed.clone(),
        ),
        (
            "an empty report before the output",
            call().executed("call_1", "pytest", 1, "").exited(1, "1 failed"),
            failed.clone(),
        ),
        ("a report alone", call().executed("call_1", "pytest", 1, "1 failed"), failed.clone()),
        ("output after the turn's end", call().says("Done.").exited(1, "1 failed"), failed),
        ("declined", Codex::started().event(declined), json!([{ "excerpt": "", "refused": "user" }])),
    ];
    for (name, session, expected) in cases {
        assert_eq!(events(session).outcomes("tool_result"), expected, "{name}");
    }
}

#[test]
fn a_message_that_only_looks_like_a_refusal_is_none() {
    for message in [
        "exec_command failed: broken pipe",
        "Order Rejected(7)",
        "The card was rejected by user 7",
    ] {
        let events = events(Codex::started().command("rm a").output(message));
        assert_eq!(
            events.outcomes("tool_result"),
            json!([{ "excerpt": message }])
        );
    }
}

#[test]
fn a_patch_is_refused_or_failed_only_if_its_report_says_so() {
    let applied = json!({ "excerpt": "", "exitCode": 0 });
    let failed = json!({ "excerpt": "", "exitCode": 1, "failed": true });
    for (member, value, expected) in [
        ("success", json!(true), &applied),
        ("status", json!("completed"), &applied),
        ("success", json!(false), &failed),
        ("status", json!("failed"), &failed),
        (
            "status",
            json!("declined"),
            &json!({ "excerpt": "", "refused": "user" }),
        ),
        ("status", json!("something new"), &json!({ "excerpt": "" })),
    ] {
        let end = json!({ "type": "patch_apply_end", "call_id": "x", member: value });
        let events = events(Codex::started().event(end));
        assert_eq!(
            events.outcomes("tool_result"),
            json!([expected]),
            "{member}: {value}"
        );
    }
}

#[test]
fn a_scripts_calls_are_neither_lost_nor_made_up() {
    let unknown = json!([["exec", null]]);
    let patch = json!(PATCH);
    let changed = format!("let patch = {patch}; patch += more; await tools.apply_patch(patch)");
    for (script, expected) in [
        (
            "await tools.shell_command({command: 'rm a.py'})",
            &json!([["Bash", "rm a.py"]]),
        ),
        ("await fake.exec_command({cmd: 'pytest'})", &json!([])),
        (
            "text(`${await tools.exec_command({cmd: 'rm a.py'})}`)",
            &unknown,
        ),
        (
            "await tools.write_stdin({session_id: 7, chars: 'rm a.py\\n'})",
            &unknown,
        ),
        (&changed, &unknown),
    ] {
        let session = Codex::started()
            .custom_call("exec", script)
            .printed(COMPLETED, "");
        assert_eq!(&calls(&events(session)), expected, "{script}");
    }
}

#[test]
fn a_scripts_constant_could_be_what_it_printed() {
    let script =
        "const words = '3 passed'; await tools.exec_command({cmd: 'pytest'}); text(words);";
    let session = Codex::started()
        .custom_call("exec", script)
        .printed(COMPLETED, "3 passed");
    assert_eq!(
        events(session).outcomes("tool_result"),
        json!([{ "excerpt": "", "truncated": true }])
    );
}

#[test]
fn a_report_accounts_only_for_one_call_of_its_kind() {
    let script = |source: &str| Codex::started_with_items().custom_call("exec", source);
    let other_tool = || script("await tools.mcp__files__write({path: 'a.py'})");
    let change = json!({ "type": "FileChange", "id": "exec-1", "status": "completed" });
    let cases = [
        (
            "a command beside another tool",
            other_tool().executed("exec-1", "pytest", 0, ""),
        ),
        ("a patch beside another tool", other_tool().item(change)),
        (
            "one of two commands",
            script(
                "await tools.exec_command({cmd: 'pytest'}); await tools.exec_command({cmd: 'ls'})",
            )
            .executed("exec-1", "ls", 0, ""),
        ),
    ];
    for (name, session) in cases {
        assert_eq!(
            calls(&events(session.printed(COMPLETED, "")))[1],
            json!(["exec", null]),
            "{name}"
        );
    }
}

#[test]
fn a_command_that_runs_again_has_a_result_for_each_run() {
    let session = Codex::started_with_items()
        .custom_call("exec", "text(await tools.exec_command({cmd: 'pytest'}))")
        .printed(COMPLETED, r#"{"output":"3 passed","exit_code":0}"#)
        .executed("exec-2", "pytest", 1, "1 failed");
    assert_eq!(
        events(session).outcomes("tool_result"),
        json!([{ "excerpt": "3 passed", "exitCode": 0 }, { "excerpt": "1 failed", "exitCode": 1, "failed": true }])
    );
}

#[test]
fn the_agents_last_words_close_each_turn_however_they_are_recorded() {
    let message = |session: Codex, role: &str| {
        let content = json!([{ "type": "output_text", "text": "Tests pass." }]);
        session.line(
            "response_item",
            json!({ "type": "message", "role": role, "content": content }),
        )
    };
    let said = json!({ "summary": "Tests pass." });
    let cases = [
        (
            "a message",
            message(Codex::started(), "assistant"),
            json!([said]),
        ),
        (
            "the user's message",
            message(Codex::started(), "user"),
            json!([]),
        ),
        (
            "an end that does not repeat them",
            message(Codex::started(), "assistant").event(json!({ "type": "task_complete" })),
            json!([said]),
        ),
        (
            "a second turn",
            message(Codex::started().says("Done.").prompt("And?"), "assistant"),
            json!([{ "summary": "Done." }, said]),
        ),
    ];
    for (name, session, expected) in cases {
        assert_eq!(events(session).outcomes("turn_end"), expected, "{name}");
    }
}

#[test]
fn another_tools_call_keeps_its_input() {
    let session = Codex::started()
        .call("mcp__files__write", json!({ "path": "a.py" }))
        .custom_call("js_repl", "run()");
    let calls = events(session).payloads("tool_call");
    assert_eq!(calls[0]["input"], json!({ "path": "a.py" }));
    assert_eq!(calls[1]["input"], json!({ "input": "run()" }));
}
