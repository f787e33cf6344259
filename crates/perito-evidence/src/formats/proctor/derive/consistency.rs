//! Checks the values that a receipt records twice, or that follow from its snapshots.

use std::collections::{BTreeMap, BTreeSet};

use perito_encoding::digest::Digest;
use perito_encoding::json::FieldError;
use perito_encoding::text::compare_utf16;
use perito_encoding::time::Timestamp;

use super::compare::{expect, expect_list};
use crate::formats::proctor::receipt::{Change, Receipt};

/// The properties that every JavaScript object inherits. Proctor looks files up by path in such an
/// object, so a top-level file named `constructor` seems always to exist. When one is added or deleted,
/// Proctor calls it modified.
const INHERITED_NAMES: [&str; 11] = [
    "constructor",
    "hasOwnProperty",
    "isPrototypeOf",
    "propertyIsEnumerable",
    "toLocaleString",
    "toString",
    "valueOf",
    "__defineGetter__",
    "__defineSetter__",
    "__lookupGetter__",
    "__lookupSetter__",
];

pub fn check_transcript_hashes(Receipt { ledger, .. }: &Receipt) -> Result<(), FieldError> {
    let hash = Digest::of(&ledger.transcript).to_string();
    expect("/ledger/transcriptHash", &ledger.transcript_hash, &hash)?;
    for command in &ledger.commands {
        expect("/ledger/commands/0/outputHash", &command.output_hash, &hash)?;
    }
    Ok(())
}

/// The chain covers the command record, so each other copy of a value is compared with the one there.
pub fn check_repeated_values(receipt: &Receipt) -> Result<(), FieldError> {
    let ledger = &receipt.ledger;
    let [record] = ledger.commands.as_slice() else {
        return Err(FieldError {
            member: "/ledger/commands".into(),
            reason: "does not hold exactly one command.".into(),
        });
    };
    let run_id = run_id(&record.started_at);
    expect("/ledger/exitCode", ledger.exit_code, record.exit_code)?;
    expect("/ledger/command", &ledger.command, &record.argv)?;
    expect("/command", &receipt.command, &record.argv)?;
    expect("/ledger/cwd", &ledger.cwd, &record.cwd)?;
    expect("/cwd", &receipt.cwd, &record.cwd)?;
    expect("/ledger/startedAt", &ledger.started_at, &record.started_at)?;
    expect("/ledger/endedAt", &ledger.ended_at, &record.ended_at)?;
    expect("/ledger/runId", &ledger.run_id, &run_id)?;
    expect("/runId", &receipt.run_id, &run_id)?;
    let millis = |member: &str, time: &str| {
        let error = |_| FieldError {
            member: member.into(),
            reason: "is not a time.".into(),
        };
        time.parse().map(Timestamp::as_millisecond).map_err(error)
    };
    let duration = millis("/ledger/endedAt", &record.ended_at)?
        - millis("/ledger/startedAt", &record.started_at)?;
    expect(
        "/ledger/commands/0/durationMs",
        record.duration_ms,
        duration,
    )
}

pub fn check_snapshots(Receipt { ledger, .. }: &Receipt) -> Result<(), FieldError> {
    expect(
        "/ledger/before/trackedHash",
        &ledger.before.tracked_hash,
        &tracked_hash(&ledger.before.files),
    )?;
    expect(
        "/ledger/after/trackedHash",
        &ledger.after.tracked_hash,
        &tracked_hash(&ledger.after.files),
    )
}

/// The hash of a snapshot's `[path, hash]` pairs. Proctor sorts them with JavaScript's default order,
/// which compares the text `path,hash` by UTF-16 code units.
pub fn tracked_hash(files: &BTreeMap<String, String>) -> String {
    let mut joined: Vec<(String, (&String, &String))> = Vec::new();
    for (path, hash) in files {
        joined.push(([path, ",", hash].concat(), (path, hash)));
    }
    joined.sort_by(|(one, _), (other, _)| compare_utf16(one, other));
    let pairs: Vec<(&String, &String)> = joined.into_iter().map(|(_, pair)| pair).collect();
    // For strings that are valid Unicode, `serde_json` writes what `JSON.stringify` does.
    Digest::of(serde_json::to_vec(&pairs).unwrap_or_default()).to_string()
}

pub fn run_id(started_at: &str) -> String {
    started_at.replace([':', '.'], "-")
}

/// A path, how it changed, and its hashes before and after.
type Difference<'a> = (&'a String, Change, Option<&'a String>, Option<&'a String>);

/// In the order in which Proctor lists them.
pub fn differences<'a>(
    before: &'a BTreeMap<String, String>,
    after: &'a BTreeMap<String, String>,
) -> Vec<Difference<'a>> {
    let paths: BTreeSet<&String> = before.keys().chain(after.keys()).collect();
    let mut differences = Vec::new();
    for path in paths {
        let (old, new) = (before.get(path), after.get(path));
        let change = match (old, new) {
            _ if old == new => continue,
            _ if INHERITED_NAMES.contains(&path.as_str()) => Change::Modified,
            (None, _) => Change::Added,
            (_, None) => Change::Deleted,
            _ => Change::Modified,
        };
        differences.push((path, change, old, new));
    }
    differences.sort_by(|one, other| compare_utf16(one.0, other.0));
    differences
}

pub fn check_mutations(Receipt { ledger, .. }: &Receipt) -> Result<(), FieldError> {
    let derived = differences(&ledger.before.files, &ledger.after.files);
    let stated = ledger.mutations.iter().map(|file| {
        (
            &file.path,
            file.status,
            file.before_hash.as_ref(),
            file.after_hash.as_ref(),
        )
    });
    expect_list("/ledger/mutations", &stated.collect::<Vec<_>>(), &derived)
}
