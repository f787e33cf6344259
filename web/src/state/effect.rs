//! What the state asks the browser to do.

use super::place::{Scroll, Tab};
use crate::protocol::{Request, Ticketed};
use crate::storage::StorageChange;

#[derive(Clone, Debug, PartialEq)]
pub enum Effect {
    Send(Ticketed<Request>),
    /// Stops whatever the workers are doing.
    RestartWorkers,
    /// Changes the browser's storage. The browser then reports what the storage really holds.
    Store(StorageChange),
    /// Saves a file with this name and content.
    Save(String, Vec<u8>),
    /// Adds an entry with this index to the browser's history.
    Visit(usize),
    /// Moves the keyboard focus. This and the next two wait until the page is drawn.
    Focus(Focus),
    Scroll(Scroll),
    /// Scrolls to the line of this row that a search found, and leaves the focus where it is.
    ShowRow(usize),
}

/// An element that the focus can be moved to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Focus {
    /// The headline of a result or of the table.
    Result,
    /// The link in the table that opens the result with this index.
    TableRow(usize),
    Tab(Tab),
    Steps,
    Row(usize),
    /// The changed file with this index.
    File(usize),
    Findings,
    /// The form that asks who should have signed.
    Signer,
    /// The heading of "Whom you trust".
    Trust,
    Conditions,
    Files,
    /// The button that opens the drawer at "Whom you trust".
    Drawer,
}

impl Focus {
    /// The element's `id` attribute.
    pub fn id(self) -> String {
        match self {
            Self::Result => "result".into(),
            Self::TableRow(index) => format!("open-{index}"),
            Self::Tab(tab) => format!("tab-{}", tab as usize),
            Self::Steps => "steps".into(),
            Self::Row(index) => format!("row-{index}"),
            Self::File(index) => format!("file-{index}"),
            Self::Findings => "findings".into(),
            Self::Signer => "next".into(),
            Self::Trust => "trust".into(),
            Self::Conditions => "conditions".into(),
            Self::Files => "files".into(),
            Self::Drawer => "drawer".into(),
        }
    }

    pub fn is_in_the_drawer(self) -> bool {
        matches!(self, Self::Trust | Self::Conditions | Self::Files)
    }
}
