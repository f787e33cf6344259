//! Walks DER without rebuilding it: signatures cover the bytes that arrived, and real authorities do
//! not keep their sets in DER order.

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

/// `[0]`, round a constructed value.
pub(crate) const CONTEXT_0: Tag = Tag::ContextSpecific {
    constructed: true,
    number: TagNumber(0),
};
