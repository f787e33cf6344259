//! Decides which checks a simple command runs.

use perito_encoding::text::is_listed;

use super::arguments::{Arguments, GivenOption, Operand, is_source_file};
use super::check::{CheckCommand, CheckKind, Recognised, TestScope};
use super::names::{Name, Purpose};
use super::options::SCRIPT;
use super::runner::{self, DefaultUse, LaterWords, Meaning, Operands, Runner};
use super::variables::{assignment_may_select_tests, may_hold_unknown_options};
use crate::languages::{self, ANY, LANGUAGES};
use crate::shell::invocation::Invocation;

/// A script that is run by its path.
static LOCAL_SCRIPT: Runner = Runner {
    commands: &["script"],
    shared_options: SCRIPT,
    ..Runner::new(&ANY, CheckKind::Other)
};

/// Each target's check holds a copy of the selection, so this keeps the work linear.
const MOST_TARGETS: usize = 16;

pub(crate) fn recognise(invocation: &Invocation<'_>) -> Recognised {
    let mut recognised = match find_runner(invocation.program, invocation.arguments) {
        Some((runner, arguments)) => of_runner(runner, arguments, invocation.arguments),
        None => of_local_script(invocation),
    };
    if let Recognised::Checks(checks) = &mut recognised {
        let sets_options = invocation.variables.iter().any(|variable| {
            variable
                .split_once('=')
                .is_some_and(|(name, _)| may_hold_unknown_options(name))
        });
        let mut filters: Vec<&str> = invocation.variables.clone();
        filters.retain(|variable| assignment_may_select_tests(variable));
        for check in checks {
            for filter in &filters {
                check.filter_by_variable(filter);
            }
            if sets_options || invocation.has_hidden_arguments {
                check.selection.narrow_to(TestScope::Unknown);
            }
        }
    }
    recognised
}

/// The options of a command that runs a check.
pub(crate) fn options_of<'a>(invocation: &Invocation<'a>) -> Vec<GivenOption<'a>> {
    match find_runner(invocation.program, invocation.arguments) {
        Some((_, arguments)) => arguments.options,
        None => Arguments::read(&LOCAL_SCRIPT, invocation.arguments).options,
    }
}

/// The runner of a command, and its arguments without the subcommands.
fn find_runner<'a>(program: &str, words: &'a [String]) -> Option<(&'static Runner, Arguments<'a>)> {
    runner::of_program(program)
        .iter()
        .find_map(|(subcommands, runner)| {
            let mut arguments = Arguments::read(runner, words);
            // A subcommand that is spelt as an option, as in `node --run`, is no operand.
            if !subcommands.starts_with("--") || words.first()? != subcommands {
                let count = arguments.starts_with(subcommands)?;
                arguments.operands.drain(..count);
            }
            Some((*runner, arguments))
        })
}

fn of_runner(runner: &Runner, arguments: Arguments<'_>, words: &[String]) -> Recognised {
    match runner.operands {
        Operands::Script => of_package_script(runner, arguments, words),
        _ if runner.default_use == DefaultUse::Other && !arguments.has(Meaning::Checks) => {
            Recognised::Other
        }
        _ if runs_nothing(&arguments) => Recognised::Query,
        Operands::Targets => of_targets(runner, arguments),
        Operands::Environments => of_environments(runner, arguments),
        Operands::Goals => of_goals(runner, arguments),
        Operands::Hook => of_hook(runner, arguments, words),
        _ => of_tool(runner, &arguments),
    }
}

fn runs_nothing(arguments: &Arguments<'_>) -> bool {
    arguments.has(Meaning::RunsNothing) || arguments.has(Meaning::Watches)
}

fn of_tool(runner: &Runner, arguments: &Arguments<'_>) -> Recognised {
    let is_asked_to_check = arguments.has(Meaning::Checks);
    match runner.default_use {
        _ if runner.kind == CheckKind::Format && arguments.has(Meaning::Rewrites) => {
            Recognised::Rewrite
        }
        DefaultUse::Rewrites if !is_asked_to_check => Recognised::Rewrite,
        DefaultUse::Queries if !is_asked_to_check => Recognised::Query,
        _ => Recognised::Checks(vec![check_of(runner, arguments)]),
    }
}

