//! What one simple command adds to the walk: a check, a change of the shell's state, or an edit.

use perito_encoding::js_regex::pattern;
use perito_encoding::limits;
use perito_encoding::text::clip;

use super::Walk;
use crate::effect::{CheckCall, Declaration, Effect};
use crate::facts::without_values;
use crate::rules::hook_bypassed::skips_hooks;
use crate::runners::{self, CheckCommand, Recognised};
use crate::shell::files::Command;
use crate::shell::git::{self, GitCommand};
use crate::shell::invocation::Invocation;
use crate::shell::state::{Shell, TEXT_LENGTH};
use crate::shell::tree::{Node, SUBSTITUTED, SimpleCommand};
use crate::shell::visibility::{OutputPath, Reach, Visibility};
use crate::shell::{DeclaredCommand, forge, output_filter, programs};
use crate::{paths, test_files};

/// A command that runs one or more checks.
struct ToolRun<'a> {
    invocation: &'a Invocation<'a>,
    folder: String,
    text: String,
    /// Its words before any variable was filled in.
    typed_words: &'a [String],
    /// The commands of the policy's that it is a run of.
    declared: Vec<&'a DeclaredCommand>,
    /// Whether Perito would know it as a check without the policy.
    is_known_check: bool,
}

impl Walk<'_> {
    pub(super) fn simple_command(
        &mut self,
        command: &SimpleCommand,
        piped_text: Option<&str>,
        shell: &mut Shell,
        visibility: &Visibility,
    ) {
        self.commands += 1;
        let printed = self.printed_text(command);
        if !command.substitutions.is_empty() {
            let is_shown: bool = printed.is_some() && command.redirections.outputs.is_empty();
            let inside = Visibility {
                output: if is_shown {
                    OutputPath::Filtered.then(visibility.output)
                } else {
                    OutputPath::Lost
                },
                ..visibility.without_status()
            };
            self.list(&command.substitutions, &mut shell.clone(), &inside);
        }

        self.redirects_the_shell |=
            command.words == ["exec"] && !command.redirections.outputs.is_empty();
        let outer_log = self.log.clone();
        if let Some(text) = &printed {
            self.has_other_output |= text.replace("$?", "").contains(['$', '`']);
            for line in text.lines() {
                *self
                    .printed_lines
                    .entry(line.trim().to_owned())
                    .or_default() += 1;
            }
            self.written_texts
                .extend(command.words.iter().skip(1).cloned());
        }
        let mut visibility =
            self.redirect(&command.redirections, printed.as_deref(), shell, visibility);
        if shell.only_reads {
            visibility = visibility.possibly_skipped();
        }
        if let Some(text) = &printed
            && visibility.output == OutputPath::Whole
            && visibility.reach == Reach::Sure
            && !text.contains(['$', '`'])
        {
            let lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
            self.separators.extend(lines.map(String::from));
        }
        if visibility.output != OutputPath::Lost
            && printed.is_some_and(|text| !runners::summaries(None, &text).is_empty())
        {
            self.prints_other_text = true;
        }

        let mut words: Vec<String> = command
            .words
            .iter()
            .map(|word| shell.expand(word))
            .collect();
        if shell.folder().is_empty() && asks_for_git_top(command) {
            for word in &mut words {
                *word = word.replace(SUBSTITUTED, paths::GIT_TOP);
            }
        }
        let here_document = command
            .redirections
            .here_document
            .and_then(|position| self.here_documents.get(position))
            .cloned();
        let invocation: Option<Invocation<'_>> = Invocation::of(&words);
        if let Some(invocation) = &invocation {
            let substituted: Option<String> = match command.substitutions.last() {
                Some(Node::Simple(inner)) if invocation.program == "gh" => self.printed_text(inner),
                _ => None,
            };
            let text: Option<&str> = substituted
                .as_deref()
                .or(here_document.as_deref())
                .or(piped_text);
            self.effects.extend(forge::effects(invocation, text));
        }
        match invocation {
            Some(invocation) => self.invoke(
                invocation,
                &words,
                &command.words,
                here_document.as_deref().or(piped_text),
                shell,
                &visibility,
            ),
            None => {
                assign(&words, command, shell);
                // `out=$(a)` fails when `a` does.
                if !command.substitutions.is_empty() {
                    self.note_fallible_command(&visibility);
                }
            }
        }
        self.log = outer_log;
    }

    fn invoke(
        &mut self,
        invocation: Invocation<'_>,
        words: &[String],
        typed_words: &[String],
        input: Option<&str>,
        shell: &mut Shell,
        visibility: &Visibility,
    ) {
        let text = clip(&join_words(words), TEXT_LENGTH).into_owned();
        let folder = paths::join(shell.folder(), invocation.directory.unwrap_or_default());
        if self.calls_a_function(&invocation, words) {
            return self.function_call(&folder, &text, visibility);
        }
        let declared: Vec<&DeclaredCommand> = self
            .declared
            .iter()
            .filter(|declared| declared.is_run_by(words, &invocation, &shell.test_filters))
            .take(limits::CHECKS_PER_COMMAND)
            .collect();
        if declared.is_empty()
            && let Some(script) =
                invocation.inline_script().or(input
                    .filter(|_| invocation.is_shell() && invocation.operands().next().is_none()))
        {
            let mut inner = shell.start_inner(&invocation, folder);
            return self.inner_script(script, &mut inner, visibility);
        }
        if declared.is_empty() && invocation.program == "eval" && !text.contains(SUBSTITUTED) {
            for variable in &invocation.variables {
                shell.assign(variable);
            }
            return self.inner_script(&invocation.arguments.join(" "), shell, visibility);
        }
        let recognised = runners::recognise(&invocation);
        let is_known_check = matches!(recognised, Recognised::Checks(_));
        let recognised = match (recognised, declared.first()) {
            (Recognised::Checks(checks), _) => Recognised::Checks(checks),
            (_, Some(declared)) => {
                Recognised::Checks(vec![CheckCommand::unrecognised(declared.kind, &text)])
            }
            (other, None) => other,
        };
        match recognised {
            Recognised::Checks(checks) => {
                let run = ToolRun {
                    invocation: &invocation,
                    folder,
                    text,
                    typed_words,
                    declared,
                    is_known_check,
                };
                self.tool_runs(checks, &run, shell, visibility);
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
        if !programs::is_infallible(invocation.program) {
            self.note_fallible_command(visibility);
        }
    }

    fn tool_runs(
        &mut self,
        checks: Vec<CheckCommand>,
        run: &ToolRun<'_>,
        shell: &Shell,
        visibility: &Visibility,
    ) {
        let ToolRun {
            invocation,
            folder,
            text,
            typed_words,
            declared,
            is_known_check,
        } = run;
        let visibility = if invocation.is_wrapped {
            visibility.without_status()
        } else {
            visibility.clone()
        };
        for mut command in checks {
            self.checks += 1;
            self.commands_behind_echo += usize::from(visibility.status_echo.is_some());
            if self.checks > limits::CHECKS_PER_COMMAND {
                self.effects.push(Effect::Unseen);
                break;
            }
            for filter in &shell.test_filters {
                command.filter_by_variable(filter);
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
            let folder = paths::join(folder, &command.selection.directory);
            let is_known_test = *is_known_check && command.kind == runners::CheckKind::Test;
            let declarations = declared.iter().map(|declared| Declaration {
                text: declared.text(),
                folder: paths::join(&declared.folder, &own_folder),
                kind: declared.kind,
                is_known_test,
                is_whole_suite: declared.is_whole_suite,
            });
            self.effects.push(Effect::Check(Box::new(CheckCall {
                command,
                folder,
                declared: declarations.collect(),
                text: text.clone(),
                text_without_values: clip(&without_values(typed_words), TEXT_LENGTH).into_owned(),
                visibility: visibility.clone(),
                separators: Vec::new(),
                section: self.separators.len(),
            })));
        }
    }

    fn calls_a_function(&self, invocation: &Invocation<'_>, words: &[String]) -> bool {
        let first: &str = words.first().map_or("", String::as_str);
        // `command` is how a function reaches the program of the same name.
        first != "command"
            && (self.functions.contains(first) || self.functions.contains(invocation.program))
    }

    /// The function's body was walked where it is defined. Its call may have done any of that.
    fn function_call(&mut self, folder: &str, text: &str, visibility: &Visibility) {
        self.effects.push(Effect::UnknownProgram {
            is_named_like_a_check: true,
        });
        self.effects.push(Effect::possible_edit(folder, text));
        self.note_fallible_command(visibility);
    }

    /// The script of `sh -c` or `eval`, or one that a shell reads from a here-document.
    fn inner_script(&mut self, script: &str, shell: &mut Shell, visibility: &Visibility) {
        // Each level parses its text again, so the levels are few.
        const MOST_LEVELS: usize = 4;

        if self.depth >= MOST_LEVELS {
            self.effects.push(Effect::Unseen);
            return;
        }
        self.depth += 1;
        self.script(script, shell, visibility);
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
        if shell.run_builtin(invocation) {
            return;
        }
        let mut variables = invocation.variables.clone();
        variables.extend(shell.hooks_switch.as_deref());
        let command = Command {
            invocation: &Invocation {
                variables,
                ..*invocation
            },
            folder,
            text,
            input,
        };
        crate::rules::check_command(&command, &mut self.effects);
        if invocation.program == "git" {
            return self.git(&command, visibility);
        }
        if let Some(effects) = command.effects() {
            self.note_written_files(&command, &effects);
            return self.effects.extend(effects);
        }
        // A script that writes files does not say which, so they count as outside the project.
        let mut scripts = input.into_iter().chain(invocation.values_of(&["-c", "-e"]));
        if let Some(script) = scripts.find(|script| script.contains("write")) {
            self.written_paths.push("/".to_owned());
            self.written_texts.push(script.to_owned());
            let named = script
                .split(['"', '\''])
                .filter(|text| test_files::is_source(text));
            self.edited_paths
                .extend(named.map(|path| paths::join(folder, path)));
        }
        self.reader_or_unknown(invocation, folder, text, visibility);
    }

    fn git(&mut self, command: &Command<'_>, visibility: &Visibility) {
        let Some(git) = GitCommand::read(command) else {
            return;
        };
        if matches!(git.subcommand, "commit" | "push") && !skips_hooks(&git, command.invocation) {
            self.effects
                .push(Effect::hooks(&git.folder, command.text, visibility));
        } else {
            self.prints_other_text |=
                visibility.output != OutputPath::Lost && git::prints_text(command.invocation);
        }
        self.effects.extend(git.changes_to_files(command.text));
        self.effects
            .extend(git.steps().into_iter().map(Effect::Git));
    }

    fn note_written_files(&mut self, command: &Command<'_>, effects: &[Effect]) {
        let invocation: &Invocation<'_> = command.invocation;
        let is_an_edit: bool = match invocation.program {
            "tee" => command.input.is_some(),
            program => matches!(program, "sed" | "perl" | "mv" | "cp" | "apply_patch"),
        };
        for effect in effects {
            if let Effect::Edit { path, .. } = effect {
                self.written_paths.push(path.clone());
                self.edited_paths.extend(is_an_edit.then(|| path.clone()));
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
                if test_files::is_source(path) && finds_only_code(printer) {
                    self.prints_source = true;
                } else {
                    self.prints_other_text = true;
                }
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
}

/// `grep -n "def total"` prints only lines with those words, and no summary has them.
fn finds_only_code(printer: &Invocation<'_>) -> bool {
    let shows_other_lines = |word: &String| {
        word.starts_with('-') && !matches!(word.as_str(), "-n" | "-rn" | "-i" | "-H" | "-w" | "-F")
    };
    let pattern: &str = printer.operands().next().unwrap_or_default();
    matches!(printer.program, "grep" | "rg")
        && !printer.arguments.iter().any(shows_other_lines)
        && pattern.len() > 4
        && !pattern!(r"(?i)[|*?\[\d]|pass|fail|test|\bok|result|error|success|check|finish")
            .is_in(pattern)
}

/// Takes in the variables of a command that only sets them.
fn assign(words: &[String], command: &SimpleCommand, shell: &mut Shell) {
    let makes_temporary_folder = matches!(
        command.substitutions.first(),
        Some(Node::Simple(inner)) if inner.words.first().is_some_and(|program| program == "mktemp")
    );
    for word in words {
        if makes_temporary_folder {
            shell.assign(&word.replace(SUBSTITUTED, "/tmp/mktemp"));
        } else {
            shell.assign(word);
        }
    }
}

fn asks_for_git_top(command: &SimpleCommand) -> bool {
    matches!(
        &command.substitutions[..],
        [Node::Simple(inner)] if inner.words == ["git", "rev-parse", "--show-toplevel"]
    )
}

/// The words as they would be typed, with quotes round those that need them.
pub(crate) fn join_words(words: &[String]) -> String {
    let mut text = String::new();
    for word in words.iter().take(TEXT_LENGTH) {
        if !text.is_empty() {
            text.push(' ');
        }
        if word.is_empty() || word.contains([' ', '\n', '|', ';', '&']) {
            // In `PASSWORD='a b'`, only quotes round the value show where the secret ends.
            let name_length: usize = match word.split_once('=') {
                Some((name, _))
                    if !name.contains([' ', '\n', '|', ';', '&'])
                        && name == name.to_uppercase() =>
                {
                    name.len() + 1
                }
                _ => 0,
            };
            let (name, value) = word.split_at(name_length);
            text.extend([name, "'", value, "'"]);
        } else {
            text.push_str(word);
        }
    }
    text
}
