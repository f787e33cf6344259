//! Walks DER without decoding it into structures and encoding it again. Signatures cover the bytes
//! that arrived, and real authorities do not keep their sets in the order that DER requires.

use der::asn1::AnyRef;
use der::{Decode, Reader, SliceReader, Tag, TagNumber, Tagged};

/// The elements of a constructed value with the given tag.
pub(crate) fn elements(value: AnyRef<'_>, tag: Tag) -> der::Result<Vec<AnyRef<'_>>> {
    value.tag().assert_eq(tag)?;
    let mut reader = SliceReader::new(value.value())?;
    let mut elements = Vec::new();
    while !reader.is_finished() {
        elements.push(AnyRef::decode(&mut reader)?);
    }
    Ok(elements)
}

/// The first `N` elements of a constructed value with the given tag.
pub(crate) fn first<const N: usize>(value: AnyRef<'_>, tag: Tag) -> der::Result<[AnyRef<'_>; N]> {
    Ok(*elements(value, tag)?
        .first_chunk()
        .ok_or(tag.length_error())?)
}

pub(crate) fn octets(value: AnyRef<'_>) -> der::Result<&[u8]> {
    value.tag().assert_eq(Tag::OctetString)?;
    Ok(value.value())
}

/// The tag `[0]` on a constructed value.
pub(crate) const CONTEXT_0: Tag = Tag::ContextSpecific {
    constructed: true,
    number: TagNumber(0),
};

/// The tag `[1]` on a constructed value.
pub(crate) const CONTEXT_1: Tag = Tag::ContextSpecific {
    constructed: true,
    number: TagNumber(1),
};

/// Whether `bytes` are a sequence with something in it that BER allows and DER does not: an
/// indefinite length, a length in more bytes than it needs, or an octet string in pieces. This only
/// chooses an error message.
pub(crate) fn uses_ber(bytes: &[u8]) -> bool {
    const SEQUENCE: u8 = 0x30;
    const CONSTRUCTED: u8 = 0x20;
    const CONSTRUCTED_OCTET_STRING: u8 = 0x24;

    if bytes.first() != Some(&SEQUENCE) {
        return false;
    }
    let mut rest = bytes;
    while let [tag, length_byte, after_header @ ..] = rest {
        let is_constructed = tag & CONSTRUCTED != 0;
        let (length, content) = match (length_byte, after_header) {
            (0..=0x7f, content) => (usize::from(*length_byte), content),
            (0x80, _) => return is_constructed,
            (0x81, [0..=0x7f, ..]) | (0x82..=0x84, [0, ..]) => return true,
            (0x81, [length, content @ ..]) => (usize::from(*length), content),
            (0x82, [high, low, content @ ..]) => {
                (u16::from_be_bytes([*high, *low]).into(), content)
            }
            // No real token is as long as 64 KiB.
            _ => return false,
        };
        let Some(after_value) = content.get(length..) else {
            return false;
        };
        if *tag == CONSTRUCTED_OCTET_STRING {
            return true;
        }
        rest = if is_constructed { content } else { after_value };
    }
    false
}
