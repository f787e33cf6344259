//! Goes through a command line's tree, and lists its effects in the order in which they happen.
//!
//! A record has one exit code and one output for the whole line. For each check, the walk works out
//! what those two show about it: in `pytest || true` the exit code shows nothing, and in
//! `pytest | tail` only the end of the output does.

mod and_or;
mod exits;
pub(super) mod simple_command;
mod status_echo;

use std::collections::{HashMap, HashSet};

use perito_encoding::limits;
use perito_encoding::text::{clip, is_listed};

use self::exits::{exits_on_failure, is_exempt_from_set_e, may_exit_well, may_fail_the_shell};
use super::declared::DeclaredCommand;
use super::state::{Shell, TEXT_LENGTH};
use super::tree::{Node, Redirections, SimpleCommand};
use super::visibility::{
    ExitCodePath, OutputPath, Reach, StatusEcho, SummarySource, Visibility, Waiting,
};
use super::{files, output_filter, parse};
use crate::effect::Effect;
use crate::paths;

const MOST_SEPARATORS: usize = 32;
/// Words that runners and other programs also print on a line of their own.
const COMMON_WORDS: &str = "ok pass passed success done true";

pub fn effects_of_command_line(line: &str) -> Vec<Effect> {
    read_command_line(line, &[]).effects
}

/// All that is learnt from a command line. The review needs only its effects.
#[derive(Default)]
pub(crate) struct Reading {
    pub effects: Vec<Effect>,
    /// The files that get text which is spelt out in the line.
    pub written_paths: Vec<String>,
    /// The files that it edits, copies or moves into place, without those that take a program's output.
    pub edited_paths: Vec<String>,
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

#[derive(Default)]
struct Walk<'a> {
    declared: &'a [DeclaredCommand],
    effects: Vec<Effect>,
    written_paths: Vec<String>,
    edited_paths: Vec<String>,
    written_texts: Vec<String>,
    here_documents: Vec<String>,
    /// For each line that `echo` or the like prints, how many commands print it.
    printed_lines: HashMap<String, usize>,
    /// The fixed lines that `echo` surely prints, in order.
    separators: Vec<String>,
    /// Whether `grep` prints lines of source code, which are private but are no runner's summary.
    prints_source: bool,
    /// The functions that the line defines. One with a runner's name is not that runner.
    functions: HashSet<String>,
    /// By path, the positions in `effects` of the checks whose output went to that file.
    logs: HashMap<String, Vec<usize>>,
    /// The file that takes the output of the commands that are being walked.
    log: Option<String>,
    /// How many `sh -c` scripts the walk is inside.
    depth: usize,
    commands: usize,
    checks: usize,
    chains: usize,
    /// How many commands print an exit code.
    status_echoes: usize,
    /// How many commands so far could have put their failure into a printed exit code. In
    /// `make && tsc; echo $?` there are two.
    commands_behind_echo: usize,
    /// Whether a command other than a check could be the reason why the line failed.
    other_command_may_fail: bool,
    /// Whether the line prints a file or a text that could pass for a runner's summary.
    prints_other_text: bool,
    has_other_output: bool,
    /// Whether `exec >log` sends the output of the shell itself elsewhere.
    redirects_the_shell: bool,
}

