//! Plain DSSE envelopes: signed by a key that the receiver must supply, round a payload that Perito does
//! not interpret.

use std::collections::HashMap;
use std::sync::OnceLock;

use super::result::{Examined, Inconclusive, Work, WorkSummary};
use crate::crosscheck::file::{ComparedFile, Comparison, PrefixDigests, SAVED_AGAIN};
use crate::crosscheck::repository::{RecordedChanges, RecordedCommit};
use crate::crypto::dsse::{Payload, Signature};
use crate::crypto::intoto::{self, NoStatement, Statement, Subject};
use crate::encoding::text::{list_some, plural, quote};
use crate::report::story::{Actor, Assurance, Category, Item, Outline, OutlineBuilder};
use crate::report::{Check, CheckCode, Format};
use crate::review::file_name;
use crate::trust::Trust;

/// Tries every named key on every signature. A `keyid` is unsigned, so it decides nothing.
pub(crate) fn check_signatures(
    payload_type: &str,
    payload: &Payload,
    signatures: &[Signature],
    trust: &Trust,
) -> Examined {
    let mut examined = Examined::default();
    let readable: Option<Vec<_>> = signatures
        .iter()
        .map(|signature| signature.bytes.as_deref())
        .collect();
    let keys = trust.public_keys();
    match readable {
        None => examined.checks.push(Check::fail(CheckCode::Signature, "A signature is not a string of base64.")),
        Some(signatures) if signatures.is_empty() => {
            examined.checks.push(Check::fail(CheckCode::Signature, "The envelope has no signature."));
        }
        Some(_) if keys.is_empty() => examined.leave_open(
            CheckCode::Signature,
            "An envelope does not carry its key. Name the signer's whole public key; a key id is not enough."
                .into(),
        ),
        Some(signatures) => {
            let verify = |key| {
                signatures.iter().find_map(|signature| payload.verify(payload_type, key, signature).ok())
            };
            examined.signatures = keys.iter().filter_map(verify).collect();
            if examined.signatures.is_empty() {
                examined
                    .checks
                    .push(Check::skipped(CheckCode::Signature, "no named key verifies any of its signatures."));
                examined.left_open = Some(Inconclusive::NoNamedKeyVerifies);
            } else {
                examined
                    .checks
                    .push(Check::pass(CheckCode::Signature, "An Ed25519 signature holds under a key that you named."));
            }
        }
    }
    examined
}

/// Reads a payload that is of no format that Perito interprets.
pub(crate) fn examine_contents(
    payload_type: String,
    payload: Payload,
    statement: Result<Statement, NoStatement>,
) -> Examined {
    let format = Format::DsseEnvelope;
    let (subjects, predicate_type, checks) = match statement {
        _ if payload_type != intoto::PAYLOAD_TYPE => Default::default(),
        Ok(Statement {
            subjects,
            predicate_type,
        }) => (
            subjects,
            Some(predicate_type),
            vec![Check::pass(
                CheckCode::Payload,
                "The payload is an in-toto statement.",
            )],
        ),
        Err(NoStatement::NotJson(error)) if error.is_limit() => {
            return Examined::over_limit(Some(format), &error);
        }
        Err(problem) => {
            return Examined::invalid(
                Some(format),
                Check::fail(CheckCode::Payload, problem.to_string()),
            );
        }
    };
    let work = OpaqueStatement {
        payload_type,
        payload,
        subjects,
        predicate_type,
        by_digest: OnceLock::new(),
    };
    Examined {
        work: Some(Box::new(work)),
        ..Examined::new(format, checks)
    }
}

struct OpaqueStatement {
    payload_type: String,
    payload: Payload,
    subjects: Vec<Subject>,
    predicate_type: Option<String>,
    /// The indexes of the subjects, since each of a folder's files is looked up.
    by_digest: OnceLock<HashMap<String, Vec<usize>>>,
}

