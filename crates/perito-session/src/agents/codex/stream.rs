//! Reads the stream that `codex exec --json` prints. It has no prompt, no folder and no text of an edit.

use std::collections::HashMap;

use perito_encoding::json::Json;

use super::calls::{CallKey, Calls, PATCH, SHELL};
use super::command;
use super::output::Report;
use crate::action::{Action, Before};
use crate::agents::Agent;
use crate::event::{Ending, Event, ToolCall};
use crate::transcript::details;
use crate::transcript::event_log::EventLog;

#[derive(Default)]
pub(super) struct Stream {
    calls: Calls,
    /// The commands that have started, by their items' ids.
    running: HashMap<String, CallKey>,
}

impl Stream {
    /// Passes over any line that is not a stream's.
    pub fn read_line(&mut self, line: Json<'_>, log: &mut EventLog) {
        let [kind, item] = line.pick(["type", "item"]);
        match &*kind.text() {
            "thread.started" => self.running.clear(),
            "turn.started" => log.start_turn_without_prompt(None),
            "item.started" if item.get("type").is("command_execution") => {
                let key: CallKey = self.start_command(item, log);
                self.running.insert(item.get("id").text().into(), key);
            }
            "item.completed" => self.read_item(item, log),
            "turn.completed" => log.end_turn(),
            "turn.failed" => log.interrupt_turn(),
            _ => {}
        }
    }

    fn start_command(&mut self, item: Json<'_>, log: &mut EventLog) -> CallKey {
        log.keep_working();
        let line: String = command::without_shell(&item.get("command").text());
        self.calls
            .start(SHELL, &item.get("id").text(), line, None, log)
    }

    fn read_item(&mut self, item: Json<'_>, log: &mut EventLog) {
        let [kind, tool] = item.pick(["type", "tool"]);
        match &*kind.text() {
            "agent_message" => log.say(&item.get("text").text()),
            "command_execution" => {
                let key: CallKey = match self.running.remove(&*item.get("id").text()) {
                    Some(key) => key,
                    None => self.start_command(item, log),
                };
                self.calls
                    .report_end(key, Report::of_command_end(item), log);
            }
            "file_change" => {
                for change in item.get("changes").items() {
                    add_call(item, PATCH, action_of(change), None, log);
                }
            }
            "collab_tool_call" => {
                log.missing_subagent("The stream does not hold a subagent's actions.")
            }
            "reasoning" | "todo_list" | "web_search" | "error" => {}
            other => {
                let (name, input) = (tool.as_str().unwrap_or(other.into()), item.get("arguments"));
                add_call(
                    item,
                    &name,
                    Agent::Codex.action(&name, input),
                    details::whole(input),
                    log,
                );
            }
        }
    }
}

fn action_of(change: Json<'_>) -> Action {
    let path: String = change.get("path").text().into();
    match &*change.get("kind").text() {
        "add" => Action::Write {
            path,
            content: None,
            before: Before::NoFile,
        },
        "delete" => Action::Delete { path },
        _ => Action::Edit {
            path,
            replacements: Vec::new(),
        },
    }
}

/// Adds a call that has ended, with its result.
fn add_call(
    item: Json<'_>,
    tool: &str,
    action: Action,
    details: Option<String>,
    log: &mut EventLog,
) {
    log.keep_working();
    let call = ToolCall {
        tool: tool.to_owned(),
        id: log.new_call_id(&item.get("id").text()),
        action,
        details,
        folder: None,
        agent_id: None,
    };
    let ending = if item.get("status").is("failed") {
        Ending::Failed
    } else {
        Ending::Unstated
    };
    let result: Event = call.answered_by(log.brief().result(ending, ""));
    log.add(Event::Call(call));
    log.add(result);
}
