//! A run of events, with a summary of each and the means to read it in full.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use perito_encoding::json::{self, Document, Json};
use perito_encoding::secrets;
use perito_encoding::text::TextBuffer;
use perito_evidence::formats::testigo::Summary;
use perito_evidence::formats::testigo::fields::EventFields;
use perito_evidence::formats::testigo::link::{Link, Links};
use perito_review::{CallFacts, CallResult};
use perito_session::testigo::payload::{self, ActionPart};
use perito_session::testigo::{Payload, kind_of};
use perito_session::transcript::{Entry, Transcript};
use perito_session::{Actor, Event as SessionEvent, Excerpt, TreeState};
use rayon::prelude::*;
use serde::Serialize;

use super::event_summary::{EventKind, EventSummary, IdHash};
use crate::report::Citation;
use crate::report::story::Assurance;

pub(crate) type Event = perito_evidence::formats::testigo::event::Event<EventSummary>;

pub(crate) enum Source {
    /// A statement, or a whole ledger. Each event is decoded from its line when it is needed.
    Testigo(TextBuffer),
    Transcript(Transcript),
}

/// The line that stands for a transcript's event, where one is asked for.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct TranscriptLine<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    ts: Option<i64>,
    case_id: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    turn_id: Option<String>,
    kind: &'a str,
    actor: Actor,
    payload: Payload<'a>,
}

pub(crate) struct Chain {
    pub(super) source: Source,
    pub(super) first_seq: u64,
    pub(super) events: Vec<Event>,
    /// By position, the original lines that other files supplied, each with what it replaced.
    pub(super) disclosed: HashMap<usize, (String, Assurance)>,
    /// Values to mask, besides those that look like secrets, wherever a transcript is shown.
    known_secrets: Vec<String>,
    /// By the id of a call whose output is no longer kept, what that output showed.
    pub(crate) early_facts: HashMap<IdHash, Arc<CallFacts>>,
}

impl Chain {
    pub fn new(source: Source, first_seq: u64, events: Vec<Event>) -> Self {
        Self {
            source,
            first_seq,
            events,
            disclosed: HashMap::new(),
            known_secrets: Vec::new(),
            early_facts: HashMap::new(),
        }
    }

    pub fn with_known_secrets(self, known_secrets: &[String]) -> Self {
        Self {
            known_secrets: known_secrets.to_vec(),
            ..self
        }
    }

