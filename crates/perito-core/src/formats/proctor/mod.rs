//! Proctor Work Receipts, schema 1 (github.com/GenRamzi/Proctor).
//!
//! Proctor's own verifier checks only the chain and the signature, which leaves most of an unsigned
//! receipt open to edits. So every conclusion that can be derived again is, and must agree.

mod derive;
mod receipt;
mod review;
mod signature;
mod story;
mod summary;

use std::fmt::Debug;

use self::derive::{claims, consistency, findings, score, tests_run};
use self::receipt::Receipt;
use self::summary::RecordedRun;
use super::result::Examined;
use crate::encoding::json::{FieldError, Json};
use crate::encoding::text::{clip, quote};
use crate::report::{Check, CheckCode, Format};

/// The versions whose rules are implemented here.
const KNOWN_VERSIONS: [&str; 1] = ["0.1.0"];

type Derivation = fn(&Receipt) -> Result<(), FieldError>;

/// Each with its code and what passing it shows.
const DERIVATIONS: [(CheckCode, Derivation, &str); 10] = [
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

pub(crate) fn is_receipt(value: Json<'_>) -> bool {
    value.get("tool").get("name").is("proctor")
        || (value.get("ledger").get("chain").exists() && value.get("runId").exists())
}

pub(crate) fn examine(root: Json<'_>) -> Examined {
    let format = Format::ProctorReceipt;
    let [schema, tool] = root.pick(["schemaVersion", "tool"]);
    let Some(schema) = schema.as_count().filter(|_| tool.get("name").is("proctor")) else {
        return Examined::invalid(
            Some(format),
            Check::fail(
                CheckCode::Format,
                "It lacks Proctor's name or a schema version.",
            ),
        );
    };
    if schema != 1 {
        return Examined::unchecked(
            Some(format),
            CheckCode::Format,
            format!("Perito knows Proctor's schema 1, and this is {schema}."),
        );
    }
    let mut examined = Examined::new(
        format,
        vec![Check::pass(
            CheckCode::Format,
            "It is a Proctor Work Receipt.",
        )],
    );
    signature::check(root, &mut examined);

    // Another version may derive things in other ways, so a difference there is no sign of tampering.
    let version = tool.get("version").text();
    let is_known = KNOWN_VERSIONS.contains(&&*version);
    let differs = |examined: &mut Examined, code, FieldError { member, reason }| {
        let failure = Check::fail_at(code, &member, reason);
        if is_known {
            examined.checks.push(failure);
        } else {
            let reason = format!(
                "Perito does not know the rules of Proctor {}. By those of 0.1.0: {}",
                quote(&version),
                failure.message
            );
            examined.leave_open(code, reason);
        }
    };
    let receipt = match root.read::<Receipt>() {
        Ok(receipt) => receipt,
        Err(FieldError { member, reason }) => {
            let member = if member.is_empty() {
                "/".into()
            } else {
                member
            };
            differs(
                &mut examined,
                CheckCode::Shape,
                FieldError {
                    member,
                    reason: format!("is malformed: {}.", clip(&reason, 150)),
                },
            );
            return examined;
        }
    };
    for (code, derive, shown) in DERIVATIONS {
        match derive(&receipt) {
            Ok(()) => examined.checks.push(Check::pass(code, shown)),
            Err(error) => differs(&mut examined, code, error),
        }
    }
    examined.work = Some(Box::new(RecordedRun(receipt)));
    if !is_known && examined.is_intact() {
        let message = format!(
            "Perito does not know Proctor {}, but the receipt follows the rules of 0.1.0.",
            quote(&version)
        );
        examined
            .checks
            .push(Check::warn(CheckCode::Version, message));
    }
    examined
}

/// Holds a member to the value that it must have.
fn expect<T: PartialEq + Debug>(
    member: impl Into<String>,
    stated: T,
    derived: T,
) -> Result<(), FieldError> {
    if stated == derived {
        return Ok(());
    }
    let show = |value: T| clip(&format!("{value:?}"), 200).into_owned();
    Err(FieldError {
        member: member.into(),
        reason: format!(
            "is {}, but the evidence gives {}.",
            show(stated),
            show(derived)
        ),
    })
}

/// Holds a list to the one that it must be, naming the first place where they part.
fn expect_list<T: PartialEq + Debug>(
    member: &str,
    stated: &[T],
    derived: &[T],
) -> Result<(), FieldError> {
    for (index, (stated, derived)) in stated
        .iter()
        .zip(derived)
        .enumerate()
        .filter(|(_, (stated, derived))| stated != derived)
    {
        expect(format!("{member}/{index}"), stated, derived)?;
    }
    let odd_one = |list: &[T], other: &[T]| {
        list.get(other.len())
            .map(|item| clip(&format!("{item:?}"), 200).into_owned())
    };
    let reason = match (odd_one(stated, derived), odd_one(derived, stated)) {
        (Some(extra), _) => format!("has {extra}, which the evidence does not give."),
        (_, Some(missing)) => format!("lacks {missing}, which the evidence gives."),
        (None, None) => return Ok(()),
    };
    Err(FieldError {
        member: member.to_owned(),
        reason,
    })
}

/// `String.prototype.trim`.
fn trim(text: &str) -> &str {
    text.trim_matches(is_space)
}

fn is_space(character: char) -> bool {
    (character.is_whitespace() && character != '\u{85}') || character == '\u{feff}'
}
