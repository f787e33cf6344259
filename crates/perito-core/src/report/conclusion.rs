//! Sums a report up in plain words: its headline, its answer about the work, and what is not proven.

use super::answers::{Answer, Answers};
use super::check::{Check, Status};
use super::check_code::CheckCode;
use super::finding::Severity;
use super::format::Format;
use super::gate::{Unmet, UnmetCode};
use super::model::Report;
use super::tone::Tone;
use super::verdict::{Outcome, Verdict};
use crate::crypto::timestamp::TimestampStatus;
use crate::encoding::text::plural;

impl Report {
    /// Adds comparisons with things outside the evidence. If one failed, the gate is not met.
    pub fn add_cross_checks(&mut self, checks: impl IntoIterator<Item = Check>) {
        for check in checks {
            if check.status == Status::Fail {
                let code = match check.code {
                    CheckCode::Head => UnmetCode::Head,
                    CheckCode::Repo => UnmetCode::Repo,
                    CheckCode::Base => UnmetCode::Base,
                    _ => UnmetCode::With,
                };
                self.add_unmet(code, check.message.clone());
            }
            self.cross_checks.push(check);
        }
        self.conclude();
    }

    pub(crate) fn add_unmet(&mut self, code: UnmetCode, message: String) {
        self.gate.met = false;
        self.gate.unmet.push(Unmet { code, message });
    }

    /// Updates the answers that follow from the rest of the report. Call it after every change.
    pub(crate) fn conclude(&mut self) {
        if self.is_judged() {
            (self.answers.work.tone, self.answers.work.short) = judge_work(self);
            self.answers.not_proven = not_proven(self);
        }
        self.answers.headline = if self.reviewed {
            headline_of_review(self)
        } else {
            headline(self, &self.answers)
        };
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

/// A review's headline is about the work. It is never good, since nobody vouches for the record.
fn headline_of_review(report: &Report) -> Answer {
    let work = &report.answers.work;
    let mut tone = work.tone.min(Tone::Neutral);
    let mut short = work.short.clone();
    if !report.gate.met && !report.findings.is_empty() {
        tone = Tone::Bad;
        short = format!(
            "{}, and your conditions are not met",
            plural(report.findings.len(), "finding")
        );
    }
    if report.has_damaged_lines() {
        tone = Tone::Bad;
        short += "; the file is damaged";
    }
    let text = if report.format.is_some_and(Format::is_transcript) {
        report.answers.intact.text.as_str()
    } else {
        "The ledger's chain holds, but it is unsigned and proves nothing: anyone could have written it."
    };
    Answer::new(tone, short, text)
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
        _ if !report.is_intact() => None,
        (Some(Outcome::Fail), _) => Some("the work failed".to_owned()),
        (Some(Outcome::Unverifiable), _) => Some("the work is unverifiable".to_owned()),
        _ if !report.gate.met => Some("your conditions are not met".to_owned()),
        (_, 0) if report.timestamp.status.tone() == Tone::Bad => {
            Some("its timestamp is broken".to_owned())
        }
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
        Some(Format::ClaudeCodeTranscript | Format::CodexTranscript) => &[
            "That any of this happened: a transcript is unsigned, and can be written or changed by anyone.",
            "What was done outside the session, such as an edit by hand.",
        ],
        Some(Format::DsseEnvelope) | None => {
            &["Anything about what the payload means: it was not interpreted."]
        }
    };
    let withheld = report
        .checks_with(Status::Warn)
        .any(|check| check.code == CheckCode::Withheld);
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
