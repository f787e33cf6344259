//! A bounded search for a certificate path from a signer to a trust anchor.

use const_oid::db::rfc5280::{ID_KP_CODE_SIGNING, ID_KP_TIME_STAMPING};
use der::asn1::ObjectIdentifier as Oid;
use perito_encoding::limits;
use perito_encoding::text::quote;
use perito_encoding::time::Timestamp;

use super::algorithm::AlgorithmError;
use super::certificate::Certificate;
use super::store::{CertificateStore, TrustedChain};

/// Why no path was found. Later cases are more specific, and when several paths fail they are
/// reported in preference to earlier ones.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
pub enum PathError {
    #[error("its authority does not lead to a root certificate that Perito or you trust")]
    UnknownAuthority,
    #[error(transparent)]
    Signature(AlgorithmError),
    #[error("the certificate {} has name constraints or a critical extension, which is unsupported", quote(.0))]
    Restriction(String),
    #[error("the certificate {} was not valid at that time", quote(.0))]
    OutsideValidity(String),
    #[error("the certificate {} may not issue this chain's certificates", quote(.0))]
    NotAnIssuer(String),
    #[error("the certificate {} lacks the critical timeStamping usage as its only purpose", quote(.0))]
    NotAnAuthority(String),
    #[error("the certificate {} is a CA's, which is for issuing certificates and not for signing tokens", quote(.0))]
    SignerIsCa(String),
    #[error("it is not a signer's certificate with the codeSigning usage")]
    NotACodeSigner,
    #[error(
        "the search for its chain reached the limit of {} certificates or {} signatures",
        limits::PATH_LENGTH,
        limits::PATH_SIGNATURES
    )]
    Limit,
}

/// Looks in `stores`, in order, for a path from `signer` to a certificate that `is_anchor`. The path
/// must have been valid at `time`, the token's own, so a token outlives its authority's certificate.
pub(crate) fn find(
    signer: &Certificate,
    stores: &[&CertificateStore],
    is_anchor: &dyn Fn(&Certificate) -> bool,
    time: Timestamp,
) -> Result<(), PathError> {
    if !signer.may_sign_timestamps() {
        return Err(PathError::NotAnAuthority(signer.name()));
    }
    // A private authority may have one self-signed certificate, which OpenSSL marks as a CA by
    // default. The receiver has then chosen that very key.
    if !signer.is_end_entity() && !is_anchor(signer) {
        return Err(PathError::SignerIsCa(signer.name()));
    }
    let mut search = Search {
        stores,
        is_anchor,
        purpose: ID_KP_TIME_STAMPING,
        time,
        signatures_left: limits::PATH_SIGNATURES,
    };
    search.continue_from(signer, &[])
}

/// Looks for a path that was valid at `time` from a code signer through one authority's chain.
pub(crate) fn find_for_code_signer(
    signer: &Certificate,
    chain: &TrustedChain,
    time: Timestamp,
) -> Result<(), PathError> {
    if !signer.may_sign_code() {
        return Err(PathError::NotACodeSigner);
    }
    let mut search = Search {
        stores: &[chain.certificates()],
        is_anchor: &|certificate| chain.is_anchor(certificate),
        purpose: ID_KP_CODE_SIGNING,
        time,
        signatures_left: limits::PATH_SIGNATURES,
    };
    search.continue_from(signer, &[])
}

struct Search<'a> {
    stores: &'a [&'a CertificateStore],
    is_anchor: &'a dyn Fn(&Certificate) -> bool,
    /// The extended key usage that every issuer must allow.
    purpose: Oid,
    time: Timestamp,
    signatures_left: usize,
}

impl Search<'_> {
    /// Checks `certificate`, then tries each of its possible issuers. `below` is the path so far,
    /// from the signer up to the certificate that this one issued.
    fn continue_from(
        &mut self,
        certificate: &Certificate,
        below: &[&Certificate],
    ) -> Result<(), PathError> {
        if !certificate.is_valid_at(self.time) {
            return Err(PathError::OutsideValidity(certificate.name()));
        }
        if certificate.has_unsupported_restriction() {
            return Err(PathError::Restriction(certificate.name()));
        }
        if (self.is_anchor)(certificate) {
            return Ok(());
        }
        let path = [below, &[certificate]].concat();
        let mut most_specific = PathError::UnknownAuthority;
        for store in self.stores {
            for issuer in store.with_subject(certificate.issuer()) {
                if path.iter().any(|used| used.der() == issuer.der()) {
                    continue;
                }
                match self.try_issuer(issuer, certificate, &path) {
                    Ok(()) => return Ok(()),
                    Err(error) => most_specific = most_specific.max(error),
                }
            }
        }
        Err(most_specific)
    }

    /// `path` runs from the signer up to `issued`.
    fn try_issuer(
        &mut self,
        issuer: &Certificate,
        issued: &Certificate,
        path: &[&Certificate],
    ) -> Result<(), PathError> {
        if path.len() >= limits::PATH_LENGTH || self.signatures_left == 0 {
            return Err(PathError::Limit);
        }
        self.signatures_left -= 1;
        issued
            .check_signature_by(issuer)
            .map_err(PathError::Signature)?;
        // RFC 5280 section 4.2.1.9: a path length limit counts neither the signer nor a self-issued
        // certificate, such as the one for a CA's new key.
        let intermediates = path.iter().skip(1).filter(|ca| !ca.is_self_issued());
        if !issuer.may_issue(self.purpose, intermediates.count()) {
            return Err(PathError::NotAnIssuer(issuer.name()));
        }
        self.continue_from(issuer, path)
    }
}
