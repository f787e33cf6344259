//! in-toto statements (github.com/in-toto/attestation).

use crate::json::Json;

pub(crate) const PAYLOAD_TYPE: &str = "application/vnd.in-toto+json";
pub(crate) const STATEMENT_TYPE: &str = "https://in-toto.io/Statement/v1";

/// Something that a statement is about.
pub(crate) struct Subject {
    pub name: Option<String>,
    /// Each with its algorithm first.
    pub digests: Vec<(String, String)>,
}

impl Subject {
    /// Reads a statement's subjects: one or more, each with one or more digests.
    pub fn read_all(subjects: Json<'_>) -> Option<Vec<Self>> {
        let read = |subject: Json<'_>| {
            let digests = subject
                .get("digest")
                .members()
                .map(|(name, value)| Some((name.text().into(), value.as_str()?.into())));
            let digests = digests.collect::<Option<Vec<_>>>().filter(|digests| !digests.is_empty())?;
            Some(Self { name: subject.get("name").as_str().map(Into::into), digests })
        };
        subjects.items().map(read).collect::<Option<Vec<_>>>().filter(|subjects| !subjects.is_empty())
    }

    pub fn digest(&self, algorithm: &str) -> Option<&str> {
        self.digests.iter().find(|(name, _)| name == algorithm).map(|(_, digest)| digest.as_str())
    }
}
