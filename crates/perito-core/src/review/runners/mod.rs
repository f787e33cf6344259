//! Test runners, linters, type checkers and build tools: how each is launched, which of its options
//! choose what it checks, and how to read its own summary.

mod arguments;
mod check;
#[cfg(test)]
#[cfg(not(target_arch = "wasm32"))]
mod fixture_tests;
mod names;
mod output;
mod recognise;
mod runner;
mod summaries;
pub(super) mod table;
#[cfg(test)]
mod tests;
mod variables;

#[cfg(feature = "write")]
pub use self::variables::may_select_tests;
pub(crate) use self::{
    check::{
        CheckCommand, CheckKind, Ecosystem, Recognised, RunnerSummary, SummaryOutcome, TestScope,
    },
    recognise::recognise,
    summaries::summaries,
    variables::assignment_may_select_tests,
};
