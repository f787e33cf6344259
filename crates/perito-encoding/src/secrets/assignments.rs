//! Finds the values given to secret-named variables, members, headers and flags.

use std::ops::Range;

use super::names::{self, Secrecy};
use super::scan::{
    Secret, byte, byte_before, is_name_part, is_one_of, next_word, rest, skip, skip_blanks, slice,
    up_to,
};
use super::values::{self, Value};

/// A value that is no secret is searched for further assignments only up to this length, which
/// keeps the time linear for `key=key=key=…`.
const MAX_SEARCHED_VALUE: usize = 256;

/// What stands between a name and its value.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Separator {
    /// `name=value`
    Equals,
    /// `name = value`, `name := value` or `name => value`
    SpacedEquals,
    /// `name: value`
    Colon,
    /// `name value`
    Space,
    /// `<name>value</name>`
    Tag,
}

struct Assignment {
    name: Range<usize>,
    separator: Separator,
    value: Value,
}

pub fn find(text: &[u8], found: &mut Vec<Secret>) {
    let mut at = 0;
    while let Some(name) = next_word(text, at, is_name_part) {
        at = name.end;
        let Some((separator, start)) = separator_after(text, &name) else {
            continue;
        };
        let word = slice(text, name.clone());
        if separator == Separator::Space {
            if is_one_of(word, &["bearer", "basic"]) {
                let value = start..skip(text, start, is_credential_part);
                at = at.max(find_credentials(text, &name, value, found));
                continue;
            }
            // Most words are followed by a space, so they are ruled out as cheaply as possible.
            let next = slice(text, start..start + 16);
            let is_long = next.len() == 16 && next.iter().all(|&b| is_credential_part(b));
            if !is_long && !word.starts_with(b"--") {
                continue;
            }
        }
        let Some(secrecy) = names::secrecy(word) else {
            continue;
        };
        let mut value = values::read(text, skip_string_prefix(text, start));
        if value.quote.is_none() && separator != Separator::Tag {
            let is_variable = separator == Separator::Equals && names::is_upper_case(word);
            value.range.end = end_of_bare_value(text, value.range.clone(), is_variable);
        }
        let assignment = Assignment {
            name,
            separator,
            value,
        };
        let range = assignment.value.range.clone();
        if assignment.holds_secret(text, secrecy) {
            at = range.end;
            found.push(Secret::new(range, "secret"));
        } else if range.len() > MAX_SEARCHED_VALUE && assignment.value.quote.is_none() {
            at = range.end;
        }
    }
}

fn is_credential_part(b: u8) -> bool {
    b.is_ascii_alphanumeric() || b"._~+/=-".contains(&b)
}

/// Handles what follows `Bearer` or `Basic`, and returns where the search goes on.
fn find_credentials(
    text: &[u8],
    scheme: &Range<usize>,
    value: Range<usize>,
    found: &mut Vec<Secret>,
) -> usize {
    let before = slice(text, scheme.start.saturating_sub(20)..scheme.start);
    let is_header = before
        .split(|b| !b.is_ascii_alphabetic())
        .any(|word| is_one_of(word, &["authorization"]));
    let credentials = slice(text, value.clone());
    let is_long_token =
        is_one_of(slice(text, scheme.clone()), &["bearer"]) && credentials.len() >= 20;
    let is_secret = is_header || is_long_token || values::looks_random(credentials);
    if !is_secret || values::is_placeholder(credentials) {
        return scheme.end;
    }
    found.push(Secret::new(value.clone(), "credentials"));
    value.end
}

