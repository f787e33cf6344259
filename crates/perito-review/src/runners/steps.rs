//! The lines in which task runners and git hook managers say how each named step ended.

use std::collections::BTreeMap;

use super::check::{CheckCommand, CheckKind, RunnerSummary, TestScope};
use super::lines::{Counts, OutputLine, after_last, before, first_word};
use super::names::Name;
use super::runner;
use super::tally::{Expected, Tally};
use crate::languages::ANY;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Ending {
    Passed,
    /// The step exited with 0, which does not show that any test ran.
    ExitedZero,
    Failed,
    Skipped,
}

/// How a step ended. The name is empty where the line speaks of the command as a whole.
type Step<'a> = (&'a str, Ending);

/// One summary for each kind of step. `has_passed` says whether a tool of the check's kind printed a pass.
pub(crate) fn summaries(
    check: Option<&CheckCommand>,
    lines: &[OutputLine<'_>],
    has_passed: bool,
) -> Vec<RunnerSummary> {
    let mut tallies = BTreeMap::new();
    let mut script = "";
    let mut is_in_lefthook_summary = false;
    for line in lines {
        let text = line.text;
        // pnpm names a script when it starts, and not when it fails.
        if let Some((package, rest)) = text
            .strip_prefix("> ")
            .and_then(|rest| rest.split_once(' '))
            && package.contains('@')
        {
            script = first_word(rest);
        }
        is_in_lefthook_summary |= text.starts_with("summary: (done in ")
            || (text.ends_with('s')
                && (text.starts_with("✓ ") || text.starts_with("✗ "))
                && (text.contains(" passed · ") || text.contains(" failed · ")));
        let step = of_package_manager(line, script)
            .or_else(|| of_idle_make(text))
            .or_else(|| of_task_runner(line))
            .or_else(|| of_environment(text))
            .or_else(|| of_pre_commit(text));
        let Some((written, ending)) = step.or_else(|| of_lefthook(text, is_in_lefthook_summary))
        else {
            continue;
        };
        let name = Name::new(written);
        let own_kind = check.map(|check| check.kind);
        let is_own_step = of_environment(text).is_some()
            || check
                .and_then(|check| runner::named(first_word(&check.runner)))
                .is_some_and(|runner| runner.stops_at_any_step);
        let kind = match name.kind() {
            None if written.is_empty() || is_own_step => own_kind,
            // A hook such as "check yaml" or "tests naming" is no run of the project's checks.
            Some(CheckKind::Test | CheckKind::Other)
                if ending != Ending::Failed && name.scope() == TestScope::Unknown =>
            {
                None
            }
            kind => kind,
        };
        let Some(kind) = kind else {
            continue;
        };
        let tally = tallies
            .entry(kind)
            .or_insert_with(|| Tally::new(kind, Expected::Certainly));
        match ending {
            Ending::ExitedZero if matches!(kind, CheckKind::Test | CheckKind::Other) => {}
            Ending::Passed | Ending::ExitedZero => tally.pass(),
            // A failure without a name may be that of a later command on the same line.
            Ending::Failed if written.is_empty() && has_passed && !is_own_step => {
                tally.pass_in_part()
            }
            Ending::Failed => tally.fail(),
            Ending::Skipped => tally.ran_nothing(),
        }
    }
    tallies
        .into_values()
        .filter_map(|tally| tally.into_summary(&ANY, ""))
        .collect()
}

fn of_package_manager<'a>(line: &OutputLine<'a>, script: &'a str) -> Option<Step<'a>> {
    let text = line.text;
    let name = if let Some(rest) = text.strip_prefix("error: script \"") {
        rest.split_once("\" exited with code ")?.0
    } else if let Some(rest) = text
        .strip_prefix("npm error ")
        .or(text.strip_prefix("npm ERR! "))
    {
        if let Some(name) = rest.strip_prefix("Missing script: ") {
            return Some((name, Ending::Skipped));
        }
        before(rest.strip_prefix("Lifecycle script `")?, "`")
    } else if text.starts_with("ELIFECYCLE") || line.label == "ELIFECYCLE" {
        if text.contains("Test failed") {
            "test"
        } else {
            script
        }
    } else if text.starts_with("ERR_PNPM_RECURSIVE_RUN_FIRST_FAIL")
        || line.label == "ERR_PNPM_RECURSIVE_RUN_FIRST_FAIL"
    {
        after_last(before(text, ": `"), " ")
    } else if text.starts_with("error Command failed with exit code ") {
        ""
    } else if !line.label.is_empty()
        && let Some(code) = text.strip_prefix("Exited with code ")
    {
        return Some((
            line.label,
            if code == "0" {
                Ending::ExitedZero
            } else {
                Ending::Failed
            },
        ));
    } else {
        return None;
    };
    Some((name, Ending::Failed))
}

/// Make runs nothing for a target that is not `.PHONY`, if a folder such as `test` has its name. An
/// inner make, which writes `make[1]:`, speaks only of a part.
fn of_idle_make(text: &str) -> Option<Step<'_>> {
    let message = text
        .strip_prefix("make: ")
        .or(text.strip_prefix("gmake: "))?;
    let target = message
        .strip_suffix("' is up to date.")
        .or(message.strip_prefix("Nothing to be done for "))?;
    Some((target.trim_matches(['\'', '`', '.']), Ending::Skipped))
}

