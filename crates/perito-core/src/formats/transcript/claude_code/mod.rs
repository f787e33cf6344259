//! Claude Code's transcripts, from version 2.0 on.

mod background;
mod folder;
pub(crate) mod messages;
mod prompt;
mod reader;
mod result;
mod subagents;
mod tags;

pub(super) use self::folder::SessionFolder;
pub(super) use self::reader::Reader;