/// The separator after a name, and where the value starts.
fn separator_after(text: &[u8], name: &Range<usize>) -> Option<(Separator, usize)> {
    let mut end = name.end;
    if byte(text, end) == b'>' && byte_before(text, name.start) == b'<' {
        return Some((Separator::Tag, end + 1));
    }
    for closing in [&b"\"]"[..], b"']", b"\\\"", b"\"", b"'"] {
        if byte(text, end) == byte(closing, 0) && rest(text, end).starts_with(closing) {
            end += closing.len();
            break;
        }
    }
    let at = skip_blanks(text, end);
    match rest(text, at) {
        [b'=', b'=', ..] | [b':', b':', ..] => None,
        [b':' | b'?', b'=', ..] | [b'=', b'>', ..] => {
            Some((Separator::SpacedEquals, skip_blanks(text, at + 2)))
        }
        // In `PASSWORD= make test`, the value is empty.
        [b'=', ..] if at == end => Some((Separator::Equals, at + 1)),
        [b'=', ..] => Some((Separator::SpacedEquals, skip_blanks(text, at + 1))),
        [b':', b' ' | b'\t' | b'"' | b'\'' | b'\\', ..] => {
            let start = skip_blanks(text, at + 1);
            Some(after_type(text, start).unwrap_or((Separator::Colon, start)))
        }
        // A colon without a space is part of a name such as `test:token:unit`, except in a header
        // or after a quoted member name.
        [b':', ..] if end > name.end || b"\"'".contains(&byte_before(text, name.start)) => {
            Some((Separator::Colon, at + 1))
        }
        _ if at > end && end == name.end => Some((Separator::Space, at)),
        _ => None,
    }
}

/// A bare value ends at punctuation, but a generated password may have any. So the value goes on over
/// punctuation unless what follows reads as a command, a file or another assignment.
fn end_of_bare_value(text: &[u8], value: Range<usize>, is_variable: bool) -> usize {
    if byte(text, value.start) == b'$' {
        return value.end;
    }
    let near = up_to(text, value.start + MAX_SEARCHED_VALUE);
    let word_end = skip(near, value.end, |b| {
        b > b' ' && b < 0x7f && !b"\"'`\\".contains(&b)
    });
    // As in a `.env` file, where the rest of the line is the value.
    let is_whole_line = is_variable && b"\r\n".contains(&byte(text, word_end));
    let word = slice(text, 0..word_end);
    let is_random = values::looks_random(slice(text, value.start..word_end));
    let mut end = value.end;
    loop {
        let start = skip(word, end, |b| b";&|<>(),]}".contains(&b));
        let piece_end = skip(word, start, |b| !b";&|<>(),".contains(&b));
        let (punctuation, piece) = (slice(word, end..start), slice(word, start..piece_end));
        let has = |bytes: &[u8]| punctuation.iter().any(|b| bytes.contains(b));
        let name_end = skip(piece, 0, |b| b.is_ascii_alphabetic() || b == b'_');
        let is_assignment = name_end > 2 && byte(piece, name_end) == b'=';
        let is_command_or_file = piece
            .iter()
            .all(|b| b.is_ascii_lowercase() || b.is_ascii_digit() || b"./_-".contains(b))
            && !values::looks_random(piece);
        let is_shell =
            has(b";|<>") || punctuation.ends_with(b"&&") || byte_before(text, end) == b'$';
        let goes_on = if piece.is_empty() || is_assignment {
            false
        } else if is_whole_line {
            !(is_shell && is_command_or_file && (piece_end == word_end || !is_random))
        } else if is_variable {
            punctuation == b"," || values::looks_random(piece)
        } else {
            !has(b"(<") && end > value.start && values::looks_random(piece)
        };
        if !goes_on {
            break;
        }
        end = piece_end;
    }
    if byte(text, end) == b')' && slice(text, value.start..end).contains(&b'(') {
        end += 1;
    }
    end
}

/// Passes over the type in `password: &str = "…"`.
fn after_type(text: &[u8], start: usize) -> Option<(Separator, usize)> {
    let end = skip(text, start, |b| {
        b.is_ascii_alphanumeric() || b"&[]<>?_".contains(&b)
    });
    if rest(text, end).starts_with(b" = ") {
        return Some((Separator::SpacedEquals, end + 3));
    }
    None
}

