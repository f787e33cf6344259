//! Goes through a command line's tree, and lists its effects in the order in which they happen.
//!
//! A record has one exit code and one output for the whole line. For each check, the walk works out
//! what those two show about it: in `pytest || true` the exit code shows nothing, and in
//! `pytest | tail` only the end of the output does.

mod builtins;
mod exits;
mod simple_command;

use std::collections::HashMap;

use self::exits::{always_fails, exits_on_failure, may_exit_well};
use super::declared::DeclaredCommand;
use super::tree::{Node, Operator, Redirections, SimpleCommand};
use super::{files, output_filter, parse};
use crate::encoding::text::clip;
use crate::limits;
use crate::review::effect::Effect;
use crate::review::paths;
use crate::review::visibility::{OutputPath, StatusEcho, Visibility};

/// The most characters of a command, a folder or a variable's value that are kept.
const TEXT_LENGTH: usize = 300;

pub(crate) fn effects_of_command_line(line: &str) -> Vec<Effect> {
    read_command_line(line, &[]).effects
}

/// All that is learnt from a command line. The review needs only its effects.
#[derive(Default)]
#[cfg_attr(not(feature = "write"), allow(dead_code))]
pub(crate) struct Reading {
    pub effects: Vec<Effect>,
    /// The files that get text which is spelt out in the line.
    pub written_paths: Vec<String>,
    /// The line's here-documents, and the words that it prints.
    pub written_texts: Vec<String>,
    pub prints_other_text: bool,
    /// Whether a command that is no check may print something.
    pub has_other_output: bool,
}

pub(crate) fn read_command_line(line: &str, declared: &[DeclaredCommand]) -> Reading {
    if line.len() > limits::COMMAND_BYTES {
        return Reading {
            effects: vec![Effect::Unseen],
            ..Reading::default()
        };
    }
    let mut walk = Walk {
        declared,
        ..Walk::default()
    };
    let mut shell = Shell::default();
    walk.script(line, &mut shell, &Visibility::whole_line());
    walk.finish(&shell)
}

/// The state of a shell. A subshell gets a copy.
#[derive(Clone, Default)]
struct Shell {
    /// Where `cd` has taken it, relative to where the line started.
    folder: String,
    options: ErrorOptions,
    /// Whether the commands are on the left of `&&` or `||`, where `set -e` has no effect.
    is_in_condition: bool,
    /// An exported variable that switches git hooks off.
    hooks_switch: Option<String>,
    /// An exported variable that may choose tests.
    test_filter: Option<String>,
}

/// The options that carry a command's failure to the shell's exit code.
#[derive(Clone, Copy, Default)]
struct ErrorOptions {
    /// `set -e`
    exits_on_error: bool,
    /// `set -o pipefail`
    has_pipefail: bool,
}

impl ErrorOptions {
    /// Those that are surely set, if the shell may have either these or the others.
    fn shared_with(self, other: Self) -> Self {
        Self {
            exits_on_error: self.exits_on_error && other.exits_on_error,
            has_pipefail: self.has_pipefail && other.has_pipefail,
        }
    }
}

#[derive(Default)]
struct Walk<'a> {
    declared: &'a [DeclaredCommand],
    effects: Vec<Effect>,
    written_paths: Vec<String>,
    written_texts: Vec<String>,
    here_documents: Vec<String>,
    /// For each line that `echo` or the like prints, how many commands print it.
    printed_lines: HashMap<String, usize>,
    /// The variables that the line has set to something known, such as a temporary folder.
    variables: HashMap<String, String>,
    /// By path, the positions in `effects` of the checks whose output went to that file.
    logs: HashMap<String, Vec<usize>>,
    /// The file that takes the output of the commands that are being walked.
    log: Option<String>,
    /// How many `sh -c` scripts the walk is inside.
    depth: usize,
    commands: usize,
    checks: usize,
    chains: usize,
    /// Whether a command other than a check could be the reason why the line failed.
    has_other_suspect: bool,
    /// Whether the line prints a file or a text that could pass for a runner's summary.
    prints_other_text: bool,
    has_other_output: bool,
}

