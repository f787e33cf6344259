//! What can be wrong with a packet or a ledger.
//!
//! A field named `found` describes the JSON value that was there, ready for a message.

use perito_encoding::digest::Digest;
use perito_encoding::json::JsonError;
use perito_encoding::limits;
use perito_encoding::text::{plural, sentence};

use super::link::Link;
use super::names::PACKET_FORMAT;
use crate::check_code::CheckCode;
use crate::crypto::dsse::{EnvelopeError, Payload, SignatureEncodingError};
use crate::crypto::intoto;
use crate::crypto::key::SignatureError;

/// What is wrong with one event. Each message follows the words "Event #7".
#[derive(Clone, Debug, thiserror::Error)]
pub enum EventError {
    #[error("is neither {{line, redacted}} nor {{stub}}.")]
    NotAnEntry,
    #[error("is a stub whose kind is {found}, not a string.")]
    StubKind { found: String },
    #[error("has a line that cannot be read as JSON: {0}.")]
    NotJson(JsonError),
    #[error("has a line that is not a JSON object.")]
    NotAnObject,
    #[error("is ambiguous: {0}.")]
    RepeatedName(JsonError),
    #[error("needs {expected} as its {member}, which is {found}.")]
    MemberType {
        member: &'static str,
        expected: &'static str,
        found: String,
    },
    #[error(
        "should come next, but the number there is {found}: an event is missing, repeated or moved."
    )]
    OutOfSequence { found: String },
    #[error("links to {found}, but what comes before it is {expected}")]
    BrokenLink { expected: Link, found: Link },
    #[error(
        "does not end in its hash, so something was added, reordered or respelled after it was recorded."
    )]
    HashIsNotLast,
    #[error("was changed after it was recorded: its content hashes to {}, not to {}", computed.short(), stated.short())]
    ContentChanged { computed: Digest, stated: Digest },
}

impl EventError {
    pub fn code(&self) -> CheckCode {
        match self {
            Self::NotAnEntry
            | Self::StubKind { .. }
            | Self::NotJson(_)
            | Self::NotAnObject
            | Self::RepeatedName(_)
            | Self::MemberType { .. } => CheckCode::Entry,
            Self::OutOfSequence { .. } => CheckCode::Sequence,
            Self::BrokenLink { .. } => CheckCode::Linkage,
            Self::HashIsNotLast | Self::ContentChanged { .. } => CheckCode::ContentHash,
        }
    }

    /// Whether the entry is malformed. Otherwise it is well formed, and its hashes do not hold.
    pub fn is_malformed(&self) -> bool {
        matches!(self.code(), CheckCode::Entry | CheckCode::Sequence)
    }
}

/// An [`EventError`] with the event's number.
#[derive(Clone, Debug, thiserror::Error)]
#[error("Event #{seq} {error}")]
pub struct EventFault {
    pub seq: u64,
    pub error: EventError,
}

