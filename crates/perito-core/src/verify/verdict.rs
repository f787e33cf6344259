//! Turns a format's result and the receiver's trust into a verdict.

use super::options::Receiver;
use super::work::AnyWork;
use crate::crypto::signed::SignedBy;
use crate::crypto::timestamp::TimestampReport;
use crate::crypto::x509::fulcio::CertificateIdentity;
use crate::encoding::text::clip;
use crate::encoding::time;
use crate::formats::result::{Checked, CheckedToken, FormatResult, Inconclusive};
use crate::report::{
    Answer, Answers, Check, CheckCode, Format, Gate, Report, ReportedSigner, Tone, Verdict,
};
use crate::trust::{NamedSigner, SigningContext, UntrustedReason};

const REPORT_VERSION: u32 = 1;

/// A signature that holds, its timestamp, and whether the receiver named its key.
struct JudgedSignature<'a> {
    signed_by: &'a SignedBy,
    token: Option<&'a CheckedToken>,
    /// Who held the key, if a Sigstore certificate says so.
    identity: Option<&'a CertificateIdentity>,
    named: Result<NamedSigner, UntrustedReason>,
}

/// Reports whether the evidence is intact and who signed it. The report says nothing of the work yet.
pub(super) fn judge(checked: &Checked<AnyWork>, receiver: &Receiver) -> Report {
    let signature = best_signature(checked, receiver);
    let names_signers = receiver.trust.names_signers();
    let (verdict, valid, intact) = match checked.result() {
        FormatResult::Intact(_) => {
            let verdict = match &signature {
                Some(JudgedSignature { named: Ok(_), .. }) => Verdict::Verified,
                _ if names_signers => Verdict::Untrusted,
                _ => Verdict::Unconfirmed,
            };
            (verdict, Some(true), Answer::new(Tone::Good, "Yes", ""))
        }
        FormatResult::Invalid { failure, .. } => (
            Verdict::Invalid,
            Some(false),
            Answer::new(Tone::Bad, "No", &failure.message),
        ),
        FormatResult::Inconclusive { reason, .. } => {
            let verdict = match reason {
                Inconclusive::NoNamedKeyVerifies => Verdict::Untrusted,
                Inconclusive::Unsupported(_) | Inconclusive::CheckDidNotRun(_) => {
                    Verdict::Unchecked
                }
            };
            (
                verdict,
                None,
                Answer::new(Tone::Bad, "Unknown", reason.to_string()),
            )
        }
    };
    let first_failure = match checked.result() {
        FormatResult::Invalid { failure, .. } => Some(failure.code),
        _ => None,
    };

    let mut checks = checked.checks().to_vec();
    let is_test_key = signature
        .as_ref()
        .is_some_and(|signature| signature.signed_by.key().is_published_test_key());
    if is_test_key {
        checks.push(Check::warn(
            CheckCode::TestKey,
            "This is a published test key: anyone can sign with it.",
        ));
    }
    let timestamp: TimestampReport = token_of(signature.as_ref(), checked)
        .map(|token| token.report.clone())
        .unwrap_or_default();
    if timestamp.status.tone() == Tone::Bad {
        checks.push(Check::warn(CheckCode::Timestamp, &timestamp.message));
    }
    let (signer, mut signer_answer) = describe_signer(signature, names_signers);
    if is_test_key || valid != Some(true) {
        signer_answer.tone = signer_answer.tone.min(Tone::Caution);
    }
    let next_step =
        (verdict == Verdict::Unconfirmed).then(|| next_step(checked, receiver).to_owned());
    Report {
        report_version: REPORT_VERSION,
        file: String::new(),
        line: None,
        sha256: None,
        verdict,
        format: checked.format,
        valid,
        reviewed: false,
        first_failure,
        checks,
        counts: None,
        disclosed: None,
        signer,
        timestamp,
        outcome: None,
        file_compared: None,
        cross_checks: Vec::new(),
        gate: Gate {
            met: true,
            ..Gate::default()
        },
        findings: Vec::new(),
        summary: Vec::new(),
        recorded: None,
        ledger: None,
        answers: Answers {
            intact,
            signer: signer_answer,
            next_step,
            ..Answers::default()
        },
    }
}

/// The token that the report describes.
pub(super) fn reported_token<'a>(
    checked: &'a Checked<AnyWork>,
    receiver: &Receiver,
) -> Option<&'a CheckedToken> {
    token_of(best_signature(checked, receiver).as_ref(), checked)
}

/// The signature that the report describes.
pub(super) fn reported_signature<'a>(
    checked: &'a Checked<AnyWork>,
    receiver: &Receiver,
) -> Option<&'a SignedBy> {
    best_signature(checked, receiver).map(|signature| signature.signed_by)
}

