//! Checks an agent's handback against GitHub, and writes the result as a Dunstan record.

#![warn(
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic,
    clippy::indexing_slicing,
    clippy::string_slice
)]

pub mod github;
pub mod junit;
pub mod writer;
