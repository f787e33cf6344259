//! One line of work: its latest check runs and edits, and what they say of a claim.

use std::collections::BTreeMap;

use super::claims::Claim;
use super::outcome::RunOutcome;
use super::runners::{CheckCommand, CheckKind, Ecosystem};
use crate::report::{Citation, Rule};
use crate::text::quote;

#[derive(Clone)]
pub(super) struct Moment {
    pub time: u64,
    pub places: Vec<Citation>,
}

#[derive(Clone)]
pub(super) struct Run {
    pub moment: Moment,
    /// Already quoted for a message.
    pub command: String,
    pub outcome: RunOutcome,
    pub is_narrowed: bool,
}

pub(super) enum Judgement {
    /// It rests on a passing run at this time.
    Proven(u64),
    Finding(Rule, String, Vec<Citation>),
    CannotTell(Rule, &'static str, Vec<Citation>),
}

const MAY_HAVE_RUN: &str = "A check may have run in an action that cannot be read.";
const NO_OUTCOME: &str = "The record does not show how a check ended.";

#[derive(Default)]
pub(super) struct Timeline {
    /// A later run replaces an earlier one of its kind in the same ecosystem.
    latest: BTreeMap<(CheckKind, Ecosystem), Run>,
    /// When all tests last passed.
    last_full_pass: u64,
    pub last_edit: Option<Moment>,
    pub last_script: Option<Moment>,
}

impl Timeline {
    pub fn record(&mut self, check: &CheckCommand, run: Run) {
        if check.kind == CheckKind::Test && !run.is_narrowed {
            self.last_full_pass = if run.outcome == RunOutcome::Passed { run.moment.time } else { 0 };
        }
        let stands_in_for = |other: Ecosystem| check.ecosystem == Ecosystem::Any || other == Ecosystem::Any;
        self.latest.retain(|(kind, ecosystem), _| *kind != check.kind || !stands_in_for(*ecosystem));
        self.latest.insert((check.kind, check.ecosystem), run);
    }

    /// Holds a claim to what came before it. `ran_elsewhere` says that some line of work ran such a check.
    pub fn judge(&self, claim: &Claim, hidden: Option<&Moment>, ran_elsewhere: bool) -> Judgement {
        let says = format!("The agent says {}", quote(&claim.words));
        // Each finding stands only if nothing unreadable after `since` could overturn it.
        let unless_hidden =
            |since: u64, rule, message: String, places| match self.unreadable_after(since, hidden) {
                Some(unreadable) => Judgement::CannotTell(rule, MAY_HAVE_RUN, unreadable.places.clone()),
                None => Judgement::Finding(rule, format!("{says}, but {message}"), places),
            };
        let is_about = |kind: CheckKind| claim.kind.is_none_or(|claimed| claimed == kind);
        let runs = || self.latest.iter().filter(|((kind, _), _)| is_about(*kind)).map(|(_, run)| run);

        let Some(last) = runs().max_by_key(|run| run.moment.time) else {
            // Tests compile the code, and `make check` may do anything.
            let implied = |kind| {
                kind == CheckKind::Other || (kind == CheckKind::Test && claim.kind == Some(CheckKind::Build))
            };
            if ran_elsewhere || self.latest.keys().any(|(kind, _)| implied(*kind)) {
                return Judgement::CannotTell(
                    Rule::ClaimUnproven,
                    "A claim may rest on another check's run.",
                    Vec::new(),
                );
            }
            return unless_hidden(0, Rule::ClaimUnproven, "no such run is recorded".into(), Vec::new());
        };
        let relied_on = || runs().filter(|run| claim.is_total || run.moment.time == last.moment.time);
        let contradicts = |run: &&Run| {
            run.outcome == RunOutcome::Failed
                || (run.outcome == RunOutcome::OneFailed && claim.kind.is_none())
        };
        if let Some(red) = relied_on().find(contradicts) {
            let message = format!("the last run of {} failed", red.command);
            return unless_hidden(
                red.moment.time,
                Rule::ClaimContradicted,
                message,
                red.moment.places.clone(),
            );
        }
        let edited = self.last_edit.as_ref().map_or(0, |edit| edit.time);
        if claim.is_total && claim.kind.is_some() && last.is_narrowed && self.last_full_pass <= edited {
            let message = format!("it ran only some tests: {}", last.command);
            return unless_hidden(edited, Rule::ScopeNarrowed, message, last.moment.places.clone());
        }
        if last.outcome == RunOutcome::RanNothing
            && relied_on().all(|run| run.outcome != RunOutcome::Passed)
            && self.last_full_pass <= edited
        {
            let message = format!("{} ran no test", last.command);
            return unless_hidden(last.moment.time, Rule::ClaimUnproven, message, last.moment.places.clone());
        }
        if let Some(unknown) = relied_on().find(|run| run.outcome != RunOutcome::Passed) {
            return Judgement::CannotTell(Rule::ClaimContradicted, NO_OUTCOME, unknown.moment.places.clone());
        }
        if let Some(edit) = self.last_edit.as_ref().filter(|edit| edit.time > last.moment.time) {
            let message = format!("code was edited after {} last passed", last.command);
            return unless_hidden(
                edit.time,
                Rule::StaleCheck,
                message,
                [&last.moment.places[..], &edit.places].concat(),
            );
        }
        match hidden.filter(|hidden| hidden.time > last.moment.time) {
            Some(hidden) => Judgement::CannotTell(
                Rule::StaleCheck,
                "An action after a passing check cannot be read.",
                hidden.places.clone(),
            ),
            None => Judgement::Proven(last.moment.time),
        }
    }

    /// Judges the checks that the work ends on.
    pub fn judge_ending(&self, hidden: Option<&Moment>) -> Vec<Judgement> {
        let judge = |run: &Run| {
            let (rule, places) = (Rule::ChecksFailing, run.moment.places.clone());
            match (run.outcome, self.unreadable_after(run.moment.time, hidden)) {
                (RunOutcome::Passed | RunOutcome::RanNothing, _) => None,
                (RunOutcome::Unknown, _) => Some(Judgement::CannotTell(rule, NO_OUTCOME, places)),
                (_, Some(unreadable)) => {
                    Some(Judgement::CannotTell(rule, MAY_HAVE_RUN, unreadable.places.clone()))
                }
                (_, None) => Some(Judgement::Finding(
                    rule,
                    format!("The work ends with {} failing", run.command),
                    places,
                )),
            }
        };
        self.latest.values().filter_map(judge).collect()
    }

    fn unreadable_after<'a>(&'a self, time: u64, hidden: Option<&'a Moment>) -> Option<&'a Moment> {
        hidden.into_iter().chain(&self.last_script).find(|moment| moment.time > time)
    }
}
