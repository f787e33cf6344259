//! The conditions `checks` and `tested`. A condition says that something good is shown, so unlike a
//! finding it is not met where a fact is unknown.

use perito_encoding::text::list_some;

use super::location::Mark;
use super::not_met::{Condition, NotMet};
use super::paths;
use super::run_result::{RunOutcome, UnknownReason};
use super::runners::CheckKind;
use super::runs::Run;
use super::timeline::Timeline;

/// The last run of each check passed, and there is at least one.
/// `unverified` is the last action that is withheld or redacted.
pub(super) fn checks(timeline: &Timeline, unverified: Option<&Mark>) -> Condition {
    if let Some(run) = timeline.runs.iter().rfind(|run| is_open(timeline, run)) {
        return Err(why_not_passed(run));
    }
    let earliest = timeline
        .runs
        .iter()
        .find(|run| run.has_passed())
        .ok_or(NotMet::NoCheckRun)?;
    nothing_hidden_after(earliest, unverified)
}

/// An unfiltered test run in this project passed, no code changed after it, and no test run on that
/// code is left failing. `edited_folder` is the deepest folder that holds every edited file.
pub(super) fn tested(
    timeline: &Timeline,
    edited_folder: Option<&str>,
    unverified: Option<&Mark>,
) -> Condition {
    let test_runs = || {
        timeline
            .runs
            .iter()
            .filter(|run| run.kind() == CheckKind::Test)
    };
    let Some(pass) =
        test_runs().rfind(|run| run.has_passed() && is_whole_suite(run, edited_folder))
    else {
        return Err(match test_runs().next_back() {
            None => NotMet::NoTestRun,
            Some(run) if run.has_passed() => NotMet::OnlySomeTests {
                command: run.text.clone(),
                place: cite(&run.mark),
            },
            Some(run) => why_not_passed(run),
        });
    };
    let command = pass.text.clone();
    if let Some(edit) = timeline
        .last_edit
        .as_ref()
        .filter(|edit| edit.mark.time > pass.mark.time)
    {
        return Err(NotMet::EditedSince {
            what: edit.what.clone(),
            command,
            place: cite(&edit.mark),
        });
    }
    if let Some(run) =
        test_runs().rfind(|run| run.mark.time > timeline.edited_at() && is_open(timeline, run))
    {
        return Err(why_not_passed(run));
    }
    if let Some(edit) = timeline
        .last_possible_edit
        .as_ref()
        .filter(|edit| edit.mark.time > pass.mark.time)
    {
        return Err(NotMet::PossiblyEditedSince {
            what: edit.what.clone(),
            command,
            place: cite(&edit.mark),
        });
    }
    nothing_hidden_after(pass, unverified)
}

/// Whether a run stands in the way of a condition. A run whose result a pipe hid does not, if the same
/// checks also passed on the same code. One with no result at all does, since that is how some
/// producers record a failure.
pub(super) fn is_open(timeline: &Timeline, run: &Run) -> bool {
    let mut fresh_passes = timeline.runs.iter().filter(|pass| {
        pass.has_passed() && pass.kind() == run.kind() && pass.mark.time > timeline.edited_at()
    });
    match run.outcome {
        RunOutcome::Passed => false,
        RunOutcome::Unknown(
            UnknownReason::Hidden | UnknownReason::Silenced | UnknownReason::TreeInDoubt,
        ) => !timeline.has_covering_pass(run),
        // An agent may try another language's runner before it finds the project's own.
        RunOutcome::RanNothing => {
            !timeline.has_covering_pass(run) && !fresh_passes.any(Run::is_of_all_tests)
        }
        RunOutcome::CouldNotStart => fresh_passes.next().is_none(),
        RunOutcome::Failed | RunOutcome::OneFailed | RunOutcome::Unknown(_) => true,
    }
}

/// A run in a subfolder counts as the whole suite only if all the work was done under that folder.
fn is_whole_suite(run: &Run, edited_folder: Option<&str>) -> bool {
    let is_in_project = paths::is_within(&run.folder, "") && !run.folder.starts_with("..");
    let holds_the_work = run.folder_holds_all_tests()
        || run.declared_as.is_some()
        || edited_folder.is_some_and(|edited| paths::is_within(edited, &run.folder));
    run.is_of_all_tests() && is_in_project && holds_the_work
}

fn nothing_hidden_after(run: &Run, unverified: Option<&Mark>) -> Condition {
    match unverified {
        Some(hidden) if hidden.time > run.mark.time => Err(NotMet::HiddenAction {
            command: run.text.clone(),
            place: cite(hidden),
        }),
        _ => Ok(()),
    }
}

pub(super) fn why_not_passed(run: &Run) -> NotMet {
    let command = run.text.clone();
    let place = cite(&run.mark);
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

fn cite(mark: &Mark) -> String {
    list_some(&mark.places)
}
