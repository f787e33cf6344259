//! The pieces from which the schemas of a block and a record are built.

use std::collections::HashSet;

use perito_encoding::digest::is_lower_hex;
use perito_encoding::js_regex::{Pattern, pattern};
use perito_encoding::json::{FieldError, Json, Kind};

pub type SchemaResult = Result<(), FieldError>;

/// A function that checks one JSON value against a part of a schema.
pub trait Shape: Fn(Json<'_>) -> SchemaResult {}
impl<F: Fn(Json<'_>) -> SchemaResult> Shape for F {}

pub(crate) fn require(is_met: bool, value: Json<'_>, expected: &str) -> SchemaResult {
    if is_met {
        return Ok(());
    }
    Err(FieldError {
        member: String::new(),
        reason: format!("must be {expected}, and is {}.", value.describe()),
    })
}

/// Puts a member's name or an item's index in front of the path in an error.
fn within(segment: impl std::fmt::Display, result: SchemaResult) -> SchemaResult {
    result.map_err(|error| FieldError {
        member: format!("/{segment}{}", error.member),
        ..error
    })
}

/// An object whose members are being checked.
pub struct Object<'a> {
    value: Json<'a>,
    known: Vec<&'static str>,
}

pub(crate) fn object(value: Json<'_>) -> Result<Object<'_>, FieldError> {
    require(value.is_object(), value, "an object")?;
    Ok(Object {
        value,
        known: Vec::new(),
    })
}

impl Object<'_> {
    pub fn required(mut self, name: &'static str, shape: impl Shape) -> Result<Self, FieldError> {
        self.known.push(name);
        within(name, shape(self.value.get(name)))?;
        Ok(self)
    }

    pub fn optional(self, name: &'static str, shape: impl Shape) -> Result<Self, FieldError> {
        let is_present = self.value.get(name).exists();
        self.required_if(is_present, name, shape)
    }

    /// The member is required if `condition` holds, and illegal otherwise.
    pub fn required_if(
        self,
        condition: bool,
        name: &'static str,
        shape: impl Shape,
    ) -> Result<Self, FieldError> {
        if condition {
            self.required(name, shape)
        } else {
            Ok(self)
        }
    }

    /// The member is optional if `condition` holds, and illegal otherwise.
    pub fn optional_if(
        self,
        condition: bool,
        name: &'static str,
        shape: impl Shape,
    ) -> Result<Self, FieldError> {
        if condition {
            self.optional(name, shape)
        } else {
            Ok(self)
        }
    }

    /// No other member may be present.
    pub fn closed(self) -> SchemaResult {
        for (name, _) in self.value.members() {
            let name = name.text();
            if !self.known.contains(&name.as_ref()) {
                return Err(FieldError {
                    member: format!("/{name}"),
                    reason: "is not allowed here, in this revision.".into(),
                });
            }
        }
        Ok(())
    }

    /// Other members may be present.
    pub fn open(self) -> SchemaResult {
        Ok(())
    }
}

pub(crate) fn list(item: impl Shape) -> impl Shape {
    move |value: Json<'_>| {
        require(value.is_array(), value, "an array")?;
        for (index, value) in value.items().enumerate() {
            within(index, item(value))?;
        }
        Ok(())
    }
}

pub(crate) fn non_empty_list(item: impl Shape) -> impl Shape {
    move |value: Json<'_>| {
        list(&item)(value)?;
        require(value.items().next().is_some(), value, "not empty")
    }
}

/// A list of strings without repeats.
pub(crate) fn set(item: impl Shape) -> impl Shape {
    move |value: Json<'_>| {
        list(&item)(value)?;
        let mut seen = HashSet::new();
        require(
            value.items().all(|item| seen.insert(item.text())),
            value,
            "free of repeats",
        )
    }
}

pub(crate) fn nullable(shape: impl Shape) -> impl Shape {
    move |value: Json<'_>| {
        if value.kind() == Kind::Null {
            Ok(())
        } else {
            shape(value)
        }
    }
}

pub(crate) fn one_of(names: &[&str]) -> impl Shape {
    move |value: Json<'_>| {
        if names.iter().any(|name| value.is(name)) {
            Ok(())
        } else {
            require(false, value, &names.join(" or "))
        }
    }
}

pub(crate) fn matching(pattern: &'static Pattern, expected: &'static str) -> impl Shape {
    move |value: Json<'_>| {
        require(
            value.as_str().is_some_and(|text| pattern.is_in(&text)),
            value,
            expected,
        )
    }
}

pub(crate) fn text_up_to(most: usize) -> impl Shape {
    move |value: Json<'_>| {
        text(value)?;
        require(value.text().chars().nth(most).is_none(), value, "shorter")
    }
}

pub(crate) fn at_least(least: u8) -> impl Shape {
    move |value: Json<'_>| {
        let is_met = value
            .as_integer()
            .is_some_and(|number| number >= least.into());
        if is_met {
            Ok(())
        } else {
            require(false, value, &format!("a whole number from {least}"))
        }
    }
}

pub(crate) fn anything(value: Json<'_>) -> SchemaResult {
    require(value.exists(), value, "present")
}

pub(crate) fn any_object(value: Json<'_>) -> SchemaResult {
    object(value)?.open()
}

pub(crate) fn null(value: Json<'_>) -> SchemaResult {
    require(value.kind() == Kind::Null, value, "null")
}

pub(crate) fn boolean(value: Json<'_>) -> SchemaResult {
    require(value.as_bool().is_some(), value, "true or false")
}

pub(crate) fn count(value: Json<'_>) -> SchemaResult {
    require(value.as_count().is_some(), value, "a count")
}

pub(crate) fn any_text(value: Json<'_>) -> SchemaResult {
    require(value.is_string(), value, "a string")
}

pub(crate) fn text(value: Json<'_>) -> SchemaResult {
    require(
        !value.text().is_empty(),
        value,
        "a string that is not empty",
    )
}

pub(crate) fn sha1(value: Json<'_>) -> SchemaResult {
    require(
        value.text().len() == 40 && is_lower_hex(&value.text()),
        value,
        "40 lower-case hex digits",
    )
}

pub(crate) fn sha256(value: Json<'_>) -> SchemaResult {
    require(
        value.text().len() == 64 && is_lower_hex(&value.text()),
        value,
        "64 lower-case hex digits",
    )
}

pub(crate) fn path(value: Json<'_>) -> SchemaResult {
    let text = value.text();
    let is_path = !text.contains('\0')
        && text
            .split('/')
            .all(|segment| !matches!(segment, "" | "." | ".."));
    require(is_path, value, "a relative path without . or ..")
}

pub(crate) fn time(value: Json<'_>) -> SchemaResult {
    let layout =
        pattern!(r"^(\d{4}-\d\d-\d\d)T(?:(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d|23:59:60)(?:\.\d+)?Z$");
    let is_real = layout
        .capture(&value.text())
        .is_some_and(|date| date.parse::<jiff::civil::Date>().is_ok());
    require(is_real, value, "a real time in UTC")
}
