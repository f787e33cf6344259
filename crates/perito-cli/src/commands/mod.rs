//! One module for each command, with that command's flags.

pub mod audit;
pub mod completions;
pub mod extract;
pub mod gate;
pub mod handback;
pub mod hook;
pub mod init;
pub mod man;
pub mod review;
pub mod run;
mod run_checks;
pub mod seal;
pub mod show;
pub mod status;
pub mod timestamp;
pub mod verify;
pub mod waive;
