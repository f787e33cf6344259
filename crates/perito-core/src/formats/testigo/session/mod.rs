//! The work that a packet or a ledger records.

mod approvals;
mod results;
mod review;
mod story;
mod summary;
mod turns;
mod work;

pub(crate) use self::work::Session;
