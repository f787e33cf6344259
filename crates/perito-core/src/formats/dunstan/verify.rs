//! The checks on a record's own content. Once its shape holds, all of them run.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::canonical::{STRICT_JSON, canonical, digest};
use super::claims::{self, ClaimRow};
use super::revision::{Revision, Undetermined, Variant, is_predicate_type};
use super::schema::Shapes;
use super::summary::CheckedRecord;
use crate::crypto::signed::SignedContent;
use crate::encoding::json::{Document, FieldError, Json};
use crate::encoding::text::{clip, quote};
use crate::formats::result::Checklist;
use crate::limits;
use crate::report::{Check, CheckCode, Status};

/// The checks that every intact record has passed. The others apply only to some records.
pub(super) const REQUIRED_CHECKS: [CheckCode; 8] = [
    CheckCode::Format,
    CheckCode::Shape,
    CheckCode::PullRequest,
    CheckCode::Subject,
    CheckCode::Claims,
    CheckCode::Verdict,
    CheckCode::ClaimsDigest,
    CheckCode::EvidenceDigest,
];

/// A record that is well formed enough for its signature to be checked.
pub(super) struct ParsedRecord {
    pub statement: Value,
    /// The key that the record says signed it.
    pub key_fingerprint: String,
    /// `None` if the record is of an unknown revision or is past a limit.
    pub work: Option<CheckedRecord>,
}

impl SignedContent for ParsedRecord {
    fn message(&self) -> Vec<Cow<'_, [u8]>> {
        vec![Cow::Owned(canonical(&self.statement))]
    }
}

/// Runs every check but the signature's. `None` if they ended too early for that one to follow.
pub(super) fn check(text: &str, checklist: &mut Checklist) -> Option<ParsedRecord> {
    let document = match Document::parse_as(text, STRICT_JSON) {
        Ok(document) => document,
        Err(error) => {
            checklist.record(Check::fail(
                CheckCode::Format,
                format!("The record is not strict JSON: {error}."),
            ));
            return None;
        }
    };
    let root = document.root();
    let shapes = identify_revision(root, checklist)?;
    let Ok(statement) = root.read::<Value>() else {
        checklist.record(Check::fail(CheckCode::Format, "The record cannot be read."));
        return None;
    };
    checklist.record(Check::pass(
        CheckCode::Format,
        "It is a Dunstan record in strict JSON.",
    ));

    let work = if shapes.revision > Revision::NEWEST {
        check_unknown_revision(&statement, shapes.revision, checklist);
        None
    } else {
        match check_known_revision(root, &statement, shapes, checklist) {
            Ok(work) => work,
            Err(FieldError { member, reason }) => {
                checklist.record(Check::fail_at(CheckCode::Shape, &member, reason));
                checklist.record(Check::skipped(
                    CheckCode::Claims,
                    "the rows, the verdict, the digests and the signature.",
                ));
                return None;
            }
        }
    };
    let assurance = root.get("predicate").get("assurance");
    if assurance.get("status").is("signed") {
        checklist.issuer = Some(assurance.get("issuer").text().into());
    }
    Some(ParsedRecord {
        statement,
        key_fingerprint: assurance.get("keyFingerprint").text().into(),
        work,
    })
}

/// Finds the variant and the revision whose rules apply, or records why there are none.
fn identify_revision(root: Json<'_>, checklist: &mut Checklist) -> Option<Shapes> {
    let [predicate_type, predicate] = root.pick(["predicateType", "predicate"]);
    if !is_predicate_type(&predicate_type.text()) {
        let problem = format!(
            "must be Dunstan's predicate type, and is {}.",
            predicate_type.describe()
        );
        checklist.record(Check::fail_at(CheckCode::Shape, "/predicateType", problem));
        return None;
    }
    let Some(variant) = Variant::of(&predicate_type.text()) else {
        checklist.leave_open(
            CheckCode::Version,
            format!(
                "This version of Dunstan's format is unsupported: {}.",
                quote(&predicate_type.text())
            ),
        );
        return None;
    };
    match variant.revision(predicate) {
        Ok(revision) => return Some(Shapes { variant, revision }),
        Err(Undetermined::Spec) => {
            let problem = format!(
                "is {}, which does not go with the predicate type.",
                predicate.get("spec").describe()
            );
            checklist.record(Check::fail_at(CheckCode::Shape, "/predicate/spec", problem));
        }
        Err(Undetermined::Checker) => checklist.leave_open(
            CheckCode::Version,
            "This draft record comes from a checker whose revision is not supported.",
        ),
    }
    None
}

