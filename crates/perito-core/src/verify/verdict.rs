//! From a format's checks and the receiver's trust to a verdict.

use super::evidence::Receiver;
use crate::crypto::key::SignedBy;
use crate::crypto::timestamp::{TimestampReport, TimestampStatus};
use crate::formats::result::{Examined, Inconclusive};
use crate::report::{
    Answer, Answers, Check, CheckCode, Format, Gate, Report, ReportedSigner, Tone, Verdict,
};
use crate::trust::{NamedSigner, SigningContext, UntrustedReason};

const REPORT_VERSION: u32 = 1;

/// A key under which a signature holds, and whether the receiver named it.
type Judged = (SignedBy, Result<NamedSigner, UntrustedReason>);

/// A report on whether the evidence is intact and who signed it. It says nothing yet of the work.
pub(crate) fn judge(examined: &Examined, receiver: &Receiver) -> Report {
    let timestamp = examined
        .stamp
        .as_ref()
        .map(|stamp| stamp.outcome.clone())
        .unwrap_or_default();
    let signer = best_signer(examined, &timestamp, receiver);
    let names_signers = receiver.trust.names_signers();
    let (verdict, valid, intact) = match (examined.first_failure(), &examined.left_open) {
        (Some(failure), _) => (
            Verdict::Invalid,
            Some(false),
            Answer::new(Tone::Bad, "No", &failure.message),
        ),
        (None, Some(Inconclusive::Unsupported(reason))) => (
            Verdict::Unchecked,
            None,
            Answer::new(Tone::Bad, "Unknown", reason),
        ),
        (None, Some(Inconclusive::NoNamedKeyVerifies)) => {
            let reason =
                "Either another key signed it or it was changed; an envelope does not show which.";
            (
                Verdict::Untrusted,
                None,
                Answer::new(Tone::Bad, "Unknown", reason),
            )
        }
        (None, None) if !examined.is_intact() => (
            Verdict::Unchecked,
            None,
            Answer::new(Tone::Bad, "Unknown", "The checks did not run to their end."),
        ),
        (None, None) => {
            let verdict = match signer {
                Some((_, Ok(_))) => Verdict::Verified,
                _ if names_signers => Verdict::Untrusted,
                _ => Verdict::Unconfirmed,
            };
            (verdict, Some(true), Answer::new(Tone::Good, "Yes", ""))
        }
    };

    let mut checks = examined.checks.clone();
    let is_test_key = signer
        .as_ref()
        .is_some_and(|(signed_by, _)| signed_by.key().is_published_test_key());
    if is_test_key {
        checks.push(Check::warn(
            CheckCode::TestKey,
            "This is a published test key: anyone can sign with it.",
        ));
    }
    if matches!(
        timestamp.status,
        TimestampStatus::Mismatch | TimestampStatus::Invalid
    ) {
        checks.push(Check::warn(CheckCode::Timestamp, &timestamp.message));
    }
    let next_step =
        (verdict == Verdict::Unconfirmed).then(|| next_step(examined, receiver).to_owned());
    let (signer, mut signer_answer) = describe_signer(signer, names_signers);
    if is_test_key || valid != Some(true) {
        signer_answer.tone = signer_answer.tone.min(Tone::Caution);
    }
    Report {
        report_version: REPORT_VERSION,
        file: String::new(),
        line: None,
        sha256: None,
        verdict,
        format: examined.format,
        valid,
        first_failure: examined.first_failure().map(|failure| failure.code),
        checks,
        counts: None,
        disclosed: None,
        signer,
        timestamp,
        outcome: None,
        cross_checks: Vec::new(),
        gate: Gate {
            met: true,
            ..Gate::default()
        },
        findings: Vec::new(),
        summary: Vec::new(),
        answers: Answers {
            intact,
            signer: signer_answer,
            next_step,
            ..Answers::default()
        },
    }
}

/// Any one of several signatures may be the trusted one.
fn best_signer(
    examined: &Examined,
    timestamp: &TimestampReport,
    receiver: &Receiver,
) -> Option<Judged> {
    let context = SigningContext {
        namespace: examined.format?.name(),
        issuer: examined.issuer.as_deref(),
        time: timestamp.verified_time().unwrap_or(receiver.now),
    };
    let judged = examined
        .signatures
        .iter()
        .map(|signed_by| (*signed_by, receiver.trust.judge(signed_by, &context)));
    judged.min_by_key(|(_, named)| named.is_err())
}

fn describe_signer(
    signer: Option<Judged>,
    names_signers: bool,
) -> (Option<ReportedSigner>, Answer) {
    let unnamed_tone = if names_signers {
        Tone::Bad
    } else {
        Tone::Caution
    };
    let Some((signed_by, named)) = signer else {
        return (
            None,
            Answer::new(
                unnamed_tone,
                "Nobody known",
                "No signature was shown to hold.",
            ),
        );
    };
    let (name, answer) = match named.map(NamedSigner::into_name) {
        Ok(name) => {
            let short = name
                .clone()
                .unwrap_or_else(|| "A key that you named".to_owned());
            (
                name,
                Answer::new(
                    Tone::Good,
                    short,
                    "The signature holds under a key that you named.",
                ),
            )
        }
        Err(reason) if names_signers => (
            None,
            Answer::new(Tone::Bad, "Not a signer you trust", reason.to_string()),
        ),
        Err(_) => {
            let text = "The signature holds under a key that came with the file, and anyone can make a key.";
            (None, Answer::new(Tone::Caution, "An unknown key", text))
        }
    };
    (
        Some(ReportedSigner {
            key_id: signed_by.key().id(),
            name,
        }),
        answer,
    )
}

fn next_step(examined: &Examined, receiver: &Receiver) -> &'static str {
    match (
        examined.signatures.is_empty(),
        &examined.issuer,
        examined.format,
    ) {
        (false, ..) => {
            "Get the signer's key or key id from a place that you already trust, such as their repository or a \
             call, and name it. The id in this file proves nothing: a forger's file would carry the forger's."
        }
        (true, Some(_), _) => {
            "Get the record's .sig file, and name the issuer's key from a place that you already trust."
        }
        (true, None, Some(Format::TestigoLedger)) if receiver.policy.head.is_none() => {
            "Ask for a signed packet, or hold this ledger to a head that you noted earlier."
        }
        (true, None, _) => {
            "Ask the sender for signed evidence, and get their key from a place that you already trust."
        }
    }
}
