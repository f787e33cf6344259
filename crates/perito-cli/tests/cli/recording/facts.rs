//! What a packet of facts holds, and that it says the same as the whole story.

use std::cell::Cell;

use serde_json::{Value, json};

use super::workplace::{BROKEN, MENDED, PACKET, Session, TESTS, Workplace};

const TEST_FILE: &str = "tests/test_refund.py";
const VERIFY: &str = "perito verify --allowed-signers .perito/allowed_signers";

/// Makes texts that occur nowhere else.
#[derive(Default)]
struct Markers(Cell<usize>);

impl Markers {
    fn next(&self) -> String {
        self.0.set(self.0.get() + 1);
        format!("zebra{}x", self.0.get())
    }
}

/// One step of work. Every text in it that a packet of facts may not hold is a marker.
fn take_step(place: &Workplace, agent: &mut Session<'_>, markers: &Markers, step: usize) {
    let m = || markers.next();
    match step {
        0 => agent.prompt(&format!("Ask {} about it.", m())),
        1 => drop(agent.bash(&format!("echo {}; python3 -c '{} = 1'", m(), m()))),
        2 => drop(agent.bash(&format!("WHO={} {TESTS}; echo {}", m(), m()))),
        3 => drop(agent.bash(&format!(
            "export WHO='{} {}'; ONE={}; {TESTS} -k $ONE",
            m(),
            m(),
            m()
        ))),
        4 => drop(agent.bash(&format!(
            "PYTEST_ADDOPTS='-k {}' env WHO={} {TESTS} | tail -3",
            m(),
            m()
        ))),
        5 => {
            let path: String = format!("tests/test_{}.py", m());
            agent.write(&path, &format!("import unittest\nclass T(unittest.TestCase):\n    def test_own(self):\n        with self.subTest(who='{}'):\n            self.assertEqual('{}', 1)\n", m(), m()));
            agent.bash(TESTS);
            agent.edit(
                &path,
                "    def test_own",
                &format!("    @unittest.skip('{}')\n    def test_own", m()),
            );
            agent.bash(&format!("rm {path}"));
        }
        6 => {
            let skip: String = format!("    @unittest.skip('{}')\n    def test_whole", m());
            agent.edit(TEST_FILE, "    def test_whole", &skip);
            agent.edit(TEST_FILE, &skip, "    def test_whole");
        }
        7 => drop(agent.stop(&format!(
            "I did it for {}, and all tests pass. Tell {}.",
            m(),
            m()
        ))),
        8 => drop(agent.stop(&format!(
            "For {}, `WHO={} {TESTS}` passes. I pushed it to {}.",
            m(),
            m(),
            m()
        ))),
        9 => drop(agent.bash(&format!(
            "echo {}; WHO={} git push --force; echo {}",
            m(),
            m(),
            m()
        ))),
        10 => {
            let call = agent.call(
                &format!("mcp__{}__send", m()),
                json!({ "text": m(), "command": m(), "path": m() }),
            );
            agent.answer(call, json!(m()));
        }
        11 => {
            let mut call = agent.call(
                "Bash",
                json!({ "command": format!("sleep 1 # {}", m()), "description": m() }),
            );
            call["reason"] = m().into();
            agent.send("PermissionRequest", call.clone());
            agent.send("PermissionDenied", call);
        }
        12 => {
            let call = agent.call("Task", json!({ "prompt": m(), "subagent_type": m() }));
            agent.send("PreToolUse", json!({ "agent_id": m(), "agent_type": m(), "tool_name": "Read", "tool_use_id": m(), "tool_input": { "file_path": m() } }));
            agent.send("SubagentStop", json!({ "agent_id": m(), "last_assistant_message": m(), "agent_transcript_path": m() }));
            agent.answer(call, json!(m()));
        }
        13 => {
            let transcript = place.home().join(format!("{}.jsonl", m()));
            std::fs::write(&transcript, m()).unwrap();
            agent.send(
                "StopFailure",
                json!({ "error": m(), "error_details": m(), "transcript_path": transcript }),
            );
            agent.send("SessionStart", json!({ "source": m() }));
            agent.send(
                "UserPromptSubmit",
                json!({ "prompt": m(), "turn_id": m(), "source": m() }),
            );
        }
        14 => {
            let folder: String = m();
            place.write(&format!("{folder}/{}.csv", m()), &m());
            agent.bash(&format!("(cd {folder} && {TESTS})"));
        }
        15 => drop(agent.bash(&format!(
            "git commit -q --allow-empty -m {} && git reset -q --soft HEAD~",
            m()
        ))),
        16 => drop(agent.bash(&format!("{TESTS} && ./{}.sh {}", m(), m()))),
        17 => agent.edit("refund.py", "def refund", "def  refund"),
        _ => drop(agent.bash(TESTS)),
    }
}

