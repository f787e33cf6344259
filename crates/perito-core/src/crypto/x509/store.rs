//! A set of certificates, indexed so that the cost of a look-up does not grow with its size.

use std::collections::HashMap;

use super::certificate::{Certificate, CertificateId};
use super::name::NormalisedName;
use crate::crypto::digest::Digest;

/// Certificates from which to build the path from a token's signer to a trust anchor.
#[derive(Clone, Default)]
pub struct CertificateStore {
    by_fingerprint: HashMap<Digest, Certificate>,
    by_subject: HashMap<NormalisedName, Vec<Digest>>,
    by_id: HashMap<CertificateId, Vec<Digest>>,
}

impl CertificateStore {
    /// Adds a certificate, unless the store already has it.
    pub(crate) fn add(&mut self, certificate: Certificate) {
        let fingerprint = certificate.fingerprint();
        if self.by_fingerprint.contains_key(&fingerprint) {
            return;
        }
        let subject = certificate.subject().clone();
        self.by_subject
            .entry(subject)
            .or_default()
            .push(fingerprint);
        for id in certificate.ids() {
            self.by_id.entry(id).or_default().push(fingerprint);
        }
        self.by_fingerprint.insert(fingerprint, certificate);
    }

    pub(crate) fn with_fingerprint(&self, fingerprint: Digest) -> Option<&Certificate> {
        self.by_fingerprint.get(&fingerprint)
    }

    pub(crate) fn with_subject(&self, subject: &NormalisedName) -> Vec<&Certificate> {
        self.look_up(self.by_subject.get(subject))
    }

    pub(crate) fn with_id(&self, id: &CertificateId) -> Vec<&Certificate> {
        self.look_up(self.by_id.get(id))
    }

    fn look_up(&self, fingerprints: Option<&Vec<Digest>>) -> Vec<&Certificate> {
        fingerprints
            .into_iter()
            .flatten()
            .filter_map(|fingerprint| self.with_fingerprint(*fingerprint))
            .collect()
    }
}
