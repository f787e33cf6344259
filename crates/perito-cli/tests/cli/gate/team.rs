//! A team merges 200 pull requests, of which one in ten is bad.

use std::collections::{HashSet, VecDeque};

use serde_json::Value;

use super::people::Team;
use crate::support::Ran;

const PULL_REQUESTS: usize = 200;
const JOINS_AT: usize = 40;
const LEAVES_AT: usize = 120;

/// What makes a branch bad. Each comes after its edit, in place of `ship`.
const FAULTS: [&str; 7] = [
    "commit",
    "ship; echo \"X = 1\" > late_$N.py; commit",
    "commit; BREAK=1 perito run || true; perito seal --yes --commit",
    "commit; perito run -- true; perito seal --yes --commit",
    "skip $((N / 10)); ship",
    "as $OUTSIDER; perito init; git checkout -q .perito; ship",
    "ship; sed -i 's/\"payload\": \"e/\"payload\": \"f/' .perito/evidence/pr$N.proofpack.json; commit",
];

struct PullRequest {
    branch: String,
    author: &'static str,
    base: &'static str,
    is_bad: bool,
}

struct Play {
    team: Team,
    random: fastrand::Rng,
    open: VecDeque<PullRequest>,
    /// For each bad pull request that was merged although the gate refused it: its commits on `main`.
    forced: Vec<Vec<String>>,
}

impl Play {
    /// Judges the merge of the branch into its base, as GitHub checks it out.
    fn gate(&self, PullRequest { branch, base, .. }: &PullRequest) -> Ran {
        self.team.sh(&format!("git switch -q --detach {base}; git merge -q --no-ff -m Merge {branch} >&2; perito gate --base {base} --json"))
    }

    /// Does what each remedy says, by the commands that it prints.
    fn follow_remedies(&self, request: &PullRequest, report: &Value) {
        let mut script: String = format!("git switch -q {}; as {}", request.branch, request.author);
        for reason in report["gate"]["unmet"].as_array().unwrap() {
            let remedy: &str = reason["remedy"].as_str().unwrap();
            let mut commands: Vec<&str> = remedy
                .split('`')
                .filter(|words| words.starts_with("perito "))
                .collect();
            if remedy.to_lowercase().contains("remove this file") {
                script += &format!("; git rm -q {}; commit", reason["files"][0]);
            }
            if reason["code"] != "fail-on" {
                commands.retain(|command| !command.starts_with("perito waive"));
            }
            assert!(!commands.is_empty(), "{remedy}");
            for command in commands {
                script += &match command.split(' ').nth(1) {
                    Some("waive") => format!("; (as lead; {command} --yes)"),
                    Some("seal") => format!("; {command} --yes"),
                    _ => format!("; {command}"),
                };
            }
        }
        self.team.does(&script);
    }

    fn merge(&mut self, request: &PullRequest) {
        let PullRequest { branch, base, .. } = request;
        let is_forward_merge: bool = branch == "release";
        match self.random.usize(..4) {
            0 if !is_forward_merge => self.team.does(&format!("git rebase -q {base} {branch}")),
            1 => self.team.does(&format!(
                "git switch -q {branch}; git merge -q --no-edit {base}"
            )),
            _ => &self.team,
        };
        let judged: Ran = self.gate(request);
        assert_eq!(judged.code != 0, request.is_bad, "{judged}");
        let is_forced: bool = request.is_bad && self.random.bool();
        if request.is_bad && !is_forced {
            self.follow_remedies(request, &judged.report());
            self.gate(request).exits(0);
        }
        let style: &str = ["merge", "squash", "rebase"][self.random.usize(..3)];
        let script: String = format!(
            "before=$(git rev-parse {base}); as lead; {style} {branch} {base} >&2; git rev-list --first-parent $before..{base}"
        );
        let merged: Ran = self.team.sh(&script).exits(0);
        if is_forced {
            self.forced
                .push(merged.stdout.lines().map(str::to_owned).collect());
        }
    }

