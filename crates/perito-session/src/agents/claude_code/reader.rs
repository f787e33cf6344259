//! Turns the lines of a Claude Code transcript, or of a headless run's stream, into events.

use std::collections::VecDeque;

use foldhash::{HashMap, HashMapExt, HashSet, HashSetExt};
use perito_encoding::json::{Document, Json};

use super::background::{BackgroundTasks, TaskQuery};
use super::conversation::Conversation;
use super::folder::SessionFolder;
use super::prompt::UserText;
use super::result::RecordedResult;
use super::tags::tagged;
use crate::action::{Action, ActionKind};
use crate::agents::Agent;
use crate::event::{Actor, Ending, Event, ToolCall, ToolResult};
use crate::transcript::event_log::{Brief, EventId, EventLog, Place};
use crate::transcript::lines::{content_text, read_each};
use crate::transcript::{Source, TranscriptHeader, details, document};

/// Tools whose input can be long, and says nothing about the content of a file.
const BRIEF_TOOLS: [&str; 16] = [
    "Read",
    "Grep",
    "Glob",
    "LS",
    "NotebookRead",
    "WebFetch",
    "WebSearch",
    "ToolSearch",
    "TodoWrite",
    "TaskCreate",
    "TaskUpdate",
    "TaskList",
    "AskUserQuestion",
    "ExitPlanMode",
    "Task",
    "Agent",
];
/// The built-in subagents that have no tool for editing.
const READ_ONLY_SUBAGENTS: [&str; 3] = ["Explore", "Plan", "claude-code-guide"];
const MISSING_SUBAGENT: &str = "A subagent's actions are neither in the transcript nor beside it.";

pub(super) fn header(line: Json<'_>) -> Option<TranscriptHeader> {
    let [kind, message, parent, session, folder, is_sidechain] = line.pick([
        "type",
        "message",
        "parentUuid",
        "sessionId",
        "cwd",
        "isSidechain",
    ]);
    let is_message = (kind.is("user") || kind.is("assistant")) && message.exists();
    let starts_a_stream = kind.is("system") && line.get("subtype").is("init");
    if !parent.exists() && !is_message && !starts_a_stream {
        return None;
    }
    Some(TranscriptHeader {
        is_subagent: is_sidechain.is_true(),
        ..TranscriptHeader::new(
            Agent::ClaudeCode,
            &session.or(line.get("session_id")).as_str()?,
            &folder.text(),
        )
    })
}

pub(super) fn read(source: &Source<'_>, log: &mut EventLog) {
    let folder = SessionFolder::find(source.side_files, source.name, &source.header.session_id);
    let mut reader = Reader::new(source.header, folder);
    let read_line = |line: Json<'_>, log: &mut EventLog| reader.read_line(line, log);
    if source.header.is_document {
        document::read_messages(Box::new(source.text), log, read_line);
    } else {
        read_each(source.text, log, read_line);
    }
    reader.finish(log);
}

/// A call whose result has not come yet.
struct OpenCall {
    event: EventId,
    kind: ActionKind,
    query: Option<TaskQuery>,
    /// Whether its input was replaced with the one that a hook gave.
    is_rewritten: bool,
}

struct EarlyResult {
    id: String,
    line: String,
    place: Place,
}

/// A slash command that the agent has not answered yet.
struct SlashCommand {
    typed: String,
    cwd: Option<String>,
    place: Place,
}

struct Reader<'a> {
    folder: SessionFolder<'a>,
    conversation: Conversation,
    /// Whether the transcript is a subagent's own file, in which case that subagent is the main agent.
    is_subagent_file: bool,
    /// Whether the agent's last message held words.
    has_spoken: bool,
    /// By recorded id. Calls can run in parallel, and masked ids can be equal.
    open_calls: HashMap<String, VecDeque<OpenCall>>,
    /// The line of a result that came before its call, as a quick call's sometimes does.
    early_result: Option<EarlyResult>,
    slash_command: Option<SlashCommand>,
    background: BackgroundTasks,
    /// The subagent that each call started, by the call's recorded id.
    subagent_of_call: HashMap<String, String>,
    /// How many calls are shown of each subagent whose work is recorded.
    subagent_calls: HashMap<String, u64>,
    /// Subagents that work unseen in the background, and may edit until their end is announced.
    unseen_subagents: HashSet<String>,
}

