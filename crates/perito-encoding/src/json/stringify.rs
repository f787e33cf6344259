//! The serialisations that evidence hashes and signs. Testigo and Proctor use
//! `JSON.stringify(JSON.parse(text))`. Dunstan uses RFC 8785, which differs only in the order of members.
//!
//! Repeated member names are not merged, since every format refuses them first.

use super::string;
use super::value::{Json, Kind};
use crate::text::compare_utf16;

/// The order in which an object's members are written.
#[derive(Clone, Copy)]
pub enum MemberOrder {
    /// Names that are array indexes come first, ascending. The others keep their order.
    JavaScript,
    /// Sorted by their UTF-16 code units (RFC 8785 section 3.2.3).
    Canonical,
}

impl Json<'_> {
    /// Hands the serialisation to `write`, piece by piece.
    pub fn stringify_into(self, order: MemberOrder, write: &mut impl FnMut(&str)) {
        match self.kind() {
            Kind::Absent | Kind::Null => write("null"),
            Kind::Boolean => write(self.raw()),
            Kind::Number => match self.as_f64().filter(|number| number.is_finite()) {
                Some(number) => write(ryu_js::Buffer::new().format_finite(number)),
                None => write("null"),
            },
            Kind::String => match self.written() {
                Some((written, string::Spelling::Free)) => {
                    write("\"");
                    write(&string::respell(written));
                    write("\"");
                }
                _ => write(self.raw()),
            },
            Kind::Array => {
                write("[");
                for (index, item) in self.items().enumerate() {
                    if index > 0 {
                        write(",");
                    }
                    item.stringify_into(order, write);
                }
                write("]");
            }
            Kind::Object => write_object(self.members().collect(), order, write),
        }
    }

    /// As [`stringify_into`](Self::stringify_into), for an object with one of its members left out.
    pub fn stringify_without(
        self,
        omitted: &str,
        order: MemberOrder,
        write: &mut impl FnMut(&str),
    ) {
        let members = self.members().filter(|(name, _)| !name.is(omitted));
        write_object(members.collect(), order, write);
    }

    /// The value as `JSON.stringify` writes it.
    pub fn stringify(self) -> String {
        self.stringify_in(MemberOrder::JavaScript)
    }

    pub fn stringify_in(self, order: MemberOrder) -> String {
        let mut text = String::new();
        self.stringify_into(order, &mut |piece| text.push_str(piece));
        text
    }
}

fn write_object(
    mut members: Vec<(Json<'_>, Json<'_>)>,
    order: MemberOrder,
    write: &mut impl FnMut(&str),
) {
    match order {
        // The sort is stable, so the names that are no index keep their order.
        MemberOrder::JavaScript => {
            members.sort_by_key(|(name, _)| array_index(&name.text()).unwrap_or(u32::MAX));
        }
        MemberOrder::Canonical => {
            members.sort_by(|(one, _), (other, _)| compare_utf16(&one.text(), &other.text()));
        }
    }
    write("{");
    for (index, (name, value)) in members.into_iter().enumerate() {
        if index > 0 {
            write(",");
        }
        name.stringify_into(order, write);
        write(":");
        value.stringify_into(order, write);
    }
    write("}");
}

/// The number that a member name stands for, if it is written as JavaScript writes an array index.
fn array_index(name: &str) -> Option<u32> {
    if name != "0" && !name.starts_with(|first| matches!(first, '1'..='9')) {
        return None;
    }
    name.parse().ok()
}
