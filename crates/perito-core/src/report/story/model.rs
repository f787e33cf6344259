//! A story, and the ways to read it: row by row, filtered, or as a picture of the chain.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::ops::Range;
use std::sync::OnceLock;

use perito_encoding::text::plural;
use perito_evidence::assurance::Assurance;
use perito_review::TracedEdit;
use perito_session::Actor;
use serde::{Deserialize, Serialize};

use super::annotations::Judgements;
use super::outline::{Outline, RowOutline};
use super::row::{Category, Item, Row};
use super::turn::{Excerpt, Turn};
use crate::report::{Citation, Report, Rule, Severity};

/// One or more consecutive events, in a picture of the chain.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ChainSegment {
    /// Its first event.
    pub first: u64,
    /// Its last event.
    pub last: u64,
    /// How far the least reliable of them can be relied on.
    #[serde(rename = "standing")]
    pub assurance: Assurance,
    /// Whether a finding cites one of them.
    pub has_finding: bool,
    /// The event to link to: the first that a finding cites, or else the first of the least reliable.
    pub notable: u64,
}

/// The work that one piece of evidence records.
pub struct Story {
    pub(super) outline: Outline,
    is_verified: bool,
    row_of: BTreeMap<Citation, usize>,
    findings: BTreeMap<Citation, Vec<(Rule, Severity)>>,
    pub(super) judgements: Judgements,
    /// What each row shows, in lower case. It is written for the first search.
    pub(super) searched_texts: OnceLock<Vec<String>>,
}

impl Story {
    pub(crate) fn new(outline: Outline, is_verified: bool, report: &Report) -> Self {
        let mut row_of = BTreeMap::new();
        for (index, row) in outline.rows.iter().enumerate() {
            for place in &row.places {
                row_of.insert(place.clone(), index);
            }
        }
        let mut story = Self {
            outline,
            is_verified,
            row_of,
            findings: BTreeMap::new(),
            judgements: Judgements::default(),
            searched_texts: OnceLock::new(),
        };
        story.judgements = Judgements::of(&story, report);
        for finding in report.open_findings() {
            for cited in &finding.evidence {
                let Some(place) = story.row_containing(cited).map(|(place, _)| place.clone())
                else {
                    continue;
                };
                let rules = story.findings.entry(place).or_default();
                // The findings are sorted by severity, so a rule's first one is its worst.
                if !rules.iter().any(|(rule, _)| *rule == finding.rule) {
                    rules.push((finding.rule, finding.severity));
                }
            }
        }
        story
    }

    /// The number of rows.
    pub fn row_count(&self) -> usize {
        self.outline.rows.len()
    }

    /// Writes one row.
    pub fn row(&self, index: usize) -> Option<Row> {
        let outline = self.outline.rows.get(index)?;
        let mut items = self.outline.writer.row(index, outline);
        let mut seen = HashSet::new();
        for item in &mut items {
            let cited_by = item
                .place
                .as_ref()
                .and_then(|place| self.findings.get(place));
            for (rule, severity) in cited_by.into_iter().flatten() {
                if seen.insert(*rule) {
                    item.findings.push(*rule);
                    item.severities.push(*severity);
                }
            }
            item.assurance = self.shown(item.assurance);
        }
        let section = self.outline.sections.get(outline.section)?.clone();
        Some(Row {
            index,
            section,
            category: *outline.categories.first()?,
            items,
        })
    }

    /// Writes every row in turn.
    pub fn rows(&self) -> impl Iterator<Item = Row> {
        (0..self.row_count()).filter_map(|index| self.row(index))
    }

    /// How one of the report's changed files changed: its diff as far as the record shows that, and the
    /// steps that changed it in other ways. It is empty if the evidence has neither.
    pub fn changes(&self, path: &str) -> Vec<Item> {
        let edits = self.outline.trace.edits.iter();
        let edits: Vec<&TracedEdit> = edits.filter(|edit| edit.bears_on(path)).collect();
        let mut items: Vec<Item> = self.outline.writer.changes(path, &edits);
        for item in &mut items {
            item.assurance = self.shown(item.assurance);
        }
        items
    }

    /// The last turn that ends with words of the agent's.
    pub(super) fn last_turn_with_outcome(&self) -> Option<Turn> {
        let has_end = |rows: &[RowOutline]| {
            rows.iter()
                .any(|row| row.categories.contains(&Category::Claim))
        };
        let ended: Vec<(Range<usize>, &[RowOutline])> =
            self.sections().filter(|(_, rows)| has_end(rows)).collect();
        let mut turns = ended
            .into_iter()
            .rev()
            .filter_map(|(indexes, rows)| self.turn(indexes, rows));
        turns.find(|turn| !turn.outcome.is_empty())
    }

    /// Whether a row is the first of its section.
    pub fn starts_section(&self, index: usize) -> bool {
        let section_of = |index: usize| self.outline.rows.get(index).map(|row| row.section);
        index
            .checked_sub(1)
            .is_none_or(|before| section_of(before) != section_of(index))
    }

    /// Whether its turns belong to more than one case.
    pub fn has_several_cases(&self) -> bool {
        let mut cases = self
            .outline
            .sections
            .iter()
            .filter_map(|section| section.case.as_ref());
        cases
            .next()
            .is_some_and(|first| cases.any(|other| other != first))
    }

    /// The story in outline. Each turn is written only when it is reached.
    pub fn turns(&self) -> impl Iterator<Item = Turn> {
        self.turns_from(0)
    }

