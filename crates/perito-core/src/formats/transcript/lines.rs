//! Splits a transcript into lines, and parses them on all cores.

use std::borrow::Cow;

use perito_encoding::json::{Document, Json};
use perito_encoding::text;
use rayon::prelude::*;

/// A line that is not blank.
pub(super) struct Line<'a> {
    pub number: usize,
    text: Cow<'a, str>,
    /// Whether no line end follows it.
    pub is_unfinished: bool,
}

/// How far a file has been read.
#[derive(Default)]
pub(super) struct Cursor {
    pub offset: usize,
    line_number: usize,
}

impl Cursor {
    /// The next lines, up to the first that reaches either bound.
    pub fn take<'a>(
        &mut self,
        file: &'a [u8],
        most_bytes: usize,
        most_lines: usize,
    ) -> Vec<Line<'a>> {
        let start = self.offset;
        let mut lines = Vec::new();
        while self.offset < file.len()
            && self.offset - start < most_bytes
            && lines.len() < most_lines
        {
            let rest = file.get(self.offset..).unwrap_or_default();
            let end = memchr::memchr(b'\n', rest);
            let (line, _) = rest.split_at(end.unwrap_or(rest.len()));
            self.offset = file.len().min(self.offset + line.len() + 1);
            self.line_number += 1;
            if !line.trim_ascii().is_empty() {
                lines.push(Line {
                    number: self.line_number,
                    text: text::from_utf8(line),
                    is_unfinished: end.is_none(),
                });
            }
        }
        lines
    }
}

/// Each line's JSON, or `None` for a line that is not a JSON object.
pub(super) fn parse<'a>(lines: &'a [Line<'_>]) -> Vec<Option<Document<'a>>> {
    lines
        .par_iter()
        .with_min_len(16)
        .map(|line| {
            let document = Document::parse(&line.text).ok()?;
            document.root().is_object().then_some(document)
        })
        .collect()
}

/// A line's time, in milliseconds since 1970.
pub(super) fn time_of(line: Json<'_>) -> Option<i64> {
    let time: jiff::Timestamp = line.get("timestamp").as_str()?.parse().ok()?;
    Some(time.as_millisecond())
}

/// The text of a value that is either a string or a list of content blocks.
pub(super) fn content_text(content: Json<'_>) -> Cow<'_, str> {
    if let Some(text) = content.as_str() {
        return text;
    }
    let blocks: Vec<Cow<'_, str>> = content
        .items()
        .filter_map(|block| block.get("text").as_str())
        .collect();
    blocks.join("\n").into()
}

pub(super) fn exit_code_of(value: Json<'_>) -> Option<i64> {
    value.as_integer().map(|code| code as i64)
}
