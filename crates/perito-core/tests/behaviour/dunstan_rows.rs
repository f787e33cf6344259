//! Every line of the tables that decide a Dunstan record's rows. A record is intact only if its rows are
//! exactly those that Perito computes, so each expectation here is written by hand.

use perito_testkit::dunstan::ExpectedRow::{self, Fail, Pass, Unverifiable};
use perito_testkit::dunstan::{HEAD, MERGE, MERGED_AT, Record};
use perito_testkit::{Edit, json};
use serde_json::Value;

use crate::support::*;

const ISSUE: &str = "example-org/shop#7";
const MOVED: &str = "example-org/other#9";
const OTHER_COMMIT: &str = "1111111111111111111111111111111111111111";

#[track_caller]
fn assert_rows_agree(record: Record) {
    let statement = record.statement();
    let report = verify(&statement);
    assert!(
        report.is_intact(),
        "{}\nThe case: {}",
        report.answers.intact.text,
        statement["predicate"]
    );
}

fn ok(members: Value) -> Value {
    members.set("/status", "ok")
}

fn unreadable(source: &str) -> Value {
    json!({ "status": "unreadable", "source": source })
}

fn files(record: Record, entries: &[(&str, Option<&str>)]) -> Record {
    let entry = |(path, previous): &(&str, Option<&str>)| {
        previous.iter().fold(
            json!({ "path": path, "status": "modified" }),
            |entry, previous| entry.set("/previousPath", *previous),
        )
    };
    record.set(
        "/evidence/files/entries",
        entries.iter().map(entry).collect::<Vec<_>>(),
    )
}

#[test]
fn the_head_commit_must_be_the_pull_requests() {
    assert_rows_agree(
        Record::minimal(13)
            .set("/claims", json!([]))
            .set("/block/value/headCommit", MERGE)
            .row("head", "/headCommit", Fail("head_mismatch", json!(HEAD))),
    );
}

#[test]
fn declared_and_changed_files_are_compared_both_ways() {
    let declaring = |paths: Value| Record::minimal(13).set("/block/value/filesChanged", paths);
    let entries = [
        ("\u{ff5e}", None),
        ("new", Some("old")),
        ("copy", Some("old")),
        ("a2", Some("a")),
        ("a", None),
        ("\u{1f600}", Some("gone")),
    ];
    assert_rows_agree(
        files(declaring(json!(["a", "old", "absent"])), &entries)
            .row("scope", "/filesChanged/0", Pass(json!("a")))
            .row("scope", "/filesChanged/1", Pass(json!("new")))
            .row(
                "scope",
                "/filesChanged/2",
                Fail("declared_not_changed", json!(null)),
            )
            .omission(
                "scope:undeclared:\u{1f600}",
                Fail("undeclared_file", json!("\u{1f600}")),
            )
            .omission(
                "scope:undeclared:\u{ff5e}",
                Fail("undeclared_file", json!("\u{ff5e}")),
            ),
    );
    let listed = || files(declaring(json!(["a"])), &[("a", None)]);
    let gaps = [
        (
            listed().set("/evidence/files/complete", false),
            "file_list_truncated",
        ),
        (
            listed().remove("/evidence/files"),
            "evidence_field_unpopulated:files",
        ),
        (
            listed().set("/evidence/files", unreadable("pull_request_files")),
            "source_unreadable:pull_request_files",
        ),
        (
            listed().set(
                "/evidence/files",
                json!({ "status": "unpopulated", "field": "a.b" }),
            ),
            "evidence_field_unpopulated:a.b",
        ),
    ];
    for (record, reason) in gaps {
        assert_rows_agree(
            record
                .row("scope", "/filesChanged/0", Unverifiable(reason))
                .omission("scope:undeclared", Unverifiable(reason)),
        );
    }
}

#[track_caller]
fn reference_is(record: Record, expected: ExpectedRow) {
    assert_rows_agree(record.row("reference", "/references/0", expected));
}

fn issue_entry(exists: bool) -> Value {
    ok(json!({ "kind": "issue", "ref": "Example-Org/SHOP#7", "exists": exists }))
}

