//! The report on a whole branch, as `perito gate` gives it.

use perito_encoding::tone::Tone;
use perito_evidence::verdict::Verdict;
use perito_review::{CannotTell, ChangedPath, Citation, Finding, JudgedClaim, Rule, Tests};
use serde::{Deserialize, Serialize};

use super::gate::UnmetCode;
use super::model::{Fact, Report};
use super::sections::{CHANGED_FACT, Line};
use super::settings::Settings;

/// Whether a branch may be merged. Strings may hold text from evidence or from the branch: pass them
/// through [`text::visible`](crate::text::visible) before showing them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct BranchReport {
    /// Changes only when a member changes its meaning.
    pub report_version: u32,
    /// Whether the branch passes, and if not, why.
    pub gate: BranchOutcome,
    /// One sentence on what the pass rests on, or on how much is unmet.
    pub message: String,
    /// The base, as it was named.
    pub base: String,
    /// The commit that the change is measured from.
    pub merge_base: String,
    /// The worst verdict on the evidence that the branch adds. `None` if it adds none.
    pub verdict: Option<Verdict>,
    /// How the tests stand on the branch's code.
    pub tests: Tests,
    /// The claims in the evidence.
    pub claims: Vec<JudgedClaim>,
    /// The files that the branch changes, apart from its evidence.
    pub changes: Vec<ChangedPath>,
    /// From the evidence and the diff, as the policy rates them: the open ones, the most severe first,
    /// and then the mended ones.
    pub findings: Vec<Finding>,
    /// The rules that a maintainer waived.
    pub waivers: Vec<Rule>,
    /// The waivers that the branch adds, whether or not they count.
    #[serde(default)]
    pub signed_waivers: Vec<WaiverReport>,
    /// The findings that either kind of waiver accepts. They are not among `findings`.
    pub waived: Vec<Finding>,
    /// The other reasons that a signed waiver accepts. They are not among the gate's `unmet`.
    #[serde(default)]
    pub waived_reasons: Vec<Reason>,
    /// What was asked and done.
    pub summary: Vec<Fact>,
    /// The report on each piece of evidence by itself, without regard to the branch.
    pub evidence: Vec<Report>,
    /// The version, time, signers and conditions that it was judged with.
    pub checked_with: Settings,
}

/// One signed waiver.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct WaiverReport {
    /// Its path.
    pub file: String,
    /// Who signed it.
    pub signer: String,
    /// Why, in their words.
    pub reason: String,
    /// Why it does not count, if it does not.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub problem: Option<String>,
}

/// Whether a branch passes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct BranchOutcome {
    /// Whether nothing is unmet.
    pub met: bool,
    /// The reasons why not.
    pub unmet: Vec<Reason>,
    /// Rules that could not be applied.
    pub cannot_tell: Vec<CannotTell>,
}

/// One reason why a branch does not pass.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reason {
    /// A stable name for scripts.
    pub code: UnmetCode,
    /// What is wrong.
    pub message: String,
    /// What to do about it.
    pub remedy: String,
    /// All the files at fault. The message names only the first few.
    pub files: Vec<String>,
}

impl Reason {
    /// A reason that is about no file in particular.
    pub fn new(code: UnmetCode, message: String, remedy: impl Into<String>) -> Self {
        Self {
            code,
            message,
            remedy: remedy.into(),
            files: Vec::new(),
        }
    }

    /// The same reason, about these files.
    pub fn about(self, files: &[String]) -> Self {
        Self {
            files: files.to_vec(),
            ..self
        }
    }
}

/// One line of a list in a branch's report.
pub struct BranchLine {
    /// How it should look.
    pub tone: Tone,
    /// Perito's own name for it, such as `high test-deleted`. It never quotes evidence.
    pub tag: String,
    /// What it says. It may quote evidence.
    pub text: String,
}

impl BranchReport {
    /// Pass or fail, in words.
    pub fn headline(&self) -> (Tone, &'static str) {
        match (self.gate.met, !self.rests_on_a_waiver()) {
            (true, true) => (Tone::Good, "The gate passes"),
            (true, false) => (Tone::Good, "The gate passes, with a waiver"),
            (false, _) => (Tone::Bad, "The gate fails"),
        }
    }

    /// Whether anything was waived.
    pub fn rests_on_a_waiver(&self) -> bool {
        !self.waived.is_empty() || !self.waived_reasons.is_empty()
    }

    /// The summary, without what the lists show.
    pub fn facts(&self) -> impl Iterator<Item = &Fact> {
        self.summary
            .iter()
            .filter(|fact| fact.label != CHANGED_FACT)
    }

    /// The lists that follow the reasons, each with its title. Some may be empty.
    pub fn lists(&self) -> [(&'static str, Vec<BranchLine>); 6] {
        let line = |finding: &Finding, tone| BranchLine {
            tone,
            tag: format!("{} {}", finding.severity, finding.rule),
            text: cited(&finding.message, &finding.evidence),
        };
        let (open, mended): (Vec<&Finding>, Vec<&Finding>) =
            self.findings.iter().partition(|finding| finding.is_open());
        let findings = open
            .into_iter()
            .map(|finding| line(finding, finding.severity.tone()));
        let mended = mended
            .into_iter()
            .map(|finding| line(finding, Tone::Neutral));
        let of_line = |line: Line<'_>| BranchLine {
            tone: line.tone,
            text: line.text(),
            tag: line.tag.unwrap_or_default(),
        };
        let mut waived: Vec<BranchLine> = Vec::new();
        for WaiverReport {
            file,
            signer,
            reason,
            problem,
        } in &self.signed_waivers
        {
            let (tag, text): (&str, String) = match problem {
                None => ("reason", format!("{reason} (signed by {signer})")),
                Some(problem) => ("does not count", format!("{file}. {problem}")),
            };
            waived.push(BranchLine {
                tone: Tone::Caution,
                tag: tag.to_owned(),
                text,
            });
        }
        waived.extend(self.waived_reasons.iter().map(|reason| BranchLine {
            tone: Tone::Caution,
            tag: reason.code.to_string(),
            text: reason.message.clone(),
        }));
        waived.extend(
            self.waived
                .iter()
                .map(|finding| line(finding, Tone::Caution)),
        );
        for rule in &self.waivers {
            if !self.waived.iter().any(|finding| finding.rule == *rule) {
                waived.push(BranchLine {
                    tone: Tone::Neutral,
                    tag: rule.to_string(),
                    text: "There is no such finding.".to_owned(),
                });
            }
        }
        let cannot_tell = self.gate.cannot_tell.iter().map(|entry| {
            let rules: Vec<_> = entry.rules.iter().map(|rule| rule.name()).collect();
            BranchLine {
                tone: Tone::Neutral,
                tag: rules.join(", "),
                text: cited(&entry.message, &entry.evidence),
            }
        });
        [
            (
                "Claims",
                self.claims
                    .iter()
                    .rev()
                    .map(Line::of_claim)
                    .map(of_line)
                    .collect(),
            ),
            ("Findings", findings.collect()),
            ("Waived", waived),
            ("Mended", mended.collect()),
            (
                "Changed",
                self.changes
                    .iter()
                    .map(Line::of_change)
                    .map(of_line)
                    .collect(),
            ),
            ("Cannot tell", cannot_tell.collect()),
        ]
    }
}

/// A message with the places that it does not name itself.
fn cited(message: &str, places: &[Citation]) -> String {
    let places = places.iter().map(Citation::to_string);
    let places: Vec<_> = places.filter(|place| !message.contains(place)).collect();
    if places.is_empty() {
        message.to_owned()
    } else {
        format!("{message} ({})", places.join(", "))
    }
}