    fn merge_all_but(&mut self, count: usize) {
        while self.open.len() > count {
            let request = self
                .open
                .remove(self.random.usize(..self.open.len()))
                .unwrap();
            self.merge(&request);
        }
    }
}

#[test]
fn the_gate_refuses_only_the_bad_branches_and_the_audit_finds_those_that_were_forced_in() {
    let seed: u64 = std::env::var("PERITO_SEED").map_or(1, |seed| seed.parse().unwrap());
    let mut play = Play {
        team: Team::new(),
        random: fastrand::Rng::with_seed(seed),
        open: VecDeque::new(),
        forced: Vec::new(),
    };
    let mut people: Vec<&str> = vec!["ann", "bob"];
    let mut outsider: &str = "stranger";
    for number in 1..=PULL_REQUESTS {
        if number % 25 == 1 {
            play.team.does("git switch -q main; git branch -f release");
        }
        let is_bad: bool = number % 10 == 5;
        let is_for_release: bool =
            !is_bad && number % 25 <= 8 && number % 25 != 0 && play.random.usize(..3) > 0;
        let base: &str = if is_for_release { "release" } else { "main" };
        let mut author: &str = people[play.random.usize(..people.len())];
        let edit: String = format!("edit {number}; echo Done > notes-{number}.md");
        let work: String = match number {
            JOINS_AT => {
                author = "cara";
                "as cara; perito init; commit; waive".to_owned()
            }
            LEAVES_AT => {
                play.merge_all_but(0);
                (author, outsider) = ("ann", "bob");
                "as ann; sed -i /^bob@/d .perito/allowed_signers; commit; waive".to_owned()
            }
            _ if is_bad => format!(
                "{edit}; {}",
                FAULTS[(number / 10 + seed as usize) % FAULTS.len()]
            ),
            _ => match play.random.usize(..8) {
                0 => format!("as bot; {edit}; commit; waive --base {base}"),
                1 => format!(
                    "edit {number} 7; ship --base {base}; as {}; {edit}; ship --base {base}",
                    people[0]
                ),
                2 => format!(
                    "edit {number} 7; commit; echo 'A = 1' > new_{number}.py; commit; {edit}; ship --base {base}"
                ),
                _ => format!("{edit}; ship --base {base}"),
            },
        };
        let branch: String = format!("pr{number}");
        play.team.does(&format!(
            "N={number} OUTSIDER={outsider}; as {author}; start {branch} {base}; {work}"
        ));
        play.open.push_back(PullRequest {
            branch,
            author,
            base,
            is_bad,
        });
        let is_turning_point: bool = matches!(number, JOINS_AT | LEAVES_AT) || number % 25 == 10;
        let stay_open: usize = if is_turning_point {
            0
        } else {
            play.random.usize(..4)
        };
        play.merge_all_but(stay_open);
        match number {
            JOINS_AT => people.push("cara"),
            LEAVES_AT => people.retain(|name| *name != "bob"),
            _ if number % 25 == 10 => play.merge(&PullRequest {
                branch: "release".to_owned(),
                author,
                base: "main",
                is_bad: false,
            }),
            _ => {}
        }
    }
    play.merge_all_but(0);

    let rows: Vec<Value> = play.team.audit("adopted..main");
    let failed: HashSet<&str> = rows
        .iter()
        .filter(|row| row["result"] == "failed")
        .map(|row| row["commit"].as_str().unwrap())
        .collect();
    assert!(play.forced.len() >= 5 && rows.len() > PULL_REQUESTS * 3 / 4);
    for commits in &play.forced {
        assert!(
            commits
                .iter()
                .any(|commit| failed.contains(commit.as_str())),
            "{commits:?}"
        );
    }
    let forced: HashSet<&str> = play.forced.iter().flatten().map(String::as_str).collect();
    for row in &rows {
        let commit: &str = row["commit"].as_str().unwrap();
        assert!(!failed.contains(commit) || forced.contains(commit), "{row}");
    }
}
