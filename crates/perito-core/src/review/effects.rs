//! What a recorded command or edit does that the rules care about.

use std::borrow::Cow;

use super::invocation::Invocation;
use super::old_runners::{self, CheckCommand, Ecosystem};
use super::shell::{self, Command, Join};
use super::{file_commands, git, test_files};
use crate::encoding::js_regex::{Pattern, pattern};
use crate::encoding::text::clip;
use crate::limits;
use crate::report::Rule;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Effect {
    Check(Box<CheckCommand>),
    /// It is a finding in itself. The text is the path or the command at fault.
    Violation(Rule, String),
    /// Code changed, so earlier checks are stale.
    Edit,
    /// Code may have changed, as in a merge.
    PossibleEdit,
    /// The whole of this test file was written.
    WroteTest(String),
    /// This test file was given another test file's name.
    RenamedTest(String),
    /// A prompt was given in this folder.
    StartedIn(String),
    /// The line does nothing but go to this folder.
    Entered(String),
    /// A script that could run any check.
    Script,
    /// A test file changed in a way that the record does not show.
    UnseenTestEdit,
    /// A folder among the tests was removed, which may have held tests or only their data.
    RemovedAmongTests,
    /// The record is cut short or left out, so it could have done anything.
    Unseen,
}

impl Effect {
    pub fn is_check(&self) -> bool {
        matches!(self, Self::Check(_))
    }
}

pub(crate) fn of_command_line(line: &str) -> Vec<Effect> {
    let commands = flatten(line, 0);
    // A command's success shows in the line's status if only `&&` follows it, and its failure can be
    // told from others' if nothing that could fail follows it at all.
    let last_break = commands
        .iter()
        .rev()
        .skip(1)
        .position(|command| command.join != Join::And);
    let unbroken_from = last_break.map_or(0, |from_end| commands.len() - 1 - from_end);
    let last_fallible = commands
        .iter()
        .rposition(|command| command.words.first().is_none_or(|word| word != "echo"));

    let (mut effects, mut directory, mut after_or) = (Vec::new(), Cow::Borrowed(""), false);
    let mut hooks_switch = None;
    for (index, command) in commands.iter().enumerate() {
        let Some(mut invocation) = Invocation::of(&command.words) else {
            continue;
        };
        invocation.variables.extend(hooks_switch);
        if invocation.program == "export" {
            hooks_switch = hooks_switch.or(invocation
                .operands()
                .find(|variable| git::disables_hooks(variable)));
        } else if invocation.program == "cd" {
            directory = clip(invocation.operands().next().unwrap_or_default(), 200);
            effects.extend((commands.len() == 1).then(|| Effect::Entered(directory.to_string())));
        } else if let checks @ [_, ..] = old_runners::recognise(&invocation).as_slice() {
            let can_fail = !old_runners::ignores_failures(&invocation);
            let success_shows = can_fail
                && index >= unbroken_from
                && !after_or
                && !matches!(command.join, Join::Pipe | Join::Background);
            let is_sifted = || pipeline_after(&commands, index).any(may_drop_a_failure);
            effects.extend(checks.iter().cloned().map(|check| {
                Effect::Check(Box::new(CheckCommand {
                    directory: directory.to_string(),
                    success_shows,
                    failure_shows: success_shows && Some(index) == last_fallible,
                    // Python's runners have one summary, at the end, with passes and failures on one line.
                    summaries_show: check.ecosystem == Ecosystem::Python
                        || (can_fail && !is_sifted()),
                    ..check
                }))
            }));
        } else if !test_files::is_scratch_folder(&directory) {
            effects.extend(of_other_command(&invocation, command));
        }
        after_or = command.join == Join::Or;
    }
    // A script that is written into the line, as in a here-document, is not followed.
    let may_write = || pattern!(r"\.write(?:_text|_bytes)?\(|writeFile").is_in(line);
    let is_interpreter = |command: &Command| {
        Invocation::of(&command.words)
            .is_some_and(|it| matches!(it.program, "python" | "python3" | "node"))
    };
    effects.extend(
        (commands.iter().any(is_interpreter) && may_write()).then_some(Effect::PossibleEdit),
    );
    effects
}

