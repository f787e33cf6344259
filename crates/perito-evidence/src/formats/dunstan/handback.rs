//! Finds the handback block in an agent's Markdown report.

use perito_encoding::digest::Digest;
use perito_encoding::js_regex::pattern;
use perito_encoding::json::{Document, Json, Problem};

use super::canonical::{STRICT_JSON, digest};
use super::revision::Rules;
use super::schema;

pub const INFO_STRING: &str = "dunstan-handback";

/// The fenced code blocks of a report that are marked as handback blocks.
pub struct Handback {
    count: usize,
    /// The content of the last one, if it was closed.
    content: Option<String>,
}

/// Whether a report has exactly one valid block. Where in the block an error lies is left out, because
/// checkers may disagree on that.
#[derive(Debug, PartialEq, Eq)]
pub enum BlockStatus {
    Missing,
    /// The report has this many blocks.
    Ambiguous(u64),
    /// The block's first error.
    Invalid(BlockError),
    Found(Digest),
}

/// It is read and displayed as Dunstan's error code.
#[derive(Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum BlockError {
    UnterminatedFence,
    InvalidJson,
    DuplicateMember,
    UnsupportedVersion,
    SchemaViolation,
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
            let Some((opening, info)) = opening_fence(line) else {
                continue;
            };
            let mut content = Vec::new();
            let mut is_closed = false;
            for line in lines.by_ref() {
                is_closed = is_closing_fence(line, opening);
                if is_closed {
                    break;
                }
                content.push(line);
            }
            if info == INFO_STRING {
                handback = Self {
                    count: handback.count + 1,
                    content: is_closed.then(|| content.join("\n")),
                };
            }
        }
        handback
    }

    pub fn has_block(&self) -> bool {
        self.count > 0
    }

    /// The digest of the report's block, whether or not it fits the schema. It is used to find the
    /// record that goes with the report.
    pub fn block_digest(&self) -> Option<Digest> {
        let document = Document::parse_as(self.content.as_ref()?, STRICT_JSON).ok()?;
        Some(digest(document.root()))
    }

    pub fn content(&self) -> Option<&str> {
        self.content.as_deref()
    }

    pub fn status(&self, rules: Rules) -> BlockStatus {
        match (self.count, &self.content) {
            (0, _) => BlockStatus::Missing,
            (1, None) => BlockStatus::Invalid(BlockError::UnterminatedFence),
            (1, Some(content)) => match read_block(content, rules) {
                Ok(digest) => BlockStatus::Found(digest),
                Err(error) => BlockStatus::Invalid(error),
            },
            (count, _) => BlockStatus::Ambiguous(count as u64),
        }
    }
}

/// A line's run of backticks or tildes, and the rest of it, trimmed.
fn fence(line: &str) -> Option<(&str, &str)> {
    let [run, rest] = pattern!("^ {0,3}(```+|~~~+)(.*)").groups(line)?;
    Some((run?, rest?.trim_matches([' ', '\t'])))
}

fn opening_fence(line: &str) -> Option<(&str, &str)> {
    let (run, info) = fence(line)?;
    let is_inline_code = run.starts_with('`') && info.contains('`');
    // Dunstan matches the line with JavaScript's `.`, which stops at these two line separators.
    if is_inline_code || info.contains(['\u{2028}', '\u{2029}']) {
        return None;
    }
    Some((run, info))
}

fn is_closing_fence(line: &str, opening: &str) -> bool {
    fence(line).is_some_and(|(run, rest)| run.starts_with(opening) && rest.is_empty())
}

fn read_block(content: &str, rules: Rules) -> Result<Digest, BlockError> {
    let document =
        Document::parse_as(content, STRICT_JSON).map_err(|error| match error.problem {
            Problem::RepeatedName(_) => BlockError::DuplicateMember,
            _ => BlockError::InvalidJson,
        })?;
    let block = document.root();
    let version = block.get("dunstan").text();
    if version != "0.1" && pattern!(r"^(?:0|[1-9]\d*)\.(?:0|[1-9]\d*)$").is_in(&version) {
        return Err(BlockError::UnsupportedVersion);
    }
    schema::check_block(block, rules).map_err(|_| BlockError::SchemaViolation)?;
    Ok(digest(block))
}

impl BlockStatus {
    /// What a record says of its report's block. The record must have passed its schema.
    pub fn recorded(block: Json<'_>) -> Self {
        let [sha256, count, errors] = block.pick(["sha256", "count", "errors"]);
        let first_error = errors.items().next().unwrap_or_default();
        if let Some(digest) = Digest::parse(&sha256.text()) {
            Self::Found(digest)
        } else if let Some(count) = count.as_f64() {
            Self::Ambiguous(count as u64)
        } else if let Ok(error) = first_error.get("code").text().parse() {
            Self::Invalid(error)
        } else {
            Self::Missing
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
