//! What the root component can be told.

use crate::browser::Files;
use crate::protocol::{FileRef, Origin};
use crate::state::Action;

pub enum Message {
    Act(Action),
    Files(Files, Origin),
    /// Small files, with the content of each unless one could not be read.
    Read(Vec<FileRef>, Option<Vec<Vec<u8>>>),
    /// The window was scrolled or resized.
    Moved,
    /// Whether files are being dragged over the page.
    Dragging(bool),
    /// Another page may have changed the storage.
    CheckStorage,
}