/// A packet's token is described even where the packet's signature does not hold.
fn token_of<'a>(
    signature: Option<&JudgedSignature<'a>>,
    checked: &'a Checked<AnyWork>,
) -> Option<&'a CheckedToken> {
    match signature {
        Some(signature) => signature.token,
        None => checked.tokens.first(),
    }
}

/// Any one of several signatures may be the trusted one. Each is judged at its own timestamp, so that
/// one signer's token cannot vouch for when another signed.
fn best_signature<'a>(
    checked: &'a Checked<AnyWork>,
    receiver: &Receiver,
) -> Option<JudgedSignature<'a>> {
    let namespace = checked.format?.name();
    let judge = |signed_by: &'a SignedBy| {
        let token = best_token(signed_by, &checked.tokens);
        let context = SigningContext {
            namespace,
            issuer: checked.issuer.as_deref(),
            time: token
                .and_then(|token| token.report.verified_time())
                .unwrap_or(receiver.now),
        };
        let mut certified_keys = checked.certified_keys.iter();
        let identity = certified_keys
            .find(|certified| certified.key == *signed_by.key())
            .map(|certified| &certified.identity);
        let by_key = receiver.trust.judge(signed_by, &context);
        JudgedSignature {
            signed_by,
            token,
            identity,
            named: match identity {
                Some(identity) if by_key.is_err() => receiver.trust.judge_identity(identity),
                _ => by_key,
            },
        }
    };
    let is_stamped = |signature: &JudgedSignature<'_>| {
        signature
            .token
            .is_some_and(|token| token.report.verified_time().is_some())
    };
    // The first signature that is trusted and stamped, or else trusted, or else the first of all.
    checked
        .file_signatures()
        .iter()
        .chain(checked.signatures())
        .map(judge)
        .min_by_key(|signature| (signature.named.is_err(), !is_stamped(signature)))
}

/// The earliest verified token on a signature, or else its first token.
fn best_token<'a>(signed_by: &SignedBy, tokens: &'a [CheckedToken]) -> Option<&'a CheckedToken> {
    let own = || {
        tokens
            .iter()
            .filter(|token| token.signature == signed_by.signature())
    };
    let verified = own().filter(|token| token.report.verified_time().is_some());
    verified
        .min_by_key(|token| token.report.verified_time())
        .or_else(|| own().next())
}

fn describe_signer(
    signature: Option<JudgedSignature<'_>>,
    names_signers: bool,
) -> (Option<ReportedSigner>, Answer) {
    let Some(JudgedSignature {
        signed_by,
        token,
        identity,
        named,
    }) = signature
    else {
        let tone = if names_signers {
            Tone::Bad
        } else {
            Tone::Caution
        };
        return (
            None,
            Answer::new(tone, "Nobody known", "No signature was shown to hold."),
        );
    };
    if let Some(identity) = identity {
        return describe_certified_signer(signed_by, identity, token, named, names_signers);
    }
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
            identity: None,
        }),
        answer,
    )
}

fn describe_certified_signer(
    signed_by: &SignedBy,
    identity: &CertificateIdentity,
    token: Option<&CheckedToken>,
    named: Result<NamedSigner, UntrustedReason>,
    names_signers: bool,
) -> (Option<ReportedSigner>, Answer) {
    let shown = |text: &str| clip(text, 300).into_owned();
    let mut text = format!("Signed by {}", shown(&identity.name));
    if let Some(repository) = &identity.source_repository {
        text += &format!(", for the repository {}", shown(repository));
    }
    if let Some(commit) = &identity.commit {
        text += &format!(" at commit {}", shown(commit));
    }
    if let Some(signed_at) = token.and_then(|token| token.report.time) {
        text += &format!(", on {}", time::readable(signed_at));
    }
    text += &match &identity.issuer {
        Some(issuer) => format!(", according to {}.", shown(issuer)),
        None => ", according to the trusted root's own authority, with no OIDC issuer.".to_owned(),
    };

    let (name, answer) = match named.map(NamedSigner::into_name) {
        Ok(name) => (
            name,
            Answer::new(Tone::Good, "A signer that you named", text),
        ),
        Err(reason) if names_signers => (
            None,
            Answer::new(
                Tone::Bad,
                "Not a signer you trust",
                format!("{text} {reason}"),
            ),
        ),
        Err(_) => {
            text += " Anyone can get a certificate for an identity of their own.";
            (
                None,
                Answer::new(Tone::Caution, "An identity that you did not name", text),
            )
        }
    };
    let signer = ReportedSigner {
        key_id: signed_by.key().id(),
        name,
        identity: Some(identity.clone()),
    };
    (Some(signer), answer)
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
