//! Masks secrets in text before it is recorded or shown.
//!
//! Each finder scans the text once, without regular expressions, since compiling them would take
//! longer than the rest of a hook call. The review reads the masked text, so a finder leaves alone
//! what looks like code, and never takes a line break, a quote or a shell operator between words.

mod assignments;
mod commands;
mod cuts;
mod dotenv;
mod json;
mod names;
mod phrases;
mod private_keys;
mod scan;
mod tokens;
mod urls;
mod values;

use std::borrow::Cow;

pub use cuts::{REACH, safe_end, safe_start};
pub use dotenv::variables as dotenv_variables;
pub use json::mask_json;
use names::Secrecy;
use scan::Secret;

/// A shorter value would often match ordinary text by chance.
const MIN_KNOWN_LENGTH: usize = 6;

/// Replaces each secret in decoded text with a mark such as `[redacted-github-token]`.
///
/// The mark has no space, so a shell command keeps its words. A secret that has neither a known
/// shape nor a telling name beside it is not found.
pub fn mask(text: &str) -> Cow<'_, str> {
    mask_with(text, &[])
}

/// Masks as [`mask`] does, and also every occurrence of the `known` values.
pub fn mask_with<'a>(text: &'a str, known: &[String]) -> Cow<'a, str> {
    let mut found = find(text);
    for line in known.iter().flat_map(|value| value.lines()) {
        if line.is_empty() {
            continue;
        }
        for (start, _) in text.match_indices(line) {
            found.push(Secret::new(start..start + line.len(), "secret"));
        }
        cuts::find_clipped(text, line, &mut found);
    }
    if found.is_empty() {
        return Cow::Borrowed(text);
    }
    Cow::Owned(replace(text, found))
}

fn find(text: &str) -> Vec<Secret> {
    let bytes = text.as_bytes();
    let mut found = Vec::new();
    // Where two finders start at the same byte, the earlier one names the mark.
    private_keys::find(text, &mut found);
    tokens::find(bytes, &mut found);
    urls::find(text, &mut found);
    commands::find(bytes, &mut found);
    assignments::find(bytes, &mut found);
    phrases::find(bytes, &mut found);
    found
}

/// The values of the secret-named variables in an environment, and the passwords in its addresses, for
/// [`mask_with`].
///
/// Paths and short plain words are left out: with `POSTGRES_PASSWORD=postgres`, masking the word
/// everywhere would both spoil the record and give the password away.
pub fn known_values(environment: impl Iterator<Item = (String, String)>) -> Vec<String> {
    let mut known = Vec::new();
    for (name, value) in environment {
        let (value, secrecy) = match names::secrecy(name.as_bytes()) {
            Some(secrecy) => (value.as_str(), secrecy),
            None => (urls::password(&value).unwrap_or_default(), Secrecy::Certain),
        };
        for line in value.lines().map(str::trim) {
            let bytes = line.as_bytes();
            let is_word = bytes.len() < 12 && bytes.iter().all(u8::is_ascii_alphabetic);
            if bytes.len() < MIN_KNOWN_LENGTH
                || is_word
                || line.starts_with("-----")
                || values::is_path(bytes)
            {
                continue;
            }
            if secrecy == Secrecy::Certain || values::looks_random(bytes) {
                known.push(line.to_owned());
            }
        }
    }
    known.sort();
    known.dedup();
    known
}

fn replace(text: &str, mut found: Vec<Secret>) -> String {
    found.sort_by_key(|secret| secret.range.start);
    let mut masked = String::with_capacity(text.len());
    let mut done = 0;
    for Secret { range, label } in found {
        if range.start >= done {
            masked.push_str(text.get(done..range.start).unwrap_or_default());
            masked.push_str("[redacted-");
            masked.push_str(label);
            masked.push(']');
        }
        done = done.max(text.ceil_char_boundary(range.end));
    }
    masked.push_str(text.get(done..).unwrap_or_default());
    masked
}
