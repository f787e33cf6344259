//! An X.509 certificate, and what it is allowed to do (RFC 5280).

use der::asn1::{AnyRef, ObjectIdentifier as Oid};
use der::oid::AssociatedOid;
use der::{Decode, Encode, Tag};
use x509_cert::ext::pkix::{
    BasicConstraints, CertificatePolicies, ExtendedKeyUsage, KeyUsage, NameConstraints,
    SubjectAltName, SubjectKeyIdentifier,
};
use x509_cert::name::Name;
use x509_cert::serial_number::SerialNumber;
use x509_cert::spki::SubjectPublicKeyInfoOwned;

use super::algorithm::{self, AlgorithmError, Signed};
use super::asn1;
use crate::crypto::digest::Digest;
use crate::encoding::time::Timestamp;
use crate::encoding::{pem, text, wrong_file};

const TIME_STAMPING: Oid = Oid::new_unwrap("1.3.6.1.5.5.7.3.8");
const ANY_PURPOSE: Oid = Oid::new_unwrap("2.5.29.37.0");

/// Extensions that we enforce, or that restrict nothing about a timestamp.
const UNDERSTOOD: [Oid; 5] = [
    BasicConstraints::OID,
    KeyUsage::OID,
    ExtendedKeyUsage::OID,
    SubjectAltName::OID,
    CertificatePolicies::OID,
];

/// Why a file cannot be read as certificates.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum CertificateFileError {
    /// The file is empty, a web page, a picture or the like. The text names it.
    #[error("{0}")]
    Misfiled(&'static str),
    /// The file holds no certificate, or a damaged one.
    #[error("This holds no readable certificate, in PEM or DER.")]
    NotACertificate,
}

/// How a token names its signer's certificate.
pub(crate) enum CertificateId {
    IssuerAndSerial(Name, SerialNumber),
    KeyIdentifier(Vec<u8>),
}

/// A certificate of a timestamp authority, or of one of its issuers.
#[derive(Clone)]
pub struct Certificate {
    der: Vec<u8>,
    parsed: x509_cert::Certificate,
    signed: Signed,
}

impl Certificate {
    /// Reads every certificate in a PEM file, or the one in a DER file.
    pub fn read_all(file: &[u8]) -> Result<Vec<Self>, CertificateFileError> {
        if let Ok(certificate) = Self::from_der(file.to_vec()) {
            return Ok(vec![certificate]);
        }
        let text = text::decode(file);
        let blocks = pem::blocks(&text, "CERTIFICATE");
        if blocks.is_empty() {
            return Err(match wrong_file::likely_cause(&text) {
                Some(cause) => CertificateFileError::Misfiled(cause),
                None => CertificateFileError::NotACertificate,
            });
        }
        blocks
            .into_iter()
            .map(|der| Self::from_der(der).map_err(|_| CertificateFileError::NotACertificate))
            .collect()
    }

    /// The subject's common name, with its organisation where that adds something.
    pub fn name(&self) -> String {
        let subject = self.parsed.tbs_certificate().subject();
        let [common, organisation] = [subject.common_name(), subject.organization()]
            .map(|name| name.ok().flatten().map(|name| name.value().into_owned()));
        let name = match (common, organisation) {
            (Some(common), Some(organisation)) if !common.contains(&organisation) => {
                format!("{common} ({organisation})")
            }
            (common, organisation) => common
                .or(organisation)
                .unwrap_or_else(|| subject.to_string()),
        };
        text::clip(&name, 150).into_owned()
    }

    /// SHA-256 of the certificate's DER.
    pub fn fingerprint(&self) -> Digest {
        Digest::of(&self.der)
    }

    /// The certificate as it arrived.
    pub fn der(&self) -> &[u8] {
        &self.der
    }

