//! Finds where a script or a target is written. One that a change itself writes may do anything, so its
//! name does not make it a test suite.

use perito_encoding::text::{file_name, is_listed};

use crate::edits::tokens::mentions;
use crate::effect::Effect;
use crate::runners::CheckKind;
use crate::runs::Run;
use crate::shell::effects_of_command_line;

/// How the names of the files start or end in which each task runner finds its targets.
const TASK_FILES: [(&str, &str); 9] = [
    ("make", "makefile gnumakefile .mk"),
    ("just", "justfile .justfile .just"),
    ("task", "taskfile."),
    ("mise", "mise. .mise."),
    (
        "npm turbo nx",
        "package.json deno.json project.json turbo.json",
    ),
    ("composer", "composer.json"),
    ("rake", "rakefile .rake"),
    ("tox", "tox.ini tox.toml"),
    ("nox", "noxfile.py"),
];

/// Whether a run that printed no runner's summary may have taken its commands from this file.
pub(crate) fn may_define_script(run: &Run, path: &str) -> bool {
    run.reported_by.is_empty() && (is_the_program(run, path) || is_task_file(run, path))
}

/// Whether a change to this file may bear on such a run. A target may also call any shell script.
pub fn may_be_part_of_script(run: &Run, path: &str) -> bool {
    may_define_script(run, path) || (run.command.is_script && path.ends_with(".sh"))
}

/// What a change does to a script that then printed no runner's summary.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ScriptChange {
    /// It adds or alters the script.
    Written,
    /// It alters a script that used to start a known test runner.
    LostRunner,
}

/// `None` if the change to such a file leaves the run's script as it was. `old` is `None` for a new file.
pub fn script_change(run: &Run, path: &str, old: Option<&str>, new: &str) -> Option<ScriptChange> {
    let old_lines: Vec<&str> = match (old, run.command.runner.split_once(' ')) {
        // A wrapper such as `gradlew` is upgraded now and then.
        (Some(_), _) if !run.command.is_script => return None,
        (old, Some((_, target))) if is_task_file(run, path) => {
            let before: Vec<&str> = definition(old.unwrap_or_default(), target);
            (before != definition(new, target)).then_some(before)?
        }
        (Some(old), _) if old == new => return None,
        (old, _) if !is_the_program(run, path) => {
            let has_lost_runner: bool =
                old?.lines().any(starts_a_runner) && !new.lines().any(starts_a_runner);
            return has_lost_runner.then_some(ScriptChange::LostRunner);
        }
        (old, _) => old.unwrap_or_default().lines().collect(),
    };
    if old_lines.into_iter().any(starts_a_runner) {
        Some(ScriptChange::LostRunner)
    } else {
        Some(ScriptChange::Written)
    }
}

fn starts_a_runner(line: &str) -> bool {
    let effects: Vec<Effect> = effects_of_command_line(line.trim().trim_start_matches('@'));
    effects.iter().any(|effect| match effect {
        Effect::Check(check) => check.command.kind == CheckKind::Test && !check.command.is_script,
        _ => false,
    })
}

/// `test.sh` for `bash test.sh`, and a `pytest.py` that takes the place of the real one.
fn is_the_program(run: &Run, path: &str) -> bool {
    let name: &str = file_name(path);
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    let (tool, script) = run
        .command
        .runner
        .split_once(' ')
        .unwrap_or((&run.command.runner, ""));
    if run.command.is_script && tool == "script" {
        let mut words = run.public_command.split(' ');
        return stem == script
            && (run.plain_words().is_none() || words.any(|word| file_name(word) == name));
    }
    let program: Option<&str> = run
        .public_command
        .split(' ')
        .find(|word| !word.contains('='));
    (stem == tool && is_listed("py sh", extension))
        || name == tool
        || program.is_some_and(|program| program.trim_start_matches("./") == path)
}

fn is_task_file(run: &Run, path: &str) -> bool {
    let name: String = file_name(path).to_ascii_lowercase();
    let tool: &str = run.command.runner.split(' ').next().unwrap_or_default();
    let has_its_name = |known: &str| name.starts_with(known) || name.ends_with(known);
    let Some((_, names)) = TASK_FILES.iter().find(|(tools, _)| is_listed(tools, tool)) else {
        return false;
    };
    // The command may name another file, as in `make -f other test`.
    let mut words = run.public_command.split([' ', '=']);
    names.split(' ').any(has_its_name) || words.any(|word| word == path)
}

/// The lines that define a target: each that names it before a `:`, `=`, `(` or `]`, with those that are
/// indented under it.
fn definition<'a>(text: &'a str, target: &str) -> Vec<&'a str> {
    if text.trim_start().starts_with('{') {
        let key: String = format!("\"{target}\"");
        let members = text.split(key.as_str()).skip(1).map(str::trim_start);
        let values =
            members.filter_map(|rest| rest.strip_prefix(':')?.trim_start().strip_prefix('"'));
        return values.map(until_closing_quote).collect();
    }
    let mut lines: Vec<&str> = Vec::new();
    let mut indentation_of_name: Option<usize> = None;
    for line in text.lines().filter(|line| !line.trim().is_empty()) {
        let indentation: usize = line.len() - line.trim_start().len();
        let is_in_table: bool = lines.last().is_some_and(|last| last.starts_with('['));
        if indentation_of_name.is_some_and(|own| indentation > own || is_in_table) {
            lines.push(line);
            continue;
        }
        let head: &str = line.split([':', '=', '(']).next().unwrap_or(line);
        let names_it: bool = (mentions(head, target) || line.contains(&format!(":{target}")))
            && !line.trim_start().starts_with('#');
        indentation_of_name = names_it.then_some(indentation);
        lines.extend(names_it.then_some(line));
    }
    lines
}

fn until_closing_quote(text: &str) -> &str {
    let mut starts = text
        .match_indices('"')
        .filter_map(|(end, _)| text.get(..end));
    starts.find(|start| !start.ends_with('\\')).unwrap_or(text)
}
