//! The checks on a packet's signed statement.

use rayon::prelude::*;

use super::event::{self, Event, Link};
use super::process_context::{self, Calendar, Context};
use super::steps::{Failure, Step};
use super::{Profile, SESSION_CHAIN_PREDICATE, TESTIGO_PREDICATE};
use crate::crypto::digest::Digest;
use crate::crypto::intoto::{self, Subject};
use crate::encoding::json::{Document, Json, Kind};
use crate::encoding::text::plural;
use crate::limits;
use crate::report::story::Assurance;

/// Fewer entries than this are not worth handing to another thread.
pub(super) const EVENTS_PER_TASK: usize = 256;

/// What a statement says besides its events.
#[derive(Default)]
pub(crate) struct StatementHeader {
    pub project: String,
    pub generator: String,
    /// `None` for an export of the whole ledger.
    pub case: Option<String>,
    pub exported_at: Option<f64>,
    pub ledger_head: Option<u64>,
    pub ledger_head_hash: Option<Digest>,
    pub git_commit: Option<String>,
    pub context: Context,
}

/// A statement, read as far as it can be, with the first check that it fails.
#[derive(Default)]
pub(crate) struct Statement {
    pub header: StatementHeader,
    pub first_seq: u64,
    pub events: Vec<Event>,
    pub failure: Option<Failure>,
}

struct Range {
    first_seq: u64,
    start: Link,
}

impl Statement {
    pub fn read(text: &str, profile: Option<Profile>) -> Self {
        let document = match Document::parse(text) {
            Ok(document) => document,
            Err(error) => {
                return Self::failed(Step::Payload.fails_to_parse("The signed payload", &error));
            }
        };
        let predicate = document.root().get("predicate");
        let (range, list) = (predicate.get("range"), predicate.get("events"));
        let entries: Vec<_> = list.items().take(limits::EVENTS + 1).collect();
        if entries.len() > limits::EVENTS {
            return Self::failed(Failure::too_many_events());
        }
        // Every entry is read whatever else fails, so that a reviewer can be shown where the damage is.
        let first_seq = range.get("fromSeq").as_count().unwrap_or(0);
        let read = |scratch: &mut Vec<u8>, (index, entry)| {
            Event::from_entry(entry, first_seq + index as u64, scratch)
        };
        let entries = entries
            .into_par_iter()
            .enumerate()
            .with_min_len(EVENTS_PER_TASK);
        let (digest, events) = rayon::join(
            || list.stringified_digest(),
            || entries.map_init(Vec::new, read).collect(),
        );

        let mut statement = Self {
            header: StatementHeader::read(document.root()),
            first_seq,
            events,
            failure: None,
        };
        statement.failure = statement.check(&document, digest, profile).err();
        statement
    }

    fn failed(failure: Failure) -> Self {
        Self {
            failure: Some(failure),
            ..Self::default()
        }
    }

    /// Steps 6 to 19 of upstream's verifier.
    fn check(
        &mut self,
        document: &Document<'_>,
        digest: Digest,
        profile: Option<Profile>,
    ) -> Result<(), Failure> {
        let root = document.root();
        let [statement_type, predicate_type, predicate, subjects] =
            root.pick(["_type", "predicateType", "predicate", "subject"]);
        Step::Payload.require(root.is_object(), || {
            "The signed payload is not a JSON object.".into()
        })?;
        if let Some(repeated) = document.repeated_name() {
            return Err(Step::Payload.fails(format!("In the signed payload, {repeated}.")));
        }
        Step::StatementType.require(statement_type.is(intoto::STATEMENT_TYPE), || {
            format!(
                "The statement's type is {}, not {}.",
                statement_type.describe(),
                intoto::STATEMENT_TYPE
            )
        })?;
        check_predicate_type(predicate_type, profile)?;
        check_predicate(predicate, profile)?;
        let redactions = read_redaction_count(predicate.get("redactionCount"), profile)?;
        let subjects = Subject::read_all(subjects)
            .filter(|subjects| subjects.iter().all(|subject| subject.name.is_some()));
        let subjects = subjects.ok_or_else(|| {
            Step::Subject.fails("There must be subjects, each with a name and a digest.")
        })?;
        Step::Events.require(predicate.get("events").is_array(), || {
            "The predicate has no list of events.".into()
        })?;
        let range = read_range(predicate.get("range"), self.events.len())?;

        event::check_links(&mut self.events, range.first_seq, range.start);
        self.check_entries(|step| step < Step::Digest)?;
        check_digest(&subjects, predicate.get("evidence"), digest, profile)?;
        self.check_entries(|step| step > Step::Digest)?;
        self.check_redaction_count(redactions)?;
        process_context::check(predicate)?;
        process_context::check_window(predicate, &self.events)
    }

