//! The story: the recorded work as rows to read, in one model for all formats.
//!
//! A story keeps the evidence's own buffer and writes rows only when asked, so a front end can hold one
//! of any size and draw a window of it.

mod outline;
mod row;

use std::collections::{BTreeMap, HashSet};

use serde::{Deserialize, Serialize};

pub(crate) use self::outline::{Outline, OutlineBuilder, RowOutline};
pub use self::row::{Actor, Assurance, Category, Item, Raw, Row, Section};
use super::{Citation, Finding, Rule, Severity};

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
    /// The least reliable standing among them.
    #[serde(rename = "standing")]
    pub assurance: Assurance,
    /// Whether a finding cites one of them.
    pub has_finding: bool,
    /// The one most worth a look.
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
        let places = |(index, slot): (usize, &RowOutline)| {
            slot.places
                .clone()
                .into_iter()
                .zip(std::iter::repeat(index))
        };
        let row_of = outline.slots.iter().enumerate().flat_map(places).collect();
        let mut story = Self {
            outline,
            is_verified,
            row_of,
            findings: BTreeMap::new(),
        };
        for finding in findings {
            for cited in &finding.evidence {
                let Some(place) = story.holder_of(cited).map(|(place, _)| place.clone()) else {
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
        let slot = self.outline.slots.get(index)?;
        let mut items = (self.outline.write_row)(index, slot);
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
        let section = self.outline.sections.get(slot.section)?.clone();
        Some(Row {
            index,
            section,
            category: *slot.categories.first()?,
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
        let passes = |(index, slot): &(usize, &RowOutline)| {
            filter
                .category
                .is_none_or(|category| slot.categories.contains(&category))
                && filter
                    .actor
                    .is_none_or(|actor| slot.actors.contains(&actor))
                && (search.is_empty()
                    || (self.outline.write_row)(*index, slot)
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
        self.holder_of(place).map(|(_, row)| *row)
    }

    /// The chain in at most `most` stretches of equal length. Empty if the evidence is no chain.
    pub fn chain_segments(&self, most: usize) -> Vec<ChainSegment> {
        let chain = &self.outline.chain;
        let is_cited = |seq: u64| self.findings.contains_key(&Citation::Seq(seq));
        let segment = |events: &[(u64, Assurance)]| {
            let assurance = events.iter().map(|(_, assurance)| *assurance).max()?;
            let cited = events.iter().find(|(seq, _)| is_cited(*seq));
            let notable = cited
                .or_else(|| events.iter().find(|(_, own)| *own == assurance))?
                .0;
            let (first, last) = (events.first()?.0, events.last()?.0);
            Some(ChainSegment {
                first,
                last,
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

    /// A transcript's rows are placed at their first line, so a line belongs to the last row before it.
    fn holder_of(&self, place: &Citation) -> Option<(&Citation, &usize)> {
        match place {
            Citation::Line(_) => self.row_of.range(&Citation::Line(0)..=place).next_back(),
            _ => self.row_of.get_key_value(place),
        }
    }

    fn shown(&self, assurance: Assurance) -> Assurance {
        if self.is_verified {
            assurance
        } else {
            assurance.max(Assurance::Unverified)
        }
    }
}
