//! The condition `tested`, for a review and for the gate alike. They differ only in how they know the
//! final code: a review by the order of events, and the gate by the branch's contents.

use perito_encoding::text::list_some;

use crate::not_met::NotMet;
use crate::run_result::{RunOutcome, UnknownReason};
use crate::runners::CheckKind;
use crate::runs::Run;

/// What is known of the code that the work ended with.
pub trait FinalCode {
    fn code_of(&self, run: &Run) -> RanOn;

    /// Whether the whole change lies under this folder.
    fn lies_in(&self, folder: &str) -> bool;

    /// Whether a policy that counts here names this run's command as a check.
    fn declares(&self, run: &Run) -> bool;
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
}

/// The run of the whole suite that passed on the final code, where no test run on that code is failing.
/// `runs` are those that no later run has replaced, oldest first.
pub fn tested<'a>(runs: &'a [Run], code: &dyn FinalCode) -> Result<&'a Run, Shortfall<'a>> {
    let tests: Vec<&Run> = runs
        .iter()
        .filter(|run| run.kind() == CheckKind::Test)
        .collect();
    let pass: &Run = passed(&tests, code, |run| is_whole_suite(run, code))?;
    // `npm test` says nothing of a Python suite that failed, or whose code has changed since it passed.
    let is_of_another_language = |run: &&Run| {
        let (own, other) = (pass.command.language, run.command.language);
        own != other
            && !own.is_any()
            && !other.is_any()
            && run.is_in_project()
            && !code.declares(pass)
    };
    let mut others = tests.iter().copied().filter(is_of_another_language);
    if let Some(failed) = others
        .clone()
        .rfind(|run| run.is_unresolved && run.has_failed() && !run.is_set_up_failure)
    {
        return Err(Shortfall::NotPassed(failed));
    }
    match others.rfind(|run| run.has_passed() && code.has_changed_for(run)) {
        Some(stale) => Err(Shortfall::OtherCode(stale)),
        None => Ok(pass),
    }
}

/// A run in a subfolder is the whole suite only if that folder holds all tests, or all of the change.
pub fn is_whole_suite(run: &Run, code: &dyn FinalCode) -> bool {
    let is_wide_enough = run.folder_holds_all_tests() || code.lies_in(&run.folder);
    run.is_in_project() && (code.declares(run) || (run.takes_in_all_tests() && is_wide_enough))
}

/// The same for any one check. `is_enough` says whether a run checks all that is asked for.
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
        if run.is_unresolved && may_be_final {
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