    /// The turns from the one at this offset. The earlier ones are not read.
    pub fn turns_from(&self, offset: usize) -> impl Iterator<Item = Turn> {
        self.sections()
            .skip(offset)
            .filter_map(|(indexes, rows)| self.turn(indexes, rows))
    }

    /// The number of turns and other sections.
    pub fn turn_count(&self) -> usize {
        self.sections().count()
    }

    /// The indexes of the rows in a part of the story. Empty if the story has no such part.
    pub fn excerpt(&self, excerpt: Excerpt) -> Vec<usize> {
        match excerpt {
            Excerpt::Turn(number) => {
                let title = format!("Turn {number}");
                let mut chosen = Vec::new();
                for (index, row) in self.outline.rows.iter().enumerate() {
                    let section = self.outline.sections.get(row.section);
                    if section.is_some_and(|section| section.title == title) {
                        chosen.push(index);
                    }
                }
                chosen
            }
            Excerpt::Event { number, context } => {
                let line = || self.find(&Citation::Line(usize::try_from(number).ok()?));
                let Some(row) = self.find(&Citation::Seq(number)).or_else(line) else {
                    return Vec::new();
                };
                let last = row.saturating_add(context).min(self.row_count() - 1);
                (row.saturating_sub(context)..=last).collect()
            }
            Excerpt::Findings => {
                let rows = self.findings.keys().filter_map(|place| self.find(place));
                rows.collect::<BTreeSet<_>>().into_iter().collect()
            }
        }
    }

    /// Each section's rows, with their indexes.
    fn sections(&self) -> impl Iterator<Item = (Range<usize>, &[RowOutline])> {
        let mut end = 0;
        let rows = &self.outline.rows;
        rows.chunk_by(|one, next| one.section == next.section)
            .map(move |rows| {
                end += rows.len();
                (end - rows.len()..end, rows)
            })
    }

    fn turn(&self, indexes: Range<usize>, rows: &[RowOutline]) -> Option<Turn> {
        let about = |category: Category| {
            let numbered = indexes.clone().zip(rows);
            numbered
                .filter(move |(_, row)| row.categories.contains(&category))
                .map(|(index, _)| index)
        };
        let words_of = |index: Option<usize>| {
            let item = self.row(index?)?.items.into_iter().next()?;
            Some(match item.assurance {
                Assurance::Redacted => format!("[redacted] {}", item.prose),
                _ => item.prose,
            })
        };
        let mut activity = vec![plural(rows.len(), "step")];
        for (category, noun) in [
            (Category::Check, "check run"),
            (Category::Approval, "approval request"),
        ] {
            let count = about(category).count();
            if count > 0 {
                activity.push(plural(count, noun));
            }
        }
        if about(Category::Withheld).next().is_some() {
            activity.push("some withheld".into());
        }
        let mut findings = BTreeSet::new();
        for place in rows.iter().flat_map(|row| &row.places) {
            for (rule, severity) in self.findings.get(place).into_iter().flatten() {
                findings.insert((*severity, *rule));
            }
        }
        let first = rows.first()?;
        let request = words_of(about(Category::Prompt).next());
        // Without a request, claims are a receipt's or a record's, and not the end of a turn.
        let outcome = match request {
            Some(_) => words_of(about(Category::Claim).next_back()),
            None => None,
        };
        Some(Turn {
            section: self.outline.sections.get(first.section)?.clone(),
            place: rows.iter().find_map(|row| row.places.first()).cloned(),
            request: request.unwrap_or_default(),
            is_asked_by_a_person: rows.iter().any(|row| {
                row.categories.contains(&Category::Prompt) && row.actors.contains(&Actor::Human)
            }),
            activity: activity.join(", "),
            outcome: outcome.unwrap_or_default(),
            findings: findings.into_iter().rev().collect(),
            rows: indexes,
        })
    }

    /// The index of the row that holds a cited place.
    pub fn find(&self, place: &Citation) -> Option<usize> {
        self.row_containing(place).map(|(_, row)| *row)
    }

    /// The chain in at most `most` segments of equal length. Empty if the evidence is not a chain.
    pub fn chain_segments(&self, most: usize) -> Vec<ChainSegment> {
        let chain = &self.outline.chain;
        let is_cited = |seq: u64| self.findings.contains_key(&Citation::Seq(seq));
        let segment = |events: &[(u64, Assurance)]| {
            let assurance = events.iter().map(|(_, assurance)| *assurance).max()?;
            let cited = events.iter().find(|(seq, _)| is_cited(*seq));
            let notable = cited
                .or_else(|| events.iter().find(|(_, own)| *own == assurance))?
                .0;
            Some(ChainSegment {
                first: events.first()?.0,
                last: events.last()?.0,
                assurance: self.shown(assurance),
                has_finding: cited.is_some(),
                notable,
            })
        };
        chain
            .chunks(chain.len().div_ceil(most.max(1)).max(1))
            .filter_map(segment)
            .collect()
    }

    /// The row that contains a cited place, and the place under which that row is listed. A row of a
    /// transcript is listed under its first line only, so a line is found in the nearest row before it.
    fn row_containing(&self, place: &Citation) -> Option<(&Citation, &usize)> {
        match place {
            Citation::Line(_) => self.row_of.range(&Citation::Line(0)..=place).next_back(),
            _ => self.row_of.get_key_value(place),
        }
    }

    /// Nothing in a file that failed its checks is shown as better than unverified.
    fn shown(&self, assurance: Assurance) -> Assurance {
        if self.is_verified {
            assurance
        } else {
            assurance.max(Assurance::Unverified)
        }
    }
}
