//! Writes DER from parts. Nothing is validated, so that a test can build a defective value.

use der::Encode;
use der::asn1::ObjectIdentifier;

pub fn tagged(tag: u8, content: &[u8]) -> Vec<u8> {
    [
        vec![tag],
        der::Length::try_from(content.len())
            .unwrap()
            .to_der()
            .unwrap(),
        content.to_vec(),
    ]
    .concat()
}

pub fn sequence(parts: &[Vec<u8>]) -> Vec<u8> {
    tagged(0x30, &parts.concat())
}

pub fn set(parts: &[Vec<u8>]) -> Vec<u8> {
    tagged(0x31, &parts.concat())
}

pub fn context(number: u8, parts: &[Vec<u8>]) -> Vec<u8> {
    tagged(0xa0 + number, &parts.concat())
}

pub fn oid(dotted: &str) -> Vec<u8> {
    ObjectIdentifier::new(dotted).unwrap().to_der().unwrap()
}

pub fn integer(number: u32) -> Vec<u8> {
    number.to_der().unwrap()
}

pub fn octets(bytes: &[u8]) -> Vec<u8> {
    tagged(0x04, bytes)
}

pub fn bits(bytes: &[u8]) -> Vec<u8> {
    tagged(0x03, &[&[0], bytes].concat())
}

pub fn null() -> Vec<u8> {
    tagged(0x05, &[])
}

pub fn truth() -> Vec<u8> {
    tagged(0x01, &[0xff])
}
