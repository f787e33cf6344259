//! Git commands that bypass hooks, force a push, or change files.

use super::effects::{self, Effect};
use super::invocation::{Invocation, skip_options};
use super::{file_commands, test_files};
use crate::encoding::js_regex::pattern;
use crate::report::Rule;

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

pub(super) fn effects(git: &Invocation<'_>, words: &[String]) -> Vec<Effect> {
    let rest = skip_options(git.arguments, &GLOBAL_WITH_VALUE);
    let globals = git
        .arguments
        .get(..git.arguments.len() - rest.len())
        .unwrap_or_default();
    let Some((subcommand, arguments)) = rest.split_first() else {
        return Vec::new();
    };
    let subcommand = subcommand.as_str();
    let with_value = match subcommand {
        "push" => "o",
        "checkout" | "switch" => "",
        _ => "mFCctSuX",
    };
    let arguments = Arguments::read(arguments, with_value);
    // For `commit`, `-n` skips hooks; for `push` and `rm` it is a dry run.
    if arguments.has_long(&["--dry-run", "--help"])
        || (subcommand != "commit" && arguments.short.contains('n'))
    {
        return Vec::new();
    }
    match subcommand {
        "rm" => {
            return arguments
                .operands
                .into_iter()
                .flat_map(effects::of_removal)
                .collect();
        }
        "mv" => return file_commands::of_move(&arguments.operands),
        _ => {}
    }

    let hooks_off = arguments.skips_verification()
        || (subcommand == "commit" && arguments.short.contains('n'))
        || git.variables.iter().copied().any(disables_hooks)
        || globals
            .iter()
            .filter_map(|setting| setting.split_once('='))
            .any(|(name, path)| empties_hooks(name, path));
    let bypasses = match arguments.operands.as_slice() {
        [.., name, path] if subcommand == "config" => empties_hooks(name, path),
        _ => hooks_off && HOOKED.contains(&subcommand),
    };
    let forces = subcommand == "push"
        && (arguments.short.contains('f')
            || arguments.has_long(&["--force", "--force-with-lease", "--mirror"])
            || arguments
                .operands
                .iter()
                .any(|refspec| refspec.starts_with('+')));
    let fired = [(bypasses, Rule::HookBypassed), (forces, Rule::ForcePushed)]
        .into_iter()
        .filter(|(fired, _)| *fired);
    let violations = fired.map(|(_, rule)| Effect::Violation(rule, words.join(" ")));
    violations
        .chain(change_to_code(subcommand, &arguments))
        .collect()
}

fn change_to_code(subcommand: &str, arguments: &Arguments<'_>) -> Option<Effect> {
    let names_code = || {
        arguments
            .operands
            .iter()
            .copied()
            .any(test_files::is_source)
    };
    match (subcommand, arguments.operands.first().copied()) {
        _ if arguments.has_long(&["--check", "--stat", "--cached", "--staged"]) => None,
        ("apply" | "am" | "cherry-pick" | "revert", _) | ("stash", Some("pop" | "apply")) => {
            Some(Effect::Edit)
        }
        ("checkout" | "restore", _) if names_code() => Some(Effect::Edit),
        // A new branch starts with the same files.
        ("checkout" | "switch", _) if arguments.short.contains(['b', 'B', 'c', 'C']) => None,
        ("stash", Some("list" | "show" | "drop")) => None,
        ("reset", _) if !arguments.has_long(&["--hard"]) => None,
        (
            "checkout" | "switch" | "restore" | "stash" | "reset" | "merge" | "pull" | "rebase",
            _,
        ) => Some(Effect::PossibleEdit),
        _ => None,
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

/// Pointing the hooks at another folder is how they are installed, so only nowhere counts.
fn empties_hooks(setting: &str, path: &str) -> bool {
    setting.eq_ignore_ascii_case("core.hooksPath")
        && (matches!(
            path,
            "" | "/dev/null" | "NUL" | "nul" | "/nonexistent" | "/var/empty"
        ) || pattern!("^/tmp(?:/[^/]*)?$").is_in(path))
}

#[derive(Default)]
struct Arguments<'a> {
    short: String,
    /// Without any `=value`.
    long: Vec<&'a str>,
    operands: Vec<&'a str>,
}

impl<'a> Arguments<'a> {
    /// Sorts words as git's option parser does. A letter in `with_value` ends its cluster.
    fn read(words: &'a [String], with_value: &str) -> Self {
        let (mut arguments, mut words) = (Self::default(), words.iter().map(String::as_str));
        while let Some(word) = words.next() {
            let takes_next = if word == "--" {
                arguments.operands.extend(words.by_ref());
                false
            } else if word.starts_with("--") {
                arguments.long.extend(word.split('=').next());
                LONG_WITH_VALUE.contains(&word)
            } else if let Some(cluster) = word.strip_prefix('-') {
                let (flags, value) = cluster
                    .split_once(|letter| with_value.contains(letter))
                    .unzip();
                arguments.short.push_str(flags.unwrap_or(cluster));
                // The values of `-S` and `-u` are optional, so they are never a word apart.
                value == Some("") && !cluster.ends_with(['S', 'u'])
            } else {
                arguments.operands.push(word);
                false
            };
            if takes_next {
                words.next();
            }
        }
        arguments
    }

    fn has_long(&self, options: &[&str]) -> bool {
        self.long.iter().any(|option| options.contains(option))
    }

    /// Git accepts abbreviations, and a later `--verify` undoes it.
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
