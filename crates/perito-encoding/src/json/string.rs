//! JSON strings: finding their end, undoing their escapes, and spelling them as JavaScript does.

use std::borrow::Cow;
use std::fmt::Write;

use wide::u8x16;

use super::escapes;

/// How a string was written, which tells how much work reading or rewriting it takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Spelling {
    /// No escape at all.
    Plain,
    /// Only escapes that `JSON.stringify` would write.
    Canonical,
    /// It may have escapes that `JSON.stringify` would write in another way, such as `\/`.
    Free,
}

/// Finds the closing quote of the string whose contents start at `at`. The error is the position of
/// the first byte that is not allowed there.
pub(super) fn scan(bytes: &[u8], mut at: usize) -> Result<(usize, Spelling), usize> {
    let mut spelling = Spelling::Plain;
    loop {
        if spelling != Spelling::Plain {
            at += escapes::skip(bytes.get(at..).unwrap_or_default());
        }
        at = next_special(bytes, at);
        let (escape, length) = match bytes.get(at..).unwrap_or_default() {
            [b'"', ..] => return Ok((at, spelling)),
            [b'\\', b'"' | b'\\' | b'n' | b'r' | b't' | b'b' | b'f', ..] => {
                (Spelling::Canonical, 2)
            }
            [b'\\', b'/', ..] => (Spelling::Free, 2),
            // ESC is common in terminal output, so it is worth knowing that this is its canonical form.
            [b'\\', b'u', b'0', b'0', b'1', b'b', ..] => (Spelling::Canonical, 6),
            [b'\\', b'u', rest @ ..] => {
                match rest
                    .iter()
                    .take(4)
                    .take_while(|byte| byte.is_ascii_hexdigit())
                    .count()
                {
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
    let (lanes, rest) = bytes.get(at..).unwrap_or_default().as_chunks();
    for lane in lanes {
        let lane = u8x16::from_array(*lane);
        let control = lane.min(u8x16::splat(0x1f)).simd_eq(lane);
        let special =
            lane.simd_eq(u8x16::splat(b'"')) | lane.simd_eq(u8x16::splat(b'\\')) | control;
        match special.to_bitmask() {
            0 => at += 16,
            found => return at + found.trailing_zeros() as usize,
        }
    }
    at + rest
        .iter()
        .take_while(|byte| !matches!(byte, b'"' | b'\\' | ..0x20))
        .count()
}

enum StringPart<'a> {
    Text(&'a str),
    Escaped(char),
    LoneSurrogate(u16),
}

/// The first piece of the contents of a string that [`scan`] accepted, and its length as written.
fn first_piece(written: &str) -> Option<(StringPart<'_>, usize)> {
    let escaped = match written.as_bytes() {
        [] => return None,
        [b'\\', b'n', ..] => '\n',
        [b'\\', b'r', ..] => '\r',
        [b'\\', b't', ..] => '\t',
        [b'\\', b'b', ..] => '\u{8}',
        [b'\\', b'f', ..] => '\u{c}',
        [b'\\', b'u', ..] => {
            let units = [0, 6].into_iter().map_while(|at| code_unit(written, at));
            return Some(match char::decode_utf16(units).next()? {
                Ok(character) => (StringPart::Escaped(character), 6 * character.len_utf16()),
                Err(lone) => (StringPart::LoneSurrogate(lone.unpaired_surrogate()), 6),
            });
        }
        [b'\\', other, ..] => char::from(*other),
        bytes => {
            let length = next_special(bytes, 1);
            return Some((StringPart::Text(written.get(..length)?), length));
        }
    };
    Some((StringPart::Escaped(escaped), 2))
}

fn pieces(mut written: &str) -> impl Iterator<Item = StringPart<'_>> {
    std::iter::from_fn(move || {
        let (piece, length) = first_piece(written)?;
        written = written.get(length..)?;
        Some(piece)
    })
}

fn code_unit(written: &str, at: usize) -> Option<u16> {
    u16::from_str_radix(written.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok()
}

/// The text of a string that `scan` accepted, given with its quotes. It is written into `buffer`.
///
/// A lone surrogate becomes U+FFFD, as it does when JavaScript turns a string into bytes.
pub fn unquote<'b>(quoted: &str, buffer: &'b mut Vec<u8>) -> Cow<'b, str> {
    unescape(quoted, buffer);
    crate::text::from_utf8(buffer)
}

fn unescape(quoted: &str, buffer: &mut Vec<u8>) {
    let mut written = quoted
        .get(1..quoted.len().saturating_sub(1))
        .unwrap_or_default();
    buffer.clear();
    buffer.reserve(written.len());
    loop {
        written = written
            .get(escapes::unescape(written.as_bytes(), buffer)..)
            .unwrap_or_default();
        let Some((piece, length)) = first_piece(written) else {
            return;
        };
        let mut encoded = [0; 4];
        let text = match piece {
            StringPart::Text(plain) => plain,
            StringPart::Escaped(character) => character.encode_utf8(&mut encoded),
            StringPart::LoneSurrogate(_) => "\u{fffd}",
        };
        buffer.extend_from_slice(text.as_bytes());
        written = written.get(length..).unwrap_or_default();
    }
}

/// As [`unquote`], into a string of its own.
#[inline(never)]
pub fn unquoted(quoted: &str) -> String {
    let mut bytes: Vec<u8> = Vec::new();
    unescape(quoted, &mut bytes);
    // Escapes are undone into whole characters, so this cannot fail.
    String::from_utf8(bytes).unwrap_or_default()
}

pub(super) fn has_lone_surrogate(written: &str) -> bool {
    pieces(written).any(|piece| matches!(piece, StringPart::LoneSurrogate(_)))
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
    for piece in pieces(written) {
        match piece {
            StringPart::Text(plain) => spelled.push_str(plain),
            StringPart::Escaped('"') => spelled.push_str("\\\""),
            StringPart::Escaped('\\') => spelled.push_str("\\\\"),
            StringPart::Escaped('\u{8}') => spelled.push_str("\\b"),
            StringPart::Escaped('\u{c}') => spelled.push_str("\\f"),
            StringPart::Escaped('\n') => spelled.push_str("\\n"),
            StringPart::Escaped('\r') => spelled.push_str("\\r"),
            StringPart::Escaped('\t') => spelled.push_str("\\t"),
            StringPart::Escaped(character @ ' '..) => spelled.push(character),
            StringPart::Escaped(control) => push_unicode_escape(&mut spelled, control as u16),
            StringPart::LoneSurrogate(unit) => push_unicode_escape(&mut spelled, unit),
        }
    }
    spelled
}

fn push_unicode_escape(text: &mut String, unit: u16) {
    let _infallible = write!(text, "\\u{unit:04x}");
}