fn check_known_revision(
    root: Json<'_>,
    statement: &Value,
    shapes: Shapes,
    checklist: &mut Checklist,
) -> Result<Option<CheckedRecord>, FieldError> {
    shapes.record(root)?;
    checklist.record(Check::pass(
        CheckCode::Shape,
        format!("It has the shape of revision {}.", shapes.revision),
    ));
    if has_overlong_list(root.get("predicate")) {
        checklist.leave_open(
            CheckCode::Limit,
            format!(
                "It lists more than the limit of {} references, tests or close events.",
                limits::RECORD_LIST
            ),
        );
        return Ok(None);
    }
    let record = CheckedRecord::read(root.get("predicate"), shapes)?;
    let equal =
        |code, member, derived: &Value, shown| equal(statement, code, member, derived, shown);
    let ((rows_digest, stated_rows_digest), (subjects, evidence)) = rayon::join(
        || {
            rayon::join(
                || digest(&record.rows),
                || digest(member(statement, "/predicate/claims")),
            )
        },
        || (check_subjects(statement), check_evidence_digest(statement)),
    );
    checklist.record_all(subjects);
    checklist.record_all([
        if rows_digest == stated_rows_digest {
            Check::pass(
                CheckCode::Claims,
                "Every row follows from the block and the snapshot.",
            )
        } else {
            first_wrong_row(statement, &record.rows)
        },
        equal(
            CheckCode::Verdict,
            "/predicate/verdict",
            &json!(claims::roll_up(&record.rows)),
            "The verdict follows from the rows.",
        ),
        equal(
            CheckCode::ClaimsDigest,
            "/predicate/digests/claims",
            &json!(rows_digest),
            "The rows match their digest.",
        ),
        evidence,
    ]);
    for (code, member) in [
        (CheckCode::AdvisoryDigest, "advisory"),
        (CheckCode::ReaderClaimsDigest, "readerClaims"),
    ] {
        let Some(extra) = statement.pointer(&format!("/predicate/{member}")) else {
            continue;
        };
        let member = format!("/predicate/digests/{member}");
        checklist.record(self::equal(
            statement,
            code,
            &member,
            &json!(digest(extra)),
            "The draft extra matches its digest.",
        ));
    }
    checklist.record_all(check_checker(
        root.get("predicate").get("checker"),
        shapes.revision,
    ));
    Ok(Some(record))
}

/// Revisions have changed both rows and shapes, so a mismatch here is no sign of tampering, and a match
/// is no proof of the new rules.
fn check_unknown_revision(statement: &Value, revision: Revision, checklist: &mut Checklist) {
    checklist.leave_open(
        CheckCode::Version,
        format!(
            "Revision {revision} is not supported: Perito knows those up to {}.",
            Revision::NEWEST
        ),
    );
    let recorded_rows = json!(digest(member(statement, "/predicate/claims")));
    let rows = equal(
        statement,
        CheckCode::ClaimsDigest,
        "/predicate/digests/claims",
        &recorded_rows,
        "The recorded rows match their digest.",
    );
    for mut check in check_subjects(statement)
        .into_iter()
        .chain([rows, check_evidence_digest(statement)])
    {
        if check.status == Status::Fail {
            check.status = Status::Warn;
        }
        checklist.record(check);
    }
}

fn has_overlong_list(predicate: Json<'_>) -> bool {
    let (block, evidence) = (
        predicate.get("block").get("value"),
        predicate.get("evidence"),
    );
    let events = evidence
        .get("closeEvents")
        .get("targets")
        .items()
        .map(|target| target.get("events"));
    let mut lists = [
        block.get("references"),
        block.get("tests"),
        evidence.get("closingReferences").get("issues"),
    ]
    .into_iter()
    .chain(events);
    lists.any(|list| list.items().nth(limits::RECORD_LIST).is_some())
}

