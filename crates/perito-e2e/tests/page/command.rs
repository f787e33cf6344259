//! Runs the real `perito` command, whose reports the page's must equal.

use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::support::setting;

/// Parses one report from each line, and sorts them by file. `sha256` is removed, because only the
/// page always computes it.
pub fn parse_reports(json_lines: &[u8]) -> Vec<Value> {
    let mut reports = Vec::new();
    for line in str::from_utf8(json_lines).unwrap().lines() {
        let mut report: Value = line.parse().unwrap();
        report.as_object_mut().unwrap().remove("checkedWith");
        reports.push(report);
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
