//! Plain DSSE envelopes, whose payload Perito does not interpret beyond the files that it names.

use std::collections::HashMap;
use std::sync::OnceLock;

use super::result::{Checked, Checklist, json_limit_reason};
use super::work::{Work, WorkSummary};
use crate::crosscheck::file::{ComparedFile, Comparison, LookupKey, SAVED_AGAIN};
use crate::crosscheck::repository::{RecordedChanges, RecordedCommit};
use crate::crypto::digest::Digest;
use crate::crypto::dsse::Payload;
use crate::crypto::intoto::{self, Metadata, MetadataError, Subject};
use crate::crypto::signed::Signed;
use crate::encoding::text::{file_name, list_some, plural, quote};
use crate::report::story::{Actor, Assurance, Category, Item, Outline, OutlineBuilder};
use crate::report::{Check, CheckCode};

/// Finishes the checks of an envelope. `metadata` is the result of reading the payload as in-toto
/// metadata. It is ignored unless the payload's type is in-toto's.
pub(crate) fn check_payload(
    mut checklist: Checklist,
    payload: Signed<Payload>,
    metadata: Result<Metadata, MetadataError>,
) -> Checked<OpaqueStatement> {
    if !intoto::is_payload_type(&payload.content().payload_type) {
        return checklist.finish(payload.map(|payload| Some(OpaqueStatement::new(payload, None))));
    }
    match &metadata {
        Ok(metadata) => checklist.record(check_metadata_type(metadata)),
        Err(MetadataError::NotJson(error)) if error.is_limit() => {
            checklist.leave_open(CheckCode::Limit, json_limit_reason(error));
        }
        Err(_) if payload.content().is_base64_twice() => {
            checklist.record(Check::fail(CheckCode::Payload, Payload::BASE64_TWICE));
        }
        Err(error) => checklist.record(Check::fail(CheckCode::Payload, error.to_string())),
    }
    checklist
        .finish(payload.map(|payload| Some(OpaqueStatement::new(payload, Some(metadata.ok()?)))))
}

fn check_metadata_type(metadata: &Metadata) -> Check {
    let kind = match metadata {
        Metadata::Statement { .. } => "statement",
        Metadata::Link { .. } => "link",
        Metadata::Layout { .. } => "layout",
        Metadata::Unknown { described_type } => {
            let message = format!(
                "The payload's _type is {described_type}, which Perito does not know, so it names no subject."
            );
            return Check::warn(CheckCode::StatementType, message);
        }
    };
    Check::pass(
        CheckCode::Payload,
        format!("The payload is an in-toto {kind}."),
    )
}

/// A signed payload whose meaning Perito does not know.
pub(crate) struct OpaqueStatement {
    /// `None` for a signature on a file's digest, whose only subject is that file.
    payload: Option<Payload>,
    /// `None` unless the payload's type is in-toto's.
    metadata: Option<Metadata>,
    /// The positions of the subjects that have each digest and each file name. It is built on first use,
    /// since most runs compare no file.
    index: OnceLock<HashMap<LookupKey, Vec<usize>>>,
}

impl OpaqueStatement {
    fn new(payload: Payload, metadata: Option<Metadata>) -> Self {
        Self {
            payload: Some(payload),
            metadata,
            index: OnceLock::new(),
        }
    }

    /// Stands for a signature on a file, which says nothing about that file.
    pub fn of_signed_file(file: Subject) -> Self {
        Self {
            payload: None,
            metadata: Some(Metadata::Statement {
                subjects: vec![file],
                predicate_type: String::new(),
            }),
            index: OnceLock::new(),
        }
    }

    pub fn payload(&self) -> Option<&[u8]> {
        self.payload.as_ref().map(|payload| payload.body.bytes())
    }

