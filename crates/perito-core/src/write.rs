//! Writing evidence, for a recorder. This module needs the `write` feature, which the page is built without.
//!
//! An agent's [`AgentEvent`]s become [`NewEvent`]s, a [`ChainEnd`] links them into a ledger, and
//! [`Packet::sign`] signs part of that. Like the rest of the crate it reads no file and holds no secret.

pub use crate::formats::testigo::agent_event::{
    AgentEvent, BackgroundResult, CallInput, Excerpt, GapReason, RefusedBy, ToolCall, ToolResult,
};
pub use crate::formats::testigo::seal::{Seal, TestedChanges};
pub use crate::formats::testigo::writer::{
    ChainEnd, EntryForm, EventContext, InstructionFile, LedgerEvent, ListedFile, NewEvent,
    Observations, Packet, PacketError, PacketMetadata, RecorderEvent, findings_in,
};
pub use crate::formats::transcript::messages::{CommandFailure, Notification, is_machine_made};
pub use crate::review::command_line::{
    CommandLine, KeptOutput, TestedState, TreeDifference, folder_of_all_tests, lines_about_hooks,
    old_content_matters,
};
pub use crate::review::{PROJECT_FOLDER, TreeState, join_paths, may_select_tests};
