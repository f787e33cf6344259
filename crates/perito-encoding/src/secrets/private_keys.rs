//! Finds the base64 lines of PEM, OpenSSH and PGP private keys.
//!
//! Either marker may have been cut off, so lines are read forwards from `BEGIN` and backwards from
//! `END`, for as long as they look like part of a key. The markers themselves stay.

use std::ops::Range;

use super::scan::{Secret, byte, next_word, rest, skip, slice};

/// A run of base64 this long is key material wherever it stands on its line.
const LONG_RUN: usize = 32;
const HEADERS: &[&str] = &["Proc-Type:", "DEK-Info:", "Version:", "Comment:"];
/// The marker `-----BEGIN ENCRYPTED PRIVATE KEY` has the most bytes before `PRIVATE KEY`.
const MAX_MARKER_START: usize = 24;

struct Marker {
    range: Range<usize>,
    is_begin: bool,
}

pub fn find(text: &str, found: &mut Vec<Secret>) {
    let markers = markers(text);
    let text = text.as_bytes();
    let mut previous_end = 0;
    for (index, marker) in markers.iter().enumerate() {
        if marker.is_begin {
            let next = markers.get(index + 1);
            let end = next.map_or(text.len(), |next| next.range.start);
            read_key(
                text,
                lines(text, marker.range.end..end).into_iter(),
                true,
                found,
            );
        } else {
            let lines = lines(text, previous_end..marker.range.start);
            read_key(text, lines.into_iter().rev(), false, found);
        }
        previous_end = marker.range.end;
    }
}

fn markers(text: &str) -> Vec<Marker> {
    let bytes = text.as_bytes();
    let mut markers = Vec::new();
    for (at, words) in text.match_indices("PRIVATE KEY") {
        let end = skip(bytes, at + words.len(), |b| b" BLOCK".contains(&b));
        if byte(bytes, end) != b'-' {
            continue;
        }
        for start in (at.saturating_sub(MAX_MARKER_START)..at).rev() {
            let is_begin = rest(bytes, start).starts_with(b"-----BEGIN ");
            if is_begin || rest(bytes, start).starts_with(b"-----END ") {
                let range = start..skip(bytes, end, |b| b == b'-');
                markers.push(Marker { range, is_begin });
                break;
            }
        }
    }
    markers
}

/// Splits at line breaks, and at their escapes in a string.
fn lines(text: &[u8], range: Range<usize>) -> Vec<Range<usize>> {
    let mut lines = Vec::new();
    let mut start = range.start;
    for at in range.clone() {
        let length = match rest(text, at) {
            [b'\n' | b'\r', ..] => 1,
            [b'\\', b'n' | b'r', ..] => 2,
            _ => continue,
        };
        lines.push(start..at);
        start = at + length;
    }
    lines.push(start..range.end);
    lines
}

fn read_key(
    text: &[u8],
    lines: impl Iterator<Item = Range<usize>>,
    is_forwards: bool,
    found: &mut Vec<Secret>,
) {
    // The last line of a key may be as short as a word. Read backwards, it comes first, and counts
    // once a full line is found above it.
    let mut last_line = None;
    for line in lines {
        let content = slice(text, line.clone());
        let is_header = HEADERS.iter().any(|header| {
            content
                .windows(header.len())
                .any(|part| part == header.as_bytes())
        });
        let runs = base64_runs(text, line);
        let has_long_run = runs.iter().any(|run| run.len() >= LONG_RUN);
        if has_long_run {
            let mut is_in_key = false;
            for run in runs {
                let is_long = run.len() >= LONG_RUN;
                if is_long || (is_in_key && looks_encoded(slice(text, run.clone()))) {
                    found.push(Secret::new(run, "private-key"));
                }
                is_in_key = is_long;
            }
            found.extend(last_line.take());
            continue;
        }
        match runs.as_slice() {
            _ if is_header => {}
            [] => {}
            [run] if looks_encoded(slice(text, run.clone())) => {
                found.push(Secret::new(run.clone(), "private-key"));
            }
            [.., run] if !is_forwards && last_line.is_none() => {
                last_line = Some(Secret::new(run.clone(), "private-key"));
            }
            _ => return,
        }
    }
}

/// The runs of base64 on a line, without a diff's `+` or a line number.
fn base64_runs(text: &[u8], line: Range<usize>) -> Vec<Range<usize>> {
    let text = slice(text, 0..line.end);
    let mut at = line.start + usize::from(byte(text, line.start) == b'+');
    let mut runs = Vec::new();
    while let Some(run) = next_word(text, at, |b| {
        b.is_ascii_alphanumeric() || b"+/=".contains(&b)
    }) {
        at = run.end;
        let content = slice(text, run.clone());
        if content.len() >= LONG_RUN || content.iter().any(u8::is_ascii_alphabetic) {
            runs.push(run);
        }
    }
    runs
}

/// Tells a short line of base64 from a word such as `return` or `PASSED`.
fn looks_encoded(run: &[u8]) -> bool {
    let capitals = run.iter().filter(|b| b.is_ascii_uppercase()).count();
    run.ends_with(b"=")
        || run.iter().any(u8::is_ascii_digit)
        || (capitals >= 2 && run.iter().any(u8::is_ascii_lowercase))
}
