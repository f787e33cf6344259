//! Turns the lines of a Codex transcript into events.

use std::collections::{BTreeMap, HashMap, HashSet};

use perito_encoding::json::{Document, Json};

use super::calls::{CallKey, Calls, PATCH, SHELL};
use super::output::Report;
use super::printed::Printed;
use super::script::CTRL_C;
use super::scripts::{Reported, RunningScript, Timing};
use super::{command, patch};
use crate::action::Action;
use crate::agents::Agent;
use crate::event::{Actor, Ending, Event, RefusedBy, ToolCall, ToolResult};
use crate::transcript::event_log::EventLog;
use crate::transcript::lines::{content_text, key_of};
use crate::transcript::{TranscriptHeader, details};

pub(super) fn header(line: Json<'_>) -> Option<TranscriptHeader> {
    let [kind, payload] = line.pick(["type", "payload"]);
    if kind.is("thread.started") {
        return Some(TranscriptHeader::new(
            Agent::Codex,
            &line.get("thread_id").as_str()?,
            "",
        ));
    }
    let meta = match &*kind.text() {
        _ if !payload.is_object() => return None,
        "session_meta" => payload,
        "turn_context" | "response_item" | "event_msg" => Json::default(),
        _ => return None,
    };
    Some(TranscriptHeader {
        is_subagent: meta.get("source").get("subagent").exists(),
        ..TranscriptHeader::new(
            Agent::Codex,
            &meta.get("id").text(),
            &meta.get("cwd").text(),
        )
    })
}

/// What a line says of a subagent, whose own lines are in another file.
pub(super) enum SubagentNews {
    /// A call has to do with the subagent of this thread.
    Named {
        call_id: String,
        thread_id: String,
    },
    Started {
        call_id: String,
        can_edit: bool,
    },
    WaitedFor,
}

/// What a call's output will mean when it comes.
enum Expected {
    /// The output of a command or a patch.
    Output(CallKey),
    /// More output of a command that is running.
    Poll(CallKey),
    /// What the script that this call id started has printed.
    Script(String),
    Tool(ToolCall),
    /// Nothing that bears on the work.
    Nothing,
}

/// Reads the lines of one thread.
pub(super) struct Reader {
    /// The subagent whose lines these are. Its prompts and words are not the session's.
    agent_id: Option<String>,
    pub news: Vec<SubagentNews>,
    folder: String,
    /// Who writes this session's prompts.
    author: Actor,
    /// The turn's prompt, until the agent acts. Some versions record a prompt twice.
    unanswered_prompt: Option<String>,
    pub has_ended_turn: bool,
    expected: HashMap<String, Expected>,
    /// Every command and patch that the model called directly, by its call id.
    direct_calls: HashMap<String, CallKey>,
    calls: Calls,
    /// By call id.
    scripts: BTreeMap<String, RunningScript>,
    /// The call id of each script that went on in a cell, by the cell's id.
    cells: HashMap<String, String>,
    reported: Reported,
    reports_commands: bool,
    /// The calls that have been read, in case their lines are written again.
    seen_calls: HashSet<u64>,
    /// For each turn that has not been rolled back, how many patches came before it.
    patches_before_turns: Vec<usize>,
}

impl Reader {
    pub fn new(header: &TranscriptHeader) -> Self {
        let author = if header.is_subagent {
            Actor::System
        } else {
            Actor::Human
        };
        Self::with(header.folder.clone(), author, None)
    }

    pub fn for_subagent(&self, thread_id: &str) -> Self {
        Self::with(
            self.folder.clone(),
            Actor::System,
            Some(thread_id.to_owned()),
        )
    }

    fn with(folder: String, author: Actor, agent_id: Option<String>) -> Self {
        Self {
            calls: Calls::of(agent_id.clone()),
            agent_id,
            news: Vec::new(),
            folder,
            author,
            unanswered_prompt: None,
            has_ended_turn: false,
            expected: HashMap::new(),
            direct_calls: HashMap::new(),
            scripts: BTreeMap::new(),
            cells: HashMap::new(),
            reported: Reported::default(),
            reports_commands: false,
            seen_calls: HashSet::new(),
            patches_before_turns: Vec::new(),
        }
    }

