//! Finds the handback block in an agent's Markdown report, and holds a record to it.

use serde_json::Value;

use super::canonical::{STRICT_JSON, digest};
use super::schema::Shapes;
use crate::crypto::digest::Digest;
use crate::encoding::js_regex::pattern;
use crate::encoding::json::{Document, Json, Problem};

const INFO_STRING: &str = "dunstan-handback";

/// The handback fences of a report.
pub(crate) struct Handback {
    count: usize,
    /// The content of the last one, if it was closed.
    content: Option<String>,
}

/// What a report's block comes to. Error pointers are left out, as checkers may differ on them.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum BlockStatus {
    Missing,
    Ambiguous(u64),
    /// With the first error's code.
    Invalid(String),
    Found(Digest),
}

impl Handback {
    /// The specification defines its own line-by-line scan, so no Markdown parser will do.
    pub fn find(report: &str) -> Self {
        let mut handback = Self {
            count: 0,
            content: None,
        };
        if !report.contains(INFO_STRING) {
            return handback;
        }
        let report = report.replace("\r\n", "\n");
        let mut lines = report.split(['\n', '\r']);
        while let Some(line) = lines.next() {
            let opens = |(run, info): &(&str, &str)| {
                !(info.contains(['\u{2028}', '\u{2029}'])
                    || run.starts_with('`') && info.contains('`'))
            };
            let Some((opening, info)) = fence(line).filter(opens) else {
                continue;
            };
            let mut is_closed = false;
            let is_content = |line: &&str| {
                is_closed = fence(line)
                    .is_some_and(|(run, rest)| run.starts_with(opening) && rest.is_empty());
                !is_closed
            };
            let content: Vec<_> = lines.by_ref().take_while(is_content).collect();
            if info == INFO_STRING {
                handback = Self {
                    count: handback.count + 1,
                    content: is_closed.then(|| content.join("\n")),
                };
            }
        }
        handback
    }

    /// The digest of the report's block, whatever its shape, to look a record up by.
    pub fn block_digest(&self) -> Option<Digest> {
        let document = Document::parse_as(self.content.as_ref()?, STRICT_JSON).ok()?;
        Some(digest(&document.root().read::<Value>().ok()?))
    }

    pub(super) fn status(&self, shapes: Shapes) -> BlockStatus {
        match (self.count, &self.content) {
            (0, _) => BlockStatus::Missing,
            (1, None) => BlockStatus::Invalid("unterminated_fence".into()),
            (1, Some(content)) => read_block(content, shapes)
                .map_or_else(|code| BlockStatus::Invalid(code.into()), BlockStatus::Found),
            (count, _) => BlockStatus::Ambiguous(count as u64),
        }
    }
}

/// A line's run of backticks or tildes, and the rest of it, trimmed.
fn fence(line: &str) -> Option<(&str, &str)> {
    let [run, rest] = pattern!("^ {0,3}(```+|~~~+)(.*)").groups(line)?;
    Some((run?, rest?.trim_matches([' ', '\t'])))
}

fn read_block(content: &str, shapes: Shapes) -> Result<Digest, &'static str> {
    let document = Document::parse_as(content, STRICT_JSON).map_err(|error| {
        if matches!(error.problem, Problem::RepeatedName(_)) {
            "duplicate_member"
        } else {
            "invalid_json"
        }
    })?;
    let version = document.root().get("dunstan").text();
    if version != "0.1" && pattern!(r"^(?:0|[1-9]\d*)\.(?:0|[1-9]\d*)$").is_in(&version) {
        return Err("unsupported_version");
    }
    let value = shapes
        .block(document.root())
        .and_then(|()| document.root().read::<Value>());
    value
        .map(|value| digest(&value))
        .map_err(|_| "schema_violation")
}

impl BlockStatus {
    /// What a record says of its report's block. Its shape has been checked.
    pub fn recorded(block: Json<'_>) -> Self {
        let [sha256, count, errors] = block.pick(["sha256", "count", "errors"]);
        match (
            Digest::parse(&sha256.text()),
            count.as_f64(),
            errors.items().next(),
        ) {
            (Some(digest), ..) => Self::Found(digest),
            (_, Some(count), _) => Self::Ambiguous(count as u64),
            (.., Some(error)) => Self::Invalid(error.get("code").text().into()),
            (None, None, None) => Self::Missing,
        }
    }
}

impl std::fmt::Display for BlockStatus {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Missing => write!(f, "no handback block"),
            Self::Ambiguous(count) => write!(f, "{count} handback blocks"),
            Self::Invalid(code) => write!(f, "an invalid handback block ({code})"),
            Self::Found(digest) => write!(f, "the handback block {}", digest.short()),
        }
    }
}
