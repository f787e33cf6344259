//! The fast path for strings with many escapes. A Testigo event is JSON inside a JSON string, so it has
//! an escaped quote every few bytes.
//!
//! A branch for each escape would mostly be mispredicted, so 64 bytes are classified at once, as in
//! Langdale and Lemire's "Parsing Gigabytes of JSON per Second". Only the common escapes, `\"`, `\\`,
//! `\n` and `\t`, are handled here. At any other, these functions stop, and [`string`](super::string) takes over.

use wide::u8x16;

const BLOCK: usize = 64;

/// What the byte after a common escape's backslash stands for.
#[expect(clippy::indexing_slicing, reason = "it is worked out at compile time")]
const MEANINGS: [u8; 256] = {
    let mut meanings: [u8; 256] = [b'\\'; 256];
    meanings[b'"' as usize] = b'"';
    meanings[b'n' as usize] = b'\n';
    meanings[b't' as usize] = b'\t';
    meanings
};

/// The longest start of a block that contains only ordinary characters and common escapes.
struct Run {
    length: usize,
    /// A bit for each escape's backslash.
    escapes: u64,
}

impl Run {
    /// The block must not begin in the middle of an escape.
    #[inline]
    fn of(block: &[u8; BLOCK]) -> Self {
        const ODD_POSITIONS: u64 = 0xaaaa_aaaa_aaaa_aaaa;
        let backslashes = positions(block, |lane| lane.simd_eq(u8x16::splat(b'\\')));
        let quotes = positions(block, |lane| lane.simd_eq(u8x16::splat(b'"')));
        let letters = positions(block, |lane| {
            lane.simd_eq(u8x16::splat(b'n')) | lane.simd_eq(u8x16::splat(b't'))
        });
        let controls = positions(block, |lane| lane.min(u8x16::splat(0x1f)).simd_eq(lane));

        // In a run of backslashes, the first, third, fifth and so on each start an escape. Those are
        // the odd bits if the run starts at an odd position, and the even bits otherwise. The
        // subtraction's borrow passes that choice along each run (simdjson's `json_escape_scanner`).
        let starts = (((backslashes << 1) | ODD_POSITIONS).wrapping_sub(backslashes)
            ^ ODD_POSITIONS)
            & backslashes;
        let common = starts & ((backslashes | quotes | letters) >> 1);
        let stops = (backslashes | quotes | controls) & !(common | common << 1);
        Self {
            length: stops.trailing_zeros() as usize,
            escapes: common & stops.wrapping_sub(1) & !stops,
        }
    }

    /// Whether the run reached the end of the block, or an escape that the end cuts in two. If so, the
    /// next block may continue it.
    fn may_go_on(&self) -> bool {
        self.length >= BLOCK - 1
    }
}

/// A bit for each byte that passes the test.
#[inline]
fn positions(block: &[u8; BLOCK], test: impl Fn(u8x16) -> u8x16) -> u64 {
    let lanes = block
        .as_chunks()
        .0
        .iter()
        .map(|lane| u64::from(test(u8x16::from_array(*lane)).to_bitmask()));
    lanes.rev().fold(0, |higher, lane| higher << 16 | lane)
}

/// How many of the first bytes are text and common escapes. It may stop early near the end.
pub(super) fn skip(bytes: &[u8]) -> usize {
    let mut at = 0;
    while let Some(block) = bytes.get(at..).and_then(<[u8]>::first_chunk) {
        let run = Run::of(block);
        at += run.length;
        if !run.may_go_on() {
            break;
        }
    }
    at
}

/// Appends the text of the first bytes that are text and common escapes, and says how many those were.
pub(super) fn unescape(bytes: &[u8], text: &mut Vec<u8>) -> usize {
    let mut at = 0;
    loop {
        let rest = bytes.get(at..).unwrap_or_default();
        let run = match rest.first_chunk() {
            Some(window) => unescape_run(window, text),
            None => {
                // The last window is padded with zeros, which end a run as any control character does.
                let mut padded = [0; 2 * BLOCK];
                for (target, byte) in padded.iter_mut().zip(rest) {
                    *target = *byte;
                }
                unescape_run(&padded, text)
            }
        };
        at += run.length;
        if !run.may_go_on() {
            return at;
        }
    }
}

/// Appends the text of the run at the start of `window`. Each backslash is removed by copying the next
/// [`BLOCK`] bytes over it, since a copy of a fixed length is quicker than one of the exact length.
#[inline]
#[expect(
    clippy::indexing_slicing,
    reason = "every position is below BLOCK, and both arrays are twice that long"
)]
fn unescape_run(window: &[u8; 2 * BLOCK], text: &mut Vec<u8>) -> Run {
    let run = Run::of(&std::array::from_fn(|position| window[position]));
    let mut unescaped = *window;
    let mut escapes = run.escapes;
    let mut removed = 0;
    while escapes != 0 {
        let backslash = escapes.trailing_zeros() as usize;
        // The remainder changes nothing, but lets the compiler leave out a bounds check.
        let gap = (backslash - removed) % BLOCK;
        let escaped = window[backslash + 1];
        unescaped[gap..][..BLOCK].copy_from_slice(&window[backslash + 1..][..BLOCK]);
        unescaped[gap] = MEANINGS[usize::from(escaped)];
        escapes &= escapes - 1;
        removed += 1;
    }
    text.extend_from_slice(&unescaped[..run.length - removed]);
    run
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The same work, a byte at a time.
    fn unescape_byte_by_byte(mut bytes: &[u8]) -> (usize, Vec<u8>) {
        let length = bytes.len();
        let mut text = Vec::new();
        loop {
            let (byte, rest) = match bytes {
                [b'\\', b'n', rest @ ..] => (b'\n', rest),
                [b'\\', b't', rest @ ..] => (b'\t', rest),
                [b'\\', byte @ (b'"' | b'\\'), rest @ ..] => (*byte, rest),
                [] | [b'\\' | b'"' | ..0x20, ..] => return (length - bytes.len(), text),
                [byte, rest @ ..] => (*byte, rest),
            };
            text.push(byte);
            bytes = rest;
        }
    }

    #[test]
    fn blocks_agree_with_reading_a_byte_at_a_time() {
        let common = [
            "a", "n", "t", "é", " ", "\u{7f}", r"\n", r"\t", r"\\", r#"\""#,
        ];
        let rare = ["\"", "\\", "\n", "\u{1f}", r"\r", r"\u0041"];
        let mut random = fastrand::Rng::with_seed(6);
        for _ in 0..20_000 {
            let pieces = (0..random.usize(..200)).map(|_| {
                if random.u8(..100) == 0 {
                    random.choice(rare)
                } else {
                    random.choice(common)
                }
                .unwrap()
            });
            let mut bytes = pieces.collect::<String>().into_bytes();
            let expected = unescape_byte_by_byte(&bytes);
            let mut text = Vec::new();
            assert_eq!((unescape(&bytes, &mut text), text), expected);
            bytes.extend([0; BLOCK]);
            assert_eq!(skip(&bytes), expected.0);
        }
    }
}
