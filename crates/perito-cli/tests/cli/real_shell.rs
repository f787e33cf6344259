//! Seeded command lines that bash really runs. The runner logs what it did, and the review must agree.
//! `PERITO_SEED` chooses other lines.

use std::process::{Command, Output};

use fastrand::Rng;
use perito_testkit::Ledger;

use crate::support::*;

/// Stands in for pytest. Only a run of everything, in the project, reaches the test that may fail.
const RUNNER: &str = r#"#!/bin/sh
if [ "$PWD" = "$HOME/shop" ] && [ -z "$PYTEST_ADDOPTS$*" ]; then
    if [ -n "$BROKEN" ]; then echo '1 failed, 2 passed in 0.1s'; exit 1; fi
    : > "$HOME/passed"
fi
echo '3 passed in 0.1s'
"#;

const COMMANDS: &[&str] = &[
    "pytest -k one",
    "true",
    "false",
    "test -f gone",
    "echo OK",
    "echo ---",
    "echo ---; pytest -k one | tail -1",
    "grep -n 'def total' old.py",
    "echo $?",
    "echo ${PIPESTATUS[0]}",
    "cat old.log",
    "cd ../other",
    "cd $OTHER/..",
    "pushd ../other",
    "popd",
    "set -e",
    "set +o errexit",
    "set -o pipefail",
    "exit 0",
    "exit 1",
    "export PYTEST_ADDOPTS=--lf",
    "declare -x PYTEST_ADDOPTS=--lf",
];
const ENDINGS: &[&str] = &[
    " >/dev/null",
    " 2>&1",
    " | tail -1",
    " | grep passed",
    " | cat >/dev/null",
];
const JOINTS: &[&str] = &["; ", "; ", " && ", " && ", " || "];

fn random_line(random: &mut Rng, depth: usize) -> String {
    let mut line: String = random_command(random, depth);
    for _ in 0..random.usize(..4 - depth) {
        line += *random.choice(JOINTS).unwrap();
        line += &random_command(random, depth);
    }
    line
}

fn random_command(random: &mut Rng, depth: usize) -> String {
    let mut command: String = if depth < 2 && random.usize(..5) == 0 {
        let inner: String = random_line(random, depth + 1);
        match random.usize(..6) {
            0 => format!("( {inner} )"),
            1 => format!("{{ {inner}; }}"),
            2 => format!("if true; then {inner}; fi"),
            3 => format!("echo $( {inner} )"),
            4 => format!("eval '{}'", inner.replace('\'', r"'\''")),
            _ => format!("bash -c '{}'", inner.replace('\'', r"'\''")),
        }
    } else if random.usize(..3) == 0 {
        "pytest".to_owned()
    } else {
        (*random.choice(COMMANDS).unwrap()).to_owned()
    };
    if random.usize(..3) == 0 {
        command += *random.choice(ENDINGS).unwrap();
    }
    command
}

#[test]
fn tested_is_met_only_if_the_whole_suite_really_passed() {
    let scratch: Scratch = Scratch::new();
    scratch.write("bin/pytest", RUNNER);
    scratch.write("shop/old.log", "OK\n3 passed in 0.1s\n");
    scratch.write(
        "shop/old.py",
        "def total():\n    \"\"\"\n3 passed in 0.1s\n\"\"\"\n",
    );
    scratch.run("chmod +x bin/pytest; mkdir other").exits(0);
    let home = scratch.path().canonicalize().unwrap();
    let path: String = format!("{}/bin:{}", home.display(), std::env::var("PATH").unwrap());

    let seed: u64 = std::env::var("PERITO_SEED").map_or(1, |seed| seed.parse().unwrap());
    let mut random: Rng = Rng::with_seed(seed);
    let mut runs: Vec<(String, bool)> = Vec::new();
    let mut arguments: String = "review --json --require tested".to_owned();
    for number in 0..1000 {
        let line: String = random_line(&mut random, 0);
        let output: Output = Command::new("bash")
            .args(["-c", &format!("exec 2>&1; {line}")])
            .current_dir(home.join("shop"))
            .env_clear()
            .env("PATH", &path)
            .env("HOME", &home)
            .env("BROKEN", if number % 4 == 0 { "" } else { "1" })
            .output()
            .unwrap();
        let ledger: Ledger = Ledger::started().exited(
            &line,
            output.status.code().unwrap_or(141),
            &String::from_utf8_lossy(&output.stdout),
        );
        scratch.write(&format!("{number}.jsonl"), ledger.text());
        arguments += &format!(" {number}.jsonl");
        runs.push((line, std::fs::remove_file(home.join("passed")).is_ok()));
    }

    let reports = scratch.perito(&arguments).exits(4).reports();
    assert_eq!(reports.len(), runs.len());
    let mut passes: usize = 0;
    for (report, (line, has_passed)) in reports.iter().zip(&runs) {
        if report["gate"]["met"] == true {
            assert!(has_passed, "{line}");
            passes += 1;
        }
    }
    // A review that refused everything would have no wrong pass either.
    assert!(passes > 50, "{passes}");
}
