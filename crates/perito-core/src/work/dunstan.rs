//! The work that a record is about: claims beside what the forge showed.

use std::collections::HashMap;

use perito_encoding::text::{capitalised, list_some, plural};
use perito_evidence::formats::dunstan::canonical::to_canonical;
use perito_evidence::formats::dunstan::checked::CheckedRecord;
use perito_evidence::formats::dunstan::claims::{self, Decided, check_runs};
use perito_evidence::formats::dunstan::record::read;
use perito_evidence::formats::dunstan::revision::{Revision, Variant};
use perito_review::NotMet;
use serde_json::Value;

use super::summary::{RequirementResults, Work, WorkSummary};
use crate::crosscheck::repository::{RecordedChanges, RecordedCommit};
use crate::report::story::{Actor, Assurance, Category, Item, Outline, OutlineBuilder};
use crate::report::{Check, CheckCode, Citation, Outcome, Recorded, Tone};
use crate::report::{Tests, TestsState};

/// GitHub lists no more files of a pull request than this.
const FORGE_FILE_LIMIT: usize = 3000;

fn warnings(record: &CheckedRecord) -> Vec<Check> {
    let mut warnings = Vec::new();
    let changed = changes_under_newest_rules(record);
    if !changed.is_empty() {
        let message = format!(
            "The rules of {} would change {}.",
            Revision::NEWEST,
            list_some(changed)
        );
        warnings.push(Check::warn(CheckCode::NewestRules, message));
    }
    if file_list_may_be_cut_short(record) {
        warnings.push(Check::warn(
            CheckCode::FileList,
            "Its list of files is marked complete, but may be shorter than the pull request's.",
        ));
    }
    match record.rules.variant {
        Variant::GitHub | Variant::GitLab => {}
        Variant::GitLabDraft => warnings.push(Check::warn(
            CheckCode::Draft,
            "It follows a draft of the GitLab profile.",
        )),
        Variant::Draft => warnings.push(Check::warn(
            CheckCode::Draft,
            "Its draft 0.2 extras were not recomputed, and are no part of the verdict.",
        )),
    }
    warnings
}

/// Describes each row to which the newest rules give another verdict. Whoever writes a record
/// chooses its revision, and could choose an older one because it is more lenient.
fn changes_under_newest_rules(record: &CheckedRecord) -> Vec<String> {
    if record.rules.revision == Revision::NEWEST {
        return Vec::new();
    }
    let newest = record.rows_under(Revision::NEWEST);
    let verdicts: HashMap<_, _> = newest.iter().map(|row| (row.id(), row.verdict)).collect();
    let mut changes = Vec::new();
    for row in &record.rows {
        if let Some(verdict) = verdicts.get(&row.id())
            && *verdict != row.verdict
        {
            changes.push(format!("{} from {} to {verdict}", row.id(), row.verdict));
        }
    }
    changes
}

fn file_list_may_be_cut_short(record: &CheckedRecord) -> bool {
    let Ok(files) = read(record.evidence.files.as_ref(), "files") else {
        return false;
    };
    let listed = files.entries.len();
    let has_fewer = (listed as f64) < record.evidence.pull_request.changed_files;
    files.complete && (has_fewer || listed >= FORGE_FILE_LIMIT)
}

fn requirements(record: &CheckedRecord, outcome: Outcome) -> RequirementResults {
    let checks = match check_runs::none_failed(true, record.context(Revision::NEWEST)) {
        Ok(Decided::Pass(_)) => Ok(()),
        Ok(Decided::Fail(..)) => Err(NotMet::SnapshotCheckFailed),
        Err(reason) => Err(NotMet::SnapshotUnclear(reason.to_string())),
    };
    let proven = if outcome == Outcome::Pass {
        Ok(())
    } else {
        Err(NotMet::RecordVerdict(outcome.to_string()))
    };
    RequirementResults {
        proven,
        checks,
        complete: Ok(()),
        ..RequirementResults::default()
    }
}

/// Lists the kinds of claim that the block does not make. A block that claims almost nothing can
/// pass, so the reader should see what is missing.
fn undeclared(record: &CheckedRecord) -> String {
    let Some(block) = &record.block else {
        return String::new();
    };
    let mut absent = Vec::new();
    if block.tests.is_empty() {
        absent.push("tests");
    }
    if block.checks.is_none() {
        absent.push("checks");
    }
    if block.references.is_empty() {
        absent.push("references");
    }
    if block.merged_at.is_none() {
        absent.push("merge time");
    }
    if block.deployed_at.is_none() {
        absent.push("deployment");
    }
    list_some(absent)
}

