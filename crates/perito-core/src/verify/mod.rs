//! From the files that a user gave to their reports.
//!
//! [`file_set`] goes through the files. [`dispatch`] has the verifier check each, which gives an
//! [`evidence::Evidence`]. That is compared with other files and with git, and is judged by the [`policy`].

mod companions;
mod compared_files;
mod dispatch;
pub(crate) mod evidence;
mod examiner;
pub(crate) mod file_kind;
pub mod file_set;
mod files;
#[cfg(feature = "gate")]
pub mod gate;
pub(crate) mod last_turn;
mod ledgers;
mod new_report;
pub(crate) mod options;
mod pairing;
pub(crate) mod policy;
mod streaming;
mod waived_packets;
