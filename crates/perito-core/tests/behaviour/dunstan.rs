//! Dunstan records beyond the conformance vectors: shape, revisions, signatures and reports.

use perito_core::Verdict;
use perito_core::report::{Format, Outcome, Status};
use perito_testkit::dunstan::{ExpectedRow, HEAD, MERGE, MERGED_AT, Record, canonical};
use perito_testkit::{Edit, Key, json, replace, saved, sha256, unbase64};
use serde_json::Value;

use crate::support::*;

fn typical() -> Record {
    Record::typical(true)
}

#[track_caller]
fn assert_schema_fails_at(statement: &Value, member: &str) {
    let report = verify(statement);
    let failure = failure(&report);
    assert!(
        failure.code.name() == "shape" && failure.member.as_ref().unwrap().starts_with(member),
        "{member} is {:?}: {failure:?}",
        statement.pointer(member)
    );
}

/// A record with every optional member, none of which needs a row.
fn full_snapshot() -> Record {
    let junit =
        json!({ "kind": "junit", "workflow": "ci.yml", "job": "j", "artifact": "a", "path": "p" });
    let closers = [
        json!({ "kind": "commit", "oid": HEAD }),
        json!({ "kind": "pull_request", "ref": "a/b#1" }),
    ];
    let target = json!({ "status": "ok", "ref": "a/b#1", "type": "issue", "state": "open", "events": closers.map(|closer| json!({ "at": MERGED_AT, "closer": closer })) });
    let deployment = json!({ "id": 1, "sha": HEAD, "relation": "head", "successAt": MERGED_AT });
    typical()
        .set("/evidence/references", json!([{ "status": "ok", "kind": "issue", "ref": "a/b#1", "exists": true, "resolvedAs": "a/c#1" }]))
        .set("/evidence/closeEvents", json!({ "pullRequest": { "status": "ok", "baseRef": "m", "defaultBranch": "m", "commits": [HEAD] }, "targets": [target] }))
        .set("/evidence/testRecords", json!([{ "status": "ok", "record": junit, "runs": [{ "runId": 1, "runAttempt": 1, "executed": 1, "failed": 0 }] }]))
        .set("/evidence/deployments", json!([{ "status": "ok", "environment": "e", "deployments": [deployment] }]))
}

fn pointers(value: &Value, at: &str) -> Vec<String> {
    let children: Vec<_> = match value {
        Value::Object(members) => members
            .iter()
            .map(|(name, child)| (name.clone(), child))
            .collect(),
        Value::Array(items) => items
            .iter()
            .enumerate()
            .map(|(index, child)| (index.to_string(), child))
            .collect(),
        _ => Vec::new(),
    };
    children
        .into_iter()
        .flat_map(|(name, child)| {
            [
                vec![format!("{at}/{name}")],
                pointers(child, &format!("{at}/{name}")),
            ]
            .concat()
        })
        .collect()
}

#[test]
fn every_member_has_a_type_and_every_object_is_closed() {
    let statement = full_snapshot().statement();
    assert_valid(&verify(&statement));
    // The rows and the subjects are compared whole instead.
    let is_free = |pointer: &String| {
        pointer.contains("/declared")
            || pointer.contains("/observed")
            || pointer.starts_with("/subject/0/")
            || pointer.starts_with("/subject/1/")
    };
    for pointer in pointers(&statement, "").iter().filter(|pointer| {
        !is_free(pointer) && !matches!(pointer.as_str(), "/predicateType" | "/predicate")
    }) {
        assert_schema_fails_at(&statement.clone().set(pointer, -1), pointer);
        if statement.pointer(pointer).unwrap().is_object() && !pointer.starts_with("/subject") {
            assert_schema_fails_at(
                &statement.clone().set(&format!("{pointer}/extra"), 1),
                pointer,
            );
        }
    }
}