impl<'a> Reader<'a> {
    fn new(header: &TranscriptHeader, folder: SessionFolder<'a>) -> Self {
        Self {
            folder,
            conversation: Conversation::default(),
            is_subagent_file: header.is_subagent,
            has_spoken: false,
            open_calls: HashMap::new(),
            early_result: None,
            slash_command: None,
            background: BackgroundTasks::default(),
            subagent_of_call: HashMap::new(),
            subagent_calls: HashMap::new(),
            unseen_subagents: HashSet::new(),
        }
    }

    fn read_line(&mut self, line: Json<'_>, log: &mut EventLog) {
        let [kind, is_sidechain, agent_id, parent_call] =
            line.pick(["type", "isSidechain", "agentId", "parent_tool_use_id"]);
        if let Some(time) = log.place.time {
            self.read_subagent_files(time, log);
        }
        if is_sidechain.is_true() && !self.is_subagent_file && !kind.is("progress") {
            let agent_id = agent_id.as_str().unwrap_or("sidechain".into());
            return self.read_subagent_line(line, &agent_id, log);
        }
        // A stream names a subagent only by the call that started it.
        if let Some(call) = parent_call.as_str() {
            self.subagent_of_call
                .insert(call.to_string(), call.to_string());
            return self.read_subagent_line(line, &call, log);
        }
        if self.conversation.is_replayed(line) {
            return;
        }
        if self.conversation.starts_midway(line) {
            log.missing_history();
        }
        match &*kind.text() {
            "user" => {
                self.settle_early_result(log);
                self.read_user_line(line, log);
            }
            "assistant" => {
                self.read_assistant_line(line, log);
                self.settle_early_result(log);
            }
            "progress" => self.read_progress(line, log),
            "attachment" => self.read_attachment(line, log),
            // Some versions record a notification that comes during a turn only as it joins the queue.
            "queue-operation" => self.read_notifications(&line.get("content").text(), log),
            "system" => self.read_system_line(line, log),
            // The results of several turns can come together at the end, and only repeat their words.
            "result" if self.has_spoken || line.get("is_error").is_true() => {
                log.end_turn_if_answered()
            }
            "result" => log.say(&line.get("result").text()),
            _ => {}
        }
        if self.conversation.goes_back(line) {
            log.add(Event::Rewind);
        }
    }

    /// Reads those that only a stream has.
    fn read_system_line(&mut self, line: Json<'_>, log: &mut EventLog) {
        match &*line.get("subtype").text() {
            "init" => log.start_turn_without_prompt(line.get("cwd").as_str().as_deref()),
            "task_notification" => {
                self.background.notify_in_stream(line, log);
                self.note_end_of_subagent(&line.get("task_id").text(), log);
            }
            _ => {}
        }
    }

    /// Reads an early result if its call has come by now. Otherwise the call is missing.
    fn settle_early_result(&mut self, log: &mut EventLog) {
        let Some(early) = self.early_result.take() else {
            return;
        };
        let current: Place = std::mem::replace(&mut log.place, early.place);
        match Document::parse(&early.line) {
            Ok(line) if self.open_calls.contains_key(&early.id) => {
                self.read_results(line.root(), log);
            }
            _ => log.missing_call(),
        }
        log.place = current;
    }

    fn finish(mut self, log: &mut EventLog) {
        self.settle_early_result(log);
        self.read_subagent_files(i64::MAX, log);
        let has_unseen_subagent = self.open_calls.iter().any(|(id, calls)| {
            !self.subagent_of_call.contains_key(id)
                && calls.iter().any(|open| open.kind == ActionKind::Subagent)
        });
        if has_unseen_subagent || !self.unseen_subagents.is_empty() {
            log.missing_subagent("A subagent was still at work, and its actions are not recorded.");
        }
    }

    fn read_user_line(&mut self, line: Json<'_>, log: &mut EventLog) {
        if self.read_results(line, log) {
            return;
        }
        let text = content_text(line.get("message").get("content"));
        let cwd = line.get("cwd").as_str();
        match UserText::of(line, &text) {
            UserText::Prompt(author) => {
                self.slash_command = None;
                log.start_turn(&text, cwd.as_deref(), author);
            }
            UserText::Notification => {
                self.slash_command = None;
                let summary = tagged(&text, "summary").unwrap_or("A background task has news.");
                log.start_turn(summary, cwd.as_deref(), Actor::System);
                self.read_notifications(&text, log);
            }
            UserText::SlashCommand(typed) => {
                self.slash_command = Some(SlashCommand {
                    typed,
                    cwd: cwd.map(String::from),
                    place: log.place.clone(),
                });
            }
            UserText::Interruption => log.interrupt_turn(),
            UserText::LocalCommand => {
                self.slash_command = None;
                log.end_turn_if_answered();
            }
            UserText::Injected => {
                log.note_send_back(&text);
            }
        }
    }

