//! Reads a file that the user gave as something to trust. The command and the page both start here,
//! so that they agree on what a file is.

use perito_encoding::text;

use super::allowed_signers::SignerList;
use super::error::TrustError;
use super::key_formats::Key;
use super::signer::Signer;
use super::sigstore_root::SigstoreRoot;
use crate::crypto::x509::certificate::Certificate;

/// What a file of keys or certificates holds.
#[derive(Clone)]
pub enum TrustFile {
    /// One key, trusted for everything.
    Key(Box<Signer>),
    /// A signer list with at least one usable line.
    List(SignerList),
    /// One or more certificates for timestamps.
    Certificates(Vec<Certificate>),
    /// One or more Sigstore trusted roots.
    SigstoreRoots(Vec<SigstoreRoot>),
}

impl TrustFile {
    /// Works out what the file is from its content. A file that could be read either as one key or
    /// as a list is a key. A file that would add nothing to trust is an error that says what it is.
    pub fn read(bytes: &[u8]) -> Result<Self, TrustError> {
        let text = text::decode(bytes);
        if SigstoreRoot::is_one(&text) {
            return SigstoreRoot::read_all(bytes).map(Self::SigstoreRoots);
        }
        let key_error = match Key::from_file(bytes) {
            Ok(key) => return Ok(Self::Key(Box::new(Signer::unrestricted(key)))),
            Err(TrustError::PrivateKey) => return Err(TrustError::PrivateKey),
            Err(TrustError::CertificateAsKey) => {
                return Ok(Self::Certificates(Certificate::read_all(bytes)?));
            }
            Err(error) => error,
        };
        let first_warning = match SignerList::parse(&text) {
            Ok(list) if !list.signers.is_empty() => return Ok(Self::List(list)),
            Ok(list) => list.ignored.into_iter().next(),
            Err(_) => None,
        };
        if key_error != TrustError::NotAKey {
            return Err(key_error);
        }
        if text.contains(['\0', char::REPLACEMENT_CHARACTER]) {
            return Err(TrustError::Binary);
        }
        let reason = first_warning.unwrap_or_else(|| "It holds only comments.".to_owned());
        Err(TrustError::NoSigners { reason })
    }
}

impl Signer {
    /// Reads a file that must hold one key. Besides the forms of [`Signer::from_key`], it may be a
    /// `SubjectPublicKeyInfo` in DER, or the 32 raw bytes of an Ed25519 key.
    pub fn from_key_file(bytes: &[u8]) -> Result<Self, TrustError> {
        match TrustFile::read(bytes) {
            Ok(TrustFile::Key(signer)) => Ok(*signer),
            Ok(TrustFile::List(_)) => Err(TrustError::ListAsKey),
            Ok(TrustFile::Certificates(_)) => Err(TrustError::CertificateAsKey),
            Ok(TrustFile::SigstoreRoots(_)) => Err(TrustError::SigstoreRootAsKey),
            Err(TrustError::NoSigners { .. }) => Err(TrustError::NotAKey),
            Err(error) => Err(error),
        }
    }
}

impl SignerList {
    /// Reads a file that must be a signer list. Here the user has said what the file is, so an empty
    /// file, or text with no usable line, is a list that trusts nobody. A key, a certificate or a
    /// binary file is an error that names it.
    pub fn from_file(bytes: &[u8]) -> Result<Self, TrustError> {
        let text = text::decode(bytes);
        if text.trim().is_empty() {
            return Ok(Self::default());
        }
        match TrustFile::read(bytes) {
            Ok(TrustFile::List(list)) => Ok(list),
            Ok(TrustFile::Key(_)) => Err(TrustError::KeyAsList),
            Ok(TrustFile::Certificates(_)) => Err(TrustError::CertificateAsKey),
            Ok(TrustFile::SigstoreRoots(_)) => Err(TrustError::SigstoreRootAsKey),
            Err(TrustError::NoSigners { .. }) => Self::parse(&text),
            Err(error) => Err(error),
        }
    }
}
