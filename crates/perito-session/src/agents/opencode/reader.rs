//! Reads what `opencode export` prints, and the lines of `opencode run --format json`.

use perito_encoding::json::Json;

use super::exports::{Exports, ID_START};
use super::result;
use crate::action::{ActionKind, Before};
use crate::agents::Agent;
use crate::event::{Actor, Event};
use crate::transcript::calls::{Calls, GivenCall, folder_from};
use crate::transcript::document::{self, Messages};
use crate::transcript::event_log::EventLog;
use crate::transcript::subagent_lines::SubagentLines;
use crate::transcript::{Source, TranscriptHeader, lines};

pub(super) fn header(line: Json<'_>) -> Option<TranscriptHeader> {
    let [info, messages, session, part] = line.pick(["info", "messages", "sessionID", "part"]);
    let id = info.get("id").or(session).as_str()?;
    if !id.starts_with(ID_START) || !(messages.is_array() || part.is_object()) {
        return None;
    }
    Some(TranscriptHeader {
        is_subagent: info.get("parentID").is_string(),
        is_document: messages.is_array(),
        ends_rewound: info.get("revert").is_object(),
        ..TranscriptHeader::new(Agent::Opencode, &id, &info.get("directory").text())
    })
}

pub(super) fn read(source: &Source<'_>, log: &mut EventLog) {
    let mut reader = Reader {
        folder: &source.header.folder,
        exports: Exports::beside(source.side_files),
        calls: Calls::of(Agent::Opencode),
        subagents: SubagentLines::default(),
    };
    if source.header.is_document {
        document::read_messages(Box::new(source.text), log, |message, log| {
            reader.catch_up(time_of(message), log);
            reader.read_message(message, None, log);
        });
    } else {
        log.start_turn_without_prompt(None);
        lines::read_each(source.text, log, |line, log| {
            log.place.time = millis(line.get("timestamp"));
            reader.catch_up(log.place.time, log);
            match line.get("part") {
                part if part.get("type").is("text") => log.say(&part.get("text").text()),
                part if part.get("type").is("tool") => reader.read_call(part, "", None, log),
                _ => {}
            }
        });
    }
    reader.catch_up(Some(i64::MAX), log);
    if source.header.ends_rewound {
        log.end_turn_if_answered();
        log.add(Event::Rewind);
    }
}

struct Reader<'a> {
    folder: &'a str,
    exports: Exports<'a>,
    calls: Calls,
    subagents: SubagentLines<'a>,
}

impl Reader<'_> {
    /// Reads the subagents' messages up to this time. They work side by side, and a later task can
    /// continue one's session.
    fn catch_up(&mut self, time: Option<i64>, log: &mut EventLog) {
        while !log.is_over_limit()
            && let Some(line) = self.subagents.next_line(time.unwrap_or(i64::MAX))
        {
            line.read(log, |message, log| {
                self.read_message(message, Some(&line.agent_id), log)
            });
        }
    }

    fn read_message(&mut self, message: Json<'_>, agent_id: Option<&str>, log: &mut EventLog) {
        let [info, parts] = message.pick(["info", "parts"]);
        let [role, model, path, summary, error] =
            info.pick(["role", "modelID", "path", "summary", "error"]);
        log.place.time = time_of(message);
        let is_main: bool = agent_id.is_none();
        if role.is("user") {
            if is_main {
                self.read_prompt(parts, log);
            }
            return;
        }
        // A summary of the session so far is written for the model, and closes no turn.
        if summary.is_true() {
            return;
        }
        if let Some(model) = model.as_str().filter(|_| is_main) {
            log.note_model(&model);
        }
        let folder = path.get("cwd").as_str().unwrap_or(self.folder.into());
        let mut words = String::new();
        for part in parts.items() {
            match &*part.get("type").text() {
                "text" if is_main => words.extend([&*part.get("text").text(), "\n"]),
                "tool" => {
                    log.say(std::mem::take(&mut words).trim_end());
                    self.read_call(part, &folder, agent_id, log);
                }
                _ => {}
            }
        }
        log.say(words.trim_end());
        if is_main && error.get("name").is("MessageAbortedError") {
            log.interrupt_turn();
        }
    }

    /// OpenCode adds `synthetic` parts of its own, such as the text of a file that the prompt names.
    fn read_prompt(&self, parts: Json<'_>, log: &mut EventLog) {
        let typed = parts
            .items()
            .filter(|part| part.get("type").is("text") && !part.get("synthetic").is_true());
        let texts: Vec<_> = typed.map(|part| part.get("text").text()).collect();
        if !texts.is_empty() {
            log.start_turn(&texts.join("\n"), Some(self.folder), Actor::Human);
        }
    }

    fn read_call(
        &mut self,
        part: Json<'_>,
        folder: &str,
        agent_id: Option<&str>,
        log: &mut EventLog,
    ) {
        let [id, tool, state] = part.pick(["callID", "tool", "state"]);
        let [status, input, metadata, time] = state.pick(["status", "input", "metadata", "time"]);
        let id = id.text();
        log.place.time = millis(time.get("start")).or(log.place.time);
        let given = GivenCall {
            id: &id,
            tool: &tool.text(),
            input,
            folder: folder_from(folder, &input.get("workdir").text()),
            agent_id,
        };
        if self.calls.start(given, log) == ActionKind::Subagent {
            match metadata.get("sessionId").as_str() {
                Some(session) => self.follow(&format!("{session:.100}"), log),
                None if status.is("completed") => {
                    log.missing_subagent("A subagent's session is not named.")
                }
                None => {}
            }
        }
        if metadata.get("exists").as_bool() == Some(false) {
            self.calls.note_file_before(&id, Before::NoFile, log);
        }
        if status.is("completed") || status.is("error") {
            log.place.time = millis(time.get("end")).or(log.place.time);
            self.calls
                .end(&id, log, |is_command| result::end_of(state, is_command));
        }
    }

    fn follow(&mut self, session: &str, log: &mut EventLog) {
        if self.subagents.follows(session) {
            return;
        }
        match self.exports.open(session) {
            Some((name, file)) => {
                self.subagents
                    .follow_items(session, &name, Box::new(Messages::of(file)), time_of)
            }
            None => log.missing_subagent(&format!(
                "A subagent's work is not here. Save `opencode export {session}` beside this file."
            )),
        }
    }
}

fn time_of(message: Json<'_>) -> Option<i64> {
    millis(message.get("info").get("time").get("created"))
}

fn millis(time: Json<'_>) -> Option<i64> {
    time.as_integer().map(|millis| millis as i64)
}
