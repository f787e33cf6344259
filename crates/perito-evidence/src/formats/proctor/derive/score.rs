//! Proctor 0.1.0's score, label and status.

use perito_encoding::json::FieldError;
use perito_encoding::text::plural;

use super::compare::{expect, expect_list};
use crate::formats::proctor::receipt::{ClaimVerdict, Deduction, Integrity, Receipt, Severity};

const STRICT_SUFFIX: &str = " in strict mode";
const LOWEST_PASSING_SCORE: i64 = 65;

pub fn check_score(receipt: &Receipt) -> Result<(), FieldError> {
    let derived = integrity(receipt, was_strict(receipt));
    expect("/integrity/score", receipt.integrity.score, derived.score)?;
    expect("/integrity/label", &receipt.integrity.label, &derived.label)?;
    expect_list(
        "/integrity/deductions",
        &receipt.integrity.deductions,
        &derived.deductions,
    )
}

pub fn check_status(receipt: &Receipt) -> Result<(), FieldError> {
    expect("/status", receipt.status.as_str(), status(receipt))
}

pub fn status(receipt: &Receipt) -> &'static str {
    if passes(receipt) { "PASSED" } else { "FAILED" }
}

/// Whether the work passes by Proctor's own standard.
pub fn passes(receipt: &Receipt) -> bool {
    integrity(receipt, was_strict(receipt)).score >= LOWEST_PASSING_SCORE
        && receipt.claims_with(ClaimVerdict::Contradicted) == 0
}

pub fn integrity(receipt: &Receipt, is_strict: bool) -> Integrity {
    let deductions = deductions(receipt, is_strict);
    let score = (100
        - deductions
            .iter()
            .map(|deduction| deduction.points)
            .sum::<i64>())
    .max(0);
    let label = match score {
        85.. => "strong",
        LOWEST_PASSING_SCORE.. => "caution",
        40.. => "weak",
        _ => "failed",
    };
    Integrity {
        score,
        label: label.to_owned(),
        deductions,
    }
}

/// A receipt does not record whether Proctor ran in strict mode, except through this deduction. So a
/// receipt is accepted with it or without it.
fn was_strict(receipt: &Receipt) -> bool {
    receipt
        .integrity
        .deductions
        .iter()
        .any(|deduction| deduction.reason.ends_with(STRICT_SUFFIX))
}

fn deductions(receipt: &Receipt, is_strict: bool) -> Vec<Deduction> {
    let findings = |severity| {
        receipt
            .findings
            .iter()
            .filter(|finding| finding.severity == severity)
            .count()
    };
    let mut deductions = Vec::new();
    let mut deduct = |count: usize, points_each: i64, noun: &str, suffix: &str| {
        if count > 0 {
            deductions.push(Deduction {
                reason: plural(count, noun) + suffix,
                points: count as i64 * points_each,
            });
        }
    };
    let contradicted = receipt.claims_with(ClaimVerdict::Contradicted);
    deduct(contradicted, 25, "contradicted claim", "");
    if is_strict {
        let unproven = receipt.claims_with(ClaimVerdict::Unproven);
        deduct(unproven, 8, "unproven claim", STRICT_SUFFIX);
    }
    deduct(findings(Severity::Critical), 25, "critical finding", "");
    deduct(findings(Severity::High), 12, "high-severity finding", "");
    deduct(findings(Severity::Medium), 5, "medium-severity finding", "");
    let exit_code = receipt.ledger.exit_code;
    if exit_code != 0 {
        deductions.push(Deduction {
            reason: format!("Wrapped command exited with {exit_code}"),
            points: 20,
        });
    }
    deductions
}
