//! The lists that follow a report's three answers. The terminal, the page and Markdown all draw
//! these, so that they show the same things under the same titles.

use perito_encoding::text::clip;
use perito_encoding::tone::Tone;
use perito_evidence::check::{Check, Status};
use perito_evidence::check_code::CheckCode;
use perito_review::{
    CannotTell, ChangedPath, Citation, ClaimStatus, Finding, JudgedClaim, MOST_CITATIONS,
};

use super::model::{Fact, Report};

/// One titled list. It is never empty.
pub struct ReportSection<'a> {
    /// Which list it is.
    pub kind: SectionKind,
    /// Its lines, in order.
    pub lines: Vec<Line<'a>>,
}

/// The lists that a report can have, in the order in which they are shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SectionKind {
    /// What the agent says of its checks, the latest first.
    Claims,
    /// Perito's open findings about the work.
    Findings,
    /// The conditions that the work does not meet.
    Unmet,
    /// The findings that later work put right.
    Mended,
    /// The changed files.
    Changes,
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
            Self::Claims => "Claims",
            Self::Mended => "Mended",
            Self::Changes => "Changed",
            Self::Findings => "Findings",
            Self::Unmet => "Not met",
            Self::CannotTell => "Cannot tell",
            Self::Compared => "Compared",
            Self::Notes => "Notes",
        }
    }

    /// Whether it comes straight after what was asked, before the rest of the work.
    pub fn is_leading(self) -> bool {
        !matches!(self, Self::CannotTell | Self::Compared | Self::Notes)
    }

    /// A sentence to show under the title, where there is room.
    pub fn explanation(self) -> Option<&'static str> {
        match self {
            Self::Findings => Some(
                "Perito's own reading of the work. It does not change whether the file is intact.",
            ),
            Self::Mended => Some("Later work put these right, or later words took them back."),
            Self::CannotTell => Some(
                "These are not findings. The evidence does not show enough to judge these places.",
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
    /// For a claim, what the record says to it.
    pub claim_status: Option<ClaimStatus>,
    /// What it says. It may quote evidence.
    pub message: &'a str,
    /// Where to look in the evidence.
    pub citations: &'a [Citation],
    /// How many places there are in all. `None` if there may be more than are cited.
    place_count: Option<usize>,
    /// A remark to show beside the citations. It never quotes evidence.
    pub remark: Option<String>,
}

impl<'a> Line<'a> {
    fn new(tone: Tone, message: &'a str) -> Self {
        Self {
            tone,
            tag: None,
            claim_status: None,
            message,
            citations: &[],
            place_count: Some(0),
            remark: None,
        }
    }

    pub(super) fn of_claim(claim: &'a JudgedClaim) -> Self {
        Self {
            tag: Some(claim.status.to_string()),
            claim_status: Some(claim.status),
            citations: &claim.evidence,
            place_count: Some(claim.evidence.len()),
            ..Self::new(claim.status.tone(), &claim.text)
        }
    }

    pub(super) fn of_change(file: &'a ChangedPath) -> Self {
        let counts: Option<String> = file
            .added
            .zip(file.removed)
            .map(|(added, removed)| format!("+{added} −{removed}"));
        Self {
            tag: Some(file.status.to_string()),
            remark: counts,
            ..Self::new(Tone::Neutral, &file.path)
        }
    }

    fn of_finding(finding: &'a Finding) -> Self {
        let tone: Tone = if finding.is_open() {
            finding.severity.tone()
        } else {
            Tone::Neutral
        };
        Self {
            tag: Some(format!("{} {}", finding.severity, finding.rule)),
            citations: &finding.evidence,
            place_count: (finding.evidence.len() < MOST_CITATIONS)
                .then_some(finding.evidence.len()),
            remark: finding
                .proctor_rule
                .as_ref()
                .map(|id| format!("compare Proctor's {id}")),
            ..Self::new(tone, &finding.message)
        }
    }

    fn of_cannot_tell(open: &'a CannotTell) -> Self {
        Self {
            citations: &open.evidence,
            place_count: Some(open.evidence_count),
            ..Self::new(Tone::Neutral, &open.message)
        }
    }

    fn of_check(check: &'a Check) -> Self {
        Self::new(check.status.tone(), &check.message)
    }

    /// What to say after the first `shown` citations, if there are more places than that.
    pub fn more_places(&self, shown: usize) -> Option<String> {
        match self.place_count {
            Some(count) if count <= shown => None,
            Some(count) => Some(format!("and {} more", count - shown)),
            None => {
                let cited = self.citations.len().saturating_sub(shown);
                Some(format!("and at least {cited} more"))
            }
        }
    }

    /// The message with its citations and remark, for an output that has no links.
    pub fn text(&self) -> String {
        const SHOWN: usize = 6;
        let mut details = Vec::new();
        if !self.citations.is_empty() {
            let shown = self.citations.iter().take(SHOWN);
            let places: Vec<String> = shown
                .map(|place| clip(&place.to_string(), 100).into_owned())
                .collect();
            details.push(match self.more_places(SHOWN) {
                Some(more) => format!("{} {more}", places.join(", ")),
                None => places.join(", "),
            });
        }
        details.extend(self.remark.clone());
        if details.is_empty() {
            self.message.to_owned()
        } else {
            format!("{} ({})", self.message, details.join("; "))
        }
    }
}

const REQUEST_FACTS: [&str; 2] = ["Asked", "Command"];
const RESULT_FACTS: [&str; 2] = ["Check runs", "Approvals"];
/// The summary has this for scripts. People are shown the list of changes in its place.
pub(super) const CHANGED_FACT: &str = "Changed";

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
                SectionKind::Claims,
                self.claims.iter().rev().map(Line::of_claim).collect(),
            ),
            (
                SectionKind::Findings,
                self.open_findings().map(Line::of_finding).collect(),
            ),
            (SectionKind::Unmet, unmet),
            (
                SectionKind::Mended,
                self.findings
                    .iter()
                    .filter(|it| !it.is_open())
                    .map(Line::of_finding)
                    .collect(),
            ),
            (
                SectionKind::Changes,
                self.changes.iter().map(Line::of_change).collect(),
            ),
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

    /// What was asked for. It is shown before the findings.
    pub fn request_facts(&self) -> impl Iterator<Item = &Fact> {
        self.facts_labelled(&REQUEST_FACTS)
    }

    /// The check runs and the approvals. They are shown after the findings.
    pub fn result_facts(&self) -> impl Iterator<Item = &Fact> {
        self.facts_labelled(&RESULT_FACTS)
    }

    /// The rest of the summary.
    pub fn other_facts(&self) -> impl Iterator<Item = &Fact> {
        self.summary.iter().filter(|fact| {
            let label = fact.label.as_str();
            !REQUEST_FACTS.contains(&label)
                && !RESULT_FACTS.contains(&label)
                && (label != CHANGED_FACT || self.changes.is_empty())
        })
    }

    fn facts_labelled(&self, labels: &'static [&str]) -> impl Iterator<Item = &Fact> {
        labels
            .iter()
            .flat_map(|label| self.summary.iter().filter(move |fact| fact.label == *label))
    }

    /// A remark for work that meets the receiver's conditions, although parts of it could not be judged.
    pub fn gate_note(&self) -> Option<&'static str> {
        let gate = &self.gate;
        if self.work_fails() || gate.conditions.is_empty() || gate.cannot_tell.is_empty() {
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
                "Each event matches its hash unless it is marked otherwise. Cases and turns are the producer's attribution.",
            ))
        } else {
            None
        }
    }
}
