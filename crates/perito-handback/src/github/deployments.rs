//! The deployments that could hold a pull request's work.

use std::collections::BTreeMap;
use std::num::NonZeroU64;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::client::Client;
use super::paging::Listing;
use super::pull_request::PullRequest;
use super::section::{Kind, Section, Unread};
use super::values::{CommitId, Time, escaped};
use crate::writer::{ClaimedDeployment, to_the_second};

/// After this long, GitHub keeps only the latest status of a deployment.
const STATUSES_KEPT: Duration = Duration::from_hours(90 * 24);

#[derive(Serialize)]
pub(super) struct Environment {
    environment: String,
    #[serde(flatten)]
    section: Section<Deployments>,
}

#[derive(Serialize)]
struct Deployments {
    deployments: Vec<Deployment>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Deployment {
    id: NonZeroU64,
    sha: CommitId,
    relation: Relation,
    success_at: Option<Time>,
}

#[derive(PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Relation {
    Head,
    Merge,
    Descendant,
    Unrelated,
    Unknown,
}

#[derive(Deserialize)]
struct DeploymentAnswer {
    id: NonZeroU64,
    sha: CommitId,
    created_at: Time,
}

#[derive(Deserialize)]
struct Status {
    state: String,
    created_at: Time,
}

pub(super) fn read(
    client: &mut Client,
    pull: &PullRequest,
    claimed: &ClaimedDeployment,
) -> Environment {
    Environment {
        environment: claimed.environment.clone(),
        section: candidates(client, pull, claimed).into(),
    }
}

/// Those of the head commit, and those made between the merge and the claimed time. An environment may
/// have thousands, so they are all listed only if neither the head's nor the merge's bear the claim out.
fn candidates(
    client: &mut Client,
    pull: &PullRequest,
    claimed: &ClaimedDeployment,
) -> Result<Deployments, Unread> {
    let all = format!("/repos/{}/deployments", pull.repository);
    let in_environment = format!("{all}?environment={}", escaped(&claimed.environment));
    let mut listings = vec![format!("{in_environment}&sha={}", pull.facts.head_sha)];
    if pull.facts.merged_at.is_some() {
        let merge = pull.facts.merge_sha.iter();
        listings.extend(merge.map(|merge| format!("{in_environment}&sha={merge}")));
        listings.push(in_environment);
    }
    let claimed_at = to_the_second(&claimed.at);

    let mut found: BTreeMap<NonZeroU64, Deployment> = BTreeMap::new();
    let mut with_lost_statuses: Option<String> = None;
    for path in listings {
        let answers: Vec<DeploymentAnswer> =
            client.list(&Listing::new(Kind::Deployments, &path, None))?;
        for answer in answers {
            let created_at = answer.created_at.second();
            let merged_at = pull.facts.merged_at.as_ref();
            let follows_merge =
                merged_at.is_some_and(|time| (time.second()..=claimed_at).contains(&created_at));
            if found.contains_key(&answer.id)
                || (answer.sha != pull.facts.head_sha && !follows_merge)
            {
                continue;
            }
            let path = format!("{all}/{}/statuses", answer.id);
            let deployment = Deployment {
                id: answer.id,
                success_at: first_success(client, &path)?,
                relation: relation(client, pull, &answer.sha),
                sha: answer.sha,
            };
            if deployment.success_at.is_none()
                && deployment.relation != Relation::Unrelated
                && created_at <= claimed_at
                && may_have_lost_statuses(&answer.created_at)
            {
                with_lost_statuses = Some(path);
            }
            found.insert(deployment.id, deployment);
        }
        if found.values().any(|it| it.had_the_work_by(claimed_at)) {
            with_lost_statuses = None;
            break;
        }
    }
    if let Some(path) = with_lost_statuses {
        let reason = "GitHub deletes a deployment's earlier statuses after 90 days, so a success may be gone";
        return Err(client.give_up(Kind::Deployments, &path, reason));
    }
    let deployments = found.into_values().collect();
    Ok(Deployments { deployments })
}

impl Deployment {
    fn had_the_work_by(&self, second: &str) -> bool {
        !matches!(self.relation, Relation::Unrelated | Relation::Unknown)
            && self
                .success_at
                .as_ref()
                .is_some_and(|time| time.second() <= second)
    }
}

fn first_success(client: &mut Client, path: &str) -> Result<Option<Time>, Unread> {
    let statuses: Vec<Status> = client.list(&Listing::new(Kind::Deployments, path, None))?;
    Ok(statuses
        .into_iter()
        .filter(|status| status.state == "success")
        .map(|status| status.created_at)
        .min_by(|one, other| one.second().cmp(other.second())))
}

fn may_have_lost_statuses(created_at: &Time) -> bool {
    let kept_since = perito_record::now().checked_sub(STATUSES_KEPT);
    kept_since.is_ok_and(|time| created_at.second() < to_the_second(&time.to_string()))
}

fn relation(client: &mut Client, pull: &PullRequest, deployed: &CommitId) -> Relation {
    if *deployed == pull.facts.head_sha {
        return Relation::Head;
    }
    let Some(merge) = &pull.facts.merge_sha else {
        return Relation::Unknown;
    };
    if deployed == merge {
        return Relation::Merge;
    }
    match pull.is_ancestor(client, &merge.to_string(), deployed) {
        Ok(true) => Relation::Descendant,
        Ok(false) => Relation::Unrelated,
        Err(_) => Relation::Unknown,
    }
}
