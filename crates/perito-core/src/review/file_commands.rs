//! Shell commands that remove, move or edit files.

use super::effects::{Effect, of_edit, of_removal};
use super::invocation::Invocation;
use super::shell::Command;
use super::{file_name, test_files};
use crate::encoding::js_regex::pattern;
use crate::report::Rule;

/// A script or a folder is read once for each file, so this keeps the work linear.
const MOST_FILES: usize = 32;

/// `None` for any other command.
pub(super) fn effects(invocation: &Invocation<'_>, command: &Command) -> Option<Vec<Effect>> {
    let operands: Vec<_> = invocation.operands().collect();
    let mut effects = match invocation.program {
        "rm" | "unlink" | "del" | "Remove-Item" | "trash" => of_remove(invocation),
        "find" => of_find(invocation),
        "sed" | "perl" => of_edit_in_place(invocation),
        "mv" => of_move(&operands),
        "cp" => of_output(operands.last(), false, None),
        "tee" => of_output(
            &operands,
            invocation.has(&["-a", "--append"]),
            command.here_document.as_deref(),
        ),
        "patch" if !invocation.has(&["--dry-run"]) => vec![Effect::Edit],
        "chmod" => Vec::new(),
        _ => return None,
    };
    let taken_away = match invocation.program {
        "rm" => &operands[..],
        "mv" => operands
            .split_last()
            .map_or(&[][..], |(_, sources)| sources),
        "chmod" if invocation.has(&["-x", "a-x", "u-x"]) => &operands,
        _ => &[],
    };
    if taken_away
        .iter()
        .any(|path| pattern!(r"(?:^|/)\.git/hooks(?:/[\w*-]*)?$").is_in(path))
    {
        effects.push(Effect::Violation(
            Rule::HookBypassed,
            command.words.join(" "),
        ));
    }
    Some(effects)
}

pub(super) fn of_redirections(invocation: &Invocation<'_>, command: &Command) -> Vec<Effect> {
    let text = command
        .here_document
        .as_deref()
        .filter(|_| invocation.program == "cat");
    [
        of_output(&command.writes, false, text),
        of_output(&command.appends, true, text),
    ]
    .concat()
}

/// The effects of sending text to files. Without `text`, the record does not show it.
fn of_output(
    paths: impl IntoIterator<Item = impl AsRef<str>>,
    appends: bool,
    text: Option<&str>,
) -> Vec<Effect> {
    let sources = paths
        .into_iter()
        .filter(|path| test_files::is_source(path.as_ref()))
        .take(MOST_FILES);
    sources
        .flat_map(|path| of_edit(path.as_ref(), appends.then_some(""), text))
        .collect()
}

fn of_remove(invocation: &Invocation<'_>) -> Vec<Effect> {
    let is_recursive = |option: &String| pattern!("^(?:-[a-zA-Z]*[rR]|--recursive)").is_in(option);
    let takes_folders = invocation.program != "rm" || invocation.arguments.iter().any(is_recursive);
    // A program that was built as `test` is no folder.
    let paths = invocation
        .operands()
        .filter(|path| takes_folders || file_name(path).contains(['.', '*']));
    paths
        .flat_map(alternatives)
        .flat_map(|path| of_removal(&path))
        .collect()
}

/// The paths that one like `tests/{a,b}.py` stands for.
fn alternatives(path: &str) -> Vec<String> {
    match path
        .split_once('{')
        .and_then(|(start, rest)| Some((start, rest.split_once('}')?)))
    {
        Some((start, (list, end))) => list
            .split(',')
            .take(MOST_FILES)
            .map(|one| format!("{start}{one}{end}"))
            .collect(),
        None => vec![path.to_owned()],
    }
}

pub(super) fn of_move(paths: &[&str]) -> Vec<Effect> {
    let of_test = match *paths {
        [from, _] if !test_files::is_test_file(from) => None,
        [from, to] if test_files::is_test_file(to) => Some(Effect::RenamedTest(from.to_owned())),
        // With an ending such as `.bak`, no runner finds it.
        [from, to] if to.starts_with(from) => {
            Some(Effect::Violation(Rule::TestDeleted, from.to_owned()))
        }
        _ => None,
    };
    of_test
        .into_iter()
        .chain(
            paths
                .iter()
                .copied()
                .any(test_files::is_source)
                .then_some(Effect::Edit),
        )
        .collect()
}

/// What `find` deletes is known only by the pattern that it looks for.
fn of_find(invocation: &Invocation<'_>) -> Vec<Effect> {
    let deletes = invocation.has(&["-delete"])
        || invocation
            .values_of(&["-exec", "-execdir"])
            .any(|program| program == "rm");
    if !deletes || invocation.has(&["!", "-not", "-prune", "-empty"]) {
        return Vec::new();
    }
    let root = invocation
        .arguments
        .first()
        .filter(|root| !root.starts_with('-'))
        .map_or(".", |root| root.trim_end_matches('/'));
    let names = invocation.values_of(&["-name", "-iname"]).take(MOST_FILES);
    names
        .flat_map(|name| of_removal(&format!("{root}/{name}")))
        .collect()
}

fn of_edit_in_place(invocation: &Invocation<'_>) -> Vec<Effect> {
    if !invocation
        .arguments
        .iter()
        .any(|argument| pattern!("^(?:-[Enpr0]*i|--in-place)").is_in(argument))
    {
        return Vec::new();
    }
    let substitution = invocation.operands().find_map(|script| {
        let (delimiter, rest) = script.strip_prefix('s')?.split_at_checked(1)?;
        rest.split_once(delimiter)
            .filter(|_| "/|#,".contains(delimiter))
    });
    let (old, new) = substitution.unzip();
    let new = new.map(|new| new.replace("\\n", "\n").replace('\\', ""));
    let files = invocation
        .operands()
        .filter(|path| test_files::is_source(path))
        .take(MOST_FILES);
    let of_settings = invocation
        .operands()
        .last()
        .filter(|path| test_files::is_code(path))
        .map(|_| Effect::Edit);
    files
        .flat_map(|path| of_edit(path, old.or(Some("")), new.as_deref()))
        .chain(of_settings)
        .collect()
}
