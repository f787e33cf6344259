//! Compares what a receipt states with what was derived, and reads text as JavaScript does.

use std::fmt::Debug;

use perito_encoding::json::FieldError;
use perito_encoding::text::clip;

/// Requires a member to have the derived value.
pub fn expect<T: PartialEq + Debug>(
    member: impl Into<String>,
    stated: T,
    derived: T,
) -> Result<(), FieldError> {
    if stated == derived {
        return Ok(());
    }
    Err(FieldError {
        member: member.into(),
        reason: format!(
            "is {}, but the evidence gives {}.",
            show(stated),
            show(derived)
        ),
    })
}

/// Requires a list to be the derived one. The error names the first item that differs.
pub fn expect_list<T: PartialEq + Debug>(
    member: &str,
    stated: &[T],
    derived: &[T],
) -> Result<(), FieldError> {
    for (index, (stated, derived)) in stated.iter().zip(derived).enumerate() {
        if stated != derived {
            return expect(format!("{member}/{index}"), stated, derived);
        }
    }
    let reason = if let Some(extra) = stated.get(derived.len()) {
        format!("has {}, which the evidence does not give.", show(extra))
    } else if let Some(missing) = derived.get(stated.len()) {
        format!("lacks {}, which the evidence gives.", show(missing))
    } else {
        return Ok(());
    };
    Err(FieldError {
        member: member.to_owned(),
        reason,
    })
}

fn show(value: impl Debug) -> String {
    clip(&format!("{value:?}"), 200).into_owned()
}

/// Trims as JavaScript's `String.prototype.trim` does.
pub fn trim(text: &str) -> &str {
    text.trim_matches(is_space)
}

/// Whether JavaScript takes this character for white space.
pub fn is_space(character: char) -> bool {
    (character.is_whitespace() && character != '\u{85}') || character == '\u{feff}'
}
