//! DSSE envelopes (github.com/secure-systems-lab/dsse).

use std::ops::Range;

use crate::json::Json;
use crate::key::{PublicKey, SignatureError, SignedBy};
use crate::{base64, limits};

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

/// A decoded payload.
pub(crate) struct Payload {
    /// As JavaScript reads it: with U+FFFD for what is not UTF-8.
    text: String,
    /// The signed bytes, where they are not the text's.
    original: Option<Vec<u8>>,
}

impl Envelope {
    /// Reads an envelope, or says what it lacks.
    pub fn read(envelope: Json<'_>) -> Result<Self, &'static str> {
        let [payload_type, payload, signatures] = envelope.pick(["payloadType", "payload", "signatures"]);
        if !envelope.is_object() {
            return Err("There is no envelope object.");
        }
        if !signatures.is_array() {
            return Err("The envelope has no list of signatures.");
        }
        let payload = match payload.plain_span() {
            Some(span) => EncodedPayload::InFile(span),
            None => EncodedPayload::Unescaped(
                payload.as_str().ok_or("The envelope has no payload string.")?.into(),
            ),
        };
        let signature = |signature: Json<'_>| Signature {
            key_id: signature.get("keyid").as_str().map(Into::into),
            bytes: signature.get("sig").as_str().and_then(|text| base64::decode(&text)),
        };
        let signatures = signatures.items().take(limits::SIGNATURES + 1).map(signature).collect();
        Ok(Self { payload_type: payload_type.as_str().map(Into::into), payload, signatures })
    }
}

impl EncodedPayload {
    /// Decodes the payload in the memory of the file that holds it.
    pub fn decode(self, file: String) -> Result<Payload, &'static str> {
        let (span, buffer) = match self {
            Self::InFile(span) => (span, file),
            Self::Unescaped(text) => {
                drop(file);
                (0..text.len(), text)
            }
        };
        let bytes =
            base64::decode_in_place(buffer.into_bytes(), span).ok_or("The payload is not valid base64.")?;
        Ok(String::from_utf8(bytes).map_or_else(
            |invalid| Payload {
                text: String::from_utf8_lossy(invalid.as_bytes()).into(),
                original: Some(invalid.into_bytes()),
            },
            Payload::from,
        ))
    }
}

impl From<String> for Payload {
    fn from(text: String) -> Self {
        Self { text, original: None }
    }
}

impl Payload {
    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn bytes(&self) -> &[u8] {
        self.original.as_deref().unwrap_or(self.text.as_bytes())
    }

    /// Checks a signature over the pre-authentication encoding, which binds the type to the payload.
    pub fn verify(
        &self,
        payload_type: &str,
        key: &PublicKey,
        signature: &[u8],
    ) -> Result<SignedBy, SignatureError> {
        let header = format!("DSSEv1 {} {payload_type} {} ", payload_type.len(), self.bytes().len());
        key.verify(&[header.as_bytes(), self.bytes()], signature)
    }
}
