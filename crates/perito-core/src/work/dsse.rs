//! What can be said of a signed payload that Perito does not interpret.

use perito_encoding::text::{list_some, plural};
use perito_evidence::crypto::intoto::Metadata;
use perito_evidence::formats::dsse::{OpaqueStatement, name_of};

use super::summary::{Work, WorkSummary};
use crate::crosscheck::repository::{RecordedChanges, RecordedCommit};
use crate::report::story::{Actor, Assurance, Category, Item, Outline, OutlineBuilder};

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
