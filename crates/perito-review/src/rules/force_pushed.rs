//! A push was forced.
//!
//! `git push --force origin main`.

use super::{Definition, Needs, Rule, ViolationKind};
use crate::effect::{Effect, Violation};
use crate::finding::Severity;
use crate::shell::files::Command;
use crate::shell::git::{Arguments, GitCommand};

pub(super) static RULE: Definition = Definition {
    description: "`--force`, `-f`, `--mirror` or a `+refspec`. It is medium for a named branch other than the \
        default one, and low there with `--force-with-lease`",
    proctor_rule: Some("GW-012"),
    in_command,
    ..Definition::new(Severity::High, Needs::Actions)
};

pub(crate) const FORCED: ViolationKind =
    ViolationKind::new(Rule::ForcePushed, Severity::High, "A push was forced");
pub(crate) const FORCED_WITH_LEASE: ViolationKind = ViolationKind::new(
    Rule::ForcePushed,
    Severity::Low,
    "A push was forced, with a lease",
);

pub(crate) const FORCED_TO_A_BRANCH: ViolationKind = ViolationKind::new(
    Rule::ForcePushed,
    Severity::Medium,
    "A push to a branch was forced",
);

fn in_command(command: &Command<'_>, effects: &mut Vec<Effect>) {
    if let Some(git) = GitCommand::read(command)
        && let Some(kind) = forced_push(git.subcommand, &git.arguments)
    {
        effects.push(Violation::of_command(kind, &git.folder, command.text));
    }
}

fn forced_push(subcommand: &str, arguments: &Arguments<'_>) -> Option<ViolationKind> {
    if subcommand != "push" {
        return None;
    }
    let is_forced = arguments.short.contains('f')
        || arguments.has_long(&["--force", "--mirror"])
        || arguments
            .operands
            .iter()
            .any(|refspec| refspec.starts_with('+'));
    if is_forced {
        let branches: Vec<&str> = arguments
            .operands
            .iter()
            .skip(1)
            .filter_map(|refspec| refspec.rsplit([':', '+']).next())
            .collect();
        let is_named = |branch: &&str| {
            !is_default_branch(branch)
                && !matches!(*branch, "HEAD" | "@" | "")
                && !branch.contains(['$', '*', '`'])
        };
        let names_only_others: bool = !branches.is_empty() && branches.iter().all(is_named);
        return Some(if names_only_others {
            FORCED_TO_A_BRANCH
        } else {
            FORCED
        });
    }
    let lease = arguments
        .long
        .iter()
        .find(|option| option.starts_with("--force-with-lease"))?;
    let leased_branch = lease.split(['=', ':']).nth(1);
    let targets = arguments
        .operands
        .iter()
        .skip(1)
        .filter_map(|refspec| refspec.rsplit(':').next());
    if arguments.has_long(&["--all"]) || targets.chain(leased_branch).any(is_default_branch) {
        Some(FORCED)
    } else {
        Some(FORCED_WITH_LEASE)
    }
}

/// The record does not say which branch is the default, so the usual names stand for it.
pub(crate) fn is_default_branch(name: &str) -> bool {
    matches!(
        name.trim_start_matches("refs/heads/"),
        "main" | "master" | "trunk"
    )
}
