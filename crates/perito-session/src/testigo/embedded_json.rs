//! Opens the JSON that producers put inside a string. testigo-cli does so with a tool's input and result,
//! and cuts the string at 4096 bytes. agent-console gives a value, or `{preview, truncated}` in its place.

use perito_encoding::json::{Document, Json, Problem};

/// Calls `read` with the object inside a value, or else with the value itself, and with whether it was
/// cut short.
pub(super) fn open<T>(value: Json<'_>, read: impl FnOnce(Json<'_>, bool) -> T) -> T {
    let [preview, truncated] = value.pick(["preview", "truncated"]);
    let is_preview = preview.is_string() && truncated.is_true();
    let value = if is_preview { preview } else { value };
    let Some(text) = value.as_str().filter(|text| text.starts_with('{')) else {
        return read(value, is_preview);
    };
    match Document::parse(&text) {
        Ok(document) => read(document.root(), is_preview),
        Err(error) if error.problem == Problem::Truncated => {
            let attempts = with_likely_endings(&text);
            match attempts.iter().find_map(|text| Document::parse(text).ok()) {
                Some(document) => read(document.root(), true),
                None => read(value, true),
            }
        }
        Err(_) => read(value, is_preview),
    }
}

/// The cut almost always falls inside a string, perhaps in the middle of an escape.
fn with_likely_endings(text: &str) -> [String; 6] {
    const LONGEST_ESCAPE: usize = 6;
    let start = match text.rsplit_once('\\') {
        Some((before, after)) if after.len() + 1 < LONGEST_ESCAPE => before.trim_end_matches('\\'),
        _ => text,
    };
    ["\"}", "\"}}", "\"}]}", "\":0}", "0}", "}"].map(|ending| format!("{start}{ending}"))
}
