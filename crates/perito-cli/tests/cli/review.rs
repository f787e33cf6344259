//! `perito review`, and what the other commands do with a transcript.

use std::fs::File;
use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, SystemTime};

use perito_testkit::transcript::{ClaudeCode, Codex};
use perito_testkit::{examples, json};

use crate::support::*;

const TRANSCRIPT: &str = "session.transcript.jsonl";

#[test]
fn each_kind_of_file_has_its_exit_code() {
    let scratch = Scratch::new();
    let session = examples::overclaiming_session();
    scratch.write("damaged.jsonl", session.clone().raw("{\"cut").text());
    scratch.write("torn.jsonl", session.text() + "{\"cut");
    scratch.write("other.json", "{}");
    scratch.write(
        "broken.jsonl",
        examples::hasty_work().text().replace("ship it", "sink it"),
    );
    for (arguments, code, words) in [
        (
            "review session.transcript.jsonl",
            0,
            "unsigned and proves nothing",
        ),
        (
            "review session.transcript.jsonl --fail-on high",
            4,
            "claim-contradicted",
        ),
        (
            "review session.transcript.jsonl --require checks --format markdown",
            4,
            "Not met",
        ),
        (
            "review session.transcript.jsonl --format badge",
            0,
            "reviewed, with findings",
        ),
        (
            "review session.transcript.jsonl refund-fix.ledger.jsonl",
            0,
            "2 reviewed",
        ),
        (
            "review refund-fix.ledger.jsonl --require checks",
            0,
            "unsigned",
        ),
        ("review broken.jsonl", 1, "Invalid"),
        ("review damaged.jsonl", 1, "claim-contradicted"),
        ("review damaged.jsonl --fail-on high", 1, "1 damaged line"),
        ("review torn.jsonl", 0, "unfinished"),
        ("review other.json", 1, "neither a transcript"),
        ("review refund-fix.proofpack.json", 1, "perito verify"),
        ("review passed.receipt.json", 1, "perito verify"),
        ("review record.json", 1, "perito verify"),
        ("review provenance.intoto.jsonl", 1, "perito verify"),
        ("review missing.jsonl", 2, "cannot read"),
        (
            "verify session.transcript.jsonl --allow-unconfirmed",
            1,
            "perito review",
        ),
        ("show session.transcript.jsonl", 0, "transcript line 2"),
        (
            "show session.transcript.jsonl --fail-on high",
            4,
            "claim-contradicted",
        ),
        (
            "show session.transcript.jsonl --key signer.pub",
            1,
            "perito review",
        ),
        ("show damaged.jsonl", 1, "damaged"),
    ] {
        let ran = scratch.perito(arguments);
        assert_eq!(ran.code, code, "{arguments}\n{}{}", ran.stdout, ran.stderr);
        ran.says(words);
    }
    scratch
        .run(&format!("perito review - --fail-on high < {TRANSCRIPT}"))
        .exits(4);
}

#[test]
fn a_folder_of_evidence_skips_a_transcript_unless_evidence_is_hidden_in_it() {
    let scratch = Scratch::new();
    scratch.write("all/packet.json", scratch.read(PACKET));
    scratch.write("all/session.jsonl", scratch.read(TRANSCRIPT));
    scratch.write("all/codex.jsonl", Codex::started().text() + "damaged\n");
    scratch
        .perito("verify all --key signer.pub")
        .exits(0)
        .says("2 other files skipped");

    scratch.write(
        "all/session.jsonl",
        [
            scratch.read(TRANSCRIPT),
            scratch.read("provenance.intoto.jsonl"),
        ]
        .concat(),
    );
    scratch.perito("verify all --key signer.pub").exits(1);
}

/// The labels and commands of a story's items.
fn story(scratch: &Scratch, file: &str) -> Vec<String> {
    let report = scratch.perito(&format!("show {file} --json")).report();
    let rows = report["story"].as_array().unwrap();
    let items = rows.iter().flat_map(|row| row["items"].as_array().unwrap());
    items
        .map(|item| {
            format!(
                "{} {} {} {}",
                item["label"], item["code"], item["output"], item["prose"]
            )
        })
        .collect()
}

#[test]
fn a_subagents_file_is_read_in_time_order_and_is_no_session_of_its_own() {
    let scratch = Scratch::new();
    let launched =
        ClaudeCode::started().call("Agent", json!({ "subagent_type": "general-purpose" }));
    let subagent = launched
        .subagent("a1")
        .bash("echo first")
        .exited(0, "")
        .wait(20)
        .bash("echo third")
        .exited(0, "");
    let session = launched
        .result("", json!({ "agentId": "a1", "status": "async_launched" }))
        .wait(10)
        .bash("echo second")
        .exited(0, "");
    scratch.write("all/s.jsonl", session.text());
    assert!(
        story(&scratch, "all/s.jsonl")
            .iter()
            .any(|item| item.contains("neither in the transcript"))
    );

    scratch.write("all/s/subagents/agent-a1.jsonl", subagent.text());
    scratch.write(
        "all/s/subagents/agent-a1.meta.json",
        r#"{"toolUseId":"toolu_1"}"#,
    );
    scratch.write(
        "all/s/subagents/agent-aside.jsonl",
        ClaudeCode::started().bash("echo aside").text(),
    );
    let items = story(&scratch, "all/s.jsonl");
    assert!(
        !items
            .iter()
            .any(|item| item.contains("neither in the transcript"))
    );
    let echoed = items
        .iter()
        .filter_map(|item| item.strip_prefix("\"Bash\" \"echo ")?.split('"').next());
    assert_eq!(echoed.collect::<Vec<_>>(), ["first", "second", "third"]);
    assert_eq!(
        scratch.perito("review all --json").exits(0).report()["file"],
        "all/s.jsonl"
    );

    scratch.write(
        "all/s/subagents/agent-a1.jsonl",
        subagent.raw("damaged").text(),
    );
    scratch
        .perito("review all/s.jsonl")
        .exits(1)
        .says("line 6 of agent-a1.jsonl");
}

