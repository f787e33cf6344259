//! Whether the checks passed on the very contents that the branch has.

use perito_encoding::text::{list_some, quote};
use perito_review::tested::{self, FinalCode, RanOn, Shortfall, why_not_passed};
use perito_review::{Run, simple_commands};

use super::project_policy::ProjectPolicy;
use crate::crosscheck::repository::{BranchContent, Differences, Mismatch, RepositoryError};
use crate::crosscheck::work_tree::RecordedContent;
use crate::report::{Reason, UnmetCode};

/// A packet's check runs, each compared with the branch.
pub(super) struct TestRuns<'a> {
    content: &'a RecordedContent,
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
    fn is_run_by(&self, run: &Run) -> bool {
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
            .map(|tested| branch.against_tested(&tested.set));
        Ok(Self {
            content,
            differences: differences.collect::<Result<_, _>>()?,
            changed,
            declared,
        })
    }

    /// Why `tested` is not met, if it is not.
    pub fn objection_to_tests(&self, test_again: &str) -> Option<Reason> {
        let shortfall = tested::tested(&self.content.runs, self).err()?;
        // Running the command that already passes would not clear another that is failing.
        let is_final_pass = |run: &Run| {
            run.has_passed()
                && tested::is_whole_suite(run, self)
                && self.code_of(run) == RanOn::FinalCode
        };
        let remedy = match shortfall {
            Shortfall::NotPassed(run) if self.content.runs.iter().any(is_final_pass) => {
                command_to_repeat(run).map(|command| run_and_seal(&command))
            }
            _ => None,
        };
        let (message, paths) = self.describe(shortfall, "No test run is recorded.");
        Some(
            Reason::new(
                UnmetCode::Tested,
                message,
                remedy.as_deref().unwrap_or(test_again),
            )
            .about(&paths),
        )
    }

    /// One reason for each command under `[checks]` that has not passed.
    pub fn objections_to_declared_checks(&self) -> Vec<Reason> {
        let mut reasons = Vec::new();
        for declared in &self.declared {
            let runs: Vec<&Run> = self
                .content
                .runs
                .iter()
                .filter(|run| declared.is_run_by(run))
                .collect();
            if let Err(shortfall) = tested::passed(&runs, self, |_| true) {
                let (message, paths) = self.describe(
                    shortfall,
                    &format!("No run of {} is recorded.", quote(&declared.command)),
                );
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

    /// A shortfall in words, and the paths at fault.
    fn describe(&self, shortfall: Shortfall<'_>, no_run: &str) -> (String, Vec<String>) {
        let place = |run: &Run| list_some(&run.mark.places);
        let message = match shortfall {
            Shortfall::NoRun => no_run.to_owned(),
            Shortfall::NotPassed(run) => why_not_passed(run).to_string(),
            Shortfall::OnlyPart(run) if run.declared_as.is_some() => format!(
                "{} passed ({}), but only the branch's own policy says that it runs all tests.",
                run.text,
                place(run)
            ),
            Shortfall::OnlyPart(run) => format!(
                "Only some tests are shown to have passed: {} ({}). The whole suite must run, with no path or filter.",
                run.text,
                place(run)
            ),
            Shortfall::OtherCode(run) => match self.differences_of(run) {
                Some(differences) => return describe_stale(run, differences),
                None => format!(
                    "{} passed ({}), but the record does not show on which contents: files changed while it ran, or it ran elsewhere.",
                    run.text,
                    place(run)
                ),
            },
        };
        (message, Vec::new())
    }

    fn differences_of(&self, run: &Run) -> Option<&Differences> {
        self.differences.get(self.content.position_of(run)?)
    }
}

impl FinalCode for TestRuns<'_> {
    fn code_of(&self, run: &Run) -> RanOn {
        match self.differences_of(run) {
            Some(differences) if differences.is_empty() => RanOn::FinalCode,
            Some(_) => RanOn::OtherCode,
            None => RanOn::Unknown,
        }
    }

    fn lies_in(&self, folder: &str) -> bool {
        self.changed.iter().all(|path| {
            path.strip_prefix(folder)
                .is_some_and(|rest| rest.starts_with('/'))
        })
    }

    /// Only the base's policy counts.
    fn declares(&self, run: &Run) -> bool {
        self.declared.iter().any(|declared| declared.is_run_by(run))
    }
}

fn describe_stale(run: &Run, differences: &Differences) -> (String, Vec<String>) {
    let mut message = format!(
        "{} passed ({}), but not on this code.",
        run.text,
        list_some(&run.mark.places)
    );
    let mut all_paths = Vec::new();
    for (mismatch, paths) in differences.iter() {
        let names = list_some(paths);
        message += &match mismatch {
            Mismatch::Unrecorded | Mismatch::Changed => format!(" Changed since then: {names}."),
            Mismatch::BaseChanged => format!(
                " The base's changes were since merged into {names}, and that code was never tested."
            ),
            Mismatch::Untracked => " It ran with untracked files that are not all committed. `perito status` names them.".to_owned(),
            Mismatch::NotCommitted => {
                format!(" It ran with a change to {names}, which is not committed.")
            }
        };
        all_paths.extend_from_slice(paths);
    }
    (message, all_paths)
}

/// The run's command, from the top of the work tree.
fn command_to_repeat(run: &Run) -> Option<String> {
    let command = run.typed.as_ref()?;
    if run.folder.is_empty() {
        return Some(command.clone());
    }
    Some(format!(
        "cd {} && {command}",
        shlex::try_quote(&run.folder).ok()?
    ))
}

/// The two commands that give fresh evidence of a check.
pub(super) fn run_and_seal(command: &str) -> String {
    let command = match shlex::try_quote(command) {
        Ok(quoted) if command.contains(['&', '|', ';', '>', '\n']) => format!("sh -c {quoted}"),
        _ => command.to_owned(),
    };
    format!("Run `perito run -- {command}` and then `perito seal`, and commit the packet.")
}
