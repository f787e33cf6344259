//! The events of a session.

use serde::{Deserialize, Serialize};

use crate::action::Action;
use crate::output::Excerpt;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    SessionStart {
        engine: &'static str,
        model: Option<String>,
    },
    ModelSwitch {
        from: String,
        to: String,
    },
    Prompt {
        text: String,
        folder: Option<String>,
        /// [`Actor::System`] for a prompt that a program wrote.
        author: Actor,
    },
    /// What the agent said on the way, before its closing words.
    Message {
        text: String,
    },
    Call(ToolCall),
    /// A person was asked whether a call may run.
    Answer {
        call_id: String,
        is_allowed: bool,
    },
    /// `tool`, `call_id` and `agent_id` are those of the call.
    Result {
        tool: String,
        call_id: String,
        agent_id: Option<String>,
        result: ToolResult,
    },
    BackgroundResult(BackgroundResult),
    /// A person went back to before some edits. The record does not say whether the files went back too.
    Rewind,
    /// Actions that the record does not show.
    Gap {
        reason: GapReason,
        detail: String,
    },
    TurnEnd {
        closing_words: Option<String>,
        interrupted: bool,
    },
}

impl Event {
    /// For the end of a call: that call's id, and what is kept of its output.
    pub fn output(&self) -> Option<(&str, &Excerpt)> {
        match self {
            Self::Result {
                call_id, result, ..
            } => Some((call_id, &result.output)),
            Self::BackgroundResult(end) => Some((&end.call_id, end.output.as_ref()?)),
            _ => None,
        }
    }

    pub(crate) fn output_mut(&mut self) -> Option<&mut Excerpt> {
        match self {
            Self::Result { result, .. } => Some(&mut result.output),
            Self::BackgroundResult(end) => end.output.as_mut(),
            _ => None,
        }
    }

    pub fn actor(&self) -> Actor {
        match self {
            Self::Prompt { author, .. } => *author,
            Self::Message { .. } | Self::Call(_) | Self::Result { .. } | Self::TurnEnd { .. } => {
                Actor::Agent
            }
            Self::Answer { .. } | Self::Rewind => Actor::Human,
            _ => Actor::System,
        }
    }
}

/// Who acted, according to the evidence.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Actor {
    /// A person.
    Human,
    /// The agent.
    Agent,
    /// The recording software.
    System,
    /// Anything else that a producer wrote. It never counts as a person.
    Other,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ToolCall {
    /// The agent's own name for the tool.
    pub tool: String,
    pub id: String,
    pub action: Action,
    /// The input as JSON, where it says more to a person than `action` does. No rule reads it.
    pub details: Option<String>,
    /// The folder that the call starts in.
    pub folder: Option<String>,
    /// The subagent that made the call.
    pub agent_id: Option<String>,
}

impl ToolCall {
    /// The event for this call's result.
    pub fn answered_by(&self, result: ToolResult) -> Event {
        Event::Result {
            tool: self.tool.clone(),
            call_id: self.id.clone(),
            agent_id: self.agent_id.clone(),
            result,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ToolResult {
    pub ending: Ending,
    pub output: Excerpt,
}

/// How a call ended.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Ending {
    /// No failure was reported, which is all that most tools say of a success.
    #[default]
    Unstated,
    Exited(i64),
    /// Another producer recorded no exit code, but a result that the agent gives only after a success.
    NoError,
    /// It failed, and the record gives no exit code.
    Failed,
    /// It timed out or was stopped. `has_failed` says whether the agent reports that as an error.
    Interrupted {
        exit_code: Option<i64>,
        has_failed: bool,
    },
    /// The command goes on in the background, under this id.
    InBackground(String),
    /// The call never ran.
    Refused(RefusedBy),
    /// The agent gave an error that is neither a command's own nor a refusal that Perito knows.
    MayNotHaveRun,
}

impl Ending {
    pub fn of_exit_code(code: Option<i64>) -> Self {
        code.map_or(Self::Unstated, Self::Exited)
    }

    pub fn exit_code(&self) -> Option<i64> {
        match self {
            Self::Exited(code) => Some(*code),
            Self::Interrupted { exit_code, .. } => *exit_code,
            _ => None,
        }
    }

    /// The same ending, for a call that is known to have been stopped.
    pub fn interrupted(&self) -> Self {
        Self::Interrupted {
            exit_code: self.exit_code(),
            has_failed: self.is_error(),
        }
    }

    /// Whether the agent reports an error.
    pub fn is_error(&self) -> bool {
        match self {
            Self::Exited(code) => *code != 0,
            Self::Interrupted { has_failed, .. } => *has_failed,
            Self::Failed | Self::MayNotHaveRun => true,
            Self::Unstated | Self::NoError | Self::InBackground(_) | Self::Refused(_) => false,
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
    Unknown,
}

/// The recorded end of a command that ran in the background.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BackgroundResult {
    /// The id of the call that started the command.
    pub call_id: String,
    pub ending: Ending,
    pub output: Option<Excerpt>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum GapReason {
    Subagent,
    Damaged,
    /// The earlier work that a forked session inherits.
    History,
    /// The recorder could not write an event.
    Lost,
}
