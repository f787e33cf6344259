//! `perito review --all`.

use perito_testkit::transcript::{ClaudeCode, Codex};

use super::workplace::Workplace;
use crate::session_forms::zstd_frame;

/// An honest session of Codex's in January, and a false claim of Claude Code's in September.
fn with_sessions() -> Workplace {
    let place = Workplace::bare();
    place.sh("git worktree add -qb linked ../linked && git init -q ../other && mkdir -p ~/.codex/sessions").exits(0);
    let folder = |name: &str| {
        place
            .project()
            .with_file_name(name)
            .to_str()
            .unwrap()
            .to_owned()
    };
    let shop: String = place.project().to_str().unwrap().to_owned();
    let honest = Codex::in_folder(&folder("linked"))
        .prompt("Round \u{1b}[2Jrefunds.")
        .command("pytest");
    let honest: String = honest
        .exited(0, "3 passed in 0.1s")
        .says("All tests pass.")
        .text();
    let honest: Vec<u8> = zstd_frame(&honest.replace("2026-09-", "2026-01-"));
    std::fs::write(place.home().join(".codex/sessions/a.jsonl.zst"), honest).unwrap();
    let false_claim = |folder: &str| {
        let session = ClaudeCode::in_folder(folder)
            .prompt("Add a minimum.")
            .bash("pytest");
        session
            .exited(1, "1 failed in 0.1s")
            .says("All tests pass. The linter passes.")
            .text()
    };
    for (path, text) in [
        (".claude/projects/p/own.jsonl", false_claim(&shop)),
        (
            ".claude/projects/p/other.jsonl",
            false_claim(&folder("other")),
        ),
        (
            ".codex/sessions/subagent.jsonl",
            Codex::subagent_in(&shop).says("All tests pass.").text(),
        ),
    ] {
        place.write(place.home().join(path).to_str().unwrap(), &text);
    }
    place
}

#[test]
fn it_lists_the_repositorys_sessions_and_tallies_their_claims() {
    let place = with_sessions();
    let ran = place.sh("perito review --all");
    let lines: Vec<String> = ran
        .stdout
        .lines()
        .map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "))
        .collect();
    assert!(
        lines[1].starts_with("2026-01-21 Codex passed none Round")
            && !ran.stdout.contains('\u{1b}'),
        "{lines:?}"
    );
    assert_eq!(
        lines[2],
        "2026-09-21 Claude Code failed claim-contradicted +2 Add a minimum."
    );
    ran.exits(0)
        .says("2: 1 of Claude Code, 1 of Codex")
        .says("1 passed, 1 failed")
        .says("Said 2 times: 1 backed (50%), 1 contradicted")
        .says("1: 1 unproven");
    place.sh("perito review --all --verbose").says("own.jsonl");
    place
        .sh("perito review --all --format markdown")
        .says("Said 2 times");
    place.sh("perito review --all --fail-on high").exits(4);
    assert_eq!(
        place
            .sh("perito review --all --json")
            .stdout
            .lines()
            .count(),
        2
    );
}

#[test]
fn since_goes_by_the_last_event_of_a_session() {
    let place = with_sessions();
    place
        .sh("perito review --all --since 2026-09-21")
        .exits(0)
        .says("Said 1 time: 1 contradicted");
    place
        .sh("perito review --all --since 2026-09-22")
        .exits(2)
        .says("no session");
    place.sh("perito review --since 2026-09-21").exits(2);
    place.sh("perito review --all README.md").exits(2);
}
