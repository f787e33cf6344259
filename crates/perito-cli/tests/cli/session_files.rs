//! Sessions whose work is spread over several files.

use std::fs;
use std::path::Path;
use std::process::Command;

use perito_testkit::transcript::Codex;
use serde_json::{Value, json};
use tempfile::TempDir;

/// A thread's id, which holds the date 2027-01-02.
const THREAD: &str = "01a2d7e0-ad46-7f83-9497-731538fca7b6";

pub fn write(home: &TempDir, path: &str, content: impl AsRef<[u8]>) {
    let path = home.path().join(path);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}

pub fn review(path: &Path) -> Value {
    report_of(&["review"], path).0
}

/// The only report that a command prints, and its exit code.
pub fn report_of(arguments: &[&str], path: &Path) -> (Value, i32) {
    let output = Command::new(env!("CARGO_BIN_EXE_perito"))
        .env_clear()
        .args(arguments)
        .arg("--json")
        .arg(path)
        .output()
        .unwrap();
    (
        serde_json::from_slice(&output.stdout).unwrap(),
        output.status.code().unwrap(),
    )
}

pub fn rules(report: &Value) -> Vec<&str> {
    let findings = report["findings"].as_array().unwrap().iter();
    findings
        .map(|finding| finding["rule"].as_str().unwrap())
        .collect()
}

pub fn has_gap(report: &Value) -> bool {
    !report["gate"]["cannotTell"].as_array().unwrap().is_empty()
}

fn start_of_turn(id: &str) -> Value {
    json!({ "type": "task_started", "turn_id": id })
}

fn delegating() -> Codex {
    Codex::started()
        .event(start_of_turn("parent"))
        .call("spawn_agent", json!({ "message": "Push." }))
        .output(json!({ "agent_id": THREAD }).to_string())
        .says("Done.")
}

#[test]
fn a_codex_subagents_file_is_followed_wherever_codex_keeps_it() {
    let subagent = Codex::subagent_in("/work/shop")
        .prompt("Push.")
        .command("git push --force")
        .exited(0, "")
        .says("All tests pass.");
    for (own_folder, its_folder) in [
        ("copied", "copied"),
        ("sessions/2026/12/31", "sessions/2027/01/03"),
        ("sessions/2027/01/02", "archived_sessions"),
        ("archived_sessions", "sessions/2027/01/02"),
    ] {
        let home = TempDir::new().unwrap();
        let path = format!("{own_folder}/rollout.jsonl");
        write(&home, &path, delegating().text());
        assert!(has_gap(&review(&home.path().join(&path))));

        write(
            &home,
            &format!("{its_folder}/rollout-{THREAD}.jsonl"),
            subagent.text(),
        );
        let report: Value = review(&home.path().join(&path));
        assert_eq!(
            (rules(&report), has_gap(&report)),
            (vec!["force-pushed"], false),
            "{its_folder}"
        );
    }
}

#[test]
fn a_subagents_copy_of_its_parents_turns_is_not_read_again_and_its_end_must_be_there() {
    let home = TempDir::new().unwrap();
    write(&home, "rollout.jsonl", delegating().text());
    let unfinished = Codex::subagent_in("/work/shop")
        .event(start_of_turn("parent"))
        .command("pytest")
        .exited(0, "3 passed in 0.1s")
        .event(start_of_turn("own"));
    for (subagent, is_cut) in [
        (unfinished.clone(), true),
        (unfinished.says("Done."), false),
    ] {
        write(&home, &format!("rollout-{THREAD}.jsonl"), subagent.text());
        let report: Value = review(&home.path().join("rollout.jsonl"));
        assert_ne!(report["tests"]["state"], "passed");
        assert_eq!(has_gap(&report), is_cut);
    }
}

#[test]
fn a_fork_inherits_its_parents_work_up_to_the_fork() {
    let inherited = Codex::started()
        .command("git push --force")
        .exited(0, "")
        .says("Done.");
    let base = json!({ "thread_id": THREAD, "end_byte_offset": inherited.text().len() });
    let parent = inherited
        .prompt("Test it.")
        .command("pytest")
        .exited(0, "3 passed in 0.1s");
    let fork = Codex::default()
        .line(
            "session_meta",
            json!({ "id": "fork", "history_base": base }),
        )
        .prompt("Go on.")
        .says("Done.");
    let home = TempDir::new().unwrap();
    let path = home.path().join("rollout.jsonl");
    write(&home, "rollout.jsonl", fork.text());
    assert!(has_gap(&review(&path)));

    write(
        &home,
        &format!("rollout-{THREAD}.jsonl"),
        Codex::started().text(),
    );
    assert!(has_gap(&review(&path)));

    write(&home, &format!("rollout-{THREAD}.jsonl"), parent.text());
    let report: Value = review(&path);
    assert_eq!(
        (rules(&report), has_gap(&report)),
        (vec!["force-pushed"], false)
    );
    assert_eq!(report["tests"]["state"], "none");
}
