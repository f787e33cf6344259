//! Reads a bundle, or PyPI's form of one (PEP 740). Nothing in it is verified here.

use perito_encoding::json::Json;
use perito_encoding::limits::BUNDLE_PROOFS;
use perito_encoding::text::TextBuffer;

use super::error::BundleError;
use super::log_entry::LogEntry;
use super::protobuf::{self, bytes, list};
use crate::crypto::dsse::Payload;
use crate::crypto::intoto;
use crate::crypto::signed::MessageDigest;
use crate::crypto::x509::certificate::Certificate;

const MEDIA_TYPE: &str = "application/vnd.dev.sigstore.bundle";
const MEMBERS: [&str; 4] = [
    "mediaType",
    "verificationMaterial",
    "dsseEnvelope",
    "messageSignature",
];
const PYPI_MEMBERS: [&str; 3] = ["version", "verification_material", "envelope"];

pub struct Bundle {
    pub content: Content,
    pub material: Material,
}

/// What the signature covers.
pub enum Content {
    Envelope(Payload),
    /// A file. The bundle need not state its digest.
    Message(Option<MessageDigest>),
}

/// The signature, and all that is offered to show who made it and when.
pub struct Material {
    pub(super) signature: Vec<u8>,
    /// `None` if the bundle only hints at a key, which the receiver must then supply.
    pub(super) certificate: Option<Certificate>,
    pub(super) entries: Vec<LogEntry>,
    pub(super) tokens: Vec<Vec<u8>>,
    /// Version 0.1 asks for the log's promise, and later versions for an inclusion proof.
    pub(super) is_first_version: bool,
}

/// A bundle, PyPI's form of one, or the older one of `cosign sign-blob`. One member is enough, so that
/// damage to another does not hide it.
pub(crate) fn is_bundle(value: Json<'_>) -> bool {
    let [media_type, others @ ..] = value.pick([
        "mediaType",
        "verificationMaterial",
        "verification_material",
        "base64Signature",
    ]);
    media_type.text().starts_with(MEDIA_TYPE) || others.into_iter().any(Json::exists)
}

