//! The checks on a signer's short-lived certificate.

use perito_encoding::time::Timestamp;

use super::error::BundleError;
use crate::crypto::x509::certificate::Certificate;
use crate::crypto::x509::fulcio::CertificateIdentity;
use crate::crypto::x509::path;
use crate::crypto::x509::sct::Sct;
use crate::trust::SigstoreRoot;
use crate::trust::sigstore_root::Authority;

/// A certificate that bears the signature of an authority in the trusted root.
pub(super) struct Issued<'a> {
    certificate: &'a Certificate,
    issuer: &'a Certificate,
    /// A root may list one issuer several times, for different periods.
    authorities: Vec<&'a Authority>,
}

impl<'a> Issued<'a> {
    /// Sigstore's instances give their authorities the same names, so a signature that fails under a
    /// known name means an unknown authority, and not a forgery.
    pub fn find(certificate: &'a Certificate, root: &'a SigstoreRoot) -> Result<Self, BundleError> {
        let mut issuer = None;
        let mut authorities = Vec::new();
        for authority in &root.certificate_authorities {
            if let Some(found) = authority.chain.issuer_of(certificate) {
                issuer = Some(found);
                authorities.push(authority);
            }
        }
        let issuer = issuer.ok_or(BundleError::UnknownAuthority)?;
        Ok(Self {
            certificate,
            issuer,
            authorities,
        })
    }

    /// Checks the path at every verified time, of which there must be one. Returns who held the key.
    pub fn verify_at(&self, times: &[Timestamp]) -> Result<CertificateIdentity, BundleError> {
        if times.is_empty() {
            return Err(BundleError::NoTime);
        }
        for time in times {
            self.verify_path(*time)?;
        }
        CertificateIdentity::read(self.certificate).ok_or(BundleError::NoIdentity)
    }

    fn verify_path(&self, time: Timestamp) -> Result<(), BundleError> {
        if !self.certificate.is_valid_at(time) {
            return Err(BundleError::OutsideCertificate(time));
        }
        let mut error = BundleError::OutsideAuthority(time);
        for authority in &self.authorities {
            if !authority.valid_for.contains(time) {
                continue;
            }
            match path::find_for_code_signer(self.certificate, &authority.chain, time) {
                Ok(()) => return Ok(()),
                Err(path_error) => error = BundleError::Path(path_error),
            }
        }
        Err(error)
    }

    /// One timestamp in the certificate must be from a log of the root, while its key was valid.
    pub fn verify_transparency(&self, root: &SigstoreRoot) -> Result<(), BundleError> {
        let timestamps = Sct::all_in(self.certificate);
        if timestamps.is_empty() {
            return Err(BundleError::NoSct);
        }
        let mut error = BundleError::UnknownCertificateLog;
        for sct in timestamps {
            for log in root
                .certificate_logs
                .iter()
                .filter(|log| log.id == sct.log_id)
            {
                let Some(key) = &log.key else {
                    continue;
                };
                match sct.verify(self.certificate, self.issuer, key) {
                    Some(time) if log.valid_for.contains(time) => return Ok(()),
                    _ => error = BundleError::Sct,
                }
            }
        }
        Err(error)
    }
}
