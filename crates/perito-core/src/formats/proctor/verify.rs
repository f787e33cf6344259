//! The checks on a receipt, in order.

use super::derive::{claims, consistency, findings, score, tests_run};
use super::receipt::Receipt;
use super::signature;
use super::summary::RecordedRun;
use crate::encoding::json::{FieldError, Json};
use crate::encoding::text::{clip, quote};
use crate::formats::result::{Checked, Checklist};
use crate::report::{Check, CheckCode, Format};

/// The version of Proctor whose rules are implemented here.
const KNOWN_VERSION: &str = "0.1.0";

/// A check that derives part of a receipt again: its code, the check, and what passing it shows.
type Derivation = (
    CheckCode,
    fn(&Receipt) -> Result<(), FieldError>,
    &'static str,
);

const DERIVATIONS: [Derivation; 10] = [
    (
        CheckCode::TranscriptHash,
        consistency::check_transcript_hashes,
        "The transcript matches its hashes.",
    ),
    (
        CheckCode::Consistency,
        consistency::check_repeated_values,
        "Values that are recorded twice agree.",
    ),
    (
        CheckCode::Snapshots,
        consistency::check_snapshots,
        "Both snapshots match their hashes.",
    ),
    (
        CheckCode::Mutations,
        consistency::check_mutations,
        "The changed files are those in which the snapshots differ.",
    ),
    (
        CheckCode::Tests,
        tests_run::check,
        "The test results follow from the transcript.",
    ),
    (
        CheckCode::GitOperations,
        findings::check_git_operations,
        "The git operations follow from the transcript.",
    ),
    (
        CheckCode::Claims,
        claims::check,
        "Each claim's verdict follows from the evidence.",
    ),
    (
        CheckCode::Findings,
        findings::check_findings,
        "Proctor's findings follow from the evidence, as far as it goes.",
    ),
    (
        CheckCode::Score,
        score::check_score,
        "The score and its label follow from the claims and findings.",
    ),
    (
        CheckCode::Status,
        score::check_status,
        "The status follows from the score and the claims.",
    ),
];

/// Either mark is enough, so that damage to one does not hide a receipt.
pub(crate) fn is_receipt(value: Json<'_>) -> bool {
    let [tool, ledger, run_id] = value.pick(["tool", "ledger", "runId"]);
    tool.get("name").is("proctor") || (ledger.get("chain").exists() && run_id.exists())
}

/// The top-level members that Proctor writes. `None` for a signed receipt, whose signature covers
/// every member.
pub(crate) fn members_read(receipt: Json<'_>) -> Option<&'static [&'static str]> {
    const MEMBERS: [&str; 11] = [
        "schemaVersion",
        "tool",
        "runId",
        "createdAt",
        "cwd",
        "command",
        "ledger",
        "claims",
        "findings",
        "integrity",
        "status",
    ];
    if receipt.get("signed").exists() {
        None
    } else {
        Some(&MEMBERS)
    }
}

pub(crate) fn check(root: Json<'_>) -> Checked<RecordedRun> {
    let derived_codes = DERIVATIONS.map(|(code, ..)| code);
    let required = [CheckCode::Format, CheckCode::Chain]
        .into_iter()
        .chain(derived_codes);
    let mut checklist = Checklist::new(Format::ProctorReceipt, required);

    let [schema, tool] = root.pick(["schemaVersion", "tool"]);
    match (tool.get("name").is("proctor"), schema.as_count()) {
        (true, Some(1)) => checklist.record(Check::pass(
            CheckCode::Format,
            "It is a Proctor Work Receipt.",
        )),
        (true, Some(other)) => {
            return checklist.give_up(
                CheckCode::Format,
                format!("Perito knows Proctor's schema 1, and this is {other}."),
            );
        }
        _ => {
            return checklist.fail(Check::fail(
                CheckCode::Format,
                "It lacks Proctor's name or a schema version.",
            ));
        }
    }
    checklist.record(signature::check_chain(root.get("ledger")));
    let signed = signature::check_signature(root, &mut checklist);

    let version = tool.get("version").text();
    let work = signed.map(|receipt| derive_again(receipt.0, &version, &mut checklist));
    let mut checked = checklist.finish(work);
    if version != KNOWN_VERSION && checked.intact_work().is_some() {
        checked.warn(
            CheckCode::Version,
            format!("Perito does not know Proctor {}, but the receipt follows the rules of {KNOWN_VERSION}.", quote(&version)),
        );
    }
    checked
}

fn derive_again(root: Json<'_>, version: &str, checklist: &mut Checklist) -> Option<RecordedRun> {
    let receipt = match root.read::<Receipt>() {
        Ok(receipt) => receipt,
        Err(FieldError { member, reason }) => {
            let error = FieldError {
                member: if member.is_empty() {
                    "/".into()
                } else {
                    member
                },
                reason: format!("is malformed: {}.", clip(&reason, 150)),
            };
            record_difference(CheckCode::Shape, error, version, checklist);
            return None;
        }
    };
    for (code, derive, shown) in DERIVATIONS {
        match derive(&receipt) {
            Ok(()) => checklist.record(Check::pass(code, shown)),
            Err(error) => record_difference(code, error, version, checklist),
        }
    }
    Some(RecordedRun(receipt))
}

/// Another version of Proctor may derive things in other ways, so a difference there is no sign of
/// tampering.
fn record_difference(code: CheckCode, error: FieldError, version: &str, checklist: &mut Checklist) {
    let failure = Check::fail_at(code, &error.member, error.reason);
    if version == KNOWN_VERSION {
        checklist.record(failure);
    } else {
        checklist.leave_open(
            code,
            format!(
                "Perito does not know the rules of Proctor {}. By those of {KNOWN_VERSION}: {}",
                quote(version),
                failure.message
            ),
        );
    }
}
