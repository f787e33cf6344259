//! Builds evidence for tests: either honest, or with a defect and a valid signature over that defect.
//!
//! It shares no code with `perito-core`, so that a mistake there is not repeated here. It panics on misuse.

pub mod authority;
pub mod bulk;
pub mod dsse;
pub mod dunstan;
pub mod examples;
mod key;
mod ledger;
pub mod oracle;
mod packet;
pub mod proctor;
pub mod saved;
pub mod sigstore;
pub mod transcript;
pub mod vectors;

use base64::Engine;
use serde_json::Value;
pub use serde_json::json;
use sha2::{Digest, Sha256};

pub use self::key::Key;
pub use self::ledger::Ledger;
pub use self::packet::Packet;

/// A file's name and contents.
pub type File = (String, Vec<u8>);

pub fn sha256(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(bytes))
}

pub fn base64(bytes: impl AsRef<[u8]>) -> String {
    base64::engine::general_purpose::STANDARD.encode(bytes)
}

pub fn unbase64(text: &Value) -> Vec<u8> {
    base64::engine::general_purpose::STANDARD
        .decode(text.as_str().unwrap())
        .unwrap()
}

/// JSON as the producers save it: indented, with a final line end.
pub fn pretty(value: &Value) -> Vec<u8> {
    format!("{value:#}\n").into_bytes()
}

/// Edits JSON by RFC 6901 pointer.
pub trait Edit: Sized {
    fn json(&mut self) -> &mut Value;

    /// Sets a member or an element, adding it if it is new.
    fn set(mut self, pointer: &str, value: impl Into<Value>) -> Self {
        let (parent, name) = pointer.rsplit_once('/').unwrap();
        let name = name.replace("~1", "/");
        match self
            .json()
            .pointer_mut(parent)
            .unwrap_or_else(|| panic!("nothing at {parent}"))
        {
            Value::Array(items) if name == "-" => items.push(value.into()),
            Value::Array(items) => items[name.parse::<usize>().unwrap()] = value.into(),
            object => object[name] = value.into(),
        }
        self
    }

    fn remove(mut self, pointer: &str) -> Self {
        let (parent, name) = pointer.rsplit_once('/').unwrap();
        match self.json().pointer_mut(parent).unwrap() {
            Value::Array(items) => items.remove(name.parse().unwrap()),
            object => object
                .as_object_mut()
                .unwrap()
                .shift_remove(&name.replace("~1", "/"))
                .unwrap(),
        };
        self
    }
}

impl Edit for Value {
    fn json(&mut self) -> &mut Value {
        self
    }
}

/// Replaces the first `old`, which must be there.
pub fn replace(text: &str, old: &str, new: &str) -> String {
    assert!(text.contains(old), "{old} is not in {text}");
    text.replacen(old, new, 1)
}

/// A time as JavaScript's `toISOString` writes it.
pub fn iso(millis: i64) -> String {
    format!("{:.3}", jiff::Timestamp::from_millisecond(millis).unwrap())
}
