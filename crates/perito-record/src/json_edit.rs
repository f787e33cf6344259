//! Adds items to a JSON text and takes them out, and leaves every other character as it is. Taking
//! out the item that was just added gives the text back exactly.

use std::collections::BTreeMap;
use std::ops::Range;

use serde_json::Value;
use serde_json::value::RawValue;

use crate::text_file::line_end_of;

/// One step from an object or an array to one of its items.
#[derive(Clone, Copy)]
pub(crate) enum Step<'a> {
    Member(&'a str),
    Index(usize),
}

/// Adds a value to the end of the array at `path`, or with a `name`, to the object there.
pub(crate) fn append(
    text: &mut String,
    path: &[Step<'_>],
    name: Option<&str>,
    value: &Value,
) -> Option<()> {
    let container = find(text, path)?;
    let inside = text.get(container.start + 1..container.end - 1)?;
    let end_of_items = container.start + 1 + inside.trim_end().len();
    let comma = if inside.trim().is_empty() { "" } else { "," };
    let name = name.map_or(String::new(), |name| format!("{}: ", Value::from(name)));

    let line_end = line_end_of(text);
    let outer = format!("{line_end}{}", indent_at(text, container.start));
    let inner = format!("{outer}  ");
    let item = format!("{value:#}").replace('\n', &inner);
    let closing = if inside.is_empty() { &outer } else { "" };
    text.insert_str(
        end_of_items,
        &format!("{comma}{inner}{name}{item}{closing}"),
    );
    Some(())
}

/// Takes out the item at `path`.
pub(crate) fn remove(text: &mut String, path: &[Step<'_>]) -> Option<()> {
    let (_, parent) = path.split_last()?;
    let container = find(text, parent)?;
    let item = find(text, path)?;
    let ends = items(text, container.clone())?.into_iter().map(|it| it.end);
    let removed = match ends.filter(|end| *end <= item.start).max() {
        Some(previous_end) => previous_end..item.end,
        None => match text.get(item.end..container.end)?.find(',') {
            Some(comma) => container.start + 1..item.end + comma + 1,
            None => container.start + 1..container.end - 1,
        },
    };
    text.replace_range(removed, "");
    Some(())
}

fn find(text: &str, path: &[Step<'_>]) -> Option<Range<usize>> {
    let mut value: &RawValue = serde_json::from_str(text).ok()?;
    for step in path {
        value = match step {
            Step::Member(name) => members(value.get())?.remove(*name)?,
            Step::Index(index) => *elements(value.get())?.get(*index)?,
        };
    }
    Some(span_of(value, text))
}

/// The values in an object or an array.
fn items(text: &str, container: Range<usize>) -> Option<Vec<Range<usize>>> {
    let json = text.get(container)?;
    let values = elements(json).or_else(|| Some(members(json)?.into_values().collect()))?;
    Some(values.into_iter().map(|it| span_of(it, text)).collect())
}

fn members(json: &str) -> Option<BTreeMap<String, &RawValue>> {
    serde_json::from_str(json).ok()
}

fn elements(json: &str) -> Option<Vec<&RawValue>> {
    serde_json::from_str(json).ok()
}

/// A `RawValue` is a slice of the text that it was read from.
fn span_of(value: &RawValue, text: &str) -> Range<usize> {
    let start = value.get().as_ptr().addr() - text.as_ptr().addr();
    start..start + value.get().len()
}

/// The white space that starts the line which holds this position.
fn indent_at(text: &str, position: usize) -> &str {
    let before = text.get(..position).unwrap_or_default();
    let line = before.rsplit('\n').next().unwrap_or_default();
    line.strip_suffix(line.trim_start()).unwrap_or_default()
}
