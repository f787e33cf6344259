//! Tells which agent wrote a transcript, and where.

use perito_encoding::json::{Document, Json};
use perito_encoding::{limits, text};

use crate::agents::{self, Agent};

/// What the first lines of a transcript say about its session.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TranscriptHeader {
    /// Who wrote it.
    pub agent: Agent,
    /// The session's id. Empty if the line that gives it is damaged.
    pub session_id: String,
    /// The folder that the session started in. Empty if the line that gives it is damaged.
    pub folder: String,
    /// Whether the file holds a subagent's work, and not a session that a person started.
    pub is_subagent: bool,
}

impl TranscriptHeader {
    /// Whether text that has no header may be a transcript whose lines were spread over several.
    pub fn is_reindented(text: &str) -> bool {
        text.trim_start().starts_with(['{', '['])
            && agents::all().any(|agent| text.contains(agent.transcripts.mark))
    }

    /// Reads the start of a file. `None` if it is not a transcript.
    pub fn of_file(start: &[u8]) -> Option<Self> {
        text::decode(start)
            .lines()
            .take(limits::TRANSCRIPT_HEADER_LINES)
            .find_map(|line| Self::of_line(Document::parse(line).ok()?.root()))
    }

    /// `None` for a line that does not tell, such as the bookkeeping that often comes first.
    #[doc(hidden)]
    pub fn of_line(line: Json<'_>) -> Option<Self> {
        agents::all().find_map(|agent| (agent.transcripts.header)(line))
    }
}
