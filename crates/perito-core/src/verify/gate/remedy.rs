//! What to run so that a change passes. A remedy names every command that is needed, and not only the
//! next, so that it also works for a colleague who has recorded nothing yet.

use perito_review::tested::{self, FinalCode, RanOn, Shortfall};
use perito_review::{CheckKind, Run, plain_words_of};

use super::checks::{NeededCheck, not_covered};
use super::project_policy::ProjectPolicy;
use super::test_runs::TestRuns;
use crate::verify::policy::Requirement;

/// What stands for a command that the evidence does not show.
const UNKNOWN_COMMAND: &str = "TEST COMMAND";

pub(super) fn for_tests(runs: &TestRuns<'_>, shortfall: Shortfall<'_>) -> String {
    let mut remedy: String = for_check(runs, shortfall);
    let example: Option<String> = match shortfall {
        // A run that the policy already names would not cover more under another name.
        Shortfall::OnlyPart(run)
            if !run.folder_holds_all_tests()
                && !runs.needed.iter().any(|needed| {
                    needed.is_of_tests() && needed.check.is_about(&format!("{}/", run.folder))
                }) =>
        {
            line_of(run).map(|line| {
                let paths: String = format!("{}/", run.folder);
                format!("test-NAME = {{ run = {line:?}, paths = [{paths:?}] }}")
            })
        }
        _ => None,
    };
    let place: String = format!("under [checks] in the base's {}", ProjectPolicy::PATH);
    if let Some(example) = example {
        remedy += &format!(
            " If that folder's tests are enough for changes to it, add this {place}: {example}"
        );
    } else if remedy.contains(UNKNOWN_COMMAND) {
        remedy += &format!(
            " If Perito does not take your command for the whole suite, first add it {place}: test = \"COMMAND\""
        );
    }
    remedy
}

pub(super) fn for_check(runs: &TestRuns<'_>, shortfall: Shortfall<'_>) -> String {
    let first_step: &str = match shortfall {
        Shortfall::NotPassed(run) if run.has_failed() => "Mend what fails, and commit that. ",
        Shortfall::NotPassed(run) if run.tree.is_none() => {
            "If the run itself writes files, have git ignore those. "
        }
        Shortfall::OnlyPart(run) if runs.writes_script_of(run) => {
            "Run the test runner itself, or let the script print its summary. "
        }
        Shortfall::OnlyPart(run) if runs.lacks_tests(run) => {
            "Check the tests out, as with `git sparse-checkout disable`. "
        }
        Shortfall::OtherCode(run) if run.has_passed_with_ignored_code() => {
            "Commit the ignored code, or remove it. "
        }
        _ => "",
    };
    format!("{first_step}{}", test_again(runs))
}

pub(super) fn test_again(runs: &TestRuns<'_>) -> String {
    let mut commands: Vec<String> = Vec::new();
    if !runs.needed.is_empty() {
        commands.push("perito run".to_owned());
    }
    // A seal needs some record of the work, even where the policy asks for no run.
    if runs.require.contains(&Requirement::Tested) || commands.is_empty() {
        for words in test_commands(runs) {
            let command: String = format!("perito run -- {words}");
            if !commands.contains(&command) {
                commands.push(command);
            }
        }
    }
    format!(
        "Run `{}` and then `{}`.",
        commands.join("`, `"),
        seal_command(runs.require)
    )
}

/// The command that seals and commits a packet which meets these conditions.
fn seal_command(require: &[Requirement]) -> String {
    let mut command: String = "perito seal --commit".to_owned();
    if require.contains(&Requirement::Complete) || require.contains(&Requirement::Continuous) {
        command += " --share all";
    }
    if require.contains(&Requirement::Timestamp) {
        command += " --tsa URL";
    }
    command
}

/// The test commands that are needed beside the policy's checks, as a shell takes them.
fn test_commands(runs: &TestRuns<'_>) -> Vec<String> {
    let is_usable = |run: &&Run| {
        run.kind() == CheckKind::Test
            && !run.has_found_nothing()
            && !run.is_test_by_policy_alone
            && !runs.writes_script_of(run)
            && line_of(run).is_some()
    };
    // A command that has passed is the likeliest to be the project's own.
    let mut usable: Vec<&Run> = runs.runs.iter().rev().filter(is_usable).collect();
    usable.sort_by_key(|run| !run.has_passed());

    let mut chosen: Vec<&Run> = Vec::new();
    let mut unknown: Vec<String> = Vec::new();
    let checks: Vec<&NeededCheck<'_>> = runs.needed.iter().collect();
    let uncovered: Vec<&str> = not_covered(&checks, runs.changed);
    if !uncovered.is_empty() {
        let is_needed = |path: &String| uncovered.binary_search(&path.as_str()).is_ok();
        for suite in runs
            .suites()
            .iter()
            .filter(|suite| suite.changed.iter().any(is_needed))
        {
            match usable.iter().find(|run| suite.is_run_by(run)) {
                Some(run) => chosen.push(run),
                None => unknown.push(suite.language().to_uppercase() + " "),
            }
        }
        let is_whole = |run: &&Run| run.takes_in_all_tests() && run.folder_holds_all_tests();
        match usable.iter().copied().find(is_whole) {
            _ if chosen.iter().any(is_whole) => {}
            Some(run) => chosen.push(run),
            None if unknown.len() <= 1 => unknown = vec![String::new()],
            None => {}
        }
    }
    let is_open = |run: &&Run| {
        let has_no_result: bool =
            run.is_unresolved && !run.has_failed() && !run.has_found_nothing();
        run.kind() == CheckKind::Test && has_no_result && runs.code_of(run) != RanOn::OtherCode
    };
    let open = runs.runs.iter().filter(is_open);
    for run in tested::standing_failures(runs.runs, runs)
        .into_iter()
        .chain(open)
    {
        let is_due =
            |check: &NeededCheck<'_>| check.is_met_in_part_by(run) && !runs.has_passed(check);
        if !chosen.iter().any(|own| own.makes_up_for(run)) && !runs.needed.iter().any(is_due) {
            chosen.push(run);
        }
    }
    // What is still to pass comes first.
    chosen.sort_by_key(|run| run.has_passed() && runs.code_of(run) == RanOn::FinalCode);
    let mut commands: Vec<String> = Vec::new();
    for run in chosen {
        match line_of(run) {
            Some(line) if plain_words_of(&line).is_some() => commands.push(line),
            Some(line) => {
                commands.extend(shlex::try_quote(&line).map(|line| format!("sh -c {line}")))
            }
            None => unknown.push(String::new()),
        }
    }
    commands.splice(
        ..0,
        unknown
            .iter()
            .map(|language| format!("YOUR {language}{UNKNOWN_COMMAND}")),
    );
    commands
}

/// The run's command line, from the top of the work tree.
fn line_of(run: &Run) -> Option<String> {
    let command: String = run.plain_line()?;
    match run.starting_folder()? {
        "" => Some(command),
        folder if folder.contains('…') => None,
        folder => Some(format!(
            "cd {} && {command}",
            shlex::try_quote(folder).ok()?
        )),
    }
}
