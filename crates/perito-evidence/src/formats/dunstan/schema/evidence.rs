//! The schema of a record's `evidence`: its snapshot of the forge.

use super::block::junit;
use super::combinators::*;
use super::names::{is_issue, is_repository};
use crate::formats::dunstan::revision::{Revision, RevisionRule, Rules, Variant};
use perito_encoding::js_regex::pattern;
use perito_encoding::json::{FieldError, Json};

pub(super) fn check_evidence(
    evidence: Json<'_>,
    Rules { variant, revision }: Rules,
) -> SchemaResult {
    EvidenceSchema { variant, revision }.evidence(evidence)
}

#[derive(Clone, Copy)]
struct EvidenceSchema {
    variant: Variant,
    revision: Revision,
}

impl EvidenceSchema {
    fn evidence(self, evidence: Json<'_>) -> SchemaResult {
        let is_draft = self.variant == Variant::Draft;
        let issue = self.issue();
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
                .required("path", text)?
                .required("status", one_of(&statuses))?
                .optional("previousPath", text)?
                .closed()
        };
        let source = |source: Json<'_>| {
            object(source)?
                .required("kind", |kind| {
                    if is_draft && kind.is("timeline") {
                        Ok(())
                    } else {
                        self.source_kind(kind)
                    }
                })?
                .required("locator", text_up_to(2000))?
                .required("sha256", sha256)?
                .required("readAt", time)?
                .optional("etag", text)?
                .optional(
                    "error",
                    matching(
                        pattern!(r"^(?:http_[1-5]\d\d|network|parse)$"),
                        "a known error",
                    ),
                )?
                .closed()
        };
        object(evidence)?
            .required("pullRequest", pull_request)?
            .optional(
                "files",
                self.section(|files| {
                    files
                        .required("complete", boolean)?
                        .required("entries", list(file))?
                        .closed()
                }),
            )?
            .optional(
                "closingReferences",
                self.section(|closing| closing.required("issues", list(&issue))?.closed()),
            )?
            .optional("references", list(|reference| self.reference(reference)))?
            .optional_if(
                self.revision.has(RevisionRule::CloseEventsAndRunKeys),
                "closeEvents",
                |events| self.close_events(events),
            )?
            .optional(
                "checkRuns",
                self.section(|runs| {
                    runs.required("commit", sha1)?
                        .required("excludedIds", list(at_least(1)))?
                        .required("runs", list(|run| self.run(run)))?
                        .closed()
                }),
            )?
            .optional("testRecords", list(|record| self.test_record(record)))?
            .optional(
                "deployments",
                list(|deployments| self.deployments(deployments)),
            )?
            .required("sources", list(source))?
            .optional_if(is_draft, "items", any_object)?
            .optional_if(is_draft, "baseline", any_object)?
            .optional_if(is_draft, "testPaths", any_object)?
            .closed()
    }

    /// A part of the evidence. If its status is `ok`, `read` checks its other members. Otherwise it may
    /// have no members but those that explain its status.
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

    /// As [`Self::section`], for an entry of an array. The member `key` says what the entry is about, and
    /// is always required. An entry that was not read may have any other members.
    fn entry(
        self,
        entry: Json<'_>,
        key: &'static str,
        shape: impl Shape,
        read: impl Fn(Object<'_>) -> SchemaResult,
    ) -> SchemaResult {
        let members = self.status(entry)?.required(key, shape)?;
        if entry.get("status").is("ok") {
            read(members)
        } else {
            members.open()
        }
    }

    fn status(self, part: Json<'_>) -> Result<Object<'_>, FieldError> {
        let status = part.get("status");
        object(part)?
            .required("status", one_of(&["ok", "unreadable", "unpopulated"]))?
            .required_if(status.is("unreadable"), "source", |kind| {
                self.source_kind(kind)
            })?
            .required_if(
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
        object(reference)?.required("ref", text)?.open()?;
        self.entry(reference, "kind", one_of(&["issue", "commit"]), |members| {
            members
                .required("ref", |name| {
                    if is_issue {
                        self.issue()(name)
                    } else {
                        sha1(name)
                    }
                })?
                .required("exists", boolean)?
                .required_if(!is_issue, "reachableFromHead", boolean)?
                .optional_if(may_resolve, "resolvedAs", self.issue())?
                .closed()
        })
    }

    fn close_events(self, close_events: Json<'_>) -> SchemaResult {
        let closer = |closer: Json<'_>| {
            object(closer)?
                .required("kind", one_of(&["pull_request", "commit", "other"]))?
                .required_if(closer.get("kind").is("pull_request"), "ref", self.issue())?
                .required_if(closer.get("kind").is("commit"), "oid", sha1)?
                .closed()
        };
        let event = |event: Json<'_>| {
            object(event)?
                .required("at", time)?
                .required("closer", nullable(closer))?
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
                    .required("type", one_of(&["issue", "pull_request"]))?
                    .required("state", one_of(states))?
                    .required("events", list(event))?
                    .closed()
            })
        };
        let branch = self.section(|branch| {
            branch
                .required("baseRef", text)?
                .required("defaultBranch", nullable(text))?
                .required("commits", set(sha1))?
                .closed()
        });
        object(close_events)?
            .required("pullRequest", branch)?
            .required("targets", list(target))?
            .closed()
    }

    fn run(self, run: Json<'_>) -> SchemaResult {
        let has_keys = self.revision.has(RevisionRule::CloseEventsAndRunKeys);
        let in_workflow = has_keys && run.get("workflowPath").exists();
        object(run)?
            .required("id", at_least(1))?
            .required("name", any_text)?
            .required("status", text)?
            .required("conclusion", nullable(any_text))?
            .required_if(
                in_workflow || (has_keys && run.get("checkSuiteId").exists()),
                "checkSuiteId",
                at_least(1),
            )?
            .optional_if(has_keys, "appSlug", text)?
            .required_if(in_workflow, "workflowPath", text)?
            .required_if(in_workflow, "workflowRunId", at_least(1))?
            .required_if(in_workflow, "runAttempt", at_least(1))?
            .optional_if(
                in_workflow && self.revision.has(RevisionRule::WorkflowName),
                "workflowName",
                text,
            )?
            .closed()
    }

    fn test_record(self, record: Json<'_>) -> SchemaResult {
        let run = |run: Json<'_>| {
            object(run)?
                .required("runId", at_least(1))?
                .required("runAttempt", at_least(1))?
                .required("executed", at_least(0))?
                .required("failed", at_least(0))?
                .closed()
        };
        self.entry(record, "record", junit, |members| {
            members.required("runs", list(run))?.closed()
        })
    }

    fn deployments(self, deployments: Json<'_>) -> SchemaResult {
        let deployment = |deployment: Json<'_>| {
            let relations = ["head", "merge", "descendant", "unrelated", "unknown"];
            object(deployment)?
                .required("id", at_least(1))?
                .required("sha", sha1)?
                .required("relation", one_of(&relations))?
                .required("successAt", nullable(time))?
                .closed()
        };
        self.entry(deployments, "environment", text, |members| {
            members.required("deployments", list(deployment))?.closed()
        })
    }
}

fn pull_request(pull_request: Json<'_>) -> SchemaResult {
    object(pull_request)?
        .required("status", one_of(&["ok"]))?
        .required("number", at_least(1))?
        .required("state", one_of(&["open", "closed"]))?
        .required("merged", boolean)?
        .required("mergedAt", nullable(time))?
        .required("headSha", sha1)?
        .required("mergeSha", nullable(sha1))?
        .required("changedFiles", at_least(0))?
        .closed()
}
