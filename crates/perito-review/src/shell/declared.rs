//! The commands that a project's policy names under `[checks]`. They are checks even if Perito knows no
//! such runner.

use perito_encoding::limits;
use perito_encoding::text::clip;
use perito_session::DeclaredCheck;
use std::collections::{BTreeMap, BTreeSet};

use super::invocation::Invocation;
use super::state::Shell;
use super::tree::Node;
use super::{parse, programs};
use crate::runners::CheckKind;

/// Whether a check of this name stands for the tests, whatever its command.
pub fn names_tests(name: &str) -> bool {
    name.starts_with("test")
}

/// The program and arguments of a command line. `None` if it needs a shell.
pub fn plain_words_of(line: &str) -> Option<Vec<String>> {
    let is_plain =
        |character: char| character.is_alphanumeric() || " _-+=/.,:@%'\"".contains(character);
    let words: Vec<String> = shlex::split(line)?;
    (line.chars().all(is_plain) && !words.first()?.contains('=')).then_some(words)
}

/// One simple command of a declared check.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DeclaredCommand {
    pub(crate) words: Vec<String>,
    /// The variables that may choose tests, which the check sets before this command.
    pub(crate) test_filters: BTreeSet<String>,
    /// Where it must run, from the project's folder.
    pub folder: String,
    /// What the check's name in the policy says that it is.
    pub kind: CheckKind,
    /// Whether the policy has it stand for all of the tests.
    pub is_whole_suite: bool,
}

impl DeclaredCommand {
    /// The commands of the check `name = "line"`.
    pub fn all_in(name: &str, line: &str) -> Vec<Self> {
        let otherwise: CheckKind = if names_tests(name) {
            CheckKind::Test
        } else {
            CheckKind::Other
        };
        let kind = CheckKind::from_name(name).unwrap_or(otherwise);
        let mut commands = Vec::new();
        let mut shell = Shell::default();
        for node in &parse::parse(line).body {
            collect(node, kind, &mut shell, &mut commands);
        }
        commands
    }

    /// The commands of a policy's checks.
    pub fn all_of(checks: &BTreeMap<String, DeclaredCheck>) -> Vec<Self> {
        let mut commands: Vec<Self> = Vec::new();
        for (name, check) in checks.iter().take(limits::CHECKS_PER_COMMAND) {
            for mut command in Self::all_in(name, &clip(check.line(), 4096)) {
                command.is_whole_suite = names_tests(name) && check.paths().is_none();
                commands.push(command);
            }
        }
        commands.truncate(limits::CHECKS_PER_COMMAND);
        commands
    }

    /// One spelling of the command and its folder, to compare it with another policy's.
    pub fn text(&self) -> String {
        let mut command =
            shlex::try_join(self.words.iter().map(String::as_str)).unwrap_or_default();
        for filter in &self.test_filters {
            let filter = shlex::try_quote(filter).unwrap_or_default();
            command = format!("export {filter} && {command}");
        }
        if self.folder.is_empty() {
            command
        } else {
            format!("cd {} && {command}", self.folder)
        }
    }

    /// Whether these words run it. A launcher such as `timeout` may come first, but no further variable
    /// may, since that could choose which tests run.
    pub(super) fn is_run_by(
        &self,
        words: &[String],
        invocation: &Invocation<'_>,
        test_filters: &BTreeSet<String>,
    ) -> bool {
        let Some(own) = Invocation::of(&self.words) else {
            return false;
        };
        words.ends_with(&self.words)
            && own.arguments == invocation.arguments
            && own.variables == invocation.variables
            && self.test_filters == *test_filters
            && !invocation.has_hidden_arguments
    }
}

fn collect(node: &Node, kind: CheckKind, shell: &mut Shell, commands: &mut Vec<DeclaredCommand>) {
    match node {
        Node::Simple(command) => {
            let Some(invocation) = Invocation::of(&command.words) else {
                for word in &command.words {
                    shell.assign(word);
                }
                return;
            };
            if !shell.run_builtin(&invocation) && !programs::is_infallible(invocation.program) {
                commands.push(DeclaredCommand {
                    words: command.words.clone(),
                    test_filters: shell.test_filters.clone(),
                    folder: shell.folder().to_owned(),
                    kind,
                    is_whole_suite: false,
                });
            }
        }
        // The later commands of a pipeline only pass its output on.
        Node::Pipeline(nodes) => {
            if let Some(first) = nodes.first() {
                collect(first, kind, shell, commands);
            }
        }
        Node::AndOr(operands) => {
            for (_, node) in operands {
                collect(node, kind, shell, commands);
            }
        }
        Node::Group {
            body, is_subshell, ..
        } => {
            let outer = shell.clone();
            for node in body {
                collect(node, kind, shell, commands);
            }
            if *is_subshell {
                *shell = outer;
            }
        }
        Node::Not(_) | Node::Background(_) | Node::Conditional(_) => {}
    }
}