/// Why the checks on a packet or a ledger stopped.
#[derive(Clone, Debug, thiserror::Error)]
pub enum PacketError {
    #[error("The packet's format is {found}, not {PACKET_FORMAT}.")]
    Format { found: String },
    #[error(transparent)]
    Envelope(#[from] EnvelopeError),
    #[error("The packet has no public key.")]
    NoPublicKey,
    #[error("The public key is not valid base64.")]
    PublicKeyNotBase64,
    #[error("The payload's type is {found}, not {}.", intoto::PAYLOAD_TYPE)]
    PayloadType { found: String },
    #[error("The signature's key id is {found}, but the packet's key has the id {expected}.")]
    KeyId { expected: Digest, found: String },
    #[error(transparent)]
    SignatureEncoding(#[from] SignatureEncodingError),
    /// A signature cannot say what changed, but the chain under it often can: that is `damage`.
    #[error("{}{}", sentence(error), damage.as_ref().map(|fault| format!(" {fault}")).unwrap_or_default())]
    Signature {
        error: SignatureError,
        damage: Option<EventFault>,
    },
    #[error("{}", Payload::BASE64_TWICE)]
    PayloadBase64Twice,
    #[error("The signed payload cannot be read as JSON: {0}.")]
    PayloadNotJson(JsonError),
    #[error("The signed payload is not a JSON object.")]
    PayloadNotAnObject,
    #[error("In the signed payload, {0}.")]
    RepeatedName(JsonError),
    #[error("The statement's type is {found}, not {}.", intoto::STATEMENT_TYPE)]
    StatementType { found: String },
    #[error("The predicate's type is {found}, not {expected}.{advice}")]
    PredicateType {
        expected: &'static str,
        found: String,
        advice: &'static str,
    },
    #[error("The predicate is {found}, not an object.")]
    PredicateNotAnObject { found: String },
    #[error("The predicate needs {expected} as its {member}, which is {found}.")]
    PredicateMember {
        member: &'static str,
        expected: &'static str,
        found: String,
    },
    #[error("The export time must be a real instant such as 2026-07-16T16:48:43Z, and is {found}.")]
    ExportedAt { found: String },
    #[error("The number of redactions must be a count, and is {found}.")]
    RedactionCountType { found: String },
    #[error("There must be subjects, each with a name and a digest.")]
    Subjects,
    #[error("The predicate has no list of events.")]
    NoEvents,
    #[error("It has more than the limit of {} events.", limits::EVENTS)]
    TooManyEvents,
    #[error("The range must run upwards between two counts, and runs from {from} to {to}.")]
    RangeBounds { from: String, to: String },
    #[error("The range runs from #{first} to #{last}, but the packet has {}.", plural(*entries, "event"))]
    RangeLength {
        first: u64,
        last: u64,
        entries: usize,
    },
    #[error("A range from #{first} must follow {}, and this follows {found}.", if *first == 0 { "genesis" } else { "a hash" })]
    RangeStart { first: u64, found: String },
    #[error(transparent)]
    Event(EventFault),
    #[error("Line {line}: {fault}")]
    LedgerLine { line: usize, fault: EventFault },
    #[error(
        "The events are not the ones that the statement names: they hash to {computed}, and it gives {stated}."
    )]
    Digest { computed: Digest, stated: String },
    #[error("The predicate's evidence has no name.")]
    EvidenceWithoutName,
    #[error("The packet states {stated} redactions, but has {}.{}", plural(*found, "redacted event"), if *is_known_miscount { KNOWN_MISCOUNT } else { "" })]
    RedactionCount {
        stated: f64,
        found: usize,
        is_known_miscount: bool,
    },
    #[error(
        "The provider needs a harness with a name and a version, and objects as its agent and models."
    )]
    Provider,
    #[error("Each context artifact needs either a uri or data, and a well-formed digest and tags.")]
    ContextArtifact,
    #[error("The owner must be a string that is not empty.")]
    Owner,
    #[error("The stated start is {found}, but the time of the first event is {recorded}.")]
    StartTime { found: String, recorded: String },
    #[error("The stated end is {found}, but the time of the last event is {recorded}.")]
    EndTime { found: String, recorded: String },
}

const KNOWN_MISCOUNT: &str = " The likely cause is a known miscount in agent-console before 0.79, which \
    counted every replaced secret. Ask for a new export from a later version.";

impl PacketError {
    /// The code that Testigo's own verifier gives for the same fault.
    pub fn code(&self) -> CheckCode {
        match self {
            Self::Format { .. } => CheckCode::Format,
            Self::Envelope(_)
            | Self::NoPublicKey
            | Self::PublicKeyNotBase64
            | Self::PayloadBase64Twice
            | Self::PayloadNotJson(_)
            | Self::PayloadNotAnObject
            | Self::RepeatedName(_) => CheckCode::Payload,
            Self::PayloadType { .. } => CheckCode::PayloadType,
            Self::KeyId { .. } => CheckCode::KeyId,
            Self::SignatureEncoding(_) | Self::Signature { .. } => CheckCode::Signature,
            Self::StatementType { .. } => CheckCode::StatementType,
            Self::PredicateType { .. } => CheckCode::PredicateType,
            Self::PredicateNotAnObject { .. } | Self::PredicateMember { .. } => {
                CheckCode::Predicate
            }
            Self::ExportedAt { .. } => CheckCode::ExportedAt,
            Self::RedactionCountType { .. } | Self::RedactionCount { .. } => {
                CheckCode::RedactionCount
            }
            Self::Subjects => CheckCode::Subject,
            Self::NoEvents => CheckCode::Events,
            Self::TooManyEvents => CheckCode::Entry,
            Self::RangeBounds { .. } | Self::RangeLength { .. } | Self::RangeStart { .. } => {
                CheckCode::Range
            }
            Self::Event(fault) | Self::LedgerLine { fault, .. } => fault.error.code(),
            Self::Digest { .. } | Self::EvidenceWithoutName => CheckCode::Digest,
            Self::Provider | Self::ContextArtifact | Self::Owner => CheckCode::ProcessContext,
            Self::StartTime { .. } | Self::EndTime { .. } => CheckCode::Timestamps,
        }
    }

    /// The event at fault, if one is.
    pub fn fault(&self) -> Option<&EventFault> {
        match self {
            Self::Event(fault) | Self::LedgerLine { fault, .. } => Some(fault),
            Self::Signature { damage, .. } => damage.as_ref(),
            _ => None,
        }
    }

    /// Whether Perito stopped at one of its own limits, as opposed to finding a fault.
    pub fn is_limit(&self) -> bool {
        match self {
            Self::TooManyEvents => true,
            Self::PayloadNotJson(error) => error.is_limit(),
            Self::Event(fault) | Self::LedgerLine { fault, .. } => {
                matches!(&fault.error, EventError::NotJson(error) if error.is_limit())
            }
            _ => false,
        }
    }
}
