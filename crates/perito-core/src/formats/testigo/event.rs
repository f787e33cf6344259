//! One event of a chain: its shape, its links and its hash.

use std::fmt;
use std::ops::Range;

use super::event_summary::EventSummary;
use super::steps::{Failure, Step};
use crate::crypto::digest::{Digest, Hasher};
use crate::encoding::json::{self, Document, Json, Kind};
use crate::report::story::Assurance;

/// What an event points back to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Link {
    Genesis,
    Event(Digest),
}

impl Link {
    pub fn read(value: Json<'_>) -> Option<Self> {
        let text = value.as_str()?;
        if text == "genesis" {
            Some(Self::Genesis)
        } else {
            Digest::parse(&text).map(Self::Event)
        }
    }
}

impl fmt::Display for Link {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Genesis => f.write_str("genesis"),
            Self::Event(hash) => f.write_str(&hash.short()),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Links {
    pub previous: Link,
    pub hash: Digest,
}

pub(crate) struct Event {
    /// Where its line, or for a stub its entry, lies in the chain's text.
    pub span: Range<usize>,
    /// Whether that place is a JSON string that holds the line.
    pub is_quoted: bool,
    pub assurance: Assurance,
    /// `None` only if it is broken.
    pub links: Option<Links>,
    pub summary: EventSummary,
    /// The first thing wrong with it, taken alone.
    pub fault: Option<Box<Failure>>,
}

/// Where a line comes from, which decides what is asked of it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Origin {
    FullEntry,
    RedactedEntry,
    /// Producers differ on the types of a bare ledger's members, so only the chain is checked.
    Ledger,
}

impl Event {
    /// Reads an entry of a packet's `events`. `scratch` is reused for its line.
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
        let [own_seq, previous, hash, kind] = stub.pick(["seq", "prevHash", "hash", "kind"]);
        let outcome = if !stub.is_object() || members != 1 {
            Err(Step::Entry.fails("is neither {line, redacted} nor {stub}."))
        } else if kind.exists() && !kind.is_string() {
            Err(Step::Entry.fails(format!(
                "is a stub whose kind is {}, not a string.",
                kind.describe()
            )))
        } else {
            event.summary = EventSummary::of_stub(kind);
            read_links(own_seq, previous, hash, seq).map(|links| event.links = Some(links))
        };
        event.concluded(outcome, seq)
    }

    pub fn from_line(line: &str, span: Range<usize>, seq: u64, origin: Origin) -> Self {
        let assurance = if origin == Origin::RedactedEntry {
            Assurance::Redacted
        } else {
            Assurance::Recomputed
        };
        let mut event = Self::blank(span, assurance);
        let outcome = event.read_line(line, seq, origin);
        event.concluded(outcome, seq)
    }

    /// Marks it as broken, unless an earlier check already found fault with it.
    pub fn break_with(&mut self, failure: Failure, seq: u64) {
        if self
            .fault
            .as_ref()
            .is_none_or(|fault| fault.step > failure.step)
        {
            let message = format!("Event #{seq} {}", failure.message);
            self.fault = Some(Box::new(Failure {
                message,
                seq: Some(seq),
                ..failure
            }));
            self.assurance = Assurance::Broken;
        }
    }

    /// Whether its whole content is known to be what was hashed.
    pub fn is_proven(&self) -> bool {
        matches!(self.assurance, Assurance::Recomputed | Assurance::Disclosed)
    }

    fn blank(span: Range<usize>, assurance: Assurance) -> Self {
        Self {
            span,
            is_quoted: false,
            assurance,
            links: None,
            summary: EventSummary::default(),
            fault: None,
        }
    }

    fn concluded(mut self, outcome: Result<(), Failure>, seq: u64) -> Self {
        if let Err(failure) = outcome {
            self.break_with(failure, seq);
        }
        self
    }

    fn read_line(&mut self, line: &str, seq: u64, origin: Origin) -> Result<(), Failure> {
        let document = Document::parse(line)
            .map_err(|error| Step::Entry.fails_to_parse("has a line that", &error))?;
        let members = EventFields::of(document.root());
        Step::Entry.require(document.root().is_object(), || {
            "has a line that is not a JSON object.".into()
        })?;
        self.summary = EventSummary::of(&members);
        let links = read_links(members.seq, members.previous, members.hash, seq);
        let stated = links
            .as_ref()
            .map(|links| links.hash)
            .ok()
            .or_else(|| Digest::parse(&members.hash.text()));
        let seal = stated
            .filter(|_| origin != Origin::RedactedEntry)
            .map_or(Ok(()), |hash| check_seal(line, hash));
        // A member added after the hash is a repeated name too, and upstream calls that `contentHash`.
        if let Some(repeated) = document.repeated_name().filter(|_| seal.is_ok()) {
            return Err(Step::Entry.fails(format!("is ambiguous: {repeated}.")));
        }
        if origin != Origin::Ledger {
            members.check_types()?;
        }
        self.links = Some(links?);
        seal
    }
}

