//! A work tree at one moment, as Perito's recorder saw it.

use perito_encoding::digest::Digest;
use serde::{Deserialize, Serialize};

/// The digests of a work tree. With these, the review need not guess whether code has changed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TreeState {
    /// Names this exact state: the commit that was checked out, and each change from it.
    pub id: Digest,
    /// The digest of all files but those that are exempt by default. Committing does not change it.
    pub code: Digest,
    /// The deepest folder that holds all of the project's tests. It is empty for the top folder.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub tests_folder: String,
    /// For each folder and language, one of the tests that git tracks but keeps off the disk, as a sparse
    /// checkout does. An empty path stands for too many to list.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tests_off_disk: Vec<String>,
    /// For a check: whether the change uses code that the work wrote and git ignores.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub uses_ignored_code: bool,
}
