//! DSSE envelopes (github.com/secure-systems-lab/dsse).

use std::borrow::Cow;
use std::ops::Range;

use perito_encoding::json::Json;
use perito_encoding::text::TextBuffer;
use perito_encoding::{base64, limits, wrong_file};

use super::signed::SignedContent;

/// The members of an envelope. Nothing in it has been verified.
pub struct Envelope {
    pub payload_type: Option<String>,
    pub payload: EncodedPayload,
    /// At most one more than the limit, so that the caller can tell when there are too many.
    pub signatures: Vec<Signature>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum EnvelopeError {
    #[error("There is no envelope object.")]
    NotAnObject,
    #[error("The envelope has no list of signatures.")]
    NoSignatures,
    #[error("The envelope has no payload string.")]
    NoPayload,
    #[error("The envelope has no payload type.")]
    NoPayloadType,
    #[error("The payload is not valid base64.")]
    PayloadNotBase64,
}

/// One entry of an envelope's `signatures`.
pub struct Signature {
    /// No signature covers this id, so it is only a hint at which key to try.
    pub key_id: Option<String>,
    pub bytes: Result<Vec<u8>, SignatureEncodingError>,
    /// The RFC 3161 tokens that Witness puts beside a signature. `None` is one that is not base64.
    /// There is at most one more than the limit.
    pub tokens: Vec<Option<Vec<u8>>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SignatureEncodingError {
    #[error("The signature is not valid base64.")]
    NotBase64,
    #[error(
        "The signature is written in hex digits, where DSSE asks for base64. Its producer must write it again."
    )]
    Hex,
    #[error("The signature was encoded in base64 twice. Its producer must write it again.")]
    Base64Twice,
}

pub enum EncodedPayload {
    /// The payload's position in the file. Almost all payloads can be decoded from there.
    InFile(Range<usize>),
    /// A copy of a payload that was written with JSON escapes, with those undone.
    Unescaped(String),
}

/// A decoded payload with its type. A signature covers both.
pub struct Payload {
    pub payload_type: String,
    pub body: TextBuffer,
}

impl Envelope {
    /// The members that the specification defines.
    pub const MEMBERS: [&str; 3] = ["payloadType", "payload", "signatures"];

    pub fn read(envelope: Json<'_>) -> Result<Self, EnvelopeError> {
        let [payload_type, payload, signatures] = envelope.pick(Self::MEMBERS);
        if !envelope.is_object() {
            return Err(EnvelopeError::NotAnObject);
        }
        if !signatures.is_array() {
            return Err(EnvelopeError::NoSignatures);
        }
        let payload = match payload.plain_span() {
            Some(span) => EncodedPayload::InFile(span),
            None => {
                EncodedPayload::Unescaped(payload.as_str().ok_or(EnvelopeError::NoPayload)?.into())
            }
        };
        Ok(Self {
            payload_type: payload_type.as_str().map(Into::into),
            payload,
            signatures: signatures
                .items()
                .take(limits::SIGNATURES + 1)
                .map(Signature::read)
                .collect(),
        })
    }
}

impl Signature {
    pub fn read(signature: Json<'_>) -> Self {
        let [key_id, bytes, timestamps] = signature.pick(["keyid", "sig", "timestamps"]);
        let tokens = timestamps
            .items()
            .filter(|timestamp| timestamp.get("type").is("tsp"))
            .take(limits::TOKENS_PER_SIGNATURE + 1)
            .map(|timestamp| base64::decode(&timestamp.get("data").as_str()?));
        Self {
            key_id: key_id.as_str().map(Into::into),
            bytes: decode_signature(bytes),
            tokens: tokens.collect(),
        }
    }
}

/// Hex digits and base64 are both valid base64 themselves, so those two mistakes of producers would
/// otherwise look like a forged signature.
fn decode_signature(value: Json<'_>) -> Result<Vec<u8>, SignatureEncodingError> {
    /// An Ed25519 signature. No other kind is shorter.
    const SHORTEST_SIGNATURE: usize = 64;

    let text = value.as_str().ok_or(SignatureEncodingError::NotBase64)?;
    if hex::decode(&*text).is_ok_and(|bytes| bytes.len() >= SHORTEST_SIGNATURE) {
        return Err(SignatureEncodingError::Hex);
    }
    let bytes = base64::decode(&text).ok_or(SignatureEncodingError::NotBase64)?;
    let decoded_again = str::from_utf8(&bytes).ok().and_then(base64::decode);
    if decoded_again.is_some_and(|bytes| bytes.len() >= SHORTEST_SIGNATURE) {
        return Err(SignatureEncodingError::Base64Twice);
    }
    Ok(bytes)
}

impl EncodedPayload {
    /// Decodes the payload inside the file's own buffer, so that a large file is never held twice.
    pub fn decode(self, file: Vec<u8>) -> Result<TextBuffer, EnvelopeError> {
        let (span, buffer) = match self {
            Self::InFile(span) => (span, file),
            Self::Unescaped(text) => {
                drop(file);
                (0..text.len(), text.into())
            }
        };
        let bytes = base64::decode_in_place(buffer, span).ok_or(EnvelopeError::PayloadNotBase64)?;
        Ok(TextBuffer::new(bytes))
    }
}

impl Payload {
    /// What to tell the user about a payload that is still base64 after it has been decoded.
    pub const BASE64_TWICE: &str =
        "The payload was encoded in base64 twice. Its producer must write it again.";

    pub fn is_base64_twice(&self) -> bool {
        wrong_file::is_json_in_base64(self.body.bytes())
    }
}

impl SignedContent for Payload {
    /// DSSE's pre-authentication encoding, which binds the type to the payload.
    fn message(&self) -> Vec<Cow<'_, [u8]>> {
        let body = self.body.bytes();
        let header = pre_authentication_header(&self.payload_type, body.len());
        vec![Cow::Owned(header.into()), Cow::Borrowed(body)]
    }
}

/// What comes before the payload in the bytes that are signed.
pub fn pre_authentication_header(payload_type: &str, payload_length: usize) -> String {
    format!(
        "DSSEv1 {} {payload_type} {payload_length} ",
        payload_type.len()
    )
}
