//! Whom the receiver trusts: signers, and authorities for timestamps.

mod allowed_signers;
mod context;
mod error;
mod file;
mod key_formats;
mod signer;
mod store;

pub use allowed_signers::SignerList;
pub(crate) use context::{SigningContext, UntrustedReason};
pub use error::TrustError;
pub use file::TrustFile;
pub use signer::Signer;
pub(crate) use store::NamedSigner;
pub use store::Trust;
