//! The deployments that could hold a pull request's work.

use std::num::NonZeroU64;

use perito_core::write::{ClaimedDeployment, to_the_second};
use serde::{Deserialize, Serialize};

use super::client::Client;
use super::paging::Listing;
use super::pull_request::PullRequest;
use super::section::{Kind, Section, Unread};
use super::values::{CommitId, Time, escaped};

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

#[derive(Serialize)]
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

/// Those of the head commit, and those made between the merge and the claimed time.
fn candidates(
    client: &mut Client,
    pull: &PullRequest,
    claimed: &ClaimedDeployment,
) -> Result<Deployments, Unread> {
    let all = format!("/repos/{}/deployments", pull.repository);
    let path = format!("{all}?environment={}", escaped(&claimed.environment));
    let mut answers: Vec<DeploymentAnswer> =
        client.list(&Listing::new(Kind::Deployments, &path, None))?;
    answers.sort_by_key(|answer| answer.id);
    answers.dedup_by_key(|answer| answer.id);

    let mut deployments = Vec::new();
    for DeploymentAnswer {
        id,
        sha,
        created_at,
    } in answers
    {
        let follows_merge = pull.facts.merged_at.as_ref().is_some_and(|merged_at| {
            (merged_at.second()..=to_the_second(&claimed.at)).contains(&created_at.second())
        });
        if sha != pull.facts.head_sha && !follows_merge {
            continue;
        }
        let path = format!("{all}/{id}/statuses");
        let statuses: Vec<Status> = client.list(&Listing::new(Kind::Deployments, &path, None))?;
        let success_at = statuses
            .into_iter()
            .filter(|status| status.state == "success")
            .map(|status| status.created_at)
            .min_by(|one, other| one.second().cmp(other.second()));
        deployments.push(Deployment {
            id,
            relation: relation(client, pull, &sha),
            sha,
            success_at,
        });
    }
    Ok(Deployments { deployments })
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
