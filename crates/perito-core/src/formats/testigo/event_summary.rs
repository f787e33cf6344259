//! The little that is kept of each event, so that reviewing a chain need not read every line again.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::num::NonZeroU64;

use super::payload::{self, EventFields, ToolInput};
use crate::encoding::json::Json;
use crate::encoding::text::clip;
use crate::report::story::Actor;
use crate::review::{Effect, effects};

/// Stands for a name that is only ever compared, such as a turn id. A signer who made two collide would
/// gain nothing: they choose the names anyway.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct IdHash(NonZeroU64);

impl IdHash {
    fn of_text(text: &str) -> Option<Self> {
        let mut hasher = DefaultHasher::new();
        Some(text)
            .filter(|text| !text.is_empty())?
            .hash(&mut hasher);
        NonZeroU64::new(hasher.finish() | 1).map(Self)
    }

    fn of(value: Json<'_>) -> Option<Self> {
        Self::of_text(&value.as_str()?)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum EventKind {
    Prompt,
    ToolCall,
    ApprovalRequest,
    ApprovalDecision,
    ToolResult,
    CheckRun,
    Commit,
    TurnEnd,
    /// `session_start` or `model_switch`.
    Model,
    ExternalEvidence,
    /// What one of agent-console's own agents did. No approval goes with it.
    AgentAction,
    Other,
    /// An old stub, which does not give its kind.
    #[default]
    Unstated,
}

impl EventKind {
    fn of(kind: Json<'_>) -> Self {
        match kind.as_str().as_deref() {
            Some("prompt") => Self::Prompt,
            Some("tool_call") => Self::ToolCall,
            Some("approval_request") => Self::ApprovalRequest,
            Some("approval_decision") => Self::ApprovalDecision,
            Some("tool_result") => Self::ToolResult,
            Some("check_run") => Self::CheckRun,
            Some("commit") => Self::Commit,
            Some("turn_end") => Self::TurnEnd,
            Some("session_start" | "model_switch") => Self::Model,
            Some("external_evidence") => Self::ExternalEvidence,
            Some("agent_action") => Self::AgentAction,
            Some(_) => Self::Other,
            None => Self::Unstated,
        }
    }

    pub fn is_part_of_action(self) -> bool {
        matches!(
            self,
            Self::ToolCall
                | Self::ApprovalRequest
                | Self::ApprovalDecision
                | Self::ToolResult
                | Self::CheckRun
        )
    }
}

/// What ties the events of one action together. Producers give only some of it.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ActionKeys {
    pub approval: Option<IdHash>,
    pub tool_use: Option<IdHash>,
    pub tool: Option<IdHash>,
    /// The command, or the file.
    pub target: Option<IdHash>,
}

#[derive(Default)]
pub(crate) struct EventSummary {
    pub kind: EventKind,
    pub actor: Option<Actor>,
    /// Milliseconds since 1970, by the producer's clock.
    pub time: Option<f64>,
    pub case: Option<IdHash>,
    pub turn: Option<IdHash>,
    pub terminal: Option<IdHash>,
    /// Whether its payload was removed by hand.
    pub is_blank: bool,
    /// A result that reports a failure, or a decision to deny.
    pub is_negative: bool,
    /// Whether its target is a command, and not a file.
    pub is_command: bool,
    pub keys: ActionKeys,
    pub effects: Box<[Effect]>,
}

impl EventSummary {
    pub fn of_stub(kind: Json<'_>) -> Self {
        Self {
            kind: EventKind::of(kind),
            ..Self::default()
        }
    }

    pub fn of(line: &EventFields<'_>) -> Self {
        let mut summary = Self {
            kind: EventKind::of(line.kind),
            actor: line
                .actor
                .as_str()
                .map(|actor| actor.parse().unwrap_or(Actor::Other)),
            time: line.time.as_f64(),
            case: IdHash::of(line.case),
            turn: IdHash::of(line.turn),
            terminal: IdHash::of(line.terminal),
            is_blank: payload::is_removed(line.payload),
            ..Self::default()
        };
        if summary.kind.is_part_of_action() {
            summary.read_action(line.payload);
        } else if summary.kind == EventKind::Prompt {
            let folder = line.payload.get("cwd").text();
            summary.effects = [Effect::StartedIn(
                clip(folder.trim_end_matches('/'), 200).into(),
            )]
            .into();
        }
        summary
    }

    fn read_action(&mut self, payload: Json<'_>) {
        let [
            tool,
            input,
            command,
            tool_use,
            approval,
            id,
            failed,
            decision,
        ] = payload.pick([
            "tool",
            "input",
            "command",
            "toolUseId",
            "approvalId",
            "id",
            "failed",
            "decision",
        ]);
        self.is_negative = failed.is_true() || decision.is("deny");
        (self.keys.tool, self.keys.tool_use, self.keys.approval) = (
            IdHash::of(tool),
            IdHash::of(tool_use),
            IdHash::of(approval.or(id)),
        );
        if input.exists() {
            ToolInput::read(&tool.text(), input, |input| {
                self.keys.target = IdHash::of_text(&input.target());
                (self.is_command, self.effects) = (input.is_command(), input.effects().into());
            });
        } else if let Some(command) = command.as_str() {
            self.keys.target = IdHash::of_text(&command);
            (self.is_command, self.effects) = (true, effects::of_command_line(&command).into());
        }
    }
}
