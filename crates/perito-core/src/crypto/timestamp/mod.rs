//! RFC 3161 timestamps, verified offline.
//!
//! A verified token proves that an authority saw the stamped bytes no later than its time. Revocation
//! is not checked: that needs the network.

mod roots;
mod token;

use serde::{Deserialize, Serialize};

use self::token::Token;
use super::x509::algorithm::{self, AlgorithmError, Hash};
pub use super::x509::certificate::Certificate;
use super::x509::path::{self, PathError};
use crate::encoding::time::{self, Timestamp};
use crate::encoding::{base64, text, wrong_file};
use crate::limits;
use crate::trust::Trust;

/// What a timestamp proves. It never changes whether evidence is valid.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum TimestampStatus {
    /// There is no token.
    None,
    /// It covers these bytes, its own signature holds, and its chain reaches an anchor.
    Verified,
    /// It proves nothing yet: an unknown authority, a missing certificate, a weak or unsupported algorithm.
    Declared,
    /// It is about something else.
    Mismatch,
    /// It is unreadable, or its own signature fails.
    Invalid,
}

impl TimestampStatus {
    /// Its name in JSON.
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// The outcome of checking a token.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TimestampReport {
    /// What it proves.
    pub status: TimestampStatus,
    /// The token's time in RFC 3339. Unless the status is `verified`, it is only a claim.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time: Option<String>,
    /// The authority's name, from its verified certificate.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub authority: Option<String>,
    /// Whether it is only `declared` for want of a certificate, which the receiver could supply.
    #[serde(
        rename = "needsCertificate",
        default,
        skip_serializing_if = "std::ops::Not::not"
    )]
    pub needs_certificate: bool,
    /// The same in words.
    pub message: String,
}