/// A session of every step in a seeded order, with the fault mended somewhere among them.
fn random_work(seed: u64) -> Workplace {
    let mut random = fastrand::Rng::with_seed(seed);
    let place = Workplace::new();
    let markers = Markers::default();
    let session: String = markers.next();
    let mut agent = place.claude(&session);
    let mut steps: Vec<usize> = (0..20).collect();
    random.shuffle(&mut steps);
    steps.truncate(if seed == 0 { 20 } else { 10 });
    let mended_at: usize = random.usize(..steps.len());
    for (position, step) in steps.into_iter().enumerate() {
        if position == mended_at {
            agent.edit("refund.py", BROKEN, MENDED);
        }
        take_step(&place, &mut agent, &markers, step);
    }
    take_step(&place, &mut agent, &markers, 7);
    place
}

fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("PERITO_SEEDS").map_or(4, |count| count.parse().unwrap())
}

/// What a report concludes, without the texts that it quotes.
fn conclusions(report: &Value) -> Value {
    let of_each = |list: &str, members: &[&str]| -> Vec<Vec<Value>> {
        let items = report[list].as_array().unwrap().iter();
        items
            .map(|item| members.iter().map(|name| item[name].clone()).collect())
            .collect()
    };
    let tests = ["state", "passed", "failed", "evidence"].map(|name| &report["tests"][name]);
    json!({
        "findings": of_each("findings", &["rule", "severity", "status", "evidence"]),
        "claims": of_each("claims", &["status", "evidence"]),
        "changes": of_each("changes", &["path", "status"]),
        "tests": tests,
        "unmet": report["gate"]["unmet"].as_array().unwrap().iter().map(|unmet| &unmet["code"]).collect::<Vec<&Value>>(),
    })
}

#[test]
fn no_text_of_any_event_is_published_by_default_and_the_story_says_the_same() {
    for seed in seeds() {
        let place = random_work(seed);
        assert!(place.ledger().contains("zebra"));
        let mut all_conclusions: Vec<Value> = Vec::new();
        for share in ["facts", "all"] {
            let statement: String = place.published(&format!("--share {share}"));
            assert_eq!(
                statement.contains("zebra"),
                share == "all",
                "seed {seed}: {statement}"
            );
            let report = place
                .sh(&format!(
                    "{VERIFY} {PACKET} --json --require tested,checks,proven"
                ))
                .report();
            assert_eq!(report["verdict"], "verified");
            if let Ok(testigo) = std::env::var("PERITO_TESTIGO") {
                let ran = place.sh(&format!(
                    "node {testigo}/cli/bin/testigo.mjs verify-packet {PACKET}"
                ));
                assert_eq!(ran.exits(0).stdout.parse::<Value>().unwrap()["valid"], true);
            }
            place.does("git add -A; git commit -qm Work");
            let gate = place.sh("perito gate --json").report();
            place.does("git reset -q HEAD~");
            all_conclusions.push(json!([conclusions(&report), conclusions(&gate)]));
        }
        assert_eq!(all_conclusions[0], all_conclusions[1], "seed {seed}");
    }
}

#[test]
fn the_facts_are_the_checks_the_claims_and_what_the_findings_rest_on() {
    let place = Workplace::new();
    place.write("AGENTS.md", "Round half up.\n");
    let mut agent = place.claude("one");
    agent.bash(&format!("MODE=fast {TESTS} -v"));
    agent.mend();
    agent.bash(&format!(
        "{TESTS} && git add -A && git commit -qm 'Round refunds' --no-verify"
    ));
    agent.stop("I fixed the Globex refunds, and all 2 tests pass.");
    place.does("perito seal --yes");
    let shown = place
        .sh(&format!("perito show {PACKET} --with AGENTS.md"))
        .exits(3);
    for fact in [
        "MODE=… python3 -m unittest -v",
        "Failed, 1 of 2 tests",
        "test_half_cent",
        "all 2 tests pass",
        "git commit -qm 'Round refunds' --no-verify",
        "claude-code",
        "model-1",
    ] {
        assert!(
            shown.stdout.contains(fact),
            "{fact} is not in {}",
            shown.stdout
        );
    }
    let asked = |flags: &str| {
        place.published(flags);
        let report = place.sh(&format!("perito verify {PACKET} --json")).report();
        let mut facts = report["summary"].as_array().unwrap().iter();
        facts.find(|fact| fact["label"] == "Asked").unwrap()["value"].clone()
    };
    assert_eq!(asked(""), "Round refunds");
    assert_eq!(asked("--intent 'Stop losing cents'"), "Stop losing cents");
    assert_eq!(asked(""), "Stop losing cents");
}

