//! One event of a chain: its shape, its links and its hash.

use std::ops::Range;

use perito_encoding::digest::{Digest, Hasher};
use perito_encoding::json::{self, Document, Json, Kind};
use perito_encoding::limits;
use perito_encoding::text::TextBuffer;
use rayon::prelude::*;

use super::error::{EventError, EventFault};
use super::fields::{EventFields, is_removed};
use super::link::{Link, Links};
use super::statement::StatementHeader;
use crate::assurance::Assurance;

/// Fewer events than this are not worth handing to another thread.
pub const EVENTS_PER_TASK: usize = 16;
/// How many entries are read before the malformed ones are first counted.
const FIRST_BATCH: usize = 4096;

/// What a caller keeps of each event. A line is parsed once, for its checks, and is lent to these
/// functions then. Nothing that they return has any effect on the checks.
pub trait Summary: Default + Send + Sync {
    fn of_line(line: &EventFields<'_>) -> Self;
    /// `kind` is all that a stub says of its event.
    fn of_stub(kind: Json<'_>) -> Self;
}

/// The events of a packet or a ledger, each with the result of its checks.
pub struct CheckedChain<S> {
    /// `None` for a raw ledger.
    pub header: Option<StatementHeader>,
    /// The signed statement, or the whole ledger.
    pub text: TextBuffer,
    pub first_seq: u64,
    pub events: Vec<Event<S>>,
}

pub struct Event<S> {
    /// The position of its line, or of a stub's entry, in the chain's text.
    pub span: Range<usize>,
    /// Whether the text at `span` is a JSON string that holds the line, as in a packet.
    pub is_quoted: bool,
    pub assurance: Assurance,
    /// Whether it is redacted, and every mark in it stands for a home folder.
    pub only_home_is_redacted: bool,
    /// `None` if the entry is malformed.
    pub links: Option<Links>,
    /// Milliseconds since 1970, by the producer's clock.
    pub time: Option<f64>,
    pub summary: S,
    /// The first thing that is wrong with it.
    pub fault: Option<Box<EventFault>>,
}

/// Where a line comes from, which decides what is checked.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    FullEntry,
    /// A redacted line no longer matches its hash, so the hash is not recomputed.
    RedactedEntry,
    /// Producers differ on the types of a ledger's members, so those are not checked.
    Ledger,
}

impl<S: Summary> Event<S> {
    /// Reads an entry of a packet's `events`. The line is unescaped into `scratch`, which is reused.
    pub fn from_entry(entry: Json<'_>, seq: u64, scratch: &mut Vec<u8>) -> Self {
        let [line, redacted, stub] = entry.pick(["line", "redacted", "stub"]);
        let members = entry.members().count();
        if let (Kind::String, Some(redacted), 2) = (line.kind(), redacted.as_bool(), members) {
            let text = json::unquote(line.raw(), scratch);
            let origin = if redacted {
                Origin::RedactedEntry
            } else {
                Origin::FullEntry
            };
            return Self {
                is_quoted: true,
                ..Self::from_line(&text, line.span(), seq, origin)
            };
        }
        let mut event = Self::blank(entry.span(), Assurance::Stub);
        if !stub.is_object() || members != 1 {
            event.mark_broken(seq, EventError::NotAnEntry);
        } else if let Err(error) = event.read_stub(stub, seq) {
            event.mark_broken(seq, error);
        }
        event
    }

    pub fn from_line(line: &str, span: Range<usize>, seq: u64, origin: Origin) -> Self {
        let assurance = match origin {
            Origin::RedactedEntry => Assurance::Redacted,
            Origin::FullEntry | Origin::Ledger => Assurance::Recomputed,
        };
        let mut event = Self::blank(span, assurance);
        if let Err(error) = event.read_line(line, seq, origin) {
            event.mark_broken(seq, error);
        }
        event
    }

