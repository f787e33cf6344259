//! The declaration of a runner: a tool that checks code, or that runs scripts which do.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::check::CheckKind;
use super::lines::{OutputLine, first_word};
use super::tally::Tally;
use crate::languages::{LANGUAGES, Language};

/// What an option does to a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    /// It plainly leaves tests out: `pytest -k refund`.
    Filter,
    /// Its value is a package or a folder to run: `cargo test -p shop`.
    Part,
    /// It chooses a class of tests, which may well be all of them: `go test -short`.
    Subset,
    /// Its value names the targets or the environments to run: `tox -e lint`.
    Names,
    /// Its value is the folder to run in: `make -C api`.
    Directory,
    /// It asks for more than a plain run may do: `cargo test --workspace`.
    Widens,
    /// It has no bearing on what is checked: `pytest -q`.
    Setting,
    /// It may choose tests, as another configuration file does.
    MaySelect,
    /// Nothing is checked: `pytest --collect-only`.
    RunsNothing,
    /// The run never ends.
    Watches,
    /// The exit code is 0 after a failure or an empty run: `ruff --exit-zero`.
    HidesFailure,
    /// It keeps make from saying that it has skipped a target.
    Silences,
    /// It can fail a run whose summary reads as a pass: `pytest --cov-fail-under=90`.
    Threshold,
    /// It also changes files: `eslint --fix`.
    Rewrites,
    /// It makes the program a check, as `--check` does for `black`, which otherwise rewrites files.
    Checks,
    /// It makes Maven or Gradle build without testing.
    SkipsTests,
}

/// Options by meaning, with spaces between them. One that ends in `=` takes a value, and one that ends
/// in `*` stands for all that start that way. `-count=0` gives one value a meaning of its own. An
/// option that is not listed may choose tests.
pub(crate) type Options = &'static [(Meaning, &'static str)];

/// What a runner makes of the words that are not options.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operands {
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
pub enum DefaultUse {
    Checks,
    Rewrites,
    /// It checks nothing and changes nothing.
    Queries,
    /// It may do anything, as `node` does without `--test`.
    Other,
}

/// Adds what some lines of output say to a tally.
pub(crate) type Reader = fn(&[OutputLine<'_>], &mut Tally);

/// How a runner's own summary is read.
#[derive(Clone, Copy)]
pub enum Summary {
    /// Only its exit code is read.
    None,
    /// It is read only where the command names this runner.
    Plain(Reader),
    /// No other output looks like it, so it is also looked for under `make test` and in git hooks.
    Distinctive(Reader),
}

/// How a runner of [`Operands::Targets`] reads its words.
#[derive(Clone, Copy)]
pub struct Targets {
    /// The name of the target that runs when none is given, and what it is taken for.
    pub default: Option<(&'static str, &'static str)>,
    /// Targets that by convention run the tests, whatever else they check.
    pub runs_tests: &'static [&'static str],
    pub later_words: LaterWords,
    /// Whether options reach a target only after `--`.
    pub options_need_dashes: bool,
    /// A word that limits the targets to some packages, as in `nx affected -t test`.
    pub narrowing_word: Option<&'static str>,
}

/// What the words after the first target are.
#[derive(Clone, Copy)]
pub enum LaterWords {
    /// `make lint test`
    Targets,
    /// `just lint test`, but `just test tests/api`.
    TargetsIfNamedLikeChecks,
    /// `mise run test api ::: lint`
    ArgumentsUntil(&'static str),
}

impl Targets {
    pub const PLAIN: Self = Self {
        default: None,
        runs_tests: &[],
        later_words: LaterWords::Targets,
        options_need_dashes: true,
        narrowing_word: None,
    };
}

#[derive(Clone, Copy)]
pub struct Runner {
    /// Each way to write its program and subcommands. The first is its name. Of the runners that match
    /// a command, the one with the most subcommands counts.
    pub commands: &'static [&'static str],
    pub language: &'static Language,
    pub kind: CheckKind,
    pub operands: Operands,
    pub targets: Targets,
    pub default_use: DefaultUse,
    pub options: Options,
    /// The options that it has in common with other runners. A runner of scripts hands these on.
    pub shared_options: Options,
    pub summary: Summary,
    /// Whether it prints nothing when it passes and something when it fails, as `tsc` does.
    pub is_silent_on_success: bool,
    /// Whether it exits with 0 even when it finds a fault, as `gofmt -l` does.
    pub always_exits_zero: bool,
    /// Whether a failed step of any name, such as `py312` or `cart.o`, fails the whole run.
    pub stops_at_any_step: bool,
    /// How its last line starts when, and only when, it exits with 0.
    pub last_words_on_success: Option<&'static str>,
    /// The other runners whose tests it finds too, as pytest finds unittest's.
    pub runs_tests_of: &'static [&'static str],
}

/// A way to write a runner: its subcommands, after its program.
pub(crate) type Spelling = (&'static str, &'static Runner);

/// Every runner, in the order of the registry.
pub(crate) fn all() -> impl Iterator<Item = &'static Runner> {
    LANGUAGES
        .iter()
        .flat_map(|language| language.runners)
        .copied()
}

/// The runners that start with a program, those with the most subcommands first.
pub(crate) fn of_program(program: &str) -> &'static [Spelling] {
    static BY_PROGRAM: LazyLock<HashMap<&str, Vec<Spelling>>> = LazyLock::new(|| {
        let mut by_program: HashMap<&str, Vec<Spelling>> = HashMap::new();
        for runner in all() {
            for command in runner.commands {
                let (program, subcommands) = command.split_once(' ').unwrap_or((command, ""));
                by_program
                    .entry(program)
                    .or_default()
                    .push((subcommands, runner));
            }
        }
        for spellings in by_program.values_mut() {
            spellings.sort_by_key(|(subcommands, _)| {
                std::cmp::Reverse(subcommands.split_whitespace().count())
            });
        }
        by_program
    });
    BY_PROGRAM.get(program).map_or(&[], Vec::as_slice)
}

/// The runner that has this name.
pub(crate) fn named(name: &str) -> Option<&'static Runner> {
    of_program(first_word(name))
        .iter()
        .map(|(_, runner)| *runner)
        .find(|runner| runner.name() == name)
}

impl Runner {
    /// A runner that takes paths, has no known option, and of which only the exit code is read.
    pub const fn new(language: &'static Language, kind: CheckKind) -> Self {
        Self {
            commands: &[],
            language,
            kind,
            operands: Operands::Paths,
            targets: Targets::PLAIN,
            default_use: DefaultUse::Checks,
            options: &[],
            shared_options: &[],
            summary: Summary::None,
            is_silent_on_success: false,
            always_exits_zero: false,
            stops_at_any_step: false,
            last_words_on_success: None,
            runs_tests_of: &[],
        }
    }

    /// The declaration by which to read the words that this runner hands on to a script.
    pub fn for_script(&self) -> Option<Self> {
        let runs_scripts = matches!(
            self.operands,
            Operands::Script | Operands::Targets | Operands::Environments
        );
        runs_scripts.then_some(Self {
            options: &[],
            ..*self
        })
    }

    pub fn name(&self) -> &'static str {
        self.commands.first().copied().unwrap_or_default()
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
        for (meaning, names) in [self.options, self.shared_options, COMMON]
            .into_iter()
            .flatten()
        {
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
