//! The keys and algorithms of test authorities. All signing is deterministic.

use chacha20::ChaCha20Rng;
use chacha20::rand_core::SeedableRng;
use der::oid::AssociatedOid;
use p256::ecdsa::signature::hazmat::PrehashSigner;
use rsa::pkcs8::EncodePublicKey;
use sha2::Digest;
use sha2::digest::FixedOutputReset;

use super::asn1::{bits, context, integer, null, oid, sequence};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hash {
    Sha1,
    Sha256,
    Sha384,
    Sha512,
}

impl Hash {
    pub fn of(self, data: &[u8]) -> Vec<u8> {
        match self {
            Self::Sha1 => sha1::Sha1::digest(data).to_vec(),
            Self::Sha256 => sha2::Sha256::digest(data).to_vec(),
            Self::Sha384 => sha2::Sha384::digest(data).to_vec(),
            Self::Sha512 => sha2::Sha512::digest(data).to_vec(),
        }
    }

    pub(super) fn identifier(self) -> Vec<u8> {
        let dotted = [
            "1.3.14.3.2.26",
            "2.16.840.1.101.3.4.2.1",
            "2.16.840.1.101.3.4.2.2",
            "2.16.840.1.101.3.4.2.3",
        ];
        sequence(&[oid(dotted[self as usize])])
    }
}

#[derive(Clone)]
pub enum AuthorityKey {
    P256(p256::ecdsa::SigningKey),
    P384(p384::ecdsa::SigningKey),
    /// Only for a Sigstore signer, and not for an issuer.
    Ed25519(ed25519_dalek::SigningKey),
    Pkcs1(rsa::PrivateKey),
    Pss(rsa::PrivateKey),
}

impl AuthorityKey {
    pub fn p256(seed: [u8; 32]) -> Self {
        Self::P256(p256::ecdsa::SigningKey::from_slice(&Hash::Sha256.of(&seed)).unwrap())
    }

    pub fn p384(seed: [u8; 32]) -> Self {
        Self::P384(p384::ecdsa::SigningKey::from_slice(&Hash::Sha384.of(&seed)).unwrap())
    }

    pub fn ed25519(seed: [u8; 32]) -> Self {
        Self::Ed25519(ed25519_dalek::SigningKey::from_bytes(&seed))
    }

    /// One RSA key, under both of its signature schemes.
    pub fn rsa(bits: usize) -> [Self; 2] {
        let key = rsa::PrivateKey::new(&mut ChaCha20Rng::from_seed([7; 32]), bits).unwrap();
        [Self::Pkcs1(key.clone()), Self::Pss(key)]
    }

    pub fn public_key_info(&self) -> Vec<u8> {
        let on_curve = |curve, point: &[u8]| {
            sequence(&[
                sequence(&[oid("1.2.840.10045.2.1"), oid(curve)]),
                bits(point),
            ])
        };
        match self {
            Self::P256(key) => on_curve(
                "1.2.840.10045.3.1.7",
                key.verifying_key().to_sec1_point(false).as_bytes(),
            ),
            Self::P384(key) => on_curve(
                "1.3.132.0.34",
                key.verifying_key().to_sec1_point(false).as_bytes(),
            ),
            Self::Ed25519(key) => sequence(&[
                self.algorithm(Hash::Sha512),
                bits(key.verifying_key().as_bytes()),
            ]),
            Self::Pkcs1(key) | Self::Pss(key) => {
                key.to_public_key().to_public_key_der().unwrap().into_vec()
            }
        }
    }

    pub(super) fn algorithm(&self, hash: Hash) -> Vec<u8> {
        match self {
            Self::P256(_) | Self::P384(_) => sequence(&[oid(&format!(
                "1.2.840.10045.4.{}",
                ["1", "3.2", "3.3", "3.4"][hash as usize]
            ))]),
            Self::Ed25519(_) => sequence(&[oid("1.3.101.112")]),
            Self::Pkcs1(_) => sequence(&[
                oid(&format!(
                    "1.2.840.113549.1.1.{}",
                    [5, 11, 12, 13][hash as usize]
                )),
                null(),
            ]),
            Self::Pss(_) => {
                let mask = sequence(&[oid("1.2.840.113549.1.1.8"), hash.identifier()]);
                let salt = integer(hash.of(b"").len() as u32);
                sequence(&[
                    oid("1.2.840.113549.1.1.10"),
                    sequence(&[
                        context(0, &[hash.identifier()]),
                        context(1, &[mask]),
                        context(2, &[salt]),
                    ]),
                ])
            }
        }
    }

    pub fn sign(&self, hash: Hash, message: &[u8]) -> Vec<u8> {
        let digest = hash.of(message);
        match (self, hash) {
            (Self::P256(key), _) => {
                PrehashSigner::<p256::ecdsa::Signature>::sign_prehash(key, &digest)
                    .unwrap()
                    .to_der()
                    .as_bytes()
                    .to_vec()
            }
            (Self::P384(key), _) => {
                PrehashSigner::<p384::ecdsa::Signature>::sign_prehash(key, &digest)
                    .unwrap()
                    .to_der()
                    .as_bytes()
                    .to_vec()
            }
            // SHA-512 stands for Ed25519ph, and any other hash for plain Ed25519.
            (Self::Ed25519(key), Hash::Sha512) => {
                let hasher = sha2::Sha512::new_with_prefix(message);
                key.sign_prehashed(hasher, None)
                    .unwrap()
                    .to_bytes()
                    .to_vec()
            }
            (Self::Ed25519(key), _) => ed25519_dalek::Signer::sign(key, message)
                .to_bytes()
                .to_vec(),
            (Self::Pkcs1(key) | Self::Pss(key), Hash::Sha1) => {
                self.sign_rsa::<sha1::Sha1>(key, &digest)
            }
            (Self::Pkcs1(key) | Self::Pss(key), Hash::Sha256) => {
                self.sign_rsa::<sha2::Sha256>(key, &digest)
            }
            (Self::Pkcs1(key) | Self::Pss(key), Hash::Sha384) => {
                self.sign_rsa::<sha2::Sha384>(key, &digest)
            }
            (Self::Pkcs1(key) | Self::Pss(key), Hash::Sha512) => {
                self.sign_rsa::<sha2::Sha512>(key, &digest)
            }
        }
    }

    fn sign_rsa<H: Digest + FixedOutputReset + AssociatedOid>(
        &self,
        key: &rsa::PrivateKey,
        digest: &[u8],
    ) -> Vec<u8> {
        let random = &mut ChaCha20Rng::from_seed([9; 32]);
        match self {
            Self::Pss(_) => key
                .pss_sign_prehash_with_rng::<H, _>(random, digest)
                .unwrap(),
            _ => key
                .pkcs1v15_sign_prehash_with_rng::<H, _>(random, digest)
                .unwrap(),
        }
    }
}
