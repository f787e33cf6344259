//! How any test runner, linter, type checker or build tool is recognised, and how its summary is read.
//! The tools themselves are declared under `languages`.

mod arguments;
mod check;
#[cfg(test)]
#[cfg(not(target_arch = "wasm32"))]
mod fixture_tests;
pub(crate) mod lines;
mod names;
pub(crate) mod options;
mod recognise;
pub(crate) mod runner;
mod steps;
mod summaries;
pub(crate) mod tally;
#[cfg(test)]
mod tests;
pub(crate) mod variables;

pub(crate) use self::arguments::GivenOption;
pub use self::check::CheckKind;
pub(crate) use self::check::{
    CheckCommand, Recognised, RunnerSummary, Selection, SummaryOutcome, TestScope,
};
pub(crate) use self::recognise::options_of;
pub(crate) use self::recognise::recognise;
pub(crate) use self::summaries::summaries;
pub(crate) use self::variables::assignment_may_select_tests;
pub use self::variables::may_select_tests;
