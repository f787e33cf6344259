//! The things that a user can trust, in a form that can be sent to a worker.

use perito_core::{Certificate, Digest, Signer, SigstoreRoot, TrustFile, TrustedIdentity};
use serde::{Deserialize, Serialize};

/// One entry of "Whom you trust".
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Trusted {
    Signer {
        /// The signer as one line of an allowed-signers file. The other fields are read from it.
        line: String,
        key_id: Digest,
        name: Option<String>,
        options: String,
    },
    /// A certificate of a timestamp authority.
    Certificate {
        name: String,
        fingerprint: Digest,
        der: Vec<u8>,
    },
    /// A Sigstore identity, as a [`TrustedIdentity`] displays.
    Identity(String),
    /// A Sigstore trusted root, as one line of JSON.
    SigstoreRoot(String),
}

impl Trusted {
    /// The id of a signer's key, and `None` for anything but a signer.
    pub fn key_id(&self) -> Option<Digest> {
        match self {
            Self::Signer { key_id, .. } => Some(*key_id),
            Self::Certificate { .. } | Self::Identity(_) | Self::SigstoreRoot(_) => None,
        }
    }

    /// Whether the two are one entry: they are equal, or are lines for the same key.
    pub fn is_same_entry(&self, other: &Self) -> bool {
        self == other || self.key_id().is_some_and(|key| other.key_id() == Some(key))
    }

    /// Whether it is a key or an identity, and not an authority.
    pub fn is_signer(&self) -> bool {
        matches!(self, Self::Signer { .. } | Self::Identity(_))
    }
}

impl From<&TrustedIdentity> for Trusted {
    fn from(identity: &TrustedIdentity) -> Self {
        Self::Identity(identity.to_string())
    }
}

impl From<&SigstoreRoot> for Trusted {
    fn from(root: &SigstoreRoot) -> Self {
        Self::SigstoreRoot(root.json().to_owned())
    }
}

impl From<&Signer> for Trusted {
    fn from(signer: &Signer) -> Self {
        Self::Signer {
            line: signer.to_string(),
            key_id: signer.key_id(),
            name: signer.name().map(str::to_owned),
            options: signer.options().to_owned(),
        }
    }
}

impl From<&Certificate> for Trusted {
    fn from(certificate: &Certificate) -> Self {
        Self::Certificate {
            name: certificate.name(),
            fingerprint: certificate.fingerprint(),
            der: certificate.der().to_vec(),
        }
    }
}

/// What one key file, signer list or certificate file holds.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TrustContents {
    pub items: Vec<Trusted>,
    /// A signer list replaces earlier lines for its keys. A single key only adds a line.
    pub is_signer_list: bool,
    /// Why some lines of a list could not be used.
    pub warnings: Vec<String>,
}

impl From<TrustFile> for TrustContents {
    fn from(file: TrustFile) -> Self {
        match file {
            TrustFile::Key(signer) => Self {
                items: vec![Trusted::from(&*signer)],
                ..Self::default()
            },
            TrustFile::List(list) => Self {
                items: list.signers.iter().map(Trusted::from).collect(),
                is_signer_list: true,
                warnings: list.ignored,
            },
            TrustFile::SigstoreRoots(roots) => Self {
                items: roots.iter().map(Trusted::from).collect(),
                ..Self::default()
            },
            TrustFile::Certificates(certificates) => Self {
                items: certificates.iter().map(Trusted::from).collect(),
                ..Self::default()
            },
        }
    }
}
