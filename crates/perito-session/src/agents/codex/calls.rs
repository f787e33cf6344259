//! Pairs Codex's commands and patches with their results. A slow command gets one result, where it ended.

use std::collections::{BTreeMap, HashMap, VecDeque};

use super::output::Report;
use crate::action::Action;
use crate::event::{BackgroundResult, Ending, Event, ToolCall, ToolResult};
use crate::output::Excerpt;
use crate::transcript::event_log::EventLog;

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
        let action = if tool == PATCH {
            Action::Patch { text: command }
        } else {
            Action::shell(command, false)
        };
        let call = ToolCall {
            tool: tool.to_owned(),
            id: log.new_call_id(id),
            action,
            details: None,
            folder: cwd,
            agent_id: None,
        };
        log.add(Event::Call(call.clone()));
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
    pub fn add_output(&mut self, key: CallKey, output: Report, log: &mut EventLog) {
        let Some(open) = self.get_mut(key) else {
            return;
        };
        open.output.push_str(&output.text);
        if let Ending::InBackground(session) = output.ending {
            open.session = Some(session.clone());
            self.by_session.insert(session, key);
        } else {
            self.end(key, output.ending, log);
        }
    }

    /// Ends a call with Codex's own report of it, which has the whole output.
    pub fn report_end(&mut self, key: CallKey, report: Report, log: &mut EventLog) {
        if let Some(open) = self.get_mut(key)
            && !report.text.is_empty()
        {
            open.output = report.text;
        }
        self.end(key, report.ending, log);
    }

    /// Gives each command that is still running a result that says so.
    pub fn end_turn(&mut self, log: &mut EventLog) {
        for (key, open) in std::mem::take(&mut self.open) {
            if let Some(session) = &open.session {
                log.add(open.call.answered_by(ToolResult {
                    ending: Ending::InBackground(session.clone()),
                    output: Excerpt::of_command(&open.output),
                }));
            }
            self.in_background.insert(key, open);
        }
    }

    fn get_mut(&mut self, key: CallKey) -> Option<&mut OpenCall> {
        self.open.get_mut(&key).or(self.in_background.get_mut(&key))
    }

    fn end(&mut self, key: CallKey, mut ending: Ending, log: &mut EventLog) {
        let was_in_background = self.in_background.contains_key(&key);
        let Some(open) = self.open.remove(&key).or(self.in_background.remove(&key)) else {
            return;
        };
        let output = match ending {
            Ending::Refused(_) => Excerpt::brief(&open.output),
            _ => Excerpt::of_command(&open.output),
        };
        if open.was_sent_interrupt {
            ending = ending.interrupted();
        }
        log.add(if was_in_background && open.session.is_some() {
            Event::BackgroundResult(BackgroundResult {
                call_id: open.call.id,
                ending,
                output: Some(output),
            })
        } else {
            open.call.answered_by(ToolResult { ending, output })
        });
    }
}
