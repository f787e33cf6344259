//! Compares the members of a record that follow from its other members, such as its digests.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::{Value, json};

use super::canonical::{canonical, digest};
use super::claims::{self, ClaimRow};
use crate::crypto::digest::Digest;
use crate::encoding::text::clip;
use crate::report::{Check, CheckCode, Status};

const ROWS: &str = "/predicate/claims";

/// Checks that the block's digest, the snapshot and the in-toto subjects are all about the same work.
pub(super) fn check_subjects(statement: &Value) -> Vec<Check> {
    let mut checks = Vec::new();
    if has_block(statement) {
        checks.push(check_block_digest(statement));
    }
    checks.push(check_pull_request(statement));
    checks.push(check_in_toto_subjects(statement));
    checks
}

fn has_block(statement: &Value) -> bool {
    member(statement, "/predicate/block/status") == "found"
}

fn check_block_digest(statement: &Value) -> Check {
    compare(
        statement,
        CheckCode::BlockDigest,
        "/predicate/block/sha256",
        &digest(member(statement, "/predicate/block/value")),
        "The block matches its digest.",
    )
}

fn check_pull_request(statement: &Value) -> Check {
    let compare_member = |in_subject: &str, in_snapshot: &str| {
        compare(
            statement,
            CheckCode::PullRequest,
            &format!("/predicate/subject/{in_subject}"),
            member(
                statement,
                &format!("/predicate/evidence/pullRequest/{in_snapshot}"),
            ),
            "The snapshot is of the pull request that is named.",
        )
    };
    let number = compare_member("pullRequest", "number");
    if number.status == Status::Fail {
        return number;
    }
    let head = compare_member("headSha", "headSha");
    if head.status == Status::Fail {
        return head;
    }
    compare_member("mergeSha", "mergeSha")
}

/// The subjects that follow from the predicate.
pub(super) fn in_toto_subjects(statement: &Value) -> Vec<Value> {
    let text = |pointer| member(statement, pointer).as_str();
    let host = text("/predicate/subject/forge/host").unwrap_or("github.com");
    let repository = text("/predicate/subject/repository").unwrap_or_default();
    let head = text("/predicate/subject/headSha").unwrap_or_default();
    let name = format!("git+https://{host}/{repository}@{head}");
    let mut subjects = vec![json!({ "name": name, "digest": { "gitCommit": head } })];
    if has_block(statement) {
        let sha256 = member(statement, "/predicate/block/sha256");
        subjects.push(json!({ "name": "handback-block", "digest": { "sha256": sha256 } }));
    }
    subjects
}

fn check_in_toto_subjects(statement: &Value) -> Check {
    compare(
        statement,
        CheckCode::Subject,
        "/subject",
        &in_toto_subjects(statement),
        "The subjects are the head commit and the block.",
    )
}

pub(super) fn stated_rows_digest(statement: &Value) -> Digest {
    digest(member(statement, ROWS))
}

/// The failure for a record whose stated rows are not the recomputed `rows`.
pub(super) fn first_wrong_row(statement: &Value, rows: &[ClaimRow]) -> Check {
    let stated = member(statement, ROWS)
        .as_array()
        .map_or(&[][..], Vec::as_slice);
    let index = rows
        .iter()
        .zip(stated)
        .take_while(|(row, stated)| canonical(row) == canonical(stated))
        .count();
    mismatch(
        CheckCode::Claims,
        &format!("{ROWS}/{index}"),
        &canonical(&stated.get(index)),
        &canonical(&rows.get(index)),
    )
}

pub(super) fn check_verdict(statement: &Value, rows: &[ClaimRow]) -> Check {
    compare(
        statement,
        CheckCode::Verdict,
        "/predicate/verdict",
        &claims::roll_up(rows),
        "The verdict follows from the rows.",
    )
}

pub(super) fn check_rows_digest(statement: &Value, computed: Digest, on_pass: &str) -> Check {
    compare(
        statement,
        CheckCode::ClaimsDigest,
        "/predicate/digests/claims",
        &computed,
        on_pass,
    )
}

/// The digest leaves out `sources`, whose times and ETags differ each time that the forge is read.
pub(super) fn evidence_digest(evidence: &Value) -> Digest {
    let members = evidence.as_object().into_iter().flatten();
    let covered: BTreeMap<_, _> = members.filter(|(name, _)| *name != "sources").collect();
    digest(&covered)
}

pub(super) fn check_evidence_digest(statement: &Value) -> Check {
    compare(
        statement,
        CheckCode::EvidenceDigest,
        "/predicate/digests/evidence",
        &evidence_digest(member(statement, "/predicate/evidence")),
        "The snapshot matches its digest.",
    )
}

/// Checks the digest of a member that draft 0.2 adds to the predicate, if the record has that member.
pub(super) fn check_draft_digest(statement: &Value, code: CheckCode, name: &str) -> Option<Check> {
    let value = statement.pointer(&format!("/predicate/{name}"))?;
    Some(compare(
        statement,
        code,
        &format!("/predicate/digests/{name}"),
        &digest(value),
        "The draft extra matches its digest.",
    ))
}

pub(super) fn member<'a>(statement: &'a Value, pointer: &str) -> &'a Value {
    statement.pointer(pointer).unwrap_or(&Value::Null)
}

/// Passes, with the message `on_pass`, if the member at `pointer` has the same canonical JSON as
/// `derived`.
fn compare(
    statement: &Value,
    code: CheckCode,
    pointer: &str,
    derived: &impl Serialize,
    on_pass: &str,
) -> Check {
    let stated = canonical(member(statement, pointer));
    let derived = canonical(derived);
    if stated == derived {
        Check::pass(code, on_pass)
    } else {
        mismatch(code, pointer, &stated, &derived)
    }
}

fn mismatch(code: CheckCode, pointer: &str, stated: &[u8], derived: &[u8]) -> Check {
    let show = |json| clip(&String::from_utf8_lossy(json), 300).into_owned();
    let problem = format!(
        "is {}, but the rest of the record gives {}.",
        show(stated),
        show(derived)
    );
    Check::fail_at(code, pointer, problem)
}
