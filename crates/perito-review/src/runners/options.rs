//! Options that tools of several languages spell alike.

use super::runner::Meaning::{
    Checks, Filter, HidesFailure, Rewrites, RunsNothing, Setting, Threshold, Watches,
};
use super::runner::Options;

/// The options of linters that matter here, which most of them spell alike.
pub(crate) const LINTER: Options = &[
    (
        RunsNothing,
        "-V --init --print-config= --show-config --show-settings --show-files --list-msgs \
             --rules --env-info --generate*",
    ),
    (Watches, "--watch"),
    (
        HidesFailure,
        "--exit-zero --issues-exit-code= --no-error-on-unmatched-pattern",
    ),
    (
        Threshold,
        "--max-warnings= --deny-warnings --error-on-warnings",
    ),
    (Rewrites, "--fix --write --apply --apply-unsafe"),
    (
        Setting,
        "-c= -f= --config= --config-file= --rcfile= --format= --output-format= --ext= \
             --select= --ignore= --exclude= --max-line-length= --line-length= --python-version= \
             --timeout= --build-tags= --enable= --disable= --new-from-rev= --reporter= \
             --max-diagnostics=",
    ),
];

pub(crate) const FORMATTER: Options = &[
    (Checks, "--check --check-only"),
    (RunsNothing, "-V"),
    (Setting, "--config= --line-length= --ignore-path="),
];

/// What is assumed of the options that a script of unknown content is given.
pub(crate) const SCRIPT: Options = &[
    (Filter, "-k= -run= --filter="),
    (RunsNothing, "--list --dry-run --collect-only"),
    (Watches, "--watch"),
    (Rewrites, "--fix"),
    (Checks, "--check"),
    (Setting, "-v -q -x -s"),
];
