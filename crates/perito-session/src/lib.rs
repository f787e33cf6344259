//! An agent's session as typed [`Event`]s, whether it comes from a transcript or from hooks.
//!
//! Everything that Perito knows of one agent is in that agent's folder under [`agents`]. The module
//! [`testigo`] writes the same events as Testigo's payloads, and reads those of any producer. The crate
//! reads no file, clock or network. Programs use it through `perito-core`.

#![warn(
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic,
    clippy::indexing_slicing,
    clippy::string_slice
)]

mod action;
pub mod agents;
mod declared_check;
mod event;
mod guess;
pub mod hook;
mod output;
pub mod send_back;
pub mod testigo;
pub mod transcript;
mod tree_state;

pub use crate::action::{Action, Before, Replacement, is_patch};
pub use crate::event::{
    Actor, BackgroundResult, Ending, Event, GapReason, RefusedBy, ToolCall, ToolResult,
};
pub use crate::output::{Excerpt, Output};
pub use crate::tree_state::TreeState;

pub use crate::action::ActionKind;
pub use crate::agents::Agent;
pub use crate::declared_check::DeclaredCheck;
