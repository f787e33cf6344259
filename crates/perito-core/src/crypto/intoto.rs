//! in-toto statements (github.com/in-toto/attestation).

use crate::encoding::json::{Document, Json, JsonError};

pub(crate) const PAYLOAD_TYPE: &str = "application/vnd.in-toto+json";
pub(crate) const STATEMENT_TYPE: &str = "https://in-toto.io/Statement/v1";

/// A statement whose predicate is not read.
pub(crate) struct Statement {
    pub subjects: Vec<Subject>,
    pub predicate_type: String,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum NoStatement {
    #[error("The payload is not JSON: {0}.")]
    NotJson(JsonError),
    #[error("In the payload, {0}.")]
    Ambiguous(JsonError),
    #[error("The payload is not an in-toto statement with subjects and a predicate type.")]
    Misshapen,
}

impl Statement {
    pub fn read(document: &Document<'_>) -> Result<Self, NoStatement> {
        if let Some(repeated) = document.repeated_name() {
            return Err(NoStatement::Ambiguous(repeated.clone()));
        }
        let [subjects, predicate_type] = document.root().pick(["subject", "predicateType"]);
        let (subjects, predicate_type) = Subject::read_all(subjects)
            .zip(predicate_type.as_str())
            .ok_or(NoStatement::Misshapen)?;
        Ok(Self {
            subjects,
            predicate_type: predicate_type.into(),
        })
    }
}

/// Something that a statement is about.
pub(crate) struct Subject {
    pub name: Option<String>,
    /// Each with its algorithm first.
    pub digests: Box<[(String, String)]>,
}

impl Subject {
    /// Reads a statement's subjects: one or more, each with one or more digests.
    pub fn read_all(subjects: Json<'_>) -> Option<Vec<Self>> {
        let read = |subject: Json<'_>| {
            let digests = subject
                .get("digest")
                .members()
                .map(|(name, value)| Some((name.text().into(), value.as_str()?.into())));
            let digests = digests
                .collect::<Option<Box<[_]>>>()
                .filter(|digests| !digests.is_empty())?;
            Some(Self {
                name: subject.get("name").as_str().map(Into::into),
                digests,
            })
        };
        subjects
            .items()
            .map(read)
            .collect::<Option<Vec<_>>>()
            .filter(|subjects| !subjects.is_empty())
    }

    pub fn digest(&self, algorithm: &str) -> Option<&str> {
        self.digests
            .iter()
            .find(|(name, _)| name == algorithm)
            .map(|(_, digest)| digest.as_str())
    }
}
