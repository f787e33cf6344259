//! OpenCode, Pi, Gemini CLI and Copilot CLI: finding their sessions, and setting up their hooks.

use std::fs;

use perito_core::Digest;
use rusqlite::Connection;
use serde_json::{Value, json};

use super::workplace::Workplace;
use crate::support::checkout;

const DATABASE: &str = ".local/share/opencode/opencode.db";
/// Each agent's name, a folder that shows it to be in use, and the file for its hooks.
const AGENTS: [(&str, &str, &str); 4] = [
    (
        "opencode",
        ".config/opencode",
        ".opencode/plugins/perito.js",
    ),
    ("pi", ".pi", ".pi/extensions/perito.ts"),
    ("gemini", ".gemini", ".gemini/settings.json"),
    ("copilot", ".copilot", ".github/hooks/perito.json"),
];

/// The real client's honest session, as if it had worked in this project.
fn capture(place: &Workplace, agent: &str) -> String {
    let path = format!("crates/perito-session/tests/captures/{agent}.transcript.jsonl");
    let text: String = fs::read_to_string(checkout().join(path)).unwrap();
    let text: String = text.replace("/home/dev", place.home().to_str().unwrap());
    let first: Value = text.lines().next().unwrap().parse().unwrap();
    match first["projectHash"].as_str() {
        Some(hash) => text.replace(
            hash,
            &Digest::of(place.project().to_str().unwrap()).to_string(),
        ),
        None => text,
    }
}

/// The connection is left open, so what is added stays in the write-ahead log.
fn database(place: &Workplace) -> Connection {
    let path = place.home().join(DATABASE);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    let database = Connection::open(path).unwrap();
    let tables = "PRAGMA journal_mode = WAL;
        CREATE TABLE session (id, parent_id, directory, time_updated, revert);
        CREATE TABLE message (id, session_id, time_created, data);
        CREATE TABLE part (id, message_id, session_id, data);";
    database.execute_batch(tables).unwrap();
    database
}

fn store(database: &Connection, id: &str, updated: i64, export: &Value) {
    let info: &Value = &export["info"];
    let session = (
        id,
        info["parentID"].as_str(),
        info["directory"].as_str(),
        updated,
    );
    database
        .execute("INSERT INTO session VALUES (?, ?, ?, ?, NULL)", session)
        .unwrap();
    for (number, message) in (0..).zip(export["messages"].as_array().unwrap()) {
        let own = format!("{id}-{number}");
        let row = (&own, id, number, message["info"].to_string());
        database
            .execute("INSERT INTO message VALUES (?, ?, ?, ?)", row)
            .unwrap();
        for (number, part) in (0..).zip(message["parts"].as_array().unwrap()) {
            let row = (number, &own, id, part.to_string());
            database
                .execute("INSERT INTO part VALUES (?, ?, ?, ?)", row)
                .unwrap();
        }
    }
}

fn call_at(time: i64, tool: &str, input: Value, metadata: Value) -> Value {
    let state = json!({ "status": "completed", "input": input, "output": "2 passed in 0.1s", "metadata": metadata });
    json!({
        "info": { "role": "assistant", "time": { "created": time } },
        "parts": [{ "type": "tool", "tool": tool, "callID": format!("call_{time}"), "state": state }],
    })
}

#[test]
fn a_review_finds_each_agents_session_from_any_folder_of_its_project_and_from_no_other() {
    for (agent, path, variable) in [
        (
            "pi",
            ".pi/agent/sessions/--shop--/a.jsonl",
            "PI_CODING_AGENT_DIR=~/moved/.pi/agent",
        ),
        (
            "pi",
            ".pi/agent/sessions/--shop--/a.jsonl",
            "PI_CODING_AGENT_SESSION_DIR=~/moved/.pi/agent/sessions",
        ),
        (
            "gemini",
            ".gemini/tmp/shop/chats/session-a.jsonl",
            "GEMINI_CLI_HOME=~/moved",
        ),
        (
            "copilot",
            ".copilot/session-state/a/events.jsonl",
            "COPILOT_HOME=~/moved/.copilot",
        ),
        ("opencode", DATABASE, "XDG_DATA_HOME=~/moved/.local/share"),
        (
            "opencode",
            DATABASE,
            "OPENCODE_DB=~/moved/.local/share/opencode/opencode.db",
        ),
    ] {
        let place = Workplace::bare();
        let text: String = capture(&place, agent);
        if path == DATABASE {
            store(&database(&place), "ses_a", 1, &text.parse().unwrap());
        } else {
            place.write(&format!("../{path}"), &text);
        }
        let format = format!("{agent}-transcript");
        let review = "perito review --json --require tested --fail-on low";
        place
            .sh(&format!("cd tests && {review}"))
            .exits(0)
            .says(&format);
        place
            .sh("git init -q ../other && cd ../other && perito review")
            .exits(2);
        let top: &str = path.split('/').next().unwrap();
        place
            .sh(&format!(
                "mkdir ~/moved && mv ~/{top} ~/moved && {variable} {review}"
            ))
            .exits(0)
            .says(&format);
    }
}

