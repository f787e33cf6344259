//! What is kept of a call's input for people to read.

use std::collections::BTreeMap;

use perito_encoding::json::Json;
use perito_encoding::text::clip;

/// The members that say what a call was about.
const BRIEF_MEMBERS: [&str; 13] = [
    "file_path",
    "filePath",
    "dir_path",
    "notebook_path",
    "path",
    "pattern",
    "url",
    "query",
    "description",
    "subject",
    "skill",
    "task_id",
    "subagent_type",
];
const BRIEF_LENGTH: usize = 300;

/// The whole input.
pub(crate) fn whole(input: Json<'_>) -> Option<String> {
    input.exists().then(|| input.raw().to_owned())
}

/// For a tool whose input bears on no file's content.
pub(crate) fn brief(input: Json<'_>) -> Option<String> {
    let mut members = BTreeMap::new();
    for (name, value) in BRIEF_MEMBERS.into_iter().zip(input.pick(BRIEF_MEMBERS)) {
        if let Some(text) = value.as_str() {
            members.insert(name, clip(&text, BRIEF_LENGTH).into_owned());
        }
    }
    serde_json::to_string(&members).ok()
}

/// One named member.
pub(crate) fn single(name: &str, value: &str) -> Option<String> {
    serde_json::to_string(&BTreeMap::from([(name, value)])).ok()
}
