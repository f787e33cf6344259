//! The hash and signature algorithms of tokens and certificates.

use const_oid::db::rfc5912::{
    ECDSA_WITH_SHA_256, ECDSA_WITH_SHA_384, ECDSA_WITH_SHA_512, ID_EC_PUBLIC_KEY, ID_MGF_1,
    ID_RSASSA_PSS, RSA_ENCRYPTION, SECP_256_R_1, SECP_384_R_1, SHA_1_WITH_RSA_ENCRYPTION,
    SHA_256_WITH_RSA_ENCRYPTION, SHA_384_WITH_RSA_ENCRYPTION, SHA_512_WITH_RSA_ENCRYPTION,
};
use der::Decode;
use der::asn1::{AnyRef, ObjectIdentifier as Oid};
use der::oid::AssociatedOid;
use p256::ecdsa::signature::hazmat::PrehashVerifier;
use perito_encoding::digest::HASH_PIECE;
use rsa::pkcs1::{RsaPssParamsOwned, RsaPublicKeyRef};
use rsa::traits::SignatureScheme;
use rsa::{BoxedUint, Pkcs1v15Sign, Pss};
use sha1::Sha1;
use sha2::digest::FixedOutputReset;
use sha2::{Digest, Sha256, Sha384, Sha512};
use x509_cert::spki::{AlgorithmIdentifierOwned, SubjectPublicKeyInfoOwned};

use super::asn1;

/// From RFC 3279 section 2.2.3. The `const-oid` database does not have it.
const ECDSA_WITH_SHA_1: Oid = Oid::new_unwrap("1.2.840.10045.4.1");

/// The shortest RSA key that NIST SP 800-131A allows for new signatures.
pub(crate) const MIN_RSA_BITS: u32 = 2048;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hash {
    Sha1,
    Sha256,
    Sha384,
    Sha512,
}

#[derive(Clone, Copy)]
enum Scheme {
    Pkcs1,
    Pss { salt_length: usize },
    Ecdsa,
}

/// A digest, with its algorithm if that is one that we know.
pub(crate) struct Hashed<'a> {
    pub algorithm: Option<Hash>,
    pub value: &'a [u8],
}

impl<'a> Hashed<'a> {
    /// Reads an `AlgorithmIdentifier` and an octet string.
    pub fn read(algorithm: AnyRef<'_>, value: AnyRef<'a>) -> der::Result<Self> {
        let algorithm: AlgorithmIdentifierOwned = algorithm.decode_as()?;
        Ok(Self {
            algorithm: Hash::from_oid(algorithm.oid),
            value: asn1::octets(value)?,
        })
    }

    /// `None` if the algorithm is unknown.
    pub fn is_digest_of(&self, data: &[u8]) -> Option<bool> {
        Some(self.algorithm?.of(data) == self.value)
    }
}

/// A message with a signature on it.
#[derive(Clone)]
pub(crate) struct Signed {
    pub message: Vec<u8>,
    pub algorithm: AlgorithmIdentifierOwned,
    pub signature: Vec<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
pub enum AlgorithmError {
    #[error("a signature in its chain does not hold")]
    Mismatch,
    #[error("it uses an unsupported algorithm")]
    Unsupported,
    #[error("it rests on SHA-1 or a short RSA key, which is too weak to rely on")]
    Weak,
}

impl Hash {
    fn from_oid(oid: Oid) -> Option<Self> {
        match oid {
            Sha1::OID => Some(Self::Sha1),
            Sha256::OID => Some(Self::Sha256),
            Sha384::OID => Some(Self::Sha384),
            Sha512::OID => Some(Self::Sha512),
            _ => None,
        }
    }

    pub fn of(self, data: &[u8]) -> Vec<u8> {
        self.of_parts(&[data])
    }

