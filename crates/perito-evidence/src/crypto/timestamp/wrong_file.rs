//! Names the files that people give in place of a token.

use der::asn1::AnyRef;
use der::{Decode, Tag, Tagged};
use perito_encoding::wrong_file;

use crate::crypto::x509::asn1;
use crate::crypto::x509::key_material::KeyMaterial;

/// What a file that cannot be read as a token is. `bytes` is its content after any base64 decoding.
pub(super) fn likely_cause(bytes: &[u8], text: &str) -> Option<&'static str> {
    if let Some(kind) = KeyMaterial::in_binary(bytes).or_else(|| KeyMaterial::in_text(text)) {
        return Some(match kind {
            KeyMaterial::Certificate => {
                "This is a certificate, not a token. Give it beside the token, as a certificate to trust."
            }
            KeyMaterial::PublicKey => "This is a public key, not a token.",
            KeyMaterial::PrivateKey => "This is a private key, not a token. Keep it secret.",
        });
    }
    if is_request(bytes) {
        return Some(
            "This is a request for a timestamp (a TimeStampReq), not a token. Give the authority's reply to it.",
        );
    }
    // What starts as an ASN.1 sequence is more likely a damaged token, which has its own message.
    if bytes.first() == Some(&0x30) {
        return None;
    }
    if text.trim_start().starts_with('{') {
        return Some(
            "This is JSON, not a token. A packet's timestamp is checked when the packet is verified.",
        );
    }
    wrong_file::likely_cause(text)
}

/// RFC 3161 section 2.4.1: a request starts with a version and a message imprint.
fn is_request(bytes: &[u8]) -> bool {
    let fields = AnyRef::from_der(bytes).and_then(|value| asn1::first(value, Tag::Sequence));
    let Ok([version, imprint]) = fields else {
        return false;
    };
    version.tag() == Tag::Integer
        && asn1::first(imprint, Tag::Sequence)
            .is_ok_and(|[_algorithm, digest]| digest.tag() == Tag::OctetString)
}
