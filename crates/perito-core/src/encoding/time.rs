//! Instants, and the one way they are shown to people.

pub use jiff::Timestamp;

/// `2026-07-16 16:48:43 UTC`.
pub(crate) fn readable(instant: Timestamp) -> String {
    instant.strftime("%Y-%m-%d %H:%M:%S UTC").to_string()
}

/// The instant of a JavaScript time value, if a calendar can hold it.
pub(crate) fn from_millis(millis: f64) -> Option<Timestamp> {
    Timestamp::from_millisecond(millis as i64).ok()
}

/// Reads digits in the layout `YYYYMMDDHHMMSS` as UTC.
pub(crate) fn from_digits(digits: &str) -> Option<Timestamp> {
    if digits.len() != 14 || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let civil = jiff::civil::DateTime::strptime("%Y%m%d%H%M%S", digits).ok()?;
    // Instants end a day before the calendar does, and 99991231 is a usual way to say "never".
    Some(
        jiff::tz::Offset::UTC
            .to_timestamp(civil)
            .unwrap_or(Timestamp::MAX),
    )
}
