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

pub use self::allowed_signers::SignerList;
pub(crate) use self::context::{SigningContext, UntrustedReason};
pub use self::error::TrustError;
pub use self::file::TrustFile;
pub use self::identity::TrustedIdentity;
pub use self::signer::Signer;
pub use self::sigstore_root::SigstoreRoot;
pub(crate) use self::store::NamedSigner;
pub use self::store::Trust;
