//! What the review says of a story's rows: how runs ended, whether claims hold, and where findings lie.

use std::collections::BTreeMap;

use perito_encoding::text::{clip, quote};
use perito_review::{CitedByFinding, TracedRun};
use serde::{Deserialize, Serialize};

use super::model::Story;
use super::row::{Category, Item, Row};
use crate::report::{Citation, ClaimStatus, JudgedClaim, Report, Tone};

/// What the review says of one row, or of one changed file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Annotations {
    /// How its runs ended, and whether its claims hold.
    pub badges: Vec<Badge>,
    /// The open findings about it, as indexes into [`Report::findings`].
    pub findings: Vec<usize>,
    /// The lines that those rest on.
    pub cited_lines: Vec<CitedLine>,
}

/// A judgement in a few words. It may quote evidence.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Badge {
    /// How it should look.
    pub tone: Tone,
    /// Such as "Tests failed, 1 of 9".
    pub text: String,
}

/// A line of an item's output that a finding rests on. All three are indexes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CitedLine {
    /// Into the items.
    pub item: usize,
    /// Into the lines of that item's output.
    pub line: usize,
    /// Into [`Report::findings`].
    pub finding: usize,
}

/// The report's judgements, by the index of the row that each is about.
#[derive(Default)]
pub(super) struct Judgements {
    /// Indexes into the trace's runs.
    pub runs: BTreeMap<usize, Vec<usize>>,
    pub claims: BTreeMap<usize, Vec<JudgedClaim>>,
    /// Each finding's index, with the place that it cites there.
    findings: BTreeMap<usize, Vec<(usize, Citation)>>,
    /// For each of the trace's cited lines, the index of its finding.
    citing: Vec<Option<usize>>,
}

impl Judgements {
    pub fn of(story: &Story, report: &Report) -> Self {
        let mut judgements = Self::default();
        let trace = &story.outline.trace;
        for (index, run) in trace.runs.iter().enumerate() {
            if let Some(row) = run.places.first().and_then(|place| story.find(place)) {
                judgements.runs.entry(row).or_default().push(index);
            }
        }
        for claim in &report.claims {
            let place = story.where_said(&claim.evidence).or(claim.evidence.last());
            if let Some(row) = place.and_then(|place| story.find(place)) {
                judgements
                    .claims
                    .entry(row)
                    .or_default()
                    .push(claim.clone());
            }
        }
        let mut indexes = BTreeMap::new();
        for (index, finding) in report.open_findings().enumerate() {
            indexes.insert(CitedByFinding::key_of(finding), index);
            for place in &finding.evidence {
                if let Some(row) = story.find(place) {
                    judgements
                        .findings
                        .entry(row)
                        .or_default()
                        .push((index, place.clone()));
                }
            }
        }
        judgements.citing = trace
            .cited
            .iter()
            .map(|cited| indexes.get(&cited.key()).copied())
            .collect();
        judgements
    }
}

pub(super) fn describe_claim(claim: &JudgedClaim) -> String {
    let status: &str = match claim.status {
        ClaimStatus::Backed => "Backed by a run",
        ClaimStatus::Contradicted => "Contradicted",
        ClaimStatus::Unproven => "Unproven",
        _ => "Cannot tell",
    };
    format!("{status}: {}", quote(&clip(&claim.text, 80)))
}

impl Story {
    /// How the runs in a row ended, and whether its claims hold. The exit code does not tell: after
    /// `pytest | tail` it is that of `tail`.
    pub fn badges(&self, index: usize) -> Vec<Badge> {
        let of_run = |run: &TracedRun| Badge {
            tone: match run.has_passed() {
                Some(true) => Tone::Good,
                Some(false) => Tone::Bad,
                None => Tone::Caution,
            },
            text: run.describe(),
        };
        let of_claim = |claim: &JudgedClaim| Badge {
            tone: if claim.status == ClaimStatus::Backed {
                Tone::Good
            } else {
                claim.status.tone()
            },
            text: describe_claim(claim),
        };
        let claims = self.judgements.claims.get(&index).into_iter().flatten();
        self.runs_in(index)
            .map(of_run)
            .chain(claims.map(of_claim))
            .collect()
    }

