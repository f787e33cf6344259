//! Where text can be cut so that masking it afterwards still finds every secret.
//!
//! A part of a token has no known shape, and `postgres://app:hunter2` has a password only if an `@`
//! follows. So a cut moves until such a secret is left out whole.

use std::ops::Range;

use super::scan::Secret;

/// How far from a cut the secrets, and the words that give them away, are looked for.
pub const REACH: usize = 512;
/// A shorter start of a known value could be the start of any word.
const MIN_CLIPPED_LENGTH: usize = 4;

/// Where to end the text, at or before the byte `end`.
pub fn safe_end(text: &str, end: usize) -> usize {
    let around = around(text, end);
    let lost = lost_secrets(text, around.start..end, around);
    lost.iter().map(|secret| secret.start).fold(end, usize::min)
}

/// Where to start the text, at or after the byte `start`.
pub fn safe_start(text: &str, start: usize) -> usize {
    let around = around(text, start);
    let lost = lost_secrets(text, start..around.end, around);
    lost.iter().map(|secret| secret.end).fold(start, usize::max)
}

fn around(text: &str, cut: usize) -> Range<usize> {
    text.floor_char_boundary(cut.saturating_sub(REACH))..text.ceil_char_boundary(cut + REACH)
}

/// The secrets of the `whole` that reach into the `kept` part, and are not found in that part alone.
fn lost_secrets(text: &str, kept: Range<usize>, whole: Range<usize>) -> Vec<Range<usize>> {
    let mut lost = secrets_in(text, whole);
    lost.retain(|secret| secret.start < kept.end && secret.end > kept.start);
    if !lost.is_empty() {
        let still_found = secrets_in(text, kept);
        lost.retain(|secret| !still_found.contains(secret));
    }
    lost
}

fn secrets_in(text: &str, part: Range<usize>) -> Vec<Range<usize>> {
    let found = super::find(text.get(part.clone()).unwrap_or_default());
    let in_text = |Secret { range, .. }: Secret| {
        text.floor_char_boundary(part.start + range.start)
            ..text.ceil_char_boundary(part.start + range.end)
    };
    found.into_iter().map(in_text).collect()
}

/// Finds the start of a known value before an ellipsis, since whoever clipped the text did not know it.
pub fn find_clipped(text: &str, value: &str, found: &mut Vec<Secret>) {
    let Some(start) = value.get(..value.ceil_char_boundary(MIN_CLIPPED_LENGTH)) else {
        return;
    };
    for (at, _) in text.match_indices(start) {
        let rest = text.get(at..).unwrap_or_default();
        let pairs = rest.bytes().zip(value.bytes());
        let length = pairs.take_while(|(one, other)| one == other).count();
        if rest.get(length..).is_some_and(|end| end.starts_with('…')) {
            found.push(Secret::new(at..at + length, "secret"));
        }
    }
}