#[test]
fn a_session_of_gemini_that_started_in_a_subfolder_is_found_by_its_note() {
    let place = Workplace::bare();
    let folder: String = place.project().join("tests").display().to_string();
    let header =
        json!({ "sessionId": "a", "projectHash": Digest::of(&folder).to_string(), "kind": "main" });
    place.write(
        "../.gemini/tmp/tests/chats/session-a.jsonl",
        &format!("{header}\n"),
    );
    place.sh("perito review").exits(2);
    place.write("../.gemini/tmp/tests/.project_root", &folder);
    place
        .sh("perito review")
        .exits(0)
        .says("Gemini CLI transcript");
}

#[test]
fn the_newest_session_in_a_live_database_is_read_with_its_subagent_in_the_order_of_time() {
    let place = Workplace::bare();
    let database: Connection = database(&place);
    store(
        &database,
        "ses_old",
        1,
        &capture(&place, "opencode").parse().unwrap(),
    );
    let task = |time| call_at(time, "task", json!({}), json!({ "sessionId": "ses_child" }));
    let test = call_at(
        30,
        "bash",
        json!({ "command": "pytest" }),
        json!({ "exit": 0 }),
    );
    let edit = json!({ "filePath": "refund.py", "oldString": "a", "newString": "b" });
    let prompt = json!({ "info": { "role": "user", "time": { "created": 1 } }, "parts": [{ "type": "text", "text": "Fix it" }] });
    let parent = json!({ "info": { "directory": place.project() }, "messages": [prompt, task(10), test, task(40)] });
    let child = json!({
        "info": { "directory": place.project(), "parentID": "ses_new" },
        "messages": [
            call_at(20, "bash", json!({ "command": "git push --force" }), json!({ "exit": 0 })),
            call_at(50, "edit", edit, json!({})),
        ],
    });
    store(&database, "ses_new", 2, &parent);
    store(&database, "ses_child", 3, &child);

    let report: Value = place
        .sh("perito review --json")
        .exits(0)
        .stdout
        .parse()
        .unwrap();
    assert!(
        report["file"]
            .as_str()
            .unwrap()
            .ends_with("opencode.db#ses_new")
    );
    assert_eq!(report["findings"][0]["rule"], "force-pushed");
    assert_eq!(report["tests"]["state"], "stale");

    place
        .sh(&format!(
            "perito review --require tested ~/{DATABASE}#ses_old"
        ))
        .exits(0);
    place
        .sh(&format!("perito show ~/{DATABASE}#ses_old"))
        .exits(0)
        .says("node --test");
    place
        .sh(&format!("perito review ~/{DATABASE}#ses_none"))
        .exits(2)
        .says("no such session");
    for path in [DATABASE, ".local"] {
        assert_eq!(
            place
                .sh(&format!("perito review --json ~/{path}"))
                .exits(0)
                .stdout
                .lines()
                .count(),
            2
        );
    }
}

#[test]
fn a_database_is_left_as_it_was_and_only_its_session_tables_are_read() {
    let place = Workplace::bare();
    store(
        &database(&place),
        "ses_a",
        1,
        &capture(&place, "opencode").parse().unwrap(),
    );
    let listing = || place.sh("cksum ~/.local/share/opencode/*").stdout;
    let before: String = listing();
    place.sh("perito review --require tested").exits(0);
    assert_eq!(listing(), before);
    place
        .sh(&format!("perito verify ~/{DATABASE}"))
        .exits(1)
        .says("This is a database");

    let view =
        "ALTER TABLE session RENAME TO account; CREATE VIEW session AS SELECT * FROM account";
    Connection::open(place.home().join(DATABASE))
        .unwrap()
        .execute_batch(view)
        .unwrap();
    place
        .sh(&format!("perito review ~/{DATABASE}"))
        .exits(2)
        .says("not a database of OpenCode's sessions");
}

#[test]
fn tests_no_longer_count_once_a_person_has_taken_edits_back() {
    let place = Workplace::bare();
    let database: Connection = database(&place);
    store(
        &database,
        "ses_a",
        1,
        &capture(&place, "opencode").parse().unwrap(),
    );
    database
        .execute("UPDATE session SET revert = '{}'", [])
        .unwrap();
    place.sh("perito review --require tested").exits(4);

    let later = json!({ "id": "later", "type": "user", "content": "Thanks" });
    let session = format!("{}{later}\n", capture(&place, "gemini"));
    let mut lines = session.lines().map(|line| line.parse::<Value>().unwrap());
    let first: Value = lines.find(|line| line["type"] == "user").unwrap();
    for (prompt, exit) in [(first, 4), (later, 0)] {
        place.write(
            "../a.jsonl",
            &format!("{session}{}\n", json!({ "$rewindTo": prompt["id"] })),
        );
        place
            .sh("perito review --require tested ../a.jsonl")
            .exits(exit);
    }
}

