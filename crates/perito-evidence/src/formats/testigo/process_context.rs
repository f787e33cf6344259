//! The optional members of a predicate that describe how the work was done.

use jiff::SignedDuration;
use jiff::civil::Date;
use jiff::tz::Offset;
use perito_encoding::digest::Digest;
use perito_encoding::js_regex::pattern;
use perito_encoding::json::Json;
use perito_encoding::time;

use super::error::PacketError;
use super::event::{Event, Summary};
use crate::assurance::Assurance;

/// What the predicate says of the process. It is the signer's word: only its shape can be checked.
#[derive(Default)]
pub struct Context {
    pub owner: String,
    pub models: Vec<String>,
    /// The names and digests of instruction files and other inputs.
    pub artifacts: Vec<(String, Option<Digest>)>,
}

impl Context {
    pub fn read(predicate: Json<'_>) -> Self {
        let models = predicate.get("provider").get("languageModels").items();
        let read_artifact = |artifact: Json<'_>| {
            let name = artifact
                .get("uri")
                .as_str()
                .map_or("(inline)".into(), String::from);
            (
                name,
                Digest::parse(&artifact.get("digest").get("sha256").text()),
            )
        };
        Self {
            owner: predicate.get("owner").text().into(),
            models: models
                .filter_map(|model| model.get("resolved").as_str())
                .map(Into::into)
                .collect(),
            artifacts: predicate
                .get("contextArtifacts")
                .items()
                .map(read_artifact)
                .collect(),
        }
    }
}

pub(super) fn check(predicate: Json<'_>) -> Result<(), PacketError> {
    let [provider, artifacts, owner] = predicate.pick(["provider", "contextArtifacts", "owner"]);
    if provider.exists() && !is_provider(provider) {
        return Err(PacketError::Provider);
    }
    if !is_optional_list_of(artifacts, is_artifact) {
        return Err(PacketError::ContextArtifact);
    }
    if owner.exists() && !is_non_empty_string(owner) {
        return Err(PacketError::Owner);
    }
    Ok(())
}

fn is_provider(provider: Json<'_>) -> bool {
    let [harness, agent, models] = provider.pick(["harness", "agent", "languageModels"]);
    harness
        .pick(["name", "version"])
        .into_iter()
        .all(is_non_empty_string)
        && (!agent.exists() || agent.is_object())
        && is_optional_list_of(models, Json::is_object)
}

fn is_artifact(artifact: Json<'_>) -> bool {
    let [uri, data, digest, tags] = artifact.pick(["uri", "data", "digest", "tags"]);
    uri.exists() != data.exists()
        && is_non_empty_string(uri.or(data))
        && (!digest.exists() || Digest::parse(&digest.get("sha256").text()).is_some())
        && is_optional_list_of(tags, is_non_empty_string)
}

fn is_non_empty_string(value: Json<'_>) -> bool {
    value.as_str().is_some_and(|text| !text.is_empty())
}

fn is_optional_list_of<'a>(list: Json<'a>, fits: impl Fn(Json<'a>) -> bool) -> bool {
    !list.exists() || (list.is_array() && list.items().all(fits))
}

/// The stated start and end must be the times of the first and the last event that is not a stub.
pub(super) fn check_window<S: Summary>(
    predicate: Json<'_>,
    events: &[Event<S>],
) -> Result<(), PacketError> {
    let [start, end] = predicate.pick(["startTimestamp", "endTimestamp"]);
    if !start.exists() && !end.exists() {
        return Ok(());
    }
    let mut times = events
        .iter()
        .filter(|event| event.assurance != Assurance::Stub)
        .filter_map(|event| event.time);
    let first = times.next();
    let last = times.next_back().or(first);
    let describe = |millis: Option<f64>| match millis.and_then(time::from_millis) {
        Some(time) => time.to_string(),
        None => "unknown".to_owned(),
    };
    if first.is_none() || millis(start, Calendar::RollsOver) != first {
        return Err(PacketError::StartTime {
            found: start.describe(),
            recorded: describe(first),
        });
    }
    if millis(end, Calendar::RollsOver) != last {
        return Err(PacketError::EndTime {
            found: end.describe(),
            recorded: describe(last),
        });
    }
    Ok(())
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Calendar {
    /// Only real dates and times are accepted.
    Strict,
    /// As in JavaScript's `Date.parse`: February 30 is in March, and 24:00:00 is the next midnight.
    RollsOver,
}

/// Reads `YYYY-MM-DDTHH:MM:SS[.digits]Z` as milliseconds since 1970. Finer digits are dropped.
pub(super) fn millis(value: Json<'_>, calendar: Calendar) -> Option<f64> {
    let text = value.as_str()?;
    let [fields @ .., fraction] =
        pattern!(r"^(\d{4})-(\d\d)-(\d\d)T(\d\d):(\d\d):(\d\d)(?:\.(\d+))?Z$")
            .groups::<7>(&text)?;
    let [year, month, day, hour, minute, second] = fields.map(|digits| digits?.parse::<i64>().ok());
    let (day, hour, minute, second) = (day?, hour?, minute?, second?);
    let millisecond: i64 = format!("{:0<3.3}", fraction.unwrap_or_default())
        .parse()
        .ok()?;
    let month_start = Date::new(year?.try_into().ok()?, month?.try_into().ok()?, 1).ok()?;

    let rolls_over = calendar == Calendar::RollsOver;
    let last_day = if rolls_over {
        31
    } else {
        month_start.days_in_month().into()
    };
    let is_next_midnight = rolls_over && (hour, minute, second, millisecond) == (24, 0, 0, 0);
    if !(1..=last_day).contains(&day)
        || (hour > 23 && !is_next_midnight)
        || minute > 59
        || second > 59
    {
        return None;
    }
    let since_1970 = Offset::UTC
        .to_timestamp(month_start.into())
        .ok()?
        .as_duration()
        + SignedDuration::from_hours((day - 1) * 24 + hour)
        + SignedDuration::from_secs(minute * 60 + second)
        + SignedDuration::from_millis(millisecond);
    Some(since_1970.as_millis() as f64)
}
