//! Proctor Work Receipts, schema 1 (github.com/GenRamzi/Proctor).
//!
//! Proctor's own verifier checks only the chain and the signature, which leaves most of an unsigned
//! receipt open to edits. So every conclusion that can be derived again is, and must agree.

mod claims;
mod narrate;
mod receipt;
mod redundancy;
mod review;
mod rules;
mod run;
mod score;
mod seal;
mod test_output;

use std::fmt::Debug;

use self::receipt::Receipt;
use self::run::Run;
use crate::json::{Json, Misfit};
use crate::report::{Check, Format};
use crate::text::{clip, quote};
use crate::work::Examined;

/// The versions whose rules are implemented here.
const KNOWN_VERSIONS: [&str; 1] = ["0.1.0"];

type Derivation = fn(&Receipt) -> Result<(), Misfit>;

/// Each with its code and what passing it shows.
const DERIVATIONS: [(&str, Derivation, &str); 10] = [
    (
        "transcriptHash",
        redundancy::check_transcript_hashes,
        "The transcript matches its hashes.",
    ),
    (
        "consistency",
        redundancy::check_repeated_values,
        "Values that are recorded twice agree.",
    ),
    (
        "snapshots",
        redundancy::check_snapshots,
        "Both snapshots match their hashes.",
    ),
    (
        "mutations",
        redundancy::check_mutations,
        "The changed files are those in which the snapshots differ.",
    ),
    (
        "tests",
        test_output::check,
        "The test results follow from the transcript.",
    ),
    (
        "gitOperations",
        rules::check_git_operations,
        "The git operations follow from the transcript.",
    ),
    (
        "claims",
        claims::check,
        "Each claim's verdict follows from the evidence.",
    ),
    (
        "findings",
        rules::check_findings,
        "Proctor's findings follow from the evidence, as far as it goes.",
    ),
    (
        "score",
        score::check_score,
        "The score and its label follow from the claims and findings.",
    ),
    (
        "status",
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
            Check::fail("format", "It lacks Proctor's name or a schema version."),
        );
    };
    if schema != 1 {
        return Examined::unchecked(
            Some(format),
            "format",
            format!("Perito knows Proctor's schema 1, and this is {schema}."),
        );
    }
    let mut examined = Examined::new(
        format,
        vec![Check::pass("format", "It is a Proctor Work Receipt.")],
    );
    seal::check(root, &mut examined);

    // Another version may derive things in other ways, so a difference there is no sign of tampering.
    let version = tool.get("version").text();
    let is_known = KNOWN_VERSIONS.contains(&&*version);
    let differs = |examined: &mut Examined, code, Misfit { member, reason }| {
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
        Err(Misfit { member, reason }) => {
            let member = if member.is_empty() {
                "/".into()
            } else {
                member
            };
            differs(
                &mut examined,
                "shape",
                Misfit {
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
            Err(misfit) => differs(&mut examined, code, misfit),
        }
    }
    examined.work = Some(Box::new(Run(receipt)));
    if !is_known && examined.is_intact() {
        let message = format!(
            "Perito does not know Proctor {}, but the receipt follows the rules of 0.1.0.",
            quote(&version)
        );
        examined.checks.push(Check::warn("version", message));
    }
    examined
}

/// Holds a member to the value that it must have.
fn expect<T: PartialEq + Debug>(
    member: impl Into<String>,
    stated: T,
    derived: T,
) -> Result<(), Misfit> {
    if stated == derived {
        return Ok(());
    }
    let show = |value: T| clip(&format!("{value:?}"), 200).into_owned();
    Err(Misfit {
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
) -> Result<(), Misfit> {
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
    Err(Misfit {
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
