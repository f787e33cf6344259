//! The commands that change the state of a shell, and what a new shell inherits.

use std::collections::HashMap;

use super::{ErrorOptions, Shell, TEXT_LENGTH};
use crate::encoding::text::clip;
use crate::review::commands::git;
use crate::review::invocation::Invocation;
use crate::review::{paths, runners};

impl Shell {
    /// The shell that a command such as `bash -ec` starts in this folder.
    pub(super) fn start_inner(&self, command: &Invocation<'_>, folder: String) -> Self {
        let mut shell = Self {
            folder,
            options: ErrorOptions {
                exits_on_error: has_short_option(command, 'e'),
                has_pipefail: command.has(&["pipefail"]),
            },
            is_in_condition: false,
            ..self.clone()
        };
        for variable in &command.variables {
            shell.add_to_environment(variable);
        }
        shell
    }

    pub(super) fn change_folder(&mut self, cd: &Invocation<'_>) {
        let mut target = cd.operands().next().unwrap_or("~");
        if paths::is_within(target, "$PWD") {
            target = target.trim_start_matches("$PWD").trim_start_matches('/');
        }
        self.folder = clip(&paths::join(&self.folder, target), TEXT_LENGTH).into_owned();
    }

    pub(super) fn set(&mut self, set: &Invocation<'_>) {
        let turns_off = |letter: char| {
            set.arguments
                .iter()
                .any(|word| word.starts_with('+') && word.contains(letter))
        };
        let options = &mut self.options;
        options.exits_on_error =
            (options.exits_on_error || has_short_option(set, 'e')) && !turns_off('e');
        options.has_pipefail = (options.has_pipefail || set.has(&["pipefail"])) && !turns_off('o');
    }

    /// `assigned` holds the variables that the line has set so far, which `export NAME` refers to.
    pub(super) fn export(&mut self, export: &Invocation<'_>, assigned: &HashMap<String, String>) {
        for operand in export.operands() {
            match assigned.get(operand) {
                Some(value) => self.add_to_environment(&format!("{operand}={value}")),
                None => self.add_to_environment(operand),
            }
        }
    }

    fn add_to_environment(&mut self, assignment: &str) {
        let kept = || Some(clip(assignment, TEXT_LENGTH).into_owned());
        if git::disables_hooks(assignment) {
            self.hooks_switch = kept();
        }
        if runners::assignment_may_select_tests(assignment) {
            self.test_filter = kept();
        }
    }
}

pub(super) fn has_short_option(invocation: &Invocation<'_>, letter: char) -> bool {
    let mut clusters = invocation
        .arguments
        .iter()
        .filter(|word| word.starts_with('-') && !word.starts_with("--"));
    clusters.any(|cluster| cluster.len() <= 6 && cluster.contains(letter))
}
