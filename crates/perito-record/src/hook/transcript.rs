//! The facts that only an agent's transcript has. The transcript itself is never recorded.

use std::path::Path;

use perito_core::write::RefusedBy;
use serde::Deserialize;

use crate::files;

/// How much of a transcript's end is searched. A call's lines are among the last when its hook runs.
const SEARCHED_BYTES: u64 = 4 * 1024 * 1024;

/// How Codex says that a command ended.
#[derive(Deserialize)]
pub(super) struct CodexCommand {
    id: String,
    pub exit_code: Option<i64>,
    /// A path, or a `file:` address.
    cwd: Option<String>,
    pub aggregated_output: Option<String>,
}

impl CodexCommand {
    pub fn find(transcript: &Path, call_id: &str) -> Option<Self> {
        #[derive(Deserialize)]
        struct Line {
            payload: Payload,
        }
        #[derive(Deserialize)]
        struct Payload {
            item: CodexCommand,
        }
        find_line(transcript, call_id, |line| {
            let command = serde_json::from_str::<Line>(line).ok()?.payload.item;
            (command.id == call_id && command.exit_code.is_some()).then_some(command)
        })
    }

    /// The folder that it ran in. The hook's payload does not have the call's own `workdir`.
    pub fn folder(&self) -> Option<String> {
        let cwd = self.cwd.as_deref()?;
        Some(match cwd.strip_prefix("file://") {
            Some(address) => percent_encoding::percent_decode_str(address)
                .decode_utf8_lossy()
                .into_owned(),
            None => cwd.to_owned(),
        })
    }
}

/// What Claude Code's transcript says of a call for which no hook gave a result.
pub(super) enum UnansweredCall {
    Refused(RefusedBy),
    /// It has another result, as when it was interrupted while it ran.
    MayHaveRun,
}

impl UnansweredCall {
    pub fn find(transcript: &Path, call_id: &str) -> Option<Self> {
        #[derive(Deserialize)]
        struct Line {
            message: Message,
        }
        #[derive(Deserialize)]
        struct Message {
            content: Vec<Block>,
        }
        #[derive(Deserialize)]
        struct Block {
            tool_use_id: Option<String>,
            #[serde(default)]
            is_error: bool,
            content: Option<serde_json::Value>,
        }
        find_line(transcript, call_id, |line| {
            let blocks = serde_json::from_str::<Line>(line).ok()?.message.content;
            let result = blocks
                .into_iter()
                .find(|block| block.tool_use_id.as_deref() == Some(call_id))?;
            let message = result
                .content
                .as_ref()
                .and_then(|content| content.as_str())
                .unwrap_or_default();
            Some(match RefusedBy::from_message(message) {
                Some(by) if result.is_error => Self::Refused(by),
                _ => Self::MayHaveRun,
            })
        })
    }
}

/// Tries the lines that name a call, the last one first.
fn find_line<T>(transcript: &Path, call_id: &str, read: impl Fn(&str) -> Option<T>) -> Option<T> {
    let search = |length: u64| {
        let (bytes, _) = files::read_end(transcript, length).ok()?;
        String::from_utf8_lossy(&bytes)
            .lines()
            .rev()
            .filter(|line| line.contains(call_id))
            .find_map(&read)
    };
    search(64 * 1024).or_else(|| search(SEARCHED_BYTES))
}
