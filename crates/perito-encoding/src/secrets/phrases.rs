//! Finds secrets that are tied to their names by something other than `=` or `:`, such as a default
//! in `getenv("DB_PASSWORD", "…")`, a `name` with its `value`, a statement of SQL, or a sentence.

use std::ops::Range;

use super::names::{self, Secrecy};
use super::scan::{
    Secret, byte, byte_before, is_name_part, is_one_of, next_word, rest, skip, skip_blanks, slice,
    up_to,
};
use super::values;

/// Functions whose second argument is the value, or the default, of the setting that the first names.
const SETTING_FUNCTIONS: &str = "env getenv setenv putenv get set put fetch setdefault config define \
    getproperty setproperty getordefault set_var stubenv setenvironmentvariable";
/// How far a `value` may be from its name, and how far back a word is looked for.
const REACH: usize = 48;

/// What the value must look like to be taken for a secret.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Needs {
    /// The phrase always holds a value.
    AnyValue,
    /// In a sentence, a plain word is no password: "the password is wrong".
    MoreThanAWord,
    /// The phrase has other uses, as in the list `["password", "email"]`.
    RandomValue,
}

pub fn find(text: &[u8], found: &mut Vec<Secret>) {
    let mut at = 0;
    while let Some(name) = next_word(text, at, is_name_part) {
        at = name.end;
        let Some((start, needs)) = phrase_after(text, &name) else {
            continue;
        };
        let Some(secrecy) = secrecy_of(text, &name) else {
            continue;
        };
        let values::Value { mut range, quote } = values::read(text, start);
        while quote.is_none() && range.end > range.start && byte(text, range.end - 1) == b'.' {
            range.end -= 1;
        }
        let value = slice(text, range.clone());
        let is_mixed = value.iter().any(u8::is_ascii_digit)
            && value.iter().any(u8::is_ascii_alphabetic)
            && value.len() >= 6;
        let is_secret = match (secrecy, needs) {
            (Secrecy::Certain, Needs::AnyValue) => true,
            (Secrecy::Certain, Needs::MoreThanAWord) if is_mixed || quote.is_some() => true,
            _ => values::looks_random(value),
        };
        at = at.max(range.end);
        if is_secret && !values::is_placeholder(value) && !values::is_path(value) {
            found.push(Secret::new(range, "secret"));
        }
    }
}

/// In a sentence, the name may be two words: "API key".
fn secrecy_of(text: &[u8], name: &Range<usize>) -> Option<Secrecy> {
    let word = slice(text, name.clone());
    if is_one_of(word, &["by"]) {
        let mut before =
            slice(text, name.start.saturating_sub(REACH)..name.start).split(|b| *b == b' ');
        return before
            .any(|word| is_one_of(word, &["identified"]))
            .then_some(Secrecy::Certain);
    }
    if is_one_of(word, &["key", "token"]) && byte_before(text, name.start) == b' ' {
        let first = word_before(text, name.start - 1);
        return names::secrecy(&[first, b"_", word].concat().to_ascii_lowercase());
    }
    names::secrecy(word)
}

