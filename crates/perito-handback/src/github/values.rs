//! Values in GitHub's answers. They are checked as they are parsed, so that a malformed one makes only
//! its own source unreadable, and none can add anything to an address.

use std::fmt;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use perito_core::Timestamp;
use serde::{Deserialize, Serialize};

use crate::writer::is_github_repository;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(try_from = "String")]
pub(super) struct CommitId(String);

impl TryFrom<String> for CommitId {
    type Error = &'static str;

    fn try_from(id: String) -> Result<Self, Self::Error> {
        let is_digit = |byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f');
        if id.len() != 40 || !id.bytes().all(is_digit) {
            return Err("not a commit id");
        }
        Ok(Self(id))
    }
}

impl fmt::Display for CommitId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// A repository's `owner/name`.
#[derive(Clone, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Repository(String);

impl Repository {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for Repository {
    type Error = &'static str;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        // The format's pattern allows these two names, which would climb out of an address's path.
        if !is_github_repository(&name) || name.ends_with("/.") || name.ends_with("/..") {
            return Err("not a repository's name");
        }
        Ok(Self(name))
    }
}

impl fmt::Display for Repository {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// A time in UTC. It is recorded as GitHub spelled it, unless GitHub gave it with an offset.
#[derive(Clone, PartialEq, Eq, Deserialize, Serialize)]
#[serde(try_from = "String")]
pub(super) struct Time(String);

impl Time {
    /// The part by which Dunstan compares times.
    pub fn second(&self) -> &str {
        crate::writer::to_the_second(&self.0)
    }
}

impl TryFrom<String> for Time {
    type Error = &'static str;

    fn try_from(time: String) -> Result<Self, Self::Error> {
        match time.parse::<Timestamp>() {
            Ok(_) if time.len() >= 20 && time.ends_with('Z') => Ok(Self(time)),
            Ok(parsed) if time.len() >= 20 => Ok(Self(parsed.to_string())),
            _ => Err("not a time"),
        }
    }
}

/// Escapes text for one segment of a path, or one value of a query.
pub(super) fn escaped(text: &str) -> impl fmt::Display {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');
    utf8_percent_encode(text, RESERVED)
}
