//! Collects a transcript's events in order, and keeps track of its turns.

use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::Arc;

use foldhash::{HashMap, HashMapExt};
use perito_encoding::text::clip;
use perito_encoding::{limits, secrets};

use super::calls::folder_from;
use super::damage::Damage;
use super::{OldOutputs, Transcript};
use crate::action::Before;
use crate::agents::Agent;
use crate::event::{Actor, Ending, Event, GapReason, ToolCall, ToolResult};
use crate::output::{Excerpt, Output};
use crate::send_back;

/// Old outputs are handed over about this much at a time, so that they can be read on all cores.
const OUTPUT_BATCH_BYTES: usize = 2 << 20;

/// The line that an event was read from.
#[derive(Clone, Default)]
pub struct Place {
    /// The name of a subagent's file. `None` for the transcript itself.
    pub file: Option<Arc<str>>,
    pub line: usize,
    /// Milliseconds since 1970.
    pub time: Option<i64>,
}

/// An event that was added, and may be completed once more is known about it.
#[derive(Clone, Copy)]
pub(crate) struct EventId(usize);

pub struct Entry {
    pub event: Event,
    pub place: Place,
    /// The number of its turn, or 0 before the first.
    pub turn: usize,
    /// For a file's first and last edit in a story: its whole text before that edit, if that is recorded.
    pub file_before: Option<Box<str>>,
    /// Events are put in the order of this key. A turn's end is known only later, but belongs where its
    /// closing words were said.
    order: (usize, bool),
}

/// Makes the results whose output bears on no check, such as a file that was read or the reason for a refusal.
#[derive(Clone, Copy)]
pub(crate) struct Brief {
    is_for_story: bool,
}

impl Brief {
    /// How much of an output's start gives the same result as all of it. A story needs all.
    /// That is what is kept, what is searched for secrets past the cut, and one more character.
    pub fn bytes_needed(self) -> Option<usize> {
        (!self.is_for_story).then_some(Excerpt::BRIEF_BYTES + secrets::REACH + 4)
    }

    pub fn result(self, ending: Ending, text: &str) -> ToolResult {
        let mut output = Excerpt::brief(text);
        if self.is_for_story {
            output = output.cut_from(|| Output::whole(text), text.len());
        }
        ToolResult { ending, output }
    }
}

/// What the agent said last. These are its closing words unless it goes on to act.
struct LastWords {
    text: String,
    place: Place,
    events_before: usize,
}

pub(crate) struct EventLog {
    /// The line that is being read.
    pub place: Place,
    pub damage: Damage,
    session_id: String,
    events: Vec<Entry>,
    /// About how much memory they take.
    size: usize,
    turn: usize,
    is_turn_open: bool,
    last_words: Option<LastWords>,
    model: Option<String>,
    /// Each call's event, by its id.
    calls: HashMap<Box<str>, Option<EventId>>,
    old_outputs: Option<Rc<dyn OldOutputs>>,
    is_for_story: bool,
    /// For each file whose text is kept with its first edit: the later edit that has it too.
    last_edits: HashMap<String, Option<EventId>>,
    /// The events whose outputs have not been handed over, oldest first, and the size of those outputs.
    outputs: VecDeque<EventId>,
    output_bytes: usize,
    /// How many events there were after the last gap for damage.
    events_at_last_damage: usize,
}

impl EventLog {
    pub fn new(agent: Agent, session_id: &str, old_outputs: Option<Rc<dyn OldOutputs>>) -> Self {
        let mut log = Self {
            place: Place {
                line: 1,
                ..Place::default()
            },
            damage: Damage::default(),
            session_id: clip(session_id, 64).into(),
            events: Vec::new(),
            size: 0,
            turn: 0,
            is_turn_open: false,
            last_words: None,
            model: None,
            calls: HashMap::new(),
            is_for_story: old_outputs.as_ref().is_some_and(|it| it.is_for_story()),
            last_edits: HashMap::new(),
            old_outputs,
            outputs: VecDeque::new(),
            output_bytes: 0,
            events_at_last_damage: 0,
        };
        log.add(Event::SessionStart {
            engine: agent.engine(),
            model: None,
        });
        log
    }

    pub fn add(&mut self, mut event: Event) -> EventId {
        let id = EventId(self.events.len());
        if !self.is_for_story
            && let Some(output) = event.output_mut()
        {
            output.uncut = None;
        }
        if let Event::Call(call) = &event
            && let Some(slot) = self.calls.get_mut(&*call.id)
        {
            *slot = Some(id);
        }
        if let Some((_, output)) = event.output() {
            self.output_bytes += output.size();
            self.outputs.push_back(id);
        }
        self.push(event, self.place.clone(), (id.0, true));
        self.drop_old_outputs();
        id
    }

