//! Proctor Work Receipts, schema 1 (github.com/GenRamzi/Proctor).
//!
//! Proctor's own verifier checks only the chain and the signature, which leaves most of an unsigned
//! receipt open to edits. So Perito derives every conclusion again that it can, and each must agree.

mod derive;
mod receipt;
mod review;
mod signature;
mod story;
mod summary;
mod verify;

pub(crate) use self::summary::RecordedRun;
pub(crate) use self::verify::{check, is_receipt, members_read};