    /// What the review says of one of this story's rows.
    pub fn annotate_row(&self, row: &Row) -> Annotations {
        let mut annotations = Annotations {
            badges: self.badges(row.index),
            ..Annotations::default()
        };
        let first_place: Option<&Citation> = row.items.first().and_then(|item| item.place.as_ref());
        for (finding, place) in self
            .judgements
            .findings
            .get(&row.index)
            .into_iter()
            .flatten()
        {
            annotations.findings.push(*finding);
            if let (Citation::Line(cited), Some(Citation::Line(first))) = (place, first_place) {
                let line: usize = cited.saturating_sub(*first);
                annotations.cited_lines.push(CitedLine {
                    item: 0,
                    line,
                    finding: *finding,
                });
            }
        }
        annotations.findings.dedup();
        for (finding, cited) in self.cited() {
            if annotations.findings.contains(&finding) {
                annotations
                    .cited_lines
                    .extend(lines_cited(&row.items, finding, cited));
            }
        }
        annotations
    }

    /// What the review says of a file. `items` are its [`changes`](Self::changes).
    pub fn annotate_changes(&self, path: &str, items: &[Item]) -> Annotations {
        let mut annotations = Annotations::default();
        for (finding, cited) in self.cited().filter(|(_, cited)| cited.path() == path) {
            annotations.findings.push(finding);
            annotations
                .cited_lines
                .extend(lines_cited(items, finding, cited));
        }
        annotations.findings.dedup();
        annotations
    }

    /// By a changed file's path: the open findings about its lines, as indexes into [`Report::findings`].
    pub fn findings_by_file(&self) -> BTreeMap<String, Vec<usize>> {
        let mut files: BTreeMap<String, Vec<usize>> = BTreeMap::new();
        for (finding, cited) in self.cited() {
            let findings: &mut Vec<usize> = files
                .entry(self.outline.writer.masked(cited.path()).into_owned())
                .or_default();
            if findings.last() != Some(&finding) {
                findings.push(finding);
            }
        }
        files
    }

    /// The one among these places at which the agent speaks. A claim cites its runs too.
    pub fn where_said<'a>(&self, places: &'a [Citation]) -> Option<&'a Citation> {
        places.iter().find(|place| {
            let row = self
                .find(place)
                .and_then(|index| self.outline.rows.get(index));
            row.is_some_and(|row| row.categories.contains(&Category::Claim))
        })
    }

    pub(super) fn runs_in(&self, row: usize) -> impl Iterator<Item = &TracedRun> {
        let indexes = self.judgements.runs.get(&row).into_iter().flatten();
        indexes.filter_map(|index| self.outline.trace.runs.get(*index))
    }

    fn cited(&self) -> impl Iterator<Item = (usize, &CitedByFinding)> {
        let all = self.judgements.citing.iter().zip(&self.outline.trace.cited);
        all.filter_map(|(finding, cited)| Some(((*finding)?, cited)))
    }
}

/// An edit may start or end in the middle of a line. The whole line is then not the one that was cited.
fn lines_cited(items: &[Item], finding: usize, cited: &CitedByFinding) -> Vec<CitedLine> {
    let mut lines: Vec<CitedLine> = Vec::new();
    for (item, diff) in items.iter().enumerate().filter(|(_, item)| item.is_diff) {
        for (line, text) in diff.output.lines().enumerate() {
            if text
                .strip_prefix(['+', '-'])
                .is_some_and(|text| cited.has_line(text))
            {
                lines.push(CitedLine {
                    item,
                    line,
                    finding,
                });
            }
        }
    }
    lines
}
