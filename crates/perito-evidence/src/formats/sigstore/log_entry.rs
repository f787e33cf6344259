//! An entry in a Rekor transparency log, and the checks that show that the log has it.

use base64_simd::STANDARD;
use perito_encoding::json::Json;
use perito_encoding::time::Timestamp;

use super::error::BundleError;
use super::log_body::{self, Signing};
use super::protobuf::{bytes, count, list};
use super::{checkpoint, merkle};
use crate::crypto::key::PublicKey;
use crate::trust::SigstoreRoot;
use crate::trust::sigstore_root::Log;

/// A tree whose size fits in 64 bits has no longer path.
const LONGEST_PATH: usize = 64;

/// An entry as the bundle gives it. Nothing in it has been verified.
pub(super) struct LogEntry {
    log_id: Vec<u8>,
    index: u64,
    kind: String,
    version: String,
    body: Vec<u8>,
    /// Only the promise signs this, so without one it counts for nothing.
    integrated_time: u64,
    /// The "signed entry timestamp" of Rekor v1.
    promise: Option<Vec<u8>>,
    proof: Option<InclusionProof>,
}

struct InclusionProof {
    /// On Rekor v1 this counts within one shard of the log, and differs from the entry's own index.
    index: u64,
    tree_size: u64,
    root: Vec<u8>,
    path: Vec<[u8; 32]>,
    checkpoint: Option<String>,
}

/// What is known once an entry has passed every check.
pub(super) struct Logged<'a> {
    pub log: &'a Log,
    /// The time that the log signed in its promise.
    pub time: Option<Timestamp>,
    /// Whether the entry leads to a checkpoint that the log signed.
    pub is_included: bool,
}

impl LogEntry {
    pub fn read(entry: Json<'_>) -> Result<Self, BundleError> {
        let [kind, promise, proof] =
            entry.pick(["kindVersion", "inclusionPromise", "inclusionProof"]);
        Ok(Self {
            log_id: bytes(entry.get("logId").get("keyId"), "a log's id")?,
            index: count(entry.get("logIndex"), "a log entry's index")?,
            kind: kind.get("kind").text().into(),
            version: kind.get("version").text().into(),
            body: bytes(entry.get("canonicalizedBody"), "a log entry's body")?,
            integrated_time: count(entry.get("integratedTime"), "a log entry's time")?,
            promise: if promise.is_absent_or_null() {
                None
            } else {
                Some(bytes(
                    promise.get("signedEntryTimestamp"),
                    "a log's promise",
                )?)
            },
            proof: if proof.is_absent_or_null() {
                None
            } else {
                Some(InclusionProof::read(proof)?)
            },
        })
    }

    /// Runs every check on the entry. A first-version bundle needs the log's promise, and a later one a
    /// proof with a checkpoint. Whatever else is there must hold too.
    pub fn verify<'a>(
        &self,
        signing: Signing<'_>,
        root: &'a SigstoreRoot,
        is_first_version: bool,
    ) -> Result<Logged<'a>, BundleError> {
        let mut logs = root.transparency_logs.iter();
        let log = logs
            .find(|log| log.id == self.log_id)
            .ok_or(BundleError::UnknownLog)?;
        let key = log
            .key
            .as_ref()
            .ok_or(BundleError::UnsupportedAlgorithm("a kind of log key"))?;
        log_body::check(&self.body, &self.kind, &self.version, signing)?;

        let time = match &self.promise {
            Some(promise) => Some(self.verify_promise(promise, key)?),
            None if is_first_version => return Err(BundleError::NoPromise),
            None => None,
        };
        let mut is_included = false;
        if let Some(proof) = &self.proof {
            let computed = merkle::root(&self.body, proof.index, proof.tree_size, &proof.path);
            if computed.as_ref() != Some(&proof.root) {
                return Err(BundleError::Proof);
            }
            if let Some(note) = &proof.checkpoint {
                checkpoint::verify(note, proof.tree_size, &proof.root, &log.id, key)?;
                is_included = true;
            }
        }
        if !is_included && !is_first_version {
            return Err(match self.proof {
                Some(_) => BundleError::Checkpoint("is missing"),
                None => BundleError::NoProof,
            });
        }
        Ok(Logged {
            log,
            time,
            is_included,
        })
    }

    /// Rekor signs these four members as canonical JSON.
    fn verify_promise(&self, promise: &[u8], key: &PublicKey) -> Result<Timestamp, BundleError> {
        let message = format!(
            r#"{{"body":"{}","integratedTime":{},"logID":"{}","logIndex":{}}}"#,
            STANDARD.encode_to_string(&self.body),
            self.integrated_time,
            hex::encode(&self.log_id),
            self.index
        );
        key.verify(&[message.as_bytes()], promise)
            .map_err(|_| BundleError::Promise)?;
        let seconds = i64::try_from(self.integrated_time).unwrap_or(i64::MAX);
        Timestamp::from_second(seconds).map_err(|_| BundleError::Malformed("a log entry's time"))
    }
}

impl InclusionProof {
    fn read(proof: Json<'_>) -> Result<Self, BundleError> {
        const HASH: &str = "a hash of an inclusion proof";

        let mut path = Vec::new();
        for hash in list(
            proof.get("hashes"),
            "hashes in an inclusion proof",
            LONGEST_PATH,
        )? {
            path.push(
                bytes(hash, HASH)?
                    .try_into()
                    .map_err(|_| BundleError::Malformed(HASH))?,
            );
        }
        Ok(Self {
            index: count(proof.get("logIndex"), "an inclusion proof's index")?,
            tree_size: count(proof.get("treeSize"), "an inclusion proof's tree size")?,
            root: bytes(proof.get("rootHash"), HASH)?,
            path,
            checkpoint: proof
                .get("checkpoint")
                .get("envelope")
                .as_str()
                .map(Into::into),
        })
    }
}
