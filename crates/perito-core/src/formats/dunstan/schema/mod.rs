//! The shapes of a block and a record, for each variant and revision.

mod combinators;

use self::combinators::*;
use super::revision::{Revision, RevisionRule, Variant};
use crate::crypto::intoto;
use crate::encoding::js_regex::pattern;
use crate::encoding::json::Json;

#[derive(Clone, Copy)]
pub(crate) struct Shapes {
    pub variant: Variant,
    pub revision: Revision,
}

impl Shapes {
    pub fn record(self, record: Json<'_>) -> SchemaResult {
        object(record)?
            .need("_type", one_of(&[intoto::STATEMENT_TYPE]))?
            .need("subject", list(any_object))?
            .need("predicateType", text)?
            .need("predicate", |predicate| self.predicate(predicate))?
            .closed()
    }

    pub fn block(self, block: Json<'_>) -> SchemaResult {
        let checks = |checks: Json<'_>| {
            object(checks)?
                .may("total", at_least(0))?
                .may("allSucceeded", boolean)?
                .may_if(
                    self.revision.has(RevisionRule::NoneFailed),
                    "noneFailed",
                    boolean,
                )?
                .closed()?;
            require(checks.members().next().is_some(), checks, "not empty")
        };
        object(block)?
            .need("dunstan", one_of(&["0.1"]))?
            .need("headCommit", sha1)?
            .need("filesChanged", set(path))?
            .may("tests", filled_list(|test| self.declared_test(test)))?
            .may("checks", checks)?
            .may("references", filled_list(declared_reference))?
            .may("mergedAt", time)?
            .may("deployedAt", |at| {
                object(at)?
                    .need("at", time)?
                    .need("environment", text_up_to(255))?
                    .closed()
            })?
            .closed()
    }

    fn declared_test(self, test: Json<'_>) -> SchemaResult {
        let record = |record: Json<'_>| match &*record.get("kind").text() {
            "junit" => junit(record),
            "local" if self.revision.has(RevisionRule::LocalTestKind) => {
                object(record)?.need("kind", text)?.closed()
            }
            _ => object(record)?.need("kind", text_up_to(100))?.open(),
        };
        object(test)?
            .need("command", text_up_to(1000))?
            .need("count", count)?
            .may("failures", count)?
            .need("record", record)?
            .closed()
    }

    fn predicate(self, predicate: Json<'_>) -> SchemaResult {
        let is_draft = self.variant == Variant::Draft;
        let checker = |checker: Json<'_>| {
            let digest = |digest: Json<'_>| object(digest)?.need("sha256", sha256)?.closed();
            object(checker)?
                .need("name", text_up_to(214))?
                .need("version", text_up_to(100))?
                .need("digest", digest)?
                .closed()
        };
        let source = |source: Json<'_>| {
            let kinds = ["pr-body", "pr-comment", "file", "stdin", "api"];
            object(source)?
                .need("kind", one_of(&kinds))?
                .need("locator", text_up_to(2000))?
                .closed()
        };
        let digests = |digests: Json<'_>| {
            object(digests)?
                .need("claims", sha256)?
                .need("evidence", sha256)?
                .need_if(predicate.get("advisory").exists(), "advisory", sha256)?
                .need_if(
                    predicate.get("readerClaims").exists(),
                    "readerClaims",
                    sha256,
                )?
                .closed()
        };
        object(predicate)?
            .need("spec", text)?
            .need("checker", checker)?
            .need("report", |report| {
                object(report)?
                    .need("sha256", sha256)?
                    .need("source", source)?
                    .closed()
            })?
            .need("block", |block| self.block_status(block))?
            .need("subject", |subject| self.subject(subject))?
            .need("evidence", |evidence| self.evidence(evidence))?
            .need("claims", list(row))?
            .need("verdict", verdict)?
            .need("digests", digests)?
            .need("rerun", |rerun| {
                object(rerun)?
                    .need("offline", text_up_to(2000))?
                    .need("online", text_up_to(2000))?
                    .closed()
            })?
            .need("assurance", assurance)?
            .may_if(is_draft, "advisory", any_object)?
            .may_if(is_draft, "readerClaims", list(any_object))?
            .closed()
    }

    fn block_status(self, block: Json<'_>) -> SchemaResult {
        let status = block.get("status").text();
        let members = object(block)?.need(
            "status",
            one_of(&["found", "missing", "ambiguous", "invalid"]),
        )?;
        if status == "found" {
            return members
                .need("sha256", sha256)?
                .need("value", |value| self.block(value))?
                .closed();
        }
        let error = |error: Json<'_>| {
            let codes = [
                "unterminated_fence",
                "invalid_json",
                "duplicate_member",
                "unsupported_version",
                "schema_violation",
            ];
            object(error)?
                .need("code", one_of(&codes))?
                .may("pointer", matching(pattern!("^(?:/|$)"), "a JSON pointer"))?
                .may("keyword", text)?
                .closed()
        };
        members
            .need("reason", one_of(&[&format!("block_{status}")]))?
            .need_if(status == "ambiguous", "count", at_least(2))?
            .need_if(status == "invalid", "errors", filled_list(error))?
            .need("sha256", null)?
            .need("value", null)?
            .closed()
    }

    fn subject(self, subject: Json<'_>) -> SchemaResult {
        let host = |host: Json<'_>| {
            matching(
                pattern!(
                    r"^[a-z0-9](?:[a-z0-9-]{0,61}[a-z0-9])?(?:\.[a-z0-9](?:[a-z0-9-]{0,61}[a-z0-9])?)*$"
                ),
                "a host name",
            )(host)?;
            text_up_to(253)(host)
        };
        object(subject)?
            .need("repository", |name| {
                require(
                    is_repository(&name.text(), self.variant),
                    name,
                    "a repository's name",
                )
            })?
            .need("pullRequest", at_least(1))?
            .need("headSha", sha1)?
            .need("mergeSha", nullable(sha1))?
            .need_if(self.variant.is_gitlab(), "forge", |forge| {
                object(forge)?
                    .need("kind", one_of(&["gitlab"]))?
                    .need("host", host)?
                    .closed()
            })?
            .closed()
    }

    fn evidence(self, evidence: Json<'_>) -> SchemaResult {
        let (is_draft, issue) = (self.variant == Variant::Draft, self.issue());
        let file = |file: Json<'_>| {
            let statuses = [
                "added",
                "removed",
                "modified",
                "renamed",
                "copied",
                "changed",
                "unchanged",
            ];
            object(file)?
                .need("path", text)?
                .need("status", one_of(&statuses))?
                .may("previousPath", text)?
                .closed()
        };
        let source = |source: Json<'_>| {
            object(source)?
                .need("kind", |kind| {
                    if is_draft && kind.is("timeline") {
                        Ok(())
                    } else {
                        self.source_kind(kind)
                    }
                })?
                .need("locator", text_up_to(2000))?
                .need("sha256", sha256)?
                .need("readAt", time)?
                .may("etag", text)?
                .may(
                    "error",
                    matching(
                        pattern!(r"^(?:http_[1-5]\d\d|network|parse)$"),
                        "a known error",
                    ),
                )?
                .closed()
        };
        object(evidence)?
            .need("pullRequest", pull_request)?
            .may(
                "files",
                self.section(|files| {
                    files
                        .need("complete", boolean)?
                        .need("entries", list(file))?
                        .closed()
                }),
            )?
            .may(
                "closingReferences",
                self.section(|closing| closing.need("issues", list(&issue))?.closed()),
            )?
            .may("references", list(|reference| self.reference(reference)))?
            .may_if(
                self.revision.has(RevisionRule::CloseEventsAndRunKeys),
                "closeEvents",
                |events| self.close_events(events),
            )?
            .may(
                "checkRuns",
                self.section(|runs| {
                    runs.need("commit", sha1)?
                        .need("excludedIds", list(at_least(1)))?
                        .need("runs", list(|run| self.run(run)))?
                        .closed()
                }),
            )?
            .may("testRecords", list(|record| self.test_record(record)))?
            .may(
                "deployments",
                list(|deployments| self.deployments(deployments)),
            )?
            .need("sources", list(source))?
            .may_if(is_draft, "items", any_object)?
            .may_if(is_draft, "baseline", any_object)?
            .may_if(is_draft, "testPaths", any_object)?
            .closed()
    }

    /// A part of the evidence, which may be unread and then carries nothing more.
    fn section(self, read: impl Fn(Object<'_>) -> SchemaResult) -> impl Shape {
        move |part: Json<'_>| {
            let members = self.status(part)?;
            if part.get("status").is("ok") {
                read(members)
            } else {
                members.closed()
            }
        }
    }

    /// An entry of an array, which keeps its key when it is unread and may then carry anything else.
    fn entry(
        self,
        entry: Json<'_>,
        key: &'static str,
        shape: impl Shape,
        read: impl Fn(Object<'_>) -> SchemaResult,
    ) -> SchemaResult {
        let members = self.status(entry)?.need(key, shape)?;
        if entry.get("status").is("ok") {
            read(members)
        } else {
            members.open()
        }
    }

    fn status(self, part: Json<'_>) -> Result<Object<'_>, crate::encoding::json::FieldError> {
        let status = part.get("status");
        object(part)?
            .need("status", one_of(&["ok", "unreadable", "unpopulated"]))?
            .need_if(status.is("unreadable"), "source", |kind| {
                self.source_kind(kind)
            })?
            .need_if(
                status.is("unpopulated"),
                "field",
                matching(pattern!(r"^[\w.]+$"), "a field's name"),
            )
    }

    fn source_kind(self, kind: Json<'_>) -> SchemaResult {
        let kinds = [
            "pull_request",
            "pull_request_files",
            "closing_references",
            "repository",
            "issue",
            "commit",
            "compare",
            "check_runs",
            "workflow_runs",
            "artifact",
            "deployments",
        ];
        if kind.is("pull_request_commits") && self.revision.has(RevisionRule::CloseEventsAndRunKeys)
        {
            Ok(())
        } else {
            one_of(&kinds)(kind)
        }
    }

    fn issue(self) -> impl Shape {
        move |issue: Json<'_>| {
            require(
                is_issue(&issue.text(), |name| is_repository(name, self.variant)),
                issue,
                "owner/name#number",
            )
        }
    }

    fn reference(self, reference: Json<'_>) -> SchemaResult {
        let is_issue = reference.get("kind").is("issue");
        let may_resolve = is_issue
            && self.revision.has(RevisionRule::ResolvedAs)
            && reference.get("exists").is_true();
        object(reference)?.need("ref", text)?.open()?;
        self.entry(reference, "kind", one_of(&["issue", "commit"]), |members| {
            members
                .need("ref", |name| {
                    if is_issue {
                        self.issue()(name)
                    } else {
                        sha1(name)
                    }
                })?
                .need("exists", boolean)?
                .need_if(!is_issue, "reachableFromHead", boolean)?
                .may_if(may_resolve, "resolvedAs", self.issue())?
                .closed()
        })
    }

    fn close_events(self, close_events: Json<'_>) -> SchemaResult {
        let closer = |closer: Json<'_>| {
            object(closer)?
                .need("kind", one_of(&["pull_request", "commit", "other"]))?
                .need_if(closer.get("kind").is("pull_request"), "ref", self.issue())?
                .need_if(closer.get("kind").is("commit"), "oid", sha1)?
                .closed()
        };
        let event = |event: Json<'_>| {
            object(event)?
                .need("at", time)?
                .need("closer", nullable(closer))?
                .closed()
        };
        let target = |target: Json<'_>| {
            let states: &[_] = if target.get("type").is("issue") {
                &["open", "closed"]
            } else {
                &["open", "closed", "merged"]
            };
            self.entry(target, "ref", self.issue(), |members| {
                members
                    .need("type", one_of(&["issue", "pull_request"]))?
                    .need("state", one_of(states))?
                    .need("events", list(event))?
                    .closed()
            })
        };
        let branch = self.section(|branch| {
            branch
                .need("baseRef", text)?
                .need("defaultBranch", nullable(text))?
                .need("commits", set(sha1))?
                .closed()
        });
        object(close_events)?
            .need("pullRequest", branch)?
            .need("targets", list(target))?
            .closed()
    }

    fn run(self, run: Json<'_>) -> SchemaResult {
        let has_keys = self.revision.has(RevisionRule::CloseEventsAndRunKeys);
        let in_workflow = has_keys && run.get("workflowPath").exists();
        object(run)?
            .need("id", at_least(1))?
            .need("name", any_text)?
            .need("status", text)?
            .need("conclusion", nullable(any_text))?
            .need_if(
                in_workflow || (has_keys && run.get("checkSuiteId").exists()),
                "checkSuiteId",
                at_least(1),
            )?
            .may_if(has_keys, "appSlug", text)?
            .need_if(in_workflow, "workflowPath", text)?
            .need_if(in_workflow, "workflowRunId", at_least(1))?
            .need_if(in_workflow, "runAttempt", at_least(1))?
            .may_if(
                in_workflow && self.revision.has(RevisionRule::WorkflowName),
                "workflowName",
                text,
            )?
            .closed()
    }

    fn test_record(self, record: Json<'_>) -> SchemaResult {
        let run = |run: Json<'_>| {
            object(run)?
                .need("runId", at_least(1))?
                .need("runAttempt", at_least(1))?
                .need("executed", at_least(0))?
                .need("failed", at_least(0))?
                .closed()
        };
        self.entry(record, "record", junit, |members| {
            members.need("runs", list(run))?.closed()
        })
    }

    fn deployments(self, deployments: Json<'_>) -> SchemaResult {
        let deployment = |deployment: Json<'_>| {
            let relations = ["head", "merge", "descendant", "unrelated", "unknown"];
            object(deployment)?
                .need("id", at_least(1))?
                .need("sha", sha1)?
                .need("relation", one_of(&relations))?
                .need("successAt", nullable(time))?
                .closed()
        };
        self.entry(deployments, "environment", text, |members| {
            members.need("deployments", list(deployment))?.closed()
        })
    }
}

