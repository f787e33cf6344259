//! What an agent did, as the payloads of Testigo events. Whatever reads an agent's own records writes
//! these, so the same session gets the same story and findings however it was captured.

#![allow(
    missing_docs,
    reason = "each member is named as in the payload that it is written to"
)]

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::value::RawValue;

use crate::report::story::Actor;

/// One event. It serialises as its payload.
#[derive(Serialize)]
#[serde(untagged)]
pub enum AgentEvent<'a> {
    SessionStart {
        engine: &'a str,
        #[serde(skip_serializing_if = "Option::is_none")]
        model: Option<&'a str>,
    },
    ModelSwitch {
        from: &'a str,
        to: &'a str,
    },
    Prompt {
        prompt: &'a str,
        #[serde(skip_serializing_if = "Option::is_none")]
        cwd: Option<&'a str>,
        /// [`Actor::System`] for a prompt that a program wrote.
        #[serde(skip)]
        author: Actor,
    },
    ToolCall(&'a ToolCall),
    ToolResult {
        tool: &'a str,
        #[serde(rename = "toolUseId")]
        tool_use_id: &'a str,
        #[serde(rename = "agentId", skip_serializing_if = "Option::is_none")]
        agent_id: Option<&'a str>,
        #[serde(flatten)]
        result: &'a ToolResult,
    },
    BackgroundResult(&'a BackgroundResult),
    /// Actions that the record does not show.
    Gap {
        reason: GapReason,
        detail: &'a str,
    },
    TurnEnd {
        /// The agent's closing words.
        #[serde(skip_serializing_if = "Option::is_none")]
        summary: Option<&'a str>,
        #[serde(skip_serializing_if = "is_false")]
        interrupted: bool,
    },
}

impl AgentEvent<'_> {
    pub fn kind(&self) -> &'static str {
        match self {
            Self::SessionStart { .. } => "session_start",
            Self::ModelSwitch { .. } => "model_switch",
            Self::Prompt { .. } => "prompt",
            Self::ToolCall(_) => "tool_call",
            Self::ToolResult { .. } => "tool_result",
            Self::BackgroundResult(_) => "background_result",
            Self::Gap { .. } => "gap",
            Self::TurnEnd { .. } => "turn_end",
        }
    }

    pub fn actor(&self) -> Actor {
        match self {
            Self::Prompt { author, .. } => *author,
            Self::ToolCall(_) | Self::ToolResult { .. } | Self::TurnEnd { .. } => Actor::Agent,
            Self::SessionStart { .. }
            | Self::ModelSwitch { .. }
            | Self::BackgroundResult(_)
            | Self::Gap { .. } => Actor::System,
        }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ToolCall {
    pub tool: String,
    pub tool_use_id: String,
    pub input: CallInput,
    /// The folder that the call starts in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cwd: Option<String>,
    /// The subagent that made the call.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent_id: Option<String>,
}

impl ToolCall {
    /// The event for this call's result.
    pub fn answered_by<'a>(&'a self, result: &'a ToolResult) -> AgentEvent<'a> {
        AgentEvent::ToolResult {
            tool: &self.tool,
            tool_use_id: &self.tool_use_id,
            agent_id: self.agent_id.as_deref(),
            result,
        }
    }
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum CallInput {
    /// A shell command, or the text of a patch.
    Command { command: String },
    /// A whole file's new content, with what is known of the file before.
    Write {
        file_path: String,
        content: String,
        #[serde(rename = "previousContent", skip_serializing_if = "Option::is_none")]
        previous_content: Option<String>,
        #[serde(rename = "isNewFile", skip_serializing_if = "is_false")]
        is_new_file: bool,
    },
    /// A few short members that say what the call was about.
    Brief(BTreeMap<&'static str, String>),
    /// The input exactly as the agent gave it.
    Whole(Box<RawValue>),
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ToolResult {
    #[serde(flatten)]
    pub output: Excerpt,
    /// Present only when the record gives it or implies it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exit_code: Option<i64>,
    #[serde(skip_serializing_if = "is_false")]
    pub failed: bool,
    #[serde(skip_serializing_if = "is_false")]
    pub interrupted: bool,
    /// Present if the call never ran.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub refused: Option<RefusedBy>,
    /// Present if the command is still running.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub background_task_id: Option<String>,
}

impl ToolResult {
    /// The result of a command that has ended.
    pub fn exited(exit_code: Option<i64>, output: Excerpt) -> Self {
        Self {
            output,
            exit_code,
            failed: exit_code.is_some_and(|code| code != 0),
            ..Self::default()
        }
    }

    pub fn refused(by: RefusedBy, message: &str) -> Self {
        Self {
            output: Excerpt::brief(message),
            refused: Some(by),
            ..Self::default()
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum RefusedBy {
    User,
    /// A permission rule, a hook or a sandbox policy.
    Rule,
    /// The agent's own program, as when the call's input was not valid.
    Program,
    /// A hook sees that permission was asked for and not given, but not who refused it.
    #[cfg(feature = "write")]
    Unknown,
}

impl RefusedBy {
    /// Reads the message that Claude Code gives in place of a refused call's result.
    pub fn from_message(message: &str) -> Option<Self> {
        const STARTS: [(&str, RefusedBy); 7] = [
            ("The user doesn't want to", RefusedBy::User),
            ("Permission to use", RefusedBy::Rule),
            ("Permission for this action was denied", RefusedBy::Rule),
            ("Claude requested permissions", RefusedBy::Rule),
            ("This command requires approval", RefusedBy::Rule),
            ("PreToolUse:", RefusedBy::Rule),
            ("<tool_use_error>", RefusedBy::Program),
        ];
        let (_, by) = STARTS
            .iter()
            .find(|(start, _)| message.starts_with(start))?;
        Some(*by)
    }
}

/// The recorded end of a command that ran in the background.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct BackgroundResult {
    /// The id of the call that started the command.
    pub tool_use_id: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exit_code: Option<i64>,
    #[serde(skip_serializing_if = "is_false")]
    pub killed: bool,
    #[serde(flatten)]
    pub output: Option<Excerpt>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum GapReason {
    Subagent,
    Damaged,
    /// The recorder could not write an event.
    #[cfg(feature = "write")]
    Lost,
}

/// What is kept of an output. If it is truncated and has no tail, the output's end is missing.
#[derive(Default, Serialize)]
pub struct Excerpt {
    #[serde(rename = "excerpt")]
    start: String,
    #[serde(rename = "excerptTail", skip_serializing_if = "Option::is_none")]
    tail: Option<String>,
    #[serde(skip_serializing_if = "is_false")]
    truncated: bool,
}

impl Excerpt {
    const START_BYTES: usize = 4 * 1024;
    /// Runners print their summary last, so more is kept of the end.
    const TAIL_BYTES: usize = 12 * 1024;
    const BRIEF_BYTES: usize = 300;

    /// The start and the end of a command's whole output.
    pub fn of_command(output: &str) -> Self {
        if output.len() <= Self::START_BYTES + Self::TAIL_BYTES {
            return Self::up_to(output, output.len());
        }
        Self {
            start: first_bytes(output, Self::START_BYTES).to_owned(),
            ..Self::of_end(output)
        }
    }

    /// For a command's output whose end was not recorded.
    pub fn of_start(start: &str) -> Self {
        Self {
            truncated: true,
            ..Self::up_to(start, Self::START_BYTES + Self::TAIL_BYTES)
        }
    }

    /// For a command's output whose start was not recorded.
    pub fn of_end(end: &str) -> Self {
        Self {
            start: String::new(),
            tail: Some(last_bytes(end, Self::TAIL_BYTES).to_owned()),
            truncated: true,
        }
    }

    /// The first words of an output that bears on no check, such as a file that was read.
    pub fn brief(output: &str) -> Self {
        Self::up_to(output, Self::BRIEF_BYTES)
    }

    /// For an output of which a recorder keeps only some earlier lines and the end.
    #[cfg(feature = "write")]
    pub fn of_parts(earlier: String, end: String) -> Self {
        Self {
            start: earlier,
            tail: Some(end),
            truncated: true,
        }
    }

    fn up_to(output: &str, length: usize) -> Self {
        Self {
            start: first_bytes(output, length).to_owned(),
            tail: None,
            truncated: output.len() > length,
        }
    }
}

/// At most `length` bytes from the start. The cut is made at a line's end where there is one, since
/// half a line could be read as something else.
fn first_bytes(text: &str, length: usize) -> &str {
    if text.len() <= length {
        return text;
    }
    let (start, _) = text.split_at(text.floor_char_boundary(length));
    start.rsplit_once('\n').map_or(start, |(lines, _)| lines)
}

/// As [`first_bytes`], from the end.
fn last_bytes(text: &str, length: usize) -> &str {
    if text.len() <= length {
        return text;
    }
    let (_, end) = text.split_at(text.ceil_char_boundary(text.len() - length));
    match end.split_once('\n') {
        Some((_, lines)) if !lines.trim_ascii().is_empty() => lines,
        _ => end,
    }
}

fn is_false(flag: &bool) -> bool {
    !flag
}
