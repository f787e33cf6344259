//! Makes a record from a report and the evidence that was read for it.

use perito_core::report::{Format, Outcome};
use perito_encoding::digest::Digest;
use perito_encoding::json::Json;
use perito_evidence::crypto::intoto;
use perito_evidence::formats::dunstan::canonical::to_canonical;
use perito_evidence::formats::dunstan::checked::CheckedRecord;
use perito_evidence::formats::dunstan::claims::{ClaimRow, roll_up};
use perito_evidence::formats::dunstan::consistency::{
    evidence_digest, in_toto_subjects, rows_digest,
};
use perito_evidence::formats::dunstan::revision::{OWN_CHECKER, PREDICATE_PREFIX, Rules};
use perito_evidence::formats::dunstan::{schema, verify};
use serde::Serialize;
use serde_json::{Value, json};

use super::block::parse_strictly;
use super::error::RecordError;
use super::report::AgentReport;

/// What a record says about itself.
pub struct RecordMetadata<'a> {
    /// The repository, as GitHub spells it.
    pub repository: &'a str,
    /// The digest of the program that is running.
    pub checker_digest: Digest,
    /// The name of the record's file, for the commands that it suggests.
    pub file_name: &'a str,
    /// Who will sign it.
    pub signer: Option<RecordSigner<'a>>,
}

/// Who signs a record.
pub struct RecordSigner<'a> {
    /// Their principal in an allowed-signers file.
    pub issuer: &'a str,
    /// Their key's fingerprint, as `ssh-keygen -l` prints it.
    pub key_fingerprint: &'a str,
}

/// A record that Perito's own checks accept.
pub struct DunstanRecord {
    pub(super) statement: Value,
    rows: Vec<ClaimRow>,
}

/// One claim and its verdict, for display.
pub struct RecordRow<'a> {
    /// What the claim is about.
    pub topic: &'static str,
    /// What the block says.
    pub declared: &'a Value,
    /// What the evidence shows.
    pub observed: &'a Value,
    /// Whether the two agree.
    pub verdict: Outcome,
    /// Dunstan's code for why the claim does not pass.
    pub reason: Option<&'a str>,
}

impl DunstanRecord {
    /// Judges the report's claims by `evidence`, which must have the shape of the format's `evidence`.
    pub fn new(
        report: &AgentReport,
        evidence: &impl Serialize,
        metadata: &RecordMetadata<'_>,
    ) -> Result<Self, RecordError> {
        let evidence =
            serde_json::to_value(evidence).map_err(|error| RecordError::Json(error.to_string()))?;
        let assurance = match &metadata.signer {
            Some(signer) => json!({
                "status": "signed",
                "issuer": signer.issuer,
                "keyFingerprint": signer.key_fingerprint,
            }),
            None => json!({ "status": "unsigned", "issuer": "self-generated" }),
        };
        let file = shlex::try_quote(metadata.file_name).unwrap_or("RECORD".into());
        // The rows and digests are computed from a record that has passed its schema, so those
        // members start with values that only have the right shape.
        let no_rows: [ClaimRow; 0] = [];
        let mut statement = json!({
            "_type": intoto::STATEMENT_TYPE,
            "subject": [],
            "predicateType": format!("{PREDICATE_PREFIX}v0.1"),
            "predicate": {
                "spec": Rules::WRITTEN.revision.to_string(),
                "checker": {
                    "name": OWN_CHECKER,
                    "version": env!("CARGO_PKG_VERSION"),
                    "digest": { "sha256": metadata.checker_digest },
                },
                "report": report.origin,
                "block": report.block,
                "subject": {
                    "repository": metadata.repository,
                    "pullRequest": member(&evidence, "/pullRequest/number"),
                    "headSha": member(&evidence, "/pullRequest/headSha"),
                    "mergeSha": member(&evidence, "/pullRequest/mergeSha"),
                },
                "evidence": evidence,
                "claims": no_rows,
                "verdict": roll_up(&no_rows),
                "digests": { "claims": Digest::of(""), "evidence": Digest::of("") },
                "rerun": {
                    "offline": format!("perito verify {file}"),
                    "online": format!("perito handback rerun {file}"),
                },
                "assurance": assurance,
            },
        });
        let text = statement.to_string();
        let document = parse_strictly(&text)?;
        let draft = document.root();
        let rows = compute_rows(draft)?;
        for (pointer, value) in [
            ("/subject", in_toto_subjects(draft).into()),
            ("/predicate/claims", json!(rows)),
            ("/predicate/verdict", json!(roll_up(&rows))),
            ("/predicate/digests/claims", json!(rows_digest(&rows))),
            ("/predicate/digests/evidence", json!(evidence_digest(draft))),
        ] {
            if let Some(member) = statement.pointer_mut(pointer) {
                *member = value;
            }
        }
        Ok(Self { statement, rows })
    }

    /// The record's file. It is canonical JSON, which is the only form that a signature may cover.
    pub fn bytes(&self) -> Vec<u8> {
        to_canonical(&self.statement).into()
    }

    /// Calls `sign` with the SSH signature's namespace and message.
    pub fn sign<T>(&self, sign: impl FnOnce(&str, &[u8]) -> T) -> T {
        sign(Format::DunstanRecord.name(), &self.bytes())
    }

    /// The verdict on all the claims together.
    pub fn verdict(&self) -> Outcome {
        roll_up(&self.rows)
    }

    /// The claims, in the record's order.
    pub fn rows(&self) -> impl Iterator<Item = RecordRow<'_>> {
        self.rows.iter().map(|row| RecordRow {
            topic: row.topic(),
            declared: &row.declared,
            observed: &row.observed,
            verdict: row.verdict,
            reason: row.reason.as_deref(),
        })
    }

    /// The changed files that decide what CI runs, and so could have shaped the evidence.
    pub fn changed_workflows(&self) -> Vec<&str> {
        let entries = member(&self.statement, "/predicate/evidence/files/entries");
        let mut paths = Vec::new();
        for entry in entries.as_array().into_iter().flatten() {
            for pointer in ["/path", "/previousPath"] {
                if let Some(path) = member(entry, pointer).as_str()
                    && path.starts_with(".github/workflows/")
                {
                    paths.push(path);
                }
            }
        }
        paths
    }
}

pub(super) fn member<'a>(statement: &'a Value, pointer: &str) -> &'a Value {
    statement.pointer(pointer).unwrap_or(&Value::Null)
}

fn compute_rows(statement: Json<'_>) -> Result<Vec<ClaimRow>, RecordError> {
    schema::check_record(statement, Rules::WRITTEN)?;
    let predicate = statement.get("predicate");
    if verify::has_overlong_list(predicate) {
        return Err(RecordError::OverlongList);
    }
    Ok(CheckedRecord::read(predicate, Rules::WRITTEN)?.rows)
}