    pub fn of_parts(self, parts: &[&[u8]]) -> Vec<u8> {
        match self {
            Self::Sha1 => digest_of::<Sha1>(parts),
            Self::Sha256 => digest_of::<Sha256>(parts),
            Self::Sha384 => digest_of::<Sha384>(parts),
            Self::Sha512 => digest_of::<Sha512>(parts),
        }
    }
}

fn digest_of<H: Digest>(parts: &[&[u8]]) -> Vec<u8> {
    let mut hasher = H::new();
    for piece in parts.iter().flat_map(|part| part.chunks(HASH_PIECE)) {
        hasher.update(piece);
    }
    hasher.finalize().to_vec()
}

/// Checks a signature. The error `Weak` means that the signature holds, but with SHA-1 or a short key.
/// CMS may name only a key type as the algorithm; the hash is then `separate_hash`.
pub(crate) fn verify(
    key: &SubjectPublicKeyInfoOwned,
    signed: &Signed,
    separate_hash: Option<Hash>,
) -> Result<(), AlgorithmError> {
    let (scheme, hash) =
        identify(&signed.algorithm, separate_hash).ok_or(AlgorithmError::Unsupported)?;
    let digest = hash.of(&signed.message);
    let key_bytes = key.subject_public_key.raw_bytes();
    match (scheme, key.algorithm.oid) {
        (Scheme::Pkcs1, RSA_ENCRYPTION) | (Scheme::Pss { .. }, RSA_ENCRYPTION | ID_RSASSA_PSS) => {
            let verify = match hash {
                Hash::Sha1 => verify_rsa::<Sha1>,
                Hash::Sha256 => verify_rsa::<Sha256>,
                Hash::Sha384 => verify_rsa::<Sha384>,
                Hash::Sha512 => verify_rsa::<Sha512>,
            };
            verify(key_bytes, scheme, &digest, &signed.signature)?;
        }
        (Scheme::Ecdsa, ID_EC_PUBLIC_KEY) => verify_ecdsa(key, digest, &signed.signature)?,
        _ => return Err(AlgorithmError::Mismatch),
    }
    if hash == Hash::Sha1 {
        Err(AlgorithmError::Weak)
    } else {
        Ok(())
    }
}

fn identify(
    algorithm: &AlgorithmIdentifierOwned,
    separate_hash: Option<Hash>,
) -> Option<(Scheme, Hash)> {
    match algorithm.oid {
        RSA_ENCRYPTION => Some((Scheme::Pkcs1, separate_hash?)),
        SHA_1_WITH_RSA_ENCRYPTION => Some((Scheme::Pkcs1, Hash::Sha1)),
        SHA_256_WITH_RSA_ENCRYPTION => Some((Scheme::Pkcs1, Hash::Sha256)),
        SHA_384_WITH_RSA_ENCRYPTION => Some((Scheme::Pkcs1, Hash::Sha384)),
        SHA_512_WITH_RSA_ENCRYPTION => Some((Scheme::Pkcs1, Hash::Sha512)),
        ID_EC_PUBLIC_KEY => Some((Scheme::Ecdsa, separate_hash?)),
        ECDSA_WITH_SHA_1 => Some((Scheme::Ecdsa, Hash::Sha1)),
        ECDSA_WITH_SHA_256 => Some((Scheme::Ecdsa, Hash::Sha256)),
        ECDSA_WITH_SHA_384 => Some((Scheme::Ecdsa, Hash::Sha384)),
        ECDSA_WITH_SHA_512 => Some((Scheme::Ecdsa, Hash::Sha512)),
        ID_RSASSA_PSS => {
            let pss: RsaPssParamsOwned = algorithm.parameters.as_ref()?.decode_as().ok()?;
            // The `rsa` crate always uses MGF1 with the message's own hash as the mask function.
            if pss.mask_gen.oid != ID_MGF_1 || pss.mask_gen.parameters?.oid != pss.hash.oid {
                return None;
            }
            let salt_length = pss.salt_len.into();
            Some((Scheme::Pss { salt_length }, Hash::from_oid(pss.hash.oid)?))
        }
        _ => None,
    }
}

fn verify_rsa<H>(
    key: &[u8],
    scheme: Scheme,
    digest: &[u8],
    signature: &[u8],
) -> Result<(), AlgorithmError>
where
    H: Digest + FixedOutputReset + AssociatedOid,
{
    let key = RsaPublicKeyRef::from_der(key).map_err(|_| AlgorithmError::Unsupported)?;
    let [modulus, exponent] = [key.modulus, key.public_exponent]
        .map(|number| BoxedUint::from_be_slice_vartime(number.as_bytes()));
    let bits = modulus.bit_width();
    let key = rsa::PublicKey::new(modulus, exponent).map_err(|_| AlgorithmError::Unsupported)?;
    let checked = match scheme {
        Scheme::Pss { salt_length } => {
            Pss::<H>::new_with_salt(salt_length).verify(&key, digest, signature)
        }
        _ => Pkcs1v15Sign::new::<H>().verify(&key, digest, signature),
    };
    checked.map_err(|_| AlgorithmError::Mismatch)?;
    if bits < MIN_RSA_BITS {
        Err(AlgorithmError::Weak)
    } else {
        Ok(())
    }
}

fn verify_ecdsa(
    key: &SubjectPublicKeyInfoOwned,
    digest: Vec<u8>,
    signature: &[u8],
) -> Result<(), AlgorithmError> {
    let point = key.subject_public_key.raw_bytes();
    // The curve crates refuse a digest shorter than half the curve's size, such as SHA-1 with P-384.
    // ECDSA reads the digest as a big-endian number, so leading zeros do not change it.
    let digest = [vec![0; 32_usize.saturating_sub(digest.len())], digest].concat();
    let curve = key.algorithm.parameters.as_ref();
    let checked = match curve.and_then(|curve| curve.decode_as().ok()) {
        Some(SECP_256_R_1) => p256::ecdsa::VerifyingKey::from_sec1_bytes(point).and_then(|key| {
            key.verify_prehash(&digest, &p256::ecdsa::Signature::from_der(signature)?)
        }),
        Some(SECP_384_R_1) => p384::ecdsa::VerifyingKey::from_sec1_bytes(point).and_then(|key| {
            key.verify_prehash(&digest, &p384::ecdsa::Signature::from_der(signature)?)
        }),
        _ => return Err(AlgorithmError::Unsupported),
    };
    checked.map_err(|_| AlgorithmError::Mismatch)
}
