//! Collects a transcript's events as the lines of a chain, and keeps track of its turns.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use perito_encoding::limits;
use perito_encoding::text::clip;
use serde::Serialize;

use super::agent::Agent;
use super::damage::Damage;
use crate::formats::testigo::agent_event::{AgentEvent, GapReason};
use crate::report::story::Actor;

/// The line that an event was read from.
#[derive(Clone, Default)]
pub(super) struct Place {
    /// The name of a subagent's file. `None` for the transcript itself.
    pub file: Option<Arc<str>>,
    pub line: usize,
    /// Milliseconds since 1970.
    pub time: Option<i64>,
}

/// An event that was written, and may be written again once more is known about it.
#[derive(Clone, Copy)]
pub(super) struct EventId(usize);

pub(super) struct WrittenEvent {
    pub span: Range<usize>,
    pub place: Place,
    turn: usize,
    /// Events are put in the order of this key. A turn's end is known only later, but belongs where its
    /// closing words were said.
    order: (usize, bool),
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct EventLine<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    ts: Option<i64>,
    case_id: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    turn_id: Option<String>,
    kind: &'a str,
    actor: Actor,
    payload: &'a AgentEvent<'a>,
}

/// What the agent said last. These are its closing words unless it goes on to act.
struct LastWords {
    text: String,
    place: Place,
    events_before: usize,
}

pub(super) struct EventLog {
    /// The line that is being read.
    pub place: Place,
    pub damage: Damage,
    agent: Agent,
    session_id: String,
    events: Vec<WrittenEvent>,
    /// The events' text that has not been moved into the file's buffer yet.
    unmoved: Vec<u8>,
    moved_length: usize,
    turn: usize,
    is_turn_open: bool,
    last_words: Option<LastWords>,
    model: Option<String>,
    call_ids: HashSet<String>,
    /// How many events there were after the last gap for damage.
    events_at_last_damage: usize,
}

impl EventLog {
    pub fn new(agent: Agent, session_id: &str) -> Self {
        let mut log = Self {
            place: Place {
                line: 1,
                ..Place::default()
            },
            damage: Damage::default(),
            agent,
            session_id: clip(session_id, 64).into(),
            events: Vec::new(),
            unmoved: Vec::new(),
            moved_length: 0,
            turn: 0,
            is_turn_open: false,
            last_words: None,
            model: None,
            call_ids: HashSet::new(),
            events_at_last_damage: 0,
        };
        log.add(&AgentEvent::SessionStart {
            engine: agent.engine(),
            model: None,
        });
        log
    }

    pub fn add(&mut self, event: &AgentEvent<'_>) -> EventId {
        let id = EventId(self.events.len());
        let span = self.write(event, self.place.time, self.turn);
        self.events.push(WrittenEvent {
            span,
            place: self.place.clone(),
            turn: self.turn,
            order: (id.0, true),
        });
        id
    }

    pub fn replace(&mut self, id: EventId, event: &AgentEvent<'_>) {
        let Some(old) = self.events.get(id.0) else {
            return;
        };
        let span = self.write(event, old.place.time, old.turn);
        if let Some(old) = self.events.get_mut(id.0) {
            old.span = span;
        }
    }

    /// An id that no earlier call has. Tools that mask secrets in a transcript can make ids equal.
    pub fn new_call_id(&mut self, recorded: &str) -> String {
        let mut id = clip(recorded, 100).into_owned();
        if id.is_empty() || self.call_ids.contains(&id) {
            id = format!("{id}#{}", self.call_ids.len());
        }
        self.call_ids.insert(id.clone());
        id
    }

    pub fn has_call(&self, recorded_id: &str) -> bool {
        self.call_ids.contains(&*clip(recorded_id, 100))
    }

    pub fn note_model(&mut self, model: &str) {
        let model = &*clip(model, 100);
        match self.model.replace(model.to_owned()) {
            Some(from) if from == model => {}
            Some(from) => {
                self.add(&AgentEvent::ModelSwitch {
                    from: &from,
                    to: model,
                });
            }
            None => self.replace(
                EventId(0),
                &AgentEvent::SessionStart {
                    engine: self.agent.engine(),
                    model: Some(model),
                },
            ),
        }
    }

    pub fn start_turn(&mut self, prompt: &str, cwd: Option<&str>, author: Actor) {
        self.end_turn();
        self.turn += 1;
        self.is_turn_open = true;
        self.add(&AgentEvent::Prompt {
            prompt,
            cwd,
            author,
        });
    }

