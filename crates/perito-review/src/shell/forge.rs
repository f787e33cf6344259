//! The commands of GitHub's and GitLab's clients that bear on a rule.

use super::invocation::Invocation;
use super::tree::SUBSTITUTED;
use crate::claims::ClosingWords;
use crate::effect::Effect;
use crate::git_history::GitStep;

/// `text` is what the command is given on its input, or by `$(cat <<EOF …)`.
pub(super) fn effects(invocation: &Invocation<'_>, text: Option<&str>) -> Vec<Effect> {
    let mut effects: Vec<Effect> = Vec::new();
    if !matches!(invocation.program, "gh" | "glab") {
        return effects;
    }
    let mut operands = invocation.operands();
    let command: (&str, &str) = (
        operands.next().unwrap_or_default(),
        operands.next().unwrap_or_default(),
    );
    let asks_for_checks = |word: &str| word.contains("statusCheck") || word.contains("check-runs");
    let step: Option<GitStep> = match command {
        ("pr" | "mr", "create") => Some(GitStep::OpenPullRequest),
        ("pr" | "mr", "merge") => Some(GitStep::MergePullRequest),
        ("pr" | "mr", "edit" | "update") => None,
        ("run" | "ci", _) | ("pr", "checks") => Some(GitStep::LookAtCi),
        _ if invocation.operands().any(asks_for_checks) => Some(GitStep::LookAtCi),
        _ => None,
    };
    if matches!(command, ("pr" | "mr", "create" | "edit" | "update")) {
        let given = invocation
            .values_of(&["--body", "-b", "--description"])
            .next();
        if let Some(body) = given.filter(|body| !body.contains(SUBSTITUTED)).or(text) {
            effects.push(Effect::Said(Box::new(ClosingWords::of_pull_request(body))));
        }
    }
    effects.extend(step.map(Effect::Git));
    effects
}
