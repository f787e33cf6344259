//! Chooses the base where none is given.

use serde::Deserialize;

use crate::error::Error;
use crate::process::Git;

const REMOTES: &str = "refs/remotes/";
/// Where a remote does not say which branch is its default, or there is no remote.
const USUAL_BRANCHES: [&str; 4] = [
    "refs/remotes/origin/main",
    "refs/remotes/origin/master",
    "refs/heads/main",
    "refs/heads/master",
];

impl Git {
    /// The base that the CI job names, or else the remote's default branch. A ref is given in full,
    /// since git would prefer a tag of the same short name, and anyone who can push can make one.
    pub fn default_base(&self) -> Result<String, Error> {
        if variable("GITHUB_EVENT_NAME").as_deref() == Some("merge_group") {
            return base_of_merge_group().ok_or(Error::UnreadableMergeGroup);
        }
        let named = [
            "GITHUB_BASE_REF",
            "CI_MERGE_REQUEST_TARGET_BRANCH_NAME",
            "CI_DEFAULT_BRANCH",
        ];
        match named.into_iter().find_map(variable) {
            Some(branch) => Ok(format!("{REMOTES}origin/{branch}")),
            None => default_branch(self),
        }
    }

    /// The commit that a base names. A CI job's checkout has `origin/main` and no `main`, so a name
    /// that git does not know is also looked for there.
    pub fn base_commit(&self, base: &str) -> Result<Option<String>, Error> {
        match self.commit(base)? {
            Some(commit) => Ok(Some(commit)),
            None => Ok(self.commit(&format!("{REMOTES}origin/{base}"))?),
        }
    }

    /// The commit at which `head` left `base`.
    pub(crate) fn fork_point(&self, base: &str, head: &str) -> Result<String, Error> {
        match self.look_up("merge-base", &[base, head])? {
            Some(commit) => Ok(commit),
            None if self.line("rev-parse", &["--is-shallow-repository"])? == "true" => {
                Err(Error::TooShallow)
            }
            None => Err(Error::UnrelatedBase),
        }
    }
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

/// What GitHub says of the event that started a workflow.
#[derive(Deserialize)]
struct Event {
    merge_group: Option<MergeGroup>,
    pull_request: Option<PullRequest>,
}

#[derive(Deserialize)]
struct MergeGroup {
    base_sha: String,
}

#[derive(Deserialize)]
struct PullRequest {
    head: PullRequestHead,
}

#[derive(Deserialize)]
struct PullRequestHead {
    sha: String,
}

fn event() -> Option<Event> {
    serde_json::from_slice(&std::fs::read(variable("GITHUB_EVENT_PATH")?).ok()?).ok()
}

/// In GitHub's merge queue, each pull request is put on top of those that are queued before it.
fn base_of_merge_group() -> Option<String> {
    Some(event()?.merge_group?.base_sha)
}

/// The newest commit of the pull request that this workflow runs for, if it runs for one.
pub(crate) fn head_of_pull_request() -> Result<Option<String>, Error> {
    match event().and_then(|event| event.pull_request) {
        Some(pull_request) => Ok(Some(pull_request.head.sha)),
        None if variable("GITHUB_EVENT_NAME").as_deref() == Some("pull_request_target") => {
            Err(Error::UnreadablePullRequest)
        }
        None => Ok(None),
    }
}

/// How to get the base and its history, in the CI system that this runs in.
pub(crate) fn how_to_fetch() -> &'static str {
    if variable("GITLAB_CI").is_some() {
        "with `GIT_DEPTH: 0` in the job's variables and `git fetch origin BRANCH` in its script"
    } else {
        "with `git fetch --unshallow`, or with `fetch-depth: 0` in actions/checkout"
    }
}

fn default_branch(git: &Git) -> Result<String, Error> {
    let mut arguments = vec!["--format=%(refname) %(symref)", "refs/remotes/*/HEAD"];
    arguments.extend(USUAL_BRANCHES);
    let listing = git.run("for-each-ref", &arguments)?;
    let target_of = |is_wanted: &dyn Fn(&str) -> bool| {
        listing.lines().find_map(|line| {
            let mut fields = line.split(' ');
            let (name, target) = (fields.next()?, fields.next()?);
            let target = if target.is_empty() { name } else { target };
            is_wanted(name).then_some(target)
        })
    };
    let usual = USUAL_BRANCHES
        .iter()
        .find_map(|branch| target_of(&|name| name == *branch));
    let named = target_of(&|name| name == "refs/remotes/origin/HEAD")
        .or_else(|| target_of(&|name| name.ends_with("/HEAD")));
    let base = match (named, usual) {
        // A clone of a work tree takes the branch that is checked out there for the default one. Judged
        // against itself, that branch would pass with no change.
        (Some(named), Some(usual)) if named != usual && is_checked_out(git, named)? => usual,
        (Some(base), _) | (None, Some(base)) => base,
        (None, None) => return Err(Error::NoDefaultBranch),
    };
    Ok(base.to_owned())
}

fn is_checked_out(git: &Git, remote_branch: &str) -> Result<bool, Error> {
    let Some(current) = git.look_up("symbolic-ref", &["--quiet", "--short", "HEAD"])? else {
        return Ok(false);
    };
    let name = remote_branch.trim_start_matches(REMOTES).split_once('/');
    Ok(name.is_some_and(|(_, name)| name == current))
}

/// A ref as people write it.
pub fn short_name(base: &str) -> &str {
    base.trim_start_matches(REMOTES)
        .trim_start_matches("refs/heads/")
}
