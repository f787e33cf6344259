//! Whether the checks passed on the very contents that the branch has.

use perito_encoding::text::{list_some, quote};

use super::project_policy::ProjectPolicy;
use crate::crosscheck::repository::{BranchContent, Differences, Mismatch, RepositoryError};
use crate::crosscheck::work_tree::{CheckEnding, RecordedCheck, RecordedContent};
use crate::report::{Reason, UnmetCode};
use crate::review::simple_commands;

/// A packet's check runs, each compared with the branch.
pub(super) struct TestRuns<'a> {
    runs: &'a [RecordedCheck],
    /// How the branch differs from each work tree that a check ran on.
    differences: Vec<Differences>,
    /// The changed paths that need evidence.
    changed: &'a [&'a str],
    declared: Vec<DeclaredCommand<'a>>,
}

/// One simple command of a line under the base's `[checks]`.
struct DeclaredCommand<'a> {
    name: &'a str,
    line: &'a str,
    command: String,
}

impl DeclaredCommand<'_> {
    fn is_run_by(&self, run: &RecordedCheck) -> bool {
        run.declared_as.as_ref() == Some(&self.command)
    }
}

impl<'a> TestRuns<'a> {
    pub fn new(
        content: &'a RecordedContent,
        branch: &BranchContent<'_>,
        changed: &'a [&'a str],
        policy: &'a ProjectPolicy,
    ) -> Result<Self, RepositoryError> {
        let mut declared = Vec::new();
        for (name, line) in &policy.checks {
            let mut commands = simple_commands(line);
            // A line that cannot be read must not count as one with nothing left to pass.
            if commands.is_empty() {
                commands.push(line.clone());
            }
            for command in commands {
                declared.push(DeclaredCommand {
                    name,
                    line,
                    command,
                });
            }
        }
        let differences = content
            .tested
            .iter()
            .map(|tested| branch.against_tested(tested));
        Ok(Self {
            runs: &content.runs,
            differences: differences.collect::<Result<_, _>>()?,
            changed,
            declared,
        })
    }

    /// Why `tested` is not met, if it is not.
    pub fn objection_to_tests(&self, test_again: &str) -> Option<Reason> {
        let tests: Vec<_> = self.runs.iter().filter(|run| run.is_test).collect();
        let (message, paths) = self.objection(
            &tests,
            |run| self.is_whole_suite(run),
            "No test run is recorded.",
        )?;
        // Running the command that already passes would not clear another that is failing.
        let has_pass: bool = tests.iter().any(|run| {
            run.result == CheckEnding::Passed && self.is_whole_suite(run) && self.is_final(run)
        });
        let failing = tests
            .iter()
            .rfind(|run| matches!(&run.result, CheckEnding::Open(why) if *why == message));
        let remedy: String = match failing.and_then(|run| command_to_repeat(run)) {
            Some(command) if has_pass => run_and_seal(&command),
            _ => test_again.to_owned(),
        };
        Some(Reason::new(UnmetCode::Tested, message, remedy).about(&paths))
    }

    /// One reason for each command under `[checks]` that has not passed.
    pub fn objections_to_declared_checks(&self) -> Vec<Reason> {
        let mut reasons = Vec::new();
        for declared in &self.declared {
            let runs: Vec<_> = self
                .runs
                .iter()
                .filter(|run| declared.is_run_by(run))
                .collect();
            let no_run = format!("No run of {} is recorded.", quote(&declared.command));
            if let Some((message, paths)) = self.objection(&runs, |_| true, &no_run) {
                let message = format!(
                    "The policy's check {} is not met. {message}",
                    quote(declared.name)
                );
                reasons.push(
                    Reason::new(UnmetCode::Checks, message, run_and_seal(declared.line))
                        .about(&paths),
                );
            }
        }
        reasons
    }

    /// Why these runs do not show a pass on the branch's contents, and the paths at fault.
    fn objection(
        &self,
        runs: &[&RecordedCheck],
        is_enough: impl Fn(&RecordedCheck) -> bool,
        no_run: &str,
    ) -> Option<(String, Vec<String>)> {
        let is_pass = |run: &RecordedCheck| run.result == CheckEnding::Passed;
        let pass = runs
            .iter()
            .rposition(|run| is_pass(run) && is_enough(run) && self.is_final(run));
        for (position, run) in runs.iter().enumerate().rev() {
            // A run on unknown contents may have been on these, unless a pass on these came after it.
            let may_be_final =
                self.differences_of(run).is_none() && pass.is_none_or(|pass| position > pass);
            if let CheckEnding::Open(message) = &run.result
                && (self.is_final(run) || may_be_final)
            {
                return Some((message.clone(), Vec::new()));
            }
        }
        if pass.is_some() {
            return None;
        }

        // The most telling run is the last whole pass, or else one on the final contents, or else the last.
        let latest_first = || runs.iter().rev();
        let telling = latest_first()
            .find(|run| is_pass(run) && is_enough(run))
            .or_else(|| latest_first().find(|run| self.is_final(run)))
            .or(runs.last());
        let Some(run) = telling else {
            return Some((no_run.to_owned(), Vec::new()));
        };
        let RecordedCheck { text, places, .. } = run;
        let place = list_some(places);
        let message = match (&run.result, self.differences_of(run)) {
            (CheckEnding::Open(message) | CheckEnding::Harmless(message), _) => message.clone(),
            _ if !is_enough(run) && run.declared_as.is_some() => format!(
                "{text} passed ({place}), but only the branch's own policy says that it runs all tests."
            ),
            _ if !is_enough(run) => format!(
                "Only some tests are shown to have passed: {text} ({place}). The whole suite must run, with no path or filter."
            ),
            (_, None) => format!(
                "{text} passed ({place}), but the record does not show on which contents: files changed while it ran, or it ran elsewhere."
            ),
            (_, Some(differences)) => return Some(describe_stale(run, differences)),
        };
        Some((message, Vec::new()))
    }

    /// Whether it ran on the very contents that the branch has.
    fn is_final(&self, run: &RecordedCheck) -> bool {
        self.differences_of(run).is_some_and(Differences::is_empty)
    }

    fn differences_of(&self, run: &RecordedCheck) -> Option<&Differences> {
        self.differences.get(run.tested?)
    }

    fn is_whole_suite(&self, run: &RecordedCheck) -> bool {
        let is_in_folder = |path: &&str| {
            path.strip_prefix(&run.folder)
                .is_some_and(|rest| rest.starts_with('/'))
        };
        let takes_in_the_change = run.folder.is_empty()
            || run.folder_holds_all_tests
            || self.changed.iter().all(is_in_folder);
        (run.is_unfiltered && takes_in_the_change)
            || self.declared.iter().any(|declared| declared.is_run_by(run))
    }
}

