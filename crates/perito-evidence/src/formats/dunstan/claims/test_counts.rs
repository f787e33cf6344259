//! The rows about how many tests ran, and how many failed.

use serde_json::Value;

use super::context::ClaimContext;
use super::result::{ClaimResult, Decided, Failure, Unverifiable};
use crate::formats::dunstan::record::{DeclaredTest, File, TestRun, read};
use crate::formats::dunstan::revision::RevisionRule;

/// Compares a declared number with the one that `observe` picks from each run of the test's JUnit
/// record. The runs must agree with each other.
pub fn judge(
    test: &DeclaredTest,
    declared: f64,
    observe: fn(&TestRun) -> f64,
    context: ClaimContext<'_>,
) -> ClaimResult {
    let member = |name| test.record.get(name).and_then(Value::as_str);
    match member("kind") {
        Some("junit") => {}
        Some("local") if context.revision.has(RevisionRule::LocalTestKind) => {
            return Err(Unverifiable::LocalRunNotInRecord);
        }
        _ => return Err(Unverifiable::NoComparableRecordField),
    }
    if context.revision.has(RevisionRule::DistrustsEditedWorkflow) {
        let files = read(context.evidence.files.as_ref(), "files")?;
        if files
            .entries
            .iter()
            .flat_map(File::names)
            .any(|name| Some(name) == member("workflow"))
        {
            return Err(Unverifiable::RecordProducerChangedByPr);
        }
        if !files.complete {
            return Err(Unverifiable::FileListTruncated);
        }
    }
    let entry = context
        .evidence
        .test_records
        .iter()
        .find(|entry| entry.record == test.record);
    let mut numbers = read(entry.map(|entry| &entry.part), "testRecords")?
        .runs
        .iter()
        .map(observe);
    let number = numbers.next().ok_or(Unverifiable::RecordNotFound)?;
    if numbers.any(|other| other != number) {
        return Err(Unverifiable::RecordAmbiguous);
    }
    Ok(Decided::compare(declared, number, Failure::CountMismatch))
}
