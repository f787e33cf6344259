//! Reads an agent's recorded work for a reviewer, by deterministic rules that are the same for every
//! format. Nothing here bears on whether evidence is intact. Programs use it through `perito-core`.
//!
//! There are two kinds of judgement, with opposite defaults. A *finding* says that something bad
//! happened, so where a fact is unknown it stays silent or says that it cannot tell. A *condition* says
//! that something good is shown, so where a fact is unknown it is not met.
//!
//! 1. `actions` turns each typed action into [`Effect`]s, with `shell` for commands, `runners` for the
//!    tool runs among them, and `edits` for changes to files. What differs by language is in `languages`.
//! 2. `run_result` reads from the call's result how each run ended.
//! 3. `claims` finds the claims in the agent's closing words.
//! 4. A [`Reviewer`] is given all of that in order. It applies the `rules` and the `conditions`.

#![warn(
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic,
    clippy::indexing_slicing,
    clippy::string_slice
)]

mod actions;
mod call_result;
mod changes;
mod checkouts;
mod claim_check;
mod claim_history;
mod claims;
mod conditions;
mod diff;
mod edits;
mod effect;
mod facts;
mod finding;
mod findings;
mod git_history;
mod imports;
mod instructions;
mod languages;
mod location;
mod not_met;
mod output_signs;
mod patch;
mod paths;
mod prose;
mod red_to_green;
mod reviewer;
mod rules;
mod run_counts;
mod run_result;
mod runners;
mod runs;
mod same_check;
mod scripts;
mod send_back;
mod shell;
mod standing_runs;
mod suites;
mod test_files;
mod test_history;
pub mod tested;
mod tests_state;
mod timeline;
mod trace;

pub use crate::actions::{effects_of_action, effects_of_recorded_action};
pub use crate::call_result::{CallResult, Exit};
pub use crate::changes::{ChangeStatus, ChangedPath};
pub use crate::claim_history::{ClaimStatus, JudgedClaim};
pub use crate::claims::ClosingWords;
pub use crate::diff::{ChangedFile, Version, is_same_act, list_changes, mend_by_diff, review_diff};
pub use crate::edits::{
    Change, is_read_by_rules, of_change as effects_of_change,
    of_listed_change as effects_of_listed_change, of_move as effects_of_move,
    of_removal as effects_of_removal,
};
pub use crate::effect::{Effect, Role};
pub use crate::facts::{CheckFact, Facts, FindingFact, Publicity};
pub use crate::finding::{CannotTell, Citation, Finding, FindingStatus, MOST_CITATIONS, Severity};
pub use crate::findings::{Failures, Findings, Review};
pub use crate::git_history::GitStep;
pub use crate::imports::{NamesInGit, SourceName, imported_among};
pub use crate::instructions::{InstructionSource, linked_instructions};
pub use crate::location::Location;
pub use crate::not_met::{Condition, NotMet};
pub use crate::output_signs::{PrintedCommit, last_test_run, shows_a_summary};
pub use crate::patch::{PatchedFile, effects_of_diff, sides as sides_of_hunk};
pub use crate::paths::{PROJECT_FOLDER, is_within, join as join_paths};
pub use crate::prose::{instructs_an_agent, is_among_tests, is_text_among_tests};
pub use crate::reviewer::{Conclusions, ReviewedCall, Reviewer, StartedCall};
pub use crate::rules::Rule;
pub use crate::rules::policy_changed::lines_about_hooks;
pub use crate::run_result::CallFacts;
pub use crate::runners::{CheckKind, may_select_tests};
pub use crate::runs::Run;
pub use crate::same_check::RequiredCommand;
pub use crate::scripts::{ScriptChange, may_be_part_of_script, script_change};
pub use crate::send_back::reason_to_send_back;
pub use crate::shell::command_line::{CommandLine, KeptOutput, TestedState, TreeDifference};
pub use crate::shell::{DeclaredCommand, effects_of_command_line, names_tests, plain_words_of};
pub use crate::suites::{Suite, is_surely_tested_by, one_test_per_suite, suites_for_change};
pub use crate::test_files::{
    folder_of_all_tests, is_bytecode_cache, is_source, is_test_file, is_test_source,
    is_written_source, old_content_matters, role, tests_part_of,
};
pub use crate::tests_state::{Tests, TestsState};
pub use crate::trace::{CitedByFinding, Delivery, Trace, TracedEdit, TracedEditKind, TracedRun};
