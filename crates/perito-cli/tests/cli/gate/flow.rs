//! The steps that the flows share.

use serde_json::Value;

use crate::recording::workplace::{Session, TESTS, Workplace};
use crate::support::Ran;

pub const TEST_FILE: &str = "tests/test_refund.py";
pub const FAILING_ASSERTION: &str = "self.assertEqual(refund(101, 0.5), 51)";
pub const COMMIT: &str = "git add -A && git commit -qm Work";
/// The clone has only what the branches reach, so none of the commits from before a rebase.
const CLONE: &str = "rm -rf ../clone && git clone -q --no-local . ../clone && cd ../clone && git remote set-head origin main";

impl Workplace {
    /// Runs a script, which must succeed.
    #[track_caller]
    pub fn does(&self, script: &str) -> &Self {
        self.sh(&format!("set -e; {script}")).exits(0);
        self
    }

    /// Commits a change on `main`, and comes back.
    #[track_caller]
    pub fn on_main(&self, script: &str) -> &Self {
        self.does(&format!(
            "git switch -q main; {script}; {COMMIT}; git switch -q -"
        ))
    }

    /// A project whose base has this policy.
    pub fn with_policy(policy: &str) -> Self {
        let place = Self::new();
        place.write(".perito/policy.toml", policy);
        place.does(COMMIT).does("git branch -f main");
        place
    }

    /// The fault is mended, tested, sealed and committed.
    pub fn shipped() -> Self {
        let place = Self::new();
        place.mended_and_tested().stop("All tests pass.");
        place.ship();
        place
    }

    pub fn mended(&self) -> Session<'_> {
        let agent = self.claude("one");
        agent.mend();
        agent
    }

    #[track_caller]
    pub fn mended_and_tested(&self) -> Session<'_> {
        let mut agent = self.mended();
        assert_eq!(agent.bash(TESTS), 0);
        agent
    }

    #[track_caller]
    pub fn ship(&self) -> &Self {
        self.does(&format!("perito seal --yes; {COMMIT}"))
    }

    /// Runs a script in a fresh clone.
    pub fn in_clone(&self, script: &str) -> Ran {
        self.sh(&format!("{CLONE} && {script}"))
    }

    pub fn gate(&self, flags: &str) -> Ran {
        self.in_clone(&format!("perito gate {flags}"))
    }

    #[track_caller]
    pub fn passes(&self) -> Value {
        self.gate("--json").exits(0).report()
    }

    /// Runs the commands in the first reason's remedy, with `tests` where that asks for the test command.
    #[track_caller]
    pub fn follows_the_remedy(&self, tests: &str) -> &Self {
        let report: Value = self.gate("--json").exits(4).report();
        let remedy: &str = report["gate"]["unmet"][0]["remedy"].as_str().unwrap();
        let commands = remedy.split('`').skip(1).step_by(2);
        // A waiver is the maintainer's alternative, not a step of the remedy.
        for command in commands.filter(|command| !command.starts_with("perito waive")) {
            match command.split_once("YOUR ") {
                Some((start, _)) => self.does(&format!("{start}{tests}")),
                None => self.does(&format!("echo y | {command}")),
            };
        }
        self
    }

    /// The gate must exit with 4, for a reason with this code and these words.
    #[track_caller]
    pub fn fails(&self, code: &str, words: &str) -> Value {
        let report = self.gate("--json").exits(4).report();
        let is_expected = |reason: &Value| {
            reason["code"] == code && reason["message"].as_str().unwrap().contains(words)
        };
        let unmet = &report["gate"]["unmet"];
        assert!(
            unmet.as_array().unwrap().iter().any(is_expected),
            "no {code} with {words:?} in {unmet:#}"
        );
        report
    }
}
