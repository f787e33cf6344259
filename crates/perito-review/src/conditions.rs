//! The conditions `checks` and `tested`. A condition says that something good is shown, so unlike a
//! finding it is not met where a fact is unknown.

use std::collections::BTreeSet;

use perito_encoding::text::list_some;

use crate::changes::{ChangeStatus, Changes};
use crate::checkouts::split_at_work_tree;
use crate::location::Mark;
use crate::not_met::{Condition, NotMet};
use crate::paths;
use crate::run_result::{RunOutcome, UnknownReason};
use crate::runners::{CheckKind, TestScope};
use crate::runs::Run;
use crate::scripts::may_define_script;
use crate::tested::{self, FinalCode, RanOn, Shortfall, why_not_passed};
use crate::tests_state::{Tests, TestsState};
use crate::timeline::Timeline;

/// The last run of each check passed, and there is at least one.
/// `unverified` is the last action that is withheld or redacted.
pub(super) fn checks(runs: &[Run], unverified: Option<&Mark>) -> Condition {
    if let Some(run) = runs.iter().rfind(|run| run.is_unresolved) {
        return Err(why_not_passed(run));
    }
    // Tests that pass have compiled the code again, whatever an unseen build showed in between.
    let is_built_again = |build: &Run| {
        build.kind() == CheckKind::Build
            && build.command.language.is_compiled
            && runs.iter().any(|run| {
                run.kind() == CheckKind::Test
                    && run.has_passed()
                    && run.command.language == build.command.language
                    && run.folder == build.folder
                    && run.mark.time > build.mark.time
            })
    };
    let earliest = runs
        .iter()
        .find(|run| run.has_passed() && !is_built_again(run))
        .ok_or(NotMet::NoCheckRun)?;
    nothing_hidden_after(earliest, unverified)
}

/// The final code, as the order of the recorded events shows it.
pub(super) struct CodeAfterLastEdit<'a> {
    pub timeline: &'a Timeline,
    /// The deepest folder that holds every edited file.
    pub edited_folder: Option<&'a str>,
    /// The top-level folders and files in which tests have been seen.
    pub places_of_tests: &'a BTreeSet<String>,
    pub changes: &'a Changes,
}

impl FinalCode for CodeAfterLastEdit<'_> {
    fn code_of(&self, run: &Run) -> RanOn {
        if run.mark.time > self.timeline.edited_at()
            && !self.timeline.is_on_other_code(run)
            && !run.has_passed_with_ignored_code()
        {
            RanOn::FinalCode
        } else {
            RanOn::OtherCode
        }
    }

    /// Without a recorder, that is the folder in which all edits and all tests have been seen.
    fn seems_to_hold_all_tests(&self, folder: &str) -> bool {
        // A work tree has its own copy of the tests that were seen in the main checkout.
        let is_a_work_tree: bool = matches!(split_at_work_tree(folder), Some((_, "")));
        !self.timeline.has_seen_code()
            && self
                .edited_folder
                .is_some_and(|edited| paths::is_within(edited, folder))
            && self
                .places_of_tests
                .iter()
                .all(|top| is_a_work_tree || paths::is_within(folder, top))
    }

    fn writes_script_of(&self, run: &Run) -> bool {
        let mut added = self.changes.with_status(ChangeStatus::Added);
        added.any(|path| may_define_script(run, path))
    }

    fn lacks(&self, path: &str) -> bool {
        self.changes.is_gone(path)
    }

    fn has_changed_for(&self, run: &Run) -> bool {
        let mut same_language = self.timeline.runs.iter().filter(|other| {
            other.kind() == run.kind() && other.command.language == run.command.language
        });
        same_language.all(|other| self.timeline.is_edited_in_language_of(other))
    }

    fn declares(&self, run: &Run) -> bool {
        run.is_declared_suite && !run.lacks_tests()
    }
}

