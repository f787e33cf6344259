//! Transcripts: the events that each agent's lines become, and how a transcript is reported.

mod claude_code;
mod codex;
mod codex_scripts;
mod events;
mod reports;
