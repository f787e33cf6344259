//! Reads recorded work for a reviewer, by deterministic rules that are the same for every format.
//!
//! There are two kinds of judgement, with opposite defaults. A *finding* says that something bad
//! happened, so where a fact is unknown it stays silent or says that it cannot tell. A *condition* says
//! that something good is shown, so where a fact is unknown it is not met.
//!
//! The steps are:
//!
//! 1. [`tools`] turns each tool call into [`Effect`]s, with [`commands`] for shell commands, [`runners`]
//!    for the checks among them, and [`edits`] for changes to files.
//! 2. [`run_result`] reads from the call's result how each check ended.
//! 3. [`claims`] finds the claims in the agent's closing words.
//! 4. A [`Reviewer`] is given all of that in order. It applies [`claim_rules`], [`test_history`] and
//!    [`conditions`].

mod call_result;
mod claim_rules;
mod claims;
#[cfg(feature = "write")]
pub(crate) mod command_line;
mod commands;
mod conditions;
#[cfg(feature = "gate")]
mod diff;
mod edits;
mod effect;
mod findings;
mod invocation;
mod location;
mod not_met;
mod output_signs;
mod patch;
mod paths;
mod recorded_checks;
mod reviewer;
mod run_counts;
mod run_result;
mod runners;
mod runs;
mod test_files;
mod test_history;
mod timeline;
mod tools;
mod tree_state;
mod visibility;

pub(crate) use self::call_result::{CallResult, Exit};
pub(crate) use self::claims::{Claim, claims_in};
#[cfg(feature = "gate")]
pub(crate) use self::commands::simple_commands;
pub(crate) use self::commands::{DeclaredCommand, effects_of_command_line};
pub(crate) use self::edits::{
    Change, of_change as effects_of_change, of_listed_change as effects_of_listed_change,
    of_move as effects_of_move, of_removal as effects_of_removal,
};
pub(crate) use self::effect::Effect;
pub(crate) use self::findings::{Findings, Review};
pub(crate) use self::location::Location;
pub(crate) use self::not_met::{Condition, NotMet};
pub(crate) use self::output_signs::{last_test_run, shows_a_summary};
pub(crate) use self::patch::effects_of_diff;
#[cfg(feature = "write")]
pub use self::paths::{PROJECT_FOLDER, join as join_paths};
pub(crate) use self::recorded_checks::StandingCheck;
pub(crate) use self::reviewer::{Action, Conclusions, Reviewer, StartedCall};
pub(crate) use self::run_result::CallFacts;
pub(crate) use self::runners::CheckKind;
#[cfg(feature = "write")]
pub use self::runners::may_select_tests;
pub(crate) use self::test_files::is_written_source;
pub(crate) use self::tools::ToolInput;
pub use self::tree_state::TreeState;
#[cfg(feature = "gate")]
pub(crate) use self::{
    diff::{ChangedFile, Version, is_same_act, review_diff},
    edits::is_read_by_rules,
    findings::Failures,
};