    fn drop_old_outputs(&mut self) {
        let Some(taker) = self.old_outputs.clone() else {
            return;
        };
        let kept_bytes: usize = if self.is_for_story {
            limits::OUTPUT_BYTES_IN_A_STORY
        } else {
            limits::OUTPUT_BYTES_IN_A_REVIEW
        };
        if self.output_bytes <= kept_bytes + OUTPUT_BATCH_BYTES {
            return;
        }
        let mut sizes: Vec<(EventId, usize)> = Vec::new();
        let mut ended: Vec<(&ToolCall, &Event)> = Vec::new();
        while self.output_bytes > kept_bytes
            && let Some(id) = self.outputs.pop_front()
            && let Some(Entry { event, .. }) = self.events.get(id.0)
            && let Some((call_id, output)) = event.output()
        {
            self.output_bytes = self.output_bytes.saturating_sub(output.size());
            if let Some(Some(call)) = self.calls.get(call_id)
                && let Some(Entry {
                    event: Event::Call(call),
                    ..
                }) = self.events.get(call.0)
            {
                sizes.push((id, output.size()));
                ended.push((call, event));
            }
        }
        let may_drop: Vec<bool> = taker.take(&ended);
        for ((id, size), may_drop) in sizes.into_iter().zip(may_drop) {
            if let Some(output) = self.event_mut(id).and_then(Event::output_mut) {
                if may_drop {
                    *output = Excerpt::of_start("");
                }
                output.uncut = None;
                let freed: usize = size.saturating_sub(output.size());
                self.size = self.size.saturating_sub(freed);
            }
        }
    }

    /// A call's details are for people to read, and no rule looks at them.
    pub fn keeps_details(&self) -> bool {
        self.is_for_story || self.old_outputs.is_none()
    }

    pub fn brief(&self) -> Brief {
        Brief {
            is_for_story: self.is_for_story,
        }
    }

    /// Keeps a file's text as an edit found it. The first and the last are enough for the file's whole diff.
    pub fn note_file_before(&mut self, edit: EventId, read: impl FnOnce() -> Before) {
        if !self.is_for_story {
            return;
        }
        let (Some(entry), Before::Text(text)) = (self.events.get_mut(edit.0), read()) else {
            return;
        };
        let Event::Call(call) = &entry.event else {
            return;
        };
        entry.file_before = Some(text.into());
        let mut replaced: Option<EventId> = None;
        self.last_edits
            .entry(call.action.target().to_owned())
            .and_modify(|last| replaced = last.replace(edit))
            .or_default();
        if let Some(entry) = replaced.and_then(|id| self.events.get_mut(id.0)) {
            entry.file_before = None;
        }
    }

    /// The call that was given this id by [`new_call_id`](Self::new_call_id).
    pub fn call_mut(&mut self, id: &str) -> Option<&mut ToolCall> {
        match self.event_mut((*self.calls.get(id)?)?)? {
            Event::Call(call) => Some(call),
            _ => None,
        }
    }

    pub fn event_mut(&mut self, id: EventId) -> Option<&mut Event> {
        Some(&mut self.events.get_mut(id.0)?.event)
    }

    /// An id that no earlier call has. Tools that mask secrets in a transcript can make ids equal.
    pub fn new_call_id(&mut self, recorded: &str) -> String {
        let mut id = clip(recorded, 100).into_owned();
        if id.is_empty() || self.calls.contains_key(&*id) {
            id = format!("{id}#{}", self.calls.len());
        }
        self.calls.insert(id.as_str().into(), None);
        id
    }

    pub fn has_call(&self, recorded_id: &str) -> bool {
        self.calls.contains_key(&*clip(recorded_id, 100))
    }

    pub fn note_model(&mut self, model: &str) {
        let to = clip(model, 100).into_owned();
        match self.model.replace(to.clone()) {
            Some(from) if from == to => {}
            Some(from) => {
                self.add(Event::ModelSwitch { from, to });
            }
            None => {
                if let Some(Event::SessionStart { model, .. }) = self.event_mut(EventId(0)) {
                    *model = Some(to);
                }
            }
        }
    }

    pub fn start_turn(&mut self, prompt: &str, cwd: Option<&str>, author: Actor) {
        if self.note_send_back(prompt) {
            return;
        }
        self.end_turn();
        self.turn += 1;
        self.is_turn_open = true;
        self.add(Event::Prompt {
            text: prompt.to_owned(),
            folder: cwd.map(str::to_owned),
            author,
        });
    }

    /// A headless run's stream says where a turn starts, but not what was asked.
    pub fn start_turn_without_prompt(&mut self, cwd: Option<&str>) {
        self.start_turn("The record does not hold the request.", cwd, Actor::System);
    }

