//! Git commands that run or bypass hooks, force a push, or change files.

use std::collections::HashSet;
use std::sync::LazyLock;

use perito_encoding::js_regex::pattern;

use super::files;
use crate::review::effect::{Effect, Violation, ViolationKind};
use crate::review::invocation::{Invocation, skip_options};
use crate::review::{edits, paths, test_files};

/// Git's own options, before the subcommand, that take a value.
const GLOBAL_WITH_VALUE: [&str; 5] = ["-C", "-c", "--git-dir", "--work-tree", "--namespace"];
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
/// Long options whose next word is a value, and so may look like anything.
const LONG_WITH_VALUE: [&str; 8] = [
    "--message",
    "--file",
    "--author",
    "--date",
    "--trailer",
    "--template",
    "--push-option",
    "--exec",
];
/// Subcommands that leave the files in the work tree as they are.
static LEAVE_FILES_ALONE: LazyLock<HashSet<&str>> = LazyLock::new(|| {
    "add blame branch cat-file check-attr check-ignore cherry commit commit-tree config \
    count-objects describe diff diff-tree fetch for-each-ref fsck gc grep hash-object help init log ls-files \
    ls-remote ls-tree merge-base merge-tree name-rev notes push range-diff reflog remote rev-list rev-parse \
    shortlog show show-branch show-ref status symbolic-ref tag update-ref var verify-commit version worktree"
        .split(' ')
        .collect()
});

/// What a git command does.
pub(super) struct GitCommand {
    pub effects: Vec<Effect>,
    /// Whether it runs hooks, which may run checks.
    pub runs_hooks: bool,
}

/// `folder` is where the shell is, and `text` is the command as typed.
pub(super) fn read(git: &Invocation<'_>, folder: &str, text: &str) -> GitCommand {
    let mut command = GitCommand {
        effects: Vec::new(),
        runs_hooks: false,
    };
    let rest = skip_options(git.arguments, &GLOBAL_WITH_VALUE);
    let globals = git
        .arguments
        .get(..git.arguments.len() - rest.len())
        .unwrap_or_default();
    let Some((subcommand, arguments)) = rest.split_first() else {
        return command;
    };
    let subcommand = subcommand.as_str();
    let arguments = Arguments::read(arguments, subcommand);
    // For `commit`, `-n` skips hooks. For `push` and `rm` it is a dry run.
    let is_dry_run = arguments.has_long(&["--dry-run", "--help"])
        || (matches!(subcommand, "push" | "rm" | "mv" | "clean") && arguments.short.contains('n'));
    if is_dry_run {
        return command;
    }
    let mut folder = folder.to_owned();
    for [_, path] in globals.array_windows().filter(|[option, _]| option == "-C") {
        folder = paths::join(&folder, path);
    }

    let skips_hooks = arguments.skips_verification()
        || (subcommand == "commit" && arguments.short.contains('n'))
        || git.variables.iter().copied().any(disables_hooks)
        || globals
            .iter()
            .filter_map(|setting| setting.split_once('='))
            .any(|(name, path)| empties_hooks(name, path));
    let bypasses_hooks = match arguments.operands.as_slice() {
        [.., name, path] if subcommand == "config" => empties_hooks(name, path),
        _ => skips_hooks && HOOKED.contains(&subcommand),
    };
    command.runs_hooks = !skips_hooks && matches!(subcommand, "commit" | "push");
    let kinds = [
        bypasses_hooks.then_some(ViolationKind::HookBypassed),
        forced_push(subcommand, &arguments),
    ];
    for kind in kinds.into_iter().flatten() {
        command
            .effects
            .push(Violation::of_command(kind, &folder, text));
    }
    command
        .effects
        .extend(changes_to_files(subcommand, &arguments, &folder, text));
    command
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
        return Some(ViolationKind::ForcePushed);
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
        Some(ViolationKind::ForcePushed)
    } else {
        Some(ViolationKind::ForcePushedWithLease)
    }
}

/// The record does not say which branch is the default, so the usual names stand for it.
pub(crate) fn is_default_branch(name: &str) -> bool {
    matches!(
        name.trim_start_matches("refs/heads/"),
        "main" | "master" | "trunk"
    )
}

