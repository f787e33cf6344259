//! Tells which agent wrote a transcript, and where.

use perito_encoding::digest::Digest;
use perito_encoding::json::{Document, Json};
use perito_encoding::{limits, text};

use super::document;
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
    /// Whether the file is one JSON object with a list of messages, and not an object on each line.
    pub is_document: bool,
    /// Whether a person has taken back the last of its work, which the file still holds.
    pub ends_rewound: bool,
    /// Set where the transcript gives this in place of its folder.
    pub folder_digest: Option<FolderDigest>,
}

/// The SHA-256 of the path of a session's folder.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FolderDigest {
    pub hex: String,
    /// The file in which the agent notes the path itself, from the transcript's folder.
    pub noted_in: &'static str,
}

impl FolderDigest {
    pub fn is_of(&self, path: &str) -> bool {
        Digest::of(path).to_string() == self.hex
    }
}

impl TranscriptHeader {
    pub(crate) fn new(agent: Agent, session_id: &str, folder: &str) -> Self {
        Self {
            agent,
            session_id: session_id.to_owned(),
            folder: folder.to_owned(),
            is_subagent: false,
            is_document: false,
            ends_rewound: false,
            folder_digest: None,
        }
    }

    /// Whether text that has no header may be a transcript whose lines were spread over several.
    pub fn is_reindented(text: &str) -> bool {
        text.trim_start().starts_with(['{', '['])
            && agents::all().any(|agent| text.contains(agent.transcripts.mark))
    }

    /// Reads the start of a file. `None` if it is not a transcript.
    pub fn of_file(start: &[u8]) -> Option<Self> {
        let text = text::decode(start);
        text.lines()
            .take(limits::TRANSCRIPT_HEADER_LINES)
            .find_map(|line| Self::of_line(Document::parse(line).ok()?.root()))
            .or_else(|| Self::of_document(&text))
    }

    /// For a transcript that is one object over many lines. The text need not be whole.
    #[doc(hidden)]
    pub fn of_document(start: &str) -> Option<Self> {
        // With `--output-format json --verbose`, Claude Code prints the lines of its stream as one list.
        for message in document::start_of_list(start) {
            let message = Document::parse(&message).ok()?;
            if message.root().get("subtype").is("init") {
                return Some(Self {
                    is_document: true,
                    ..Self::of_line(message.root())?
                });
            }
        }
        let of_text = |text: &str| Self::of_line(Document::parse(text).ok()?.root());
        // A tool that sorts members, such as `jq -S`, puts the session's id after its messages.
        of_text(&document::without_messages(start)?)
            .or_else(|| of_text(start).filter(|header| header.is_document))
    }

    /// `None` for a line that does not tell, such as the bookkeeping that often comes first.
    #[doc(hidden)]
    pub fn of_line(line: Json<'_>) -> Option<Self> {
        agents::all().find_map(|agent| (agent.transcripts.header)(line))
    }
}
