//! The checks on a packet's signed statement.

use perito_encoding::digest::Digest;
use perito_encoding::json::{Document, Json, Kind, MemberOrder};
use perito_encoding::limits;
use perito_encoding::text::clip;

use super::error::PacketError;
use super::event::{self, Event, Summary};
use super::head::Head;
use super::link::Link;
use super::names::{Profile, SESSION_CHAIN_PREDICATE, TESTIGO_PREDICATE};
use super::process_context::{self, Calendar, Context};
use super::steps::Progress;
use crate::assurance::Assurance;
use crate::check_code::CheckCode;
use crate::crypto::intoto::{self, Subject};

/// What a statement says besides its events.
#[derive(Default)]
pub struct StatementHeader {
    pub project: String,
    pub generator: String,
    /// `None` for an export of the whole ledger.
    pub case: Option<String>,
    /// Milliseconds since 1970, by the producer's clock.
    pub exported_at: Option<f64>,
    /// The number of the ledger's last event at the time of the export.
    pub ledger_head: Option<u64>,
    pub ledger_head_hash: Option<Digest>,
    pub git_commit: Option<String>,
    pub context: Context,
}

/// A statement, read as far as it can be, with the steps that it passed and the one that it failed.
#[derive(Default)]
pub struct Statement<S> {
    pub header: StatementHeader,
    pub first_seq: u64,
    pub events: Vec<Event<S>>,
    pub progress: Progress,
    pub failure: Option<PacketError>,
}

impl<S: Summary> Statement<S> {
    pub fn check(text: &str, profile: Option<Profile>) -> Self {
        let document = match Document::parse(text) {
            Ok(document) => document,
            Err(error) => return Self::unreadable(PacketError::PayloadNotJson(error)),
        };
        let predicate = document.root().get("predicate");
        let entries = predicate.get("events");
        if entries.items().nth(limits::EVENTS).is_some() {
            return Self::unreadable(PacketError::TooManyEvents);
        }
        // The entries are read before any step can fail, so that a reviewer can be shown the damage.
        let first_seq = predicate
            .get("range")
            .get("fromSeq")
            .as_count()
            .unwrap_or(0);
        let read = |entry: Json<'_>, index: usize, scratch: &mut Vec<u8>| {
            Event::from_entry(entry, first_seq + index as u64, scratch)
        };
        let (digest, events) = rayon::join(
            || Digest::of_json(entries, MemberOrder::JavaScript),
            || event::read_all(entries.items(), read),
        );

        let mut statement = Self {
            header: StatementHeader::read(document.root()),
            first_seq,
            events,
            ..Self::default()
        };
        statement.failure = statement.run_steps(&document, digest, profile).err();
        statement
    }

    fn unreadable(error: PacketError) -> Self {
        Self {
            failure: Some(error),
            ..Self::default()
        }
    }

    /// Steps 6 to 19 of Testigo's verifier. `digest` is that of the list of events.
    fn run_steps(
        &mut self,
        document: &Document<'_>,
        digest: Digest,
        profile: Option<Profile>,
    ) -> Result<(), PacketError> {
        use CheckCode as Code;

        let Self {
            header,
            events,
            progress,
            first_seq,
            ..
        } = self;
        let [statement_type, predicate_type, predicate, subjects] =
            document
                .root()
                .pick(["_type", "predicateType", "predicate", "subject"]);

        progress.step(Code::Payload, check_payload(document))?;
        progress.step(Code::StatementType, check_statement_type(statement_type))?;
        progress.step(
            Code::PredicateType,
            check_predicate_type(predicate_type, profile),
        )?;
        progress.step(Code::Predicate, check_predicate(predicate, profile))?;
        let stated_redactions = read_redaction_count(predicate.get("redactionCount"), profile)?;
        let subjects = progress.step(Code::Subject, read_subjects(subjects))?;
        let entries = progress.step(Code::Events, count_entries(predicate.get("events")))?;
        let start = progress.step(Code::Range, check_range(predicate.get("range"), entries))?;
        event::check_links(events, *first_seq, start);
        progress.steps(
            &[Code::Entry, Code::Sequence],
            check_entries_are_well_formed(events),
        )?;
        progress.step(
            Code::Digest,
            check_digest(&subjects, predicate.get("evidence"), digest, profile),
        )?;
        progress.steps(&[Code::Linkage, Code::ContentHash], check_hashes(events))?;
        progress.step(
            Code::RedactionCount,
            check_redaction_count(stated_redactions, events, &header.generator),
        )?;
        progress.step(Code::ProcessContext, process_context::check(predicate))?;
        progress.step(
            Code::Timestamps,
            process_context::check_window(predicate, events),
        )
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
        let git_commit = statement
            .get("subject")
            .items()
            .find_map(|subject| subject.get("digest").get("gitCommit").as_str());
        Self {
            project: project.text().into(),
            generator: generator.text().into(),
            case: case.as_str().map(Into::into),
            exported_at: millis
                .as_f64()
                .or_else(|| process_context::millis(date, Calendar::Strict)),
            ledger_head: head.get("seq").as_count(),
            ledger_head_hash: Digest::parse(&head.get("hash").text()),
            git_commit: git_commit.map(Into::into),
            context: Context::read(predicate),
        }
    }

    /// The ledger's last event at the time of the export, if the statement names it.
    pub fn head(&self) -> Option<Head> {
        Some(Head {
            seq: self.ledger_head?,
            hash: self.ledger_head_hash?,
        })
    }
}

