//! What an agent tells a hook.

use std::path::{Path, PathBuf};

use perito_encoding::json::{Document, Json};
use perito_encoding::text::{self, clip};

use crate::action::Action;
use crate::agents::Agent;
use crate::event::{Actor, BackgroundResult, Ending, ToolCall};
use crate::output::Output;

/// No agent makes longer ids.
pub(crate) const ID_LENGTH: usize = 100;

/// An agent's closing words are looked for in this many bytes at the end of its transcript.
pub(crate) const CLOSING_BYTES: u64 = 1 << 20;

/// Reads at most this many bytes from the end of a file. `None` if the file cannot be read.
pub type ReadEnd = fn(&Path, u64) -> Option<Output>;

/// One payload. An id or a model that it does not give is empty.
#[derive(Default)]
pub struct Hook {
    pub session_id: String,
    pub turn_id: String,
    /// The subagent that it is about.
    pub agent_id: Option<String>,
    pub model: String,
    pub folder: Option<PathBuf>,
    pub transcript: Option<PathBuf>,
    pub subagent_transcript: Option<PathBuf>,
    /// Whether the agent says that some hook has kept it from stopping in this turn.
    pub was_sent_back: bool,
    pub event: HookEvent,
    /// Whether the event rests on lines that the agent has yet to write to its transcript. The payload
    /// should then be read again in a moment.
    pub is_transcript_behind: bool,
}

#[derive(Default)]
pub enum HookEvent {
    SessionStart,
    /// `ended` are the commands in the background whose end this prompt announces.
    Prompt {
        text: String,
        author: Actor,
        ended: Vec<BackgroundResult>,
    },
    /// The task that the agent gives a subagent. It starts no turn.
    SubagentPrompt {
        text: String,
    },
    ModelSwitch {
        to: String,
    },
    CallStart(ToolCall),
    PermissionRequest(ToolCall),
    CallEnd(ToolCall, Box<CallEnd>),
    SubagentStop,
    TurnEnd {
        closing_words: Option<String>,
    },
    /// An error, an interruption or the end of the session stops the turn.
    TurnCutShort,
    /// Nothing is recorded of it.
    #[default]
    Other,
}

/// How a call ended, before anything is masked or cut.
#[derive(Default)]
pub struct CallEnd {
    pub ending: Ending,
    /// For a command: what it printed.
    pub output: Output,
    /// The folder that it ran in, where the call does not say.
    pub folder: Option<String>,
    /// For a command in the background: the file that takes its output.
    pub output_file: Option<PathBuf>,
    /// For a call that waited for a command in the background: the id that the command went on under,
    /// and its end.
    pub awaited: Option<(String, Box<CallEnd>)>,
}

impl CallEnd {
    pub(crate) fn of(ending: Ending, output: Output) -> Self {
        Self {
            ending,
            output,
            ..Self::default()
        }
    }
}

impl Hook {
    /// `None` if the payload is not an event of the agent's.
    pub fn read(agent: Agent, payload: &[u8], read_end: ReadEnd) -> Option<Self> {
        let text = text::decode(payload);
        (agent.definition().hooks.read)(Document::parse(&text).ok()?.root(), read_end)
    }

    /// Reads a payload in the form that Claude Code began and Codex follows. `end_of` reads a call's result.
    pub(crate) fn read_usual_form(
        action_of: impl Fn(&str, Json<'_>) -> Action,
        payload: Json<'_>,
        end_of: impl FnOnce(&ToolCall) -> CallEnd,
    ) -> Option<Self> {
        let id = |name: &str| clip(&payload.get(name).text(), ID_LENGTH).into_owned();
        let text = |name: &str| payload.get(name).as_str().map(String::from);
        let agent_id = Some(id("agent_id")).filter(|id| !id.is_empty());
        let call = || ToolCall {
            tool: id("tool_name"),
            id: id("tool_use_id"),
            action: action_of(&id("tool_name"), payload.get("tool_input")),
            details: None,
            folder: text("cwd"),
            agent_id: agent_id.clone(),
        };
        let event = match text("hook_event_name")?.as_str() {
            "SessionStart" => HookEvent::SessionStart,
            "UserPromptSubmit" if agent_id.is_some() => HookEvent::SubagentPrompt {
                text: text("prompt").unwrap_or_default(),
            },
            "UserPromptSubmit" => HookEvent::Prompt {
                text: text("prompt").unwrap_or_default(),
                author: match text("source").as_deref() {
                    None | Some("user") => Actor::Human,
                    Some(_) => Actor::System,
                },
                ended: Vec::new(),
            },
            "PostModelSwitch" => HookEvent::ModelSwitch { to: id("to_model") },
            "PreToolUse" => HookEvent::CallStart(call()),
            "PermissionRequest" => HookEvent::PermissionRequest(call()),
            "PermissionDenied" | "PostToolUse" | "PostToolUseFailure" => {
                let call = call();
                let end = end_of(&call);
                HookEvent::CallEnd(call, Box::new(end))
            }
            "SubagentStop" => HookEvent::SubagentStop,
            "Stop" => HookEvent::TurnEnd {
                closing_words: text("last_assistant_message"),
            },
            "StopFailure" | "Interrupt" | "SessionEnd" => HookEvent::TurnCutShort,
            _ => HookEvent::Other,
        };
        payload.get("session_id").exists().then(|| Self {
            session_id: id("session_id"),
            turn_id: id("turn_id"),
            agent_id,
            model: id("model"),
            folder: text("cwd").map(PathBuf::from),
            transcript: text("transcript_path").map(PathBuf::from),
            subagent_transcript: text("agent_transcript_path").map(PathBuf::from),
            was_sent_back: payload.get("stop_hook_active").is_true(),
            event,
            is_transcript_behind: false,
        })
    }
}

/// The end of an output that an agent saved to a file.
pub fn saved_output(path: &Path, read_end: ReadEnd) -> Option<Output> {
    read_end(path, 1 << 20)
}

/// How a call ended, according to the agent's transcript.
pub fn find_end(
    agent: Agent,
    transcript: &Path,
    call_id: &str,
    read_end: ReadEnd,
) -> Option<CallEnd> {
    // A call's lines are among the last when its hook runs.
    const SEARCHED_BYTES: [u64; 2] = [64 << 10, 4 << 20];
    let read_line = |line: &str| {
        (agent.definition().transcripts.find_end)(Document::parse(line).ok()?.root(), call_id)
    };
    SEARCHED_BYTES.into_iter().find_map(|length| {
        let end = read_end(transcript, length)?;
        end.text
            .lines()
            .rev()
            .filter(|line| line.contains(call_id))
            .find_map(read_line)
    })
}
