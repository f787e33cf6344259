//! Chooses the base where none is given.

use std::path::Path;

use anyhow::{Result, bail};

use super::process::Git;

const REMOTES: &str = "refs/remotes/";
/// Where a remote does not say which branch is its default, or there is no remote.
const USUAL_BRANCHES: [&str; 4] = [
    "refs/remotes/origin/main",
    "refs/remotes/origin/master",
    "refs/heads/main",
    "refs/heads/master",
];

/// The pull request's base in GitHub Actions, and elsewhere the remote's default branch. The ref is
/// given in full, since git would prefer a tag of the same short name, and anyone who can push can make one.
pub fn default_base(git: &Git) -> Result<String> {
    if let Ok(branch) = std::env::var("GITHUB_BASE_REF")
        && !branch.is_empty()
    {
        return Ok(format!("{REMOTES}origin/{branch}"));
    }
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
        (None, None) => bail!(
            "The repository has no default branch to compare with. Name the base with --base. In a shallow clone, \
             fetch it first with `git fetch --unshallow`, or with `fetch-depth: 0` in actions/checkout."
        ),
    };
    Ok(base.to_owned())
}

/// The base that the gate will choose. Where the gate would have none, as in a repository with no commit yet,
/// the work can still be sealed, as a change to HEAD.
pub fn base_to_seal_against(directory: &Path) -> String {
    default_base(&Git::new(directory)).unwrap_or_else(|_| "HEAD".to_owned())
}

fn is_checked_out(git: &Git, remote_branch: &str) -> Result<bool> {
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
