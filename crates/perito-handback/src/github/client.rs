//! Reads sources from GitHub, and keeps the list of them that a record holds.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use perito_core::text::clip;
use perito_core::{Digest, Timestamp};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::section::{Kind, Unread};
use super::transport::{Answer, NoAnswer, SetupError, Target, Transport};

/// A connection to GitHub's API.
pub struct Client {
    pub(super) transport: Transport,
    pub(super) sources: BTreeMap<(Kind, String), Source>,
    /// Why sources could not be read, in words for people.
    pub(super) problems: Vec<String>,
}

/// One entry of a record's `sources`.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Source {
    kind: Kind,
    locator: String,
    sha256: Digest,
    read_at: Timestamp,
    #[serde(skip_serializing_if = "Option::is_none")]
    etag: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

/// A request, with the kind and the name under which it is recorded.
pub(super) struct Query<'a> {
    pub kind: Kind,
    pub locator: String,
    pub path: &'a str,
    pub target: Target<'a>,
    /// The statuses which mean that the thing does not exist.
    pub not_found: &'a [u16],
}

impl<'a> Query<'a> {
    pub fn get(kind: Kind, path: &'a str) -> Self {
        Self {
            kind,
            locator: format!("GET {path}"),
            path,
            target: Target::Rest,
            not_found: &[],
        }
    }
}

impl Client {
    /// Reads `GITHUB_TOKEN` and `GITHUB_API_URL`. `time_limit` applies to each request.
    pub fn from_environment(time_limit: Duration) -> Result<Self, SetupError> {
        Ok(Self {
            transport: Transport::from_environment(time_limit)?,
            sources: BTreeMap::new(),
            problems: Vec::new(),
        })
    }

    pub(super) fn get<T: DeserializeOwned>(&mut self, kind: Kind, path: &str) -> Result<T, Unread> {
        self.find(&Query::get(kind, path))?
            .ok_or(Unread::Source(kind))
    }

    /// `None` if the thing does not exist.
    pub(super) fn find<T: DeserializeOwned>(
        &mut self,
        query: &Query<'_>,
    ) -> Result<Option<T>, Unread> {
        self.read(query, |answer| parse(&answer.body))
    }

    /// Records the source, and gives a successful answer to `interpret`.
    pub(super) fn read<T>(
        &mut self,
        query: &Query<'_>,
        interpret: impl FnOnce(&Answer) -> Result<T, String>,
    ) -> Result<Option<T>, Unread> {
        let answer = match self.transport.send(query.path, query.target) {
            Ok(answer) => answer,
            Err(reason) => {
                if !matches!(reason, NoAnswer::RateLimited) {
                    self.record(query, None, Some("network".into()));
                }
                return Err(self.give_up(query.kind, &query.locator, reason));
            }
        };
        if !(200..300).contains(&answer.status) {
            let error = format!("http_{}", answer.status.min(599));
            self.record(query, Some(&answer), Some(error));
            // A redirect shows that the thing exists, though perhaps where the token cannot see it.
            if query.not_found.contains(&answer.status) && !answer.was_redirected {
                return Ok(None);
            }
            let reason = self.explain_status(&answer);
            return Err(self.give_up(query.kind, &query.locator, reason));
        }
        match interpret(&answer) {
            Ok(value) => {
                self.record(query, Some(&answer), None);
                Ok(Some(value))
            }
            Err(reason) => {
                self.record(query, Some(&answer), Some("parse".into()));
                Err(self.give_up(query.kind, &query.locator, reason))
            }
        }
    }

    /// Notes why `what` cannot be used.
    pub(super) fn give_up(&mut self, kind: Kind, what: &str, reason: impl Display) -> Unread {
        self.problems.push(format!("{what}: {reason}"));
        Unread::Source(kind)
    }

    /// The server's own words are left out, since they could repeat the token.
    fn explain_status(&self, answer: &Answer) -> String {
        let cause = match answer.status {
            _ if answer.is_rate_limit() => "; the rate limit is used up",
            300..=399 => "; this redirect is not followed",
            401 | 403 | 404 if !self.transport.has_token() => "; GITHUB_TOKEN is not set",
            401 => "; GITHUB_TOKEN was refused",
            403 | 404 => "; GITHUB_TOKEN may lack the permission to read it",
            _ => "",
        };
        format!("HTTP {}{cause}", answer.status)
    }

    fn record(&mut self, query: &Query<'_>, answer: Option<&Answer>, error: Option<String>) {
        let now = SystemTime::now().duration_since(UNIX_EPOCH);
        let seconds = i64::try_from(now.unwrap_or_default().as_secs()).unwrap_or_default();
        // The format allows 2,000 characters.
        let locator = clip(&query.locator, 1900).into_owned();
        let mut source = Source {
            kind: query.kind,
            locator: locator.clone(),
            sha256: Digest::of([]),
            read_at: Timestamp::from_second(seconds).unwrap_or_default(),
            etag: None,
            error,
        };
        if let Some(answer) = answer {
            source.sha256 = Digest::of(&answer.body);
            let etag = answer.header("etag").filter(|etag| !etag.is_empty());
            source.etag = etag.map(str::to_owned);
        }
        self.sources.insert((query.kind, locator), source);
    }
}

pub(super) const WRONG_SHAPE: &str = "the answer does not have the documented shape";

pub(super) fn parse<T: DeserializeOwned>(body: &[u8]) -> Result<T, String> {
    serde_json::from_slice(body).map_err(|_| WRONG_SHAPE.into())
}
