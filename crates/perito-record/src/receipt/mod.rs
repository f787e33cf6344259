//! Writes a Proctor Work Receipt for a wrapped command.

mod findings;
mod folder;
mod rules;
pub(crate) mod run;
mod writer;

pub use self::writer::{ReceiptOptions, ReceiptWriter};
