//! The last run of each check, for a receiver who requires that they all passed.
//!
//! A gate must not pass in doubt, so this is stricter than the findings: a run replaces another only
//! if it is by the same runner and checks at least as much.

use std::collections::{HashMap, HashSet};

use super::old_runners::{CheckCommand, CheckKind};
use super::run_result::RunOutcome;
use super::selection::Selection;
use super::timeline::{Mark, Run};
use crate::encoding::text::{list_some, plural};

/// Plain runs, then widened ones.
type BySelection = [HashMap<String, Run>; 2];
type ByDirectory = HashMap<String, BySelection>;

#[derive(Default)]
pub(super) struct LastRuns {
    by_runner: HashMap<(CheckKind, String), ByDirectory>,
    kinds: HashSet<CheckKind>,
    total: usize,
    failed: usize,
}

impl LastRuns {
    pub fn record(&mut self, check: &CheckCommand, run: &Run) {
        self.total += 1;
        self.failed += usize::from(matches!(
            run.outcome,
            RunOutcome::Failed | RunOutcome::OneFailed
        ));
        self.kinds.insert(check.kind);
        let directories = self
            .by_runner
            .entry((check.kind, check.runner.clone()))
            .or_default();
        let Selection {
            parts,
            filters,
            is_widened,
            ..
        } = &check.selection;
        let [plain, widened] = directories.entry(run.directory.clone()).or_default();
        let key = [&parts[..], filters].concat().join(" ");
        let replace_in = |runs: &mut HashMap<String, Run>| {
            if key.is_empty() {
                *runs = HashMap::new();
            }
            for covered in parts.iter().filter(|_| filters.is_empty()).chain([&key]) {
                runs.remove(covered);
            }
        };
        replace_in(plain);
        if *is_widened {
            replace_in(widened);
        }
        if *is_widened { widened } else { plain }.insert(key, run.clone());
    }

    /// Whether a check of this kind ran; of any kind, for `None`.
    pub fn has_kind(&self, kind: Option<CheckKind>) -> bool {
        kind.map_or(self.total > 0, |kind| self.kinds.contains(&kind))
    }

    pub fn all_pass(&self, hidden: Option<&Mark>) -> Result<(), String> {
        let by_time = |run: &&Run| run.mark.time;
        let earliest = self
            .runs()
            .min_by_key(by_time)
            .ok_or("No check run is recorded.")?;
        if let Some(run) = self
            .runs()
            .filter(|run| run.outcome != RunOutcome::Passed)
            .max_by_key(by_time)
        {
            let how = in_words(run.outcome);
            return Err(format!(
                "The last run of {} {how} ({}).",
                run.command,
                list_some(&run.mark.places)
            ));
        }
        match hidden.filter(|hidden| hidden.time > earliest.mark.time) {
            Some(hidden) => Err(format!(
                "An action that cannot be read ({}) follows the last run of {}, and may have been another.",
                list_some(&hidden.places),
                earliest.command
            )),
            None => Ok(()),
        }
    }

    pub fn describe(&self) -> String {
        let Some(last) = self.runs().max_by_key(|run| run.mark.time) else {
            return String::new();
        };
        let ending = in_words(last.outcome);
        format!(
            "{}, {} failed; the last, {}, {ending}",
            plural(self.total, "run"),
            self.failed,
            last.command
        )
    }

    fn runs(&self) -> impl Iterator<Item = &Run> {
        self.by_runner
            .values()
            .flat_map(HashMap::values)
            .flatten()
            .flat_map(HashMap::values)
    }
}

fn in_words(outcome: RunOutcome) -> &'static str {
    match outcome {
        RunOutcome::Passed => "passed",
        RunOutcome::Failed | RunOutcome::OneFailed => "failed",
        RunOutcome::RanNothing => "ran no test",
        RunOutcome::Unknown => "is not shown to have passed",
    }
}
