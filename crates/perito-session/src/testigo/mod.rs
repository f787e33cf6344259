//! Testigo's event payloads: how Perito writes typed events as such, and how it reads any producer's.

mod embedded_json;
mod encode;
pub mod payload;

pub use self::encode::{Payload, kind_of};

use crate::action::Members;

/// The members of a call's input, as Perito writes them.
const MEMBERS: Members = Members {
    command: &["command"],
    path: &["file_path"],
    old_text: &["old_string", "previousContent"],
    new_text: &["new_string"],
    content: &["content"],
};