impl Walk<'_> {
    fn finish(mut self, shell: &Shell) -> Reading {
        for visibility in self.effects.iter_mut().filter_map(Effect::visibility_mut) {
            visibility.has_other_suspect = self.has_other_suspect;
            visibility.may_be_imitated = self.prints_other_text;
            // In `pytest && echo done || echo done`, the word is printed either way.
            visibility.success_marker.take_if(|marker| {
                self.printed_lines
                    .get(marker.trim())
                    .is_some_and(|count| *count > 1)
            });
        }
        if self.commands == 1 && !shell.folder.is_empty() {
            self.effects.push(Effect::Entered(shell.folder.clone()));
        }
        Reading {
            effects: self.effects,
            written_paths: self.written_paths,
            written_texts: self.written_texts,
            prints_other_text: self.prints_other_text,
            has_other_output: self.has_other_output,
        }
    }

    fn script(&mut self, line: &str, shell: &mut Shell, visibility: &Visibility) {
        let script = parse::parse(line);
        let outer_documents = std::mem::replace(&mut self.here_documents, script.here_documents);
        self.list(&script.body, shell, visibility);
        self.written_texts
            .extend(std::mem::replace(&mut self.here_documents, outer_documents));
        if script.is_incomplete {
            self.effects.push(Effect::possible_edit(
                &shell.folder,
                &clip(line, TEXT_LENGTH),
            ));
        }
    }

    /// A list's exit code is that of its last command, or with `set -e` of the first that fails.
    fn list(&mut self, nodes: &[Node], shell: &mut Shell, visibility: &Visibility) {
        let mut visibility = visibility.clone();
        for (position, node) in nodes.iter().enumerate() {
            let next = nodes.get(position + 1);
            // `set -e` does not stop the shell for the left side of `&&`, or for a negated command.
            let stops_the_shell = shell.options.exits_on_error
                && !shell.is_in_condition
                && !matches!(node, Node::AndOr(_) | Node::Not(_));
            let mut own = visibility.clone();
            if next.is_some() && !stops_the_shell && !exits_on_failure(node) {
                own = own.without_status();
            }
            let first_effect = self.effects.len();
            self.node(node, shell, &own);
            if let Some(next) = next {
                self.note_status_echo(node, next, first_effect);
            }
            // After `exit 0`, the line succeeds whatever the later commands would have done.
            if may_exit_well(node) {
                visibility = visibility.without_status();
            }
        }
    }

    fn node(&mut self, node: &Node, shell: &mut Shell, visibility: &Visibility) {
        match node {
            Node::Simple(command) => self.simple_command(command, None, shell, visibility),
            Node::Pipeline(nodes) => self.pipeline(nodes, shell, visibility),
            Node::AndOr(operands) => self.and_or(operands, shell, visibility),
            Node::Not(node) => {
                self.has_other_suspect |= visibility.may_fail_the_line;
                self.node(node, shell, &visibility.without_status());
            }
            Node::Background(node) => {
                let visibility = Visibility {
                    is_background: true,
                    ..visibility.without_status()
                };
                self.node(node, &mut shell.clone(), &visibility);
            }
            Node::Group {
                body,
                is_subshell,
                redirections,
            } => {
                let outer_log = self.log.clone();
                let visibility = self.redirect(redirections, None, shell, visibility);
                if *is_subshell {
                    self.list(body, &mut shell.clone(), &visibility);
                } else {
                    self.list(body, shell, &visibility);
                }
                self.log = outer_log;
            }
            Node::Conditional(body) => {
                self.has_other_suspect |= visibility.may_fail_the_line;
                let visibility = Visibility {
                    may_be_skipped: true,
                    ..visibility.without_status()
                };
                let mut inside = shell.clone();
                self.list(body, &mut inside, &visibility);
                shell.options = shell.options.shared_with(inside.options);
                shell.test_filter = inside.test_filter;
            }
        }
    }

    /// A pipeline's exit code is that of its last command, unless `pipefail` is set.
    fn pipeline(&mut self, nodes: &[Node], shell: &Shell, visibility: &Visibility) {
        let mut output_paths = vec![visibility.output];
        for filter in nodes.iter().skip(1).rev() {
            let later = output_paths.last().copied().unwrap_or(visibility.output);
            output_paths.push(output_filter::of_filter(filter).then(later));
        }
        let mut piped_text: Option<String> = None;
        for (position, (node, output)) in
            nodes.iter().zip(output_paths.into_iter().rev()).enumerate()
        {
            let mut own = Visibility {
                output,
                ..visibility.clone()
            };
            if position + 1 < nodes.len() && !shell.options.has_pipefail {
                own = own.without_status();
            }
            match node {
                Node::Simple(command) => {
                    self.simple_command(command, piped_text.as_deref(), &mut shell.clone(), &own);
                    piped_text = self.printed_text(command);
                }
                _ => {
                    self.node(node, &mut shell.clone(), &own);
                    piped_text = None;
                }
            }
        }
    }

    fn and_or(
        &mut self,
        operands: &[(Operator, Node)],
        shell: &mut Shell,
        visibility: &Visibility,
    ) {
        // `a || exit 1` fails whenever `a` does, so that kind of `||` hides nothing.
        let hides_failure =
            |(operator, node): &(Operator, Node)| *operator == Operator::Or && !always_fails(node);
        let last_rescue = operands.iter().rposition(hides_failure);
        self.chains += 1;
        let mut chain = self.chains;
        let was_in_condition = shell.is_in_condition;
        let mut may_have_exited = false;
        // Only the first operand surely runs. A later `set -e` holds only for what `&&` joins to it.
        let mut sure_options = shell.options;
        for (position, (operator, node)) in operands.iter().enumerate() {
            let mut own = visibility.clone();
            if may_have_exited || last_rescue.is_some_and(|rescue| position <= rescue) {
                own = own.without_status();
            }
            if *operator == Operator::Or {
                self.has_other_suspect |= visibility.may_fail_the_line && !always_fails(node);
                own = Visibility {
                    may_be_skipped: true,
                    ..own.without_status()
                };
                self.chains += 1;
                chain = self.chains;
                shell.options = sure_options;
            }
            own.chain = Some(chain);
            own.decides_chain = *operator == Operator::And;
            if own.decides_chain
                && let Some((Operator::And, Node::Simple(next))) = operands.get(position + 1)
            {
                own.success_marker = self
                    .printed_text(next)
                    .filter(|text| !text.trim().is_empty() && !text.contains('$'));
            }
            shell.is_in_condition = was_in_condition || position + 1 < operands.len();
            self.node(node, shell, &own);
            may_have_exited |= may_exit_well(node);
            if position == 0 {
                sure_options = shell.options;
            }
            sure_options = sure_options.shared_with(shell.options);
            if *operator == Operator::Or {
                shell.options = sure_options;
            }
        }
        shell.options = sure_options;
    }

    /// Notes that a line such as `echo "exit: $?"` prints the exit code of the check before it.
    fn note_status_echo(&mut self, node: &Node, next: &Node, first_effect: usize) {
        let Node::Simple(next) = next else { return };
        let Some(text) = self.printed_text(next) else {
            return;
        };
        if next
            .redirections
            .outputs
            .iter()
            .any(|output| !output.is_errors_only)
        {
            return;
        }
        let variable = match node {
            Node::Pipeline(_) => "${PIPESTATUS[0]}",
            Node::Simple(_) => "$?",
            Node::AndOr(operands)
                if operands
                    .iter()
                    .all(|(operator, _)| *operator == Operator::And) =>
            {
                match operands.last() {
                    Some((_, Node::Pipeline(_))) => "${PIPESTATUS[0]}",
                    _ => "$?",
                }
            }
            _ => return,
        };
        let Some((before, after)) = text.trim().split_once(variable) else {
            return;
        };
        let mut checks = self
            .effects
            .iter_mut()
            .skip(first_effect)
            .filter(|effect| effect.is_check());
        // With several checks, the code is only known to be the last one's if it is 0.
        if let (Some(check), None) = (checks.next(), checks.next())
            && let Some(visibility) = check.visibility_mut()
            && !visibility.may_be_skipped
        {
            visibility.status_echo = Some(StatusEcho {
                before: before.to_owned(),
                after: after.to_owned(),
            });
        }
    }

    /// What `echo`, `printf` or `cat` with a here-document prints.
    fn printed_text(&self, command: &SimpleCommand) -> Option<String> {
        let (program, arguments) = command.words.split_first()?;
        match program.as_str() {
            "echo" | "printf" => {
                let words = arguments
                    .iter()
                    .map(String::as_str)
                    .skip_while(|word| matches!(*word, "-n" | "-e"));
                Some(words.collect::<Vec<&str>>().join(" ").replace("\\n", "\n"))
            }
            "cat" if arguments.is_empty() => self
                .here_documents
                .get(command.redirections.here_document?)
                .cloned(),
            _ => None,
        }
    }

    /// Adds the effects of writing to files, and returns the visibility that is left.
    fn redirect(
        &mut self,
        redirections: &Redirections,
        text: Option<&str>,
        shell: &Shell,
        visibility: &Visibility,
    ) -> Visibility {
        let mut visibility = visibility.clone();
        for output in redirections.outputs.iter().take(limits::SHELL_DEPTH) {
            let path = paths::join(&shell.folder, &self.expand(&output.path));
            self.effects
                .extend(files::of_output(&path, output.appends, text));
            if !output.is_errors_only && !path.starts_with("/dev/") {
                self.written_paths.push(path.clone());
            }
            if output.is_errors_only {
                visibility.output = OutputPath::Filtered.then(visibility.output);
            } else {
                visibility.output = OutputPath::Lost;
                self.log = Some(path);
            }
        }
        visibility
    }
}
