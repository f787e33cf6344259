//! What a recorder needs to know of a command line, by the same rules that later review it.

use std::collections::BTreeMap;

use perito_encoding::js_regex::pattern;
use perito_session::DeclaredCheck;

use super::{DeclaredCommand, Reading, read_command_line};
use crate::call_result::{CallResult, Exit};
use crate::effect::{EditKind, Effect};
use crate::output_signs::{shows_a_summary, shows_trouble};
use crate::paths::{self, Place};
use crate::rules::ViolationKind;
use crate::run_result::{CallFacts, RunOutcome};
use crate::test_files::{is_source, is_written_source};

/// How much of the end of a check's output is kept. Runners sum up at the end.
const KEPT_BYTES: usize = 6 * 1024;
/// How many earlier lines are kept as well, where the end alone would hide a failure.
const MOST_EARLIER_LINES: usize = 100;

/// A shell command line that is about to be recorded.
pub struct CommandLine {
    reading: Reading,
}

/// The files that differ after a call, apart from those that are no code.
#[derive(Debug, Default)]
pub struct TreeDifference {
    /// These are new, or are data that git does not have yet.
    pub added: Vec<String>,
    /// These were there before.
    pub changed: Vec<String>,
}

/// Which state of the work tree a call's checks ran on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TestedState {
    /// The one before the call.
    Before,
    /// The one after it.
    After,
    /// That cannot be told.
    Neither,
}

/// The part of a command's output that bears on its checks.
pub enum KeptOutput {
    /// None of it does.
    Nothing,
    /// All of it is kept.
    Whole,
    /// Its end is kept, after any earlier lines that show a failure.
    Cut {
        /// The earlier lines.
        earlier: String,
        /// The end.
        end: String,
    },
}

impl CommandLine {
    /// `declared` are the policy's `[checks]`.
    pub fn read(line: &str, declared: &BTreeMap<String, DeclaredCheck>) -> Self {
        let declared = DeclaredCommand::all_of(declared);
        Self {
            reading: read_command_line(line, &declared),
        }
    }

    /// Whether it runs a check, or a git command whose hooks may.
    pub fn may_run_checks(&self) -> bool {
        self.effects().iter().any(runs_checks)
    }

    /// Whether it runs a command that the policy names.
    pub fn runs_a_declared_check(&self) -> bool {
        self.effects()
            .iter()
            .any(|effect| matches!(effect, Effect::Check(check) if !check.declared.is_empty()))
    }

    /// Whether it is a git command that may make a commit.
    pub fn may_commit(&self) -> bool {
        self.effects()
            .iter()
            .any(|effect| matches!(effect, Effect::Hooks(_)))
    }

    /// The files that get text which is spelt out in the line, from the folder where it starts.
    pub fn written_paths(&self) -> &[String] {
        &self.reading.written_paths
    }

    /// That text: here-documents, and the words of each `echo` and `sed`.
    pub fn written_texts(&self) -> &[String] {
        &self.reading.written_texts
    }

    /// Whether another line runs as many checks and breaks the same rules.
    pub fn does_the_same_as(&self, other: &str) -> bool {
        let essentials = |effects: &[Effect]| -> Vec<Option<ViolationKind>> {
            let kinds = effects.iter().filter_map(|effect| match effect {
                Effect::Violation(violation) => Some(Some(violation.kind)),
                Effect::Check(_) | Effect::Hooks(_) => Some(None),
                _ => None,
            });
            kinds.collect()
        };
        essentials(&read_command_line(other, &[]).effects) == essentials(self.effects())
    }

    /// The files that it edits, copies or moves into place, unlike a build or an install.
    pub fn edited_paths(&self) -> &[String] {
        &self.reading.edited_paths
    }

    /// Whether anything that follows its first check may change a file.
    pub fn may_edit_after_a_check(&self) -> bool {
        let mut later = self
            .effects()
            .iter()
            .skip_while(|effect| !runs_checks(effect));
        later.any(may_edit)
    }

