//! Detached OpenSSH signatures, as `ssh-keygen -Y sign` writes them (PROTOCOL.sshsig).

use ssh_key::{HashAlg, SshSig};

use super::key::{PublicKey, SignatureError};
use super::signed::{SignedContent, Verifier};
use crate::encoding::text::quote;

pub(crate) const PEM_LABEL: &str = "SSH SIGNATURE";

#[derive(Debug, thiserror::Error)]
pub(crate) enum SshSigError {
    #[error(
        "the signature file is not a whole SSH signature; it may be cut short, or be another file"
    )]
    Unreadable,
    #[error("the signature was made with a key of type {}, and Perito checks only Ed25519", quote(.0))]
    UnsupportedKey(String),
    #[error("the signature was made for {}, not for this kind of evidence", quote(.0))]
    Namespace(String),
    #[error(transparent)]
    Signature(#[from] SignatureError),
}

/// Verifies a signature in PEM, and returns its key's fingerprint as `ssh-keygen -l` prints it.
pub(crate) fn verify<T: SignedContent>(
    mut verifier: Verifier<'_, T>,
    pem_text: &str,
    namespace: &str,
) -> Result<String, SshSigError> {
    let blob = crate::encoding::pem::blocks(pem_text, PEM_LABEL)
        .into_iter()
        .next()
        .ok_or(SshSigError::Unreadable)?;
    if let Some(other) = key_type(&blob)
        && other != "ssh-ed25519"
    {
        return Err(SshSigError::UnsupportedKey(other.to_owned()));
    }
    let signature = read(blob).ok_or(SshSigError::Unreadable)?;
    let key_data = signature.public_key();
    let key = key_data.ed25519().ok_or(SshSigError::Unreadable)?;
    if signature.namespace() != namespace {
        return Err(SshSigError::Namespace(signature.namespace().to_owned()));
    }
    let key = PublicKey::from_bytes(key.as_ref())?;
    verifier.verify_ssh(
        &key,
        signature.signature_bytes(),
        namespace,
        signature.hash_alg(),
    )?;
    Ok(key_data.fingerprint(HashAlg::Sha256).to_string())
}

/// The name of the key's type, such as `ssh-rsa`. It is read by hand, because `ssh-key` cannot parse a
/// signature whose algorithm it was built without. The name comes after `SSHSIG`, a four-byte version
/// and the four-byte length of the key.
fn key_type(blob: &[u8]) -> Option<&str> {
    let (length, rest) = blob
        .strip_prefix(b"SSHSIG")?
        .get(8..)?
        .split_first_chunk()?;
    str::from_utf8(rest.get(..u32::from_be_bytes(*length) as usize)?).ok()
}

fn read(blob: Vec<u8>) -> Option<SshSig> {
    // `ssh-key` reads only lines of 70 characters, and mail programs re-wrap them.
    let layout = pem::EncodeConfig::new().set_line_wrap(70);
    let signature =
        SshSig::from_pem(pem::encode_config(&pem::Pem::new(PEM_LABEL, blob), layout)).ok()?;
    let is_plain = signature.version() == SshSig::VERSION && signature.reserved().is_empty();
    if is_plain && signature.algorithm().is_ed25519() {
        Some(signature)
    } else {
        None
    }
}