    pub fn read_line(&mut self, line: Json<'_>, log: &mut EventLog) {
        let [kind, payload] = line.pick(["type", "payload"]);
        match (&*kind.text(), &*payload.get("type").text()) {
            ("turn_context", _) => {
                if let Some(folder) = payload.get("cwd").as_str() {
                    self.folder = folder.into();
                }
                if let (Some(model), None) = (payload.get("model").as_str(), &self.agent_id) {
                    log.note_model(&model);
                }
            }
            ("event_msg", "user_message") => self.start_turn(&payload.get("message").text(), log),
            ("event_msg", "agent_message") => self.say(payload, payload.get("message"), log),
            ("event_msg", "task_started") if self.agent_id.is_some() => self.has_ended_turn = false,
            ("event_msg", "task_complete" | "turn_complete" | "turn_aborted")
                if self.agent_id.is_some() =>
            {
                self.settle_turn(log);
                self.has_ended_turn = true;
            }
            ("event_msg", "collab_agent_spawn_end" | "sub_agent_activity") => {
                self.read_subagent_ids(payload)
            }
            ("event_msg", "task_complete" | "turn_complete") => {
                self.settle_turn(log);
                log.say(&payload.get("last_agent_message").text());
                log.end_turn();
                self.has_ended_turn = true;
            }
            ("event_msg", "turn_aborted") => {
                self.settle_turn(log);
                log.interrupt_turn();
            }
            ("event_msg", "thread_rolled_back") => self.roll_back(payload.get("num_turns"), log),
            ("event_msg", "undo_completed") if payload.get("success").is_true() => {
                log.add(Event::Rewind);
            }
            ("event_msg", "exec_command_end") => self.read_command_end(payload, log),
            ("event_msg", "patch_apply_end") => self.read_patch_end(payload, log),
            ("event_msg", "item_completed") => self.read_item(payload.get("item"), log),
            ("response_item", "message") if payload.get("role").is("assistant") => {
                self.say(payload, payload.get("content"), log);
            }
            ("response_item", "function_call" | "custom_tool_call" | "local_shell_call") => {
                let key = key_of(payload.get("call_id"), &[line.get("timestamp"), payload]);
                if key.is_none_or(|key| self.seen_calls.insert(key)) {
                    self.read_call(payload, log);
                }
            }
            ("response_item", "function_call_output" | "custom_tool_call_output") => {
                self.read_output(payload, log)
            }
            _ => {}
        }
    }

    /// Codex leaves it to the program round it whether the files go back with the conversation.
    fn roll_back(&mut self, turns: Json<'_>, log: &mut EventLog) {
        let turns = usize::try_from(turns.as_count().unwrap_or(1)).unwrap_or(usize::MAX);
        let kept: usize = self.patches_before_turns.len().saturating_sub(turns);
        if self
            .patches_before_turns
            .get(kept)
            .is_some_and(|before| *before < self.calls.patches)
        {
            log.add(Event::Rewind);
        }
        self.patches_before_turns.truncate(kept);
    }

    fn read_item(&mut self, item: Json<'_>, log: &mut EventLog) {
        match &*item.get("type").text() {
            "UserMessage" => {
                self.reports_commands = true;
                self.start_turn(&content_text(item.get("content")), log);
            }
            "HookPrompt" if self.agent_id.is_none() => {
                log.note_send_back(&content_text(item.get("fragments")));
            }
            "AgentMessage" => self.say(item, item.get("content"), log),
            "CommandExecution" => self.read_command_end(item, log),
            "FileChange" => self.read_patch_end(item, log),
            "CollabAgentToolCall" | "SubAgentActivity" => self.read_subagent_ids(item),
            _ => {}
        }
    }

    fn read_subagent_ids(&mut self, report: Json<'_>) {
        let [call_id, event_id, id, new, active, receivers] = report.pick([
            "call_id",
            "event_id",
            "id",
            "new_thread_id",
            "agent_thread_id",
            "receiver_thread_ids",
        ]);
        for thread_id in receivers.items().chain([new, active]) {
            self.name_subagent(&call_id.or(event_id).or(id).text(), thread_id);
        }
    }

    fn name_subagent(&mut self, call_id: &str, thread_id: Json<'_>) {
        if let Some(thread_id) = thread_id.as_str() {
            self.news.push(SubagentNews::Named {
                call_id: call_id.to_owned(),
                thread_id: thread_id.into(),
            });
        }
    }

    fn start_turn(&mut self, prompt: &str, log: &mut EventLog) {
        if self.agent_id.is_some() || self.unanswered_prompt.as_deref() == Some(prompt) {
            return;
        }
        self.unanswered_prompt = Some(prompt.to_owned());
        self.has_ended_turn = false;
        self.patches_before_turns.push(self.calls.patches);
        let folder = command::folder("", &self.folder);
        log.start_turn(prompt, folder.as_deref(), self.author);
    }

    fn say(&mut self, message: Json<'_>, content: Json<'_>, log: &mut EventLog) {
        self.unanswered_prompt = None;
        if self.agent_id.is_some() {
            return;
        }
        if !self.has_ended_turn {
            log.say(&content_text(content));
        }
        if message.get("phase").is("commentary") {
            log.keep_working();
        }
    }