    fn read_assistant_line(&mut self, line: Json<'_>, log: &mut EventLog) {
        let [model, content, stop_reason] =
            line.get("message")
                .pick(["model", "content", "stop_reason"]);
        // The program writes API errors and the like as if a model of this name had said them.
        if model.is("<synthetic>") {
            return;
        }
        if let Some(command) = self.slash_command.take() {
            let current = std::mem::replace(&mut log.place, command.place);
            log.start_turn(&command.typed, command.cwd.as_deref(), Actor::Human);
            log.place = current;
        }
        if let Some(model) = model.as_str() {
            log.note_model(&model);
        }
        log.say(&content.text());
        for block in content.items() {
            self.has_spoken = block.get("type").is("text");
            match &*block.get("type").text() {
                "text" => {
                    log.say(&block.get("text").text());
                    if stop_reason.is("tool_use") {
                        log.keep_working();
                    }
                }
                "tool_use" => {
                    log.keep_working();
                    self.read_call(block, line, None, log);
                }
                _ => {}
            }
        }
    }

    /// A hook can replace a call's input, as one does that pipes every test run through a filter.
    fn read_rewritten_input(&mut self, attachment: Json<'_>, log: &mut EventLog) {
        let [kind, id, stdout] = attachment.pick(["type", "toolUseID", "stdout"]);
        let (id, stdout) = (id.text(), stdout.text());
        if !kind.is("hook_success") || !stdout.contains("updatedInput") {
            return;
        }
        let Ok(reply) = Document::parse(&stdout) else {
            return;
        };
        let input = reply.root().get("hookSpecificOutput").get("updatedInput");
        let open = self.open_calls.get_mut(&*id).and_then(VecDeque::front_mut);
        let call = match &open {
            Some(open) => match log.event_mut(open.event) {
                Some(Event::Call(call)) => Some(call),
                _ => None,
            },
            None => log.call_mut(&id),
        };
        let Some(call) = call.filter(|_| input.is_object()) else {
            return;
        };
        let action: Action = super::action(&call.tool, input);
        if !action.target().is_empty() {
            call.action = action;
            call.details = details::whole(input);
        }
        if let Some(open) = open {
            open.is_rewritten = true;
        }
    }

    /// Reads what came while the agent worked: a hook's reply, a prompt or a notification.
    fn read_attachment(&mut self, line: Json<'_>, log: &mut EventLog) {
        let attachment = line.get("attachment");
        self.read_rewritten_input(attachment, log);
        if !attachment.get("type").is("queued_command") {
            return;
        }
        let text = content_text(attachment.get("prompt"));
        match UserText::of(attachment, &text) {
            UserText::Notification => self.read_notifications(&text, log),
            UserText::Prompt(author) => {
                log.start_turn(&text, line.get("cwd").as_str().as_deref(), author)
            }
            _ => {}
        }
    }

    fn read_notifications(&mut self, text: &str, log: &mut EventLog) {
        if !text.trim_start().starts_with("<task-notification>") {
            return;
        }
        for notification in text.split("<task-notification>").skip(1) {
            self.background.notify(notification, log);
            if let Some(task_id) = tagged(notification, "task-id") {
                self.note_end_of_subagent(task_id, log);
            }
        }
    }

    fn note_end_of_subagent(&mut self, agent_id: &str, log: &mut EventLog) {
        if self.unseen_subagents.remove(agent_id) {
            log.missing_subagent("A subagent worked until now, and its actions are not recorded.");
        }
    }

    /// Versions 2.1.12 to 2.1.81 nest a subagent's lines in `progress` lines.
    fn read_progress(&mut self, line: Json<'_>, log: &mut EventLog) {
        let [kind, message, agent_id] = line.get("data").pick(["type", "message", "agentId"]);
        if !kind.is("agent_progress") && !kind.is("skill_progress") {
            return;
        }
        let parent_call = line.get("parentToolUseID");
        let agent_id = agent_id.or(parent_call).text();
        self.subagent_of_call
            .insert(parent_call.text().into(), agent_id.to_string());
        if !self.folder.follow_subagent(&agent_id) {
            self.read_subagent_line(message, &agent_id, log);
        }
    }

    /// Reads what subagents' own files record up to `time`.
    fn read_subagent_files(&mut self, time: i64, log: &mut EventLog) {
        while let Some(line) = self.folder.subagent_lines.next_line(time) {
            line.read(log, |content, log| {
                self.read_subagent_line(content, &line.agent_id, log)
            });
        }
    }

