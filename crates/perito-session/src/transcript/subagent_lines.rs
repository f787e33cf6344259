//! The lines of subagents' own files, in the order of their times.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashSet};
use std::sync::Arc;

use perito_encoding::json::{Document, Json};

use super::event_log::{EventLog, Place};
use super::lines;
use super::stream::{Lines, Stream};

/// A file's lines or messages, each with its line's number. A text is `None` if it cannot be read.
type Items<'a> = Box<dyn Iterator<Item = (usize, Option<String>)> + 'a>;

/// A subagent's file, and how far it has been read.
struct OpenFile<'a> {
    agent_id: Arc<str>,
    name: Arc<str>,
    lines: Items<'a>,
    time_of: fn(Json<'_>) -> Option<i64>,
    /// The line whose time is in the queue. `None` if it cannot be read.
    next_line: Option<String>,
    line_number: usize,
}

pub(crate) struct SubagentLine {
    pub agent_id: Arc<str>,
    place: Place,
    text: Option<String>,
}

impl SubagentLine {
    /// Calls `read` with the log at this line, unless the line is damaged.
    pub fn read(&self, log: &mut EventLog, read: impl FnOnce(Json<'_>, &mut EventLog)) {
        let current: Place = std::mem::replace(&mut log.place, self.place.clone());
        match self
            .text
            .as_deref()
            .map(|text| (Document::parse(text), text))
        {
            Some((Ok(document), _)) => read(document.root(), log),
            Some((_, text)) if !text.ends_with('\n') || text.trim_ascii().is_empty() => {}
            _ => log.damaged_line(),
        }
        log.place = current;
    }
}

#[derive(Default)]
pub(crate) struct SubagentLines<'a> {
    followed: HashSet<Arc<str>>,
    files: Vec<OpenFile<'a>>,
    /// The time of each file's next line, with the file's index.
    queue: BinaryHeap<Reverse<(i64, usize)>>,
}

impl<'a> SubagentLines<'a> {
    pub fn follows(&self, agent_id: &str) -> bool {
        self.followed.contains(agent_id)
    }

    pub fn follow(&mut self, agent_id: &str, file_name: &str, file: Stream<'a>) {
        let lines = Box::new((1..).zip(Lines::of(file)));
        self.follow_items(agent_id, file_name, lines, lines::time_of);
    }

    pub fn follow_items(
        &mut self,
        agent_id: &str,
        file_name: &str,
        lines: Items<'a>,
        time_of: fn(Json<'_>) -> Option<i64>,
    ) {
        self.followed.insert(agent_id.into());
        self.files.push(OpenFile {
            agent_id: agent_id.into(),
            name: file_name.into(),
            lines,
            time_of,
            next_line: None,
            line_number: 0,
        });
        self.advance(self.files.len() - 1, i64::MIN);
    }

    /// The earliest unread line that is no later than `time`.
    pub fn next_line(&mut self, time: i64) -> Option<SubagentLine> {
        let Reverse((line_time, index)) = *self.queue.peek()?;
        if line_time > time {
            return None;
        }
        self.queue.pop();
        let file = self.files.get_mut(index)?;
        let line = SubagentLine {
            agent_id: file.agent_id.clone(),
            place: Place {
                file: Some(file.name.clone()),
                line: file.line_number,
                time: (line_time != i64::MIN).then_some(line_time),
            },
            text: file.next_line.take(),
        };
        self.advance(index, line_time);
        Some(line)
    }

    /// Queues a file's next line. One with no time of its own takes that of the line before it.
    fn advance(&mut self, index: usize, previous_time: i64) {
        let Some(file) = self.files.get_mut(index) else {
            return;
        };
        let Some((number, line)) = file.lines.next() else {
            return;
        };
        let time: Option<i64> = line
            .as_deref()
            .and_then(|line| (file.time_of)(Document::parse(line).ok()?.root()));
        file.next_line = line;
        file.line_number = number;
        self.queue
            .push(Reverse((time.unwrap_or(previous_time), index)));
    }
}
