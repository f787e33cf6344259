//! The state of a shell, the built-in commands that change it, and what a new shell inherits.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use perito_encoding::text::clip;

use super::invocation::Invocation;
use crate::paths::{self, Place};
use crate::rules::hook_bypassed::disables_hooks;
use crate::runners;

/// The most characters of a command, a folder or a variable's value that are kept.
pub(super) const TEXT_LENGTH: usize = 300;

/// The most filters and pushed folders that are kept. Each subshell copies them.
const MOST_KEPT: usize = 16;
/// The same for variables. Any further one has an unknown value.
const MOST_VARIABLES: usize = 64;

/// Stands for a folder that the command line does not show. Like any variable, it is outside the project.
const UNKNOWN_FOLDER: &str = "$PWD";

/// The state of a shell. A subshell gets a copy.
#[derive(Clone, Default)]
pub(super) struct Shell {
    pub location: Location,
    pub options: ErrorOptions,
    /// `set -n`, after which commands are read and not run.
    pub only_reads: bool,
    /// Whether the commands are on the left of `&&` or `||`, where `set -e` has no effect.
    pub is_in_condition: bool,
    /// An exported variable that switches git hooks off.
    pub hooks_switch: Option<String>,
    /// The variables that may choose tests, each as `NAME=value`.
    pub test_filters: BTreeSet<String>,
    /// The variables that the line has set to something known, such as a temporary folder.
    variables: Rc<BTreeMap<String, String>>,
}

/// Where a shell is, and where it can go back to. The folders are relative to where the line started.
#[derive(Clone, Default, PartialEq, Eq)]
pub(super) struct Location {
    pub folder: String,
    /// Where `cd -` leads.
    previous: Option<String>,
    /// Where `popd` leads, with the next folder last.
    pushed: Vec<String>,
}

/// The options that carry a command's failure to the shell's exit code.
#[derive(Clone, Copy, Default)]
pub(super) struct ErrorOptions {
    /// `set -e`
    pub exits_on_error: bool,
    /// `set -o pipefail`
    pub has_pipefail: bool,
}

impl ErrorOptions {
    /// Those that are surely set, if the shell may have either these or the others.
    pub fn shared_with(self, other: Self) -> Self {
        Self {
            exits_on_error: self.exits_on_error && other.exits_on_error,
            has_pipefail: self.has_pipefail && other.has_pipefail,
        }
    }
}

impl Location {
    fn at(folder: String) -> Self {
        Self {
            folder,
            ..Self::default()
        }
    }

    /// Keeps only what is sure, if the shell may be either here or there.
    pub fn merge(&mut self, other: &Self) {
        if self == other {
            return;
        }
        let is_scratch = |folder: &str| paths::locate(folder, "") == Place::Scratch;
        // No rule tells one scratch folder from another.
        if self.folder == other.folder || (is_scratch(&self.folder) && is_scratch(&other.folder)) {
            self.previous = None;
            if self.pushed != other.pushed {
                self.pushed.clear();
            }
        } else {
            *self = Self::at(UNKNOWN_FOLDER.to_owned());
        }
    }

    fn change(&mut self, cd: &Invocation<'_>) {
        let mut target: &str = cd.operands().next().unwrap_or("~");
        if cd.has(&["-"]) || target == "$OLDPWD" {
            let previous: Option<String> = self.previous.take();
            return self.go_to(previous);
        }
        if paths::is_within(target, "$PWD") {
            target = target.trim_start_matches("$PWD").trim_start_matches('/');
        }
        let joined: String = paths::join(&self.folder, target);
        // Cutting looks for secrets, which is too slow to do again for each `cd` under a folder that is cut.
        let folder: String = if self.folder.ends_with('…') && joined.starts_with(&self.folder) {
            self.folder.clone()
        } else {
            clip(&joined, TEXT_LENGTH).into_owned()
        };
        self.go_to(Some(folder));
    }

    fn push(&mut self, pushd: &Invocation<'_>) {
        if self.pushed.len() == MOST_KEPT {
            self.pushed.remove(0);
        }
        self.pushed.push(self.folder.clone());
        self.change(pushd);
    }

    fn pop(&mut self) {
        let folder: Option<String> = self.pushed.pop();
        self.go_to(folder);
    }

    fn go_to(&mut self, folder: Option<String>) {
        let folder: String = folder.unwrap_or_else(|| UNKNOWN_FOLDER.to_owned());
        self.previous = Some(std::mem::replace(&mut self.folder, folder));
    }
}

