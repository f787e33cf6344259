//! Reads a token: a CMS `SignedData` (RFC 5652) whose content is a `TSTInfo` (RFC 3161).

use const_oid::db::rfc3161::ID_CT_TST_INFO;
use const_oid::db::rfc5911::{
    ID_AA_SIGNING_CERTIFICATE, ID_AA_SIGNING_CERTIFICATE_V_2, ID_CONTENT_TYPE, ID_MESSAGE_DIGEST,
    ID_SIGNED_DATA,
};
use der::asn1::{AnyRef, ObjectIdentifier as Oid};
use der::{Decode, Encode, Tag, Tagged};
use perito_encoding::limits;
use x509_cert::serial_number::SerialNumber;

use super::tst_info::{TstInfo, TstInfoError};
use crate::crypto::x509::algorithm::{Hash, Hashed, Signed};
use crate::crypto::x509::asn1::{self, CONTEXT_0, elements, first, octets};
use crate::crypto::x509::certificate::{Certificate, CertificateId};
use crate::crypto::x509::name::NormalisedName;
use crate::crypto::x509::store::CertificateStore;

/// Why bytes are not a well-formed token.
#[derive(Debug, thiserror::Error)]
pub(super) enum TokenError {
    #[error("it is larger than the limit of {} KiB", limits::TOKEN_BYTES / 1024)]
    TooLarge,
    #[error(
        "it cannot be read as an RFC 3161 token in DER; it may be cut short, or have been saved as text"
    )]
    Unreadable,
    #[error(
        "it is encoded in BER and Perito reads only DER. `openssl ts -reply` can write it out again as DER"
    )]
    Ber,
    #[error("the authority refused the request, with status {0}")]
    Refused(u8),
    #[error("its content is not a timestamp")]
    OtherContent,
    #[error("it does not have exactly one signature")]
    SignatureCount,
    #[error("what the authority signed is not marked as a timestamp")]
    OtherSignedType,
    #[error("its content is not signed")]
    NoContentDigest,
    #[error("it does not bind the authority's certificate")]
    NoSignerBinding,
    #[error("a signed attribute has several values")]
    RepeatedAttribute,
    #[error(
        "it holds more than the limit of {} certificates",
        limits::TOKEN_CERTIFICATES
    )]
    TooManyCertificates,
    #[error(transparent)]
    Content(#[from] TstInfoError),
}

impl From<der::Error> for TokenError {
    fn from(_: der::Error) -> Self {
        Self::Unreadable
    }
}

/// A token that is well formed. Nothing in it has been verified.
pub(super) struct Token<'a> {
    /// Whether it came alone, and not inside a `TimeStampResp`.
    is_bare: bool,
    pub info: TstInfo<'a>,
    /// The bytes that `info` was read from.
    pub content: &'a [u8],
    pub signer: SignerInfo<'a>,
    pub certificates: CertificateStore,
}

/// The authority's signature, and the attributes that it covers.
pub(super) struct SignerInfo<'a> {
    pub id: CertificateId,
    /// The digest of the token's content, according to the signed attributes.
    pub content_digest: Hashed<'a>,
    /// Digests of the signer's certificate: the first `ESSCertID` of each version that is present.
    /// There is at least one.
    pub certificate_digests: Vec<Hashed<'a>>,
    pub signed: Signed,
}

impl<'a> Token<'a> {
    /// Reads a `TimeStampResp` or a bare token.
    pub fn parse(der: &'a [u8]) -> Result<Self, TokenError> {
        if der.len() > limits::TOKEN_BYTES {
            return Err(TokenError::TooLarge);
        }
        match Self::parse_der(der) {
            Err(TokenError::Unreadable) if asn1::uses_ber(der) => Err(TokenError::Ber),
            outcome => outcome,
        }
    }

    fn parse_der(der: &'a [u8]) -> Result<Self, TokenError> {
        let outer = AnyRef::from_der(der)?;
        // A bare token starts with its content type, and a response with its status.
        let [start] = first(outer, Tag::Sequence)?;
        let is_bare = start.tag() == Tag::ObjectIdentifier;
        let token = if is_bare {
            outer
        } else {
            token_in_response(outer)?
        };
        let signed_data = elements(typed_content(token, ID_SIGNED_DATA)?, Tag::Sequence)?;
        let [_version, _digests, content, optional @ .., signer_infos] = signed_data.as_slice()
        else {
            return Err(TokenError::Unreadable);
        };
        let content = octets(typed_content(*content, ID_CT_TST_INFO)?)?;
        let [signer_info] = *elements(*signer_infos, Tag::Set)? else {
            return Err(TokenError::SignatureCount);
        };
        Ok(Self {
            is_bare,
            info: TstInfo::parse(AnyRef::from_der(content)?)?,
            content,
            signer: SignerInfo::parse(signer_info)?,
            certificates: read_certificates(optional)?,
        })
    }
}