fn check_payload(document: &Document<'_>) -> Result<(), PacketError> {
    if !document.root().is_object() {
        return Err(PacketError::PayloadNotAnObject);
    }
    match document.repeated_name() {
        Some(repeated) => Err(PacketError::RepeatedName(repeated.clone())),
        None => Ok(()),
    }
}

fn check_statement_type(found: Json<'_>) -> Result<(), PacketError> {
    if found.is(intoto::STATEMENT_TYPE) {
        return Ok(());
    }
    Err(PacketError::StatementType {
        found: found.describe(),
    })
}

fn check_predicate_type(found: Json<'_>, profile: Option<Profile>) -> Result<(), PacketError> {
    let expected = match profile {
        None => TESTIGO_PREDICATE,
        Some(Profile::SessionChain) => SESSION_CHAIN_PREDICATE,
    };
    if found.is(expected) {
        return Ok(());
    }
    let advice = match &*found.text() {
        SESSION_CHAIN_PREDICATE => " If you expect that draft, choose the session-chain profile.",
        TESTIGO_PREDICATE => " This packet needs no profile.",
        _ => "",
    };
    Err(PacketError::PredicateType {
        expected,
        found: found.describe(),
        advice,
    })
}

fn check_predicate(predicate: Json<'_>, profile: Option<Profile>) -> Result<(), PacketError> {
    if !predicate.is_object() {
        return Err(PacketError::PredicateNotAnObject {
            found: predicate.describe(),
        });
    }
    let is_draft = profile == Some(Profile::SessionChain);
    let [project, generator, millis, date, case, head] = predicate.pick([
        "project",
        "generator",
        "exportedAtMs",
        "exportedAt",
        "caseId",
        "ledgerHead",
    ]);
    if is_draft && process_context::millis(date, Calendar::Strict).is_none() {
        return Err(PacketError::ExportedAt {
            found: date.describe(),
        });
    }
    let is_name = |value: Json<'_>| value.is_string() || (is_draft && !value.exists());
    let expectations = [
        ("project", is_name(project), "a string"),
        ("generator", is_name(generator), "a string"),
        (
            "exportedAtMs",
            is_draft || millis.as_integer().is_some(),
            "an integer",
        ),
        (
            "caseId",
            case.is_absent_or_null() || case.is_string(),
            "a string or null",
        ),
        (
            "ledgerHead",
            is_ledger_head(head),
            "an object with a number and a hash",
        ),
    ];
    for (member, fits, expected) in expectations {
        if !fits {
            return Err(PacketError::PredicateMember {
                member,
                expected,
                found: predicate.get(member).describe(),
            });
        }
    }
    Ok(())
}

fn is_ledger_head(head: Json<'_>) -> bool {
    let [seq, hash] = head.pick(["seq", "hash"]);
    matches!(head.kind(), Kind::Absent | Kind::Object)
        && (seq.is_absent_or_null() || seq.as_integer().is_some())
        && (hash.is_absent_or_null() || hash.is_string())
}

/// Only the draft profile requires the count. Elsewhere a missing one means zero.
fn read_redaction_count(count: Json<'_>, profile: Option<Profile>) -> Result<f64, PacketError> {
    if !count.exists() && profile.is_none() {
        return Ok(0.0);
    }
    match count.as_integer() {
        Some(count) if count >= 0.0 => Ok(count),
        _ => Err(PacketError::RedactionCountType {
            found: count.describe(),
        }),
    }
}

