//! Reads typed values from parsed JSON with `serde`.

use std::borrow::Cow;

use serde::Deserialize;
use serde::de::value::{Error, MapDeserializer, SeqDeserializer};
use serde::de::{Deserializer, IntoDeserializer, Visitor};
use serde_path_to_error::Segment;

use super::value::{Json, Kind, MAX_SAFE_INTEGER};

/// A value that does not fit its type.
#[derive(Debug)]
pub struct FieldError {
    /// The member's path, as in `/ledger/tests/0`.
    pub member: String,
    pub reason: String,
}

impl<'a> Json<'a> {
    pub fn read<T: Deserialize<'a>>(self) -> Result<T, FieldError> {
        serde_path_to_error::deserialize(self).map_err(|error| {
            let segments = error.path().iter().map(|segment| match segment {
                Segment::Seq { index } => format!("/{index}"),
                other => format!("/{other}"),
            });
            FieldError {
                member: segments.collect(),
                reason: error.into_inner().to_string(),
            }
        })
    }
}

impl<'a> Deserializer<'a> for Json<'a> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.kind() {
            Kind::Absent | Kind::Null => visitor.visit_unit(),
            Kind::Boolean => visitor.visit_bool(self.is_true()),
            Kind::Number => match self
                .as_integer()
                .filter(|number| number.abs() <= MAX_SAFE_INTEGER)
            {
                Some(integer) => visitor.visit_i64(integer as i64),
                None => visitor.visit_f64(self.as_f64().unwrap_or(f64::NAN)),
            },
            Kind::String => match self.text() {
                Cow::Borrowed(text) => visitor.visit_borrowed_str(text),
                Cow::Owned(text) => visitor.visit_string(text),
            },
            Kind::Array => visitor.visit_seq(SeqDeserializer::new(self.items())),
            Kind::Object => visitor.visit_map(MapDeserializer::new(self.members())),
        }
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        if self.is_absent_or_null() {
            visitor.visit_none()
        } else {
            visitor.visit_some(self)
        }
    }

    fn deserialize_enum<V: Visitor<'a>>(
        self,
        _name: &str,
        _variants: &[&str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_enum(self.text().into_deserializer())
    }

    /// Only an object is a struct; `serde` would take an array too.
    fn deserialize_struct<V: Visitor<'a>>(
        self,
        _name: &str,
        _fields: &[&str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        if self.is_object() {
            self.deserialize_any(visitor)
        } else {
            Err(serde::de::Error::custom("not an object"))
        }
    }

    serde::forward_to_deserialize_any! {
        <V: Visitor<'a>>
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf unit unit_struct
        newtype_struct seq tuple tuple_struct map identifier ignored_any
    }
}

impl<'a> IntoDeserializer<'a> for Json<'a> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}
