//! Compares the members of a record that follow from its other members, such as its digests.

use perito_encoding::digest::{Digest, Hasher};
use perito_encoding::json::{Json, MemberOrder};
use perito_encoding::text::clip;
use serde::Serialize;
use serde_json::{Value, json};

use super::canonical::{canonical, digest, to_canonical};
use super::claims::{self, ClaimRow};
use crate::check::{Check, Status};
use crate::check_code::CheckCode;

const ROWS: &str = "/predicate/claims";

/// Checks that the block's digest, the snapshot and the in-toto subjects are all about the same work.
pub fn check_subjects(statement: Json<'_>) -> Vec<Check> {
    let mut checks = Vec::new();
    if has_block(statement) {
        checks.push(check_block_digest(statement));
    }
    checks.push(check_pull_request(statement));
    checks.push(check_in_toto_subjects(statement));
    checks
}

fn has_block(statement: Json<'_>) -> bool {
    member(statement, "/predicate/block/status").is("found")
}

fn check_block_digest(statement: Json<'_>) -> Check {
    compare(
        statement,
        CheckCode::BlockDigest,
        "/predicate/block/sha256",
        &digest(member(statement, "/predicate/block/value")),
        "The block matches its digest.",
    )
}

fn check_pull_request(statement: Json<'_>) -> Check {
    let compare_member = |in_subject: &str, in_snapshot: &str| {
        let snapshot = member(statement, "/predicate/evidence/pullRequest");
        compare_canonical(
            statement,
            CheckCode::PullRequest,
            &format!("/predicate/subject/{in_subject}"),
            &canonical(snapshot.get(in_snapshot)),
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
pub fn in_toto_subjects(statement: Json<'_>) -> Vec<Value> {
    let text = |pointer| member(statement, pointer).as_str();
    let host = text("/predicate/subject/forge/host").unwrap_or("github.com".into());
    let repository = text("/predicate/subject/repository").unwrap_or_default();
    let head = text("/predicate/subject/headSha").unwrap_or_default();
    let name = format!("git+https://{host}/{repository}@{head}");
    let mut subjects = vec![json!({ "name": name, "digest": { "gitCommit": head } })];
    if has_block(statement) {
        let sha256 = text("/predicate/block/sha256");
        subjects.push(json!({ "name": "handback-block", "digest": { "sha256": sha256 } }));
    }
    subjects
}

fn check_in_toto_subjects(statement: Json<'_>) -> Check {
    compare(
        statement,
        CheckCode::Subject,
        "/subject",
        &in_toto_subjects(statement),
        "The subjects are the head commit and the block.",
    )
}

pub fn stated_rows_digest(statement: Json<'_>) -> Digest {
    digest(member(statement, ROWS))
}

/// The digest of the list of recomputed rows, which is never held in memory as one text.
pub fn rows_digest(rows: &[ClaimRow]) -> Digest {
    let mut hasher = Hasher::default();
    hasher.update("[");
    for (index, row) in rows.iter().enumerate() {
        if index > 0 {
            hasher.update(",");
        }
        hasher.update(to_canonical(row));
    }
    hasher.update("]");
    hasher.finish()
}

/// The failure for a record whose stated rows are not the recomputed `rows`.
pub fn first_wrong_row(statement: Json<'_>, rows: &[ClaimRow]) -> Check {
    let stated = member(statement, ROWS);
    let index = rows
        .iter()
        .zip(stated.items())
        .take_while(|(row, stated)| to_canonical(row) == canonical(*stated))
        .count();
    mismatch(
        CheckCode::Claims,
        &format!("{ROWS}/{index}"),
        &canonical(stated.items().nth(index).unwrap_or_default()),
        &to_canonical(&rows.get(index)),
    )
}

pub fn check_verdict(statement: Json<'_>, rows: &[ClaimRow]) -> Check {
    compare(
        statement,
        CheckCode::Verdict,
        "/predicate/verdict",
        &claims::roll_up(rows),
        "The verdict follows from the rows.",
    )
}

pub fn check_rows_digest(statement: Json<'_>, computed: Digest, on_pass: &str) -> Check {
    compare(
        statement,
        CheckCode::ClaimsDigest,
        "/predicate/digests/claims",
        &computed,
        on_pass,
    )
}

/// The digest leaves out `sources`, whose times and ETags differ each time that the forge is read.
pub fn evidence_digest(statement: Json<'_>) -> Digest {
    let mut hasher = Hasher::default();
    let mut update = |piece: &str| hasher.update(piece);
    member(statement, "/predicate/evidence").stringify_without(
        "sources",
        MemberOrder::Canonical,
        &mut update,
    );
    hasher.finish()
}

pub fn check_evidence_digest(statement: Json<'_>) -> Check {
    compare(
        statement,
        CheckCode::EvidenceDigest,
        "/predicate/digests/evidence",
        &evidence_digest(statement),
        "The snapshot matches its digest.",
    )
}

/// Checks the digest of a member that draft 0.2 adds to the predicate, if the record has that member.
pub fn check_draft_digest(statement: Json<'_>, code: CheckCode, name: &str) -> Option<Check> {
    let value = statement.get("predicate").get(name);
    if !value.exists() {
        return None;
    }
    Some(compare(
        statement,
        code,
        &format!("/predicate/digests/{name}"),
        &digest(value),
        "The draft extra matches its digest.",
    ))
}

/// The value at a JSON pointer that names only members of objects.
fn member<'a>(statement: Json<'a>, pointer: &str) -> Json<'a> {
    pointer.split('/').skip(1).fold(statement, Json::get)
}

/// Passes, with the message `on_pass`, if the member at `pointer` has the same canonical JSON as
/// `derived`.
fn compare(
    statement: Json<'_>,
    code: CheckCode,
    pointer: &str,
    derived: &impl Serialize,
    on_pass: &str,
) -> Check {
    compare_canonical(statement, code, pointer, &to_canonical(derived), on_pass)
}

fn compare_canonical(
    statement: Json<'_>,
    code: CheckCode,
    pointer: &str,
    derived: &str,
    on_pass: &str,
) -> Check {
    let stated = canonical(member(statement, pointer));
    if stated == derived {
        Check::pass(code, on_pass)
    } else {
        mismatch(code, pointer, &stated, derived)
    }
}

fn mismatch(code: CheckCode, pointer: &str, stated: &str, derived: &str) -> Check {
    let problem = format!(
        "is {}, but the rest of the record gives {}.",
        clip(stated, 300),
        clip(derived, 300)
    );
    Check::fail_at(code, pointer, problem)
}
