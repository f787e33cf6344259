//! The commands that a project's policy names under `[checks]`. They are checks even if Perito knows no
//! such runner.

use super::tree::Node;
use super::{parse, programs};
use crate::review::invocation::Invocation;
use crate::review::paths;
use crate::review::runners::{CheckKind, assignment_may_select_tests};

/// One simple command of a declared check.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct DeclaredCommand {
    words: Vec<String>,
    /// A variable that may choose tests, which the check exports before this command.
    test_filter: Option<String>,
    /// Where it must run, from the project's folder.
    pub folder: String,
    /// What the check's name in the policy says that it is.
    pub kind: CheckKind,
}

/// What a check's earlier commands have set up for the later ones.
#[derive(Clone, Default)]
struct ShellState {
    folder: String,
    test_filter: Option<String>,
}

impl DeclaredCommand {
    /// The commands of the check `name = "line"`.
    pub fn all_in(name: &str, line: &str) -> Vec<Self> {
        let kind = CheckKind::from_name(name).unwrap_or(CheckKind::Other);
        let mut commands = Vec::new();
        let mut shell = ShellState::default();
        for node in &parse::parse(line).body {
            collect(node, kind, &mut shell, &mut commands);
        }
        commands
    }

    /// One spelling of the command and its folder, to compare it with another policy's.
    pub fn text(&self) -> String {
        let mut command =
            shlex::try_join(self.words.iter().map(String::as_str)).unwrap_or_default();
        if let Some(filter) = &self.test_filter {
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
        exported_filter: Option<&str>,
    ) -> bool {
        let Some(own) = Invocation::of(&self.words) else {
            return false;
        };
        words.ends_with(&self.words)
            && own.arguments == invocation.arguments
            && own.variables == invocation.variables
            && self.test_filter.as_deref() == exported_filter
            && !invocation.has_hidden_arguments
    }
}

/// The texts of a declared check's commands. Each of them must pass for the check to have passed.
#[cfg(feature = "gate")]
pub(crate) fn simple_commands(line: &str) -> Vec<String> {
    DeclaredCommand::all_in("", line)
        .iter()
        .map(DeclaredCommand::text)
        .collect()
}

fn collect(
    node: &Node,
    kind: CheckKind,
    shell: &mut ShellState,
    commands: &mut Vec<DeclaredCommand>,
) {
    match node {
        Node::Simple(command) => {
            let Some(invocation) = Invocation::of(&command.words) else {
                return;
            };
            if invocation.program == "cd" {
                shell.folder = paths::join(
                    &shell.folder,
                    invocation.operands().next().unwrap_or_default(),
                );
            } else if invocation.program == "export" {
                for assignment in invocation.operands() {
                    if assignment_may_select_tests(assignment) {
                        shell.test_filter = Some(assignment.to_owned());
                    }
                }
            } else if !programs::is_infallible(invocation.program) {
                commands.push(DeclaredCommand {
                    words: command.words.clone(),
                    test_filter: shell.test_filter.clone(),
                    folder: shell.folder.clone(),
                    kind,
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
