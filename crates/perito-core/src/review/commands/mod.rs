//! Works out what a recorded command line does. Nothing is expanded or run.
//!
//! [`parse`] turns the line into a [`tree`], and [`walk`] goes through the tree to find what the line's
//! exit code and output show about each command. The other modules know particular programs.

mod declared;
mod files;
mod git;
mod output_filter;
mod parse;
mod programs;
mod shell;
mod tree;
mod walk;

pub(crate) use self::declared::DeclaredCommand;
#[cfg(feature = "gate")]
pub(crate) use self::declared::simple_commands;
pub(super) use self::git::is_default_branch;
#[cfg(feature = "write")]
pub(super) use self::walk::Reading;
pub(crate) use self::walk::effects_of_command_line;
pub(super) use self::walk::read_command_line;