    fn check_entries(&self, is_due: impl Fn(Step) -> bool) -> Result<(), Failure> {
        let mut faults = self
            .events
            .iter()
            .filter_map(|event| event.fault.as_deref());
        faults
            .find(|fault| is_due(fault.step))
            .map_or(Ok(()), |fault| Err(fault.clone()))
    }

    fn check_redaction_count(&self, stated: f64) -> Result<(), Failure> {
        let found = self
            .events
            .iter()
            .filter(|event| event.assurance == Assurance::Redacted)
            .count();
        Step::RedactionCount.require(stated == found as f64, || {
            let mut message = format!(
                "The packet states {stated} redactions, but has {}.",
                plural(found, "redacted event")
            );
            if stated > found as f64 && miscounts_redactions(&self.header.generator) {
                message.push_str(
                    " The likely cause is a known miscount in agent-console before 0.79, which counted every \
                     replaced secret. Ask for a new export from a later version.",
                );
            }
            message
        })
    }
}

impl StatementHeader {
    fn read(statement: Json<'_>) -> Self {
        let predicate = statement.get("predicate");
        let [project, generator, case, millis, date, head] = predicate.pick([
            "project",
            "generator",
            "caseId",
            "exportedAtMs",
            "exportedAt",
            "ledgerHead",
        ]);
        let mut commits = statement
            .get("subject")
            .items()
            .filter_map(|subject| subject.get("digest").get("gitCommit").as_str());
        Self {
            project: project.text().into(),
            generator: generator.text().into(),
            case: case.as_str().map(Into::into),
            exported_at: millis
                .as_f64()
                .or_else(|| process_context::millis(date, Calendar::Strict)),
            ledger_head: head.get("seq").as_count(),
            ledger_head_hash: Digest::parse(&head.get("hash").text()),
            git_commit: commits.next().map(Into::into),
            context: Context::read(predicate),
        }
    }
}

fn miscounts_redactions(generator: &str) -> bool {
    let minor = generator
        .strip_prefix("agent-console/0.")
        .and_then(|version| version.split('.').next()?.parse().ok());
    minor.is_some_and(|minor: u32| minor < 79)
}

fn check_predicate_type(found: Json<'_>, profile: Option<Profile>) -> Result<(), Failure> {
    let (expected, other, advice) = match profile {
        None => (
            TESTIGO_PREDICATE,
            SESSION_CHAIN_PREDICATE,
            " If you expect that draft, choose the session-chain profile.",
        ),
        Some(Profile::SessionChain) => (
            SESSION_CHAIN_PREDICATE,
            TESTIGO_PREDICATE,
            " This packet needs no profile.",
        ),
    };
    Step::PredicateType.require(found.is(expected), || {
        format!(
            "The predicate's type is {}, not {expected}.{}",
            found.describe(),
            if found.is(other) { advice } else { "" }
        )
    })
}