    /// Accounts for the scripts and commands that have not ended.
    pub fn settle_turn(&mut self, log: &mut EventLog) {
        self.unanswered_prompt = None;
        for script in std::mem::take(&mut self.scripts).into_values() {
            script.settle(
                false,
                self.reported,
                self.reports_commands,
                &mut self.calls,
                log,
            );
        }
        self.calls.end_turn(log);
    }

    fn read_call(&mut self, payload: Json<'_>, log: &mut EventLog) {
        self.unanswered_prompt = None;
        if self.agent_id.is_none() {
            log.keep_working();
        }
        let [id, name, arguments, text, action] =
            payload.pick(["call_id", "name", "arguments", "input", "action"]);
        let (id, written) = (id.text(), arguments.text());
        let document = Document::parse(&written).ok();
        let arguments = document.as_ref().map_or(action, Document::root);
        let name = name.as_str().unwrap_or("shell".into());
        let expected = match &*name {
            "exec_command" | "shell_command" | "shell" | "container.exec" => {
                self.start_command(&id, arguments, log)
            }
            "apply_patch" => text
                .or(arguments.get("input"))
                .as_str()
                .map(|patch| self.start(PATCH, &id, patch.into(), "", log)),
            "write_stdin" => {
                let session = arguments.get("session_id").raw().trim_matches('"');
                let typed = arguments.get("chars").text();
                if !matches!(&*typed, "" | CTRL_C) {
                    // What is typed into a running program, such as a shell, could do anything.
                    let call =
                        self.other_call(&name, &id, arguments, details::whole(arguments), log);
                    log.add(call.answered_by(ToolResult::default()));
                }
                let key = self.calls.of_session(session);
                if let Some(key) = key
                    && typed.contains(CTRL_C)
                {
                    self.calls.note_interrupt(key);
                }
                Some(key.map_or(Expected::Nothing, Expected::Poll))
            }
            "exec" => text
                .as_str()
                .map(|source| self.start_script(&id, source.into(), log)),
            "wait" => self
                .cells
                .get(arguments.get("cell_id").raw().trim_matches('"'))
                .map(|script| Expected::Script(script.clone())),
            _ => None,
        };
        let expected = expected.unwrap_or_else(|| {
            let details = match &*name {
                "update_plan" | "view_image" => details::brief(arguments),
                "spawn_agent" => details::single(
                    "subagent_type",
                    &arguments
                        .get("agent_type")
                        .as_str()
                        .unwrap_or("default".into()),
                ),
                _ if text.is_string() => details::single("input", &text.text()),
                _ => details::whole(arguments),
            };
            Expected::Tool(self.other_call(&name, &id, arguments, details, log))
        });
        self.expected.insert(id.into(), expected);
    }

    fn start_command(
        &mut self,
        id: &str,
        arguments: Json<'_>,
        log: &mut EventLog,
    ) -> Option<Expected> {
        let [cmd, command, workdir, working_directory] =
            arguments.pick(["cmd", "command", "workdir", "working_directory"]);
        let workdir = workdir.or(working_directory).text();
        Some(match command::patch_argument(command) {
            Some(patch) => self.start(PATCH, id, patch, &workdir, log),
            None => self.start(
                SHELL,
                id,
                command::command_line(cmd.or(command))?,
                &workdir,
                log,
            ),
        })
    }

    fn start(
        &mut self,
        tool: &str,
        id: &str,
        command: String,
        workdir: &str,
        log: &mut EventLog,
    ) -> Expected {
        let folder = command::folder(workdir, &self.folder);
        let key = self.calls.start(tool, id, command, folder, log);
        self.direct_calls.insert(id.to_owned(), key);
        Expected::Output(key)
    }

    fn start_script(&mut self, id: &str, source: String, log: &EventLog) -> Expected {
        let script = RunningScript {
            id: id.to_owned(),
            source,
            folder: self.folder.clone(),
            reported_before: self.reported,
            printed: Printed::default(),
            timing: Timing::starting_at(log.place.time),
        };
        self.scripts.insert(id.to_owned(), script);
        Expected::Script(id.to_owned())
    }

    fn other_call(
        &self,
        tool: &str,
        id: &str,
        input: Json<'_>,
        details: Option<String>,
        log: &mut EventLog,
    ) -> ToolCall {
        let call = ToolCall {
            tool: tool.to_owned(),
            id: log.new_call_id(id),
            action: Agent::Codex.action(tool, input),
            details,
            folder: command::folder("", &self.folder),
            agent_id: self.agent_id.clone(),
        };
        log.add(Event::Call(call.clone()));
        call
    }

