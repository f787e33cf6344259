//! Signers' ECDSA and RSA keys. Both sign a digest of the message.

use const_oid::db::rfc5912::{ID_EC_PUBLIC_KEY, RSA_ENCRYPTION, SECP_256_R_1, SECP_384_R_1};
use der::asn1::{AnyRef, BitStringRef, UintRef};
use der::oid::AssociatedOid;
use der::{Decode, Encode};
use p256::ecdsa::signature::hazmat::PrehashVerifier;
use rsa::pkcs1::RsaPublicKeyRef;
use rsa::traits::SignatureScheme;
use rsa::{BoxedUint, Pkcs1v15Sign, Pss};
use sha2::digest::FixedOutputReset;
use sha2::{Digest, Sha256, Sha384, Sha512};
use x509_cert::spki::{AlgorithmIdentifierRef, SubjectPublicKeyInfoRef};

use super::x509::algorithm::{Hash, MIN_RSA_BITS};

/// The longest RSA modulus. The time that a check takes grows with the square of its length.
const MAX_RSA_BYTES: usize = 8192 / 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Curve {
    P256,
    P384,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RsaPadding {
    Pkcs1,
    /// PKCS #1 v1.5, or PSS with a salt of any length. An envelope does not say which it uses.
    Any,
}

/// An ECDSA key on P-256 or P-384, or an RSA key that is long enough to rely on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DigestKey {
    kind: Kind,
    /// It is written afresh from the numbers, so that a key has one id whatever form it came in.
    spki: Vec<u8>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Kind {
    P256(p256::ecdsa::VerifyingKey),
    P384(p384::ecdsa::VerifyingKey),
    Rsa(rsa::PublicKey),
}

/// The public numbers of a key, in big-endian bytes.
pub enum KeyNumbers<'a> {
    /// An uncompressed SEC 1 point.
    Point(&'a [u8]),
    Rsa {
        modulus: &'a [u8],
        exponent: &'a [u8],
    },
}

impl DigestKey {
    pub fn from_spki(spki: &[u8]) -> Option<Self> {
        let info = SubjectPublicKeyInfoRef::from_der(spki).ok()?;
        let key = info.subject_public_key.as_bytes()?;
        match (info.algorithm.oid, info.algorithm.parameters_oid().ok()) {
            (ID_EC_PUBLIC_KEY, Some(SECP_256_R_1)) => Self::from_point(Curve::P256, key),
            (ID_EC_PUBLIC_KEY, Some(SECP_384_R_1)) => Self::from_point(Curve::P384, key),
            (RSA_ENCRYPTION, _) => Self::from_pkcs1(key),
            _ => None,
        }
    }

    /// Reads a point in the encoding of SEC 1.
    pub fn from_point(curve: Curve, point: &[u8]) -> Option<Self> {
        let (kind, curve_id, point) = match curve {
            Curve::P256 => {
                let key = p256::ecdsa::VerifyingKey::from_sec1_bytes(point).ok()?;
                let point = key.to_sec1_point(false).as_bytes().to_vec();
                (Kind::P256(key), SECP_256_R_1, point)
            }
            Curve::P384 => {
                let key = p384::ecdsa::VerifyingKey::from_sec1_bytes(point).ok()?;
                let point = key.to_sec1_point(false).as_bytes().to_vec();
                (Kind::P384(key), SECP_384_R_1, point)
            }
        };
        let algorithm = AlgorithmIdentifierRef {
            oid: ID_EC_PUBLIC_KEY,
            parameters: Some(AnyRef::from(&curve_id)),
        };
        let spki = write_spki(algorithm, &point)?;
        Some(Self { kind, spki })
    }

    /// Reads an `RSAPublicKey` (RFC 8017 appendix A.1.1).
    pub fn from_pkcs1(der: &[u8]) -> Option<Self> {
        let key = RsaPublicKeyRef::from_der(der).ok()?;
        Self::from_rsa(key.modulus.as_bytes(), key.public_exponent.as_bytes())
    }

    pub fn from_rsa(modulus: &[u8], exponent: &[u8]) -> Option<Self> {
        let numbers = RsaPublicKeyRef {
            modulus: UintRef::new(modulus).ok()?,
            public_exponent: UintRef::new(exponent).ok()?,
        };
        let parts = [numbers.modulus, numbers.public_exponent].map(|number| number.as_bytes());
        if parts
            .iter()
            .any(|part| part.is_empty() || part.len() > MAX_RSA_BYTES)
        {
            return None;
        }
        let [modulus, exponent] = parts.map(BoxedUint::from_be_slice_vartime);
        if modulus.bit_width() < MIN_RSA_BITS {
            return None;
        }
        let algorithm = AlgorithmIdentifierRef {
            oid: RSA_ENCRYPTION,
            parameters: Some(AnyRef::NULL),
        };
        Some(Self {
            kind: Kind::Rsa(rsa::PublicKey::new(modulus, exponent).ok()?),
            spki: write_spki(algorithm, &numbers.to_der().ok()?)?,
        })
    }

    pub fn spki(&self) -> &[u8] {
        &self.spki
    }

    pub fn numbers(&self) -> Option<KeyNumbers<'_>> {
        let info = SubjectPublicKeyInfoRef::from_der(&self.spki).ok()?;
        let key = info.subject_public_key.as_bytes()?;
        if !matches!(self.kind, Kind::Rsa(_)) {
            return Some(KeyNumbers::Point(key));
        }
        let key = RsaPublicKeyRef::from_der(key).ok()?;
        Some(KeyNumbers::Rsa {
            modulus: key.modulus.as_bytes(),
            exponent: key.public_exponent.as_bytes(),
        })
    }

    pub fn algorithm_name(&self) -> &'static str {
        match self.kind {
            Kind::P256(_) => "ECDSA P-256",
            Kind::P384(_) => "ECDSA P-384",
            Kind::Rsa(_) => "RSA",
        }
    }

    /// The hashes to try where a format does not name one. Older versions of cosign use SHA-256 with
    /// every curve.
    pub fn usual_hashes(&self) -> &'static [Hash] {
        match self.kind {
            Kind::P256(_) | Kind::Rsa(_) => &[Hash::Sha256],
            Kind::P384(_) => &[Hash::Sha384, Hash::Sha256],
        }
    }

    /// Whether a signature over this digest holds. An ECDSA signature may be in DER, or be `r` and
    /// `s` side by side. Nothing holds with SHA-1.
    pub fn verifies(
        &self,
        hash: Hash,
        digest: &[u8],
        signature: &[u8],
        padding: RsaPadding,
    ) -> bool {
        match (&self.kind, hash) {
            (_, Hash::Sha1) => false,
            (Kind::P256(key), _) => {
                use p256::ecdsa::Signature;
                let readings = [
                    Signature::from_der(signature),
                    Signature::from_slice(signature),
                ];
                let mut readings = readings.iter().flatten();
                readings.any(|signature| key.verify_prehash(digest, signature).is_ok())
            }
            (Kind::P384(key), _) => {
                use p384::ecdsa::Signature;
                let readings = [
                    Signature::from_der(signature),
                    Signature::from_slice(signature),
                ];
                let mut readings = readings.iter().flatten();
                readings.any(|signature| key.verify_prehash(digest, signature).is_ok())
            }
            (Kind::Rsa(key), Hash::Sha256) => {
                rsa_verifies::<Sha256>(key, digest, signature, padding)
            }
            (Kind::Rsa(key), Hash::Sha384) => {
                rsa_verifies::<Sha384>(key, digest, signature, padding)
            }
            (Kind::Rsa(key), Hash::Sha512) => {
                rsa_verifies::<Sha512>(key, digest, signature, padding)
            }
        }
    }
}

fn write_spki(algorithm: AlgorithmIdentifierRef<'_>, key: &[u8]) -> Option<Vec<u8>> {
    let info = SubjectPublicKeyInfoRef {
        algorithm,
        subject_public_key: BitStringRef::from_bytes(key).ok()?,
    };
    info.to_der().ok()
}

fn rsa_verifies<H>(
    key: &rsa::PublicKey,
    digest: &[u8],
    signature: &[u8],
    padding: RsaPadding,
) -> bool
where
    H: Digest + FixedOutputReset + AssociatedOid,
{
    if Pkcs1v15Sign::new::<H>()
        .verify(key, digest, signature)
        .is_ok()
    {
        return true;
    }
    let pss = Pss::<H> {
        salt_len: None,
        ..Pss::new()
    };
    padding == RsaPadding::Any && pss.verify(key, digest, signature).is_ok()
}