fn describe_stale(run: &RecordedCheck, differences: &Differences) -> (String, Vec<String>) {
    let mut message = format!(
        "{} passed ({}), but not on this code.",
        run.text,
        list_some(&run.places)
    );
    let mut all_paths = Vec::new();
    for (mismatch, paths) in differences.iter() {
        let names = list_some(paths);
        message += &match mismatch {
            Mismatch::Unrecorded | Mismatch::Changed => format!(" Changed since then: {names}."),
            Mismatch::BaseChanged => format!(
                " The base's changes were since merged into {names}, and that code was never tested."
            ),
            Mismatch::NotCommitted => {
                format!(" It ran with a change to {names}, which is not committed.")
            }
        };
        all_paths.extend_from_slice(paths);
    }
    (message, all_paths)
}

/// The run's command, from the top of the work tree. `None` for a git hook's run, or a command cut short.
fn command_to_repeat(run: &RecordedCheck) -> Option<String> {
    let command: &str = run.text.strip_prefix('“')?.strip_suffix('”')?;
    if command.ends_with('…') {
        None
    } else if run.folder.is_empty() {
        Some(command.to_owned())
    } else {
        let folder = shlex::try_quote(&run.folder).ok()?;
        Some(format!("cd {folder} && {command}"))
    }
}

/// The two commands that give fresh evidence of a check.
pub(super) fn run_and_seal(command: &str) -> String {
    let command = match shlex::try_quote(command) {
        Ok(quoted) if command.contains(['&', '|', ';', '>', '\n']) => format!("sh -c {quoted}"),
        _ => command.to_owned(),
    };
    format!("Run `perito run -- {command}` and then `perito seal`, and commit the packet.")
}