    /// Notes words of the main agent that may turn out to close the turn.
    pub fn say(&mut self, text: &str) {
        if text.trim().is_empty() {
            return;
        }
        self.is_turn_open = true;
        self.last_words = Some(LastWords {
            text: text.to_owned(),
            place: self.place.clone(),
            events_before: self.events.len(),
        });
    }

    /// Notes that the main agent is at work, so nothing that it has said so far closes the turn.
    pub fn keep_working(&mut self) {
        self.is_turn_open = true;
        self.last_words = None;
    }

    pub fn end_turn(&mut self) {
        if self.last_words.is_some() {
            self.end_turn_if_answered();
        } else if std::mem::take(&mut self.is_turn_open) {
            self.add(&AgentEvent::TurnEnd {
                summary: None,
                interrupted: false,
            });
        }
    }

    /// Ends the turn only if it has closing words. A file may be copied in the middle of a turn.
    pub fn end_turn_if_answered(&mut self) {
        let Some(words) = self.last_words.take() else {
            return;
        };
        self.is_turn_open = false;
        let event = AgentEvent::TurnEnd {
            summary: Some(&words.text),
            interrupted: false,
        };
        let span = self.write(&event, words.place.time, self.turn);
        self.events.push(WrittenEvent {
            span,
            place: words.place,
            turn: self.turn,
            order: (words.events_before, false),
        });
    }

    pub fn interrupt_turn(&mut self) {
        self.last_words = None;
        if std::mem::take(&mut self.is_turn_open) {
            self.add(&AgentEvent::TurnEnd {
                summary: None,
                interrupted: true,
            });
        }
    }

    pub fn missing_subagent(&mut self, detail: &str) {
        self.add(&AgentEvent::Gap {
            reason: GapReason::Subagent,
            detail,
        });
    }

    /// Records that the current line answers a call that the file does not hold.
    pub fn missing_call(&mut self) {
        self.add(&AgentEvent::Gap {
            reason: GapReason::Damaged,
            detail: "A result is recorded, but its call is not.",
        });
    }

    /// Records that the current line is damaged. Damaged lines with no event between them share one gap.
    pub fn damaged_line(&mut self) {
        self.damage
            .add_line(self.place.file.as_deref(), self.place.line);
        if self.events.len() == self.events_at_last_damage {
            return;
        }
        let detail = format!(
            "Line {} of {} is damaged.",
            self.place.line,
            self.place.file.as_deref().unwrap_or("the transcript")
        );
        self.add(&AgentEvent::Gap {
            reason: GapReason::Damaged,
            detail: &detail,
        });
        self.events_at_last_damage = self.events.len();
    }

    pub fn is_over_limit(&self) -> bool {
        self.events.len() > limits::EVENTS
            || (self.moved_length + self.unmoved.len()) as u64 > limits::FILE_BYTES
    }

    /// Moves the events' text over the part of the file that has been read, as far as there is room.
    /// This way a transcript needs little more memory than its own size.
    pub fn move_into(&mut self, already_read: &mut [u8]) {
        let room = already_read
            .get_mut(self.moved_length..)
            .unwrap_or_default();
        let length = room.len().min(self.unmoved.len());
        room.split_at_mut(length)
            .0
            .copy_from_slice(self.unmoved.split_at(length).0);
        self.unmoved.drain(..length);
        self.moved_length += length;
    }

    /// Takes the buffer that [`move_into`](Self::move_into) was given. Returns the events in order, and
    /// the text that their spans point into.
    pub fn finish(mut self, mut buffer: Vec<u8>) -> (Vec<WrittenEvent>, Vec<u8>) {
        self.end_turn_if_answered();
        buffer.truncate(self.moved_length);
        buffer.append(&mut self.unmoved);
        buffer.shrink_to_fit();
        self.events.sort_by_key(|event| event.order);
        (self.events, buffer)
    }

    fn write(&mut self, event: &AgentEvent<'_>, time: Option<i64>, turn: usize) -> Range<usize> {
        if self.is_over_limit() {
            return 0..0;
        }
        let start = self.moved_length + self.unmoved.len();
        let line = EventLine {
            ts: time,
            case_id: &self.session_id,
            turn_id: (turn > 0).then(|| format!("turn-{turn}")),
            kind: event.kind(),
            actor: event.actor(),
            payload: event,
        };
        // Writing to memory cannot fail, and every map in an event has strings for keys.
        let _infallible = serde_json::to_writer(&mut self.unmoved, &line);
        start..self.moved_length + self.unmoved.len()
    }
}
