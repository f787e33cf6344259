//! Proctor Work Receipts, schema 1 (github.com/GenRamzi/Proctor).
//!
//! Proctor's own verifier checks only the chain and the signature, which leaves most of an unsigned
//! receipt open to edits. So Perito also recomputes every conclusion that follows from the receipt's
//! own contents, and requires the receipt to agree with each.

pub mod derive;
pub mod receipt;
pub mod signature;
pub mod verify;

pub(crate) use self::verify::{check, is_receipt, members_read};
