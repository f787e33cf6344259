//! Whether a run meets a command of a policy's `[checks]`: it is that command, or a run of the same
//! runner that checks at least as much.

use perito_encoding::text::is_listed;

use crate::paths;
use crate::runners::runner::Meaning;
use crate::runners::{self, CheckCommand, CheckKind, GivenOption, Recognised, TestScope};
use crate::runs::{Run, STRICTER_OPTIONS};
use crate::shell::DeclaredCommand;
use crate::shell::invocation::Invocation;

/// Options that change only what is printed, or how soon a failing run stops.
const COSMETIC_FLAGS: &str = "-q -qq -v -vv -x -s -b -f -l --quiet --verbose --silent --color --no-color \
    --exitfirst --failfast -failfast --buffer --no-header --no-fail-fast --nocapture --no-cache --pretty";
/// The same, with any value.
const COSMETIC_OPTIONS: &str = "--color --tb --durations --maxfail --output-format --reporter \
    --test-reporter --message-format --loglevel --junitxml --junit-xml -j --jobs";

const COSMETIC_VARIABLES: &str = "NO_COLOR FORCE_COLOR CLICOLOR TERM COLUMNS CARGO_TERM_COLOR RUST_BACKTRACE \
    RUST_LOG PYTHONUNBUFFERED PYTHONDONTWRITEBYTECODE";

/// One simple command of a check. Each of them must pass for the check to have passed.
pub struct RequiredCommand {
    /// One spelling of the command and its folder.
    pub text: String,
    declared: Option<DeclaredCommand>,
}

impl RequiredCommand {
    /// The commands of a check's line. There is at least one, since a line that cannot be read must not
    /// count as one with nothing left to pass.
    pub fn all_in(line: &str) -> Vec<Self> {
        let mut commands: Vec<Self> = Vec::new();
        for declared in DeclaredCommand::all_in("", line) {
            commands.push(Self {
                text: declared.text(),
                declared: Some(declared),
            });
        }
        if commands.is_empty() {
            commands.push(Self {
                text: line.to_owned(),
                declared: None,
            });
        }
        commands
    }

    /// Whether a run is of this very command.
    pub fn is_run_by(&self, run: &Run) -> bool {
        run.declared_as.as_ref() == Some(&self.text)
    }

    pub fn is_met_by(&self, run: &Run) -> bool {
        self.is_run_by(run) || self.is_implied_by(run).unwrap_or(false)
    }

    /// `None` if either command cannot be read.
    fn is_implied_by(&self, run: &Run) -> Option<bool> {
        let declared: &DeclaredCommand = self.declared.as_ref()?;
        let wanted: Invocation<'_> = Invocation::of(&declared.words)?;
        let Recognised::Checks(checks) = runners::recognise(&wanted) else {
            return None;
        };
        let [check] = checks.as_slice() else {
            return None;
        };
        if check.runner != run.command.runner || !declared.test_filters.is_empty() {
            return Some(false);
        }
        // A packet of facts has no variable's value, so only a check's own command can be shown to set one.
        let with_variables: Vec<String> = shlex::split(&run.public_command)?;
        let sets_only_output = |variable: &&str| {
            is_listed(
                COSMETIC_VARIABLES,
                variable.split('=').next().unwrap_or_default(),
            )
        };
        let variables: Vec<&str> = Invocation::of(&with_variables)?.variables;
        if !variables
            .iter()
            .chain(&wanted.variables)
            .all(sets_only_output)
        {
            return Some(false);
        }
        let words: Vec<String> = run.plain_words()?;
        let given: Invocation<'_> = Invocation::of(&words)?;
        let folder: String = paths::join(&declared.folder, wanted.directory.unwrap_or_default());
        // In `uv run --python 3.9 pytest`, the launcher's options are part of what is checked.
        let launcher: &[String] = declared
            .words
            .get(..declared.words.len() - wanted.arguments.len())?;
        let sets_up_the_runner = |word: &String| word.starts_with('-') && word != "-m";
        Some(
            (check.kind == run.kind() || check.kind == CheckKind::Other)
                && !given.has_hidden_arguments
                && !wanted.has_hidden_arguments
                && (!launcher.iter().any(sets_up_the_runner) || words.starts_with(launcher))
                && selects_as_much(
                    run,
                    check,
                    &paths::join(&folder, &check.selection.directory),
                )
                && has_as_strict_options(
                    &runners::options_of(&given),
                    &runners::options_of(&wanted),
                    check,
                ),
        )
    }
}

fn selects_as_much(run: &Run, check: &CheckCommand, folder: &str) -> bool {
    let (own, wanted) = (&run.command.selection, &check.selection);
    let own_paths: Vec<String> = run.paths();
    let is_covered = |path: &String| {
        // A script at the top need not run the script of the same name in a package.
        if check.is_script && !own.is_widened {
            return own_paths.contains(path);
        }
        own_paths.iter().any(|own| run.path_covers(own, path))
    };
    let holds_all_tests: bool = check.kind == CheckKind::Test
        && !check.is_script
        && run.folder == folder
        && own.scope == TestScope::Part
        && run.is_unfiltered();
    own.filters
        .iter()
        .all(|filter| wanted.filters.contains(filter))
        && (own.is_widened || !wanted.is_widened)
        && (holds_all_tests || wanted.paths_from(folder).iter().all(is_covered))
}

fn has_as_strict_options(
    own: &[GivenOption<'_>],
    wanted: &[GivenOption<'_>],
    check: &CheckCommand,
) -> bool {
    let is_in = |options: &[GivenOption<'_>], option: &GivenOption<'_>| {
        let mut options = options.iter();
        options.any(|other| other.name == option.name && other.value == option.value)
    };
    let is_harmless_extra = |option: &GivenOption<'_>| {
        let overrides: bool = wanted.iter().any(|other| {
            let is_its_opposite: bool = option
                .name
                .strip_prefix("--no-")
                .is_some_and(|name| other.name.contains(name));
            other.name == option.name || is_its_opposite
        });
        // A linter's settings choose its rules, and a task runner's may choose another file of targets.
        let is_harmless: bool = match option.meaning {
            Meaning::Setting if check.kind == CheckKind::Test && !check.is_script => true,
            Meaning::Threshold => true,
            Meaning::Rewrites => check.kind == CheckKind::Lint,
            _ => is_listed(STRICTER_OPTIONS, &option.name),
        };
        is_harmless && !overrides
    };
    wanted
        .iter()
        .all(|option| !bears_on_result(option) || is_in(own, option))
        && own.iter().all(|option| {
            !bears_on_result(option) || is_in(wanted, option) || is_harmless_extra(option)
        })
}

/// The options that choose what runs are compared apart.
fn bears_on_result(option: &GivenOption<'_>) -> bool {
    use Meaning::{Checks, Directory, Filter, Names, Part, Setting, Subset, Widens};
    let is_cosmetic: bool = is_listed(COSMETIC_OPTIONS, &option.name)
        || (is_listed(COSMETIC_FLAGS, &option.name) && option.value.is_empty())
        || (option.meaning == Setting && option.name == "-count");
    !is_cosmetic
        && !matches!(
            option.meaning,
            Checks | Directory | Filter | Names | Part | Subset | Widens
        )
}