fn check_of(runner: &Runner, arguments: &Arguments<'_>) -> CheckCommand {
    CheckCommand {
        kind: runner.kind,
        language: runner.language,
        runner: runner.name().to_owned(),
        is_script: false,
        may_run_tests: false,
        selection: arguments.selection(runner.operands),
        exit_zero_is_no_proof: runner.always_exits_zero || arguments.has(Meaning::HidesFailure),
        rewrites_files: arguments.has(Meaning::Rewrites),
        is_silent_on_success: runner.is_silent_on_success,
        is_silenced: arguments.has(Meaning::Silences),
        has_threshold: arguments.has(Meaning::Threshold),
    }
}

/// What running these scripts or targets does, going by their names.
fn of_names(runner: &Runner, arguments: &Arguments<'_>, names: &[&str]) -> Recognised {
    let mut checks = Vec::new();
    let mut otherwise = Recognised::Other;
    for written in names.iter().take(MOST_TARGETS) {
        let name = Name::new(written);
        let kind = match name.purpose() {
            Purpose::Check(kind) => kind,
            Purpose::Rewrite if arguments.has(Meaning::Checks) => CheckKind::Format,
            Purpose::Rewrite => {
                otherwise = Recognised::Rewrite;
                continue;
            }
            Purpose::Watch if names.len() == 1 => return Recognised::Query,
            Purpose::Watch | Purpose::Unknown => continue,
        };
        let mut check = check_of(runner, arguments);
        check.kind = kind;
        check.runner = format!("{} {written}", runner.name())
            .trim_start()
            .to_owned();
        check.is_script = true;
        check.may_run_tests = runner.targets.runs_tests.contains(written);
        check.rewrites_files |= name.rewrites_files() || otherwise == Recognised::Rewrite;
        check.selection.narrow_to(name.scope());
        checks.push(check);
    }
    if checks.is_empty() {
        otherwise
    } else {
        Recognised::Checks(checks)
    }
}

fn of_package_script(
    runner: &Runner,
    mut arguments: Arguments<'_>,
    words: &[String],
) -> Recognised {
    let mut workspace = None;
    if let [first, package, _, ..] = arguments.operands[..]
        && first.word == "workspace"
    {
        workspace = Some(package.word);
        let taken = if arguments
            .operands
            .get(2)
            .is_some_and(|next| next.word == "run")
        {
            3
        } else {
            2
        };
        arguments.operands.drain(..taken);
    }
    if arguments.operands.is_empty() {
        return if runs_nothing(&arguments) {
            Recognised::Query
        } else {
            Recognised::Other
        };
    }
    let script = arguments.operands.remove(0);
    let mut recognised = if let Some(tool) = of_installed_tool(runner, script, words) {
        tool
    } else if is_source_file(script.word) {
        Recognised::Other
    } else {
        let name = if script.word == "t" {
            "test"
        } else {
            script.word
        };
        // Vitest's subcommand, handed on by the script, is no pattern.
        arguments.operands.retain(|operand| operand.word != "run");
        match of_names(runner, &arguments, &[name]) {
            Recognised::Checks(_) | Recognised::Rewrite if runs_nothing(&arguments) => {
                Recognised::Query
            }
            recognised => recognised,
        }
    };
    if let (Some(package), Recognised::Checks(checks)) = (workspace, &mut recognised) {
        for check in checks {
            check.selection.add_part(package, TestScope::Part);
        }
    }
    recognised
}

/// A package manager runs an installed tool by its name, as in `pnpm --filter web vitest run`.
fn of_installed_tool(manager: &Runner, tool: Operand<'_>, words: &[String]) -> Option<Recognised> {
    let (before, after) = (words.get(..tool.position)?, words.get(tool.position + 1..)?);
    let (runner, mut arguments) = find_runner(tool.word, after)?;
    if runner.language != manager.language || runner.operands == Operands::Script {
        return None;
    }
    arguments
        .options
        .extend(Arguments::read(manager, before).options);
    Some(of_runner(runner, arguments, after))
}

