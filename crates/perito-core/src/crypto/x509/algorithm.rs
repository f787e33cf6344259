//! The hash and signature algorithms of tokens and certificates.

use der::Decode;
use der::asn1::ObjectIdentifier as Oid;
use der::oid::AssociatedOid;
use p256::ecdsa::signature::hazmat::PrehashVerifier;
use rsa::pkcs1::{RsaPssParamsOwned, RsaPublicKeyRef};
use rsa::traits::SignatureScheme;
use rsa::{BoxedUint, Pkcs1v15Sign, Pss};
use sha1::Sha1;
use sha2::digest::FixedOutputReset;
use sha2::{Digest, Sha256, Sha384, Sha512};
use x509_cert::spki::{AlgorithmIdentifierOwned, SubjectPublicKeyInfoOwned};

const RSA: Oid = Oid::new_unwrap("1.2.840.113549.1.1.1");
const RSA_PSS: Oid = Oid::new_unwrap("1.2.840.113549.1.1.10");
const MGF1: Oid = Oid::new_unwrap("1.2.840.113549.1.1.8");
const EC_KEY: Oid = Oid::new_unwrap("1.2.840.10045.2.1");
const P256: Oid = Oid::new_unwrap("1.2.840.10045.3.1.7");
const P384: Oid = Oid::new_unwrap("1.3.132.0.34");

/// Signature algorithms that name their hash.
const COMBINED: [(Oid, Scheme, Hash); 8] = [
    (
        Oid::new_unwrap("1.2.840.113549.1.1.5"),
        Scheme::Pkcs1,
        Hash::Sha1,
    ),
    (
        Oid::new_unwrap("1.2.840.113549.1.1.11"),
        Scheme::Pkcs1,
        Hash::Sha256,
    ),
    (
        Oid::new_unwrap("1.2.840.113549.1.1.12"),
        Scheme::Pkcs1,
        Hash::Sha384,
    ),
    (
        Oid::new_unwrap("1.2.840.113549.1.1.13"),
        Scheme::Pkcs1,
        Hash::Sha512,
    ),
    (
        Oid::new_unwrap("1.2.840.10045.4.1"),
        Scheme::Ecdsa,
        Hash::Sha1,
    ),
    (
        Oid::new_unwrap("1.2.840.10045.4.3.2"),
        Scheme::Ecdsa,
        Hash::Sha256,
    ),
    (
        Oid::new_unwrap("1.2.840.10045.4.3.3"),
        Scheme::Ecdsa,
        Hash::Sha384,
    ),
    (
        Oid::new_unwrap("1.2.840.10045.4.3.4"),
        Scheme::Ecdsa,
        Hash::Sha512,
    ),
];

/// NIST SP 800-131A's floor for new signatures.
const MIN_RSA_BITS: u32 = 2048;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Hash {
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

/// A message with a signature on it.
#[derive(Clone)]
pub(crate) struct Signed {
    pub message: Vec<u8>,
    pub algorithm: AlgorithmIdentifierOwned,
    pub signature: Vec<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
pub(crate) enum AlgorithmError {
    #[error("a signature in its chain does not hold")]
    Mismatch,
    #[error("it uses an unsupported algorithm")]
    Unsupported,
    #[error("it rests on SHA-1 or a short RSA key, which is too weak to rely on")]
    Weak,
}

impl Hash {
    pub fn from_oid(oid: Oid) -> Option<Self> {
        let known = [
            (Sha1::OID, Self::Sha1),
            (Sha256::OID, Self::Sha256),
            (Sha384::OID, Self::Sha384),
            (Sha512::OID, Self::Sha512),
        ];
        known
            .into_iter()
            .find(|(known, _)| *known == oid)
            .map(|(_, hash)| hash)
    }

    pub fn of(self, data: &[u8]) -> Vec<u8> {
        match self {
            Self::Sha1 => Sha1::digest(data).to_vec(),
            Self::Sha256 => Sha256::digest(data).to_vec(),
            Self::Sha384 => Sha384::digest(data).to_vec(),
            Self::Sha512 => Sha512::digest(data).to_vec(),
        }
    }
}

/// Checks a signature. `Weak` means that it holds. CMS may name a bare key type as the algorithm and
/// give the hash apart, as `separate_hash`.
pub(crate) fn verify(
    key: &SubjectPublicKeyInfoOwned,
    signed: &Signed,
    separate_hash: Option<Hash>,
) -> Result<(), AlgorithmError> {
    let (scheme, hash) =
        identify(&signed.algorithm, separate_hash).ok_or(AlgorithmError::Unsupported)?;
    let (digest, key_bytes) = (hash.of(&signed.message), key.subject_public_key.raw_bytes());
    match (scheme, key.algorithm.oid) {
        (Scheme::Pkcs1, RSA) | (Scheme::Pss { .. }, RSA | RSA_PSS) => {
            let verify = match hash {
                Hash::Sha1 => verify_rsa::<Sha1>,
                Hash::Sha256 => verify_rsa::<Sha256>,
                Hash::Sha384 => verify_rsa::<Sha384>,
                Hash::Sha512 => verify_rsa::<Sha512>,
            };
            verify(key_bytes, scheme, &digest, &signed.signature)?;
        }
        (Scheme::Ecdsa, EC_KEY) => verify_ecdsa(key, digest, &signed.signature)?,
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
        RSA => Some((Scheme::Pkcs1, separate_hash?)),
        EC_KEY => Some((Scheme::Ecdsa, separate_hash?)),
        RSA_PSS => {
            let pss: RsaPssParamsOwned = algorithm.parameters.as_ref()?.decode_as().ok()?;
            let usual_mask =
                pss.mask_gen.oid == MGF1 && pss.mask_gen.parameters?.oid == pss.hash.oid;
            let scheme = Scheme::Pss {
                salt_length: pss.salt_len.into(),
            };
            usual_mask.then_some((scheme, Hash::from_oid(pss.hash.oid)?))
        }
        oid => COMBINED
            .into_iter()
            .find(|(known, ..)| *known == oid)
            .map(|(_, scheme, hash)| (scheme, hash)),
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
    // The digest is read as a number, and the crates want one of at least half the curve's size.
    let digest = [vec![0; 32_usize.saturating_sub(digest.len())], digest].concat();
    let checked = match key
        .algorithm
        .parameters
        .as_ref()
        .and_then(|curve| curve.decode_as().ok())
    {
        Some(P256) => p256::ecdsa::VerifyingKey::from_sec1_bytes(point).and_then(|key| {
            key.verify_prehash(&digest, &p256::ecdsa::Signature::from_der(signature)?)
        }),
        Some(P384) => p384::ecdsa::VerifyingKey::from_sec1_bytes(point).and_then(|key| {
            key.verify_prehash(&digest, &p384::ecdsa::Signature::from_der(signature)?)
        }),
        _ => return Err(AlgorithmError::Unsupported),
    };
    checked.map_err(|_| AlgorithmError::Mismatch)
}
