//! Runs the real `perito` command, whose reports the page's must equal.

use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::support::setting;

/// Parses the command's lines or the page's download, and sorts the reports by file. `checkedWith`
/// is removed, because it holds the time.
pub fn parse_reports(json_lines: &[u8]) -> Vec<Value> {
    let mut reports = Vec::new();
    for line in str::from_utf8(json_lines).unwrap().lines() {
        let mut value: Value = line.parse().unwrap();
        value.as_object_mut().unwrap().remove("checkedWith");
        match value.get("reports") {
            Some(batch) => reports.extend(batch.as_array().unwrap().clone()),
            None => reports.push(value),
        }
    }
    reports.sort_by_key(|report| report["file"].to_string());
    reports
}

/// The reports of `perito verify`, run in this folder.
pub fn verify(folder: &Path, arguments: &[&str]) -> Vec<Value> {
    let output = Command::new(setting("PERITO"))
        .args(["verify", "--json"])
        .args(arguments)
        .current_dir(folder)
        .output();
    parse_reports(&output.unwrap().stdout)
}
