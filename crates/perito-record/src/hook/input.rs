//! A hook's payload. Every member may be missing or of another type, and unknown ones are passed over.

use std::path::PathBuf;

use perito_core::text::{self, clip};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::error::{Error, Result};

/// No agent makes longer ids.
const ID_LENGTH: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub(super) enum HookEvent {
    SessionStart,
    UserPromptSubmit,
    PreToolUse,
    PermissionRequest,
    PermissionDenied,
    PostToolUse,
    PostToolUseFailure,
    PostModelSwitch,
    SubagentStop,
    Stop,
    StopFailure,
    Interrupt,
    SessionEnd,
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
pub(super) struct HookInput {
    pub hook_event_name: HookEvent,
    #[serde(deserialize_with = "id")]
    pub session_id: String,
    /// Codex gives this. Claude Code's `prompt_id` is not used, since it also changes within a turn.
    #[serde(default, deserialize_with = "id")]
    pub turn_id: String,
    #[serde(default, deserialize_with = "id")]
    pub agent_id: String,
    #[serde(default, deserialize_with = "id")]
    pub tool_use_id: String,
    #[serde(default, deserialize_with = "id")]
    pub tool_name: String,
    #[serde(default, deserialize_with = "id")]
    pub model: String,
    #[serde(default, deserialize_with = "id")]
    pub to_model: String,
    #[serde(default, deserialize_with = "or_default")]
    pub cwd: Option<PathBuf>,
    #[serde(default, deserialize_with = "or_default")]
    pub transcript_path: Option<PathBuf>,
    #[serde(default, deserialize_with = "or_default")]
    pub agent_transcript_path: Option<PathBuf>,
    #[serde(default, deserialize_with = "or_default")]
    pub source: Option<String>,
    #[serde(default, deserialize_with = "or_default")]
    pub prompt: String,
    #[serde(default, deserialize_with = "or_default")]
    pub tool_input: ToolInput,
    #[serde(default, deserialize_with = "or_default")]
    pub tool_response: ToolResponse,
    #[serde(default, deserialize_with = "or_default")]
    pub error: String,
    #[serde(default, deserialize_with = "or_default")]
    pub is_interrupt: bool,
    #[serde(default, deserialize_with = "or_default")]
    pub last_assistant_message: Option<String>,
}

/// The members of a tool's input that may be recorded. All others are dropped here.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct ToolInput {
    #[serde(deserialize_with = "or_default")]
    pub command: Option<String>,
    #[serde(deserialize_with = "or_default")]
    file_path: Option<String>,
    #[serde(deserialize_with = "or_default")]
    notebook_path: Option<String>,
    #[serde(deserialize_with = "or_default")]
    path: Option<String>,
    #[serde(deserialize_with = "or_default")]
    pub content: Option<String>,
    #[serde(flatten)]
    pub replacement: Replacement,
    #[serde(deserialize_with = "or_default")]
    pub edits: Vec<Replacement>,
}

#[derive(Default, Deserialize, serde::Serialize)]
#[serde(default)]
pub(super) struct Replacement {
    #[serde(
        deserialize_with = "or_default",
        skip_serializing_if = "Option::is_none"
    )]
    pub old_string: Option<String>,
    #[serde(
        deserialize_with = "or_default",
        skip_serializing_if = "Option::is_none"
    )]
    pub new_string: Option<String>,
}

impl ToolInput {
    pub fn file(&self) -> Option<&str> {
        self.file_path
            .as_deref()
            .or(self.notebook_path.as_deref())
            .or(self.path.as_deref())
    }
}

#[derive(Default, Deserialize)]
#[serde(untagged)]
pub(super) enum ToolResponse {
    /// Codex gives a command's bare output.
    Text(String),
    Shell(Box<ShellResponse>),
    #[default]
    Other,
}

/// Claude Code's result for a command that did not fail.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct ShellResponse {
    pub stdout: String,
    #[serde(default, deserialize_with = "or_default")]
    pub stderr: String,
    #[serde(default, deserialize_with = "or_default")]
    pub interrupted: bool,
    /// Present if the exit code was not 0, but the client thinks that harmless.
    pub return_code_interpretation: Option<Value>,
    pub background_task_id: Option<Value>,
    #[serde(default, deserialize_with = "or_default")]
    pub background_output_path: Option<PathBuf>,
    /// Present if `stdout` is only the start of the output.
    #[serde(default, deserialize_with = "or_default")]
    pub persisted_output_path: Option<PathBuf>,
}

impl HookInput {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        // The parser's own message is not kept, since it may quote the input.
        let describe = |error: serde_json::Error| {
            Error::HookInput(format!(
                "it goes wrong at line {}, column {}",
                error.line(),
                error.column()
            ))
        };
        serde_json::from_str(&without_lone_surrogates(&text::decode(bytes))).map_err(describe)
    }

    pub fn is_shell_call(&self) -> bool {
        matches!(self.tool_name.as_str(), "Bash" | "PowerShell")
    }
}

/// Reads a member that counts as missing if it has another type.
fn or_default<'de, D: Deserializer<'de>, T: DeserializeOwned + Default>(
    deserializer: D,
) -> std::result::Result<T, D::Error> {
    Ok(T::deserialize(Value::deserialize(deserializer)?).unwrap_or_default())
}

fn id<'de, D: Deserializer<'de>>(deserializer: D) -> std::result::Result<String, D::Error> {
    let text: String = or_default(deserializer)?;
    Ok(clip(&text, ID_LENGTH).into_owned())
}

/// JavaScript writes half a character where it cuts an output inside an emoji. Rust has no such text.
fn without_lone_surrogates(json: &str) -> String {
    let surrogate = |text: &str| {
        let unit = u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok()?;
        (0xd800..0xe000).contains(&unit).then_some(unit)
    };
    let mut result = String::new();
    let mut rest = json;
    while let Some(position) = rest.find('\\') {
        let (before, escape) = rest.split_at(position);
        result.push_str(before);
        let (length, is_lone) = match (surrogate(escape), escape.get(6..).and_then(surrogate)) {
            (Some(..0xdc00), Some(0xdc00..)) => (12, false),
            (Some(_), _) => (6, true),
            (None, _) => (escape.ceil_char_boundary(2), false),
        };
        let (escape, after) = escape.split_at(length);
        result.push_str(if is_lone { "\u{fffd}" } else { escape });
        rest = after;
    }
    result + rest
}
