//! Works out what a recorded command line does. Nothing is expanded or run.
//!
//! [`parse`] turns the line into a [`tree`], and [`walk`] goes through the tree to find what the line's
//! exit code and output show about each command. The other modules know particular programs.

pub(crate) mod command_line;
mod declared;
pub(crate) mod files;
mod forge;
pub(crate) mod git;
pub(crate) mod invocation;
mod output_filter;
mod parse;
mod programs;
mod state;
mod tree;
pub(crate) mod visibility;
mod walk;

pub use self::declared::{DeclaredCommand, names_tests, plain_words_of};
pub use self::walk::effects_of_command_line;
pub(crate) use self::walk::simple_command::join_words;
pub(crate) use self::walk::{Reading, read_command_line};

/// The words of a simple command. There are none if the text is anything else.
pub(crate) fn words_of(command: &str) -> Vec<String> {
    match parse::parse(command).body.pop() {
        Some(tree::Node::Simple(simple)) => simple.words,
        _ => Vec::new(),
    }
}