/// Where the value starts, if a phrase that has one follows the name.
fn phrase_after(text: &[u8], name: &Range<usize>) -> Option<(usize, Needs)> {
    let is_quoted = is_quote(byte(text, name.end)) || rest(text, name.end).starts_with(b"\\\"");
    let end = skip(up_to(text, name.end + 3), name.end, |b| {
        b"\\\"'`])".contains(&b)
    });
    let at = skip_blanks(text, end);
    let string_at = |at: usize, needs: Needs| {
        let start = skip_blanks(text, at);
        let quote = byte(text, start + usize::from(byte(text, start) == b'\\'));
        is_quote(quote).then_some((start, needs))
    };
    if let Some(start) = paired_value(text, end) {
        return Some((start, Needs::AnyValue));
    }
    match rest(text, at) {
        [b',', ..] if is_quoted => {
            let start = skip_blanks(text, at + 1);
            if rest(text, start).starts_with(b"default=") {
                return string_at(start + "default=".len(), Needs::AnyValue);
            }
            string_at(start, needs_as_argument(text, name))
        }
        [b'|', b'|', ..] | [b'?', b'?' | b':', ..] | [b'o', b'r', b' ', ..] => {
            string_at(at + 2, Needs::AnyValue)
        }
        // The shell's `${DB_PASSWORD:-…}`.
        [b':', b'-', ..] if byte_before(text, name.start) == b'{' => {
            Some((at + 2, Needs::AnyValue))
        }
        [b'i', b's', b' ' | b':', ..] | [b't', b'o', b' ', ..] if at > end => {
            let start = skip(text, at + 2, |b| b" :`*".contains(&b));
            Some((start, Needs::MoreThanAWord))
        }
        _ if at == name.end || end > name.end => None,
        // SQL's `WITH PASSWORD '…'` and `IDENTIFIED BY '…'`.
        [b'\'' | b'"', ..] => {
            let word = slice(text, name.clone());
            let before = word_before(text, name.start.saturating_sub(1));
            let is_sql = byte(text, at) == b'\''
                && (word == b"PASSWORD" || is_one_of(before, &["with", "encrypted", "login"]));
            if is_sql || is_one_of(word, &["by"]) || follows_setter(text, name) {
                Some((at, Needs::AnyValue))
            } else {
                Some((at, Needs::RandomValue))
            }
        }
        _ => follows_setter(text, name).then_some((at, Needs::AnyValue)),
    }
}

/// As in a Dockerfile's `ENV DB_PASSWORD …`, or fish's `set -x DB_PASSWORD …`.
fn follows_setter(text: &[u8], name: &Range<usize>) -> bool {
    let before = slice(text, 0..name.start);
    let setters: [&[u8]; 5] = [b"ENV ", b"setenv ", b"setx ", b"set -x ", b"set -gx "];
    byte(text, name.start).is_ascii_uppercase()
        && setters.iter().any(|setter| before.ends_with(setter))
}

/// Where the value starts in `{"name": "DB_PASSWORD", "value": "…"}`, or in the same as YAML, XML or flags.
fn paired_value(text: &[u8], name_end: usize) -> Option<usize> {
    let near = up_to(text, name_end + REACH);
    let start = skip(near, name_end, |b| b" \t\r\n,\\\"'+-".contains(&b));
    let label = ["value", "Value", "ParameterValue"]
        .into_iter()
        .find(|label| rest(text, start).starts_with(label.as_bytes()))?;
    let end = skip(text, start + label.len(), |b| b"\\\"'".contains(&b));
    let is_flag = slice(text, 0..start).ends_with(b" --") && byte(text, end) == b' ';
    // In "Bad password value: too short", the name is only a word of a sentence.
    let is_sentence = start == name_end + 1
        && byte(text, name_end) == b' '
        && !is_quote(byte_before(text, name_end));
    let has_value = is_flag || b":=".contains(&byte(text, end));
    (has_value && !is_sentence).then(|| skip_blanks(text, end + 1))
}

fn needs_as_argument(text: &[u8], name: &Range<usize>) -> Needs {
    let bracket = name.start.saturating_sub(2);
    let function = word_before(text, bracket);
    let mut functions = SETTING_FUNCTIONS.split(' ');
    if byte(text, bracket) == b'(' && functions.any(|listed| is_one_of(function, &[listed])) {
        Needs::AnyValue
    } else {
        Needs::RandomValue
    }
}

/// The word that ends at `end`.
fn word_before(text: &[u8], end: usize) -> &[u8] {
    let before = slice(text, end.saturating_sub(REACH)..end);
    before
        .rsplit(|b| !is_name_part(*b))
        .next()
        .unwrap_or_default()
}

fn is_quote(byte: u8) -> bool {
    byte == b'"' || byte == b'\''
}
