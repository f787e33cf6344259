//! Public keys in OpenSSH's form.

use ssh_key::Mpint;
use ssh_key::public::{EcdsaPublicKey, Ed25519PublicKey, KeyData, RsaPublicKey};

use super::ecdsa_rsa::{Curve, DigestKey, KeyNumbers};
use super::key::{PublicKey, SignatureError};

/// The key types whose signatures can be checked.
pub(crate) const KEY_TYPES: [&str; 4] = [
    "ssh-ed25519",
    "ecdsa-sha2-nistp256",
    "ecdsa-sha2-nistp384",
    "ssh-rsa",
];

pub(crate) fn read_key(key: &KeyData) -> Result<PublicKey, SignatureError> {
    let key = match key {
        KeyData::Ed25519(key) => return PublicKey::from_bytes(key.as_ref()),
        KeyData::Ecdsa(EcdsaPublicKey::NistP256(point)) => {
            DigestKey::from_point(Curve::P256, point.as_bytes())
        }
        KeyData::Ecdsa(EcdsaPublicKey::NistP384(point)) => {
            DigestKey::from_point(Curve::P384, point.as_bytes())
        }
        KeyData::Rsa(key) => DigestKey::from_rsa(key.n().as_bytes(), key.e().as_bytes()),
        _ => None,
    };
    key.map(PublicKey::from)
        .ok_or(SignatureError::UnsupportedKey)
}

pub(crate) fn write_key(key: &PublicKey) -> Option<KeyData> {
    let Some(key) = key.as_digest_key() else {
        return Some(KeyData::Ed25519(Ed25519PublicKey(
            key.as_bytes().try_into().ok()?,
        )));
    };
    Some(match key.numbers()? {
        KeyNumbers::Point(point) => KeyData::Ecdsa(EcdsaPublicKey::from_sec1_bytes(point).ok()?),
        KeyNumbers::Rsa { modulus, exponent } => {
            let [modulus, exponent] = [modulus, exponent].map(Mpint::from_bytes);
            KeyData::Rsa(RsaPublicKey::new(exponent.ok()?, modulus.ok()?).ok()?)
        }
    })
}
