//! Reading times, and showing them to people.

pub use jiff::Timestamp;

/// Why text is not a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected a time such as 2026-12-31T09:00:00Z, or a date")]
pub struct NotATime;

/// Reads a time as a user types it. A date alone means the start of that day in UTC.
pub fn parse_time(text: &str) -> Result<Timestamp, NotATime> {
    text.parse()
        .or_else(|_| format!("{text}T00:00:00Z").parse())
        .map_err(|_| NotATime)
}

/// `2026-07-16 16:48:43 UTC`.
pub fn readable(instant: Timestamp) -> String {
    instant.strftime("%Y-%m-%d %H:%M:%S UTC").to_string()
}

/// Reads a JavaScript time, in milliseconds since 1970. `None` if it is beyond the year 9999.
pub fn from_millis(millis: f64) -> Option<Timestamp> {
    Timestamp::from_millisecond(millis as i64).ok()
}

/// Reads digits in the layout `YYYYMMDDHHMMSS` as UTC.
pub fn from_digits(digits: &str) -> Option<Timestamp> {
    if digits.len() != 14 || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let civil = jiff::civil::DateTime::strptime("%Y%m%d%H%M%S", digits).ok()?;
    // 99991231 is a usual way to say "never expires", but it is just past the latest `Timestamp`.
    Some(
        jiff::tz::Offset::UTC
            .to_timestamp(civil)
            .unwrap_or(Timestamp::MAX),
    )
}
