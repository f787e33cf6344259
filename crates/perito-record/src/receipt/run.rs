//! A wrapped run, and the receipt that follows from it.

use std::collections::{BTreeMap, HashMap};

use base64_simd::STANDARD;
use perito_encoding::digest::Digest;
use perito_encoding::js_regex::pattern;
use perito_encoding::json::Document;
use perito_encoding::time::Timestamp;
use perito_evidence::formats::proctor::derive::{
    claims, consistency, git_operations, score, tests_run,
};
use perito_evidence::formats::proctor::receipt::{
    Claim, CommandRecord, GitOperation, Integrity, Ledger, Mutation, Receipt, SignatureMember,
    Snapshot, Tool,
};
use perito_evidence::formats::proctor::signature::chain_links;
use perito_evidence::formats::proctor::verify::KNOWN_VERSION;

use super::findings::findings;

/// The folder is not published, since its path could name the user.
const FOLDER: &str = ".";

/// Why a receipt could not be written.
#[derive(Debug, thiserror::Error)]
#[error("the receipt cannot be written as JSON: {0}")]
pub struct ReceiptError(String);

/// The files of a folder at one moment.
pub struct FileHashes {
    /// When they were read.
    pub time: Timestamp,
    /// The commit that was checked out, if any.
    pub git_head: Option<String>,
    /// Each file's SHA-256 in hex, by its path.
    pub files: BTreeMap<String, String>,
}

/// What is known of a file that differs between the two snapshots.
#[derive(Default)]
pub struct ChangedFile {
    /// Its text before and after. A side is empty if it is missing, binary or very large.
    pub texts: [String; 2],
    /// The diff to publish, if any.
    pub diff: Option<String>,
    /// Whether git's index lacks it.
    pub is_outside_git: bool,
}

/// One run of a command. Every text in it must be fit to publish.
pub struct WrappedRun {
    /// The command and its arguments.
    pub command: Vec<String>,
    /// For a command that was killed or could not start, the code that a shell would give.
    pub exit_code: i32,
    /// The signal that killed it.
    pub signal: Option<i32>,
    /// What it printed.
    pub transcript: String,
    /// The files before it started.
    pub before: FileHashes,
    /// The files after it ended.
    pub after: FileHashes,
    /// By path, the files that differ.
    pub changed: HashMap<String, ChangedFile>,
    /// The text that holds the claims, if it is not the transcript.
    pub claims: Option<String>,
    /// Whether an unproven claim lowers the score.
    pub is_strict: bool,
}

impl WrappedRun {
    /// The signed receipt's file. `public_key` is a SubjectPublicKeyInfo in DER, and `sign` makes an
    /// Ed25519 signature with its private half.
    pub fn into_receipt(
        mut self,
        public_key: &[u8],
        sign: impl FnOnce(&[u8]) -> [u8; 64],
    ) -> Result<Vec<u8>, ReceiptError> {
        let claims_text = self.claims.take();
        let changed = std::mem::take(&mut self.changed);
        let is_strict = self.is_strict;
        let ledger = self.into_ledger(&changed)?;
        let mut receipt = Receipt {
            schema_version: 1,
            tool: Tool {
                name: "proctor",
                version: KNOWN_VERSION,
                producer: format!("perito/{}", env!("CARGO_PKG_VERSION")),
            },
            run_id: ledger.run_id.clone(),
            created_at: ledger.ended_at.clone(),
            cwd: FOLDER.to_owned(),
            command: ledger.command.clone(),
            claims: judged_claims(
                &ledger,
                claims_text.as_deref().unwrap_or(&ledger.transcript),
            ),
            ledger,
            findings: Vec::new(),
            integrity: Integrity::default(),
            status: String::new(),
            signed: None,
        };
        let contents = changed
            .iter()
            .map(|(path, file)| (path.as_str(), file.texts.join("\n")))
            .collect();
        receipt.findings = findings(&receipt, &contents);
        receipt.integrity = score::integrity(&receipt, is_strict);
        receipt.status = score::status(&receipt).to_owned();

        let message = as_proctor_reads_it(&receipt, |json| json.root().stringify())?;
        receipt.signed = Some(SignatureMember {
            algorithm: "Ed25519",
            public_key: STANDARD.encode_to_string(public_key),
            signature: STANDARD.encode_to_string(sign(message.as_bytes())),
        });
        let mut file = serde_json::to_vec_pretty(&receipt).map_err(ReceiptError::of)?;
        file.push(b'\n');
        Ok(file)
    }

