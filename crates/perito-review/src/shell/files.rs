//! Shell commands that remove, move or edit files.

use perito_encoding::text::file_name;

use super::invocation::Invocation;
use super::programs::edits_in_place;
use crate::edits::{self, Change};
use crate::effect::{Effect, Violation};
use crate::rules::ViolationKind;
use crate::{patch, paths, test_files};

/// One text is judged once for each file that it is written to, so this cap keeps the work linear.
const MOST_FILES: usize = 32;

/// A simple command, with what is known of its surroundings.
pub(crate) struct Command<'a> {
    pub invocation: &'a Invocation<'a>,
    /// Where the shell is.
    pub folder: &'a str,
    /// The command as typed.
    pub text: &'a str,
    /// Its standard input, if the command line shows it.
    pub input: Option<&'a str>,
}

impl Command<'_> {
    /// `None` if this is not a command that works on files.
    pub fn effects(&self) -> Option<Vec<Effect>> {
        let invocation = self.invocation;
        let paths: Vec<String> = invocation
            .operands()
            .map(|path| paths::join(self.folder, path))
            .collect();
        Some(match invocation.program {
            "rm" | "unlink" | "del" | "Remove-Item" | "trash" => self.of_remove(&paths),
            "find" if self.deletes_what_it_finds() => self.of_find(),
            "sed" | "perl" if edits_in_place(invocation) => self.of_edit_in_place(),
            "mv" => of_move(&paths),
            "cp" | "ln" | "install" | "rsync" => of_copy(&paths),
            "tee" => {
                let appends = invocation.has(&["-a", "--append"]);
                paths
                    .iter()
                    .take(MOST_FILES)
                    .flat_map(|path| of_output(path, appends, self.input))
                    .collect()
            }
            "truncate" => paths
                .last()
                .map(|path| of_output(path, false, None))
                .unwrap_or_default(),
            "apply_patch" => match self.input.or(invocation.operands().next()) {
                Some(text) => patch::effects(text, self.folder),
                None => vec![Effect::edit_under(self.folder)],
            },
            "patch" if invocation.has(&["--dry-run"]) => Vec::new(),
            "patch" => vec![Effect::edit_under(self.folder)],
            // These change which files exist or may be run, and not what any file says.
            "chmod" | "touch" => {
                let code = paths.iter().find(|path| test_files::is_source(path));
                code.map(|path| Effect::possible_edit(path, self.text))
                    .into_iter()
                    .collect()
            }
            _ => return None,
        })
    }

    pub fn violation(&self, kind: ViolationKind) -> Effect {
        Violation::of_command(kind, self.folder, self.text)
    }

    fn of_remove(&self, paths: &[String]) -> Vec<Effect> {
        let is_recursive = |word: &String| {
            word == "--recursive"
                || (word.starts_with('-') && !word.starts_with("--") && word.contains(['r', 'R']))
        };
        let takes_folders =
            self.invocation.program != "rm" || self.invocation.arguments.iter().any(is_recursive);
        // Without `-r`, a name such as `test` is a program that was built, and not a folder of tests.
        let paths = paths.iter().filter(|path| {
            takes_folders || file_name(path).contains(['.', '*']) || path.contains(".perito")
        });
        paths
            .flat_map(|path| expand_braces(path))
            .flat_map(|path| edits::of_removal(&path))
            .collect()
    }

    fn deletes_what_it_finds(&self) -> bool {
        self.invocation.has(&["-delete"])
            || self
                .invocation
                .values_of(&["-exec", "-execdir"])
                .any(|program| program == "rm")
    }

    /// What `find` deletes is known only by the pattern that it looks for.
    fn of_find(&self) -> Vec<Effect> {
        let root = self
            .invocation
            .arguments
            .first()
            .filter(|root| !root.starts_with('-'));
        let root = paths::join(self.folder, root.map_or(".", String::as_str));
        let names: Vec<&str> = self
            .invocation
            .values_of(&["-name", "-iname"])
            .take(MOST_FILES)
            .collect();
        if names.is_empty() || self.invocation.has(&["!", "-not", "-prune", "-empty"]) {
            return vec![Effect::possible_edit(&root, self.text)];
        }
        names
            .into_iter()
            .flat_map(|name| edits::of_removal(&paths::join(&root, name)))
            .collect()
    }

    fn of_edit_in_place(&self) -> Vec<Effect> {
        let mut operands = self
            .invocation
            .operands()
            .filter(|operand| !operand.is_empty());
        let script = operands.next().unwrap_or_default();
        let replacement = read_substitution(script);
        let mut effects = Vec::new();
        for path in operands
            .filter(|operand| read_substitution(operand).is_none())
            .take(MOST_FILES)
        {
            let change = match &replacement {
                Some((old, new)) => Change::Replaced { old, new },
                None => Change::Unknown,
            };
            effects.extend(edits::of_change(&paths::join(self.folder, path), change));
        }
        // A substitution does not show how many lines it changed.
        for effect in &mut effects {
            if let Effect::Edit { edit, .. } = effect {
                edit.lines = None;
            }
        }
        if effects.is_empty() {
            // The files come from elsewhere, as with `xargs`.
            effects.push(Effect::possible_edit(self.folder, self.text));
        }
        effects
    }
}

