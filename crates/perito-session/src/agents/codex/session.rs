//! Reads a session from all its files: the history that it was forked from, its own, and its subagents'.

use std::collections::{BTreeMap, HashSet};
use std::io::Read;

use perito_encoding::json::Json;
use perito_encoding::limits;

use super::reader::{Reader, SubagentNews};
use super::rollouts::Rollouts;
use super::stream::Stream;
use crate::transcript::Source;
use crate::transcript::event_log::{EventLog, Place};
use crate::transcript::lines::{key_of, read_each, read_each_in};
use crate::transcript::subagent_lines::SubagentLines;

pub(super) fn read(source: &Source<'_>, log: &mut EventLog) {
    let mut session = Session {
        main: Reader::new(source.header),
        stream: Stream::default(),
        is_in_replayed_turn: false,
        ended_turns: HashSet::new(),
        may_lack_history: false,
        rollouts: Rollouts::beside(source.side_files),
        subagent_lines: SubagentLines::default(),
        subagents: BTreeMap::new(),
        followed_calls: HashSet::new(),
        has_unseen_editor: false,
        turn_ids: HashSet::new(),
        histories: HashSet::new(),
    };
    read_each(source.text, log, |line, log| session.read_line(line, log));
    session.finish(log);
}

struct Subagent {
    reader: Reader,
    /// Whether its file is at a turn that was copied from its parent's.
    is_in_copied_turn: bool,
}

struct Session<'a> {
    main: Reader,
    stream: Stream,
    /// Whether the lines are a copy of a turn that has ended.
    is_in_replayed_turn: bool,
    ended_turns: HashSet<u64>,
    /// Whether the line before was that of a fork which does not say where its parent's work is.
    may_lack_history: bool,
    rollouts: Rollouts<'a>,
    subagent_lines: SubagentLines<'a>,
    subagents: BTreeMap<String, Subagent>,
    /// The ids of the calls whose subagent's file was found.
    followed_calls: HashSet<String>,
    /// Whether a subagent that can edit was started, and its file was not found.
    has_unseen_editor: bool,
    /// The turns that have started, in any file.
    turn_ids: HashSet<String>,
    /// The threads whose history has been asked for.
    histories: HashSet<String>,
}

impl Session<'_> {
    fn read_line(&mut self, line: Json<'_>, log: &mut EventLog) {
        if let Some(time) = log.place.time {
            self.read_subagents(time, log);
        }
        let [kind, payload] = line.pick(["type", "payload"]);
        if self.is_replayed(payload) {
            return;
        }
        // Older forks copy their parent's file, from its first line on. A subagent's copy has only the words.
        if std::mem::take(&mut self.may_lack_history) && !kind.is("session_meta") {
            log.missing_history();
        }
        if kind.is("session_meta") {
            let [base, parent, source] = payload.pick(["history_base", "forked_from_id", "source"]);
            self.read_history(base, log);
            if !base.is_object()
                && let Some(parent) = parent.as_str()
                && self.histories.insert(parent.into())
            {
                if source.get("subagent").exists() {
                    log.missing_history();
                } else {
                    self.may_lack_history = true;
                }
            }
        }
        self.stream.read_line(line, log);
        if let Some(turn_id) = started_turn(payload) {
            self.turn_ids.insert(turn_id);
        }
        self.main.read_line(line, log);
        for news in std::mem::take(&mut self.main.news) {
            self.take_news(news, log);
        }
    }

    fn is_replayed(&mut self, payload: Json<'_>) -> bool {
        let [kind, turn_id] = payload.pick(["type", "turn_id"]);
        match &*kind.text() {
            "task_started" => {
                self.is_in_replayed_turn =
                    key_of(turn_id, &[]).is_some_and(|turn| self.ended_turns.contains(&turn));
            }
            "task_complete" | "turn_complete" | "turn_aborted" => {
                self.ended_turns.extend(key_of(turn_id, &[]));
                return std::mem::take(&mut self.is_in_replayed_turn);
            }
            _ => {}
        }
        self.is_in_replayed_turn
    }

    /// A fork holds none of its parent's work, and says only how much of the parent's file it inherits.
    fn read_history(&mut self, base: Json<'_>, log: &mut EventLog) {
        let Some(id) = base.get("thread_id").as_str() else {
            return;
        };
        // A session that is resumed repeats its first line.
        if !self.histories.insert(id.to_string()) {
            return;
        }
        let mut is_whole = false;
        if self.histories.len() <= limits::FORK_DEPTH
            && let Some(length) = base.get("end_byte_offset").as_count()
            && let Some((name, file)) = self.rollouts.open(&id)
        {
            let place: Place = log.place.clone();
            let mut history = file.take(length);
            read_each_in(&name, Box::new(&mut history), log, |line, log| {
                self.read_line(line, log)
            });
            is_whole = history.limit() == 0;
            log.place = place;
        }
        if !is_whole {
            log.missing_history();
        }
    }

    /// Reads what subagents' own files record up to `time`.
    fn read_subagents(&mut self, time: i64, log: &mut EventLog) {
        while let Some(line) = self.subagent_lines.next_line(time) {
            line.read(log, |content, log| {
                let Some(subagent) = self.subagents.get_mut(&*line.agent_id) else {
                    return;
                };
                if let Some(turn_id) = started_turn(content.get("payload")) {
                    subagent.is_in_copied_turn = !self.turn_ids.insert(turn_id);
                }
                if subagent.is_in_copied_turn {
                    return;
                }
                subagent.reader.read_line(content, log);
                for news in std::mem::take(&mut subagent.reader.news) {
                    self.take_news(news, log);
                }
            });
        }
    }

    /// A subagent that is not followed works unseen from its start until it has been waited for.
    fn take_news(&mut self, news: SubagentNews, log: &mut EventLog) {
        match news {
            SubagentNews::Named { call_id, thread_id } => {
                if self.follow(thread_id) {
                    self.followed_calls.insert(call_id);
                }
            }
            SubagentNews::Started { call_id, can_edit }
                if !self.followed_calls.contains(&call_id) =>
            {
                log.missing_subagent(
                    "A subagent's actions are in a transcript of its own, which was not found.",
                );
                self.has_unseen_editor |= can_edit;
            }
            SubagentNews::WaitedFor if self.has_unseen_editor => {
                log.missing_subagent(
                    "A subagent worked until now, and its transcript was not found.",
                );
            }
            SubagentNews::Started { .. } | SubagentNews::WaitedFor => {}
        }
    }

    /// Says whether the subagent has a file.
    fn follow(&mut self, thread_id: String) -> bool {
        if self.subagent_lines.follows(&thread_id) {
            return true;
        }
        let Some((name, file)) = self.rollouts.open(&thread_id) else {
            return false;
        };
        self.subagent_lines.follow(&thread_id, &name, file);
        let subagent = Subagent {
            reader: self.main.for_subagent(&thread_id),
            is_in_copied_turn: false,
        };
        self.subagents.insert(thread_id, subagent);
        true
    }

    fn finish(mut self, log: &mut EventLog) {
        self.read_subagents(i64::MAX, log);
        for subagent in self.subagents.values_mut() {
            subagent.reader.settle_turn(log);
            if !subagent.reader.has_ended_turn {
                log.missing_subagent("A subagent's transcript ends before its work does.");
            }
        }
        self.main.settle_turn(log);
    }
}

fn started_turn(payload: Json<'_>) -> Option<String> {
    let [kind, turn_id] = payload.pick(["type", "turn_id"]);
    if !kind.is("task_started") {
        return None;
    }
    turn_id.as_str().map(String::from)
}
