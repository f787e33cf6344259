//! The checks on a packet, in upstream's order and with its failure codes.

use crate::encoding::json::JsonError;
use crate::encoding::text;
use crate::formats::result::Examined;
use crate::limits;
use crate::report::{Check, CheckCode, Format};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Step {
    Format,
    Envelope,
    PayloadType,
    KeyId,
    Signature,
    Payload,
    StatementType,
    PredicateType,
    Predicate,
    ExportedAt,
    RedactionCountType,
    Subject,
    Events,
    Range,
    Entry,
    Sequence,
    Digest,
    Linkage,
    ContentHash,
    RedactionCount,
    ProcessContext,
    Timestamps,
}

/// The steps that a report lists, each with what passing it shows. The others share a code with one of
/// these, or belong to one, and are listed only when they fail.
const LISTED: [(Step, &str); 19] = [
    (Step::Format, "it is a Testigo proof packet."),
    (
        Step::PayloadType,
        "the envelope holds an in-toto statement.",
    ),
    (Step::KeyId, "the key id is that of the packet's key."),
    (Step::Signature, "the Ed25519 signature holds."),
    (
        Step::Payload,
        "the signed payload is a JSON object with one reading.",
    ),
    (Step::StatementType, "the statement is in-toto version 1."),
    (
        Step::PredicateType,
        "the predicate is of the expected type.",
    ),
    (Step::Predicate, "the predicate's members are well formed."),
    (Step::Subject, "the subjects are well formed."),
    (Step::Events, "there is a list of events."),
    (Step::Range, "the stated range fits the entries."),
    (Step::Entry, "every entry is well formed."),
    (Step::Sequence, "the events are numbered without a gap."),
    (Step::Digest, "the subject's digest is that of the events."),
    (Step::Linkage, "every event links to the one before."),
    (
        Step::ContentHash,
        "every event given in full matches its hash.",
    ),
    (
        Step::RedactionCount,
        "the stated number of redactions is right.",
    ),
    (Step::ProcessContext, "any process context is well formed."),
    (Step::Timestamps, "any stated time window fits the events."),
];

impl Step {
    pub fn code(self) -> CheckCode {
        match self {
            Self::Format => CheckCode::Format,
            Self::Envelope | Self::Payload => CheckCode::Payload,
            Self::PayloadType => CheckCode::PayloadType,
            Self::KeyId => CheckCode::KeyId,
            Self::Signature => CheckCode::Signature,
            Self::StatementType => CheckCode::StatementType,
            Self::PredicateType => CheckCode::PredicateType,
            Self::Predicate => CheckCode::Predicate,
            Self::ExportedAt => CheckCode::ExportedAt,
            Self::RedactionCountType | Self::RedactionCount => CheckCode::RedactionCount,
            Self::Subject => CheckCode::Subject,
            Self::Events => CheckCode::Events,
            Self::Range => CheckCode::Range,
            Self::Entry => CheckCode::Entry,
            Self::Sequence => CheckCode::Sequence,
            Self::Digest => CheckCode::Digest,
            Self::Linkage => CheckCode::Linkage,
            Self::ContentHash => CheckCode::ContentHash,
            Self::ProcessContext => CheckCode::ProcessContext,
            Self::Timestamps => CheckCode::Timestamps,
        }
    }

    /// Some steps take turns, entry by entry, so neither is done until both are.
    fn ends_with(self) -> Self {
        match self {
            Self::Predicate => Self::ExportedAt,
            Self::Entry => Self::Sequence,
            Self::Linkage => Self::ContentHash,
            step => step,
        }
    }

    pub fn fails(self, message: impl Into<String>) -> Failure {
        Failure {
            step: self,
            message: message.into(),
            seq: None,
            is_limit: false,
        }
    }

    /// Fails with the message unless `holds`.
    pub fn require(self, holds: bool, message: impl FnOnce() -> String) -> Result<(), Failure> {
        if holds {
            Ok(())
        } else {
            Err(self.fails(message()))
        }
    }

    pub fn fails_to_parse(self, what: &str, error: &JsonError) -> Failure {
        Failure {
            is_limit: error.is_limit(),
            ..self.fails(format!("{what} cannot be read as JSON: {error}."))
        }
    }
}

/// Why verification stopped.
#[derive(Clone, Debug)]
pub(crate) struct Failure {
    pub step: Step,
    pub message: String,
    pub seq: Option<u64>,
    /// Whether Perito gave up, as opposed to finding fault.
    pub is_limit: bool,
}

impl Failure {
    pub fn too_many_events() -> Self {
        Self {
            is_limit: true,
            ..Step::Entry.fails(format!(
                "It has more than the limit of {} events.",
                limits::EVENTS
            ))
        }
    }
}

/// Reports the listed steps that apply: those that were done, the failure, then the rest as skipped.
pub(super) fn report(
    format: Format,
    applies: impl Fn(Step) -> bool,
    failure: Option<Failure>,
) -> Examined {
    let failed_code = failure.as_ref().map(|failure| failure.step.code());
    let listed = LISTED
        .into_iter()
        .filter(|(step, _)| applies(*step) && Some(step.code()) != failed_code);
    // A ledger is checked line by line, so its first fault leaves every step unfinished.
    let is_done = |step: Step, failed| format == Format::TestigoPacket && step.ends_with() < failed;
    let (passed, skipped): (Vec<_>, Vec<_>) = listed.partition(|(step, _)| {
        failure
            .as_ref()
            .is_none_or(|failure| is_done(*step, failure.step))
    });

    let passed = passed
        .into_iter()
        .map(|(step, claim)| Check::pass(step.code(), text::capitalised(claim)));
    let mut examined = Examined::new(format, passed.collect());
    match failure {
        Some(Failure {
            is_limit: true,
            message,
            ..
        }) => examined.leave_open(CheckCode::Limit, message),
        Some(Failure {
            step, message, seq, ..
        }) => examined.checks.push(Check {
            seq,
            ..Check::fail(step.code(), message)
        }),
        None => {}
    }
    examined.checks.extend(
        skipped
            .into_iter()
            .map(|(step, claim)| Check::skipped(step.code(), &format!("whether {claim}"))),
    );
    examined
}
