//! Reads a token: CMS `SignedData` (RFC 5652) round a `TSTInfo` (RFC 3161).

use der::asn1::{AnyRef, ObjectIdentifier as Oid};
use der::{Decode, Encode, Tag, Tagged};
use x509_cert::name::Name;
use x509_cert::spki::AlgorithmIdentifierOwned;

use crate::crypto::x509::algorithm::{Hash, Signed};
use crate::crypto::x509::asn1::{CONTEXT_0, elements, first, octets};
use crate::crypto::x509::certificate::{Certificate, CertificateId};
use crate::encoding::time::{self, Timestamp};
use crate::limits;

const SIGNED_DATA: Oid = Oid::new_unwrap("1.2.840.113549.1.7.2");
const TST_INFO: Oid = Oid::new_unwrap("1.2.840.113549.1.9.16.1.4");
const CONTENT_TYPE: Oid = Oid::new_unwrap("1.2.840.113549.1.9.3");
const MESSAGE_DIGEST: Oid = Oid::new_unwrap("1.2.840.113549.1.9.4");
const SIGNING_CERTIFICATE: Oid = Oid::new_unwrap("1.2.840.113549.1.9.16.2.12");
const SIGNING_CERTIFICATE_V2: Oid = Oid::new_unwrap("1.2.840.113549.1.9.16.2.47");

#[derive(Debug, thiserror::Error)]
pub(super) enum TokenError {
    #[error(
        "it cannot be read as an RFC 3161 token in DER; it may be cut short, or have been saved as text"
    )]
    Unreadable,
    #[error("the authority refused the request, with status {0}")]
    Refused(u8),
    #[error("{0}")]
    Malformed(&'static str),
    #[error(
        "it holds more than the limit of {} certificates",
        limits::TOKEN_CERTIFICATES
    )]
    TooManyCertificates,
}

impl From<der::Error> for TokenError {
    fn from(_: der::Error) -> Self {
        Self::Unreadable
    }
}

/// A digest with its algorithm, if that is one we know.
pub(super) struct Hashed<'a> {
    pub algorithm: Option<Hash>,
    pub value: &'a [u8],
}

/// A token that is well formed. Nothing in it has been verified.
pub(super) struct Token<'a> {
    /// Whether it came without a `TimeStampResp` round it.
    pub is_bare: bool,
    pub imprint: Hashed<'a>,
    pub time: Timestamp,
    /// The `TSTInfo` that `imprint` and `time` come from.
    pub content: &'a [u8],
    /// The digest of `content`, according to the signed attributes.
    pub content_digest: Hashed<'a>,
    pub signer: CertificateId,
    /// The first `ESSCertID` of each version that is present; at least one.
    pub signer_bindings: Vec<Hashed<'a>>,
    pub signed: Signed,
    pub certificates: Vec<Certificate>,
}

impl<'a> Token<'a> {
    pub fn parse(der: &'a [u8]) -> Result<Self, TokenError> {
        let (content_info, is_bare) = unwrap_response(AnyRef::from_der(der)?)?;
        let signed_data = elements(typed_content(content_info, SIGNED_DATA)?, Tag::Sequence)?;
        let [
            _version,
            _digests,
            encapsulated,
            optional @ ..,
            signer_infos,
        ] = signed_data.as_slice()
        else {
            return Err(TokenError::Unreadable);
        };
        let content = octets(typed_content(*encapsulated, TST_INFO)?)?;
        let [_version, _policy, imprint, _serial, time] =
            first(AnyRef::from_der(content)?, Tag::Sequence)?;
        let [imprint_algorithm, imprint] = first(imprint, Tag::Sequence)?;

        let [signer_info] = *elements(*signer_infos, Tag::Set)? else {
            return Err(TokenError::Malformed(
                "it does not have exactly one signature",
            ));
        };
        let [
            _version,
            signer,
            digest_algorithm,
            attributes,
            algorithm,
            signature,
        ] = first(signer_info, Tag::Sequence)?;
        let attribute = |oid| find_attribute(attributes, oid);
        if attribute(CONTENT_TYPE)?
            .map(|value| value.decode_as())
            .transpose()?
            != Some(TST_INFO)
        {
            return Err(TokenError::Malformed(
                "what the authority signed is not marked as a timestamp",
            ));
        }
        let content_digest =
            attribute(MESSAGE_DIGEST)?.ok_or(TokenError::Malformed("its content is not signed"))?;
        let bindings = [
            (attribute(SIGNING_CERTIFICATE)?, Hash::Sha1),
            (attribute(SIGNING_CERTIFICATE_V2)?, Hash::Sha256),
        ];
        let signer_bindings = bindings
            .into_iter()
            .filter_map(|(value, default_hash)| Some(first_certificate_id(value?, default_hash)))
            .collect::<der::Result<Vec<_>>>()?;
        if signer_bindings.is_empty() {
            return Err(TokenError::Malformed(
                "it does not bind the authority's certificate",
            ));
        }

        Ok(Self {
            is_bare,
            imprint: hashed(imprint_algorithm, imprint)?,
            time: read_time(time)
                .ok_or(TokenError::Malformed("its time is not a real time in UTC"))?,
            content,
            content_digest: hashed(digest_algorithm, content_digest)?,
            signer: read_signer(signer)?,
            signer_bindings,
            signed: Signed {
                // RFC 5652 section 5.4: the attributes are signed under the tag of a set.
                message: AnyRef::new(Tag::Set, attributes.value())?.to_der()?,
                algorithm: algorithm.decode_as()?,
                signature: octets(signature)?.to_vec(),
            },
            certificates: read_certificates(optional)?,
        })
    }
}

