//! The forms in which people hand over one key.

use perito_encoding::digest::Digest;
use perito_encoding::{base64, pem, text, wrong_file};
use ssh_key::HashAlg;

use super::error::TrustError;
use super::jwk;
use crate::crypto::ecdsa_rsa::DigestKey;
use crate::crypto::key::PublicKey;
use crate::crypto::openssh;
use crate::crypto::x509::key_material::KeyMaterial;

const RAW_KEY_BYTES: usize = 32;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Key {
    Id(Digest),
    Public(PublicKey),
}

impl Key {
    /// Reads a file that holds one key: in any text form, in DER, or as the raw bytes that
    /// `perito extract FILE key` writes.
    pub fn from_file(bytes: &[u8]) -> Result<Self, TrustError> {
        if bytes.len() == RAW_KEY_BYTES && !is_short_text(bytes) {
            return Self::from_raw(bytes);
        }
        match Self::from_der(bytes) {
            Err(TrustError::NotAKey) => Self::parse(&text::decode(bytes)),
            outcome => outcome,
        }
    }

    /// Reads a key id, or a base64, OpenSSH, PEM or JWK public key.
    pub fn parse(text: &str) -> Result<Self, TrustError> {
        let material = KeyMaterial::in_text(text);
        if material == Some(KeyMaterial::PrivateKey) {
            return Err(TrustError::PrivateKey);
        }
        if jwk::is_jwk(text) {
            return jwk::read(text).map(Self::Public);
        }
        let spki_blocks = pem::blocks(text, "PUBLIC KEY");
        let pkcs1_blocks = pem::blocks(text, "RSA PUBLIC KEY");
        match (spki_blocks.as_slice(), pkcs1_blocks.as_slice()) {
            ([], []) => {}
            ([spki], []) => return Self::from_spki(spki),
            ([], [pkcs1]) => {
                let key = DigestKey::from_pkcs1(pkcs1).ok_or(TrustError::UnsupportedKey)?;
                return Ok(Self::Public(key.into()));
            }
            _ => return Err(TrustError::SeveralKeys),
        }
        if material == Some(KeyMaterial::Certificate) {
            return Err(TrustError::CertificateAsKey);
        }
        if let Some(cause) = wrong_file::likely_cause(text) {
            return Err(TrustError::Misfiled(cause));
        }
        let lines = text
            .lines()
            .map(str::trim)
            .filter(|line| !line.is_empty() && !line.starts_with('#'));
        let mut lines_with_keys = lines.clone().filter(|line| Self::from_line(line).is_ok());
        if lines_with_keys.nth(1).is_some() {
            return Err(TrustError::SeveralKeys);
        }
        // Mail and chat programs wrap a long key over several lines.
        Self::from_line(&lines.collect::<String>())
    }

    fn from_line(line: &str) -> Result<Self, TrustError> {
        // Hex is tested first, because a shortened key id is also valid base64.
        if !line.is_empty() && line.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return Self::from_id(line);
        }
        let mut words = line.split_whitespace();
        if let (Some(key_type), Some(blob)) = (words.next(), words.next()) {
            return Self::from_openssh(key_type, blob);
        }
        let bytes = base64::decode(line).ok_or(TrustError::NotAKey)?;
        if bytes.len() == RAW_KEY_BYTES {
            return Self::from_raw(&bytes);
        }
        match Self::from_der(&bytes) {
            Err(TrustError::NotAKey) => Self::from_openssh_blob(&bytes, None),
            outcome => outcome,
        }
    }

    pub fn from_id(hex_digits: &str) -> Result<Self, TrustError> {
        match Digest::parse_typed(hex_digits) {
            Some(id) => Ok(Self::Id(id)),
            None => Err(TrustError::KeyIdLength(hex_digits.len())),
        }
    }

    pub fn from_openssh(key_type: &str, blob: &str) -> Result<Self, TrustError> {
        if !is_openssh_key_type(key_type) {
            return Err(TrustError::NotAKey);
        }
        if !openssh::KEY_TYPES.contains(&key_type) {
            return Err(TrustError::UnsupportedKey);
        }
        let blob = base64::decode(blob).ok_or(TrustError::NotAKey)?;
        Self::from_openssh_blob(&blob, Some(key_type))
    }

    fn from_openssh_blob(blob: &[u8], stated_type: Option<&str>) -> Result<Self, TrustError> {
        let key = ssh_key::PublicKey::from_bytes(blob).map_err(|_| TrustError::NotAKey)?;
        if stated_type.is_some_and(|stated| stated != key.algorithm().as_str()) {
            return Err(TrustError::NotAKey);
        }
        openssh::read_key(key.key_data())
            .map(Self::Public)
            .map_err(|_| TrustError::UnsupportedKey)
    }

    /// Reads a `SubjectPublicKeyInfo`, and names the other binary forms that hold a key.
    fn from_der(bytes: &[u8]) -> Result<Self, TrustError> {
        match KeyMaterial::in_binary(bytes) {
            Some(KeyMaterial::PublicKey) => Self::from_spki(bytes),
            Some(KeyMaterial::PrivateKey) => Err(TrustError::PrivateKey),
            Some(KeyMaterial::Certificate) => Err(TrustError::CertificateAsKey),
            None => Err(TrustError::NotAKey),
        }
    }

    fn from_spki(spki: &[u8]) -> Result<Self, TrustError> {
        PublicKey::from_spki(spki)
            .map(Self::Public)
            .map_err(|_| TrustError::UnsupportedKey)
    }

    fn from_raw(raw: &[u8]) -> Result<Self, TrustError> {
        PublicKey::from_bytes(raw)
            .map(Self::Public)
            .map_err(|_| TrustError::UnsupportedKey)
    }

    pub fn id(&self) -> Digest {
        match self {
            Self::Id(id) => *id,
            Self::Public(key) => key.id(),
        }
    }

    /// The key as it is written in a line of a signer list.
    pub fn in_list(&self) -> String {
        if let Self::Public(key) = self
            && let Some(key) = openssh::write_key(key)
            && let Ok(text) = ssh_key::PublicKey::from(key).to_openssh()
        {
            return text;
        }
        self.id().to_string()
    }
}

pub(super) fn is_openssh_key_type(word: &str) -> bool {
    ["ssh-", "ecdsa-sha2-", "sk-"]
        .iter()
        .any(|prefix| word.starts_with(prefix))
}

/// The fingerprint as `ssh-keygen -l` prints it: `SHA256:` and base64.
pub(super) fn openssh_fingerprint(key: &PublicKey) -> Option<String> {
    Some(
        openssh::write_key(key)?
            .fingerprint(HashAlg::Sha256)
            .to_string(),
    )
}

/// Tells a 32-byte text file from a raw key. Half of all 32-byte strings are points on the curve, so
/// without this test a short note could be trusted as a key. The count of ASCII bytes catches text
/// in UTF-16 or Latin-1. About one real key in a hundred million looks like text.
fn is_short_text(bytes: &[u8]) -> bool {
    const MOST_OTHER_BYTES: usize = 4;
    let is_text_byte =
        |byte: u8| byte.is_ascii_graphic() || byte.is_ascii_whitespace() || byte == 0;
    let other_bytes = bytes.iter().filter(|byte| !is_text_byte(**byte)).count();
    str::from_utf8(bytes).is_ok() || other_bytes <= MOST_OTHER_BYTES
}
