//! Base64 as DSSE allows it and as people save it: either alphabet, with or without padding and line
//! breaks. Any other character is an error, although Node would skip it.

use std::ops::Range;

use base64_simd::{AsOut, STANDARD_NO_PAD};
use rayon::prelude::*;

/// Characters decoded at a time: a multiple of four, and small enough to stay in the cache.
const BLOCK: usize = 32 * 1024;
const DECODED_BLOCK: usize = BLOCK / 4 * 3;

pub fn decode(text: &str) -> Option<Vec<u8>> {
    decode_in_place(text.as_bytes().to_vec(), 0..text.len())
}

/// Decodes the part `text` of `buffer`, writes the result over the start of the same buffer, and frees
/// the rest. This way a large payload is never in memory twice.
pub fn decode_in_place(mut buffer: Vec<u8>, text: Range<usize>) -> Option<Vec<u8>> {
    buffer.truncate(text.end);
    let mut padding = 0;
    while buffer.len() > text.start && matches!(buffer.last(), Some(b'=' | b'\r' | b'\n')) {
        padding += usize::from(buffer.pop() == Some(b'='));
    }
    let mut read = text.start;
    let mut written = 0;
    // Almost every payload uses the standard alphabet and has no line breaks, so the text is
    // normalised only after a block has failed to decode.
    if decode_blocks(&mut buffer, &mut read, &mut written).is_none() {
        normalise(&mut buffer, read);
        decode_blocks(&mut buffer, &mut read, &mut written)?;
    }
    if padding != 0 && padding != (3 - written % 3) % 3 {
        return None;
    }
    buffer.truncate(written);
    buffer.shrink_to_fit();
    Some(buffer)
}

/// Decodes the text at `read` into the space at `written`, and advances both. After a failure, the text
/// from `read` on has not been overwritten, so the caller can try again.
fn decode_blocks(buffer: &mut [u8], read: &mut usize, written: &mut usize) -> Option<()> {
    while *read < buffer.len() {
        // Decoded bytes are shorter than their text, so the gap between `written` and `read` grows. Once
        // whole blocks fit in that gap, they can be decoded straight into it, in parallel.
        let blocks_that_fit = (*read - *written) / DECODED_BLOCK;
        let end = buffer.len().min(*read + BLOCK * blocks_that_fit.max(1));
        *written += if blocks_that_fit == 0 {
            let block = STANDARD_NO_PAD
                .decode_to_vec(buffer.get(*read..end)?)
                .ok()?;
            buffer
                .get_mut(*written..*written + block.len())?
                .copy_from_slice(&block);
            block.len()
        } else {
            let (gap, text) = buffer
                .get_mut(*written..end)?
                .split_at_mut_checked(*read - *written)?;
            let blocks = text
                .par_chunks(BLOCK)
                .zip(gap.par_chunks_mut(DECODED_BLOCK));
            blocks
                .map(|(text, bytes)| Some(STANDARD_NO_PAD.decode(text, bytes.as_out()).ok()?.len()))
                .sum::<Option<usize>>()?
        };
        *read = end;
    }
    Some(())
}

/// From `start` on, drops line breaks and turns the URL-safe alphabet into the standard one.
fn normalise(buffer: &mut Vec<u8>, start: usize) {
    let mut position = 0;
    buffer.retain_mut(|byte| {
        position += 1;
        match *byte {
            _ if position <= start => {}
            b'\r' | b'\n' => return false,
            b'-' => *byte = b'+',
            b'_' => *byte = b'/',
            _ => {}
        }
        true
    });
}

#[cfg(test)]
mod tests {
    use base64::Engine;
    use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD as PLAIN, URL_SAFE_NO_PAD};

    use super::*;

    #[test]
    fn every_honest_spelling_decodes_as_the_plain_decoder_does() {
        let mut random = fastrand::Rng::with_seed(1);
        for length in (0..40).chain([
            DECODED_BLOCK - 1,
            DECODED_BLOCK,
            DECODED_BLOCK * 20,
            BLOCK * 20 + 2,
        ]) {
            let bytes: Vec<u8> = (0..length).map(|_| random.u8(..)).collect();
            let standard = STANDARD.encode(&bytes);
            let mut broken_late = standard.clone();
            broken_late.insert_str(random.usize(standard.len() / 2..=standard.len()), "\r\n");
            for text in [standard, URL_SAFE_NO_PAD.encode(&bytes), broken_late] {
                let inside = format!("a\n-={text}=after").into_bytes();
                assert_eq!(
                    decode_in_place(inside, 4..4 + text.len()).as_ref(),
                    Some(&bytes),
                    "{length} bytes"
                );
            }
        }
    }

    #[test]
    fn a_changed_character_is_refused_exactly_when_the_plain_decoder_refuses_it() {
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..20_000 {
            let mut text: Vec<u8> = (0..random.usize(1..140))
                .map(|_| random.alphanumeric() as u8)
                .collect();
            let at = random.usize(..text.len());
            text[at] = match random.u8(..) {
                b'\r' | b'\n' | b'-' | b'_' | b'=' => b'A',
                byte => byte,
            };
            assert_eq!(
                decode_in_place(text.clone(), 0..text.len()),
                PLAIN.decode(&text).ok(),
                "{text:?}"
            );
        }
    }

    #[test]
    fn junk_is_refused() {
        for text in [
            "QQ=", "QQ===", "QUJD=", "QR==", "Q", "QQ==QQ==", "QU JD", "QUJD!", "====",
        ] {
            assert_eq!(decode(text), None, "{text}");
            assert_eq!(
                decode(&("QUJD".repeat(BLOCK * 3) + text)),
                None,
                "{text} after many blocks"
            );
        }
    }
}