impl Walk<'_> {
    fn finish(mut self, shell: &Shell) -> Reading {
        let mut effects: Vec<Effect> = std::mem::take(&mut self.effects);
        for visibility in effects.iter_mut().filter_map(Effect::visibility_mut) {
            if self.other_command_may_fail && visibility.decides_exit_code() {
                visibility.exit_code = ExitCodePath::AmongOtherCommands;
            }
            if self.prints_other_text {
                visibility.summaries = SummarySource::RunnersOrText;
            }
            if self.redirects_the_shell {
                visibility.output = OutputPath::Lost;
            }
            // If its own `echo` never ran, a line like it may have come from another command.
            if visibility.reach != Reach::Sure && (self.prints_other_text || self.status_echoes > 1)
            {
                visibility.status_echo = None;
            }
            visibility
                .success_marker
                .take_if(|marker| self.may_be_printed_twice(marker.trim()));
        }
        if self.checks > 1 && self.separators.len() <= MOST_SEPARATORS {
            for effect in &mut effects {
                if let Effect::Check(check) = effect {
                    check.separators.clone_from(&self.separators);
                }
            }
        }
        if self.commands == 1 && !shell.folder().is_empty() {
            effects.push(Effect::Entered(shell.folder().to_owned()));
        }
        Reading {
            effects,
            written_paths: self.written_paths,
            edited_paths: self.edited_paths,
            written_texts: self.written_texts,
            prints_other_text: self.prints_other_text || self.prints_source,
            has_other_output: self.has_other_output,
        }
    }

    /// Whether more than one command could print this line. In `pytest && echo done || echo done` it is
    /// printed either way, and in `tsc && echo OK; python -m unittest` the runner prints it too.
    fn may_be_printed_twice(&self, line: &str) -> bool {
        let is_echoed_twice: bool = self.printed_lines.get(line).is_some_and(|count| *count > 1);
        let others_print: bool = self.checks > 1 || self.has_other_output;
        is_echoed_twice
            || self.prints_other_text
            || (others_print && is_listed(COMMON_WORDS, &line.to_ascii_lowercase()))
    }

    /// Notes a command that is no check and may fail.
    fn note_fallible_command(&mut self, visibility: &Visibility) {
        self.other_command_may_fail |= visibility.decides_exit_code();
        self.commands_behind_echo += usize::from(visibility.status_echo.is_some());
    }

    fn script(&mut self, line: &str, shell: &mut Shell, visibility: &Visibility) {
        let script = parse::parse(line);
        self.functions.extend(script.functions);
        let outer_documents = std::mem::replace(&mut self.here_documents, script.here_documents);
        self.list(&script.body, shell, visibility);
        self.written_texts
            .extend(std::mem::replace(&mut self.here_documents, outer_documents));
        if script.is_incomplete {
            self.effects.push(Effect::possible_edit(
                shell.folder(),
                &clip(line, TEXT_LENGTH),
            ));
        }
    }

    /// A list's exit code is that of its last command, or with `set -e` of the first that fails.
    fn list(&mut self, nodes: &[Node], shell: &mut Shell, visibility: &Visibility) {
        let mut visibility = visibility.clone();
        for (position, node) in nodes.iter().enumerate() {
            let next = nodes.get(position + 1);
            let stops_the_shell = shell.options.exits_on_error
                && !shell.is_in_condition
                && !is_exempt_from_set_e(node);
            let mut own = visibility.clone();
            if next.is_some() && !stops_the_shell && !exits_on_failure(node) {
                own = own.without_status();
            }
            let echo: Option<StatusEcho> = next.and_then(|next| self.status_echo(node, next));
            let is_echoed: bool = echo.is_some() && own.reach != Reach::InBranch;
            if is_echoed {
                own.status_echo = echo;
                self.status_echoes += 1;
            }
            let first_effect: usize = self.effects.len();
            let earlier_commands: usize = self.commands_behind_echo;
            self.node(node, shell, &own);
            if is_echoed && self.commands_behind_echo > earlier_commands + 1 {
                self.note_shared_status_echo(first_effect);
            }
            if next.is_some() && may_fail_the_shell(node, shell.options.exits_on_error) {
                self.note_fallible_command(&visibility);
            }
            // After `exit 0`, the line succeeds whatever the later commands would have done.
            if may_exit_well(node) {
                visibility = visibility.after_possible_stop();
            }
        }
    }

    fn node(&mut self, node: &Node, shell: &mut Shell, visibility: &Visibility) {
        match node {
            Node::Simple(command) => self.simple_command(command, None, shell, visibility),
            Node::Pipeline(nodes) => self.pipeline(nodes, shell, visibility),
            Node::AndOr(operands) => self.and_or(operands, shell, visibility),
            Node::Not(node) => {
                self.note_fallible_command(visibility);
                self.node(node, shell, &visibility.without_status());
            }
            Node::Background(node) => {
                let visibility = Visibility {
                    waiting: Waiting::Never,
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
                self.note_fallible_command(visibility);
                let visibility = visibility.possibly_skipped();
                let mut inside = shell.clone();
                self.list(body, &mut inside, &visibility);
                shell.merge(inside);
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
        // A log of the whole pipeline holds only its last command's own output.
        let mut outer_log: Option<String> = self.log.take();
        for (position, (node, output)) in
            nodes.iter().zip(output_paths.into_iter().rev()).enumerate()
        {
            let mut own = Visibility {
                output,
                ..visibility.clone()
            };
            if position + 1 == nodes.len() {
                self.log = outer_log.take();
            } else if !shell.options.has_pipefail {
                own = own.without_status();
            }
            if let Some(echo) = &visibility.status_echo
                && echo.is_of_first_in_pipeline
            {
                own.status_echo = (position == 0).then(|| echo.of_one_command());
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
            let path = paths::join(shell.folder(), &shell.expand(&output.path));
            self.effects
                .extend(files::of_output(&path, output.appends, text));
            if !output.is_errors_only && !path.starts_with("/dev/") {
                self.written_paths.push(path.clone());
                self.edited_paths.extend(text.map(|_| path.clone()));
            }
            if output.is_errors_only {
                visibility.output = OutputPath::Filtered.then(visibility.output);
            } else {
                visibility.output = OutputPath::Lost;
                // If the file may keep an earlier run's output, printing it proves nothing.
                let is_replaced: bool = !output.appends && visibility.reach == Reach::Sure;
                self.log = is_replaced.then_some(path);
            }
        }
        visibility
    }
}
