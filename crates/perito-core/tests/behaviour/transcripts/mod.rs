//! Transcripts: the events that each agent's lines become, and how a transcript is reported.

mod claude_code;
mod codex;
mod events;
mod reports;
