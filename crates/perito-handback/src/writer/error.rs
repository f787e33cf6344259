//! Why a block or a record cannot be written.

use perito_encoding::json::FieldError;
use perito_encoding::limits;

/// Why a block or a record cannot be written, or a record cannot be run again.
#[derive(Debug, thiserror::Error)]
pub enum RecordError {
    /// What would be written does not fit the format.
    #[error("the format cannot hold this: {member} {reason}")]
    Shape {
        /// The member, as a JSON pointer.
        member: String,
        /// What is wrong with it.
        reason: String,
    },
    /// The record would not be strict JSON, as when its block nests too deeply.
    #[error("the record would not be strict JSON: {0}")]
    Json(String),
    /// Perito could not verify the record.
    #[error(
        "a record may list at most {} references, tests, closing issues or close events",
        limits::RECORD_LIST
    )]
    OverlongList,
    /// The earlier record is damaged, or is not one that Perito can check.
    #[error("it is not an intact Dunstan record; `perito verify` says why")]
    NotIntact,
    /// The earlier record is about a merge request.
    #[error("it is a GitLab record, and Perito reads only GitHub")]
    GitLab,
}

impl From<FieldError> for RecordError {
    fn from(FieldError { member, reason }: FieldError) -> Self {
        let reason = reason.trim_end_matches('.').to_owned();
        Self::Shape { member, reason }
    }
}