    fn read_output(&mut self, payload: Json<'_>, log: &mut EventLog) {
        let id = payload.get("call_id").text();
        let Some(expected) = self.expected.remove(&*id) else {
            if !log.has_call(&id) {
                log.missing_call();
            }
            return;
        };
        let shown = content_text(payload.get("output"));
        match expected {
            Expected::Output(key) => self.calls.add_output(key, Report::read(&shown), log),
            Expected::Poll(key) => {
                // A poll that fails says nothing about the command.
                let output = Report::read(&shown);
                if matches!(output.ending, Ending::Exited(_) | Ending::InBackground(_)) {
                    self.calls.add_output(key, output, log);
                }
            }
            Expected::Script(id) => self.read_script_output(id, payload.get("output"), log),
            Expected::Tool(call) => self.read_tool_output(&call, &shown, log),
            Expected::Nothing => {}
        }
    }

    fn read_script_output(&mut self, id: String, output: Json<'_>, log: &mut EventLog) {
        let Some(mut script) = self.scripts.remove(&id) else {
            return;
        };
        let mut blocks = output.items().map(|block| block.get("text").text());
        let first = output
            .as_str()
            .or_else(|| blocks.next())
            .unwrap_or_default();
        let (header, printed) = first.split_once("\nOutput:\n").unwrap_or(("", &first));
        let printed = Some(printed.to_owned()).filter(|text| !text.is_empty());
        let pieces = printed.into_iter().chain(blocks.map(String::from));
        script.printed.add(pieces.collect());
        script.timing.add(header, log.place.time);
        let state = header.lines().next().unwrap_or_default();
        if let Some(cell) = state.strip_prefix("Script running with cell ID ") {
            self.cells.insert(cell.to_owned(), id.clone());
            self.scripts.insert(id, script);
        } else {
            let has_completed = state == "Script completed";
            script.settle(
                has_completed,
                self.reported,
                self.reports_commands,
                &mut self.calls,
                log,
            );
        }
    }

    fn read_tool_output(&mut self, call: &ToolCall, shown: &str, log: &mut EventLog) {
        log.add(call.answered_by(log.brief().result(Ending::Unstated, shown)));
        if let Action::Subagent { kind } = &call.action {
            if let Ok(output) = Document::parse(shown) {
                self.name_subagent(&call.id, output.root().get("agent_id"));
            }
            self.news.push(SubagentNews::Started {
                call_id: call.id.clone(),
                can_edit: kind.as_deref() != Some("explorer"),
            });
        } else if call.tool == "wait_agent" {
            self.news.push(SubagentNews::WaitedFor);
        }
    }

    /// Reads an `exec_command_end` event or a `CommandExecution` item.
    fn read_command_end(&mut self, end: Json<'_>, log: &mut EventLog) {
        let id = end.get("call_id").or(end.get("id")).text();
        let report = Report::of_command_end(end);
        if let Some(key) = self.direct_calls.get(&*id) {
            if let Some(script) = command::script(end.get("command")) {
                self.calls.note_command(*key, script, log);
            }
            // Some versions leave the output out of this report. The call's own output then follows.
            if !report.text.is_empty() || !self.expected.contains_key(&*id) {
                self.calls.report_end(*key, report, log);
            }
            return;
        }
        let command = command::command_line(end.get("command")).unwrap_or_default();
        let key = self.calls.take_expected(&command).unwrap_or_else(|| {
            self.reported.commands += 1;
            let folder = command::folder(&end.get("cwd").text(), &self.folder);
            self.calls.start(SHELL, &id, command, folder, log)
        });
        self.calls.report_end(key, report, log);
    }

    /// Reads a `patch_apply_end` event or a `FileChange` item.
    fn read_patch_end(&mut self, end: Json<'_>, log: &mut EventLog) {
        let id = end.get("call_id").or(end.get("id")).text();
        let [success, status, stdout, stderr] = end.pick(["success", "status", "stdout", "stderr"]);
        let report = Report {
            ending: if status.is("declined") {
                Ending::Refused(RefusedBy::User)
            } else if success.is_true() || status.is("completed") {
                Ending::Exited(0)
            } else if success.as_bool() == Some(false) || status.is("failed") {
                Ending::Exited(1)
            } else {
                Ending::Unstated
            },
            text: format!("{}{}", stdout.text(), stderr.text()),
        };
        let key = match self.direct_calls.get(&*id) {
            Some(key) => *key,
            None => {
                self.reported.patches += 1;
                let folder = command::folder("", &self.folder);
                self.calls.start(
                    PATCH,
                    &id,
                    patch::of_changes(end.get("changes")),
                    folder,
                    log,
                )
            }
        };
        self.calls.report_end(key, report, log);
    }
}
