//! Compares what a receipt states with what was derived, and reads text as JavaScript does.

use std::fmt::Debug;

use crate::encoding::json::FieldError;
use crate::encoding::text::clip;

/// Requires a member to have the derived value.
pub(crate) fn expect<T: PartialEq + Debug>(
    member: impl Into<String>,
    stated: T,
    derived: T,
) -> Result<(), FieldError> {
    if stated == derived {
        return Ok(());
    }
    let show = |value: T| clip(&format!("{value:?}"), 200).into_owned();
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
pub(crate) fn expect_list<T: PartialEq + Debug>(
    member: &str,
    stated: &[T],
    derived: &[T],
) -> Result<(), FieldError> {
    for (index, (stated, derived)) in stated
        .iter()
        .zip(derived)
        .enumerate()
        .filter(|(_, (stated, derived))| stated != derived)
    {
        expect(format!("{member}/{index}"), stated, derived)?;
    }
    let odd_one = |list: &[T], other: &[T]| {
        list.get(other.len())
            .map(|item| clip(&format!("{item:?}"), 200).into_owned())
    };
    let reason = match (odd_one(stated, derived), odd_one(derived, stated)) {
        (Some(extra), _) => format!("has {extra}, which the evidence does not give."),
        (_, Some(missing)) => format!("lacks {missing}, which the evidence gives."),
        (None, None) => return Ok(()),
    };
    Err(FieldError {
        member: member.to_owned(),
        reason,
    })
}

/// `String.prototype.trim`.
pub(crate) fn trim(text: &str) -> &str {
    text.trim_matches(is_space)
}

pub(crate) fn is_space(character: char) -> bool {
    (character.is_whitespace() && character != '\u{85}') || character == '\u{feff}'
}