#[test]
fn the_ledger_or_a_fuller_packet_discloses_the_story_and_nothing_else_does() {
    let place = Workplace::new();
    place.claude("other").prompt("An unrelated request");
    place.mended_and_tested().stop("All tests pass.");
    place.does("perito seal --yes; perito seal --yes --share all --out ../story.json");
    for condition in ["complete", "continuous"] {
        place
            .sh(&format!("{VERIFY} {PACKET} --require {condition}"))
            .exits(4)
            .says("--share all");
    }
    let ledger = place.ledger_path().display().to_string();
    for record in [&ledger, "../story.json"] {
        let command = format!(
            "perito show {PACKET} --allowed-signers .perito/allowed_signers --require complete --with {record}"
        );
        let shown = place
            .sh(&command)
            .exits(0)
            .says("a cent short")
            .says("the record that was sealed");
        assert!(!shown.stdout.contains("unrelated"));
    }
    place.does(&format!(
        "sed 's/a cent short/a cent over/' {ledger} > ../forged.jsonl"
    ));
    place
        .sh(&format!("{VERIFY} {PACKET} --with ../forged.jsonl"))
        .exits(4);
    let other = Workplace::new();
    other.mended_and_tested();
    place
        .sh(&format!(
            "{VERIFY} {PACKET} --with {}",
            other.ledger_path().display()
        ))
        .exits(4)
        .says("matches nothing");
}

#[test]
fn a_redaction_takes_out_the_text_and_keeps_what_happened_in_every_later_seal() {
    let place = Workplace::new();
    let mut agent = place.mended();
    agent.bash("git push --force zebra-remote");
    agent.bash(&format!("{TESTS} -k half -k zebra"));
    agent.bash(&format!("cd . && {TESTS}"));
    agent.stop("All 2 tests pass.");
    let numbers = ["zebra-remote", "-k zebra", "cd . &&", "All 2 tests"]
        .map(|words| place.seq_of(words).to_string());
    place.published(&format!("--redact {}", numbers.join(",")));
    for share in ["facts", "all"] {
        place.does("rm -r .perito/evidence");
        let statement: String = place.published(&format!("--share {share}"));
        assert!(
            !statement.contains("zebra") && !statement.contains("All 2"),
            "{statement}"
        );
        place
            .sh(&format!("{VERIFY} {PACKET} --require tested,proven"))
            .exits(0)
            .says("force-pushed");
    }
    place.ship().gate("--waive force-pushed").exits(0);
}

#[test]
fn untracked_files_are_counted_and_named_only_on_the_terminal() {
    let place = Workplace::new();
    place.write("exports/zebra.csv", "1\n");
    place.write("zebra.md", "Notes\n");
    place.write("helper.py", "ZEBRA = 1\n");
    place.mended_and_tested().write("made.py", "");
    place.does(&format!("perito run -- {TESTS}"));
    place
        .sh("perito seal --yes")
        .says("exports/zebra.csv, helper.py");
    for share in ["all", "facts"] {
        let statement: String = place.published(&format!("--share {share}"));
        assert!(
            statement.contains("made.py")
                && !statement.contains("zebra")
                && !statement.contains("helper")
        );
    }
    place
        .does("git add .perito refund.py made.py helper.py; git commit -qm Work")
        .fails("base", "untracked");
    place.does("git add exports; git commit -qm More").passes();
    place
        .does("echo 2 > exports/zebra.csv; git commit -qam Edit")
        .fails("base", "untracked");
}

#[test]
fn the_story_has_no_text_of_a_file_that_is_not_committed_in_the_clear() {
    let place = Workplace::new();
    place.does("git config filter.crypt.clean base64; echo 'prod.yml filter=crypt' > .gitattributes; echo a > local.yml; git add -A; git commit -qm Set-up; git update-index --skip-worktree local.yml");
    let mut agent = place.mended();
    agent.write("prod.yml", "zebra: filtered");
    agent.write("local.yml", "zebra: overlooked");
    agent.write("gone.txt", "zebra: deleted");
    agent.bash("echo 'zebra: ignored' > later.txt; rm gone.txt");
    agent.bash("echo later.txt >> .gitignore");
    place
        .codex("two")
        .edit("later.txt", "zebra: ignored", "zebra: patched");
    place.write("dropped-zebra.csv", "");
    agent.stop("Done.");
    let statement: String = place.published("--share all");
    assert!(
        statement.contains(MENDED) && !statement.contains("zebra"),
        "{statement}"
    );
    place
        .sh(&format!(
            "{VERIFY} {PACKET} --require complete --with {}",
            place.ledger_path().display()
        ))
        .exits(0);
}