impl<'a> SignerInfo<'a> {
    fn parse(value: AnyRef<'a>) -> Result<Self, TokenError> {
        let [
            _version,
            id,
            digest_algorithm,
            attributes,
            algorithm,
            signature,
        ] = first(value, Tag::Sequence)?;
        let attribute = |oid| find_attribute(attributes, oid);

        let content_type = attribute(ID_CONTENT_TYPE)?.ok_or(TokenError::OtherSignedType)?;
        if content_type.decode_as::<Oid>()? != ID_CT_TST_INFO {
            return Err(TokenError::OtherSignedType);
        }
        let content_digest = attribute(ID_MESSAGE_DIGEST)?.ok_or(TokenError::NoContentDigest)?;

        let mut certificate_digests = Vec::new();
        if let Some(version_1) = attribute(ID_AA_SIGNING_CERTIFICATE)? {
            certificate_digests.push(first_certificate_digest(version_1, Hash::Sha1)?);
        }
        if let Some(version_2) = attribute(ID_AA_SIGNING_CERTIFICATE_V_2)? {
            certificate_digests.push(first_certificate_digest(version_2, Hash::Sha256)?);
        }
        if certificate_digests.is_empty() {
            return Err(TokenError::NoSignerBinding);
        }

        Ok(Self {
            id: read_signer_id(id)?,
            content_digest: Hashed::read(digest_algorithm, content_digest)?,
            certificate_digests,
            signed: Signed {
                // RFC 5652 section 5.4: the attributes are signed with the tag of a SET, although
                // the token holds them under the tag [0].
                message: AnyRef::new(Tag::Set, attributes.value())?.to_der()?,
                algorithm: algorithm.decode_as()?,
                signature: octets(signature)?.to_vec(),
            },
        })
    }
}

/// The OpenSSL command that checks the token `der`, once it is saved as `file`, for a second opinion.
/// `ROOT.pem` stands for the authority's root certificate.
pub fn openssl_command(der: &[u8], stamped: &[u8], file: &str) -> Option<String> {
    let token = Token::parse(der).ok()?;
    let digest = hex::encode(token.info.imprint.algorithm?.of(stamped));
    let form = if token.is_bare { " -token_in" } else { "" };
    let time = token.info.time.as_second();
    Some(format!(
        "openssl ts -verify -in {file}{form} -digest {digest} -attime {time} -CAfile ROOT.pem"
    ))
}

fn token_in_response(response: AnyRef<'_>) -> Result<AnyRef<'_>, TokenError> {
    const GRANTED: u8 = 0;
    const GRANTED_WITH_MODIFICATIONS: u8 = 1;

    let [status_info] = first(response, Tag::Sequence)?;
    let [status] = first(status_info, Tag::Sequence)?;
    let status = status.decode_as()?;
    if !matches!(status, GRANTED | GRANTED_WITH_MODIFICATIONS) {
        return Err(TokenError::Refused(status));
    }
    let [_status_info, token] = first(response, Tag::Sequence)?;
    Ok(token)
}

/// The content of `SEQUENCE { type, [0] content }`.
fn typed_content(value: AnyRef<'_>, expected: Oid) -> Result<AnyRef<'_>, TokenError> {
    let [content_type, wrapped] = first(value, Tag::Sequence)?;
    if content_type.decode_as::<Oid>()? != expected {
        return Err(TokenError::OtherContent);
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
        return Err(TokenError::RepeatedAttribute);
    }
    Ok(found.pop())
}

/// The digest in the first `ESSCertID` of a signing-certificate attribute (RFC 5035), which is the
/// signer's own. The algorithm is left out when it is `default_hash`.
fn first_certificate_digest(attribute: AnyRef<'_>, default_hash: Hash) -> der::Result<Hashed<'_>> {
    let [ids] = first(attribute, Tag::Sequence)?;
    let [id] = first(ids, Tag::Sequence)?;
    let [start] = first(id, Tag::Sequence)?;
    if start.tag() == Tag::OctetString {
        return Ok(Hashed {
            algorithm: Some(default_hash),
            value: start.value(),
        });
    }
    let [algorithm, digest] = first(id, Tag::Sequence)?;
    Hashed::read(algorithm, digest)
}

fn read_signer_id(id: AnyRef<'_>) -> der::Result<CertificateId> {
    if id.tag().is_context_specific() {
        return Ok(CertificateId::KeyIdentifier(id.value().to_vec()));
    }
    let [issuer, serial] = first(id, Tag::Sequence)?;
    let serial: SerialNumber = serial.decode_as()?;
    Ok(CertificateId::IssuerAndSerial(
        NormalisedName::of(&issuer.decode_as()?),
        serial.as_bytes().to_vec(),
    ))
}

/// Reads the token's `certificates` field. CMS allows other things there, such as attribute
/// certificates, so an entry that is not an X.509 certificate is skipped.
fn read_certificates(optional: &[AnyRef<'_>]) -> Result<CertificateStore, TokenError> {
    let mut store = CertificateStore::default();
    let Some(field) = optional.iter().find(|field| field.tag() == CONTEXT_0) else {
        return Ok(store);
    };
    let entries = elements(*field, CONTEXT_0)?;
    if entries.len() > limits::TOKEN_CERTIFICATES {
        return Err(TokenError::TooManyCertificates);
    }
    for entry in entries {
        if let Ok(certificate) = entry.to_der().and_then(Certificate::from_der) {
            store.add(certificate);
        }
    }
    Ok(store)
}
