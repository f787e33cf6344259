//! The tools that belong to no one language. A task runner such as `make` may run those of any.

mod other_languages;
mod tasks;

use perito_encoding::text::is_listed;

use super::Language;
use crate::shell::invocation::{Launcher, Start};

pub(crate) static ANY: Language = Language {
    name: "any",
    is_compiled: true,
    configuration_files: &[
        "Makefile",
        "justfile",
        "Taskfile.",
        "mise.toml",
        ".mise.toml",
        ".gitlab-ci.yml",
    ],
    start_failures: &[
        "command not found",
        "is not recognized as",
        "No justfile found",
        "No rule to make target",
        "no task ",
        "cannot change directory to",
        "cd: ",
    ],
    option_variables: &["SKIP"],
    variable_selects_tests: |name, value| {
        name == "MAKEFLAGS"
            && value
                .split_whitespace()
                .any(skips_recipes_or_ignores_errors)
    },
    queries: &[
        ("docker", "ps images logs inspect info"),
        ("perito", "verify show review status seal gate"),
    ],
    launchers: &[
        Launcher {
            commands: &["exec", "nohup", "command", "builtin", "stdbuf", "asdf exec"],
            ..Launcher::PLAIN
        },
        Launcher {
            commands: &["time"],
            with_value: "-f -o --format --output",
            ..Launcher::PLAIN
        },
        Launcher {
            commands: &["sudo"],
            with_value: "-u -g --user --group",
            directory_options: "-D --chdir",
            ..Launcher::PLAIN
        },
        Launcher {
            commands: &["env"],
            with_value: "-u --unset",
            directory_options: "-C --chdir",
            ..Launcher::PLAIN
        },
        Launcher {
            commands: &["nice", "ionice"],
            with_value: "-n -c --adjustment",
            ..Launcher::PLAIN
        },
        Launcher {
            commands: &["timeout", "gtimeout"],
            with_value: "-s -k --signal --kill-after",
            start: Start::AfterOperand,
            ..Launcher::PLAIN
        },
        Launcher {
            commands: &["xargs"],
            with_value: "-n -I -P -L -d -a",
            ..Launcher::PLAIN
        },
        Launcher {
            commands: &["xvfb-run"],
            with_value: "-n -s --server-args",
            ..Launcher::PLAIN
        },
        Launcher {
            commands: &["direnv exec"],
            start: Start::AfterOperand,
            ..Launcher::PLAIN
        },
        Launcher {
            commands: &["mise exec", "mise x"],
            with_value: "-E --env",
            directory_options: "-C --cd",
            start: Start::After(&["--"]),
        },
        Launcher {
            commands: &["perito run"],
            start: Start::After(&["--"]),
            ..Launcher::PLAIN
        },
        Launcher {
            commands: &["dotenv run", "dotenv"],
            with_value: "-e -f -v",
            ..Launcher::PLAIN
        },
        Launcher {
            commands: &["nix develop", "nix shell"],
            start: Start::After(&["-c", "--command"]),
            ..Launcher::PLAIN
        },
        Launcher {
            commands: &["rtk proxy", "rtk test", "rtk err", "rtk summary", "rtk"],
            ..Launcher::PLAIN
        },
    ],
    runners: &[
        &other_languages::CTEST,
        &other_languages::BAZEL,
        &tasks::MAKE,
        &tasks::JUST,
        &tasks::TASK,
        &tasks::MISE,
        &tasks::PRE_COMMIT,
        &tasks::LEFTHOOK,
        &tasks::QUERIES,
    ],
    ..Language::PLAIN
};

/// In `MAKEFLAGS`, options of one letter may be run together, and need no dash.
fn skips_recipes_or_ignores_errors(word: &str) -> bool {
    const LONG_OPTIONS: &str = "--dry-run --just-print --recon --question --touch --ignore-errors";
    let letters = word.strip_prefix('-').unwrap_or(word);
    let is_cluster = letters.chars().all(|letter| "BeiknqrRstw".contains(letter));
    is_listed(LONG_OPTIONS, word) || (is_cluster && letters.contains(['n', 'q', 't', 'i']))
}
