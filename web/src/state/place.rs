//! Where the reader is on the page, and the places that the browser's Back and Forward move between.

use std::collections::BTreeSet;

use perito_core::report::Citation;
use perito_core::story::Filter;

use crate::protocol::Address;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tab {
    #[default]
    Summary,
    Changes,
    Steps,
}

impl Tab {
    pub const ALL: [Self; 3] = [Self::Summary, Self::Changes, Self::Steps];
}

/// How far the page is scrolled.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scroll {
    /// In pixels from the top.
    Page(f64),
    /// The top of the row with this index is so many pixels below the top of the window. Rows come and go
    /// as the steps are scrolled, so a distance from the top of the page would not do.
    Row(usize, f64),
}

impl Default for Scroll {
    fn default() -> Self {
        Self::Page(0.0)
    }
}

/// The step that a link or a search led to.
#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    Row(usize),
    Cited(Citation),
    /// A place that is cited by the finding with this index.
    Finding(usize, Citation),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Place {
    /// `None` for the table.
    pub result: Option<Address>,
    pub tab: Tab,
    pub filter: Filter,
    pub target: Option<Target>,
    /// The changed files that the user has opened, or closed if they were open at first.
    pub toggled_files: BTreeSet<String>,
    summary_scroll: Scroll,
    changes_scroll: Scroll,
    steps_scroll: Scroll,
}

impl Place {
    pub(super) fn of(result: Option<Address>) -> Self {
        Self {
            result,
            ..Self::default()
        }
    }

    pub(super) fn scroll(&self) -> Scroll {
        match self.tab {
            Tab::Summary => self.summary_scroll,
            Tab::Changes => self.changes_scroll,
            Tab::Steps => self.steps_scroll,
        }
    }

    pub(super) fn set_scroll(&mut self, scroll: Scroll) {
        match self.tab {
            Tab::Summary => self.summary_scroll = scroll,
            Tab::Changes => self.changes_scroll = scroll,
            Tab::Steps => self.steps_scroll = scroll,
        }
    }
}

/// The browser's history holds only an index into this, so that it never stores a search or a path.
#[derive(Clone, Default)]
pub(super) struct History {
    places: Vec<Place>,
    index: usize,
}

impl History {
    /// Leaves a place for a new entry, and returns that entry's index.
    pub fn push(&mut self, left: Place) -> usize {
        self.places.resize(self.index, Place::default());
        self.places.push(left);
        self.index += 1;
        self.index
    }

    /// Leaves a place for the entry with this index, and returns where that one was left.
    pub fn go(&mut self, left: Place, index: usize) -> Place {
        self.places
            .resize(self.places.len().max(self.index + 1), Place::default());
        if let Some(entry) = self.places.get_mut(self.index) {
            *entry = left;
        }
        // An entry from before the page was reloaded can have any index.
        self.index = index.min(self.places.len());
        self.places.get(index).cloned().unwrap_or_default()
    }

    pub fn forget_places(&mut self) {
        self.places.clear();
    }
}
