//! A Sigstore instance of our own, and its bundles. Every field is public, so that a test can spoil one
//! and still have good signatures over the rest.

use serde_json::{Value, json};

use crate::authority::asn1::{octets, tagged};
use crate::authority::{Authority, AuthorityKey, Hash, Party, SIGNS_DATA, UTF8_STRING, extension};
use crate::dsse::IN_TOTO;
use crate::saved::pem;
use crate::{Key, base64, sha256};

pub const WORKFLOW: &str =
    "https://ci.example.com/shop/app/.github/workflows/sign.yml@refs/heads/main";
pub const ISSUER: &str = "https://oidc.example.com";
pub const REPOSITORY: &str = "shop/app";
pub const COMMIT: &str = "0123456789abcdef0123456789abcdef01234567";
pub const CODE_SIGNING: &str = "1.3.6.1.5.5.7.3.3";
/// 2026-11-03 10:12:05 UTC, which is also the time of the default timestamp authority.
pub const SIGNED_AT: u64 = 1_793_700_725;

const SCT_LIST: &str = "1.3.6.1.4.1.11129.2.4.2";
const URI_NAME: u8 = 0x86;

/// The form of a log entry. The last two are Rekor v2's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntryKind {
    HashedRekord,
    Dsse,
    Intoto,
    Version2,
    DsseInVersion2,
}

/// Everything that goes into one bundle.
#[derive(Clone)]
pub struct Signing {
    /// The file, or the envelope's payload.
    pub content: Vec<u8>,
    pub is_envelope: bool,
    /// The hash that the signer uses.
    pub hash: Hash,
    pub signer: Party,
    /// With `false`, the bundle only hints at the signer's key.
    pub has_certificate: bool,
    pub intermediate: Party,
    pub root: Party,
    /// `None` leaves the certificate without a timestamp from a transparency log.
    pub certificate_log: Option<AuthorityKey>,
    pub timestamp_authority: Authority,
    pub has_token: bool,
    pub entry_kind: EntryKind,
    pub integrated_time: u64,
    /// Changes the entry's body before the log signs it.
    pub edit_body: fn(Value) -> Value,
    /// Changes the text of the checkpoint before the log signs it.
    pub edit_checkpoint: fn(String) -> String,
}

/// One of Fulcio's extensions that hold a DER string.
pub fn claim(number: u32, text: &str) -> Vec<u8> {
    let id = format!("1.3.6.1.4.1.57264.1.{number}");
    extension(&id, false, &tagged(UTF8_STRING, text.as_bytes()))
}

impl Signing {
    /// A message signature, as `cosign sign-blob` makes it.
    pub fn of_file(file: &[u8]) -> Self {
        let party = |name, seed| Party::issuer(name, AuthorityKey::p256([seed; 32]));
        Self {
            content: file.to_vec(),
            is_envelope: false,
            hash: Hash::Sha256,
            signer: Party {
                is_ca: false,
                key_usage: SIGNS_DATA,
                purposes: vec![CODE_SIGNING],
                validity: ["261103101000Z", "261103102000Z"],
                alternative_name: Some(tagged(URI_NAME, WORKFLOW.as_bytes())),
                more_extensions: vec![
                    claim(8, ISSUER),
                    claim(12, &format!("https://ci.example.com/{REPOSITORY}")),
                    claim(13, COMMIT),
                ],
                ..party("Example Signer", 41)
            },
            has_certificate: true,
            intermediate: Party {
                purposes: vec![CODE_SIGNING],
                ..party("Example Signing CA", 42)
            },
            root: party("Example Signing Root", 43),
            certificate_log: Some(certificate_log_key()),
            timestamp_authority: Authority::default(),
            has_token: false,
            entry_kind: EntryKind::HashedRekord,
            integrated_time: SIGNED_AT,
            edit_body: |body| body,
            edit_checkpoint: |text| text,
        }
    }

    /// An in-toto statement in an envelope.
    pub fn of_statement(statement: &Value) -> Self {
        Self {
            is_envelope: true,
            entry_kind: EntryKind::Dsse,
            ..Self::of_file(statement.to_string().as_bytes())
        }
    }

    /// Rekor v2 signs no time, so its bundles have a token.
    pub fn in_version_2_log(self) -> Self {
        Self {
            entry_kind: EntryKind::Version2,
            has_token: true,
            ..self
        }
    }

    pub fn with(mut self, change: impl FnOnce(&mut Self)) -> Self {
        change(&mut self);
        self
    }

