//! The forms in which people hand over one key.

use super::TrustError;
use crate::crypto::digest::Digest;
use crate::crypto::key::PublicKey;
use crate::encoding::{base64, pem, wrong_file};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Key {
    Id(Digest),
    Public(PublicKey),
}

impl Key {
    pub fn parse(text: &str) -> Result<Self, TrustError> {
        if let Some(cause) = wrong_file::likely_cause(text) {
            return Err(TrustError::Misfiled(cause));
        }
        if text.contains("PRIVATE KEY-----") {
            return Err(TrustError::PrivateKey);
        }
        match pem::blocks(text, "PUBLIC KEY").as_slice() {
            [] => {}
            [spki] => {
                return Self::public(
                    PublicKey::bytes_in_spki(spki).ok_or(TrustError::UnsupportedKey)?,
                );
            }
            _ => return Err(TrustError::SeveralKeys),
        }
        let lines: Vec<_> = text
            .lines()
            .map(str::trim)
            .filter(|line| !line.is_empty() && !line.starts_with('#'))
            .collect();
        if lines.len() > 1
            && lines
                .iter()
                .filter(|line| Self::on_one_line(line).is_ok())
                .count()
                > 1
        {
            return Err(TrustError::SeveralKeys);
        }
        Self::on_one_line(&lines.concat())
    }

    fn on_one_line(line: &str) -> Result<Self, TrustError> {
        // Hex is tested first, since a shortened id is good base64 too.
        if !line.is_empty() && line.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return Digest::parse_typed(line)
                .map(Self::Id)
                .ok_or(TrustError::KeyIdLength(line.len()));
        }
        let mut words = line.split_whitespace();
        if let (Some(key_type), Some(blob)) = (words.next(), words.next()) {
            return Self::from_openssh(key_type, blob);
        }
        let bytes = base64::decode(line).ok_or(TrustError::NotAKey)?;
        match PublicKey::bytes_in_spki(&bytes) {
            Some(raw) => Self::public(raw),
            None if bytes.len() == 32 => Self::public(&bytes),
            None => Self::from_openssh("ssh-ed25519", line),
        }
    }

    pub fn from_openssh(key_type: &str, blob: &str) -> Result<Self, TrustError> {
        if key_type != "ssh-ed25519" {
            return Err(if is_openssh_key_type(key_type) {
                TrustError::UnsupportedKey
            } else {
                TrustError::NotAKey
            });
        }
        let key = base64::decode(blob).and_then(|blob| ssh_key::PublicKey::from_bytes(&blob).ok());
        let key = key.ok_or(TrustError::NotAKey)?;
        Self::public(
            key.key_data()
                .ed25519()
                .ok_or(TrustError::UnsupportedKey)?
                .as_ref(),
        )
    }

    fn public(raw: &[u8]) -> Result<Self, TrustError> {
        PublicKey::from_bytes(raw)
            .map(Self::Public)
            .map_err(|_| TrustError::UnsupportedKey)
    }

    pub fn id(&self) -> Digest {
        match self {
            Self::Id(id) => *id,
            Self::Public(key) => key.id(),
        }
    }

    /// The key as a line of a signer list has it.
    pub fn in_list(&self) -> String {
        let Self::Public(key) = self else {
            return self.id().to_string();
        };
        let key =
            ssh_key::public::KeyData::Ed25519(ssh_key::public::Ed25519PublicKey(*key.as_bytes()));
        ssh_key::PublicKey::from(key)
            .to_openssh()
            .unwrap_or_else(|_| self.id().to_string())
    }
}

pub(super) fn is_openssh_key_type(word: &str) -> bool {
    ["ssh-", "ecdsa-sha2-", "sk-"]
        .iter()
        .any(|prefix| word.starts_with(prefix))
}
