//! Whether the checks passed on the very contents that the branch has.

use std::collections::HashSet;

use perito_encoding::limits;
use perito_encoding::text::{self, list_some, quote};
use perito_review::tested::{self, FinalCode, RanOn, Shortfall, why_not_passed};
use perito_review::{
    NotMet, RequiredCommand, Run, ScriptChange, Suite, is_surely_tested_by, may_be_part_of_script,
    script_change, suites_for_change, tests_part_of,
};

use super::checks::{NeededCheck, not_covered};
use super::project_policy::ProjectPolicy;
use super::remedy;
use crate::crosscheck::repository::{BranchContent, Differences, Mismatch, RepositoryError};
use crate::crosscheck::work_tree::RecordedContent;
use crate::report::{Reason, Tests, UnmetCode};
use crate::verify::policy::Requirement;

/// The check runs of one piece of evidence, each compared with the branch.
pub(super) struct TestRuns<'a> {
    pub runs: &'a [Run],
    /// `None` for evidence whose runs are already known to be on the final code.
    content: Option<&'a RecordedContent>,
    /// How the branch differs from each work tree that a check ran on.
    differences: Vec<Differences>,
    /// The changed paths that need evidence.
    pub changed: &'a [&'a str],
    /// The policy's conditions.
    pub require: &'a [Requirement],
    pub needed: Vec<NeededCheck<'a>>,
    /// The names of those that have passed.
    passed: HashSet<&'a str>,
    /// The changed paths that no passed check has tests for.
    uncovered: Vec<&'a str>,
    suites: Vec<Suite>,
    /// By a run's time: what the branch has done to the script that it ran.
    script_changes: Vec<(u64, ScriptChange)>,
    /// The files that failed runs name, and that the branch does not have.
    gone: HashSet<String>,
}

