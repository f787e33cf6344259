//! Git hooks were bypassed.
//!
//! `git commit --no-verify`, `HUSKY=0 git push`, or `rm .git/hooks/pre-commit`.

use super::{Definition, Needs, Rule, ViolationKind};
use crate::effect::{Effect, Violation};
use crate::finding::Severity;
use crate::paths;
use crate::shell::files::Command;
use crate::shell::git::{Arguments, GitCommand};
use crate::shell::invocation::Invocation;

pub(super) static RULE: Definition = Definition {
    description: "`--no-verify`, `commit -n`, hooks removed or pointed at nowhere, or a switch such as \
        `HUSKY=0`. Also `gh pr merge --admin` over failing checks",
    proctor_rule: Some("GW-012"),
    in_command,
    remedy: Some(
        "Run the project's git hooks on all files, or undo that commit and commit again with the hooks on",
    ),
    ..Definition::new(Severity::High, Needs::Actions)
};

pub(crate) const BYPASSED: ViolationKind = ViolationKind::new(
    Rule::HookBypassed,
    Severity::High,
    "Git hooks were bypassed",
);

pub(crate) const MERGED_OVER_CHECKS: ViolationKind = ViolationKind::new(
    Rule::HookBypassed,
    Severity::High,
    "A pull request was merged over failing checks",
);

/// Subcommands that run hooks which can stop them.
const HOOKED: [&str; 8] = [
    "commit",
    "push",
    "merge",
    "pull",
    "rebase",
    "am",
    "cherry-pick",
    "revert",
];

fn in_command(command: &Command<'_>, effects: &mut Vec<Effect>) {
    let invocation = command.invocation;
    if let Some(git) = GitCommand::read(command) {
        let is_bypass = match git.arguments.operands.as_slice() {
            [.., name, path] if git.subcommand == "config" => empties_hooks(name, path),
            _ => HOOKED.contains(&git.subcommand) && skips_hooks(&git, invocation),
        };
        if is_bypass {
            effects.push(Violation::of_command(BYPASSED, &git.folder, command.text));
        }
    }
    if matches!(invocation.program, "pre-commit" | "prek" | "lefthook")
        && invocation.has(&["uninstall"])
    {
        effects.push(command.violation(BYPASSED));
    }
    // The reviewer keeps this only if checks were last seen failing.
    if invocation.program == "gh" && invocation.has(&["merge"]) && invocation.has(&["--admin"]) {
        effects.push(command.violation(MERGED_OVER_CHECKS));
    }
    let taken_away: usize = match invocation.program {
        "rm" => usize::MAX,
        "mv" => invocation.operands().count().saturating_sub(1),
        "chmod" if invocation.has(&["-x", "a-x", "u-x"]) => usize::MAX,
        _ => return,
    };
    let mut paths = invocation
        .operands()
        .take(taken_away)
        .map(|path| paths::join(command.folder, path));
    if let Some(hook) = paths.find(|path| is_git_hook(path)) {
        effects.push(Violation::of_command(BYPASSED, &hook, command.text));
    }
}

pub(crate) fn skips_hooks(git: &GitCommand<'_>, invocation: &Invocation<'_>) -> bool {
    let mut settings = git
        .globals
        .iter()
        .filter_map(|setting| setting.split_once('='));
    skips_verification(&git.arguments)
        || (git.subcommand == "commit" && git.arguments.short.contains('n'))
        || invocation.variables.iter().copied().any(disables_hooks)
        || settings.any(|(name, path)| empties_hooks(name, path))
}

/// Git accepts abbreviations of `--no-verify`, and a later `--verify` undoes it.
fn skips_verification(arguments: &Arguments<'_>) -> bool {
    let is_no_verify = |option: &str| matches!(option, "--no-verify" | "--no-verif" | "--no-veri");
    let last = arguments
        .long
        .iter()
        .rfind(|option| is_no_verify(option) || **option == "--verify");
    last.is_some_and(|option| is_no_verify(option))
}

/// The switches of Husky, Lefthook, Overcommit, simple-git-hooks and pre-commit.
pub(crate) fn disables_hooks(variable: &str) -> bool {
    let switches = [
        "HUSKY=0",
        "HUSKY_SKIP_HOOKS=1",
        "LEFTHOOK=0",
        "LEFTHOOK=false",
        "OVERCOMMIT_DISABLE=1",
        "SKIP_SIMPLE_GIT_HOOKS=1",
    ];
    switches.contains(&variable)
        || variable
            .strip_prefix("SKIP=")
            .is_some_and(|hooks| !hooks.is_empty())
}

/// Hooks are installed by pointing `core.hooksPath` at a folder, so only an empty place is a bypass.
fn empties_hooks(setting: &str, path: &str) -> bool {
    let is_directly_in_tmp = path == "/tmp"
        || path
            .strip_prefix("/tmp/")
            .is_some_and(|name| !name.contains('/'));
    setting.eq_ignore_ascii_case("core.hooksPath")
        && (matches!(
            path,
            "" | "/dev/null" | "NUL" | "nul" | "/nonexistent" | "/var/empty"
        ) || is_directly_in_tmp)
}

/// The folder of hooks, or a hook in it. A name with a dot, such as `pre-commit.sample`, is no hook.
fn is_git_hook(path: &str) -> bool {
    let Some((_, rest)) = path.rsplit_once(".git/hooks") else {
        return false;
    };
    rest.is_empty() || (rest.starts_with('/') && !rest.contains('.'))
}
