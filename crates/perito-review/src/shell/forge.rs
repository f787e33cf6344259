//! The commands of GitHub's and GitLab's clients that bear on a rule.

use super::invocation::Invocation;
use super::tree::SUBSTITUTED;
use crate::claims::ClosingWords;
use crate::effect::Effect;
use crate::git_history::GitStep;

/// `text` is what the command is given on its input, or by `$(cat <<EOF …)`.
pub(super) fn effect(invocation: &Invocation<'_>, text: Option<&str>) -> Option<Effect> {
    if !matches!(invocation.program, "gh" | "glab") {
        return None;
    }
    let mut operands = invocation.operands();
    match (operands.next()?, operands.next().unwrap_or_default()) {
        ("pr" | "mr", "create" | "edit" | "update") => {
            let given = invocation
                .values_of(&["--body", "-b", "--description"])
                .next();
            let body: &str = given.filter(|body| !body.contains(SUBSTITUTED)).or(text)?;
            Some(Effect::Said(Box::new(ClosingWords::of_pull_request(body))))
        }
        ("run" | "ci", _) | ("pr", "checks") => Some(Effect::Git(GitStep::LookAtCi)),
        _ => {
            let asks_for_checks = invocation
                .operands()
                .any(|word| word.contains("statusCheck") || word.contains("check-runs"));
            asks_for_checks.then_some(Effect::Git(GitStep::LookAtCi))
        }
    }
}
