//! A bounded search for a certificate path from a token's signer to an anchor.

use super::algorithm::AlgorithmError;
use super::certificate::Certificate;
use crate::encoding::text::quote;
use crate::encoding::time::Timestamp;
use crate::limits;

/// Why no path was found, from the least to the most telling.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
pub(crate) enum PathError {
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
    #[error(
        "the search for its chain reached the limit of {} certificates or {} signatures",
        limits::PATH_LENGTH,
        limits::PATH_SIGNATURES
    )]
    Limit,
}

/// Looks for a path that was good at `time`. Authorities' certificates expire; their stamps do not.
pub(crate) fn find(
    signer: &Certificate,
    pool: &[&Certificate],
    anchors: &[&Certificate],
    time: Timestamp,
) -> Result<(), PathError> {
    if !signer.may_stamp() {
        return Err(PathError::NotAnAuthority(signer.name()));
    }
    Search {
        pool,
        anchors,
        time,
        signatures_left: limits::PATH_SIGNATURES,
    }
    .climb_from(signer, &[])
}

struct Search<'a> {
    pool: &'a [&'a Certificate],
    anchors: &'a [&'a Certificate],
    time: Timestamp,
    signatures_left: usize,
}

impl Search<'_> {
    /// `below` is the path so far, from the signer up to just under `certificate`.
    fn climb_from(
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
        if self
            .anchors
            .iter()
            .any(|anchor| anchor.der() == certificate.der())
        {
            return Ok(());
        }
        let path = [below, &[certificate]].concat();
        let mut most_telling = PathError::UnknownAuthority;
        for issuer in self.anchors.iter().chain(self.pool) {
            if certificate.names_as_issuer(issuer)
                && !path.iter().any(|used| used.der() == issuer.der())
            {
                match self.climb_to(issuer, certificate, &path) {
                    Ok(()) => return Ok(()),
                    Err(error) => most_telling = most_telling.max(error),
                }
            }
        }
        Err(most_telling)
    }

    fn climb_to(
        &mut self,
        issuer: &Certificate,
        issued: &Certificate,
        path: &[&Certificate],
    ) -> Result<(), PathError> {
        if path.len() >= limits::PATH_LENGTH {
            return Err(PathError::Limit);
        }
        self.signatures_left = self
            .signatures_left
            .checked_sub(1)
            .ok_or(PathError::Limit)?;
        issued
            .check_signature_by(issuer)
            .map_err(PathError::Signature)?;
        if !issuer.may_issue(path.len() - 1) {
            return Err(PathError::NotAnIssuer(issuer.name()));
        }
        self.climb_from(issuer, path)
    }
}
