//! Reads Pi's session files, and what it prints with `--mode json`.
//!
//! A session is a tree, and a branch that was abandoned stays in the file. Its commands ran all the
//! same, so the entries are read in the file's order.

use perito_encoding::json::Json;

use super::result;
use crate::action::{Action, ActionKind};
use crate::agents::Agent;
use crate::event::{Actor, Ending, Event, ToolCall, ToolResult};
use crate::hook::CallEnd;
use crate::output::Output;
use crate::transcript::calls::{Calls, GivenCall, folder_from};
use crate::transcript::event_log::EventLog;
use crate::transcript::lines::{self, content_text, exit_code_of};
use crate::transcript::{Source, TranscriptHeader};

pub(super) fn header(line: Json<'_>) -> Option<TranscriptHeader> {
    let [kind, id, folder] = line.pick(["type", "id", "cwd"]);
    if !kind.is("session") {
        return None;
    }
    Some(TranscriptHeader::new(
        Agent::Pi,
        &id.as_str()?,
        &folder.as_str()?,
    ))
}

pub(super) fn read(source: &Source<'_>, log: &mut EventLog) {
    let mut reader = Reader {
        folder: &source.header.folder,
        calls: Calls::of(Agent::Pi),
    };
    lines::read_each(source.text, log, |line, log| {
        let [kind, message] = line.pick(["type", "message"]);
        if kind.is("message") || kind.is("message_end") {
            reader.read_message(message, None, log);
        } else if kind.is("custom_message") {
            // An extension has spoken, as one does to send the agent back to work.
            log.end_turn_if_answered();
            log.note_send_back(&content_text(line.get("content")));
        }
    });
}

struct Reader<'a> {
    folder: &'a str,
    calls: Calls,
}

impl Reader<'_> {
    fn read_message(&mut self, message: Json<'_>, agent_id: Option<&str>, log: &mut EventLog) {
        let [role, content] = message.pick(["role", "content"]);
        match &*role.text() {
            "user" if agent_id.is_none() => {
                log.start_turn(&content_text(content), Some(self.folder), Actor::Human);
            }
            "assistant" => self.read_answer(message, agent_id, log),
            "custom" if agent_id.is_none() => {
                log.note_send_back(&content_text(content));
            }
            "toolResult" => self.read_result(message, log),
            "bashExecution" => self.read_persons_command(message, log),
            _ => {}
        }
    }

    fn read_answer(&mut self, message: Json<'_>, agent_id: Option<&str>, log: &mut EventLog) {
        let [content, model, stop_reason] = message.pick(["content", "model", "stopReason"]);
        // Pi runs none of the calls in an answer that was cut off.
        if stop_reason.is("aborted") || stop_reason.is("error") {
            if agent_id.is_none() && stop_reason.is("aborted") {
                log.interrupt_turn();
            }
            return;
        }
        if agent_id.is_none() {
            if let Some(model) = model.as_str() {
                log.note_model(&model);
            }
            log.say(&content_text(content));
        }
        for call in content
            .items()
            .filter(|block| block.get("type").is("toolCall"))
        {
            self.start_call(call, agent_id, log);
        }
    }

    fn start_call(&mut self, call: Json<'_>, agent_id: Option<&str>, log: &mut EventLog) {
        let [id, tool, input] = call.pick(["id", "name", "arguments"]);
        let given = GivenCall {
            id: &id.text(),
            tool: &tool.text(),
            input,
            folder: folder_from(self.folder, ""),
            agent_id,
        };
        self.calls.start(given, log);
    }

    fn read_result(&mut self, message: Json<'_>, log: &mut EventLog) {
        let [id, details, nested] = message.pick(["toolCallId", "details", "nestedCalls"]);
        let id = id.text();
        let call = self.calls.get(&id, log);
        if call.is_some_and(|call| ActionKind::from(&call.action) == ActionKind::Subagent) {
            self.read_subagents(&id, details, log);
        }
        self.read_nested_calls(&id, nested, log);
        self.calls
            .end(&id, log, |is_command| result::end_of(message, is_command));
    }

    /// Subagents come from extensions. The one among Pi's examples gives each subagent's messages.
    fn read_subagents(&mut self, call_id: &str, details: Json<'_>, log: &mut EventLog) {
        let mut has_read_all: Option<bool> = None;
        for (number, result) in details.get("results").items().enumerate() {
            let messages = result.get("messages");
            has_read_all = Some(has_read_all.unwrap_or(true) && messages.is_array());
            let agent_id = format!("{call_id:.60}-{number}");
            for message in messages.items() {
                self.read_message(message, Some(&agent_id), log);
            }
        }
        if has_read_all != Some(true) {
            log.missing_subagent("A subagent's work is not in this session.");
        }
    }

    /// A tool such as `codemode` calls other tools. Pi keeps how those calls ended, but not their output.
    fn read_nested_calls(&mut self, call_id: &str, nested: Json<'_>, log: &mut EventLog) {
        for call in nested.get("calls").items() {
            self.start_call(call, Some(call_id), log);
            let status = call.get("status");
            self.calls.end(&call.get("id").text(), log, |is_command| {
                let ending = match &*status.text() {
                    "ok" if is_command => Ending::Exited(0),
                    "ok" => Ending::Unstated,
                    "error" => Ending::Failed,
                    _ => Ending::Unstated.interrupted(),
                };
                CallEnd::of(ending, Output::start(""))
            });
        }
        if nested.get("complete").as_bool() == Some(false) {
            log.missing_subagent("A tool made calls of its own, and not all of them are recorded.");
        }
    }

    /// A command that the person typed after `!`.
    fn read_persons_command(&self, message: Json<'_>, log: &mut EventLog) {
        let [command, output, exit_code, cancelled, truncated] =
            message.pick(["command", "output", "exitCode", "cancelled", "truncated"]);
        let call = ToolCall {
            tool: "bash".to_owned(),
            id: log.new_call_id("typed"),
            action: Action::shell(command.text().into(), false),
            details: None,
            folder: folder_from(self.folder, ""),
            agent_id: None,
        };
        let ending = match exit_code_of(exit_code) {
            Some(code) if !cancelled.is_true() => Ending::Exited(code),
            _ => Ending::Unstated.interrupted(),
        };
        let output = Output {
            lacks_start: truncated.is_true(),
            ..Output::whole(output.text())
        }
        .excerpt();
        log.end_turn_if_answered();
        log.add(Event::Call(call.clone()));
        log.add(call.answered_by(ToolResult { ending, output }));
    }
}
