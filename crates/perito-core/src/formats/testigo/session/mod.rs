//! The work that a packet or a ledger records.

mod action;
mod approvals;
mod background;
mod content;
mod producer_verdicts;
mod results;
mod review;
mod story;
mod summary;
mod turns;
mod work;

pub(crate) use self::work::Session;
