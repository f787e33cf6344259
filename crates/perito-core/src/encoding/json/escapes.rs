//! The fast path through strings that hold JSON, where every few bytes bring an escape.
//!
//! A branch for each escape would mostly be mispredicted, so 64 bytes are classified at once, as in
//! Langdale and Lemire's "Parsing Gigabytes of JSON per Second". Only `\"`, `\\` and `\n` are taken here.
//! At anything else these functions stop, and [`string`](super::string) goes on by the plain rules.

use wide::u8x16;

const BLOCK: usize = 64;

/// The start of a block, as far as it holds only text and common escapes.
struct Run {
    length: usize,
    /// A bit for each escape's backslash.
    escapes: u64,
}

impl Run {
    /// The block must not begin in the middle of an escape.
    #[inline]
    fn of(block: &[u8; BLOCK]) -> Self {
        const ODD_PLACES: u64 = 0xaaaa_aaaa_aaaa_aaaa;
        let backslashes = places(block, |lane| lane.simd_eq(u8x16::splat(b'\\')));
        let quotes = places(block, |lane| lane.simd_eq(u8x16::splat(b'"')));
        let letters = places(block, |lane| lane.simd_eq(u8x16::splat(b'n')));
        let controls = places(block, |lane| lane.min(u8x16::splat(0x1f)).simd_eq(lane));

        // In a row of backslashes every other one starts an escape. Which ones depends on whether the row
        // starts at an odd place, and the borrow of a subtraction carries that along it.
        let starts = (((backslashes << 1) | ODD_PLACES).wrapping_sub(backslashes) ^ ODD_PLACES)
            & backslashes;
        let common = starts & ((backslashes | quotes | letters) >> 1);
        let stops = (backslashes | quotes | controls) & !(common | common << 1);
        Self {
            length: stops.trailing_zeros() as usize,
            escapes: common & stops.wrapping_sub(1) & !stops,
        }
    }

    /// Whether it was the block's end that stopped it, perhaps in the middle of an escape.
    fn may_go_on(&self) -> bool {
        self.length >= BLOCK - 1
    }
}

/// A bit for each byte that passes the test.
#[inline]
fn places(block: &[u8; BLOCK], test: impl Fn(u8x16) -> u8x16) -> u64 {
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
        // Zeros stop a run, so they can fill up the last window.
        let run = rest
            .first_chunk()
            .map(|window| unescape_run(window, text))
            .unwrap_or_else(|| {
                let mut padded = [0; 2 * BLOCK];
                padded
                    .iter_mut()
                    .zip(rest)
                    .for_each(|(slot, byte)| *slot = *byte);
                unescape_run(&padded, text)
            });
        at += run.length;
        if !run.may_go_on() {
            return at;
        }
    }
}

/// Closes the gap of each backslash by copying a whole block over it, which costs less than a copy of
/// the exact length.
#[inline]
#[expect(
    clippy::indexing_slicing,
    reason = "every place is below BLOCK, and both arrays hold two"
)]
fn unescape_run(window: &[u8; 2 * BLOCK], text: &mut Vec<u8>) -> Run {
    let run = Run::of(&std::array::from_fn(|place| window[place]));
    let (mut unescaped, mut escapes, mut removed) = (*window, run.escapes, 0);
    while escapes != 0 {
        let backslash = escapes.trailing_zeros() as usize;
        let (gap, escaped) = ((backslash - removed) % BLOCK, window[backslash + 1]);
        unescaped[gap..][..BLOCK].copy_from_slice(&window[backslash + 1..][..BLOCK]);
        unescaped[gap] = if escaped == b'n' { b'\n' } else { escaped };
        (escapes, removed) = (escapes & (escapes - 1), removed + 1);
    }
    text.extend_from_slice(&unescaped[..run.length - removed]);
    run
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The same work, a byte at a time.
    fn plainly(mut bytes: &[u8]) -> (usize, Vec<u8>) {
        let (length, mut text) = (bytes.len(), Vec::new());
        loop {
            let (byte, rest) = match bytes {
                [b'\\', b'n', rest @ ..] => (b'\n', rest),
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
        let common = ["a", "n", "é", " ", "\u{7f}", r"\n", r"\\", r#"\""#];
        let rare = ["\"", "\\", "\n", "\u{1f}", r"\t", r"\u0041"];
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
            let (expected, mut text) = (plainly(&bytes), Vec::new());
            assert_eq!((unescape(&bytes, &mut text), text), expected);
            bytes.extend([0; BLOCK]);
            assert_eq!(skip(&bytes), expected.0);
        }
    }
}
