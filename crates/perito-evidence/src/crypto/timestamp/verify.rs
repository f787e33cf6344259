//! The checks on a well-formed token.

use der::asn1::ObjectIdentifier as Oid;
use perito_encoding::text::quote;

use super::imprint::Imprint;
use super::roots;
use super::token::Token;
use crate::crypto::x509::algorithm::{self, AlgorithmError, Hash};
use crate::crypto::x509::certificate::Certificate;
use crate::crypto::x509::path::{self, PathError};
use crate::crypto::x509::store::{CertificateStore, TrustedChain};

/// The authorities whose tokens count.
#[derive(Clone, Copy)]
pub(super) enum Authorities<'a> {
    /// The built-in ones, and those among the receiver's certificates.
    BuiltInAnd(&'a CertificateStore),
    /// This one alone.
    Only(&'a TrustedChain),
}

/// Why a token is not verified.
pub(super) enum TimestampError {
    /// It is about something else, which has this digest.
    Mismatch {
        imprint: Vec<u8>,
    },
    Invalid(Defect),
    Unproven(Unproven),
}

/// What shows that a token was altered, or wrongly made.
#[derive(Debug, thiserror::Error)]
pub(super) enum Defect {
    #[error("its content was changed after the authority signed it")]
    ContentChanged,
    #[error("its certificate is not the one that the authority signed for")]
    OtherCertificate,
    #[error("the authority's signature on it does not hold")]
    Signature,
    #[error("it names another authority than {}, whose certificate signed it", quote(.signer))]
    OtherAuthority { signer: String },
}

/// Why a token proves nothing, although it may be genuine.
#[derive(Debug, thiserror::Error)]
pub(super) enum Unproven {
    #[error("the authority's certificate is neither in the token nor among yours")]
    NoCertificate,
    #[error("it has the critical extension {0}, which is unsupported")]
    CriticalExtension(Oid),
    #[error(transparent)]
    Algorithm(AlgorithmError),
    #[error(transparent)]
    Path(PathError),
}

const UNSUPPORTED: Unproven = Unproven::Algorithm(AlgorithmError::Unsupported);

impl Unproven {
    /// Whether a certificate from the receiver could change the outcome.
    pub fn needs_certificate(&self) -> bool {
        matches!(
            self,
            Self::NoCertificate | Self::Path(PathError::UnknownAuthority)
        )
    }
}

impl From<Defect> for TimestampError {
    fn from(defect: Defect) -> Self {
        Self::Invalid(defect)
    }
}

impl From<Unproven> for TimestampError {
    fn from(reason: Unproven) -> Self {
        Self::Unproven(reason)
    }
}

/// Runs every check, and returns the authority's name. Defects are looked for as early as they can
/// be, so that a forged token is not reported as merely unproven.
pub(super) fn verify(
    token: &Token<'_>,
    stamped: Imprint<'_>,
    authorities: Authorities<'_>,
) -> Result<String, TimestampError> {
    let trusted = match authorities {
        Authorities::BuiltInAnd(trusted) => trusted,
        Authorities::Only(chain) => chain.certificates(),
    };
    let imprint_hash = check_imprint(token, stamped)?;
    let content_hash = check_content_digest(token)?;
    let signer = find_signer(token, trusted)?;

    let signature = algorithm::verify(signer.key(), &token.signer.signed, Some(content_hash));
    if signature == Err(AlgorithmError::Mismatch) {
        return Err(Defect::Signature.into());
    }
    // RFC 3161 section 2.4.2: the `tsa` field must be one of the names in the signer's certificate.
    if let Some(name) = &token.info.authority
        && !signer.has_name(name)
    {
        let signer = signer.name();
        return Err(Defect::OtherAuthority { signer }.into());
    }

    signature.map_err(Unproven::Algorithm)?;
    if imprint_hash == Hash::Sha1 || content_hash == Hash::Sha1 {
        return Err(Unproven::Algorithm(AlgorithmError::Weak).into());
    }
    if let Some(extension) = token.info.critical_extension {
        return Err(Unproven::CriticalExtension(extension).into());
    }
    let path = match authorities {
        Authorities::BuiltInAnd(_) => {
            let stores = [roots::built_in(), trusted, &token.certificates];
            let is_anchor = |certificate: &Certificate| roots::is_anchor(certificate, trusted);
            path::find(signer, &stores, &is_anchor, token.info.time)
        }
        Authorities::Only(chain) => {
            let is_anchor = |certificate: &Certificate| chain.is_anchor(certificate);
            path::find(signer, &[trusted], &is_anchor, token.info.time)
        }
    };
    path.map_err(Unproven::Path)?;
    Ok(signer.name())
}

/// Checks that the token is about `stamped`, and returns the imprint's algorithm.
fn check_imprint(token: &Token<'_>, stamped: Imprint<'_>) -> Result<Hash, TimestampError> {
    let imprint = &token.info.imprint;
    let matches = match stamped {
        Imprint::Digest(digest) => digest == imprint.value,
        Imprint::Data(data) => imprint.is_digest_of(data).ok_or(UNSUPPORTED)?,
    };
    if !matches {
        let imprint = imprint.value.to_vec();
        return Err(TimestampError::Mismatch { imprint });
    }
    Ok(imprint.algorithm.ok_or(UNSUPPORTED)?)
}

/// Checks that the signed attributes cover the `TSTInfo`, and returns the digest's algorithm.
fn check_content_digest(token: &Token<'_>) -> Result<Hash, TimestampError> {
    let digest = &token.signer.content_digest;
    let hash = digest.algorithm.ok_or(UNSUPPORTED)?;
    if hash.of(token.content) != digest.value {
        return Err(Defect::ContentChanged.into());
    }
    Ok(hash)
}

/// Finds the certificate that the token names, and whose digest is in its signed attributes.
fn find_signer<'a>(
    token: &'a Token<'_>,
    trusted: &'a CertificateStore,
) -> Result<&'a Certificate, TimestampError> {
    let mut candidates = token.certificates.with_id(&token.signer.id);
    candidates.extend(trusted.with_id(&token.signer.id));
    if candidates.is_empty() {
        return Err(Unproven::NoCertificate.into());
    }
    for candidate in candidates {
        let mut matches = true;
        for digest in &token.signer.certificate_digests {
            matches &= digest.is_digest_of(candidate.der()).ok_or(UNSUPPORTED)?;
        }
        if matches {
            return Ok(candidate);
        }
    }
    Err(Defect::OtherCertificate.into())
}
