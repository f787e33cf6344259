//! The programs that run a package's scripts. What a script checks is told from its name.

use super::{JAVASCRIPT, JAVASCRIPT_TESTS};
use crate::runners::CheckKind::Other;
use crate::runners::runner::Meaning::{
    Directory, HidesFailure, Names, Part, RunsNothing, Setting, Subset, Widens,
};
use crate::runners::runner::{DefaultUse, LaterWords, Operands, Runner, Targets};

pub(super) static NPM: Runner = Runner {
    commands: &["npm", "npm run", "npm run-script"],
    operands: Operands::Script,
    options: &[
        (Part, "-w= --workspace="),
        (Directory, "-C= --prefix="),
        (Widens, "-ws --workspaces"),
        (HidesFailure, "--if-present"),
        (RunsNothing, "-v"),
        (Setting, "-s -q --loglevel="),
    ],
    shared_options: JAVASCRIPT_TESTS,
    ..Runner::new(&JAVASCRIPT, Other)
};

pub(super) static OTHER_PACKAGE_MANAGERS: Runner = Runner {
    commands: &[
        "npm",
        "pnpm",
        "pnpm run",
        "pnpm exec",
        "bun",
        "bun run",
        "yarn",
        "yarn run",
        "yarn workspaces run",
        "yarn workspaces foreach",
        "yarn workspaces foreach run",
        "node --run",
        "deno task",
        "lerna run",
    ],
    operands: Operands::Script,
    options: &[
        (Part, "-F= --filter= --scope="),
        (Directory, "-C= --dir= --cwd="),
        (Widens, "-r -A --recursive --workspaces --all"),
        (HidesFailure, "--if-present"),
        (
            Setting,
            "-s -w --workspace-root --bun --parallel --stream --no-bail --elide-lines= \
             --env-file=",
        ),
    ],
    shared_options: JAVASCRIPT_TESTS,
    ..Runner::new(&JAVASCRIPT, Other)
};

pub(super) static TURBO: Runner = Runner {
    commands: &["turbo", "turbo run"],
    operands: Operands::Targets,
    options: &[
        (Part, "-F= --filter="),
        (Subset, "--affected"),
        (Directory, "--cwd="),
        (RunsNothing, "--dry --dry-run --graph"),
        (
            Setting,
            "--force --continue --parallel --concurrency= --output-logs= --log-order= --ui=",
        ),
    ],
    shared_options: JAVASCRIPT_TESTS,
    ..Runner::new(&JAVASCRIPT, Other)
};

pub(super) static NX: Runner = Runner {
    commands: &["nx", "nx run", "nx run-many"],
    operands: Operands::Targets,
    options: &[
        (Names, "-t= --target= --targets="),
        (Part, "-p= --projects="),
        (Setting, "--all --skip-nx-cache --parallel= --output-style="),
    ],
    shared_options: JAVASCRIPT_TESTS,
    targets: Targets {
        later_words: LaterWords::TargetsIfNamedLikeChecks,
        narrowing_word: Some("affected"),
        ..Targets::PLAIN
    },
    ..Runner::new(&JAVASCRIPT, Other)
};

/// Subcommands that check nothing.
pub(super) static QUERIES: Runner = Runner {
    commands: &[
        "vitest watch",
        "vitest dev",
        "vitest list",
        "vitest bench",
        "nx show",
        "nx graph",
    ],
    default_use: DefaultUse::Queries,
    ..Runner::new(&JAVASCRIPT, Other)
};

/// Commands that are named like scripts.
pub(super) static INSTALLS: Runner = Runner {
    commands: &["npm ci", "pnpm ci", "bun ci", "yarn check", "vitest init"],
    default_use: DefaultUse::Other,
    ..Runner::new(&JAVASCRIPT, Other)
};
