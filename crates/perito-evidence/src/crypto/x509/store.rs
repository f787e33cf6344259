//! A set of certificates, indexed so that the cost of a look-up does not grow with its size.

use std::collections::HashMap;

use perito_encoding::digest::Digest;

use super::certificate::{Certificate, CertificateId};
use super::name::NormalisedName;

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

    pub(crate) fn fingerprints(&self) -> impl Iterator<Item = &Digest> {
        self.by_fingerprint.keys()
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

/// The certificates of one authority that the receiver trusts. Only the last of them is an anchor.
#[derive(Clone)]
pub(crate) struct TrustedChain {
    certificates: CertificateStore,
    anchor: Digest,
}

impl TrustedChain {
    /// `None` if there is no certificate.
    pub fn new(chain: Vec<Certificate>) -> Option<Self> {
        let anchor = chain.last()?.fingerprint();
        let mut certificates = CertificateStore::default();
        for certificate in chain {
            certificates.add(certificate);
        }
        Some(Self {
            certificates,
            anchor,
        })
    }

    pub fn certificates(&self) -> &CertificateStore {
        &self.certificates
    }

    pub fn is_anchor(&self, certificate: &Certificate) -> bool {
        certificate.fingerprint() == self.anchor
    }

    /// The certificate in this chain whose key signed `issued`.
    pub fn issuer_of(&self, issued: &Certificate) -> Option<&Certificate> {
        let mut candidates = self.certificates.with_subject(issued.issuer()).into_iter();
        candidates.find(|issuer| issued.check_signature_by(issuer).is_ok())
    }
}
