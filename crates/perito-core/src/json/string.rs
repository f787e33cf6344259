//! JSON strings: finding their end, undoing their escapes, and spelling them as JavaScript does.

use std::borrow::Cow;
use std::fmt::Write;

use wide::u8x16;

/// How a string was written, which tells how much work reading or rewriting it takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Spelling {
    /// No escape at all.
    Plain,
    /// Only escapes that `JSON.stringify` would write.
    Canonical,
    /// Possibly others.
    Free,
}

/// Finds the closing quote of the string whose contents start at `at`, or else the offending byte.
pub(super) fn scan(bytes: &[u8], mut at: usize) -> Result<(usize, Spelling), usize> {
    let mut spelling = Spelling::Plain;
    loop {
        at = next_special(bytes, at);
        let (escape, length) = match bytes.get(at..).unwrap_or_default() {
            [b'"', ..] => return Ok((at, spelling)),
            [b'\\', b'"' | b'\\' | b'n' | b'r' | b't' | b'b' | b'f', ..] => (Spelling::Canonical, 2),
            [b'\\', b'/', ..] => (Spelling::Free, 2),
            // ESC fills terminal output, and this is its canonical form.
            [b'\\', b'u', b'0', b'0', b'1', b'b', ..] => (Spelling::Canonical, 6),
            [b'\\', b'u', rest @ ..] => {
                match rest.iter().take(4).take_while(|byte| byte.is_ascii_hexdigit()).count() {
                    4 => (Spelling::Free, 6),
                    digits => return Err(at + 2 + digits),
                }
            }
            [b'\\', ..] => return Err(at + 1),
            _ => return Err(at),
        };
        spelling = spelling.max(escape);
        at += length;
    }
}

/// The position of the next quote, backslash or control character, or else the end.
#[inline]
fn next_special(bytes: &[u8], mut at: usize) -> usize {
    while let Some(block) = bytes.get(at..).and_then(<[u8]>::first_chunk) {
        let block = u8x16::from_array(*block);
        let control = block.min(u8x16::splat(0x1f)).simd_eq(block);
        let special = block.simd_eq(u8x16::splat(b'"')) | block.simd_eq(u8x16::splat(b'\\')) | control;
        match special.to_bitmask() {
            0 => at += 16,
            found => return at + found.trailing_zeros() as usize,
        }
    }
    let rest = bytes.get(at..).unwrap_or_default();
    at + rest.iter().take_while(|byte| !matches!(byte, b'"' | b'\\' | ..0x20)).count()
}

enum Piece<'a> {
    Text(&'a str),
    Escaped(char),
    LoneSurrogate(u16),
}

/// Walks the contents of a string that [`scan`] accepted.
#[inline]
fn for_each_piece<'a>(written: &'a str, mut visit: impl FnMut(Piece<'a>)) {
    let bytes = written.as_bytes();
    let mut at = 0;
    while at < bytes.len() {
        let backslash = next_special(bytes, at);
        visit(Piece::Text(written.get(at..backslash).unwrap_or_default()));
        at = backslash + 2;
        let escaped = match bytes.get(backslash + 1) {
            None => return,
            Some(b'n') => '\n',
            Some(b'r') => '\r',
            Some(b't') => '\t',
            Some(b'b') => '\u{8}',
            Some(b'f') => '\u{c}',
            Some(b'u') => {
                let units = [backslash, backslash + 6].into_iter().map_while(|at| code_unit(written, at));
                match char::decode_utf16(units).next() {
                    Some(Ok(character)) => {
                        at = backslash + 6 * character.len_utf16();
                        character
                    }
                    Some(Err(lone)) => {
                        at = backslash + 6;
                        visit(Piece::LoneSurrogate(lone.unpaired_surrogate()));
                        continue;
                    }
                    None => return,
                }
            }
            Some(&other) => char::from(other),
        };
        visit(Piece::Escaped(escaped));
    }
}

fn code_unit(written: &str, at: usize) -> Option<u16> {
    u16::from_str_radix(written.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok()
}

/// Appends the text of a string's contents. A lone surrogate becomes U+FFFD, as it does when
/// JavaScript turns a string into bytes.
pub(crate) fn unescape_into(written: &str, text: &mut String) {
    text.reserve(written.len());
    for_each_piece(written, |piece| match piece {
        Piece::Text(plain) => text.push_str(plain),
        Piece::Escaped(character) => text.push(character),
        Piece::LoneSurrogate(_) => text.push(char::REPLACEMENT_CHARACTER),
    });
}

pub(super) fn has_lone_surrogate(written: &str) -> bool {
    let mut found = false;
    for_each_piece(written, |piece| found |= matches!(piece, Piece::LoneSurrogate(_)));
    found
}

/// A string's contents as `JSON.stringify` spells them. Equal strings have equal spellings.
#[inline]
pub(super) fn canonical(written: &str, spelling: Spelling) -> Cow<'_, str> {
    match spelling {
        Spelling::Plain | Spelling::Canonical => Cow::Borrowed(written),
        Spelling::Free => Cow::Owned(respell(written)),
    }
}

pub(super) fn respell(written: &str) -> String {
    let mut spelled = String::with_capacity(written.len());
    for_each_piece(written, |piece| {
        let unit = match piece {
            Piece::Text(plain) => return spelled.push_str(plain),
            Piece::Escaped('"') => return spelled.push_str("\\\""),
            Piece::Escaped('\\') => return spelled.push_str("\\\\"),
            Piece::Escaped('\u{8}') => return spelled.push_str("\\b"),
            Piece::Escaped('\u{c}') => return spelled.push_str("\\f"),
            Piece::Escaped('\n') => return spelled.push_str("\\n"),
            Piece::Escaped('\r') => return spelled.push_str("\\r"),
            Piece::Escaped('\t') => return spelled.push_str("\\t"),
            Piece::Escaped(character @ ' '..) => return spelled.push(character),
            Piece::Escaped(control) => control as u16,
            Piece::LoneSurrogate(unit) => unit,
        };
        let _infallible = write!(spelled, "\\u{unit:04x}");
    });
    spelled
}
