//! An X.509 certificate, and what it is allowed to do (RFC 5280).

use std::sync::OnceLock;

use const_oid::db::rfc5280::{ANY_EXTENDED_KEY_USAGE, ID_KP_CODE_SIGNING, ID_KP_TIME_STAMPING};
use der::asn1::{AnyRef, ObjectIdentifier as Oid};
use der::oid::AssociatedOid;
use der::{Decode, Encode, Tag};
use perito_encoding::digest::Digest;
use perito_encoding::time::Timestamp;
use perito_encoding::{pem, text, wrong_file};
use x509_cert::TbsCertificate;
use x509_cert::ext::pkix::name::GeneralName;
use x509_cert::ext::pkix::{
    BasicConstraints, CertificatePolicies, ExtendedKeyUsage, KeyUsage, NameConstraints,
    SubjectAltName, SubjectKeyIdentifier,
};
use x509_cert::spki::SubjectPublicKeyInfoOwned;

use super::algorithm::{self, AlgorithmError, Signed};
use super::asn1;
use super::key_material::KeyMaterial;
use super::name::NormalisedName;

/// The extensions that may be marked critical: we enforce them, or they place no limit on a
/// signature.
const UNDERSTOOD_EXTENSIONS: [Oid; 5] = [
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
    /// A secret was given where a certificate belongs.
    #[error("This is a private key. Keep it secret, and give the authority's certificate.")]
    PrivateKey,
    /// A bare public key, which says nothing of what its holder may do.
    #[error("This is a public key, and holds no readable certificate.")]
    PublicKey,
    /// The file holds no certificate, or a damaged one.
    #[error("This holds no readable certificate, in PEM or DER.")]
    NotACertificate,
}

/// How a token names its signer's certificate (RFC 5652 section 5.3).
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum CertificateId {
    IssuerAndSerial(NormalisedName, Vec<u8>),
    KeyIdentifier(Vec<u8>),
}