fn declared_reference(reference: Json<'_>) -> SchemaResult {
    if reference.get("commit").exists() {
        return object(reference)?
            .need("commit", sha1)?
            .need("relation", one_of(&["cites"]))?
            .closed();
    }
    // A block keeps the two-segment form on every forge.
    let is_named = |name: &str| name.is_empty() || is_repository(name, Variant::GitHub);
    let issue = |issue: Json<'_>| {
        require(
            is_issue(&issue.text(), is_named),
            issue,
            "#number or owner/name#number",
        )
    };
    object(reference)?
        .need("issue", issue)?
        .need("relation", one_of(&["closes", "cites"]))?
        .closed()
}

fn junit(record: Json<'_>) -> SchemaResult {
    object(record)?
        .need("kind", one_of(&["junit"]))?
        .need("workflow", path)?
        .need("job", text_up_to(255))?
        .need("artifact", text_up_to(255))?
        .need("path", path)?
        .closed()
}

fn pull_request(pull_request: Json<'_>) -> SchemaResult {
    object(pull_request)?
        .need("status", one_of(&["ok"]))?
        .need("number", at_least(1))?
        .need("state", one_of(&["open", "closed"]))?
        .need("merged", boolean)?
        .need("mergedAt", nullable(time))?
        .need("headSha", sha1)?
        .need("mergeSha", nullable(sha1))?
        .need("changedFiles", at_least(0))?
        .closed()
}