/// The first few commands that one's output goes through.
fn pipeline_after(commands: &[Command], index: usize) -> impl Iterator<Item = &Command> {
    let pairs = commands
        .array_windows()
        .skip(index)
        .take(limits::SHELL_DEPTH);
    pairs.map_while(|[command, next]| (command.join == Join::Pipe).then_some(next))
}

fn may_drop_a_failure(filter: &Command) -> bool {
    let Some(filter) = Invocation::of(&filter.words) else {
        return false;
    };
    let mentions = |words: &Pattern| filter.operands().any(|operand| words.is_in(operand));
    match filter.program {
        "head" => true,
        "grep" | "egrep" | "rg" if filter.has(&["-v"]) => mentions(pattern!("(?i)fail")),
        "grep" | "egrep" | "rg" => !mentions(pattern!("(?i)fail|result|tests")),
        _ => false,
    }
}

fn of_other_command(invocation: &Invocation<'_>, command: &Command) -> Vec<Effect> {
    let mut effects = match invocation.program {
        "git" => git::effects(invocation, &command.words),
        _ => file_commands::effects(invocation, command)
            .or_else(|| old_runners::may_run_checks(invocation).then(|| vec![Effect::Script]))
            .unwrap_or_default(),
    };
    effects.extend(file_commands::of_redirections(invocation, command));
    effects
}

/// The effects of replacing `old` with `new` in a file. Without `old`, the whole file was written;
/// without `new`, the record leaves the text out.
pub(crate) fn of_edit(path: &str, old: Option<&str>, new: Option<&str>) -> Vec<Effect> {
    let is_test = test_files::is_test_file(path);
    let effects = [
        test_files::is_code(path).then_some(Effect::Edit),
        (is_test && old.is_none()).then(|| Effect::WroteTest(path.to_owned())),
        match new {
            None => is_test.then_some(Effect::UnseenTestEdit),
            Some(new) if !test_files::adds_skip(path, old.unwrap_or_default(), new) => None,
            // A file that is written again keeps its skips for other platforms.
            Some(new) if old.is_none() && test_files::skips_only_on_conditions(path, new) => {
                Some(Effect::UnseenTestEdit)
            }
            Some(_) => Some(Effect::Violation(Rule::TestSkipped, path.to_owned())),
        },
    ];
    effects.into_iter().flatten().collect()
}

/// The effects of the added and removed lines of a unified diff of one file.
pub(crate) fn of_diff(path: &str, diff: &str) -> Vec<Effect> {
    let side = |sign| {
        diff.lines()
            .filter_map(|line| line.strip_prefix(sign))
            .collect::<Vec<_>>()
            .join("\n")
    };
    of_edit(path, Some(&side('-')), Some(&side('+')))
}

pub(crate) fn of_removal(path: &str) -> Vec<Effect> {
    let removes_tests = test_files::is_test_file(path) || test_files::is_test_folder(path);
    let violation = removes_tests.then(|| Effect::Violation(Rule::TestDeleted, path.to_owned()));
    let doubt = || test_files::is_folder_among_tests(path).then_some(Effect::RemovedAmongTests);
    violation
        .or_else(doubt)
        .into_iter()
        .chain(test_files::is_source(path).then_some(Effect::Edit))
        .collect()
}

/// The simple commands of a line, with the script of each `sh -c` in its place.
fn flatten(line: &str, depth: usize) -> Vec<Command> {
    let mut commands = Vec::new();
    for command in shell::split(line) {
        match Invocation::of(&command.words).and_then(|invocation| invocation.inline_script()) {
            Some(script) if depth < limits::SHELL_DEPTH => {
                commands.extend(flatten(script, depth + 1));
                if let Some(last) = commands.last_mut() {
                    last.join = command.join;
                }
            }
            _ => commands.push(command),
        }
    }
    commands
}