#[test]
fn values_of_the_right_type_must_have_the_right_form() {
    let test = |record: Value| json!([{ "command": "t", "count": 1, "record": record }]);
    let cases = [
        ("/spec", json!("0.1.013")),
        ("/spec", json!("0.1.13-gitlab-0.1")),
        ("/checker/version", json!("v".repeat(101))),
        ("/report/sha256", json!(sha256("").to_uppercase())),
        ("/report/sha256", json!("abc")),
        ("/block/value/headCommit", json!("abc")),
        ("/block/value/headCommit", json!(HEAD.to_uppercase())),
        ("/block/value/filesChanged", json!(["a", "a"])),
        ("/block/value/filesChanged/0", json!("a/../b")),
        ("/block/value/filesChanged/0", json!("a\0")),
        ("/block/value/checks", json!({})),
        ("/block/value/tests", json!([])),
        ("/block/value/tests", test(json!({ "kind": "junit" }))),
        (
            "/block/value/tests",
            test(json!({ "kind": "local", "x": 1 })),
        ),
        (
            "/block/value/tests",
            test(json!({ "kind": "tap" })).set("/0/count", 1_u64 << 53),
        ),
        ("/block/value/references/0/issue", json!("#07")),
        ("/block/value/references/0/issue", json!("a/b/c#7")),
        (
            "/block/value/references/0",
            json!({ "commit": HEAD, "relation": "closes" }),
        ),
        ("/block/value/mergedAt", json!("2026-02-30T00:00:00Z")),
        ("/block/value/mergedAt", json!("2026-02-03T12:00:60Z")),
        ("/block/value/mergedAt", json!(null)),
        ("/subject/repository", json!("a/b/c")),
        ("/subject/forge", json!({ "kind": "gitlab", "host": "a" })),
        ("/evidence/pullRequest/number", json!(0)),
        (
            "/evidence/files",
            json!({ "status": "unreadable", "source": "elsewhere" }),
        ),
        (
            "/evidence/files",
            json!({ "status": "unpopulated", "field": "a b" }),
        ),
        ("/evidence/closingReferences/issues/0", json!("#7")),
        ("/evidence/closeEvents/targets/0/state", json!("merged")),
        ("/evidence/checkRuns/runs/0/runAttempt", json!(1)),
        ("/evidence/checkRuns/runs/0/workflowName", json!("CI")),
        (
            "/evidence/checkRuns/runs/0",
            json!({ "id": 1, "name": "lint", "status": "completed", "conclusion": "success", "workflowPath": "w", "workflowRunId": 1, "runAttempt": 1 }),
        ),
        (
            "/evidence/references/0",
            json!({ "status": "ok", "kind": "commit", "ref": HEAD, "exists": true, "reachableFromHead": true, "resolvedAs": "a/c#1" }),
        ),
        (
            "/evidence/references/0",
            json!({ "status": "unreadable", "source": "issue", "kind": "issue", "ref": "" }),
        ),
        ("/advisory", json!({})),
        ("/evidence/sources/0/kind", json!("timeline")),
        ("/evidence/sources/0/error", json!("http_600")),
        ("/evidence/baseline", json!({})),
        ("/assurance/issuer", json!("someone")),
    ];
    for (pointer, value) in cases {
        assert_schema_fails_at(
            &full_snapshot().set(pointer, value).statement(),
            &format!("/predicate{pointer}"),
        );
    }
    assert_schema_fails_at(
        &typical().statement().remove("/predicate/claims/0/observed"),
        "/predicate/claims/0/observed",
    );
    assert_schema_fails_at(
        &typical()
            .without_block("missing", json!({}))
            .set("/block/value", json!({}))
            .statement(),
        "/predicate/block/value",
    );
    assert_schema_fails_at(
        &full_snapshot()
            .set("/evidence/references/0/exists", false)
            .statement(),
        "/predicate/evidence/references/0/resolvedAs",
    );
}

#[test]
fn a_member_is_legal_only_from_its_own_revision_on() {
    let runs = |run: Value| {
        let run = run
            .set("/id", 1)
            .set("/name", "")
            .set("/status", "queued")
            .set("/conclusion", json!(null));
        json!({ "status": "ok", "commit": HEAD, "excludedIds": [], "runs": [run] })
    };
    let named = json!({ "checkSuiteId": 1, "workflowPath": "w", "workflowRunId": 1, "runAttempt": 1, "workflowName": "W" });
    let snapshot = full_snapshot().statement()["predicate"]["evidence"].clone();
    let cases = [
        (3, "/evidence/references", snapshot["references"].clone()),
        (4, "/evidence/closeEvents", snapshot["closeEvents"].clone()),
        (4, "/evidence/sources/0/kind", json!("pull_request_commits")),
        (4, "/evidence/checkRuns", runs(json!({ "checkSuiteId": 1 }))),
        (4, "/evidence/checkRuns", runs(json!({ "appSlug": "a" }))),
        (
            4,
            "/evidence/checkRuns",
            runs(named.clone().remove("/workflowName")),
        ),
        (5, "/evidence/checkRuns", runs(named)),
    ];
    for (since, pointer, value) in cases {
        let legal = Record::minimal(since).set(pointer, value.clone());
        assert!(
            verify(&legal.statement()).is_intact(),
            "{pointer} in revision {since}: {value}"
        );
        assert_schema_fails_at(
            &Record::minimal(since - 1).set(pointer, value).statement(),
            &format!("/predicate{pointer}"),
        );
    }
    assert_schema_fails_at(
        &Record::minimal(5)
            .set("/block/value/checks", json!({ "noneFailed": true }))
            .statement(),
        "/predicate/block/value/checks",
    );
}

