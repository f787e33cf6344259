//! The things that a user can trust, in a form that can be sent to a worker.

use perito_core::{Certificate, Digest, Signer, TrustFile};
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
}

impl Trusted {
    /// The id of a signer's key, and `None` for anything but a signer.
    pub fn key_id(&self) -> Option<Digest> {
        match self {
            Self::Signer { key_id, .. } => Some(*key_id),
            Self::Certificate { .. } => None,
        }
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
            TrustFile::Certificates(certificates) => Self {
                items: certificates.iter().map(Trusted::from).collect(),
                ..Self::default()
            },
        }
    }
}
