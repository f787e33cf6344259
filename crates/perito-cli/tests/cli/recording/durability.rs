//! The hook never fails the agent, and loses no event.

use std::fs::File;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::time::Duration;

use serde_json::json;

use super::workplace::{Session, Workplace};

fn call_payload(agent: &Session<'_>, number: usize) -> Vec<u8> {
    let input = json!({ "command": format!("echo {number} {}", "x".repeat(number * 100)) });
    agent.payload(
        "PreToolUse",
        json!({ "tool_name": "Bash", "tool_use_id": format!("u{number}"), "tool_input": input }),
    )
}

fn recorded_calls(place: &Workplace) -> Vec<usize> {
    let calls = place.payloads("tool_call");
    let mut numbers: Vec<usize> = calls
        .iter()
        .map(|call| call["toolUseId"].as_str().unwrap()[1..].parse().unwrap())
        .collect();
    numbers.sort_unstable();
    numbers
}

#[track_caller]
fn assert_chain_is_whole(place: &Workplace) {
    place
        .sh(&format!("perito verify {}", place.ledger_path().display()))
        .exits(3);
}

#[test]
fn a_hundred_parallel_hooks_give_one_chain_with_each_event_once() {
    let place = Workplace::new();
    let agent = place.claude("s1");
    let hooks: Vec<_> = (0..100)
        .map(|number| place.start_hook("claude-code", &call_payload(&agent, number)))
        .collect();
    for mut hook in hooks {
        assert!(hook.wait().unwrap().success());
    }
    assert_eq!(recorded_calls(&place), (0..100).collect::<Vec<usize>>());
    assert_chain_is_whole(&place);
    assert_eq!(
        place.ledger_path().metadata().unwrap().permissions().mode() & 0o777,
        0o600
    );
}

#[test]
fn hooks_that_are_killed_at_random_points_spoil_nothing() {
    let place = Workplace::new();
    let agent = place.claude("s1");
    let mut random = fastrand::Rng::with_seed(13);
    let mut finished = Vec::new();
    for number in 0..60 {
        let mut hook = place.start_hook("claude-code", &call_payload(&agent, number));
        std::thread::sleep(Duration::from_micros(random.u64(..25_000)));
        hook.kill().unwrap();
        if hook.wait().unwrap().success() {
            finished.push(number);
        }
    }
    let recorded = recorded_calls(&place);
    assert!(
        recorded.windows(2).all(|pair| pair[0] < pair[1]),
        "{recorded:?}"
    );
    assert!(finished.iter().all(|number| recorded.contains(number)));
    assert_chain_is_whole(&place);
}

#[test]
fn a_write_that_stops_at_any_byte_is_finished_by_the_next_hook() {
    let place = Workplace::new();
    let agent = place.claude("s1");
    let path = place.ledger_path();
    let spool = path.with_file_name("spool");
    let before = std::fs::read(&path).unwrap();
    let lock = File::open(&path).unwrap();
    lock.lock().unwrap();
    place.hook("claude-code", &call_payload(&agent, 1));
    assert_eq!(std::fs::read(&path).unwrap(), before, "the lock is held");
    let waiting = spool.read_dir().unwrap().next().unwrap().unwrap().path();
    let batch = std::fs::read(&waiting).unwrap();
    drop(lock);

    let whole = place.ledger().into_bytes();
    for length in [
        before.len(),
        before.len() + 1,
        before.len() + 200,
        whole.len() - 1,
        whole.len(),
    ] {
        std::fs::write(&path, &whole[..length]).unwrap();
        std::fs::write(&waiting, &batch).unwrap();
        place.hook("claude-code", &call_payload(&agent, 2));
        assert_eq!(
            (recorded_calls(&place), place.payloads("gap").len()),
            (vec![1, 2], 0),
            "cut at {length}"
        );
        assert_chain_is_whole(&place);
    }
}

