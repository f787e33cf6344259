//! Public JSON Web Keys (RFC 7517, 7518 and 8037).

use perito_encoding::base64;
use perito_encoding::js_regex::pattern;
use perito_encoding::json::{Document, Json};

use super::error::TrustError;
use crate::crypto::ecdsa_rsa::{Curve, DigestKey};
use crate::crypto::key::PublicKey;

pub(super) fn is_jwk(text: &str) -> bool {
    text.trim_start().starts_with(['{', '[']) && pattern!(r#""kty"\s*:"#).is_in(text)
}

/// Reads one key, alone or as the only key of a set.
pub(super) fn read(text: &str) -> Result<PublicKey, TrustError> {
    // RFC 7518 section 6: the member "d" is the private part of the key.
    if pattern!(r#""d"\s*:"#).is_in(text) {
        return Err(TrustError::PrivateKey);
    }
    let document = Document::parse(text).map_err(|_| TrustError::JsonWebKey)?;
    if document.repeated_name().is_some() {
        return Err(TrustError::JsonWebKey);
    }
    let mut set = document.root().get("keys").items();
    let key = set.next().unwrap_or(document.root());
    if set.next().is_some() {
        return Err(TrustError::SeveralKeys);
    }
    read_key(key).ok_or(TrustError::JsonWebKey)
}

fn read_key(key: Json<'_>) -> Option<PublicKey> {
    const UNCOMPRESSED: u8 = 4;

    let bytes = |name| base64::decode(&key.get(name).as_str()?);
    let curve = match (&*key.get("kty").text(), &*key.get("crv").text()) {
        ("OKP", "Ed25519") => return PublicKey::from_bytes(&bytes("x")?).ok(),
        ("RSA", _) => return Some(DigestKey::from_rsa(&bytes("n")?, &bytes("e")?)?.into()),
        ("EC", "P-256") => Curve::P256,
        ("EC", "P-384") => Curve::P384,
        _ => return None,
    };
    let point = [vec![UNCOMPRESSED], bytes("x")?, bytes("y")?].concat();
    Some(DigestKey::from_point(curve, &point)?.into())
}
