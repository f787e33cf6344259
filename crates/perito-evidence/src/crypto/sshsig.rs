//! Detached OpenSSH signatures, as `ssh-keygen -Y sign` writes them (PROTOCOL.sshsig).

use perito_encoding::text::quote;
use ssh_key::{Algorithm, EcdsaCurve, HashAlg, SshSig};

use super::key::SignatureError;
use super::openssh;
use super::signed::{SignedContent, Verifier};
use super::x509::algorithm::Hash;

pub(crate) const PEM_LABEL: &str = "SSH SIGNATURE";

#[derive(Debug, thiserror::Error)]
pub enum SshSigError {
    #[error(
        "the signature file is not a whole SSH signature; it may be cut short, or be another file"
    )]
    Unreadable,
    #[error("the signature was made with a key of type {}, and Perito checks only Ed25519, P-256, P-384, and RSA of at least 2048 bits", quote(.0))]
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
    let blob = perito_encoding::pem::blocks(pem_text, PEM_LABEL)
        .into_iter()
        .next()
        .ok_or(SshSigError::Unreadable)?;
    if let Some(other) = key_type(&blob)
        && !openssh::KEY_TYPES.contains(&other)
    {
        return Err(SshSigError::UnsupportedKey(other.to_owned()));
    }
    let signature = read(blob).ok_or(SshSigError::Unreadable)?;
    let key_data = signature.public_key();
    let (bytes, signature_hash) = signature_and_hash(&signature).ok_or(SshSigError::Unreadable)?;
    if signature.namespace() != namespace {
        return Err(SshSigError::Namespace(signature.namespace().to_owned()));
    }
    let key = match openssh::read_key(key_data) {
        Err(SignatureError::UnsupportedKey) => {
            let key_type = key_data.algorithm().as_str().to_owned();
            return Err(SshSigError::UnsupportedKey(key_type));
        }
        key => key?,
    };
    verifier.verify_ssh(
        &key,
        &bytes,
        namespace,
        signature.hash_alg(),
        signature_hash,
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
    is_plain.then_some(signature)
}

/// The signature in the form that a key checks, and the hash that its algorithm uses. `None` if the
/// algorithm does not go with the key, or is RSA with SHA-1, which OpenSSH refuses too.
fn signature_and_hash(signature: &SshSig) -> Option<(Vec<u8>, Hash)> {
    let bytes = signature.signature_bytes();
    match (signature.public_key().algorithm(), signature.algorithm()) {
        (Algorithm::Ed25519, Algorithm::Ed25519) => Some((bytes.to_vec(), Hash::Sha512)),
        (Algorithm::Rsa { .. }, Algorithm::Rsa { hash }) => match hash? {
            HashAlg::Sha256 => Some((bytes.to_vec(), Hash::Sha256)),
            HashAlg::Sha512 => Some((bytes.to_vec(), Hash::Sha512)),
            _ => None,
        },
        (Algorithm::Ecdsa { curve }, stated) if stated == (Algorithm::Ecdsa { curve }) => {
            match curve {
                EcdsaCurve::NistP256 => Some((side_by_side(bytes, 32)?, Hash::Sha256)),
                EcdsaCurve::NistP384 => Some((side_by_side(bytes, 48)?, Hash::Sha384)),
                EcdsaCurve::NistP521 => None,
            }
        }
        _ => None,
    }
}

/// Turns the two `mpint`s of an ECDSA signature (RFC 5656 section 3.1.2) into numbers of `width` bytes.
fn side_by_side(mut mpints: &[u8], width: usize) -> Option<Vec<u8>> {
    let mut numbers = Vec::new();
    for _ in 0..2 {
        let (length, rest) = mpints.split_first_chunk()?;
        let (number, rest) = rest.split_at_checked(u32::from_be_bytes(*length) as usize)?;
        let number = number.strip_prefix(&[0]).unwrap_or(number);
        numbers.extend(vec![0; width.checked_sub(number.len())?]);
        numbers.extend(number);
        mpints = rest;
    }
    mpints.is_empty().then_some(numbers)
}
