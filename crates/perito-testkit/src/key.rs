//! An Ed25519 signer, with its public key in every form.

use ed25519_dalek::{Signer, SigningKey};
use ssh_key::public::{Ed25519PublicKey, KeyData};
use ssh_key::{Algorithm, HashAlg, LineEnding, SshSig};

use crate::{base64, sha256};

pub struct Key(SigningKey);

impl Key {
    pub fn from_seed(seed: [u8; 32]) -> Self {
        Self(SigningKey::from_bytes(&seed))
    }

    pub fn numbered(number: u8) -> Self {
        Self::from_seed([number; 32])
    }

    /// The key that signs in most tests.
    pub fn sender() -> Self {
        Self::numbered(1)
    }

    pub fn stranger() -> Self {
        Self::numbered(2)
    }

    /// Testigo's published conformance key, which verifiers know to warn of.
    pub fn published() -> Self {
        Self::numbered(0x42)
    }

    pub fn sign(&self, message: &[u8]) -> [u8; 64] {
        self.0.sign(message).to_bytes()
    }

    pub fn raw(&self) -> [u8; 32] {
        self.0.verifying_key().to_bytes()
    }

    pub fn id(&self) -> String {
        sha256(self.raw())
    }

    pub fn base64(&self) -> String {
        base64(self.raw())
    }

    pub fn spki(&self) -> Vec<u8> {
        [
            hex::decode("302a300506032b6570032100").unwrap(),
            self.raw().to_vec(),
        ]
        .concat()
    }

    pub fn pem(&self) -> String {
        crate::saved::pem("PUBLIC KEY", &self.spki(), 64)
    }

    pub fn openssh(&self) -> String {
        ssh_key::PublicKey::from(self.ssh()).to_openssh().unwrap()
    }

    pub fn ssh_fingerprint(&self) -> String {
        self.ssh().fingerprint(HashAlg::Sha256).to_string()
    }

    /// What `ssh-keygen -Y sign` writes.
    pub fn ssh_signature(&self, namespace: &str, message: &[u8]) -> String {
        let signed = SshSig::signed_data(namespace, HashAlg::Sha512, message).unwrap();
        let signature = ssh_key::Signature::new(Algorithm::Ed25519, self.sign(&signed)).unwrap();
        SshSig::new(self.ssh(), namespace, HashAlg::Sha512, signature)
            .unwrap()
            .to_pem(LineEnding::LF)
            .unwrap()
    }

    fn ssh(&self) -> KeyData {
        KeyData::Ed25519(Ed25519PublicKey(self.raw()))
    }
}