    pub(crate) fn from_der(der: Vec<u8>) -> der::Result<Self> {
        let parsed = x509_cert::Certificate::from_der(&der)?;
        let [to_be_signed] = asn1::first(AnyRef::from_der(&der)?, Tag::Sequence)?;
        let signed = Signed {
            message: to_be_signed.to_der()?,
            // The copy inside the signed part, which nobody else can have chosen.
            algorithm: parsed.tbs_certificate().signature().clone(),
            signature: parsed.signature().raw_bytes().to_vec(),
        };
        Ok(Self {
            der,
            parsed,
            signed,
        })
    }

    pub(crate) fn key(&self) -> &SubjectPublicKeyInfoOwned {
        self.parsed.tbs_certificate().subject_public_key_info()
    }

    pub(crate) fn is(&self, id: &CertificateId) -> bool {
        let own = self.parsed.tbs_certificate();
        match id {
            CertificateId::IssuerAndSerial(issuer, serial) => {
                own.issuer() == issuer && own.serial_number() == serial
            }
            CertificateId::KeyIdentifier(wanted) => {
                matches!(own.get_extension(), Ok(Some((_, SubjectKeyIdentifier(own)))) if own.as_bytes() == wanted)
            }
        }
    }

    pub(crate) fn names_as_issuer(&self, issuer: &Self) -> bool {
        self.parsed.tbs_certificate().issuer() == issuer.parsed.tbs_certificate().subject()
    }

    pub(crate) fn check_signature_by(&self, issuer: &Self) -> Result<(), AlgorithmError> {
        algorithm::verify(issuer.key(), &self.signed, None)
    }

    /// Old roots sign themselves with SHA-1, which is harmless: it is the receiver who vouches for them.
    pub(crate) fn is_self_signed(&self) -> bool {
        self.names_as_issuer(self)
            && matches!(
                self.check_signature_by(self),
                Ok(()) | Err(AlgorithmError::Weak)
            )
    }

    pub(crate) fn is_valid_at(&self, time: Timestamp) -> bool {
        let validity = self.parsed.tbs_certificate().validity();
        let [start, end] = [validity.not_before, validity.not_after]
            .map(|bound| bound.to_unix_duration().as_secs());
        u64::try_from(time.as_second()).is_ok_and(|time| (start..=end).contains(&time))
    }

    /// Name constraints bind even where they are not marked critical.
    pub(crate) fn has_unsupported_restriction(&self) -> bool {
        let mut extensions = self
            .parsed
            .tbs_certificate()
            .extensions()
            .into_iter()
            .flatten();
        extensions.any(|extension| {
            (extension.critical && !UNDERSTOOD.contains(&extension.extn_id))
                || extension.extn_id == NameConstraints::OID
        })
    }

    /// RFC 3161 section 2.3: timestamping is its only purpose, and that is marked critical.
    pub(crate) fn may_stamp(&self) -> bool {
        let purposes = self.parsed.tbs_certificate().get_extension();
        matches!(purposes, Ok(Some((true, ExtendedKeyUsage(purposes)))) if purposes == [TIME_STAMPING])
            && self.allows(|usage: KeyUsage| usage.digital_signature() || usage.non_repudiation())
    }

    /// Whether it may issue certificates for timestamping, with this many other issuers below it.
    pub(crate) fn may_issue(&self, issuers_below: usize) -> bool {
        let Ok(Some((
            _,
            BasicConstraints {
                ca: true,
                path_len_constraint,
            },
        ))) = self.parsed.tbs_certificate().get_extension()
        else {
            return false;
        };
        path_len_constraint.is_none_or(|most| issuers_below <= most.into())
            && self.allows(|usage: KeyUsage| usage.key_cert_sign())
            && self.allows(|ExtendedKeyUsage(purposes)| {
                purposes.contains(&TIME_STAMPING) || purposes.contains(&ANY_PURPOSE)
            })
    }

    /// An absent extension restricts nothing; an unreadable one allows nothing.
    fn allows<'a, E: Decode<'a> + AssociatedOid>(&'a self, test: impl FnOnce(E) -> bool) -> bool {
        let extension = self.parsed.tbs_certificate().get_extension();
        extension.is_ok_and(|extension| extension.is_none_or(|(_, extension)| test(extension)))
    }
}
