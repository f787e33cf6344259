//! The report on evidence whose work has not been looked at yet.

use perito_evidence::checklist::Checked;
use perito_evidence::integrity;

use super::options::Receiver;
use crate::report::{Answers, Format, Gate, Report, Verdict};
use crate::work::any::AnyWork;

const REPORT_VERSION: u32 = 1;

pub(super) fn new_report(checked: &Checked<AnyWork>, receiver: &Receiver) -> Report {
    let integrity = integrity::judge(checked, receiver.check_options());
    let is_unconfirmed = integrity.verdict == Verdict::Unconfirmed;
    Report {
        report_version: REPORT_VERSION,
        file: String::new(),
        line: None,
        sha256: None,
        verdict: integrity.verdict,
        format: checked.format,
        valid: integrity.valid,
        reviewed: false,
        first_failure: integrity.first_failure,
        checks: integrity.checks,
        counts: None,
        disclosed: None,
        signer: integrity.signer,
        timestamp: integrity.timestamp,
        outcome: None,
        file_compared: None,
        cross_checks: Vec::new(),
        gate: Gate {
            met: true,
            ..Gate::default()
        },
        tests: None,
        claims: Vec::new(),
        changes: Vec::new(),
        findings: Vec::new(),
        summary: Vec::new(),
        recorded: None,
        ledger: None,
        waiver: None,
        steps_private: false,
        answers: Answers {
            intact: integrity.intact,
            signer: integrity.signer_answer,
            next_step: is_unconfirmed.then(|| next_step(checked, receiver).to_owned()),
            ..Answers::default()
        },
    }
}

/// How to get from `unconfirmed` to `verified`.
fn next_step(checked: &Checked<AnyWork>, receiver: &Receiver) -> &'static str {
    let certified = checked.certified_keys.first();
    if certified.is_some_and(|certified| certified.identity.issuer.is_none()) {
        "Decide who should have signed, and name that identity with no issuer, together with the trusted \
         root. Do not copy the identity from this report: a forger's bundle would show the forger's."
    } else if certified.is_some() {
        "Decide which workflow or person should have signed, and name that identity with its issuer. Do not \
         copy them from this report: a forger's bundle would show the forger's."
    } else if !checked.signatures().is_empty() {
        "Get the signer's key or key id from a place that you already trust, such as their repository or a \
         call, and name it. The id in this file proves nothing: a forger's file would carry the forger's."
    } else if checked.issuer.is_some() {
        "Get the record's .sig file, and name the issuer's key from a place that you already trust."
    } else if checked.format == Some(Format::TestigoLedger) && receiver.policy.head.is_none() {
        "Ask for a signed packet, or hold this ledger to a head that you noted earlier."
    } else {
        "Ask the sender for signed evidence, and get their key from a place that you already trust."
    }
}