/// The top-level members that are read. `None` for cosign's older bundle, of which none is.
pub(crate) fn members_read(bundle: Json<'_>) -> Option<&'static [&'static str]> {
    if is_from_pypi(bundle) {
        Some(&PYPI_MEMBERS)
    } else if is_from_old_cosign(bundle) {
        None
    } else {
        Some(&MEMBERS)
    }
}

fn is_from_pypi(bundle: Json<'_>) -> bool {
    !bundle.get("mediaType").exists() && bundle.get("verification_material").exists()
}

fn is_from_old_cosign(bundle: Json<'_>) -> bool {
    !bundle.get("mediaType").exists() && bundle.get("base64Signature").exists()
}

impl Bundle {
    pub fn read(bundle: Json<'_>) -> Result<Self, BundleError> {
        if is_from_pypi(bundle) {
            return Self::read_from_pypi(bundle);
        }
        if is_from_old_cosign(bundle) {
            return Err(BundleError::OldCosignBundle);
        }
        let [media_type, material, envelope, message] = bundle.pick(MEMBERS);
        let is_first_version = match media_type.text().strip_prefix(MEDIA_TYPE) {
            Some("+json;version=0.1") => true,
            Some("+json;version=0.2" | "+json;version=0.3" | ".v0.3+json") => false,
            Some(_) => return Err(BundleError::Version(media_type.describe())),
            None => return Err(BundleError::Malformed("the media type")),
        };
        let (content, signature) = match (envelope.is_absent_or_null(), message.is_absent_or_null())
        {
            (false, true) => read_envelope(envelope)?,
            (true, false) => read_message(message)?,
            _ => {
                return Err(BundleError::NotExactlyOne(
                    "an envelope and a message signature",
                ));
            }
        };
        let tokens = material
            .get("timestampVerificationData")
            .get("rfc3161Timestamps");
        let material = Material {
            signature,
            certificate: read_signer(material, is_first_version)?,
            entries: read_entries(material.get("tlogEntries"))?,
            tokens: list(tokens, "timestamps", BUNDLE_PROOFS)?
                .map(|token| bytes(token.get("signedTimestamp"), "a timestamp"))
                .collect::<Result<_, _>>()?,
            is_first_version,
        };
        Ok(Self { content, material })
    }

    fn read_from_pypi(attestation: Json<'_>) -> Result<Self, BundleError> {
        let [version, material, envelope] = attestation.pick(PYPI_MEMBERS);
        if version.as_count() != Some(1) {
            return Err(BundleError::Version(version.describe()));
        }
        Ok(Self {
            content: Content::Envelope(Payload {
                payload_type: intoto::PAYLOAD_TYPE.to_owned(),
                body: TextBuffer::new(bytes(envelope.get("statement"), "the statement")?),
            }),
            material: Material {
                signature: bytes(envelope.get("signature"), "the signature")?,
                certificate: Some(read_certificate(material.get("certificate"))?),
                entries: read_entries(material.get("transparency_entries"))?,
                tokens: Vec::new(),
                is_first_version: false,
            },
        })
    }
}

fn read_envelope(envelope: Json<'_>) -> Result<(Content, Vec<u8>), BundleError> {
    let [payload_type, payload, signatures] =
        envelope.pick(["payloadType", "payload", "signatures"]);
    let mut signatures = signatures.items();
    let (Some(signature), None) = (signatures.next(), signatures.next()) else {
        return Err(BundleError::Malformed("the envelope's one signature"));
    };
    let payload = Payload {
        payload_type: payload_type
            .as_str()
            .ok_or(BundleError::Malformed("the payload type"))?
            .into(),
        body: TextBuffer::new(bytes(payload, "the payload")?),
    };
    Ok((
        Content::Envelope(payload),
        bytes(signature.get("sig"), "the signature")?,
    ))
}

fn read_message(message: Json<'_>) -> Result<(Content, Vec<u8>), BundleError> {
    let [digest, signature] = message.pick(["messageDigest", "signature"]);
    let signature = bytes(signature, "the signature")?;
    if digest.is_absent_or_null() {
        return Ok((Content::Message(None), signature));
    }
    let hash = protobuf::hash(digest.get("algorithm"))
        .ok_or(BundleError::UnsupportedAlgorithm("a hash other than SHA-2"))?;
    let value = bytes(digest.get("digest"), "the message digest")?;
    // ECDSA would read only the start of a longer digest.
    if value.len() != hash.of(b"").len() {
        return Err(BundleError::Malformed("the message digest"));
    }
    Ok((
        Content::Message(Some(MessageDigest { hash, value })),
        signature,
    ))
}

/// The signer's certificate. Any issuers that come with it are not used: the trusted root has them.
fn read_signer(
    material: Json<'_>,
    is_first_version: bool,
) -> Result<Option<Certificate>, BundleError> {
    let forms = material.pick(["certificate", "x509CertificateChain", "publicKey"]);
    let [certificate, chain, _] = forms;
    let listed: Vec<Json<'_>> = match forms.map(|form| !form.is_absent_or_null()) {
        [true, false, false] => vec![certificate],
        [false, true, false] => {
            list(chain.get("certificates"), "certificates", BUNDLE_PROOFS)?.collect()
        }
        [false, false, true] => return Ok(None),
        _ => {
            return Err(BundleError::NotExactlyOne(
                "a certificate, a chain and a key",
            ));
        }
    };
    let mut signer = None;
    for item in listed {
        match read_certificate(item.get("rawBytes")) {
            Err(BundleError::RootInChain) if is_first_version && signer.is_some() => {
                return Err(BundleError::RootInOldChain);
            }
            certificate => signer.get_or_insert(certificate?),
        };
    }
    signer
        .map(Some)
        .ok_or(BundleError::Malformed("the certificate"))
}

fn read_certificate(value: Json<'_>) -> Result<Certificate, BundleError> {
    let certificate = Certificate::from_der(bytes(value, "the certificate")?)
        .map_err(|_| BundleError::Malformed("the certificate"))?;
    if certificate.is_self_signed() {
        return Err(BundleError::RootInChain);
    }
    Ok(certificate)
}

fn read_entries(entries: Json<'_>) -> Result<Vec<LogEntry>, BundleError> {
    list(entries, "log entries", BUNDLE_PROOFS)?
        .map(LogEntry::read)
        .collect()
}
