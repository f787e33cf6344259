//! Signers' public keys, and the one place where their signatures are checked.

use ed25519_dalek::{Signature, VerifyingKey};
use perito_encoding::digest::{Digest, HASH_PIECE};
use sha2::Sha512;
use sha2::digest::{FixedOutput, HashMarker, Output, OutputSizeUser, Update};

use super::ecdsa_rsa::{DigestKey, RsaPadding};
use super::x509::algorithm::Hash;

/// What precedes the key in its `SubjectPublicKeyInfo` (RFC 8410).
const SPKI_PREFIX: &[u8] = b"\x30\x2a\x30\x05\x06\x03\x2b\x65\x70\x03\x21\x00";

/// The ids of keys whose private halves are public: they are printed in Testigo's conformance suite
/// and in agent-console's fixtures.
const PUBLISHED_TEST_KEYS: [&str; 2] = [
    "3097e2dee2cb4a34b53840cdb705aed71067c36f68db0e0f559c3f3fa043315f",
    "fe812c12f3ab4ce6ac5db69ac352f906cb1b11ef43fb33e252ef7ff552263889",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SignatureError {
    #[error("the public key is {0} bytes long, where Ed25519 has 32")]
    KeyLength(usize),
    #[error("the public key is not a usable Ed25519 key")]
    UnusableKey,
    #[error("the public key is not Ed25519, P-256, P-384, or RSA of at least 2048 bits")]
    UnsupportedKey,
    #[error("the signature is {0} bytes long, where Ed25519 has 64")]
    SignatureLength(usize),
    #[error("the signature does not match the content, so one of them was changed after signing")]
    Mismatch,
}

/// A key that signatures can be checked against.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PublicKey(Kind);

#[derive(Clone, Debug, PartialEq, Eq)]
enum Kind {
    /// It is never a point of small order, because anyone can forge signatures for those.
    Ed25519(Box<VerifyingKey>),
    EcdsaOrRsa(Box<DigestKey>),
}

impl From<DigestKey> for PublicKey {
    fn from(key: DigestKey) -> Self {
        Self(Kind::EcdsaOrRsa(Box::new(key)))
    }
}

impl PublicKey {
    /// Reads a raw Ed25519 key.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, SignatureError> {
        let bytes = bytes
            .try_into()
            .map_err(|_| SignatureError::KeyLength(bytes.len()))?;
        match VerifyingKey::from_bytes(bytes) {
            Ok(key) if !key.is_weak() => Ok(Self(Kind::Ed25519(Box::new(key)))),
            _ => Err(SignatureError::UnusableKey),
        }
    }

    /// Reads a `SubjectPublicKeyInfo` of any supported kind.
    pub fn from_spki(spki: &[u8]) -> Result<Self, SignatureError> {
        match Self::bytes_in_spki(spki) {
            Some(raw) => Self::from_bytes(raw),
            None => DigestKey::from_spki(spki)
                .map(Self::from)
                .ok_or(SignatureError::UnsupportedKey),
        }
    }

    /// The raw key inside a `SubjectPublicKeyInfo`, if it is an Ed25519 one.
    pub fn bytes_in_spki(spki: &[u8]) -> Option<&[u8]> {
        spki.strip_prefix(SPKI_PREFIX)
    }

    /// The raw bytes of an Ed25519 key, or the `SubjectPublicKeyInfo` of any other.
    pub fn as_bytes(&self) -> &[u8] {
        match &self.0 {
            Kind::Ed25519(key) => key.as_bytes(),
            Kind::EcdsaOrRsa(key) => key.spki(),
        }
    }

    /// `None` for an Ed25519 key, which signs a whole message and not its digest.
    pub fn as_digest_key(&self) -> Option<&DigestKey> {
        match &self.0 {
            Kind::Ed25519(_) => None,
            Kind::EcdsaOrRsa(key) => Some(key),
        }
    }

    pub fn algorithm_name(&self) -> &'static str {
        self.as_digest_key()
            .map_or("Ed25519", DigestKey::algorithm_name)
    }

    pub fn id(&self) -> Digest {
        Digest::of(self.as_bytes())
    }

    pub fn is_published_test_key(&self) -> bool {
        PUBLISHED_TEST_KEYS.contains(&self.id().to_string().as_str())
    }

    /// Checks a signature over a message that is given in parts.
    pub fn verify(&self, parts: &[&[u8]], signature: &[u8]) -> Result<(), SignatureError> {
        let key = match &self.0 {
            Kind::Ed25519(key) => return verify_ed25519(key, parts, signature),
            Kind::EcdsaOrRsa(key) => key,
        };
        let holds_with =
            |hash: &Hash| key.verifies(*hash, &hash.of_parts(parts), signature, RsaPadding::Any);
        if key.usual_hashes().iter().any(holds_with) {
            Ok(())
        } else {
            Err(SignatureError::Mismatch)
        }
    }

    /// Whether a signature holds over a message of which only the digest is known. For Ed25519 that is
    /// the scheme Ed25519ph (RFC 8032 section 5.1), which always uses SHA-512.
    pub fn verifies_digest(&self, hash: Hash, digest: &[u8], signature: &[u8]) -> bool {
        let key = match &self.0 {
            Kind::Ed25519(key) => key,
            Kind::EcdsaOrRsa(key) => return key.verifies(hash, digest, signature, RsaPadding::Any),
        };
        match (hash, digest.try_into(), Signature::from_slice(signature)) {
            (Hash::Sha512, Ok(digest), Ok(signature)) => key
                .verify_prehashed_strict(KnownSha512(digest), None, &signature)
                .is_ok(),
            _ => false,
        }
    }
}