    /// A subagent's prompt and words are not the session's, so only its calls and results are read.
    fn read_subagent_line(&mut self, line: Json<'_>, agent_id: &str, log: &mut EventLog) {
        let content = line.get("message").get("content");
        if self.conversation.is_replayed(line) {
            return;
        }
        self.read_rewritten_input(line.get("attachment"), log);
        let mut calls = 0;
        for block in content
            .items()
            .filter(|block| block.get("type").is("tool_use"))
        {
            self.read_call(block, line, Some(agent_id), log);
            calls += 1;
        }
        *self.subagent_calls.entry(agent_id.to_owned()).or_default() += calls;
        if !self.read_results(line, log) {
            self.read_notifications(
                &content.or(line.get("attachment").get("prompt")).text(),
                log,
            );
        }
    }

    fn read_call(
        &mut self,
        block: Json<'_>,
        line: Json<'_>,
        agent_id: Option<&str>,
        log: &mut EventLog,
    ) {
        let [id, tool, given] = block.pick(["id", "name", "input"]);
        let (id, tool) = (id.text(), tool.text());
        let action = super::action(&tool, given);
        let kind = ActionKind::from(&action);
        if agent_id.is_none()
            && matches!(
                kind,
                ActionKind::Edit | ActionKind::Write | ActionKind::Subagent
            )
        {
            self.conversation.note_edit();
        }
        let call = ToolCall {
            tool: tool.to_string(),
            id: log.new_call_id(&id),
            details: match action {
                _ if !log.keeps_details() => None,
                _ if BRIEF_TOOLS.contains(&&*tool) => details::brief(given),
                Action::Write {
                    content: Some(_), ..
                } if tool == "Write" => None,
                _ => details::whole(given),
            },
            action,
            folder: line.get("cwd").as_str().map(String::from),
            agent_id: agent_id.map(str::to_owned),
        };
        let open = OpenCall {
            event: log.add(Event::Call(call)),
            kind,
            query: TaskQuery::of(&tool, given),
            is_rewritten: false,
        };
        if let Some(subagent) = self.folder.subagent_started_by(&id)
            && self.folder.follow_subagent(&subagent)
        {
            self.subagent_of_call.insert(id.to_string(), subagent);
        }
        self.open_calls
            .entry(id.into())
            .or_default()
            .push_back(open);
    }

    /// Says whether the line holds any result.
    fn read_results(&mut self, line: Json<'_>, log: &mut EventLog) -> bool {
        let content = line.get("message").get("content");
        let blocks: Vec<Json<'_>> = content
            .items()
            .filter(|block| block.get("type").is("tool_result"))
            .collect();
        let details = if blocks.len() == 1 {
            line
        } else {
            Json::default()
        };
        for block in &blocks {
            let id = block.get("tool_use_id").text();
            match self.take_open_call(&id) {
                Some(open) => {
                    // A file that was read bears on no check, and a command's output is in the details too.
                    let has_streams = || details.get("toolUseResult").get("stdout").is_string();
                    let needs_only_start: bool = open.query.is_none()
                        && (open.kind == ActionKind::Read
                            || (open.kind == ActionKind::Shell && has_streams()));
                    let needed: Option<usize> =
                        log.brief().bytes_needed().filter(|_| needs_only_start);
                    self.read_result(&id, open, &RecordedResult::of(*block, details, needed), log)
                }
                None if !log.has_call(&id) && blocks.len() == 1 && self.early_result.is_none() => {
                    self.early_result = Some(EarlyResult {
                        id: id.into(),
                        line: line.raw().to_owned(),
                        place: log.place.clone(),
                    });
                }
                None if !log.has_call(&id) => log.missing_call(),
                None => {}
            }
        }
        !blocks.is_empty()
    }

    fn take_open_call(&mut self, id: &str) -> Option<OpenCall> {
        let calls = self.open_calls.get_mut(id)?;
        let open = calls.pop_front();
        if calls.is_empty() {
            self.open_calls.remove(id);
        }
        open
    }

