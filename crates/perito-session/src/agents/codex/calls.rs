//! Pairs Codex's commands and patches with their results. A slow command gets one result, where it ended.

use std::collections::{BTreeMap, HashMap, VecDeque};

use super::output::Report;
use crate::action::Action;
use crate::event::{BackgroundResult, Ending, Event, ToolCall, ToolResult};
use crate::output::{Excerpt, Output};
use crate::transcript::event_log::EventLog;

pub(super) const SHELL: &str = "Bash";
pub(super) const PATCH: &str = "apply_patch";

/// Ends the mark that Codex leaves where it cut the middle out of a long output.
const CUT_MARK: &str = " tokens truncated…";

/// Stands for a command or a patch that has started.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct CallKey(usize);

struct OpenCall {
    call: ToolCall,
    output: String,
    /// Present once Codex has said that the command goes on.
    session: Option<String>,
    was_sent_interrupt: bool,
    /// Whether it may have printed more than `output`.
    is_partial: bool,
    /// [`Calls::unread_polls`] when it started.
    unread_polls_before: usize,
}

#[derive(Default)]
pub(super) struct Calls {
    /// The subagent that makes them.
    agent_id: Option<String>,
    started: usize,
    pub patches: usize,
    /// How often a script may have taken output from any running command, unseen.
    unread_polls: usize,
    open: BTreeMap<CallKey, OpenCall>,
    /// Commands that were still running when their turn ended. They have a result that says so.
    in_background: BTreeMap<CallKey, OpenCall>,
    by_session: HashMap<String, CallKey>,
    /// Commands from scripts, whose ends are reported under ids that the script does not show.
    by_command: HashMap<String, VecDeque<CallKey>>,
}

impl Calls {
    pub fn of(agent_id: Option<String>) -> Self {
        Self {
            agent_id,
            ..Self::default()
        }
    }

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
            self.patches += 1;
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
            agent_id: self.agent_id.clone(),
        };
        log.add(Event::Call(call.clone()));
        self.started += 1;
        let key = CallKey(self.started);
        let open = OpenCall {
            call,
            output: String::new(),
            session: None,
            was_sent_interrupt: false,
            is_partial: false,
            unread_polls_before: self.unread_polls,
        };
        self.open.insert(key, open);
        key
    }

    /// Notes what a call really ran, which a hook may have rewritten.
    pub fn note_command(&mut self, key: CallKey, ran: String, log: &mut EventLog) {
        if let Some(open) = self.get_mut(key)
            && let Some(call) = log.call_mut(&open.call.id)
            && let Action::Shell { command, .. } = &mut call.action
        {
            *command = ran;
        }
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

    pub fn note_missing_output(&mut self, key: CallKey) {
        if let Some(open) = self.get_mut(key) {
            open.is_partial = true;
        }
    }

    pub fn note_unread_poll(&mut self) {
        self.unread_polls += 1;
    }

    /// Adds a piece of output. Unless the command is still running, this is its end.
    pub fn add_output(&mut self, key: CallKey, output: Report, log: &mut EventLog) {
        let Some(open) = self.get_mut(key) else {
            return;
        };
        if open.output.is_empty() {
            open.output = output.text;
        } else {
            open.output.push_str(&output.text);
        }
        if let Ending::InBackground(session) = output.ending {
            open.session = Some(session.clone());
            self.by_session.insert(session, key);
        } else {
            self.end(key, output.ending, log);
        }
    }

    /// Ends a call with Codex's own report of it, which has the whole output.
    pub fn report_end(&mut self, key: CallKey, report: Report, log: &mut EventLog) {
        let unread_polls = self.unread_polls;
        if let Some(open) = self.get_mut(key)
            && !report.text.is_empty()
        {
            open.output = report.text;
            open.is_partial = false;
            open.unread_polls_before = unread_polls;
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
        let missed_poll = open.session.is_some() && open.unread_polls_before < self.unread_polls;
        let output = match ending {
            Ending::Refused(_) => Excerpt::brief(&open.output),
            // What is missing could hold a failure, so a summary in the rest must not count as the last.
            _ if open.is_partial || missed_poll => partial_excerpt(&open.output),
            _ => excerpt(open.output),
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

fn excerpt(output: String) -> Excerpt {
    let excerpt: Excerpt = Output::whole(output).excerpt();
    if !excerpt.truncated
        && excerpt.start.contains(CUT_MARK)
        && let Some((start, end)) = excerpt.start.rsplit_once(CUT_MARK)
    {
        return Excerpt::of_parts(format!("{start}{CUT_MARK}"), end.to_owned());
    }
    excerpt
}

/// Marks the end as missing, but keeps the last lines that are there, since they may show a failure.
fn partial_excerpt(output: &str) -> Excerpt {
    let mut excerpt = Excerpt::of_command(output);
    if let Some(tail) = excerpt.tail.take() {
        excerpt.start = format!("{}\n{tail}", excerpt.start);
    }
    excerpt.truncated = true;
    excerpt.cut_from(|| Output::start(output), output.len())
}
