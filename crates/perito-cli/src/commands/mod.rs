//! One module for each command, with that command's flags.

pub mod completions;
pub mod extract;
pub mod man;
pub mod review;
pub mod show;
pub mod timestamp;
pub mod verify;