impl<'a> TestRuns<'a> {
    pub fn new(
        content: &'a RecordedContent,
        branch: &BranchContent<'_>,
        changed: &'a [&'a str],
        policy: &'a ProjectPolicy,
    ) -> Result<Self, RepositoryError> {
        Self::compare(&content.runs, Some(content), branch, changed, policy)
    }

    /// For runs that are known in another way to be on the final code.
    pub fn on_final_code(
        runs: &'a [Run],
        branch: &BranchContent<'_>,
        changed: &'a [&'a str],
        policy: &'a ProjectPolicy,
    ) -> Result<Self, RepositoryError> {
        Self::compare(runs, None, branch, changed, policy)
    }

    fn compare(
        runs: &'a [Run],
        content: Option<&'a RecordedContent>,
        branch: &BranchContent<'_>,
        changed: &'a [&'a str],
        policy: &'a ProjectPolicy,
    ) -> Result<Self, RepositoryError> {
        let tested = content.iter().flat_map(|content| &content.tested);
        let differences = tested.map(|tested| branch.against_tested(&tested.set));
        let mut own = Self {
            runs,
            content,
            differences: differences.collect::<Result<_, _>>()?,
            changed,
            require: &policy.require,
            needed: NeededCheck::all_for(changed, policy),
            passed: HashSet::new(),
            uncovered: Vec::new(),
            suites: Vec::new(),
            script_changes: script_changes(runs, branch)?,
            gone: gone_files(runs, branch)?,
        };
        let is_passed = |check: &&NeededCheck<'a>| {
            let mut commands = check.commands.iter();
            commands.all(|command| own.shortfall_of(check, command).is_none())
        };
        let passed: Vec<&NeededCheck<'a>> = own.needed.iter().filter(is_passed).collect();
        own.passed = passed.iter().map(|check| check.name).collect();
        own.uncovered = not_covered(&passed, changed);
        own.suites = own.find_suites(branch)?;
        Ok(own)
    }

    /// The base's files are listed only if some change is not plainly in the language of a pass.
    fn find_suites(&self, branch: &BranchContent<'_>) -> Result<Vec<Suite>, RepositoryError> {
        let is_full_pass = |run: &&Run| {
            run.has_passed()
                && self.code_of(run) == RanOn::FinalCode
                && tested::is_whole_suite(run, self)
        };
        let passes: Vec<&Run> = self.runs.iter().filter(is_full_pass).collect();
        let mut open: Vec<&str> = self.uncovered.clone();
        open.retain(|path| !passes.iter().any(|run| is_surely_tested_by(path, run)));
        if open.is_empty() || self.runs.is_empty() {
            return Ok(Vec::new());
        }
        let files = branch.repository.files_in_merge_base()?;
        let paths: Vec<&str> = files.iter().map(|(path, _)| path.as_str()).collect();
        suites_for_change(&self.uncovered, &paths, &|path| {
            let file = branch.repository.file_in_merge_base(path)?;
            let text: Option<String> =
                read_text(branch, &file.map(|file| file.oid).unwrap_or_default())?;
            Ok(text.is_some_and(|text| !tests_part_of(path, &text).is_empty()))
        })
    }

    /// How the tests stand on the branch's code.
    pub fn tests(&self) -> Tests {
        Tests::of(self.runs, self)
    }

    /// The remedy that gets fresh evidence of all that the change needs.
    pub fn test_again(&self) -> String {
        remedy::test_again(self)
    }

    /// Why `tested` is not met, if it is not.
    pub fn objection_to_tests(&self) -> Option<Reason> {
        let shortfall: Shortfall<'_> = tested::tested(self.runs, self).err()?;
        let (mut message, mut paths) = self.describe(shortfall, "No test run is recorded.");
        let has_passed_check =
            |check: &NeededCheck<'_>| check.is_of_tests() && self.has_passed(check);
        if matches!(shortfall, Shortfall::OnlyPart(_)) && self.needed.iter().any(has_passed_check) {
            paths = self
                .uncovered
                .iter()
                .map(|path| (*path).to_owned())
                .collect();
            message = format!(
                "Only some tests are shown to have passed: the policy's checks that passed do not cover {}.",
                list_some(&paths)
            );
        }
        let remedy: String = remedy::for_tests(self, shortfall);
        Some(Reason::new(UnmetCode::Tested, message, remedy).about(&paths))
    }

    /// One reason for each command under `[checks]` that the change needs, and that has not passed.
    pub fn objections_to_declared_checks(&self) -> Vec<Reason> {
        let mut reasons: Vec<Reason> = Vec::new();
        for check in &self.needed {
            for command in &check.commands {
                let Some(shortfall) = self.shortfall_of(check, command) else {
                    continue;
                };
                let no_run: String = format!("No run of {} is recorded.", quote(&command.text));
                let (message, paths) = self.describe(shortfall, &no_run);
                let message = format!(
                    "The policy's check {} is not met. {message}",
                    quote(check.name)
                );
                let remedy: String = remedy::for_check(self, shortfall);
                reasons.push(Reason::new(UnmetCode::Checks, message, remedy).about(&paths));
            }
        }
        reasons
    }

    pub fn has_passed(&self, check: &NeededCheck<'_>) -> bool {
        self.passed.contains(check.name)
    }

    fn shortfall_of(
        &self,
        check: &NeededCheck<'_>,
        command: &RequiredCommand,
    ) -> Option<Shortfall<'a>> {
        // A wider run may fail on something that the check does not ask for.
        let counts =
            |run: &&Run| command.is_run_by(run) || (run.has_passed() && command.is_met_by(run));
        let runs: Vec<&Run> = self.runs.iter().filter(counts).collect();
        tested::passed(&runs, self, |run| self.does_all_of(check, run)).err()
    }

    /// The base's policy vouches for a script, but not for one that has lost its runner on the branch.
    fn does_all_of(&self, check: &NeededCheck<'_>, run: &Run) -> bool {
        let has_lost_runner: bool = self.script_change(run) == Some(ScriptChange::LostRunner);
        !(check.lacks_tests_in(run) || (check.is_of_tests() && has_lost_runner))
    }

    fn script_change(&self, run: &Run) -> Option<ScriptChange> {
        let own = self
            .script_changes
            .iter()
            .filter(|(time, _)| *time == run.mark.time);
        own.map(|(_, change)| *change).max()
    }

    /// A shortfall in words, and the paths at fault.
    fn describe(&self, shortfall: Shortfall<'_>, no_run: &str) -> (String, Vec<String>) {
        let passed = |run: &Run| format!("{} passed ({})", run.text, list_some(&run.mark.places));
        let message: String = match shortfall {
            Shortfall::NoRun => no_run.to_owned(),
            Shortfall::NotPassed(run) => why_not_passed(run).to_string(),
            Shortfall::OnlyPart(run) if self.writes_script_of(run) => format!(
                "{}, but the branch itself wrote that script, and it printed no known runner's summary.",
                passed(run)
            ),
            Shortfall::OnlyPart(run) if self.lacks_tests(run) => {
                let tests: Vec<String> = run
                    .tests_off_disk()
                    .filter(|test| !test.is_empty())
                    .map(String::from)
                    .collect();
                let message = format!(
                    "{}, but some tests were off the disk, and did not run.",
                    passed(run)
                );
                return (message, tests);
            }
            Shortfall::OnlyPart(run)
                if run.is_test_by_policy_alone && !self.is_of_a_test_check(run) =>
            {
                format!(
                    "{}, but only the branch's own policy says that it runs all tests.",
                    passed(run)
                )
            }
            Shortfall::OnlyPart(run) if !run.folder_holds_all_tests() => format!(
                "Only some tests are shown to have passed: {} in {}, and the project has tests outside that folder.",
                passed(run),
                quote(&run.folder)
            ),
            Shortfall::OnlyPart(run) => format!(
                "Only some tests are shown to have passed: {} ({}). The whole suite must run, with no path or filter.",
                run.text,
                list_some(&run.mark.places)
            ),
            Shortfall::OtherLanguage(run, position) => {
                let suite: Option<&Suite> = self.suites.get(position);
                let paths: Vec<String> =
                    suite.map(|suite| suite.changed.clone()).unwrap_or_default();
                let message = format!(
                    "{}, but the {} tests have not, and the branch changes {}.",
                    passed(run),
                    suite.map_or("other", Suite::language),
                    list_some(&paths)
                );
                return (message, paths);
            }
            Shortfall::OtherCode(run) => match self.differences_of(run) {
                Some(differences) if !differences.is_empty() => {
                    return describe_stale(run, differences);
                }
                _ if run.has_passed_with_ignored_code() => NotMet::IgnoredCode {
                    command: run.text.clone(),
                    place: list_some(&run.mark.places),
                }
                .to_string(),
                _ => format!(
                    "{}, but the record does not show on which contents: files changed while it ran, or it ran elsewhere.",
                    passed(run)
                ),
            },
        };
        (message, Vec::new())
    }

    /// Whether tests that a run stands for were off the disk.
    pub fn lacks_tests(&self, run: &Run) -> bool {
        let mut own = self
            .needed
            .iter()
            .filter(|check| check.is_met_in_part_by(run))
            .peekable();
        match own.peek() {
            Some(_) => own.any(|check| check.lacks_tests_in(run)),
            None => run.lacks_tests(),
        }
    }

    fn is_of_a_test_check(&self, run: &Run) -> bool {
        let mut checks = self.needed.iter();
        checks.any(|check| check.is_of_tests() && check.is_met_in_part_by(run))
    }

    fn differences_of(&self, run: &Run) -> Option<&Differences> {
        self.differences.get(self.content?.position_of(run)?)
    }
}

