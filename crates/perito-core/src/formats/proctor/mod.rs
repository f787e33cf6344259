//! Proctor Work Receipts, schema 1 (github.com/GenRamzi/Proctor).
//!
//! Proctor's own verifier checks only the chain and the signature, which leaves most of an unsigned
//! receipt open to edits. So Perito also recomputes every conclusion that follows from the receipt's
//! own contents, and requires the receipt to agree with each.

mod derive;
mod receipt;
mod review;
mod signature;
mod story;
mod summary;
mod verify;
#[cfg(feature = "write")]
pub(crate) mod writer;

pub(crate) use self::summary::RecordedRun;
pub(crate) use self::verify::{check, is_receipt, members_read};
