//! Signed certificate timestamps (RFC 6962 section 3): a log's promise to publish a certificate.

use der::asn1::{AnyRef, ObjectIdentifier as Oid};
use der::{Decode, Encode, Tag, Tagged};
use perito_encoding::limits;
use perito_encoding::time::Timestamp;

use super::algorithm::Hash;
use super::asn1;
use super::certificate::Certificate;
use crate::crypto::key::PublicKey;

const SCT_LIST: Oid = Oid::new_unwrap("1.3.6.1.4.1.11129.2.4.2");
const VERSION_1: u8 = 0;
const CERTIFICATE_TIMESTAMP: u8 = 0;
const PRECERTIFICATE_ENTRY: [u8; 2] = [0, 1];

/// One of the timestamps inside a certificate. It has not been verified.
pub(crate) struct Sct<'a> {
    pub log_id: &'a [u8; 32],
    milliseconds: &'a [u8; 8],
    extensions: &'a [u8],
    signature: &'a [u8],
}

impl<'a> Sct<'a> {
    /// The readable ones among the first few in a certificate.
    pub fn all_in(certificate: &'a Certificate) -> Vec<Self> {
        let mut list = Self::list_in(certificate).unwrap_or_default();
        let items = std::iter::from_fn(|| take_with_length(&mut list));
        items
            .take(limits::BUNDLE_PROOFS)
            .filter_map(Self::read)
            .collect()
    }

    fn list_in(certificate: &Certificate) -> Option<&[u8]> {
        let value = AnyRef::from_der(certificate.extension(SCT_LIST)?).ok()?;
        take_with_length(&mut asn1::octets(value).ok()?)
    }

    fn read(item: &'a [u8]) -> Option<Self> {
        let (log_id, rest) = item.strip_prefix(&[VERSION_1])?.split_first_chunk()?;
        let (milliseconds, mut rest) = rest.split_first_chunk()?;
        let extensions = take_with_length(&mut rest)?;
        // Two bytes name the algorithms. The log's key decides those.
        let signature = take_with_length(&mut rest.get(2..)?)?;
        Some(Self {
            log_id,
            milliseconds,
            extensions,
            signature,
        })
    }

    /// The time at which the log saw `certificate`, if the log's signature on it holds.
    pub fn verify(
        &self,
        certificate: &Certificate,
        issuer: &Certificate,
        log_key: &PublicKey,
    ) -> Option<Timestamp> {
        let precertificate = without_timestamps(certificate).ok()?;
        let [0, length @ ..] = u32::try_from(precertificate.len()).ok()?.to_be_bytes() else {
            return None;
        };
        let message: [&[u8]; 8] = [
            &[VERSION_1, CERTIFICATE_TIMESTAMP],
            self.milliseconds,
            &PRECERTIFICATE_ENTRY,
            &Hash::Sha256.of(&issuer.key().to_der().ok()?),
            &length,
            &precertificate,
            &u16::try_from(self.extensions.len()).ok()?.to_be_bytes(),
            self.extensions,
        ];
        log_key.verify(&message, self.signature).ok()?;
        Timestamp::from_millisecond(i64::from_be_bytes(*self.milliseconds)).ok()
    }
}

/// Takes a value that has a 16-bit length before it from the start of `bytes`.
fn take_with_length<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let (length, rest) = bytes.split_first_chunk()?;
    let (value, rest) = rest.split_at_checked(u16::from_be_bytes(*length).into())?;
    *bytes = rest;
    Some(value)
}

/// The `TBSCertificate` as the log saw it, which is before the timestamps were put into it.
fn without_timestamps(certificate: &Certificate) -> der::Result<Vec<u8>> {
    let fields = asn1::elements(AnyRef::from_der(certificate.signed_part())?, Tag::Sequence)?;
    let (wrapper, others) = fields.split_last().ok_or(Tag::Sequence.length_error())?;
    let mut kept = Vec::new();
    for extension in asn1::elements(AnyRef::from_der(wrapper.value())?, Tag::Sequence)? {
        let [id] = asn1::first(extension, Tag::Sequence)?;
        if id.value() != SCT_LIST.as_bytes() {
            kept.extend(extension.to_der()?);
        }
    }
    let mut content = Vec::new();
    for field in others {
        content.extend(field.to_der()?);
    }
    let extensions = AnyRef::new(Tag::Sequence, &kept)?.to_der()?;
    content.extend(AnyRef::new(wrapper.tag(), &extensions)?.to_der()?);
    AnyRef::new(Tag::Sequence, &content)?.to_der()
}