    /// The order of the line's commands decides, if the tree changed during the call. `folder` is where
    /// it starts, and `is_named` says whether the line or a script that it runs has a file's name in it.
    pub fn tested_state(
        &self,
        difference: &TreeDifference,
        folder: &str,
        is_named: &dyn Fn(&str) -> bool,
    ) -> TestedState {
        let effects = self.effects();
        let (Some(first), Some(last)) = (
            effects.iter().position(runs_checks),
            effects.iter().rposition(runs_checks),
        ) else {
            return TestedState::Neither;
        };
        let (before, after) = effects.split_at(first);
        let edits_before_a_check = effects.iter().take(last).any(may_edit);
        let edits_after_a_check = after.iter().any(may_edit);
        // A line such as `git stash && pytest && git stash pop` ends as it began, and tests other code.
        let puts_code_back = edits_before_a_check && after.iter().any(may_restore_code);
        let is_unchanged: bool = difference.added.is_empty() && difference.changed.is_empty();

        // Any other file was changed by someone else, perhaps while the checks ran.
        let (early, late) = (Writes::of(before, folder), Writes::of(after, folder));
        let is_explained = || {
            let is_early = |path: &String| {
                early.includes(path)
                    || (early.runs_unknown_program && (is_lock_file(path) || is_named(path)))
            };
            // The checks themselves may leave new files behind, but hardly any source code.
            let new_sources = difference
                .added
                .iter()
                .filter(|path| is_written_source(path));
            difference.changed.iter().chain(new_sources).all(is_early)
                && !difference
                    .added
                    .iter()
                    .chain(&difference.changed)
                    .any(|path| late.includes(path))
        };
        match (edits_before_a_check, edits_after_a_check) {
            _ if is_unchanged && !puts_code_back => TestedState::After,
            (true, false) if is_explained() => TestedState::After,
            (false, true) => TestedState::Before,
            // Tests often leave caches and reports behind.
            (false, false) if difference.changed.is_empty() => TestedState::Before,
            _ => TestedState::Neither,
        }
    }

    /// Whether anything that it prints could bear on a check.
    pub fn may_need_output(&self) -> bool {
        self.effects().iter().any(Effect::needs_output)
    }

    /// Chooses what to keep of the output. `exit_code` is `None` where it is not known.
    pub fn kept_output(&self, output: &str, exit_code: Option<i64>) -> KeptOutput {
        if !self.output_bears_on_checks(output) {
            return KeptOutput::Nothing;
        }
        if self.reading.has_other_output {
            return self.runners_lines(output, exit_code);
        }
        if output.len() <= KEPT_BYTES {
            return KeptOutput::Whole;
        }
        let (start, end) = output.split_at(output.ceil_char_boundary(output.len() - KEPT_BYTES));
        let end = end
            .split_once('\n')
            .map_or(end, |(_, whole_lines)| whole_lines);
        let mut earlier = String::new();
        let outcomes = self.outcomes(output, exit_code);
        if self.outcomes(end, exit_code) != outcomes {
            earlier = last_lines(start, |line| shows_trouble(line) || shows_a_summary(line));
            let mut kept = self.outcomes(&format!("{earlier}{end}"), exit_code);
            // Go prints a summary for each package, and those that passed can crowd out one that failed.
            if !has_same_endings(&kept, &outcomes) {
                earlier = last_lines(start, shows_trouble);
                kept = self.outcomes(&format!("{earlier}{end}"), exit_code);
            }
            if !has_same_endings(&kept, &outcomes)
                && kept
                    .iter()
                    .any(|(outcome, _)| *outcome == RunOutcome::Passed)
            {
                return KeptOutput::Nothing;
            }
        }
        KeptOutput::Cut {
            earlier,
            end: end.to_owned(),
        }
    }

