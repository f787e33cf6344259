//! The rows for issues and commits that a block cites or says that it closes.

use serde::Serialize;
use serde_json::json;

use super::context::ClaimContext;
use super::result::{ClaimResult, Decided, Failure, Unverifiable};
use crate::formats::dunstan::record::{
    Branch, CloseEvent, Closer, DeclaredReference, ReferenceKind, ReferenceState, Relation, State,
    Unread, read,
};
use crate::formats::dunstan::revision::RevisionRule;

/// The `observed` member of the row for a claim that an issue is closed.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Closing<'a> {
    /// The issues that the forge links to the pull request as ones that it closes.
    closing: &'a [String],
    #[serde(rename = "ref", skip_serializing_if = "Option::is_none")]
    declared_as: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    resolved_as: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    closed_by: Option<&'a CloseEvent>,
    #[serde(skip_serializing_if = "Option::is_none")]
    state: Option<State>,
    #[serde(skip_serializing_if = "Option::is_none")]
    events: Option<&'a [CloseEvent]>,
}

pub fn judge(declared: &DeclaredReference, context: ClaimContext<'_>) -> ClaimResult {
    match declared {
        DeclaredReference::Commit { commit, .. } => cites_commit(commit, context),
        DeclaredReference::Issue { issue, relation } => {
            let issue = full_issue_name(issue, context.repository);
            match relation {
                Relation::Closes => closes_issue(&issue, context),
                Relation::Cites => cites_issue(&issue, context),
            }
        }
    }
}

/// A block may leave out the repository of an issue that is in the pull request's own.
pub fn full_issue_name(issue: &str, repository: &str) -> String {
    if issue.starts_with('#') {
        format!("{repository}{issue}")
    } else {
        issue.to_owned()
    }
}

fn look_up<'a>(
    kind: ReferenceKind,
    name: &str,
    context: ClaimContext<'a>,
) -> Result<&'a ReferenceState, Unread> {
    let has_name = |other: &str| match kind {
        ReferenceKind::Issue => same_issue(other, name),
        ReferenceKind::Commit => other == name,
    };
    let mut entries = context.evidence.references.iter();
    let entry = entries.find(|entry| entry.kind == kind && has_name(&entry.name));
    read(entry.map(|entry| &entry.part), "references")
}

/// Compares two names of the form `owner/name#number`, ignoring the case of the repository. The
/// schema allows any text as the name of an unread entry; Dunstan ignores what follows a second `#`.
pub fn same_issue(one: &str, other: &str) -> bool {
    let mut one = one.split('#');
    let mut other = other.split('#');
    let repository = one.next().unwrap_or_default();
    repository.eq_ignore_ascii_case(other.next().unwrap_or_default()) && one.next() == other.next()
}

fn cites_commit(commit: &str, context: ClaimContext<'_>) -> ClaimResult {
    let entry = look_up(ReferenceKind::Commit, commit, context)?;
    let observed =
        json!({ "exists": entry.exists, "reachableFromHead": entry.reachable_from_head });
    if !entry.exists {
        return Ok(Decided::Fail(Failure::NotFound, observed));
    }
    if entry.reachable_from_head == Some(false)
        && !context.revision.has(RevisionRule::CitedCommitNeedOnlyExist)
    {
        return Ok(Decided::Fail(Failure::NotReachable, observed));
    }
    Ok(Decided::Pass(observed))
}

fn cites_issue(issue: &str, context: ClaimContext<'_>) -> ClaimResult {
    if look_up(ReferenceKind::Issue, issue, context)?.exists {
        Ok(Decided::Pass(json!({ "exists": true })))
    } else {
        Ok(Decided::Fail(Failure::NotFound, json!({ "exists": false })))
    }
}

