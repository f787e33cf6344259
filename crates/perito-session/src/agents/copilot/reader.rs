//! Reads Copilot CLI's `events.jsonl`, and what it prints with `--output-format json`.

use std::collections::HashMap;

use perito_encoding::json::{Document, Json};

use super::result;
use crate::action::Before;
use crate::agents::Agent;
use crate::event::{Actor, BackgroundResult, Ending, Event};
use crate::hook::CallEnd;
use crate::output::Excerpt;
use crate::transcript::calls::{Calls, GivenCall, folder_from};
use crate::transcript::event_log::EventLog;
use crate::transcript::lines::{self, exit_code_of};
use crate::transcript::{Source, TranscriptHeader};

/// With this tool, an agent that works by itself says that it has finished.
const CLOSING_TOOL: &str = "task_complete";

pub(super) fn header(line: Json<'_>) -> Option<TranscriptHeader> {
    let [kind, data, is_ephemeral] = line.pick(["type", "data", "ephemeral"]);
    let [producer, editor, id, context] =
        data.pick(["producer", "vscodeVersion", "sessionId", "context"]);
    if kind.is("session.start") && producer.is("copilot-agent") && !editor.exists() {
        return Some(TranscriptHeader::new(
            Agent::Copilot,
            &id.text(),
            &context.get("cwd").text(),
        ));
    }
    // A stream has no such line. It starts with events that no file keeps.
    let starts_stream: bool = is_ephemeral.is_true() && kind.text().starts_with("session.");
    starts_stream.then(|| TranscriptHeader::new(Agent::Copilot, "", ""))
}

pub(super) fn read(source: &Source<'_>, log: &mut EventLog) {
    let mut reader = Reader {
        folder: source.header.folder.clone(),
        calls: Calls::of(Agent::Copilot),
        shell_read_by: HashMap::new(),
        in_background: HashMap::new(),
    };
    lines::read_each(source.text, log, |line, log| reader.read_line(line, log));
}

struct Reader {
    folder: String,
    calls: Calls,
    /// For each open call that waits for a shell, that shell's id.
    shell_read_by: HashMap<String, String>,
    /// By its shell's id, the call of each command that goes on.
    in_background: HashMap<String, String>,
}

impl Reader {
    fn read_line(&mut self, line: Json<'_>, log: &mut EventLog) {
        let [kind, data, agent_id] = line.pick(["type", "data", "agentId"]);
        // Early versions mark a subagent's events only by the call that started it.
        let agent_id = agent_id.or(data.get("parentToolCallId")).as_str();
        match (&*kind.text(), &agent_id) {
            ("tool.execution_start", _) => self.start_call(data, agent_id.as_deref(), log),
            ("tool.execution_complete", _) => self.end_call(data, log),
            ("permission.completed", _) => self.read_answer(data, log),
            ("system.notification", _) => {
                let [shell, code] = data.get("kind").pick(["shellId", "exitCode"]);
                if let Some(code) = exit_code_of(code) {
                    self.end_in_background(&shell.text(), Ending::Exited(code), None, log);
                }
            }
            // A skill's text, or a reminder, has a `source`.
            ("user.message", None) => match data.get("source").as_str().as_deref() {
                None | Some("user") => log.start_turn(
                    &data.get("content").text(),
                    Some(&self.folder),
                    Actor::Human,
                ),
                Some(_) => {
                    log.end_turn_if_answered();
                    log.note_send_back(&data.get("content").text());
                }
            },
            ("assistant.message", None) => {
                if let Some(model) = data.get("model").as_str() {
                    log.note_model(&model);
                }
                match closing_words_in(data) {
                    Some(words) => log.say(&words),
                    None => {
                        log.say(&data.get("content").text());
                        log.keep_working();
                    }
                }
            }
            ("session.context_changed" | "session.resume", None) => {
                if let Some(folder) = data.get("cwd").or(data.get("context").get("cwd")).as_str() {
                    self.folder = folder.into();
                }
            }
            ("abort", None) => log.interrupt_turn(),
            _ => {}
        }
    }

