//! Reads a git command's words, and says which files it changes.

use std::collections::HashSet;
use std::sync::LazyLock;

use perito_encoding::js_regex::pattern;

use super::files::{self, Command};
use super::invocation::{Invocation, skip_options};
use crate::effect::Effect;
use crate::git_history::GitStep;
use crate::{edits, paths, test_files};

/// Git's own options, before the subcommand, that take a value.
const GLOBAL_WITH_VALUE: [&str; 5] = ["-C", "-c", "--git-dir", "--work-tree", "--namespace"];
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

/// A git command that is no dry run.
pub(crate) struct GitCommand<'a> {
    /// Git's own options, before the subcommand.
    pub globals: &'a [String],
    pub subcommand: &'a str,
    pub arguments: Arguments<'a>,
    /// Where it runs, after any `-C`.
    pub folder: String,
}

impl<'a> GitCommand<'a> {
    pub fn read(command: &Command<'a>) -> Option<Self> {
        let git = Some(command.invocation).filter(|it| it.program == "git")?;
        let rest = skip_options(git.arguments, &GLOBAL_WITH_VALUE);
        let globals = git.arguments.get(..git.arguments.len() - rest.len())?;
        let (subcommand, arguments) = rest.split_first()?;
        let subcommand = subcommand.as_str();
        let arguments = Arguments::read(arguments, subcommand);
        // For `commit`, `-n` skips hooks. For `push` and `rm` it is a dry run.
        let is_dry_run = arguments.has_long(&["--dry-run", "--help"])
            || (matches!(subcommand, "push" | "rm" | "mv" | "clean")
                && arguments.short.contains('n'));
        let mut folder = command.folder.to_owned();
        for [_, path] in globals.array_windows().filter(|[option, _]| option == "-C") {
            folder = paths::join(&folder, path);
        }
        (!is_dry_run).then_some(Self {
            globals,
            subcommand,
            arguments,
            folder,
        })
    }

    pub(super) fn steps(&self) -> Vec<GitStep> {
        let Arguments { operands, .. } = &self.arguments;
        match (self.subcommand, operands.first().copied()) {
            ("add", _) => vec![GitStep::Stage],
            ("commit", _) => vec![GitStep::Commit {
                amends: self.arguments.has_long(&["--amend"]),
            }],
            ("push", _) if self.pushes_a_branch() => vec![GitStep::Push],
            ("stash", None | Some("push" | "save")) if operands.len() < 2 => vec![GitStep::Stash],
            ("stash", Some("pop" | "apply")) => vec![GitStep::Unstash],
            ("reset", Some(commit)) if operands.len() == 1 => {
                let count: Option<usize> =
                    match commit.trim_start_matches("HEAD").trim_start_matches('@') {
                        "^" | "~" => Some(1),
                        back => back.strip_prefix('~').and_then(|count| count.parse().ok()),
                    };
                Vec::from_iter(count.map(GitStep::Undo))
            }
            ("restore" | "checkout", _)
                if self.arguments.short.is_empty() && self.arguments.long.is_empty() =>
            {
                let is_path = |word: &&str| {
                    word.contains('.') || word.ends_with('/') || self.subcommand == "restore"
                };
                let paths = operands.iter().filter(|word| **word != "HEAD");
                // With a commit, as in `git checkout main -- a.py`, the file may become anything.
                if !paths.clone().all(is_path) {
                    return Vec::new();
                }
                paths
                    .map(|path| GitStep::Restore(paths::join(&self.folder, path)))
                    .collect()
            }
            _ => Vec::new(),
        }
    }

    /// False for a push that only sends tags or deletes something.
    fn pushes_a_branch(&self) -> bool {
        let is_no_branch = |name: &&str| {
            let version: &str = name.trim_start_matches(['+', 'v']);
            name.starts_with(':')
                || name.contains("refs/tags/")
                || name.contains("refs/notes/")
                || (version.starts_with(|first: char| first.is_ascii_digit())
                    && (name.starts_with('v') || version.contains('.')))
        };
        if self.arguments.has_long(&["--delete"]) || self.arguments.short.contains('d') {
            return false;
        }
        match self.arguments.operands.get(1..).unwrap_or_default() {
            [] => !self.arguments.has_long(&["--tags"]),
            ["tag", _] => false,
            names => !names.iter().all(is_no_branch),
        }
    }

    /// `text` is the command as typed.
    pub(super) fn changes_to_files(&self, text: &str) -> Vec<Effect> {
        changes_to_files(self.subcommand, &self.arguments, &self.folder, text)
    }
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
        ("apply" | "am" | "cherry-pick" | "revert", _) => certain_edit(),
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
        ("stash", Some("list" | "show" | "drop" | "clear"))
        | ("submodule", None | Some("status" | "summary"))
        | ("lfs" | "sparse-checkout" | "bisect", Some("ls-files" | "status" | "list" | "log")) => {
            Vec::new()
        }
        ("reset", _) if !arguments.has_long(&["--hard", "--merge", "--keep"]) => Vec::new(),
        _ if LEAVE_FILES_ALONE.contains(subcommand) => Vec::new(),
        _ => possible_edit(),
    }
}

#[derive(Default)]
pub(crate) struct Arguments<'a> {
    /// The letters of all short options.
    pub short: String,
    pub long: Vec<&'a str>,
    pub operands: Vec<&'a str>,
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

    pub fn has_long(&self, options: &[&str]) -> bool {
        self.long
            .iter()
            .any(|option| options.contains(&option.split('=').next().unwrap_or(option)))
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