    /// Whether some subject has a digest of a file's content. A commit's id, for one, is not that.
    pub fn names_files(&self) -> bool {
        const ALGORITHMS: [&str; 3] = ["sha256", "sha384", "sha512"];
        let is_file = |it: &Subject| ALGORITHMS.iter().any(|name| it.digest(name).is_some());
        self.subjects().iter().any(is_file)
    }

    /// The last part of each subject's name.
    pub fn file_names(&self) -> Vec<String> {
        let names = self.subjects().iter().filter_map(|it| it.name.as_deref());
        names.map(|name| file_name(name).to_owned()).collect()
    }

    /// The digests and names of the subjects.
    pub fn lookup_keys(&self) -> Vec<LookupKey> {
        self.index().keys().cloned().collect()
    }

    /// Compares a file with the subjects. Subjects of the file's own name come first, so that one
    /// artifact cannot pass under the name of another.
    pub fn compare(&self, file: &ComparedFile) -> Comparison {
        let namesakes = self.namesakes(file);
        if let Some(subject) = namesakes
            .iter()
            .find(|subject| has_digests_of(subject, file) == Some(true))
        {
            return Comparison::MatchesNamesake(format!(
                "It is the subject {}.",
                quote(name_of(subject))
            ));
        }
        let was_saved_again = file.normalised_digests.iter().any(|digest| {
            *digest != file.sha256 && self.index().contains_key(&LookupKey::Sha256(*digest))
        });
        let by_digest = [
            LookupKey::Sha256(file.sha256),
            LookupKey::LongDigest(file.sha384.clone()),
            LookupKey::LongDigest(file.sha512.clone()),
        ];
        let same_content = by_digest
            .iter()
            .flat_map(|key| self.subjects_with(key))
            .find(|subject| has_digests_of(subject, file) == Some(true));

        match (namesakes.first(), same_content) {
            (Some(namesake), Some(other)) => Comparison::DiffersFromNamesake(format!(
                "It has the name of the subject {}, but the content of {}.",
                quote(name_of(namesake)),
                quote(name_of(other))
            )),
            (None, Some(subject)) => {
                Comparison::Agrees(format!("It is the subject {}.", quote(name_of(subject))))
            }
            (_, None) if was_saved_again => Comparison::DiffersFromNamesake(format!(
                "It would be a subject, but {SAVED_AGAIN}."
            )),
            (Some(namesake), None) => Comparison::DiffersFromNamesake(format!(
                "Its digest is not that of the subject {}, or of any other.",
                quote(name_of(namesake))
            )),
            (None, None) => Comparison::Unrelated,
        }
    }

    /// The subjects that have the file's name and a digest that Perito can compare. Of `linux/app`
    /// and `darwin/app`, the file `dist/linux/app` has only the first as its namesake.
    fn namesakes(&self, file: &ComparedFile) -> Vec<&Subject> {
        let key = LookupKey::FileName(file_name(&file.name).to_owned());
        let mut best: Vec<&Subject> = Vec::new();
        let mut most_shared = 1;
        for subject in self.subjects_with(&key) {
            let shared = file.shared_path_parts(name_of(subject));
            if shared < most_shared || has_digests_of(subject, file).is_none() {
                continue;
            }
            if shared > most_shared {
                best.clear();
                most_shared = shared;
            }
            best.push(subject);
        }
        best
    }

    fn subjects(&self) -> &[Subject] {
        self.metadata.as_ref().map_or(&[], Metadata::subjects)
    }

    fn subjects_with(&self, key: &LookupKey) -> impl Iterator<Item = &Subject> {
        let positions = self.index().get(key).into_iter().flatten();
        positions.filter_map(|position| self.subjects().get(*position))
    }

