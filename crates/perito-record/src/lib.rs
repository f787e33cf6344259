//! The sender's side of Perito: it records an agent's work in a ledger, and seals that as a packet.

#![warn(missing_docs)]
#![warn(
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic,
    clippy::indexing_slicing,
    clippy::string_slice
)]

pub mod http;
pub mod secrets;
pub mod timestamp;
pub mod wrap;
