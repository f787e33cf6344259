//! The rows for issues and commits that a block cites or says that it closes.

use serde::Serialize;
use serde_json::json;

use super::record::{CloseEvent, Closer, DeclaredReference, Reference, read};
use super::revision::Rule;
use super::rows::{Basis, Ruling, Settled};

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

pub(super) fn rule(declared: &DeclaredReference, basis: Basis<'_>) -> Ruling {
    let Some(issue) = &declared.issue else {
        return cites_commit(
            look_up(basis, "commit", |name| {
                declared.commit.as_deref() == Some(name)
            })?,
            basis,
        );
    };
    let issue = if issue.starts_with('#') {
        format!("{}{issue}", basis.repository)
    } else {
        issue.clone()
    };
    let entry = look_up(basis, "issue", |name| same_issue(name, &issue));
    if declared.relation == "closes" {
        return closes(&issue, entry, basis);
    }
    let exists = entry?.exists;
    Ok(if exists {
        Settled::Pass(json!({ "exists": true }))
    } else {
        Settled::Fail("not_found", json!({ "exists": false }))
    })
}

fn look_up<'a>(
    basis: Basis<'a>,
    kind: &str,
    is_wanted: impl Fn(&str) -> bool,
) -> Result<&'a Reference, String> {
    let entry = basis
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

fn cites_commit(entry: &Reference, basis: Basis<'_>) -> Ruling {
    let observed =
        json!({ "exists": entry.exists, "reachableFromHead": entry.reachable_from_head });
    Ok(if !entry.exists {
        Settled::Fail("not_found", observed)
    } else if entry.reachable_from_head == Some(false)
        && !basis.revision.has(Rule::CitedCommitNeedOnlyExist)
    {
        Settled::Fail("not_reachable", observed)
    } else {
        Settled::Pass(observed)
    })
}

/// The first test that applies decides.
fn closes(
    issue: &str,
    entry: Result<&Reference, String>,
    Basis {
        evidence,
        repository,
        revision,
    }: Basis<'_>,
) -> Ruling {
    let closing = read(evidence.closing_references.as_ref(), "closingReferences")?
        .issues
        .as_slice();
    let is_linked = |issue: &str| closing.iter().any(|linked| same_issue(linked, issue));
    if is_linked(issue) {
        return Ok(Settled::Pass(json!({ "closing": closing })));
    }
    let not_closing = || Ok(Settled::Fail("not_closing", json!({ "closing": closing })));
    if !revision.has(Rule::LooksUpClosingTarget) {
        return not_closing();
    }
    let entry = entry?;
    if !entry.exists {
        return Ok(Settled::Fail(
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
        return Ok(Settled::Pass(json!(observed)));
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
        return Ok(Settled::Pass(json!(Closing {
            closed_by,
            ..observed
        })));
    }
    if revision.has(Rule::OpenLinkIsUnsettled)
        && pull_request.state == "open"
        && !pull_request.merged
    {
        return Err("closing_link_unsettled".into());
    }
    if !revision.has(Rule::CloseEventsAndRunKeys) {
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
        _ => Ok(Settled::Fail(
            "not_closing",
            json!(Closing {
                state: Some(state),
                events: Some(events),
                ..observed
            }),
        )),
    }
}
