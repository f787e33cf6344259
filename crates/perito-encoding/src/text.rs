//! Turning bytes into text, and untrusted text into something safe to show.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt::Display;
use std::ops::Range;
use std::sync::OnceLock;

use crate::js_regex::pattern;
use crate::secrets;

/// Reads a file as text: UTF-8, or UTF-16 where a byte order mark says so.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// Decodes a file and calls `read` on its text. Also returns the text as UTF-8, in the file's own
/// buffer if the file was UTF-8 already.
pub fn read_then_keep<T>(mut bytes: Vec<u8>, read: impl FnOnce(&str) -> T) -> (T, Vec<u8>) {
    let text = decode(&bytes);
    let outcome = read(&text);
    let byte_order_mark = match text {
        Cow::Owned(text) => return (outcome, text.into()),
        Cow::Borrowed(text) => bytes.len() - text.len(),
    };
    bytes.drain(..byte_order_mark);
    (outcome, bytes)
}

/// Reads UTF-8 as JavaScript does: invalid bytes become U+FFFD.
pub fn from_utf8(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode_without_bom_handling(bytes).0
}

/// Bytes that are read as UTF-8 text. They are not a `String`, so that checking the UTF-8 can wait and
/// run beside other work, and so that a signature is checked over the bytes that arrived.
pub struct TextBuffer {
    bytes: Vec<u8>,
    /// The text with U+FFFD in it, once the bytes have turned out not to be UTF-8.
    repaired: OnceLock<String>,
}

impl TextBuffer {
    pub fn new(bytes: Vec<u8>) -> Self {
        Self {
            bytes,
            repaired: OnceLock::new(),
        }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The text as JavaScript reads it. Each call is a pass over all of the bytes.
    pub fn text(&self) -> &str {
        match from_utf8(&self.bytes) {
            Cow::Borrowed(text) => text,
            Cow::Owned(repaired) => self.repaired.get_or_init(|| repaired),
        }
    }

    /// A part of what [`text`](Self::text) returned, at the cost of reading only that part.
    pub fn text_at(&self, span: Range<usize>) -> Cow<'_, str> {
        let text = self.repaired.get().map_or(self.bytes(), String::as_bytes);
        from_utf8(text.get(span).unwrap_or_default())
    }
}

/// The same lines as [`str::lines`] gives, found several times as quickly.
pub fn lines(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let Some(end) = memchr::memchr(b'\n', text.as_bytes()) else {
            return (!text.is_empty()).then(|| std::mem::take(&mut text));
        };
        let line: &str = text.get(..end)?;
        text = text.get(end + 1..)?;
        Some(line.strip_suffix('\r').unwrap_or(line))
    })
}

/// Orders two texts as JavaScript does: by their UTF-16 code units.
pub fn compare_utf16(one: &str, other: &str) -> Ordering {
    // ASCII has the same order in UTF-8, where it is much quicker to compare.
    if one.is_ascii() && other.is_ascii() {
        one.cmp(other)
    } else {
        one.encode_utf16().cmp(other.encode_utf16())
    }
}

/// The last part of a path, with either kind of slash.
pub fn file_name(path: &str) -> &str {
    path.trim_end_matches('/')
        .rsplit(['/', '\\'])
        .next()
        .unwrap_or(path)
}

/// Whether a character can move the cursor, reorder text or hide in it.
pub fn is_deceptive(character: char) -> bool {
    // Nearly all text is printable ASCII.
    if matches!(character, ' '..='~') {
        return false;
    }
    character.is_control()
        || matches!(character,
            '\u{ad}' | '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}'
            | '\u{2060}'..='\u{206f}' | '\u{feff}' | '\u{fff9}'..='\u{fffb}' | '\u{e0000}'..='\u{e007f}')
}

/// One line of text with control, bidirectional and invisible characters spelled out, as in `\u{202e}`.
/// So is the bracket of `##[`, which a CI runner takes for a command anywhere in a line of its log.
pub fn visible(text: &str) -> Cow<'_, str> {
    without_log_commands(escape(text, is_deceptive), r"\u{5b}")
}

/// Writes `bracket` in place of the bracket of each `##[` (GitHub Actions) and `##vso[` (Azure Pipelines).
pub fn without_log_commands<'a>(text: Cow<'a, str>, bracket: &str) -> Cow<'a, str> {
    if !text.contains("##") {
        return text;
    }
    let text = text.replace("##[", &format!("##{bracket}"));
    Cow::Owned(text.replace("##vso[", &format!("##vso{bracket}")))
}

