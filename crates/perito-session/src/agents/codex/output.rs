//! Reads what Codex showed the model of a command or a patch: header lines, `Output:`, then the text.

use perito_encoding::json::{Document, Json};

use crate::event::{Ending, RefusedBy};
use crate::transcript::lines::exit_code_of;

/// What Codex says of a call. A command that goes on is polled with `write_stdin`, under its id.
pub(super) struct Report {
    pub ending: Ending,
    pub text: String,
}

impl Report {
    pub fn read(shown: &str) -> Self {
        Self::of_json(shown)
            .or_else(|| Self::of_header(shown))
            .unwrap_or_else(|| Self {
                ending: ending_of_message(shown),
                text: shown.to_owned(),
            })
    }

    /// Early versions give a JSON object.
    fn of_json(shown: &str) -> Option<Self> {
        if !shown.starts_with('{') {
            return None;
        }
        let document = Document::parse(shown).ok()?;
        let [text, metadata, exit_code, session] =
            document
                .root()
                .pick(["output", "metadata", "exit_code", "session_id"]);
        let ending = match exit_code_of(exit_code.or(metadata.get("exit_code"))) {
            Some(code) => Ending::Exited(code),
            None if session.is_absent_or_null() => Ending::Unstated,
            None => Ending::InBackground(session.raw().trim_matches('"').to_owned()),
        };
        Some(Self {
            ending,
            text: text.as_str()?.into(),
        })
    }

    /// Reads an `exec_command_end` event or a `CommandExecution` item.
    pub fn of_command_end(end: Json<'_>) -> Self {
        let ending = if end.get("status").is("declined") {
            Ending::Refused(RefusedBy::User)
        } else {
            Ending::of_exit_code(exit_code_of(end.get("exit_code")))
        };
        Self {
            ending,
            text: end.get("aggregated_output").text().into(),
        }
    }

    fn of_header(shown: &str) -> Option<Self> {
        const STARTS: [&str; 4] = ["Chunk ID:", "Exit code:", "Wall time:", "Command:"];
        if !STARTS.iter().any(|start| shown.starts_with(start)) {
            return None;
        }
        // Version 0.118 repeats the command first, and a command can hold any text.
        let after_command = shown
            .strip_prefix("Command:")
            .and_then(|rest| rest.split_once("\nChunk ID:"));
        let shown: &str = after_command.map_or(shown, |(_, rest)| rest);
        let (header, text) = shown.split_once("\nOutput:").unwrap_or((shown, ""));
        let mut ending = Ending::Unstated;
        for line in header.lines() {
            let code = line
                .strip_prefix("Process exited with code ")
                .or(line.strip_prefix("Exit code: "));
            if let Some(code) = code.and_then(|code| code.parse().ok()) {
                ending = Ending::Exited(code);
            } else if let Some(session) = line.strip_prefix("Process running with session ID ") {
                ending = Ending::InBackground(session.to_owned());
            } else if line.starts_with("aborted by user") {
                ending = Ending::Unstated.interrupted();
            }
        }
        Some(Self {
            ending,
            text: text.strip_prefix('\n').unwrap_or(text).to_owned(),
        })
    }
}

/// How a call ended that got a message from Codex in place of its output.
fn ending_of_message(message: &str) -> Ending {
    let starts_with_any = |starts: &[&str]| starts.iter().any(|start| message.starts_with(start));
    let is_rejection = starts_with_any(&["exec command rejected", "patch rejected", "rejected"])
        || (message.starts_with("exec_command failed") && message.contains("Rejected("));
    if message.starts_with("aborted") {
        Ending::Unstated.interrupted()
    } else if is_rejection && message.contains("rejected by user") {
        Ending::Refused(RefusedBy::User)
    } else if is_rejection || message.starts_with("approval policy") {
        Ending::Refused(RefusedBy::Rule)
    } else if starts_with_any(&[
        "apply_patch verification failed",
        "failed to parse function arguments",
        "unsupported call",
    ]) {
        Ending::Refused(RefusedBy::Program)
    } else {
        Ending::Unstated
    }
}
