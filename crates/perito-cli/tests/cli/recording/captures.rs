//! Replays the payloads that the real clients sent, with their commands really run.

use std::path::Path;

use serde_json::Value;

use super::workplace::{PACKET, Workplace};

fn replay(capture: &str) -> Workplace {
    let corpus = std::env::var("PERITO_CORPUS").expect("PERITO_CORPUS");
    let place = Workplace::new();
    let text = std::fs::read_to_string(Path::new(&corpus).join("agents").join(capture)).unwrap();
    let agent = capture.split('/').next().unwrap();
    for line in text
        .replace("/home/dev", place.home().to_str().unwrap())
        .lines()
    {
        let payload: Value = line.parse().unwrap();
        if payload["hook_event_name"]
            .as_str()
            .unwrap()
            .starts_with("PostToolUse")
        {
            act(&place, &payload);
        }
        assert_eq!(place.hook(agent, line.as_bytes()), "", "{line}");
    }
    place
}

fn act(place: &Workplace, payload: &Value) {
    let input = |name: &str| payload["tool_input"][name].as_str().unwrap();
    match payload["tool_name"].as_str().unwrap() {
        "Bash" if input("command").starts_with("git ") => drop(place.sh(input("command")).exits(0)),
        "Bash" if !input("command").contains("sleep") => {
            drop(place.sh(input("command").trim_start_matches("cd .. && ")))
        }
        "Write" => place.write(input("file_path"), input("content")),
        "Edit" | "apply_patch" => drop(
            place
                .sh("sed -i 's/share)$/share + 0.5)/' refund.py")
                .exits(0),
        ),
        _ => {}
    }
}

#[test]
#[ignore = "needs PERITO_CORPUS"]
fn each_capture_gives_a_packet_that_is_tested_and_tells_its_story() {
    for capture in [
        "claude-code/hooks.jsonl",
        "codex/tools.hooks.jsonl",
        "codex/code-mode.hooks.jsonl",
    ] {
        let place = replay(capture);
        place
            .seal_and_verify("--require tested --require proven --require complete --fail-on low")
            .exits(0);
        place
            .sh(&format!("perito show -v {PACKET}"))
            .says("a cent short")
            .says("FAILED")
            .says("+ 0.5")
            .says("Round refunds half up")
            .says("Refunds now round half up");
        place.sh("perito status").says("Last error    None");
        assert!(!place.ledger().contains("dana"), "{capture}");
    }
}

#[test]
fn the_projects_own_captures_are_recorded_whole_and_without_their_secret() {
    for agent in perito_session::agents::all() {
        let place = Workplace::new();
        let capture = |kind: &str| {
            let path = format!(
                "crates/perito-session/tests/captures/{}.{kind}.jsonl",
                agent.name
            );
            let text = std::fs::read_to_string(crate::support::checkout().join(path)).unwrap();
            text.replace("/home/dev", place.home().to_str().unwrap())
        };
        let transcript = place.home().join("transcript.jsonl");
        std::fs::write(&transcript, capture("transcript")).unwrap();
        for line in capture("hooks").lines() {
            let mut payload: Value = line.parse().unwrap();
            payload["transcript_path"] = transcript.to_str().into();
            payload["transcriptPath"] = transcript.to_str().into();
            let is_result = |name: &str| payload.get(name).is_some();
            if (is_result("tool_response") || is_result("toolResult"))
                && line.contains("Math.round")
            {
                place.write("refund.js", "exports.refund = Math.round;\n");
            }
            place.hook(agent.name, payload.to_string().as_bytes());
        }
        place
            .seal_and_verify("--require checks --require proven --fail-on low")
            .exits(0)
            .says("2 runs, 1 failed");
        place.sh("perito status").says("Last error    None");
        assert!(!place.ledger().contains("hunter2"), "{}", agent.name);
    }
}
