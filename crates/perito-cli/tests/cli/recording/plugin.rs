//! The Claude Code plugin's Stop hook, in a project that has not been set up.

use std::fs;

use perito_testkit::transcript::ClaudeCode;
use serde_json::{Value, json};

use super::workplace::Workplace;

const PLUGIN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../plugin");
const CLAIM: &str = "All tests pass.";

fn false_claim() -> ClaudeCode {
    ClaudeCode::started()
        .bash("pytest")
        .exited(1, "1 failed in 0.1s")
        .says(CLAIM)
}

/// What the hook prints, or null. `variables` go before its command.
fn stop(place: &Workplace, session: &ClaudeCode, is_active: bool, variables: &str) -> Value {
    let transcript = place.home().join("session.jsonl");
    fs::write(&transcript, session.text()).unwrap();
    let payload = json!({
        "hook_event_name": "Stop", "session_id": "one", "cwd": place.project(), "transcript_path": transcript,
        "last_assistant_message": CLAIM, "stop_hook_active": is_active,
    });
    fs::write(place.home().join("payload"), payload.to_string()).unwrap();
    let script = format!("{variables} sh '{PLUGIN}/hooks/stop.sh' < ~/payload");
    let output = place
        .command("bash")
        .args(["-c", &script])
        .output()
        .unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
    serde_json::from_slice(&output.stdout).unwrap_or_default()
}

fn sent_back(session: ClaudeCode, reply: &Value) -> ClaudeCode {
    let content = format!("Stop hook feedback:\n{}", reply["reason"].as_str().unwrap());
    session.line(
        "user",
        json!({ "isMeta": true, "message": { "content": content } }),
    )
}

#[test]
fn it_sends_back_twice_at_most_and_stores_nothing() {
    let place = Workplace::bare();
    let first: Value = stop(&place, &false_claim(), false, "");
    assert!(
        first["reason"]
            .as_str()
            .unwrap()
            .contains("(claim-contradicted)")
    );
    let once = sent_back(false_claim(), &first);
    let mended = once
        .clone()
        .bash("pytest")
        .exited(0, "1 passed in 0.1s")
        .says(CLAIM);
    assert_eq!(stop(&place, &mended, true, ""), Value::Null);

    let again = once.says(CLAIM);
    let twice = sent_back(again.clone(), &stop(&place, &again, true, "")).says(CLAIM);
    let last: Value = stop(&place, &twice, true, "");
    assert!(last["decision"].is_null() && last["systemMessage"].is_string());
    assert_eq!(
        stop(&place, &twice.prompt("Well?").says(CLAIM), false, "")["decision"],
        "block"
    );
    assert!(!place.home().join(".local").exists());
}

#[test]
fn the_agent_may_stop_unless_the_transcript_shows_the_whole_turn_and_its_tries() {
    let place = Workplace::bare();
    assert!(stop(&place, &false_claim(), true, "")["decision"].is_null());
    assert_eq!(
        stop(&place, &false_claim().bash("pytest"), false, ""),
        Value::Null
    );
    place.sh("perito init --send-back").exits(0);
    assert_eq!(stop(&place, &false_claim(), false, ""), Value::Null);
}

#[test]
fn it_says_once_that_perito_is_missing() {
    let place = Workplace::bare();
    let without = || stop(&place, &false_claim(), false, "PATH=/usr/bin:/bin");
    assert!(
        without()["systemMessage"]
            .to_string()
            .contains("not on the PATH")
    );
    assert_eq!(without(), Value::Null);
}

#[test]
fn it_has_the_commands_version() {
    let manifest = fs::read_to_string(format!("{PLUGIN}/.claude-plugin/plugin.json")).unwrap();
    assert_eq!(
        manifest.parse::<Value>().unwrap()["version"],
        env!("CARGO_PKG_VERSION")
    );
}
