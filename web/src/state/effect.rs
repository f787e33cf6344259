//! What the state asks the browser to do.

use super::place::Place;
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
    Save(&'static str, Vec<u8>),
    /// Moves the keyboard focus, once the element is drawn.
    Focus(Focus),
    /// Adds a place to the browser's history.
    Visit(Place),
}

/// An element that the focus can be moved to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Focus {
    /// The headline of a result or of the table.
    Result,
    /// The link in the table that opens the result with this index.
    TableRow(usize),
    Story,
    StoryRow(usize),
    /// The heading of "Whom you trust".
    Trust,
    Files,
    Conditions,
    Findings,
}

impl Focus {
    /// The element's `id` attribute.
    pub fn id(self) -> String {
        match self {
            Self::Result => "result".into(),
            Self::TableRow(index) => format!("open-{index}"),
            Self::Story => "story".into(),
            Self::StoryRow(index) => format!("row-{index}"),
            Self::Trust => "trust".into(),
            Self::Files => "files".into(),
            Self::Conditions => "conditions".into(),
            Self::Findings => "findings".into(),
        }
    }

    /// Whether to scroll the element to the top of the window, so that what follows it is in view.
    pub fn scrolls_to_top(self) -> bool {
        !matches!(self, Self::Result | Self::TableRow(_))
    }
}
