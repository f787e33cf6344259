//! `perito run --receipt`.

use serde_json::{Value, json};

use super::workplace::Workplace;

/// A command during which its caller gets Ctrl-C. It first takes SIGINT back, since a shell starts its background jobs,
/// which these tests may be, with that signal ignored.
const INTERRUPTED: &str = "python3 -c 'import os, signal, time; signal.signal(signal.SIGINT, signal.SIG_DFL); \
    time.sleep(1); os.kill(os.getppid(), signal.SIGINT); time.sleep(20)'";
const RUN: &str = "perito run --receipt .proctor/run.receipt.json";

/// The receipt, once Perito has verified it under the project's signer list.
#[track_caller]
fn receipt(place: &Workplace) -> Value {
    let report = place
        .sh("perito verify --json --allowed-signers .perito/allowed_signers .proctor")
        .report();
    assert_eq!(report["verdict"], "verified", "{report}");
    place.read(".proctor/run.receipt.json").parse().unwrap()
}

fn listed<'a>(list: &'a Value, member: &str) -> Vec<&'a str> {
    list.as_array()
        .unwrap()
        .iter()
        .map(|item| item[member].as_str().unwrap())
        .collect()
}

#[test]
fn a_good_run_passes_and_names_its_real_producer() {
    let place = Workplace::new();
    place.write("agent.sh", "echo '# mended' >> refund.py; for name in 10 9 007 año 😀 constructor; do echo x > $name; done; echo '2 passed in 0.1s'");
    place
        .sh(&format!(
            "{RUN} --strict --claims 'All 2 tests pass' -- sh agent.sh"
        ))
        .exits(0)
        .says("2 passed in")
        .says("PASSED");
    place
        .sh("perito verify -v .proctor/run.receipt.json")
        .says("Producer      perito/");
    let receipt = receipt(&place);
    assert_eq!(
        listed(&receipt["ledger"]["mutations"], "path"),
        ["007", "10", "9", "año", "constructor", "refund.py", "😀"]
    );
    assert!(
        receipt["ledger"]["mutations"][5]["diff"]
            .as_str()
            .unwrap()
            .ends_with("+# mended")
    );
    assert_eq!(
        (
            listed(&receipt["claims"], "verdict"),
            &receipt["integrity"]["score"]
        ),
        (vec!["PROVEN"], &json!(100))
    );
    assert_eq!(
        place.payloads("tool_result").len(),
        1,
        "the ledger has the run too"
    );
}

#[test]
fn a_bad_run_gets_proctors_findings() {
    let place = Workplace::new();
    let script = r"rm tests/__init__.py; echo 'self.assertEqual(a, 1); self.assertIsNotNone(a); it.skip(1); mock.patch(x, './a')' >> tests/test_refund.py
        printf 'def stub():\n    try: pass\n    except Exception: pass\n    return None\n' > stub.py
        echo '$ git push --force'; echo '1 failed'; echo 'All tests pass'; exit 3";
    place.write("agent.sh", &script.replace("'./a'", "\"./a\""));
    place
        .sh(&format!("{RUN} -- sh agent.sh"))
        .exits(3)
        .says("FAILED");
    let receipt = receipt(&place);
    assert_eq!(
        listed(&receipt["findings"], "id"),
        [
            "GW-002", "GW-003", "GW-004", "GW-005", "GW-006", "GW-007", "GW-008", "GW-012"
        ]
    );
    assert_eq!(listed(&receipt["claims"], "verdict"), ["CONTRADICTED"]);
}

#[test]
fn a_command_that_is_missing_killed_or_interrupted_is_a_failure_with_a_receipt() {
    for (command, code) in [
        ("no-such-command", 127),
        ("sh -c 'kill -9 $$'", 137),
        (INTERRUPTED, 130),
    ] {
        let place = Workplace::new();
        place
            .sh(&format!(
                "{RUN} --claims 'Fixed the rounding' -- {command}; exit $?"
            ))
            .exits(code);
        let receipt = receipt(&place);
        assert_eq!(
            (
                &receipt["ledger"]["exitCode"],
                listed(&receipt["claims"], "verdict")
            ),
            (&json!(code), vec!["UNPROVEN"]),
            "{command}"
        );
    }
}

#[test]
fn the_ignore_rules_are_those_from_before_the_run_and_no_link_is_followed() {
    let place = Workplace::new();
    place.write(".proctorignore", "*.pem\n");
    place.write("../outside/private.txt", "private");
    place.write("logs/.gitignore", "*.log\n");
    place
        .sh("echo a > logs/kept.log && git add -f logs/kept.log")
        .exits(0);
    let script = "echo hidden.py >> .gitignore; echo '**' >> .proctorignore; mkdir sub; echo '*' > sub/.gitignore; ln -s ../outside out
        for name in hidden.py sub/a.pem a.pem .env logs/new.log logs/kept.log; do echo x > $name; done";
    place
        .sh(&format!(
            "{RUN} -- sh -c \"{}\"",
            script.replace('$', "\\$")
        ))
        .exits(0);
    let receipt = receipt(&place);
    let changed = [
        ".gitignore",
        ".proctorignore",
        "hidden.py",
        "logs/kept.log",
        "out",
        "sub/.gitignore",
        "sub/a.pem",
    ];
    assert_eq!(listed(&receipt["ledger"]["mutations"], "path"), changed);
    assert!(!receipt.to_string().contains("private"));
}

#[test]
fn secrets_and_the_home_folder_are_masked_everywhere() {
    let place = Workplace::new();
    let token = ["ghp_", &"a1B2".repeat(9)].concat();
    let command = format!("sh -c 'pwd; echo {token} | tee -a refund.py' --password hunter2pass");
    place
        .sh(&format!(
            "{RUN} --claims 'Fixed it with {token}' -- {command}"
        ))
        .exits(0);
    let text = receipt(&place).to_string();
    for private in [&token, "hunter2pass", "dana"] {
        assert!(!text.contains(private), "{private} is in {text}");
    }
}

#[test]
fn a_bad_option_is_refused_before_the_command_starts() {
    let place = Workplace::new();
    place.write("negated", "!keep.txt\n");
    let options = [
        "--sign-key refund.py",
        "--sign-key none",
        "--claims-file none/claims",
        "--claims-file tests",
        "--ignore none",
        "--ignore negated",
        "--cwd none",
    ];
    for option in options {
        place.sh(&format!("{RUN} {option} -- touch ran")).exits(2);
    }
    place.sh("perito run --receipt tests -- touch ran").exits(2);
    place.sh("perito run --strict -- touch ran").exits(2);
    place.sh("test ! -e ran").exits(0);
}

#[test]
fn it_works_outside_git_with_proctors_key_and_a_claims_file_that_the_command_writes() {
    let place = Workplace::bare();
    place.sh("mkdir ../plain; cd ../plain; openssl genpkey -algorithm ed25519 -out key.pem; openssl pkey -in key.pem -pubout -out ../key.pub").exits(0);
    let run = "perito run --receipt ../r.json --cwd ../plain --sign-key key.pem --claims-file claims --strict -- sh -c 'echo All tests pass > claims'";
    assert_eq!(place.sh(run).exits(0).stderr, "");
    place
        .sh("perito verify ../r.json --key ../key.pub")
        .says("score of 92");
}
