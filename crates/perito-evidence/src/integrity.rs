//! Turns a format's result and the receiver's trust into a verdict.

use perito_encoding::digest::Digest;
use perito_encoding::text::clip;
use perito_encoding::time;
use perito_encoding::tone::Tone;
use serde::{Deserialize, Serialize};

use crate::check::Check;
use crate::check_code::CheckCode;
use crate::checklist::{Checked, CheckedToken, FormatResult, Inconclusive};
use crate::crypto::signed::SignedBy;
use crate::crypto::timestamp::TimestampReport;
use crate::crypto::x509::fulcio::CertificateIdentity;
use crate::dispatch::CheckOptions;
use crate::trust::{NamedSigner, SigningContext, UntrustedReason};
use crate::verdict::Verdict;

/// Whether a piece of evidence is intact, and who signed it.
pub struct Integrity {
    pub verdict: Verdict,
    /// Whether the format's own checks pass. `None` where that could not be settled.
    pub valid: Option<bool>,
    pub first_failure: Option<CheckCode>,
    pub checks: Vec<Check>,
    pub signer: Option<ReportedSigner>,
    pub timestamp: TimestampReport,
    pub intact: Answer,
    pub signer_answer: Answer,
}

/// The answer to one question.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
pub struct Answer {
    /// How it should look.
    pub tone: Tone,
    /// The answer in a word or two.
    pub short: String,
    /// The answer in a sentence or two.
    pub text: String,
}

impl Answer {
    pub fn new(tone: Tone, short: impl Into<String>, text: impl Into<String>) -> Self {
        Self {
            tone,
            short: short.into(),
            text: text.into(),
        }
    }
}

/// The key with which a signature was verified.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct ReportedSigner {
    /// SHA-256 of a raw Ed25519 key, or of the `SubjectPublicKeyInfo` of any other.
    pub key_id: Digest,
    /// Its name in the receiver's own list; never a name that the evidence gives.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// Who held the key, according to a verified Sigstore certificate.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub identity: Option<CertificateIdentity>,
}

/// A signature that holds, its timestamp, and whether the receiver named its key.
struct JudgedSignature<'a> {
    signed_by: &'a SignedBy,
    token: Option<&'a CheckedToken>,
    /// Who held the key, if a Sigstore certificate says so.
    identity: Option<&'a CertificateIdentity>,
    named: Result<NamedSigner, UntrustedReason>,
}

/// This is the only place that gives the verdict `verified`.
pub fn judge<W>(checked: &Checked<W>, options: CheckOptions<'_>) -> Integrity {
    let signature = best_signature(checked, options);
    let names_signers = options.trust.names_signers();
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
    Integrity {
        verdict,
        valid,
        first_failure,
        checks,
        signer,
        timestamp,
        intact,
        signer_answer,
    }
}

/// The token that the report describes.
pub fn reported_token<'a, W>(
    checked: &'a Checked<W>,
    options: CheckOptions<'_>,
) -> Option<&'a CheckedToken> {
    token_of(best_signature(checked, options).as_ref(), checked)
}

/// The signature that the report describes.
pub fn reported_signature<'a, W>(
    checked: &'a Checked<W>,
    options: CheckOptions<'_>,
) -> Option<&'a SignedBy> {
    best_signature(checked, options).map(|signature| signature.signed_by)
}

/// A packet's token is described even where the packet's signature does not hold.
fn token_of<'a, W>(
    signature: Option<&JudgedSignature<'a>>,
    checked: &'a Checked<W>,
) -> Option<&'a CheckedToken> {
    match signature {
        Some(signature) => signature.token,
        None => checked.tokens.first(),
    }
}

/// Any one of several signatures may be the trusted one. Each is judged at its own timestamp, so that
/// one signer's token cannot vouch for when another signed.
fn best_signature<'a, W>(
    checked: &'a Checked<W>,
    options: CheckOptions<'_>,
) -> Option<JudgedSignature<'a>> {
    let namespace = checked.format?.name();
    let judge = |signed_by: &'a SignedBy| {
        let token = best_token(signed_by, &checked.tokens);
        let context = SigningContext {
            namespace,
            issuer: checked.issuer.as_deref(),
            time: token
                .and_then(|token| token.report.verified_time())
                .unwrap_or(options.now),
        };
        let mut certified_keys = checked.certified_keys.iter();
        let identity = certified_keys
            .find(|certified| certified.key == *signed_by.key())
            .map(|certified| &certified.identity);
        let by_key = options.trust.judge(signed_by, &context);
        JudgedSignature {
            signed_by,
            token,
            identity,
            named: match identity {
                Some(identity) if by_key.is_err() => options.trust.judge_identity(identity),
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
