//! The rows about which files a pull request changed.

use std::collections::{HashMap, HashSet};

use perito_encoding::text::compare_utf16;
use serde_json::{Value, json};

use super::result::{ClaimResult, Decided, Failure, Unverifiable};
use super::row::{Claim, ClaimRow};
use crate::formats::dunstan::record::{File, Snapshot, read};

/// Adds a row for each file that the block declares, then one for each changed file that it leaves out.
pub fn add_rows(rows: &mut Vec<ClaimRow>, declared: &[String], evidence: &Snapshot) {
    let changed = match complete_list(evidence) {
        Ok(changed) => changed,
        Err(reason) => {
            rows.extend(declared_rows(declared, |_| Err(reason.clone())));
            rows.push(undeclared_row(Err(reason)));
            return;
        }
    };
    let current_paths = current_paths(changed);
    let judge = |path: &str| match current_paths.get(path) {
        Some(current) => Ok(Decided::Pass(json!(current))),
        None => Ok(Decided::Fail(Failure::DeclaredNotChanged, Value::Null)),
    };
    rows.extend(declared_rows(declared, judge));
    for path in undeclared_paths(declared, changed) {
        let failed = Decided::Fail(Failure::UndeclaredFile, json!(path));
        rows.push(undeclared_row(Ok(failed)));
    }
}

fn complete_list(evidence: &Snapshot) -> Result<&[File], Unverifiable> {
    let files = read(evidence.files.as_ref(), "files")?;
    if !files.complete {
        return Err(Unverifiable::FileListTruncated);
    }
    Ok(&files.entries)
}

fn declared_rows(
    declared: &[String],
    judge: impl Fn(&str) -> ClaimResult,
) -> impl Iterator<Item = ClaimRow> {
    declared
        .iter()
        .enumerate()
        .map(move |(index, path)| ClaimRow::new(Claim::FileChanged(index), path, judge(path)))
}

fn undeclared_row(result: ClaimResult) -> ClaimRow {
    ClaimRow::new(Claim::NoOtherFileChanged, Value::Null, result)
}

/// Maps each path that a block may use for a changed file, old or new, to the file's current path.
/// If a path is both one file's current path and another's old path, it means the first of those.
fn current_paths(changed: &[File]) -> HashMap<&str, &str> {
    let mut paths = HashMap::new();
    for file in changed {
        paths.insert(file.path.as_str(), file.path.as_str());
    }
    for file in changed {
        if let Some(old_path) = &file.previous_path {
            paths.entry(old_path.as_str()).or_insert(&file.path);
        }
    }
    paths
}

/// The changed files that are declared under neither of their names, sorted as JavaScript sorts.
fn undeclared_paths<'a>(declared: &[String], changed: &'a [File]) -> Vec<&'a str> {
    let declared: HashSet<_> = declared.iter().map(String::as_str).collect();
    let mut paths: Vec<_> = changed
        .iter()
        .filter(|file| !file.names().any(|name| declared.contains(name)))
        .map(|file| file.path.as_str())
        .collect();
    paths.sort_by(|one, other| compare_utf16(one, other));
    paths
}
