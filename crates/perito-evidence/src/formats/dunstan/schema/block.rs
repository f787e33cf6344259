//! The schema of a handback block, in which an agent makes its claims.

use super::combinators::*;
use super::names::{is_issue, is_repository};
use crate::formats::dunstan::revision::{RevisionRule, Rules, Variant};
use perito_encoding::json::Json;

pub fn check_block(block: Json<'_>, rules: Rules) -> SchemaResult {
    let checks = |checks: Json<'_>| {
        object(checks)?
            .optional("total", at_least(0))?
            .optional("allSucceeded", boolean)?
            .optional_if(
                rules.revision.has(RevisionRule::NoneFailed),
                "noneFailed",
                boolean,
            )?
            .closed()?;
        require(checks.members().next().is_some(), checks, "not empty")
    };
    object(block)?
        .required("dunstan", one_of(&["0.1"]))?
        .required("headCommit", sha1)?
        .required("filesChanged", set(path))?
        .optional("tests", non_empty_list(|test| declared_test(test, rules)))?
        .optional("checks", checks)?
        .optional("references", non_empty_list(declared_reference))?
        .optional("mergedAt", time)?
        .optional("deployedAt", |at| {
            object(at)?
                .required("at", time)?
                .required("environment", text_up_to(255))?
                .closed()
        })?
        .closed()
}

fn declared_test(test: Json<'_>, rules: Rules) -> SchemaResult {
    let record = |record: Json<'_>| match &*record.get("kind").text() {
        "junit" => junit(record),
        "local" if rules.revision.has(RevisionRule::LocalTestKind) => {
            object(record)?.required("kind", text)?.closed()
        }
        _ => object(record)?.required("kind", text_up_to(100))?.open(),
    };
    object(test)?
        .required("command", text_up_to(1000))?
        .required("count", count)?
        .optional("failures", count)?
        .required("record", record)?
        .closed()
}

fn declared_reference(reference: Json<'_>) -> SchemaResult {
    if reference.get("commit").exists() {
        return object(reference)?
            .required("commit", sha1)?
            .required("relation", one_of(&["cites"]))?
            .closed();
    }
    // A block names a repository as `owner/name`, even on GitLab, where paths can be longer.
    let is_named = |name: &str| name.is_empty() || is_repository(name, Variant::GitHub);
    let issue = |issue: Json<'_>| {
        require(
            is_issue(&issue.text(), is_named),
            issue,
            "#number or owner/name#number",
        )
    };
    object(reference)?
        .required("issue", issue)?
        .required("relation", one_of(&["closes", "cites"]))?
        .closed()
}

/// Where to find a JUnit report among the artifacts of a workflow.
pub(super) fn junit(record: Json<'_>) -> SchemaResult {
    object(record)?
        .required("kind", one_of(&["junit"]))?
        .required("workflow", path)?
        .required("job", text_up_to(255))?
        .required("artifact", text_up_to(255))?
        .required("path", path)?
        .closed()
}