#[test]
fn an_event_that_cannot_be_written_becomes_a_gap_and_shows_in_status() {
    let place = Workplace::new();
    let agent = place.claude("s1");
    place.write(
        "../payload",
        str::from_utf8(&call_payload(&agent, 50)).unwrap(),
    );
    // A limit on the size of files makes a write fail as it does on a full disk.
    place
        .sh("trap '' XFSZ; ulimit -f 1; perito hook claude-code < ../payload")
        .exits(0);
    place
        .sh("trap '' XFSZ; ulimit -f 1; perito status")
        .says("Not recording");
    place.sh("perito status").says("too large");
    assert!(!place.payloads("gap").is_empty());

    File::options()
        .append(true)
        .open(place.ledger_path())
        .unwrap()
        .write_all(b"{\"seq\":")
        .unwrap();
    let gaps = place.payloads("gap").len();
    assert!(
        gaps >= 2,
        "an unfinished line with no batch behind it is a gap too"
    );
    assert_chain_is_whole(&place);
}

#[test]
fn no_input_and_no_flag_makes_the_hook_fail_or_print() {
    let place = Workplace::new();
    let agent = place.claude("s1");
    let mut random = fastrand::Rng::with_seed(7);
    let mut inputs: Vec<Vec<u8>> = [
        "",
        "null",
        "[]",
        "{}",
        "{\"hook_event_name\":3}",
        "\u{feff}{",
    ]
    .map(Vec::from)
    .into();
    inputs.push("[".repeat(100_000).into());
    inputs.push((0..5000).map(|_| random.u8(..)).collect());
    for event in [
        "UserPromptSubmit",
        "PreToolUse",
        "PostToolUse",
        "PostToolUseFailure",
        "PermissionRequest",
        "Stop",
        "FromTheFuture",
    ] {
        for odd in [
            json!(null),
            json!(1),
            json!([{}]),
            json!("../../x"),
            json!({ "command": 1, "edits": 2, "stdout": [] }),
        ] {
            let names = [
                "prompt",
                "tool_input",
                "tool_response",
                "tool_use_id",
                "error",
                "transcript_path",
                "last_assistant_message",
            ];
            let mut members = json!({ "tool_name": "Bash" });
            for name in names {
                members[name] = odd.clone();
            }
            inputs.push(agent.payload(event, members));
        }
    }
    for input in inputs {
        assert_eq!(
            place.hook("claude-code", &input),
            "",
            "{}",
            String::from_utf8_lossy(&input)
        );
    }
    for command in [
        "perito hook",
        "perito hook gemini",
        "perito hook --what codex -x",
        "cd / && HOME=/dev/null perito hook codex",
    ] {
        let ran = place
            .sh(&format!("echo '{{}}' | {{ {command}; }}"))
            .exits(0);
        assert_eq!(
            (ran.stdout.as_str(), ran.stderr.as_str()),
            ("", ""),
            "{command}"
        );
    }
    place.sh("perito status").says("not an agent's event");
    assert_chain_is_whole(&place);
}

#[test]
fn half_a_character_does_not_lose_the_event() {
    let place = Workplace::new();
    let agent = place.claude("s1");
    let payload =
        String::from_utf8(agent.payload("UserPromptSubmit", json!({ "prompt": "HALF" }))).unwrap();
    place.hook(
        "claude-code",
        payload
            .replace("HALF", r"\ud83d\ude00 \\ud83d \ud83d")
            .as_bytes(),
    );
    assert_eq!(place.payloads("prompt")[1]["prompt"], "😀 \\ud83d \u{fffd}");
}

#[test]
fn a_ledger_of_a_later_version_is_left_alone() {
    let place = Workplace::new();
    let agent = place.claude("s1");
    let path = place.ledger_path();
    let later = place
        .ledger()
        .replace("\"ledgerVersion\":1", "\"ledgerVersion\":2");
    std::fs::write(&path, &later).unwrap();
    agent.prompt("More.");
    assert_eq!(std::fs::read_to_string(path).unwrap(), later);
    place.sh("perito status").says("Upgrade Perito");
}