    fn start_call(&mut self, data: Json<'_>, agent_id: Option<&str>, log: &mut EventLog) {
        let [id, tool, input] = data.pick(["toolCallId", "toolName", "arguments"]);
        let (id, tool) = (id.text(), tool.text());
        if result::reads_a_shell(&tool) {
            self.shell_read_by
                .insert(id.to_string(), input.get("shellId").text().into());
        }
        let given = GivenCall {
            id: &id,
            tool: &tool,
            input,
            folder: folder_from(&self.folder, ""),
            agent_id,
        };
        self.calls.start(given, log);
        if tool == CLOSING_TOOL && agent_id.is_none() {
            log.say(&input.get("summary").text());
        }
    }

    /// A rule or a hook can give a plain `approved` too, so that is not taken for a person's answer.
    fn read_answer(&self, data: Json<'_>, log: &mut EventLog) {
        let is_allowed: bool = match &*data.get("result").get("kind").text() {
            "approved-for-location" | "approved-for-session" => true,
            "denied-interactively-by-user" => false,
            _ => return,
        };
        if let Some(call) = self.calls.get(&data.get("toolCallId").text(), log) {
            let call_id: String = call.id.clone();
            log.add(Event::Answer {
                call_id,
                is_allowed,
            });
        }
    }

    fn end_call(&mut self, data: Json<'_>, log: &mut EventLog) {
        let id = data.get("toolCallId").text();
        let call_id: Option<String> = self.calls.get(&id, log).map(|call| call.id.clone());
        // `create` refuses to replace a file.
        self.calls.note_file_before(&id, Before::NoFile, log);
        let mut shell: Option<String> = None;
        self.calls.end(&id, log, |is_command| {
            let end: CallEnd = end_of(data, is_command);
            if let Ending::InBackground(id) = &end.ending {
                shell = Some(id.clone());
            }
            end
        });
        self.in_background.extend(shell.zip(call_id));
        if let Some(shell) = self.shell_read_by.remove(&*id)
            && let CallEnd {
                ending: ending @ Ending::Exited(_),
                output,
                ..
            } = end_of(data, true)
        {
            self.end_in_background(&shell, ending, Some(output.excerpt()), log);
        }
    }

    fn end_in_background(
        &mut self,
        shell: &str,
        ending: Ending,
        output: Option<Excerpt>,
        log: &mut EventLog,
    ) {
        // A notice of the end has no output, so the agent may still read that.
        let call_id: Option<String> = match output {
            Some(_) => self.in_background.remove(shell),
            None => self.in_background.get(shell).cloned(),
        };
        if let Some(call_id) = call_id {
            log.add(Event::BackgroundResult(BackgroundResult {
                call_id,
                ending,
                output,
            }));
        }
    }
}

fn end_of(data: Json<'_>, is_command: bool) -> CallEnd {
    let [success, result, error, shell] =
        data.pick(["success", "result", "error", "shellExecution"]);
    let mut end: CallEnd = if success.is_true() {
        result::of_success(&result.get("content").text(), is_command)
    } else {
        result::of_failure(
            &error.get("code").text(),
            &error.get("message").text(),
            is_command,
        )
    };
    if let Some(code) = exit_code_of(shell.get("exitCode")).filter(|_| is_command) {
        end.ending = Ending::Exited(code);
    }
    end
}

/// The words of an `assistant.message`, unless it goes on to call tools.
fn closing_words_in(message: Json<'_>) -> Option<String> {
    let [content, requests] = message.pick(["content", "toolRequests"]);
    match requests.items().last() {
        None => Some(content.text().into()),
        Some(last) if last.get("name").is(CLOSING_TOOL) => {
            Some(last.get("arguments").get("summary").text().into())
        }
        Some(_) => None,
    }
}

/// The main agent's last message in these lines, if that closes a turn.
pub(super) fn closing_words(lines: &str) -> Option<String> {
    for line in lines.lines().rev() {
        let Ok(document) = Document::parse(line) else {
            continue;
        };
        let [kind, data, agent_id] = document.root().pick(["type", "data", "agentId"]);
        if agent_id.is_absent_or_null() && kind.is("user.message") {
            return None;
        }
        if agent_id.is_absent_or_null() && kind.is("assistant.message") {
            return closing_words_in(data);
        }
    }
    None
}
