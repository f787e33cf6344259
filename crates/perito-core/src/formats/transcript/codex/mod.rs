//! Codex's transcripts, which it calls rollouts.

mod calls;
mod command;
mod output;
mod patch;
mod reader;
mod script;
mod scripts;

pub(super) use self::reader::Reader;