#[test]
fn every_failure_is_listed_with_its_member() {
    let members = |statement: Value| {
        verify(&statement)
            .checks_with(Status::Fail)
            .map(|check| check.member.clone().unwrap())
            .collect::<Vec<_>>()
    };
    let greened = Record::typical(false)
        .statement()
        .set("/predicate/evidence/checkRuns/runs/1/conclusion", "success");
    assert_eq!(
        members(greened),
        [
            "/predicate/claims/3",
            "/predicate/verdict",
            "/predicate/digests/claims",
            "/predicate/digests/evidence"
        ]
    );
    assert_eq!(
        members(Record::typical(false).remove("/claims/3").statement())[0],
        "/predicate/claims/3"
    );
    assert_eq!(
        members(
            typical()
                .row("head", "/headCommit", ExpectedRow::Pass(json!(HEAD)))
                .statement()
        )[0],
        "/predicate/claims/4"
    );
    assert_eq!(
        members(typical().set("/subject/headSha", MERGE).statement()),
        ["/predicate/subject/headSha"]
    );
    assert_eq!(
        members(typical().set("/subject/mergeSha", json!(null)).statement()),
        ["/predicate/subject/mergeSha"]
    );
    assert_eq!(
        members(typical().statement().set(
            "/predicate/block/value/tests",
            json!([{ "command": "t", "count": 1, "record": { "kind": "local" } }])
        ))[0],
        "/predicate/block/sha256"
    );
    let draft = typical()
        .variant("v0.2-draft", "0.2.0-draft")
        .set("/advisory", json!({}))
        .set("/readerClaims", json!([]))
        .statement();
    let edited = draft
        .set("/predicate/advisory/a", 1)
        .set("/predicate/readerClaims/-", json!({}));
    assert_eq!(
        members(edited),
        [
            "/predicate/digests/advisory",
            "/predicate/digests/readerClaims"
        ]
    );
}

#[test]
fn its_json_is_strict() {
    let with_number = |number: &str| {
        replace(
            &typical().statement().to_string(),
            "\"declared\":true",
            &format!("\"declared\":{number}"),
        )
    };
    for value in ["1e999", &("[".repeat(29) + &"]".repeat(29))] {
        assert_eq!(
            verify(&with_number(value)).first_failure.unwrap().name(),
            "format",
            "{value}"
        );
    }
    assert_eq!(
        verify(&with_number(&("[".repeat(28) + &"]".repeat(28))))
            .first_failure
            .unwrap()
            .name(),
        "claims"
    );
}

#[test]
fn variants_and_revisions_are_told_apart() {
    let nested = Record::minimal(11)
        .on_gitlab("v0.1-gitlab-draft", "0.1.11-gitlab-0.1-draft")
        .set("/subject/repository", "a/b/c");
    assert_eq!(
        warnings(&verify(&nested.statement())),
        ["unsigned", "draft"]
    );
    assert_schema_fails_at(
        &nested
            .clone()
            .set("/subject/forge/host", "Git.example")
            .statement(),
        "/predicate/subject/forge/host",
    );
    assert_schema_fails_at(
        &nested
            .clone()
            .set("/subject/repository", format!("a/{}", "b".repeat(256)))
            .statement(),
        "/predicate/subject/repository",
    );
    assert_schema_fails_at(
        &nested.clone().set("/subject/repository", "a").statement(),
        "/predicate/subject/repository",
    );
    assert_schema_fails_at(
        &typical()
            .variant("v0.2-draft", "0.2.0-draft")
            .set("/evidence/sources/0/kind", "elsewhere")
            .statement(),
        "/predicate/evidence/sources/0/kind",
    );
    assert_eq!(
        verify(&typical().statement().remove("/predicate/claims")).format,
        Some(Format::DunstanRecord)
    );
    assert_schema_fails_at(
        &nested.remove("/subject/forge").statement(),
        "/predicate/subject/forge",
    );
    assert_schema_fails_at(
        &typical().variant("v0.2-draft", "0.1.13").statement(),
        "/predicate/spec",
    );
    let unchecked = [
        (
            "a draft from a newer checker",
            typical()
                .variant("v0.2-draft", "0.2.0-draft")
                .set("/checker/version", "0.1.26")
                .statement(),
        ),
        (
            "a newer revision",
            Record::minimal(14)
                .set("/new", 1)
                .statement()
                .set("/predicate/digests/evidence", "x"),
        ),
        (
            "a list past the limit",
            typical()
                .set("/evidence/closingReferences/issues", vec!["a/b#1"; 257])
                .statement(),
        ),
        ("a survey", json!({ "format": "dunstan-survey-0.1" })),
    ];
    check_cases(unchecked, |file| {
        assert_eq!(
            (verify(&file).verdict, verify(&file).outcome),
            (Verdict::Unchecked, None)
        )
    });
}