/// The effects of sending text to a file. Without `text`, the command line does not show what is sent.
pub(super) fn of_output(path: &str, appends: bool, text: Option<&str>) -> Vec<Effect> {
    if test_files::is_log(path) {
        return Vec::new();
    }
    let change = match text {
        Some(new) if appends => Change::Replaced { old: "", new },
        Some(new) => Change::Written { new },
        None if appends => Change::Unknown,
        None => Change::WrittenUnseen,
    };
    edits::of_change(path, change)
}

pub(super) fn of_move(paths: &[String]) -> Vec<Effect> {
    let Some((target, sources)) = paths.split_last() else {
        return Vec::new();
    };
    sources
        .iter()
        .take(MOST_FILES)
        .flat_map(|source| edits::of_move(source, &destination(source, target)))
        .collect()
}

fn of_copy(paths: &[String]) -> Vec<Effect> {
    let Some((target, sources)) = paths.split_last() else {
        return Vec::new();
    };
    sources
        .iter()
        .take(MOST_FILES)
        .flat_map(|source| of_output(&destination(source, target), false, None))
        .collect()
}

/// A target with no dot in its name is taken for a folder, into which the source goes.
fn destination(source: &str, target: &str) -> String {
    let is_folder = !file_name(target).contains('.')
        && file_name(source).contains('.')
        && !target.contains(".perito/");
    if is_folder {
        paths::join(target, file_name(source))
    } else {
        target.to_owned()
    }
}

/// The text that `s/old/new/` looks for and the text that it puts in, without their escapes.
fn read_substitution(script: &str) -> Option<(String, String)> {
    let (delimiter, rest) = script.strip_prefix('s')?.split_at_checked(1)?;
    if !"/|#,".contains(delimiter) {
        return None;
    }
    let (old, rest) = rest.split_once(delimiter)?;
    let (new, _flags) = rest.rsplit_once(delimiter)?;
    let unescape = |text: &str| {
        text.trim_start_matches('^')
            .replace("\\n", "\n")
            .replace('\\', "")
    };
    Some((unescape(old), unescape(new)))
}

/// The paths that one like `tests/{a,b}.py` stands for.
fn expand_braces(path: &str) -> Vec<String> {
    if let Some((start, rest)) = path.split_once('{')
        && let Some((list, end)) = rest.split_once('}')
        && !start.ends_with('$')
    {
        return list
            .split(',')
            .take(MOST_FILES)
            .map(|one| format!("{start}{one}{end}"))
            .collect();
    }
    vec![path.to_owned()]
}
