//! What a change to one file does: whether it touches code, weakens tests or their configuration, or
//! changes Perito's own policy. The change may come from an editing tool, a patch, a shell command or
//! a diff.

mod assertions;
mod change;
mod effects;
mod lines;
mod syntax;
mod tests_in_code;
pub(crate) mod tokens;

pub(crate) use self::assertions::{AssertionChange, AssertionChangeKind, Certainty};
pub use self::change::Change;
pub(crate) use self::change::adds_lines;
pub(crate) use self::effects::Edit;
pub use self::effects::{is_read_by_rules, of_change, of_listed_change, of_move, of_removal};
pub(crate) use self::lines::{ChangedLines, LineId};
pub(crate) use self::syntax::{
    code_lines, identifier_after, is_assertion, starts_with_any, test_names, title_after,
};
pub(crate) use self::tests_in_code::TestEdit;
