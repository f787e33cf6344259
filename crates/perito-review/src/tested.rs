//! The condition `tested`, for a review and for the gate alike. They differ only in how they know the
//! final code: a review by the order of events, and the gate by the branch's contents.

use perito_encoding::text::list_some;

use crate::not_met::NotMet;
use crate::run_result::{RunOutcome, UnknownReason};
use crate::runners::CheckKind;
use crate::runs::Run;
use crate::suites::Suite;
use crate::{paths, test_files};

/// What is known of the code that the work ended with.
pub trait FinalCode {
    fn code_of(&self, run: &Run) -> RanOn;

    /// Whether the project's tests seem to lie under this folder, where no recorder says so.
    fn seems_to_hold_all_tests(&self, _folder: &str) -> bool {
        false
    }

    /// Whether a policy that counts here has this run stand for the tests.
    fn declares(&self, run: &Run) -> bool;

    /// Whether the change itself wrote the script that ran, and that showed no test.
    fn writes_script_of(&self, run: &Run) -> bool;

    /// Whether a file is known to be gone.
    fn lacks(&self, path: &str) -> bool;

    /// The suites that the change needs, beyond what a policy's checks cover.
    fn suites(&self) -> &[Suite] {
        &[]
    }
    /// Whether code in the run's own language has changed since, with no later run of that language.
    fn has_changed_for(&self, _run: &Run) -> bool {
        false
    }
}

/// The code that a run checked.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RanOn {
    FinalCode,
    OtherCode,
    Unknown,
}

/// Why some runs do not show a pass on the final code.
#[derive(Clone, Copy)]
pub enum Shortfall<'a> {
    NoRun,
    /// The run failed, ran nothing or has no clear result.
    NotPassed(&'a Run),
    /// It passed, but leaves tests out.
    OnlyPart(&'a Run),
    /// It passed on code that is not known to be the final one.
    OtherCode(&'a Run),
    /// It passed, but no run took in the suite at this position in [`FinalCode::suites`].
    OtherLanguage(&'a Run, usize),
}

/// The run of the whole suite that passed on the final code, where no test run is left failing.
/// `runs` are those that no later run has replaced, oldest first.
pub fn tested<'a>(runs: &'a [Run], code: &dyn FinalCode) -> Result<&'a Run, Shortfall<'a>> {
    let tests: Vec<&Run> = test_runs(runs, code);
    let pass: &Run = passed(&tests, code, |run| is_whole_suite(run, code))?;
    if let Some(failed) = standing_failures(runs, code).last() {
        return Err(Shortfall::NotPassed(failed));
    }
    if code.declares(pass) {
        return Ok(pass);
    }
    if let Some(position) = code
        .suites()
        .iter()
        .position(|suite| !has_passed(suite, runs, code))
    {
        return Err(Shortfall::OtherLanguage(pass, position));
    }
    // `npm test` says nothing of a Python suite whose code has changed since it passed.
    let is_stale = |run: &&Run| {
        run.has_passed()
            && are_of_other_languages(pass, run)
            && run.is_in_project()
            && code.has_changed_for(run)
    };
    match tests.into_iter().rfind(is_stale) {
        Some(stale) => Err(Shortfall::OtherCode(stale)),
        None => Ok(pass),
    }
}

fn test_runs<'a>(runs: &'a [Run], code: &dyn FinalCode) -> Vec<&'a Run> {
    runs.iter()
        .filter(|run| run.kind() == CheckKind::Test || code.declares(run))
        .collect()
}

/// The failed test runs that still count, oldest first. One stands until its runner passes at least as
/// widely, whatever was edited in between. The exception is a failure on other code after the final code
/// has passed.
pub fn standing_failures<'a>(runs: &'a [Run], code: &dyn FinalCode) -> Vec<&'a Run> {
    let tests: Vec<&Run> = test_runs(runs, code);
    let is_final_pass = |run: &&Run| {
        run.has_passed() && code.code_of(run) == RanOn::FinalCode && is_whole_suite(run, code)
    };
    let first_pass: usize = tests.iter().position(is_final_pass).unwrap_or(tests.len());
    let mut failures: Vec<&Run> = Vec::new();
    for (position, run) in tests
        .iter()
        .copied()
        .enumerate()
        .filter(|(_, run)| run.has_failed())
    {
        let mut later_passes = tests
            .iter()
            .skip(position)
            .filter(|later| later.has_passed());
        let is_cleared = |pass: &&Run| {
            pass.makes_up_for(run) || (run.is_set_up_failure && are_of_other_languages(pass, run))
        };
        let stands: bool = match code.code_of(run) {
            RanOn::FinalCode => true,
            RanOn::OtherCode if position > first_pass => false,
            RanOn::OtherCode | RanOn::Unknown => {
                run.is_unresolved && is_about_final_code(run, code) && !later_passes.any(is_cleared)
            }
        };
        if stands {
            failures.push(run);
        }
    }
    failures
}