#[test]
fn kinder_old_rules_and_odd_writers_are_remarked_on() {
    let runs = json!({ "status": "ok", "commit": MERGE, "excludedIds": [], "runs": [] });
    let old = Record::minimal(7)
        .set("/evidence/checkRuns", runs)
        .set("/block/value/checks", json!({ "total": 0 }));
    let report = verify(
        &old.row("count", "/checks/total", ExpectedRow::Pass(json!(0)))
            .statement(),
    );
    assert_eq!(
        (report.outcome, warnings(&report)),
        (Some(Outcome::Pass), vec!["unsigned", "newestRules"])
    );
    assert_eq!(
        warnings(&verify(&Record::minimal(7).statement())),
        ["unsigned"]
    );
    assert!(
        warnings(&verify(
            &typical().set("/checker/version", "0.1.22").statement()
        ))
        .contains(&"checker")
    );
    assert!(
        warnings(&verify(
            &typical()
                .set("/evidence/pullRequest/changedFiles", 2)
                .statement()
        ))
        .contains(&"fileList")
    );
}

#[test]
fn another_checker_and_a_file_list_at_the_forges_limit_are_remarked_on() {
    let entries: Vec<_> = (0..3000)
        .map(|number| json!({ "path": number.to_string(), "status": "added" }))
        .collect();
    let long = typical()
        .without_block("missing", json!({}))
        .set("/evidence/files/entries", entries);
    let cases = [
        (
            "another checker",
            (typical().set("/checker/name", "other"), "checker"),
        ),
        (
            "Perito with an old revision",
            (Record::minimal(7).set("/checker/name", "perito"), "checker"),
        ),
        ("3,000 files", (long, "fileList")),
    ];
    check_cases(cases, |(record, warning)| {
        assert!(warnings(&verify(&record.statement())).contains(&warning))
    });
}

#[test]
fn a_signature_that_was_not_checked_confirms_nobody() {
    let key = Key::sender();
    let sender = trusting(&Key::sender());
    let (record, signature) = typical().signed(&key);
    assert_eq!(
        verify_signed(&record, &signature, &sender).verdict,
        Verdict::Verified
    );
    let unchecked = verify(&record);
    assert_eq!(
        (unchecked.verdict, warnings(&unchecked), &unchecked.signer),
        (Verdict::Untrusted, vec!["signatureMissing"], &None)
    );
    assert_eq!(
        verify_as(&record, &receiver()).verdict,
        Verdict::Unconfirmed
    );

    let by_stranger = verify_signed(
        &record,
        &Key::stranger().ssh_signature("dunstan-record", &canonical(&record)),
        &sender,
    );
    assert_eq!(
        (by_stranger.verdict, warnings(&by_stranger)),
        (Verdict::Untrusted, vec!["keyFingerprint"])
    );
    assert_eq!(
        verify_signed(&record, &signature[..100], &sender).verdict,
        Verdict::Invalid
    );
    let hosted = json!({ "record": record.clone().set("/predicate/rerun/online", "x").to_string(), "signature": signature });
    assert_eq!(verify(&hosted).first_failure.unwrap().name(), "signature");
    assert!(warnings(&verify_signed(&hosted, "junk", &receiver())).contains(&"detachedSignature"));
}

