//! What `perito seal` publishes.

use serde_json::{Value, json};

use super::workplace::{PACKET, TESTS, Workplace};

fn last_seal(place: &Workplace) -> Value {
    place.sh("perito seal --yes --share all").exits(0);
    place.payloads("seal").pop().unwrap()
}

#[test]
fn it_shows_the_work_and_writes_only_after_a_yes() {
    let place = Workplace::new();
    place
        .sh("perito seal --yes")
        .exits(2)
        .says("no work is recorded on fix");
    place.mended().bash("git push --force");
    let ledger = place.ledger();
    for answer in ["true", "echo n", "echo"] {
        place
            .sh(&format!("{answer} | perito seal"))
            .exits(1)
            .says("force-pushed")
            .says("Would fail")
            .says("nothing was written");
    }
    place
        .sh("echo n | perito seal --share all")
        .exits(1)
        .says("a cent short");
    assert_eq!(place.ledger(), ledger);
    place
        .sh(&format!(
            "test ! -e {PACKET} && echo y | perito seal && perito seal --yes"
        ))
        .exits(0);
    assert_eq!(
        place.sh("ls -A .perito/evidence").stdout,
        "fix.proofpack.json\n"
    );
    place
        .sh("cd tests && perito seal --yes --out copy.json && perito verify copy.json")
        .exits(3);
    place
        .sh("perito seal --yes --base nowhere")
        .exits(2)
        .says("nowhere");
}

#[test]
fn a_redacted_event_keeps_its_place_and_the_ledger_can_disclose_it() {
    let place = Workplace::new();
    place.claude("s1").stop("Done.");
    place
        .sh("perito seal --yes --redact 99")
        .exits(2)
        .says("#99");
    place
        .sh("perito seal --yes --share all --redact 2")
        .exits(0);
    assert!(
        !place
            .sh(&format!("perito show -v {PACKET}"))
            .exits(3)
            .stdout
            .contains("a cent short")
    );
    let disclosed = format!(
        "perito show --require complete --with {} {PACKET}",
        place.ledger_path().display()
    );
    place.sh(&disclosed).exits(3).says("a cent short");
}

#[test]
fn work_that_ended_on_the_base_belongs_to_the_branch_that_commits_it() {
    let place = Workplace::new();
    place
        .sh("git switch -q main && git branch -qD fix")
        .exits(0);
    place.claude("unrelated").stop("Only talked.");
    let mut agent = place.claude("s1");
    agent.mend();
    agent.bash(TESTS);
    agent.stop("All tests pass.");
    place
        .sh("git switch -qc fix && git commit -qam Fix")
        .exits(0);
    place
        .seal_and_verify("--require tested --require proven")
        .exits(0);
    assert!(!place.published("--share all").contains("Only talked"));
}

#[test]
fn the_changes_are_those_that_git_would_commit() {
    let place = Workplace::new();
    let changes = r"git config core.autocrlf true; printf 'a\r\nb\r\n' > crlf.txt; echo x > 'año nuevo.sh'; chmod +x año*; ln -s refund.py link
        git mv .gitignore ignore-me; echo committed > early.txt; git add early.txt; git commit -qm Early early.txt
        echo gone > gone.txt; git add gone.txt; git commit -qm Gone gone.txt; rm gone.txt; chmod +x refund.py; git add -N .";
    place.sh(changes).exits(0);
    place.sh(&format!("perito run -- {TESTS}")).exits(1);
    let seal = last_seal(&place);
    let listed: Vec<String> = seal["tested"][0]["changes"]
        .as_array()
        .unwrap()
        .iter()
        .map(|change| {
            format!(
                "{} {} {}",
                change["mode"].as_str().unwrap(),
                change["oid"].as_str().unwrap_or(&"0".repeat(40)),
                change["path"].as_str().unwrap()
            )
        })
        .collect();
    let by_git = r"rm -r .perito/evidence; git add -A; git -c core.quotePath=false diff --cached --raw --no-abbrev --no-renames main | sed -E 's/^:\S+ (\S+) \S+ (\S+) .\t/\1 \2 /'";
    assert_eq!(
        listed,
        place.sh(by_git).stdout.lines().collect::<Vec<&str>>()
    );
    assert_eq!(
        seal["sealed"]["base"],
        json!(place.sh("git rev-parse main").stdout.trim())
    );
}

#[test]
fn a_repository_with_no_commit_can_be_recorded_and_sealed() {
    let place = Workplace::bare();
    place
        .sh("rm -rf .git && git init -q -b fix && perito init")
        .exits(0);
    let mut agent = place.claude("s1");
    agent.mend();
    agent.bash(TESTS);
    agent.stop("All tests pass.");
    place.seal_and_verify("--require tested").exits(0);
}
