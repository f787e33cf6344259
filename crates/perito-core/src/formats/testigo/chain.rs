//! A run of events, pointing into the text that holds them.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;

use perito_encoding::json::{self, Document, Json};
use perito_encoding::text::TextBuffer;
use perito_evidence::formats::testigo::Summary;
use perito_evidence::formats::testigo::fields::EventFields;
use perito_evidence::formats::testigo::link::{Link, Links};
use rayon::prelude::*;

use super::event_summary::{EventKind, EventSummary};
use super::payload::ActionPart;
use crate::report::Citation;
use crate::report::story::Assurance;
use crate::review::TreeState;

pub(crate) type Event = perito_evidence::formats::testigo::event::Event<EventSummary>;

pub(crate) struct Chain {
    /// A statement, or a whole ledger.
    pub(super) source: TextBuffer,
    pub(super) first_seq: u64,
    pub(super) events: Vec<Event>,
    /// By position, the original lines that other files supplied, each with what it replaced.
    pub(super) disclosed: HashMap<usize, (String, Assurance)>,
}

impl Chain {
    pub fn new(source: TextBuffer, first_seq: u64, events: Vec<Event>) -> Self {
        Self {
            source,
            first_seq,
            events,
            disclosed: HashMap::new(),
        }
    }

    /// The events that were read from a transcript, each of which is the line at one span of `text`.
    pub fn of_transcript(text: Vec<u8>, spans: Vec<Range<usize>>) -> Self {
        let source = TextBuffer::new(text);
        let events = spans
            .into_par_iter()
            .map(|span| {
                let mut event = Event::blank(span.clone(), Assurance::Transcript);
                if let Ok(document) = Document::parse(&source.text_at(span)) {
                    let fields = EventFields::of(document.root());
                    event.time = fields.time.as_f64();
                    event.summary = EventSummary::of_line(&fields);
                }
                event
            })
            .collect();
        Self::new(source, 0, events)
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

    /// The best text that we have for an event: its original, if that was disclosed.
    pub(super) fn line(&self, position: usize) -> Cow<'_, str> {
        match (self.disclosed.get(&position), self.events.get(position)) {
            (Some((original, _)), _) => Cow::Borrowed(original),
            (None, Some(event)) => {
                let written = self.source.text_at(event.span.clone());
                if event.is_quoted {
                    json::unquoted(&written).into()
                } else {
                    written
                }
            }
            (None, None) => Cow::Borrowed(""),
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

    pub(super) fn read_payload<T>(&self, position: usize, read: impl FnOnce(Json<'_>) -> T) -> T {
        self.read(position, |line| read(line.payload))
    }

    /// The command or file that an event is about, or else its tool.
    pub(super) fn target(&self, position: usize) -> String {
        self.read_payload(position, |payload| ActionPart::of(payload).target())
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