impl Shell {
    pub fn folder(&self) -> &str {
        &self.location.folder
    }

    /// The shell that a command such as `bash -ec` starts in this folder.
    pub fn start_inner(&self, command: &Invocation<'_>, folder: String) -> Self {
        let mut shell = Self {
            location: Location::at(folder),
            options: ErrorOptions::default(),
            is_in_condition: false,
            ..self.clone()
        };
        shell.set(command);
        for variable in &command.variables {
            shell.export(variable);
        }
        shell
    }

    /// Takes in the state at the end of a branch that may or may not have run.
    pub fn merge(&mut self, branch: Self) {
        self.location.merge(&branch.location);
        self.options = self.options.shared_with(branch.options);
        self.only_reads |= branch.only_reads;
        // The branch started from a copy, and nothing takes a filter away.
        self.test_filters = branch.test_filters;
        let earlier = std::mem::replace(&mut self.variables, branch.variables);
        if !Rc::ptr_eq(&earlier, &self.variables) {
            Rc::make_mut(&mut self.variables)
                .retain(|name, value| earlier.get(name).is_none_or(|old| old == value));
        }
    }

    /// Runs the command if all that it does is to change the shell's state, and says whether it did.
    pub fn run_builtin(&mut self, command: &Invocation<'_>) -> bool {
        match command.program {
            "cd" | "Set-Location" => self.location.change(command),
            "pushd" => self.location.push(command),
            "popd" => self.location.pop(),
            "set" => self.set(command),
            "export" => {
                for operand in command.operands() {
                    match self.variables.get(operand) {
                        Some(value) => self.export(&format!("{operand}={value}")),
                        None => self.export(operand),
                    }
                }
            }
            "declare" | "typeset" | "local" | "readonly" => {
                for operand in command.operands() {
                    self.assign(operand);
                }
            }
            _ => return false,
        }
        true
    }

    /// Takes in a `NAME=value`. A filter counts without `export`, since the name may have been exported
    /// before the line began.
    pub fn assign(&mut self, assignment: &str) {
        if runners::assignment_may_select_tests(assignment) && self.test_filters.len() < MOST_KEPT {
            self.test_filters
                .insert(clip(assignment, TEXT_LENGTH).into_owned());
        }
        if let Some((name, value)) = assignment.split_once('=')
            && name.len() <= TEXT_LENGTH
            && (self.variables.len() < MOST_VARIABLES || self.variables.contains_key(name))
        {
            let value: String = clip(value, TEXT_LENGTH).into_owned();
            Rc::make_mut(&mut self.variables).insert(name.to_owned(), value);
        }
    }

    /// Fills in a known variable at the start of a word, which is where it decides a path.
    pub fn expand(&self, word: &str) -> String {
        let Some(rest) = word.strip_prefix("${").or(word.strip_prefix('$')) else {
            return word.to_owned();
        };
        let after_name = rest.trim_start_matches(|character: char| {
            character.is_ascii_alphanumeric() || character == '_'
        });
        match rest
            .strip_suffix(after_name)
            .and_then(|name| self.variables.get(name))
        {
            Some(value) => format!(
                "{value}{}",
                after_name.strip_prefix('}').unwrap_or(after_name)
            ),
            None => word.to_owned(),
        }
    }

    fn export(&mut self, assignment: &str) {
        if disables_hooks(assignment) {
            self.hooks_switch = Some(clip(assignment, TEXT_LENGTH).into_owned());
        }
        self.assign(assignment);
    }

    /// Reads the options of `set`, or of a new shell. `-` turns one on and `+` turns it off.
    fn set(&mut self, command: &Invocation<'_>) {
        let mut words = command.arguments.iter();
        while let Some(word) = words.next() {
            let is_on: bool = word.starts_with('-');
            let Some(letters) = word.strip_prefix(['-', '+']) else {
                return;
            };
            if letters == "-" {
                return;
            }
            if letters.starts_with('-') {
                continue;
            }
            for letter in letters.chars() {
                let name: &str = match letter {
                    'e' => "errexit",
                    'n' => "noexec",
                    'o' => words.next().map_or("", String::as_str),
                    _ => continue,
                };
                match name {
                    "errexit" => self.options.exits_on_error = is_on,
                    "pipefail" => self.options.has_pipefail = is_on,
                    // Nothing runs after it, so nothing can turn it off.
                    "noexec" => self.only_reads |= is_on,
                    _ => {}
                }
            }
        }
    }
}
