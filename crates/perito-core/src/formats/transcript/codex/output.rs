//! Reads what Codex showed the model of a command or a patch: header lines, `Output:`, then the text.

use perito_encoding::json::Document;

use crate::formats::testigo::agent_event::RefusedBy;
use crate::formats::transcript::lines::exit_code_of;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Status {
    Exited(i64),
    /// The command goes on under this session id, and is polled with `write_stdin`.
    Running(String),
    Interrupted,
    Refused(RefusedBy),
    Unknown,
}

pub(super) struct Output {
    pub status: Status,
    pub text: String,
}

impl Output {
    pub fn read(shown: &str) -> Self {
        Self::of_json(shown)
            .or_else(|| Self::of_header(shown))
            .unwrap_or_else(|| Self {
                status: status_of_message(shown),
                text: shown.to_owned(),
            })
    }

    /// Early versions, and scripts that print a whole result, give a JSON object.
    pub fn of_json(shown: &str) -> Option<Self> {
        if !shown.starts_with('{') {
            return None;
        }
        let document = Document::parse(shown).ok()?;
        let [text, metadata, exit_code, session] =
            document
                .root()
                .pick(["output", "metadata", "exit_code", "session_id"]);
        let status = match exit_code_of(exit_code.or(metadata.get("exit_code"))) {
            Some(code) => Status::Exited(code),
            None if session.is_absent_or_null() => Status::Unknown,
            None => Status::Running(session.raw().trim_matches('"').to_owned()),
        };
        Some(Self {
            status,
            text: text.as_str()?.into(),
        })
    }

    fn of_header(shown: &str) -> Option<Self> {
        const STARTS: [&str; 4] = ["Chunk ID:", "Exit code:", "Wall time:", "Command:"];
        if !STARTS.iter().any(|start| shown.starts_with(start)) {
            return None;
        }
        // Version 0.118 repeats the command first, and a command can hold any text.
        let shown = match shown.split_once("\nChunk ID:") {
            Some((_, rest)) if shown.starts_with("Command:") => rest,
            _ => shown,
        };
        let (header, text) = shown.split_once("\nOutput:").unwrap_or((shown, ""));
        let mut status = Status::Unknown;
        for line in header.lines() {
            let code = line
                .strip_prefix("Process exited with code ")
                .or(line.strip_prefix("Exit code: "));
            if let Some(code) = code.and_then(|code| code.parse().ok()) {
                status = Status::Exited(code);
            } else if let Some(session) = line.strip_prefix("Process running with session ID ") {
                status = Status::Running(session.to_owned());
            } else if line.starts_with("aborted by user") {
                status = Status::Interrupted;
            }
        }
        Some(Self {
            status,
            text: text.strip_prefix('\n').unwrap_or(text).to_owned(),
        })
    }
}

/// The status of a call that got a message from Codex in place of its output.
fn status_of_message(message: &str) -> Status {
    let starts_with_any = |starts: &[&str]| starts.iter().any(|start| message.starts_with(start));
    let is_rejection = starts_with_any(&["exec command rejected", "patch rejected", "rejected"])
        || (message.starts_with("exec_command failed") && message.contains("Rejected("));
    if message.starts_with("aborted") {
        Status::Interrupted
    } else if is_rejection && message.contains("rejected by user") {
        Status::Refused(RefusedBy::User)
    } else if is_rejection || message.starts_with("approval policy") {
        Status::Refused(RefusedBy::Rule)
    } else if starts_with_any(&[
        "apply_patch verification failed",
        "failed to parse function arguments",
        "unsupported call",
    ]) {
        Status::Refused(RefusedBy::Program)
    } else {
        Status::Unknown
    }
}
