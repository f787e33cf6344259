//! Writes a Proctor Work Receipt for a wrapped command.

mod folder;
mod rules;
mod writer;

pub use self::writer::{ReceiptOptions, ReceiptWriter};
