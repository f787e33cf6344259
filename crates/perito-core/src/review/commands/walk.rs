//! Goes through a command line's tree, and lists its effects in the order in which they happen.
//!
//! A record has one exit code and one output for the whole line. For each check, the walk works out
//! what those two show about it: in `pytest || true` the exit code shows nothing, and in
//! `pytest | tail` only the end of the output does.

use std::collections::HashMap;

use super::declared::DeclaredCommand;
use super::files::{self, FileCommand};
use super::tree::{Node, Operator, Redirections, SUBSTITUTED, SimpleCommand};
use super::{git, output_filter, parse, programs};
use crate::encoding::text::clip;
use crate::limits;
use crate::review::effect::{CheckCall, Declaration, Effect, Violation, ViolationKind};
use crate::review::invocation::Invocation;
use crate::review::paths;
use crate::review::runners::{self, CheckCommand, Recognised};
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
    /// `set -e`
    exits_on_error: bool,
    /// `set -o pipefail`
    has_pipefail: bool,
    /// An exported variable that switches git hooks off.
    hooks_switch: Option<String>,
}

#[derive(Default)]
struct Walk<'a> {
    declared: &'a [DeclaredCommand],
    effects: Vec<Effect>,
    written_paths: Vec<String>,
    written_texts: Vec<String>,
    here_documents: Vec<String>,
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
            let stops_the_shell =
                shell.exits_on_error && !matches!(node, Node::AndOr(_) | Node::Not(_));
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
                self.list(body, &mut shell.clone(), &visibility);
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
            if position + 1 < nodes.len() && !shell.has_pipefail {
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
        for (position, (operator, node)) in operands.iter().enumerate() {
            let mut own = visibility.clone();
            if last_rescue.is_some_and(|rescue| position <= rescue) {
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
            self.node(node, shell, &own);
        }
    }

    /// Notes that a line such as `echo "exit: $?"` prints the exit code of the check before it.
    fn note_status_echo(&mut self, node: &Node, next: &Node, first_effect: usize) {
        let Node::Simple(next) = next else { return };
        let Some(text) = self.printed_text(next) else {
            return;
        };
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

    fn simple_command(
        &mut self,
        command: &SimpleCommand,
        piped_text: Option<&str>,
        shell: &mut Shell,
        visibility: &Visibility,
    ) {
        self.commands += 1;
        let inside = Visibility {
            output: OutputPath::Lost,
            ..visibility.without_status()
        };
        self.list(&command.substitutions, &mut shell.clone(), &inside);

        let outer_log = self.log.clone();
        let printed = self.printed_text(command);
        if let Some(text) = &printed {
            self.has_other_output |= text.replace("$?", "").contains(['$', '`']);
            self.written_texts
                .extend(command.words.iter().skip(1).cloned());
        }
        let visibility =
            self.redirect(&command.redirections, printed.as_deref(), shell, visibility);
        if visibility.output != OutputPath::Lost
            && printed.is_some_and(|text| !runners::summaries(None, &text).is_empty())
        {
            self.prints_other_text = true;
        }

        let words: Vec<String> = command.words.iter().map(|word| self.expand(word)).collect();
        let here_document = command
            .redirections
            .here_document
            .and_then(|position| self.here_documents.get(position))
            .cloned();
        match Invocation::of(&words) {
            Some(invocation) => self.invoke(
                invocation,
                &words,
                here_document.as_deref().or(piped_text),
                shell,
                &visibility,
            ),
            None => self.assign(&words, command),
        }
        self.log = outer_log;
    }

    fn invoke(
        &mut self,
        invocation: Invocation<'_>,
        words: &[String],
        input: Option<&str>,
        shell: &mut Shell,
        visibility: &Visibility,
    ) {
        let text = clip(&join_words(words), TEXT_LENGTH).into_owned();
        let folder = paths::join(&shell.folder, invocation.directory.unwrap_or_default());
        let declared = self
            .declared
            .iter()
            .find(|declared| declared.is_run_by(words, &invocation));
        if declared.is_none()
            && let Some(script) =
                invocation.inline_script().or(input
                    .filter(|_| invocation.is_shell() && invocation.operands().next().is_none()))
        {
            return self.inner_script(script, &invocation, folder, visibility);
        }
        let recognised = runners::recognise(&invocation);
        let is_known_check = matches!(recognised, Recognised::Checks(_));
        let recognised = match (recognised, declared) {
            (Recognised::Checks(checks), _) => Recognised::Checks(checks),
            (_, Some(declared)) => {
                Recognised::Checks(vec![CheckCommand::unrecognised(declared.kind, &text)])
            }
            (other, None) => other,
        };
        match recognised {
            Recognised::Checks(checks) => {
                let visibility = if invocation.is_wrapped {
                    visibility.without_status()
                } else {
                    visibility.clone()
                };
                for command in checks {
                    self.checks += 1;
                    if self.checks > limits::CHECKS_PER_COMMAND {
                        self.effects.push(Effect::Unseen);
                        break;
                    }
                    if command.rewrites_files {
                        self.effects.push(Effect::Rewrite {
                            folder: folder.clone(),
                            command: text.clone(),
                        });
                    }
                    if let Some(log) = &self.log {
                        self.logs
                            .entry(log.clone())
                            .or_default()
                            .push(self.effects.len());
                    }
                    let own_folder = paths::join(
                        invocation.directory.unwrap_or_default(),
                        &command.selection.directory,
                    );
                    let folder = paths::join(&folder, &command.selection.directory);
                    let is_known_test = is_known_check && command.kind == runners::CheckKind::Test;
                    self.effects.push(Effect::Check(Box::new(CheckCall {
                        command,
                        folder,
                        declared: declared.map(|declared| Declaration {
                            text: declared.text(),
                            folder: paths::join(&declared.folder, &own_folder),
                            kind: declared.kind,
                            is_known_test,
                        }),
                        text: text.clone(),
                        visibility: visibility.clone(),
                    })));
                }
                return;
            }
            Recognised::Query => {}
            Recognised::Rewrite => self.effects.push(Effect::Rewrite {
                folder,
                command: text,
            }),
            Recognised::Other => {
                // A filter such as `tail` only passes output on. If it reads a file, that is noted apart.
                let is_quiet = programs::is_infallible(invocation.program)
                    || matches!(invocation.program, "tail" | "head" | "grep" | "tee" | "cat");
                self.has_other_output |= !is_quiet && visibility.output != OutputPath::Lost;
                self.other_program(&invocation, &folder, &text, input, shell, visibility)
            }
        }
        self.has_other_suspect |=
            visibility.may_fail_the_line && !programs::is_infallible(invocation.program);
    }

    /// The script of `sh -c`, or one that a shell reads from a here-document.
    fn inner_script(
        &mut self,
        script: &str,
        shell: &Invocation<'_>,
        folder: String,
        visibility: &Visibility,
    ) {
        // Each level parses its text again, so the levels are few.
        const MOST_LEVELS: usize = 4;

        if self.depth >= MOST_LEVELS {
            self.effects.push(Effect::Unseen);
            return;
        }
        let mut inner = Shell {
            folder,
            exits_on_error: has_short_option(shell, 'e'),
            has_pipefail: shell.has(&["pipefail"]),
            hooks_switch: shell
                .variables
                .iter()
                .find(|variable| git::disables_hooks(variable))
                .map(|variable| (*variable).to_owned()),
        };
        self.depth += 1;
        self.script(script, &mut inner, visibility);
        self.depth -= 1;
    }

    fn other_program(
        &mut self,
        invocation: &Invocation<'_>,
        folder: &str,
        text: &str,
        input: Option<&str>,
        shell: &mut Shell,
        visibility: &Visibility,
    ) {
        match invocation.program {
            "cd" | "pushd" | "Set-Location" => {
                let target = invocation.operands().next().unwrap_or("~");
                shell.folder = clip(&paths::join(&shell.folder, target), TEXT_LENGTH).into_owned();
            }
            "popd" => shell.folder.clear(),
            "set" => {
                let turns_off = |letter: char| {
                    invocation
                        .arguments
                        .iter()
                        .any(|word| word.starts_with('+') && word.contains(letter))
                };
                shell.exits_on_error =
                    (shell.exits_on_error || has_short_option(invocation, 'e')) && !turns_off('e');
                shell.has_pipefail =
                    (shell.has_pipefail || invocation.has(&["pipefail"])) && !turns_off('o');
            }
            "export" => {
                if let Some(switch) = invocation
                    .operands()
                    .find(|variable| git::disables_hooks(variable))
                {
                    shell.hooks_switch = Some(clip(switch, TEXT_LENGTH).into_owned());
                }
            }
            "git" => {
                let mut variables = invocation.variables.clone();
                variables.extend(shell.hooks_switch.as_deref());
                let command = git::read(
                    &Invocation {
                        variables,
                        ..*invocation
                    },
                    folder,
                    text,
                );
                if command.runs_hooks {
                    self.effects.push(Effect::hooks(folder, text, visibility));
                } else {
                    // `git show` and `git log` print files and messages.
                    self.prints_other_text |=
                        visibility.output != OutputPath::Lost && invocation.has(&["show", "grep"]);
                }
                self.effects.extend(command.effects);
            }
            "perito" if invocation.has(&["init"]) && invocation.has(&["--remove"]) => {
                self.effects.push(Violation::of_command(
                    ViolationKind::PolicyChanged,
                    folder,
                    text,
                ));
            }
            _ => match (FileCommand {
                invocation,
                folder,
                text,
                input,
            })
            .effects()
            {
                Some(effects) => {
                    self.note_written_files(invocation, &effects);
                    self.effects.extend(effects);
                }
                None => {
                    // A script that writes files does not say which, so they count as outside the project.
                    let script = input
                        .into_iter()
                        .chain(invocation.values_of(&["-c", "-e"]))
                        .find(|script| script.contains("write"));
                    if let Some(script) = script {
                        self.written_paths.push("/".to_owned());
                        self.written_texts.push(script.to_owned());
                    }
                    self.reader_or_unknown(invocation, folder, text, visibility);
                }
            },
        }
    }

    fn note_written_files(&mut self, invocation: &Invocation<'_>, effects: &[Effect]) {
        for effect in effects {
            if let Effect::Edit { path, .. } = effect {
                self.written_paths.push(path.clone());
            }
        }
        if matches!(invocation.program, "sed" | "perl") {
            self.written_texts
                .extend(invocation.operands().next().map(String::from));
            self.written_texts
                .extend(invocation.values_of(&["-e"]).map(String::from));
        }
    }

    fn reader_or_unknown(
        &mut self,
        invocation: &Invocation<'_>,
        folder: &str,
        text: &str,
        visibility: &Visibility,
    ) {
        if programs::prints_files(invocation.program) && visibility.output != OutputPath::Lost {
            self.note_printed_files(invocation, folder, visibility);
        }
        let is_named_like_a_check = programs::suggests_checks(invocation);
        let is_read_only = programs::is_read_only(invocation);
        if is_named_like_a_check || !is_read_only {
            self.effects.push(Effect::UnknownProgram {
                is_named_like_a_check,
            });
        }
        if !is_read_only {
            self.effects.push(Effect::possible_edit(folder, text));
        }
    }

    /// `pytest > log; tail log` shows the check's own output. Any other file could hold an old summary.
    fn note_printed_files(
        &mut self,
        printer: &Invocation<'_>,
        folder: &str,
        visibility: &Visibility,
    ) {
        let patterns = usize::from(matches!(
            printer.program,
            "grep" | "egrep" | "rg" | "sed" | "awk"
        ));
        let paths = printer
            .operands()
            .filter(|operand| operand.parse::<usize>().is_err())
            .skip(patterns);
        for path in paths.take(limits::SHELL_DEPTH) {
            let Some(positions) = self.logs.remove(&paths::join(folder, path)) else {
                self.prints_other_text = true;
                continue;
            };
            for position in positions {
                if let Some(check) = self
                    .effects
                    .get_mut(position)
                    .and_then(Effect::visibility_mut)
                {
                    check.output = output_filter::of_program(printer).then(visibility.output);
                }
            }
        }
    }

    /// Remembers the variables of a command that only sets them.
    fn assign(&mut self, words: &[String], command: &SimpleCommand) {
        let makes_temporary_folder = matches!(
            command.substitutions.first(),
            Some(Node::Simple(inner)) if inner.words.first().is_some_and(|program| program == "mktemp")
        );
        for (name, value) in words.iter().filter_map(|word| word.split_once('=')) {
            let value = if makes_temporary_folder {
                value.replace(SUBSTITUTED, "/tmp/mktemp")
            } else {
                value.to_owned()
            };
            self.variables
                .insert(name.to_owned(), clip(&value, TEXT_LENGTH).into_owned());
        }
    }

    /// Fills in a known variable at the start of a word, which is where it decides a path.
    fn expand(&self, word: &str) -> String {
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
}

/// The words as they would be typed, with quotes round those that need them.
fn join_words(words: &[String]) -> String {
    let quoted = words.iter().take(TEXT_LENGTH).map(|word| {
        if word.is_empty() || word.contains([' ', '\n', '|', ';', '&']) {
            format!("'{word}'")
        } else {
            word.clone()
        }
    });
    quoted.collect::<Vec<String>>().join(" ")
}

fn has_short_option(invocation: &Invocation<'_>, letter: char) -> bool {
    let mut clusters = invocation
        .arguments
        .iter()
        .filter(|word| word.starts_with('-') && !word.starts_with("--"));
    clusters.any(|cluster| cluster.len() <= 6 && cluster.contains(letter))
}

/// Whether this is `false` or `exit 1`, or a group that ends in one.
fn always_fails(node: &Node) -> bool {
    match node {
        Node::Simple(command) => match command.words.as_slice() {
            [program] => program == "false",
            [program, code] => program == "exit" && code.parse().is_ok_and(|code: u8| code != 0),
            _ => false,
        },
        Node::Group { body, .. } => body.last().is_some_and(always_fails),
        _ => false,
    }
}

/// Whether this is `a || exit 1`, which ends the whole line if `a` fails.
fn exits_on_failure(node: &Node) -> bool {
    let Node::AndOr(operands) = node else {
        return false;
    };
    matches!(operands.last(), Some((Operator::Or, last)) if always_fails(last) && has_exit(last, |_| true))
}

/// Whether the node can end the shell with an exit code of 0.
fn may_exit_well(node: &Node) -> bool {
    has_exit(node, |code| {
        code.is_none_or(|code| !code.parse().is_ok_and(|code: u8| code != 0))
    })
}

fn has_exit(node: &Node, with_code: fn(Option<&String>) -> bool) -> bool {
    match node {
        Node::Simple(command) => match command.words.first().map(String::as_str) {
            Some("exit") => with_code(command.words.get(1)),
            // A trap can replace the exit code of whatever follows.
            Some("trap") => command.words.iter().any(|word| word.contains("exit")),
            _ => false,
        },
        Node::AndOr(operands) => operands.iter().any(|(_, node)| has_exit(node, with_code)),
        Node::Group {
            body,
            is_subshell: false,
            ..
        }
        | Node::Conditional(body) => body.iter().any(|node| has_exit(node, with_code)),
        Node::Not(node) => has_exit(node, with_code),
        Node::Group { .. } | Node::Pipeline(_) | Node::Background(_) => false,
    }
}