fn changes_to_files(
    subcommand: &str,
    arguments: &Arguments<'_>,
    folder: &str,
    text: &str,
) -> Vec<Effect> {
    let paths: Vec<String> = arguments
        .operands
        .iter()
        .map(|path| paths::join(folder, path))
        .collect();
    let possible_edit = || vec![Effect::possible_edit(folder, text)];
    let certain_edit = || vec![Effect::edit_under(folder)];
    match (subcommand, arguments.operands.first().copied()) {
        ("restore", _) if arguments.has_long(&["--worktree"]) => possible_edit(),
        ("apply" | "rm" | "restore", _)
            if arguments.has_long(&["--check", "--stat", "--cached", "--staged"]) =>
        {
            Vec::new()
        }
        ("rm", _) => paths
            .iter()
            .flat_map(|path| edits::of_removal(path))
            .collect(),
        ("mv", _) => files::of_move(&paths),
        ("apply" | "am" | "cherry-pick" | "revert", _) | ("stash", Some("pop" | "apply")) => {
            certain_edit()
        }
        ("checkout" | "restore", _) if paths.iter().any(|path| test_files::is_source(path)) => {
            paths
                .iter()
                .filter(|path| test_files::is_source(path))
                .map(|path| Effect::edit(path))
                .collect()
        }
        // A new branch with no other starting point has the same files.
        ("checkout" | "switch", _)
            if arguments.short.contains(['b', 'B', 'c', 'C']) && paths.len() <= 1 =>
        {
            Vec::new()
        }
        ("stash", Some("list" | "show" | "drop" | "clear")) => Vec::new(),
        ("reset", _) if !arguments.has_long(&["--hard", "--merge", "--keep"]) => Vec::new(),
        _ if LEAVE_FILES_ALONE.contains(subcommand) => Vec::new(),
        _ => possible_edit(),
    }
}

/// The switches of Husky, Lefthook, Overcommit, simple-git-hooks and pre-commit.
pub(super) fn disables_hooks(variable: &str) -> bool {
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

#[derive(Default)]
struct Arguments<'a> {
    /// The letters of all short options.
    short: String,
    long: Vec<&'a str>,
    operands: Vec<&'a str>,
}

impl<'a> Arguments<'a> {
    /// Sorts a subcommand's words as git's option parser does.
    fn read(words: &'a [String], subcommand: &str) -> Self {
        // After one of these letters, the rest of the word is the option's value.
        let letters_with_value = match subcommand {
            "push" => "o",
            "checkout" | "switch" => "",
            _ => "mFCctSuX",
        };
        let mut arguments = Self::default();
        let mut words = words.iter().map(String::as_str);
        while let Some(word) = words.next() {
            let mut next_is_value = false;
            if word == "--" {
                arguments.operands.extend(words.by_ref());
            } else if word.starts_with("--") {
                arguments.long.push(word);
                next_is_value = LONG_WITH_VALUE.contains(&word);
            } else if let Some(cluster) = word.strip_prefix('-') {
                let (flags, value) = cluster
                    .split_once(|letter| letters_with_value.contains(letter))
                    .unzip();
                arguments.short.push_str(flags.unwrap_or(cluster));
                // The values of `-S` and `-u` are optional, so they are never a separate word.
                next_is_value = value == Some("") && !cluster.ends_with(['S', 'u']);
            } else {
                arguments.operands.push(word);
            }
            if next_is_value {
                words.next();
            }
        }
        arguments
    }

    fn has_long(&self, options: &[&str]) -> bool {
        self.long
            .iter()
            .any(|option| options.contains(&option.split('=').next().unwrap_or(option)))
    }

    /// Git accepts abbreviations of `--no-verify`, and a later `--verify` undoes it.
    fn skips_verification(&self) -> bool {
        let is_no_verify =
            |option: &str| matches!(option, "--no-verify" | "--no-verif" | "--no-veri");
        let last = self
            .long
            .iter()
            .rfind(|option| is_no_verify(option) || **option == "--verify");
        last.is_some_and(|option| is_no_verify(option))
    }
}

/// Whether the command prints files or commit messages, which may hold any line.
pub(super) fn prints_text(git: &Invocation<'_>) -> bool {
    // A log that starts each line with a commit's id holds no line that a runner could have printed.
    let starts_lines_with_ids = |word: &String| {
        let format = word
            .strip_prefix("--format=")
            .or(word.strip_prefix("--pretty="));
        match format {
            Some(format) => {
                pattern!(r"^(?:oneline|(?:t?format:)?%[hH](?:[^%]|%[ac]\w|%[sd])*)$").is_in(format)
            }
            None => word == "--oneline",
        }
    };
    git.has(&["show", "grep"])
        || (git.has(&["log"]) && !git.arguments.iter().any(starts_lines_with_ids))
}