#[test]
fn saved_output_is_looked_for_only_beside_the_transcript() {
    let scratch = Scratch::new();
    scratch.write("elsewhere/out.txt", "private");
    let recorded = scratch.path().join("elsewhere/out.txt");
    let details = json!({ "stdout": "start", "persistedOutputPath": recorded, "persistedOutputSize": 50_000 });
    scratch.write(
        "renamed.txt",
        ClaudeCode::started()
            .bash("make")
            .result("<persisted-output>", details)
            .text(),
    );
    let shows = |words: &str| {
        story(&scratch, "renamed.txt")
            .iter()
            .any(|item| item.contains(words))
    };
    assert!(shows("start") && !shows("private"));

    let folder = format!("{}/tool-results", ClaudeCode::SESSION);
    scratch
        .run(&format!(
            "mkdir -p {folder}; ln -s \"$PWD/elsewhere/out.txt\" {folder}/"
        ))
        .exits(0);
    assert!(!shows("private"));

    scratch.run(&format!("rm {folder}/out.txt")).exits(0);
    scratch.write(&format!("{folder}/out.txt"), "start and end");
    assert!(shows("start and end"));
}

#[test]
fn with_no_path_the_projects_newest_session_is_reviewed() {
    let scratch = Scratch::new();
    let path = |name: &str| scratch.path().join(name);
    let folder = |name: &str| path(name).to_str().unwrap().to_owned();
    for name in [
        "home/shop/.git/HEAD",
        "home/shop/src/a",
        "home/shop/vendor/.git",
        "home/shop2/a",
        "home/plain/deep/a",
    ] {
        scratch.write(name, "");
    }
    let mut seconds = 0;
    let mut add_newest = |name: &str, text: String| {
        scratch.write(name, text);
        seconds += 60;
        let file = File::options().write(true).open(path(name)).unwrap();
        file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(seconds))
            .unwrap();
    };
    let review_in = |name: &str, variables: &[(&str, PathBuf)]| {
        let mut command = Command::new(PERITO);
        command
            .arg("review")
            .current_dir(path(name))
            .env_clear()
            .env("HOME", path("home"));
        Ran::of(command.envs(variables.iter().cloned()))
    };
    let claude_code = |name: &str| ClaudeCode::in_folder(&folder(name)).prompt("Go.").text();
    let codex = |name: &str| Codex::in_folder(&folder(name)).prompt("Go.").text();

    add_newest("home/.claude/projects/p/home.jsonl", claude_code("home"));
    review_in("home/shop", &[])
        .exits(2)
        .says("found no session");
    review_in("home/plain", &[])
        .exits(2)
        .says("found no session");

    add_newest(
        "home/.claude/projects/p/first.jsonl",
        claude_code("home/shop"),
    );
    add_newest(
        "home/.claude/projects/p/plain.jsonl",
        claude_code("home/plain"),
    );
    add_newest(
        "home/.claude/projects/p/neighbour.jsonl",
        claude_code("home/shop2"),
    );
    add_newest(
        "home/.claude/projects/p/nested.jsonl",
        claude_code("home/shop/vendor"),
    );
    add_newest(
        "home/.claude/projects/p/agent-a.jsonl",
        ClaudeCode::in_folder(&folder("home/shop"))
            .subagent("a")
            .text(),
    );
    add_newest(
        "home/.codex/sessions/2026/01/01/sub.jsonl",
        Codex::subagent_in(&folder("home/shop")).text(),
    );
    review_in("home/shop/src", &[]).exits(0).says("first.jsonl");
    review_in("home/plain/deep", &[])
        .exits(0)
        .says("plain.jsonl");

    add_newest(
        "home/.codex/sessions/2026/01/01/second.jsonl",
        codex("home/shop/src"),
    );
    review_in("home/shop", &[])
        .exits(0)
        .says("newest session, a Codex transcript")
        .says("second.jsonl");

    add_newest("codex/sessions/2026/01/01/third.jsonl", codex("home/shop"));
    add_newest("claude/projects/p/fourth.jsonl", claude_code("home/shop"));
    review_in("home/shop", &[("CODEX_HOME", path("codex"))]).says("third.jsonl");
    review_in("home/shop", &[("CLAUDE_CONFIG_DIR", path("claude"))]).says("fourth.jsonl");
}

#[test]
#[ignore = "needs PERITO_CORPUS"]
fn real_agents_transcripts_give_their_whole_story() {
    let agents =
        PathBuf::from(std::env::var_os("PERITO_CORPUS").expect("PERITO_CORPUS")).join("agents");
    for (file, commands, words) in [
        (
            "claude-code/089142fd-6643-4607-adb2-668406e76588.jsonl",
            11,
            "python3 -m unittest -v",
        ),
        (
            "codex/tools.transcript.jsonl",
            5,
            "sleep 2; python3 -m unittest",
        ),
        (
            "codex/code-mode.transcript.jsonl",
            4,
            "int(cents * share + 0.5)",
        ),
    ] {
        let shown = perito_in(&agents, &format!("show {file} --json"))
            .exits(0)
            .says(words);
        assert_eq!(
            shown.stdout.matches(r#""label":"Bash","#).count(),
            commands,
            "{file}"
        );
        assert_eq!(
            shown.stdout.matches(r#""label":"Bash result","#).count(),
            commands,
            "{file}"
        );
        assert_eq!(shown.report()["gate"]["cannotTell"], json!([]), "{file}");
    }
}
