//! What is published of one run of a check.

use std::collections::VecDeque;

use perito_encoding::text::quote;
use perito_session::TreeState;
use serde::{Deserialize, Serialize};

use super::{LEFT_OUT, Publicity};
use crate::finding::Citation;
use crate::languages::{ANY, LANGUAGES};
use crate::location::Mark;
use crate::run_result::{RunOutcome, TestCounts};
use crate::runners::{CheckCommand, CheckKind, Selection, TestScope};
use crate::runs::Run;
use crate::trace::TracedRun;

/// How many of the runs that later ones have replaced are published.
const MOST_REPLACED: usize = 50;

/// One run of a check.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CheckFact {
    /// The events that record it.
    pub at: Vec<Citation>,
    /// Its own command, without the rest of its line and without variables' values.
    pub command: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub folder: String,
    kind: CheckKind,
    outcome: RunOutcome,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    counts: Option<TestCounts>,
    /// Without their parameters.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub failed_tests: Vec<String>,
    /// `None` if a later run has replaced it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    standing: Option<Standing>,
}

/// What the gate needs to judge a run. The members are those of [`Run`] and its command.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Standing {
    runner: String,
    language: String,
    scope: TestScope,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    parts: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    filters: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    declared_as: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    reported_by: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    tree: Option<TreeState>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    flags: Vec<Flag>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Flag {
    Script,
    Widened,
    /// The published command is all that was typed, so it can be run again.
    Repeatable,
    SetUpFailure,
    WholeByCustom,
    TestByPolicyAlone,
    Unresolved,
}

/// The last runs of the work.
#[derive(Default)]
pub struct RunLog {
    runs: VecDeque<Run>,
}

impl RunLog {
    pub(crate) fn add(&mut self, run: &Run) {
        // The end of a run in the background takes the place of its start.
        self.runs.retain(|earlier| !is_same_run(earlier, run));
        self.runs.push_back(run.clone());
        if self.runs.len() > MOST_REPLACED {
            self.runs.pop_front();
        }
    }

    pub(super) fn into_facts(
        mut self,
        standing: &[Run],
        publicity: &Publicity<'_>,
    ) -> Vec<CheckFact> {
        let mut facts: Vec<(u64, CheckFact)> = Vec::new();
        for run in standing {
            self.runs.retain(|own| !is_same_run(own, run));
            let mut fact = CheckFact::of(run, publicity);
            fact.standing = Some(Standing::of(run, &fact.command, publicity));
            facts.push((run.mark.time, fact));
        }
        for run in self.runs {
            facts.push((run.mark.time, CheckFact::of(&run, publicity)));
        }
        facts.sort_by_key(|(time, _)| *time);
        facts.into_iter().map(|(_, fact)| fact).collect()
    }
}

/// The folder that holds all tests is in every [`TreeState`], even before it is committed.
fn has_public_folder(run: &Run, publicity: &Publicity<'_>) -> bool {
    run.folder_holds_all_tests() || (publicity.is_committed)(&run.folder)
}

fn is_same_run(one: &Run, other: &Run) -> bool {
    one.mark.time == other.mark.time && one.command == other.command
}

impl CheckFact {
    fn of(run: &Run, publicity: &Publicity<'_>) -> Self {
        let mut command: String = run.public_command.clone();
        let mut failed_tests: Vec<String> = Vec::new();
        if publicity.is_redacted(&run.mark.places) {
            command = LEFT_OUT.to_owned();
        } else {
            let names = run.failed_tests.iter().map(|test| without_parameters(test));
            failed_tests.extend(names.map(String::from));
            failed_tests.dedup();
        }
        let folder: &str = match run.folder.as_str() {
            folder if has_public_folder(run, publicity) => folder,
            _ if run.is_in_project() => LEFT_OUT,
            _ => "/…",
        };
        Self {
            at: run.mark.places.clone(),
            command,
            folder: folder.to_owned(),
            kind: run.kind(),
            outcome: run.outcome,
            counts: run.counts,
            failed_tests,
            standing: None,
        }
    }

    /// Whether it passed. `None` if it neither passed nor failed.
    pub fn has_passed(&self) -> Option<bool> {
        match self.outcome {
            RunOutcome::Passed => Some(true),
            RunOutcome::Failed | RunOutcome::OneFailed => Some(false),
            _ => None,
        }
    }

    /// How it ended, as in "failed, 1 of 9 tests".
    pub fn ending(&self) -> String {
        let words: &str = self.outcome.in_words();
        match self.counts {
            Some(counts) if counts.failed > 0 => {
                format!("{words}, {} of {} tests", counts.failed, counts.total())
            }
            Some(counts) => format!("{words}, {} tests", counts.passed),
            None => words.to_owned(),
        }
    }

