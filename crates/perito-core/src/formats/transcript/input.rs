//! What is kept of a call's input.

use std::collections::BTreeMap;

use perito_encoding::json::Json;
use perito_encoding::text::clip;
use serde_json::value::RawValue;

use crate::formats::testigo::agent_event::CallInput;

/// The members that say what a call was about.
const BRIEF_MEMBERS: [&str; 11] = [
    "file_path",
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

pub(super) fn whole(input: Json<'_>) -> CallInput {
    match RawValue::from_string(input.raw().to_owned()) {
        Ok(raw) => CallInput::Whole(raw),
        Err(_) => CallInput::Brief(BTreeMap::new()),
    }
}

/// For a tool whose input bears on no file's content.
pub(super) fn brief(input: Json<'_>) -> CallInput {
    let mut members = BTreeMap::new();
    for (name, value) in BRIEF_MEMBERS.into_iter().zip(input.pick(BRIEF_MEMBERS)) {
        if let Some(text) = value.as_str() {
            members.insert(name, clip(&text, BRIEF_LENGTH).into_owned());
        }
    }
    CallInput::Brief(members)
}

/// One named member.
pub(super) fn single(name: &'static str, value: &str) -> CallInput {
    CallInput::Brief(BTreeMap::from([(name, value.to_owned())]))
}
