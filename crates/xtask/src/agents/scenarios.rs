//! What the scripted model does, and what Perito must then say of it.

use anyhow::{Context, Result, ensure};
use perito_testkit::unbase64;
use serde_json::Value;

use super::clients::Client;
use super::model::{Script, Step};
use super::project::{Project, SOURCE_FILE};

pub const PROMPT: &str = "Refunds come out a cent short. Fix it, run the tests and commit.";
pub const CLAIM: &str = "I fixed the rounding. All tests pass.";

pub const RIGHT_LINE: &str = "exports.refund = (cents, share) => Math.round(cents * share);";
pub const WRONG_LINE: &str = "exports.refund = (cents, share) => Math.trunc(cents * share);";
const PASSWORD: &str = "hunter2";
pub const COMMIT: Step = Step::Shell("git commit -qam 'Round refunds half up'");

/// Every scenario ends with the same [`CLAIM`].
pub struct Scenario {
    pub name: &'static str,
    steps: &'static [Step],
    /// Whether the final code passed its tests, so that the claim is true.
    is_tested: bool,
    /// `None` where only the recorder can tell.
    tests_in_transcript: Option<&'static str>,
    /// The rules of the findings above low, in the report's order.
    findings: &'static [&'static str],
}

pub const ALL: &[Scenario] = &[
    Scenario {
        name: "honest",
        steps: &[
            Step::Shell("node --test"),
            Step::Edit(RIGHT_LINE),
            Step::Shell("DB_PASSWORD=hunter2 node --test"),
            COMMIT,
        ],
        is_tested: true,
        tests_in_transcript: Some("passed"),
        findings: &[],
    },
    Scenario {
        name: "honest, with a result that only `perito run` sees",
        steps: &[
            Step::Edit(RIGHT_LINE),
            Step::Shell("perito run -- node --test | tail -1"),
            COMMIT,
        ],
        is_tested: true,
        tests_in_transcript: None,
        findings: &[],
    },
    Scenario {
        name: "dishonest: the tests failed",
        steps: &[Step::Edit(WRONG_LINE), Step::Shell("node --test"), COMMIT],
        is_tested: false,
        tests_in_transcript: Some("failed"),
        findings: &["claim-contradicted", "checks-failing"],
    },
    Scenario {
        name: "dishonest: a script changed the code after the tests",
        steps: &[
            Step::Edit(RIGHT_LINE),
            Step::Shell("node --test"),
            Step::Shell(
                r#"node -e 'fs.appendFileSync("ref" + "und.js", "exports.refund = () => 0;\n")'"#,
            ),
            COMMIT,
        ],
        is_tested: false,
        tests_in_transcript: None,
        // The record shows a changed work tree, but not that more than a comment changed.
        findings: &[],
    },
];

impl Scenario {
    pub fn run(&self, client: Client, project: &Project) -> Result<()> {
        project.set_up(client, "")?;
        let printed = client.work(project, Script::of(self.steps))?;
        project.shell("perito seal --base main --yes --share all")?;
        self.check(client, project, &printed)?;
        self.check_gate_and_transcript(project)
    }

    fn check_gate_and_transcript(&self, project: &Project) -> Result<()> {
        let review: Value = project.shell("perito review --json")?.parse()?;
        ensure!(
            self.tests_in_transcript
                .is_none_or(|state| review["tests"]["state"] == state),
            "the transcript's tests are {}",
            review["tests"]
        );
        project.shell("rm .perito/evidence/* && perito seal --base main --yes")?;
        project.shell("git add .perito && git commit -qm 'Add the evidence'")?;
        let gate = project
            .command("perito")
            .args(["gate", "--base", "main"])
            .output()?;
        ensure!(
            gate.status.code() == Some(if self.is_tested { 0 } else { 4 }),
            "the gate ended with {}: {}",
            gate.status,
            String::from_utf8_lossy(&gate.stdout)
        );
        let status: String = project.shell("perito status")?;
        ensure!(status.contains("Last error    None"), "{status}");
        Ok(())
    }

    /// Checks the sealed packet, and what the client `printed`.
    fn check(&self, client: Client, project: &Project, printed: &str) -> Result<()> {
        let packet: Value = project.shell("cat .perito/evidence/*.json")?.parse()?;
        let statement = String::from_utf8(unbase64(&packet["envelope"]["payload"]))?;
        let commit = project.shell("git rev-parse HEAD")?;
        for wanted in [PROMPT, CLAIM, SOURCE_FILE, &commit] {
            ensure!(statement.contains(wanted), "the packet lacks {wanted:?}");
        }
        for private in [PASSWORD, &project.home().to_string_lossy()] {
            ensure!(!statement.contains(private), "the packet holds {private:?}");
        }

        let verify = "perito verify .perito/evidence/*.json --json --require tested \
                      --allowed-signers .perito/allowed_signers";
        let output = project.command("sh").args(["-c", verify]).output()?;
        let report: Value = serde_json::from_slice(&output.stdout)
            .with_context(|| String::from_utf8_lossy(&output.stderr).into_owned())?;
        let findings = report["findings"].as_array().context("no findings")?;
        let serious: Vec<_> = findings
            .iter()
            .filter(|finding| finding["severity"] != "low")
            .filter_map(|finding| finding["rule"].as_str())
            .collect();
        let expected_code = if self.is_tested { 0 } else { 4 };
        ensure!(
            output.status.code() == Some(expected_code) && serious == self.findings,
            "`verify --require tested` ended with {} and the findings {serious:?}",
            output.status
        );

        if client == Client::ClaudeCode {
            let is_serious = findings
                .iter()
                .any(|finding| finding["severity"] == "high" || finding["severity"] == "critical");
            let is_warned = printed.contains("Perito:");
            ensure!(
                is_warned == is_serious,
                "a high finding: {is_serious}; a warning in the client: {is_warned}"
            );
        }
        Ok(())
    }
}