#[test]
fn a_cited_issue_or_commit_must_exist() {
    let issue = |entries: Value| {
        Record::minimal(13)
            .set(
                "/block/value/references",
                json!([{ "issue": "#7", "relation": "cites" }]),
            )
            .set("/evidence/references", entries)
    };
    reference_is(
        issue(json!([
            issue_entry(true).set("/resolvedAs", MOVED),
            issue_entry(false)
        ])),
        Pass(json!({ "exists": true })),
    );
    reference_is(
        issue(json!([issue_entry(false)])),
        Fail("not_found", json!({ "exists": false })),
    );
    let others = json!([
        issue_entry(true).set("/ref", "example-org/shop#70"),
        issue_entry(true).set("/ref", "example-org/x#7"),
        unreadable("commit")
            .set("/kind", "commit")
            .set("/ref", ISSUE)
    ]);
    reference_is(
        issue(others),
        Unverifiable("evidence_field_unpopulated:references"),
    );
    reference_is(
        issue(json!([unreadable("issue")
            .set("/kind", "issue")
            .set("/ref", "example-org/shop#7#x")
            .set("/note", 1)])),
        Unverifiable("source_unreadable:issue"),
    );

    let seen = |exists, reachable| json!({ "exists": exists, "reachableFromHead": reachable });
    let commit = |revision, seen: Value| {
        let entries = json!([
            ok(json!({ "kind": "commit", "ref": HEAD, "exists": true, "reachableFromHead": true })),
            ok(seen).set("/kind", "commit").set("/ref", MERGE)
        ]);
        Record::minimal(revision)
            .set(
                "/block/value/references",
                json!([{ "commit": MERGE, "relation": "cites" }]),
            )
            .set("/evidence/references", entries)
    };
    reference_is(commit(10, seen(true, true)), Pass(seen(true, true)));
    reference_is(
        commit(10, seen(true, false)),
        Fail("not_reachable", seen(true, false)),
    );
    reference_is(commit(11, seen(true, false)), Pass(seen(true, false)));
    reference_is(
        commit(13, seen(false, false)),
        Fail("not_found", seen(false, false)),
    );
}

/// It says that it closes an issue which exists but is not in the closing list.
fn closing(revision: usize) -> Record {
    Record::minimal(revision)
        .set(
            "/block/value/references",
            json!([{ "issue": "#7", "relation": "closes" }]),
        )
        .set("/evidence/closingReferences", ok(json!({ "issues": [] })))
        .set("/evidence/references", json!([issue_entry(true)]))
}

fn still_open(record: Record) -> Record {
    record
        .set("/evidence/pullRequest/state", "open")
        .set("/evidence/pullRequest/merged", false)
}

#[test]
fn closes_by_the_closing_list() {
    let (none, linked) = (
        || json!({ "closing": [] }),
        |record: Record, issue| record.set("/evidence/closingReferences/issues/-", issue),
    );
    reference_is(
        closing(13).remove("/evidence/closingReferences"),
        Unverifiable("evidence_field_unpopulated:closingReferences"),
    );
    reference_is(
        linked(closing(0), "EXAMPLE-org/shop#7"),
        Pass(json!({ "closing": ["EXAMPLE-org/shop#7"] })),
    );
    reference_is(
        closing(0).remove("/evidence/references"),
        Fail("not_closing", none()),
    );
    reference_is(
        closing(1).remove("/evidence/references"),
        Unverifiable("evidence_field_unpopulated:references"),
    );
    reference_is(
        closing(1).set("/evidence/references/0/exists", false),
        Fail("not_found", none().set("/exists", false)),
    );
    let moved = linked(closing(3), MOVED).set("/evidence/references/0/resolvedAs", MOVED);
    reference_is(
        moved,
        Pass(json!({ "closing": [MOVED], "ref": ISSUE, "resolvedAs": MOVED })),
    );
    reference_is(still_open(closing(1)), Fail("not_closing", none()));
    reference_is(
        still_open(closing(2)),
        Unverifiable("closing_link_unsettled"),
    );
    reference_is(
        closing(3).set("/evidence/pullRequest/merged", false),
        Fail("not_closing", none()),
    );
    reference_is(
        closing(3).set("/evidence/references/0/resolvedAs", MOVED),
        Fail("not_closing", none()),
    );
    reference_is(
        closing(4),
        Unverifiable("evidence_field_unpopulated:closeEvents"),
    );
}

