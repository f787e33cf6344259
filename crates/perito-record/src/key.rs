//! The user's signing key. It is stored in OpenSSH's format, which names its own version and algorithm.

use std::path::{Path, PathBuf};

use ed25519_dalek::pkcs8::{DecodePrivateKey, EncodePublicKey};
use ed25519_dalek::{Signer as _, SigningKey};
use perito_core::{Digest, Input, Receiver, Report, Signer, Verdict};
use ssh_key::private::Ed25519Keypair;
use ssh_key::{HashAlg, LineEnding, PrivateKey};

use crate::batch::{self, random_bytes};
use crate::destination::{self, FileKind};
use crate::error::{AtPath, Error, Result};
use crate::project::config_folder;

/// An Ed25519 key pair.
pub struct Key {
    signing: SigningKey,
    /// The public key as a line of OpenSSH's.
    public_line: String,
}

impl Key {
    /// Where the key is stored.
    pub fn path() -> Result<PathBuf> {
        Ok(config_folder()?.join("signing_key"))
    }

    /// Reads the stored key.
    pub fn load() -> Result<Self> {
        let path = Self::path()?;
        if !path.exists() {
            return Err(Error::NoKey(path));
        }
        Self::read(&path)
    }

    /// Reads a key in OpenSSH's format, or in PKCS #8 as Proctor takes it.
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = std::fs::read(path).at(path)?;
        let text = perito_core::text::decode(&bytes);
        let key = match SigningKey::from_pkcs8_pem(text.trim()) {
            Ok(key) => Some(PrivateKey::from(Ed25519Keypair::from_seed(&key.to_bytes()))),
            Err(_) => PrivateKey::from_openssh(text.trim()).ok(),
        };
        key.as_ref()
            .and_then(Self::of)
            .ok_or_else(|| Error::UnusableKey(path.to_owned()))
    }

    /// Makes and stores a key, unless there is one. Returns whether it made one.
    pub(crate) fn create_if_missing() -> Result<bool> {
        let path = Self::path()?;
        if path.exists() {
            return Ok(false);
        }
        let key = PrivateKey::from(Ed25519Keypair::from_seed(&random_bytes()?));
        let text = key
            .to_openssh(LineEnding::LF)
            .map_err(|_| Error::UnusableKey(path.clone()))?;
        match destination::write(&path, FileKind::Key, text.as_bytes()) {
            // If two first uses race, one key wins and both use it.
            Err(Error::NotWritten { .. }) => Ok(false),
            written => written.map(|()| true),
        }
    }

    /// The id by which reports name it.
    pub fn id(&self) -> Digest {
        Digest::of(self.public_bytes())
    }

    /// The public key, as `ssh-ed25519 AAAA…`.
    pub fn public_line(&self) -> &str {
        &self.public_line
    }

    /// Its fingerprint, as `ssh-keygen -l` prints it.
    pub fn fingerprint(&self) -> String {
        self.ssh_key().fingerprint(HashAlg::Sha256).to_string()
    }

    /// A detached signature, as `ssh-keygen -Y sign` writes it.
    pub fn sign_ssh(&self, namespace: &str, message: &[u8]) -> ssh_key::Result<String> {
        self.ssh_key()
            .sign(namespace, HashAlg::Sha512, message)?
            .to_pem(LineEnding::LF)
    }

    fn ssh_key(&self) -> PrivateKey {
        Ed25519Keypair::from_seed(self.signing.as_bytes()).into()
    }

    pub(crate) fn public_bytes(&self) -> [u8; 32] {
        self.signing.verifying_key().to_bytes()
    }

    /// The public key as a SubjectPublicKeyInfo.
    pub(crate) fn public_der(&self) -> Result<Vec<u8>> {
        let der = self.signing.verifying_key().to_public_key_der();
        Ok(der
            .map_err(|error| Error::OwnEvidenceRefused(error.to_string()))?
            .into_vec())
    }

    /// A receiver who trusts this key.
    pub fn receiver(&self) -> Receiver {
        let mut receiver = Receiver::at(batch::now());
        receiver
            .trust
            .name_signers(Signer::from_key(&self.public_line).map(|signer| signer.named("you")));
        receiver
    }

    /// Checks evidence that this key has just signed, before it is written.
    pub(crate) fn verify_own(&self, path: &Path, file: Vec<u8>) -> Result<Report> {
        let reports =
            perito_core::verify(Input::new(path.to_string_lossy(), file), &self.receiver());
        match reports.into_iter().next() {
            Some(report) if report.verdict == Verdict::Verified => Ok(report),
            other => Err(Error::OwnEvidenceRefused(
                other
                    .map(|report| report.answers.intact.text)
                    .unwrap_or_default(),
            )),
        }
    }

    pub(crate) fn sign(&self, message: &[u8]) -> [u8; 64] {
        self.signing.sign(message).to_bytes()
    }

    fn of(key: &PrivateKey) -> Option<Self> {
        let pair = key.key_data().ed25519()?;
        let public = ssh_key::PublicKey::from(key.public_key().key_data().clone());
        Some(Self {
            signing: SigningKey::from_bytes(&pair.private.to_bytes()),
            public_line: public.to_openssh().ok()?,
        })
    }
}
