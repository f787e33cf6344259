//! Recomputes a record's rows: one verdict for each claim in its block.

pub mod check_runs;
mod compute;
mod context;
mod files;
pub mod references;
mod result;
mod row;
mod test_counts;
pub mod times;

pub use self::compute::compute;
pub use self::context::ClaimContext;
pub use self::row::{ClaimRow, roll_up};

pub use self::references::{full_issue_name, same_issue};
pub use self::result::Decided;
pub use self::times::to_the_second;
