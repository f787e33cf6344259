//! Verifies evidence of an AI agent's work, for whoever receives it: Testigo proof packets and ledgers,
//! Proctor receipts, Dunstan records and plain DSSE envelopes.
//!
//! ```
//! use perito_core::{Input, Receiver, Signer, Verdict};
//!
//! let mut receiver = Receiver::at("2026-12-31T00:00:00Z".parse()?);
//! let key = std::fs::read_to_string("../../examples/signer.pub")?;
//! receiver.trust.name_signers([Signer::from_key(&key)?]);
//!
//! let packet = std::fs::read("../../examples/refund-fix.proofpack.json")?;
//! let reports = perito_core::verify(Input::new("refund-fix.proofpack.json", packet), &receiver);
//!
//! assert_eq!(reports[0].verdict, Verdict::Verified);
//! assert!(reports[0].gate.met && reports[0].findings.is_empty());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Bytes, trust and policy go in, and a [`Report`] comes out. The crate reads no file, clock or network,
//! so native and WebAssembly builds give the same answer. [`examine`] is the longer way: its [`Evidence`]
//! can be held against other files and a repository, and turned into a [`Story`](story::Story).

#![warn(missing_docs)]
#![warn(
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic,
    clippy::indexing_slicing,
    clippy::string_slice
)]

mod armour;
mod base64;
mod companion;
mod digest;
mod dsse;
mod dunstan;
mod envelope;
mod evidence;
mod intoto;
mod json;
mod key;
pub mod limits;
mod misfiled;
mod pattern;
mod policy;
mod proctor;
mod recognise;
pub mod render;
pub mod report;
pub mod repository;
mod review;
mod role;
mod sshsig;
pub mod story;
mod testigo;
pub mod text;
mod time;
mod timestamp;
mod trust;
mod unwrap;
mod verdict;
mod work;

pub use companion::{Companion, CompanionReader, PrefixHasher};
pub use digest::{Digest, Hasher};
pub use evidence::{Evidence, Input, Part, Receiver, examine, verify};
pub use policy::{Head, Policy, Requirement};
pub use report::{Report, Verdict};
pub use role::Role;
pub use testigo::Profile;
pub use time::Instant;
pub use timestamp::{Certificate, Stamped, Timestamp, TimestampStatus};
pub use trust::{Signer, SignerList, Trust, TrustError};

/// This crate's version.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
