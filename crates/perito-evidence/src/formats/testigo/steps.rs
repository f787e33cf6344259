//! The steps of Testigo's verification, in the order and with the codes of its own verifier.

use perito_encoding::text::capitalised;

use super::error::PacketError;
use crate::check::Check;
use crate::check_code::CheckCode;
use crate::checklist::Checklist;

/// A step's code, and what passing it shows.
pub type Step = (CheckCode, &'static str);

/// The steps that only a whole packet has. A plain envelope checks its signature in its own way.
pub(super) const PACKET_STEPS: [Step; 4] = [
    (CheckCode::Format, "it is a Testigo proof packet."),
    (
        CheckCode::PayloadType,
        "the envelope holds an in-toto statement.",
    ),
    (CheckCode::KeyId, "the key id is that of the packet's key."),
    (CheckCode::Signature, "the Ed25519 signature holds."),
];

const ENTRY: Step = (CheckCode::Entry, "every entry is well formed.");
const SEQUENCE: Step = (
    CheckCode::Sequence,
    "the events are numbered without a gap.",
);
const LINKAGE: Step = (CheckCode::Linkage, "every event links to the one before.");
const CONTENT_HASH: Step = (
    CheckCode::ContentHash,
    "every event given in full matches its hash.",
);

pub(super) const STATEMENT_STEPS: [Step; 15] = [
    (
        CheckCode::Payload,
        "the signed payload is a JSON object with one reading.",
    ),
    (
        CheckCode::StatementType,
        "the statement is in-toto version 1.",
    ),
    (
        CheckCode::PredicateType,
        "the predicate is of the expected type.",
    ),
    (
        CheckCode::Predicate,
        "the predicate's members are well formed.",
    ),
    (CheckCode::Subject, "the subjects are well formed."),
    (CheckCode::Events, "there is a list of events."),
    (CheckCode::Range, "the stated range fits the entries."),
    ENTRY,
    SEQUENCE,
    (
        CheckCode::Digest,
        "the subject's digest is that of the events.",
    ),
    LINKAGE,
    CONTENT_HASH,
    (
        CheckCode::RedactionCount,
        "the stated number of redactions is right.",
    ),
    (
        CheckCode::ProcessContext,
        "any process context is well formed.",
    ),
    (
        CheckCode::Timestamps,
        "any stated time window fits the events.",
    ),
];

pub(super) const LEDGER_STEPS: [Step; 4] = [ENTRY, SEQUENCE, LINKAGE, CONTENT_HASH];

pub(super) fn codes(steps: &[Step]) -> impl Iterator<Item = CheckCode> {
    steps.iter().map(|(code, _)| *code)
}

/// The steps that have run and passed so far.
#[derive(Default)]
pub struct Progress(Vec<CheckCode>);

impl Progress {
    /// Notes that a step passed, if `result` says so, and hands the result back.
    pub fn step<T>(
        &mut self,
        code: CheckCode,
        result: Result<T, PacketError>,
    ) -> Result<T, PacketError> {
        self.steps(&[code], result)
    }

    /// The same for steps that take turns, entry by entry, so that none has passed until all have.
    pub fn steps<T>(
        &mut self,
        codes: &[CheckCode],
        result: Result<T, PacketError>,
    ) -> Result<T, PacketError> {
        if result.is_ok() {
            self.0.extend(codes);
        }
        result
    }

    pub fn append(&mut self, later: Self) {
        self.0.extend(later.0);
    }

    /// Records the steps that passed, then the failure, then the steps that did not run.
    pub fn record(self, steps: &[Step], failure: Option<PacketError>, checklist: &mut Checklist) {
        for (code, shown) in steps.iter().filter(|(code, _)| self.0.contains(code)) {
            checklist.record(Check::pass(*code, capitalised(shown)));
        }
        let failed_code = failure.as_ref().map(PacketError::code);
        match failure {
            Some(error) if error.is_limit() => {
                checklist.leave_open(CheckCode::Limit, error.to_string())
            }
            Some(error) => checklist.record(Check {
                seq: error.fault().map(|fault| fault.seq),
                ..Check::fail(error.code(), error.to_string())
            }),
            None => {}
        }
        for (code, shown) in steps {
            if !self.0.contains(code) && Some(*code) != failed_code {
                checklist.record(Check::skipped(*code, &format!("whether {shown}")));
            }
        }
    }
}