    /// Whether its whole content is known to be what was recorded: it matches its hash, or it was read
    /// from a transcript, which withholds nothing.
    pub fn is_proven(&self) -> bool {
        matches!(
            self.assurance,
            Assurance::Recomputed | Assurance::Disclosed | Assurance::Transcript
        )
    }

    /// Whether a condition may be met on its strength. Testigo redacts the home folder in nearly every
    /// line of work that is done under one, so that redaction alone does not count against a line.
    pub fn is_reliable(&self) -> bool {
        self.is_proven() || (self.only_home_is_redacted && self.assurance == Assurance::Redacted)
    }

    pub fn blank(span: Range<usize>, assurance: Assurance) -> Self {
        Self {
            span,
            is_quoted: false,
            assurance,
            only_home_is_redacted: false,
            links: None,
            time: None,
            summary: S::default(),
            fault: None,
        }
    }

    fn mark_broken(&mut self, seq: u64, error: EventError) {
        self.fault = Some(Box::new(EventFault { seq, error }));
        self.assurance = Assurance::Broken;
    }

    fn read_stub(&mut self, stub: Json<'_>, seq: u64) -> Result<(), EventError> {
        let fields = EventFields::of(stub);
        if fields.kind.exists() && !fields.kind.is_string() {
            return Err(EventError::StubKind {
                found: fields.kind.describe(),
            });
        }
        self.summary = S::of_stub(fields.kind);
        self.links = Some(read_links(&fields, seq)?);
        Ok(())
    }

