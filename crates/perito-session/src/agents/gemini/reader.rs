//! Reads Gemini CLI's sessions: a line for each change, or in early versions one object.
//!
//! A message is written again each time that it grows, so only what is new in it counts. Messages that
//! a later line rewinds or patches still count, since their commands did run.

use std::collections::{HashMap, HashSet};

use perito_encoding::digest::Digest;
use perito_encoding::json::{Document, Json};

use super::project::ProjectFolder;
use super::result;
use super::stream::Stream;
use crate::action::{ActionKind, Before};
use crate::agents::Agent;
use crate::event::{Actor, Event};
use crate::transcript::calls::{Calls, GivenCall, folder_from};
use crate::transcript::event_log::EventLog;
use crate::transcript::lines::{self, content_text, time_of};
use crate::transcript::side_files::is_plain_name;
use crate::transcript::{FolderDigest, SideFiles, Source, TranscriptHeader, document};

/// No real chain of subagents is longer, and each takes room on the stack.
const MOST_NESTED: usize = 8;

pub(super) fn header(line: Json<'_>) -> Option<TranscriptHeader> {
    let [id, hash, kind, messages] = line.pick(["sessionId", "projectHash", "kind", "messages"]);
    if line.get("type").is("init") && line.get("model").is_string() {
        return Some(TranscriptHeader::new(
            Agent::Gemini,
            &line.get("session_id").as_str()?,
            "",
        ));
    }
    Some(TranscriptHeader {
        is_subagent: kind.is("subagent"),
        is_document: messages.is_array(),
        folder_digest: Some(FolderDigest {
            hex: hash.as_str()?.into(),
            noted_in: "../.project_root",
        }),
        ..TranscriptHeader::new(Agent::Gemini, &id.as_str()?, "")
    })
}

pub(super) fn read(source: &Source<'_>, log: &mut EventLog) {
    let Some(digest) = &source.header.folder_digest else {
        let mut stream = Stream::new();
        lines::read_each(source.text, log, |line, log| stream.read_line(line, log));
        return stream.finish_words(log);
    };
    let mut reader = Reader {
        session_id: &source.header.session_id,
        side_files: source.side_files,
        project: ProjectFolder::with(digest),
        calls: Calls::of(Agent::Gemini),
        seen: HashSet::new(),
        has_ended: HashMap::new(),
        subagents: Vec::new(),
        since_last_edit: HashSet::new(),
    };
    if source.header.is_document {
        document::read_messages(Box::new(source.text), log, |message, log| {
            reader.read_line(message, log)
        });
    } else {
        lines::read_each(source.text, log, |line, log| reader.read_line(line, log));
    }
    log.start_folders_from(&reader.project.finish());
}

struct Reader<'a> {
    session_id: &'a str,
    side_files: &'a dyn SideFiles,
    project: ProjectFolder<'a>,
    calls: Calls,
    /// The digests of the prompts, words and subagents that were read.
    seen: HashSet<Digest>,
    /// For each call that was read, whether its result was too.
    has_ended: HashMap<Digest, bool>,
    /// The subagents whose files are being read, the innermost last.
    subagents: Vec<String>,
    /// The ids of the prompts after the last edit. Going back to one of these changes no file.
    since_last_edit: HashSet<Digest>,
}