/// Which values are legal follows from the rows being recomputed.
fn row(row: Json<'_>) -> SchemaResult {
    object(row)?
        .need("id", text)?
        .need("check", text)?
        .need("field", text)?
        .need("declared", anything)?
        .need("observed", anything)?
        .need("verdict", verdict)?
        .may("reason", text)?
        .closed()
}

fn verdict(verdict: Json<'_>) -> SchemaResult {
    one_of(&["pass", "fail", "unverifiable"])(verdict)
}

fn assurance(assurance: Json<'_>) -> SchemaResult {
    let members = object(assurance)?.need("status", one_of(&["signed", "unsigned"]))?;
    if assurance.get("status").is("unsigned") {
        return members
            .need("issuer", one_of(&["self-generated"]))?
            .closed();
    }
    let fingerprint = matching(
        pattern!("^SHA256:[A-Za-z0-9+/]{43}$"),
        "an OpenSSH fingerprint",
    );
    members
        .need("issuer", text_up_to(320))?
        .need("keyFingerprint", fingerprint)?
        .closed()
}

fn is_repository(name: &str, variant: Variant) -> bool {
    if variant.is_gitlab() {
        pattern!(r"^(?:\w[\w.-]*/){1,20}[\w.-]+$").is_in(name)
            && name.split('/').all(|segment| segment.len() <= 255)
    } else {
        pattern!(r"^[A-Za-z0-9][A-Za-z0-9-]{0,38}/[\w.-]{1,100}$").is_in(name)
    }
}

fn is_issue(issue: &str, is_repository: impl Fn(&str) -> bool) -> bool {
    issue.split_once('#').is_some_and(|(name, number)| {
        is_repository(name) && pattern!(r"^[1-9]\d{0,9}$").is_in(number)
    })
}