    fn read_line(&mut self, line: &str, seq: u64, origin: Origin) -> Result<(), EventError> {
        let document = Document::parse(line).map_err(EventError::NotJson)?;
        if !document.root().is_object() {
            return Err(EventError::NotAnObject);
        }
        let fields = EventFields::of(document.root());
        self.time = fields.time.as_f64();
        self.summary = S::of_line(&fields);
        if origin == Origin::RedactedEntry && !is_removed(fields.payload) {
            let marks = line.matches("[REDACTED:").count();
            self.only_home_is_redacted =
                marks > 0 && marks == line.matches("[REDACTED:home]").count();
        }
        let links = read_links(&fields, seq);
        let stated_hash = match &links {
            Ok(links) => Some(links.hash),
            Err(_) => Digest::parse(&fields.hash.text()),
        };
        let hash_check = match stated_hash {
            Some(hash) if origin != Origin::RedactedEntry => check_hash(line, hash),
            _ => Ok(()),
        };
        // A member that was added after the hash may repeat a name too. Testigo reports that as
        // `contentHash`, so a failed hash takes precedence.
        if let (Some(repeated), Ok(())) = (document.repeated_name(), &hash_check) {
            return Err(EventError::RepeatedName(repeated.clone()));
        }
        if origin != Origin::Ledger {
            check_types(&fields)?;
        }
        self.links = Some(links?);
        hash_check
    }
}

/// Reads events on all cores. It goes on past a damaged event, so that a reviewer can see what lies
/// round the damage, but stops once [`limits::MALFORMED_EVENTS`] entries have been malformed.
pub(super) fn read_all<T: Send, S: Summary>(
    mut entries: impl Iterator<Item = T>,
    read: impl Fn(T, usize, &mut Vec<u8>) -> Event<S> + Sync,
) -> Vec<Event<S>> {
    let mut events: Vec<Event<S>> = Vec::new();
    let mut malformed = 0;
    while malformed <= limits::MALFORMED_EVENTS {
        // Each batch is as large as all earlier ones, which bounds the work that junk can cause.
        let start = events.len();
        let batch: Vec<T> = entries.by_ref().take(start.max(FIRST_BATCH)).collect();
        if batch.is_empty() {
            break;
        }
        let batch = batch
            .into_par_iter()
            .enumerate()
            .with_min_len(EVENTS_PER_TASK);
        events.par_extend(batch.map_init(Vec::new, |scratch, (offset, entry)| {
            read(entry, start + offset, scratch)
        }));
        malformed += events
            .iter()
            .skip(start)
            .filter(|event| event.links.is_none())
            .count();
    }
    events
}

/// Testigo's verifier allows three actors, but its reference producer writes others, so any string
/// is accepted here.
fn check_types(fields: &EventFields<'_>) -> Result<(), EventError> {
    let is_optional_string = |value: Json<'_>| !value.exists() || value.is_string();
    let expectations = [
        (
            "ts",
            fields.time,
            fields.time.as_integer().is_some(),
            "an integer",
        ),
        ("caseId", fields.case, fields.case.is_string(), "a string"),
        ("kind", fields.kind, fields.kind.is_string(), "a string"),
        ("actor", fields.actor, fields.actor.is_string(), "a string"),
        (
            "payload",
            fields.payload,
            fields.payload.is_object(),
            "an object",
        ),
        (
            "turnId",
            fields.turn,
            is_optional_string(fields.turn),
            "a string",
        ),
        (
            "termId",
            fields.terminal,
            is_optional_string(fields.terminal),
            "a string",
        ),
        (
            "sessionId",
            fields.session,
            is_optional_string(fields.session),
            "a string",
        ),
    ];
    for (member, value, fits, expected) in expectations {
        if !fits {
            return Err(EventError::MemberType {
                member,
                expected,
                found: value.describe(),
            });
        }
    }
    Ok(())
}

fn read_links(fields: &EventFields<'_>, seq: u64) -> Result<Links, EventError> {
    if fields.seq.as_count() != Some(seq) {
        return Err(EventError::OutOfSequence {
            found: fields.seq.describe(),
        });
    }
    let not_a_hash = |member: &'static str, value: Json<'_>| EventError::MemberType {
        member,
        expected: "64 lower-case hex digits",
        found: value.describe(),
    };
    Ok(Links {
        hash: Digest::parse(&fields.hash.text()).ok_or_else(|| not_a_hash("hash", fields.hash))?,
        previous: Link::read(fields.previous)
            .ok_or_else(|| not_a_hash("prevHash", fields.previous))?,
    })
}

/// An event's hash is the SHA-256 of its line without the 64 digits of its last member, `hash`.
fn check_hash(line: &str, stated: Digest) -> Result<(), EventError> {
    let digits = position_of_hash(line).ok_or(EventError::HashIsNotLast)?;
    if line.get(digits.clone()).and_then(Digest::parse) != Some(stated) {
        return Err(EventError::HashIsNotLast);
    }
    let mut hasher = Hasher::default();
    hasher.update(line.get(..digits.start).unwrap_or_default());
    hasher.update(line.get(digits.end..).unwrap_or_default());
    let computed = hasher.finish();
    if computed != stated {
        return Err(EventError::ContentChanged { computed, stated });
    }
    Ok(())
}

/// Where the digits are in a line that ends in `"hash":"…"}`.
fn position_of_hash(line: &str) -> Option<Range<usize>> {
    // The line has been parsed already, so any ASCII white space outside its strings is JSON's.
    let through_digits = line
        .trim_ascii_end()
        .strip_suffix('}')?
        .trim_ascii_end()
        .strip_suffix('"')?;
    let start = through_digits.len().checked_sub(64)?;
    let through_name = through_digits
        .get(..start)?
        .strip_suffix('"')?
        .trim_ascii_end()
        .strip_suffix(':')?;
    through_name
        .trim_ascii_end()
        .ends_with("\"hash\"")
        .then_some(start..through_digits.len())
}

/// Marks each event that does not link to the one before it. Testigo checks the link before the
/// hash, so this replaces a fault in the event's hash.
pub(super) fn check_links<S: Summary>(events: &mut [Event<S>], first_seq: u64, start: Link) {
    let mut previous = Some(start);
    for (seq, event) in (first_seq..).zip(events) {
        if let (Some(links), Some(expected)) = (event.links, previous)
            && links.previous != expected
        {
            event.mark_broken(
                seq,
                EventError::BrokenLink {
                    expected,
                    found: links.previous,
                },
            );
        }
        previous = event.links.map(|links| Link::Event(links.hash));
    }
}