impl Reader<'_> {
    fn read_line(&mut self, line: Json<'_>, log: &mut EventLog) {
        for message in line.get("$set").get("messages").items() {
            self.read_message(message, log);
        }
        if let Some(id) = line.get("$rewindTo").as_str()
            && self.subagents.is_empty()
            && !self.since_last_edit.contains(&Digest::of(&*id))
        {
            log.end_turn_if_answered();
            log.add(Event::Rewind);
        }
        self.read_message(line, log);
    }

    fn read_message(&mut self, message: Json<'_>, log: &mut EventLog) {
        let [id, kind, content, calls, model] =
            message.pick(["id", "type", "content", "toolCalls", "model"]);
        let (id, text) = (id.text(), content_text(content));
        log.place.time = time_of(message).or(log.place.time);
        let is_main: bool = self.subagents.is_empty();
        if kind.is("user") && is_main && self.seen.insert(Digest::of(format!("{id} {:.100}", text)))
        {
            if text.starts_with("<session_context>") {
                self.project.try_context(&text);
            } else if !text.is_empty()
                && !content
                    .items()
                    .any(|part| part.get("functionResponse").exists())
            {
                log.start_turn(&text, None, Actor::Human);
                self.since_last_edit.insert(Digest::of(&*id));
            }
        }
        if !kind.is("gemini") {
            return;
        }
        if is_main && self.seen.insert(Digest::of(format!("{id} {text}"))) {
            if let Some(model) = model.as_str() {
                log.note_model(&model);
            }
            log.say(&words_in(content));
            if calls.items().next().is_some() {
                log.keep_working();
            }
        }
        for call in calls.items() {
            self.read_call(&id, call, log);
        }
    }

    fn read_call(&mut self, message_id: &str, call: Json<'_>, log: &mut EventLog) {
        let [id, tool, input, status] = call.pick(["id", "name", "args", "status"]);
        let (id, tool) = (id.text(), tool.text());
        let key = Digest::of(format!("{message_id} {id}"));
        let has_ended: bool = ["success", "error", "cancelled"]
            .iter()
            .any(|end| status.is(end));
        match self.has_ended.get(&key) {
            Some(true) => return,
            // A hook or the person can change a call before it runs.
            Some(false) => {
                if let Some(open) = self.calls.get(&id, log) {
                    open.action = Agent::Gemini.action(&tool, input);
                }
            }
            None => self.start_call(&id, &tool, input, log),
        }
        self.has_ended.insert(key, has_ended);
        if has_ended {
            self.end_call(&id, call, log);
        }
    }

    fn start_call(&mut self, id: &str, tool: &str, input: Json<'_>, log: &mut EventLog) {
        let [file, folder, old_folder, command] =
            input.pick(["file_path", "dir_path", "directory", "command"]);
        self.project.try_path(&file.or(folder).text());
        for word in command.text().split([' ', '"', '\'', ';']) {
            self.project.try_path(word);
        }
        let given = GivenCall {
            id,
            tool,
            input,
            folder: command
                .exists()
                .then(|| folder_from("", &folder.or(old_folder).text()))
                .flatten(),
            agent_id: self.subagents.last().map(String::as_str),
        };
        if let ActionKind::Edit | ActionKind::Write = self.calls.start(given, log) {
            self.since_last_edit = HashSet::new();
        }
    }

    fn end_call(&mut self, id: &str, call: Json<'_>, log: &mut EventLog) {
        let [status, result, display, subagent] =
            call.pick(["status", "result", "resultDisplay", "agentId"]);
        let open = self.calls.get(id, log);
        let is_subagent: bool =
            open.is_some_and(|open| ActionKind::from(&open.action) == ActionKind::Subagent);
        if subagent.is_string() || (is_subagent && status.is("success")) {
            self.read_subagent(&subagent.text(), log);
        }
        self.project.try_path(&display.get("filePath").text());
        if display.get("isNewFile").is_true() {
            self.calls.note_file_before(id, Before::NoFile, log);
        } else if let Some(text) = display.get("originalContent").as_str() {
            self.calls
                .note_file_before(id, Before::Text(text.into()), log);
        }
        let part = result
            .items()
            .find(|part| part.get("functionResponse").exists());
        let response = part
            .unwrap_or_default()
            .get("functionResponse")
            .get("response");
        let text = response.get("output").or(response.get("error")).text();
        log.place.time = time_of(call).or(log.place.time);
        self.calls.end(id, log, |is_command| {
            result::end_of(&text, !status.is("success"), is_command)
        });
    }

    fn read_subagent(&mut self, agent_id: &str, log: &mut EventLog) {
        let name = format!("{agent_id}.jsonl");
        let parent: &str = self
            .subagents
            .last()
            .map_or(self.session_id, String::as_str);
        let is_there =
            |folder: &&str| is_plain_name(folder) && self.side_files.list(folder).contains(&name);
        let folder: Option<&str> = [parent, self.session_id].into_iter().find(is_there);
        let file = folder
            .filter(|_| self.subagents.len() < MOST_NESTED)
            .and_then(|folder| self.side_files.open(&format!("{folder}/{name}")));
        let Some(file) = file else {
            return log.missing_subagent("A subagent's file is not beside the transcript.");
        };
        if !self.seen.insert(Digest::of(&name)) {
            return;
        }
        let place = log.place.clone();
        self.subagents.push(agent_id.to_owned());
        lines::read_each_in(&name, file, log, |line, log| self.read_line(line, log));
        self.subagents.pop();
        log.place = place;
    }
}

/// What the agent said, without its thoughts.
fn words_in(content: Json<'_>) -> String {
    if let Some(text) = content.as_str() {
        return text.into();
    }
    let said = content
        .items()
        .filter(|part| !part.get("thought").is_true());
    said.map(|part| part.get("text").text()).collect()
}

/// The last message of these lines, if it is the agent's and calls no tool.
pub(super) fn closing_words(lines: &str) -> Option<String> {
    for line in lines.lines().rev() {
        let document = Document::parse(line).ok()?;
        let [kind, content, calls] = document.root().pick(["type", "content", "toolCalls"]);
        if kind.is("user") || calls.items().next().is_some() {
            return None;
        }
        if kind.is("gemini") {
            return Some(words_in(content));
        }
    }
    None
}
