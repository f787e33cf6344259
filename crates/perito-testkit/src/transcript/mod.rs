//! Agents' transcripts, line by line. Each line is a second later than the one before it.

mod claude_code;
mod codex;

pub use self::claude_code::ClaudeCode;
pub use self::codex::Codex;
