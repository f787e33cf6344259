//! Task runners and git hook managers. What a target checks is told from its name.

use super::ANY;
use crate::runners::CheckKind::Other;
use crate::runners::options::SCRIPT;
use crate::runners::runner::Meaning::{
    Directory, HidesFailure, Part, RunsNothing, Setting, Silences, Watches, Widens,
};
use crate::runners::runner::{DefaultUse, LaterWords, Operands, Runner, Targets};

pub(super) static MAKE: Runner = Runner {
    commands: &["make", "gmake"],
    operands: Operands::Targets,
    options: &[
        (Directory, "-C= --directory="),
        (
            RunsNothing,
            "-n -q -t -v --dry-run --just-print --question --touch",
        ),
        (HidesFailure, "-i --ignore-errors"),
        (Silences, "-s --silent --quiet"),
        (
            Setting,
            "-k -B -j -j* -f= --file= --jobs --keep-going --no-print-directory",
        ),
    ],
    targets: Targets {
        default: Some(("all", "build")),
        runs_tests: &["check"],
        ..Targets::PLAIN
    },
    stops_at_any_step: true,
    ..Runner::new(&ANY, Other)
};

pub(super) static JUST: Runner = Runner {
    commands: &["just"],
    operands: Operands::Targets,
    options: &[
        (Directory, "-d= --working-directory="),
        (
            RunsNothing,
            "-n -l -s --dry-run --list --show --summary --dump",
        ),
        (Setting, "-q -f= --justfile="),
    ],
    shared_options: SCRIPT,
    targets: Targets {
        later_words: LaterWords::TargetsIfNamedLikeChecks,
        options_need_dashes: false,
        ..Targets::PLAIN
    },
    ..Runner::new(&ANY, Other)
};

pub(super) static TASK: Runner = Runner {
    commands: &["task"],
    operands: Operands::Targets,
    options: &[
        (Directory, "-d= --dir="),
        (RunsNothing, "-n -l -a --dry --list-all --summary --status"),
        (Watches, "-w"),
        (Setting, "-s -f -p -t= --force --parallel --taskfile="),
    ],
    shared_options: SCRIPT,
    ..Runner::new(&ANY, Other)
};

pub(super) static MISE: Runner = Runner {
    commands: &["mise", "mise run", "mise r"],
    last_words_on_success: Some("Finished in "),
    operands: Operands::Targets,
    options: &[
        (Directory, "-C= --cd="),
        (RunsNothing, "-n"),
        (Setting, "-f -j= -E= --force --raw --jobs= --output="),
    ],
    shared_options: SCRIPT,
    targets: Targets {
        later_words: LaterWords::ArgumentsUntil(":::"),
        options_need_dashes: false,
        ..Targets::PLAIN
    },
    ..Runner::new(&ANY, Other)
};

pub(super) static PRE_COMMIT: Runner = Runner {
    commands: &["pre-commit", "pre-commit run", "prek", "prek run"],
    operands: Operands::Hook,
    options: &[
        (Widens, "-a --all-files"),
        (Part, "--files="),
        (RunsNothing, "--dry-run"),
        (
            Setting,
            "-v -c= --config= --hook-stage= --from-ref= --to-ref= --show-diff-on-failure",
        ),
    ],
    stops_at_any_step: true,
    ..Runner::new(&ANY, Other)
};

pub(super) static LEFTHOOK: Runner = Runner {
    commands: &["lefthook", "lefthook run"],
    operands: Operands::Hook,
    options: &[(Widens, "--all-files")],
    stops_at_any_step: true,
    ..Runner::new(&ANY, Other)
};

/// Subcommands that check nothing.
pub(super) static QUERIES: Runner = Runner {
    commands: &["mise tasks"],
    default_use: DefaultUse::Queries,
    ..Runner::new(&ANY, Other)
};