/// A bare token starts with its type, and a response with its status.
fn unwrap_response(outer: AnyRef<'_>) -> Result<(AnyRef<'_>, bool), TokenError> {
    let [start] = first(outer, Tag::Sequence)?;
    if start.tag() == Tag::ObjectIdentifier {
        return Ok((outer, true));
    }
    let [status] = first(start, Tag::Sequence)?;
    match status.decode_as()? {
        // Granted, or granted with modifications.
        0 | 1 => Ok((
            first(outer, Tag::Sequence).map(|[_status, token]| token)?,
            false,
        )),
        refusal => Err(TokenError::Refused(refusal)),
    }
}

/// The content of `SEQUENCE { type, [0] content }`.
fn typed_content(value: AnyRef<'_>, expected: Oid) -> Result<AnyRef<'_>, TokenError> {
    let [content_type, wrapped] = first(value, Tag::Sequence)?;
    if content_type.decode_as::<Oid>()? != expected {
        return Err(TokenError::Malformed("its content is not a timestamp"));
    }
    let [content] = first(wrapped, CONTEXT_0)?;
    Ok(content)
}

fn find_attribute(attributes: AnyRef<'_>, wanted: Oid) -> Result<Option<AnyRef<'_>>, TokenError> {
    let mut found = Vec::new();
    for attribute in elements(attributes, CONTEXT_0)? {
        let [oid, values] = first(attribute, Tag::Sequence)?;
        if oid.value() == wanted.as_bytes() {
            found.extend(elements(values, Tag::Set)?);
        }
    }
    if found.len() > 1 {
        Err(TokenError::Malformed(
            "a signed attribute has several values",
        ))
    } else {
        Ok(found.pop())
    }
}

fn first_certificate_id(
    signing_certificate: AnyRef<'_>,
    default_hash: Hash,
) -> der::Result<Hashed<'_>> {
    let [ids] = first(signing_certificate, Tag::Sequence)?;
    let [id] = first(ids, Tag::Sequence)?;
    match first(id, Tag::Sequence)? {
        [hash] if hash.tag() == Tag::OctetString => Ok(Hashed {
            algorithm: Some(default_hash),
            value: hash.value(),
        }),
        _ => first(id, Tag::Sequence).and_then(|[algorithm, hash]| hashed(algorithm, hash)),
    }
}

fn hashed<'a>(algorithm: AnyRef<'_>, value: AnyRef<'a>) -> der::Result<Hashed<'a>> {
    let algorithm: AlgorithmIdentifierOwned = algorithm.decode_as()?;
    Ok(Hashed {
        algorithm: Hash::from_oid(algorithm.oid),
        value: octets(value)?,
    })
}

fn read_signer(signer: AnyRef<'_>) -> der::Result<CertificateId> {
    if signer.tag().is_context_specific() {
        return Ok(CertificateId::KeyIdentifier(signer.value().to_vec()));
    }
    let [issuer, serial] = first(signer, Tag::Sequence)?;
    Ok(CertificateId::IssuerAndSerial(
        issuer.decode_as::<Name>()?,
        serial.decode_as()?,
    ))
}

/// The pool is unsigned and may hold other things, so what is not a certificate is passed over.
fn read_certificates(optional: &[AnyRef<'_>]) -> Result<Vec<Certificate>, TokenError> {
    let Some(set) = optional.iter().find(|field| field.tag() == CONTEXT_0) else {
        return Ok(Vec::new());
    };
    let pool = elements(*set, CONTEXT_0)?;
    if pool.len() > limits::TOKEN_CERTIFICATES {
        return Err(TokenError::TooManyCertificates);
    }
    Ok(pool
        .iter()
        .filter_map(|entry| Certificate::from_der(entry.to_der().ok()?).ok())
        .collect())
}

/// `YYYYMMDDHHMMSS[.fraction]Z`. The `der` crate refuses the fraction, which RFC 3161 allows.
fn read_time(time: AnyRef<'_>) -> Option<Timestamp> {
    time.tag().assert_eq(Tag::GeneralizedTime).ok()?;
    let text = str::from_utf8(time.value()).ok()?.strip_suffix('Z')?;
    let (seconds, fraction) = text.split_once('.').unwrap_or((text, "0"));
    if fraction.is_empty() || !fraction.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    Timestamp::new(
        time::from_digits(seconds)?.as_second(),
        format!("{fraction:0<9.9}").parse().ok()?,
    )
    .ok()
}
