//! Verifies evidence of an AI agent's work, for whoever receives it: Testigo proof packets and ledgers,
//! Proctor receipts, Dunstan records, Sigstore bundles and plain DSSE envelopes. It also reviews the
//! work that they record, and agents' own transcripts: set the receiver's purpose to [`Purpose::Review`].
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
//! Bytes, trust and policy go in, and a [`Report`] comes out. The crate reads no file, clock or
//! network, so native and WebAssembly builds give the same answer. [`examine`] does the same in two
//! steps: it returns [`Evidence`], which gives a report and then a [`Story`](story::Story). To check
//! folders, or to compare evidence with other files or with git, use a [`file_set::FileSet`].
//!
//! The feature `gate` adds the module `gate`, which judges a whole branch by a project's policy.

#![warn(missing_docs)]
#![warn(
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic,
    clippy::indexing_slicing,
    clippy::string_slice
)]

mod crosscheck;
pub mod report;
pub mod seal;
mod verify;
pub mod waiver;
mod work;

pub use crate::crosscheck::{repository, work_tree};
pub use crate::report::{Report, Verdict, render, story};
pub use crate::verify::evidence::{Evidence, Part, examine, verify};
pub use crate::verify::file_kind::FileKind;
pub use crate::verify::file_set;
pub use crate::verify::last_turn::LastTurn;
pub use crate::verify::options::{Input, Purpose, Receiver};
pub use crate::verify::policy::{Policy, Requirement, UnknownRequirement};
pub use jiff::Timestamp;
pub use perito_encoding::digest::{Digest, Hasher};
pub use perito_encoding::limits;
pub use perito_encoding::time::{NotATime, parse_time};
pub use perito_evidence::crypto::timestamp::{
    Imprint, ImprintDigestError, TimestampReport, TimestampStatus,
};
pub use perito_evidence::crypto::x509::certificate::{Certificate, CertificateFileError};
pub use perito_evidence::crypto::x509::fulcio::CertificateIdentity;
pub use perito_evidence::crypto::x509::store::CertificateStore;
pub use perito_evidence::formats::testigo::Profile;
pub use perito_evidence::formats::testigo::head::Head;
pub use perito_evidence::trust::{
    Signer, SignerList, SigstoreRoot, Trust, TrustError, TrustFile, TrustedIdentity,
};
pub use perito_session::transcript::TranscriptHeader;
pub use strum::VariantArray;

#[cfg(feature = "gate")]
pub use crate::verify::gate::{self, PolicyError, ProjectPolicy};

/// This crate's version.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Reading text, and showing text from evidence safely.
pub mod text {
    pub use perito_encoding::text::{
        clip, compare_utf16, decode, file_name, is_workflow_command, list_first, list_some, plural,
        visible, visible_block,
    };
}
pub use crate::work::session::findings_and_tests_in;
pub use perito_session::Agent;
