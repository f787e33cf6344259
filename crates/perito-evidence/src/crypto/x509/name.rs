//! Distinguished names, compared as RFC 5280 section 7.1 requires.

use der::asn1::ObjectIdentifier;
use der::{Any, Tag, Tagged};
use x509_cert::name::Name;

/// A name in a form in which equal names are equal values, whatever their string types, letter case
/// and spacing. Like OpenSSL, this leaves out the RFC's Unicode normalisation (NFKC).
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct NormalisedName(Vec<Vec<(ObjectIdentifier, AttributeValue)>>);

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum AttributeValue {
    Text(String),
    /// Any other value is compared byte for byte.
    Other {
        tag: u32,
        bytes: Vec<u8>,
    },
}

impl NormalisedName {
    pub fn of(name: &Name) -> Self {
        let mut components = Vec::new();
        for component in name.iter_rdn() {
            let mut attributes: Vec<_> = component
                .iter()
                .map(|attribute| (attribute.oid, normalise(&attribute.value)))
                .collect();
            // The order of components matters, but not the order of the attributes within one.
            attributes.sort();
            components.push(attributes);
        }
        Self(components)
    }
}

fn normalise(value: &Any) -> AttributeValue {
    match decode_text(value) {
        Some(text) => {
            let words: Vec<_> = text.split_whitespace().collect();
            AttributeValue::Text(words.join(" ").to_lowercase())
        }
        None => AttributeValue::Other {
            tag: value.tag().number().0,
            bytes: value.value().to_vec(),
        },
    }
}

fn decode_text(value: &Any) -> Option<String> {
    let bytes = value.value();
    match value.tag() {
        Tag::Utf8String | Tag::PrintableString | Tag::Ia5String | Tag::VisibleString => {
            String::from_utf8(bytes.to_vec()).ok()
        }
        // In practice a TeletexString holds Latin-1.
        Tag::TeletexString => Some(bytes.iter().copied().map(char::from).collect()),
        Tag::BmpString => encoding_rs::UTF_16BE
            .decode_without_bom_handling_and_without_replacement(bytes)
            .map(String::from),
        _ => None,
    }
}