fn read_subjects(subjects: Json<'_>) -> Result<Vec<Subject>, PacketError> {
    match Subject::read_all(subjects) {
        Some(subjects) if subjects.iter().all(|subject| subject.name.is_some()) => Ok(subjects),
        _ => Err(PacketError::Subjects),
    }
}

fn count_entries(entries: Json<'_>) -> Result<usize, PacketError> {
    if entries.is_array() {
        Ok(entries.items().count())
    } else {
        Err(PacketError::NoEvents)
    }
}

/// Returns what the first event must link to.
fn check_range(range: Json<'_>, entries: usize) -> Result<Link, PacketError> {
    let [from, to, before] = range.pick(["fromSeq", "toSeq", "prevHashBefore"]);
    let (first, last) = match (from.as_count(), to.as_count()) {
        (Some(first), Some(last)) if first <= last => (first, last),
        _ => {
            return Err(PacketError::RangeBounds {
                from: from.describe(),
                to: to.describe(),
            });
        }
    };
    if last - first + 1 != entries as u64 {
        return Err(PacketError::RangeLength {
            first,
            last,
            entries,
        });
    }
    match (first, Link::read(before)) {
        (0, Some(start @ Link::Genesis)) | (1.., Some(start @ Link::Event(_))) => Ok(start),
        _ => Err(PacketError::RangeStart {
            first,
            found: before.describe(),
        }),
    }
}

fn check_entries_are_well_formed<S: Summary>(events: &[Event<S>]) -> Result<(), PacketError> {
    let mut faults = events.iter().filter_map(|event| event.fault.as_deref());
    match faults.find(|fault| fault.error.is_malformed()) {
        Some(fault) => Err(PacketError::Event(fault.clone())),
        None => Ok(()),
    }
}

fn check_hashes<S: Summary>(events: &[Event<S>]) -> Result<(), PacketError> {
    match events.iter().find_map(|event| event.fault.as_deref()) {
        Some(fault) => Err(PacketError::Event(fault.clone())),
        None => Ok(()),
    }
}

/// Checks that the subjects which stand for the list of events have its digest. In a Testigo packet
/// that is the first subject. In the session-chain draft it is those that `evidence` names.
fn check_digest(
    subjects: &[Subject],
    evidence: Json<'_>,
    computed: Digest,
    profile: Option<Profile>,
) -> Result<(), PacketError> {
    let compare = |stated: Option<&str>| {
        if stated == Some(&computed.to_string()) {
            return Ok(());
        }
        let stated = stated.map_or("no SHA-256".into(), |stated| clip(stated, 64).into_owned());
        Err(PacketError::Digest { computed, stated })
    };
    let event_subjects: Vec<&Subject> = match (profile, evidence.get("name").as_str()) {
        (None, _) => subjects.iter().take(1).collect(),
        (Some(Profile::SessionChain), _) if !evidence.exists() => subjects.iter().collect(),
        (Some(Profile::SessionChain), None) => return Err(PacketError::EvidenceWithoutName),
        // The other subjects are files that the session produced. The packet does not contain them.
        (Some(Profile::SessionChain), name) => {
            compare(evidence.get("digest").get("sha256").as_str().as_deref())?;
            subjects
                .iter()
                .filter(|subject| subject.name.as_deref() == name.as_deref())
                .collect()
        }
    };
    for subject in event_subjects {
        compare(subject.digest("sha256"))?;
    }
    Ok(())
}

fn check_redaction_count<S: Summary>(
    stated: f64,
    events: &[Event<S>],
    generator: &str,
) -> Result<(), PacketError> {
    let found = events
        .iter()
        .filter(|event| event.assurance == Assurance::Redacted)
        .count();
    if stated == found as f64 {
        return Ok(());
    }
    let is_known_miscount = stated > found as f64 && miscounts_redactions(generator);
    Err(PacketError::RedactionCount {
        stated,
        found,
        is_known_miscount,
    })
}

/// Before 0.79, agent-console counted replaced secrets where it should count redacted events.
fn miscounts_redactions(generator: &str) -> bool {
    let Some(version) = generator.strip_prefix("agent-console/0.") else {
        return false;
    };
    let minor = version.split('.').next().unwrap_or_default();
    minor.parse().is_ok_and(|minor: u32| minor < 79)
}
