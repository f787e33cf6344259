//! Finds the rows of a story that show some text, or are of some kind.

use perito_session::Actor;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::model::Story;
use super::outline::RowOutline;
use super::row::Category;
use crate::report::Citation;

/// How many characters of a hit's line are quoted before the text that was searched for, and in all.
const QUOTED_BEFORE: usize = 24;
const QUOTED: usize = 110;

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

/// A row that passes a filter, in brief. Its strings are evidence: show them only as text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hit {
    /// The title of its section, and what it is.
    pub title: String,
    /// The part of a line that has the text, or else the row's first words.
    pub quotation: String,
}

impl Filter {
    /// Whether every row passes it.
    pub fn is_empty(&self) -> bool {
        self.search.trim().is_empty() && self.category.is_none() && self.actor.is_none()
    }
}

impl Story {
    /// The indexes of the rows that pass the filter.
    pub fn select(&self, filter: &Filter) -> Vec<usize> {
        let search: String = filter.search.trim().to_lowercase();
        let passes = |(index, row): &(usize, &RowOutline)| {
            filter
                .category
                .is_none_or(|category| row.categories.contains(&category))
                && filter.actor.is_none_or(|actor| row.actors.contains(&actor))
                && (search.is_empty() || self.mentions(*index, row, &search))
        };
        let rows = self.outline.rows.iter().enumerate();
        rows.filter(passes).map(|(index, _)| index).collect()
    }

    /// Describes a row that [`select`](Self::select) found with this filter.
    pub fn hit(&self, index: usize, filter: &Filter) -> Option<Hit> {
        let search: String = filter.search.trim().to_lowercase();
        let row = self.row(index)?;
        let first = row.items.first()?;
        let texts = row
            .items
            .iter()
            .flat_map(|item| [&item.code, &item.prose, &item.output]);
        let mut lines = texts
            .flat_map(|text| text.lines())
            .map(str::trim)
            .filter(|line| !line.is_empty());
        let found = lines.clone().find_map(|line| {
            let lower_case: String = line.to_lowercase();
            let (before, _) = lower_case.split_once(&search)?;
            Some((line, before.chars().count().saturating_sub(QUOTED_BEFORE)))
        });
        let (line, skipped) = found.unwrap_or_else(|| (lines.next().unwrap_or_default(), 0));
        let mut quotation = String::from(if skipped > 0 { "…" } else { "" });
        quotation.extend(line.chars().skip(skipped).take(QUOTED));
        Some(Hit {
            title: format!("{} · {}", row.section.title, first.label),
            quotation,
        })
    }

    fn mentions(&self, index: usize, row: &RowOutline, search: &str) -> bool {
        let texts: &[String] = self.searched_texts.get_or_init(|| {
            let indexes = (0..self.row_count()).into_par_iter();
            indexes
                .map(|index| self.shown_text(index).to_lowercase())
                .collect()
        });
        let section = self.outline.sections.get(row.section);
        section.is_some_and(|section| section.title.eq_ignore_ascii_case(search))
            || texts.get(index).is_some_and(|text| text.contains(search))
    }

    /// A search looks at what is shown, and so not at an event's raw line.
    fn shown_text(&self, index: usize) -> String {
        let mut parts: Vec<String> = self
            .badges(index)
            .into_iter()
            .map(|badge| badge.text)
            .collect();
        for item in self.row(index).into_iter().flat_map(|row| row.items) {
            parts.extend([item.label, item.prose, item.code, item.output]);
            parts.extend(item.notes.into_iter().chain(item.actor).chain(item.time));
            parts.extend(item.place.iter().map(Citation::to_string));
            parts.extend(item.findings.iter().map(|rule| format!("finding: {rule}")));
        }
        parts.join("\n")
    }
}