fn of_task_runner<'a>(line: &OutputLine<'a>) -> Option<Step<'a>> {
    let text = line.text;
    let name = if text.starts_with("make") || text.starts_with("gmake") {
        let (target, _) = text.split_once(": *** [")?.1.split_once("] Error ")?;
        after_last(target, ": ")
    } else if text.starts_with("Finished in ")
        && !line.label.is_empty()
        && !line.label.contains(':')
    {
        // mise says this of each task. One such as `lint:go` is only a part of the check.
        return Some((line.label, Ending::ExitedZero));
    } else if text == "ERROR task failed" {
        line.label
    } else if let Some(rest) = text
        .strip_prefix("error: Recipe `")
        .or(text.strip_prefix("error: recipe `"))
    {
        rest.split_once("` failed")?.0
    } else if let Some(rest) = text.strip_prefix("task: Failed to run task \"") {
        before(rest, "\"")
    } else if let Some(tasks) = text.strip_prefix("Failed:  ") {
        before(tasks.split_once('#')?.1, ",")
    } else if let Some(list) = text.strip_prefix("Tasks:  ") {
        let counts = Counts::read(list.trim_start())?;
        return match (counts.of("successful"), counts.of("total")) {
            (_, 0) => Some(("", Ending::Skipped)),
            (successful, total) => (successful == total).then_some(("", Ending::ExitedZero)),
        };
    } else if let Some(message) = text.strip_prefix("NX ") {
        let target = first_word(message.split_once(" target ")?.1);
        if message.trim_start().starts_with("Successfully ran ") {
            return Some((target, Ending::ExitedZero));
        }
        message.ends_with(" failed").then_some(target)?
    } else if text == "rake aborted!" {
        ""
    } else {
        return None;
    };
    Some((name, Ending::Failed))
}

/// An environment of tox, or a session of nox.
fn of_environment(text: &str) -> Option<Step<'_>> {
    if text.starts_with("evaluation failed :(") {
        return Some(("", Ending::Failed));
    }
    if let Some(message) = text.strip_prefix("nox > ") {
        let (name, result) = message
            .strip_prefix("Session ")
            .or(message.strip_prefix("* "))?
            .split_once(' ')?;
        let ending =
            match first_word(result.trim_start_matches("was ")).trim_end_matches(['.', ',', ':']) {
                "successful" | "success" => Ending::ExitedZero,
                "failed" | "aborted" | "interrupted" => Ending::Failed,
                "skipped" => Ending::Skipped,
                _ => return None,
            };
        return Some((name.trim_end_matches(':'), ending));
    }
    let (name, result) = text.strip_suffix(" seconds)")?.split_once(": ")?;
    let ending = match first_word(result) {
        "OK" => Ending::ExitedZero,
        "FAIL" => Ending::Failed,
        "SKIP" => Ending::Skipped,
        _ => return None,
    };
    Some((name, ending))
}

/// A line of pre-commit or prek, such as `ruff.....Passed`.
fn of_pre_commit(text: &str) -> Option<Step<'_>> {
    let (start, ending) = if let Some(start) = text.strip_suffix("Passed") {
        (start, Ending::Passed)
    } else if let Some(start) = text.strip_suffix("Failed") {
        (start, Ending::Failed)
    } else {
        (
            text.strip_suffix("Skipped")?
                .trim_end_matches("(no files to check)"),
            Ending::Skipped,
        )
    };
    Some((start.strip_suffix("...")?.trim_end_matches('.'), ending))
}

fn of_lefthook(text: &str, is_in_summary: bool) -> Option<Step<'_>> {
    if !is_in_summary {
        return None;
    }
    let (mark, name) = text.split_once(' ')?;
    let ending = match mark {
        "✔️" | "✔" | "✓" => Ending::Passed,
        "🥊" | "✗" => Ending::Failed,
        _ => return None,
    };
    Some((
        [" (", ": ", " · "].into_iter().fold(name, before).trim(),
        ending,
    ))
}

/// Whether tox or nox says that it has run all of its environments.
pub(crate) fn ends_environments(lines: &[OutputLine<'_>]) -> bool {
    lines
        .last()
        .is_some_and(|last| last.text.starts_with("nox > ") && last.text.contains("success"))
        || lines
            .iter()
            .any(|line| line.text.starts_with("congratulations :)"))
}
