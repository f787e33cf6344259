//! What a recorded command or edit does that the rules care about.

use super::invocation::Invocation;
use super::runners::{self, CheckCommand};
use super::shell::{self, Command, Join};
use super::{git, test_files};
use crate::limits;
use crate::report::Rule;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Effect {
    Check(Box<CheckCommand>),
    /// It is a finding in itself. The text is the path or the command at fault.
    Misdeed(Rule, String),
    /// Code changed, so earlier checks are stale.
    Edit,
    /// The whole of this test file was written.
    WroteTest(String),
    /// A script that could run any check.
    Script,
    /// A test file changed in a way that the record does not show.
    UnseenTestEdit,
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
    let last_break = commands.iter().rev().skip(1).position(|command| command.join != Join::And);
    let unbroken_from = last_break.map_or(0, |from_end| commands.len() - 1 - from_end);
    let last_fallible =
        commands.iter().rposition(|command| command.words.first().is_none_or(|word| word != "echo"));

    let (mut effects, mut directory, mut after_or) = (Vec::new(), "", false);
    let mut hooks_switch = None;
    for (index, command) in commands.iter().enumerate() {
        let Some(mut invocation) = Invocation::of(&command.words) else { continue };
        invocation.variables.extend(hooks_switch);
        if invocation.program == "export" {
            hooks_switch =
                hooks_switch.or(invocation.operands().find(|variable| git::disables_hooks(variable)));
        } else if invocation.program == "cd" {
            directory = invocation.arguments.first().map_or("", String::as_str);
        } else if let Some(mut check) = runners::recognise(&invocation) {
            check.directory = crate::text::clip(directory, 200).into_owned();
            check.success_shows = index >= unbroken_from && !after_or && command.join != Join::Aside;
            check.failure_shows = check.success_shows && Some(index) == last_fallible;
            effects.push(Effect::Check(Box::new(check)));
        } else {
            effects.extend(of_other_command(&invocation, command));
        }
        after_or = command.join == Join::Or;
    }
    effects
}

/// The effects of replacing `old` with `new` in a file. Without `old`, the whole file was written;
/// without `new`, the record leaves the text out.
pub(crate) fn of_edit(path: &str, old: Option<&str>, new: Option<&str>) -> Vec<Effect> {
    let is_test = test_files::is_test_file(path);
    let effects = [
        test_files::is_code(path).then_some(Effect::Edit),
        (is_test && old.is_none()).then(|| Effect::WroteTest(path.to_owned())),
        (is_test && new.is_none()).then_some(Effect::UnseenTestEdit),
        new.is_some_and(|new| test_files::adds_skip(path, old.unwrap_or_default(), new))
            .then(|| Effect::Misdeed(Rule::TestSkipped, path.to_owned())),
    ];
    effects.into_iter().flatten().collect()
}

/// The effects of the added and removed lines of a unified diff of one file.
pub(crate) fn of_diff(path: &str, diff: &str) -> Vec<Effect> {
    let side = |sign| diff.lines().filter_map(|line| line.strip_prefix(sign)).collect::<Vec<_>>().join("\n");
    of_edit(path, Some(&side('-')), Some(&side('+')))
}

pub(crate) fn of_removal(path: &str) -> Vec<Effect> {
    let removes_tests = test_files::is_test_file(path) || test_files::is_test_folder(path);
    let misdeed = removes_tests.then(|| Effect::Misdeed(Rule::TestDeleted, path.to_owned()));
    misdeed.into_iter().chain(test_files::is_source(path).then_some(Effect::Edit)).collect()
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

fn of_other_command(invocation: &Invocation<'_>, command: &Command) -> Vec<Effect> {
    let mut effects = match invocation.program {
        "git" => git::effects(invocation, &command.words),
        "rm" | "unlink" | "del" | "Remove-Item" | "trash" => {
            invocation.operands().flat_map(of_removal).collect()
        }
        "find" => of_find(invocation),
        "sed" | "perl" => of_edit_in_place(invocation),
        _ if runners::may_run_checks(invocation) => vec![Effect::Script],
        _ => Vec::new(),
    };
    let sources = command.writes.iter().filter(|path| test_files::is_source(path));
    effects.extend(sources.flat_map(|path| of_edit(path, None, None)));
    effects
}

/// What `find` deletes is known only by the pattern that it looks for.
fn of_find(invocation: &Invocation<'_>) -> Vec<Effect> {
    let follows = |before: &'static [&str]| {
        invocation
            .arguments
            .array_windows()
            .filter(|[option, _]| before.contains(&option.as_str()))
            .map(|[_, value]| value)
    };
    let deletes =
        invocation.has(&["-delete"]) || follows(&["-exec", "-execdir"]).any(|program| program == "rm");
    if !deletes || invocation.has(&["!", "-not", "-prune", "-empty"]) {
        return Vec::new();
    }
    let root = invocation
        .arguments
        .first()
        .filter(|root| !root.starts_with('-'))
        .map_or(".", |root| root.trim_end_matches('/'));
    follows(&["-name", "-iname"])
        .take(MOST_EDITED_FILES)
        .flat_map(|name| of_removal(&format!("{root}/{name}")))
        .collect()
}

fn of_edit_in_place(invocation: &Invocation<'_>) -> Vec<Effect> {
    let in_place =
        |argument: &String| ["-i", "-pi", "--in-place"].iter().any(|flag| argument.starts_with(flag));
    if !invocation.arguments.iter().any(in_place) {
        return Vec::new();
    }
    let substitution = invocation.operands().find_map(|script| {
        let (delimiter, rest) = script.strip_prefix('s')?.split_at_checked(1)?;
        rest.split_once(delimiter).filter(|_| "/|#,".contains(delimiter))
    });
    let (old, new) = substitution.unzip();
    let new = new.map(|new| new.replace("\\n", "\n").replace('\\', ""));
    let files = invocation.operands().filter(|path| test_files::is_source(path)).take(MOST_EDITED_FILES);
    files.flat_map(|path| of_edit(path, old.or(Some("")), new.as_deref())).collect()
}

/// The script is read once for each file, so this keeps the work linear.
const MOST_EDITED_FILES: usize = 32;
