//! Plain DSSE envelopes, whose payload Perito does not interpret beyond the files that it names.

use std::collections::HashMap;
use std::sync::OnceLock;

use perito_encoding::digest::Digest;
use perito_encoding::text::{file_name, quote};

use crate::check::Check;
use crate::check_code::CheckCode;
use crate::checklist::{Checked, Checklist, json_limit_reason};
use crate::compared_file::{ComparedFile, Comparison, LookupKey, SAVED_AGAIN};
use crate::crypto::dsse::Payload;
use crate::crypto::intoto::{self, Metadata, MetadataError, Subject};
use crate::crypto::signed::Signed;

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
pub struct OpaqueStatement {
    /// `None` for a signature on a file's digest, whose only subject is that file.
    pub payload: Option<Payload>,
    /// `None` unless the payload's type is in-toto's.
    pub metadata: Option<Metadata>,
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

    pub fn subjects(&self) -> &[Subject] {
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

pub fn name_of(subject: &Subject) -> &str {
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
