//! Proctor 0.1.0's score, label and status.

use super::compare::{expect, expect_list};
use crate::encoding::json::FieldError;
use crate::encoding::text::plural;
use crate::formats::proctor::receipt::{ClaimVerdict, Deduction, Receipt};
use crate::report::Severity;

const STRICT_SUFFIX: &str = " in strict mode";
const LOWEST_PASSING_SCORE: i64 = 65;

pub(crate) fn check_score(receipt: &Receipt) -> Result<(), FieldError> {
    let (deductions, score) = (deductions(receipt), score(receipt));
    let label = match score {
        85.. => "strong",
        LOWEST_PASSING_SCORE.. => "caution",
        40.. => "weak",
        _ => "failed",
    };
    expect("/integrity/score", receipt.integrity.score, score)?;
    expect("/integrity/label", receipt.integrity.label.as_str(), label)?;
    expect_list(
        "/integrity/deductions",
        &receipt.integrity.deductions,
        &deductions,
    )
}

pub(crate) fn check_status(receipt: &Receipt) -> Result<(), FieldError> {
    expect(
        "/status",
        receipt.status.as_str(),
        if passes(receipt) { "PASSED" } else { "FAILED" },
    )
}

/// Proctor's gate.
pub(crate) fn passes(receipt: &Receipt) -> bool {
    score(receipt) >= LOWEST_PASSING_SCORE && receipt.claims_with(ClaimVerdict::Contradicted) == 0
}

fn score(receipt: &Receipt) -> i64 {
    (100 - deductions(receipt)
        .iter()
        .map(|deduction| deduction.points)
        .sum::<i64>())
    .max(0)
}

fn deductions(receipt: &Receipt) -> Vec<Deduction> {
    // Strict mode leaves no trace but its deduction, so either variant is accepted.
    let was_strict = receipt
        .integrity
        .deductions
        .iter()
        .any(|deduction| deduction.reason.ends_with(STRICT_SUFFIX));
    let findings = |severity| {
        receipt
            .findings
            .iter()
            .filter(|finding| finding.severity == severity)
            .count()
    };
    let counted = [
        (
            receipt.claims_with(ClaimVerdict::Contradicted),
            25,
            "contradicted claim",
            "",
        ),
        (
            if was_strict {
                receipt.claims_with(ClaimVerdict::Unproven)
            } else {
                0
            },
            8,
            "unproven claim",
            STRICT_SUFFIX,
        ),
        (findings(Severity::Critical), 25, "critical finding", ""),
        (findings(Severity::High), 12, "high-severity finding", ""),
        (findings(Severity::Medium), 5, "medium-severity finding", ""),
    ];
    let counted =
        counted
            .into_iter()
            .filter(|(count, ..)| *count > 0)
            .map(|(count, each, noun, suffix)| Deduction {
                reason: plural(count, noun) + suffix,
                points: count as i64 * each,
            });
    let code = Some(receipt.ledger.exit_code).filter(|code| *code != 0);
    counted
        .chain(code.map(|code| Deduction {
            reason: format!("Wrapped command exited with {code}"),
            points: 20,
        }))
        .collect()
}
