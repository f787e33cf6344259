//! Sums a report up in plain words: its headline, its answer about the work, and what is not proven.

use perito_encoding::format::Format;
use perito_encoding::text::{capitalised, plural};
use perito_encoding::tone::Tone;
use perito_evidence::check::{Check, Status};
use perito_evidence::check_code::CheckCode;
use perito_evidence::integrity::Answer;
use perito_evidence::verdict::{Outcome, Verdict};
use perito_review::Severity;

use super::gate::{Unmet, UnmetCode};
use super::model::Report;
use super::not_proven::not_proven;

impl Report {
    /// Adds comparisons with things outside the evidence. If one failed, the gate is not met.
    pub fn add_cross_checks(&mut self, checks: impl IntoIterator<Item = Check>) {
        for check in checks {
            if check.status == Status::Fail {
                let code = match check.code {
                    CheckCode::Head => UnmetCode::Head,
                    CheckCode::Repo => UnmetCode::Repo,
                    CheckCode::Base => UnmetCode::Base,
                    CheckCode::Fork => UnmetCode::Fork,
                    CheckCode::Gap => UnmetCode::Continuous,
                    _ => UnmetCode::With,
                };
                self.add_unmet(code, check.message.clone());
            }
            if check.code == CheckCode::With
                && check.status != Status::Skipped
                && let Some(is_compared) = &mut self.file_compared
            {
                *is_compared = true;
            }
            self.cross_checks.push(check);
        }
        self.conclude();
    }

    /// The line to put first for people. It is about either the work or the evidence, so that a mark
    /// against the work never stands beside "Verified". Its text gives the other of the two.
    pub fn title(&self) -> Answer {
        if self.reviewed {
            return self.answers.headline.clone();
        }
        let evidence = self.about_the_evidence();
        let Some(work) = self.concern_about_the_work() else {
            return evidence;
        };
        let tone = self.answers.headline.tone;
        if self.verdict < Verdict::Unconfirmed {
            let text = format!("{} {}.", evidence.text, work.short);
            return Answer::new(tone, evidence.short, text);
        }
        let text = format!("Evidence: {}. {}", evidence.short, evidence.text);
        Answer::new(tone, work.short, text)
    }

    /// Whether the evidence can be relied on, whatever the work that it records.
    pub fn about_the_evidence(&self) -> Answer {
        if self.reviewed {
            return Answer::new(Tone::Neutral, "Unsigned", &self.answers.headline.text);
        }
        let mut answer = describe_verdict(self);
        if let Some((tone, remark)) = remark_on_the_evidence(self) {
            answer.short = format!("{}, {} {remark}", answer.short, conjunction(self));
            answer.tone = answer.tone.min(tone);
        }
        answer
    }

    /// The main thing that speaks against the work, if anything does.
    pub fn concern_about_the_work(&self) -> Option<Answer> {
        let concern = capitalised(&work_concern(self)?);
        let work = &self.answers.work;
        Some(Answer::new(work.tone, concern, &work.text))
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
            headline(self)
        };
    }
}

fn count_findings(report: &Report) -> String {
    plural(report.open_findings().count(), "finding")
}

fn judge_work(report: &Report) -> (Tone, String) {
    let findings = count_findings(report);
    match (
        report.outcome,
        report.open_findings().map(|finding| finding.severity).max(),
    ) {
        (Some(Outcome::Fail), _) => (Tone::Bad, "Failed work".into()),
        (_, Some(Severity::High | Severity::Critical)) => (Tone::Bad, findings),
        (Some(Outcome::Unverifiable), _) => (Tone::Caution, "Unverifiable work".into()),
        _ if report.is_forked() => (Tone::Bad, "Its ledger is forked".into()),
        _ if has_mismatched_file(report) => (Tone::Bad, "A file does not match".into()),
        _ if !report.gate.met => (Tone::Bad, "Does not meet your conditions".into()),
        (_, Some(_)) => (Tone::Caution, findings),
        (Some(Outcome::Pass), None) => (Tone::Neutral, "Passed its own gate".into()),
        _ if matches!(
            report.format,
            Some(Format::DsseEnvelope | Format::SigstoreBundle)
        ) =>
        {
            (Tone::Neutral, "Not interpreted".into())
        }
        _ if !report.findings.is_empty() => (Tone::Neutral, "No open findings".into()),
        _ if report.gate.cannot_tell.is_empty() => (Tone::Neutral, "No findings".into()),
        _ => (Tone::Neutral, "No findings in what can be read".into()),
    }
}

