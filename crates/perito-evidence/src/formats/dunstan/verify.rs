//! The checks on a record's own content, in order. Once the record has passed its schema, every other
//! check runs, even after one of them fails.

use std::borrow::Cow;

use perito_encoding::json::{Document, FieldError, Json};
use perito_encoding::limits;
use perito_encoding::text::quote;

use super::canonical::{STRICT_JSON, canonical, is_canonical};
use super::checked::CheckedRecord;
use super::revision::{OWN_CHECKER, Revision, Rules, Undetermined, Variant, is_predicate_type};
use super::{consistency, schema};
use crate::check::{Check, Status};
use crate::check_code::CheckCode;
use crate::checklist::Checklist;
use crate::crypto::signed::SignedContent;

/// The checks that every intact record has passed. The others apply only to some records.
pub const REQUIRED_CHECKS: [CheckCode; 8] = [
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
pub struct ParsedRecord<'t> {
    pub document: Document<'t>,
    /// The key that the record says signed it.
    pub key_fingerprint: String,
    /// `None` if the record is of an unknown revision or is past a limit.
    pub work: Option<CheckedRecord>,
}

impl SignedContent for ParsedRecord<'_> {
    fn message(&self) -> Vec<Cow<'_, [u8]>> {
        let root = self.document.root();
        if is_canonical(root) {
            vec![Cow::Borrowed(root.raw().as_bytes())]
        } else {
            vec![Cow::Owned(canonical(root).into())]
        }
    }
}

/// Runs every check but the signature's. Returns `None` if the record is too malformed for its
/// signature to be checked.
pub fn check<'t>(text: &'t str, checklist: &mut Checklist) -> Option<ParsedRecord<'t>> {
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
    let rules = identify_revision(root, checklist)?;
    checklist.record(Check::pass(
        CheckCode::Format,
        "It is a Dunstan record in strict JSON.",
    ));

    let work = if rules.revision > Revision::NEWEST {
        check_unknown_revision(root, rules.revision, checklist);
        None
    } else {
        match check_known_revision(root, rules, checklist) {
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
        key_fingerprint: assurance.get("keyFingerprint").text().into(),
        document,
        work,
    })
}

/// Finds the variant and the revision whose rules apply, or records why there are none.
fn identify_revision(root: Json<'_>, checklist: &mut Checklist) -> Option<Rules> {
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
        Ok(revision) => return Some(Rules { variant, revision }),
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
    statement: Json<'_>,
    rules: Rules,
    checklist: &mut Checklist,
) -> Result<Option<CheckedRecord>, FieldError> {
    schema::check_record(statement, rules)?;
    let predicate = statement.get("predicate");
    checklist.record(Check::pass(
        CheckCode::Shape,
        format!("It has the shape of revision {}.", rules.revision),
    ));
    if has_overlong_list(predicate) {
        checklist.leave_open(
            CheckCode::Limit,
            format!(
                "It lists more than the limit of {} references, tests or close events.",
                limits::RECORD_LIST
            ),
        );
        return Ok(None);
    }
    // Recomputing the rows takes about as long as hashing what is stated, so the two run in parallel.
    let (recomputed, (stated_rows_digest, subject_checks, evidence_check)) = rayon::join(
        || {
            let record = CheckedRecord::read(predicate, rules)?;
            Ok((consistency::rows_digest(&record.rows), record))
        },
        || {
            (
                consistency::stated_rows_digest(statement),
                consistency::check_subjects(statement),
                consistency::check_evidence_digest(statement),
            )
        },
    );
    let (rows_digest, record) = recomputed?;
    checklist.record_all(subject_checks);
    if rows_digest == stated_rows_digest {
        checklist.record(Check::pass(
            CheckCode::Claims,
            "Every row follows from the block and the snapshot.",
        ));
    } else {
        checklist.record(consistency::first_wrong_row(statement, &record.rows));
    }
    checklist.record(consistency::check_verdict(statement, &record.rows));
    checklist.record(consistency::check_rows_digest(
        statement,
        rows_digest,
        "The rows match their digest.",
    ));
    checklist.record(evidence_check);
    checklist.record_all(consistency::check_draft_digest(
        statement,
        CheckCode::AdvisoryDigest,
        "advisory",
    ));
    checklist.record_all(consistency::check_draft_digest(
        statement,
        CheckCode::ReaderClaimsDigest,
        "readerClaims",
    ));
    checklist.record_all(check_checker(predicate.get("checker"), rules.revision));
    Ok(Some(record))
}

/// Runs the checks that are the same in every known revision. A newer revision may have changed even
/// those, so a failure is only a warning, and the record is inconclusive either way.
fn check_unknown_revision(statement: Json<'_>, revision: Revision, checklist: &mut Checklist) {
    checklist.leave_open(
        CheckCode::Version,
        format!(
            "Revision {revision} is not supported: Perito knows those up to {}.",
            Revision::NEWEST
        ),
    );
    let mut checks = consistency::check_subjects(statement);
    checks.push(consistency::check_rows_digest(
        statement,
        consistency::stated_rows_digest(statement),
        "The recorded rows match their digest.",
    ));
    checks.push(consistency::check_evidence_digest(statement));
    for mut check in checks {
        if check.status == Status::Fail {
            check.status = Status::Warn;
        }
        checklist.record(check);
    }
}

pub fn has_overlong_list(predicate: Json<'_>) -> bool {
    let is_overlong = |list: Json<'_>| list.items().nth(limits::RECORD_LIST).is_some();
    let block = predicate.get("block").get("value");
    let evidence = predicate.get("evidence");
    let mut targets = evidence.get("closeEvents").get("targets").items();
    is_overlong(block.get("references"))
        || is_overlong(block.get("tests"))
        || is_overlong(evidence.get("closingReferences").get("issues"))
        || targets.any(|target| is_overlong(target.get("events")))
}

/// Warns unless the record names Perito, or a release of Dunstan, that writes this revision.
fn check_checker(checker: Json<'_>, revision: Revision) -> Option<Check> {
    let [name, version] = checker.pick(["name", "version"]);
    if name.is("dunstan") && Revision::of_checker(checker) == Some(revision) {
        return None;
    }
    if name.is(OWN_CHECKER) && revision == Rules::WRITTEN.revision {
        return None;
    }
    let name = quote(&format!("{} {}", name.text(), version.text()));
    let message = format!(
        "Its checker, {name}, is not a Dunstan release known to write revision {revision}."
    );
    Some(Check::warn(CheckCode::Checker, message))
}