fn of_targets(runner: &Runner, mut arguments: Arguments<'_>) -> Recognised {
    // Nx can name its targets in an option.
    let named = arguments
        .options
        .extract_if(.., |option| option.meaning == Meaning::Names);
    let mut targets: Vec<&str> = named.flat_map(|option| option.value.split(',')).collect();
    let mut expects_target = true;
    let mut is_affected_only = false;
    arguments.operands.retain(|operand| {
        let word = operand.word;
        let is_argument = match runner.targets.later_words {
            LaterWords::ArgumentsUntil(separator) if word == separator => {
                expects_target = true;
                return false;
            }
            _ if runner.targets.narrowing_word == Some(word) => {
                is_affected_only = true;
                return false;
            }
            _ if operand.follows_dashes || word.contains('=') || word.parse::<u32>().is_ok() => {
                true
            }
            LaterWords::Targets => false,
            LaterWords::TargetsIfNamedLikeChecks => {
                !expects_target && (word.contains(['/', '.']) || !is_plain_check(word))
            }
            LaterWords::ArgumentsUntil(_) => !expects_target,
        };
        if !is_argument {
            targets.extend(word.split(','));
            expects_target = false;
        }
        is_argument
    });
    if let Some((name, taken_for)) = runner.targets.default
        && (targets.is_empty() || targets == [name])
    {
        targets = vec![taken_for];
    }
    let mut recognised = of_names(runner, &arguments, &targets);
    if is_affected_only && let Recognised::Checks(checks) = &mut recognised {
        for check in checks {
            check.selection.narrow_to(TestScope::Part);
        }
    }
    recognised
}

/// Whether a word names a check and nothing else, unlike `test_refund`.
fn is_plain_check(word: &str) -> bool {
    let name = Name::new(word);
    name.kind().is_some() && name.scope() != TestScope::Unknown
}

fn of_environments(runner: &Runner, mut arguments: Arguments<'_>) -> Recognised {
    let named = arguments
        .options
        .extract_if(.., |option| option.meaning == Meaning::Names);
    let mut names: Vec<&str> = named.flat_map(|option| option.value.split(',')).collect();
    let more = arguments
        .operands
        .extract_if(.., |operand| !operand.follows_dashes);
    names.extend(more.map(|operand| operand.word));
    if names.is_empty() {
        return Recognised::Checks(vec![check_of(runner, &arguments)]);
    }
    // An environment that is named after an interpreter, such as `py312-django5`, runs the tests.
    for name in &mut names {
        let version = name.trim_start_matches("py");
        let is_interpreter =
            version.is_empty() || version.starts_with(|c: char| c.is_ascii_digit());
        if is_interpreter && CheckKind::from_name(name).is_none() {
            *name = "test";
        }
    }
    names.dedup();
    of_names(runner, &arguments, &names)
}

