//! Asks an RFC 3161 authority to timestamp a packet's signature.

use std::time::Duration;

use der::asn1::AnyRef;
use der::{Decode, Reader, SliceReader};
use sha2::{Digest, Sha256};
use ureq::http::Uri;

use crate::http::{self, TlsError};

/// The same limit as Testigo's. Authorities answer within a second or two.
const TIME_LIMIT: Duration = Duration::from_secs(15);
/// A response with a whole certificate chain is under 10 KB.
const MAX_RESPONSE: u64 = 256 << 10;

/// A `TimeStampReq` (RFC 3161, 2.4.1) up to its imprint: version 1, and SHA-256. It has no nonce,
/// since the imprint is of a signature that was made a moment ago.
const BEFORE_IMPRINT: &[u8] = &[
    0x30, 0x39, 0x02, 0x01, 0x01, 0x30, 0x31, 0x30, 0x0d, 0x06, 0x09, 0x60, 0x86, 0x48, 0x01, 0x65,
    0x03, 0x04, 0x02, 0x01, 0x05, 0x00, 0x04, 0x20,
];
/// `certReq`: the token must carry its certificate, so that it can be verified offline.
const AFTER_IMPRINT: &[u8] = &[0x01, 0x01, 0xff];

/// Why an authority gave no timestamp.
#[derive(Debug, thiserror::Error)]
pub enum TimestampRequestError {
    /// The address is not an `http` or `https` URL.
    #[error("the timestamp authority's address must be an http:// or https:// URL")]
    BadUrl,
    /// TLS could not be set up.
    #[error(transparent)]
    Tls(#[from] TlsError),
    /// The connection failed.
    #[error("the timestamp authority could not be reached: {0}")]
    Unreachable(Box<dyn std::error::Error + Send + Sync>),
    /// No whole answer came in time.
    #[error("the timestamp authority did not answer within {} seconds", TIME_LIMIT.as_secs())]
    TimedOut,
    /// The answer was a redirect, with this HTTP status.
    #[error("the timestamp authority answered with a redirect (HTTP {0}); give its final address")]
    Redirected(u16),
    /// The answer had this HTTP status, which is not success.
    #[error("the timestamp authority answered with HTTP {0}")]
    HttpStatus(u16),
    /// The answer is larger than any timestamp.
    #[error("the timestamp authority's answer is larger than {} KiB", MAX_RESPONSE >> 10)]
    TooLarge,
    /// The answer is not a `TimeStampResp` with a token.
    #[error("the timestamp authority's answer is not an RFC 3161 timestamp")]
    Malformed,
    /// The authority refused, with this `PKIStatus`.
    #[error("the timestamp authority refused the request (status {0})")]
    Refused(u8),
}

impl From<ureq::Error> for TimestampRequestError {
    fn from(error: ureq::Error) -> Self {
        match error {
            ureq::Error::Timeout(_) => Self::TimedOut,
            ureq::Error::BodyExceedsLimit(_) => Self::TooLarge,
            other => Self::Unreachable(other.into()),
        }
    }
}

/// Requests a timestamp for the decoded bytes of a packet's `signature`.
///
/// Returns the whole DER `TimeStampResp`, whose base64 is the packet's `token`. Only its status has
/// been read: the caller must still verify the token.
pub fn request(url: &str, signature: &[u8]) -> Result<Vec<u8>, TimestampRequestError> {
    let url: Uri = url.parse().map_err(|_| TimestampRequestError::BadUrl)?;
    if !matches!(url.scheme_str(), Some("http" | "https")) {
        return Err(TimestampRequestError::BadUrl);
    }
    let query = [BEFORE_IMPRINT, &Sha256::digest(signature), AFTER_IMPRINT].concat();
    let mut answer = http::client(&url, TIME_LIMIT)?
        .post(url)
        .content_type("application/timestamp-query")
        .send(&query)?;
    match answer.status().as_u16() {
        200..=299 => {}
        status @ 300..=399 => return Err(TimestampRequestError::Redirected(status)),
        status => return Err(TimestampRequestError::HttpStatus(status)),
    }
    let body = answer.body_mut().with_config().limit(MAX_RESPONSE);
    let response = body.read_to_vec()?;
    match read_status(&response) {
        // "granted" and "grantedWithMods".
        Ok(Status {
            code: 0 | 1,
            has_token: true,
        }) => Ok(response),
        Ok(Status { code: 0 | 1, .. }) | Err(_) => Err(TimestampRequestError::Malformed),
        Ok(Status { code, .. }) => Err(TimestampRequestError::Refused(code)),
    }
}

struct Status {
    code: u8,
    has_token: bool,
}

fn read_status(response: &[u8]) -> der::Result<Status> {
    let mut members = SliceReader::new(AnyRef::from_der(response)?.value())?;
    let status_info = AnyRef::decode(&mut members)?;
    Ok(Status {
        code: u8::decode(&mut SliceReader::new(status_info.value())?)?,
        has_token: !members.is_finished(),
    })
}
