//! The little that is kept of each event, so that reviewing a chain need not read every line again.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::num::NonZeroU64;

use perito_encoding::json::Json;
use perito_encoding::text::clip;
use perito_evidence::formats::testigo::Summary;
use perito_evidence::formats::testigo::fields::{EventFields, is_removed};
use perito_review::{
    DeclaredCommand, Effect, Exit, effects_of_action, effects_of_command_line,
    effects_of_recorded_action,
};
use perito_session::testigo::kind_of;
use perito_session::testigo::payload::{self, ActionPart, Decision, Prompt, ToolResult};
use perito_session::transcript::Entry;
use perito_session::{Action, Ending, Event, TreeState};

use crate::report::story::Actor;

/// The longest folder name that is kept. No file system allows a longer one.
const FOLDER_LENGTH: usize = 4096;

/// Stands for a name that is only ever compared, such as a turn id. A signer who made two collide would
/// gain nothing: they choose the names anyway.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct IdHash(NonZeroU64);

impl IdHash {
    pub(super) fn of_text(text: &str) -> Option<Self> {
        if text.is_empty() {
            return None;
        }
        let mut hasher = DefaultHasher::new();
        text.hash(&mut hasher);
        NonZeroU64::new(hasher.finish() | 1).map(Self)
    }

