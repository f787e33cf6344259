//! The work that a record is about: claims beside what the forge showed.

use std::collections::HashMap;

use serde_json::Value;

use super::canonical::canonical;
use super::claims::{self, ClaimContext, ClaimRow, Decided, check_runs};
use super::handback::{BlockStatus, Handback};
use super::record::{Block, Snapshot, read};
use super::revision::{Revision, Variant};
use super::schema::Shapes;
use crate::crosscheck::file::{ComparedFile, Comparison, LookupKey};
use crate::crosscheck::repository::{RecordedChanges, RecordedCommit};
use crate::crypto::digest::Digest;
use crate::encoding::json::{FieldError, Json};
use crate::encoding::text::{capitalised, list_some, plural};
use crate::formats::work::{RequirementResults, Work, WorkSummary};
use crate::limits;
use crate::report::story::{Actor, Assurance, Category, Item, Outline, OutlineBuilder};
use crate::report::{Check, CheckCode, Citation, Outcome, Tone};
use crate::review::NotMet;

/// GitHub lists no more files of a pull request than this.
const FORGE_FILE_LIMIT: usize = 3000;

/// A record of a known shape, with its rows recomputed.
pub(crate) struct CheckedRecord {
    shapes: Shapes,
    repository: String,
    report_digest: Digest,
    block_status: BlockStatus,
    block: Option<Block>,
    evidence: Snapshot,
    pub rows: Vec<ClaimRow>,
}

impl CheckedRecord {
    pub fn read(predicate: Json<'_>, shapes: Shapes) -> Result<Self, FieldError> {
        let mut record = Self {
            shapes,
            repository: predicate.get("subject").get("repository").text().into(),
            report_digest: predicate.get("report").get("sha256").read()?,
            block_status: BlockStatus::recorded(predicate.get("block")),
            block: predicate.get("block").get("value").read()?,
            evidence: predicate.get("evidence").read()?,
            rows: Vec::new(),
        };
        record.rows = record.rows_under(shapes.revision);
        Ok(record)
    }

    fn context(&self, revision: Revision) -> ClaimContext<'_> {
        ClaimContext {
            evidence: &self.evidence,
            repository: &self.repository,
            revision,
        }
    }

    fn rows_under(&self, revision: Revision) -> Vec<ClaimRow> {
        self.block
            .as_ref()
            .map(|block| claims::compute(block, self.context(revision)))
            .unwrap_or_default()
    }

    fn warnings(&self) -> Vec<Check> {
        // The writer picks the revision, and older rules can be kinder.
        let newest = if self.shapes.revision < Revision::NEWEST {
            self.rows_under(Revision::NEWEST)
        } else {
            Vec::new()
        };
        let newest: HashMap<_, _> = newest.iter().map(|row| (&row.id, row.verdict)).collect();
        let changed = self.rows.iter().filter_map(|row| {
            newest
                .get(&row.id)
                .filter(|now| **now != row.verdict)
                .map(|now| format!("{} from {} to {now}", row.id, row.verdict))
        });
        let changed = list_some(changed);
        let is_cut_short = read(self.evidence.files.as_ref(), "files").is_ok_and(|files| {
            files.complete
                && ((files.entries.len() as f64) < self.evidence.pull_request.changed_files
                    || files.entries.len() >= FORGE_FILE_LIMIT)
        });
        let warnings = [
            (
                !changed.is_empty(),
                CheckCode::NewestRules,
                format!("The rules of {} would change {changed}.", Revision::NEWEST),
            ),
            (
                is_cut_short,
                CheckCode::FileList,
                "Its list of files is marked complete, but may be shorter than the pull request's."
                    .into(),
            ),
            (
                self.shapes.variant == Variant::GitLabDraft,
                CheckCode::Draft,
                "It follows a draft of the GitLab profile.".into(),
            ),
            (
                self.shapes.variant == Variant::Draft,
                CheckCode::Draft,
                "Its draft 0.2 extras were not recomputed, and are no part of the verdict.".into(),
            ),
        ];
        warnings
            .into_iter()
            .filter(|(applies, ..)| *applies)
            .map(|(_, code, message)| Check::warn(code, message))
            .collect()
    }

    fn requirements(&self, outcome: Outcome) -> RequirementResults {
        let checks = match check_runs::none_failed(true, self.context(Revision::NEWEST)) {
            Ok(Decided::Pass(_)) => Ok(()),
            Ok(Decided::Fail(..)) => Err(NotMet::SnapshotCheckFailed),
            Err(reason) => Err(NotMet::SnapshotUnclear(reason.to_string())),
        };
        let proven = if outcome == Outcome::Pass {
            Ok(())
        } else {
            Err(NotMet::RecordVerdict(outcome))
        };
        RequirementResults {
            proven,
            checks,
            complete: Ok(()),
            ..RequirementResults::default()
        }
    }

    /// A block with only its required members can pass, so what it leaves out matters.
    fn undeclared(&self) -> String {
        let optional = self.block.iter().flat_map(|block| {
            [
                ("tests", block.tests.is_empty()),
                ("checks", block.checks.is_none()),
                ("references", block.references.is_empty()),
                ("merge time", block.merged_at.is_none()),
                ("deployment", block.deployed_at.is_none()),
            ]
        });
        list_some(
            optional
                .filter(|(_, is_absent)| *is_absent)
                .map(|(name, _)| name),
        )
    }
}

