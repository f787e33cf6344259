//! What is known about a command that runs a check, and about a summary that a runner printed.

use serde::{Deserialize, Serialize};

use super::names::Name;
use crate::languages::{ANY, Language};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum CheckKind {
    Test,
    Lint,
    Typecheck,
    Format,
    Build,
    /// An umbrella script that may run checks of any kind, such as `make check` or `mise run ci`.
    Other,
}

impl CheckKind {
    pub(crate) fn title(self) -> &'static str {
        match self {
            Self::Test => "Tests",
            Self::Lint => "Lint",
            Self::Typecheck => "Type check",
            Self::Format => "Format check",
            Self::Build => "Build",
            Self::Other => "Check",
        }
    }
}

/// What a simple command is, as far as checks go.
#[derive(Debug, PartialEq, Eq)]
pub enum Recognised {
    /// It runs these checks: one, unless it names several targets.
    Checks(Vec<CheckCommand>),
    /// It is a runner that checks nothing and changes nothing, as with `--version` or `--collect-only`.
    Query,
    /// It is a formatter or a generator that rewrites files and checks nothing, such as `cargo fmt`.
    Rewrite,
    Other,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CheckCommand {
    pub kind: CheckKind,
    pub language: &'static Language,
    /// The tool, or the task runner and its script, without options: `pytest`, `go test`, `make lint`.
    /// All of JavaScript's package managers are called `npm`, so `pnpm run test` is `npm test`.
    pub runner: String,
    /// Whether it is a script or a target, whose name only suggests which tools it runs.
    pub is_script: bool,
    /// Whether it is a target that by convention also runs the tests, as `make check` is.
    pub may_run_tests: bool,
    pub selection: Selection,
    /// Whether an exit code of 0 may hide a failure or an empty run, as with `--exit-zero`,
    /// `--if-present` or `--passWithNoTests`. Then only a printed summary can show a pass.
    pub exit_zero_is_no_proof: bool,
    /// Whether it also rewrites files, as `eslint --fix` does.
    pub rewrites_files: bool,
    /// Whether the tool prints nothing when it passes and something when it fails, as `tsc` does.
    pub is_silent_on_success: bool,
    /// Whether it would skip its target without a word, as `make -s` does.
    pub is_silenced: bool,
    /// Whether an option such as `--cov-fail-under` can fail a run whose last line reads as a pass.
    pub has_threshold: bool,
}

impl CheckCommand {
    /// A check that a producer recorded, by a command that we do not know.
    pub fn unrecognised(kind: CheckKind, command: &str) -> Self {
        Self::script(kind, &ANY, command.to_owned())
    }

    /// Whether it is a script such as `test:cargo`, whose name suggests that there are others beside it.
    pub fn is_for_one_language(&self) -> bool {
        let script: &str = self.runner.split_once(' ').map_or("", |(_, script)| script);
        self.is_script && Name::new(script).names_a_language()
    }

    /// Takes in a `NAME=value` of its environment that may choose tests.
    pub fn filter_by_variable(&mut self, assignment: &str) {
        self.selection
            .add_filter(assignment.to_owned(), TestScope::Unknown);
    }

    pub(super) fn script(kind: CheckKind, language: &'static Language, runner: String) -> Self {
        Self {
            kind,
            language,
            runner,
            is_script: true,
            may_run_tests: false,
            selection: Selection::default(),
            exit_zero_is_no_proof: false,
            rewrites_files: false,
            is_silent_on_success: false,
            is_silenced: false,
            has_threshold: false,
        }
    }
}

/// How many of the project's tests a run takes in, from the most to the fewest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum TestScope {
    /// Nothing shows that it leaves any out.
    #[default]
    Whole,
    /// An option or a word that Perito does not know, which may choose tests.
    Unknown,
    /// A folder, a package or a script such as `test:unit`, which may well hold them all.
    Part,
    /// It plainly leaves some out.
    Filtered,
}

/// What a check's arguments choose to run.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Selection {
    /// The folder that an option sends the runner to, as with `make -C` or `npm --prefix`.
    pub directory: String,
    /// The paths and packages that it names, without `./` and `/...`. Each adds to what is run.
    pub parts: Vec<String>,
    /// The options that take from what is run, each with its value.
    pub filters: Vec<String>,
    /// Whether it asks for more than a plain run may do, such as every package of a workspace.
    pub is_widened: bool,
    pub scope: TestScope,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SummaryOutcome {
    Passed,
    Failed,
    /// It found no test, or skipped them all.
    RanNothing,
    /// What is visible passed, but the lines that would show a failure may have been cut off.
    PassedInPart,
}

/// What one runner's own summary says, over all of the output that was read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RunnerSummary {
    pub kind: CheckKind,
    pub language: &'static Language,
    /// The runner that printed it. It is empty for a task runner's steps.
    pub runner: &'static str,
    pub outcome: SummaryOutcome,
    /// How many tests failed.
    pub failed: u64,
    /// How many tests passed, where the runner counts them.
    pub passed: Option<u64>,
    /// The names of the first few tests that failed, as they are written in the source.
    pub failed_tests: Vec<String>,
}
