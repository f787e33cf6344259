//! Recognises keys and certificates, so that one given in the place of another can be named.

use der::asn1::AnyRef;
use der::{Decode, Tag, Tagged};
use x509_cert::spki::SubjectPublicKeyInfoRef;

use super::asn1;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum KeyMaterial {
    PublicKey,
    PrivateKey,
    Certificate,
}

impl KeyMaterial {
    /// What a binary file holds.
    pub fn in_binary(bytes: &[u8]) -> Option<Self> {
        if SubjectPublicKeyInfoRef::from_der(bytes).is_ok() {
            Some(Self::PublicKey)
        } else if x509_cert::Certificate::from_der(bytes).is_ok() {
            Some(Self::Certificate)
        } else if is_private_key_in_der(bytes) || bytes.starts_with(b"openssh-key-v1\0") {
            Some(Self::PrivateKey)
        } else {
            None
        }
    }

    /// What a text file holds, going by its markers. A private key wins over anything beside it.
    pub fn in_text(text: &str) -> Option<Self> {
        let has_any = |markers: &[&str]| markers.iter().any(|marker| text.contains(marker));
        // PEM and OpenSSH, OpenPGP, and PuTTY.
        if has_any(&[
            "PRIVATE KEY-----",
            "PRIVATE KEY BLOCK-----",
            "PuTTY-User-Key-File-",
        ]) {
            Some(Self::PrivateKey)
        } else if has_any(&["-----BEGIN CERTIFICATE-----"]) {
            Some(Self::Certificate)
        } else if has_any(&["PUBLIC KEY-----", "ssh-ed25519 ", "ssh-rsa ", "ecdsa-sha2-"]) {
            Some(Self::PublicKey)
        } else {
            None
        }
    }
}

/// Recognises a private key by the types of its first fields.
fn is_private_key_in_der(bytes: &[u8]) -> bool {
    use Tag::{Integer, OctetString, Sequence};

    let fields = AnyRef::from_der(bytes).and_then(|value| asn1::elements(value, Sequence));
    let tags: Vec<Tag> = fields.iter().flatten().map(Tagged::tag).collect();
    matches!(
        tags.as_slice(),
        // PKCS #8, encrypted PKCS #8, SEC 1 for elliptic curves, and PKCS #1 for RSA.
        [Integer, Sequence, OctetString, ..]
            | [Sequence, OctetString]
            | [Integer, OctetString, ..]
            | [Integer, Integer, Integer, Integer, ..]
    )
}