/// Words the result of [`tested::tested`]. With no contents to compare, nothing that may have been an
/// edit or another run may follow the pass either.
pub(super) fn tested(
    runs: &[Run],
    code: &CodeAfterLastEdit<'_>,
    unverified: Option<&Mark>,
) -> Condition {
    let pass = tested::tested(runs, code).map_err(|shortfall| {
        match (shortfall, &code.timeline.last_edit) {
            (Shortfall::NotPassed(run), _) => why_not_passed(run),
            (Shortfall::OnlyPart(run), _) if code.writes_script_of(run) => NotMet::OwnScript {
                command: run.text.clone(),
                place: cite(&run.mark),
            },
            (Shortfall::OnlyPart(run), _) if run.lacks_tests() => NotMet::TestsOffDisk {
                command: run.text.clone(),
                place: cite(&run.mark),
            },
            (Shortfall::OtherCode(run), _) if run.has_passed_with_ignored_code() => {
                NotMet::IgnoredCode {
                    command: run.text.clone(),
                    place: cite(&run.mark),
                }
            }
            (Shortfall::OnlyPart(run) | Shortfall::OtherLanguage(run, _), _) => {
                NotMet::OnlySomeTests {
                    command: run.text.clone(),
                    place: cite(&run.mark),
                }
            }
            (Shortfall::OtherCode(run), Some(edit)) => NotMet::EditedSince {
                what: edit.what.clone(),
                command: run.text.clone(),
                place: cite(&edit.mark),
            },
            (Shortfall::NoRun | Shortfall::OtherCode(_), _) => NotMet::NoTestRun,
        }
    })?;
    match &code.timeline.last_possible_edit {
        Some(edit) if edit.mark.time > pass.mark.time => Err(NotMet::PossiblyEditedSince {
            what: edit.what.clone(),
            command: pass.text.clone(),
            place: cite(&edit.mark),
        }),
        _ => nothing_hidden_after(pass, unverified),
    }
}

/// The answer about the tests, which is "passed" exactly where `tested` is met.
pub(super) fn tests(
    runs: &[Run],
    code: &CodeAfterLastEdit<'_>,
    tested: &Condition,
    hidden: Option<&Mark>,
) -> Tests {
    let mut tests = Tests::of(runs, code);
    let unread: Option<&Mark> = hidden.or(code.timeline.last_unread_run.as_ref());
    match (
        tests.state,
        tested,
        &code.timeline.last_possible_edit,
        unread,
    ) {
        (TestsState::Passed, Err(NotMet::PossiblyEditedSince { what, .. }), Some(edit), _) => {
            tests.put_in_doubt(
                format!("Tests passed, but {what} may have changed the code afterwards."),
                &edit.mark.places,
            );
        }
        (TestsState::Passed, Err(_), ..) => {
            tests.put_in_doubt(
                "Tests passed, but an action that cannot be read follows.".to_owned(),
                hidden.map_or(&[], |mark| &mark.places),
            );
        }
        (TestsState::None, _, _, Some(mark)) => {
            tests.put_in_doubt(
                "No test run can be read, but an action that is not understood may have been one."
                    .to_owned(),
                &mark.places,
            );
        }
        _ => {}
    }
    tests
}

/// Adds to the standing runs the passes that may be on a branch's code, although the review saw that code
/// replaced. They never outweigh a failure on the code that the work ended with.
pub(super) fn runs_for_the_gate(mut runs: Vec<Run>, timeline: &Timeline) -> Vec<Run> {
    if !runs
        .iter()
        .any(|run| run.has_failed() && !timeline.is_on_other_code(run))
    {
        runs.extend(timeline.runs.passes_set_aside().cloned());
        runs.sort_by_key(|run| run.mark.time);
    }
    runs
}

/// The runs that no later run has replaced, oldest first.
pub(super) fn standing_runs(timeline: &Timeline) -> Vec<Run> {
    timeline
        .runs
        .iter()
        .map(|run| Run {
            is_unresolved: is_unresolved(timeline, run),
            ..run.clone()
        })
        .collect()
}

/// Whether a run stands in the way of a condition. `pytest | grep x` does not, if the same
/// checks also passed on the same code. One with no result at all does, since that is how some
/// producers record a failure.
fn is_unresolved(timeline: &Timeline, run: &Run) -> bool {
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
            // A package that has no tests hides none, but a filter that matches none may be mistyped.
            let is_a_package: bool = run.scope() == TestScope::Part
                && run.command.selection.filters.is_empty()
                && !run.command.is_script;
            !timeline.has_covering_pass(run)
                && !fresh_passes.any(|pass| is_a_package || pass.is_of_all_tests())
        }
        RunOutcome::CouldNotStart => fresh_passes.next().is_none(),
        RunOutcome::Failed | RunOutcome::OneFailed | RunOutcome::Unknown(_) => true,
    }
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

fn cite(mark: &Mark) -> String {
    list_some(&mark.places)
}
