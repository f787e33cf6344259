//! The schema of a record, apart from its block and its evidence.

use super::block::check_block;
use super::combinators::*;
use super::evidence::check_evidence;
use super::names::is_repository;
use crate::crypto::intoto;
use crate::formats::dunstan::revision::{Rules, Variant};
use perito_encoding::js_regex::pattern;
use perito_encoding::json::Json;

pub fn check_record(record: Json<'_>, rules: Rules) -> SchemaResult {
    object(record)?
        .required("_type", one_of(&[intoto::STATEMENT_TYPE]))?
        .required("subject", list(any_object))?
        .required("predicateType", text)?
        .required("predicate", |value| predicate(value, rules))?
        .closed()
}

fn predicate(predicate: Json<'_>, rules: Rules) -> SchemaResult {
    let is_draft = rules.variant == Variant::Draft;
    let checker = |checker: Json<'_>| {
        let digest = |digest: Json<'_>| object(digest)?.required("sha256", sha256)?.closed();
        object(checker)?
            .required("name", text_up_to(214))?
            .required("version", text_up_to(100))?
            .required("digest", digest)?
            .closed()
    };
    let source = |source: Json<'_>| {
        let kinds = ["pr-body", "pr-comment", "file", "stdin", "api"];
        object(source)?
            .required("kind", one_of(&kinds))?
            .required("locator", text_up_to(2000))?
            .closed()
    };
    let digests = |digests: Json<'_>| {
        object(digests)?
            .required("claims", sha256)?
            .required("evidence", sha256)?
            .required_if(predicate.get("advisory").exists(), "advisory", sha256)?
            .required_if(
                predicate.get("readerClaims").exists(),
                "readerClaims",
                sha256,
            )?
            .closed()
    };
    object(predicate)?
        .required("spec", text)?
        .required("checker", checker)?
        .required("report", |report| {
            object(report)?
                .required("sha256", sha256)?
                .required("source", source)?
                .closed()
        })?
        .required("block", |value| block_status(value, rules))?
        .required("subject", |value| subject(value, rules))?
        .required("evidence", |value| check_evidence(value, rules))?
        .required("claims", list(row))?
        .required("verdict", verdict)?
        .required("digests", digests)?
        .required("rerun", |rerun| {
            object(rerun)?
                .required("offline", text_up_to(2000))?
                .required("online", text_up_to(2000))?
                .closed()
        })?
        .required("assurance", assurance)?
        .optional_if(is_draft, "advisory", any_object)?
        .optional_if(is_draft, "readerClaims", list(any_object))?
        .closed()
}

fn block_status(block: Json<'_>, rules: Rules) -> SchemaResult {
    let status = block.get("status").text();
    let members = object(block)?.required(
        "status",
        one_of(&["found", "missing", "ambiguous", "invalid"]),
    )?;
    if status == "found" {
        return members
            .required("sha256", sha256)?
            .required("value", |value| check_block(value, rules))?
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
            .required("code", one_of(&codes))?
            .optional("pointer", matching(pattern!("^(?:/|$)"), "a JSON pointer"))?
            .optional("keyword", text)?
            .closed()
    };
    members
        .required("reason", one_of(&[&format!("block_{status}")]))?
        .required_if(status == "ambiguous", "count", at_least(2))?
        .required_if(status == "invalid", "errors", non_empty_list(error))?
        .required("sha256", null)?
        .required("value", null)?
        .closed()
}

fn subject(subject: Json<'_>, rules: Rules) -> SchemaResult {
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
        .required("repository", |name| {
            require(
                is_repository(&name.text(), rules.variant),
                name,
                "a repository's name",
            )
        })?
        .required("pullRequest", at_least(1))?
        .required("headSha", sha1)?
        .required("mergeSha", nullable(sha1))?
        .required_if(rules.variant.is_gitlab(), "forge", |forge| {
            object(forge)?
                .required("kind", one_of(&["gitlab"]))?
                .required("host", host)?
                .closed()
        })?
        .closed()
}

/// Only a row's outline is checked here. Its values are later compared with the recomputed row.
fn row(row: Json<'_>) -> SchemaResult {
    object(row)?
        .required("id", text)?
        .required("check", text)?
        .required("field", text)?
        .required("declared", anything)?
        .required("observed", anything)?
        .required("verdict", verdict)?
        .optional("reason", text)?
        .closed()
}

fn verdict(verdict: Json<'_>) -> SchemaResult {
    one_of(&["pass", "fail", "unverifiable"])(verdict)
}

fn assurance(assurance: Json<'_>) -> SchemaResult {
    let members = object(assurance)?.required("status", one_of(&["signed", "unsigned"]))?;
    if assurance.get("status").is("unsigned") {
        return members
            .required("issuer", one_of(&["self-generated"]))?
            .closed();
    }
    let fingerprint = matching(
        pattern!("^SHA256:[A-Za-z0-9+/]{43}$"),
        "an OpenSSH fingerprint",
    );
    members
        .required("issuer", text_up_to(320))?
        .required("keyFingerprint", fingerprint)?
        .closed()
}
