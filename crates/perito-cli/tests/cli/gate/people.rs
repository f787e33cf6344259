//! A project that several people work on, each with a home, a key and a ledger of their own.

use serde_json::Value;

use crate::recording::workplace::Workplace;
use crate::support::Ran;

/// How many lines of `fees.py` can be edited with no edit near another.
pub const SLOTS: usize = 260;

/// Shell functions for the steps of a pull request.
const STEPS: &str = r#"
as() { export XDG_CONFIG_HOME=~/$1 XDG_DATA_HOME=~/$1 GIT_AUTHOR_EMAIL=$1@example.com GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=user.email GIT_CONFIG_VALUE_0=$1@example.com; }
commit() { git add -A; git commit -qm "${1:-Work}"; }
edit() { sed -i "s/^FEE_$1 = .*/FEE_$1 = ${2:-1}/" fees.py; }
ship() { commit; perito run "$@"; perito seal --yes --commit "$@"; }
waive() { (as lead; perito waive --yes --commit --reason "Agreed in review" "$@"); }
start() { git switch -qc "$1" "${2:-main}"; }
merge() { git switch -q "${2:-main}"; git merge -q --no-ff -m "Merge $1" "$1"; }
squash() { git switch -q "${2:-main}"; git merge -q --squash "$1"; commit "Squash $1"; }
rebase() { git rebase -q "${2:-main}" "$1"; git switch -q "${2:-main}"; git merge -q --ff-only "$1"; }
skip() { sed -i "s/^    def test_$1(/    @unittest.skip('later')\n&/" tests/test_fees.py; }
as ann
"#;

/// Its signers are `lead`, who may waive, `ann` and `bob`. Its tests fail where `BREAK` is set.
pub struct Team(pub Workplace);

impl Team {
    pub fn new() -> Self {
        let team = Self(Workplace::bare());
        let fees: String = (0..SLOTS)
            .map(|slot| format!("FEE_{slot} = 0\n# a\n# b\n# c {slot}\n"))
            .collect();
        let test = |number: usize| {
            format!(
                "\n    def test_{number}(self):\n        self.assertIsNone(os.environ.get('BREAK'))\n\n        # The end of {number}.\n"
            )
        };
        let tests: String = (0..30).map(test).collect();
        team.0.write("fees.py", &fees);
        team.0.write(
            "tests/test_fees.py",
            &format!("import os\nimport unittest\n\n\nclass Fees(unittest.TestCase):{tests}"),
        );
        team.does(
            "git rm -q tests/test_refund.py; for name in lead ann bob; do as $name; perito init; done
            sed -i 's/^# test = .*/test = \"python3 -m unittest\"/' .perito/policy.toml; commit 'Add Perito'; git tag adopted",
        );
        team
    }

    pub fn sh(&self, script: &str) -> Ran {
        self.0.sh(&format!("set -e; {STEPS}\n{script}"))
    }

    #[track_caller]
    pub fn does(&self, script: &str) -> &Self {
        self.sh(script).exits(0);
        self
    }

    /// The report, from a fresh clone.
    #[track_caller]
    pub fn passes(&self) -> Value {
        self.0.passes()
    }

    #[track_caller]
    pub fn fails(&self, code: &str, words: &str) -> Value {
        self.0.fails(code, words)
    }

    /// The rows of an audit of `main` in a fresh clone, oldest first.
    pub fn audit(&self, arguments: &str) -> Vec<Value> {
        let ran: Ran = self.0.in_clone(&format!("perito audit {arguments} --json"));
        let mut rows: Vec<Value> = ran.reports();
        let has_failed: bool = rows.iter().any(|row| row["result"] == "failed");
        ran.exits(if has_failed { 4 } else { 0 });
        rows.reverse();
        rows
    }
}