/// Passes over the letter in `b"…"` or `r'…'`.
fn skip_string_prefix(text: &[u8], at: usize) -> usize {
    match rest(text, at) {
        [b'b' | b'r' | b'u', b'"' | b'\'', ..] => at + 1,
        [b'r', b'#', b'"', ..] => at + 2,
        _ => at,
    }
}

impl Assignment {
    fn holds_secret(&self, text: &[u8], secrecy: Secrecy) -> bool {
        let name = slice(text, self.name.clone());
        let value = slice(text, self.value.range.clone());
        let next = byte(text, self.value.range.end);
        // As in `password=password`, or the label in `"password": "Password"`.
        let repeats_name = value.eq_ignore_ascii_case(name);
        // Between single quotes, `$ecret1` is no variable.
        let is_literal = self.value.quote == Some(b'\'')
            && byte(value, 0) == b'$'
            && byte(value, 1).is_ascii_lowercase()
            && value.iter().any(u8::is_ascii_digit);
        let is_placeholder = values::is_placeholder(value) && !is_literal;
        if repeats_name || is_placeholder || values::is_path(value) {
            return false;
        }
        if self.separator == Separator::Tag && next != b'<' {
            return false;
        }
        let is_flag = name.starts_with(b"--");
        if self.separator == Separator::Space {
            if is_flag {
                let is_help = names::is_upper_case(value) && names::secrecy(value).is_some();
                if is_help || value.starts_with(b"-") {
                    return false;
                }
            } else {
                // As in `npm config set _authToken VALUE`. A commit id may follow any word.
                let is_named = secrecy == Secrecy::Certain || is_one_of(name, &["token"]);
                let is_commit = value.len() == 40 && value.iter().all(u8::is_ascii_hexdigit);
                return is_named && !is_commit && values::looks_random(value);
            }
        }
        let is_call = self.value.quote.is_none() && next == b'(';
        // A type such as `Ed25519PublicKey` can look random.
        if self.value.quote.is_none()
            && self.separator != Separator::Equals
            && value.ends_with(b"Key")
        {
            return false;
        }
        if secrecy == Secrecy::Possible {
            return !is_call && values::looks_random(value);
        }
        if self.value.quote.is_some() || is_flag || self.separator == Separator::Tag {
            return true;
        }
        let is_variable = names::is_upper_case(name) && self.separator == Separator::Equals;
        is_variable || (!is_call && !self.is_code(text))
    }

    /// Whether a bare value is an expression or a type, as in `password = form.password`.
    fn is_code(&self, text: &[u8]) -> bool {
        let value = slice(text, self.value.range.clone());
        let next = byte(text, self.value.range.end);
        let is_expression = value
            .iter()
            .all(|b| b.is_ascii_alphanumeric() || b"_.:[]?*".contains(b));
        if next == b'<' || value.contains(&b'[') {
            return true;
        }
        if !is_expression || values::looks_random(value) {
            return false;
        }
        // `hunter2` is a password, but `u64` and `Uint8Array` are types.
        let has_digit = value.iter().any(u8::is_ascii_digit);
        let ends_expression = next == b',' || next == b')';
        let is_type = value.len() < 5 || (ends_expression && byte(value, 0).is_ascii_uppercase());
        if has_digit && !is_type && !value.contains(&b':') {
            return false;
        }
        if ends_expression || value.iter().any(|b| b".:".contains(b)) {
            return true;
        }
        match self.separator {
            // A call's last keyword argument, such as `password=db_password`.
            Separator::Equals => value.contains(&b'_') && names::secrecy(value).is_some(),
            // YAML has the value alone on the rest of the line. A type starts with a capital.
            Separator::Colon => {
                let after = byte(text, skip_blanks(text, self.value.range.end));
                let is_type = byte(value, 0).is_ascii_uppercase()
                    && (value.ends_with(b"Str") || value.ends_with(b"String"));
                is_type || !b"\n\r#\"'\\".contains(&after)
            }
            Separator::SpacedEquals | Separator::Space | Separator::Tag => true,
        }
    }
}
