//! Content together with the signatures that were verified over it.

use std::borrow::Cow;

use rayon::prelude::*;
use ssh_key::{HashAlg, SshSig};

use super::ecdsa_rsa::RsaPadding;
use super::key::{PublicKey, SignatureError};
use super::x509::algorithm::Hash;

/// Content that knows which bytes a signature on it covers.
pub trait SignedContent {
    /// The signed bytes, as parts in order, so that a large payload need not be copied.
    fn message(&self) -> Vec<Cow<'_, [u8]>>;
}

/// A signature that holds under this key. It does not say whose key that is.
#[derive(Clone, Debug)]
pub struct SignedBy {
    key: PublicKey,
    signature: Vec<u8>,
}

impl SignedBy {
    pub fn key(&self) -> &PublicKey {
        &self.key
    }

    /// The signature itself, which is what a timestamp token covers.
    pub fn signature(&self) -> &[u8] {
        &self.signature
    }
}

/// Content with every signature that was verified over it, which may be none.
///
/// Only a [`Verifier`] adds a signature, and it verifies against this very content. So a signature
/// from one file cannot end up beside the content of another.
pub struct Signed<T> {
    content: T,
    signatures: Vec<SignedBy>,
}

impl<T> Signed<T> {
    /// Content for which no signature has been verified yet.
    pub fn unsigned(content: T) -> Self {
        Self {
            content,
            signatures: Vec::new(),
        }
    }

    pub fn content(&self) -> &T {
        &self.content
    }

    pub fn content_mut(&mut self) -> &mut T {
        &mut self.content
    }

    pub fn into_content(self) -> T {
        self.content
    }

    pub fn signatures(&self) -> &[SignedBy] {
        &self.signatures
    }

    /// Replaces the content with what is read from it, and keeps the signatures.
    pub fn map<U>(self, read: impl FnOnce(T) -> U) -> Signed<U> {
        Signed {
            content: read(self.content),
            signatures: self.signatures,
        }
    }

    /// Returns the content too, so that one thread can read it while another verifies.
    pub fn verifier(&mut self) -> (Verifier<'_, T>, &T) {
        let verifier = Verifier {
            content: &self.content,
            signatures: &mut self.signatures,
        };
        (verifier, &self.content)
    }
}

impl<T> Signed<Option<T>> {
    /// Moves the `Option` outside. Where there is no content, the error keeps the signatures.
    pub fn transpose(self) -> Result<Signed<T>, Self> {
        match self.content {
            Some(content) => Ok(Signed {
                content,
                signatures: self.signatures,
            }),
            None => Err(self),
        }
    }
}

/// Verifies signatures over the content of a [`Signed`], and adds those that hold to it.
pub struct Verifier<'a, T> {
    content: &'a T,
    signatures: &'a mut Vec<SignedBy>,
}

impl<T: SignedContent> Verifier<'_, T> {
    pub fn verify(&mut self, key: &PublicKey, signature: &[u8]) -> Result<(), SignatureError> {
        let message = self.content.message();
        let parts: Vec<&[u8]> = message.iter().map(AsRef::as_ref).collect();
        key.verify(&parts, signature)?;
        self.add(key, signature);
        Ok(())
    }

    /// Looks for the key that made a signature, on all cores, and says whether there is one.
    pub fn verify_with_any(&mut self, keys: &[PublicKey], signature: &[u8]) -> bool {
        let message = self.content.message();
        let parts: Vec<&[u8]> = message.iter().map(AsRef::as_ref).collect();
        let Some(key) = keys
            .par_iter()
            .find_any(|key| key.verify(&parts, signature).is_ok())
        else {
            return false;
        };
        self.add(key, signature);
        true
    }

    /// Verifies an OpenSSH signature, which covers a namespace and a hash of the message. An ECDSA
    /// or RSA key signs the digest of those in `signature_hash`.
    pub fn verify_ssh(
        &mut self,
        key: &PublicKey,
        signature: &[u8],
        namespace: &str,
        hash: HashAlg,
        signature_hash: Hash,
    ) -> Result<(), SignatureError> {
        let message = match self.content.message().as_slice() {
            [whole] => SshSig::signed_data(namespace, hash, whole),
            parts => SshSig::signed_data(namespace, hash, &parts.concat()),
        };
        let message = message.map_err(|_| SignatureError::Mismatch)?;
        match key.as_digest_key() {
            None => key.verify(&[&message], signature)?,
            Some(key) => {
                let digest = signature_hash.of(&message);
                if !key.verifies(signature_hash, &digest, signature, RsaPadding::Pkcs1) {
                    return Err(SignatureError::Mismatch);
                }
            }
        }
        self.add(key, signature);
        Ok(())
    }
}

/// The digest of a file, which a signature covers in the file's place.
pub struct MessageDigest {
    pub hash: Hash,
    pub value: Vec<u8>,
}

impl Verifier<'_, MessageDigest> {
    /// Looks for the key that made a signature over the digest, and says whether there is one.
    pub fn verify_digest_with_any(&mut self, keys: &[PublicKey], signature: &[u8]) -> bool {
        let MessageDigest { hash, value } = self.content;
        let Some(key) = keys
            .par_iter()
            .find_any(|key| key.verifies_digest(*hash, value, signature))
        else {
            return false;
        };
        self.add(key, signature);
        true
    }
}

impl<T> Verifier<'_, T> {
    fn add(&mut self, key: &PublicKey, signature: &[u8]) {
        self.signatures.push(SignedBy {
            key: key.clone(),
            signature: signature.to_vec(),
        });
    }
}

impl SignedContent for Vec<u8> {
    fn message(&self) -> Vec<Cow<'_, [u8]>> {
        vec![Cow::Borrowed(self)]
    }
}
