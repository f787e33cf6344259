//! in-toto statements (github.com/in-toto/attestation), and the older links and layouts
//! (github.com/in-toto/specification).

use perito_encoding::json::{Document, Json, JsonError};

pub const PAYLOAD_TYPE: &str = "application/vnd.in-toto+json";
pub const STATEMENT_TYPE: &str = "https://in-toto.io/Statement/v1";

/// Version 0.1 has the same members as version 1, and many builders still write it.
const OLD_STATEMENT_TYPE: &str = "https://in-toto.io/Statement/v0.1";

/// Whether this is in-toto's payload type, or one that names a predicate, such as
/// `application/vnd.in-toto.provenance+json`.
pub(crate) fn is_payload_type(payload_type: &str) -> bool {
    let predicate = payload_type
        .strip_prefix("application/vnd.in-toto.")
        .and_then(|rest| rest.strip_suffix("+json"));
    payload_type == PAYLOAD_TYPE || predicate.is_some_and(|name| !name.is_empty())
}

/// An in-toto payload, as far as it can be read without knowing its predicate.
pub enum Metadata {
    Statement {
        subjects: Vec<Subject>,
        predicate_type: String,
    },
    /// The record of one step of a supply chain, with the files that the step produced.
    Link {
        name: String,
        products: Vec<Subject>,
    },
    /// The plan of a supply chain.
    Layout { expires: String },
    /// A `_type` that Perito does not know. Its members may mean anything, so none is read.
    Unknown { described_type: String },
}

#[derive(Debug, thiserror::Error)]
pub enum MetadataError {
    #[error("The payload is not JSON: {0}.")]
    NotJson(JsonError),
    #[error("In the payload, {0}.")]
    RepeatedName(JsonError),
    #[error("The payload is not an in-toto statement with subjects and a predicate type.")]
    Malformed,
}

impl Metadata {
    pub fn read(document: &Document<'_>) -> Result<Self, MetadataError> {
        if let Some(repeated) = document.repeated_name() {
            return Err(MetadataError::RepeatedName(repeated.clone()));
        }
        let root = document.root();
        if !root.is_object() {
            return Err(MetadataError::Malformed);
        }
        let metadata_type = root.get("_type");
        Ok(match &*metadata_type.text() {
            STATEMENT_TYPE | OLD_STATEMENT_TYPE => {
                let [subjects, predicate_type] = root.pick(["subject", "predicateType"]);
                Self::Statement {
                    subjects: Subject::read_all(subjects).ok_or(MetadataError::Malformed)?,
                    predicate_type: predicate_type
                        .as_str()
                        .ok_or(MetadataError::Malformed)?
                        .into(),
                }
            }
            "link" => Self::Link {
                name: root.get("name").text().into(),
                products: root
                    .get("products")
                    .members()
                    .filter_map(|(name, digests)| Subject::read(name, digests))
                    .collect(),
            },
            "layout" => Self::Layout {
                expires: root.get("expires").text().into(),
            },
            _ => Self::Unknown {
                described_type: metadata_type.describe(),
            },
        })
    }

    /// The files that it vouches for.
    pub fn subjects(&self) -> &[Subject] {
        match self {
            Self::Statement { subjects, .. } => subjects,
            Self::Link { products, .. } => products,
            Self::Layout { .. } | Self::Unknown { .. } => &[],
        }
    }
}

/// Something that a statement is about.
pub struct Subject {
    pub name: Option<String>,
    /// Pairs of an algorithm and a digest.
    pub digests: Box<[(String, String)]>,
}

impl Subject {
    /// Reads a statement's subjects. There must be at least one, and each needs a digest.
    pub fn read_all(subjects: Json<'_>) -> Option<Vec<Self>> {
        let mut all = Vec::new();
        for subject in subjects.items() {
            let [name, digests] = subject.pick(["name", "digest"]);
            all.push(Self::read(name, digests)?);
        }
        if all.is_empty() { None } else { Some(all) }
    }

    fn read(name: Json<'_>, digests: Json<'_>) -> Option<Self> {
        let mut pairs = Vec::new();
        for (algorithm, digest) in digests.members() {
            pairs.push((algorithm.text().into(), digest.as_str()?.into()));
        }
        if pairs.is_empty() {
            return None;
        }
        Some(Self {
            name: name.as_str().map(Into::into),
            digests: pairs.into(),
        })
    }

    pub fn digest(&self, algorithm: &str) -> Option<&str> {
        let (_, digest) = self.digests.iter().find(|(name, _)| name == algorithm)?;
        Some(digest)
    }
}