/// The claim passes if the forge links the issue to the pull request as one that it closes, under the
/// declared name or under the name that it was transferred to. Otherwise its close events decide.
fn closes_issue(issue: &str, context: ClaimContext<'_>) -> ClaimResult {
    let closing = &read(
        context.evidence.closing_references.as_ref(),
        "closingReferences",
    )?
    .issues;
    let is_linked = |issue: &str| closing.iter().any(|linked| same_issue(linked, issue));
    if is_linked(issue) {
        return Ok(Decided::Pass(json!({ "closing": closing })));
    }
    if !context.revision.has(RevisionRule::LooksUpClosingTarget) {
        return Ok(Decided::Fail(
            Failure::NotClosing,
            json!({ "closing": closing }),
        ));
    }
    let entry = look_up(ReferenceKind::Issue, issue, context)?;
    if !entry.exists {
        let observed = json!({ "closing": closing, "exists": false });
        return Ok(Decided::Fail(Failure::NotFound, observed));
    }
    let mut observed = Closing {
        closing,
        ..Closing::default()
    };
    let Some(new_name) = &entry.resolved_as else {
        return closes_by_events(issue, observed, context);
    };
    observed.declared_as = Some(issue);
    observed.resolved_as = Some(new_name);
    if is_linked(new_name) {
        return Ok(Decided::Pass(json!(observed)));
    }
    closes_by_events(new_name, observed, context)
}

/// Judges an issue that is not linked to the pull request. The order of the tests is Dunstan's, and
/// decides which reason the row gives.
fn closes_by_events(issue: &str, observed: Closing<'_>, context: ClaimContext<'_>) -> ClaimResult {
    let pull_request = &context.evidence.pull_request;
    let close_events = context.evidence.close_events.as_ref();
    let mut targets = close_events.iter().flat_map(|events| &events.targets);
    let target = targets.find(|target| same_issue(&target.name, issue));
    let target = read(target.map(|target| &target.part), "closeEvents");
    let branch = read(
        close_events.map(|events| &events.pull_request),
        "closeEvents",
    );

    if let Ok(target) = &target
        && let Some(event) = own_close_event(&target.events, branch.as_deref().ok(), context)
    {
        let observed = Closing {
            closed_by: Some(event),
            ..observed
        };
        return Ok(Decided::Pass(json!(observed)));
    }
    if context.revision.has(RevisionRule::OpenLinkIsUnsettled)
        && pull_request.state == State::Open
        && !pull_request.merged
    {
        return Err(Unverifiable::ClosingLinkUnsettled);
    }
    if !context.revision.has(RevisionRule::CloseEventsAndRunKeys) {
        let observed = json!({ "closing": observed.closing });
        return Ok(Decided::Fail(Failure::NotClosing, observed));
    }

    let target = target?;
    let is_left_open = pull_request.merged && target.state == State::Open;
    let is_by_commit = |event: &CloseEvent| matches!(event.closer, Some(Closer::Commit { .. }));
    // Both cases need the branch: to know what it was merged into, or whether the commit was its own.
    if is_left_open || target.events.iter().any(is_by_commit) {
        let branch = branch?;
        // The forge closes issues only on a merge into the default branch.
        if is_left_open && branch.default_branch.as_ref() != Some(&branch.base_ref) {
            return Err(Unverifiable::ClosingBaseNotDefault);
        }
    }
    if target.state == State::Closed && target.events.is_empty() {
        return Err(Unverifiable::ClosingEventUnsettled);
    }
    let observed = Closing {
        state: Some(target.state),
        events: Some(&target.events),
        ..observed
    };
    Ok(Decided::Fail(Failure::NotClosing, json!(observed)))
}

/// The first event in which this pull request closed the issue, or else the first in which one of its
/// commits did.
fn own_close_event<'a>(
    events: &'a [CloseEvent],
    branch: Option<&Branch>,
    context: ClaimContext<'_>,
) -> Option<&'a CloseEvent> {
    let pull_request = &context.evidence.pull_request;
    let own_name = format!("{}#{}", context.repository, pull_request.number);
    for event in events {
        if let Some(Closer::PullRequest { name }) = &event.closer
            && same_issue(name, &own_name)
        {
            return Some(event);
        }
    }
    let is_own_commit = |id: &String| {
        pull_request.merge_sha.as_ref() == Some(id)
            || branch.is_some_and(|branch| branch.commits.contains(id))
    };
    events
        .iter()
        .find(|event| matches!(&event.closer, Some(Closer::Commit { oid }) if is_own_commit(oid)))
}