impl FinalCode for TestRuns<'_> {
    fn code_of(&self, run: &Run) -> RanOn {
        match self.differences_of(run) {
            _ if run.has_passed_with_ignored_code() => RanOn::OtherCode,
            Some(differences) if differences.is_empty() => RanOn::FinalCode,
            Some(_) => RanOn::OtherCode,
            None if self.content.is_none() => RanOn::FinalCode,
            None => RanOn::Unknown,
        }
    }

    /// Only the base's policy counts. Once a check has passed, it stands for the tests only if the passed
    /// checks cover all of the change.
    fn declares(&self, run: &Run) -> bool {
        let is_final_pass: bool = run.has_passed() && self.code_of(run) == RanOn::FinalCode;
        self.needed.iter().any(|check| {
            let is_settled: bool = is_final_pass || (run.has_passed() && self.has_passed(check));
            check.is_of_tests()
                && (!is_settled || self.uncovered.is_empty())
                && check.is_met_in_part_by(run)
                && self.does_all_of(check, run)
        })
    }

    fn writes_script_of(&self, run: &Run) -> bool {
        self.script_change(run).is_some()
    }

    fn lacks(&self, path: &str) -> bool {
        self.gone.contains(path)
    }

    fn suites(&self) -> &[Suite] {
        &self.suites
    }
}

/// `None` for no file, or one that is too large.
fn read_text(branch: &BranchContent<'_>, oid: &str) -> Result<Option<String>, RepositoryError> {
    if oid.is_empty() {
        return Ok(None);
    }
    let bytes: Option<Vec<u8>> = branch
        .repository
        .read_blob(oid, limits::DIFFED_FILE_BYTES)?;
    Ok(bytes.map(|bytes| text::decode(&bytes).into_owned()))
}

fn script_changes(
    runs: &[Run],
    branch: &BranchContent<'_>,
) -> Result<Vec<(u64, ScriptChange)>, RepositoryError> {
    let mut found: Vec<(u64, ScriptChange)> = Vec::new();
    for run in runs
        .iter()
        .filter(|run| run.has_passed() && run.reported_by.is_empty())
    {
        // A submodule's id names no object here.
        let files = branch
            .range
            .changes()
            .filter(|file| !file.is_deletion() && file.mode != "160000");
        for file in files.filter(|file| may_be_part_of_script(run, &file.path)) {
            let old: Option<String> = read_text(branch, &file.base_oid)?;
            let new: String = read_text(branch, &file.oid)?.unwrap_or_default();
            let change: Option<ScriptChange> = script_change(run, &file.path, old.as_deref(), &new);
            found.extend(change.map(|change| (run.mark.time, change)));
        }
    }
    Ok(found)
}

fn gone_files(
    runs: &[Run],
    branch: &BranchContent<'_>,
) -> Result<HashSet<String>, RepositoryError> {
    let mut gone: HashSet<String> = HashSet::new();
    for path in runs
        .iter()
        .filter(|run| run.has_failed())
        .flat_map(Run::named_files)
    {
        let is_gone: bool = match branch.range.change(&path) {
            Some(change) => change.is_deletion(),
            None => branch.repository.file_in_merge_base(&path)?.is_none(),
        };
        if is_gone {
            gone.insert(path);
        }
    }
    Ok(gone)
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