impl Work for CheckedRecord {
    fn summarise(&self) -> WorkSummary {
        let outcome = claims::roll_up(&self.rows);
        let pull_request = &self.evidence.pull_request;
        let with = |verdict| self.rows.iter().filter(move |row| row.verdict == verdict);
        let detail = match self.block {
            Some(_) => {
                format!(
                    "{} of {} borne out",
                    with(Outcome::Pass).count(),
                    plural(self.rows.len(), "claim")
                )
            }
            None => format!("the report has {}", self.block_status),
        };
        let mut summary = WorkSummary {
            integrity_note:
                "Every row, the verdict and the digests follow from the record's own snapshot."
                    .into(),
            synopsis: format!("Dunstan's verdict is {outcome}: {detail}."),
            warnings: warnings(self),
            outcome: Some(outcome),
            tests: Some(Tests::new(
                TestsState::Unknown,
                "A record does not show which tests ran on the final code.",
            )),
            requirements: requirements(self, outcome),
            recorded: Some(Recorded {
                case: Some(format!("{}#{}", self.repository, pull_request.number)),
                project: Some(self.repository.clone()),
                exported_at: self.read_at.map(|time| time.to_string()),
                ..Recorded::default()
            }),
            ..WorkSummary::default()
        };
        let reasons = |verdict| {
            list_some(with(verdict).map(|row| {
                format!(
                    "{} ({})",
                    row.id(),
                    row.reason.as_deref().unwrap_or_default()
                )
            }))
        };
        summary.note(
            "Pull request",
            format!(
                "{}#{} at {:.12}",
                self.repository, pull_request.number, pull_request.head_sha
            ),
        );
        summary.note("Failed", reasons(Outcome::Fail));
        summary.note("Unverifiable", reasons(Outcome::Unverifiable));
        summary.note("Not claimed", undeclared(self));
        summary.note("Revision", self.rules.revision.to_string());
        summary
    }

    fn into_outline(self) -> Outline {
        let shown = |value: &Value| match value {
            Value::Null => String::new(),
            Value::String(text) => text.clone(),
            other => to_canonical(other),
        };
        let mut builder = OutlineBuilder::default();
        for row in &self.rows {
            let said = Item {
                place: Some(Citation::Claim(row.id())),
                code: shown(&row.declared),
                ..Item::new(row.topic(), Assurance::Stated)
            };
            let tone = match row.verdict {
                Outcome::Pass => Tone::Good,
                Outcome::Fail => Tone::Bad,
                Outcome::Unverifiable => Tone::Caution,
            };
            let prose = row
                .reason
                .as_ref()
                .map(|reason| capitalised(&reason.replace('_', " ")))
                .unwrap_or_default();
            let found = Item {
                tone,
                prose,
                code: shown(&row.observed),
                ..Item::new(capitalised(row.verdict.into()), Assurance::Recomputed)
            };
            builder.add(
                "Claims and what the forge showed",
                Category::Claim,
                Actor::Agent,
                vec![said, found],
            );
        }
        if self.block.is_none() {
            let item = Item {
                tone: Tone::Caution,
                prose: format!("The report has {}.", self.block_status),
                ..Item::new("No claims", Assurance::Stated)
            };
            builder.add("The report", Category::Other, Actor::Agent, vec![item]);
        }
        builder.finish()
    }

    fn changes(&self) -> RecordedChanges {
        let pull_request = &self.evidence.pull_request;
        let files = read(self.evidence.files.as_ref(), "files")
            .into_iter()
            .flat_map(|files| &files.entries);
        let commit = RecordedCommit {
            id: pull_request.head_sha.clone(),
            landed_as: if pull_request.merged {
                pull_request.merge_sha.clone()
            } else {
                None
            },
            changed_before: files
                .flat_map(|file| file.names())
                .map(str::to_owned)
                .collect(),
            ..RecordedCommit::default()
        };
        RecordedChanges {
            commits: vec![commit],
            ..RecordedChanges::default()
        }
    }
}
