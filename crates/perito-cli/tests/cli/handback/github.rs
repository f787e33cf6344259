//! A mock of GitHub that gives the answers behind a record's evidence, and a folder to check it from.

use std::io::{Cursor, Write};
use std::process::{Command, Stdio};

use serde_json::{Value, json};
use zip::write::SimpleFileOptions;

use super::server::{Reply, Request, Server};
use crate::support::{PERITO, Ran, Scratch};

pub const TOKEN: &str = "token-of-the-mock";
pub const HEAD: &str = "1111111111111111111111111111111111111111";
pub const MERGE: &str = "2222222222222222222222222222222222222222";
pub const LATER: &str = "3333333333333333333333333333333333333333";
pub const CITED: &str = "4444444444444444444444444444444444444444";

/// The part of a predicate that the mock needs, for a true block that makes every kind of claim.
pub fn honest_work() -> Value {
    let junit = json!({
        "kind": "junit", "workflow": ".github/workflows/ci.yml", "job": "test",
        "artifact": "test results", "path": "out/junit.xml",
    });
    json!({
        "subject": { "repository": "acme/shop", "pullRequest": 7 },
        "block": { "value": {
            "dunstan": "0.1",
            "headCommit": HEAD,
            "filesChanged": ["old.py", "😀.py", "～.py"],
            "tests": [{ "command": "pytest", "count": 5, "failures": 1, "record": junit }],
            "checks": { "total": 2, "allSucceeded": true },
            "references": [
                { "issue": "#3", "relation": "closes" },
                { "issue": "#4", "relation": "closes" },
                { "issue": "acme/docs#5", "relation": "cites" },
                { "commit": CITED, "relation": "cites" },
                { "issue": "Acme/Shop#4", "relation": "cites" },
            ],
            "mergedAt": "2026-10-01T14:00:00Z",
            "deployedAt": { "at": "2026-10-01T15:00:00Z", "environment": "eu & us" },
        } },
        "evidence": {
            "pullRequest": {
                "status": "ok", "number": 7, "state": "closed", "merged": true,
                "mergedAt": "2026-10-01T14:00:00Z", "headSha": HEAD, "mergeSha": MERGE, "changedFiles": 3,
            },
            "files": { "status": "ok", "complete": true, "entries": [
                { "path": "new.py", "status": "renamed", "previousPath": "old.py" },
                { "path": "😀.py", "status": "added" },
                { "path": "～.py", "status": "modified" },
            ] },
            "closingReferences": { "status": "ok", "issues": ["acme/shop#1", "acme/shop#2", "acme/shop#3"] },
            "references": [
                { "kind": "issue", "ref": "acme/shop#4", "status": "ok", "exists": true, "resolvedAs": "acme/api#9" },
                { "kind": "issue", "ref": "acme/docs#5", "status": "ok", "exists": true },
                { "kind": "commit", "ref": CITED, "status": "ok", "exists": true, "reachableFromHead": true },
            ],
            "closeEvents": {
                "pullRequest": { "status": "ok", "baseRef": "main", "defaultBranch": "main", "commits": [HEAD] },
                "targets": [{ "ref": "acme/api#9", "status": "ok", "type": "issue", "state": "closed", "events": [
                    { "at": "2026-09-01T10:00:00Z", "closer": null },
                    { "at": "2026-09-02T10:00:00Z", "closer": { "kind": "other" } },
                    { "at": "2026-09-03T10:00:00Z", "closer": { "kind": "pull_request", "ref": "acme/api#8" } },
                    { "at": "2026-10-01T14:00:00Z", "closer": { "kind": "commit", "oid": HEAD } },
                ] }],
            },
            "checkRuns": { "status": "ok", "commit": HEAD, "excludedIds": [], "runs": [
                { "id": 11, "name": "test", "status": "completed", "conclusion": "success", "checkSuiteId": 21,
                  "appSlug": "github-actions", "workflowPath": ".github/workflows/ci.yml", "workflowRunId": 31,
                  "runAttempt": 2, "workflowName": "CI" },
                { "id": 12, "name": "lint", "status": "completed", "conclusion": "success", "checkSuiteId": 22,
                  "appSlug": "linter" },
            ] },
            "testRecords": [{ "record": junit, "status": "ok", "runs": [
                { "runId": 31, "runAttempt": 2, "executed": 5, "failed": 1 },
            ] }],
            "deployments": [{ "environment": "eu & us", "status": "ok", "deployments": [
                { "id": 41, "sha": LATER, "relation": "descendant", "successAt": "2026-10-01T14:30:00Z" },
            ] }],
        },
    })
}

