//! `JSON.stringify(JSON.parse(text))`: the bytes that Testigo and Proctor hash and sign.
//!
//! Repeated member names are not merged, since every format refuses them first.

use super::string;
use super::value::{Json, Kind};

impl Json<'_> {
    /// Hands the serialisation to `write`, piece by piece.
    pub fn stringify_into(self, write: &mut impl FnMut(&str)) {
        match self.kind() {
            Kind::Absent | Kind::Null | Kind::Boolean => write(self.raw()),
            Kind::Number => match self.as_f64().filter(|number| number.is_finite()) {
                Some(number) => write(ryu_js::Buffer::new().format_finite(number)),
                None => write("null"),
            },
            Kind::String => {
                write("\"");
                if let Some((written, spelling)) = self.written() {
                    write(&string::canonical(written, spelling));
                }
                write("\"");
            }
            Kind::Array => {
                write("[");
                for (index, item) in self.items().enumerate() {
                    if index > 0 {
                        write(",");
                    }
                    item.stringify_into(write);
                }
                write("]");
            }
            Kind::Object => write_object(self.members().collect(), write),
        }
    }

    pub fn stringify(self) -> String {
        let mut text = String::new();
        self.stringify_into(&mut |piece| text.push_str(piece));
        text
    }

    /// An object's serialisation with one of its members left out.
    pub fn stringify_without(self, omitted: &str) -> String {
        let mut text = String::new();
        let members = self
            .members()
            .filter(|(name, _)| !name.is(omitted))
            .collect();
        write_object(members, &mut |piece| text.push_str(piece));
        text
    }
}

fn write_object(mut members: Vec<(Json<'_>, Json<'_>)>, write: &mut impl FnMut(&str)) {
    // JavaScript lists array-index names first, ascending. The sort is stable, so the rest keep their order.
    members.sort_by_key(|(name, _)| array_index(&name.text()).unwrap_or(u32::MAX));
    write("{");
    for (index, (name, value)) in members.into_iter().enumerate() {
        if index > 0 {
            write(",");
        }
        name.stringify_into(write);
        write(":");
        value.stringify_into(write);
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