    fn read_result(
        &mut self,
        id: &str,
        open: OpenCall,
        recorded: &RecordedResult<'_>,
        log: &mut EventLog,
    ) {
        if let Some(is_allowed) = recorded.answer()
            && let Some(Event::Call(call)) = log.event_mut(open.event)
        {
            let call_id: String = call.id.clone();
            log.add(Event::Answer {
                call_id,
                is_allowed,
            });
        }
        if open.kind == ActionKind::Edit {
            log.note_file_before(open.event, || recorded.file_before());
        }
        let brief: Brief = log.brief();
        let Some(Event::Call(call)) = log.event_mut(open.event) else {
            return;
        };
        if call.tool == "Workflow" {
            return self.read_workflow_result(&call.clone(), recorded, log);
        }
        if open.kind == ActionKind::Subagent || recorded.details.get("agentId").is_string() {
            return self.read_subagent_result(id, &call.clone(), recorded, log);
        }
        let result = match &mut call.action {
            Action::Shell { in_background, .. } => {
                match recorded.of_shell(*in_background, |path| self.folder.take_saved_output(path))
                {
                    (ending @ Ending::Refused(_), output) => brief.result(ending, &output.text),
                    // The exit code is that of some other command, which the record does not show.
                    (Ending::Exited(0), output) if recorded.was_rewritten && !open.is_rewritten => {
                        ToolResult {
                            ending: Ending::Unstated,
                            output: output.excerpt(),
                        }
                    }
                    (ending, output) => ToolResult {
                        ending,
                        output: output.excerpt(),
                    },
                }
            }
            action => {
                if let Action::Write { before, .. } = action {
                    *before = recorded.file_before();
                }
                brief.result(recorded.of_tool(), &recorded.content)
            }
        };
        if let Ending::InBackground(task_id) = &result.ending {
            self.background.start(task_id, &call.id);
        }
        let event = call.answered_by(result);
        log.add(event);
        if let Some(query) = &open.query {
            self.background.answer(query, recorded, log);
            if let Some(task_id) = query.ended_task(recorded) {
                self.note_end_of_subagent(task_id, log);
            }
        }
    }

    fn read_workflow_result(
        &mut self,
        call: &ToolCall,
        recorded: &RecordedResult<'_>,
        log: &mut EventLog,
    ) {
        let run_id = recorded.run_id();
        let is_shown: bool = run_id
            .as_ref()
            .is_some_and(|id| self.folder.follow_workflow(id));
        if log.place.file.is_none() {
            self.read_subagent_files(log.place.time.unwrap_or(i64::MAX), log);
        }
        let ending: Ending = recorded.of_tool();
        let never_started: bool =
            run_id.is_none() && matches!(ending, Ending::Refused(_)) && !recorded.was_interrupted();
        log.add(call.answered_by(log.brief().result(ending, &recorded.content)));
        if is_shown || never_started {
            return;
        }
        log.missing_subagent(
            "The actions of a workflow's agents are not all beside the transcript.",
        );
        let [status, task_id] = recorded.details.pick(["status", "taskId"]);
        if status.is("async_launched") {
            self.unseen_subagents.insert(task_id.text().into());
        }
    }

    fn read_subagent_result(
        &mut self,
        id: &str,
        call: &ToolCall,
        recorded: &RecordedResult<'_>,
        log: &mut EventLog,
    ) {
        let [agent_id, status, call_count] =
            recorded
                .details
                .pick(["agentId", "status", "totalToolUseCount"]);
        let agent_id = agent_id
            .as_str()
            .map(String::from)
            .or_else(|| self.subagent_of_call.get(id).cloned())
            .unwrap_or_default();
        let has_file = self.folder.follow_subagent(&agent_id);
        // Inside a subagent's file, the loop that reads such files is running already.
        if log.place.file.is_none() {
            self.read_subagent_files(log.place.time.unwrap_or(i64::MAX), log);
        }
        // A subagent may have done any amount of work before the user stopped it.
        let ending = if recorded.was_interrupted() {
            Ending::Unstated.interrupted()
        } else {
            recorded.of_tool()
        };
        let never_started = matches!(ending, Ending::Refused(_))
            || (ending == Ending::Failed && recorded.content.starts_with("Agent type"));
        log.add(call.answered_by(log.brief().result(ending, &recorded.content)));

        let shown_calls = self
            .subagent_calls
            .get(&agent_id)
            .or(self.subagent_calls.get(id))
            .copied();
        let is_shown = match call_count.as_count() {
            Some(count) => shown_calls.unwrap_or(0) >= count,
            None => has_file || shown_calls.is_some(),
        };
        if never_started || is_shown {
            return;
        }
        log.missing_subagent(MISSING_SUBAGENT);
        let is_read_only = matches!(&call.action, Action::Subagent { kind: Some(kind) } if READ_ONLY_SUBAGENTS.contains(&&**kind));
        if status.is("async_launched") && !is_read_only {
            self.unseen_subagents.insert(agent_id);
        }
    }
}
