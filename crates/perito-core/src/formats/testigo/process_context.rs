//! The optional members of a predicate that describe how the work was done.

use jiff::civil::Date;

use super::event::Event;
use super::steps::{Failure, Step};
use crate::crypto::digest::Digest;
use crate::encoding::js_regex::pattern;
use crate::encoding::json::Json;
use crate::report::story::Assurance;

/// What the predicate says of the process. Only its shape is checked.
#[derive(Default)]
pub(crate) struct Context {
    pub owner: String,
    pub models: Vec<String>,
    /// Instruction files and the like, by name.
    pub artifacts: Vec<(String, Option<Digest>)>,
}

impl Context {
    pub fn read(predicate: Json<'_>) -> Self {
        let models = predicate.get("provider").get("languageModels").items();
        let artifact = |artifact: Json<'_>| {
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
                .map(artifact)
                .collect(),
        }
    }
}

fn is_filled(value: Json<'_>) -> bool {
    value.as_str().is_some_and(|text| !text.is_empty())
}

fn optional<'a>(value: Json<'a>, fits: impl FnOnce(Json<'a>) -> bool) -> bool {
    !value.exists() || fits(value)
}

fn list_of<'a>(fits: impl Fn(Json<'a>) -> bool) -> impl FnOnce(Json<'a>) -> bool {
    |list| list.is_array() && list.items().all(fits)
}

pub(super) fn check(predicate: Json<'_>) -> Result<(), Failure> {
    let [provider, artifacts, owner] = predicate.pick(["provider", "contextArtifacts", "owner"]);
    let is_provider = |provider: Json<'_>| {
        provider
            .get("harness")
            .pick(["name", "version"])
            .into_iter()
            .all(is_filled)
            && optional(provider.get("agent"), Json::is_object)
            && optional(provider.get("languageModels"), list_of(Json::is_object))
    };
    let is_artifact = |artifact: Json<'_>| {
        let [uri, data, digest, tags] = artifact.pick(["uri", "data", "digest", "tags"]);
        uri.exists() != data.exists()
            && is_filled(uri.or(data))
            && optional(digest, |digest| {
                Digest::parse(&digest.get("sha256").text()).is_some()
            })
            && optional(tags, list_of(is_filled))
    };
    let rules = [
        (
            optional(provider, is_provider),
            "The provider needs a harness with a name and a version, and objects as its agent and models.",
        ),
        (
            optional(artifacts, list_of(is_artifact)),
            "Each context artifact needs either a uri or data, and a well-formed digest and tags.",
        ),
        (
            optional(owner, is_filled),
            "The owner must be a string that is not empty.",
        ),
    ];
    rules
        .into_iter()
        .try_for_each(|(holds, message)| Step::ProcessContext.require(holds, || message.into()))
}

/// The stated window must be the times of the first and the last event that is not a stub.
pub(super) fn check_window(predicate: Json<'_>, events: &[Event]) -> Result<(), Failure> {
    let [start, end] = predicate.pick(["startTimestamp", "endTimestamp"]);
    if !start.exists() && !end.exists() {
        return Ok(());
    }
    let mut times = events
        .iter()
        .filter(|event| event.assurance != Assurance::Stub)
        .filter_map(|event| event.summary.time);
    let first = times.next();
    [
        ("start", start, first, "first"),
        ("end", end, times.next_back().or(first), "last"),
    ]
    .into_iter()
    .try_for_each(|(name, stated, recorded, which)| {
        Step::Timestamps.require(
            recorded.is_some() && millis(stated, Calendar::RollsOver) == recorded,
            || {
                let recorded = recorded
                    .and_then(crate::encoding::time::from_millis)
                    .map_or("unknown".into(), |time| time.to_string());
                format!(
                    "The stated {name} is {}, but the time of the {which} event is {recorded}.",
                    stated.describe()
                )
            },
        )
    })
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Calendar {
    Strict,
    /// As `Date.parse` has it: February 30 is in March, and 24:00:00 is the next midnight.
    RollsOver,
}

/// Reads `YYYY-MM-DDTHH:MM:SS[.digits]Z` as milliseconds since 1970, cutting what is finer.
pub(super) fn millis(value: Json<'_>, calendar: Calendar) -> Option<f64> {
    let text = value.as_str()?;
    let [fields @ .., fraction] =
        pattern!(r"^(\d{4})-(\d\d)-(\d\d)T(\d\d):(\d\d):(\d\d)(?:\.(\d+))?Z$")
            .groups::<7>(&text)?;
    let [year, month, day, hour, minute, second] =
        fields.map(|field| field.and_then(|digits| digits.parse::<i16>().ok()));
    let millisecond: i16 = format!("{:0<3.3}", fraction.unwrap_or_default())
        .parse()
        .ok()?;
    let month_start = Date::new(year?, month?.try_into().ok()?, 1).ok()?;
    let (day, hour, minute, second) = (day?, hour?, minute?, second?);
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
    let days = month_start
        .duration_since(Date::constant(1970, 1, 1))
        .as_secs_f64()
        / 86_400.0
        + f64::from(day - 1);
    let seconds =
        ((days * 24.0 + f64::from(hour)) * 60.0 + f64::from(minute)) * 60.0 + f64::from(second);
    Some(seconds * 1000.0 + f64::from(millisecond))
}
