//! What the finders share: their result, and ways to move through bytes that cannot panic.

use std::ops::Range;

const ESCAPE: u8 = 0x1b;

/// Where a secret is, and the word for it in the mark.
pub struct Secret {
    pub range: Range<usize>,
    pub label: &'static str,
}

impl Secret {
    pub fn new(range: Range<usize>, label: &'static str) -> Self {
        Self { range, label }
    }
}

/// The byte at `at`. The end of the text reads as the end of a line.
pub fn byte(text: &[u8], at: usize) -> u8 {
    text.get(at).copied().unwrap_or(b'\n')
}

/// The byte before `at`. The start of the text reads as the start of a line.
pub fn byte_before(text: &[u8], at: usize) -> u8 {
    at.checked_sub(1).map_or(b'\n', |before| byte(text, before))
}

pub fn slice(text: &[u8], range: Range<usize>) -> &[u8] {
    text.get(range).unwrap_or_default()
}

pub fn rest(text: &[u8], at: usize) -> &[u8] {
    text.get(at..).unwrap_or_default()
}

/// The first position from `at` whose byte is not `wanted`.
pub fn skip(text: &[u8], at: usize, wanted: impl Fn(u8) -> bool) -> usize {
    at + rest(text, at).iter().take_while(|&&b| wanted(b)).count()
}

pub fn skip_blanks(text: &[u8], at: usize) -> usize {
    skip(text, at, |b| b == b' ' || b == b'\t')
}

pub fn is_one_of(word: &[u8], list: &[&str]) -> bool {
    list.iter()
        .any(|listed| word.eq_ignore_ascii_case(listed.as_bytes()))
}

/// The next run of `is_part` bytes from `at`. The letters of `\n` and of a colour code are passed
/// over, since they would otherwise join the word that follows them.
pub fn next_word(text: &[u8], mut at: usize, is_part: impl Fn(u8) -> bool) -> Option<Range<usize>> {
    loop {
        match *text.get(at)? {
            b if is_part(b) => return Some(at..skip(text, at, is_part)),
            b'\\' if matches!(byte(text, at + 1), b'n' | b'r' | b't') => at += 2,
            ESCAPE if byte(text, at + 1) == b'[' => {
                at = skip(text, at + 2, |b| b.is_ascii_digit() || b == b';') + 1;
            }
            _ => at += 1,
        }
    }
}

pub fn is_name_part(b: u8) -> bool {
    b.is_ascii_alphanumeric() || b == b'_' || b == b'-'
}

/// The text before `end`, or all of it if it is shorter.
pub fn up_to(text: &[u8], end: usize) -> &[u8] {
    text.get(..end).unwrap_or(text)
}
