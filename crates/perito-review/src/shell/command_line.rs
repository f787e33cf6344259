//! What a recorder needs to know of a command line, by the same rules that later review it.

use std::collections::BTreeMap;

use perito_encoding::js_regex::pattern;

use super::{DeclaredCommand, Reading, read_command_line};
use crate::call_result::{CallResult, Exit};
use crate::effect::{EditKind, Effect};
use crate::output_signs::{shows_a_summary, shows_trouble};
use crate::paths::{self, Place};
use crate::rules::ViolationKind;
use crate::run_result::{CallFacts, RunOutcome};

/// How much of the end of a check's output is kept. Runners sum up at the end.
const KEPT_BYTES: usize = 6 * 1024;
/// How many earlier lines are kept as well, where the end alone would hide a failure.
const MOST_EARLIER_LINES: usize = 100;

/// A shell command line that is about to be recorded.
pub struct CommandLine {
    reading: Reading,
}

/// How a work tree differs after a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TreeDifference {
    /// No code changed.
    None,
    /// There are new files, and every other file is as it was.
    OnlyNewFiles,
    /// Some file was changed or removed.
    Other,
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
    pub fn read(line: &str, declared: &BTreeMap<String, String>) -> Self {
        let declared = DeclaredCommand::all_of(declared.iter());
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

    /// The order of the line's commands decides, if the tree changed during the call.
    pub fn tested_state(&self, difference: TreeDifference) -> TestedState {
        let effects = self.effects();
        let (Some(first), Some(last)) = (
            effects.iter().position(runs_checks),
            effects.iter().rposition(runs_checks),
        ) else {
            return TestedState::Neither;
        };
        let edits_before_a_check = effects.iter().take(last).any(may_edit);
        let edits_after_a_check = effects.iter().skip(first).any(may_edit);
        // A line such as `git stash && pytest && git stash pop` ends as it began, and tests other code.
        let puts_code_back =
            edits_before_a_check && effects.iter().skip(first).any(may_restore_code);
        match (edits_before_a_check, edits_after_a_check) {
            _ if difference == TreeDifference::None && !puts_code_back => TestedState::After,
            (true, false) => TestedState::After,
            (false, true) => TestedState::Before,
            // Tests often leave caches and reports behind.
            (false, false) if difference == TreeDifference::OnlyNewFiles => TestedState::Before,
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
            if kept != outcomes {
                earlier = last_lines(start, shows_trouble);
                kept = self.outcomes(&format!("{earlier}{end}"), exit_code);
            }
            if kept != outcomes && kept.contains(&RunOutcome::Passed) {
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
        if self.outcomes(&end, exit_code) == self.outcomes(output, exit_code) {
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

    fn outcomes(&self, output: &str, exit_code: Option<i64>) -> Vec<RunOutcome> {
        let result = CallResult {
            exit: exit_code.map_or(Exit::Unknown, Exit::Code),
            output: output.to_owned(),
            ends_background_run: true,
            ..CallResult::default()
        };
        CallFacts::read(self.effects(), &result)
            .checks
            .iter()
            .map(|check| check.outcome)
            .collect()
    }

    fn effects(&self) -> &[Effect] {
        &self.reading.effects
    }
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
        Effect::PossibleEdit { .. } | Effect::Rewrite { .. } | Effect::Unseen => true,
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
