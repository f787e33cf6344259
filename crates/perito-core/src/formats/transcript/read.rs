//! Reads a whole transcript, a batch of lines at a time.

use perito_encoding::json::Json;
use perito_encoding::limits;
use perito_evidence::checklist::Checked;

use super::agent::{Agent, TranscriptHeader};
use super::claude_code::{self, SessionFolder};
use super::codex;
use super::event_log::{EventLog, Place};
use super::lines::{self, Cursor};
use super::side_files::SideFiles;
use super::work::{Transcript, UNSIGNED};
use crate::formats::testigo::{Chain, Session};
use crate::report::CheckCode;

/// A batch is small enough to stay in the processor's cache between its parsing and its reading.
const BATCH_BYTES: usize = 2 << 20;
const BATCH_LINES: usize = 8192;

enum Reader<'a> {
    ClaudeCode(claude_code::Reader<'a>),
    Codex(codex::Reader),
}

impl Reader<'_> {
    fn read_line(&mut self, line: Json<'_>, log: &mut EventLog) {
        match self {
            Self::ClaudeCode(reader) => reader.read_line(line, log),
            Self::Codex(reader) => reader.read_line(line, log),
        }
    }

    fn finish(self, log: &mut EventLog) {
        match self {
            Self::ClaudeCode(reader) => reader.finish(log),
            Self::Codex(reader) => reader.finish(log),
        }
    }
}

/// `file` is UTF-8. The result is never intact, since a transcript has nothing that could be checked.
pub(crate) fn read(
    header: &TranscriptHeader,
    name: &str,
    mut file: Vec<u8>,
    side_files: &dyn SideFiles,
) -> Checked<Transcript> {
    let format = header.agent.format();
    let mut reader = match header.agent {
        Agent::ClaudeCode => {
            let folder = SessionFolder::find(side_files, name, &header.session_id);
            Reader::ClaudeCode(claude_code::Reader::new(header, folder))
        }
        Agent::Codex => Reader::Codex(codex::Reader::new(header)),
    };
    let mut log = EventLog::new(header.agent, &header.session_id);
    let mut cursor = Cursor::default();
    while cursor.offset < file.len() && !log.is_over_limit() {
        let batch = cursor.take(&file, BATCH_BYTES, BATCH_LINES);
        for (line, document) in batch.iter().zip(lines::parse(&batch)) {
            log.place = Place {
                file: None,
                line: line.number,
                time: document
                    .as_ref()
                    .and_then(|line| lines::time_of(line.root())),
            };
            match document {
                Some(document) => reader.read_line(document.root(), &mut log),
                None if line.is_unfinished => log.damage.has_torn_tail = true,
                None => log.damaged_line(),
            }
        }
        log.move_into(file.split_at_mut(cursor.offset).0);
    }
    reader.finish(&mut log);
    log.end_turn_if_answered();
    if log.is_over_limit() {
        let reason = format!(
            "The session has more than the limit of {} events, or of {} MiB of them.",
            limits::EVENTS,
            limits::FILE_BYTES >> 20
        );
        return Checked::unchecked(format, CheckCode::Limit, &reason, None);
    }

    let warnings = log.damage.warnings();
    let (events, text) = log.finish(file);
    let (spans, places) = events
        .into_iter()
        .map(|event| (event.span, event.place))
        .unzip();
    let session = Session::new(None, Chain::of_transcript(text, spans));
    let mut checked = Checked::unchecked(
        format,
        CheckCode::Signature,
        UNSIGNED,
        Some(Transcript::new(session, places)),
    );
    for warning in warnings {
        checked.warn(warning.code, warning.message);
    }
    checked
}