    /// The instance's `trusted_root.json`.
    pub fn trusted_root(&self) -> Value {
        let valid_for = json!({ "start": "2026-01-01T00:00:00Z" });
        let log = |key: Vec<u8>| {
            let is_ed25519 = key.len() == 44;
            let details = if is_ed25519 {
                "PKIX_ED25519"
            } else {
                "PKIX_ECDSA_P256_SHA_256"
            };
            json!({
                "baseUrl": "https://log.example.com",
                "hashAlgorithm": "SHA2_256",
                "logId": { "keyId": base64(Hash::Sha256.of(&key)) },
                "publicKey": { "rawBytes": base64(key), "keyDetails": details, "validFor": valid_for },
            })
        };
        let authority = |chain: Vec<Vec<u8>>| {
            let certificates: Vec<_> = chain
                .iter()
                .map(|der| json!({ "rawBytes": base64(der) }))
                .collect();
            json!({ "certChain": { "certificates": certificates }, "validFor": valid_for })
        };
        let chain =
            [&self.intermediate, &self.root].map(|party| party.certificate_from(&self.root));
        json!({
            "mediaType": "application/vnd.dev.sigstore.trustedroot+json;version=0.1",
            "tlogs": [log(version_1_log_key().public_key_info()), log(version_2_log_key().spki())],
            "ctlogs": [log(certificate_log_key().public_key_info())],
            "certificateAuthorities": [authority(chain.to_vec())],
            "timestampAuthorities": [authority(self.timestamp_authority.certificates())],
        })
    }

    pub fn bundle(&self) -> Value {
        let signature = self.signer.key.sign(self.hash, &self.message());
        let mut material = json!({ "tlogEntries": [self.log_entry(&signature)] });
        if self.has_certificate {
            material["certificate"] = json!({ "rawBytes": base64(self.certificate()) });
        } else {
            material["publicKey"] = json!({ "hint": "a key" });
        }
        if self.has_token {
            let token = base64(self.timestamp_authority.response(&signature));
            material["timestampVerificationData"] =
                json!({ "rfc3161Timestamps": [{ "signedTimestamp": token }] });
        }
        let mut bundle = json!({
            "mediaType": "application/vnd.dev.sigstore.bundle.v0.3+json",
            "verificationMaterial": material,
        });
        if self.is_envelope {
            bundle["dsseEnvelope"] = json!({
                "payloadType": IN_TOTO,
                "payload": base64(&self.content),
                "signatures": [{ "sig": base64(signature) }],
            });
        } else {
            bundle["messageSignature"] =
                json!({ "messageDigest": self.digest(), "signature": base64(signature) });
        }
        bundle
    }

    pub fn certificate(&self) -> Vec<u8> {
        let mut signer = self.signer.clone();
        if let Some(log_key) = &self.certificate_log {
            signer
                .more_extensions
                .push(self.certificate_timestamps(log_key));
        }
        signer.certificate_from(&self.intermediate)
    }

    /// RFC 6962 section 3.2. It names the trusted log, whichever key signs it.
    fn certificate_timestamps(&self, log_key: &AuthorityKey) -> Vec<u8> {
        let with_length = |bytes: &[u8]| [&(bytes.len() as u16).to_be_bytes(), bytes].concat();
        let time = (SIGNED_AT * 1000).to_be_bytes();
        let precertificate = self.signer.to_be_signed(&self.intermediate);
        let extensions = with_length(b"index");
        let message: [&[u8]; 7] = [
            &[0, 0],
            &time,
            &[0, 1],
            &Hash::Sha256.of(&self.intermediate.key.public_key_info()),
            &(precertificate.len() as u32).to_be_bytes()[1..],
            &precertificate,
            &extensions,
        ];
        let item: [&[u8]; 6] = [
            &[0],
            &Hash::Sha256.of(&certificate_log_key().public_key_info()),
            &time,
            &extensions,
            &[4, 3],
            &with_length(&log_key.sign(Hash::Sha256, &message.concat())),
        ];
        extension(
            SCT_LIST,
            false,
            &octets(&with_length(&with_length(&item.concat()))),
        )
    }

    /// The bytes that the signer signs.
    pub fn message(&self) -> Vec<u8> {
        if !self.is_envelope {
            return self.content.clone();
        }
        let header = format!("DSSEv1 {} {IN_TOTO} {} ", IN_TOTO.len(), self.content.len());
        [header.as_bytes(), &self.content].concat()
    }

    fn hash_bits(&self) -> usize {
        self.hash.of(b"").len() * 8
    }

    fn digest(&self) -> Value {
        json!({
            "algorithm": format!("SHA2_{}", self.hash_bits()),
            "digest": base64(self.hash.of(&self.message())),
        })
    }