#[test]
fn closes_by_the_issues_events() {
    let event = |closer: Value| json!({ "at": MERGED_AT, "closer": closer });
    let by_commit = |oid| event(json!({ "kind": "commit", "oid": oid }));
    let by_pull_request = |name| event(json!({ "kind": "pull_request", "ref": name }));
    let target = |state: &str, events: &[Value]| {
        let branch = ok(json!({ "baseRef": "main", "defaultBranch": "main", "commits": [HEAD] }));
        let target = ok(json!({ "ref": ISSUE, "type": "issue", "state": state, "events": events }));
        closing(4).set(
            "/evidence/closeEvents",
            json!({ "pullRequest": branch, "targets": [target] }),
        )
    };
    let closed_by = |event: Value| Pass(json!({ "closing": [], "closedBy": event }));
    let not_closing = |state: &str, events: &[Value]| {
        Fail(
            "not_closing",
            json!({ "closing": [], "state": state, "events": events }),
        )
    };
    let unread_branch = |record: Record| {
        record.set(
            "/evidence/closeEvents/pullRequest",
            unreadable("pull_request_commits"),
        )
    };
    let own = by_pull_request("Example-org/shop#42");

    reference_is(
        still_open(target("closed", &[by_commit(MERGE), own.clone()])),
        closed_by(own.clone()),
    );
    reference_is(
        unread_branch(target("closed", &[by_commit(MERGE)])),
        closed_by(by_commit(MERGE)),
    );
    reference_is(
        target("closed", &[by_commit(OTHER_COMMIT), by_commit(HEAD)]),
        closed_by(by_commit(HEAD)),
    );
    let moved = target("closed", std::slice::from_ref(&own))
        .set("/evidence/references/0/resolvedAs", MOVED)
        .set("/evidence/closeEvents/targets/0/ref", MOVED);
    reference_is(
        moved,
        Pass(json!({ "closing": [], "ref": ISSUE, "resolvedAs": MOVED, "closedBy": own })),
    );
    reference_is(
        target("open", &[]).set(
            "/evidence/closeEvents/targets/0",
            unreadable("issue").set("/ref", ISSUE),
        ),
        Unverifiable("source_unreadable:issue"),
    );
    reference_is(
        unread_branch(target("closed", &[by_commit(HEAD)])),
        Unverifiable("source_unreadable:pull_request_commits"),
    );
    reference_is(
        unread_branch(target("open", &[])),
        Unverifiable("source_unreadable:pull_request_commits"),
    );
    for default in [json!("trunk"), json!(null)] {
        reference_is(
            target("open", &[]).set("/evidence/closeEvents/pullRequest/defaultBranch", default),
            Unverifiable("closing_base_not_default"),
        );
    }
    reference_is(
        target("closed", &[]),
        Unverifiable("closing_event_unsettled"),
    );
    reference_is(
        target("closed", std::slice::from_ref(&own))
            .set("/evidence/closeEvents/targets/0/ref", MOVED),
        Unverifiable("evidence_field_unpopulated:closeEvents"),
    );
    reference_is(
        target("open", &[]).set("/evidence/pullRequest/state", "open"),
        not_closing("open", &[]),
    );
    let by_another = [by_commit(OTHER_COMMIT)];
    reference_is(
        target("closed", &by_another).set("/evidence/closeEvents/pullRequest/baseRef", "dev"),
        not_closing("closed", &by_another),
    );
    reference_is(target("open", &[]), not_closing("open", &[]));
    let others = [
        event(json!(null)),
        event(json!({ "kind": "other" })),
        by_pull_request("example-org/shop#43"),
    ];
    reference_is(
        unread_branch(target("closed", &others)),
        not_closing("closed", &others),
    );
    reference_is(
        target("closed", &others).set("/evidence/closeEvents/pullRequest/baseRef", "dev"),
        not_closing("closed", &others),
    );
    reference_is(
        unread_branch(target("open", &[])).set("/evidence/pullRequest/merged", false),
        not_closing("open", &[]),
    );
}

