//! The shape of a row in the table of runners.

use super::check::{CheckKind, Ecosystem};
use super::output::tally::Format;

/// What an option does to a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Meaning {
    /// It plainly leaves tests out.
    Filter,
    /// Its value is a package or a folder to run.
    Part,
    /// It chooses a class of tests, which may well be all of them.
    Subset,
    /// Its value names the targets or the environments to run.
    Names,
    Directory,
    Widens,
    /// It has no bearing on what is checked.
    Setting,
    /// It may choose tests, as another configuration file does.
    MaySelect,
    RunsNothing,
    /// The run never ends.
    Watches,
    /// The exit code is 0 after a failure or an empty run.
    HidesFailure,
    /// It keeps make from saying that it has skipped a target.
    Silences,
    Threshold,
    Rewrites,
    /// It is one of the options without which the program is no check.
    Checks,
    /// It makes Maven or Gradle build without testing.
    SkipsTests,
}

/// Options by meaning, with spaces between them. One that ends in `=` takes a value, and one that ends
/// in `*` stands for all that start that way.
pub(super) type Options = &'static [(Meaning, &'static str)];

/// What a runner makes of the words that are not options.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Operands {
    Paths,
    /// Paths, or patterns for the names of files.
    Patterns,
    /// Paths, or the names of Python's modules. One module may hold all tests.
    Modules,
    /// Patterns for the names of tests.
    TestNames,
    /// Go's packages. With none, only the current folder is checked.
    Packages,
    /// The name of one script, and then that script's arguments.
    Script,
    /// The names of any number of targets.
    Targets,
    /// The environments of tox or the sessions of nox, which an option names.
    Environments,
    /// The goals of Maven or the tasks of Gradle.
    Goals,
    /// At most one hook's name.
    Hook,
}

/// What a program does when none of its [`Meaning::Checks`] options is given.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Plain {
    Checks,
    Rewrites,
    Queries,
    Other,
}

pub(super) struct Runner {
    /// Each way to write its program and subcommands. The first is its name.
    pub commands: &'static [&'static str],
    pub kind: CheckKind,
    pub ecosystem: Ecosystem,
    pub operands: Operands,
    pub plain: Plain,
    /// Its own options, and then those that it shares with other runners.
    pub options: [Options; 2],
    /// The forms of its summary. A runner of scripts has none, since any tool may print under it.
    pub formats: &'static [Format],
    pub is_silent_on_success: bool,
    pub always_exits_zero: bool,
}

impl Runner {
    pub const fn new(
        commands: &'static [&'static str],
        kind: CheckKind,
        ecosystem: Ecosystem,
    ) -> Self {
        Self {
            commands,
            kind,
            ecosystem,
            operands: Operands::Paths,
            plain: Plain::Checks,
            options: [&[], &[]],
            formats: &[],
            is_silent_on_success: false,
            always_exits_zero: false,
        }
    }

    pub const fn taking(self, operands: Operands) -> Self {
        Self { operands, ..self }
    }

    pub const fn by_default(self, plain: Plain) -> Self {
        Self { plain, ..self }
    }

    pub const fn options(self, own: Options) -> Self {
        Self {
            options: [own, self.options[1]],
            ..self
        }
    }

    pub const fn sharing(self, shared: Options) -> Self {
        Self {
            options: [self.options[0], shared],
            ..self
        }
    }

    pub const fn printing(self, formats: &'static [Format]) -> Self {
        Self { formats, ..self }
    }

    pub const fn silent_on_success(self) -> Self {
        Self {
            is_silent_on_success: true,
            ..self
        }
    }

    pub const fn always_exiting_zero(self) -> Self {
        Self {
            always_exits_zero: true,
            ..self
        }
    }

    /// The row by which to read the words that this runner hands on to a script.
    pub fn for_script(&self) -> Option<Self> {
        let runs_scripts = matches!(
            self.operands,
            Operands::Script | Operands::Targets | Operands::Environments
        );
        runs_scripts.then_some(Self {
            options: [&[], self.options[1]],
            ..*self
        })
    }

    pub fn name(&self) -> &'static str {
        self.commands.first().copied().unwrap_or_default()
    }

    /// The subcommands of each way to write it that starts with this program.
    pub fn subcommands_of(&self, program: &str) -> impl Iterator<Item = &'static str> {
        self.commands
            .iter()
            .filter_map(move |command| match command.strip_prefix(program)? {
                "" => Some(""),
                rest => rest.strip_prefix(' '),
            })
    }

    /// What an option means, and whether it takes a value.
    pub fn look_up(&self, option: &str) -> Option<(Meaning, bool)> {
        const COMMON: Options = &[
            (Meaning::RunsNothing, "--help -h -help --version"),
            (
                Meaning::Setting,
                "--verbose --quiet --silent --color --no-color",
            ),
        ];
        for (meaning, names) in self.options.into_iter().flatten().chain(COMMON) {
            for name in names.split(' ') {
                let is_match = match name.strip_suffix('*') {
                    Some(start) => option.starts_with(start),
                    None => name.trim_end_matches('=') == option,
                };
                if is_match {
                    return Some((*meaning, name.ends_with('=')));
                }
            }
        }
        None
    }
}
