//! Reads what Gemini CLI prints with `--output-format stream-json`. It has no exit codes.

use perito_encoding::json::Json;

use crate::agents::Agent;
use crate::event::{Actor, Ending};
use crate::hook::CallEnd;
use crate::output::Output;
use crate::transcript::calls::{Calls, GivenCall, folder_from};
use crate::transcript::event_log::EventLog;

pub(super) struct Stream {
    calls: Calls,
    /// The agent's words arrive in pieces.
    words: String,
}

impl Stream {
    pub fn new() -> Self {
        Self {
            calls: Calls::of(Agent::Gemini),
            words: String::new(),
        }
    }

    pub fn read_line(&mut self, line: Json<'_>, log: &mut EventLog) {
        let [kind, role, content, id] = line.pick(["type", "role", "content", "tool_id"]);
        if role.is("assistant") {
            return self.words.push_str(&content.text());
        }
        self.finish_words(log);
        match &*kind.text() {
            "init" => log.note_model(&line.get("model").text()),
            "message" => log.start_turn(&content.text(), None, Actor::Human),
            "tool_use" => {
                let input = line.get("parameters");
                let given = GivenCall {
                    id: &id.text(),
                    tool: &line.get("tool_name").text(),
                    input,
                    folder: folder_from("", &input.get("dir_path").text()),
                    agent_id: None,
                };
                if self.calls.start(given, log) == crate::ActionKind::Subagent {
                    log.missing_subagent("A stream does not have a subagent's work.");
                }
            }
            "tool_result" => self.calls.end(&id.text(), log, |is_command| {
                let ending = match line.get("status").is("success") {
                    true => Ending::Unstated,
                    false if is_command => Ending::MayNotHaveRun,
                    false => Ending::Failed,
                };
                CallEnd::of(ending, Output::whole(line.get("output").text()))
            }),
            _ => {}
        }
    }

    pub fn finish_words(&mut self, log: &mut EventLog) {
        log.say(&std::mem::take(&mut self.words));
    }
}