pub fn report_of(work: &Value) -> String {
    match &work["block"]["value"] {
        Value::Null => "Done.\n".into(),
        block => format!("Done.\r\n\r\n```dunstan-handback\r\n{block}\r\n```\r\n"),
    }
}

pub fn archive(path: &str, xml: &str) -> Reply {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    writer
        .start_file(path, SimpleFileOptions::default())
        .unwrap();
    writer.write_all(xml.as_bytes()).unwrap();
    Reply::new(200, writer.finish().unwrap().into_inner())
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

/// Items come in reverse, two to a page, so that every test depends on paging and on sorting.
fn page(request: &Request, member: Option<&str>, all: impl IntoIterator<Item = Value>) -> Reply {
    let mut all: Vec<Value> = all.into_iter().collect();
    all.reverse();
    let number: usize = request.parameter("page").unwrap().parse().unwrap();
    let shown = all.chunks(2).nth(number - 1).unwrap_or_default();
    let reply = Reply::json(match member {
        Some(member) => json!({ "total_count": all.len(), member: shown }),
        None => json!(shown),
    });
    if number * 2 >= all.len() {
        return reply;
    }
    let (query, _) = request.query.rsplit_once("page=").unwrap();
    let address = |number| format!("<{}{}?{query}page={number}>", request.origin, request.path);
    reply.with(
        "link",
        &format!(
            "{}; rel=\"first\", {}; rel=\"next\"",
            address(1),
            address(number + 1)
        ),
    )
}

pub fn pull_request(work: &Value) -> Value {
    let pull = &work["evidence"]["pullRequest"];
    json!({
        "number": pull["number"], "state": pull["state"], "merged": pull["merged"],
        "merged_at": pull["mergedAt"], "changed_files": pull["changedFiles"],
        "merge_commit_sha": pull["mergeSha"].as_str().unwrap_or(LATER),
        "head": { "sha": pull["headSha"] },
        "base": { "ref": "main", "repo": { "full_name": work["subject"]["repository"] } },
        "body": report_of(work),
    })
}

pub fn answer(work: &Value, request: &Request) -> Reply {
    let evidence = &work["evidence"];
    let check_runs = items(&evidence["checkRuns"]["runs"]);
    let junit = &evidence["testRecords"][0]["record"];
    let test_runs = items(&evidence["testRecords"][0]["runs"]);
    let deployments = items(&evidence["deployments"][0]["deployments"]);
    let segments: Vec<&str> = request.path.split('/').skip(1).collect();
    let (repository, rest) = match segments.as_slice() {
        ["graphql"] => return graphql(evidence, &request.body.parse().unwrap()),
        ["storage", id] => {
            let run = test_runs
                .iter()
                .find(|run| run["runId"].as_u64() == id.parse().ok())
                .unwrap();
            let [executed, failed] =
                ["executed", "failed"].map(|name| run[name].as_u64().unwrap() as usize);
            let xml = format!(
                "<testsuites tests='999'><testsuite><testcase><skipped/></testcase>{}{}</testsuite></testsuites>",
                "<testcase/>".repeat(executed - failed),
                "<testcase><failure/><error/></testcase>".repeat(failed)
            );
            return archive(text(&junit["path"]), &xml);
        }
        ["repos", owner, name, rest @ ..] => (format!("{owner}/{name}"), rest),
        _ => return Reply::status(404),
    };
    match rest {
        [] => Reply::json(json!({ "full_name": repository })),
        ["pulls", _] => Reply::json(pull_request(work)),
        ["pulls", _, "files"] => page(request, None, items(&evidence["files"]["entries"]).iter().map(|file| {
            json!({ "filename": file["path"], "status": file["status"], "previous_filename": file["previousPath"] })
        })),
        ["issues", number] => {
            let name = format!("{repository}#{number}");
            let entry = items(&evidence["references"]).iter().find(|entry| entry["ref"] == *name);
            if let Some(moved) = entry.and_then(|entry| entry["resolvedAs"].as_str()) {
                let location = format!("{}/repos/{}", request.origin, moved.replace('#', "/issues/"));
                return Reply::status(301).with("location", &location);
            }
            let url = format!("{}/repos/{repository}", request.origin);
            Reply::json(json!({ "repository_url": url, "number": number.parse::<u64>().unwrap() }))
        }
        ["git", "commits", id] => Reply::json(json!({ "sha": id })),
        ["compare", _] => Reply::json(json!({ "behind_by": 0 })),
        ["commits", _, "check-runs"] if evidence["checkRuns"]["status"] != "ok" => Reply::status(403),
        ["commits", _, "check-runs"] => page(request, Some("check_runs"), check_runs.iter().map(|run| {
            json!({
                "id": run["id"], "name": run["name"], "status": run["status"], "conclusion": run["conclusion"],
                "check_suite": run.get("checkSuiteId").map(|id| json!({ "id": id })),
                "app": run.get("appSlug").map(|slug| json!({ "slug": slug })),
            })
        })),
        ["actions", "runs"] => page(request, Some("workflow_runs"), check_runs.iter().filter_map(|run| {
            Some(json!({
                "path": format!("{}@main", run["workflowPath"].as_str()?), "name": run["workflowName"],
                "id": run["workflowRunId"], "check_suite_id": run["checkSuiteId"], "run_attempt": run["runAttempt"],
            }))
        })),
        ["actions", "workflows", "ci.yml", "runs"] => page(request, Some("workflow_runs"), test_runs.iter().map(|run| {
            json!({ "id": run["runId"], "run_attempt": run["runAttempt"], "path": junit["workflow"] })
        })),
        ["actions", "runs", _, "jobs"] => page(request, Some("jobs"), [json!({
            "name": junit["job"], "run_attempt": 1,
            "started_at": "2026-10-01T13:00:00Z", "completed_at": "2026-10-01T13:10:00Z",
        })]),
        // The first artifact is left over from an earlier attempt.
        ["actions", "runs", id, "artifacts"] => page(request, Some("artifacts"), [
            json!({ "id": 1, "name": junit["artifact"], "expired": false, "created_at": "2026-10-01T12:59:59Z" }),
            json!({ "id": id.parse::<u64>().unwrap(), "name": junit["artifact"], "expired": false, "created_at": "2026-10-01T13:10:00Z" }),
        ]),
        ["actions", "artifacts", id, "zip"] => {
            Reply::status(302).with("location", &format!("{}/storage/{id}", request.origin))
        }
        ["deployments"] => {
            let before_merge = json!({ "id": 1, "sha": CITED, "created_at": "2020-01-01T00:00:00Z" });
            let listed = deployments.iter().map(|deployment| {
                json!({ "id": deployment["id"], "sha": deployment["sha"], "created_at": evidence["pullRequest"]["mergedAt"] })
            });
            let wanted = request.parameter("sha");
            page(request, None, listed.chain([before_merge]).filter(|it| wanted.is_none_or(|sha| it["sha"] == sha)))
        }
        ["deployments", _, "statuses"] => page(request, None, [
            json!({ "state": "pending", "created_at": evidence["pullRequest"]["mergedAt"] }),
            json!({ "state": "success", "created_at": deployments[0]["successAt"] }),
            json!({ "state": "success", "created_at": "2030-01-01T00:00:00Z" }),
        ]),
        _ => Reply::status(404),
    }
}

fn graphql(evidence: &Value, body: &Value) -> Reply {
    let start: usize = body["variables"]["after"]
        .as_str()
        .unwrap_or("0")
        .parse()
        .unwrap();
    let connection = |nodes: Vec<Value>| {
        let end = nodes.len().min(start + 2);
        json!({
            "nodes": nodes[start..end],
            "pageInfo": { "hasNextPage": end < nodes.len(), "endCursor": end.to_string() },
        })
    };
    let issue = |name: &Value| {
        let (repository, number) = text(name).split_once('#').unwrap();
        json!({ "__typename": "PullRequest", "number": number.parse::<u64>().unwrap(), "repository": { "nameWithOwner": repository } })
    };
    let query = text(&body["query"]);
    let repository = if query.contains("closingIssuesReferences") {
        let nodes = items(&evidence["closingReferences"]["issues"])
            .iter()
            .rev()
            .map(issue);
        json!({ "pullRequest": { "closingIssuesReferences": connection(nodes.collect()) } })
    } else if query.contains("timelineItems") {
        let target = &evidence["closeEvents"]["targets"][0];
        let nodes = items(&target["events"]).iter().map(|event| {
            let closer = match event["closer"]["kind"].as_str() {
                Some("pull_request") => issue(&event["closer"]["ref"]),
                Some("commit") => json!({ "__typename": "Commit", "oid": event["closer"]["oid"] }),
                Some(_) => json!({ "__typename": "ProjectV2" }),
                None => Value::Null,
            };
            json!({ "createdAt": event["at"], "closer": closer })
        });
        json!({ "issueOrPullRequest": {
            "__typename": "Issue", "issueState": text(&target["state"]).to_uppercase(),
            "timelineItems": connection(nodes.collect()),
        } })
    } else {
        let branch = &evidence["closeEvents"]["pullRequest"];
        let nodes = items(&branch["commits"])
            .iter()
            .map(|id| json!({ "commit": { "oid": id } }));
        json!({
            "defaultBranchRef": { "name": branch["defaultBranch"] },
            "pullRequest": { "baseRefName": branch["baseRef"], "commits": connection(nodes.collect()) },
        })
    };
    Reply::json(json!({ "data": { "repository": repository } }))
}

/// A scratch folder whose `perito` talks only to a mock.
pub struct Mock {
    pub scratch: Scratch,
    pub server: Server,
    pull_request_flags: String,
}

impl Mock {
    pub fn of(work: &Value) -> Self {
        Self::with_fault(work, |_| None)
    }

    /// `fault` sees each request first, and may answer it.
    pub fn with_fault(
        work: &Value,
        mut fault: impl FnMut(&Request) -> Option<Reply> + Send + 'static,
    ) -> Self {
        let subject = &work["subject"];
        let pull_request_flags = format!(
            "--repo {} --pr {}",
            text(&subject["repository"]),
            subject["pullRequest"]
        );
        let work = work.clone();
        Self {
            scratch: Scratch::new(),
            server: Server::start(move |request| {
                fault(request).unwrap_or_else(|| answer(&work, request))
            }),
            pull_request_flags,
        }
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(PERITO);
        command
            .arg("handback")
            .args(arguments.split_whitespace())
            .current_dir(self.scratch.path())
            .stdin(Stdio::null())
            .env_clear()
            .env("HOME", self.scratch.path())
            .env("GITHUB_API_URL", &self.server.origin)
            .env("GITHUB_TOKEN", TOKEN);
        command
    }

    pub fn handback(&self, arguments: &str) -> Ran {
        let ran = Ran::of(&mut self.command(arguments));
        assert!(!ran.to_string().contains(TOKEN), "{ran}");
        ran
    }

    pub fn check_with(&self, flags: &str) -> Ran {
        self.handback(&format!(
            "check {} --out out.json {flags}",
            self.pull_request_flags
        ))
    }

    pub fn check(&self) -> Ran {
        self.check_with("--report-pr-body")
    }

    pub fn has_record(&self) -> bool {
        self.scratch.path().join("out.json").exists()
    }

    /// The predicate of a record that was written, which must be intact and must not hold the token.
    pub fn predicate(&self, name: &str) -> Value {
        let verified = self.scratch.perito(&format!("verify {name} --json"));
        assert_eq!(verified.report()["verdict"], "unconfirmed", "{verified}");
        let file = String::from_utf8(self.scratch.read(name)).unwrap();
        assert!(!file.contains(TOKEN));
        file.parse::<Value>().unwrap()["predicate"].take()
    }

    /// The distinct reasons of the rows that did not pass, each after its verdict.
    pub fn reasons(&self) -> Vec<String> {
        let mut reasons = Vec::new();
        for row in items(&self.predicate("out.json")["claims"]) {
            if let Some(reason) = row["reason"].as_str() {
                reasons.push(format!("{} {reason}", text(&row["verdict"])));
            }
        }
        reasons.sort();
        reasons.dedup();
        reasons
    }
}
