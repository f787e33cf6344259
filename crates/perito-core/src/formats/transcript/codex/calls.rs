//! Pairs Codex's commands and patches with their results. A slow command gets one result, where it ended.

use std::collections::{BTreeMap, HashMap, VecDeque};

use super::output::{Output, Status};
use crate::formats::testigo::agent_event::{
    AgentEvent, BackgroundResult, CallInput, Excerpt, ToolCall, ToolResult,
};
use crate::formats::transcript::event_log::EventLog;

pub(super) const SHELL: &str = "Bash";
pub(super) const PATCH: &str = "apply_patch";

/// Stands for a command or a patch that has started.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct CallKey(usize);

struct OpenCall {
    call: ToolCall,
    output: String,
    /// Present once Codex has said that the command goes on.
    session: Option<String>,
    was_sent_interrupt: bool,
}

#[derive(Default)]
pub(super) struct Calls {
    started: usize,
    open: BTreeMap<CallKey, OpenCall>,
    /// Commands that were still running when their turn ended. They have a result that says so.
    in_background: BTreeMap<CallKey, OpenCall>,
    by_session: HashMap<String, CallKey>,
    /// Commands from scripts, whose ends are reported under ids that the script does not show.
    by_command: HashMap<String, VecDeque<CallKey>>,
}

impl Calls {
    /// `tool` is [`SHELL`] or [`PATCH`].
    pub fn start(
        &mut self,
        tool: &str,
        id: &str,
        command: String,
        cwd: Option<String>,
        log: &mut EventLog,
    ) -> CallKey {
        let call = ToolCall {
            tool: tool.to_owned(),
            tool_use_id: log.new_call_id(id),
            input: CallInput::Command { command },
            cwd,
            agent_id: None,
        };
        log.add(&AgentEvent::ToolCall(&call));
        self.started += 1;
        let key = CallKey(self.started);
        let open = OpenCall {
            call,
            output: String::new(),
            session: None,
            was_sent_interrupt: false,
        };
        self.open.insert(key, open);
        key
    }

    pub fn of_session(&self, session: &str) -> Option<CallKey> {
        self.by_session.get(session).copied()
    }

    pub fn expect_end_of(&mut self, command: String, key: CallKey) {
        self.by_command.entry(command).or_default().push_back(key);
    }

    pub fn take_expected(&mut self, command: &str) -> Option<CallKey> {
        let keys = self.by_command.get_mut(command)?;
        std::iter::from_fn(|| keys.pop_front())
            .find(|key| self.open.contains_key(key) || self.in_background.contains_key(key))
    }

    pub fn note_interrupt(&mut self, key: CallKey) {
        if let Some(open) = self.get_mut(key) {
            open.was_sent_interrupt = true;
        }
    }

    /// Adds a piece of output. Unless the command is still running, this is its end.
    pub fn add_output(&mut self, key: CallKey, output: Output, log: &mut EventLog) {
        let Some(open) = self.get_mut(key) else {
            return;
        };
        open.output.push_str(&output.text);
        if let Status::Running(session) = output.status {
            open.session = Some(session.clone());
            self.by_session.insert(session, key);
        } else {
            self.end(key, &output.status, log);
        }
    }

    /// Ends a call with Codex's own report of it, which has the whole output.
    pub fn report_end(&mut self, key: CallKey, report: Output, log: &mut EventLog) {
        if let Some(open) = self.get_mut(key)
            && !report.text.is_empty()
        {
            open.output = report.text;
        }
        self.end(key, &report.status, log);
    }

    /// Gives each command that is still running a result that says so.
    pub fn end_turn(&mut self, log: &mut EventLog) {
        for (key, open) in std::mem::take(&mut self.open) {
            if let Some(session) = &open.session {
                log.add(&open.call.answered_by(&ToolResult {
                    output: Excerpt::of_command(&open.output),
                    background_task_id: Some(session.clone()),
                    ..ToolResult::default()
                }));
            }
            self.in_background.insert(key, open);
        }
    }

    fn get_mut(&mut self, key: CallKey) -> Option<&mut OpenCall> {
        self.open.get_mut(&key).or(self.in_background.get_mut(&key))
    }

    fn end(&mut self, key: CallKey, status: &Status, log: &mut EventLog) {
        let exit_code = match status {
            Status::Exited(code) => Some(*code),
            _ => None,
        };
        let was_in_background = self.in_background.contains_key(&key);
        let Some(open) = self.open.remove(&key).or(self.in_background.remove(&key)) else {
            return;
        };
        let interrupted = open.was_sent_interrupt || *status == Status::Interrupted;
        if was_in_background && open.session.is_some() {
            log.add(&AgentEvent::BackgroundResult(&BackgroundResult {
                tool_use_id: open.call.tool_use_id,
                exit_code,
                killed: interrupted,
                output: Some(Excerpt::of_command(&open.output)),
            }));
            return;
        }
        let result = match status {
            Status::Refused(by) => ToolResult::refused(*by, &open.output),
            _ => ToolResult {
                interrupted,
                ..ToolResult::exited(exit_code, Excerpt::of_command(&open.output))
            },
        };
        log.add(&open.call.answered_by(&result));
    }
}
