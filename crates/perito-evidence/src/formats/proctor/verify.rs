//! The checks on a receipt, in order.

use perito_encoding::format::Format;
use perito_encoding::json::{FieldError, Json};
use perito_encoding::text::{clip, quote};
use rayon::prelude::*;

use super::derive::{claims, consistency, findings, git_operations, score, tests_run};
use super::receipt::Receipt;
use super::signature;
use crate::check::Check;
use crate::check_code::CheckCode;
use crate::checklist::{Checked, Checklist};

/// The version of Proctor whose rules are implemented here.
pub const KNOWN_VERSION: &str = "0.1.0";

/// A check that computes part of a receipt again, and compares the result with what the receipt says.
struct Derivation {
    code: CheckCode,
    check: fn(&Receipt) -> Result<(), FieldError>,
    /// The message if it passes.
    on_pass: &'static str,
}

const DERIVATIONS: [Derivation; 10] = [
    Derivation {
        code: CheckCode::TranscriptHash,
        check: consistency::check_transcript_hashes,
        on_pass: "The transcript matches its hashes.",
    },
    Derivation {
        code: CheckCode::Consistency,
        check: consistency::check_repeated_values,
        on_pass: "Values that are recorded twice agree.",
    },
    Derivation {
        code: CheckCode::Snapshots,
        check: consistency::check_snapshots,
        on_pass: "Both snapshots match their hashes.",
    },
    Derivation {
        code: CheckCode::Mutations,
        check: consistency::check_mutations,
        on_pass: "The changed files are those in which the snapshots differ.",
    },
    Derivation {
        code: CheckCode::Tests,
        check: tests_run::check,
        on_pass: "The test results follow from the transcript.",
    },
    Derivation {
        code: CheckCode::GitOperations,
        check: git_operations::check,
        on_pass: "The git operations follow from the transcript.",
    },
    Derivation {
        code: CheckCode::Claims,
        check: claims::check,
        on_pass: "Each claim's verdict follows from the evidence.",
    },
    Derivation {
        code: CheckCode::Findings,
        check: findings::check,
        on_pass: "Proctor's findings follow from the evidence, as far as it goes.",
    },
    Derivation {
        code: CheckCode::Score,
        check: score::check_score,
        on_pass: "The score and its label follow from the claims and findings.",
    },
    Derivation {
        code: CheckCode::Status,
        check: score::check_status,
        on_pass: "The status follows from the score and the claims.",
    },
];

/// A receipt is recognised by its tool's name or by its chain and run id. Either is enough, so a
/// receipt in which one is damaged is reported as invalid, and not skipped as some other JSON.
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

pub(crate) fn check(root: Json<'_>) -> Checked<Receipt> {
    let derived_codes = DERIVATIONS.map(|derivation| derivation.code);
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

fn derive_again(root: Json<'_>, version: &str, checklist: &mut Checklist) -> Option<Receipt> {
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
    let results: Vec<Result<(), FieldError>> = DERIVATIONS
        .par_iter()
        .map(|derivation| (derivation.check)(&receipt))
        .collect();
    for (Derivation { code, on_pass, .. }, result) in DERIVATIONS.into_iter().zip(results) {
        match result {
            Ok(()) => checklist.record(Check::pass(code, on_pass)),
            Err(error) => record_difference(code, error, version, checklist),
        }
    }
    Some(receipt)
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
