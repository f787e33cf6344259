//! DSSE envelopes (github.com/secure-systems-lab/dsse).

use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;

use super::key::{PublicKey, SignatureError, SignedBy};
use crate::encoding::json::Json;
use crate::encoding::{base64, text};
use crate::limits;

/// The members of an envelope. Nothing in it has been verified.
pub(crate) struct Envelope {
    pub payload_type: Option<String>,
    pub payload: EncodedPayload,
    /// Up to one more than the limit, so that an excess shows.
    pub signatures: Vec<Signature>,
}

#[derive(Default)]
pub(crate) struct Signature {
    pub key_id: Option<String>,
    /// `None` unless it is a string of base64.
    pub bytes: Option<Vec<u8>>,
}

pub(crate) enum EncodedPayload {
    /// It lies at this place in the file, as almost all do.
    InFile(Range<usize>),
    /// It was written with JSON escapes.
    Unescaped(String),
}

/// A decoded payload. It is no `String`, since making one checks UTF-8 slowly and before all other work.
pub(crate) struct Payload {
    bytes: Vec<u8>,
    /// Its text, once that has been read and turned out not to be its bytes.
    mended: OnceLock<String>,
}

impl Envelope {
    /// Reads an envelope, or says what it lacks.
    pub fn read(envelope: Json<'_>) -> Result<Self, &'static str> {
        let [payload_type, payload, signatures] =
            envelope.pick(["payloadType", "payload", "signatures"]);
        if !envelope.is_object() {
            return Err("There is no envelope object.");
        }
        if !signatures.is_array() {
            return Err("The envelope has no list of signatures.");
        }
        let payload = match payload.plain_span() {
            Some(span) => EncodedPayload::InFile(span),
            None => EncodedPayload::Unescaped(
                payload
                    .as_str()
                    .ok_or("The envelope has no payload string.")?
                    .into(),
            ),
        };
        let signature = |signature: Json<'_>| Signature {
            key_id: signature.get("keyid").as_str().map(Into::into),
            bytes: signature
                .get("sig")
                .as_str()
                .and_then(|text| base64::decode(&text)),
        };
        let signatures = signatures
            .items()
            .take(limits::SIGNATURES + 1)
            .map(signature)
            .collect();
        Ok(Self {
            payload_type: payload_type.as_str().map(Into::into),
            payload,
            signatures,
        })
    }
}

impl EncodedPayload {
    /// Decodes the payload in the memory of the file that holds it.
    pub fn decode(self, file: Vec<u8>) -> Result<Payload, &'static str> {
        let (span, buffer) = match self {
            Self::InFile(span) => (span, file),
            Self::Unescaped(text) => {
                drop(file);
                (0..text.len(), text.into())
            }
        };
        base64::decode_in_place(buffer, span)
            .map(Payload::new)
            .ok_or("The payload is not valid base64.")
    }
}

impl Payload {
    pub fn new(bytes: Vec<u8>) -> Self {
        Self {
            bytes,
            mended: OnceLock::new(),
        }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// As JavaScript reads it. Each call is a pass over the payload.
    pub fn text(&self) -> &str {
        match text::from_utf8(&self.bytes) {
            Cow::Borrowed(text) => text,
            Cow::Owned(mended) => self.mended.get_or_init(|| mended),
        }
    }

    /// A part of what [`text`](Self::text) gave, at the cost of reading only that part.
    pub fn text_at(&self, span: Range<usize>) -> Cow<'_, str> {
        let text = self.mended.get().map_or(self.bytes(), String::as_bytes);
        text::from_utf8(text.get(span).unwrap_or_default())
    }

    /// Checks a signature over the pre-authentication encoding, which binds the type to the payload.
    pub fn verify(
        &self,
        payload_type: &str,
        key: &PublicKey,
        signature: &[u8],
    ) -> Result<SignedBy, SignatureError> {
        let header = format!(
            "DSSEv1 {} {payload_type} {} ",
            payload_type.len(),
            self.bytes().len()
        );
        key.verify(&[header.as_bytes(), self.bytes()], signature)
    }
}
