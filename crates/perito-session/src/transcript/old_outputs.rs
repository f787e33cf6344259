//! Lets a session of any size fit in memory, by keeping only its latest outputs.

use crate::event::{Event, ToolCall};

/// Takes what it needs from the outputs of earlier commands, before they are dropped.
pub trait OldOutputs {
    /// Whether the steps may be shown. More is kept then: long outputs whole, and the text of edited files.
    fn is_for_story(&self) -> bool;

    /// Is given some calls, each with the event that holds its output. Says of each whether that
    /// output may be dropped.
    fn take(&self, ended: &[(&ToolCall, &Event)]) -> Vec<bool>;
}