    pub(super) fn traced(&self) -> TracedRun {
        TracedRun {
            places: self.at.clone(),
            kind: self.kind,
            outcome: self.outcome,
            counts: self.counts,
            command: quote(&self.command),
            folder: self.folder.clone(),
            first_failure: self.failed_tests.first().cloned(),
            // Only the runs that still stand are published with their scope.
            is_of_all_tests: self.standing.as_ref().is_none_or(|run| {
                run.scope == TestScope::Whole || run.flags.contains(&Flag::WholeByCustom)
            }),
        }
    }

    /// The work tree that it ran on, if the run still stands.
    pub fn standing_tree(&self) -> Option<&TreeState> {
        self.standing.as_ref()?.tree.as_ref()
    }

    pub(super) fn runner(&self) -> &str {
        self.standing.as_ref().map_or(LEFT_OUT, |run| &run.runner)
    }

    pub(super) fn is_test_run_at(&self, places: &[Citation]) -> bool {
        matches!(self.kind, CheckKind::Test | CheckKind::Other)
            && self.standing.is_some()
            && places.starts_with(&self.at)
    }

    pub(super) fn into_standing_run(self, time: u64) -> Option<Run> {
        let standing: Standing = self.standing?;
        let has = |flag: Flag| standing.flags.contains(&flag);
        let mut languages = LANGUAGES.iter().copied();
        let command = CheckCommand {
            language: languages
                .find(|language| language.name == standing.language)
                .unwrap_or(&ANY),
            is_script: has(Flag::Script),
            selection: Selection {
                directory: String::new(),
                is_widened: has(Flag::Widened),
                parts: standing.parts,
                filters: standing.filters,
                scope: standing.scope,
            },
            ..CheckCommand::unrecognised(self.kind, &standing.runner)
        };
        Some(Run {
            mark: Mark {
                time,
                places: self.at,
            },
            command,
            text: quote(&self.command),
            typed: has(Flag::Repeatable).then(|| self.command.clone()),
            public_command: self.command,
            folder: self.folder,
            outcome: self.outcome,
            counts: self.counts,
            is_set_up_failure: has(Flag::SetUpFailure),
            is_whole_by_custom: has(Flag::WholeByCustom),
            failed_tests: self.failed_tests,
            reported_by: standing.reported_by,
            declared_as: standing.declared_as,
            // Only the base's policy can tell the gate so.
            is_declared_suite: false,
            is_test_by_policy_alone: has(Flag::TestByPolicyAlone),
            tree: standing.tree,
            is_unresolved: has(Flag::Unresolved),
        })
    }
}

impl Standing {
    /// A word of the selection may have come from a variable, so it is kept only if `command` shows it.
    fn of(run: &Run, command: &str, publicity: &Publicity<'_>) -> Self {
        let is_shown = |text: &str| {
            let mut words = text.split([' ', '=', '/']);
            words.all(|word| command.contains(word)) || (publicity.is_committed)(text)
        };
        let shown = |texts: &[String]| -> Vec<String> {
            let kept = |text: &String| {
                if is_shown(text) {
                    text.clone()
                } else {
                    LEFT_OUT.to_owned()
                }
            };
            texts.iter().map(kept).collect()
        };
        let runner: &str = match run.command.runner.as_str() {
            runner if !run.command.is_script => runner,
            // The task runner has Perito's name for it, so `pnpm run test` is `npm test`.
            runner => match runner.split_once(' ') {
                Some((tool, script)) if !tool.contains('=') && is_shown(script) => runner,
                _ if runner == "git hook" || is_shown(runner) => runner,
                _ => command,
            },
        };
        let selection: &Selection = &run.command.selection;
        let flags = [
            (Flag::Script, run.command.is_script),
            (Flag::Widened, selection.is_widened),
            (
                Flag::Repeatable,
                run.typed.as_deref() == Some(command) && has_public_folder(run, publicity),
            ),
            (Flag::SetUpFailure, run.is_set_up_failure),
            (Flag::WholeByCustom, run.is_whole_by_custom),
            (Flag::TestByPolicyAlone, run.is_test_by_policy_alone),
            (Flag::Unresolved, run.is_unresolved),
        ];
        Self {
            runner: runner.to_owned(),
            language: run.command.language.name.to_owned(),
            scope: selection.scope,
            parts: shown(&selection.parts),
            filters: shown(&selection.filters),
            declared_as: run.declared_as.clone(),
            reported_by: run.reported_by.clone(),
            tree: run.tree.clone(),
            flags: flags
                .into_iter()
                .filter_map(|(flag, is_set)| is_set.then_some(flag))
                .collect(),
        }
    }
}

/// `test_login` for `test_login[ana@example.com]`, and `TestLogin` for `TestLogin/ana`.
pub(crate) fn without_parameters(test: &str) -> &str {
    let name: &str = test.split(['[', '(', '/']).next().unwrap_or(test);
    let name: &str = name.split(" with data set").next().unwrap_or(name);
    name.trim_end()
}
