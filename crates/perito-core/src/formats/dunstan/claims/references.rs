//! The rows for issues and commits that a block cites or says that it closes.

use serde::Serialize;
use serde_json::json;

use super::{ClaimContext, ClaimResult, Decided};
use crate::formats::dunstan::record::{
    CloseEvent, Closer, DeclaredReference, ReferenceState, read,
};
use crate::formats::dunstan::revision::RevisionRule;

/// What a `closes` row observed.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Closing<'a> {
    closing: &'a [String],
    #[serde(rename = "ref", skip_serializing_if = "Option::is_none")]
    declared_as: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    resolved_as: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    closed_by: Option<&'a CloseEvent>,
    #[serde(skip_serializing_if = "Option::is_none")]
    state: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    events: Option<&'a [CloseEvent]>,
}

pub(crate) fn rule(declared: &DeclaredReference, context: ClaimContext<'_>) -> ClaimResult {
    let Some(issue) = &declared.issue else {
        return cites_commit(
            look_up(context, "commit", |name| {
                declared.commit.as_deref() == Some(name)
            })?,
            context,
        );
    };
    let issue = if issue.starts_with('#') {
        format!("{}{issue}", context.repository)
    } else {
        issue.clone()
    };
    let entry = look_up(context, "issue", |name| same_issue(name, &issue));
    if declared.relation == "closes" {
        return closes(&issue, entry, context);
    }
    let exists = entry?.exists;
    Ok(if exists {
        Decided::Pass(json!({ "exists": true }))
    } else {
        Decided::Fail("not_found", json!({ "exists": false }))
    })
}

fn look_up<'a>(
    context: ClaimContext<'a>,
    kind: &str,
    is_wanted: impl Fn(&str) -> bool,
) -> Result<&'a ReferenceState, String> {
    let entry = context
        .evidence
        .references
        .iter()
        .find(|entry| entry.kind == kind && is_wanted(&entry.name));
    read(entry.map(|entry| &entry.part), "references")
}

/// Repository names ignore case. An unread entry's name is free text, where a second `#` ends the number.
fn same_issue(one: &str, other: &str) -> bool {
    let (mut one, mut other) = (one.split('#'), other.split('#'));
    one.next()
        .zip(other.next())
        .is_some_and(|(one, other)| one.eq_ignore_ascii_case(other))
        && one.next() == other.next()
}

fn cites_commit(entry: &ReferenceState, context: ClaimContext<'_>) -> ClaimResult {
    let observed =
        json!({ "exists": entry.exists, "reachableFromHead": entry.reachable_from_head });
    Ok(if !entry.exists {
        Decided::Fail("not_found", observed)
    } else if entry.reachable_from_head == Some(false)
        && !context.revision.has(RevisionRule::CitedCommitNeedOnlyExist)
    {
        Decided::Fail("not_reachable", observed)
    } else {
        Decided::Pass(observed)
    })
}

/// The first test that applies decides.
fn closes(
    issue: &str,
    entry: Result<&ReferenceState, String>,
    ClaimContext {
        evidence,
        repository,
        revision,
    }: ClaimContext<'_>,
) -> ClaimResult {
    let closing = read(evidence.closing_references.as_ref(), "closingReferences")?
        .issues
        .as_slice();
    let is_linked = |issue: &str| closing.iter().any(|linked| same_issue(linked, issue));
    if is_linked(issue) {
        return Ok(Decided::Pass(json!({ "closing": closing })));
    }
    let not_closing = || Ok(Decided::Fail("not_closing", json!({ "closing": closing })));
    if !revision.has(RevisionRule::LooksUpClosingTarget) {
        return not_closing();
    }
    let entry = entry?;
    if !entry.exists {
        return Ok(Decided::Fail(
            "not_found",
            json!({ "closing": closing, "exists": false }),
        ));
    }
    let resolved_as = entry.resolved_as.as_deref();
    let observed = Closing {
        closing,
        declared_as: resolved_as.map(|_| issue),
        resolved_as,
        ..Closing::default()
    };
    if resolved_as.is_some_and(is_linked) {
        return Ok(Decided::Pass(json!(observed)));
    }

    let (pull_request, close_events) = (&evidence.pull_request, evidence.close_events.as_ref());
    let target = close_events.and_then(|events| {
        events
            .targets
            .iter()
            .find(|it| same_issue(&it.name, resolved_as.unwrap_or(issue)))
    });
    let target = read(target.map(|target| &target.part), "closeEvents");
    let branch = read(
        close_events.map(|events| &events.pull_request),
        "closeEvents",
    );
    let events = target.as_ref().map_or(&[][..], |target| &target.events);
    let own_name = format!("{repository}#{}", pull_request.number);
    let is_own_commit = |oid: &String| {
        pull_request.merge_sha.as_ref() == Some(oid)
            || branch
                .as_ref()
                .is_ok_and(|branch| branch.commits.contains(oid))
    };
    let by_pull_request = events.iter().find(
        |event| matches!(&event.closer, Some(Closer::PullRequest { name }) if same_issue(name, &own_name)),
    );
    let by_commit = || {
        events.iter().find(
            |event| matches!(&event.closer, Some(Closer::Commit { oid }) if is_own_commit(oid)),
        )
    };
    if let closed_by @ Some(_) = by_pull_request.or_else(by_commit) {
        return Ok(Decided::Pass(json!(Closing {
            closed_by,
            ..observed
        })));
    }
    if revision.has(RevisionRule::OpenLinkIsUnsettled)
        && pull_request.state == "open"
        && !pull_request.merged
    {
        return Err("closing_link_unsettled".into());
    }
    if !revision.has(RevisionRule::CloseEventsAndRunKeys) {
        return not_closing();
    }

    let state = target?.state.as_str();
    let is_left_open = pull_request.merged && state == "open";
    match branch {
        Err(gap)
            if is_left_open
                || events
                    .iter()
                    .any(|event| matches!(event.closer, Some(Closer::Commit { .. }))) =>
        {
            Err(gap)
        }
        Ok(branch) if is_left_open && branch.default_branch.as_ref() != Some(&branch.base_ref) => {
            Err("closing_base_not_default".into())
        }
        _ if state == "closed" && events.is_empty() => Err("closing_event_unsettled".into()),
        _ => Ok(Decided::Fail(
            "not_closing",
            json!(Closing {
                state: Some(state),
                events: Some(events),
                ..observed
            }),
        )),
    }
}
