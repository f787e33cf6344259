//! Where a value ends, and whether it could be a secret.

use std::ops::Range;

use super::scan::{byte, is_one_of, rest, skip, slice, up_to};

/// Words that stand where a secret could: constants, types, test results and prose.
const ORDINARY_WORDS: &str = "true false null nil none undefined yes no on off required optional \
    string str int bool boolean bytes text any number object unknown ok pass passed fail failed \
    error skipped ignored missing invalid expired unset empty inherit read write await new not \
    to and or is the a for flag option bearer basic token key value";

/// A value as it is written, without its quotes.
pub struct Value {
    pub range: Range<usize>,
    pub quote: Option<u8>,
}

/// Reads the quoted string or bare word at `at`. It never runs past the end of the line.
pub fn read(text: &[u8], at: usize) -> Value {
    let is_escaped = byte(text, at) == b'\\';
    let opening = at + usize::from(is_escaped);
    let quote = byte(text, opening);
    if quote != b'"' && quote != b'\'' {
        return bare(text, at);
    }
    let start = opening + 1;
    // In `grep "password=" file`, this quote closes a string and opens none.
    let word = slice(
        text,
        start..skip(up_to(text, start + 128), start, |b| b > b' ' && b != quote),
    );
    let is_generated = looks_random(word) && byte(text, start + word.len()) == quote;
    if b" \t),;|&".contains(&byte(text, start)) && !is_generated {
        return bare(text, at);
    }
    let mut end = start;
    loop {
        match byte(text, end) {
            b'\n' | b'\r' => return bare(text, start),
            b'\\' if is_escaped && byte(text, end + 1) == quote => break,
            b'\\' if quote == b'"' && byte(text, end + 1) != b'\n' => end += 2,
            b if b == quote => break,
            _ => end += 1,
        }
    }
    // If the quotes were paired wrongly, what lies between them may be further commands.
    let inside = slice(text, start..end);
    if inside.contains(&b' ') && inside.iter().any(|b| b";|&`".contains(b)) {
        return bare(text, start);
    }
    Value {
        range: start..end,
        quote: Some(quote),
    }
}

fn bare(text: &[u8], at: usize) -> Value {
    let mut end = at;
    // Perito's own messages put what they quote between curly quotes.
    while byte(text, end) > b' '
        && !b"\"'`\\;&|<>(),".contains(&byte(text, end))
        && !rest(text, end).starts_with("”".as_bytes())
    {
        end += 1;
    }
    while end > at && b"]}".contains(&byte(text, end - 1)) {
        end -= 1;
    }
    Value {
        range: at..end,
        quote: None,
    }
}

/// Whether a value only stands for a secret: a variable, a template, a mark or an ordinary word.
pub fn is_placeholder(value: &[u8]) -> bool {
    let is_reference = match value {
        [] => true,
        // A password hash such as `$2b$12$…` is no variable.
        [b'$', b'0'..=b'9', _, ..] => false,
        [b'$' | b'{' | b'[' | b'<', after @ ..] => !starts_as_generated(after),
        [b'%', .., b'%'] | [b'%', _] => true,
        _ => false,
    };
    is_reference
        || (value.windows(2).any(|pair| pair == b"$(") && !looks_random(value))
        || !value.iter().any(|b| b.is_ascii_alphanumeric() || *b > 0x7f)
        || (value.len() < 4 && value.iter().all(u8::is_ascii_digit))
        || ORDINARY_WORDS
            .split(' ')
            .any(|word| is_one_of(value, &[word]))
}

/// Tells a generated password from the name of a variable, such as `S3_KEY` or `s3Key`.
fn starts_as_generated(value: &[u8]) -> bool {
    let run = slice(value, 0..skip(value, 0, |b| b.is_ascii_alphanumeric()));
    looks_random(run)
        && run.iter().any(u8::is_ascii_lowercase)
        && run.iter().any(u8::is_ascii_digit)
}

pub fn is_path(value: &[u8]) -> bool {
    let starts_as_path = [&b"/"[..], b"./", b"../", b"~/"]
        .iter()
        .any(|start| value.starts_with(start));
    // One base64 value in 64 starts with a slash.
    let is_base64 = !value.contains(&b'.') && looks_random(value);
    (starts_as_path && !is_base64) || rest(value, 1).starts_with(b":\\")
}

/// Whether a value seems to be generated. Words and identifiers seldom change between letters and
/// digits, or from lower to upper case; generated text does so every few characters.
pub fn looks_random(value: &[u8]) -> bool {
    let mut changes = 0;
    for (&before, &after) in value.iter().zip(rest(value, 1)) {
        if (before.is_ascii_alphabetic() && after.is_ascii_digit())
            || (before.is_ascii_digit() && after.is_ascii_alphabetic())
            || (before.is_ascii_lowercase() && after.is_ascii_uppercase())
        {
            changes += 1;
        }
    }
    let has_long_mixed_run = value.split(|b| !b.is_ascii_alphanumeric()).any(|run| {
        run.len() >= 16
            && run.iter().filter(|b| b.is_ascii_digit()).count() >= 4
            && run.iter().any(u8::is_ascii_alphabetic)
    });
    let is_dense = value.len() >= 8 && changes >= 3 && changes * 6 >= value.len();
    !value.contains(&b' ') && (is_dense || has_long_mixed_run)
}