impl OpaqueStatement {
    fn with_digest(&self, digest: &str) -> impl Iterator<Item = &Subject> {
        let by_digest = self.by_digest.get_or_init(|| {
            let mut by_digest = HashMap::<_, Vec<_>>::new();
            for (index, subject) in self.subjects.iter().enumerate() {
                for (_, digest) in &subject.digests {
                    by_digest
                        .entry(digest.to_ascii_lowercase())
                        .or_default()
                        .push(index);
                }
            }
            by_digest
        });
        by_digest
            .get(digest)
            .into_iter()
            .flatten()
            .filter_map(|index| self.subjects.get(*index))
    }
}

fn name_of(subject: &Subject) -> &str {
    subject.name.as_deref().unwrap_or("(unnamed)")
}

impl Work for OpaqueStatement {
    fn read(&self) -> WorkSummary {
        let synopsis = match self.predicate_type {
            Some(_) => format!(
                "A statement about {}. Its predicate was not interpreted.",
                plural(self.subjects.len(), "subject")
            ),
            None => "A payload that was not interpreted.".to_owned(),
        };
        let integrity_note = "The payload is as it was signed.".to_owned();
        let mut reading = WorkSummary {
            integrity_note,
            synopsis,
            ..WorkSummary::default()
        };
        reading.note("Subjects", list_some(self.subjects.iter().map(name_of)));
        reading.note("Predicate", self.predicate_type.clone().unwrap_or_default());
        reading.note("Payload", &self.payload_type);
        reading
    }

    fn into_outline(self: Box<Self>) -> Outline {
        let mut builder = OutlineBuilder::default();
        for subject in &self.subjects {
            let notes = subject
                .digests
                .iter()
                .map(|(algorithm, digest)| format!("{algorithm}: {digest}"))
                .collect();
            let item = Item {
                code: name_of(subject).into(),
                notes,
                ..Item::new("Subject", Assurance::Stated)
            };
            builder.add("Subjects", Category::Change, Actor::System, vec![item]);
        }
        let code = self.predicate_type.unwrap_or(self.payload_type);
        let item = Item {
            code,
            output: self.payload.text().into(),
            ..Item::new("Payload", Assurance::Stated)
        };
        builder.add(
            "Not interpreted",
            Category::Other,
            Actor::System,
            vec![item],
        );
        builder.finish()
    }

    fn changes(&self) -> RecordedChanges {
        let ids = self
            .subjects
            .iter()
            .filter_map(|subject| subject.digest("gitCommit"));
        let commits = ids
            .map(|id| RecordedCommit {
                id: id.to_owned(),
                ..RecordedCommit::default()
            })
            .collect();
        RecordedChanges {
            commits,
            ..RecordedChanges::default()
        }
    }

    fn hold_against(&mut self, artifact: &ComparedFile, _: PrefixDigests<'_>) -> Comparison {
        let own = [
            ("sha256", artifact.sha256.to_string()),
            ("sha512", artifact.sha512.clone()),
        ];
        // A subject that gives both digests must match in both.
        let agreement = |subject: &Subject| {
            let compared = own
                .iter()
                .filter_map(|(name, own)| Some(subject.digest(name)?.eq_ignore_ascii_case(own)));
            compared.reduce(|one, other| one && other)
        };
        let mut candidates = own.iter().flat_map(|(_, digest)| self.with_digest(digest));
        if let Some(subject) = candidates.find(|subject| agreement(subject) == Some(true)) {
            return Comparison::Agrees(format!("It is the subject {}.", quote(name_of(subject))));
        }
        if artifact
            .normalised_digests
            .iter()
            .any(|digest| self.with_digest(&digest.to_string()).next().is_some())
        {
            return Comparison::Contradicts(format!("It would be a subject, but {SAVED_AGAIN}."));
        }
        if !artifact.is_named {
            return Comparison::Unrelated;
        }
        let mut namesakes = self
            .subjects
            .iter()
            .filter(|subject| file_name(name_of(subject)) == file_name(&artifact.name));
        namesakes
            .find(|subject| agreement(subject) == Some(false))
            .map_or(Comparison::Unrelated, |subject| {
                let name = quote(name_of(subject));
                Comparison::Contradicts(format!(
                    "Its digest is not that of the subject {name}, or of any other."
                ))
            })
    }

    fn statement(&self) -> Option<&[u8]> {
        Some(self.payload.bytes())
    }
}