#[test]
fn test_counts_are_compared_with_the_junit_record() {
    let junit = json!({ "kind": "junit", "workflow": "ci.yml", "job": "test", "artifact": "junit", "path": "junit.xml" });
    let with_runs = |revision, runs: &[(u8, u8)]| {
        let runs: Vec<_> = runs.iter().map(|(executed, failed)| json!({ "runId": 1, "runAttempt": 1, "executed": executed, "failed": failed })).collect();
        Record::minimal(revision)
            .set(
                "/block/value/tests",
                json!([{ "command": "pytest", "count": 24.0, "failures": 0, "record": junit }]),
            )
            .set(
                "/evidence/testRecords",
                json!([ok(json!({ "record": junit, "runs": runs }))]),
            )
    };
    let rows = |record: Record, count, failures| {
        assert_rows_agree(record.row("count", "/tests/0/count", count).row(
            "count",
            "/tests/0/failures",
            failures,
        ))
    };
    let neither = |record, reason| rows(record, Unverifiable(reason), Unverifiable(reason));
    let good = |revision| with_runs(revision, &[(24, 0), (24, 0)]);
    rows(good(13), Pass(json!(24)), Pass(json!(0)));
    rows(
        with_runs(13, &[(23, 1)]),
        Fail("count_mismatch", json!(23)),
        Fail("count_mismatch", json!(1)),
    );
    rows(
        with_runs(13, &[(24, 0), (24, 1)]),
        Pass(json!(24)),
        Unverifiable("record_ambiguous"),
    );
    neither(with_runs(13, &[]), "record_not_found");
    neither(
        good(13).set("/evidence/testRecords/0/record/job", "other"),
        "evidence_field_unpopulated:testRecords",
    );
    neither(
        good(13).set(
            "/evidence/testRecords/0",
            unreadable("artifact").set("/record", junit.clone()),
        ),
        "source_unreadable:artifact",
    );
    neither(
        good(9).set("/block/value/tests/0/record", json!({ "kind": "local" })),
        "local_run_not_in_record",
    );
    neither(
        good(8).set(
            "/block/value/tests/0/record",
            json!({ "kind": "local", "x": 0.5 }),
        ),
        "no_comparable_record_field",
    );
    neither(
        good(13).set("/block/value/tests/0/record", json!({ "kind": "tap" })),
        "no_comparable_record_field",
    );

    let editing = |revision| {
        files(good(revision), &[("new.yml", Some("ci.yml"))]).omission(
            "scope:undeclared:new.yml",
            Fail("undeclared_file", json!("new.yml")),
        )
    };
    neither(editing(10), "record_producer_changed_by_pr");
    rows(editing(9), Pass(json!(24)), Pass(json!(0)));
    let editing_another = files(good(10), &[("a.py", None)]).omission(
        "scope:undeclared:a.py",
        Fail("undeclared_file", json!("a.py")),
    );
    rows(editing_another, Pass(json!(24)), Pass(json!(0)));
    let without_files = |record: Record, reason| {
        neither(
            record.omission("scope:undeclared", Unverifiable(reason)),
            reason,
        )
    };
    without_files(
        good(10).remove("/evidence/files"),
        "evidence_field_unpopulated:files",
    );
    without_files(
        good(10).set("/evidence/files/complete", false),
        "file_list_truncated",
    );
}

fn run(id: u64, conclusion: &str) -> Value {
    json!({ "id": id, "name": "test", "status": "completed", "conclusion": conclusion })
}

fn with_runs(revision: usize, runs: &[Value], excluded: &[u64]) -> Record {
    Record::minimal(revision).set(
        "/evidence/checkRuns",
        ok(json!({ "commit": HEAD, "excludedIds": excluded, "runs": runs })),
    )
}

#[track_caller]
fn check_is(record: Record, name: &str, declared: Value, expected: ExpectedRow) {
    assert_rows_agree(
        record
            .set("/block/value/checks", json!({ name: declared }))
            .row("count", &format!("/checks/{name}"), expected),
    );
}

