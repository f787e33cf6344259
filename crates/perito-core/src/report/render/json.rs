//! Reports as JSON, for scripts.

use serde::Serialize;

use crate::encoding::text;

/// One line of JSON. Characters that could act on a terminal are written as escapes.
pub fn json(value: &impl Serialize) -> String {
    let json = serde_json::to_string(value).unwrap_or_default();
    if !json.contains(text::is_deceptive) {
        return json;
    }
    let mut safe = String::with_capacity(json.len());
    for character in json.chars() {
        if text::is_deceptive(character) {
            for unit in character.encode_utf16(&mut [0; 2]) {
                safe.push_str(&format!("\\u{unit:04x}"));
            }
        } else {
            safe.push(character);
        }
    }
    safe
}