    /// Where other commands print too, their output could be anything. So only the lines that read like
    /// a runner's are kept, and only if they give the checks the same results.
    fn runners_lines(&self, output: &str, exit_code: Option<i64>) -> KeptOutput {
        let is_a_runners = |line: &&str| {
            let has_a_result = pattern!(
                r"(?i)\b(?:ok|ran|pass(?:ed|ing)?|fail(?:ed|ing|ures?)?|errors?|skipped|tests?|examples?|problems?|issues?|offenses?|build|checked|success|finished|forced update)\b"
            );
            line.len() < 300
                && has_a_result.is_in(line)
                && !pattern!(r#"^\W*(?:export )?[\w.-]+"?(?:=|: *")"#).is_in(line)
        };
        let mut lines: Vec<&str> = output
            .lines()
            .rev()
            .filter(is_a_runners)
            .take(MOST_EARLIER_LINES)
            .collect();
        lines.reverse();
        let end = lines.join("\n");
        if has_same_endings(
            &self.outcomes(&end, exit_code),
            &self.outcomes(output, exit_code),
        ) {
            KeptOutput::Cut {
                earlier: String::new(),
                end,
            }
        } else {
            KeptOutput::Nothing
        }
    }

    fn output_bears_on_checks(&self, output: &str) -> bool {
        self.effects().iter().any(|effect| match effect {
            // If the line also prints a file, its output proves nothing, and may hold that file.
            Effect::Check(_) => !self.reading.prints_other_text,
            Effect::Hooks(_) => {
                !self.reading.prints_other_text
                    && (output.contains("(forced update)") || shows_a_summary(output))
            }
            Effect::UnknownProgram { .. } => {
                !self.reading.prints_other_text && shows_a_summary(output)
            }
            _ => false,
        })
    }

    fn outcomes(&self, output: &str, exit_code: Option<i64>) -> Vec<Ending> {
        let result = CallResult {
            exit: exit_code.map_or(Exit::Unknown, Exit::Code),
            output: output.to_owned(),
            ends_background_run: true,
            ..CallResult::default()
        };
        CallFacts::read(self.effects(), &result)
            .checks
            .iter()
            .map(|check| (check.outcome, check.reported_by.clone()))
            .collect()
    }

    fn effects(&self) -> &[Effect] {
        &self.reading.effects
    }
}

/// How a check ended, and which runners' summaries show that.
type Ending = (RunOutcome, Vec<String>);

fn has_same_endings(one: &[Ending], other: &[Ending]) -> bool {
    one.iter()
        .map(|(outcome, _)| outcome)
        .eq(other.iter().map(|(outcome, _)| outcome))
}

/// What some of a line's commands write.
#[derive(Default)]
struct Writes {
    /// Files and folders, from the project's folder. A pattern is cut off at its `*`.
    paths: Vec<String>,
    runs_unknown_program: bool,
}

impl Writes {
    fn of(effects: &[Effect], folder: &str) -> Self {
        let mut writes = Self::default();
        for effect in effects {
            let path: &str = match effect {
                Effect::Edit { path, .. } => path,
                // Git works on the whole work tree, wherever it starts.
                Effect::PossibleEdit { cause, .. } if cause.starts_with("git ") => {
                    paths::PROJECT_FOLDER
                }
                Effect::PossibleEdit { path, cause }
                    if cause.contains("sed ") || cause.contains("perl ") =>
                {
                    path
                }
                Effect::Rewrite { folder, command } if !command.split(' ').any(is_source) => folder,
                _ => {
                    writes.runs_unknown_program |= may_edit(effect);
                    continue;
                }
            };
            if let Place::Project(path) = paths::locate(&paths::join(folder, path), "") {
                let parts = path
                    .split('/')
                    .take_while(|part| !part.contains(['*', '?', '{', '$']));
                writes.paths.push(parts.collect::<Vec<&str>>().join("/"));
            }
        }
        writes
    }

    fn includes(&self, path: &str) -> bool {
        self.paths.iter().any(|own| paths::is_within(path, own))
    }
}

/// An install may write one without naming it.
fn is_lock_file(path: &str) -> bool {
    [".lock", "-lock.json", "-lock.yaml", "go.sum"]
        .iter()
        .any(|end| path.ends_with(end))
}

/// The last short lines that are wanted, each with its line end.
fn last_lines(text: &str, is_wanted: impl Fn(&str) -> bool) -> String {
    let wanted = text
        .lines()
        .rev()
        .filter(|line| line.len() < 500 && is_wanted(line));
    let mut lines = String::new();
    for line in wanted.take(MOST_EARLIER_LINES) {
        lines.insert_str(0, &format!("{line}\n"));
    }
    lines
}

/// Whether it may change the project's code. Writing a check's log to a scratch folder does not.
fn may_edit(effect: &Effect) -> bool {
    match effect {
        Effect::Edit { path, kind, .. } => {
            *kind != EditKind::Prose && paths::locate(path, "") != Place::Scratch
        }
        // A script that a shell reads into itself sets variables.
        Effect::PossibleEdit { cause, .. } => {
            !cause.starts_with("source ") && !cause.starts_with(". ")
        }
        Effect::Rewrite { .. } | Effect::Unseen => true,
        _ => false,
    }
}

/// Whether it is a known edit, or git's. An unknown program that leaves the tree as it was is taken to
/// have changed nothing.
fn may_restore_code(effect: &Effect) -> bool {
    match effect {
        Effect::Edit { .. } => may_edit(effect),
        Effect::PossibleEdit { cause, .. } => cause.starts_with("git "),
        _ => false,
    }
}

fn runs_checks(effect: &Effect) -> bool {
    matches!(effect, Effect::Check(_) | Effect::Hooks(_))
}