/// Whether GitHub Actions would take this line of its log for a command, such as `  ::error::`.
pub fn is_workflow_command(line: &str) -> bool {
    line.trim_start().starts_with("::")
}

/// As [`visible`], but line breaks and tabs stay.
pub fn visible_block(text: &str) -> String {
    escape(&text.replace("\r\n", "\n"), |character| {
        is_deceptive(character) && !matches!(character, '\n' | '\t')
    })
    .into_owned()
}

fn escape(text: &str, needs_escape: impl Fn(char) -> bool) -> Cow<'_, str> {
    if !text.contains(&needs_escape) {
        return Cow::Borrowed(text);
    }
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        if needs_escape(character) {
            escaped.extend(character.escape_default())
        } else {
            escaped.push(character)
        }
    }
    Cow::Owned(escaped)
}

/// Terminal output without its colour and cursor sequences.
pub fn without_terminal_escapes(output: &str) -> String {
    if !output.contains('\x1b') {
        return output.to_owned();
    }
    let sequence =
        pattern!(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[()][0-B]|[=>78])");
    sequence.remove_from(output)
}

/// Whether the word is in a list of words with spaces between them.
pub fn is_listed(list: &str, word: &str) -> bool {
    let mut listed = list.as_bytes().split(|byte| *byte == b' ');
    listed.any(|listed| listed == word.as_bytes())
}

/// At most `length` characters of `text`, with an ellipsis where it was cut.
///
/// A quotation is masked only once it is in a report, so it never ends in a part of a secret.
pub fn clip(text: &str, length: usize) -> Cow<'_, str> {
    /// A longer text is cut only to bound the work on it, and callers rely on the length that is left.
    const LONGEST_QUOTATION: usize = 1000;
    if text.len() <= length {
        return Cow::Borrowed(text);
    }
    let Some((mut end, _)) = text.char_indices().nth(length) else {
        return Cow::Borrowed(text);
    };
    if length <= LONGEST_QUOTATION {
        end = secrets::safe_end(text, end);
    }
    Cow::Owned(format!("{}…", text.get(..end).unwrap_or_default()))
}

/// Evidence text inside one of our messages: short, and clearly not our own words.
pub fn quote(text: &str) -> String {
    // With no such quote inside, a reader can always tell where the evidence's text ends.
    format!("“{}”", clip(text, 100).replace(['“', '”'], "\""))
}

pub fn capitalised(text: &str) -> String {
    let mut characters = text.chars();
    characters
        .next()
        .into_iter()
        .flat_map(char::to_uppercase)
        .chain(characters)
        .collect()
}

pub fn sentence(clause: impl Display) -> String {
    capitalised(&format!("{clause}."))
}

/// `1 event`, `2 events`.
pub fn plural(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The first few items, and how many more there are.
pub fn list_some(items: impl IntoIterator<Item = impl Display>) -> String {
    list_first(6, items)
}

/// The same with at most this many items.
pub fn list_first(most: usize, items: impl IntoIterator<Item = impl Display>) -> String {
    let mut items = items.into_iter();
    let shown: Vec<_> = items
        .by_ref()
        .take(most)
        .map(|item| clip(&item.to_string(), 100).into_owned())
        .collect();
    match items.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// `a`, `a or b`, or `a, b or c`.
pub fn list_either(items: &[&str]) -> String {
    match items {
        [first @ .., last] if !first.is_empty() => format!("{} or {last}", first.join(", ")),
        _ => items.concat(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn controls_are_spelled_out_and_ordinary_text_is_kept() {
        assert_eq!(
            visible("a\u{1b}[2J\u{202e}b\n\u{9b}"),
            r"a\u{1b}[2J\u{202e}b\n\u{9b}"
        );
        assert_eq!(visible("año 日本語 👩‍💻"), "año 日本語 👩‍💻");
        assert_eq!(visible_block("a\r\n\tb\rc"), "a\n\tb\\rc");
    }

    #[test]
    fn lines_are_those_of_the_standard_library() {
        for text in ["", "\n", "a", "a\n", "a\r", "é\r\n\r\r\n\nb\rc\r"] {
            assert!(lines(text).eq(text.lines()), "{text:?}");
        }
    }

    #[test]
    fn an_unfinished_escape_sequence_hides_nothing() {
        assert_eq!(
            without_terminal_escapes("\x1b[31m2 failed\x1b[0m"),
            "2 failed"
        );
        assert_eq!(
            without_terminal_escapes("\x1b]0;2 failed"),
            "\x1b]0;2 failed"
        );
    }
}
