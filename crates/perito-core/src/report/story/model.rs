//! A story, and the ways to read it: row by row, filtered, or as a picture of the chain.

use std::collections::{BTreeMap, HashSet};

use serde::{Deserialize, Serialize};

use super::outline::{Outline, RowOutline};
use super::row::{Actor, Assurance, Category, Row};
use crate::report::{Citation, Finding, Rule, Severity};

/// Which rows to look at. By default, all.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Filter {
    /// Text to look for, in any case.
    pub search: String,
    /// Only rows about this.
    pub category: Option<Category>,
    /// Only rows in which this actor took part.
    pub actor: Option<Actor>,
}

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
    outline: Outline,
    is_verified: bool,
    row_of: BTreeMap<Citation, usize>,
    findings: BTreeMap<Citation, Vec<(Rule, Severity)>>,
}

impl Story {
    pub(crate) fn new(outline: Outline, is_verified: bool, findings: &[Finding]) -> Self {
        let mut row_of = BTreeMap::new();
        for (index, row) in outline.slots.iter().enumerate() {
            for place in &row.places {
                row_of.insert(place.clone(), index);
            }
        }
        let mut story = Self {
            outline,
            is_verified,
            row_of,
            findings: BTreeMap::new(),
        };
        for finding in findings {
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
        self.outline.slots.len()
    }

    /// Writes one row.
    pub fn row(&self, index: usize) -> Option<Row> {
        let outline = self.outline.slots.get(index)?;
        let mut items = (self.outline.write_row)(index, outline);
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

    /// The indexes of the rows that pass the filter.
    pub fn select(&self, filter: &Filter) -> Vec<usize> {
        let search = filter.search.trim().to_lowercase();
        let passes = |(index, outline): &(usize, &RowOutline)| {
            filter
                .category
                .is_none_or(|category| outline.categories.contains(&category))
                && filter
                    .actor
                    .is_none_or(|actor| outline.actors.contains(&actor))
                && (search.is_empty()
                    || (self.outline.write_row)(*index, outline)
                        .iter()
                        .any(|item| item.mentions(&search)))
        };
        self.outline
            .slots
            .iter()
            .enumerate()
            .filter(passes)
            .map(|(index, _)| index)
            .collect()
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
