//! What the root component can be told.

use crate::browser::Files;
use crate::protocol::Origin;
use crate::state::Action;

pub enum Message {
    Act(Action),
    Files(Files, Origin),
    /// Whether files are being dragged over the page.
    Dragging(bool),
    /// Another page may have changed the storage.
    CheckStorage,
}