/// The members of an event's line.
pub(crate) struct EventFields<'a> {
    pub seq: Json<'a>,
    pub time: Json<'a>,
    pub case: Json<'a>,
    pub turn: Json<'a>,
    pub kind: Json<'a>,
    pub terminal: Json<'a>,
    pub session: Json<'a>,
    pub actor: Json<'a>,
    pub payload: Json<'a>,
    pub previous: Json<'a>,
    pub hash: Json<'a>,
}

impl<'a> EventFields<'a> {
    pub fn of(line: Json<'a>) -> Self {
        let [
            seq,
            time,
            case,
            turn,
            kind,
            terminal,
            session,
            actor,
            payload,
            previous,
            hash,
        ] = line.pick([
            "seq",
            "ts",
            "caseId",
            "turnId",
            "kind",
            "termId",
            "sessionId",
            "actor",
            "payload",
            "prevHash",
            "hash",
        ]);
        Self {
            seq,
            time,
            case,
            turn,
            kind,
            terminal,
            session,
            actor,
            payload,
            previous,
            hash,
        }
    }

    /// Upstream allows three actors, but its own reference producer writes others, so any string will do.
    fn check_types(&self) -> Result<(), Failure> {
        let optional = |value: Json<'_>| !value.exists() || value.is_string();
        let expectations = [
            (
                "ts",
                self.time,
                self.time.as_integer().is_some(),
                "an integer",
            ),
            ("caseId", self.case, self.case.is_string(), "a string"),
            ("kind", self.kind, self.kind.is_string(), "a string"),
            ("actor", self.actor, self.actor.is_string(), "a string"),
            (
                "payload",
                self.payload,
                self.payload.is_object(),
                "an object",
            ),
            ("turnId", self.turn, optional(self.turn), "a string"),
            ("termId", self.terminal, optional(self.terminal), "a string"),
            (
                "sessionId",
                self.session,
                optional(self.session),
                "a string",
            ),
        ];
        expectations
            .into_iter()
            .try_for_each(|(name, value, fits, expected)| {
                Step::Entry.require(fits, || {
                    format!(
                        "needs {expected} as its {name}, which is {}.",
                        value.describe()
                    )
                })
            })
    }
}

fn read_links(
    own_seq: Json<'_>,
    previous: Json<'_>,
    hash: Json<'_>,
    seq: u64,
) -> Result<Links, Failure> {
    Step::Sequence.require(own_seq.as_count() == Some(seq), || {
        format!(
            "should come next, but the number there is {}: an event is missing, repeated or moved.",
            own_seq.describe()
        )
    })?;
    let malformed = |name, value: Json<'_>| {
        Step::Entry.fails(format!(
            "needs 64 lower-case hex digits as its {name}, which is {}.",
            value.describe()
        ))
    };
    Ok(Links {
        hash: Digest::parse(&hash.text()).ok_or_else(|| malformed("hash", hash))?,
        previous: Link::read(previous).ok_or_else(|| malformed("prevHash", previous))?,
    })
}

/// A line is sealed by the SHA-256 of all its bytes but the 64 digits of its final member, `hash`.
fn check_seal(line: &str, stated: Digest) -> Result<(), Failure> {
    let digits = seal_digits(line)
        .filter(|digits| line.get(digits.clone()).and_then(Digest::parse) == Some(stated));
    let digits = digits.ok_or_else(|| {
        Step::ContentHash.fails(
            "does not end in its hash, so something was added, reordered or respelled after it was recorded.",
        )
    })?;
    let mut hasher = Hasher::default();
    hasher.update(line.get(..digits.start).unwrap_or_default());
    hasher.update(line.get(digits.end..).unwrap_or_default());
    let computed = hasher.finish();
    Step::ContentHash.require(computed == stated, || {
        format!(
            "was changed after it was recorded: its content hashes to {}, not to {}",
            computed.short(),
            stated.short()
        )
    })
}

fn seal_digits(line: &str) -> Option<Range<usize>> {
    // The line has parsed, so any ASCII white space outside strings is JSON's.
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

/// Breaks each event that does not link to the one before it.
pub(super) fn check_links(events: &mut [Event], first_seq: u64, start: Link) {
    let mut expected = Some(start);
    for (seq, event) in (first_seq..).zip(events) {
        if let Some((links, expected)) = event
            .links
            .zip(expected)
            .filter(|(links, expected)| links.previous != *expected)
        {
            let message = format!(
                "links to {}, but what comes before it is {expected}",
                links.previous
            );
            event.break_with(Step::Linkage.fails(message), seq);
        }
        expected = event.links.map(|links| Link::Event(links.hash));
    }
}
