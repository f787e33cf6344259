//! What a format supplies to make a story.

use perito_evidence::assurance::Assurance;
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

/// Writes the items of the row with the given index.
type RowWriter = Box<dyn Fn(usize, &RowOutline) -> Vec<Item> + Send + Sync>;

/// The rows in order, and the means to write each.
pub(crate) struct Outline {
    pub sections: Vec<Section>,
    /// In reading order.
    pub rows: Vec<RowOutline>,
    /// Each event's number, and how far it can be relied on. Empty unless the evidence is a chain.
    pub chain: Vec<(u64, Assurance)>,
    pub write_row: RowWriter,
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
        let Self {
            sections,
            rows,
            items_by_row,
        } = self;
        let write_row = Box::new(move |index: usize, _: &RowOutline| {
            items_by_row.get(index).cloned().unwrap_or_default()
        });
        Outline {
            sections,
            rows,
            chain: Vec::new(),
            write_row,
        }
    }
}
