//! Keys, certificates and signatures, which people give as evidence by mistake.

use perito_encoding::{limits, text};

use crate::crypto::sshsig;
use crate::trust::{TrustError, TrustFile};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mistake {
    Signature,
    Signers,
    Certificates,
    SigstoreRoot,
    PrivateKey,
}

impl Mistake {
    pub fn of(bytes: &[u8]) -> Option<Self> {
        if bytes.len() as u64 >= limits::TRUST_FILE_BYTES {
            return None;
        }
        match TrustFile::read(bytes) {
            _ if is_signature(&text::decode(bytes)) => Some(Self::Signature),
            Ok(TrustFile::Key(_) | TrustFile::List(_)) => Some(Self::Signers),
            Ok(TrustFile::Certificates(_)) => Some(Self::Certificates),
            Ok(TrustFile::SigstoreRoots(_)) => Some(Self::SigstoreRoot),
            Err(TrustError::PrivateKey) => Some(Self::PrivateKey),
            Err(_) => None,
        }
    }

    pub fn message(self) -> &'static str {
        match self {
            Self::Signature => {
                "This is a detached signature, not evidence. Check the record that it signs."
            }
            Self::Signers => {
                "This is a key or a signer list, not evidence. Give it as a signer to trust."
            }
            Self::Certificates => {
                "This is a certificate, not evidence. Give it as one for timestamps."
            }
            Self::SigstoreRoot => "This is a Sigstore trusted root, not evidence.",
            Self::PrivateKey => "This is a private key, not evidence. Keep it secret.",
        }
    }
}

pub fn is_signature(text: &str) -> bool {
    text.trim_start()
        .starts_with(&format!("-----BEGIN {}-----", sshsig::PEM_LABEL))
}
