//! Recomputes a record's rows: one verdict for each claim in its block.

pub(super) mod check_runs;
mod compute;
mod context;
mod files;
mod references;
mod result;
mod row;
mod test_counts;
mod times;

pub(super) use self::compute::compute;
pub(super) use self::context::ClaimContext;
#[cfg(feature = "write")]
pub(super) use self::references::full_issue_name;
pub(super) use self::result::Decided;
pub(super) use self::row::{ClaimRow, roll_up};
#[cfg(feature = "write")]
pub use self::{references::same_issue, times::to_the_second};