fn check_predicate(predicate: Json<'_>, profile: Option<Profile>) -> Result<(), Failure> {
    Step::Predicate.require(predicate.is_object(), || {
        format!("The predicate is {}, not an object.", predicate.describe())
    })?;
    let expect = |name: &str, expected: &str, fits: &dyn Fn(Json<'_>) -> bool| {
        let value = predicate.get(name);
        Step::Predicate.require(fits(value), || {
            format!(
                "The predicate needs {expected} as its {name}, which is {}.",
                value.describe()
            )
        })
    };
    let is_integer = |value: Json<'_>| value.as_integer().is_some();
    if profile.is_some() {
        let date = predicate.get("exportedAt");
        Step::ExportedAt.require(process_context::millis(date, Calendar::Strict).is_some(), || {
            format!(
                "The export time must be a real instant such as 2026-07-16T16:48:43Z, and is {}.",
                date.describe()
            )
        })?;
    }
    for name in ["project", "generator"] {
        expect(name, "a string", &|value| {
            value.is_string() || (profile.is_some() && !value.exists())
        })?;
    }
    expect("exportedAtMs", "an integer", &|value| {
        profile.is_some() || is_integer(value)
    })?;
    expect("caseId", "a string or null", &|value| {
        value.is_absent_or_null() || value.is_string()
    })?;
    expect(
        "ledgerHead",
        "an object with a number and a hash",
        &|head| {
            let [seq, hash] = head.pick(["seq", "hash"]);
            matches!(head.kind(), Kind::Absent | Kind::Object)
                && (seq.is_absent_or_null() || is_integer(seq))
                && (hash.is_absent_or_null() || hash.is_string())
        },
    )
}

fn read_redaction_count(count: Json<'_>, profile: Option<Profile>) -> Result<f64, Failure> {
    let read = if count.exists() || profile.is_some() {
        count.as_integer()
    } else {
        Some(0.0)
    };
    read.filter(|count| *count >= 0.0).ok_or_else(|| {
        Step::RedactionCountType.fails(format!(
            "The number of redactions must be a count, and is {}.",
            count.describe()
        ))
    })
}

fn read_range(range: Json<'_>, entries: usize) -> Result<Range, Failure> {
    let [from, to, before] = range.pick(["fromSeq", "toSeq", "prevHashBefore"]);
    let bounds = from
        .as_count()
        .zip(to.as_count())
        .filter(|(from, to)| from <= to);
    let (first_seq, last_seq) = bounds.ok_or_else(|| {
        Step::Range.fails(format!(
            "The range must run upwards between two counts, and runs from {} to {}.",
            from.describe(),
            to.describe()
        ))
    })?;
    Step::Range.require(last_seq - first_seq + 1 == entries as u64, || {
        format!(
            "The range runs from #{first_seq} to #{last_seq}, but the packet has {}.",
            plural(entries, "event")
        )
    })?;
    let start = Link::read(before)
        .filter(|start| (*start == Link::Genesis) == (first_seq == 0))
        .ok_or_else(|| {
            let expected = if first_seq == 0 { "genesis" } else { "a hash" };
            Step::Range.fails(format!(
                "A range from #{first_seq} must follow {expected}, and this follows {}.",
                before.describe()
            ))
        })?;
    Ok(Range { first_seq, start })
}

fn check_digest(
    subjects: &[Subject],
    evidence: Json<'_>,
    digest: Digest,
    profile: Option<Profile>,
) -> Result<(), Failure> {
    let computed = digest.to_string();
    let require = |stated: Option<&str>| {
        Step::Digest.require(stated == Some(&computed), || {
            let stated = stated.map_or("no SHA-256".into(), |stated| crate::encoding::text::clip(stated, 64));
            format!("The events are not the ones that the statement names: they hash to {computed}, and it gives {stated}.")
        })
    };
    let bound: Vec<_> = match (profile, evidence.get("name").as_str()) {
        (None, _) => subjects.iter().take(1).collect(),
        (Some(Profile::SessionChain), _) if !evidence.exists() => subjects.iter().collect(),
        (Some(Profile::SessionChain), None) => {
            return Err(Step::Digest.fails("The predicate's evidence has no name."));
        }
        // The other subjects are what the session produced: signed, but nothing here can check them.
        (Some(Profile::SessionChain), name) => {
            require(evidence.get("digest").get("sha256").as_str().as_deref())?;
            subjects
                .iter()
                .filter(|subject| subject.name.as_deref() == name.as_deref())
                .collect()
        }
    };
    bound
        .into_iter()
        .try_for_each(|subject| require(subject.digest("sha256")))
}