/// A finished digest in the form of a hasher, which is the only form that `ed25519-dalek` takes.
#[derive(Default)]
struct KnownSha512(Output<Sha512>);

impl HashMarker for KnownSha512 {}

impl OutputSizeUser for KnownSha512 {
    type OutputSize = <Sha512 as OutputSizeUser>::OutputSize;
}

impl Update for KnownSha512 {
    fn update(&mut self, _: &[u8]) {}
}

impl FixedOutput for KnownSha512 {
    fn finalize_into(self, output: &mut Output<Self>) {
        *output = self.0;
    }
}

/// The result is the same as that of `verify_strict` on the whole message.
fn verify_ed25519(
    key: &VerifyingKey,
    parts: &[&[u8]],
    signature: &[u8],
) -> Result<(), SignatureError> {
    let signature = Signature::from_slice(signature)
        .map_err(|_| SignatureError::SignatureLength(signature.len()))?;
    // The streaming check leaves out one test of `verify_strict`: R may not be of small order either.
    PublicKey::from_bytes(signature.r_bytes()).map_err(|_| SignatureError::Mismatch)?;
    let mut verifier = key
        .verify_stream(&signature)
        .map_err(|_| SignatureError::Mismatch)?;
    for piece in parts.iter().flat_map(|part| part.chunks(HASH_PIECE)) {
        verifier.update(piece);
    }
    verifier
        .finalize_and_verify()
        .map_err(|_| SignatureError::Mismatch)?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use ed25519_dalek::{Signer, SigningKey};

    use super::*;

    #[test]
    fn checking_in_parts_agrees_with_verify_strict() {
        let mut random = fastrand::Rng::with_seed(2);
        for round in 0..200 {
            let signer = SigningKey::from_bytes(&[round; 32]);
            let message: Vec<u8> = (0..random.usize(..300)).map(|_| random.u8(..)).collect();
            let mut signature = signer.sign(&message).to_bytes();
            signature[random.usize(..64)] ^= random.u8(..2) << random.u8(..8);
            let (head, tail) = message.split_at(random.usize(..=message.len()));
            let key = signer.verifying_key();
            assert_eq!(
                verify_ed25519(&key, &[head, tail], &signature).is_ok(),
                key.verify_strict(&message, &Signature::from_bytes(&signature))
                    .is_ok()
            );
        }
    }

    #[test]
    fn a_signature_whose_r_is_of_small_order_is_refused() {
        // With the identity as both key and R, and S = 0, the plain equation holds for any message.
        let mut identity = [0; 32];
        identity[0] = 1;
        let weak = VerifyingKey::from_bytes(&identity).unwrap();
        assert!(verify_ed25519(&weak, &[b"anything"], &[identity, [0; 32]].concat()).is_err());
    }

    #[test]
    fn a_small_order_r_is_refused_under_a_good_key_too() {
        use curve25519_dalek::Scalar;
        use ed25519_dalek::Verifier;
        use sha2::Digest as _;

        // The key's holder can choose R as the identity, and S = k * a, where k is the challenge.
        let signer = SigningKey::from_bytes(&[9; 32]);
        let key = signer.verifying_key();
        let mut identity = [0; 32];
        identity[0] = 1;
        let challenge = Sha512::digest([&identity[..], key.as_bytes(), b"message"].concat());
        let s = Scalar::from_bytes_mod_order_wide(&challenge.into()) * signer.to_scalar();
        let signature = [identity, s.to_bytes()].concat();

        let lax = key.verify(b"message", &Signature::from_slice(&signature).unwrap());
        assert!(lax.is_ok(), "the plain equation holds");
        assert_eq!(
            verify_ed25519(&key, &[b"message"], &signature),
            Err(SignatureError::Mismatch)
        );
    }

    #[test]
    fn both_published_seeds_are_known() {
        let published = |seed| {
            PublicKey::from_bytes(
                SigningKey::from_bytes(&[seed; 32])
                    .verifying_key()
                    .as_bytes(),
            )
            .unwrap()
            .is_published_test_key()
        };
        assert_eq!([0x42, 0x07, 0x08].map(published), [true, true, false]);
    }
}
