//! A record whose sources are read again, and what has changed since.

use std::collections::BTreeSet;

use perito_encoding::text;
use perito_evidence::formats::dunstan::canonical::to_canonical;
use perito_evidence::formats::dunstan::handback::BlockStatus;
use perito_evidence::formats::dunstan::{
    HOSTED_RESPONSE_MEMBERS, check_record, is_hosted_response,
};
use serde_json::Value;

use super::block::parse_strictly;
use super::error::RecordError;
use super::record::{DunstanRecord, member};
use super::report::AgentReport;

/// The members of the evidence that no row reads: where it came from, and the extras of draft 0.2.
const NOT_COMPARED: [&str; 4] = ["sources", "items", "baseline", "testPaths"];

/// An intact record from any checker. Its signature is not checked.
pub struct EarlierRecord {
    /// The repository, as `owner/name`.
    pub repository: String,
    /// The pull request's number.
    pub number: u64,
    /// The report as it was recorded. Its block stays the claim, whatever the report says now.
    pub report: AgentReport,
    /// The recorded verdict.
    pub verdict: String,
    /// The revision of the format that it follows.
    pub spec: String,
    /// The check runs that its checker left out.
    pub excluded_check_runs: Vec<u64>,
    evidence: Value,
}

/// A value in the evidence that differs between two records.
pub struct EvidenceChange<'a> {
    /// Its place in the record.
    pub pointer: String,
    /// What it was, unless it is new.
    pub before: Option<&'a Value>,
    /// What it is, unless it is gone.
    pub after: Option<&'a Value>,
}

impl EarlierRecord {
    /// Reads a record's file, or a response of Dunstan's hosted service.
    pub fn read(bytes: &[u8]) -> Result<Self, RecordError> {
        let mut text = text::decode(bytes).into_owned();
        let outer = parse_strictly(&text).map_err(|_| RecordError::NotIntact)?;
        if is_hosted_response(outer.root()) {
            let [record, _] = outer.root().pick(HOSTED_RESPONSE_MEMBERS);
            text = record.text().into_owned();
        }
        if check_record(&text, None).intact_work().is_none() {
            return Err(RecordError::NotIntact);
        }
        let document = parse_strictly(&text)?;
        let predicate = document.root().get("predicate");
        let [subject, block, evidence] = predicate.pick(["subject", "block", "evidence"]);
        if subject.get("forge").exists() {
            return Err(RecordError::GitLab);
        }
        let problem = match BlockStatus::recorded(block) {
            BlockStatus::Found(_) => None,
            status => Some(format!("The recorded report had {status}.")),
        };
        let excluded = evidence.get("checkRuns").get("excludedIds").items();
        Ok(Self {
            repository: subject.get("repository").text().into(),
            number: subject
                .get("pullRequest")
                .as_count()
                .ok_or(RecordError::NotIntact)?,
            report: AgentReport {
                origin: predicate.get("report").read()?,
                block: block.read()?,
                problem,
            },
            verdict: predicate.get("verdict").text().into(),
            spec: predicate.get("spec").text().into(),
            excluded_check_runs: excluded.filter_map(|id| id.as_count()).collect(),
            evidence: evidence.read()?,
        })
    }

    /// Whether `new` follows the same revision. If not, a change may be the format's and not GitHub's.
    pub fn has_revision_of(&self, new: &DunstanRecord) -> bool {
        *member(&new.statement, "/predicate/spec") == *self.spec
    }

    /// Where the evidence of `new` differs from this record's.
    pub fn changes<'a>(&'a self, new: &'a DunstanRecord) -> Vec<EvidenceChange<'a>> {
        let evidence = member(&new.statement, "/predicate/evidence");
        let mut changes = Vec::new();
        for name in member_names(&self.evidence, evidence) {
            if !NOT_COMPARED.contains(&name) {
                let pointer = format!("/predicate/evidence/{name}");
                compare(
                    pointer,
                    self.evidence.get(name),
                    evidence.get(name),
                    &mut changes,
                );
            }
        }
        changes
    }
}

fn member_names<'a>(one: &'a Value, other: &'a Value) -> BTreeSet<&'a str> {
    let objects = one.as_object().into_iter().chain(other.as_object());
    objects
        .flat_map(|object| object.keys())
        .map(String::as_str)
        .collect()
}

fn compare<'a>(
    pointer: String,
    before: Option<&'a Value>,
    after: Option<&'a Value>,
    changes: &mut Vec<EvidenceChange<'a>>,
) {
    match (before, after) {
        (Some(before @ Value::Object(_)), Some(after @ Value::Object(_))) => {
            for name in member_names(before, after) {
                let escaped = name.replace('~', "~0").replace('/', "~1");
                compare(
                    format!("{pointer}/{escaped}"),
                    before.get(name),
                    after.get(name),
                    changes,
                );
            }
        }
        (Some(Value::Array(before)), Some(Value::Array(after))) => {
            for index in 0..before.len().max(after.len()) {
                compare(
                    format!("{pointer}/{index}"),
                    before.get(index),
                    after.get(index),
                    changes,
                );
            }
        }
        // Canonical JSON makes 3 and 3.0 the same number.
        (Some(before), Some(after)) if to_canonical(before) == to_canonical(after) => {}
        _ => changes.push(EvidenceChange {
            pointer,
            before,
            after,
        }),
    }
}
