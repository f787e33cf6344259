//! Masks the strings of a JSON text, each as the text that it stands for.

use std::borrow::Cow;

use super::{mask_with, names, values};
use crate::json;

/// The same JSON, with the secrets in its strings masked. `known` is as for [`mask_with`].
pub fn mask_json(text: &str, known: &[String]) -> String {
    let mut masked = String::with_capacity(text.len());
    let mut previous = String::new();
    let mut rest: &str = text;
    while let Some((before, literal, after)) = next_string(rest) {
        masked.push_str(before);
        let value: String = json::unquoted(literal);
        if before.trim() == ":" && is_secret_member(&previous, &value) {
            masked.push_str("\"[redacted-secret]\"");
        } else if let Cow::Owned(changed) = mask_with(&value, known) {
            push_string(&mut masked, &changed);
        } else {
            masked.push_str(literal);
        }
        previous = value;
        rest = after;
    }
    masked + rest
}

/// What comes before the next string, that string with its quotes, and what follows.
fn next_string(text: &str) -> Option<(&str, &str, &str)> {
    let (before, rest) = text.split_at(text.find('"')?);
    let mut bytes = rest.bytes().enumerate().skip(1);
    while let Some((at, byte)) = bytes.next() {
        if byte == b'\\' {
            bytes.next();
        } else if byte == b'"' {
            let (literal, after) = rest.split_at(at + 1);
            return Some((before, literal, after));
        }
    }
    None
}

fn is_secret_member(name: &str, value: &str) -> bool {
    let value: &[u8] = value.as_bytes();
    match names::secrecy(name.as_bytes()) {
        Some(names::Secrecy::Certain) => !values::is_placeholder(value) && !values::is_path(value),
        Some(names::Secrecy::Possible) => values::looks_random(value),
        None => false,
    }
}

fn push_string(json: &mut String, text: &str) {
    json.push('"');
    for character in text.chars() {
        match character {
            '"' | '\\' => json.extend(['\\', character]),
            '\n' => json.push_str("\\n"),
            ..' ' => json.push_str(&format!("\\u{:04x}", u32::from(character))),
            _ => json.push(character),
        }
    }
    json.push('"');
}
