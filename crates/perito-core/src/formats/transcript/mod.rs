//! The transcripts that Claude Code and Codex keep of their sessions.
//!
//! A transcript is not evidence: nothing in it is signed or chained. Each agent's reader turns its
//! lines into Testigo events, so that the work gets the same review and story as a ledger.

mod agent;
mod claude_code;
mod codex;
mod damage;
mod event_log;
mod input;
mod lines;
mod read;
mod side_files;
mod work;

pub use self::agent::{Agent, TranscriptHeader};
#[cfg(feature = "write")]
pub(crate) use self::claude_code::messages;
pub(crate) use self::read::read;
pub(crate) use self::side_files::{NoSideFiles, SideFiles};
pub(crate) use self::work::{Transcript, UNSIGNED};