impl Work for CheckedRecord {
    fn summarise(&self) -> WorkSummary {
        let (outcome, pull_request) = (claims::roll_up(&self.rows), &self.evidence.pull_request);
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
        let mut reading = WorkSummary {
            integrity_note:
                "Every row, the verdict and the digests follow from the record's own snapshot."
                    .into(),
            synopsis: format!("Dunstan's verdict is {outcome}: {detail}."),
            warnings: self.warnings(),
            outcome: Some(outcome),
            requirements: self.requirements(outcome),
            ..WorkSummary::default()
        };
        let reasons =
            |verdict| {
                list_some(with(verdict).map(|row| {
                    format!("{} ({})", row.id, row.reason.as_deref().unwrap_or_default())
                }))
            };
        reading.note(
            "Pull request",
            format!(
                "{}#{} at {:.12}",
                self.repository, pull_request.number, pull_request.head_sha
            ),
        );
        reading.note("Failed", reasons(Outcome::Fail));
        reading.note("Unverifiable", reasons(Outcome::Unverifiable));
        reading.note("Not claimed", self.undeclared());
        reading.note("Revision", self.shapes.revision.to_string());
        reading
    }

    fn into_outline(self) -> Outline {
        let show = |value: &Value| {
            value.as_str().map_or_else(
                || String::from_utf8_lossy(&canonical(value)).into(),
                str::to_owned,
            )
        };
        let shown = |value: &Value| {
            Some(value)
                .filter(|value| !value.is_null())
                .map(show)
                .unwrap_or_default()
        };
        let mut builder = OutlineBuilder::default();
        for row in &self.rows {
            let said = Item {
                place: Some(Citation::Claim(row.id.clone())),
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
            landed_as: pull_request
                .merge_sha
                .clone()
                .filter(|_| pull_request.merged),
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

impl CheckedRecord {
    /// The digests of the report and of its block.
    pub fn lookup_keys(&self) -> Vec<LookupKey> {
        let mut keys = vec![LookupKey::Sha256(self.report_digest)];
        if let BlockStatus::Found(digest) = self.block_status {
            keys.push(LookupKey::Sha256(digest));
        }
        keys
    }

    /// Compares a file with the report that the record was made from. `handback` is `None` if the file
    /// is too large to look for a block in.
    pub fn compare(&self, report: &ComparedFile, handback: Option<&Handback>) -> Comparison {
        let is_exact = report.sha256 == self.report_digest;
        let is_the_report = is_exact || report.normalised_digests.contains(&self.report_digest);
        let recorded = &self.block_status;
        match handback.map(|handback| handback.status(self.shapes)) {
            Some(found) if is_the_report && found == *recorded => {
                let saved = if is_exact { "" } else { " (but for its line ends or encoding)" };
                Comparison::Agrees(format!("It is the record's report{saved}, and has {found}, as recorded."))
            }
            Some(found) if is_the_report => Comparison::Contradicts(format!(
                "It is the record's report, but has {found} where the record has {recorded}."
            )),
            None if is_the_report => Comparison::Contradicts(
                format!("It is the record's report, but is larger than the limit of {} MiB, so its block was not looked for.", limits::REPORT_BYTES >> 20),
            ),
            Some(found @ BlockStatus::Found(_)) if found == *recorded => Comparison::Contradicts(
                "It has the record's block, but its other text is not that of the report which was checked."
                    .into(),
            ),
            Some(found) if report.is_named() && found != BlockStatus::Missing => Comparison::Contradicts(
                format!("It is not the record's report: it has {found}, and the record has {recorded}."),
            ),
            _ => Comparison::Unrelated,
        }
    }
}