    fn into_ledger(self, changed: &HashMap<String, ChangedFile>) -> Result<Ledger, ReceiptError> {
        let (started_at, ended_at) = (time_text(self.before.time), time_text(self.after.time));
        let transcript_hash = Digest::of(&self.transcript).to_string();
        let record = CommandRecord {
            id: "cmd-001",
            argv: self.command.clone(),
            cwd: FOLDER.to_owned(),
            started_at: started_at.clone(),
            ended_at: ended_at.clone(),
            duration_ms: self.after.time.as_millisecond() - self.before.time.as_millisecond(),
            exit_code: self.exit_code.into(),
            signal: self.signal.map(|signal| signal.to_string()),
            actually_ran: true,
            output_hash: transcript_hash.clone(),
            sensitive: self
                .command
                .iter()
                .any(|word| pattern!("(?i)token|secret|password|key").is_in(word)),
        };
        let mut ledger = Ledger {
            run_id: consistency::run_id(&started_at),
            cwd: FOLDER.to_owned(),
            exit_code: record.exit_code,
            transcript_hash,
            commands: vec![record],
            mutations: self.mutations(changed),
            tests: tests_run::results_in(&self.transcript),
            git_operations: printed_git_operations(&self.transcript, &ended_at),
            started_at,
            ended_at,
            command: self.command,
            transcript: self.transcript,
            before: Snapshot::default(),
            after: Snapshot::default(),
            chain: Vec::new(),
        };
        // The chain does not cover the snapshots, so it is made before they are added.
        ledger.chain = as_proctor_reads_it(&ledger, |json| {
            chain_links(json.root()).map(|(_, link)| link).collect()
        })?;
        ledger.before = snapshot(self.before);
        ledger.after = snapshot(self.after);
        Ok(ledger)
    }

    fn mutations(&self, changed: &HashMap<String, ChangedFile>) -> Vec<Mutation> {
        let mut mutations = Vec::new();
        for (path, status, before, after) in
            consistency::differences(&self.before.files, &self.after.files)
        {
            let file = changed.get(path);
            mutations.push(Mutation {
                path: path.clone(),
                status,
                before_hash: before.cloned(),
                after_hash: after.cloned(),
                diff: file.and_then(|file| file.diff.clone()),
                outside_git: file.is_none_or(|file| file.is_outside_git),
            });
        }
        mutations
    }
}

impl ReceiptError {
    fn of(error: impl std::fmt::Display) -> Self {
        Self(error.to_string())
    }
}

fn judged_claims(ledger: &Ledger, text: &str) -> Vec<Claim> {
    let mut judge = claims::Judge::new(ledger);
    let mut judged = Vec::new();
    for (index, (line, kind)) in claims::claims_in(text).enumerate() {
        let judgement = judge.judge(kind, line);
        judged.push(Claim {
            id: claims::claim_id(index),
            text: line.to_owned(),
            kind,
            verdict: judgement.verdict,
            evidence: claims::references(ledger, judgement.support),
            reason: judgement.reason,
        });
    }
    judged
}

fn printed_git_operations(transcript: &str, time: &str) -> Vec<GitOperation> {
    let operations = git_operations::operations_in(transcript).into_iter();
    operations
        .map(|(command, risk, flags)| GitOperation {
            command: command.to_owned(),
            risk,
            flags: flags.into_iter().map(String::from).collect(),
            cwd: FOLDER.to_owned(),
            timestamp: time.to_owned(),
        })
        .collect()
}

fn snapshot(hashes: FileHashes) -> Snapshot {
    Snapshot {
        captured_at: time_text(hashes.time),
        git_head: hashes.git_head,
        tracked_hash: consistency::tracked_hash(&hashes.files),
        files: hashes.files,
    }
}

fn time_text(time: Timestamp) -> String {
    format!("{time:.3}")
}

/// Proctor hashes and signs JSON as JavaScript writes it again, so a value takes the same way here.
fn as_proctor_reads_it<T>(
    value: &impl serde::Serialize,
    read: impl FnOnce(&Document<'_>) -> T,
) -> Result<T, ReceiptError> {
    let text = serde_json::to_string(value).map_err(ReceiptError::of)?;
    Ok(read(&Document::parse(&text).map_err(ReceiptError::of)?))
}
