//! The outcome of checking a token, as reports show it.

use std::fmt::Display;

use jiff::{RoundMode, TimestampRound, Unit};
use perito_encoding::time::{self, Timestamp};
use perito_encoding::tone::Tone;
use perito_encoding::{base64, text};
use serde::{Deserialize, Serialize};

use super::imprint::Imprint;
use super::token::Token;
use super::verify::{Authorities, TimestampError, Unproven, verify};
use super::wrong_file;
use crate::crypto::x509::path::PathError;
use crate::crypto::x509::store::{CertificateStore, TrustedChain};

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
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum TimestampStatus {
    /// There is no token.
    None,
    /// The token covers the stamped bytes, its signature holds, and its chain reaches a trust anchor.
    Verified,
    /// The token proves nothing yet, for example because its authority is unknown or its algorithm weak.
    Declared,
    /// The token is about other bytes.
    Mismatch,
    /// The token is unreadable, breaks a rule of its format, or has a signature that fails.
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
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct TimestampReport {
    /// What the token proves.
    pub status: TimestampStatus,
    /// The time written in the token. Unless the status is `verified`, it is only a claim.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(
        feature = "schema",
        schemars(with = "Option<String>"),
        ts(type = "string")
    )]
    pub time: Option<Timestamp>,
    /// `time` plus the token's accuracy, for a verified token that states one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(
        feature = "schema",
        schemars(with = "Option<String>"),
        ts(type = "string")
    )]
    pub no_later_than: Option<Timestamp>,
    /// The authority's name, from its verified certificate.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub authority: Option<String>,
    /// Whether the status is `declared` because a certificate is missing, which the receiver could
    /// supply.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub needs_certificate: bool,
    /// The outcome in words.
    pub message: String,
}

impl Default for TimestampReport {
    fn default() -> Self {
        Self::new(
            TimestampStatus::None,
            "There is no timestamp, so nothing proves when it was signed.",
        )
    }
}

impl TimestampStatus {
    /// How a timestamp with this status should look.
    pub fn tone(self) -> Tone {
        match self {
            Self::None => Tone::Neutral,
            Self::Verified => Tone::Good,
            Self::Declared => Tone::Caution,
            Self::Mismatch | Self::Invalid => Tone::Bad,
        }
    }
}

impl TimestampReport {
    /// Checks a file that holds a `TimeStampResp` or a bare token, in DER or base64. For `trust`,
    /// pass a [`Trust`](crate::trust::Trust).
    pub fn check_file(
        file: &[u8],
        stamped: Imprint<'_>,
        trust: &impl AsRef<CertificateStore>,
    ) -> Self {
        let text = text::decode(file);
        let decoded = base64::decode(text.trim());
        let der = decoded.as_deref().unwrap_or(file);
        match Token::parse(der) {
            Ok(token) => Self::of_token(&token, stamped, Authorities::BuiltInAnd(trust.as_ref())),
            Err(error) => match wrong_file::likely_cause(der, &text) {
                Some(cause) => Self::new(TimestampStatus::Invalid, cause),
                None => Self::unusable(error),
            },
        }
    }

    /// Checks a token that came inside evidence.
    pub(crate) fn check(
        der: &[u8],
        stamped: Imprint<'_>,
        trust: &impl AsRef<CertificateStore>,
    ) -> Self {
        match Token::parse(der) {
            Ok(token) => Self::of_token(&token, stamped, Authorities::BuiltInAnd(trust.as_ref())),
            Err(error) => Self::unusable(error),
        }
    }

    /// Checks a token against one authority. The built-in ones do not count.
    pub(crate) fn check_under(der: &[u8], stamped: Imprint<'_>, authority: &TrustedChain) -> Self {
        match Token::parse(der) {
            Ok(token) => Self::of_token(&token, stamped, Authorities::Only(authority)),
            Err(error) => Self::unusable(error),
        }
    }

    /// The report on a time that a transparency log signed.
    pub(crate) fn logged(time: Timestamp, log: &str) -> Self {
        Self::verified(time, time, format!("the log {}", text::clip(log, 150)))
    }

    fn of_token(token: &Token<'_>, stamped: Imprint<'_>, authorities: Authorities<'_>) -> Self {
        let time = token.info.time;
        match verify(token, stamped, authorities) {
            Ok(authority) => Self::verified(time, token.info.latest_time, authority),
            // No other certificate could help here, since this authority's chain is given whole.
            Err(TimestampError::Unproven(Unproven::Path(
                reason @ PathError::OutsideValidity(_),
            ))) if matches!(authorities, Authorities::Only(_)) => Self::unusable(reason),
            Err(TimestampError::Unproven(reason)) => {
                let message = format!(
                    "A timestamp claims {}, but proves nothing yet: {reason}.",
                    time::readable(time)
                );
                Self {
                    time: Some(time),
                    needs_certificate: reason.needs_certificate(),
                    ..Self::new(TimestampStatus::Declared, message)
                }
            }
            Err(TimestampError::Mismatch { imprint }) => Self::mismatch(format!(
                "it stamps the digest {}",
                text::clip(&hex::encode(imprint), 128)
            )),
            Err(TimestampError::Invalid(defect)) => Self::unusable(defect),
        }
    }

    fn verified(time: Timestamp, latest_time: Timestamp, authority: String) -> Self {
        // The message shows whole seconds, and "no later than" stays true only if they are rounded up.
        let rounding = TimestampRound::new()
            .smallest(Unit::Second)
            .mode(RoundMode::Ceil);
        let shown = time::readable(latest_time.round(rounding).unwrap_or(latest_time));
        let message = format!(
            "Signed no later than {shown}, according to {authority}. Revocation is not checked."
        );
        Self {
            time: Some(time),
            no_later_than: (latest_time > time).then_some(latest_time),
            authority: Some(authority),
            ..Self::new(TimestampStatus::Verified, message)
        }
    }

    pub(crate) fn unusable(reason: impl Display) -> Self {
        Self::new(
            TimestampStatus::Invalid,
            format!("The timestamp is invalid: {reason}."),
        )
    }

    pub(crate) fn mismatch(reason: impl Display) -> Self {
        Self::new(
            TimestampStatus::Mismatch,
            format!("The timestamp is about something else: {reason}."),
        )
    }

    fn new(status: TimestampStatus, message: impl Into<String>) -> Self {
        Self {
            status,
            time: None,
            no_later_than: None,
            authority: None,
            needs_certificate: false,
            message: message.into(),
        }
    }

    /// The time by which the stamped bytes are proven to have existed: the token's time plus its
    /// accuracy. It is `None` unless the status is `verified`.
    pub fn verified_time(&self) -> Option<Timestamp> {
        if self.status != TimestampStatus::Verified {
            return None;
        }
        self.no_later_than.or(self.time)
    }
}