    fn index(&self) -> &HashMap<LookupKey, Vec<usize>> {
        self.index.get_or_init(|| {
            let mut index: HashMap<LookupKey, Vec<usize>> = HashMap::new();
            for (position, subject) in self.subjects().iter().enumerate() {
                let keys = [
                    subject
                        .digest("sha256")
                        .and_then(Digest::parse_typed)
                        .map(LookupKey::Sha256),
                    subject
                        .digest("sha512")
                        .or(subject.digest("sha384"))
                        .map(|digest| LookupKey::LongDigest(digest.to_ascii_lowercase())),
                    subject
                        .name
                        .as_deref()
                        .map(|name| LookupKey::FileName(file_name(name).to_owned())),
                ];
                for key in keys.into_iter().flatten() {
                    index.entry(key).or_default().push(position);
                }
            }
            index
        })
    }
}

fn name_of(subject: &Subject) -> &str {
    subject.name.as_deref().unwrap_or("(unnamed)")
}

/// Whether each SHA-2 digest that the subject gives is the file's. `None` if it gives none.
fn has_digests_of(subject: &Subject, file: &ComparedFile) -> Option<bool> {
    let mut all_match = None;
    for (algorithm, own) in [
        ("sha256", &file.sha256.to_string()),
        ("sha384", &file.sha384),
        ("sha512", &file.sha512),
    ] {
        if let Some(stated) = subject.digest(algorithm) {
            all_match = Some(all_match != Some(false) && stated.eq_ignore_ascii_case(own));
        }
    }
    all_match
}

impl Work for OpaqueStatement {
    fn summarise(&self) -> WorkSummary {
        let mut summary = WorkSummary {
            integrity_note: "The payload is as it was signed.".to_owned(),
            ..WorkSummary::default()
        };
        let Some(payload) = &self.payload else {
            summary.integrity_note = "The digest is as it was signed.".to_owned();
            summary.synopsis =
                "A signature on one file. What the file holds was not interpreted.".to_owned();
            for (algorithm, digest) in self.subjects().iter().flat_map(|file| &file.digests) {
                summary.note("Digest", format!("{algorithm}:{digest}"));
            }
            return summary;
        };
        summary.note("Subjects", list_some(self.subjects().iter().map(name_of)));
        summary.synopsis = match &self.metadata {
            Some(Metadata::Statement {
                subjects,
                predicate_type,
            }) => {
                summary.note("Predicate", predicate_type);
                format!(
                    "A statement about {}. Its predicate was not interpreted.",
                    plural(subjects.len(), "subject")
                )
            }
            Some(Metadata::Link { name, products }) => {
                summary.note("Step", name);
                format!(
                    "An in-toto link with {}. It was not checked against a layout.",
                    plural(products.len(), "product")
                )
            }
            Some(Metadata::Layout { expires }) => {
                summary.note("Expires", expires);
                "An in-toto layout. Its steps and its expiry were not checked.".to_owned()
            }
            Some(Metadata::Unknown { .. }) | None => {
                "A payload that was not interpreted.".to_owned()
            }
        };
        summary.note("Payload", &payload.payload_type);
        summary
    }

    fn into_outline(self) -> Outline {
        let mut builder = OutlineBuilder::default();
        for subject in self.subjects() {
            let digests = subject
                .digests
                .iter()
                .map(|(algorithm, digest)| format!("{algorithm}: {digest}"));
            let item = Item {
                code: name_of(subject).into(),
                notes: digests.collect(),
                ..Item::new("Subject", Assurance::Stated)
            };
            builder.add("Subjects", Category::Change, Actor::System, vec![item]);
        }
        let Some(payload) = self.payload else {
            return builder.finish();
        };
        let code = match self.metadata {
            Some(Metadata::Statement { predicate_type, .. }) => predicate_type,
            _ => payload.payload_type,
        };
        let item = Item {
            code,
            output: payload.body.text().into(),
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
            .subjects()
            .iter()
            .filter_map(|subject| subject.digest("gitCommit"));
        let commits = ids.map(|id| RecordedCommit {
            id: id.to_owned(),
            ..RecordedCommit::default()
        });
        RecordedChanges {
            commits: commits.collect(),
            ..RecordedChanges::default()
        }
    }
}