#[test]
fn a_record_is_compared_with_its_report() {
    let report = typical().report();
    let record = typical().of_report(&report).statement();
    assert!(with(&record, &report).gate.met);
    let endings = [
        ("no final line end", report.trim_end().into()),
        ("blank lines at the end", format!("{report}\n\n").into()),
    ];
    for (how, bytes) in saved::variants(&report).into_iter().take(4).chain(endings) {
        assert!(with(&record, &bytes).gate.met, "{how}");
    }
    let other_block = replace(&report, "true", "false");
    let contradictions = [
        (
            "other text",
            (
                with(&record, &replace(&report, "half up", "down")),
                "other text",
            ),
        ),
        (
            "another block",
            (with(&record, &other_block), "not the record's report"),
        ),
        (
            "an unrelated file",
            (with(&record, &"Hello".to_owned()), "matches nothing"),
        ),
        (
            "a record that misstates its report's block",
            (
                with(&typical().of_report(&other_block).statement(), &other_block),
                "where the record has",
            ),
        ),
    ];
    check_cases(contradictions, |(report, words)| {
        assert_mentions(&report.gate.unmet[0].message, words)
    });
}

#[test]
fn the_block_is_found_as_the_specification_says() {
    let block = typical().statement()["predicate"]["block"]["value"].to_string();
    let fenced = |content: &str| format!("```dunstan-handback\n{content}\n```\n");
    let invalid =
        |code: &str| typical().without_block("invalid", json!({ "errors": [{ "code": code }] }));
    let missing = || typical().without_block("missing", json!({}));
    let cases = [
        (
            format!("   ~~~~ dunstan-handback\t\r{block}\r~~~~~ \r"),
            typical(),
        ),
        (
            format!("````md\n{}````\n{}", fenced("example"), fenced(&block)),
            typical(),
        ),
        (format!("``` a`b\n{}", fenced(&block)), typical()),
        (format!("```\u{2028}\n{}", fenced(&block)), typical()),
        (format!("~~~ a`b\n{}~~~\n", fenced(&block)), missing()),
        (format!("    {}", fenced(&block)), missing()),
        (
            fenced(&block).replace("handback", "handback json"),
            missing(),
        ),
        (
            fenced(&block) + "```dunstan-handback",
            typical().without_block("ambiguous", json!({ "count": 2 })),
        ),
        (
            format!("````dunstan-handback\n{block}\n```\n~~~~\n```` x"),
            invalid("unterminated_fence"),
        ),
        (fenced(""), invalid("invalid_json")),
        (fenced(r#"{"a":1,"a":2,"#), invalid("duplicate_member")),
        (
            fenced(r#"{"dunstan":"0.2"}"#),
            invalid("unsupported_version"),
        ),
        (
            fenced(r#"{"dunstan":"0.1.0"}"#),
            invalid("schema_violation"),
        ),
        (fenced(r#"{"dunstan":"0.1"}"#), invalid("schema_violation")),
    ];
    for (report, record) in cases {
        assert!(
            !unmet(&with(&record.of_report(&report).statement(), &report)).contains(&"with"),
            "{report}"
        );
    }
}

#[test]
fn a_signature_must_be_of_the_plain_kind_that_openssh_writes() {
    let (record, signature) = typical().signed(&Key::sender());
    let blob = unbase64(
        &signature
            .lines()
            .filter(|line| !line.starts_with('-'))
            .collect::<String>()
            .into(),
    );
    let reserved = blob
        .windows(14)
        .position(|bytes| bytes == b"dunstan-record")
        .unwrap()
        + 14;
    let verdict = |blob: Vec<u8>| {
        verify_signed(
            &record,
            &saved::pem("SSH SIGNATURE", &blob, 70),
            &trusting(&Key::sender()),
        )
        .verdict
    };
    let key_type = blob
        .windows(11)
        .position(|bytes| bytes == b"ssh-ed25519")
        .unwrap();
    assert_eq!(
        verdict([&blob[..key_type], b"ssh-mldsa44", &blob[key_type + 11..]].concat()),
        Verdict::Unchecked
    );
    let older_version = [&blob[..9], &[0], &blob[10..]].concat();
    let with_reserved_bytes = [&blob[..reserved], b"\0\0\0\x01x", &blob[reserved + 4..]].concat();
    assert_eq!(
        [blob, older_version, with_reserved_bytes].map(verdict),
        [Verdict::Verified, Verdict::Invalid, Verdict::Invalid]
    );
}

#[test]
fn a_newer_revision_is_named_and_its_digests_are_still_compared() {
    let report = verify(
        &Record::minimal(14)
            .statement()
            .set("/predicate/evidence/files/complete", false),
    );
    assert_eq!(
        (report.verdict, report.format),
        (Verdict::Unchecked, Some(Format::DunstanRecord))
    );
    assert_mentions(&report.answers.intact.text, "Revision 0.1.14");
    assert!(warnings(&report).contains(&"evidenceDigest"));
}
