//! The verification pipeline. This is the only layer that knows every format.
//!
//! [`file_set`] goes through the files that a user gave. For each, [`detect`] tells its format and
//! [`dispatch`] runs that format's checks, which gives an [`evidence::Evidence`]. That is compared
//! with other files and with git, and then [`verdict`] and [`policy`] turn it into a report.

mod bundle;
mod companions;
mod compared_files;
mod detect;
mod dispatch;
mod envelope;
pub(crate) mod evidence;
mod examiner;
pub(crate) mod file_kind;
pub mod file_set;
mod files;
#[cfg(feature = "gate")]
pub mod gate;
mod ledgers;
pub(crate) mod options;
mod pairing;
pub(crate) mod policy;
mod unhandled;
mod verdict;
mod work;
