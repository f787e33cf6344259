//! Pairs calls with their results, for the agents that give each call an id and one result.

use std::collections::HashMap;

use perito_encoding::json::Json;

use super::details;
use super::event_log::{Brief, EventId, EventLog};
use crate::action::{Action, ActionKind, Before};
use crate::agents::Agent;
use crate::event::{Ending, Event, ToolCall, ToolResult};
use crate::hook::CallEnd;

/// A call as a transcript gives it.
pub(crate) struct GivenCall<'a> {
    pub id: &'a str,
    pub tool: &'a str,
    pub input: Json<'a>,
    pub folder: Option<String>,
    /// The subagent that made it.
    pub agent_id: Option<&'a str>,
}

/// The calls that have no result yet, by their recorded ids.
pub(crate) struct Calls {
    agent: Agent,
    open: HashMap<String, EventId>,
}

impl Calls {
    pub fn of(agent: Agent) -> Self {
        Self {
            agent,
            open: HashMap::new(),
        }
    }

    pub fn start(&mut self, given: GivenCall<'_>, log: &mut EventLog) -> ActionKind {
        let action: Action = self.agent.action(given.tool, given.input);
        let kind = ActionKind::from(&action);
        let call = ToolCall {
            tool: given.tool.to_owned(),
            id: log.new_call_id(given.id),
            details: match kind {
                _ if !log.keeps_details() => None,
                ActionKind::Read | ActionKind::Subagent => details::brief(given.input),
                ActionKind::Unknown => details::whole(given.input),
                _ => None,
            },
            action,
            folder: given.folder,
            agent_id: given.agent_id.map(str::to_owned),
        };
        if given.agent_id.is_none() {
            log.keep_working();
        }
        self.open
            .insert(given.id.to_owned(), log.add(Event::Call(call)));
        kind
    }

    /// A call that has no result yet.
    pub fn get<'a>(&self, id: &str, log: &'a mut EventLog) -> Option<&'a mut ToolCall> {
        match log.event_mut(*self.open.get(id)?)? {
            Event::Call(call) => Some(call),
            _ => None,
        }
    }

    /// Notes what was at the path, if the call writes a whole file.
    pub fn note_file_before(&self, id: &str, was: Before, log: &mut EventLog) {
        if let Some(call) = self.get(id, log)
            && let Action::Write { before, .. } = &mut call.action
        {
            *before = was;
        }
    }

    /// Adds a call's result. `end_of` is told whether the call is a command.
    pub fn end(&mut self, id: &str, log: &mut EventLog, end_of: impl FnOnce(bool) -> CallEnd) {
        let brief: Brief = log.brief();
        let Some(call) = self.get(id, log) else {
            return log.missing_call();
        };
        let is_command: bool = matches!(call.action, Action::Shell { .. });
        let CallEnd { ending, output, .. } = end_of(is_command);
        let event = call.answered_by(if is_command && !matches!(ending, Ending::Refused(_)) {
            ToolResult {
                ending,
                output: output.excerpt(),
            }
        } else {
            brief.result(ending, &output.text)
        });
        log.add(event);
        self.open.remove(id);
    }
}

/// The folder that a call names, from the one that the session is in. Either may be missing.
pub(crate) fn folder_from(base: &str, named: &str) -> Option<String> {
    match (base, named) {
        ("", "") => None,
        (base, "" | ".") if !base.is_empty() => Some(base.to_owned()),
        _ if base.is_empty() || is_absolute(named) => Some(named.to_owned()),
        _ => Some(format!("{base}/{named}")),
    }
}

pub(crate) fn is_absolute(path: &str) -> bool {
    path.starts_with(['/', '\\', '~']) || matches!(path.get(1..3), Some(":/" | ":\\"))
}
