//! The one way in which Perito runs git and reads its answers. The recorder and the gate must see the
//! same change for a branch to pass, so both ask through this crate.

#![warn(missing_docs)]
#![warn(
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic,
    clippy::indexing_slicing,
    clippy::string_slice
)]

mod base;
mod branch;
mod commit;
mod diffs;
mod error;
mod history;
mod objects;
mod process;
mod repository;
mod trees;

pub use crate::base::short_name;
pub use crate::branch::BranchChange;
pub use crate::commit::commit_one_file;
pub use crate::error::Error;
pub use crate::process::{Git, fields};
pub use crate::repository::GitRepository;
