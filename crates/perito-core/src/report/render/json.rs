//! Reports as JSON, for scripts.

use perito_encoding::text;
use serde::Serialize;

use crate::report::{Batch, NotChecked, Report, Settings};

/// Everything known about one piece of evidence. Any string may quote evidence, so show it only as text.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
#[cfg_attr(feature = "schema", schemars(rename = "Report"), ts(rename = "Report"))]
#[serde(rename_all = "camelCase")]
pub struct ExportedReport<'a> {
    #[serde(flatten)]
    report: &'a Report,
    /// What the check was run with.
    checked_with: &'a Settings,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ExportedBatch<'a> {
    checked_with: &'a Settings,
    reports: &'a [&'a Report],
    not_checked: &'a [NotChecked],
}

/// One report on one line, with what it was checked with.
pub fn json_report(report: &Report, checked_with: &Settings) -> String {
    json(&ExportedReport {
        report,
        checked_with,
    })
}

/// A whole run as one JSON value.
pub fn json_batch(batch: &Batch<'_>) -> String {
    json(&ExportedBatch {
        checked_with: batch.settings,
        reports: &batch.reports,
        not_checked: batch.not_checked,
    })
}

/// One line of JSON. Characters that could act on a terminal or a CI runner are written as escapes.
pub fn json(value: &impl Serialize) -> String {
    let json = serde_json::to_string(value).unwrap_or_default();
    let json = text::without_log_commands(json.into(), r"\u005b").into_owned();
    if !json.contains(text::is_deceptive) {
        return json;
    }
    let mut safe = String::with_capacity(json.len());
    for character in json.chars() {
        if text::is_deceptive(character) {
            for unit in character.encode_utf16(&mut [0; 2]) {
                safe.push_str(&format!("\\u{unit:04x}"));
            }
        } else {
            safe.push(character);
        }
    }
    safe
}