/// A review's headline is about the work. Its tone is never good, because nobody signed the record.
fn headline_of_review(report: &Report) -> Answer {
    let work = &report.answers.work;
    let mut tone = work.tone.min(Tone::Neutral);
    let mut short = work.short.clone();
    if !report.gate.met && report.has_open_findings() {
        tone = Tone::Bad;
        short = format!(
            "{}, and your conditions are not met",
            count_findings(report)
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

/// The verdict, followed by the main concern about the work if there is one. An example is
/// "Verified, but the work failed".
fn headline(report: &Report) -> Answer {
    let Some(concern) = work_concern(report) else {
        return report.about_the_evidence();
    };
    let mut answer = describe_verdict(report);
    let concern_tone = if report.gate.met {
        Tone::Caution
    } else {
        report.answers.work.tone
    };
    answer.short = format!("{}, {} {concern}", answer.short, conjunction(report));
    answer.tone = answer.tone.min(concern_tone);
    answer
}

fn describe_verdict(report: &Report) -> Answer {
    let signer = report.signer.as_ref();
    match report.verdict {
        Verdict::Verified => {
            let name = signer.and_then(|signer| signer.name.as_deref());
            let text = format!(
                "Intact, and signed by {}.",
                name.unwrap_or("a key that you named")
            );
            Answer::new(report.answers.signer.tone, "Verified", text)
        }
        Verdict::Unconfirmed => {
            let why = if signer.is_some() {
                "you named no signer"
            } else {
                "no signature was checked"
            };
            let text = format!("Intact, but {why}, so anyone could have made it.");
            Answer::new(Tone::Caution, "Unconfirmed", text)
        }
        Verdict::Untrusted if report.has_identity() => Answer::new(
            Tone::Bad,
            "Untrusted",
            "Intact, but not signed by an identity that you trust.",
        ),
        Verdict::Untrusted if report.is_intact() => Answer::new(
            Tone::Bad,
            "Untrusted",
            "Intact, but not signed by a key that you trust.",
        ),
        Verdict::Untrusted => Answer::new(Tone::Bad, "Untrusted", "None of your keys verifies it."),
        Verdict::Unchecked => {
            Answer::new(Tone::Bad, "Unchecked", "Perito could not check this file.")
        }
        Verdict::Invalid if report.format.is_none() => Answer::new(
            Tone::Bad,
            "Invalid",
            "This file cannot be read as evidence.",
        ),
        Verdict::Invalid => Answer::new(
            Tone::Bad,
            "Invalid",
            "It fails its checks. Do not rely on it.",
        ),
    }
}

fn conjunction(report: &Report) -> &'static str {
    if report.verdict == Verdict::Verified {
        "but"
    } else {
        "and"
    }
}

/// What to add to the verdict on intact evidence, and the best tone that it leaves.
fn remark_on_the_evidence(report: &Report) -> Option<(Tone, &'static str)> {
    if !report.is_intact() {
        None
    } else if report.timestamp.status.tone() == Tone::Bad {
        Some((Tone::Caution, "its timestamp is broken"))
    } else if report.file_compared == Some(false) {
        Some((Tone::Good, "no file was compared"))
    } else {
        None
    }
}

fn has_mismatched_file(report: &Report) -> bool {
    let mut unmet = report.gate.unmet.iter();
    unmet.any(|unmet| unmet.code == UnmetCode::With)
}

fn work_concern(report: &Report) -> Option<String> {
    let unmet = &report.gate.unmet;
    if !report.is_judged() {
        None
    } else if unmet.iter().any(|unmet| unmet.code == UnmetCode::Fork) {
        Some("its ledger is forked".to_owned())
    } else if report.outcome == Some(Outcome::Fail) {
        Some("the work failed".to_owned())
    } else if report.outcome == Some(Outcome::Unverifiable) {
        Some("the work is unverifiable".to_owned())
    } else if has_mismatched_file(report) {
        Some("a file does not match it".to_owned())
    } else if !report.gate.met {
        Some("your conditions are not met".to_owned())
    } else if report.has_open_findings() {
        Some(format!("the work has {}", count_findings(report)))
    } else {
        None
    }
}