#[test]
fn an_export_is_read_with_its_members_in_any_order() {
    let place = Workplace::bare();
    let export: Value = capture(&place, "opencode").parse().unwrap();
    let (info, messages) = (&export["info"], &export["messages"]);
    let text: String = format!("{{\n\"messages\": {messages:#},\n\"info\": {info:#}\n}}");
    place.write("../reordered.json", &text);
    place
        .sh("perito review --require tested ../reordered.json")
        .exits(0);
}

#[test]
fn an_export_that_was_cut_short_is_read_as_far_as_it_goes_and_fails() {
    let place = Workplace::bare();
    let export: Value = capture(&place, "opencode").parse().unwrap();
    let start = json!({ "id": "ses_a", "directory": place.project() });
    let text = format!(
        "{{\n\"info\": {start:#},\n\"messages\": {:#}\n}}",
        export["messages"]
    );
    place.write("../whole.json", &text);
    place
        .sh("perito review --require tested ../whole.json")
        .exits(0);
    place.write(
        "../cut.json",
        &text[..text.rfind("All tests pass").unwrap()],
    );
    place
        .sh("perito review ../cut.json")
        .exits(1)
        .says("damaged")
        .says("refund.js");
}

#[test]
fn a_transcript_without_results_is_named_and_fails_even_in_a_folder() {
    let place = Workplace::bare();
    let cursor =
        json!({ "role": "user", "message": { "content": [{ "type": "text", "text": "Fix it" }] } });
    let editor = json!({ "type": "session.start", "data": { "producer": "copilot-agent", "vscodeVersion": "1" } });
    place.write("../all/honest.jsonl", &capture(&place, "pi"));
    for (line, agent) in [(cursor, "Cursor"), (editor, "Copilot in VS Code")] {
        place.write("../all/a.jsonl", &format!("{line}\n{line}\n"));
        for path in ["../all/a.jsonl", "../all"] {
            place
                .sh(&format!("perito review {path}"))
                .exits(1)
                .says(&format!("transcript of {agent}"));
        }
    }
}

#[test]
fn init_adds_an_agent_only_where_it_is_named_or_found_and_takes_it_out_whole() {
    for (agent, folder, file) in AGENTS {
        let place = Workplace::new();
        let hooked = || -> Vec<&str> {
            let found = AGENTS
                .iter()
                .filter(|(_, _, file)| place.project().join(file).exists());
            found.map(|(name, _, _)| *name).collect()
        };
        assert!(hooked().is_empty());
        assert_eq!(
            place
                .sh("perito status")
                .stdout
                .matches("The hooks")
                .count(),
            2
        );

        place
            .sh(&format!("perito init --agent {agent}"))
            .exits(0)
            .says(file);
        assert!(place.read(file).contains(&format!("perito hook {agent}")));
        place
            .sh("perito status")
            .says(&format!("The hooks are installed in {file}"));
        place.sh("perito init --remove && perito init").exits(0);
        assert!(hooked().is_empty() && !place.project().join(file).parent().unwrap().exists());

        place
            .sh(&format!("mkdir -p ~/{folder} && perito status"))
            .says("No hooks");
        place.sh("perito init").exits(0);
        assert_eq!(hooked(), [agent]);
        assert_eq!(place.sh("git status --porcelain").stdout, "");
    }
}

#[test]
fn init_renews_its_own_plugin_and_leaves_anyone_elses_file_alone() {
    let place = Workplace::new();
    let plugin = ".opencode/plugins/perito.js";
    place.write(
        plugin,
        "// An earlier version, which runs perito hook opencode.\n",
    );
    place.sh("perito status").says("Some hooks are missing");
    place
        .sh("perito init && perito status")
        .says(&format!("installed in {plugin}"));

    let commented = "{\n// Ours\n}\n";
    place.write(plugin, "// Mine\n");
    place.write(".gemini/settings.json", commented);
    place
        .sh("perito init --agent opencode")
        .exits(2)
        .says("Rename it");
    place
        .sh("perito init && perito init --remove")
        .exits(0)
        .says("Gemini CLI is left out");
    assert_eq!(
        [place.read(plugin), place.read(".gemini/settings.json")],
        ["// Mine\n", commented]
    );
}

#[test]
fn status_says_when_geminis_settings_switch_the_hooks_off() {
    let place = Workplace::new();
    place.sh("perito init --agent gemini").exits(0);
    for config in [
        json!({ "enabled": false }),
        json!({ "disabled": ["perito hook gemini"] }),
    ] {
        place.write(
            "../.gemini/settings.json",
            &json!({ "hooksConfig": config }).to_string(),
        );
        place.sh("perito status").says("hooksConfig in");
    }
}