#[test]
fn which_check_runs_count() {
    let plain = |id| run(id, "success");
    let in_suite = |id, suite: u64| plain(id).set("/checkSuiteId", suite);
    let of_app = |run: Value, app: &str| run.set("/appSlug", app);
    let in_workflow = |id, path: &str| {
        in_suite(id, id)
            .set("/workflowPath", path)
            .set("/workflowRunId", 5)
            .set("/runAttempt", 1)
    };
    let cases = [
        ("no runs", (13, vec![], vec![], 0)),
        (
            "runs of one name count once",
            (
                3,
                vec![plain(1), plain(5_000_000_000), plain(3).set("/name", "")],
                vec![],
                2,
            ),
        ),
        (
            "each workflow and each suite counts",
            (
                13,
                vec![
                    in_workflow(1, "a"),
                    in_workflow(2, "a"),
                    in_workflow(3, "b"),
                    in_suite(4, 1),
                    in_suite(5, 2),
                    plain(6),
                ],
                vec![],
                5,
            ),
        ),
        (
            "the latest run is excluded",
            (13, vec![plain(1), plain(2)], vec![2], 0),
        ),
        (
            "an earlier run is excluded",
            (13, vec![plain(1), plain(2)], vec![1], 1),
        ),
        (
            "before 0.1.7, an exclusion hides another workflow's run",
            (
                6,
                vec![in_workflow(1, "a"), in_workflow(2, "b")],
                vec![2],
                0,
            ),
        ),
        (
            "from 0.1.7, it does not",
            (
                7,
                vec![in_workflow(1, "a"), in_workflow(2, "b")],
                vec![2],
                1,
            ),
        ),
        (
            "an exclusion hides a lower id in its own workflow",
            (
                7,
                vec![
                    in_workflow(1, "a").set("/runAttempt", 2),
                    in_workflow(2, "a"),
                ],
                vec![2],
                0,
            ),
        ),
        (
            "suites with no app are separate",
            (7, vec![in_suite(1, 1), in_suite(2, 2)], vec![2], 1),
        ),
        (
            "suites of GitHub Actions are separate",
            (
                7,
                vec![
                    of_app(in_suite(1, 1), "github-actions"),
                    of_app(in_suite(2, 2), "github-actions"),
                ],
                vec![2],
                1,
            ),
        ),
        (
            "suites of another app are one check",
            (
                7,
                vec![of_app(in_suite(1, 1), "ci"), of_app(in_suite(2, 2), "ci")],
                vec![2],
                0,
            ),
        ),
        (
            "two apps are separate",
            (
                7,
                vec![
                    of_app(in_suite(1, 1), "ci"),
                    of_app(in_suite(2, 2), "other"),
                ],
                vec![2],
                1,
            ),
        ),
        (
            "an app's run with no suite",
            (
                7,
                vec![of_app(plain(1), "ci"), of_app(in_suite(2, 2), "ci")],
                vec![2],
                0,
            ),
        ),
        (
            "a run of GitHub Actions with no suite",
            (
                7,
                vec![
                    of_app(plain(1), "github-actions"),
                    of_app(in_suite(2, 2), "github-actions"),
                ],
                vec![2],
                1,
            ),
        ),
    ];
    check_cases(cases, |(revision, runs, excluded, total)| {
        check_is(
            with_runs(revision, &runs, &excluded),
            "total",
            json!(total),
            Pass(json!(total)),
        );
    });
    let red = |run: Value| run.set("/conclusion", "failure");
    let newest_is_green = [
        ("a higher id", [plain(2), red(plain(1))]),
        ("the first of equal ids", [plain(1), red(plain(1))]),
        (
            "a later attempt",
            [
                red(in_workflow(2, "a")),
                in_workflow(1, "a").set("/runAttempt", 2),
            ],
        ),
        (
            "a later workflow run",
            [
                red(in_workflow(2, "a").set("/runAttempt", 2)),
                in_workflow(1, "a")
                    .set("/workflowRunId", 6)
                    .set("/workflowName", "CI"),
            ],
        ),
    ];
    check_cases(newest_is_green, |runs| {
        check_is(
            with_runs(13, &runs, &[]),
            "allSucceeded",
            json!(true),
            Pass(json!(true)),
        )
    });
}

