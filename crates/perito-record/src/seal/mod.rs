//! Signs a branch's work as a packet.

mod branch;
mod changes;
mod draft;
mod selection;

pub use self::changes::work_tree_changes;
pub use self::draft::{Draft, SealOptions};