fn member<'a>(statement: &'a Value, pointer: &str) -> &'a Value {
    statement.pointer(pointer).unwrap_or(&Value::Null)
}

/// Holds a member to a derived value. Equal means equal canonical bytes.
fn equal(statement: &Value, code: CheckCode, pointer: &str, derived: &Value, shown: &str) -> Check {
    let [stated, derived] = [member(statement, pointer), derived].map(canonical);
    if stated == derived {
        Check::pass(code, shown)
    } else {
        differs(code, pointer, [stated, derived])
    }
}

fn differs(code: CheckCode, pointer: &str, stated_and_derived: [Vec<u8>; 2]) -> Check {
    let [stated, derived] =
        stated_and_derived.map(|bytes| clip(&String::from_utf8_lossy(&bytes), 300).into_owned());
    Check::fail_at(
        code,
        pointer,
        format!("is {stated}, but the rest of the record gives {derived}."),
    )
}

fn check_subjects(statement: &Value) -> Vec<Check> {
    let get = |pointer| member(statement, pointer);
    let text = |pointer| get(pointer).as_str().unwrap_or_default();
    let (head, host) = (
        text("/predicate/subject/headSha"),
        get("/predicate/subject/forge/host")
            .as_str()
            .unwrap_or("github.com"),
    );
    let name = format!(
        "git+https://{host}/{}@{head}",
        text("/predicate/subject/repository")
    );
    let mut subjects = vec![json!({ "name": name, "digest": { "gitCommit": head } })];

    let mut checks = Vec::new();
    if text("/predicate/block/status") == "found" {
        subjects.push(
            json!({ "name": "handback-block", "digest": { "sha256": get("/predicate/block/sha256") } }),
        );
        let block = json!(digest(get("/predicate/block/value")));
        checks.push(equal(
            statement,
            CheckCode::BlockDigest,
            "/predicate/block/sha256",
            &block,
            "The block matches its digest.",
        ));
    }
    let pull_request = [
        ("pullRequest", "number"),
        ("headSha", "headSha"),
        ("mergeSha", "mergeSha"),
    ]
    .map(|(stated, observed)| {
        let observed = member(
            statement,
            &format!("/predicate/evidence/pullRequest/{observed}"),
        );
        equal(
            statement,
            CheckCode::PullRequest,
            &format!("/predicate/subject/{stated}"),
            observed,
            "The snapshot is of the pull request that is named.",
        )
    });
    checks.extend(
        pull_request
            .into_iter()
            .min_by_key(|check| check.member.is_none()),
    );
    checks.push(equal(
        statement,
        CheckCode::Subject,
        "/subject",
        &json!(subjects),
        "The subjects are the head commit and the block.",
    ));
    checks
}

fn first_wrong_row(statement: &Value, rows: &[ClaimRow]) -> Check {
    let stated = member(statement, "/predicate/claims")
        .as_array()
        .map_or(&[][..], Vec::as_slice);
    let index = rows
        .iter()
        .zip(stated)
        .take_while(|(row, stated)| canonical(row) == canonical(stated))
        .count();
    differs(
        CheckCode::Claims,
        &format!("/predicate/claims/{index}"),
        [canonical(&stated.get(index)), canonical(&rows.get(index))],
    )
}

/// `sources` holds times and tags that differ between two readings of the same facts, so it is left out.
fn check_evidence_digest(statement: &Value) -> Check {
    let members = member(statement, "/predicate/evidence")
        .as_object()
        .into_iter()
        .flatten();
    let covered: BTreeMap<_, _> = members.filter(|(name, _)| *name != "sources").collect();
    equal(
        statement,
        CheckCode::EvidenceDigest,
        "/predicate/digests/evidence",
        &json!(digest(&covered)),
        "The snapshot matches its digest.",
    )
}

fn check_checker(checker: Json<'_>, revision: Revision) -> Option<Check> {
    let is_reference =
        checker.get("name").is("dunstan") && Revision::of_checker(checker) == Some(revision);
    let name = quote(&format!(
        "{} {}",
        checker.get("name").text(),
        checker.get("version").text()
    ));
    let message = format!(
        "Its checker, {name}, is not a Dunstan release known to write revision {revision}."
    );
    (!is_reference).then(|| Check::warn(CheckCode::Checker, message))
}