#[test]
fn claims_about_checks_follow_from_the_runs_conclusions() {
    let runs = |conclusions: &[&str]| {
        let named = |(id, conclusion): (u64, &&str)| match *conclusion {
            "running" => run(id, "")
                .set("/status", "in_progress")
                .set("/conclusion", json!(null)),
            "null" => run(id, "").set("/conclusion", json!(null)),
            conclusion => run(id, conclusion),
        };
        with_runs(
            13,
            &(1..)
                .zip(conclusions)
                .map(|it| named(it).set("/name", it.0.to_string()))
                .collect::<Vec<_>>(),
            &[],
        )
    };
    check_is(
        runs(&["success"]),
        "total",
        json!(2),
        Fail("count_mismatch", json!(1)),
    );
    check_is(
        runs(&["success", "skipped"]),
        "allSucceeded",
        json!(true),
        Fail("all_succeeded_mismatch", json!(false)),
    );
    check_is(
        runs(&["success", "skipped", "neutral"]),
        "noneFailed",
        json!(true),
        Pass(json!(true)),
    );
    check_is(
        runs(&["success"]),
        "noneFailed",
        json!(false),
        Fail("none_failed_mismatch", json!(true)),
    );
    check_is(
        runs(&["skipped"]),
        "noneFailed",
        json!(true),
        Unverifiable("no_succeeded_check_runs"),
    );
    for name in ["allSucceeded", "noneFailed"] {
        check_is(runs(&[]), name, json!(true), Unverifiable("no_check_runs"));
        check_is(
            runs(&["running", "null"]),
            name,
            json!(false),
            Pass(json!(false)),
        );
        check_is(
            runs(&["running", "success"]),
            name,
            json!(true),
            Unverifiable("checks_incomplete"),
        );
    }
    for (name, declared) in [
        ("total", json!(1)),
        ("allSucceeded", json!(true)),
        ("noneFailed", json!(true)),
    ] {
        let elsewhere = |revision| {
            with_runs(revision, &[run(1, "success")], &[]).set("/evidence/checkRuns/commit", MERGE)
        };
        check_is(
            Record::minimal(13),
            name,
            declared.clone(),
            Unverifiable("evidence_field_unpopulated:checkRuns"),
        );
        check_is(
            elsewhere(8),
            name,
            declared.clone(),
            Unverifiable("check_runs_not_at_head"),
        );
        check_is(elsewhere(7), name, declared.clone(), Pass(declared));
    }
}

#[test]
fn a_merge_may_not_be_claimed_before_it_happened() {
    let is = |declared: &str, merged: bool, at: Value, expected| {
        let record = Record::minimal(13)
            .set("/block/value/mergedAt", declared)
            .set("/evidence/pullRequest/merged", merged);
        assert_rows_agree(record.set("/evidence/pullRequest/mergedAt", at).row(
            "time",
            "/mergedAt",
            expected,
        ));
    };
    is(
        MERGED_AT,
        false,
        json!(null),
        Fail("not_merged", json!(null)),
    );
    is(
        MERGED_AT,
        true,
        json!(null),
        Unverifiable("evidence_field_unpopulated:merged_at"),
    );
    is(
        "2026-11-03T10:59:59.9Z",
        true,
        json!(MERGED_AT),
        Fail("premature", json!(MERGED_AT)),
    );
    is(
        "2026-11-03T11:00:00.1Z",
        true,
        json!("2026-11-03T11:00:00.9Z"),
        Pass(json!("2026-11-03T11:00:00.9Z")),
    );
    is(
        "2030-12-31T23:59:60Z",
        true,
        json!(MERGED_AT),
        Pass(json!(MERGED_AT)),
    );
}

#[test]
fn a_deployment_must_be_timely_and_contain_the_work() {
    const JUST_AFTER: &str = "2026-11-03T11:00:00.5Z";
    let is = |environment: &str, merged: bool, deployments: &[(&str, Option<&str>)], expected| {
        let deployments: Vec<_> = deployments
            .iter()
            .map(|(relation, at)| json!({ "id": 1, "sha": MERGE, "relation": relation, "successAt": at }))
            .collect();
        let record = Record::minimal(13)
            .set(
                "/block/value/deployedAt",
                json!({ "at": MERGED_AT, "environment": "production" }),
            )
            .set(
                "/evidence/deployments",
                json!([ok(
                    json!({ "environment": environment, "deployments": deployments })
                )]),
            );
        assert_rows_agree(record.set("/evidence/pullRequest/merged", merged).row(
            "time",
            "/deployedAt",
            expected,
        ));
    };
    let timely = Some(MERGED_AT);
    let none = || Fail("no_deployment", json!(null));
    is(
        "Production",
        true,
        &[("head", timely)],
        Unverifiable("evidence_field_unpopulated:deployments"),
    );
    is(
        "production",
        false,
        &[("head", timely)],
        Pass(json!(MERGED_AT)),
    );
    is(
        "production",
        true,
        &[
            ("unknown", timely),
            ("merge", timely),
            ("descendant", Some(JUST_AFTER)),
        ],
        Pass(json!(JUST_AFTER)),
    );
    is(
        "production",
        true,
        &[("unknown", timely)],
        Unverifiable("source_unreadable:compare"),
    );
    is(
        "production",
        false,
        &[("merge", timely), ("unknown", timely)],
        none(),
    );
    is(
        "production",
        true,
        &[
            ("head", None),
            ("head", Some("2026-11-03T11:00:01Z")),
            ("unrelated", timely),
        ],
        none(),
    );
}
