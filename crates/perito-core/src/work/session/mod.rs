//! The work that a packet, a ledger or a transcript records.

mod action;
mod approvals;
mod background;
pub(crate) mod chain;
mod content;
mod crosscheck;
pub(crate) mod event_summary;
mod producer_verdicts;
mod request;
mod results;
mod review;
mod shown_input;
mod story;
mod summary;
mod turns;
mod work;

pub use self::work::findings_in;
pub(crate) use self::work::{Session, UNSIGNED};
