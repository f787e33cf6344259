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
pub(super) use self::result::Decided;
pub(super) use self::row::{ClaimRow, roll_up};
