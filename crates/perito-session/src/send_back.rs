//! Tells Perito's own words from a person's. Some agents take the reason for which a hook sends them
//! back as an ordinary prompt.

/// The start of every such reason.
pub const MARK: &str = "Perito sends you back:";

/// How often in a row an agent is sent back. After that it may stop.
pub const MOST_TRIES: u8 = 2;

/// Perito's reason, if that is what this prompt is. Claude Code puts a line before it, and OpenCode quotes it.
pub fn reason_in(prompt: &str) -> Option<&str> {
    let text: &str = prompt.trim();
    let text: &str = text.strip_prefix("Stop hook feedback:").unwrap_or(text);
    let text: &str = text.trim_start().trim_matches('"');
    text.starts_with(MARK).then_some(text)
}