    /// Text as it may be shown. Evidence is shown as it was signed, but a transcript was never masked.
    pub fn shown<'a>(&self, text: &'a str) -> Cow<'a, str> {
        match self.source {
            Source::Transcript(_) => secrets::mask_with(text, &self.known_secrets),
            Source::Testigo(_) => Cow::Borrowed(text),
        }
    }

    pub fn of_transcript(transcript: Transcript) -> Self {
        let summarise = |entry: &Entry| Event {
            time: entry.place.time.map(|millis| millis as f64),
            summary: EventSummary::of_entry(entry, &transcript.session_id),
            ..Event::blank(0..0, Assurance::Transcript)
        };
        let events = transcript.entries.par_iter().map(summarise).collect();
        Self::new(Source::Transcript(transcript), 0, events)
    }

    /// Lines from anywhere in a ledger, numbered from 0. Their hashes and links are not checked.
    pub fn of_lines(lines: &[&str]) -> Self {
        Self::of_record(
            (0..)
                .zip(lines)
                .map(|(seq, line)| (seq, *line, Assurance::Transcript))
                .collect(),
        )
    }

    /// Some of a ledger's lines, with their numbers and in order. The events between them are stubs.
    pub(super) fn of_record(lines: Vec<(u64, &str, Assurance)>) -> Self {
        let first_seq: u64 = lines.first().map_or(0, |(seq, ..)| *seq);
        let mut text = String::new();
        let mut events: Vec<Event> = Vec::new();
        for (seq, line, assurance) in lines {
            while first_seq + (events.len() as u64) < seq {
                events.push(Event::blank(0..0, Assurance::Stub));
            }
            events.push(Event::blank(text.len()..text.len() + line.len(), assurance));
            text.push_str(line);
        }
        events.par_iter_mut().for_each(|event| {
            if let Ok(document) = Document::parse(text.get(event.span.clone()).unwrap_or_default())
            {
                let fields = EventFields::of(document.root());
                event.time = fields.time.as_f64();
                event.summary = EventSummary::of_line(&fields);
            }
        });
        Self::new(
            Source::Testigo(TextBuffer::new(text.into())),
            first_seq,
            events,
        )
    }

    /// The typed event at a position, in a transcript.
    pub(super) fn entry(&self, position: usize) -> Option<&Entry> {
        match &self.source {
            Source::Transcript(transcript) => transcript.entries.get(position),
            Source::Testigo(_) => None,
        }
    }

    fn typed(&self, position: usize) -> Option<&SessionEvent> {
        Some(&self.entry(position)?.event)
    }

    /// The start of every hash that the chain holds or links to. Two chains of one ledger share one.
    pub fn hash_prefixes(&self) -> impl Iterator<Item = u64> {
        let before = match self.events.first().and_then(|event| event.links) {
            Some(Links {
                previous: Link::Event(hash),
                ..
            }) => Some(hash),
            _ => None,
        };
        let own = self
            .events
            .iter()
            .filter_map(|event| Some(event.links?.hash));
        before.into_iter().chain(own).map(|hash| hash.prefix())
    }

    pub(super) fn seq(&self, position: usize) -> u64 {
        self.first_seq + position as u64
    }

    pub(super) fn cite(&self, position: usize) -> Citation {
        Citation::Seq(self.seq(position))
    }

    pub(super) fn position(&self, seq: u64) -> Option<usize> {
        usize::try_from(seq.checked_sub(self.first_seq)?)
            .ok()
            .filter(|position| *position < self.events.len())
    }

    pub(super) fn summary(&self, position: usize) -> Option<&EventSummary> {
        self.events.get(position).map(|event| &event.summary)
    }

    pub(super) fn is_proven(&self, position: usize) -> bool {
        self.events.get(position).is_some_and(Event::is_proven)
    }

    /// Whether a condition may be met on the strength of this event.
    pub(super) fn is_reliable(&self, position: usize) -> bool {
        self.events.get(position).is_some_and(Event::is_reliable)
    }

    /// The state of the work tree that was recorded with an event, if that event can be relied on.
    pub(super) fn tree(&self, position: usize) -> Option<&TreeState> {
        if self.is_reliable(position) {
            self.summary(position)?.tree.as_deref()
        } else {
            None
        }
    }

    /// The best text that we have for an event: its original, if that was disclosed. A transcript's
    /// line is made only to be shown, so its secrets are masked.
    pub(super) fn line(&self, position: usize) -> Cow<'_, str> {
        if let Some((original, _)) = self.disclosed.get(&position) {
            return Cow::Borrowed(original);
        }
        match (
            &self.source,
            self.events.get(position),
            self.entry(position),
        ) {
            (Source::Testigo(text), Some(event), _) if event.is_quoted => {
                json::unquoted(&text.text_at(event.span.clone())).into()
            }
            (Source::Testigo(text), Some(event), _) => text.text_at(event.span.clone()),
            (
                Source::Transcript(transcript),
                _,
                Some(Entry {
                    event, place, turn, ..
                }),
            ) => {
                let line = TranscriptLine {
                    ts: place.time,
                    case_id: &transcript.session_id,
                    turn_id: (*turn > 0).then(|| format!("turn-{turn}")),
                    kind: kind_of(event),
                    actor: event.actor(),
                    payload: Payload(event),
                };
                let line = serde_json::to_string(&line).unwrap_or_default();
                secrets::mask_json(&line, &self.known_secrets).into()
            }
            _ => Cow::Borrowed(""),
        }
    }

    /// Reads an event's line again. For a stub, the members are those that the stub gives.
    pub(super) fn read<T>(&self, position: usize, read: impl FnOnce(EventFields<'_>) -> T) -> T {
        let line = self.line(position);
        let document = Document::parse(&line).ok();
        let root = document.as_ref().map(Document::root).unwrap_or_default();
        let is_stub = self
            .events
            .get(position)
            .is_some_and(|event| event.assurance == Assurance::Stub);
        read(EventFields::of(if is_stub {
            root.get("stub")
        } else {
            root
        }))
    }

    /// For what only Testigo's producers record, such as approvals and commits. A transcript has no payloads.
    pub(super) fn read_payload<T>(&self, position: usize, read: impl FnOnce(Json<'_>) -> T) -> T {
        match self.source {
            Source::Testigo(_) => self.read(position, |line| read(line.payload)),
            Source::Transcript(_) => read(Json::default()),
        }
    }

    /// The command or file that an event is about, or else its tool.
    pub(super) fn target(&self, position: usize) -> String {
        match self.typed(position) {
            Some(SessionEvent::Call(call)) => call.action.target().to_owned(),
            _ => self.read_payload(position, |payload| ActionPart::of(payload).target()),
        }
    }

    /// A prompt's text, or a turn's closing words.
    pub(super) fn words(&self, position: usize) -> Cow<'_, str> {
        match self.typed(position) {
            Some(
                SessionEvent::Prompt { text, .. }
                | SessionEvent::TurnEnd {
                    closing_words: Some(text),
                    ..
                },
            ) => text.into(),
            _ => self.read_payload(position, |it| payload::words(it).into_owned().into()),
        }
    }

    /// The model that is in use from this event on.
    pub(super) fn model(&self, position: usize) -> Option<String> {
        match self.typed(position) {
            Some(SessionEvent::SessionStart { model, .. }) => model.clone(),
            Some(SessionEvent::ModelSwitch { to, .. }) => Some(to.clone()),
            _ => self.read_payload(position, |it| payload::model(it).map(String::from)),
        }
    }

    /// A call's result, or the end of a command that ran in the background.
    pub(super) fn result(&self, position: usize) -> CallResult {
        match self.typed(position) {
            Some(SessionEvent::Result { result, .. }) => {
                CallResult::of(&result.ending, &result.output)
            }
            Some(SessionEvent::BackgroundResult(end)) => CallResult::of(
                &end.ending,
                end.output.as_ref().unwrap_or(&Excerpt::default()),
            ),
            _ => self.read_payload(position, |it| {
                let result = payload::ToolResult(it).read();
                CallResult {
                    is_tree_in_doubt: payload::ToolResult(it).is_tree_in_doubt(),
                    ..CallResult::of(&result.ending, &result.output)
                }
            }),
        }
    }

    /// The positions of the events that pass a test.
    pub(super) fn positions(
        &self,
        test: impl Fn(&Event) -> bool,
    ) -> impl DoubleEndedIterator<Item = usize> {
        self.events
            .iter()
            .enumerate()
            .filter(move |(_, event)| test(event))
            .map(|(position, _)| position)
    }

    /// The positions of the events of a kind that have a payload to read.
    pub(super) fn readable(&self, kind: EventKind) -> impl Iterator<Item = usize> {
        self.positions(move |event| {
            event.summary.kind == kind
                && event.assurance != Assurance::Stub
                && !event.summary.is_blank
        })
    }
}
