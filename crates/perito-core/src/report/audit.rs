//! The report on a branch's history, as `perito audit` gives it.

use perito_encoding::text::plural;
use perito_encoding::tone::Tone;
use perito_review::{Finding, Tests};
use serde::{Deserialize, Serialize};

use super::branch::{BranchReport, WaiverReport};
use super::gate::{Unmet, UnmetCode};
use crate::crosscheck::repository::LoggedCommit;

/// All the commits of one audit. Strings may hold text from evidence or from commits.
pub struct AuditReport<'a> {
    /// The range, as it was named.
    pub range: &'a str,
    /// Newest first.
    pub commits: &'a [AuditedCommit],
}

/// One commit on a branch's first-parent line.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct AuditedCommit {
    /// Its whole id.
    pub commit: String,
    /// In RFC 3339, by its committer's word.
    pub committed_at: String,
    /// Its author's e-mail address, by its committer's word.
    pub author: String,
    /// The first line of its message.
    pub subject: String,
    /// For one of several commits that were judged as one change: the last of them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub judged_with: Option<String>,
    /// What the gate would have said.
    #[serde(flatten)]
    pub judgement: Judgement,
}

/// What the gate would have said of a change.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Judgement {
    /// The answer, for scripts.
    pub result: AuditResult,
    /// What the work was for, by its evidence.
    pub asked: Vec<String>,
    /// Who signed its evidence.
    pub signers: Vec<String>,
    /// `None` for a change with no evidence of its work.
    pub tests: Option<Tests>,
    /// The open findings, with any that were waived.
    pub findings: Vec<Finding>,
    /// The waivers that count.
    pub waivers: Vec<WaiverReport>,
    /// Why it failed.
    pub unmet: Vec<Unmet>,
    /// The paths of its evidence.
    pub evidence: Vec<String>,
}

/// Scripts depend on these names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum AuditResult {
    /// The gate would have passed it.
    Passed,
    /// It would have passed only by a signed waiver.
    Waived,
    /// The gate would have refused it.
    Failed,
    /// The project had no signer list yet.
    #[default]
    Unchecked,
}

impl AuditResult {
    /// How it should look.
    pub fn tone(self) -> Tone {
        match self {
            Self::Passed => Tone::Good,
            Self::Waived => Tone::Caution,
            Self::Failed => Tone::Bad,
            Self::Unchecked => Tone::Neutral,
        }
    }
}

impl Judgement {
    /// Sums up the gate's report.
    pub fn of(report: BranchReport) -> Self {
        let result: AuditResult = match (report.gate.met, report.rests_on_a_waiver()) {
            (false, _) => AuditResult::Failed,
            (true, true) => AuditResult::Waived,
            (true, false) => AuditResult::Passed,
        };
        let is_waiver = |file: &str| {
            report
                .signed_waivers
                .iter()
                .any(|waiver| waiver.file == file)
        };
        let of_work = report
            .evidence
            .iter()
            .filter(|piece| !is_waiver(&piece.file));
        let mut signers: Vec<String> = of_work
            .map(|piece| piece.answers.signer.short.clone())
            .collect();
        signers.sort();
        signers.dedup();
        let asked = report
            .summary
            .into_iter()
            .filter(|fact| fact.label == "Asked");
        let findings = report.findings.into_iter().chain(report.waived);
        let unmet = report.gate.unmet.into_iter().map(|reason| Unmet {
            code: reason.code,
            message: reason.message,
        });
        Self {
            result,
            asked: asked.map(|fact| fact.value).collect(),
            tests: (!signers.is_empty()).then_some(report.tests),
            signers,
            findings: findings.filter(Finding::is_open).collect(),
            waivers: report
                .signed_waivers
                .into_iter()
                .filter(|waiver| waiver.problem.is_none())
                .collect(),
            unmet: unmet.collect(),
            evidence: report
                .evidence
                .into_iter()
                .map(|piece| piece.file)
                .collect(),
        }
    }

    /// For a change that no gate could have judged, since its base's policy or signer list cannot be read.
    pub fn of_unusable_rules(reason: &str) -> Self {
        Self {
            result: AuditResult::Failed,
            unmet: vec![Unmet {
                code: UnmetCode::Policy,
                message: reason.to_owned(),
            }],
            ..Self::default()
        }
    }

    /// Each finding's severity and rule.
    pub fn finding_list(&self) -> String {
        let mut names: Vec<String> = self
            .findings
            .iter()
            .map(|finding| format!("{} {}", finding.severity, finding.rule))
            .collect();
        names.dedup();
        names.join(", ")
    }

    /// Each waiver's signer and reason.
    pub fn waiver_list(&self) -> String {
        let waivers: Vec<String> = self
            .waivers
            .iter()
            .map(|waiver| format!("{}: {}", waiver.signer, waiver.reason))
            .collect();
        waivers.join(" / ")
    }

    /// Each reason why it failed.
    pub fn unmet_list(&self) -> String {
        let reasons: Vec<String> = self
            .unmet
            .iter()
            .map(|reason| format!("{}: {}", reason.code, reason.message))
            .collect();
        reasons.join(" ")
    }
}

impl AuditedCommit {
    /// `judged_with` is the id of the last of the commits that share the judgement, if several do.
    pub fn new(commit: &LoggedCommit, judged_with: Option<&str>, judgement: Judgement) -> Self {
        Self {
            commit: commit.id.clone(),
            committed_at: commit.time.to_string(),
            author: commit.author.clone(),
            subject: commit.subject.clone(),
            judged_with: judged_with.map(str::to_owned),
            judgement,
        }
    }
}

impl AuditReport<'_> {
    /// What every report says that it rests on.
    pub const NOT_PROVEN: &'static str = "Commit dates and authors are the committer's word. Each commit is judged by the signers and the policy of the commit before it. An audit cannot see a `--waive` flag, or history that was rewritten.";

    /// How many commits have this result.
    pub fn count(&self, result: AuditResult) -> usize {
        self.commits
            .iter()
            .filter(|commit| commit.judgement.result == result)
            .count()
    }

    /// The answer, in Perito's own words.
    pub fn headline(&self) -> (Tone, String) {
        let judged: usize = self.commits.len() - self.count(AuditResult::Unchecked);
        match self.count(AuditResult::Failed) {
            0 if judged == 0 => (Tone::Neutral, "No commit was judged".to_owned()),
            0 => (Tone::Good, "No commit failed".to_owned()),
            failed => (
                Tone::Bad,
                format!("{failed} of {} failed", plural(judged, "commit")),
            ),
        }
    }

    /// As in "12 commits: 9 passed, 1 waived, 2 failed, 0 unchecked".
    pub fn totals(&self) -> String {
        use AuditResult::{Failed, Passed, Unchecked, Waived};
        let counts: [String; 4] = [Passed, Waived, Failed, Unchecked]
            .map(|result| format!("{} {result}", self.count(result)));
        format!(
            "{}: {}",
            plural(self.commits.len(), "commit"),
            counts.join(", ")
        )
    }
}
