//! Which of a work's check runs still stand.
//!
//! A later run replaces an earlier one only if it checks at least as much. So a green `pytest -k one`
//! does not clear a red `pytest`, while a green `pytest` clears a red `pytest -k one`.

use std::collections::VecDeque;

use perito_encoding::digest::Digest;

use crate::paths;
use crate::run_result::RunOutcome;
use crate::runners::CheckKind;
use crate::runs::Run;

/// Each new run is compared with those that stand, so this cap keeps the work linear.
const MOST_STANDING: usize = 200;

/// The runs that no later run has replaced, oldest first.
#[derive(Default)]
pub(super) struct StandingRuns {
    runs: Vec<Run>,
    /// A run that had not passed and was dropped for lack of room. It can never be cleared.
    overflow: Option<Run>,
    /// The runs that only runs on other code have replaced. They count again if their code comes back,
    /// as after `git stash; pytest; git stash pop`.
    set_aside: VecDeque<Run>,
}

impl StandingRuns {
    /// `changed_at` is the last time that anything may have changed the code.
    pub fn record(&mut self, run: Run, changed_at: u64) {
        // The end of a background run can be recorded after a later run that covers it.
        if self.runs.iter().any(|later| {
            later.mark.time > run.mark.time
                && later.has_passed()
                && later.makes_up_for(&run)
                && !are_on_other_code(later, &run)
        }) {
            return;
        }
        let still_fails = |earlier: &Run| {
            earlier.mark.time > changed_at
                && earlier.has_failed()
                && run.has_passed()
                && run.asks_less_than(earlier)
        };
        let is_over = |earlier: &mut Run| is_replaced(earlier, &run) && !still_fails(earlier);
        let replaced: Vec<Run> = self.runs.extract_if(.., is_over).collect();
        self.put_aside(
            replaced
                .into_iter()
                .filter(|earlier| are_on_other_code(earlier, &run)),
        );
        let position = self
            .runs
            .partition_point(|other| other.mark.time <= run.mark.time);
        self.runs.insert(position, run);
        if self.runs.len() > MOST_STANDING {
            let oldest = self
                .runs
                .remove(self.runs.iter().position(Run::has_passed).unwrap_or(0));
            if !oldest.has_passed() {
                self.overflow = Some(oldest);
            }
        }
    }

    /// Drops the failures that this pass makes up for, without recording it.
    pub fn clear_failures(&mut self, pass: &Run) {
        self.runs
            .retain(|earlier| !(earlier.has_failed() && is_replaced(earlier, pass)));
    }

    /// Whether any run on this code is known.
    pub fn has_run_on(&self, code: Digest) -> bool {
        let mut all = self.runs.iter().chain(&self.set_aside);
        all.any(|run| run.code() == Some(code))
    }

    /// Takes in that earlier code, which was last changed at `edited_at`, is in place again.
    pub fn return_to(&mut self, code: Digest, edited_at: u64) {
        let is_own = |run: &Run| run.code() == Some(code);
        let (own, others): (VecDeque<Run>, VecDeque<Run>) =
            self.set_aside.drain(..).partition(is_own);
        self.set_aside = others;
        self.runs.extend(own);
        self.runs.sort_by_key(|run| run.mark.time);

        let passes: Vec<Run> = self
            .runs
            .iter()
            .filter(|run| is_own(run) && run.has_passed())
            .cloned()
            .collect();
        let is_beside_the_point = |run: &mut Run| {
            if run.code().is_none_or(|own| own == code) {
                return false;
            }
            if run.has_passed() {
                return run.mark.time > edited_at;
            }
            passes.iter().any(|pass| {
                let came_first: bool = pass.mark.time < run.mark.time;
                pass.makes_up_for(run)
                    || (came_first && pass.kind() == run.kind() && pass.is_of_all_tests())
            })
        };
        let on_other_code: Vec<Run> = self.runs.extract_if(.., is_beside_the_point).collect();
        self.put_aside(on_other_code.into_iter());
    }