    fn of(value: Json<'_>) -> Option<Self> {
        Self::of_text(&value.as_str()?)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum EventKind {
    Prompt,
    /// What the agent said before its closing words.
    Message,
    ToolCall,
    ApprovalRequest,
    ApprovalDecision,
    ToolResult,
    CheckRun,
    /// The end of a command that ran in the background.
    BackgroundResult,
    /// Actions that the record does not show.
    Gap,
    Commit,
    TurnEnd,
    /// The first event of a ledger that Perito's recorder keeps.
    LedgerStart,
    /// Perito's recorder notes what the branch holds, just before it signs.
    Seal,
    /// A maintainer accepts what stops a change.
    Waiver,
    /// `session_start` or `model_switch`.
    Model,
    ExternalEvidence,
    /// What one of agent-console's own agents did. No approval goes with it.
    AgentAction,
    /// A human put the files back as they were at an earlier turn.
    Rewind,
    /// agent-console's own judgement of the work.
    Verdict(VerdictSource),
    /// A human's decision on that.
    VerdictDecision(VerdictSource),
    Other,
    /// An old stub, which does not give its kind.
    #[default]
    Unstated,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum VerdictSource {
    /// A reviewing agent.
    Review,
    /// The comparison of a turn's claims with its checks.
    Verification,
}

impl EventKind {
    fn of(kind: Option<&str>) -> Self {
        match kind {
            Some("prompt") => Self::Prompt,
            Some("agent_message") => Self::Message,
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
            Some("background_result") => Self::BackgroundResult,
            Some("ledger_start") => Self::LedgerStart,
            Some("seal") => Self::Seal,
            Some("waiver") => Self::Waiver,
            Some("gap") => Self::Gap,
            Some("rewind") => Self::Rewind,
            Some("review_verdict") => Self::Verdict(VerdictSource::Review),
            Some("verification") => Self::Verdict(VerdictSource::Verification),
            Some("review_decision") => Self::VerdictDecision(VerdictSource::Review),
            Some("verification_decision") => Self::VerdictDecision(VerdictSource::Verification),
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
    pub case: Option<IdHash>,
    pub turn: Option<IdHash>,
    pub terminal: Option<IdHash>,
    /// Whether its payload was removed by hand.
    pub is_blank: bool,
    /// A decision to deny, or a result which says that its call never ran.
    pub is_refusal: bool,
    /// Whether it is a decision in a transcript, which names a call and has no request before it.
    pub is_answer_to_call: bool,
    /// For a result: how its call ended, as far as that is known without reading the output.
    pub exit: Exit,
    /// For a result: whether any output was recorded with it.
    pub has_output: bool,
    /// The folder in which a prompt was given or a call started.
    pub folder: Option<Box<str>>,
    /// Whether its target is a command, and not a file.
    pub is_command: bool,
    /// The state of the work tree. For a result, it is the state that its checks ran on.
    pub tree: Option<Box<TreeState>>,
    pub keys: ActionKeys,
    pub effects: Box<[Effect]>,
}

impl Summary for EventSummary {
    fn of_stub(kind: Json<'_>) -> Self {
        Self {
            kind: EventKind::of(kind.as_str().as_deref()),
            ..Self::default()
        }
    }

    fn of_line(line: &EventFields<'_>) -> Self {
        let mut summary = Self {
            kind: EventKind::of(line.kind.as_str().as_deref()),
            actor: line
                .actor
                .as_str()
                .map(|actor| actor.parse().unwrap_or(Actor::Other)),
            case: IdHash::of(line.case),
            turn: IdHash::of(line.turn),
            terminal: IdHash::of(line.terminal),
            is_blank: is_removed(line.payload),
            ..Self::default()
        };
        if summary.kind.is_part_of_action() || summary.kind == EventKind::BackgroundResult {
            summary.read_action(line.payload);
        } else if summary.kind == EventKind::Prompt {
            summary.set_folder(Prompt(line.payload).folder().as_deref());
        }
        if matches!(
            summary.kind,
            EventKind::ToolResult
                | EventKind::BackgroundResult
                | EventKind::TurnEnd
                | EventKind::Seal
        ) {
            summary.tree = payload::tree_state(line.payload).map(Box::new);
        }
        summary
    }
}

impl EventSummary {
    /// The summary of a transcript's event.
    pub fn of_entry(entry: &Entry, session_id: &str) -> Self {
        let mut summary = Self {
            kind: EventKind::of(Some(kind_of(&entry.event))),
            actor: Some(entry.event.actor()),
            case: IdHash::of_text(session_id),
            turn: NonZeroU64::new(entry.turn as u64).map(IdHash),
            ..Self::default()
        };
        match &entry.event {
            Event::Prompt { folder, .. } => summary.set_folder(folder.as_deref()),
            Event::Call(call) => {
                summary.set_call(&call.tool, &call.id);
                summary.set_folder(call.folder.as_deref());
                summary.set_action(
                    &call.action,
                    effects_of_action(&call.tool, &call.action, &[]),
                );
            }
            Event::Result {
                tool,
                call_id,
                result,
                ..
            } => {
                summary.set_call(tool, call_id);
                summary.is_refusal = matches!(result.ending, Ending::Refused(_));
                summary.exit = Exit::of(&result.ending);
            }
            Event::Answer {
                call_id,
                is_allowed,
            } => {
                summary.set_call("", call_id);
                summary.is_answer_to_call = true;
                summary.is_refusal = !is_allowed;
            }
            Event::BackgroundResult(end) => {
                summary.set_call("", &end.call_id);
                summary.exit = Exit::of(&end.ending);
                summary.has_output = end.output.is_some();
            }
            _ => {}
        }
        summary
    }

    fn set_call(&mut self, tool: &str, id: &str) {
        self.keys.tool = IdHash::of_text(tool);
        self.keys.tool_use = IdHash::of_text(id);
    }

    fn set_action(&mut self, action: &Action, effects: Vec<Effect>) {
        self.keys.target = IdHash::of_text(action.target());
        self.is_command = action.is_command();
        self.effects = effects.into();
    }

    fn set_folder(&mut self, folder: Option<&str>) {
        self.folder = folder.map(|folder| clip(folder, FOLDER_LENGTH).into());
    }

    fn read_action(&mut self, payload: Json<'_>) {
        let part = ActionPart::of(payload);
        self.set_call(&part.tool, part.tool_use_id.as_deref().unwrap_or_default());
        self.keys.approval = part.approval_id.as_deref().and_then(IdHash::of_text);
        self.set_folder(part.folder.as_deref());
        match self.kind {
            EventKind::ApprovalDecision => self.is_refusal = Decision(payload).denies(),
            EventKind::ToolResult | EventKind::BackgroundResult => {
                self.is_refusal = ToolResult(payload).is_refusal();
                self.exit = Exit::of(&ToolResult(payload).ending());
                self.has_output = ToolResult(payload).has_output();
            }
            _ => {}
        }
        if part.has_input() {
            let (action, is_cut) = part.action();
            let declared = DeclaredCommand::all_of(&part.declared_checks().collect());
            self.set_action(
                &action,
                effects_of_recorded_action(&part.tool, &action, is_cut, &declared),
            );
        } else if let Some(command) = &part.command {
            self.keys.target = IdHash::of_text(command);
            self.is_command = true;
            self.effects = effects_of_command_line(command).into();
        }
    }
}
