//! Whom the receiver trusts: signers, and authorities for timestamps.

mod allowed_signers;
mod context;
mod error;
mod file;
mod identity;
mod jwk;
mod key_formats;
mod signer;
pub(crate) mod sigstore_root;
mod store;

pub use allowed_signers::SignerList;
pub(crate) use context::{SigningContext, UntrustedReason};
pub use error::TrustError;
pub use file::TrustFile;
pub use identity::TrustedIdentity;
pub use signer::Signer;
pub use sigstore_root::SigstoreRoot;
pub(crate) use store::NamedSigner;
pub use store::Trust;
