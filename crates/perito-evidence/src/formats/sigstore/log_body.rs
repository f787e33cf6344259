//! Checks that what the log recorded is this bundle's signature, signer and content.

use perito_encoding::json::{Document, Json};
use perito_encoding::{base64, pem};

use super::error::BundleError;
use super::protobuf;
use crate::crypto::dsse::Payload;
use crate::crypto::key::PublicKey;
use crate::crypto::signed::{MessageDigest, SignedContent};
use crate::crypto::x509::algorithm::Hash;
use crate::crypto::x509::certificate::Certificate;

/// A signature that holds, with its content and its signer.
#[derive(Clone, Copy)]
pub(super) struct Signing<'a> {
    pub content: SignedThing<'a>,
    pub signature: &'a [u8],
    pub key: &'a PublicKey,
    pub certificate: Option<&'a Certificate>,
}

#[derive(Clone, Copy)]
pub(super) enum SignedThing<'a> {
    Envelope(&'a Payload),
    Message(&'a MessageDigest),
}

/// What an entry's body says. A value is `None` where it cannot be read, and then matches nothing.
struct Recorded {
    covers: Covers,
    hash: Option<Hash>,
    digest: Option<Vec<u8>>,
    signature: Option<Vec<u8>>,
    /// A certificate or a `SubjectPublicKeyInfo`, in DER.
    signer: Option<Vec<u8>>,
}

/// What an entry's digest is of.
enum Covers {
    SignedBytes,
    Payload,
}

/// `kind` and `version` are what the bundle says that the body is.
pub(super) fn check(
    body: &[u8],
    kind: &str,
    version: &str,
    signing: Signing<'_>,
) -> Result<(), BundleError> {
    const UNREADABLE: BundleError = BundleError::Malformed("a log entry's body");

    let text = str::from_utf8(body).map_err(|_| UNREADABLE)?;
    let document = Document::parse(text).map_err(|_| UNREADABLE)?;
    if document.repeated_name().is_some() {
        return Err(UNREADABLE);
    }
    let [own_kind, own_version, spec] = document.root().pick(["kind", "apiVersion", "spec"]);
    if !own_kind.is(kind) || !own_version.is(version) {
        return Err(BundleError::EntryMismatch("kind"));
    }
    let recorded = match (kind, version) {
        ("hashedrekord", "0.0.1") => read_hashed_rekord(spec),
        ("hashedrekord", "0.0.2") => read_hashed_rekord_2(spec.get("hashedRekordV002")),
        ("dsse", "0.0.1") => read_dsse(spec),
        ("dsse", "0.0.2") => read_dsse_2(spec.get("dsseV002")),
        ("intoto", "0.0.2") => read_intoto(spec.get("content")),
        _ => return Err(BundleError::UnknownEntryKind(format!("{kind} {version}"))),
    };
    if !recorded.has_digest_of(signing.content) {
        return Err(BundleError::EntryMismatch("digest"));
    }
    if recorded.signature.as_deref() != Some(signing.signature) {
        return Err(BundleError::EntryMismatch("signature"));
    }
    let is_signer = |der: Vec<u8>| match signing.certificate {
        Some(certificate) => certificate.der() == der,
        None => PublicKey::from_spki(&der).as_ref() == Ok(signing.key),
    };
    if !recorded.signer.is_some_and(is_signer) {
        return Err(BundleError::EntryMismatch("certificate or key"));
    }
    Ok(())
}

impl Recorded {
    fn has_digest_of(&self, content: SignedThing<'_>) -> bool {
        let (Some(hash), Some(digest)) = (self.hash, &self.digest) else {
            return false;
        };
        match (&self.covers, content) {
            (Covers::SignedBytes, SignedThing::Message(message)) => {
                message.hash == hash && message.value == *digest
            }
            (Covers::SignedBytes, SignedThing::Envelope(payload)) => {
                let message = payload.message();
                let parts: Vec<&[u8]> = message.iter().map(AsRef::as_ref).collect();
                hash.of_parts(&parts) == *digest
            }
            (Covers::Payload, SignedThing::Envelope(payload)) => {
                hash.of(payload.body.bytes()) == *digest
            }
            (Covers::Payload, SignedThing::Message(_)) => false,
        }
    }

    /// Rekor v1 writes a digest in hex, and the signer as base64 of PEM.
    fn in_version_1(
        covers: Covers,
        digest: Json<'_>,
        signature: Option<Vec<u8>>,
        signer: Json<'_>,
    ) -> Self {
        Self {
            covers,
            hash: protobuf::hash(digest.get("algorithm")),
            digest: hex::decode(&*digest.get("value").text()).ok(),
            signature,
            signer: der_in_pem(signer),
        }
    }

    /// Rekor v2 writes all of them in base64.
    fn in_version_2(covers: Covers, digest: Json<'_>, signature: Json<'_>) -> Self {
        let [algorithm, digest] = digest.pick(["algorithm", "digest"]);
        let [signature, signer] = signature.pick(["content", "verifier"]);
        let [certificate, key] = signer.pick(["x509Certificate", "publicKey"]);
        Self {
            covers,
            hash: protobuf::hash(algorithm),
            digest: decode(digest),
            signature: decode(signature),
            signer: decode(certificate.or(key).get("rawBytes")),
        }
    }
}

fn read_hashed_rekord(spec: Json<'_>) -> Recorded {
    let [signature, key] = spec.get("signature").pick(["content", "publicKey"]);
    let digest = spec.get("data").get("hash");
    Recorded::in_version_1(
        Covers::SignedBytes,
        digest,
        decode(signature),
        key.get("content"),
    )
}

fn read_dsse(spec: Json<'_>) -> Recorded {
    let [signature, signer] = only_item(spec.get("signatures")).pick(["signature", "verifier"]);
    Recorded::in_version_1(
        Covers::Payload,
        spec.get("payloadHash"),
        decode(signature),
        signer,
    )
}

fn read_intoto(content: Json<'_>) -> Recorded {
    let signatures = content.get("envelope").get("signatures");
    let [signature, signer] = only_item(signatures).pick(["sig", "publicKey"]);
    // This kind of entry has the signature in base64 twice.
    let signature = decode(signature).and_then(|text| base64::decode(str::from_utf8(&text).ok()?));
    Recorded::in_version_1(
        Covers::Payload,
        content.get("payloadHash"),
        signature,
        signer,
    )
}

fn read_hashed_rekord_2(spec: Json<'_>) -> Recorded {
    Recorded::in_version_2(Covers::SignedBytes, spec.get("data"), spec.get("signature"))
}

fn read_dsse_2(spec: Json<'_>) -> Recorded {
    let signature = only_item(spec.get("signatures"));
    Recorded::in_version_2(Covers::Payload, spec.get("payloadHash"), signature)
}

/// An absent value unless the list has exactly one item.
fn only_item(list: Json<'_>) -> Json<'_> {
    let mut items = list.items();
    match (items.next(), items.next()) {
        (Some(only), None) => only,
        _ => Json::default(),
    }
}

fn decode(value: Json<'_>) -> Option<Vec<u8>> {
    base64::decode(&value.as_str()?)
}

fn der_in_pem(value: Json<'_>) -> Option<Vec<u8>> {
    let text = String::from_utf8(decode(value)?).ok()?;
    let blocks = ["CERTIFICATE", "PUBLIC KEY"].map(|label| pem::blocks(&text, label));
    blocks.into_iter().flatten().next()
}