    fn body(&self, signature: &[u8]) -> Value {
        let (label, form, signer) = if self.has_certificate {
            ("CERTIFICATE", "x509Certificate", self.certificate())
        } else {
            ("PUBLIC KEY", "publicKey", self.signer.key.public_key_info())
        };
        let signer_pem = base64(pem(label, &signer, 64));
        let signature = base64(signature);
        let payload_hash = json!({ "algorithm": "sha256", "value": sha256(&self.content) });
        let (kind, version, spec) = match self.entry_kind {
            EntryKind::HashedRekord => {
                let algorithm = format!("sha{}", self.hash_bits());
                let hash = json!({ "algorithm": algorithm, "value": hex::encode(self.hash.of(&self.message())) });
                let signature =
                    json!({ "content": signature, "publicKey": { "content": signer_pem } });
                (
                    "hashedrekord",
                    "0.0.1",
                    json!({ "data": { "hash": hash }, "signature": signature }),
                )
            }
            EntryKind::Dsse => {
                let signatures = json!([{ "signature": signature, "verifier": signer_pem }]);
                (
                    "dsse",
                    "0.0.1",
                    json!({ "payloadHash": payload_hash, "signatures": signatures }),
                )
            }
            EntryKind::Intoto => {
                let envelope = json!({ "signatures": [{ "sig": base64(signature), "publicKey": signer_pem }] });
                (
                    "intoto",
                    "0.0.2",
                    json!({ "content": { "envelope": envelope, "payloadHash": payload_hash } }),
                )
            }
            EntryKind::Version2 => {
                let signature = json!({ "content": signature, "verifier": { form: { "rawBytes": base64(signer) } } });
                let spec = json!({ "hashedRekordV002": { "data": self.digest(), "signature": signature } });
                ("hashedrekord", "0.0.2", spec)
            }
            EntryKind::DsseInVersion2 => {
                let signature = json!({ "content": signature, "verifier": { form: { "rawBytes": base64(signer) } } });
                let hash = json!({ "algorithm": "SHA2_256", "digest": base64(Hash::Sha256.of(&self.content)) });
                let spec =
                    json!({ "dsseV002": { "payloadHash": hash, "signatures": [signature] } });
                ("dsse", "0.0.2", spec)
            }
        };
        (self.edit_body)(json!({ "apiVersion": version, "kind": kind, "spec": spec }))
    }

    fn log_entry(&self, signature: &[u8]) -> Value {
        const PLACE: usize = 4;

        let is_version_2 = matches!(
            self.entry_kind,
            EntryKind::Version2 | EntryKind::DsseInVersion2
        );
        let log_id = Hash::Sha256.of(&if is_version_2 {
            version_2_log_key().spki()
        } else {
            version_1_log_key().public_key_info()
        });
        let sign = |text: &str| {
            if is_version_2 {
                version_2_log_key().sign(text.as_bytes()).to_vec()
            } else {
                version_1_log_key().sign(Hash::Sha256, text.as_bytes())
            }
        };
        let body = self.body(signature);
        let mut leaves: Vec<Vec<u8>> = (0..7).map(|number| vec![number]).collect();
        leaves[PLACE] = body.to_string().into();
        let root = base64(tree_root(&leaves));
        // Rekor v1 puts the id of its tree after its name.
        let origin = if is_version_2 {
            "log.example.com"
        } else {
            "log.example.com - 1"
        };
        let note = (self.edit_checkpoint)(format!("{origin}\n{}\n{root}\n", leaves.len()));
        let note_signature = base64([&log_id[..4], &sign(&note)].concat());
        let mut entry = json!({
            "logIndex": "1004",
            "logId": { "keyId": base64(&log_id) },
            "kindVersion": { "kind": body["kind"], "version": body["apiVersion"] },
            "canonicalizedBody": base64(&leaves[PLACE]),
            "inclusionProof": {
                "logIndex": PLACE.to_string(),
                "treeSize": leaves.len().to_string(),
                "rootHash": root,
                "hashes": tree_path(&leaves, PLACE).iter().map(base64).collect::<Vec<_>>(),
                "checkpoint": { "envelope": format!("{note}\n\u{2014} log.example.com {note_signature}\n") },
            },
        });
        if !is_version_2 {
            let promised = json!({
                "body": entry["canonicalizedBody"],
                "integratedTime": self.integrated_time,
                "logID": hex::encode(&log_id),
                "logIndex": 1004,
            });
            entry["integratedTime"] = self.integrated_time.to_string().into();
            entry["inclusionPromise"] =
                json!({ "signedEntryTimestamp": base64(sign(&promised.to_string())) });
        }
        entry
    }
}

fn certificate_log_key() -> AuthorityKey {
    AuthorityKey::p256([44; 32])
}

fn version_1_log_key() -> AuthorityKey {
    AuthorityKey::p256([45; 32])
}

fn version_2_log_key() -> Key {
    Key::from_seed([46; 32])
}

/// The Merkle tree hash, by the recursive definition of RFC 9162 section 2.1.1.
pub fn tree_root(leaves: &[Vec<u8>]) -> [u8; 32] {
    let bytes = if let [leaf] = leaves {
        [&[0], &leaf[..]].concat()
    } else {
        let (left, right) = leaves.split_at(leaves.len().next_power_of_two() / 2);
        [&[1], &tree_root(left)[..], &tree_root(right)].concat()
    };
    Hash::Sha256.of(&bytes).try_into().unwrap()
}

/// An inclusion proof, by the recursive definition of RFC 9162 section 2.1.3.1.
pub fn tree_path(leaves: &[Vec<u8>], index: usize) -> Vec<[u8; 32]> {
    if leaves.len() == 1 {
        return Vec::new();
    }
    let (left, right) = leaves.split_at(leaves.len().next_power_of_two() / 2);
    if index < left.len() {
        [tree_path(left, index), vec![tree_root(right)]].concat()
    } else {
        [tree_path(right, index - left.len()), vec![tree_root(left)]].concat()
    }
}
