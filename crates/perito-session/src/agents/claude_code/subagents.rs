//! The lines of subagents' own files, in the order of their times.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap, HashSet};
use std::sync::Arc;

use perito_encoding::json::Document;

use super::folder::SessionFolder;
use crate::transcript::event_log::Place;
use crate::transcript::lines;

/// A subagent's file, and how far it has been read.
struct OpenFile {
    agent_id: Arc<str>,
    name: Arc<str>,
    text: String,
    offset: usize,
    line_number: usize,
}

pub(super) struct SubagentLine {
    pub agent_id: Arc<str>,
    pub place: Place,
    pub text: String,
    /// Whether no line end follows it.
    pub is_unfinished: bool,
}

#[derive(Default)]
pub(super) struct SubagentFiles {
    /// The subagent that each call started, according to the `.meta.json` files.
    started_by: HashMap<String, String>,
    opened: HashSet<String>,
    files: Vec<OpenFile>,
    /// The time of each file's next line, with the file's index.
    next_lines: BinaryHeap<Reverse<(i64, usize)>>,
}

impl SubagentFiles {
    pub fn in_folder(folder: &SessionFolder<'_>) -> Self {
        let mut files = Self::default();
        for name in folder.subagent_files() {
            if let Some(agent_id) = name
                .strip_prefix("agent-")
                .and_then(|name| name.strip_suffix(".meta.json"))
                && let Some(text) = folder.read_subagent_file(name)
                && let Ok(meta) = Document::parse(&text)
                && let Some(call) = meta.root().get("toolUseId").as_str()
            {
                files.started_by.insert(call.into(), agent_id.to_owned());
            }
        }
        files
    }

    pub fn started_by(&self, tool_use_id: &str) -> Option<String> {
        self.started_by.get(tool_use_id).cloned()
    }

    /// Starts to follow a subagent's file, and says whether there is one. Only files that the transcript
    /// names are followed: the folder also holds the program's own side conversations.
    pub fn open(&mut self, agent_id: &str, folder: &SessionFolder<'_>) -> bool {
        if self.opened.contains(agent_id) {
            return true;
        }
        let name = format!("agent-{agent_id}.jsonl");
        let Some(text) = folder.read_subagent_file(&name) else {
            return false;
        };
        self.opened.insert(agent_id.to_owned());
        self.files.push(OpenFile {
            agent_id: agent_id.into(),
            name: name.into(),
            text,
            offset: 0,
            line_number: 0,
        });
        self.queue(self.files.len() - 1, i64::MIN);
        true
    }

    /// The earliest unread line that is no later than `time`.
    pub fn next_line(&mut self, time: i64) -> Option<SubagentLine> {
        let Reverse((line_time, index)) = *self.next_lines.peek()?;
        if line_time > time {
            return None;
        }
        self.next_lines.pop();
        let file = self.files.get_mut(index)?;
        let text = file.peek()?.to_owned();
        file.offset += text.len();
        file.line_number += 1;
        let line = SubagentLine {
            agent_id: file.agent_id.clone(),
            place: Place {
                file: Some(file.name.clone()),
                line: file.line_number,
                time: (line_time != i64::MIN).then_some(line_time),
            },
            is_unfinished: !text.ends_with('\n'),
            text,
        };
        self.queue(index, line_time);
        Some(line)
    }

    /// A line with no time of its own takes that of the line before it.
    fn queue(&mut self, index: usize, previous_time: i64) {
        let Some(file) = self.files.get_mut(index) else {
            return;
        };
        let Some(line) = file.peek() else {
            file.text = String::new();
            return;
        };
        let time = Document::parse(line)
            .ok()
            .and_then(|line| lines::time_of(line.root()));
        self.next_lines
            .push(Reverse((time.unwrap_or(previous_time), index)));
    }
}

impl OpenFile {
    fn peek(&self) -> Option<&str> {
        self.text.get(self.offset..)?.split_inclusive('\n').next()
    }
}