/// False for a run in another checkout, or of a scratch test that is gone.
fn is_about_final_code(run: &Run, code: &dyn FinalCode) -> bool {
    let is_gone = |path: &String| {
        let file: &str = path.split("::").next().unwrap_or(path);
        !paths::is_within(file, "")
            || file.starts_with("..")
            || (test_files::is_source(file) && code.lacks(file))
    };
    !run.paths().iter().all(is_gone)
}

fn are_of_other_languages(one: &Run, other: &Run) -> bool {
    let (one, other) = (one.command.language, other.command.language);
    one != other && !one.is_any() && !other.is_any()
}

/// Whether all of one language's tests passed on the final code.
pub fn has_passed(suite: &Suite, runs: &[Run], code: &dyn FinalCode) -> bool {
    runs.iter().any(|run| {
        run.has_passed()
            && code.code_of(run) == RanOn::FinalCode
            && suite.is_run_by(run)
            && runs_real_tests(run, code)
    })
}

/// A run in a subfolder is the whole suite only if that folder holds all tests.
pub fn is_whole_suite(run: &Run, code: &dyn FinalCode) -> bool {
    let is_wide_enough: bool =
        run.folder_holds_all_tests() || code.seems_to_hold_all_tests(&run.folder);
    run.is_in_project()
        && (code.declares(run)
            || (run.takes_in_all_tests() && is_wide_enough && runs_real_tests(run, code)))
}

fn runs_real_tests(run: &Run, code: &dyn FinalCode) -> bool {
    !run.lacks_tests() && !run.is_test_by_policy_alone && !code.writes_script_of(run)
}

/// The same as [`tested`] for any one check. `is_enough` says whether a run checks all that is asked for.
pub fn passed<'a>(
    runs: &[&'a Run],
    code: &dyn FinalCode,
    is_enough: impl Fn(&Run) -> bool,
) -> Result<&'a Run, Shortfall<'a>> {
    let is_final = |run: &Run| code.code_of(run) == RanOn::FinalCode;
    let is_full_pass = |run: &Run| run.has_passed() && is_enough(run);
    let latest_first = || runs.iter().copied().rev();
    let mut pass: Option<&Run> = None;
    for run in latest_first() {
        // A run on unknown code may have been on the final code, unless a pass on that came after it.
        let may_be_final = is_final(run) || (pass.is_none() && code.code_of(run) == RanOn::Unknown);
        if (run.is_unresolved && may_be_final) || (run.has_failed() && is_final(run)) {
            return Err(Shortfall::NotPassed(run));
        }
        if pass.is_none() && is_final(run) && is_full_pass(run) {
            pass = Some(run);
        }
    }
    if let Some(pass) = pass {
        return Ok(pass);
    }
    // The most telling run is the last full pass, or else one on the final code, or else the last.
    let telling = latest_first()
        .find(|run| is_full_pass(run))
        .or_else(|| latest_first().find(|run| is_final(run)))
        .or_else(|| latest_first().next());
    Err(match telling {
        None => Shortfall::NoRun,
        Some(run) if !run.has_passed() => Shortfall::NotPassed(run),
        Some(run) if !is_enough(run) => Shortfall::OnlyPart(run),
        Some(run) => Shortfall::OtherCode(run),
    })
}

pub fn why_not_passed(run: &Run) -> NotMet {
    let command = run.text.clone();
    let place = list_some(&run.mark.places);
    match run.outcome {
        RunOutcome::RanNothing => NotMet::RanNothing { command, place },
        RunOutcome::CouldNotStart => NotMet::CouldNotStart { command, place },
        RunOutcome::Unknown(UnknownReason::Silenced) => NotMet::Silenced { command, place },
        RunOutcome::Unknown(reason) => NotMet::NoResult {
            command,
            reason: reason.to_string(),
            place,
        },
        RunOutcome::Failed | RunOutcome::OneFailed | RunOutcome::Passed => {
            NotMet::Failed { command, place }
        }
    }
}