fn of_goals(runner: &Runner, mut arguments: Arguments<'_>) -> Recognised {
    let goals = std::mem::take(&mut arguments.operands);
    let skips_tests = arguments.options.iter().any(|option| {
        let task = option.value.rsplit(':').next().unwrap_or_default();
        option.meaning == Meaning::SkipsTests && matches!(task, "" | "true" | "test" | "check")
    });
    let mut checks: Vec<CheckCommand> = Vec::new();
    let mut otherwise = Recognised::Other;
    for goal in goals.iter().take(MOST_TARGETS) {
        let (project, task) = goal.word.rsplit_once(':').unwrap_or(("", goal.word));
        let is_plugin = runner.name() == "mvn" && !project.is_empty();
        let name = Name::new(if is_plugin { goal.word } else { task });
        let runs_everything = !is_plugin && is_listed("check build verify package install", task);
        let only_compiles = task.starts_with("compile")
            || is_listed("test-compile testCompile testClasses classes jar", task);
        let kind = match name.purpose() {
            _ if runs_everything => CheckKind::Test,
            _ if only_compiles => CheckKind::Build,
            Purpose::Check(kind) => kind,
            Purpose::Rewrite => {
                otherwise = Recognised::Rewrite;
                continue;
            }
            Purpose::Watch | Purpose::Unknown => continue,
        };
        let mut check = check_of(runner, &arguments);
        check.kind = if kind == CheckKind::Test && skips_tests {
            CheckKind::Build
        } else {
            kind
        };
        check.selection.is_widened |= runs_everything;
        if !runs_everything && !is_plugin {
            check.selection.narrow_to(name.scope());
        }
        if !is_plugin && !project.is_empty() {
            check
                .selection
                .add_part(project.trim_start_matches(':'), TestScope::Part);
        }
        if !checks.contains(&check) {
            checks.push(check);
        }
    }
    if checks.is_empty() {
        otherwise
    } else {
        Recognised::Checks(checks)
    }
}

fn of_hook(runner: &Runner, mut arguments: Arguments<'_>, words: &[String]) -> Recognised {
    // Any other subcommand, such as `install`, runs no hook.
    if words
        .first()
        .is_some_and(|word| word != "run" && !word.starts_with('-'))
    {
        return Recognised::Other;
    }
    let operands = std::mem::take(&mut arguments.operands);
    match operands.first() {
        Some(hook) if !arguments.has(Meaning::Part) && !hook.word.starts_with("pre-") => {
            of_names(runner, &arguments, &[hook.word])
        }
        _ => Recognised::Checks(vec![CheckCommand {
            is_script: true,
            ..check_of(runner, &arguments)
        }]),
    }
}

/// A script of the project's own, run by its path or through an interpreter.
fn of_local_script(invocation: &Invocation<'_>) -> Recognised {
    let is_interpreter = invocation.is_shell()
        || LANGUAGES
            .iter()
            .any(|language| (language.is_interpreter)(invocation.program));
    if !is_interpreter {
        let is_script = invocation.is_local && !is_source_file(invocation.program);
        return if is_script {
            of_script_file(invocation.program, invocation.arguments)
        } else {
            Recognised::Other
        };
    }
    let mut words = invocation.arguments;
    while let Some((word, rest)) = words.split_first() {
        words = match word.as_str() {
            "-I" | "-o" => rest.get(1..).unwrap_or_default(),
            "-e" | "-x" | "-u" | "-eu" | "-ex" | "-w" if invocation.is_shell() || word != "-e" => {
                rest
            }
            option if option.starts_with("-I") => rest,
            path if path.starts_with(['-', '/', '~', '$']) => break,
            path => return of_interpreted_file(invocation, path, rest),
        };
    }
    Recognised::Other
}

fn of_interpreted_file(interpreter: &Invocation<'_>, path: &str, words: &[String]) -> Recognised {
    let file = path.rsplit('/').next().unwrap_or(path);
    if interpreter.is_shell()
        || languages::of_all(|language| language.test_scripts).any(|script| script == file)
    {
        return of_script_file(file, words);
    }
    let Some(runner) =
        crate::test_files::language(file).and_then(|language| (language.runner_in_file)(file))
    else {
        return Recognised::Other;
    };
    let mut check = check_of(runner, &Arguments::read(runner, words));
    check
        .selection
        .add_part(path.trim_start_matches("./"), TestScope::Filtered);
    Recognised::Checks(vec![check])
}

fn of_script_file(file: &str, words: &[String]) -> Recognised {
    let arguments = Arguments::read(&LOCAL_SCRIPT, words);
    let stem = file.rsplit_once('.').map_or(file, |(stem, _)| stem);
    match of_names(&LOCAL_SCRIPT, &arguments, &[stem]) {
        Recognised::Checks(_) if runs_nothing(&arguments) => Recognised::Query,
        recognised => recognised,
    }
}
