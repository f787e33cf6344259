//! The files that the receiver asked to compare the evidence with (`--with`).
//!
//! Each file is hashed once and indexed, so that a piece of evidence is compared only with the files
//! that share a digest, a name or an event with it. Ledgers and packets can be large, so only one
//! of their chains is in memory at a time.

mod chains;
mod entry;
mod index;
mod outcome;

pub(super) use self::index::ComparedFiles;