    /// The runs that were set aside on the last few states of the code on which all of them passed. The
    /// gate may find one of those to be the branch's, if the work tree has since gained a report or the like.
    pub fn passes_set_aside(&self) -> impl Iterator<Item = &Run> {
        const MOST_STATES: usize = 2;
        let mut states: Vec<Option<Digest>> = Vec::new();
        for run in self.set_aside.iter().rev() {
            let mut on_same_code = self
                .set_aside
                .iter()
                .filter(|other| other.code() == run.code());
            if states.len() < MOST_STATES
                && !states.contains(&run.code())
                && on_same_code.all(Run::has_passed)
            {
                states.push(run.code());
            }
        }
        self.set_aside
            .iter()
            .filter(move |run| states.contains(&run.code()))
    }

    fn put_aside(&mut self, runs: impl Iterator<Item = Run>) {
        self.set_aside.extend(runs);
        // The runs on one state go together, or a pass could come back without a failure beside it.
        while self.set_aside.len() > MOST_STANDING {
            let oldest: Option<Digest> = self.set_aside.front().and_then(Run::code);
            self.set_aside.retain(|run| run.code() != oldest);
        }
    }

    /// Takes in a formatter's run, which ends the complaints of the same tool's check.
    pub fn formatted(&mut self, command: &str, folder: &str) {
        let names_a_file: bool = command.split(' ').any(crate::test_files::is_source);
        let names_a_formatter: bool = command.contains("fmt") || command.contains("format");
        self.runs.retain(|run| {
            let tool: &str = run.command.runner.split(" -").next().unwrap_or_default();
            let is_same_tool: bool =
                command.contains(tool) || (run.command.is_script && names_a_formatter);
            let parts: &[String] = &run.command.selection.parts;
            let is_as_wide: bool = paths::is_within(&run.folder, folder)
                && (!names_a_file
                    || (!parts.is_empty()
                        && parts.iter().all(|part| command.contains(part.as_str()))));
            !(run.kind() == CheckKind::Format && run.has_failed() && is_same_tool && is_as_wide)
        });
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &Run> + Clone {
        self.overflow.iter().chain(&self.runs)
    }
}

fn is_replaced(earlier: &Run, later: &Run) -> bool {
    if earlier.mark.time > later.mark.time {
        return false;
    }
    let is_same_start = earlier.mark.time == later.mark.time && earlier.kind() == later.kind();
    match (earlier.outcome, later.outcome) {
        // The later one is the recorded end of this very run.
        _ if is_same_start && earlier.command == later.command => true,
        (RunOutcome::Unknown(_), _) if is_same_start => true,
        // A run that never started found nothing, so any real run of its kind takes its place.
        // A linter that the project turned out not to have is also let go once something else passes.
        (RunOutcome::CouldNotStart, _) => {
            earlier.kind() == later.kind()
                || (later.has_passed() && earlier.kind() != CheckKind::Test)
        }
        // A policy may ask for any one command, so each that passed on the same code is kept.
        (RunOutcome::Passed, RunOutcome::Passed)
            if earlier.tree.is_some() && earlier.code() == later.code() =>
        {
            later.typed == earlier.typed && later.covers(earlier)
        }
        (RunOutcome::Passed, RunOutcome::Passed) if earlier.declared_as.is_some() => {
            later.declared_as == earlier.declared_as
        }
        (RunOutcome::Failed | RunOutcome::OneFailed, RunOutcome::Passed) => {
            later.makes_up_for(earlier)
        }
        (RunOutcome::Failed | RunOutcome::OneFailed, RunOutcome::Failed) => {
            later.kind() == earlier.kind() && later.makes_up_for(earlier)
        }
        (_, RunOutcome::Passed) => later.covers(earlier),
        (_, RunOutcome::Failed) => later.kind() == earlier.kind() && later.covers(earlier),
        // A run with no clear result replaces neither a pass nor a failure.
        (RunOutcome::Passed | RunOutcome::Failed | RunOutcome::OneFailed, _) => false,
        _ => later.covers(earlier),
    }
}

/// False where the code of either is not recorded.
fn are_on_other_code(one: &Run, other: &Run) -> bool {
    one.code()
        .zip(other.code())
        .is_some_and(|(one, other)| one != other)
}
