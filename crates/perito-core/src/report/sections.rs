//! The lists that follow a report's three answers. The terminal, the page and Markdown all draw
//! these, so that they show the same things under the same titles.

use super::check::{Check, Status};
use super::check_code::CheckCode;
use super::finding::{CannotTell, Citation, Finding};
use super::model::{Fact, Report};
use super::tone::Tone;
use crate::encoding::text::list_some;

/// One titled list. It is never empty.
pub struct ReportSection<'a> {
    /// Which list it is.
    pub kind: SectionKind,
    /// Its lines, in order.
    pub lines: Vec<Line<'a>>,
}

/// The lists that a report can have, in the order in which they are shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SectionKind {
    /// Perito's findings about the work.
    Findings,
    /// The conditions that the work does not meet.
    Unmet,
    /// What the evidence does not show enough of to judge.
    CannotTell,
    /// The comparisons with other files, a head or git that did not fail.
    Compared,
    /// Warnings.
    Notes,
}

impl SectionKind {
    /// Its title.
    pub fn title(self) -> &'static str {
        match self {
            Self::Findings => "Findings",
            Self::Unmet => "Not met",
            Self::CannotTell => "Cannot tell",
            Self::Compared => "Compared",
            Self::Notes => "Notes",
        }
    }

    /// A sentence to show under the title, where there is room.
    pub fn explanation(self) -> Option<&'static str> {
        match self {
            Self::Findings => Some(
                "Perito's own reading of the work. It does not change whether the file is intact.",
            ),
            _ => None,
        }
    }
}

/// One line of a [`ReportSection`].
pub struct Line<'a> {
    /// How it should look.
    pub tone: Tone,
    /// Perito's own name for it, such as `high test-deleted`. It never quotes evidence.
    pub tag: Option<String>,
    /// What it says. It may quote evidence.
    pub message: &'a str,
    /// Where to look in the evidence.
    pub citations: &'a [Citation],
    /// A remark to show beside the citations. It never quotes evidence.
    pub remark: Option<String>,
}

impl<'a> Line<'a> {
    fn new(tone: Tone, message: &'a str) -> Self {
        Self {
            tone,
            tag: None,
            message,
            citations: &[],
            remark: None,
        }
    }

    fn of_finding(finding: &'a Finding) -> Self {
        Self {
            tag: Some(format!("{} {}", finding.severity, finding.rule)),
            citations: &finding.evidence,
            remark: finding
                .proctor_rule
                .as_ref()
                .map(|id| format!("compare Proctor's {id}")),
            ..Self::new(finding.severity.tone(), &finding.message)
        }
    }

    fn of_cannot_tell(open: &'a CannotTell) -> Self {
        let rules: Vec<&str> = open.rules.iter().map(|rule| rule.name()).collect();
        Self {
            citations: &open.evidence,
            remark: Some(rules.join(", ")),
            ..Self::new(Tone::Neutral, &open.message)
        }
    }

    fn of_check(check: &'a Check) -> Self {
        Self::new(check.status.tone(), &check.message)
    }

    /// The message with its citations and remark, for an output that has no links.
    pub fn text(&self) -> String {
        let mut details = Vec::new();
        if !self.citations.is_empty() {
            details.push(list_some(self.citations));
        }
        details.extend(self.remark.clone());
        if details.is_empty() {
            self.message.to_owned()
        } else {
            format!("{} ({})", self.message, details.join("; "))
        }
    }
}

const LEADING_FACTS: [&str; 3] = ["Asked", "Changed", "Check runs"];

impl Report {
    /// The lists that this report has something for.
    pub fn sections(&self) -> Vec<ReportSection<'_>> {
        let mut unmet = Vec::new();
        if self.work_fails() {
            for condition in &self.gate.unmet {
                unmet.push(Line {
                    tag: Some(condition.code.to_string()),
                    ..Line::new(Tone::Bad, &condition.message)
                });
            }
        }
        // A failed comparison is among the unmet conditions, and the timestamp has a place of its own.
        let compared = self
            .cross_checks
            .iter()
            .filter(|check| check.status != Status::Fail);
        let notes = self
            .checks_with(Status::Warn)
            .filter(|check| check.code != CheckCode::Timestamp);
        let all = [
            (
                SectionKind::Findings,
                self.findings.iter().map(Line::of_finding).collect(),
            ),
            (SectionKind::Unmet, unmet),
            (
                SectionKind::CannotTell,
                self.gate
                    .cannot_tell
                    .iter()
                    .map(Line::of_cannot_tell)
                    .collect(),
            ),
            (
                SectionKind::Compared,
                compared.map(Line::of_check).collect(),
            ),
            (SectionKind::Notes, notes.map(Line::of_check).collect()),
        ];
        all.into_iter()
            .filter(|(_, lines)| !lines.is_empty())
            .map(|(kind, lines)| ReportSection { kind, lines })
            .collect()
    }

    /// The facts that a review leads with: what was asked, what changed, and the check runs.
    pub fn leading_facts(&self) -> impl Iterator<Item = &Fact> {
        LEADING_FACTS
            .into_iter()
            .flat_map(|label| self.summary.iter().filter(move |fact| fact.label == label))
    }

    /// The rest of the summary.
    pub fn other_facts(&self) -> impl Iterator<Item = &Fact> {
        self.summary
            .iter()
            .filter(|fact| !LEADING_FACTS.contains(&fact.label.as_str()))
    }

    /// A remark for work that meets every condition, although parts of it could not be judged.
    pub fn gate_note(&self) -> Option<&'static str> {
        if self.work_fails() || self.gate.cannot_tell.is_empty() {
            return None;
        }
        Some("No condition fails, on what can be read.")
    }

    /// What to say above the story about how far its items can be relied on.
    pub fn story_note(&self) -> Option<(Tone, &'static str)> {
        if self.reviewed && !self.is_intact() {
            Some((Tone::Caution, "Everything below is the transcript's word."))
        } else if !self.is_intact() {
            Some((Tone::Bad, "Everything below is unverified."))
        } else if self.counts.is_some() {
            Some((
                Tone::Neutral,
                "Events are recomputed unless marked. Cases and turns are the producer's attribution.",
            ))
        } else {
            None
        }
    }
}
