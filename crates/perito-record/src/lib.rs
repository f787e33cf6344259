//! The sender's side of Perito: it records an agent's work in a ledger, and seals that as a packet.

#![warn(missing_docs)]
#![warn(
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic,
    clippy::indexing_slicing,
    clippy::string_slice
)]

mod batch;
mod command;
pub mod destination;
pub mod dotenv;
mod error;
mod error_log;
mod files;
pub mod hook;
pub mod http;
pub mod ignored_code;
pub mod init;
mod json_edit;
mod key;
mod ledger;
mod marker;
mod migration;
mod no_longer_tracked;
mod obstacles;
mod privacy;
pub mod program;
mod project;
pub mod receipt;
mod run;
pub mod seal;
pub mod settings;
mod snapshot;
mod spool;
mod stamp;
pub mod status;
mod testigo;
mod text_file;
pub mod timestamp;
pub mod waive;
pub mod wrap;

pub use crate::batch::now;
pub use crate::error::{Error, Result};
pub use crate::error_log::LoggedError;
pub use crate::key::Key;
pub use crate::project::Project;
pub use crate::run::{RecordedRun, words_for_check};

/// Where packets are committed, from the project's folder.
const EVIDENCE_FOLDER: &str = ".perito/evidence/";