    /// If this text is Perito's reason to send the agent back, keeps the words that it answers, and lets
    /// the turn go on. Says whether it is.
    pub fn note_send_back(&mut self, text: &str) -> bool {
        let Some(reason) = send_back::reason_in(text) else {
            return false;
        };
        self.end_turn_if_answered();
        self.is_turn_open = true;
        self.add(Event::Prompt {
            text: reason.to_owned(),
            folder: None,
            author: Actor::System,
        });
        true
    }

    /// Notes words of the main agent that may turn out to close the turn.
    pub fn say(&mut self, text: &str) {
        if text.trim().is_empty() {
            return;
        }
        // Agents record some words twice, or again as they grow.
        self.last_words
            .take_if(|earlier| text.starts_with(&earlier.text));
        self.keep_working();
        self.last_words = Some(LastWords {
            text: text.to_owned(),
            place: self.place.clone(),
            events_before: self.events.len(),
        });
    }

    /// Notes that the main agent is at work, so nothing that it has said so far closes the turn.
    pub fn keep_working(&mut self) {
        self.is_turn_open = true;
        self.keep_last_words_as_message();
    }

    fn keep_last_words_as_message(&mut self) {
        let Some(words) = self.last_words.take() else {
            return;
        };
        let message = Event::Message { text: words.text };
        if self.events.last().is_none_or(|last| last.event != message) {
            self.push(message, words.place, (words.events_before, false));
        }
    }

    pub fn end_turn(&mut self) {
        if self.last_words.is_some() {
            self.end_turn_if_answered();
        } else if std::mem::take(&mut self.is_turn_open) {
            self.add(Event::TurnEnd {
                closing_words: None,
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
        let event = Event::TurnEnd {
            closing_words: Some(words.text),
            interrupted: false,
        };
        self.push(event, words.place, (words.events_before, false));
    }

    pub fn interrupt_turn(&mut self) {
        self.keep_last_words_as_message();
        if std::mem::take(&mut self.is_turn_open) {
            self.add(Event::TurnEnd {
                closing_words: None,
                interrupted: true,
            });
        }
    }

    /// For a transcript whose own folder is known only once it has been read.
    pub fn start_folders_from(&mut self, base: &str) {
        for entry in &mut self.events {
            if let Event::Prompt { folder, .. } | Event::Call(ToolCall { folder, .. }) =
                &mut entry.event
                && self.size as u64 <= limits::FILE_BYTES
            {
                *folder = folder_from(base, folder.as_deref().unwrap_or_default());
                self.size += base.len();
            }
        }
    }

    pub fn missing_subagent(&mut self, detail: &str) {
        self.add(Event::Gap {
            reason: GapReason::Subagent,
            detail: detail.to_owned(),
        });
    }

    pub fn missing_history(&mut self) {
        self.add(Event::Gap {
            reason: GapReason::History,
            detail: "The session goes on from another, whose transcript is missing or cut short."
                .to_owned(),
        });
    }

    /// Records that the current line answers a call that the file does not hold.
    pub fn missing_call(&mut self) {
        self.add(Event::Gap {
            reason: GapReason::Damaged,
            detail: "A result is recorded, but its call is not.".to_owned(),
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
        self.add(Event::Gap {
            reason: GapReason::Damaged,
            detail,
        });
        self.events_at_last_damage = self.events.len();
    }

    pub fn is_over_limit(&self) -> bool {
        self.events.len() > limits::EVENTS || self.size as u64 > limits::FILE_BYTES
    }

    pub fn finish(mut self) -> Option<Transcript> {
        self.end_turn_if_answered();
        self.events.sort_by_key(|entry| entry.order);
        if self.is_over_limit() {
            return None;
        }
        Some(Transcript {
            session_id: self.session_id,
            entries: self.events,
            damage: self.damage,
        })
    }

    fn push(&mut self, event: Event, place: Place, order: (usize, bool)) {
        if !self.is_over_limit() {
            self.size += size_of_texts(&event);
            self.events.push(Entry {
                event,
                place,
                turn: self.turn,
                file_before: None,
                order,
            });
        }
    }
}

/// A transcript can name a long folder once, and so have it repeated in every call.
fn size_of_texts(event: &Event) -> usize {
    let length = |text: &Option<String>| text.as_ref().map_or(0, String::len);
    match event {
        Event::Prompt { text, folder, .. } => text.len() + length(folder),
        Event::Call(call) => {
            call.tool.len()
                + call.action.target().len()
                + length(&call.details)
                + length(&call.folder)
                + length(&call.agent_id)
        }
        Event::Message { text } => text.len(),
        _ => event.output().map_or(0, |(_, output)| output.size()),
    }
}
