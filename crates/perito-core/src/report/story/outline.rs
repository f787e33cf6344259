//! What a format supplies to make a story.

use std::borrow::Cow;

use perito_evidence::assurance::Assurance;
use perito_review::{Trace, TracedEdit};
use perito_session::Actor;

use super::row::{Category, Item, Section};
use crate::report::Citation;

/// What is known about a row without writing its items: enough to filter it and to link to it.
pub(crate) struct RowOutline {
    pub section: usize,
    /// The first is what the row is mainly about.
    pub categories: Vec<Category>,
    pub actors: Vec<Actor>,
    pub places: Vec<Citation>,
}

/// Writes the parts of a story when they are asked for.
pub(crate) trait Writer: Send + Sync {
    /// The items of the row with this index.
    fn row(&self, index: usize, outline: &RowOutline) -> Vec<Item>;

    /// How a file changed. `edits` are those of the trace that bear on it.
    fn changes(&self, path: &str, edits: &[&TracedEdit]) -> Vec<Item>;

    /// A text from the trace as it may be shown.
    fn masked<'a>(&self, text: &'a str) -> Cow<'a, str> {
        Cow::Borrowed(text)
    }
}

/// Rows whose items are already written.
impl Writer for Vec<Vec<Item>> {
    fn row(&self, index: usize, _: &RowOutline) -> Vec<Item> {
        self.get(index).cloned().unwrap_or_default()
    }

    fn changes(&self, path: &str, _: &[&TracedEdit]) -> Vec<Item> {
        let is_its_diff =
            |item: &&Item| item.is_diff && item.code == path && !item.output.is_empty();
        self.iter().flatten().filter(is_its_diff).cloned().collect()
    }
}

/// The rows in order, and the means to write each.
pub(crate) struct Outline {
    pub sections: Vec<Section>,
    /// In reading order.
    pub rows: Vec<RowOutline>,
    /// Each event's number, and how far it can be relied on. Empty unless the evidence is a chain.
    pub chain: Vec<(u64, Assurance)>,
    pub writer: Box<dyn Writer>,
    /// What the review made of the steps. It is empty unless the work was judged.
    pub trace: Trace,
}

/// Builds an [`Outline`] from rows whose items are already written.
#[derive(Default)]
pub(crate) struct OutlineBuilder {
    sections: Vec<Section>,
    rows: Vec<RowOutline>,
    items_by_row: Vec<Vec<Item>>,
}

impl OutlineBuilder {
    /// Adds a row, opening a section if the title differs from the last.
    pub fn add(&mut self, title: &str, category: Category, actor: Actor, items: Vec<Item>) {
        if self
            .sections
            .last()
            .is_none_or(|section| section.title != title)
        {
            self.sections.push(Section {
                index: self.sections.len(),
                case: None,
                title: title.to_owned(),
            });
        }
        let section = self.sections.len() - 1;
        let places = items.iter().filter_map(|item| item.place.clone()).collect();
        self.rows.push(RowOutline {
            section,
            categories: vec![category],
            actors: vec![actor],
            places,
        });
        self.items_by_row.push(items);
    }

    pub fn finish(self) -> Outline {
        Outline {
            sections: self.sections,
            rows: self.rows,
            chain: Vec::new(),
            writer: Box::new(self.items_by_row),
            trace: Trace::default(),
        }
    }
}
