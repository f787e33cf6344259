//! The user's signing key. It is stored in OpenSSH's format, which names its own version and algorithm.

use std::io;
use std::path::{Path, PathBuf};

use ed25519_dalek::{Signer as _, SigningKey};
use perito_core::Digest;
use ssh_key::private::Ed25519Keypair;
use ssh_key::{LineEnding, PrivateKey};

use crate::batch::random_bytes;
use crate::error::{AtPath, Error, Result};
use crate::files;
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
        let bytes = files::read_if_there(&path)?.ok_or_else(|| Error::NoKey(path.clone()))?;
        let text = perito_core::text::decode(&bytes);
        let key = PrivateKey::from_openssh(text.trim()).ok();
        key.as_ref()
            .and_then(Self::of)
            .ok_or(Error::UnusableKey(path))
    }

    /// Makes and stores a key, unless there is one. Returns whether it made one.
    pub(crate) fn create_if_missing() -> Result<bool> {
        let path = Self::path()?;
        if path.exists() {
            return Ok(false);
        }
        files::create_private_folder(&config_folder()?)?;
        let key = PrivateKey::from(Ed25519Keypair::from_seed(&random_bytes()?));
        let text = key
            .to_openssh(LineEnding::LF)
            .map_err(|_| Error::UnusableKey(path.clone()))?;
        store_unless_there(&path, text.as_bytes())
    }

    /// The id by which reports name it.
    pub fn id(&self) -> Digest {
        Digest::of(self.public_bytes())
    }

    /// The public key, as `ssh-ed25519 AAAA…`.
    pub fn public_line(&self) -> &str {
        &self.public_line
    }

    pub(crate) fn public_bytes(&self) -> [u8; 32] {
        self.signing.verifying_key().to_bytes()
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

/// If two first uses race, one key wins and both use it.
fn store_unless_there(path: &Path, bytes: &[u8]) -> Result<bool> {
    let file = files::staged(path, bytes)?;
    file.as_file().sync_all().at(path)?;
    match file.persist_noclobber(path).map_err(io::Error::from) {
        Ok(_) => Ok(true),
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(false),
        Err(error) => Err(error).at(path),
    }
}
