//! Tells which agent wrote a transcript, and where.

use perito_encoding::json::{Document, Json};
use perito_encoding::{limits, text};

use crate::report::Format;

/// An agent whose transcripts Perito reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Agent {
    /// Anthropic's Claude Code.
    ClaudeCode,
    /// OpenAI's Codex.
    Codex,
}

impl Agent {
    /// The format of its transcripts.
    pub fn format(self) -> Format {
        match self {
            Self::ClaudeCode => Format::ClaudeCodeTranscript,
            Self::Codex => Format::CodexTranscript,
        }
    }

    /// Its name for people.
    pub fn title(self) -> &'static str {
        match self {
            Self::ClaudeCode => "Claude Code",
            Self::Codex => "Codex",
        }
    }

    /// Its name in flags, and in a `session_start` event.
    pub fn engine(self) -> &'static str {
        match self {
            Self::ClaudeCode => "claude-code",
            Self::Codex => "codex",
        }
    }
}

/// What the first lines of a transcript say about its session.
#[derive(Clone, Debug, PartialEq, Eq)]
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
    pub(crate) fn is_reindented(text: &str) -> bool {
        text.trim_start().starts_with(['{', '['])
            && ["\"parentUuid\":", "\"session_meta\""]
                .iter()
                .any(|mark| text.contains(mark))
    }

    /// Reads the start of a file. `None` if it is not a transcript.
    pub fn of_file(start: &[u8]) -> Option<Self> {
        text::decode(start)
            .lines()
            .take(limits::TRANSCRIPT_HEADER_LINES)
            .find_map(|line| Self::of_line(Document::parse(line).ok()?.root()))
    }

    /// `None` for a line that does not tell, such as the bookkeeping that often comes first.
    pub(crate) fn of_line(line: Json<'_>) -> Option<Self> {
        let [kind, payload, parent, session, folder, is_sidechain] = line.pick([
            "type",
            "payload",
            "parentUuid",
            "sessionId",
            "cwd",
            "isSidechain",
        ]);
        let is_message = (kind.is("user") || kind.is("assistant")) && line.get("message").exists();
        if session.is_string() && (parent.exists() || is_message) {
            return Some(Self {
                agent: Agent::ClaudeCode,
                session_id: session.text().into(),
                folder: folder.text().into(),
                is_subagent: is_sidechain.is_true(),
            });
        }
        let is_codex = matches!(
            &*kind.text(),
            "session_meta" | "turn_context" | "response_item" | "event_msg"
        );
        if !is_codex || !payload.is_object() {
            return None;
        }
        let meta = if kind.is("session_meta") {
            payload
        } else {
            Json::default()
        };
        Some(Self {
            agent: Agent::Codex,
            session_id: meta.get("id").text().into(),
            folder: meta.get("cwd").text().into(),
            is_subagent: meta.get("source").get("subagent").exists(),
        })
    }
}
