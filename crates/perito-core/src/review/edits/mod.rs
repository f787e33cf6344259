//! What a change to one file does: whether it touches code, weakens tests or their configuration, or
//! changes Perito's own policy. The change may come from an editing tool, a patch, a shell command or
//! a diff.

mod change;
mod configuration;
mod effects;
mod syntax;
mod tests_in_code;

pub(crate) use self::change::Change;
#[cfg(feature = "gate")]
pub(crate) use self::effects::is_read_by_rules;
pub(crate) use self::effects::{of_change, of_listed_change, of_move, of_removal};
pub(super) use self::syntax::is_assertion;
#[cfg(feature = "gate")]
pub(super) use self::syntax::test_names;
#[cfg(feature = "write")]
pub(super) use self::{
    configuration::is_configuration,
    effects::{disables_all_hooks, is_hook_settings, runs_perito_hook},
};
