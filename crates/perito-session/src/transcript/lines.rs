//! Splits a transcript into lines, and parses them on all cores.

use std::borrow::Cow;

use perito_encoding::json::{Document, Json};
use rayon::prelude::*;

use super::event_log::{EventLog, Place};

/// Few enough lines to stay in the processor's cache between their parsing and their reading.
const BATCH_BYTES: usize = 2 << 20;
const BATCH_LINES: usize = 8192;

/// Calls `read` on each line that is a JSON object, with the log at that line. Any other line is damage.
pub(crate) fn read_each(
    text: &str,
    log: &mut EventLog,
    mut read: impl FnMut(Json<'_>, &mut EventLog),
) {
    let mut lines = (1..)
        .zip(text.split_inclusive('\n'))
        .filter(|(_, line)| !line.trim_ascii().is_empty())
        .peekable();
    while lines.peek().is_some() && !log.is_over_limit() {
        let mut batch: Vec<(usize, &str)> = Vec::new();
        let mut length = 0;
        while length < BATCH_BYTES
            && batch.len() < BATCH_LINES
            && let Some((number, line)) = lines.next()
        {
            length += line.len();
            batch.push((number, line));
        }
        let documents: Vec<Option<Document<'_>>> = batch
            .par_iter()
            .with_min_len(16)
            .map(|(_, line)| Document::parse(line).ok())
            .collect();
        for ((number, line), document) in batch.iter().zip(&documents) {
            let root = document.as_ref().map(Document::root).unwrap_or_default();
            log.place = Place {
                file: None,
                line: *number,
                time: time_of(root),
            };
            if root.is_object() {
                read(root, log);
            } else if line.ends_with('\n') {
                log.damaged_line();
            } else {
                log.damage.has_torn_tail = true;
            }
        }
    }
}

/// A line's time, in milliseconds since 1970.
pub(crate) fn time_of(line: Json<'_>) -> Option<i64> {
    let time: jiff::Timestamp = line.get("timestamp").as_str()?.parse().ok()?;
    Some(time.as_millisecond())
}

/// The text of a value that is either a string or a list of content blocks.
pub(crate) fn content_text(content: Json<'_>) -> Cow<'_, str> {
    if let Some(text) = content.as_str() {
        return text;
    }
    let blocks: Vec<Cow<'_, str>> = content
        .items()
        .filter_map(|block| block.get("text").as_str())
        .collect();
    blocks.join("\n").into()
}

pub(crate) fn exit_code_of(value: Json<'_>) -> Option<i64> {
    value.as_integer().map(|code| code as i64)
}