/// What a token should be about.
#[derive(Clone, Copy)]
pub enum Imprint<'a> {
    /// These bytes.
    Data(&'a [u8]),
    /// Bytes with this digest, in the token's own algorithm.
    Digest(&'a [u8]),
}

/// Why a token is not verified.
enum TimestampError {
    Unproven {
        reason: String,
        needs_certificate: bool,
    },
    Mismatch(String),
    Invalid(&'static str),
}

fn declared(reason: impl ToString) -> TimestampError {
    TimestampError::Unproven {
        reason: reason.to_string(),
        needs_certificate: false,
    }
}

fn for_want_of_certificate(reason: impl ToString) -> TimestampError {
    TimestampError::Unproven {
        reason: reason.to_string(),
        needs_certificate: true,
    }
}

impl Default for TimestampReport {
    fn default() -> Self {
        Self::without_time(
            TimestampStatus::None,
            "There is no timestamp, so nothing proves when it was signed.",
        )
    }
}

impl TimestampReport {
    /// Checks a file that holds a `TimeStampResp` or a bare token, in DER or base64.
    pub fn check_file(file: &[u8], stamped: Imprint<'_>, trust: &Trust) -> Self {
        let text = text::decode(file);
        match wrong_file::likely_cause(&text) {
            Some(cause) => Self::without_time(TimestampStatus::Invalid, cause),
            None if text.trim_start().starts_with('{') => Self::without_time(
                TimestampStatus::Invalid,
                "This is JSON, not a token. A packet's timestamp is checked when the packet is verified.",
            ),
            None => Self::check(
                base64::decode(text.trim()).as_deref().unwrap_or(file),
                stamped,
                trust,
            ),
        }
    }

    pub(crate) fn check(der: &[u8], stamped: Imprint<'_>, trust: &Trust) -> Self {
        if der.len() > limits::TOKEN_BYTES {
            return Self::unusable(format!(
                "it is larger than the limit of {} KiB",
                limits::TOKEN_BYTES / 1024
            ));
        }
        let token = match Token::parse(der) {
            Ok(token) => token,
            Err(error) => return Self::unusable(error),
        };
        let (time, readable) = (Some(token.time.to_string()), time::readable(token.time));
        match verify(&token, stamped, trust) {
            Ok(authority) => Self {
                status: TimestampStatus::Verified,
                message: format!(
                    "Signed no later than {readable}, according to {authority}. Revocation is not checked."
                ),
                time,
                authority: Some(authority),
                needs_certificate: false,
            },
            Err(TimestampError::Unproven {
                reason,
                needs_certificate,
            }) => {
                let message =
                    format!("A timestamp claims {readable}, but proves nothing yet: {reason}.");
                Self {
                    status: TimestampStatus::Declared,
                    time,
                    authority: None,
                    needs_certificate,
                    message,
                }
            }
            Err(TimestampError::Mismatch(reason)) => Self::mismatch(reason),
            Err(TimestampError::Invalid(reason)) => Self::unusable(reason),
        }
    }

    pub(crate) fn unusable(reason: impl std::fmt::Display) -> Self {
        Self::without_time(
            TimestampStatus::Invalid,
            format!("The timestamp is invalid: {reason}."),
        )
    }

    pub(crate) fn mismatch(reason: impl std::fmt::Display) -> Self {
        Self::without_time(
            TimestampStatus::Mismatch,
            format!("The timestamp is about something else: {reason}."),
        )
    }

    fn without_time(status: TimestampStatus, message: impl Into<String>) -> Self {
        Self {
            status,
            time: None,
            authority: None,
            needs_certificate: false,
            message: message.into(),
        }
    }

    /// The time, only if an authority vouches for it.
    pub fn verified_time(&self) -> Option<Timestamp> {
        self.time
            .as_ref()
            .filter(|_| self.status == TimestampStatus::Verified)?
            .parse()
            .ok()
    }
}

/// The OpenSSL command that checks `token`, once saved as `file`, for a second opinion. `ROOT.pem`
/// stands for the authority's root certificate.
pub(crate) fn openssl_command(der: &[u8], stamped: &[u8], file: &str) -> Option<String> {
    let token = Token::parse(der).ok()?;
    let digest = hex::encode(token.imprint.algorithm?.of(stamped));
    let (form, time) = (
        if token.is_bare { " -token_in" } else { "" },
        token.time.as_second(),
    );
    Some(format!(
        "openssl ts -verify -in {file}{form} -digest {digest} -attime {time} -CAfile ROOT.pem"
    ))
}

/// Runs every check and names the authority. What makes a token void comes before what only leaves it
/// unproven, so that `declared` never hides a forgery that could have been seen.
fn verify(
    token: &Token<'_>,
    stamped: Imprint<'_>,
    trust: &Trust,
) -> Result<String, TimestampError> {
    let imprint_hash = check_imprint(token, stamped)?;
    let content_hash = token
        .content_digest
        .algorithm
        .ok_or_else(|| declared(AlgorithmError::Unsupported))?;
    if content_hash.of(token.content) != token.content_digest.value {
        return Err(TimestampError::Invalid(
            "its content was changed after the authority signed it",
        ));
    }
    let pool: Vec<_> = token
        .certificates
        .iter()
        .chain(trust.certificates())
        .collect();
    let signer = find_signer(token, &pool)?;
    match algorithm::verify(signer.key(), &token.signed, Some(content_hash)) {
        Err(AlgorithmError::Mismatch) => {
            return Err(TimestampError::Invalid(
                "the authority's signature on it does not hold",
            ));
        }
        Err(unproven) => return Err(declared(unproven)),
        Ok(()) if [imprint_hash, content_hash].contains(&Hash::Sha1) => {
            return Err(declared(AlgorithmError::Weak));
        }
        Ok(()) => {}
    }
    let anchors = roots::among(trust.certificates(), &token.certificates);
    path::find(signer, &pool, &anchors, token.time).map_err(|error| match error {
        PathError::UnknownAuthority => for_want_of_certificate(error),
        _ => declared(error),
    })?;
    Ok(signer.name())
}

fn check_imprint(token: &Token<'_>, stamped: Imprint<'_>) -> Result<Hash, TimestampError> {
    let (hash, imprint) = (token.imprint.algorithm, token.imprint.value);
    let covers = match (stamped, hash) {
        (Imprint::Digest(digest), _) => digest == imprint,
        (Imprint::Data(data), Some(hash)) => hash.of(data) == imprint,
        (Imprint::Data(_), None) => return Err(declared(AlgorithmError::Unsupported)),
    };
    if !covers {
        let reason = format!(
            "it stamps the digest {}",
            text::clip(&hex::encode(imprint), 128)
        );
        return Err(TimestampError::Mismatch(reason));
    }
    hash.ok_or_else(|| declared(AlgorithmError::Unsupported))
}

/// The certificate that the token names and, in its signed attributes, binds by hash (RFC 5035).
fn find_signer<'c>(
    token: &Token<'_>,
    pool: &[&'c Certificate],
) -> Result<&'c Certificate, TimestampError> {
    let mut named = pool
        .iter()
        .copied()
        .filter(|certificate| certificate.is(&token.signer))
        .peekable();
    if named.peek().is_none() {
        return Err(for_want_of_certificate(
            "the authority's certificate is neither in the token nor among yours",
        ));
    }
    let bindings = token
        .signer_bindings
        .iter()
        .map(|binding| Some((binding.algorithm?, binding.value)));
    let bindings: Vec<_> = bindings
        .collect::<Option<_>>()
        .ok_or_else(|| declared(AlgorithmError::Unsupported))?;
    named
        .find(|certificate| {
            bindings
                .iter()
                .all(|(hash, value)| hash.of(certificate.der()) == *value)
        })
        .ok_or(TimestampError::Invalid(
            "its certificate is not the one that the authority signed for",
        ))
}
