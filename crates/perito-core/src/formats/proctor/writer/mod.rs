//! Writes a Proctor Work Receipt. Every conclusion in it comes from the code that verifies it.

mod findings;
mod run;

pub use self::run::{ChangedFile, FileHashes, ReceiptError, WrappedRun};