/// A certificate of a timestamp authority, or of one of its issuers.
#[derive(Clone)]
pub struct Certificate {
    der: Vec<u8>,
    fingerprint: Digest,
    fields: TbsCertificate,
    subject: NormalisedName,
    issuer: NormalisedName,
    signed: Signed,
    /// Worked out on first use and then kept, because it costs a signature check.
    is_self_signed: OnceLock<bool>,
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
            return Err(name_other_file(file, &text));
        }
        blocks
            .into_iter()
            .map(|der| Self::from_der(der).map_err(|_| CertificateFileError::NotACertificate))
            .collect()
    }

    /// The subject's common name, with its organisation where that adds something.
    pub fn name(&self) -> String {
        let subject = self.fields.subject();
        let [common, organisation] = [subject.common_name(), subject.organization()]
            .map(|name| name.ok().flatten().map(|name| name.value().into_owned()));
        let name = match (common, organisation) {
            (Some(common), Some(organisation)) if !common.contains(&organisation) => {
                format!("{common} ({organisation})")
            }
            (Some(name), _) | (None, Some(name)) => name,
            (None, None) => subject.to_string(),
        };
        text::clip(&name, 150).into_owned()
    }

    /// SHA-256 of the certificate's DER.
    pub fn fingerprint(&self) -> Digest {
        self.fingerprint
    }

    /// The certificate as it arrived.
    pub fn der(&self) -> &[u8] {
        &self.der
    }

    pub(crate) fn from_der(der: Vec<u8>) -> der::Result<Self> {
        let parsed = x509_cert::Certificate::from_der(&der)?;
        let fields = parsed.tbs_certificate().clone();
        let [to_be_signed] = asn1::first(AnyRef::from_der(&der)?, Tag::Sequence)?;
        let signed = Signed {
            message: to_be_signed.to_der()?,
            // A certificate names its algorithm twice. This is the copy that the issuer signed.
            algorithm: fields.signature().clone(),
            signature: parsed.signature().raw_bytes().to_vec(),
        };
        Ok(Self {
            fingerprint: Digest::of(&der),
            der,
            subject: NormalisedName::of(fields.subject()),
            issuer: NormalisedName::of(fields.issuer()),
            fields,
            signed,
            is_self_signed: OnceLock::new(),
        })
    }

    pub(crate) fn key(&self) -> &SubjectPublicKeyInfoOwned {
        self.fields.subject_public_key_info()
    }

    pub(crate) fn subject(&self) -> &NormalisedName {
        &self.subject
    }

    pub(crate) fn issuer(&self) -> &NormalisedName {
        &self.issuer
    }

    /// The ways in which a token can name this certificate as its signer's.
    pub(crate) fn ids(&self) -> Vec<CertificateId> {
        let serial = self.fields.serial_number().as_bytes().to_vec();
        let mut ids = vec![CertificateId::IssuerAndSerial(self.issuer.clone(), serial)];
        if let Ok(Some((_, SubjectKeyIdentifier(id)))) = self.fields.get_extension() {
            ids.push(CertificateId::KeyIdentifier(id.as_bytes().to_vec()));
        }
        ids
    }

    /// Whether `name` is the subject, or one of the subject's alternative names.
    pub(crate) fn has_name(&self, name: &GeneralName) -> bool {
        if let GeneralName::DirectoryName(name) = name
            && NormalisedName::of(name) == self.subject
        {
            return true;
        }
        let Ok(Some((_, SubjectAltName(alternatives)))) = self.fields.get_extension() else {
            return false;
        };
        alternatives.iter().any(|own| is_same_name(own, name))
    }

    pub(crate) fn check_signature_by(&self, issuer: &Self) -> Result<(), AlgorithmError> {
        algorithm::verify(issuer.key(), &self.signed, None)
    }

    /// Whether its subject and issuer have the same name. That is true of a root, and also of a
    /// certificate in which a CA's old key vouches for its new one.
    pub(crate) fn is_self_issued(&self) -> bool {
        self.subject == self.issuer
    }

    /// Whether its own key signed it. A weak algorithm is accepted here, as old roots use SHA-1: a
    /// root is trusted because the receiver chose it, and not because of this signature.
    pub(crate) fn is_self_signed(&self) -> bool {
        *self.is_self_signed.get_or_init(|| {
            self.is_self_issued()
                && matches!(
                    self.check_signature_by(self),
                    Ok(()) | Err(AlgorithmError::Weak)
                )
        })
    }

    pub(crate) fn is_valid_at(&self, time: Timestamp) -> bool {
        let validity = self.fields.validity();
        let start = validity.not_before.to_unix_duration().as_secs();
        let end = validity.not_after.to_unix_duration().as_secs();
        u64::try_from(time.as_second()).is_ok_and(|time| (start..=end).contains(&time))
    }

    /// Whether it has a limit that we do not enforce. Name constraints count even if they are not
    /// marked critical, because their issuer still meant them to apply.
    pub(crate) fn has_unsupported_restriction(&self) -> bool {
        let mut extensions = self.fields.extensions().into_iter().flatten();
        extensions.any(|extension| {
            (extension.critical && !UNDERSTOOD_EXTENSIONS.contains(&extension.extn_id))
                || extension.extn_id == NameConstraints::OID
        })
    }

    /// RFC 3161 section 2.3: timestamping must be its only purpose, in a critical extension.
    pub(crate) fn may_sign_timestamps(&self) -> bool {
        let Ok(Some((is_critical, ExtendedKeyUsage(purposes)))) = self.fields.get_extension()
        else {
            return false;
        };
        is_critical
            && purposes == [ID_KP_TIME_STAMPING]
            && self.allows(|usage: KeyUsage| usage.digital_signature() || usage.non_repudiation())
    }

    /// Whether it is for a subject that issues no certificates, as a token's signer should be.
    pub(crate) fn is_end_entity(&self) -> bool {
        self.allows(|constraints: BasicConstraints| !constraints.ca)
    }

    /// Whether it is for a signer of code and other artifacts, as Sigstore's certificates are.
    pub(crate) fn may_sign_code(&self) -> bool {
        let Ok(Some((_, ExtendedKeyUsage(purposes)))) = self.fields.get_extension() else {
            return false;
        };
        purposes.contains(&ID_KP_CODE_SIGNING)
            && self.is_end_entity()
            && self.allows(|usage: KeyUsage| usage.digital_signature())
    }

    /// The value of an extension. `None` unless it is there exactly once.
    pub(crate) fn extension(&self, id: Oid) -> Option<&[u8]> {
        let extensions = self.fields.extensions().into_iter().flatten();
        let mut matching = extensions.filter(|extension| extension.extn_id == id);
        match (matching.next(), matching.next()) {
            (Some(only), None) => Some(only.extn_value.as_bytes()),
            _ => None,
        }
    }

    pub(crate) fn has_extension(&self, id: Oid) -> bool {
        let mut extensions = self.fields.extensions().into_iter().flatten();
        extensions.any(|extension| extension.extn_id == id)
    }

    /// The `TBSCertificate` as it arrived.
    pub(crate) fn signed_part(&self) -> &[u8] {
        &self.signed.message
    }

    /// Whether it may issue certificates for a purpose, with this many CAs between it and the signer.
    pub(crate) fn may_issue(&self, purpose: Oid, intermediates: usize) -> bool {
        let Ok(Some((_, constraints))) = self.fields.get_extension::<BasicConstraints>() else {
            return false;
        };
        constraints.ca
            && constraints
                .path_len_constraint
                .is_none_or(|most| intermediates <= most.into())
            && self.allows(|usage: KeyUsage| usage.key_cert_sign())
            && self.allows(|ExtendedKeyUsage(purposes)| {
                purposes.contains(&purpose) || purposes.contains(&ANY_EXTENDED_KEY_USAGE)
            })
    }

    /// Applies `test` to the extension of type `E`. An absent extension passes, and one that is
    /// repeated or unreadable fails.
    fn allows<'a, E: Decode<'a> + AssociatedOid>(&'a self, test: impl FnOnce(E) -> bool) -> bool {
        match self.fields.get_extension() {
            Ok(Some((_, extension))) => test(extension),
            Ok(None) => true,
            Err(_) => false,
        }
    }
}

fn is_same_name(one: &GeneralName, other: &GeneralName) -> bool {
    match (one, other) {
        (GeneralName::DirectoryName(one), GeneralName::DirectoryName(other)) => {
            NormalisedName::of(one) == NormalisedName::of(other)
        }
        (GeneralName::DnsName(one), GeneralName::DnsName(other)) => {
            one.as_str().eq_ignore_ascii_case(other.as_str())
        }
        _ => one == other,
    }
}

/// Says what a file without certificates is.
fn name_other_file(file: &[u8], text: &str) -> CertificateFileError {
    match KeyMaterial::in_binary(file).or_else(|| KeyMaterial::in_text(text)) {
        Some(KeyMaterial::PrivateKey) => CertificateFileError::PrivateKey,
        Some(KeyMaterial::PublicKey) => CertificateFileError::PublicKey,
        Some(KeyMaterial::Certificate) => CertificateFileError::NotACertificate,
        None => match wrong_file::likely_cause(text) {
            Some(cause) => CertificateFileError::Misfiled(cause),
            None => CertificateFileError::NotACertificate,
        },
    }
}
