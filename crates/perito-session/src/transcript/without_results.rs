//! Transcripts that hold an agent's calls but not their results, so that no review is possible.

use perito_encoding::json::{Document, Json};

/// Says what the text is, if it is such a transcript.
pub fn describe(text: &str) -> Option<String> {
    let mut lines = text.trim_start().lines();
    let agent: &str = match (lines.next()?, lines.next()) {
        // Early versions of Cursor write plain text.
        ("user:", Some("<user_query>")) => "Cursor",
        (first, _) => agent_of(Document::parse(first).ok()?.root())?,
    };
    Some(format!(
        "This is a transcript of {agent}. It holds no results of commands, so it cannot show whether tests \
         passed. Have the agent run its checks with `perito run`, which records how they end."
    ))
}

fn agent_of(line: Json<'_>) -> Option<&'static str> {
    let [kind, role, message, data] = line.pick(["type", "role", "message", "data"]);
    if !kind.exists() && role.is_string() && message.get("content").exists() {
        Some("Cursor")
    } else if kind.is("session.start") && data.get("vscodeVersion").exists() {
        Some("Copilot in VS Code")
    } else {
        None
    }
}
