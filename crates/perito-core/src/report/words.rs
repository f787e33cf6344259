//! The result in plain words, written once so that no two front ends can disagree.

use serde::{Deserialize, Serialize};

use super::{Format, Outcome, Report, Severity, Status, Verdict, named_enum};
use crate::text::plural;
use crate::timestamp::TimestampStatus;

named_enum! {
    /// How something should look, from the worst to the best.
    pub enum Tone {
        /// Do not rely on it.
        Bad = "bad",
        /// Look closer.
        Caution = "caution",
        /// Neither good nor bad.
        Neutral = "neutral",
        /// As it should be.
        Good = "good",
    }
}

/// The answer to one question.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Answer {
    /// How it should look.
    pub tone: Tone,
    /// The answer in a word or two.
    pub short: String,
    /// The answer in a sentence or two.
    pub text: String,
}

impl Answer {
    pub(crate) fn new(tone: Tone, short: impl Into<String>, text: impl Into<String>) -> Self {
        Self {
            tone,
            short: short.into(),
            text: text.into(),
        }
    }
}

/// What a receiver wants to know.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Answers {
    /// All of it at a glance. It is good only for a named signer and work with nothing against it.
    pub headline: Answer,
    /// Is it intact?
    pub intact: Answer,
    /// Who signed it?
    pub signer: Answer,
    /// What does it show?
    pub work: Answer,
    /// What to do next, where something would settle more.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_step: Option<String>,
    /// What even a good result leaves open.
    pub not_proven: Vec<String>,
}

impl Default for Answers {
    fn default() -> Self {
        let unknown = Answer::new(
            Tone::Neutral,
            "Unknown",
            "Nothing in this file can be relied on as it stands.",
        );
        let [headline, intact, signer, work] = std::array::from_fn(|_| unknown.clone());
        Self {
            headline,
            intact,
            signer,
            work,
            next_step: None,
            not_proven: Vec::new(),
        }
    }
}

impl Answers {
    /// These answers, with the parts that follow from the rest of the report brought up to date.
    pub(crate) fn concluded(&self, report: &Report) -> Self {
        let mut answers = self.clone();
        if report.valid == Some(true) {
            (answers.work.tone, answers.work.short) = judge_work(report);
            answers.not_proven = not_proven(report);
        }
        answers.headline = headline(report, &answers);
        answers
    }
}

fn judge_work(report: &Report) -> (Tone, String) {
    let findings = plural(report.findings.len(), "finding");
    match (
        report.outcome,
        report.findings.iter().map(|finding| finding.severity).max(),
    ) {
        (Some(Outcome::Fail), _) => (Tone::Bad, "Failed work".into()),
        (_, Some(Severity::High | Severity::Critical)) => (Tone::Bad, findings),
        (Some(Outcome::Unverifiable), _) => (Tone::Caution, "Unverifiable work".into()),
        _ if !report.gate.met => (Tone::Bad, "Does not meet your conditions".into()),
        (_, Some(_)) => (Tone::Caution, findings),
        (Some(Outcome::Pass), None) => (Tone::Neutral, "Passed its own gate".into()),
        _ if report.format == Some(Format::DsseEnvelope) => {
            (Tone::Neutral, "Not interpreted".into())
        }
        _ if report.gate.cannot_tell.is_empty() => (Tone::Neutral, "No findings".into()),
        _ => (Tone::Neutral, "No findings in what can be read".into()),
    }
}

fn headline(report: &Report, answers: &Answers) -> Answer {
    let name = report
        .signer
        .as_ref()
        .and_then(|signer| signer.name.as_deref())
        .unwrap_or("a key that you named");
    let (tone, short, text) = match (report.verdict, report.valid, &report.signer) {
        (Verdict::Verified, ..) => (
            answers.signer.tone,
            "Verified",
            format!("Intact, and signed by {name}."),
        ),
        (Verdict::Unconfirmed, _, signer) => {
            let why = if signer.is_some() {
                "you named no signer"
            } else {
                "no signature was checked"
            };
            (
                Tone::Caution,
                "Unconfirmed",
                format!("Intact, but {why}, so anyone could have made it."),
            )
        }
        (Verdict::Untrusted, Some(true), _) => (
            Tone::Bad,
            "Untrusted",
            "Intact, but not signed by a key that you trust.".to_owned(),
        ),
        (Verdict::Untrusted, ..) => (
            Tone::Bad,
            "Untrusted",
            "None of your keys verifies it.".to_owned(),
        ),
        (Verdict::Unchecked, ..) => (
            Tone::Bad,
            "Unchecked",
            "Perito could not check this file.".to_owned(),
        ),
        (Verdict::Invalid, ..) if report.format.is_none() => (
            Tone::Bad,
            "Invalid",
            "This file cannot be read as evidence.".to_owned(),
        ),
        (Verdict::Invalid, ..) => (
            Tone::Bad,
            "Invalid",
            "It fails its checks. Do not rely on it.".to_owned(),
        ),
    };
    let concern = match (report.outcome, report.findings.len()) {
        _ if report.valid != Some(true) => None,
        (Some(Outcome::Fail), _) => Some("the work failed".to_owned()),
        (Some(Outcome::Unverifiable), _) => Some("the work is unverifiable".to_owned()),
        _ if !report.gate.met => Some("your conditions are not met".to_owned()),
        (_, 0) => None,
        (_, count) => Some(format!("the work has {}", plural(count, "finding"))),
    };
    match concern {
        None => Answer::new(tone, short, text),
        Some(concern) => {
            let join = if report.verdict == Verdict::Verified {
                "but"
            } else {
                "and"
            };
            let concern_tone = if report.gate.met {
                Tone::Caution
            } else {
                answers.work.tone
            };
            Answer::new(
                tone.min(concern_tone),
                format!("{short}, {join} {concern}"),
                text,
            )
        }
    }
}

fn not_proven(report: &Report) -> Vec<String> {
    let of_format: &[&str] = match report.format {
        Some(Format::TestigoPacket) => &[
            "That everything was recorded, or that a recorded payload is true: both rest on the producer.",
            "That events belong to the turns and cases shown: that grouping is the producer's attribution.",
        ],
        Some(Format::TestigoLedger) => &[
            "That this is the original: an unsigned ledger can be rewritten or cut short unnoticed.",
            "That everything was recorded, or that a recorded payload is true: both rest on the producer.",
        ],
        Some(Format::ProctorReceipt) => &[
            "That tests ran: the results come from what was printed.",
            "That no claim, and no finding about file contents, was left out: the receipt lacks their sources.",
        ],
        Some(Format::DunstanRecord) => &[
            "That the forge said what the record's snapshot says: that rests on whoever wrote the record.",
            "Anything that the agent did not declare: a block with no test claim can pass.",
        ],
        Some(Format::DsseEnvelope) | None => {
            &["Anything about what the payload means: it was not interpreted."]
        }
    };
    let withheld = report
        .checks_with(Status::Warn)
        .any(|check| check.code == "withheld");
    let others = [
        (
            withheld,
            "What redacted and stub events held: only their place in the chain is established.",
        ),
        (
            report.verdict != Verdict::Verified,
            "Who made it: no key that you named vouches for it.",
        ),
        (
            report.timestamp.status != TimestampStatus::Verified,
            "When it was made: its times are the producer's.",
        ),
        (true, "That the work is correct."),
    ];
    let others = others
        .into_iter()
        .filter_map(|(applies, text)| applies.then_some(text));
    of_format
        .iter()
        .copied()
        .chain(others)
        .map(str::to_owned)
        .collect()
}
