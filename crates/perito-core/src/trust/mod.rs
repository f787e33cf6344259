//! Whom the receiver trusts: signers, and authorities for timestamps.

mod allowed_signers;
mod key_formats;

pub use allowed_signers::{Signer, SignerList};

use crate::crypto::key::{PublicKey, SignedBy};
use crate::crypto::timestamp::Certificate;
use crate::encoding::time::Timestamp;

/// Why a key, signer list or certificate file cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TrustError {
    /// The file is empty, a web page or the like.
    #[error("{0}")]
    Misfiled(&'static str),
    /// Hex digits, but not 64 of them.
    #[error(
        "A key id has 64 hex digits, and this has {0}. A shortened id could match a forger's key."
    )]
    KeyIdLength(usize),
    /// A secret was given where a public key belongs.
    #[error("This is a private key. Keep it secret, and give the public key.")]
    PrivateKey,
    /// A public key of another kind, or one that would verify anything.
    #[error("This is not a usable Ed25519 key, the only kind that Perito checks.")]
    UnsupportedKey,
    /// More than one key where one belongs.
    #[error("This holds several keys. Give them one at a time, or as a signer list.")]
    SeveralKeys,
    /// None of the forms of a key.
    #[error("This is neither a key id (64 hex digits) nor a base64, OpenSSH or PEM public key.")]
    NotAKey,
    /// No readable X.509 certificate.
    #[error("This holds no readable certificate, in PEM or DER.")]
    NotACertificate,
}

/// The signers and timestamp authorities that the receiver named. By default: no signer, and the
/// built-in authorities.
#[derive(Clone, Default)]
pub struct Trust {
    /// `None` until signers are named. An empty list names nobody, which is not the same.
    signers: Option<Vec<Signer>>,
    certificates: Vec<Certificate>,
}

/// Where and when a signature is to count.
pub(crate) struct SigningContext<'a> {
    pub namespace: &'a str,
    /// The identity that the evidence claims, which a list's principals must then match.
    pub issuer: Option<&'a str>,
    /// A verified timestamp, or else now. Never a time that the signer wrote.
    pub time: Timestamp,
}

/// The key that signed is one that the receiver named. Only [`Trust::judge`] makes one.
pub(crate) struct NamedSigner {
    name: Option<String>,
}

impl NamedSigner {
    pub fn into_name(self) -> Option<String> {
        self.name
    }
}

/// Why a good signature does not count, from the least to the most telling.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
pub(crate) enum UntrustedReason {
    #[error("The key that signed is none of those that you named.")]
    NotNamed,
    #[error("Your list has this key, but not for the namespace {0}.")]
    Namespace(String),
    #[error("Your list has this key, but not for the issuer {0}.")]
    Issuer(String),
    #[error("Your list trusts this key only from {0}.")]
    NotYetValid(String),
    #[error(
        "Your list trusts this key only until {0}, and no verified timestamp shows that it signed by then."
    )]
    Retired(String),
}

impl Trust {
    /// Names signers. After this call, even with none, all other signers are untrusted.
    pub fn name_signers(&mut self, signers: impl IntoIterator<Item = Signer>) {
        self.signers.get_or_insert_default().extend(signers);
    }

    /// Adds certificates for timestamps. Self-signed ones become anchors; others only help to build a path.
    pub fn add_certificates(&mut self, certificates: impl IntoIterator<Item = Certificate>) {
        self.certificates.extend(certificates);
    }

    pub(crate) fn names_signers(&self) -> bool {
        self.signers.is_some()
    }

    pub(crate) fn certificates(&self) -> &[Certificate] {
        &self.certificates
    }

    /// The named keys that were given whole, as an envelope without a key of its own needs them.
    pub(crate) fn public_keys(&self) -> Vec<PublicKey> {
        let mut keys: Vec<_> = self
            .signers
            .iter()
            .flatten()
            .filter_map(Signer::public_key)
            .collect();
        keys.sort_by_key(|key| *key.as_bytes());
        keys.dedup();
        keys
    }

    /// Judges a signature that holds. One entry that admits it is enough.
    pub(crate) fn judge(
        &self,
        signed_by: &SignedBy,
        context: &SigningContext<'_>,
    ) -> Result<NamedSigner, UntrustedReason> {
        let id = signed_by.key().id();
        let mut outcome = Err(UntrustedReason::NotNamed);
        for signer in self
            .signers
            .iter()
            .flatten()
            .filter(|signer| signer.key_id() == id)
        {
            outcome = match (outcome, signer.admits(context)) {
                (Ok(NamedSigner { name: None }) | Err(_), Ok(name)) => Ok(NamedSigner { name }),
                (Ok(named), _) => Ok(named),
                (Err(earlier), Err(reason)) => Err(earlier.max(reason)),
            };
        }
        outcome
    }
}
