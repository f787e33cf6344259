//! Perito's verifier: is a piece of evidence intact, and who signed it?
//!
//! This crate and `perito-encoding` are all that the verdict `verified` rests on. They read no file,
//! clock or network, and know nothing of agents, shells or test runners. Programs use them through
//! `perito-core`.
//!
//! 1. [`dispatch::check_file`] tells a file's format, and runs that format's checks from [`formats`].
//! 2. Each format records its checks in a checklist, the only way to a result that is intact.
//! 3. [`integrity::judge`] compares the signatures that hold with the receiver's [`trust`].

#![warn(
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic,
    clippy::indexing_slicing,
    clippy::string_slice
)]

pub mod assurance;
pub mod check;
pub mod check_code;
pub mod checklist;
pub mod compared_file;
pub mod crypto;
pub mod dispatch;
pub mod formats;
pub mod integrity;
pub mod trust;
pub mod verdict;
