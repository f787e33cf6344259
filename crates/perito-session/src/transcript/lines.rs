//! Splits a transcript into lines, and parses them on all cores.

use std::borrow::Cow;
use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Arc;

use perito_encoding::json::{Dialect, Document, Json};
use perito_encoding::text;
use rayon::prelude::*;

use super::event_log::{EventLog, Place};
use super::stream::{Lines, Stream, Text};

/// Few enough lines to stay in the processor's cache between their parsing and their reading.
const BATCH_BYTES: usize = 512 << 10;
const BATCH_LINES: usize = 8192;

/// Calls `read` on each line that is a JSON object, with the log at that line. Any other line is damage.
pub(crate) fn read_each(
    text: Text<'_>,
    log: &mut EventLog,
    read: impl FnMut(Json<'_>, &mut EventLog),
) {
    read_lines(Box::new(text), None, log, read);
}

/// As [`read_each`], for another file than the transcript itself.
pub(crate) fn read_each_in(
    file_name: &str,
    file: Stream<'_>,
    log: &mut EventLog,
    read: impl FnMut(Json<'_>, &mut EventLog),
) {
    read_lines(file, Some(file_name.into()), log, read);
}

fn read_lines(
    stream: Stream<'_>,
    file: Option<Arc<str>>,
    log: &mut EventLog,
    mut read: impl FnMut(Json<'_>, &mut EventLog),
) {
    let mut lines = Lines::with_buffer(stream, BATCH_BYTES);
    let mut last_number: usize = 0;
    while !log.is_over_limit() {
        let written: Vec<Option<&[u8]>> = lines.next_batch(BATCH_LINES);
        if written.is_empty() {
            return;
        }
        let mut batch: Vec<(usize, Option<Cow<'_, str>>)> = Vec::new();
        for line in written {
            last_number += 1;
            let line: Option<Cow<'_, str>> = line.map(text::decode);
            if !line
                .as_ref()
                .is_some_and(|line| line.trim_ascii().is_empty())
            {
                batch.push((last_number, line));
            }
        }
        let documents: Vec<Option<Document<'_>>> = batch
            .par_iter()
            .with_min_len(16)
            .map(|(_, line)| Document::parse_as(line.as_deref()?, Dialect::LastNameCounts).ok())
            .collect();
        for ((number, line), document) in batch.iter().zip(&documents) {
            let root = document.as_ref().map(Document::root).unwrap_or_default();
            log.place = Place {
                file: file.clone(),
                line: *number,
                time: time_of(root),
            };
            if root.is_object() {
                read(root, log);
            } else if line.as_ref().is_none_or(|line| line.ends_with('\n')) {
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

/// Stands for an id and some other values, to tell whether they come again. `None` if the id is missing
/// or masked, since tools that publish transcripts put one word in place of many ids.
pub(crate) fn key_of(id: Json<'_>, others: &[Json<'_>]) -> Option<u64> {
    let id = id
        .as_str()
        .filter(|id| !id.is_empty() && !id.contains("REDACTED"))?;
    let mut hasher = foldhash::quality::FixedState::default().build_hasher();
    id.hash(&mut hasher);
    for other in others {
        other.raw().hash(&mut hasher);
    }
    Some(hasher.finish())
}

pub(crate) fn exit_code_of(value: Json<'_>) -> Option<i64> {
    value.as_integer().map(|code| code as i64)
}
