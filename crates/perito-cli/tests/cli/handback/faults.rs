//! What `check` does when GitHub fails, limits the rate, hangs, or changes during a read.

use serde_json::json;

use super::github::*;
use super::server::{Reply, Server};

/// A mock that gives `reply` to the first `times` requests for `word`.
fn failing(word: &'static str, mut times: usize, reply: Reply) -> Mock {
    Mock::with_fault(&honest_work(), move |request| {
        if !request.is_for(word) || times == 0 {
            return None;
        }
        times -= 1;
        Some(reply.clone())
    })
}

fn always(word: &'static str, reply: Reply) -> Mock {
    failing(word, usize::MAX, reply)
}

#[test]
fn a_source_that_cannot_be_read_is_unverifiable() {
    let refused = || Reply::status(403);
    let artifact = json!({ "id": 31, "name": "test results", "expired": true, "created_at": "2026-10-01T13:05:00Z" });
    let beside_data = json!({ "errors": [{ "message": TOKEN }], "data": { "repository": { "pullRequest": {
        "closingIssuesReferences": { "nodes": [], "pageInfo": { "hasNextPage": false } },
    } } } });
    let endless = json!({ "data": { "repository": { "pullRequest": {
        "closingIssuesReferences": { "nodes": [], "pageInfo": { "hasNextPage": true, "endCursor": "0" } },
    } } } });
    for (word, reply, kind) in [
        ("files", Reply::status(500), "pull_request_files"),
        ("files", Reply::new(200, "<html>"), "pull_request_files"),
        (
            "closingIssuesReferences",
            Reply::json(beside_data),
            "closing_references",
        ),
        (
            "closingIssuesReferences",
            Reply::json(endless),
            "closing_references",
        ),
        ("commits", refused(), "pull_request_commits"),
        ("timelineItems", Reply::new(401, TOKEN), "issue"),
        ("/acme/docs", Reply::status(404), "repository"),
        ("/issues/5", Reply::status(422), "issue"),
        (
            "/issues/5",
            Reply::status(301).with("location", "/repos/acme/shop/pulls/7"),
            "issue",
        ),
        ("/issues/9", Reply::status(404), "issue"),
        (CITED, Reply::status(422), "commit"),
        (LATER, refused(), "compare"),
        (
            "check-runs",
            Reply::json(json!({ "total_count": 1, "check_runs": [] })),
            "check_runs",
        ),
        ("actions/runs", refused(), "workflow_runs"),
        ("jobs", refused(), "workflow_runs"),
        (
            "artifacts",
            Reply::json(json!({ "artifacts": [artifact] })),
            "artifact",
        ),
        ("zip", Reply::status(410), "artifact"),
        ("/storage/31", Reply::new(200, "not an archive"), "artifact"),
        (
            "/storage/31",
            archive("out/junit.xml", "<testsuite><testcase/>"),
            "artifact",
        ),
        ("statuses", refused(), "deployments"),
    ] {
        let mock = always(word, reply);
        mock.check().exits(4).says("Not read");
        assert_eq!(
            mock.reasons(),
            [format!("unverifiable source_unreadable:{kind}")],
            "{word}"
        );
    }
}

#[test]
fn a_missing_thing_fails_and_a_missing_field_does_not() {
    let null =
        json!({ "data": { "repository": { "pullRequest": { "closingIssuesReferences": null } } } });
    for (word, reply, reason) in [
        ("/issues/5", Reply::status(410), "fail not_found"),
        (CITED, Reply::status(404), "fail not_found"),
        (
            "files",
            Reply::json(json!([])),
            "unverifiable file_list_truncated",
        ),
        (
            "closingIssuesReferences",
            Reply::json(null),
            "unverifiable evidence_field_unpopulated:closingIssuesReferences",
        ),
    ] {
        let mock = always(word, reply);
        mock.check().exits(4);
        assert_eq!(mock.reasons(), [reason], "{word}");
    }
}

#[test]
fn a_passing_fault_or_a_short_rate_limit_is_waited_out() {
    let used_up = |reply: Reply| {
        reply
            .with("x-ratelimit-remaining", "0")
            .with("x-ratelimit-reset", "1")
    };
    let graphql = Reply::json(json!({ "errors": [{ "type": "RATE_LIMITED" }] }));
    for (word, reply) in [
        ("check-runs", Reply::status(502)),
        ("check-runs", Reply::status(429).with("retry-after", "1")),
        ("check-runs", used_up(Reply::status(403))),
        ("commits", used_up(graphql)),
    ] {
        let mock = failing(word, 1, reply);
        mock.check().exits(0);
        assert_eq!(mock.server.count(word), 2, "{word}");
    }
}

#[test]
fn a_long_rate_limit_stops_the_requests_for_sources() {
    let mock = always("check-runs", Reply::status(403).with("retry-after", "3600"));
    mock.check().exits(4).says("rate limit");
    assert_eq!(mock.server.count("check-runs"), 1);
    assert_eq!(mock.server.count("deployments"), 0);
    assert_eq!(mock.predicate("out.json")["verdict"], "unverifiable");
}

#[test]
fn a_request_that_hangs_is_given_up() {
    let mock = always("check-runs", Reply::hang());
    mock.check_with("--report-pr-body --timeout 2")
        .exits(4)
        .says("in time");
    assert_eq!(
        mock.reasons(),
        ["unverifiable source_unreadable:check_runs"]
    );
}

#[test]
fn no_other_server_gets_the_token() {
    let other = Server::start(|request| answer(&honest_work(), request));
    let moved =
        |path: &str| Reply::status(302).with("location", &format!("{}{path}", other.origin));
    let next = format!("<{}/files?page=2>; rel=\"next\"", other.origin);
    always("files", moved("/files")).check().exits(4);
    always("files", Reply::json(json!([])).with("link", &next))
        .check()
        .exits(4);
    always("/issues/5", moved("/repos/acme/docs/issues/5"))
        .check()
        .exits(4);
    assert!(other.requests().is_empty());

    always("zip", moved("/storage/31")).check().exits(0);
    assert_eq!(other.requests()[0].authorization, None);
}

#[test]
fn a_pull_request_that_moves_is_read_again_once() {
    let mut earlier = pull_request(&honest_work());
    earlier["head"]["sha"] = json!(LATER);
    let mock = failing("/pulls/7", 1, Reply::json(earlier));
    mock.check().exits(0);
    assert_eq!(mock.server.count("/pulls/7"), 4);

    let mut reads = 0;
    let mock = Mock::with_fault(&honest_work(), move |request| {
        let mut pull = pull_request(&honest_work());
        reads += 1;
        pull["base"]["ref"] = json!(format!("release-{reads}"));
        request.is_for("/pulls/7").then(|| Reply::json(pull))
    });
    mock.check().exits(2).says("pull_request_moved");
    assert!(!mock.has_record());
}

#[test]
fn no_record_is_written_without_both_reads_of_the_pull_request() {
    for good_reads in [0, 1] {
        let mut reads = 0;
        let mock = Mock::with_fault(&honest_work(), move |request| {
            reads += usize::from(request.is_for("/pulls/7"));
            (reads > good_reads).then(|| Reply::status(404))
        });
        mock.check().exits(2).says("HTTP 404");
        assert!(!mock.has_record(), "after {good_reads} good reads");
    }
}
