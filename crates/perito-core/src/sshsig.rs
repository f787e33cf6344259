//! Detached OpenSSH signatures, as `ssh-keygen -Y sign` writes them (PROTOCOL.sshsig).

use ssh_key::{HashAlg, SshSig};

use crate::key::{PublicKey, SignatureError, SignedBy};
use crate::text::quote;

pub(crate) const PEM_LABEL: &str = "SSH SIGNATURE";

#[derive(Debug, thiserror::Error)]
pub(crate) enum SshSigError {
    #[error("the signature file is not a whole SSH signature; it may be cut short, or be another file")]
    Unreadable,
    #[error("the signature was made with a key of type {}, and Perito checks only Ed25519", quote(.0))]
    UnsupportedKey(String),
    #[error("the signature was made for {}, not for this kind of evidence", quote(.0))]
    Namespace(String),
    #[error(transparent)]
    Signature(#[from] SignatureError),
}

pub(crate) struct SshSignature {
    pub signed_by: SignedBy,
    /// As `ssh-keygen -l` prints it.
    pub fingerprint: String,
}

pub(crate) fn verify(armoured: &str, namespace: &str, message: &[u8]) -> Result<SshSignature, SshSigError> {
    let signature = read(armoured).ok_or(SshSigError::Unreadable)?;
    let key_data = signature.public_key();
    let key =
        key_data.ed25519().ok_or_else(|| SshSigError::UnsupportedKey(key_data.algorithm().to_string()))?;
    if signature.namespace() != namespace {
        return Err(SshSigError::Namespace(signature.namespace().to_owned()));
    }
    let signed =
        SshSig::signed_data(namespace, signature.hash_alg(), message).map_err(|_| SshSigError::Unreadable)?;
    let signed_by = PublicKey::from_bytes(key.as_ref())?.verify(&[&signed], signature.signature_bytes())?;
    Ok(SshSignature { signed_by, fingerprint: key_data.fingerprint(HashAlg::Sha256).to_string() })
}

fn read(armoured: &str) -> Option<SshSig> {
    // `ssh-key` reads only lines of 70 characters, and mail programs re-wrap them.
    let block = pem::Pem::new(PEM_LABEL, crate::armour::blocks(armoured, PEM_LABEL).into_iter().next()?);
    let signature =
        SshSig::from_pem(pem::encode_config(&block, pem::EncodeConfig::new().set_line_wrap(70))).ok()?;
    let well_formed = signature.version() == SshSig::VERSION
        && signature.reserved().is_empty()
        && (signature.public_key().ed25519().is_none() || signature.algorithm().is_ed25519());
    well_formed.then_some(signature)
}
