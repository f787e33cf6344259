//! The `TSTInfo`: the part of a token that the authority signs (RFC 3161 section 2.4.2).

use der::asn1::{AnyRef, ObjectIdentifier as Oid};
use der::{Sequence, Tag, Tagged};
use jiff::SignedDuration;
use perito_encoding::time::{self, Timestamp};
use x509_cert::ext::Extension;
use x509_cert::ext::pkix::name::GeneralName;

use crate::crypto::x509::algorithm::Hashed;
use crate::crypto::x509::asn1::{CONTEXT_0, CONTEXT_1, elements, first};

#[derive(Debug, thiserror::Error)]
pub(super) enum TstInfoError {
    #[error("its signed content cannot be read as an RFC 3161 TSTInfo in DER")]
    Unreadable,
    #[error("its version is {0}, and RFC 3161 defines only version 1")]
    Version(i64),
    #[error("its time is not a real time in UTC")]
    Time,
    #[error("its accuracy is negative, out of range or unreadable")]
    Accuracy,
}

impl From<der::Error> for TstInfoError {
    fn from(_: der::Error) -> Self {
        Self::Unreadable
    }
}

pub(super) struct TstInfo<'a> {
    pub imprint: Hashed<'a>,
    /// The `genTime`, as the authority's clock read.
    pub time: Timestamp,
    /// `time` plus the stated accuracy: the latest moment at which the token can have been made.
    pub latest_time: Timestamp,
    /// The `tsa` field, in which the authority may name itself.
    pub authority: Option<GeneralName>,
    /// The first extension that is marked critical. We understand no extension of a token.
    pub critical_extension: Option<Oid>,
}

/// How far the authority's clock may be from UTC. An absent part is zero.
#[derive(Sequence)]
struct Accuracy {
    #[asn1(optional = "true")]
    seconds: Option<u32>,
    #[asn1(context_specific = "0", tag_mode = "IMPLICIT", optional = "true")]
    millis: Option<u16>,
    #[asn1(context_specific = "1", tag_mode = "IMPLICIT", optional = "true")]
    micros: Option<u16>,
}

impl<'a> TstInfo<'a> {
    pub fn parse(value: AnyRef<'a>) -> Result<Self, TstInfoError> {
        let fields = elements(value, Tag::Sequence)?;
        let [version, _policy, imprint, _serial, time, optional @ ..] = fields.as_slice() else {
            return Err(TstInfoError::Unreadable);
        };
        let version = version.decode_as()?;
        if version != 1 {
            return Err(TstInfoError::Version(version));
        }
        // Each optional field may appear once, in this order. Anything else is refused, since it
        // could be an accuracy or a critical extension that we would otherwise overlook.
        let mut optional = optional.iter().copied().peekable();
        let accuracy = optional.next_if(|field| field.tag() == Tag::Sequence);
        let _ordering = optional.next_if(|field| field.tag() == Tag::Boolean);
        let _nonce = optional.next_if(|field| field.tag() == Tag::Integer);
        let authority = optional.next_if(|field| field.tag() == CONTEXT_0);
        let extensions = optional.next_if(|field| field.tag() == CONTEXT_1);
        if optional.next().is_some() {
            return Err(TstInfoError::Unreadable);
        }

        let [imprint_algorithm, imprint] = first(*imprint, Tag::Sequence)?;
        let time = read_time(*time).ok_or(TstInfoError::Time)?;
        let latest_time = match accuracy {
            Some(accuracy) => add_accuracy(time, accuracy).ok_or(TstInfoError::Accuracy)?,
            None => time,
        };
        let critical_extension = match extensions {
            Some(extensions) => first_critical_extension(extensions)?,
            None => None,
        };
        Ok(Self {
            imprint: Hashed::read(imprint_algorithm, imprint)?,
            time,
            latest_time,
            authority: authority.map(read_authority).transpose()?,
            critical_extension,
        })
    }
}

fn add_accuracy(time: Timestamp, accuracy: AnyRef<'_>) -> Option<Timestamp> {
    let accuracy: Accuracy = accuracy.decode_as().ok()?;
    let margin = SignedDuration::from_secs(accuracy.seconds.unwrap_or(0).into())
        + SignedDuration::from_millis(accuracy.millis.unwrap_or(0).into())
        + SignedDuration::from_micros(accuracy.micros.unwrap_or(0).into());
    time.checked_add(margin).ok()
}

fn read_authority(field: AnyRef<'_>) -> der::Result<GeneralName> {
    der::Decode::from_der(field.value())
}

fn first_critical_extension(extensions: AnyRef<'_>) -> der::Result<Option<Oid>> {
    for extension in elements(extensions, CONTEXT_1)? {
        let extension: Extension = extension.decode_as()?;
        if extension.critical {
            return Ok(Some(extension.extn_id));
        }
    }
    Ok(None)
}

/// Reads `YYYYMMDDHHMMSS[.fraction]Z`. The `der` crate refuses the fraction, which RFC 3161 allows.
fn read_time(time: AnyRef<'_>) -> Option<Timestamp> {
    time.tag().assert_eq(Tag::GeneralizedTime).ok()?;
    let text = str::from_utf8(time.value()).ok()?.strip_suffix('Z')?;
    let (seconds, fraction) = text.split_once('.').unwrap_or((text, "0"));
    if fraction.is_empty() || !fraction.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let nanoseconds = format!("{fraction:0<9.9}").parse().ok()?;
    Timestamp::new(time::from_digits(seconds)?.as_second(), nanoseconds).ok()
}
