//! Signs the work on a branch's change as a packet.

mod branch;
mod changes;
mod committed;
mod copies;
mod draft;
mod earlier;
mod selection;
mod steps;
mod story;
mod ties;

pub use self::changes::work_tree_changes;
pub use self::draft::{Draft, SealOptions, Share};
