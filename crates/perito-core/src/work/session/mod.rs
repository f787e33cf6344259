//! The work that a packet, a ledger or a transcript records.

mod action;
mod approvals;
mod background;
pub(crate) mod chain;
mod crosscheck;
mod diffs;
pub(crate) mod early_facts;
pub(crate) mod event_summary;
mod file_changes;
mod producer_verdicts;
mod record;
pub(crate) mod request;
mod results;
mod review;
mod sealed;
mod sealed_story;

mod story;
mod summary;
mod turns;
mod waived;
mod work;

pub use self::record::RecordReview;
#[cfg(feature = "gate")]
pub(crate) use self::sealed::recorded_content;
pub use self::sealed::seal_in;
pub use self::work::findings_and_tests_in;
pub(crate) use self::work::{Session, UNSIGNED};
